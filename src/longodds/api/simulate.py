"""`simulate`."""

from typing import Any

from longodds.api.arguments import (
    Options,
    one_of,
    read_max_steps,
    read_player,
    read_seed,
    read_threads,
)
from longodds.api.exact import best_strategy
from longodds.api.games import GameName, find_game
from longodds.engines.simulate.job import BACKENDS, Job
from longodds.engines.vetting import give_notices
from longodds.errors import Refusal
from longodds.inputs import Count, FilePath
from longodds.model.games import DeckList
from longodds.results.result import Result, read_streak
from longodds.runtime.goals import Goal
from longodds.runtime.run import run


def simulate(
    game: GameName,
    *,
    games: Count | None = None,
    seed: Count | None = None,
    threads: Count | None = None,
    precision: float | str | None = None,
    seconds: float | str | None = None,
    player: str | None = None,
    minimize: bool = False,
    options: Options | None = None,
    ranks: Count | None = None,
    suits: Count | None = None,
    packs: Count | None = None,
    deck: DeckList | None = None,
    played: Count | None = None,
    won: Count | None = None,
    max_steps: Count | None = None,
    backend: str | None = None,
    checkpoint: FilePath | None = None,
    cluster: Any = None,
    device: str = "cpu",
) -> Result:
    """Play deals 0, 1, 2... of `seed` and count the scores.

    The run ends at the first of `games`, `precision` (the interval's half-width, as 0.001 or "1%")
    and `seconds`, or at Ctrl-C, which gives the result so far. `checkpoint` is a file to save to
    and go on from. `cluster` is a Dask scheduler's address, or a `dask.distributed.Client`.
    """
    if one_of(device, "device", ("cpu", "gpu")) == "gpu":
        raise Refusal("this version of longodds has no GPU back end; the CPU gives the same counts")
    setup = find_game(game).setup(options, ranks, suits, packs, deck)
    give_notices(setup)
    goal = Goal.read(games, precision, seconds)
    read_streak(played, won)
    workers = read_threads(threads)
    policy, steps = read_player(player, setup), read_max_steps(max_steps)
    engine, start = one_of(backend, "backend", BACKENDS), read_seed(seed)
    strategy = best_strategy(setup, minimize, steps) if policy == "best" else None
    job = Job(setup, policy, steps, engine, minimize, strategy)
    return run(job, goal, start, workers, None, checkpoint, cluster).with_streak(played, won)
