"""Running a job until its goal is reached or Ctrl-C is pressed."""

import secrets
import time
from contextlib import closing
from dataclasses import replace
from functools import partial

from longodds.reporting import progress, so_far
from longodds.results.quantities import Estimate
from longodds.results.result import Result
from longodds.simulation.chunks import run_chunks, thread_crew
from longodds.simulation.goals import Goal
from longodds.simulation.job import Job
from longodds.simulation.tally import Tally

DEFAULT_GAMES = {"vector": 10_000_000, "compiled": 1_000_000, "python": 20_000}


def fresh_seed() -> int:
    return secrets.randbelow(10**9)


def run(
    job: Job, goal: Goal, seed: int | None, threads: int | None, patience: float | None = None
) -> Result:
    """With no goal, play the back end's default number of games, for at most `patience` seconds."""
    seed = fresh_seed() if seed is None else seed
    tally, stopped = Tally(), None

    def target(tally: Tally) -> Estimate | None:
        # Unfinished games widen the interval by an amount that more games cannot shrink.
        result = job.result(seed, replace(tally, unfinished=0), "precision")
        quantity = result.probability or result.mean
        return quantity if isinstance(quantity, Estimate) else None

    with thread_crew(job.dealer(), threads) as crew:
        if goal == Goal():
            goal = Goal(DEFAULT_GAMES[crew.backend], patience)
        began = time.monotonic()
        try:
            with closing(run_chunks(crew, seed, tally, goal)) as tallies:
                for tally in tallies:
                    seconds = time.monotonic() - began
                    if stopped := goal.reached(tally, seconds, target):
                        break
                    if tally.games:
                        _report(goal, tally, seconds)
                        so_far(partial(job.result, seed, tally, "interrupt"))
        except KeyboardInterrupt:
            if not tally.games:
                raise
    if stopped == "games" and goal.half_width:
        stopped = "limit"  # the interval has been watched all the way, so it must be an anytime one
    return replace(job.result(seed, tally, stopped or "interrupt"), backend=crew.backend)


def _report(goal: Goal, tally: Tally, seconds: float) -> None:
    shares = [tally.games / goal.games] if goal.games else []
    shares += [seconds / goal.seconds] if goal.seconds else []
    progress(f"{tally.games:,} games", max(shares, default=0), 1 if shares else None)
