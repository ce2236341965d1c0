"""Lists what may happen at each configuration, whatever cards are left."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction

from longodds.compiler.ir import ops
from longodds.compiler.masked.masks import MaskedCard, MaskedValue
from longodds.compiler.masked.plan import Reduction, Refine
from longodds.compiler.masked.step_state import Cell
from longodds.compiler.masked.symmetry import FIRST_OF_VALUES, RANK
from longodds.compiler.masked.values import HeapObject, Held
from longodds.compiler.orders.deferred_draws import HandDeal
from longodds.engines.exact.budget import Meter
from longodds.engines.exact.masked.configurations import Configuration, Event, Move
from longodds.engines.exact.masked.edges import Edges
from longodds.engines.question import Question
from longodds.model.cards import Card
from longodds.model.chance import Awaits
from longodds.model.scripts import Further, Script, number_of

MOST_HANDS = 700  # If a hand can be dealt in more ways than this, its cards are drawn one by one.
_SCRIPT_WORK = 20


class Moves:
    """`Moves` lists the moves of configurations.

    Those of the `root` lead to the start of the count.
    """

    def __init__(self, edges: Edges, question: Question, meter: Meter) -> None:
        self._edges, self._symmetry, self._meter = edges, edges.symmetry, meter
        self._takes_first, start = question.player.takes_first, question.setup.start
        self._cells = [cell for cell, most in edges.decks.most.items() if most]
        self._cells.sort(key=lambda cell: cell[::-1])
        self._draws = [
            Move(cell, cards=((*cell, 1),), taken=1, rank=cell[RANK]) for cell in self._cells
        ]
        self._hands: dict[int, list[Move]] = {}
        self._numbers: dict[tuple[int, bool], list[Move]] = {}
        pack, cell = self._symmetry.pack, self._symmetry.cell
        scripts = start.spelt_out(pack, cell) if start else [((), Fraction(1))]
        self.root = Configuration(Awaits.NUMBER, edges.program.blocks[0].exit, may_choose=True)
        self.root.moves = [self._opening(script, chance) for script, chance in scripts]

    def _opening(self, script: Script, chance: Fraction) -> Move:
        """Returns the move that follows a script. A card that it puts back need not be drawn."""
        self._meter.count(bool(script), _SCRIPT_WORK * len(script))
        cell = self._symmetry.cell
        cards = [one.card if isinstance(one, Further) else one for one in script]
        edge = self._edges.opening(
            [cell(c) if isinstance(c, Card) else number_of(c) for c in cards]
        )
        drawn = Counter(cell(one) for one in script if isinstance(one, Card))
        cells, edge.returned = list((drawn - Counter(edge.returned)).elements()), ()
        orders = math.perm(self._symmetry.pack.size, len(cells))
        return Move.drawing(
            None, cells, chance * orders / self._edges.decks.ways_to_draw(cells), edge
        )

    def of(self, config: Configuration) -> Sequence[Move]:
        """Returns a configuration's moves.

        Those of a choice by best play are its options in order.
        """
        if config.moves is None:
            config.moves = self._listed(config)
        return config.moves

    def _listed(self, config: Configuration) -> Sequence[Move]:
        ways = config.ways
        if isinstance(config.stop, HandDeal):
            if ways not in self._hands:
                self._hands[ways] = self._every_hand(ways)
            return self._hands[ways]
        if config.kind is Awaits.CARD:
            return self._draws
        if config.kind is Awaits.CHOICE and self._takes_first:
            return [Move(0)]
        if not ways:
            return self._picks_from_bag(config)
        bottom = 1 if config.is_picked else ways
        if config.side is None:
            if (key := (ways, config.is_picked)) not in self._numbers:
                self._numbers[key] = [Move(number, 1, bottom) for number in range(ways)]
            return self._numbers[key]
        axis = self._symmetry.axes[config.side]
        if axis.relabels and config.side >= FIRST_OF_VALUES:
            shares = Counter(config.alike[config.side])
        else:
            shares = Counter(sorted(axis.first_slots.values()))
        return [
            Move(slot, 1 if config.is_picked else share, bottom) for slot, share in shares.items()
        ]

    def _every_hand(self, size: int) -> list[Move]:
        hands: list[Move] = []
        most, orders = self._edges.decks.most, math.factorial(size)
        room = [most[cell] for cell in self._cells]
        for copies in _ways_to_share(size, room):
            if len(hands) == MOST_HANDS:
                raise Refine("A hand can be dealt in too many ways.", Reduction.HANDS)
            cards = tuple((*cell, n) for cell, n in zip(self._cells, copies, strict=False) if n)
            cells = sum((((rank, suit),) * n for rank, suit, n in cards), tuple[Cell, ...]())
            hands.append(
                Move(cells, orders // math.prod(map(math.factorial, copies)), 1, cards, size)
            )
        return hands

    def _picks_from_bag(self, config: Configuration) -> list[Move]:
        """Returns a move for each different item of a further deck or of a shuffled list's pool."""
        subject = self._edges.values(config)[-1]
        is_deck = isinstance(config.stop, ops.FurtherDraw)
        items = (subject if is_deck else subject.draw.source).items
        ignoring = self._edges.pause_info(config.stop).ignoring
        by_cell = is_deck or (ignoring.copies and ignoring.observations)
        places: dict[Hashable, int] = {}
        shares: Counter[Event] = Counter()
        for place, item in enumerate(items):
            if by_cell and type(item) is MaskedCard:
                shares[item.rank_slot, item.suit_slot] += 1
            else:
                shares[places.setdefault(self._likeness(item, config, True), place)] += 1
        self._meter.work += len(items)
        return [
            Move(event, share, len(items), rank=event[RANK] if type(event) is tuple else -1)
            for event, share in shares.items()
        ]

    def _likeness(self, item: Held, config: Configuration, is_member: bool = False) -> Hashable:
        """Returns a key that two items of a pool share only if it is all one which is picked."""
        if type(item) is MaskedValue:
            is_free = (
                is_member
                and item.side >= FIRST_OF_VALUES
                and self._symmetry.sides_relabel[item.side]
            )
            slot = config.alike[item.side][item.slot] if is_free else item.slot
            return item.side, slot, item.view, item.picked
        if type(item) is HeapObject and not item.shape.has_identity:
            return item.shape, *(self._likeness(part, config) for part in item.fields + item.items)
        return repr(item) if type(item) in (int, str, bool, float) else (id(item),)


def _ways_to_share(size: int, room: list[int]) -> Iterator[tuple[int, ...]]:
    """Yields each way to take so many cards from cells with this room.

    Trailing zeros are left out.
    """
    after = [sum(room[place + 1 :]) for place in range(len(room))]
    waiting: list[tuple[int, tuple[int, ...]]] = [(size, ())]
    while waiting:
        wanted, copies = waiting.pop()
        if not wanted:
            yield copies
            continue
        place = len(copies)
        for count in range(max(wanted - after[place], 0), min(wanted, room[place]) + 1):
            waiting.append((wanted - count, (*copies, count)))
