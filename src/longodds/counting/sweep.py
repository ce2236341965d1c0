"""Counting a game that only draws: one layer of states at a time, forgetting the layer before."""

from collections import defaultdict
from fractions import Fraction
from itertools import islice

from longodds.counting.budget import Meter
from longodds.counting.space import BITS, FULL, Counts, Position, Space, Weight

_STRIDE = 4096  # states between looks at the budget


def sweep(space: Space, meter: Meter) -> dict[int, Fraction]:
    if not any(axis.relabels for axis in space.symmetry.axes):
        return space.distribution(_sweep_packed(space, meter))
    endings: defaultdict[Position, Weight] = defaultdict(int)
    layer: dict[tuple[Position, Counts], Weight] = {space.start: 1}
    while layer:
        onward: defaultdict[tuple[Position, Counts], Weight] = defaultdict(int)
        for state, weight in layer.items():
            if state[0].kind == "return":
                endings[state[0]] += weight
                continue
            meter.spend()
            for _, ways, after in space.moves(state):
                onward[after] += weight * ways
        layer = onward
    return space.distribution(endings)


def _sweep_packed(space: Space, meter: Meter) -> dict[Position, Weight]:
    """With no relabelling a deck is one small integer, and a draw is a subtraction."""
    cells, full, shift = [], 0, 0
    for rank, row in enumerate(space.full_deck):
        for suit in range(len(space.symmetry.axes[1].slots)):
            count = row >> BITS * suit & FULL
            cells.append(((rank, suit), shift, (1 << count.bit_length()) - 1))
            full, shift = full | count << shift, shift + count.bit_length()
    endings: defaultdict[Position, Weight] = defaultdict(int)
    layer: dict[Position, dict[int, int]] = {space.start[0]: {full: 1}}
    while layer:
        onward: defaultdict[Position, dict[int, int]] = defaultdict(dict)
        while layer:
            position, decks = layer.popitem()
            if position.kind == "return":
                endings[position] += sum(decks.values())
                continue
            entries = iter(decks.items())
            while batch := list(islice(entries, _STRIDE)):
                meter.spend(len(batch))
                for cell, shift, mask in cells:
                    one, present = 1 << shift, mask << shift
                    # The rule is never shown a card that no deck here still holds.
                    if not any(deck & present for deck, _ in batch):
                        continue
                    target = space.edge(position, cell).target
                    if target.kind == "return":
                        endings[target] += sum(
                            weight * (deck >> shift & mask) for deck, weight in batch
                        )
                        continue
                    into = onward[target]
                    known = into.get
                    for deck, weight in batch:
                        if count := deck >> shift & mask:
                            deck -= one
                            into[deck] = known(deck, 0) + weight * count
        layer = onward
    return endings
