"""The built-in games. Each is a plain rule, with any formula or kernel beside it."""

from dataclasses import replace
from importlib import import_module

from longodds.catalogue import choice_words
from longodds.engines.exact.budget import Countable
from longodds.engines.replay.narrator import ChoiceWords
from longodds.errors import BadInput
from longodds.inputs import whole
from longodds.model.games import Game, Setup, Variants, as_game
from longodds.model.layouts import FixedLayout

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
_VARIANTS = {
    "aces-up": Variants({"fill": ("aces", "choose")}, solving={"fill": "choose"}),
    "opening-hand": Variants(prepare=_check_hand),
    "cover-pairs": Variants(small={"piles": 2}),
    "side-by-side": Variants(small={"first": 1, "second": 2}),
    "golf": Variants(small={"columns": 2, "depth": 2}),
}
_EXTRAS: dict[str, tuple[object, ...]] = {
    "one-handed": (Countable(12),),
    "aces-up": (Countable(12), ChoiceWords(choice_words.gap_fillers)),
    "patience-sorting": (Countable(16),),
    "red-black": (ChoiceWords(choice_words.turn_or_stop),),
    "card-guessing": (ChoiceWords(choice_words.guesses),),
    "clock": (FixedLayout(),),
    "war": (Countable(8),),
    "golf": (Countable(12), ChoiceWords(choice_words.top_cards)),
    "black-hole": (Countable(12), ChoiceWords(choice_words.top_cards)),
}


def built_in(name: str) -> Game:
    """A game's module holds `GAME`, or just a rule function of its own name."""
    spelt = name.replace("-", "_")
    module = import_module(f"{__name__}.{spelt}")
    game: Game = getattr(module, "GAME", None) or as_game(
        getattr(module, spelt),
        variants=_VARIANTS.get(name, Variants()),
        extras=_EXTRAS.get(name, ()),
    )
    return replace(game, name=name, address=name)
