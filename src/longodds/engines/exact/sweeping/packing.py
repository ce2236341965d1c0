"""Packs a deck into one integer, to which each move adds a constant.

A card that is never relabelled has a field for its count. Ranks that are relabelled have a field
for how many of them have each row of counts. The few such ranks that the configuration mentions are
left out: their rows, the configuration and the number of cards together make a node. The lowest bit
is always set, and is the count of a move that needs no card.
"""

import math
from collections import defaultdict
from itertools import product
from typing import NamedTuple

from longodds.compiler.ir import ops
from longodds.compiler.masked.step_state import Cell
from longodds.compiler.masked.symmetry import RANK, SUIT, Symmetry
from longodds.compiler.orders.deferred_draws import Deferral, HandDeal
from longodds.engines.exact.masked.configurations import BITS, FULL, Configuration, Counts, State
from longodds.engines.exact.masked.decks import Decks
from longodds.engines.exact.masked.space import MaskedSpace
from longodds.model.chance import DRAW, DRAW_DOWN, Awaits
from longodds.model.outcomes import Outcome

Node = tuple[Configuration, int, Counts]
Endings = defaultdict[tuple[Outcome, int], int]  # The key has the number of cards left.
_MOST_ROWS = 64  # The relabelled ranks may have this many different rows.
_UNKNOWN = -1  # This row is sorted after all others.


class PackedMove(NamedTuple):
    """A `PackedMove` can be made from any deck in which the count `deck >> shift & mask` is not 0.

    Its weight is that count multiplied by `times`. `row` has the counts of the event's rank, if
    that is relabelled.
    """

    event: Cell
    shift: int
    mask: int
    times: int
    row: int = _UNKNOWN


def can_be_swept(deferral: Deferral, symmetry: Symmetry) -> bool:
    """Returns whether a game only draws single cards from its own deck, which can be packed."""
    if deferral.program.uses(ops.Choose, ops.PutBack, ops.MakeCard, ops.ShuffleList, HandDeal):
        return False
    if symmetry.sides_relabel[SUIT] or not {*deferral.original.sources} <= {DRAW, DRAW_DOWN}:
        return False
    decks, spans = Decks(symmetry), [span for span in symmetry.axes[RANK].spans if len(span) > 1]
    return sum(math.prod(count + 1 for count in _most(decks, span)) for span in spans) <= _MOST_ROWS


def _most(decks: Decks, span: range) -> list[int]:
    """Returns the most cards of each suit slot that any one of these ranks has."""
    return [decks.most[span.start, suit] for suit in range(len(decks.symmetry.axes[SUIT].slots))]


class Packing:
    """A `Packing` lays out the fields of a space's packed decks, which take `bits` bits in all."""

    def __init__(self, space: MaskedSpace) -> None:
        self._space, self.bits = space, 1
        self._suits = range(len(space.symmetry.axes[SUIT].slots))
        self._spans = space.symmetry.axes[RANK].spans
        # These have the shift and mask of each field: by rank and suit, and by span and row.
        self._cells: dict[int, list[tuple[int, int]]] = {}
        self._rows: dict[range, dict[int, tuple[int, int]]] = {}
        for span in self._spans:
            most = _most(space.decks, span)
            if len(span) == 1:
                self._cells[span.start] = [self._field(count) for count in most]
                continue
            counts = product(*(range(count + 1) for count in most))
            rows = (sum(count << BITS * suit for suit, count in enumerate(row)) for row in counts)
            self._rows[span] = {row: self._field(len(span)) for row in sorted(rows, reverse=True)}
        self._draws: dict[tuple[frozenset[int], Counts], list[PackedMove]] = {}

    def _field(self, most: int) -> tuple[int, int]:
        shift, self.bits = self.bits, self.bits + most.bit_length()
        return shift, (1 << most.bit_length()) - 1

    def pack(self, state: State) -> tuple[Node, int]:
        """Returns a state's node and its packed deck."""
        config, left, deck = state
        word, held = 1, []
        if config.kind is Awaits.NOTHING:
            return state, word
        for rank, fields in self._cells.items():
            for suit, (shift, _) in enumerate(fields):
                word += (deck[rank] >> BITS * suit & FULL) << shift
        for span, rows in self._rows.items():
            for rank in span:
                if rank in config.held:
                    held.append(deck[rank])
                elif deck[rank] != _UNKNOWN:
                    word += 1 << rows[deck[rank]][0]
        return (config, left, tuple(held)), word

    def _held_rows(self, node: Node) -> list[int]:
        """Returns a deck that has only what the node knows of it."""
        deck, rows, held = [0] * len(self._space.decks.full), iter(node[2]), node[0].held
        for span in self._rows:
            for rank in span:
                deck[rank] = next(rows) if rank in held else _UNKNOWN
        return deck

    def ways(self, node: Node) -> list[PackedMove]:
        """Returns every move that some deck could make from this node."""
        key = node[0].held, node[2]
        if key not in self._draws:
            self._draws[key] = self._list_draws(node)
        return self._draws[key]

    def _ranks(self, node: Node) -> list[tuple[int, int, int, int]]:
        """Lists each rank slot that matters.

        Each comes with a shift and a mask for how many ranks it stands for, and with its row if
        that is the same in every deck.
        """
        deck, found = self._held_rows(node), []
        for span in self._spans:
            for rank in span:
                if deck[rank] == _UNKNOWN:
                    found += [(rank, *field, row) for row, field in self._rows[span].items()]
                    break
                found.append((rank, 0, 1, _UNKNOWN if rank in self._cells else deck[rank]))
        return found

    def _list_draws(self, node: Node) -> list[PackedMove]:
        ways = []
        for rank, shift, mask, row in self._ranks(node):
            for suit in self._suits:
                if rank in self._cells:
                    ways.append(PackedMove((rank, suit), *self._cells[rank][suit], 1))
                elif count := row >> BITS * suit & FULL:
                    ways.append(PackedMove((rank, suit), shift, mask, count, row))
        return ways

    def follow(self, node: Node, way: PackedMove) -> tuple[Node, int]:
        """Returns the node that a move leads to, and what it adds to the packed deck."""
        (config, left, _), (rank, suit) = node, way.event
        edge = self._space.edges.edge(config, way.event, left)
        if not self._rows or edge.target.kind is Awaits.NOTHING:
            return (edge.target, left - 1, ()), -(1 << way.shift)
        deck = self._held_rows(node)
        deck[rank] = 1 << BITS * suit if way.row == _UNKNOWN else way.row
        before = self.pack((config, left, tuple(deck)))[1]
        deck[rank] -= 1 << BITS * suit
        target, after = self.pack(self._space.decks.follow(deck, left - 1, edge))
        return target, after - before
