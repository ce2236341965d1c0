"""The Klondike deal with no move at all."""

from longodds.catalogue.klondike_dead.formula import dead_formula
from longodds.catalogue.klondike_dead.narrator import DeadDealNarrator
from longodds.catalogue.klondike_dead.rule import klondike_dead
from longodds.errors import BadInput
from longodds.inputs import whole
from longodds.rules.game import Setup, as_game


def check_layout(setup: Setup) -> Setup:
    whole(setup.options["draw"], "draw", 1)
    columns = whole(setup.options["columns"], "columns", 1)
    if setup.pack.names:
        raise BadInput("Klondike needs ranks and suits, not a deck of named cards")
    needed = columns * (columns + 1) // 2
    if needed > setup.pack.size:
        raise BadInput(
            f"{columns:,} columns take {needed:,} cards, but the deck has {setup.pack.size:,}"
        )
    return setup


GAME = as_game(
    klondike_dead,
    event="dead deal",
    fixed_layout=True,
    countable=16,
    small_options={"columns": 2},
    prepare=check_layout,
    formula=dead_formula,
    narrator=DeadDealNarrator,
)
