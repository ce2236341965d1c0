"""`solve`."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from longodds.api.arguments import Options, optional, read_max_steps, read_seed, read_threads
from longodds.api.deals import Table, read_tables
from longodds.api.games import GameName, find_game
from longodds.engines.solve.job import Solving
from longodds.engines.solve.solutions import Solutions
from longodds.engines.solve.solver import DEFAULT_MEGABYTES, Limits, Solver, TunedSolver
from longodds.engines.vetting import give_notices
from longodds.errors import BadInput
from longodds.inputs import Count, FilePath, whole
from longodds.model.games import DeckList
from longodds.model.staged import Staged
from longodds.reporting import progress
from longodds.results.result import Result, read_streak
from longodds.runtime.goals import Goal
from longodds.runtime.run import run
from longodds.stopping import interruptible

MAX_MEGABYTES = 30_000


def solve(
    game: GameName,
    *,
    games: Count | None = None,
    seed: Count | None = None,
    deal: Count | None = None,
    cards: str | Iterable[object] | None = None,
    file: FilePath | None = None,
    options: Options | None = None,
    ranks: Count | None = None,
    suits: Count | None = None,
    packs: Count | None = None,
    deck: DeckList | None = None,
    jokers: Count | None = None,
    minimize: bool = False,
    max_positions: Count | None = None,
    max_memory: Count = DEFAULT_MEGABYTES,
    max_steps: Count | None = None,
    threads: Count | None = None,
    precision: float | str | None = None,
    seconds: float | str | None = None,
    checkpoint: FilePath | None = None,
    cluster: Any = None,
    played: Count | None = None,
    won: Count | None = None,
) -> Result | Solutions:
    """Open play: could the game be won by someone who knew the whole deal?

    With `games`, `precision` or `seconds`, a `Result` for the share of deals. Otherwise
    `Solutions` for deal `deal` of `seed`, typed `cards`, or the deals in `file`. Each deal may
    take `max_positions` positions and `max_memory` megabytes before it is called undecided.
    """
    found = find_game(game)
    setup = found.setup(
        {**found.variants.solving, **(options or {})}, ranks, suits, packs, deck, jokers
    )
    give_notices(setup)
    positions = optional(max_positions, "max_positions", 1, 10**12)
    limits = Limits(
        positions, whole(max_memory, "max_memory", 1, MAX_MEGABYTES), read_max_steps(max_steps)
    )
    work, goal = Solving(setup, limits, minimize), Goal.read(games, precision, seconds)
    given = [source for source in (deal, cards, file) if source is not None]
    if goal != Goal():
        if given:
            raise BadInput("solve takes either a number of games or particular deals, not both")
        read_streak(played, won)
        workers = read_threads(threads)
        return run(work, goal, read_seed(seed), workers, None, checkpoint, cluster).with_streak(
            played, won
        )
    if any(argument is not None for argument in (checkpoint, cluster, played, won)):
        raise BadInput(
            "checkpoint, cluster, played and won need games, the number of deals to solve"
        )

    return _solve_each(work, read_tables(setup, seed, deal, cards, file))


def _solve_each(work: Solving, tables: list[Table]) -> Solutions:
    solvers: dict[int | None, Solver] = {}  # one is compiled for each size of deck
    solutions = []
    for done, (seed, deal, order) in enumerate(tables):
        if len(tables) > 1:
            progress(f"deal {done + 1} of {len(tables)}", done, len(tables))
        size = len(order) if order else None
        if size not in solvers:
            solvers[size] = replace(work, size=size).dealer()
        solution = interruptible(partial(solvers[size].solve, seed, deal or 0, order))
        typed = order.text if isinstance(order, Staged) else ", ".join(map(str, order or ()))
        solutions.append(replace(solution, _cards=typed or None))
    seed, deal, order = tables[0]
    if order is None:
        return Solutions(setup=work.setup, deals=solutions, seed=seed, deal=deal)
    # A rule may shuffle typed cards again, by the seed. A tuned solver never does.
    shuffle_seed = None if work.setup.game.extra(TunedSolver) else seed
    return Solutions(setup=work.setup, deals=solutions, seed=shuffle_seed)
