"""Options and decks that a built-in game cannot be played with, refused before its rule runs."""

from longodds.errors import BadInput
from longodds.inputs import whole
from longodds.model.cards import Card, Pack
from longodds.model.games import Setup

_FULL_DECK = Pack()


def need_cards(what: str, needed: int, held: int) -> None:
    if needed > held:
        raise BadInput(f"{what} {needed:,} cards, but the deck has {held:,}")


def within_deck(value: int, name: str, setup: Setup) -> None:
    """A count of cards. A small deck may keep what suits the usual one, such as a default."""
    whole(value, name, 1)
    if value > max(setup.pack.size, _FULL_DECK.size):
        raise BadInput(f"{name} is {value:,}, but the deck has {setup.pack.size:,} cards")


def golf(setup: Setup) -> Setup:
    whole(setup.options["columns"], "columns", 1)
    whole(setup.options["depth"], "depth", 1)
    _fill_golf(setup, setup.pack.size)
    return setup


def golf_cards(setup: Setup, cards: list[Card]) -> None:
    _fill_golf(setup, len(cards))


def _fill_golf(setup: Setup, held: int) -> None:
    columns, depth = setup.options["columns"], setup.options["depth"]
    what = f"the columns ({columns:,} of depth {depth:,}) and the waste take"
    need_cards(what, columns * depth + 1, held)


def black_hole(setup: Setup) -> Setup:
    if setup.pack.ranks < 2:
        raise BadInput("Black Hole builds up and down, so it needs at least 2 ranks")
    return setup


def clock(setup: Setup) -> Setup:
    if len({count for _, count in setup.pack.names}) > 1:
        raise BadInput("Clock deals equal piles, so the deck needs as many of each card")
    return setup


def cover_pairs(setup: Setup) -> Setup:
    piles = whole(setup.options["piles"], "piles", 1)
    need_cards("the piles take", piles, setup.pack.size)
    return setup


def first_ace_cards(setup: Setup, cards: list[Card]) -> None:
    if not any(card.rank == 1 for card in cards):
        raise BadInput("the game needs an ace, but none of these cards is one")


def opening_hand(setup: Setup) -> Setup:
    need_cards("the hand takes", whole(setup.options["hand"], "hand", 1), setup.pack.size)
    names = [card.name for card in dict.fromkeys(setup.pack.cards)]
    for option in ("first", "second"):
        if setup.options[option] not in names:
            raise BadInput(
                f"{option} is {setup.options[option]}, but the deck holds {', '.join(names[:12])}"
            )
    return setup


def opening_hand_cards(setup: Setup, cards: list[Card]) -> None:
    need_cards("the hand takes", setup.options["hand"], len(cards))


def side_by_side(setup: Setup) -> Setup:
    for option in ("first", "second"):
        if not 1 <= setup.options[option] <= setup.pack.ranks:
            raise BadInput(
                f"{option} is {setup.options[option]}, but must be a rank of this deck, "
                f"from 1 to {setup.pack.ranks:,}"
            )
    return setup


def war(setup: Setup) -> Setup:
    need_cards("two players need", 2, setup.pack.size)
    if setup.options["aces"] and setup.pack.ranks < 2:
        raise BadInput("you hold the aces, so the other player needs at least a second rank")
    return setup
