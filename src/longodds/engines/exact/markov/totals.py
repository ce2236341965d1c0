"""Puts a running total back into the states of a model, so that each score has an ending.

The choices have been made by then, so only the states that best play reaches are repeated.
"""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

from longodds.engines.exact.markov.building import Link, Space
from longodds.engines.exact.markov.graph_kernels import CHANCE, ENDING
from longodds.engines.exact.markov.model import Subgraph
from longodds.model.outcomes import LEFT_OUT, Outcome, plain

BEYOND = (-1, 0)  # All the games that are cut off end in this state. Its outcome is None.


class Cut(NamedTuple):
    """A `Cut` ends a game once `sign` times its score must come to more than `most`.

    `least` has the least that each state can still add to that. It is infinite where no game
    counts.
    """

    sign: int
    least: Any
    most: float


class TotalSpace(Space):
    """In a `TotalSpace`, a state is one of the subgraph's together with the gains so far."""

    start = 0, 0

    def __init__(self, subgraph: Subgraph, cut: Cut) -> None:
        self.subgraph, self.cut = subgraph, cut
        self._model, self.is_weighted = subgraph.model, subgraph.model.is_weighted
        self.step = cut.sign * float(subgraph.model.unit)

    def kind(self, state: tuple[int, int]) -> int:
        return ENDING if state[0] < 0 or self._model.kinds[state[0]] == ENDING else CHANCE

    def outcome(self, state: tuple[int, int]) -> Outcome | None:
        outcome: Any = self._model.outcomes.get(state[0])
        is_score = state[1] and outcome is not LEFT_OUT
        return plain(outcome + state[1] * self._model.unit) if is_score else outcome

    def links(self, state: tuple[int, int]) -> Iterator[Link]:
        model, (_, least, most) = self._model, self.cut
        for link in model.links(state[0]):
            if self.subgraph.allowed[link]:
                top, bottom, gain = model.label(link)
                target, total = model.targets[link], state[1] + gain
                is_beyond = least[target] == math.inf or total * self.step + least[target] > most
                yield (top, bottom, 0), BEYOND if is_beyond else (target, total)
