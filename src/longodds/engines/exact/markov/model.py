"""Defines the `Model` of a game, and the `Subgraph` of it that a way of playing leaves."""

from __future__ import annotations

import math
import mmap
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from longodds.engines.exact.budget import Meter
from longodds.engines.exact.markov import graph_kernels
from longodds.engines.exact.markov.graph_kernels import PICKED, ComponentSearch, Graph
from longodds.model.outcomes import Outcome, Score

Result = TypeVar("Result")
NATIVE_LINKS = 100_000  # A model with more links than this is worth the wait for the compiler.
_WORK_A_PLAIN_LINK, WORK_A_NATIVE_LINK = 0.7, 0.01


class Label(NamedTuple):
    """A `Label` gives a link its chance, which is `top / bottom`, and what it adds to the score."""

    top: int
    bottom: int
    gain: int


class NeverEnds(Exception):
    """`NeverEnds` says that the game can stay for ever among the states around the given one."""


def zeros(code: str, length: int) -> Any:
    """Returns an array of zeros, which takes memory only as it is written."""
    size = struct.calcsize(code) * length
    return memoryview(mmap.mmap(-1, size) if size > mmap.PAGESIZE else bytearray(size)).cast(code)  # type: ignore[call-overload]


@dataclass(eq=False)
class Model:
    """A `Model` is a Markov decision process. Its states are numbered, and a game starts in 0.

    Attributes:
        kinds: This says of each state whether chance or best play leaves it, or the game ends
            there, or it is open because it has not been explored.
        first: A state's links are numbered from its entry here up to the next state's.
        targets: This has the state that each link leads to.
        label_numbers: This has the place of each link's label among the `labels`.
        outcomes: This has the outcome of each ending. A game's gains are added to it.
        unit: This is what a gain of 1 adds to the score.
        is_weighted: If this is true, the chances of a state's links need not add up to 1. Each
            state is then scaled by a mass, which is the total chance of the paths from it.
    """

    kinds: Any
    first: Any
    targets: Any
    label_numbers: Any
    labels: Sequence[Label]
    outcomes: Mapping[int, Outcome]
    unit: Fraction = Fraction(1)
    is_weighted: bool = False

    def __len__(self) -> int:
        return len(self.kinds)

    def links(self, state: int) -> range:
        """Returns the numbers of a state's links."""
        return range(self.first[state], self.first[state + 1])

    def label(self, link: int) -> Label:
        """Returns the label of a link."""
        return self.labels[int(self.label_numbers[link])]

    @cached_property
    def has_picks(self) -> bool:
        """Returns whether best play makes a choice anywhere."""
        return PICKED in bytes(self.kinds)

    @cached_property
    def has_gains(self) -> bool:
        """Returns whether any link adds to the score."""
        return any(label.gain for label in self.labels)

    @property
    def is_native(self) -> bool:
        """Returns whether it is large enough for its kernels to be compiled."""
        return len(self.targets) > NATIVE_LINKS

    def run(self, kernel: Callable[..., Result], meter: Meter, **arguments: Any) -> Result:
        """Calls a kernel that makes about one pass over the links, compiled if that pays."""
        if not self.is_native:
            meter.count(0, _WORK_A_PLAIN_LINK * len(self.targets))
            return kernel(**arguments)
        from longodds.compiler.kernels.calls import compiled

        meter.count(0, WORK_A_NATIVE_LINK * len(self.targets))
        return compiled(kernel)(**arguments)


class Subgraph:
    """A `Subgraph` has the links of a model that are `allowed`, which by default is all of them.

    It has only the states that those reach from the start, unless it is to cover `every_state`.
    `graph` lists them so that each strongly connected component follows all that it leads to.
    """

    def __init__(
        self, model: Model, meter: Meter, allowed: Any = None, every_state: bool = False
    ) -> None:
        self.model, self._meter, size = model, meter, len(model)
        meter.reserve(len(model.targets) + 16 * size)
        self.allowed = bytearray([1]) * len(model.targets) if allowed is None else allowed
        arrays = model.kinds, model.first, model.targets, model.label_numbers
        graph = Graph(*arrays, memoryview(self.allowed), zeros("I", size), zeros("I", size))
        search = ComponentSearch(*(zeros(code, size) for code in "IIIqII"))
        roots = size if every_state else 1
        found = model.run(
            graph_kernels.order_states, meter, graph=graph, search=search, roots=roots
        )
        self.graph = graph._replace(order=graph.order[: found.states])
        self.links, self.has_loops = found.links, found.has_loops

    def components(self) -> Iterator[tuple[Sequence[int], bool]]:
        """Yields each strongly connected component, last first, and whether it is a loop."""
        order, loops, start = self.graph.order, self.graph.loops, 0
        while start < len(order):
            stop = start + (loops[start] or 1)
            yield order[start:stop], bool(loops[start])
            start = stop

    def finishing(self, allowed: Any = None) -> bytearray:
        """Returns just one of the allowed links for each choice, such that every game ends.

        Raises `NeverEnds` if there are no such links.
        """
        kept = bytearray(self.allowed if allowed is None else allowed)
        graph, finishes = self.graph._replace(allowed=memoryview(kept)), zeros("B", len(self.model))
        stuck = self.model.run(graph_kernels.head_for_exit, self._meter, graph=graph, ends=finishes)
        if stuck >= 0:
            raise NeverEnds(stuck)
        return kept

    def least_scores(self, scores: Mapping[int, Score], sign: int) -> Any | None:
        """Returns the least that each state can still add to `sign` times the score, as a float.

        Returns None if that has no limit. `scores` has those of the endings that count.
        """
        model, least = self.model, zeros("d", len(self.model))
        for state in model.outcomes:
            least[state] = sign * float(scores[state]) if state in scores else math.inf
        gains = [sign * float(label.gain * model.unit) for label in model.labels]
        arguments = {"least": least, "gains": gains, "is_done": zeros("B", len(model))}
        is_bounded = model.run(graph_kernels.find_least, self._meter, graph=self.graph, **arguments)
        return least if is_bounded else None
