"""Counts a game if that is quick, for the commands that would otherwise simulate it."""

from dataclasses import replace

from longodds.api.exact import count_or_advise
from longodds.api.question import (
    Request,
)
from longodds.compiler.ir.program import Program
from longodds.compiler.pipeline import analyse, may_choose, offers_choices
from longodds.compiler.remembering import Memo
from longodds.engines.aims import NoWorth
from longodds.engines.exact.budget import Budget, OverBudget, worth_counting
from longodds.engines.exact.engine import count
from longodds.engines.question import Question
from longodds.errors import Refusal
from longodds.model.players import PlayerKind
from longodds.reporting import notice
from longodds.results.result import Result

BRIEF = Budget(megabytes=1100, work=4e6)
_LEAST_TESTED = 1e-4  # The interval of a tested count would swamp a smaller chance.


def counted_briefly(request: Request, budget: Budget = BRIEF) -> Result | str:
    """Returns the answer if it is quick to count, and otherwise the reason why it is not.

    Choices are by best play if no player is named. If best play is asked for by name, it is counted
    within the limits of `exact`, or refused.
    """
    setup, question = request.setup, request.or_played_by(PlayerKind.BEST)
    if question.player.takes_effort:
        if offers_choices(setup):
            return f"the player {question.player.value} can only be simulated"
        question = question.played_by(PlayerKind.BEST)
    reason, budget = "this game is known to have far too many states", replace(budget, cut_short=[])
    try:
        if worth_counting(setup):
            result = _count_unless_known_to_fail(question, budget)
            if isinstance(result, Result):
                return result
            reason = result
    except Refusal as refusal:
        reason = str(refusal)
        if not request.names_player and may_choose(setup) and not isinstance(refusal, NoWorth):
            notice(f"there is no best play to give. {refusal}")
    if request.question.player is PlayerKind.BEST and may_choose(setup):
        return count_or_advise(question, Budget(may_approximate=budget.may_approximate))
    return reason


def _count_unless_known_to_fail(question: Question, budget: Budget) -> Result | str:
    """Returns the count, or else why the budget is too small, which is remembered for next time."""
    failure = Memo[str](question.setup, "failed count", question.topic, repr(budget))
    if reason := failure.recall():
        return reason
    try:
        result = count(question, budget)
    except OverBudget as refusal:
        # A rule that does not compile may read a file or a clock.
        is_lasting = not budget.cut_short and isinstance(analyse(question.setup).outcome, Program)
        return failure.keep(str(refusal)) if is_lasting else str(refusal)
    chance = result.probability
    if result.bounds == "tested" and chance is not None and float(chance) < _LEAST_TESTED:
        return failure.keep("its chance is too small for a tested count to be of use")
    return result
