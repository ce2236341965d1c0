"""`solve`."""

from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from typing import Any

from longodds.api.arguments import Options, optional, read_max_steps, read_seed, read_threads
from longodds.api.deals import read_table
from longodds.api.games import GameName, find_game
from longodds.engines.solve.job import Solving
from longodds.engines.solve.solutions import Solutions
from longodds.engines.solve.solver import DEFAULT_MEGABYTES, Limits
from longodds.errors import BadInput
from longodds.inputs import Count, FilePath, read_text, whole
from longodds.model.games import DeckList
from longodds.model.layouts import FixedLayout
from longodds.model.spelling import typed_text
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
    setup = found.setup({**found.variants.solving, **(options or {})}, ranks, suits, packs, deck)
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

    layout = found.extra(FixedLayout)
    if layout and layout.read and len(given) == 1 and deal is None:
        orders = layout.read(typed_text(cards or "") if file is None else read_text(file), setup)
        solver, solutions = work.dealer(), []
        for done, one in enumerate(orders):
            progress(f"deal {done + 1} of {len(orders)}", done, len(orders))
            solutions.append(interruptible(partial(solver.solve, 0, 0, one)))
        return Solutions(setup=setup, deals=solutions)
    start, number, order = read_table(setup, seed, deal, cards, file)
    solver = replace(work, size=len(order) if order else None).dealer()
    solution = interruptible(partial(solver.solve, start, number or 0, order))
    typed = ", ".join(map(str, order)) if order else None
    return Solutions(setup=setup, deals=[solution], seed=start, deal=number, _cards=typed)
