"""`odds`."""

from longodds.commands.arguments import Options, optional, read_max_steps, read_player, read_seed
from longodds.commands.finding import GameName, find_game
from longodds.inputs import Count
from longodds.results.result import Result, read_streak
from longodds.rules.game import DeckList
from longodds.simulation.chunks import MAX_THREADS
from longodds.simulation.goals import Goal
from longodds.simulation.job import Job
from longodds.simulation.run import run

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
    played: Count | None = None,
    won: Count | None = None,
    games: Count | None = None,
    seed: Count | None = None,
    threads: Count | None = None,
    max_steps: Count | None = None,
) -> Result:
    """The best answer to be had within seconds."""
    setup = find_game(game).setup(options, ranks, suits, packs, deck)
    goal, start = Goal.read(games, None, None), read_seed(seed)
    workers = optional(threads, "threads", 1, MAX_THREADS)
    read_streak(played, won)
    job = Job(setup, read_player(player, setup), read_max_steps(max_steps))
    return run(job, goal, start, workers, SIMULATION_SECONDS).with_streak(played, won)
