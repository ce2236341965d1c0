"""Playing deals with a compiled kernel."""

import threading
from functools import cache

import numpy as np
from numpy.typing import NDArray

from longodds.compiler.native.batches import LOWEST, MAX_BATCH, SCRATCH_WORDS, WINDOW, Kernel
from longodds.compiler.native.jit import compile_module
from longodds.compiler.native.machine import FAULT, OVERFLOW, UNFINISHED
from longodds.errors import RuleError
from longodds.model.deck import Seat
from longodds.model.games import Setup
from longodds.model.source import Line
from longodds.reference.referee import MAX_SCORE, Referee, deal_name
from longodds.runtime.tally import Tally

Words = NDArray[np.int64]


def overflow_error(line: Line, deal: object) -> RuleError:
    return RuleError(
        f"{line}, in {deal}: a number overflows 64 bits. "
        "Keep it smaller, or run it slowly with --backend python"
    )


class CompiledDealer:
    """Safe to call from many threads: each has its own scratch memory."""

    parallel = True
    megabytes = SCRATCH_WORDS * 8 >> 20

    def __init__(
        self, backend: str, kernel: Kernel, setup: Setup, player: Seat, max_steps: int
    ) -> None:
        self.backend = backend
        self._entry, self._overflow_lines = compile_module(kernel.module), kernel.overflow_lines
        self._setup, self._player, self._max_steps = setup, player, max_steps
        self._scratch = threading.local()
        frugal, self._data = kernel.frugal, kernel.data
        self._frugal = cache(lambda: compile_module(frugal().module)) if frugal else None

    def scores(self, seed: int, start: int, stop: int) -> list[int | None]:
        """Each deal's score, for checks."""
        return [
            self._settle(int(outcome), seed, deal)
            for first in range(start, stop, MAX_BATCH)
            for deal, outcome in enumerate(self._batch(seed, first, stop)[0], first)
        ]

    def play(self, seed: int, start: int, stop: int) -> Tally:
        tally = Tally()
        for first in range(start, stop, MAX_BATCH):
            outcomes, (counts, firsts) = self._batch(seed, first, stop)
            for place in counts[:WINDOW].nonzero()[0].tolist():
                tally.record(place + LOWEST, first + int(firsts[place]), int(counts[place]))
            if counts[WINDOW]:
                self._count_strays(tally, outcomes, seed, first)
        return tally

    def _batch(self, seed: int, start: int, stop: int) -> tuple[Words, Words]:
        if not hasattr(self._scratch, "heap"):
            self._scratch.heap = np.empty(SCRATCH_WORDS, np.int64)
            self._scratch.outcomes = np.empty(MAX_BATCH, np.int64)
        outcomes = self._scratch.outcomes[: stop - start]
        counts = np.zeros((2, WINDOW + 1), np.int64)
        addresses = [array.ctypes.data for array in (outcomes, counts, self._scratch.heap)]
        addresses.append(self._data.buffer_info()[0] if self._data else 0)
        job = np.array([seed, start, len(outcomes), *addresses], np.uint64)
        entry = self._entry
        entry(job.ctypes.data)
        if self._frugal and counts[0, WINDOW] and (outcomes == FAULT).any():
            # Perhaps a long game filled the heap. The frugal form is compiled only now.
            self._entry = self._frugal()
            if self._entry is not entry:
                return self._batch(seed, start, stop)
        return outcomes, counts

    def _count_strays(self, tally: Tally, outcomes: Words, seed: int, first: int) -> None:
        faulty = (outcomes < -MAX_SCORE) & (outcomes != UNFINISHED)
        for game in faulty.nonzero()[0].tolist():
            tally.record(self._settle(int(outcomes[game]), seed, first + game), first + game)
        games = (~faulty & ((outcomes < LOWEST) | (outcomes >= LOWEST + WINDOW))).nonzero()[0]
        distinct = np.unique(outcomes[games], return_index=True, return_counts=True)
        for outcome, place, count in zip(*(array.tolist() for array in distinct), strict=True):
            tally.record(
                None if outcome == UNFINISHED else outcome, first + int(games[place]), count
            )

    def _settle(self, outcome: int, seed: int, deal: int) -> int | None:
        if outcome >= -MAX_SCORE:
            return outcome
        if outcome == UNFINISHED:
            return None
        if outcome != FAULT:
            raise overflow_error(self._overflow_lines[outcome - OVERFLOW], deal_name(seed, deal))
        # CPython raises the rule's own error, or finishes a game that outgrew the scratch memory.
        if not hasattr(self._scratch, "referee"):
            self._scratch.referee = Referee(self._setup, self._max_steps)
        score: int | None = self._scratch.referee.play_deal(seed, deal, self._player)
        return score
