"""Defines `solve`, which searches deals with every card known."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import count
from typing import Any

from longodds.api.arguments import (
    Options,
    keeps_to_seconds,
    optional,
)
from longodds.api.deals import DealArguments, DealSource
from longodds.api.games import GameName, find_game
from longodds.api.question import read_question, read_sampling, with_shared_arguments
from longodds.engines.solve.in_progress import InProgress
from longodds.engines.solve.job import SolveJob
from longodds.engines.solve.solutions import Solution, Solutions
from longodds.engines.solve.solver import DEFAULT_MEGABYTES, Limits, Solver, TunedSolver
from longodds.engines.vetting import give_notices
from longodds.errors import BadInput, blaming
from longodds.inputs import Count, FilePath
from longodds.model.games import DeckList, Groups
from longodds.model.layouts.spread import Spread
from longodds.model.scripts import TypedDeal
from longodds.model.spelling import read_games
from longodds.quotas import cores
from longodds.reporting import progress
from longodds.results.result import Result, read_streak
from longodds.runtime.all_cores import on_all_cores
from longodds.runtime.goals import Goal
from longodds.runtime.threads import fitting_in_memory
from longodds.stopping import current_flag, interruptible

MAX_MEGABYTES = 30_000
_PROGRAM_MEGABYTES = 180  # Python and the compiler take this much, beside the searches.


@keeps_to_seconds
@with_shared_arguments
def solve(
    game: GameName,
    *,
    games: Count | None = None,
    seed: Count | None = None,
    deal: Count | None = None,
    cards: str | Iterable[object] | None = None,
    file: FilePath | None = None,
    microsoft: Count | range | None = None,
    options: Options | None = None,
    ranks: Count | None = None,
    suits: Count | None = None,
    packs: Count | None = None,
    deck: DeckList | None = None,
    jokers: Count | None = None,
    group: Groups | None = None,
    minimize: bool = False,
    max_positions: Count | None = None,
    max_memory: Count | None = None,
    max_steps: Count | None = None,
    threads: Count | None = None,
    precision: float | str | None = None,
    seconds: float | str | None = None,
    checkpoint: FilePath | None = None,
    cluster: Any = None,
    played: Count | None = None,
    won: Count | None = None,
) -> Result | Solutions:
    """Finds whether a deal could be won by someone who knew all of its cards and rolls.

    That is called open play. With `games`, `precision` or `seconds`, the answer is the share of
    deals that can be won. Otherwise it is for the particular deals that one of `deal`, `cards`,
    `file` and `microsoft` gives, or else for deal 0. For a game that names no win, the solver finds
    the best score.

    Args:
        ...: Those not listed here are described in `longodds.api.question`.
        games: This is the number of numbered deals to solve.
        cards: This lists the cards of a deal, first drawn first, or gives its layout as labelled
            piles. Klondike and FreeCell may also be given as a game in progress, and in Klondike
            "??" stands for a card that has not been seen.
        microsoft: This is the number of one of Microsoft's FreeCell deals, or a range of them such
            as "1..1000".
        max_positions: A deal is undecided once its search has visited this many positions. The
            default is about ten seconds' worth.
        max_memory: This is the number of megabytes that the whole call may use, and a deal that
            fills them is undecided. One thread is then used, unless `threads` asks for more. By
            default each thread may use 1,000 megabytes.

    Returns:
        For a share of deals, or of the arrangements of unseen cards, the answer is a `Result`. For
        particular deals, it has `deals`, each with a `verdict` of "won", "lost" or "undecided", the
        best `score` found, and the `moves` that reach it.

    Raises:
        BadInput: An argument makes no sense, or a typed position is impossible.
        RuleError: The rule failed on some line of play.
        Refusal: The game cannot be solved, as when its games do not repeat.
    """
    found = find_game(game)
    setup = found.setup(
        {**found.variants.solving, **(options or {})}, ranks, suits, packs, deck, jokers, group
    )
    give_notices(setup)
    positions = optional(max_positions, "max_positions", 1, 10**12)
    total = optional(max_memory, "max_memory", 1, MAX_MEGABYTES)
    question = read_question(setup, minimize=minimize, max_steps=max_steps).question
    sampling = read_sampling(
        games=games,
        precision=precision,
        seconds=seconds,
        seed=seed,
        threads=threads,
        checkpoint=checkpoint,
        cluster=cluster,
    )
    limits, goal = Limits(positions, DEFAULT_MEGABYTES), sampling.goal
    if total is not None:
        # One search at a time gets it all, so that no verdict depends on the machine's cores.
        workers = sampling.threads or 1
        sampling = replace(sampling, threads=workers)
        room = max(total - _PROGRAM_MEGABYTES, total // 4)
        limits = replace(limits, megabytes=max(room // (1 if goal == Goal() else workers), 1))
    work = SolveJob(question, limits, total_megabytes=total)
    dealt, in_progress = DealArguments(seed, deal, cards, file, microsoft), found.extra(InProgress)
    if goal != Goal() and not dealt.sources:
        read_streak(played, won)
        return sampling.run(work).with_streak(played, won)
    if any(argument is not None for argument in (checkpoint, cluster, played, won)):
        raise BadInput(
            "checkpoint, cluster, played and won need games, the number of deals to solve"
            if not dealt.sources
            else "checkpoint, cluster, played and won need games, not a particular deal or position"
        )
    deals: Sequence[DealSource | Spread] = []
    if in_progress and dealt.text is not None:
        with blaming("cards"):
            typed = read_games(dealt.text, setup, in_progress.roles)
        start = sampling.seed
        for one in typed:
            if isinstance(one, Spread) and one.unseen and in_progress.share:
                if len(typed) > 1:
                    raise BadInput("give a position with unseen cards on its own")
                return in_progress.share(setup, one, limits, goal, start, sampling.threads)
        deals = [
            one if isinstance(one, Spread) else DealSource(start or 0, None, one) for one in typed
        ]
    if goal != Goal():
        raise BadInput("solve takes either a number of games or particular deals, not both")
    threads = 1 if total else sampling.threads
    return _solve_each(work, deals or dealt.deals(setup), threads)


def _solve_each(
    work: SolveJob, deals: Sequence[DealSource | Spread], threads: int | None
) -> Solutions:
    @cache
    def solver(size: int | None) -> Solver:
        """Returns the solver for a deck of this size, since each size is compiled apart."""
        return replace(work, size=size).runner()

    @cache
    def position_solver() -> Callable[[Spread], Solution]:
        in_progress = work.setup.game.extra(InProgress)
        assert in_progress
        return in_progress.solver(work.question, work.limits)

    def solve_one(source: DealSource | Spread) -> Solution:
        if isinstance(source, Spread):
            return replace(position_solver()(source), _is_in_progress=True)
        seed, deal, order, microsoft = source
        found = solver(len(order or ()) or None).solve(seed, deal or 0, order)
        typed = order.text if isinstance(order, TypedDeal) else ", ".join(map(str, order or ()))
        return replace(found, microsoft=microsoft, _cards=typed or None)

    def report() -> None:
        current_flag().check()
        if len(deals) > 1:
            progress(
                f"deals solved: {(done := next(solved)):,} of {len(deals):,}", done, len(deals)
            )

    solved = count(1)
    sizes = {len(one.order or ()) or None for one in deals if isinstance(one, DealSource)}
    is_shared = len(deals) > 1 and not any(isinstance(one, Spread) for one in deals)
    if is_shared and all(one.parallel for one in [*map(solver, sizes)]):
        threads = fitting_in_memory(min(threads or cores(), len(deals)), work.limits.megabytes)
    else:
        threads = 1
    tasks = [partial(solve_one, source) for source in deals]
    solutions = interruptible(partial(on_all_cores, tasks, report, threads))
    first = deals[0]
    # A rule may shuffle typed cards again, by the seed. A tuned solver never does.
    if isinstance(first, Spread) or (first.order and work.setup.game.extra(TunedSolver)):
        return Solutions(setup=work.setup, deals=solutions)
    return Solutions(setup=work.setup, deals=solutions, seed=first.seed, deal=first.deal)
