"""Counting a game that only draws: one layer of states at a time, forgetting the layer before."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from fractions import Fraction
from itertools import islice
from operator import itemgetter
from typing import TypeVar

from longodds.compiler.masked.symmetry import RANK, SUIT
from longodds.engines.exact.budget import Meter
from longodds.engines.exact.space import Space
from longodds.engines.exact.states import BITS, FULL, Counts, Plan, Position, Weight, distribution
from longodds.model.chance import Awaits
from longodds.model.outcomes import Outcome

Deck = TypeVar("Deck", int, Counts)
_STRIDE = 4096  # states between looks at the budget
# A layer with so many decks, and so many to each position, is worth the wait for a compiler.
NATIVE_DECKS, NATIVE_SHARE = 4000, 100


def sweep(space: Space, meter: Meter) -> dict[Outcome, Fraction]:
    if not any(axis.relabels for axis in space.symmetry.axes):
        return distribution(_sweep_packed(space, meter))
    if len(space.symmetry.axes[SUIT].slots) == 1:
        return distribution(_sweep_ranks(space, meter))
    endings: defaultdict[Position, Weight] = defaultdict(int)
    layer: dict[tuple[Position, Counts], Weight] = dict(space.starts)
    while layer:
        onward: defaultdict[tuple[Position, Counts], Weight] = defaultdict(int)
        for state, weight in layer.items():
            if state[0].kind is Awaits.NOTHING:
                endings[state[0]] += weight
                continue
            meter.count()
            for _, ways, after in space.moves(state):
                onward[after] += weight * ways
        layer = onward
    return distribution(endings)


def _sweep_ranks(space: Space, meter: Meter) -> dict[Position, Weight]:
    """Interchangeable ranks and no suits: what `Space.moves` does, but a slot at a time."""
    endings: defaultdict[Position, Weight] = defaultdict(int)
    layer: dict[Position, dict[Counts, int]] = {}
    for (position, deck), weight in space.starts.items():
        layer.setdefault(position, {})[deck] = weight
    while layer:
        onward: defaultdict[Position, dict[Counts, int]] = defaultdict(dict)
        for position, batch in _batches(layer, endings, meter, len(space.decks.full)):
            held = position.held[RANK]
            for span in space.symmetry.axes[RANK].spans:
                for slot in span:
                    # Free slots are sorted by count, and the last of equals acts for them all.
                    free, last = span.start + len(held.intersection(span)), span.stop - 1
                    draws = [
                        (deck, weight * count * (deck[free : slot + 1].count(count) or 1))
                        for deck, weight in batch
                        if (count := deck[slot])
                        and (slot < free or slot == last or deck[slot + 1] < count)
                    ]
                    if not draws:
                        continue
                    edge = space.edge(position, (slot, 0))
                    if edge.target.kind is Awaits.NOTHING:
                        endings[edge.target] += sum(weight for _, weight in draws)
                    else:
                        _draw_into(onward[edge.target], draws, slot, edge.plans[RANK])
        layer = onward
    return endings


def _draw_into(
    into: dict[Counts, int], draws: list[tuple[Counts, int]], slot: int, plan: Plan
) -> None:
    order = [old for held, rest in plan for old in (*held, *rest)]
    arrange, drawn = itemgetter(*order), order.index(slot)
    loose = [slice(order.index(rest[0]), order.index(rest[-1]) + 1) for _, rest in plan if rest[1:]]
    for deck, weight in draws:
        counts = [*arrange(deck)]
        counts[drawn] -= 1
        for part in loose:
            counts[part] = sorted(counts[part], reverse=True)
        after = tuple(counts)
        into[after] = into.get(after, 0) + weight


def _batches(
    layer: dict[Position, dict[Deck, int]],
    endings: dict[Position, Weight],
    meter: Meter,
    work: float,
) -> Iterator[tuple[Position, list[tuple[Deck, int]]]]:
    """Empty a layer, a position and some of its decks at a time. Each deck costs so much `work`."""
    while layer:
        position, decks = layer.popitem()
        if position.kind is Awaits.NOTHING:
            endings[position] += sum(decks.values())
            continue
        entries = iter(decks.items())
        while batch := list(islice(entries, _STRIDE)):
            meter.count(len(batch), len(batch) * work)
            yield position, batch


def _sweep_packed(space: Space, meter: Meter) -> dict[Position, Weight]:
    """With no relabelling a deck is one small integer, and a draw is a subtraction."""
    cells, shift = [], 0
    for rank, row in enumerate(space.decks.full):
        for suit in range(len(space.symmetry.axes[SUIT].slots)):
            bits = (row >> BITS * suit & FULL).bit_length()
            cells.append(((rank, suit), shift, (1 << bits) - 1))
            shift += bits
    endings: defaultdict[Position, Weight] = defaultdict(int)
    layer: dict[Position, dict[int, int]] = {}
    for (position, rows), weight in space.starts.items():
        parts = ((rows[rank] >> BITS * suit & FULL) << at for (rank, suit), at, _ in cells if rows)
        layer.setdefault(position, Counter())[sum(parts)] += weight
    fits_a_word = shift < 63
    while layer:
        decks = sum(map(len, layer.values()))
        if fits_a_word and decks >= NATIVE_DECKS and decks >= NATIVE_SHARE * len(layer):
            from longodds.engines.exact.native_sweep import sweep_natively

            sweep_natively(space, meter, cells, layer, endings)
            break
        onward: defaultdict[Position, dict[int, int]] = defaultdict(dict)
        for position, batch in _batches(layer, endings, meter, len(cells) / 3):
            for cell, shift, mask in cells:
                one, present = 1 << shift, mask << shift
                # The rule is never shown a card that no deck here still holds.
                if not any(deck & present for deck, _ in batch):
                    continue
                target = space.edge(position, cell).target
                if target.kind is Awaits.NOTHING:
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
