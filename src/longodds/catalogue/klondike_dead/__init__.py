"""Defines the game of dealing Klondike to see whether it has any move, and attaches its formula."""

from longodds.catalogue import layouts
from longodds.catalogue.checks import need_cards, within_deck
from longodds.catalogue.klondike_dead.formula import dead_formula
from longodds.catalogue.klondike_dead.narrator import DeadDealNarrator
from longodds.catalogue.klondike_dead.rule import klondike_dead
from longodds.engines.exact.budget import Countable
from longodds.engines.exact.formula import Formula
from longodds.engines.replay.narrator import Narration
from longodds.errors import BadInput
from longodds.inputs import whole
from longodds.model.games import Setup, Variants, Wording, as_game
from longodds.model.layouts.layout import Dealing


def check_layout(setup: Setup) -> Setup:
    """Returns the setup, or raises `BadInput` if its deck and options cannot deal Klondike."""
    within_deck(setup.options["draw"], "draw", setup)
    columns = whole(setup.options["columns"], "columns", 1)
    if setup.pack.names:
        raise BadInput("Klondike needs ranks and suits, not a deck of named cards")
    need_cards(
        f"{columns:,} columns take", columns * (columns + 1) // 2, setup.pack.size, "columns"
    )
    return setup


GAME = as_game(
    klondike_dead,
    wording=Wording(event="dead deal"),
    variants=Variants(prepare=check_layout, small={"columns": 2}),
    extras=(
        Dealing(layouts.klondike, whole_deck=True),
        Countable(16),
        Formula(dead_formula),
        Narration(DeadDealNarrator),
    ),
)
