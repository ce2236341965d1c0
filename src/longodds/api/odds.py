"""`odds`."""

from collections.abc import Sequence
from dataclasses import replace

from longodds.api.after import Crossroads, Seen, under_way
from longodds.api.arguments import (
    PLAYERS,
    Options,
    one_of,
    read_max_steps,
    read_player,
    read_seed,
    read_threads,
)
from longodds.api.exact import by_formula, count_or_advise, with_exact_advice
from longodds.api.games import GameName, find_game
from longodds.api.simulate import how_sampled, sampled_advice
from longodds.compiler.pipeline import may_choose
from longodds.engines.exact.budget import Budget, OverBudget, worth_counting
from longodds.engines.exact.engine import count
from longodds.engines.exact.formula import Wants
from longodds.engines.simulate.job import Job, Overview
from longodds.engines.vetting import give_notices, note_cards_seen_early, why_unrepeatable
from longodds.errors import Refusal
from longodds.inputs import Count
from longodds.model.games import DeckList, Setup
from longodds.model.streams import MAX_SEED
from longodds.reference.purity import has_evident_influence
from longodds.reporting import notice
from longodds.results.result import Result
from longodds.runtime.goals import Goal
from longodds.runtime.run import run

BRIEF = Budget(megabytes=1000, work=4e6)
SIMULATION_SECONDS = 10


def odds(
    game: GameName,
    *,
    options: Options | None = None,
    ranks: Count | None = None,
    suits: Count | None = None,
    packs: Count | None = None,
    deck: DeckList | None = None,
    jokers: Count | None = None,
    player: str | None = None,
    minimize: bool = False,
    distribution: bool = False,
    explain: bool = False,
    after: Seen | None = None,
    choices: str | Sequence[int] | None = None,
    played: Count | None = None,
    won: Count | None = None,
    games: Count | None = None,
    seed: Count | None = None,
    threads: Count | None = None,
    max_steps: Count | None = None,
) -> Result:
    """The best answer to be had within seconds: a formula, else an exact count, else simulation.

    `games`, `seed` and `threads` apply if it comes to simulation. `after` lists the cards and rolls
    seen, and `choices` the picks, for the odds from there.
    """
    setup = find_game(game).setup(options, ranks, suits, packs, deck, jokers)
    give_notices(setup)
    goal, start, steps = Goal.read(games, None, None), read_seed(seed), read_max_steps(max_steps)
    workers = read_threads(threads)
    policy = one_of(player, "player", PLAYERS) or "best"
    setup, crossroads = under_way(setup, after, choices, steps)
    wants = Wants(distribution, explain, approximation=True)
    result: Result | None = by_formula(setup, wants, played, won)
    if overview := setup.game.extra(Overview):
        result = overview.answer(setup, goal.games, start, workers)
    if result is None and worth_counting(setup):
        try:
            result = count(setup, policy, BRIEF, minimize, steps)
        except OverBudget:
            result = None
        except Refusal as refusal:
            if player is None and may_choose(setup):
                notice(f"there is no best play to give. {refusal}")
    if result is None and player == "best":
        result = count_or_advise(setup, policy, Budget(), minimize, steps)
    if result is not None:
        if result.method == "exact" and result.play == "best":
            note_cards_seen_early(setup)
        if crossroads:
            result = with_exact_advice(result, crossroads, Budget(), steps)
        return result.with_streak(played, won)
    refuse_secrets(setup)
    if crossroads:
        job = Job(setup, player or "first", steps, minimize=minimize)
        result = _with_sampled_advice(job, crossroads, goal, start, workers, player is None)
    else:
        job = Job(setup, read_player(player, setup), steps, minimize=minimize)
        result = run(job, goal, start, workers, SIMULATION_SECONDS)
    return result.with_streak(played, won)


def _with_sampled_advice(
    job: Job,
    crossroads: Crossroads,
    goal: Goal,
    seed: int | None,
    threads: int | None,
    follows: bool,
) -> Result:
    """If it `follows` the advice, the odds are from other deals than those that gave it."""
    result = run(job, goal, seed, threads, SIMULATION_SECONDS / (crossroads.offer.choices + 2))
    if result.stopped == "interrupt":
        return result
    other_seed = (result.seed + 1) % (MAX_SEED + 1)
    advice = sampled_advice(job, crossroads, result.games, other_seed, threads)
    remarks = [how_sampled(job, result.games, other_seed)]
    if advice and follows and crossroads.is_certain:
        advised = replace(job, setup=crossroads.after_pick(advice.choice))
        result = run(advised, Goal(result.games), result.seed, threads)
        remarks.append("The odds are for taking the best of them.")
    return crossroads.added_to(result, advice, *remarks)


def refuse_secrets(setup: Setup) -> None:
    """Dice that the author can see get a warning. Those that may be a surprise get no answer."""
    if setup.game.address == setup.game.name:
        return
    cause = why_unrepeatable(setup)
    if cause and not has_evident_influence(setup.game.rule):
        raise Refusal(f"the odds are not the deck's alone, since {cause}. simulate plays it anyway")
