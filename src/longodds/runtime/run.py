"""Running some work until its goal is reached or Ctrl-C is pressed."""

import secrets
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from functools import partial
from typing import Any

from longodds.errors import Refusal
from longodds.inputs import FilePath
from longodds.model.outcomes import ROUNDING
from longodds.reporting import notice, progress, so_far
from longodds.results.quantities import Estimate
from longodds.results.sampled import SampledResult
from longodds.runtime.checkpoint import open_checkpoint
from longodds.runtime.chunks import run_chunks
from longodds.runtime.cluster import cluster_workers
from longodds.runtime.goals import Goal
from longodds.runtime.processes import process_workers
from longodds.runtime.tally import Tally
from longodds.runtime.threads import thread_workers, wide_worker
from longodds.runtime.work import WideDealer, Work

DEFAULT_GAMES = {"gpu": 100_000_000, "vector": 10_000_000, "compiled": 1_000_000, "python": 20_000}
FIRST_GAME_SECONDS = 10  # where the time limit is ours and not the user's


def fresh_seed() -> int:
    return secrets.randbelow(10**9)


def run(
    work: Work,
    goal: Goal,
    seed: int | None,
    threads: int | None,
    patience: float | None = None,
    checkpoint: FilePath | None = None,
    cluster: Any = None,
) -> SampledResult:
    """With no goal, play the back end's default number of games, for at most `patience` seconds."""
    with ExitStack() as stack:
        store = (
            None
            if checkpoint is None
            else stack.enter_context(open_checkpoint(checkpoint, work.setup.game, work.identity()))
        )
        stored = store.resume(seed) if store else None
        start, tally = stored or (fresh_seed() if seed is None else seed, Tally())
        resumed, stopped = tally.games, None
        if goal.games is not None and goal.is_ours:
            goal = replace(goal, games=max(goal.games, resumed))
        if goal.games is not None and goal.games < resumed:
            raise Refusal(
                f"{checkpoint} already holds {resumed:,} games; ask for that many or more"
            )
        dealer = work.dealer()
        if cluster is not None:
            workers = stack.enter_context(cluster_workers(cluster, work))
        elif isinstance(dealer, WideDealer):
            workers = stack.enter_context(wide_worker(dealer))
        elif dealer.parallel:
            workers = stack.enter_context(thread_workers(dealer, threads))
        else:
            workers = stack.enter_context(process_workers(work, dealer, threads))
        if goal == Goal():
            games = max(DEFAULT_GAMES[dealer.backend if dealer.parallel else "python"], resumed)
            goal = Goal(games, patience, first_game_seconds=FIRST_GAME_SECONDS)
        if store and not stored:
            store.save(start, tally)
        began = time.monotonic()
        try:
            with closing(run_chunks(workers, start, tally, goal)) as tallies:
                for tally in tallies:
                    seconds = time.monotonic() - began
                    if stopped := goal.reached(tally, seconds, partial(_watched, work, start)):
                        break
                    if store:
                        store.keep_up(start, tally)
                    if tally.games:
                        _report(goal, tally, seconds)
                        so_far(partial(work.result, start, tally, "interrupt"))
        except KeyboardInterrupt:
            if not tally.games:
                raise
        finally:
            if store and tally.games > resumed:
                store.keep_up(start, tally, now=True)
    if stopped == "games" and goal.half_width:
        stopped = "limit"  # the interval was watched all the way, so it must be an anytime one
    result = work.result(start, tally, stopped or "interrupt")
    if any(one.has_rounded for one in (tally, *tally.rows)):
        notice(ROUNDING)
    return replace(result, backend=dealer.backend, resumed_games=resumed if store else None)


def _watched(work: Work, seed: int, tally: Tally) -> Estimate | None:
    """The estimate that a precision is judged on. It leaves out the width that unfinished games
    add, which more games cannot shrink."""
    result = work.result(seed, replace(tally, unfinished=0), "precision")
    quantity = result.probability or result.mean
    if quantity is None and result.counts:  # names, none of which wins
        quantity = result.chance_of(result.best_first[0])
    return quantity if isinstance(quantity, Estimate) else None


def _report(goal: Goal, tally: Tally, seconds: float) -> None:
    shares = [tally.games / goal.games] if goal.games else []
    shares += [seconds / goal.seconds] if goal.seconds else []
    progress(f"{goal.counting}: {tally.games:,}", max(shares, default=0), 1 if shares else None)
