"""Gives an exact answer for any rule, or a refusal that says why there is none."""

import math
from dataclasses import replace
from typing import Any

from longodds.collector import no_collection
from longodds.compiler.ir.program import Program, Switches, Unsupported
from longodds.compiler.masked.plan import Plan, Refine
from longodds.compiler.pipeline import analyse, lower
from longodds.debug import show_debug, timing
from longodds.engines.exact.budget import Budget, Meter, OverBudget
from longodds.engines.exact.enumeration import Enumerator
from longodds.engines.exact.markov.model import NeverEnds
from longodds.engines.exact.merging import StateMerging
from longodds.engines.exact.result import ExactResult, counted_result
from longodds.engines.exact.strategy.following import ReplayStrategy
from longodds.engines.exact.tested import by_testing, setting_to_test
from longodds.engines.question import Question
from longodds.engines.vetting import why_unrepeatable
from longodds.errors import Refusal, RuleError
from longodds.model.players import SEATS, PlayerKind
from longodds.reference.referee import Referee
from longodds.stopping import current_flag, for_at_most

_TRIAL_DEALS, _TRIAL_SECONDS = 100, 0.05
HEAD_START = 4_000_000  # An exact count gets this much work before a tested one is tried.
_HOPEFUL = Plan()
_WOULD_TEST = (
    ". --approximate can count it as if the order of a hand and the names of the suits never "
    "mattered, and test that"
)


def count(
    question: Question, budget: Budget, shows_offers: bool = False, plan: Plan = _HOPEFUL
) -> ExactResult:
    """Returns the exact answer, or raises `OverBudget` or another `Refusal` if there is none.

    It merges states if the rule compiles, and otherwise replays every game. If the budget allows,
    the answer may be an approximation. With `shows_offers`, best play keeps track of each choice's
    view, so that it can be charted. A test may give the `plan` to start from.
    """
    setup, switches = question.setup, Switches(shows_offers=shows_offers)
    referee = Referee(setup, question.max_steps)
    analyse(setup, switches=switches)  # Compiling is not charged to the budget.
    meter = Meter(budget)
    with no_collection(), timing("merging states"):
        try:
            program = lower(setup, switches=switches)
            return _merged_or_tested(
                question, program, meter, StateMerging(question, program, meter, plan, shows_offers)
            )
        except Unsupported as reason:
            obstacle = f"States cannot be merged, because of {reason}"
        except (RuleError, Refusal):
            _try_some_deals(referee, question.player)
            raise
        finally:
            meter.lift_limits()  # A strategy may go on to use the model.
    _try_some_deals(referee, question.player)
    try:
        return by_replay(question, Meter(replace(budget, work=budget.work - meter.work)), obstacle)
    except OverBudget as refusal:
        raise OverBudget(f"{refusal}. {obstacle}") from None


def _merged_or_tested(
    question: Question, program: Program, meter: Meter, merging: StateMerging
) -> ExactResult:
    """Merges states.

    If that is slow and decimals will do, it tries a tested count, and then goes on.
    """
    budget, cause = meter.budget, ""
    try:
        if result := merging.run(HEAD_START if budget.may_approximate else math.inf):
            return result
    except OverBudget as refusal:
        cause = str(refusal)  # This lets go of the states that its traceback holds.
    setting = (
        setting_to_test(question, program)
        if meter.seconds_left > 0 or not budget.may_approximate
        else None
    )
    if setting and budget.may_approximate:
        try:
            return by_testing(setting, Meter(replace(budget, seconds=meter.seconds_left)))
        except (OverBudget, Refine, NeverEnds) as refusal:
            show_debug("plan", f"The tested count gives up: {refusal}")
    elif setting:
        cause += _WOULD_TEST
    if cause:
        raise OverBudget(cause)
    result = merging.run()
    assert result
    return result


def by_replay(question: Question, meter: Meter, why: str = "") -> ExactResult:
    """Returns the exact answer by replaying every game in CPython. `why` becomes a remark."""
    if influence := why_unrepeatable(question.setup):
        raise Refusal(f"there is no exact answer, since {influence}")
    meter.states = 0
    show_debug("plan", f"Every game is replayed. {why}")
    with meter.inside_games(), timing("replaying every game"):
        tree = Enumerator(Referee(question.setup, question.max_steps), question, meter)
    known = {"states": meter.states, "remarks": (f"{why}.",) if why else ()}
    return _replayed(tree, question, symmetry="none; every game was replayed", **known)


def _replayed(tree: Enumerator, question: Question, **known: Any) -> ExactResult:
    """Returns the result that a finished enumeration gives."""
    strategy = ReplayStrategy(question.setup, tree) if tree.means else None
    return counted_result(question, tree.distribution, tree.chooses, strategy=strategy, **known)


def _try_some_deals(referee: Referee, player: PlayerKind) -> None:
    """Plays a few deals in CPython, which reports a common fault better, with a deal to replay."""
    seat = SEATS[PlayerKind.FIRST if player.takes_first else PlayerKind.RANDOM]
    with for_at_most(_TRIAL_SECONDS), referee.seated():
        for deal in range(_TRIAL_DEALS):
            referee.play_deal(0, deal, seat)
            current_flag().check()
