"""The Klondike deal with no move at all."""

from longodds.catalogue.klondike_dead.formula import dead_formula
from longodds.catalogue.klondike_dead.narrator import DeadDealNarrator
from longodds.catalogue.klondike_dead.rule import klondike_dead
from longodds.engines.exact.budget import Countable
from longodds.engines.exact.formula import Formula
from longodds.engines.replay.narrator import Narration
from longodds.errors import BadInput
from longodds.inputs import whole
from longodds.model.games import Setup, Variants, Wording, as_game
from longodds.model.layouts import FixedLayout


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
    wording=Wording(event="dead deal"),
    variants=Variants(prepare=check_layout, small={"columns": 2}),
    extras=(FixedLayout(), Countable(16), Formula(dead_formula), Narration(DeadDealNarrator)),
)
