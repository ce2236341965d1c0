"""The built-in games. Each is a plain rule, with any formula or kernel beside it."""

from dataclasses import replace
from importlib import import_module

from longodds.rules.game import Game, as_game

NAMES = ("accordion",)
ALIASES = {"once-in-a-lifetime": "accordion"}


def built_in(name: str) -> Game:
    """A game's module holds `GAME`, or just a rule function of its own name."""
    spelt = name.replace("-", "_")
    module = import_module(f"{__name__}.{spelt}")
    game: Game = getattr(module, "GAME", None) or as_game(getattr(module, spelt))
    return replace(game, name=name, address=name)
