"""Holds the one loop that hands out chunks of deals and adds up their tallies."""

import time
from collections.abc import Callable, Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import dataclass

from longodds.runtime.goals import Goal
from longodds.runtime.tally import Tally
from longodds.runtime.work import Runner
from longodds.stopping import POLL_SECONDS

Chunk = tuple[Tally, float]  # The number is the seconds that the deals took to play.
_SCORES_A_CHUNK, _MOST_STRETCH = 1000, 16
_BACKLOG = 64  # For each worker, this many finished chunks may wait on an earlier one.


@dataclass(frozen=True)
class Workers:
    """`Workers` is what the chunk loop needs from threads, processes or a cluster.

    `submit` takes a seed, a first deal and a deal to stop before. `size` returns how many chunks
    can be played at once, and `chunk_seconds` how long each should last. A chunk has at least
    `shortest` deals, unless the run ends sooner. Whoever makes the workers stops them when the run
    ends.
    """

    submit: Callable[[int, int, int], Future[Chunk]]
    size: Callable[[], int]
    chunk_seconds: Callable[[], float]
    shortest: int = 1


def timed(runner: Runner, seed: int, start: int, stop: int) -> Chunk:
    """Plays deals `start` to `stop - 1`, and returns their tally with the seconds that it took."""
    began = time.perf_counter()
    return runner.play(seed, start, stop), time.perf_counter() - began


def _stretch(part: Tally) -> float:
    """Returns how many times longer than usual a chunk should last.

    Each different score costs Python some time in every chunk, however many games share it.
    """
    scores = sum(one.different for one in (part, *part.measures.values()))
    return min(1 + scores / _SCORES_A_CHUNK, _MOST_STRETCH)


def run_chunks(
    workers: Workers, seed: int, tally: Tally, goal: Goal
) -> Generator[Tally, None, None]:
    """Yields the tally of deals 0 to n for growing n, at least ten times a second.

    Chunks are added in order. So a run that stops early is still a whole range of deals, with no
    lean towards quick games, and a faulty rule is reported at its first faulty deal.
    """
    out: dict[int, Future[Chunk]] = {}  # The key is a chunk's first deal.
    given, length = tally.games, 1
    try:
        while True:
            yield tally
            size = workers.size()
            running = [future for future in out.values() if not future.done()]
            while len(running) < 2 * size and len(out) < _BACKLOG * size:
                # The last chunks shrink, so that the workers finish together.
                share = max(((goal.games or 2**62) - given) // (2 * size), length // 16, 1)
                deals = max(min(length, share), workers.shortest)
                stop = min(given + deals, goal.next_stop(given))
                if stop <= given:
                    break
                out[given] = workers.submit(seed, given, stop)
                running.append(out[given])
                given = stop
            if tally.games in out and not out[tally.games].done():
                wait(running, POLL_SECONDS, FIRST_COMPLETED)
            while tally.games in out and out[tally.games].done():
                part, seconds = out.pop(tally.games).result()
                fitting = int(
                    part.games * workers.chunk_seconds() * _stretch(part) / max(seconds, 1e-6)
                )
                length = max(1, min(fitting, max(length, 32 * part.games)))
                tally = tally + part
                if tally.games in out and out[tally.games].done():
                    yield tally
    finally:
        for future in out.values():
            future.cancel()
