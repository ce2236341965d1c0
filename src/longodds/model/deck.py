"""The deck and the player that a rule is handed in CPython."""

from collections.abc import Callable, Iterable, MutableSequence, Sequence
from operator import index
from typing import Any

from longodds.model.cards import Card, Pack
from longodds.model.streams import DEAL, MAX_BOUND, PLAYER, PUT_BACK, SHUFFLE, Stream


class Misplay(Exception):
    """A rule asked the deck or the player for something impossible."""


class Deck:
    """Deal `deal` of `seed`, shuffled one step for each card drawn, or the given `order`."""

    __slots__ = (
        "_cards",
        "_dealing",
        "_drawn",
        "_history",
        "_pack",
        "_putting",
        "_settled",
        "_shuffling",
    )

    def __init__(
        self, pack: Pack, seed: int = 0, deal: int = 0, order: Sequence[Card] | None = None
    ) -> None:
        self._pack = pack
        self._cards = list(pack.cards if order is None else order)
        self._drawn = 0
        self._history: list[Card] = []  # every card drawn, for a player to learn from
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
        if self._drawn == len(self._cards):
            raise Misplay("drew from an empty deck")
        if self._drawn == self._settled:
            self._settle()
        card = self._cards[self._drawn]
        self._drawn += 1
        self._history.append(card)
        return card

    def shuffle(self, cards: MutableSequence[Any]) -> None:
        if len(cards) > MAX_BOUND:
            raise Misplay(f"deck.shuffle takes at most {MAX_BOUND:,} items")
        for place in range(len(cards) - 1):
            other = place + self._shuffling.below(len(cards) - place)
            cards[place], cards[other] = cards[other], cards[place]

    def put_back(self, cards: Iterable[Card]) -> None:
        """Slide each card in at a random depth. The cards still in the deck keep their order."""
        while self._settled < len(self._cards):
            self._settle()
        for card in cards:
            if card not in self._cards[: self._drawn]:
                raise Misplay(f"put back {card!r}, which is not a card that is out of the deck")
            self._cards.remove(card)
            self._drawn -= 1
            self._cards.insert(self._drawn + self._putting.below(self.left + 1), card)

    def _settle(self) -> None:
        cards, place = self._cards, self._settled
        other = place + self._dealing.below(len(cards) - place)
        cards[place], cards[other] = cards[other], cards[place]
        self._settled += 1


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
