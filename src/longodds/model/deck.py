"""The deck and the player that a rule is handed in CPython."""

from collections.abc import Callable, Iterable, MutableSequence, Sequence
from copy import copy
from operator import index
from typing import Any

from longodds.model.cards import Card, Pack
from longodds.model.streams import DEAL, MAX_BOUND, PLAYER, PUT_BACK, SHUFFLE, Stream

_FIRST_SETTLED = 8


class Misplay(Exception):
    """A rule asked the deck or the player for something impossible."""


class EmptyDeck(Misplay, IndexError):
    def __str__(self) -> str:
        return "drew from an empty deck"


class Deck:
    """Deal `deal` of `seed`, shuffled as its cards are needed, or the given `order`."""

    __slots__ = (
        "_cards",
        "_dealing",
        "_drawn",
        "_earlier",
        "_earlier_drawn",
        "_pack",
        "_putting",
        "_settled",
        "_shuffling",
    )

    def __init__(
        self, pack: Pack, seed: int = 0, deal: int = 0, order: Sequence[Card] | None = None
    ) -> None:
        self._pack = pack
        self._cards = list(pack.cards if order is None else map(copy, order))
        self._drawn = 0
        # The cards drawn before the last put_back, and how many were out after it.
        self._earlier: list[Card] = []
        self._earlier_drawn = 0
        self._settled = 0 if order is None else len(order)
        self._dealing = Stream(seed, deal, DEAL)
        self._shuffling = Stream(seed, deal, SHUFFLE)
        self._putting = Stream(seed, deal, PUT_BACK)

    @property
    def left(self) -> int:
        return len(self._cards) - self._drawn

    @property
    def size(self) -> int:
        return len(self._cards)

    @property
    def ranks(self) -> int:
        return self._pack.ranks

    @property
    def suits(self) -> int:
        return self._pack.suits

    def draw(self) -> Card:
        drawn = self._drawn
        if drawn == self._settled:
            if drawn == len(self._cards):
                raise EmptyDeck
            self._settle(4 * drawn + _FIRST_SETTLED)
        self._drawn = drawn + 1
        return self._cards[drawn]

    def shuffle(self, cards: MutableSequence[Any]) -> None:
        if len(cards) > MAX_BOUND:
            raise Misplay(f"deck.shuffle takes at most {MAX_BOUND:,} items")
        self._shuffling.shuffle(cards, 0, len(cards) - 1)

    def put_back(self, cards: Iterable[Card]) -> None:
        """Slide each card in at a random depth. The cards still in the deck keep their order."""
        self._settle(len(self._cards))
        for card in cards:
            if card not in self._cards[: self._drawn]:
                raise Misplay(f"put back {card!r}, which is not a card that is out of the deck")
            self._earlier = history(self)
            self._cards.remove(card)
            self._earlier_drawn = self._drawn = self._drawn - 1
            self._cards.insert(self._drawn + self._putting.below(self.left + 1), card)

    def _settle(self, cards: int) -> None:
        start, self._settled = self._settled, min(cards, len(self._cards))
        self._dealing.shuffle(self._cards, start, self._settled)


def history(deck: Deck) -> list[Card]:
    """Every card drawn so far, for a player to learn from."""
    return deck._earlier + deck._cards[deck._earlier_drawn : deck._drawn]


def dealt(pack: Pack, seed: int, deal: int) -> list[Card]:
    """Every card of a numbered deal, first drawn first."""
    deck = Deck(pack, seed, deal)
    return [deck.draw() for _ in range(deck.size)]


class Player:
    """Always takes choice 0."""

    def choose(self, choices: int) -> int:
        if not 1 <= index(choices) <= MAX_BOUND:
            raise Misplay(f"player.choose needs 1 to {MAX_BOUND:,} choices, not {choices}")
        return self._pick(choices)

    def _pick(self, choices: int) -> int:
        return 0

    def _overruled(self, choice: int) -> None:
        """Someone else made this choice."""


class RandomPlayer(Player):
    def __init__(self, seed: int, deal: int) -> None:
        self._stream = Stream(seed, deal, PLAYER)

    def _pick(self, choices: int) -> int:
        return self._stream.below(choices)

    def _overruled(self, choice: int) -> None:
        self._stream.below(1)


Seat = Callable[[Deck, int, int], Player]  # seats a player at a deck, given the seed and deal
SEATS: dict[str, Seat] = {
    "first": lambda deck, seed, deal: Player(),
    "random": lambda deck, seed, deal: RandomPlayer(seed, deal),
}
