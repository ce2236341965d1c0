"""A crew made of a Dask cluster's workers."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Future
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import Any

from longodds.errors import LongoddsError, Refusal
from longodds.reference.parcels import pack, unpack
from longodds.reporting import Silence, listening, notice
from longodds.runtime.chunks import Chunk, Crew, timed
from longodds.runtime.work import Dealer, Work

CONNECT_SECONDS = 5
WORKER_WAIT_SECONDS = 60
TASKS_A_SECOND = 200  # chunks grow with the cluster, so that the scheduler sees no more than this
_building = threading.Lock()


@contextmanager
def cluster_crew(cluster: Any, work: Work, backend: str) -> Iterator[Crew]:
    """`cluster` is a scheduler's address, or a `dask.distributed.Client`, which is left open."""
    try:
        import distributed
    except ImportError:
        raise Refusal(
            "a cluster needs Dask: install longodds with its extra, longodds[cluster]"
        ) from None

    with ExitStack() as stack:
        client = cluster
        try:
            if not isinstance(cluster, distributed.Client):
                client = distributed.Client(cluster, timeout=CONNECT_SECONDS, set_as_default=False)
                stack.callback(client.close, timeout=2)
        except (OSError, ValueError, TypeError) as error:
            raise Refusal(f"cannot reach a Dask scheduler at {cluster}: {error}") from None
        try:
            yield _crew(client, work, backend)
        except (CancelledError, OSError, distributed.KilledWorker) as error:
            raise Refusal(f"lost the cluster: {type(error).__name__}: {error}") from None


def _crew(client: Any, work: Work, backend: str) -> Crew:
    versions, task = _portable_functions()
    ours, parcel = versions(), pack(work, work.setup.game.rule)
    if not client.nthreads():
        notice("waiting for a worker to join the cluster")
        client.wait_for_workers(1, timeout=WORKER_WAIT_SECONDS)
    for worker, theirs in client.run(versions).items():
        if theirs != ours:
            raise _mismatch(worker, theirs, ours)
    executor = client.get_executor(pure=False)
    threads, counted_at = 1, 0.0

    def size() -> int:
        nonlocal threads, counted_at
        if time.monotonic() - counted_at > 1:
            threads, counted_at = sum(client.nthreads().values()) or 1, time.monotonic()
            crew.chunk_seconds = max(0.5, threads / TASKS_A_SECOND)
        return threads

    def submit(*deals: int) -> Future[Chunk]:
        future: Future[Chunk] = executor.submit(task, ours, parcel, *deals)
        return future

    def collect(future: Future[Chunk]) -> Chunk:
        answer: Any = future.result()
        if isinstance(answer, str):
            raise _mismatch("that joined", answer, ours)
        if isinstance(answer, LongoddsError):
            raise answer
        chunk: Chunk = answer
        return chunk

    crew = Crew(backend, submit, size, 0.5, collect)
    return crew


def _mismatch(worker: str, theirs: str, ours: str) -> Refusal:
    return Refusal(f"the worker {worker} has {theirs}, but this machine has {ours}")


def _portable_functions() -> tuple[Callable[[], str], Callable[..., Any]]:
    """Nested, so that they travel by value and can answer from a worker that lacks this version."""

    def versions() -> str:
        import importlib

        try:
            package = f"longodds version {importlib.import_module('longodds').__version__}"
        except (ImportError, AttributeError):
            package = "no longodds"
        return f"{package} on Python {sys.version_info.major}.{sys.version_info.minor}"

    def play_chunk(expected: str, parcel: bytes, *deals: int) -> Any:
        if versions() != expected:
            return versions()
        from longodds.runtime.cluster import play_parcel

        return play_parcel(parcel, *deals)

    return versions, play_chunk


def play_parcel(parcel: bytes, seed: int, start: int, stop: int) -> Chunk | LongoddsError:
    """On a worker."""
    try:
        with _building:
            dealer, turn = _dealer_for(parcel)
        with ExitStack() as stack:
            if not dealer.parallel:
                stack.enter_context(turn)
            return timed(dealer, seed, start, stop)
    except LongoddsError as error:
        return error


@lru_cache(maxsize=4)
def _dealer_for(parcel: bytes) -> tuple[Dealer, threading.Lock]:
    with listening(Silence()):
        return unpack(parcel).dealer(), threading.Lock()
