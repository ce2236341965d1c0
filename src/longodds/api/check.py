"""`check`."""

from longodds.api.arguments import Options, read_seed
from longodds.api.games import GameName, find_game
from longodds.engines.check.checker import Checker
from longodds.engines.check.findings import Checks
from longodds.engines.vetting import give_notices
from longodds.inputs import Count
from longodds.model.games import DeckList


def check(
    game: GameName,
    *,
    seed: Count = 0,
    options: Options | None = None,
    ranks: Count | None = None,
    suits: Count | None = None,
    packs: Count | None = None,
    deck: DeckList | None = None,
    jokers: Count | None = None,
) -> Checks:
    """Hold the engines against one another on this game, and see whether it can be won at all."""
    setup, start = (
        find_game(game).setup(options, ranks, suits, packs, deck, jokers),
        read_seed(seed) or 0,
    )
    give_notices(setup)
    return Checks(setup=setup, seed=start, findings=Checker(setup, start).findings())
