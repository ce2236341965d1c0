"""Answers by a built-in game's formula, which needs neither the compiler nor a count."""

from dataclasses import replace

from longodds.engines.exact.formula import Formula, Wants
from longodds.engines.exact.result import ExactResult
from longodds.inputs import Count
from longodds.model.games import Setup
from longodds.reporting import notice
from longodds.results.result import read_streak


def by_formula(
    setup: Setup, wants: Wants, played: Count | None, won: Count | None
) -> ExactResult | None:
    """Returns the answer from the game's formula, or None if it has none that applies.

    A streak in a game that names no win needs the distribution, so that is then worked out too.
    """
    asks_streak = read_streak(played, won) is not None
    formula = setup.game.extra(Formula)
    if formula is None:
        if wants.explanation:
            notice("only a game with a formula has working to explain")
        return None
    result = formula.answer(setup, wants)
    if result and asks_streak and result.probability is None and result.distribution is None:
        result = formula.answer(setup, replace(wants, distribution=True))
    return result
