"""Defines Memory, or Concentration, and attaches its formula, its narrator and its table."""

from dataclasses import replace

from longodds.catalogue import layouts
from longodds.catalogue.memory.formula import memory_formula
from longodds.catalogue.memory.narrator import MemoryNarrator
from longodds.catalogue.memory.rule import memory
from longodds.catalogue.memory.table import table_after
from longodds.engines.exact.budget import Countable
from longodds.engines.exact.formula import Formula
from longodds.engines.replay.narrator import Narration, OwnTable
from longodds.errors import BadInput
from longodds.inputs import whole
from longodds.model.games import Setup, Variants, as_game
from longodds.model.layouts.layout import Dealing


def _prepare(setup: Setup) -> Setup:
    pairs, known = setup.options["pairs"], whole(setup.options["known"], "known")
    if (setup.pack.suits, setup.pack.packs, setup.pack.names) != (2, 1, ()):
        raise BadInput("Memory is played with two of each card; pairs sets how many")
    if known > pairs:
        raise BadInput(
            f"known ({known:,}) cannot be more than pairs ({pairs:,})", about=["known", "pairs"]
        )
    if setup.options["count"] == "lucky":
        return replace(setup, game=replace(setup.game, score="lucky pairs", low_is_better=False))
    return setup


GAME = as_game(
    memory,
    variants=Variants({"count": ("moves", "lucky")}, _prepare, small={"known": 0}),
    extras=(
        Dealing(layouts.all_in_rows, whole_deck=True),
        Countable(16),
        Formula(memory_formula),
        Narration(MemoryNarrator),
        OwnTable(table_after),
    ),
)
