"""Tries in turn the methods of `odds` that play the rule, until one has an answer."""

from dataclasses import replace

from longodds.api.breakdowns import with_breakdown
from longodds.api.charts import Charting
from longodds.api.counting import BRIEF, counted_briefly
from longodds.api.estimating import (
    Allowance,
    by_simulation,
    offer_first_estimate,
    with_any_caution,
)
from longodds.api.exact import with_exact_advice
from longodds.api.question import (
    Request,
    Sampling,
)
from longodds.engines.exact.breakdown import NoGroups
from longodds.engines.exact.budget import Budget
from longodds.engines.simulate.job import Overview
from longodds.engines.unshown import with_unshown
from longodds.model.players import PlayerKind
from longodds.reporting import Keeping, listening
from longodds.results.result import Result
from longodds.runtime.run import fresh_seed
from longodds.stopping import seconds_left, time_limit

_COUNTING_SHARE = 0.7  # A count may take this share of the time, if the user has limited that.


def best_answer(
    request: Request, sampling: Sampling, charting: Charting, allowance: Allowance
) -> Result:
    """Returns the first method's answer.

    At Ctrl-C it returns the result so far, if there is one.
    """
    charting.check_player(request.or_played_by(PlayerKind.BEST).player)
    with Keeping() as keeping, listening(keeping):
        if sampling.seed is None:
            sampling = replace(sampling, seed=fresh_seed())
        try:
            if keeping.shows_so_far:
                offer_first_estimate(request, sampling.seed or 0)
            overview = None if charting else _by_overview(request, sampling, allowance)
            answer = overview or _by_counting_or_simulation(request, sampling, charting, allowance)
        except KeyboardInterrupt:
            if not isinstance(kept := keeping.latest(), Result):
                raise
            answer = kept
    return with_any_caution(answer)


def _by_overview(request: Request, sampling: Sampling, allowance: Allowance) -> Result | None:
    """Returns a game's own set of figures, if it has one and no other player is asked for."""
    overview = request.setup.game.extra(Overview)
    if overview is None or request.question.player is not PlayerKind.FIRST:
        return None
    games, seed, threads = sampling.goal.games, sampling.seed, sampling.threads
    return overview.answer(request.setup, games, seed, threads, request.effort, allowance.scale)


def _by_counting_or_simulation(
    request: Request, sampling: Sampling, charting: Charting, allowance: Allowance
) -> Result:
    """Returns the counted answer with any advice, or else an estimate that says why not."""
    asked, question = sampling.breakdown, request.or_played_by(PlayerKind.BEST)
    budget = replace(BRIEF.times(allowance.scale), may_approximate=True)
    with time_limit(seconds_left() * _COUNTING_SHARE):
        result = counted_briefly(request, budget)
    if charting and isinstance(result, Result) and result.play == "best" and not result.strategy:
        result = f"{result.bounds} bounds give no chart"
    if isinstance(result, Result):
        try:
            result = with_breakdown(result, question, asked)
        except NoGroups as refusal:
            result = str(refusal)
    if isinstance(result, str):
        return replace(by_simulation(request, sampling, charting, allowance), not_counted=result)
    result = charting.of_result(result, question, budget).added_to(result)
    result = with_unshown(result, result.strategy, request.question.aim)
    if request.pending:
        return with_exact_advice(
            result, request.question, request.pending, Budget(may_approximate=True)
        )
    return result
