"""Defines `odds`, which tries each method in turn until one has an answer."""

import time
from collections.abc import Sequence
from dataclasses import replace

from longodds.api.after import Seen
from longodds.api.arguments import Options, keeps_to_seconds
from longodds.api.formulas import by_formula
from longodds.api.games import GameName, find_game
from longodds.api.question import (
    Who,
    read_question,
    read_sampling,
    with_shared_arguments,
)
from longodds.engines.breakdown import Breakdown
from longodds.engines.exact.formula import Wants
from longodds.engines.vetting import give_notices
from longodds.inputs import Count, FilePath, positive
from longodds.model.games import DeckList, Groups
from longodds.results.result import Result
from longodds.startup import command_seconds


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
    group: Groups | None = None,
    player: Who | None = None,
    effort: Count | None = None,
    minimize: bool = False,
    distribution: bool = False,
    explain: bool = False,
    by: str | None = None,
    ratio: str | tuple[str, str] | None = None,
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
    began = time.monotonic() - command_seconds()
    setup = find_game(game).setup(options, ranks, suits, packs, deck, jokers, group)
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
    sampling = replace(sampling, breakdown=Breakdown.read(request.setup, by, ratio))
    wants = Wants(distribution, explain, approximation=True)
    wants_chart = strategy or save_policy is not None
    if wants_chart or not (result := by_formula(request.setup, wants, played, won)):
        # These take longer to import than a formula takes to answer.
        from longodds.api.charts import Charting
        from longodds.api.estimating import Allowance
        from longodds.api.methods import best_answer

        allowance = Allowance.of(None if seconds is None else positive(seconds, "seconds"), began)
        answer = best_answer(request, sampling, Charting(strategy, save_policy), allowance)
        return answer.with_streak(played, won)
    return result.with_streak(played, won)
