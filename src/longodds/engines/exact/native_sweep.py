"""The sweep over packed decks, compiled and on all cores. `sweep.py` is its plain twin.

The rule's steps stay in Python, since there are few. Each position holds its decks as a sorted
array, beside their weights.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache, partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from longodds.compiler.masked.stretch import Cell
from longodds.compiler.native import merging
from longodds.compiler.native.jit import Entry, compile_module
from longodds.engines.exact.budget import Meter
from longodds.engines.exact.space import Space
from longodds.engines.exact.states import Position, Weight
from longodds.model.chance import Awaits
from longodds.quotas import cores
from longodds.stopping import NoThread, StopFlag, start_thread

Words = NDArray[np.uint64]
Field = tuple[Cell, int, int]  # a kind of card, and the shift and mask of its count in a deck
_PIECE = 1 << 15  # decks of the longest run that are merged at one go


class Decks(NamedTuple):
    decks: Words
    weights: Words  # a row of limbs for each deck, lowest first


class Run(NamedTuple):
    """Decks that each lose one card of a kind, or with no mask, none."""

    source: Decks
    shift: int = 0
    mask: int = 0


def sweep_natively(
    space: Space,
    meter: Meter,
    fields: list[Field],
    first: dict[Position, dict[int, int]],
    endings: defaultdict[Position, Weight],
) -> None:
    """Go on from the `first` layer, and add to `endings`."""
    most = sum(sum(decks.values()) for decks in first.values())  # that any weight can be
    layer = {position: _as_arrays(decks, _limbs(most)) for position, decks in first.items()}
    while layer:
        most *= max(max(position.left for position in layer), 1)
        limbs = _limbs(most)
        arrivals: defaultdict[Position, list[Run]] = defaultdict(list)
        while layer:
            position, held = layer.popitem()
            if (narrow := held.weights.shape[1]) < limbs:
                held = Decks(held.decks, np.pad(held.weights, ((0, 0), (0, limbs - narrow))))
            if position.kind is Awaits.NOTHING:
                arrivals[position].append(Run(held))
                continue
            meter.count(len(held.decks), len(fields) * (5 + len(held.decks) // 100))
            present = int(np.bitwise_or.reduce(held.decks))
            for cell, shift, mask in fields:
                if present >> shift & mask:
                    arrivals[space.edge(position, cell).target].append(Run(held, shift, mask))
        while arrivals:
            position, runs = arrivals.popitem()
            meter.look()
            if position.kind is Awaits.NOTHING:
                endings[position] += sum(map(_total, _in_groups(runs)))
            else:
                layer[position] = _merged(runs, meter)


def _limbs(most: int) -> int:
    """A power of two, so that few widths are ever compiled."""
    return max(1 << (most.bit_length() // 64).bit_length(), 2)


@cache
def _merger(limbs: int) -> Entry:
    return compile_module(merging.merger(limbs))


def _as_arrays(weights: dict[int, int], limbs: int) -> Decks:
    decks = sorted(weights)
    data = b"".join(weights[deck].to_bytes(8 * limbs, "little") for deck in decks)
    return Decks(
        np.array(decks, np.uint64), np.frombuffer(data, np.uint64).reshape(-1, limbs).copy()
    )


def _in_groups(runs: list[Run]) -> list[list[Run]]:
    return [runs[at : at + merging.MAX_RUNS] for at in range(0, len(runs), merging.MAX_RUNS)]


def _total(runs: list[Run]) -> int:
    total = np.zeros(runs[0].source.weights.shape[1], np.uint64)
    _call(runs, [(0, len(run.source.decks)) for run in runs], 0, total.ctypes.data)
    return int.from_bytes(total.tobytes(), "little")


def _merged(runs: list[Run], meter: Meter) -> Decks:
    while len(runs) > merging.MAX_RUNS:
        runs = [Run(_merged(group, meter)) for group in _in_groups(runs)]
    # Cut all the runs at the same results, so that the pieces can be merged apart.
    borders = max((run.source.decks for run in runs), key=len)[_PIECE::_PIECE]
    cuts = [
        [
            0,
            *np.searchsorted(
                run.source.decks, borders + np.uint64(bool(run.mask) << run.shift)
            ).tolist(),
            len(run.source.decks),
        ]
        for run in runs
    ]
    spans = zip(*map(pairwise, cuts), strict=True)
    _merger(runs[0].source.weights.shape[1])  # here, where Ctrl-C can stop it
    pieces = _on_all_cores([partial(_piece, runs, own) for own in spans], meter)
    return Decks(*(np.concatenate(arrays) for arrays in zip(*pieces, strict=True)))


def _piece(runs: list[Run], spans: Sequence[tuple[int, int]]) -> Decks:
    room = sum(stop - start for start, stop in spans)  # whose pages are touched only as needed
    decks = np.empty(room, np.uint64)
    weights = np.empty((room, runs[0].source.weights.shape[1]), np.uint64)
    written = _call(runs, spans, decks.ctypes.data, weights.ctypes.data)
    return Decks(decks[:written], weights[:written])


def _call(runs: list[Run], spans: Sequence[tuple[int, int]], decks: int, weights: int) -> int:
    words = [decks, weights, len(runs)]
    for (source, shift, mask), span in zip(runs, spans, strict=True):
        words += [source.decks.ctypes.data, source.weights.ctypes.data, *span, shift, mask]
    job = np.array(words, np.uint64)
    return _merger(runs[0].source.weights.shape[1])(job.ctypes.data)


def _on_all_cores(tasks: list[Callable[[], Decks]], meter: Meter) -> list[Decks]:
    """This thread takes its share, and watches the limits meanwhile."""
    waiting, stop = iter(enumerate(tasks)), StopFlag()
    done: dict[int, Decks] = {}

    def work(look: Callable[[], None]) -> None:
        for number, task in waiting:
            done[number] = task()
            look()

    helpers = []
    try:
        with suppress(NoThread):
            for _ in range(min(cores(), len(tasks)) - 1 if tasks[1:] else 0):
                helpers.append(start_thread(partial(work, stop.check), stop))
        work(meter.look)
        for helper in helpers:
            helper.result()
    finally:
        stop.set()
    return [done[number] for number in range(len(tasks))]
