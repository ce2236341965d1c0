"""Explores a `TotalSpace` in native code. The first function is kernel code."""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import Any

from longodds.compiler.kernels.calls import compiled
from longodds.compiler.kernels.language import Floats, Int64s
from longodds.engines.exact.budget import Meter
from longodds.engines.exact.markov.graph_kernels import CHANCE, ENDING, Graph
from longodds.engines.exact.markov.link_kernels import (
    PAUSED,
    ROOT,
    SORT_BITS,
    Expanded,
    LinkWriter,
    Piece,
)
from longodds.engines.exact.markov.model import Label
from longodds.engines.exact.markov.native_building import NativeBuilder
from longodds.engines.exact.markov.totals import TotalSpace


def expand_totals(
    piece: Piece, graph: Graph, gains: Int64s, least: Floats, step: float, most: float
) -> Expanded:
    """Writes the links of some states. A key has a state and a total, and a scale is a label."""
    out = LinkWriter(piece, 2)
    while out.has_state:
        state, so_far = out.state[0] >> SORT_BITS, 0 if out.state[0] == ROOT else out.state[1]
        if state < 0 or graph.kinds[state] == ENDING:
            out.end_state(ENDING)
            continue
        for link in range(graph.first[state], graph.first[state + 1]):
            if out.is_full:
                return out.result()
            if graph.allowed[link]:
                target, total = graph.targets[link], so_far + gains[graph.labels[link]]
                if least[target] == math.inf or total * step + least[target] > most:
                    target, total = -1, 0
                out.target[0], out.target[1] = target << SORT_BITS | PAUSED, total
                out.add(2, 1, graph.labels[link], 0, False)
        out.end_state(CHANCE)
    return out.result()


class TotalBuilder(NativeBuilder):
    """A `TotalBuilder` builds the model of a `TotalSpace`."""

    def __init__(self, space: TotalSpace, meter: Meter) -> None:
        super().__init__(meter, Fraction(1), space.is_weighted)
        self._space, self._model = space, space.subgraph.model
        self._kernel = compiled(expand_totals).bind(
            graph=space.subgraph.graph,
            gains=[label.gain for label in self._model.labels],
            least=space.cut.least,
            step=space.step,
            most=space.cut.most,
        )

    def _expand(self, piece: Piece) -> Expanded:
        return self._kernel(piece=piece)

    def _label(self, weight: int, scale: int, gain: int) -> Label:
        return self._model.labels[scale]._replace(gain=0)

    def _outcome(self, key: Sequence[int]) -> Any:
        return self._space.outcome((key[0] >> SORT_BITS, key[1]))
