"""Defines the table that the learned player ends up with, and the player that follows it."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from longodds.compiler.ir.program import Program, Switches
from longodds.compiler.kernels.card_codes import CardCode, CardNumbers
from longodds.compiler.native.digest import reads_offers
from longodds.compiler.native.offer_table import OfferTable, offer_key
from longodds.compiler.pipeline import analyse
from longodds.model.deck import Deck, table_of
from longodds.model.games import Setup
from longodds.model.history import offer_digests
from longodds.model.players import Player, Seat

SHOWS_OFFERS = Switches(shows_offers=True)


def showing_program(setup: Setup) -> Program | None:
    """Returns the rule's program with every offer described, or None if it has no such program."""
    program = analyse(setup, switches=SHOWS_OFFERS).outcome
    return program if isinstance(program, Program) and reads_offers(program) else None


def card_numbers(setup: Setup) -> CardNumbers:
    """Returns the numbers that cards have in the digests of a table."""
    program = showing_program(setup)
    return CardNumbers(setup.pack, CardCode.of(program.faces, False) if program else None, True)


class Learnt(NamedTuple):
    """`Learnt` is the pick for one offer. It `is_close` if another may be nearly as good."""

    pick: int
    choices: int
    is_close: bool


@dataclass(frozen=True)
class LearnedTable:
    """A `LearnedTable` says what to pick, given only a choice's options and view.

    Attributes:
        cells: What was learned for each offer, by its key.
        effort: An effort that learns this very table.
        deals: The number of practice games, not counting their trials.
        most_picks: The number of picks after which a practice game was given up.
        has_views: Whether the game's choices were seen to have a view.
        missed: The share of the last round's choices that had no cell.
    """

    cells: Mapping[int, Learnt]
    effort: int
    deals: int
    most_picks: int
    has_views: bool
    missed: float

    @cached_property
    def picks(self) -> OfferTable:
        """Returns the picks in the form that compiled code reads."""
        return OfferTable((key, cell.pick) for key, cell in self.cells.items())

    def seat(self, setup: Setup) -> Seat:
        """Returns the seat of a player that follows this table in CPython."""
        numbers = card_numbers(setup)
        return lambda deck, seed, deal: LearnedPlayer(self, numbers, deck)


class LearnedPlayer(Player):
    """A `LearnedPlayer` looks each offer up. If that is not found, it takes the first option."""

    def __init__(self, table: LearnedTable, numbers: CardNumbers, deck: Deck) -> None:
        self._cells, self._face, self._table = table.cells, numbers.face, table_of(deck)

    def _pick(self, choices: int) -> int:
        key = offer_key(offer_digests(*self._table.offered, self._face).whole, choices)
        return self._cells[key].pick if key in self._cells else 0
