"""The one loop that runs chunks of deals, whoever the workers are."""

import os
import time
from collections.abc import Callable, Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from dataclasses import dataclass

from longodds.runtime.goals import Goal
from longodds.runtime.tally import Tally
from longodds.runtime.work import Dealer

Chunk = tuple[Tally, float]  # and the seconds that it took
MAX_THREADS = 1024
_BACKLOG = 64  # finished chunks for each worker that may wait on an earlier one


@dataclass
class Crew:
    """Workers: `submit(seed, start, stop)` gives one of them a chunk."""

    backend: str
    submit: Callable[[int, int, int], Future[Chunk]]
    size: Callable[[], int]
    chunk_seconds: float
    collect: Callable[[Future[Chunk]], Chunk] = lambda future: future.result()


def timed(dealer: Dealer, seed: int, start: int, stop: int) -> Chunk:
    began = time.perf_counter()
    return dealer.play(seed, start, stop), time.perf_counter() - began


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@contextmanager
def thread_crew(dealer: Dealer, threads: int | None) -> Iterator[Crew]:
    size = (threads or cores()) if dealer.parallel else 1
    pool = ThreadPoolExecutor(size)
    try:
        yield Crew(
            dealer.backend, lambda *chunk: pool.submit(timed, dealer, *chunk), lambda: size, 0.05
        )
    finally:
        pool.shutdown(wait=False, cancel_futures=True)


def run_chunks(crew: Crew, seed: int, tally: Tally, goal: Goal) -> Generator[Tally, None, None]:
    """Yield the tally of deals 0 to n for growing n, at least ten times a second.

    Chunks are added in order. So a run that stops early is still a whole range of deals, with no
    lean towards quick games, and a faulty rule is reported at its first faulty deal.
    """
    out: dict[int, Future[Chunk]] = {}  # by first deal
    given, length = tally.games, 1
    try:
        while True:
            yield tally
            workers = crew.size()
            running = [future for future in out.values() if not future.done()]
            while len(running) < 2 * workers and len(out) < _BACKLOG * workers:
                # The last chunks shrink, so that the workers finish together.
                share = max(((goal.games or 2**62) - given) // (2 * workers), length // 16, 1)
                stop = min(given + min(length, share), goal.next_stop(given))
                if stop <= given:
                    break
                out[given] = crew.submit(seed, given, stop)
                running.append(out[given])
                given = stop
            if tally.games in out and not out[tally.games].done():
                wait(running, 0.1, FIRST_COMPLETED)
            while tally.games in out and out[tally.games].done():
                part, seconds = crew.collect(out.pop(tally.games))
                fitting = int(part.games * crew.chunk_seconds / max(seconds, 1e-6))
                length = max(1, min(fitting, max(length, 32 * part.games)))
                tally = tally + part
                if tally.games in out and out[tally.games].done():
                    yield tally
    finally:
        for future in out.values():
            future.cancel()
