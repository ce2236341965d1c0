"""Holds the built-in games.

Each is a plain rule, with any formula, kernel or narrator beside it.
"""

from dataclasses import replace
from importlib import import_module

from longodds.catalogue import checks, layouts, tables
from longodds.engines.exact.budget import Countable
from longodds.model.games import Game, Variants, Wording, as_game
from longodds.model.layouts.layout import Dealing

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
    "blackjack",
    "baccarat",
    "mulligan",
    "freecell",
    "pyramid",
    "tripeaks",
    "canfield",
)
ALIASES = {
    "once-in-a-lifetime": "accordion",
    "enumeration": "frustration",
    "nightmare": "klondike-dead",
    "concentration": "memory",
}


# These details stand apart from the rules, so that a rule is easy to read and to copy.
_NO_JOKERS = "klondike klondike-dead memory clock aces-up golf black-hole blackjack".split()
_NO_JOKERS += ["freecell", "pyramid", "tripeaks", "canfield"]
_VARIANTS = {
    "aces-up": Variants({"fill": ("aces", "choose")}, solving={"fill": "choose"}),
    "opening-hand": Variants(prepare=checks.opening_hand),
    "cover-pairs": Variants(prepare=checks.cover_pairs, small={"piles": 2}),
    "side-by-side": Variants(prepare=checks.side_by_side, small={"first": 1, "second": 2}),
    "golf": Variants(prepare=checks.golf, small={"columns": 2, "depth": 2}),
    "black-hole": Variants(prepare=checks.black_hole),
    "clock": Variants(prepare=checks.clock),
    "war": Variants(prepare=checks.war),
    "blackjack": Variants(prepare=checks.blackjack),
    "baccarat": Variants(prepare=checks.baccarat),
    "mulligan": Variants(prepare=checks.mulligan),
    "pyramid": Variants(prepare=checks.pyramid, small={"rows": 2}),
    "tripeaks": Variants(prepare=checks.tripeaks, small={"peaks": 1}),
    "canfield": Variants(
        prepare=checks.canfield,
        small={"reserve": 2, "columns": 2, "draw": 2},
        by_hand={"give_up": False},
    ),
}
_WORDINGS = {
    "blackjack": Wording(unsaid={"split": False, "surrender": False}, is_bet=True),
    "canfield": Wording(unsaid={"give_up": True}),
}
_EXTRAS: dict[str, tuple[object, ...]] = {
    "one-handed": (Countable(12), Dealing(layouts.stock_alone)),
    "cover-pairs": (Dealing(layouts.cover_pairs),),
    "aces-up": (Countable(12), Dealing(layouts.aces_up)),
    "patience-sorting": (Countable(16), Dealing(layouts.stock_alone)),
    "clock": (Dealing(layouts.clock, whole_deck=True),),
    "first-ace": (Dealing(check=checks.first_ace_cards),),
    "opening-hand": (Dealing(check=checks.opening_hand_cards),),
    "war": (Countable(8),),
    "blackjack": (Countable(24), Dealing(check=checks.blackjack_cards)),
    "baccarat": (Dealing(check=checks.baccarat_cards),),
    "mulligan": (Dealing(check=checks.mulligan_cards),),
    "golf": (Countable(12), Dealing(layouts.golf, check=checks.golf_cards)),
    "black-hole": (Countable(12), Dealing(layouts.black_hole)),
    "pyramid": (Countable(10), Dealing(layouts.pyramid, whole_deck=True)),
    "tripeaks": (Countable(12), Dealing(layouts.tripeaks, whole_deck=True)),
    "canfield": (Countable(8), Dealing(layouts.canfield, whole_deck=True)),
}


def built_in(name: str) -> Game:
    """Returns the built-in game with this name.

    The game's module holds either a `GAME`, or just a rule function with the module's own name.
    """
    spelt = name.replace("-", "_")
    module = import_module(f"{__name__}.{spelt}")
    game: Game = getattr(module, "GAME", None) or as_game(
        getattr(module, spelt),
        variants=_VARIANTS.get(name, Variants()),
        extras=_EXTRAS.get(name, ()),
        wording=_WORDINGS.get(name, Wording()),
    )
    variants = replace(game.variants, takes_jokers=name not in _NO_JOKERS)
    table = getattr(tables, spelt, None)
    return replace(game, name=name, address=name, variants=variants, table=table)
