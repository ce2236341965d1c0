"""Defines `odds`, which tries each method in turn until one has an answer."""

import time
from collections.abc import Sequence
from dataclasses import replace

from longodds.api.after import Seen
from longodds.api.arguments import Options, keeps_to_seconds
from longodds.api.charts import Charting
from longodds.api.counting import BRIEF, counted_briefly
from longodds.api.estimating import (
    USUAL_SECONDS,
    Allowance,
    by_simulation,
    offer_first_estimate,
    with_any_caution,
)
from longodds.api.exact import by_formula, with_exact_advice
from longodds.api.games import GameName, find_game
from longodds.api.question import (
    Request,
    Sampling,
    Who,
    read_question,
    read_sampling,
    with_shared_arguments,
)
from longodds.engines.exact.budget import Budget
from longodds.engines.exact.formula import Wants
from longodds.engines.simulate.job import Overview
from longodds.engines.unshown import with_unshown
from longodds.engines.vetting import give_notices
from longodds.inputs import Count, FilePath, positive
from longodds.model.games import DeckList
from longodds.model.players import PlayerKind
from longodds.reporting import Keeping, listening
from longodds.results.result import Result
from longodds.runtime.run import fresh_seed
from longodds.startup import command_seconds
from longodds.stopping import seconds_left, time_limit

_COUNTING_SHARE = 0.7  # A count may take this share of the time, if the user has limited that.


@keeps_to_seconds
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
    seconds: float | str | None = None,
    seed: Count | None = None,
    threads: Count | None = None,
    max_steps: Count | None = None,
) -> Result:
    """Returns the best answer that can be had within seconds.

    The methods are tried in order: a built-in game's formula, then about four seconds of
    counting, which may end in decimals with bounds, and then simulation. If that sees fewer than 25
    wins, the method of `rare` sharpens it. The result's `method` says which one gave the answer.

    A notebook shows an estimate while it waits. Ctrl-C returns the estimate so far, if there is
    one.

    Args:
        ...: Those not listed here are described in `longodds.api.question`.
        player: This says who makes the choices: "first", "random", "best", "learned", "lookahead",
            or a policy as for `simulate`. By default it is best play if that can be counted.
            Otherwise a table is learned briefly, and plays unless lookahead beats it in a short
            trial. If a chart is asked for, the table is learned at the full effort, and plays.
        games: If it comes to simulation, exactly this many games are played, however long that
            takes, and `rare` is not tried.
        seconds: The call takes about this long at most, and each method gets work in proportion.
            By default the methods have the work of 8 seconds, which a slow rule may overrun.

    Returns:
        The `Result` has `Fraction`s if the answer is exact, and `Estimate`s if it is sampled. An
        approximation has `Decimal`s. If the game could not be counted, `not_counted` says why.

    Raises:
        BadInput: An argument makes no sense.
        RuleError: The rule failed on some deal.
        Refusal: The question is past a limit, or the rule has a hidden source of chance.
    """
    whole = USUAL_SECONDS if seconds is None else positive(seconds, "seconds")
    allowance = Allowance(whole, time.monotonic() + whole - command_seconds(), seconds is not None)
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
    if not charting and (result := by_formula(request.setup, wants, played, won)):
        return result.with_streak(played, won)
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
    return with_any_caution(answer).with_streak(played, won)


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
    budget = replace(BRIEF.times(allowance.scale), may_approximate=True)
    with time_limit(seconds_left() * _COUNTING_SHARE):
        result = counted_briefly(request, budget)
    if charting and isinstance(result, Result) and result.play == "best" and not result.strategy:
        result = f"{result.bounds} bounds give no chart"
    if isinstance(result, str):
        return replace(by_simulation(request, sampling, charting, allowance), not_counted=result)
    question = request.or_played_by(PlayerKind.BEST)
    result = charting.of_result(result, question, budget).added_to(result)
    result = with_unshown(result, result.strategy, request.question.aim)
    if request.pending:
        return with_exact_advice(
            result, request.question, request.pending, Budget(may_approximate=True)
        )
    return result
