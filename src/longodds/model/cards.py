"""Cards, and the unshuffled pack that a game is played with."""

import json
import re
from dataclasses import dataclass, field
from functools import cached_property

from longodds.errors import BadInput

MAX_CARDS = 10_000
RANK_LETTERS = "A23456789TJQK"
SUIT_LETTERS = "CDHS"
SUIT_WORDS = ("clubs", "diamonds", "hearts", "spades")
# A name that no deck list could take for a count, a set code, a tag or a file.
_PLAIN_NAME = re.compile(r"(?![xX] )[\w+'’!&/-]+(?:(?: |(?<!\d), (?![\d-]))[\w+'’!&/-]+)*")
_LONGEST_PLAIN_NAME = 200


@dataclass(frozen=True, slots=True, repr=False)
class Card:
    rank: int
    suit: int
    red: bool = field(compare=False)
    name: str = field(compare=False)

    def __repr__(self) -> str:
        return self.name


def rank_name(rank: int) -> str:
    return RANK_LETTERS[rank - 1] if rank <= len(RANK_LETTERS) else str(rank)


def suit_name(suit: int) -> str:
    """C, D, H, S, then C2, D2 and so on."""
    lap, place = divmod(suit, 4)
    return SUIT_LETTERS[place] + (str(lap + 1) if lap else "")


def is_red(suit: int) -> bool:
    return suit % 4 in (1, 2)


@dataclass(frozen=True)
class Pack:
    """Ranks by suits, `packs` times over. With `names`, each name is a rank of a single suit."""

    ranks: int = 13
    suits: int = 4
    packs: int = 1
    names: tuple[tuple[str, int], ...] = ()

    @classmethod
    def named(cls, counts: dict[str, int], packs: int = 1) -> "Pack":
        return cls(len(counts), 1, packs, tuple(counts.items()))

    @property
    def size(self) -> int:
        one = sum(count for _, count in self.names) if self.names else self.ranks * self.suits
        return one * self.packs

    def card(self, rank: int, suit: int) -> Card:
        name = self.names[rank - 1][0] if self.names else rank_name(rank) + suit_name(suit)
        return Card(rank, suit, is_red(suit), name)

    @cached_property
    def cards(self) -> tuple[Card, ...]:
        """The unshuffled order: pack by pack, suit by suit from clubs, ace upwards."""
        if self.size > MAX_CARDS:
            raise BadInput(f"a deck of {self.size:,} cards is past the limit of {MAX_CARDS:,}")
        return tuple(
            self.card(rank, suit)
            for _ in range(self.packs)
            for suit in range(self.suits)
            for rank in range(1, self.ranks + 1)
            for _ in range(self.names[rank - 1][1] if self.names else 1)
        )

    @property
    def has_copies(self) -> bool:
        """Whether two of its cards are equal. Even then, each is an object of its own."""
        return self.size > self.ranks * self.suits

    @property
    def shape(self) -> dict[str, object]:
        """The deck as a result describes it."""
        if self.names:
            return {"cards": dict(self.names), "packs": self.packs}
        return {"ranks": self.ranks, "suits": self.suits, "packs": self.packs}

    @property
    def deck_list(self) -> str:
        """Text that reads back as this pack: JSON, if a name could be misread."""
        names = [name for name, _ in self.names]
        if all(len(name) <= _LONGEST_PLAIN_NAME and _PLAIN_NAME.fullmatch(name) for name in names):
            return "; ".join(f"{count} {name}" for name, count in self.names)
        return json.dumps(dict(self.names), ensure_ascii=False)

    def __str__(self) -> str:
        if (self.ranks, self.suits, self.packs, self.names) == (13, 4, 1, ()):
            return "52 cards"
        suits = "1 suit" if self.suits == 1 else f"{self.suits:,} suits"
        ranks = "1 rank" if self.ranks == 1 else f"{self.ranks:,} ranks"
        shape = f"{self.ranks} name{'s' * (self.ranks > 1)}" if self.names else f"{ranks} x {suits}"
        return f"{self.size:,} cards ({shape}{f' x {self.packs} packs' if self.packs > 1 else ''})"
