"""Sweeps over packed decks in compiled code, on all cores. `sweep.py` is its plain twin.

The rule's steps stay in Python, since there are few. Each node holds its decks as a sorted
array, beside their weights.
"""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from longodds.compiler.kernels.calls import compiled
from longodds.engines.exact.budget import Meter
from longodds.engines.exact.forecast import Forecast
from longodds.engines.exact.sweeping.merge_kernel import MAX_RUNS, Run, add_runs, merge_runs
from longodds.engines.exact.sweeping.packing import Endings, Node, Packing
from longodds.model.chance import Awaits
from longodds.runtime.all_cores import on_all_cores

Words = NDArray[np.uint64]
_PIECE = 1 << 15  # This many decks of the longest run are merged at one go.


class PackedDecks(NamedTuple):
    """These are the sorted decks of one node, each with its weight as a row of limbs."""

    decks: NDArray[np.int64]
    weights: Words


def sweep_natively(
    packing: Packing,
    meter: Meter,
    forecast: Forecast,
    first: Mapping[Node, Mapping[int, int]],
    endings: Endings,
) -> None:
    """Goes on from the `first` layer, and adds to `endings`."""
    most = sum(sum(decks.values()) for decks in first.values())  # No weight is larger.
    layer = {node: _as_arrays(decks, _limbs(most)) for node, decks in first.items()}
    while layer:
        most *= max(max(left for _, left, _ in layer), 1)
        limbs = _limbs(most)
        arrivals: defaultdict[Node, list[Run]] = defaultdict(list)
        while layer:
            node, held = layer.popitem()
            if (narrow := held.weights.shape[1]) < limbs:
                meter.reserve(8 * limbs * len(held.decks))
                held = PackedDecks(held.decks, np.pad(held.weights, ((0, 0), (0, limbs - narrow))))
            ways = packing.ways(node)
            meter.count(len(held.decks), len(ways) * (5 + len(held.decks) // 100))
            present = int(np.bitwise_or.reduce(held.decks))
            for way in (way for way in ways if present >> way.shift & way.mask):
                target, change = packing.follow(node, way)
                arrivals[target].append(Run(*held, way.shift, way.mask, way.times, change))
        while arrivals:
            node, runs = arrivals.popitem()
            meter.check_limits()
            if node[0].kind is Awaits.NOTHING:
                endings[node[0].outcome, node[1]] += _total(runs, limbs)
            else:
                layer[node] = _merged(runs, limbs, meter)
        forecast.note_layer(meter.states + sum(len(held.decks) for held in layer.values()))


def _limbs(most: int) -> int:
    """Returns enough words for a weight. It is a power of two, so that few widths are compiled."""
    return max(1 << (most.bit_length() // 64).bit_length(), 2)


def _as_arrays(weights: Mapping[int, int], limbs: int) -> PackedDecks:
    decks = sorted(weights)
    data = b"".join(weights[deck].to_bytes(8 * limbs, "little") for deck in decks)
    return PackedDecks(
        np.array(decks, np.int64), np.frombuffer(data, np.uint64).reshape(-1, limbs).copy()
    )


def _total(runs: list[Run], limbs: int) -> int:
    total = np.zeros(limbs, np.uint64)
    compiled(add_runs, limbs=limbs)(runs=runs, weights=total)
    return int.from_bytes(total.tobytes(), "little")


def _merged(runs: list[Run], limbs: int, meter: Meter) -> PackedDecks:
    while len(runs) > MAX_RUNS:
        groups = (runs[at : at + MAX_RUNS] for at in range(0, len(runs), MAX_RUNS))
        runs = [Run(*_merged(group, limbs, meter)) for group in groups]
    merge = compiled(merge_runs, limbs=limbs)

    def piece(spans: Sequence[tuple[int, int]]) -> PackedDecks:
        parts = [
            run._replace(decks=run.decks[start:stop], weights=run.weights[start:stop])
            for run, (start, stop) in zip(runs, spans, strict=True)
        ]
        room = sum(len(part.decks) for part in parts)  # Its pages are touched only as needed.
        decks, weights = np.empty(room, np.int64), np.empty((room, limbs), np.uint64)
        written = merge(runs=parts, decks=decks, weights=weights)
        return PackedDecks(decks[:written], weights[:written])

    # All the runs are cut at the same results, so that the pieces can be merged apart.
    longest = max(runs, key=lambda run: len(run.decks))
    borders = longest.decks[_PIECE::_PIECE] + longest.change
    cuts = [
        [0, *np.searchsorted(np.asarray(run.decks), borders - run.change).tolist(), len(run.decks)]
        for run in runs
    ]
    tasks = [partial(piece, spans) for spans in zip(*map(pairwise, cuts), strict=True)]
    pieces = on_all_cores(tasks, meter.check_limits)
    if pieces[1:]:
        meter.reserve(sum(array.nbytes for piece in pieces for array in piece))
    return PackedDecks(*(np.concatenate(arrays) for arrays in zip(*pieces, strict=True)))
