"""Defines `odds`, which tries each method in turn until one has an answer."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace

from longodds.api.after import PendingChoice, Seen
from longodds.api.arguments import Options
from longodds.api.charts import Charting
from longodds.api.exact import by_formula, count_or_advise, with_exact_advice
from longodds.api.games import GameName, find_game
from longodds.api.players import brief_effort, fallback_job, prepare_job
from longodds.api.question import (
    Request,
    Sampling,
    Who,
    read_question,
    read_sampling,
    with_shared_arguments,
)
from longodds.api.rare import sharpened
from longodds.api.simulate import how_sampled, sampled_advice
from longodds.compiler.pipeline import may_choose, offers_choices
from longodds.engines.aims import NoWorth
from longodds.engines.exact.budget import Budget, OverBudget, worth_counting
from longodds.engines.exact.engine import count
from longodds.engines.exact.formula import Wants
from longodds.engines.question import Question
from longodds.engines.simulate.job import Job, Overview
from longodds.engines.solve.upper_bound import open_play_if_cheap
from longodds.engines.unshown import with_unshown
from longodds.engines.vetting import give_notices, why_unrepeatable
from longodds.errors import Refusal
from longodds.inputs import Count, FilePath
from longodds.model.games import DeckList, Setup
from longodds.model.outcomes import scores_among
from longodds.model.players import PlayerKind
from longodds.model.streams import MAX_SEED
from longodds.reference.purity import has_evident_influence
from longodds.reporting import notice
from longodds.results.moments import Moments
from longodds.results.quantities import Estimate
from longodds.results.result import Result
from longodds.results.sampled import SampledResult
from longodds.runtime.goals import Goal

BRIEF = Budget(megabytes=1100, work=4e6)
SIMULATION_SECONDS = 10
_MORE_GAMES = 10**7
# These are half-widths of an interval. The first two are shares of the mean, and the last is a
# share of the standard deviation of a game's score.
_PRECISE, _TOO_WIDE, _NARROW = 0.05, 0.25, 0.01
_LEAST_TESTED = 1e-4  # The interval of a tested count would swamp a smaller chance.


@with_shared_arguments
def odds(
    game: GameName,
    *,
    options: Options | None = None,
    ranks: Count | None = None,
    suits: Count | None = None,
    packs: Count | None = None,
    deck: DeckList | None = None,
    jokers: Count | None = None,
    player: Who | None = None,
    effort: Count | None = None,
    minimize: bool = False,
    distribution: bool = False,
    explain: bool = False,
    strategy: bool = False,
    save_policy: FilePath | None = None,
    after: Seen | None = None,
    choices: str | Sequence[int] | None = None,
    played: Count | None = None,
    won: Count | None = None,
    games: Count | None = None,
    seed: Count | None = None,
    threads: Count | None = None,
    max_steps: Count | None = None,
) -> Result:
    """Returns the best answer that can be had within seconds.

    The methods are tried in order: a built-in game's formula, then about four seconds of
    counting, which may end in decimals with bounds, then at most ten seconds of simulation. If the
    simulation sees fewer than 25 wins, the method of `rare` sharpens it. The result's `method` says
    which one gave the answer.

    Args:
        ...: Those not listed here are described in `longodds.api.question`.
        player: This says who makes the choices: "first", "random", "best", "learned", "lookahead",
            or a policy as for `simulate`. By default it is best play if that can be counted.
            Otherwise a table is learned briefly, and plays unless lookahead beats it in a short
            trial. If a chart is asked for, the table is learned at the full effort, and plays.
        games: If it comes to simulation, exactly this many games are played, however long that
            takes, and `rare` is not tried.

    Returns:
        The `Result` has `Fraction`s if the answer is exact, and `Estimate`s if it is sampled. An
        approximation has `Decimal`s. If the game could not be counted, `not_counted` says why.

    Raises:
        BadInput: An argument makes no sense.
        RuleError: The rule failed on some deal.
        Refusal: The question is past a limit, or the rule has a hidden source of chance.
    """
    setup = find_game(game).setup(options, ranks, suits, packs, deck, jokers)
    give_notices(setup)
    sampling = read_sampling(games=games, seed=seed, threads=threads)
    request = read_question(
        setup,
        player=player,
        effort=effort,
        minimize=minimize,
        max_steps=max_steps,
        after=after,
        choices=choices,
        may_look_ahead=True,
    )
    wants = Wants(distribution, explain, approximation=True)
    charting = Charting(strategy, save_policy)
    charting.check_player(request.or_played_by(PlayerKind.BEST).player)
    # The first of these methods that has an answer gives it. The first two have no chart.
    result = (
        (not charting and by_formula(request.setup, wants, played, won))
        or (not charting and _by_overview(request, sampling))
        or _by_counting_or_simulation(request, sampling, charting)
    )
    return _with_any_caution(result).with_streak(played, won)


def _with_any_caution(result: Result) -> Result:
    """Marks a sampled mean that is the main figure, if its interval is too wide to be of use."""
    if result.probability is not None or not _is_wider_than(result, _TOO_WIDE):
        return result
    assert isinstance(result.mean, Estimate) and result.counts
    moments = Moments.of({one: result.counts[one] for one in scores_among(result.counts)})
    if result.mean.high - result.mean.low < 2 * _NARROW * moments.spread:
        return result  # The mean is simply very near to 0.
    remark = "The mean's interval is too wide to be of use. simulate with more --games narrows it."
    return replace(result, is_too_wide=True, remarks=(remark, *result.remarks))


def _is_wider_than(result: Result, share: float) -> bool:
    """Returns whether a sampled mean's interval reaches over this share of it, to either side."""
    mean = result.mean
    return isinstance(mean, Estimate) and mean.high - mean.low > 2 * share * abs(mean.value)


def _by_overview(request: Request, sampling: Sampling) -> Result | None:
    """Returns a game's own set of figures, if it has one and no other player is asked for."""
    overview = request.setup.game.extra(Overview)
    if overview is None or request.question.player is not PlayerKind.FIRST:
        return None
    games, seed, threads = sampling.goal.games, sampling.seed, sampling.threads
    return overview.answer(request.setup, games, seed, threads, request.effort)


def _by_counting_or_simulation(request: Request, sampling: Sampling, charting: Charting) -> Result:
    """Returns the counted answer with any advice, or else an estimate that says why not."""
    budget = replace(BRIEF, may_approximate=True)
    result = counted_briefly(request, budget)
    if charting and isinstance(result, Result) and result.play == "best" and not result.strategy:
        result = f"{result.bounds} bounds give no chart"
    if isinstance(result, str):
        return replace(_by_simulation(request, sampling, charting), not_counted=result)
    question = request.or_played_by(PlayerKind.BEST)
    result = charting.of_result(result, question, budget).added_to(result)
    result = with_unshown(result, result.strategy, request.question.aim)
    if request.pending:
        return with_exact_advice(
            result, request.question, request.pending, Budget(may_approximate=True)
        )
    return result


def _by_simulation(request: Request, sampling: Sampling, charting: Charting) -> Result:
    """Returns an estimate with any advice. If it sees too few wins, splitting sharpens it."""
    setup, pending = request.setup, request.pending
    refuse_hidden_chance(setup)
    if charting or request.question.player is PlayerKind.LEARNED:
        question = request.question.played_by(PlayerKind.LEARNED)
        job = prepare_job(question, request.effort, threads=sampling.threads)
    else:
        effort = request.effort or brief_effort(setup)
        job = fallback_job(replace(request, effort=effort), sampling.threads)
    charted = charting.of_job(job, sampling.threads)
    if pending and not job.strategy:
        result = _with_sampled_advice(job, pending, sampling, not request.names_player)
    else:
        result = sampling.run(job, SIMULATION_SECONDS)
        if sampling.goal.games is None:
            result = sharpened(_prolonged(result, job, sampling), job, sampling.threads)
    if pending and job.strategy:
        result = pending.added_to(result, job.strategy.advice(pending.observations))
    if not request.names_player and offers_choices(setup):  # Best play could not be counted.
        result = _as_a_bound(result, job.question, sampling.threads, not charting)
    return charted.added_to(with_unshown(result, job.strategy, job.question.aim))


def _prolonged(result: SampledResult, job: Job, sampling: Sampling) -> SampledResult:
    """Plays a learned table for longer if its mean is small beside its noise, as an edge is."""
    is_learned = job.question.player is PlayerKind.LEARNED and result.backend == "compiled"
    if not (is_learned and result.stopped == "games" and _is_wider_than(result, _PRECISE)):
        return result
    goal = Goal(_MORE_GAMES, SIMULATION_SECONDS, is_default=True)
    with suppress(KeyboardInterrupt):
        longer = replace(sampling, goal=goal, seed=result.seed).run(job)
        return longer if longer.games > 2 * result.games else result
    return result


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
    reason = "this game is known to have far too many states"
    try:
        if worth_counting(setup):
            result = count(question, budget)
            if (
                result.bounds != "tested"
                or result.probability is None
                or float(result.probability) >= _LEAST_TESTED
            ):
                return result
            reason = "its chance is too small for a tested count to be of use"
    except OverBudget as refusal:
        reason = str(refusal)
    except Refusal as refusal:
        reason = str(refusal)
        if not request.names_player and may_choose(setup) and not isinstance(refusal, NoWorth):
            notice(f"there is no best play to give. {refusal}")
    if request.question.player is PlayerKind.BEST and may_choose(setup):
        return count_or_advise(question, Budget(may_approximate=budget.may_approximate))
    return reason


def _as_a_bound(
    result: SampledResult, question: Question, threads: int | None, is_brief: bool
) -> SampledResult:
    """Adds the remark that this play bounds best play, and open play's bound if that is cheap."""
    is_lowest = question.aim.direction < 0
    ours, other = ("an upper", "a lower") if is_lowest else ("a lower", "an upper")
    remark = f"Best play could not be counted. It does at least this well: this is {ours} bound"
    remark += " on its chance of a win" * bool(question.aim.wins)
    ceiling = None
    if result.stopped != "interrupt":
        ceiling = open_play_if_cheap(question, result.seed, threads)
    remark += f", and open play is {other} one." if ceiling else "."
    if question.player is PlayerKind.LEARNED and is_brief:
        remark += " --player learned learns for longer, and --strategy shows its chart."
    return replace(result, remarks=(*result.remarks, remark), related=(*filter(None, [ceiling]),))


def _with_sampled_advice(
    job: Job, pending: PendingChoice, sampling: Sampling, follows: bool
) -> SampledResult:
    """Simulates the position and each of its options.

    If the odds are for a player who `follows` the advice, they come from other deals than those
    that gave it, and so are not biased.
    """
    result = sampling.run(job, SIMULATION_SECONDS / (pending.offer.choices + 2))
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
