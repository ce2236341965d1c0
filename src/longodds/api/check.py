"""Defines `check`, which compares the engines with one another on one game."""

from longodds.api.arguments import Options, read_seed
from longodds.api.games import GameName, find_game
from longodds.api.question import with_shared_arguments
from longodds.engines.check.checker import Checker
from longodds.engines.check.findings import Checks
from longodds.engines.vetting import give_notices
from longodds.inputs import Count
from longodds.model.games import DeckList, Groups


@with_shared_arguments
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
    group: Groups | None = None,
) -> Checks:
    """Compares the engines with one another on a game, and sees whether it can be won at all.

    Compiled code is compared with CPython, counting with brute force on a small deck, any formula
    with counting, and simulation with the exact answer. The rule is also played on sorted and
    random decks, and any hints that it gives the solver are tested.

    Args:
        ...: Those not listed here are described in `longodds.api.question`.
        seed: This picks the series of numbered deals that the checks play.

    Returns:
        The report's `passed` is true if no check failed. Each of its `findings` has a `name`, a
        `detail`, and a `verdict` of "pass", "fail", "warning" or "skipped".

    Raises:
        BadInput: An argument makes no sense.
        RuleError: The rule failed on some deal.
    """
    setup, start = (
        find_game(game).setup(options, ranks, suits, packs, deck, jokers, group),
        read_seed(seed) or 0,
    )
    give_notices(setup)
    return Checks(setup=setup, seed=start, findings=Checker(setup, start).findings())
