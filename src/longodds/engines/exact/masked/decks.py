"""Keeps the decks of masked states, and relabels their slots along each edge."""

import math
from collections.abc import Hashable, Iterable, Sequence
from functools import cache
from itertools import groupby

from longodds.compiler.masked.freezing import Freezer
from longodds.compiler.masked.step_state import Cell
from longodds.compiler.masked.symmetry import RANK, SUIT, Axis, Symmetry
from longodds.engines.exact.masked.configurations import BITS, FULL, Edge, Order, State
from longodds.errors import RuleError
from longodds.model.chance import Awaits
from longodds.model.misplays import NOT_OUT


class Decks:
    """`Decks` puts each deck in a standard order of slots, so that symmetric states become equal.

    `full` is the deck at the start, and `most` has the most cards that each cell can ever hold.
    """

    def __init__(self, symmetry: Symmetry) -> None:
        self.symmetry = symmetry
        ranks, suits, *_ = symmetry.axes
        self._suits = range(len(suits.slots))
        deck = [0] * len(ranks.slots)
        for rank, suit in map(symmetry.cell, symmetry.pack.cards):
            deck[rank] += 1 << BITS * suit
        self.full = tuple(deck)
        self.most: dict[Cell, int] = {}
        for theirs in suits.spans:
            for ours in ranks.spans:
                most = max(count_in(deck, (rank, suit)) for rank in ours for suit in theirs)
                self.most |= {(rank, suit): most for suit in theirs for rank in ours}
        self._orders: dict[tuple[int, Order], Order] = {}

    def ways_to_draw(self, cells: Iterable[Cell]) -> int:
        """Returns how many runs of cards from the full deck have these cells, in this order."""
        groups = groupby(sorted(cells))
        return math.prod(math.perm(count_in(self.full, cell), len([*run])) for cell, run in groups)

    def follow(self, deck: Sequence[int], left: int, edge: Edge) -> State:
        """Returns the state after an edge.

        The deck of `left` cards must lack any that were drawn.
        """
        target = edge.target
        if edge.returned:
            deck, left = self._with_returned(deck, edge), left + len(edge.returned)
        if target.kind is Awaits.NOTHING:
            return target, 0, ()
        if edge.orders and edge.orders[SUIT]:
            deck = self._by_suits(deck, self._suit_order(deck, edge))
        if edge.orders and edge.orders[RANK]:
            deck = [deck[slot] for slot in edge.orders[RANK]]
            for run in runs_in(target.alike[RANK]):
                deck[run] = sorted(deck[run], reverse=True)
        return target, left, tuple(deck)

    def arrangement(self, deck: Sequence[int], edge: Edge) -> list[Sequence[int]]:
        """Returns, for each side, the old slots in the order in which `follow` leaves them."""
        orders: list[Sequence[int]] = list(edge.orders)
        deck = self._with_returned(deck, edge)
        if orders and orders[SUIT]:
            orders[SUIT] = self._suit_order(deck, edge)
            deck = self._by_suits(deck, orders[SUIT])
        if orders and orders[RANK]:
            orders[RANK] = ranks = list(orders[RANK])
            for run in runs_in(edge.target.alike[RANK]):
                ranks[run] = sorted(ranks[run], key=lambda slot: -deck[slot])
        return orders

    def _with_returned(self, deck: Sequence[int], edge: Edge) -> list[int]:
        """Returns the deck with the cards that an edge puts back, which must have been out."""
        deck = list(deck)
        for rank, suit in edge.returned:
            deck[rank] += 1 << BITS * suit
            if count_in(deck, (rank, suit)) > self.most[rank, suit]:
                raise not_out(edge)
        return deck

    def _suit_order(self, deck: Sequence[int], edge: Edge) -> list[int]:
        """Returns the old slot for each new suit slot.

        Equivalent states need not always agree on it, which costs only some merging.
        """
        ranks = edge.orders[RANK] or range(len(deck))
        rows = list(zip(ranks, edge.target.alike[RANK] or ranks, strict=True))

        def mark(suit: int) -> int:
            return sum(cell_mark(group, count_in(deck, (rank, suit))) for rank, group in rows)

        order = list(edge.orders[SUIT])
        for run in runs_in(edge.target.alike[SUIT]):
            order[run] = sorted(order[run], key=mark)
        return order

    def _by_suits(self, deck: Sequence[int], order: Sequence[int]) -> list[int]:
        return [
            sum((row >> BITS * old & FULL) << BITS * new for new, old in enumerate(order))
            for row in deck
        ]

    def orders(self, freezer: Freezer) -> list[Order]:
        """Returns how each side is relabelled, from the labels that a freezer gave."""
        found = []
        for side, labels in enumerate(freezer.labels):
            key = side, tuple(labels)
            if key not in self._orders:
                self._orders[key] = _order(self.symmetry.axes[side], key[1])
            found.append(self._orders[key])
        return found

    def alike(self, freezer: Freezer, orders: Sequence[Order]) -> list[Order]:
        """Returns, for each side and new slot, the first slot that it can trade places with."""
        found = []
        for side, order in enumerate(orders):
            labels, firsts = freezer.labels[side], list[int]()
            for span in self.symmetry.axes[side].spans if order else ():
                held = [slot for slot in labels if slot in span]
                for _, run in groupby(freezer.likeness(side, slot) for slot in held):
                    firsts += [len(firsts)] * len([*run])
                firsts += [len(firsts)] * (len(span) - len(held))
            found.append(tuple(firsts))
        return found


def _order(axis: Axis, labelled: Order) -> Order:
    """Returns each class's labelled slots and then its others, or nothing if none is relabelled."""
    if not axis.relabels:
        return ()
    free = sorted({*range(len(axis.slots))} - {*labelled})
    return tuple(sorted([*labelled, *free], key=lambda slot: axis.span_of[slot].start))


@cache
def runs_in(alike: Order) -> list[slice]:
    """Returns each run of two or more slots that can trade places."""
    sizes = ((first, len([*run])) for first, run in groupby(alike))
    return [slice(first, first + size) for first, size in sizes if size > 1]


def cards_in_slot(deck: Sequence[int], side: int, slot: int) -> Hashable:
    """Returns the counts of a deck's cards that have one rank slot, or one suit slot."""
    return deck[slot] if side == RANK else tuple(row >> BITS * slot & FULL for row in deck)


def count_in(deck: Sequence[int], cell: Cell) -> int:
    """Returns how many cards of a cell a deck has."""
    return deck[cell[RANK]] >> BITS * cell[SUIT] & FULL


def cell_mark(group: int, count: int) -> int:
    """Returns a number that seems random. Suits are sorted by its sum over their ranks."""
    mixed = ((group + 1) * 40503 + count * 9973) % 65521
    return mixed * mixed * mixed % 2147483647


def not_out(edge: Edge) -> RuleError:
    """Returns the error for an edge that puts back a card which the deck already holds."""
    return RuleError(f"{edge.target.stop.at}, or just before: {NOT_OUT}")


def traded(edge: Edge, side: int, slot: int, first: int) -> Edge:
    """Returns an edge as it would be with a slot in the place of the first one that is like it.

    The slots between keep their order, so ties are broken just as if the edge had been run.
    """
    trade = ({later: later - 1 for later in range(first + 1, slot + 1)} | {first: slot}).get
    orders, returned = list(edge.orders), edge.returned
    if orders:
        orders[side] = tuple(map(trade, orders[side], orders[side]))
    if side == RANK:
        returned = tuple((trade(rank, rank), suit) for rank, suit in returned)
    elif side == SUIT:
        returned = tuple((rank, trade(suit, suit)) for rank, suit in returned)
    return Edge(edge.target, orders, returned, edge.observations, edge.gain, edge.least)
