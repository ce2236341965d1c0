"""Playing deals with a compiled kernel."""

import threading

import numpy as np
from numpy.typing import NDArray

from longodds.compiler.native.batches import LOWEST, MAX_BATCH, WINDOW, Kernel
from longodds.compiler.native.jit import compile_module
from longodds.compiler.native.operations import OUT_OF_MEMORY, OVERFLOW, UNFINISHED
from longodds.compiler.native.workspace import MEGABYTES, Workspace
from longodds.model.deck import Seat
from longodds.model.games import Setup
from longodds.reference.referee import MAX_SCORE, Referee
from longodds.reporting import notice
from longodds.runtime.tally import Tally
from longodds.stopping import Stopped

Words = NDArray[np.int64]
_FEW_DEFERRED = 200  # games for CPython that pass without a notice


class _Loaded:
    def __init__(self, kernel: Kernel) -> None:
        self.kernel, self._entry = kernel, compile_module(kernel.native.module)
        self._scratch = threading.local()

    def run(self, seed: int, start: int, stop: int) -> tuple[int, Words, Words]:
        if not hasattr(self._scratch, "workspace"):
            self._scratch.workspace = Workspace(self.kernel.native.host)
            self._scratch.outcomes = np.empty(MAX_BATCH, np.int64)
        outcomes = self._scratch.outcomes[: stop - start]
        counts = np.zeros((2, WINDOW + 1), np.int64)
        data = self.kernel.data.buffer_info()[0] if self.kernel.data else 0
        addresses = [
            outcomes.ctypes.data,
            counts.ctypes.data,
            self._scratch.workspace.address,
            data,
        ]
        job = np.array([seed, start, len(outcomes), *addresses], np.uint64)
        return self._entry(job.ctypes.data), outcomes, counts


class CompiledDealer:
    """Safe to call from many threads: each has its own scratch memory."""

    parallel = True
    megabytes = MEGABYTES

    def __init__(
        self, backend: str, kernel: Kernel, setup: Setup, player: Seat, max_steps: int
    ) -> None:
        self.backend, self._loaded = backend, _Loaded(kernel)
        self._setup, self._player, self._max_steps = setup, player, max_steps
        self._referees, self._upgrading = threading.local(), threading.Lock()
        self._deferred = 0

    def scores(self, seed: int, start: int, stop: int) -> list[int | None]:
        """Each deal's score, for checks."""
        return [
            self._settle(int(outcome), seed, deal)
            for first in range(start, stop, MAX_BATCH)
            for deal, outcome in enumerate(self.batch(seed, first, stop)[0], first)
        ]

    def play(self, seed: int, start: int, stop: int) -> Tally:
        tally = Tally()
        for first in range(start, stop, MAX_BATCH):
            outcomes, (counts, firsts) = self.batch(seed, first, stop)
            for place in counts[:WINDOW].nonzero()[0].tolist():
                tally.record(place + LOWEST, first + int(firsts[place]), int(counts[place]))
            if counts[WINDOW]:
                self._count_outliers(tally, outcomes, seed, first)
        return tally

    def batch(self, seed: int, start: int, stop: int) -> tuple[Words, Words]:
        """The raw outcomes of at most `MAX_BATCH` deals, and the kernel's counts of them."""
        loaded = self._loaded
        status, outcomes, counts = loaded.run(seed, start, stop)
        if status == OUT_OF_MEMORY and loaded.kernel.collecting:
            with self._upgrading:
                if self._loaded is loaded:
                    self._loaded = _Loaded(loaded.kernel.collecting())
            return self.batch(seed, start, stop)
        if status:
            raise Stopped
        return outcomes, counts

    def _count_outliers(self, tally: Tally, outcomes: Words, seed: int, first: int) -> None:
        deferred = (outcomes < -MAX_SCORE) & (outcomes != UNFINISHED)
        for game in deferred.nonzero()[0].tolist():
            tally.record(self._settle(int(outcomes[game]), seed, first + game), first + game)
        games = (~deferred & ((outcomes < LOWEST) | (outcomes >= LOWEST + WINDOW))).nonzero()[0]
        distinct = np.unique(outcomes[games], return_index=True, return_counts=True)
        for outcome, place, count in zip(*(array.tolist() for array in distinct), strict=True):
            score = None if outcome == UNFINISHED else outcome
            tally.record(score, first + int(games[place]), count)

    def _settle(self, outcome: int, seed: int, deal: int) -> int | None:
        if outcome >= -MAX_SCORE:
            return outcome
        if outcome == UNFINISHED:
            return None
        # CPython raises the rule's own error, or finishes a game that passed a limit of ours.
        if not hasattr(self._referees, "own"):
            self._referees.own = Referee(self._setup, self._max_steps, limits_numbers=True)
        score: int | None = self._referees.own.play_deal(seed, deal, self._player)
        self._deferred += 1
        if self._deferred == _FEW_DEFERRED:
            notice(f"some games run in CPython, far more slowly: {self._cause(outcome)}")
        return score

    def _cause(self, outcome: int) -> str:
        if outcome >= OVERFLOW:
            line = self._loaded.kernel.native.overflow_lines[outcome - OVERFLOW]
            return f"at {line}, a number overflows 64 bits"
        if outcome == OUT_OF_MEMORY:
            return "they need more memory than a compiled game has"
        return "they pass a limit of compiled code (docs/compiling.md lists them)"
