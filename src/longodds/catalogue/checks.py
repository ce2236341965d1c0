"""Refuses the options and decks that a built-in game cannot be played with, before its rule runs.

A function that is named for a game checks a setup and returns it. One whose name ends in `_cards`
checks a short list of typed cards. Each raises `BadInput`.
"""

from dataclasses import replace

from longodds.catalogue.blackjack import MOST_HANDS
from longodds.errors import BadInput, nearest
from longodds.inputs import whole
from longodds.model.card_groups import grouped, spelt_as_in
from longodds.model.cards import Card, Pack
from longodds.model.games import DECK_ARGUMENTS, Setup

_FULL_DECK = Pack()
_MOST_FREECELL_COLUMNS = 40  # Each empty column doubles the longest move.


def need_cards(what: str, needed: int, held: int, *options: str) -> None:
    """Refuses a deck that holds fewer cards than these options need. `what` starts the message."""
    if needed > held:
        cause = f"{what} {needed:,} cards, but the deck has {held:,}"
        raise BadInput(cause, about=[*options, *DECK_ARGUMENTS])


def within_deck(value: int, name: str, setup: Setup) -> None:
    """Refuses an option that counts cards, unless it lies between 1 and the size of the deck.

    A small deck may keep any value that suits the usual one, such as a default.
    """
    whole(value, name, 1)
    if value > max(setup.pack.size, _FULL_DECK.size):
        raise BadInput(
            f"{name} is {value:,}, but the deck has {setup.pack.size:,} cards", about=[name]
        )


def golf(setup: Setup) -> Setup:
    """Requires columns that the deck can fill, with a card over for the waste."""
    whole(setup.options["columns"], "columns", 1)
    whole(setup.options["depth"], "depth", 1)
    _fill_golf(setup, setup.pack.size)
    return setup


def golf_cards(setup: Setup, cards: list[Card]) -> None:
    """Requires enough typed cards for the columns and the waste."""
    _fill_golf(setup, len(cards))


def _fill_golf(setup: Setup, held: int) -> None:
    columns, depth = setup.options["columns"], setup.options["depth"]
    what = f"the columns ({columns:,} of depth {depth:,}) and the waste take"
    need_cards(what, columns * depth + 1, held, "columns", "depth")


def _one_pack(setup: Setup) -> None:
    if setup.pack.names or setup.pack.packs > 1:
        raise BadInput(f"{setup.game.title} takes one pack, with ranks and suits")


def freecell(setup: Setup) -> Setup:
    """Requires one standard pack, and a card for each column."""
    _one_pack(setup)
    whole(setup.options["cells"], "cells", 0, _FULL_DECK.size)
    columns = whole(setup.options["columns"], "columns", 1, _MOST_FREECELL_COLUMNS)
    need_cards("the columns take at least", columns, setup.pack.size, "columns")
    return setup


def canfield(setup: Setup) -> Setup:
    """Requires one standard pack that can fill the reserve, the columns and one foundation."""
    _one_pack(setup)
    within_deck(setup.options["draw"], "draw", setup)
    needed = whole(setup.options["reserve"], "reserve") + 1
    needed += whole(setup.options["columns"], "columns", 1)
    what = "the reserve, the columns and the first foundation take"
    need_cards(what, needed, setup.pack.size, "reserve", "columns")
    return setup


def pyramid(setup: Setup) -> Setup:
    """Requires at least one pass, and a deck that can fill the rows."""
    whole(setup.options["passes"], "passes", 1)
    rows = whole(setup.options["rows"], "rows", 1)
    need_cards(f"{rows:,} rows take", rows * (rows + 1) // 2, setup.pack.size, "rows")
    return setup


def tripeaks(setup: Setup) -> Setup:
    """Requires a deck that can fill the peaks and start the waste."""
    peaks = whole(setup.options["peaks"], "peaks", 1)
    need_cards("the peaks and the waste take", 9 * peaks + 2, setup.pack.size, "peaks")
    return setup


def baccarat(setup: Setup) -> Setup:
    """Requires a deck that is large enough for any coup."""
    baccarat_cards(setup, list(setup.pack.cards))
    return setup


def baccarat_cards(setup: Setup, cards: list[Card]) -> None:
    """Requires the six cards that a coup may take."""
    need_cards("a coup may take", 6, len(cards))


def blackjack(setup: Setup) -> Setup:
    """Requires a deck that cannot run out during one hand."""
    blackjack_cards(setup, list(setup.pack.cards))
    return setup


def blackjack_cards(setup: Setup, cards: list[Card]) -> None:
    """Requires cards that are worth enough for the longest hand."""
    pips = [min(card.rank, 10) for card in cards]
    # The player may bust or nearly so, and the dealer must then stand.
    hands = min(MOST_HANDS, max(map(pips.count, set(pips)))) if setup.options["split"] else 1
    needed = hands * (20 + max(pips)) + 17
    if sum(pips) < needed:
        raise BadInput(
            f"a hand may take cards worth {needed}, but the deck is worth {sum(pips)}. "
            "To ask about one hand, list its cards with --after"
        )


def mulligan(setup: Setup) -> Setup:
    """Requires cards called Land, and a deck that lasts for the hand and the turns."""
    for option in ("lands", "spells", "turns"):
        whole(setup.options[option], option)
    if not (land := spelt_as_in(setup.pack.rank_of, "Land")):
        raise BadInput(
            'the deck needs cards called Land, as in "24 Land, 36 Spell". Say which of your cards '
            'are lands, as in --group "Land=Mountain,Forest"'
        )
    setup = replace(setup, pack=grouped(setup.pack, {"Land": [land]}, ["Land"]))
    mulligan_cards(setup, list(setup.pack.cards))
    return setup


def mulligan_cards(setup: Setup, cards: list[Card]) -> None:
    """Requires enough typed cards for the hand and the turns."""
    need_cards("the hand and the turns take", 7 + setup.options["turns"], len(cards), "turns")


def black_hole(setup: Setup) -> Setup:
    """Requires at least two ranks."""
    if setup.pack.ranks < 2:
        raise BadInput("Black Hole builds up and down, so it needs at least 2 ranks")
    return setup


def clock(setup: Setup) -> Setup:
    """Requires as many cards of each rank, so that the piles are equal."""
    if len({count for _, count in setup.pack.names}) > 1:
        raise BadInput("Clock deals equal piles, so the deck needs as many of each card")
    return setup


def cover_pairs(setup: Setup) -> Setup:
    """Requires a card for each pile."""
    piles = whole(setup.options["piles"], "piles", 1)
    need_cards("the piles take", piles, setup.pack.size, "piles")
    return setup


def first_ace_cards(setup: Setup, cards: list[Card]) -> None:
    """Requires an ace among the typed cards."""
    if not any(card.rank == 1 for card in cards):
        raise BadInput("the game needs an ace, but none of these cards is one")


def opening_hand(setup: Setup) -> Setup:
    """Requires a deck that can fill the hand, and that has both of the wanted cards."""
    need_cards("the hand takes", whole(setup.options["hand"], "hand", 1), setup.pack.size, "hand")
    names = [card.name for card in dict.fromkeys(setup.pack.cards)]
    options = dict(setup.options)
    for option in ("first", "second"):
        if not (name := spelt_as_in(names, typed := options[option])):
            hint = nearest(typed, names) or f" It holds {', '.join(names[:12])}"
            raise BadInput(
                f"{option} is {typed}, but the deck has no such card.{hint}", about=[option]
            )
        options[option] = name
    return replace(setup, options=options)


def opening_hand_cards(setup: Setup, cards: list[Card]) -> None:
    """Requires enough typed cards for the hand."""
    need_cards("the hand takes", setup.options["hand"], len(cards))


def side_by_side(setup: Setup) -> Setup:
    """Requires both of the named ranks to be in the deck."""
    for option in ("first", "second"):
        if not 1 <= setup.options[option] <= setup.pack.ranks:
            raise BadInput(
                f"{option} is {setup.options[option]}, but must be a rank of this deck, "
                f"from 1 to {setup.pack.ranks:,}",
                about=[option, *DECK_ARGUMENTS],
            )
    return setup


def war(setup: Setup) -> Setup:
    """Requires a deck that gives each player some cards."""
    need_cards("two players need", 2, setup.pack.size)
    if setup.options["aces"] and setup.pack.ranks < 2:
        raise BadInput("you hold the aces, so the other player needs at least a second rank")
    return setup
