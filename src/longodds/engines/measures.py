"""Works out what exact and sampled answers share: their measures, and what wins in each."""

from collections.abc import Collection
from dataclasses import replace
from typing import TypeVar

from longodds.engines.vetting import has_condition, winning_scores
from longodds.errors import RuleError, nearest_of
from longodds.model.games import Setup
from longodds.model.outcomes import Value
from longodds.results.intervals import chance_estimate
from longodds.results.quantities import Estimate
from longodds.results.result import TRUE_WINS, Result
from longodds.runtime.tally import MAX_SCORES, Tally

SomeResult = TypeVar("SomeResult", bound=Result)
_RARE_CONDITION = 0.001


def wins_of(
    setup: Setup, seen: Collection[Value], has_bools: bool, is_first: bool
) -> frozenset[Value] | None:
    """Returns the values that win in one measure, or None if none does.

    The game's own `wins` are for its first measure. In any measure that is yes or no, yes wins.
    """
    if has_bools and set(seen) <= {0, 1} and not (is_first and setup.game.wins):
        return TRUE_WINS
    return winning_scores(setup, seen) if is_first else None


def name_remarks(seen: Collection[Value], wins: frozenset[Value] | None) -> tuple[str, ...]:
    """Returns a remark for each named win that looks like a misspelling of an outcome.

    Raises `RuleError` if the rule returns both a score and a name that is spelt like it.
    """
    names = {value for value in seen if isinstance(value, str)}
    if names and (twins := names & {str(value) for value in seen if not isinstance(value, str)}):
        raise RuleError(f"the rule returns both the number {min(twins)} and the text; keep to one")
    remarks = []
    for name in sorted(win for win in wins or () if isinstance(win, str) and win not in names):
        if close := nearest_of(name, names - set(wins or ())):
            remarks.append(f"No game ends in {name!r}, which is named as a win. Is it {close!r}?")
    return tuple(remarks)


def headed_by_first(measures: dict[str, SomeResult]) -> SomeResult:
    """Returns the first measure's result, which holds them all. A lone value has the name ""."""
    first = next(iter(measures.values()))
    return first if "" in measures else replace(first, measures=measures)


def condition_estimate(setup: Setup, tally: Tally, anytime: bool) -> Estimate | None:
    """Returns the sampled chance that the rule's condition holds, or None if it has none."""
    if not tally.left_out and not has_condition(setup):
        return None
    # An unfinished game might yet have been left out.
    held = tally.games - tally.left_out - tally.unfinished
    return chance_estimate(held, tally.games, tally.unfinished, anytime)


def condition_remarks(given: Estimate | None) -> tuple[str, ...]:
    """Returns a remark if the rule's condition holds so seldom that most games are wasted."""
    return (
        "The condition holds in under one game in a thousand. If it says which cards or rolls come "
        "first, list those with --after, and every game will count.",
    ) * (given is not None and given.value < _RARE_CONDITION and given.high < 10 * _RARE_CONDITION)


def binning_remarks(tally: Tally) -> tuple[str, ...]:
    """Returns a remark if the tally had so many different scores that it rounded them."""
    if not tally.digits:
        return ()
    return (
        f"There were over {MAX_SCORES:,} different scores, so the table and the median have them "
        f"cut to {tally.digits} significant digits. The mean is of the whole scores.",
    )
