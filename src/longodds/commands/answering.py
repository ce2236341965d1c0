"""`odds` and `exact`."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from longodds.commands.arguments import (
    PLAYERS,
    Options,
    one_of,
    read_choices,
    read_max_steps,
    read_player,
    read_seed,
    read_threads,
)
from longodds.commands.finding import GameName, find_game
from longodds.counting.budget import Budget, OverBudget
from longodds.counting.engine import count, smaller_deck
from longodds.errors import BadInput, Refusal
from longodds.formulas.wants import Wants
from longodds.inputs import Count, positive, whole
from longodds.lowering import may_choose
from longodds.reporting import notice
from longodds.results.result import Result, read_streak
from longodds.results.strategy import Strategy
from longodds.rules.game import DeckList, Setup
from longodds.simulation.goals import Goal
from longodds.simulation.job import Job
from longodds.simulation.run import run

BRIEF = Budget(seconds=3, states=1_000_000, megabytes=250)
SIMULATION_SECONDS = 10


def odds(
    game: GameName,
    *,
    options: Options | None = None,
    ranks: Count | None = None,
    suits: Count | None = None,
    packs: Count | None = None,
    deck: DeckList | None = None,
    player: str | None = None,
    minimize: bool = False,
    distribution: bool = False,
    explain: bool = False,
    played: Count | None = None,
    won: Count | None = None,
    games: Count | None = None,
    seed: Count | None = None,
    threads: Count | None = None,
    max_steps: Count | None = None,
) -> Result:
    """The best answer to be had within seconds: a formula, else an exact count, else simulation.

    `games`, `seed` and `threads` apply if it comes to simulation.
    """
    setup = find_game(game).setup(options, ranks, suits, packs, deck)
    goal, start, steps = Goal.read(games, None, None), read_seed(seed), read_max_steps(max_steps)
    workers = read_threads(threads)
    policy = one_of(player, "player", PLAYERS) or "best"
    result = _by_formula(setup, Wants(distribution, explain, approximation=True), played, won)
    if setup.game.overview:
        result = setup.game.overview(setup, goal.games, start, workers)
    if result is None and setup.pack.size <= setup.game.countable:
        try:
            result = count(setup, policy, BRIEF, minimize, steps)
        except Refusal:
            result = None
    if result is None and player == "best":
        result = count_or_advise(setup, policy, Budget(), minimize, steps)
    if result is None:
        job = Job(setup, read_player(player, setup), steps)
        result = run(job, goal, start, workers, SIMULATION_SECONDS)
    return result.with_streak(played, won)


def exact(
    game: GameName,
    *,
    options: Options | None = None,
    ranks: Count | None = None,
    suits: Count | None = None,
    packs: Count | None = None,
    deck: DeckList | None = None,
    player: str | None = None,
    minimize: bool = False,
    distribution: bool = False,
    explain: bool = False,
    strategy: bool = False,
    ask: str | Iterable[object] | None = None,
    choices: str | Sequence[int] | None = None,
    played: Count | None = None,
    won: Count | None = None,
    seconds: float | str = Budget.seconds,
    max_states: Count = Budget.states,
    max_memory: Count = Budget.megabytes,
    max_steps: Count | None = None,
) -> Result:
    """An exact answer, or a `Refusal`; never an estimate.

    Choices are made by best play for the highest mean, or the lowest with `minimize`. `strategy`
    shows its table. `ask` lists the cards drawn so far, and `choices` the picks, to get its advice.
    `max_memory` is in megabytes.
    """
    setup = find_game(game).setup(options, ranks, suits, packs, deck)
    budget = Budget(
        positive(seconds, "seconds"),
        whole(max_states, "max_states", 1),
        whole(max_memory, "max_memory", 1),
    )
    policy = one_of(player, "player", PLAYERS) or "best"
    result = _by_formula(setup, Wants(distribution, explain), played, won)
    if result is None:
        result = count_or_advise(setup, policy, budget, minimize, read_max_steps(max_steps))
    asked = ask is not None or choices is not None
    if (strategy or asked) and result.strategy is None:
        raise BadInput("there is no strategy to show: this answer involves no best play")
    if asked and result.strategy:
        result = replace(result, advice=result.strategy.ask(ask or "", read_choices(choices)))
    return replace(result, _shows_strategy=strategy).with_streak(played, won)


def count_or_advise(
    setup: Setup, player: str, budget: Budget, minimize: bool, max_steps: int | None
) -> Result:
    try:
        return count(setup, player, budget, minimize, max_steps)
    except OverBudget as refusal:
        cause = str(refusal)  # and let go of the states that its traceback holds
    smaller = smaller_deck(setup, player, budget, minimize)
    raise Refusal(f"no exact answer: {cause}. {smaller}. simulate gives an estimate")


def best_strategy(setup: Setup, minimize: bool, max_steps: int | None) -> Strategy | None:
    """None for a game with no choices."""
    if not may_choose(setup):
        return None
    return count_or_advise(setup, "best", Budget(), minimize, max_steps).strategy


def _by_formula(
    setup: Setup, wants: Wants, played: Count | None, won: Count | None
) -> Result | None:
    asks_streak = read_streak(played, won) is not None
    if setup.game.formula is None:
        if wants.explanation:
            notice("only a game with a formula has working to explain")
        return None
    result: Result | None = setup.game.formula(setup, wants)
    if result and asks_streak and result.probability is None and result.distribution is None:
        result = setup.game.formula(setup, replace(wants, distribution=True))
    return result
