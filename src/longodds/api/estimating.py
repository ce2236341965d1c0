"""Gives the estimates of `odds`: a first one at once, and a better one if counting fails."""

import time
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from longodds.api.after import PendingChoice
from longodds.api.charts import Charting
from longodds.api.players import brief_effort, fallback_job, prepare_job
from longodds.api.question import (
    Request,
    Sampling,
)
from longodds.api.rare import sharpened
from longodds.api.simulate import how_sampled, sampled_advice
from longodds.compiler.pipeline import offers_choices
from longodds.engines.question import Question
from longodds.engines.simulate.job import Job
from longodds.engines.solve.upper_bound import open_play_if_cheap
from longodds.engines.unshown import with_unshown
from longodds.engines.vetting import why_unrepeatable
from longodds.errors import LongoddsError, Refusal
from longodds.model.games import Setup
from longodds.model.players import PlayerKind
from longodds.model.streams import MAX_SEED
from longodds.reference.purity import has_evident_influence
from longodds.reporting import Silence, listening, so_far
from longodds.results.moments import Moments
from longodds.results.quantities import Estimate
from longodds.results.result import Result
from longodds.results.sampled import SampledResult
from longodds.runtime.goals import Goal
from longodds.runtime.tally import Tally
from longodds.stopping import for_at_most, time_limit

_USUAL_SECONDS = 8
_LEAST_SECONDS = 1.5  # By default a simulation gets so long, however long counting took.
_SECONDS_TO_FINISH = 0.5
_SIMULATION_SHARE = 0.8  # Of any time that the user gives, the rest is kept for splitting.
_FIRST_SECONDS = 0.12
_MORE_GAMES = 10**7
# These are half-widths of an interval. The first two are shares of the mean, and the last is a
# share of the standard deviation of a game's score.
_PRECISE, _TOO_WIDE, _NARROW = 0.05, 0.25, 0.01


class Allowance(NamedTuple):
    """An `Allowance` is the time that `odds` has in all, and when that ends on the monotonic clock.

    Unless it `is_given` by the user, it is only a guide, and a slow game may pass it.
    """

    seconds: float
    end: float
    is_given: bool

    @classmethod
    def of(cls, seconds: float | None, began: float) -> "Allowance":
        """Returns the allowance for the user's seconds, or else the usual one."""
        return cls(
            seconds or _USUAL_SECONDS, began + (seconds or _USUAL_SECONDS), seconds is not None
        )

    @property
    def scale(self) -> float:
        """Returns how many times its usual work each method may do."""
        return self.seconds / _USUAL_SECONDS

    def for_simulation(self) -> float:
        """Returns the seconds that a simulation may take if it starts now."""
        left = self.end - time.monotonic() - _SECONDS_TO_FINISH
        return max(left, self.seconds / 10 if self.is_given else _LEAST_SECONDS)


def offer_first_estimate(request: Request, seed: int) -> None:
    """Plays in CPython for a moment, and offers the result so far. It changes no later answer.

    A player that needs time to get ready is stood in for by one that picks at random.
    """
    question = request.or_played_by(PlayerKind.RANDOM)
    if question.player.seeks_aim:
        question = question.played_by(PlayerKind.RANDOM)
    job, tally = Job(question.about(replace(question.setup)), "python"), Tally()
    # The method that gives the answer reports any fault, and may have a player that avoids it.
    with suppress(LongoddsError):
        with listening(Silence()), time_limit(_FIRST_SECONDS):
            runner = job.runner()
            with for_at_most(_FIRST_SECONDS):
                while True:
                    tally += runner.play(seed, tally.games, tally.games + tally.games // 4 + 1)
            first = job.result(seed, tally, "interrupt") if tally.games else None
        if first:
            so_far(lambda: replace(first, backend="python"))


def by_simulation(
    request: Request, sampling: Sampling, charting: Charting, allowance: Allowance
) -> Result:
    """Returns an estimate with any advice. If it sees too few wins, splitting sharpens it."""
    setup, pending = request.setup, request.pending
    refuse_hidden_chance(setup)
    is_bound = not request.names_player and offers_choices(setup)  # Best play could not be counted.
    if charting or request.question.player is PlayerKind.LEARNED:
        question = request.question.played_by(PlayerKind.LEARNED)
        job = prepare_job(
            question, request.effort, threads=sampling.threads, scale=max(allowance.scale / 3, 1)
        )
    else:
        effort = request.effort or brief_effort(setup)
        job = fallback_job(replace(request, effort=effort), sampling.threads, scale=allowance.scale)
    charted = charting.of_job(job, sampling.threads)
    ceiling = None
    # Open play has a fixed amount of work, so it comes first and leaves the rest of the time.
    if is_bound:
        seed, threads = sampling.seed or 0, sampling.threads
        ceiling = open_play_if_cheap(job.question, seed, threads, allowance.scale)
        if ceiling and ceiling.stopped == "interrupt":
            raise KeyboardInterrupt
    if pending and not job.strategy:
        result = _with_sampled_advice(job, pending, sampling, not request.names_player, allowance)
    elif sampling.goal.games is not None:
        result = sampling.run(job)
    else:
        if job.plays_by_trials:
            job.seat  # noqa: B018 (The time that lookahead takes to compile is not left for play.)
        seconds = allowance.for_simulation()
        timed = replace(sampling, goal=Goal(seconds=seconds * _SIMULATION_SHARE))
        result = (timed if allowance.is_given else sampling).run(job, seconds)
        so_far(lambda: result)
        result = _prolonged(result, job, sampling, allowance.for_simulation())
        if not sampling.breakdown:  # Splitting gives only the one chance.
            result = sharpened(result, job, sampling.threads)
    if pending and job.strategy:
        result = pending.added_to(result, job.strategy.advice(pending.observations))
    if is_bound:
        result = _as_a_bound(result, job.question, ceiling, is_brief=not charting)
    so_far(lambda: charted.added_to(result))
    return charted.added_to(with_unshown(result, job.strategy, job.question.aim))


def _prolonged(
    result: SampledResult, job: Job, sampling: Sampling, seconds: float
) -> SampledResult:
    """Plays a learned table for longer if its mean is small beside its noise, as an edge is."""
    is_learned = job.question.player is PlayerKind.LEARNED and result.backend == "compiled"
    if not (is_learned and result.stopped == "games" and _is_wider_than(result, _PRECISE)):
        return result
    goal = Goal(_MORE_GAMES, seconds, is_default=True)
    with suppress(KeyboardInterrupt):
        longer = replace(sampling, goal=goal, seed=result.seed).run(job)
        return longer if longer.games > 2 * result.games else result
    return result


def with_any_caution(result: Result) -> Result:
    """Marks a sampled mean that is the main figure, if its interval is too wide to be of use."""
    if result.probability is not None or not _is_wider_than(result, _TOO_WIDE):
        return result
    assert isinstance(result.mean, Estimate) and result.counts
    moments = Moments.of(dict(zip(*result.ranking[:2], strict=True)))
    if result.mean.high - result.mean.low < 2 * _NARROW * moments.spread:
        return result  # The mean is simply very near to 0.
    remark = "The mean's interval is too wide to be of use. simulate with more --games narrows it."
    return replace(result, is_too_wide=True, remarks=(remark, *result.remarks))


def _is_wider_than(result: Result, share: float) -> bool:
    """Returns whether a sampled mean's interval reaches over this share of it, to either side."""
    mean = result.mean
    return isinstance(mean, Estimate) and mean.high - mean.low > 2 * share * abs(mean.value)


def _as_a_bound(
    result: SampledResult, question: Question, ceiling: Result | None, is_brief: bool
) -> SampledResult:
    """Adds the remark that this play bounds best play, and any result of open play."""
    is_lowest = question.aim.direction < 0
    ours, other = ("an upper", "a lower") if is_lowest else ("a lower", "an upper")
    remark = f"Best play could not be counted. It does at least this well: this is {ours} bound"
    remark += " on its chance of a win" * bool(question.aim.wins)
    remark += f", and open play is {other} one." if ceiling else "."
    if question.player is PlayerKind.LEARNED and is_brief:
        remark += " --player learned learns for longer, and --strategy shows its chart."
    return replace(result, remarks=(*result.remarks, remark), related=(*filter(None, [ceiling]),))


def _with_sampled_advice(
    job: Job, pending: PendingChoice, sampling: Sampling, follows: bool, allowance: Allowance
) -> SampledResult:
    """Simulates the position and each of its options.

    If the odds are for a player who `follows` the advice, they come from other deals than those
    that gave it, and so are not biased.
    """
    result = sampling.run(job, allowance.for_simulation() / (pending.offer.choices + 2))
    if result.stopped == "interrupt":
        return result
    other_seed = (result.seed + 1) % (MAX_SEED + 1)
    advice = sampled_advice(job, pending, sampling.again(result.games, other_seed))
    remarks = [how_sampled(job, result.games, other_seed)]
    if advice and follows and pending.is_certain:
        advised = job.about(pending.after_pick(advice.choice))
        result = sampling.again(result.games, result.seed).run(advised)
        remarks.append("The odds are for taking the best of them.")
    return pending.added_to(result, advice, *remarks)


def refuse_hidden_chance(setup: Setup) -> None:
    """Refuses a rule whose games do not repeat, unless the cause stands plainly in its source.

    An author can see a call of `random`, and needs only the warning that simulation gives.
    """
    if setup.game.is_built_in:
        return
    cause = why_unrepeatable(setup)
    if cause and not has_evident_influence(setup.game.rule):
        raise Refusal(f"the odds are not the deck's alone, since {cause}. simulate plays it anyway")
