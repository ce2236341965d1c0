"""The deck, the player and a card, as compiled rules see them."""

from longodds.compiler.library.primitives import (
    cards_left,
    chance,
    choose,
    misplay,
    put_back,
    read_card,
    table_size,
    whole,
)
from longodds.compiler.library.registry import Value, stands_for
from longodds.model.cards import Card
from longodds.model.chance import DRAW, SHUFFLE
from longodds.model.deck import Deck, EmptyDeck, Player
from longodds.model.streams import MAX_BOUND


@stands_for(Card)
class CompiledCard:
    @property
    def rank(self) -> Value:
        return read_card(self, "rank")

    @property
    def suit(self) -> Value:
        return read_card(self, "suit")

    @property
    def red(self) -> Value:
        return read_card(self, "red")

    @property
    def name(self) -> Value:
        return read_card(self, "name")

    def __repr__(self) -> Value:
        return read_card(self, "name")

    def __eq__(self, other: Value) -> Value:
        return NotImplemented  # two cards are compared by an op


@stands_for(Deck)
class CompiledDeck:
    @property
    def left(self) -> int:
        return cards_left()

    @property
    def size(self) -> int:
        return table_size("size")

    @property
    def ranks(self) -> int:
        return table_size("ranks")

    @property
    def suits(self) -> int:
        return table_size("suits")

    def draw(self) -> Value:
        left = cards_left()
        if left == 0:
            raise EmptyDeck
        return chance(DRAW, left)

    def shuffle(self, cards: Value) -> None:
        if len(cards) > MAX_BOUND:
            misplay(f"deck.shuffle takes at most {MAX_BOUND:,} items")
        for place in range(len(cards) - 1):
            other = place + chance(SHUFFLE, len(cards) - place)
            cards[place], cards[other] = cards[other], cards[place]

    def put_back(self, cards: Value) -> None:
        for card in cards:
            if not isinstance(card, Card):
                misplay("put back something that is not a card that is out of the deck")
            put_back(card)


@stands_for(Player)
class CompiledPlayer:
    def choose(self, choices: Value) -> int:
        if not 1 <= whole(choices) <= MAX_BOUND:
            misplay(f"player.choose needs 1 to {MAX_BOUND:,} choices")
        return choose(whole(choices))
