"""Defines cards, and the unshuffled pack that a game is played with."""

from __future__ import annotations

import json
import re
import zlib
from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from longodds.errors import BadInput

MAX_CARDS = 10_000
RANK_LETTERS = "A23456789TJQK"
SUIT_LETTERS = "CDHS"
SUIT_WORDS = ("clubs", "diamonds", "hearts", "spades")
# This matches a name that no deck list could take for a count, a set code, a tag or a file.
_PLAIN_NAME = re.compile(r"(?![xX] )[\w+'’!&/-]+(?:(?: |(?<!\d), (?![\d-]))[\w+'’!&/-]+)*")
_LONGEST_PLAIN_NAME = 200


Attributes = Mapping[str, object]


@dataclass(frozen=True, slots=True, repr=False)
class Card:
    """A `Card` is one playing card, as `deck.draw()` returns it.

    Cards are equal if their ranks and suits are, and they sort by rank and then by suit. The cards
    of a deck list are equal if their names are, and have any further attributes that the list gives
    them. Each physical card is its own object, so `is` tells two copies apart.

    Attributes:
        rank: This runs from 1 for an ace up to `deck.ranks`, so a king is 13. In a deck list, it is
            the place of the card's name, counting from 1.
        suit: This is 0 for clubs, 1 for diamonds, 2 for hearts and 3 for spades. Any further suits
            count on from there.
        red: This is true for diamonds and hearts. Further suits repeat the colours of the first
            four.
        name: This is a text such as "AS" or "TH", or the card's name in a deck list.
    """

    rank: int
    suit: int
    red: bool = field(compare=False)
    name: str = field(compare=False)

    @property
    def joker(self) -> bool:
        """Returns whether this is a joker, which has rank 0, suit 0 and the name "Joker"."""
        return self.rank == 0

    def __lt__(self, other: Card) -> bool:
        if not isinstance(other, Card):
            return NotImplemented
        return (self.rank, self.suit) < (other.rank, other.suit)

    def __le__(self, other: Card) -> bool:
        return not other < self if isinstance(other, Card) else NotImplemented

    def __repr__(self) -> str:
        return self.name


@dataclass(frozen=True, slots=True, repr=False, eq=False)
class NamedCard(Card):
    """A `NamedCard` is a card of a deck list. Its rank is the place of its name in the list."""

    _hash: int
    _attributes: Attributes

    def __eq__(self, other: object) -> bool:
        return self.name == other.name if isinstance(other, NamedCard) else NotImplemented

    def __hash__(self) -> int:
        return self._hash

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name not in self._attributes:
            raise AttributeError(f"{name} is not an attribute of this card", name=name, obj=self)
        return self._attributes[name]


OWN_ATTRIBUTES = ("rank", "suit", "red", "name", "joker")
JOKER = "Joker"


def rank_name(rank: int) -> str:
    """Returns a rank's letter or digit, or its number if it is above a king."""
    return RANK_LETTERS[rank - 1] if rank <= len(RANK_LETTERS) else str(rank)


def suit_name(suit: int) -> str:
    """Returns a suit's name: C, D, H, S, and then C2, D2 and so on."""
    lap, place = divmod(suit, 4)
    return SUIT_LETTERS[place] + (str(lap + 1) if lap else "")


def is_red(suit: int) -> bool:
    """Returns whether a suit is red. Further suits repeat the colours of the first four."""
    return suit % 4 in (1, 2)


@dataclass(frozen=True)
class Pack:
    """A `Pack` is an unshuffled deck: each rank in each suit, and any jokers, `packs` times over.

    With `names`, each name is a rank of a single suit, and comes with its count. `attributes` holds
    those of each name. A further deck's pack has the game's own as its `home`, and a name that both
    have is the same card in each.
    """

    ranks: int = 13
    suits: int = 4
    packs: int = 1
    names: tuple[tuple[str, int], ...] = ()
    jokers: int = 0
    attributes: Mapping[str, Attributes] = field(default_factory=dict, hash=False)
    home: Pack | None = None

    @classmethod
    def named(cls, counts: dict[str, int], packs: int = 1, **more: Any) -> Pack:
        """Returns the pack that has these counts of named cards."""
        return cls(len(counts), 1, packs, tuple(counts.items()), **more)

    @property
    def size(self) -> int:
        """Returns the number of cards."""
        one = sum(count for _, count in self.names) if self.names else self.ranks * self.suits
        return (one + self.jokers) * self.packs

    @cached_property
    def rank_of(self) -> dict[str, int]:
        """Returns the rank of each name."""
        return {name: rank for rank, (name, _) in enumerate(self.names, 1)}

    def card(self, rank: int, suit: int) -> Card:
        """Returns a new card of this rank and suit. Rank 0 is a joker."""
        if rank == 0:
            return Card(0, 0, False, JOKER)
        if not self.names:
            return Card(rank, suit, is_red(suit), rank_name(rank) + suit_name(suit))
        name, home = self.names[rank - 1][0], self.home or self
        attributes = {**home.attributes.get(name, {}), **self.attributes.get(name, {})}
        rank = home.rank_of.get(name, rank)
        # Python's hash of a text changes from run to run, and the order of a set with it.
        code = hash((rank, 0)) if name in home.rank_of else zlib.crc32(ascii(name).encode())
        return NamedCard(rank, 0, False, name, code, attributes)

    @cached_property
    def cards(self) -> tuple[Card, ...]:
        """Returns the cards in their unshuffled order.

        That is pack by pack, suit by suit from clubs, and from the ace upwards. Jokers come last.
        """
        if self.size > MAX_CARDS:
            raise BadInput(f"a deck of {self.size:,} cards is past the limit of {MAX_CARDS:,}")
        cards = [
            self.card(rank, suit)
            for _ in range(self.packs)
            for suit in range(self.suits)
            for rank in range(1, self.ranks + 1)
            for _ in range(self.names[rank - 1][1] if self.names else 1)
        ]
        return (*cards, *(self.card(0, 0) for _ in range(self.jokers * self.packs)))

    @property
    def has_copies(self) -> bool:
        """Returns whether two of its cards are equal. Even then, each is an object of its own."""
        most = max((count for _, count in self.names), default=1)
        return max(most, self.jokers) * self.packs > 1

    @property
    def shape(self) -> dict[str, object]:
        """Returns the deck as a result's JSON describes it."""
        jokers = {"jokers": self.jokers} if self.jokers else {}
        if self.names:
            return {"cards": dict(self.names), "packs": self.packs, **jokers}
        return {"ranks": self.ranks, "suits": self.suits, "packs": self.packs, **jokers}

    @property
    def deck_list(self) -> str:
        """Returns text that reads back as this pack.

        It is JSON if there are attributes, or if a name could be misread.
        """
        plain = all(
            len(name) <= _LONGEST_PLAIN_NAME and _PLAIN_NAME.fullmatch(name)
            for name in self.rank_of
        )
        if plain and not self.attributes:
            return "; ".join(f"{count} {name}" for name, count in self.names)
        entries = {
            name: {"count": count, **self.attributes[name]} if name in self.attributes else count
            for name, count in self.names
        }
        return json.dumps(entries, ensure_ascii=False, default=str)

    def __str__(self) -> str:
        if self == Pack():
            return "52 cards"
        shape = f"{so_many(self.ranks, 'rank')} x {so_many(self.suits, 'suit')}"
        if self.names:
            shape = so_many(self.ranks, "name")
        if self.jokers:
            shape += f" and {so_many(self.jokers, 'joker')}" + "," * (self.packs > 1)
        return f"{self.size:,} cards ({shape}{f' x {self.packs} packs' if self.packs > 1 else ''})"


@dataclass(frozen=True)
class ShortPack(Pack):
    """A `ShortPack` has only the `listed` cards of a pack. A rule cannot be compiled for one."""

    listed: tuple[Card, ...] = ()

    @property
    def size(self) -> int:
        return len(self.listed)

    @cached_property
    def cards(self) -> tuple[Card, ...]:
        return tuple(map(copy, sorted(self.listed)))

    @property
    def has_copies(self) -> bool:
        return len(set(self.listed)) < len(self.listed)

    def __str__(self) -> str:
        return "this one card" if self.size == 1 else f"these {self.size:,} cards"


def so_many(count: int, noun: str) -> str:
    """Returns a count with its noun, as in "1 card" or "1,200 cards"."""
    return f"{count:,} {noun}{'s' * (count != 1)}"
