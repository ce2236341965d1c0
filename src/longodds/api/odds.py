"""`odds`."""

from longodds.api.arguments import (
    PLAYERS,
    Options,
    one_of,
    read_max_steps,
    read_player,
    read_seed,
    read_threads,
)
from longodds.api.exact import by_formula, count_or_advise
from longodds.api.games import GameName, find_game
from longodds.engines.exact.budget import Budget, worth_counting
from longodds.engines.exact.engine import count
from longodds.engines.exact.formula import Wants
from longodds.engines.simulate.job import Job, Overview
from longodds.engines.vetting import give_notices, why_unrepeatable
from longodds.errors import Refusal
from longodds.inputs import Count
from longodds.model.games import DeckList, Setup
from longodds.reference.purity import has_evident_influence
from longodds.results.result import Result
from longodds.runtime.goals import Goal
from longodds.runtime.run import run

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
    give_notices(setup)
    goal, start, steps = Goal.read(games, None, None), read_seed(seed), read_max_steps(max_steps)
    workers = read_threads(threads)
    policy = one_of(player, "player", PLAYERS) or "best"
    wants = Wants(distribution, explain, approximation=True)
    result: Result | None = by_formula(setup, wants, played, won)
    if overview := setup.game.extra(Overview):
        result = overview.answer(setup, goal.games, start, workers)
    if result is None and worth_counting(setup):
        try:
            result = count(setup, policy, BRIEF, minimize, steps)
        except Refusal:
            result = None
    if result is None and player == "best":
        result = count_or_advise(setup, policy, Budget(), minimize, steps)
    if result is None:
        _refuse_secrets(setup)
        job = Job(setup, read_player(player, setup), steps, minimize=minimize)
        result = run(job, goal, start, workers, SIMULATION_SECONDS)
    return result.with_streak(played, won)


def _refuse_secrets(setup: Setup) -> None:
    """Dice that the author can see get a warning. Those that may be a surprise get no answer."""
    if setup.game.address == setup.game.name:
        return
    cause = why_unrepeatable(setup)
    if cause and not has_evident_influence(setup.game.rule):
        raise Refusal(f"the odds are not the deck's alone, since {cause}. simulate plays it anyway")
