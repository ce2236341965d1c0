"""Plays numbered deals with a compiled kernel, and hands to CPython any that it cannot finish."""

import threading
from collections import defaultdict
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from longodds.compiler.kernels.games import (
    DEFERRED,
    NOT_COUNTED,
    OBSTACLE,
    OUT_OF_MEMORY,
    UNFINISHED,
)
from longodds.compiler.llvm.jit import compile_module
from longodds.compiler.native import reports
from longodds.compiler.native.batches import LOWEST, MAX_BATCH, WINDOW, BatchKernel
from longodds.compiler.native.reports import FloatReports, Report
from longodds.compiler.native.workspace import MEGABYTES, Workspace
from longodds.model.games import Setup
from longodds.model.misplays import Misplay
from longodds.model.outcomes import (
    LEFT_OUT,
    MAX_MEASURES,
    MAX_SCORE,
    Outcome,
    first_value,
    measures_of,
    read_reports,
)
from longodds.model.players import Seat
from longodds.reference.referee import Referee
from longodds.reporting import notice
from longodds.runtime.float_counts import SMALL_FLOAT, FloatCounts
from longodds.runtime.listed import Cell, Column, Listed
from longodds.runtime.tally import Tally
from longodds.stopping import Stopped

Words = NDArray[np.int64]
_FEW_DEFERRED = 200  # A notice is given once this many games have gone to CPython.


class Played(NamedTuple):
    """`Played` is a batch as the kernel leaves it.

    Attributes:
        outcomes: Each game's score, or a code, or the number of its report's entry.
        counts: The count of each score in the kernel's window, and the first game that had it.
        entries: Each distinct report, with its count and its first game.
        floats: The reports that were taken out of the entries to be counted in bulk, if any were.
        log: Otherwise, the numbers of the entries that each game reported in turn.
    """

    outcomes: Words
    counts: Words
    entries: list[tuple[Report, int, int]]
    floats: list[FloatReports]
    log: NDArray[np.int32]


def is_deferred(outcome: int) -> bool:
    """Returns whether this code says that a game must be played again in CPython."""
    return DEFERRED <= outcome < -MAX_SCORE


def settled(outcome: int) -> Outcome | None:
    """Returns the outcome of a game that is not deferred, or None if it is unfinished."""
    return None if outcome == UNFINISHED else LEFT_OUT if outcome == NOT_COUNTED else outcome


def _are_deferred(outcomes: Words) -> NDArray[np.bool_]:
    return (outcomes >= DEFERRED) & (outcomes < -MAX_SCORE)


def _score_column(scores: Words) -> Column:
    low, high = int(scores.min()), int(scores.max())
    if high - low > WINDOW:
        distinct, places = np.unique(scores, return_inverse=True)
        return Column(distinct.tolist(), places.astype(np.int32))
    return Column([*range(low, high + 1)], (scores - low).astype(np.int32))


def _reported_columns(played: Played) -> dict[str, Column]:
    """Returns each measure of the games that ended in native code."""
    cells: dict[str, list[Cell]] = {}
    measures, places = np.zeros((2, len(played.entries)), np.int32)
    numbers: dict[str, int] = {}
    for entry, ((name, value, divisor), games, _) in enumerate(played.entries):
        if games:
            own = cells.setdefault(name, [])
            measures[entry], places[entry] = numbers.setdefault(name, len(numbers)), len(own)
            own.append(
                value
                if isinstance(value, float)
                else first_value(read_reports([(name, value, divisor)]))
            )
    logged = measures[played.log]
    return {
        name: Column(cells[name], places[played.log[logged == at]]) for name, at in numbers.items()
    }


class _Loaded:
    """A `_Loaded` kernel has been compiled, and keeps scratch memory for each thread."""

    def __init__(self, kernel: BatchKernel) -> None:
        self.kernel, self._entry = kernel, compile_module(kernel.native.module)
        self._scratch = threading.local()

    def run(self, seed: int, start: int, stop: int, in_bulk: bool) -> Played | int:
        """Plays a batch.

        If it was stopped or ran out of memory, returns that error code instead.
        """
        native = self.kernel.native
        if not hasattr(self._scratch, "workspace"):
            self._scratch.workspace = Workspace(native.host, native.givens)
            self._scratch.outcomes = np.empty(MAX_BATCH, np.int64)
        outcomes = self._scratch.outcomes[: stop - start]
        counts = np.zeros((2, WINDOW + 1), np.int64)
        words = np.zeros(reports.WORDS * self.kernel.reports, np.int64)
        log = np.empty(0, np.int32)
        if self.kernel.reports and not in_bulk:
            log = np.empty(len(outcomes) * MAX_MEASURES, np.int32)
            words[reports.LOG] = log.ctypes.data
        data = self.kernel.data.buffer_info()[0] if self.kernel.data else 0
        addresses = [outcomes.ctypes.data, counts.ctypes.data, self._scratch.workspace.address]
        job = np.array([seed, start, len(outcomes), *addresses, data, words.ctypes.data], np.uint64)
        unplayed = self._entry(job.ctypes.data)
        if unplayed < 0:
            return unplayed
        outcomes = outcomes[: len(outcomes) - unplayed]
        if not self.kernel.reports:
            return Played(outcomes, counts, [], [], log)
        rows, floats = reports.entries_in(words), list[FloatReports]()
        if in_bulk:
            rows, floats = reports.take_floats(rows, native.host, SMALL_FLOAT)
        else:
            log = log[: (words[reports.LOG] - log.ctypes.data) // log.itemsize]
        return Played(outcomes, counts, list(reports.read_entries(rows, native.host)), floats, log)


class CompiledRunner:
    """A `CompiledRunner` plays deals in native code. Many threads may call it at once."""

    parallel = True
    megabytes = MEGABYTES

    def __init__(
        self, backend: str, kernel: BatchKernel, setup: Setup, player: Seat, max_steps: int
    ) -> None:
        self.backend, self._loaded = backend, _Loaded(kernel)
        self._setup, self._player, self._max_steps = setup, player, max_steps
        self._referees, self._upgrading = threading.local(), threading.Lock()
        self._deferred = 0

    def scores(self, seed: int, start: int, stop: int) -> list[Outcome | None]:
        """Returns the outcome of each deal in order, or None for an unfinished one."""
        if not self._loaded.kernel.reports:
            column = self.listed(seed, start, stop)[1].column("")
            return [column.values[place] for place in column.places]
        scores: list[Outcome | None] = []
        for deal in range(start, stop):
            played = self.batch(seed, deal, deal + 1)
            if (outcome := int(played.outcomes[0])) < 0:
                scores.append(self._settle(outcome, seed, deal))
            else:
                scores.append(read_reports(report for report, _, _ in played.entries))
        return scores

    def play(self, seed: int, start: int, stop: int) -> Tally:
        """Plays the deals from `start` up to `stop`, and returns their tally."""
        tally = Tally()
        while tally.games < stop - start:
            first = start + tally.games
            tally += self._tally(self.batch(seed, first, stop, in_bulk=True), seed, first)
        return tally

    def listed(self, seed: int, start: int, stop: int) -> tuple[Tally, Listed]:
        """Plays the deals from `start` up to `stop`, and returns their tally and their outcomes."""
        tally, parts = Tally(), []
        while tally.games < stop - start:
            first = start + tally.games
            played = self.batch(seed, first, stop)
            tally += self._tally(played, seed, first)
            parts.append(self._listed(played, seed, first))
        return tally, Listed.joined(parts)

    def _listed(self, played: Played, seed: int, first: int) -> Listed:
        """Returns a batch's outcomes. Its tally has shown that all have the same measures."""
        outcomes = played.outcomes
        has_ended = outcomes >= -MAX_SCORE
        if self._loaded.kernel.reports:
            ended = _reported_columns(played)
        else:
            ended = {"": _score_column(outcomes[has_ended])} if has_ended.any() else {}
        if has_ended.all():
            return Listed(first, ended)
        rest = np.flatnonzero(~has_ended)
        codes = np.where(_are_deferred(outcomes[rest]), rest, outcomes[rest])
        distinct, places = np.unique(codes, return_inverse=True)
        settled_ones = [
            settled(code) if code < 0 else self._settle(DEFERRED, seed, first + code)
            for code in distinct.tolist()
        ]
        others, columns = Listed.of(first, settled_ones), {}
        for name in ended or others.columns:
            own, other = ended.get(name), others.column(name)
            cells, joined = own.cells if own else [], np.empty(len(outcomes), np.int32)
            joined[has_ended] = own.places if own else 0
            joined[rest] = other.places[places] + len(cells)
            columns[name] = Column(cells + other.cells, joined)
        return Listed(first, columns)

    def batch(self, seed: int, start: int, stop: int, in_bulk: bool = False) -> Played:
        """Plays at most `MAX_BATCH` deals, and perhaps fewer than were asked for.

        If a game runs out of memory, the kernel is replaced by one that collects its garbage.
        """
        loaded = self._loaded
        played = loaded.run(seed, start, stop, in_bulk)
        if isinstance(played, Played):
            return played
        if played != OUT_OF_MEMORY or not loaded.kernel.collecting:
            raise Stopped
        with self._upgrading:
            if self._loaded is loaded:
                self._loaded = _Loaded(loaded.kernel.collecting())
        return self.batch(seed, start, stop, in_bulk)

    def _tally(self, played: Played, seed: int, first: int) -> Tally:
        tally, outcomes, (counts, firsts) = Tally(), played.outcomes, played.counts
        if self._loaded.kernel.reports:
            tally.games = int(np.count_nonzero(outcomes >= 0))
            self.count_reports(tally, played.entries, seed, first)
            for name, numbers, games, firsts in played.floats:
                tally.report_floats(name, *FloatCounts.read(numbers, games, first + firsts))
        else:
            for place in counts[:WINDOW].nonzero()[0].tolist():
                tally.record(place + LOWEST, first + int(firsts[place]), int(counts[place]))
        if tally.games < len(outcomes):
            self._count_outliers(tally, outcomes, seed, first)
        return tally

    def count_reports(
        self, tally: Tally, entries: list[tuple[Report, int, int]], seed: int, first: int
    ) -> None:
        """Adds the reports of a batch, whose first deal is `first`, to the tally."""
        floats = defaultdict[str, list[tuple[float, int, int]]](list)
        for report, games, game in entries:
            name, number, _ = report
            try:
                if games and isinstance(number, float) and abs(number) < SMALL_FLOAT:
                    tally.part(name)
                    floats[name].append((number, games, first + game))
                elif games:
                    ((name, value),) = measures_of(read_reports([report]))
                    tally.report(name, value, first + game, games)
            except Misplay:
                self._settle(DEFERRED, seed, first + game)  # CPython names the line at fault.
                raise
        for name, rows in floats.items():
            tally.report_floats(name, *FloatCounts.read(*zip(*rows, strict=True)))

    def _count_outliers(self, tally: Tally, outcomes: Words, seed: int, first: int) -> None:
        """Adds to the tally the games whose outcomes the kernel's window did not count."""
        for code in (UNFINISHED, NOT_COUNTED):
            if len(games := (outcomes == code).nonzero()[0]):
                tally.record(self._settle(code, seed, first), first + int(games[0]), len(games))
        for game in _are_deferred(outcomes).nonzero()[0].tolist():
            tally.record(self._settle(int(outcomes[game]), seed, first + game), first + game)
        if tally.games < len(outcomes):
            outside = (outcomes < LOWEST) | (outcomes >= LOWEST + WINDOW)
            games = (outside & (outcomes >= -MAX_SCORE)).nonzero()[0]
            distinct = np.unique(outcomes[games], return_index=True, return_counts=True)
            for score, place, count in zip(*(array.tolist() for array in distinct), strict=True):
                tally.record(score, first + int(games[place]), count)

    def _settle(self, outcome: int, seed: int, deal: int) -> Outcome | None:
        """Returns the outcome for a game's score or code. A deferred game is played in CPython."""
        if not is_deferred(outcome):
            return settled(outcome)
        # CPython raises the rule's own error, or finishes a game that passed a limit of ours.
        if not hasattr(self._referees, "own"):
            self._referees.own = Referee(self._setup, self._max_steps, limits_numbers=True)
        score: Outcome | None = self._referees.own.play_deal(seed, deal, self._player)
        self._deferred += 1
        if self._deferred == _FEW_DEFERRED:
            notice(f"some games run in CPython, far more slowly: {self._cause(outcome)}")
        return score

    def _cause(self, outcome: int) -> str:
        if outcome >= OBSTACLE:
            return str(self._loaded.kernel.native.obstacles[outcome - OBSTACLE])
        if outcome == OUT_OF_MEMORY:
            return "they need more memory than a compiled game has"
        return "they pass a limit of compiled code (docs/reference/compiling.md lists them)"
