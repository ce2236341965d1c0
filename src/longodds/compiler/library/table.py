"""Implements the deck, the player and a card for compiled rules. `model/` has their twins."""

from collections import deque

from longodds.compiler.library.hints import give_hints
from longodds.compiler.library.offers import show_all
from longodds.compiler.library.primitives import (
    append,
    as_bag,
    card_attribute,
    cards_left,
    chance,
    choose,
    defers_shuffles,
    further_deck,
    has_method,
    hides_cards,
    host,
    insert,
    is_constant,
    is_on_every_card,
    is_scripted,
    item,
    leave_out,
    length,
    lookup,
    make_card,
    misplay,
    new,
    policy,
    put_back,
    random_index,
    read_card,
    remove,
    set_item,
    shuffle_later,
    table_size,
    take,
    turn,
    whole,
)
from longodds.compiler.library.registry import Value, stands_for
from longodds.model import misplays
from longodds.model.cards import Card
from longodds.model.chance import (
    DRAW,
    DRAW_DOWN,
    FURTHER_DOWN,
    FURTHER_DRAW,
    ROLL,
    ROLL_DOWN,
    SHUFFLE,
)
from longodds.model.deck import Deck
from longodds.model.misplays import EmptyDeck
from longodds.model.players import Player
from longodds.model.streams import FURTHER, MAX_BOUND, PUT_BACK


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

    @property
    def joker(self) -> Value:
        return table_size("jokers") > 0 and read_card(self, "rank") == 0

    def __getattr__(self, name: str) -> Value:
        values = card_attribute(name)
        if values is None or not (is_on_every_card(name) or self.name in values):
            raise AttributeError
        return item(values, lookup(values, self.name)).value

    def __repr__(self) -> Value:
        return read_card(self, "name")

    def __eq__(self, other: Value) -> Value:
        return NotImplemented  # Two cards are compared by an op instead.

    def __lt__(self, other: Value) -> Value:
        if not isinstance(other, Card):
            return NotImplemented
        return self.rank < other.rank or (self.rank == other.rank and self.suit < other.suit)

    def __le__(self, other: Value) -> Value:
        if not isinstance(other, Card):
            return NotImplemented
        return self.rank < other.rank or (self.rank == other.rank and self.suit <= other.suit)


class AnyDeck:
    """`AnyDeck` has the methods that the game's own deck and a further deck share."""

    def __len__(self: Value) -> Value:
        return self.left

    def __iter__(self: Value) -> Value:
        while self.left:
            yield self.draw()

    def __contains__(self, card: Value) -> None:
        misplay(misplays.NO_SEARCHING)

    def deal(self: Value, count: Value, *, face_down: Value = False) -> Value:
        if whole(count) < 0:
            misplay(misplays.NEGATIVE_DEAL)
        if count > self.left:
            raise EmptyDeck
        return [self.draw(face_down=face_down) for _ in range(count)]

    def turn(self, card: Value) -> Value:
        if not isinstance(card, Card):
            misplay(misplays.NO_CARD_TO_TURN)
        if hides_cards():
            turn(card)
        return card

    def roll(self, sides: Value, *, face_down: Value = False) -> Value:
        if not 1 <= whole(sides) <= MAX_BOUND:
            misplay(f"deck.roll needs 1 to {MAX_BOUND:,} sides")
        if face_down:
            return chance(ROLL_DOWN, whole(sides)) + 1
        return chance(ROLL, whole(sides)) + 1

    def given(self, condition: Value) -> None:
        if not condition:
            leave_out()

    def another(self, cards: Value = None) -> Value:
        return FurtherDeck(further_deck(cards))

    def shuffle(self, cards: Value) -> None:
        if len(cards) > MAX_BOUND:
            misplay(f"deck.shuffle takes at most {MAX_BOUND:,} items")
        if defers_shuffles() and isinstance(cards, (list, deque)):
            shuffle_later(cards)
            return
        for place in range(len(cards) - 1):
            other = place + chance(SHUFFLE, len(cards) - place)
            cards[place], cards[other] = cards[other], cards[place]


@stands_for(Deck)
class CompiledDeck(AnyDeck):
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

    @property
    def packs(self) -> int:
        return table_size("packs")

    def draw(self, *, face_down: Value = False) -> Value:
        left = cards_left()
        if left == 0:
            raise EmptyDeck
        if face_down:
            return chance(DRAW_DOWN, left)
        return chance(DRAW, left)

    def put_back(self, cards: Value) -> None:
        for card in cards:
            if not isinstance(card, Card):
                misplay(misplays.NOT_OUT)
            put_back(card)


class FurtherDeck(AnyDeck):
    """A `FurtherDeck` is what `deck.another` returns.

    Its lists are bags, since a count may draw any of the cards whatever their order.
    """

    def __init__(self, listed: Value) -> None:
        rows, suits, self.ranks, self.suits, self.packs = listed
        self.size = length(rows)
        cards = self._cards = new(list)
        self._out = new(list)
        as_bag(cards)
        as_bag(self._out)
        for place in range(length(rows)):
            append(cards, make_card(item(rows, place), item(suits, place)))
        for place in range(length(rows) - 1):
            other = place + random_index(FURTHER, length(rows) - place)
            cards[place], cards[other] = cards[other], cards[place]

    @property
    def left(self) -> int:
        return length(self._cards)

    def draw(self, *, face_down: Value = False) -> Value:
        cards = self._cards
        if length(cards) == 0:
            raise EmptyDeck
        if face_down:
            place = take(FURTHER_DOWN, length(cards), cards)
        else:
            place = take(FURTHER_DRAW, length(cards), cards)
        card = item(cards, place)
        set_item(cards, place, item(cards, 0))
        remove(cards, 0)
        append(self._out, card)
        return card

    def put_back(self, cards: Value) -> None:
        for card in cards:
            if not isinstance(card, Card) or card not in self._out:
                misplay(misplays.NOT_OUT)
            self._out.remove(card)
            insert(self._cards, random_index(PUT_BACK, length(self._cards) + 1), card)


def deck_list(*pairs: Value) -> Value:
    """Builds a dict literal that is passed to `deck.another`. It is a constant if its parts are."""
    return host(dict, dict, pairs) if is_constant(pairs) else dict(pairs)


@stands_for(Player)
class CompiledPlayer:
    def choose(
        self,
        options: Value,
        view: Value = None,
        *,
        interchangeable: Value = None,
        safe: Value = None,
        at_best: Value = None,
        distance: Value = None,
    ) -> Value:
        if isinstance(options, (list, tuple, range, deque)):
            _check_count(len(options))
            give_hints(options, interchangeable, safe, at_best, distance)
            return options[_decide(len(options), options, view)]
        if not isinstance(options, int) and not has_method(options, "__index__"):
            misplay(misplays.NOT_OPTIONS)
        count = whole(options)
        _check_count(count)
        give_hints(range(count), interchangeable, safe, at_best, distance)
        return _decide(count, None, view)


def _check_count(choices: int) -> None:
    if not 1 <= choices <= MAX_BOUND:
        misplay(f"player.choose needs 1 to {MAX_BOUND:,} choices")


def _decide(choices: int, options: Value, view: Value) -> int:
    if hides_cards():  # Otherwise the player already knows all that these could tell.
        show_all(options)
        show_all(view)
    if policy() is None or is_scripted():
        return choose(choices)
    offered = range(choices) if options is None else options
    # The policy may change its copy.
    shown = list(offered) if isinstance(offered, (list, deque)) else offered
    return _place_of(policy()(shown, view), offered)


def _place_of(pick: Value, options: Value) -> int:
    """Returns the index of a policy's pick, as `PolicyPlayer._pick` does.

    Equal scalars are indistinguishable, so only objects are first sought with `is`.
    """
    if not isinstance(pick, (int, float, str, tuple, Card)):
        for place, option in enumerate(options):
            if option is pick:
                return place
    for place, option in enumerate(options):
        if option == pick:
            return place
    misplay("the policy's pick is not one of the options")
