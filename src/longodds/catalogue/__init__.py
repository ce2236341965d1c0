"""The built-in games. Each is a plain rule, with any formula or kernel beside it."""

from dataclasses import replace
from importlib import import_module
from typing import Any

from longodds.catalogue import choice_words
from longodds.errors import BadInput
from longodds.inputs import whole
from longodds.rules.game import Game, Setup, as_game

NAMES = (
    "accordion",
    "frustration",
    "klondike-dead",
    "memory",
    "klondike",
    "one-handed",
    "clock",
    "aces-up",
    "cover-pairs",
    "no-equal-neighbours",
    "side-by-side",
    "first-ace",
    "red-black",
    "card-guessing",
    "patience-sorting",
    "war",
    "opening-hand",
    "golf",
    "black-hole",
)
ALIASES = {
    "once-in-a-lifetime": "accordion",
    "enumeration": "frustration",
    "nightmare": "klondike-dead",
    "concentration": "memory",
}


def _check_hand(setup: Setup) -> Setup:
    whole(setup.options["hand"], "hand", 0, setup.pack.size)
    names = [card.name for card in dict.fromkeys(setup.pack.cards)]
    for option in ("first", "second"):
        if setup.options[option] not in names:
            raise BadInput(
                f"{option} is {setup.options[option]}, but the deck holds {', '.join(names[:12])}"
            )
    return setup


# What a rule that users may copy should not be cluttered with.
_DETAILS: dict[str, dict[str, Any]] = {
    "one-handed": {"countable": 12},
    "aces-up": {
        "choice_words": choice_words.gap_fillers,
        "countable": 12,
        "words": {"fill": ("aces", "choose")},
        "solve_options": {"fill": "choose"},
    },
    "patience-sorting": {"countable": 16},
    "red-black": {"choice_words": choice_words.turn_or_stop},
    "card-guessing": {"choice_words": choice_words.guesses},
    "opening-hand": {"prepare": _check_hand},
    "clock": {"fixed_layout": True},
    "war": {"countable": 8},
    "cover-pairs": {"small_options": {"piles": 2}},
    "side-by-side": {"small_options": {"first": 1, "second": 2}},
    "golf": {
        "choice_words": choice_words.top_cards,
        "countable": 12,
        "small_options": {"columns": 2, "depth": 2},
    },
    "black-hole": {"choice_words": choice_words.top_cards, "countable": 12},
}


def built_in(name: str) -> Game:
    """A game's module holds `GAME`, or just a rule function of its own name."""
    spelt = name.replace("-", "_")
    module = import_module(f"{__name__}.{spelt}")
    game: Game = getattr(module, "GAME", None) or as_game(getattr(module, spelt))
    return replace(game, name=name, address=name, **_DETAILS.get(name, {}))
