"""Keeps a count within its limits of time, states, work and memory."""

import math
import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace

from longodds.errors import Refusal
from longodds.model.games import Setup
from longodds.quotas import MEGABYTE, own_megabytes, spare_megabytes
from longodds.reporting import progress
from longodds.stopping import StopFlag, Stopped, current_flag, obeying, seconds_left

_WORK_BETWEEN_CHECKS = 1000
_SECONDS_BETWEEN_CHECKS = 0.02
_LEAST_SECONDS = 0.3  # A count gets so long, even if compiling has used up the command's time.
_HEADROOM = 0.08  # This share of the memory is left for growth between two checks, as of a dict.
_COMPILER_MEGABYTES = 90  # LLVM and NumPy take this much, once they are loaded.
_WORK_A_CHECK = 30  # CPython makes a check in each game that loops, and again after many passes.


class OverBudget(Refusal):
    """`OverBudget` says that a count gave up at a limit. A smaller deck might fit."""


class Stuck(OverBudget):
    """`Stuck` says that compiled code met a game that only CPython could go on with."""


@dataclass(frozen=True)
class Budget:
    """A `Budget` holds the limits on one count.

    `work` is counted, so it runs out at the same point on any machine. A unit is about a
    microsecond on an ordinary one. `megabytes` are for the whole process if `is_for_process`, and
    else for what the count adds to it. With `may_approximate`, decimals with bounds will do where
    no fractions can be had. `cut_short` notes each time that the clock or the machine's spare
    memory ended a count, which may not happen again.
    """

    seconds: float = 60
    states: int = 50_000_000
    megabytes: int = 3500
    work: float = math.inf
    is_for_process: bool = False
    may_approximate: bool = False
    cut_short: list[str] = field(default_factory=list, compare=False, repr=False)

    def times(self, scale: float) -> "Budget":
        """Returns a budget with so many times the work. More work gets more time and memory too."""
        more = max(scale, 1)
        megabytes = max(min(round(self.megabytes * more), Budget.megabytes), self.megabytes)
        return replace(
            self, work=self.work * scale, seconds=self.seconds * more, megabytes=megabytes
        )


class Meter:
    """A `Meter` keeps track of what one count has used, and raises `OverBudget` at a limit."""

    def __init__(self, budget: Budget) -> None:
        import psutil

        self.budget, self._process = budget, psutil.Process()
        self._began = self._checked_at = time.monotonic()
        self._seconds = min(budget.seconds, max(seconds_left(), _LEAST_SECONDS))
        self._memory_before = 0 if budget.is_for_process else self._process.memory_info().rss
        spare = spare_megabytes() + own_megabytes() * budget.is_for_process
        self._megabytes = min(budget.megabytes, spare)
        self._outer, self._is_over = current_flag(), False
        self.states, self.work, self._next_check = 0, 0.0, 0.0
        self.game_length = 0  # Most games have at least so many events, if that has been found.

    @property
    def work_left(self) -> float:
        """Returns the work that is left.

        If work has no limit, that is what the time left would allow.
        """
        if self.budget.work < math.inf:
            return self.budget.work - self.work
        return 1e6 * self.seconds_left * max(os.cpu_count() or 1, 2) / 2

    @property
    def limit_in_words(self) -> str:
        """Returns what it is that `work_left` stands for."""
        return "work" if self.budget.work < math.inf else "time (--seconds)"

    @property
    def whole_work(self) -> float:
        """Returns the work that the budget allows in all, or would on an ordinary machine."""
        return min(self.budget.work, 1e6 * self._seconds)

    @property
    def seconds_left(self) -> float:
        """Returns the seconds that are left, which are negative once time has run out."""
        return self._seconds - (time.monotonic() - self._began)

    @contextmanager
    def inside_games(self) -> Iterator[None]:
        """Lets the limits act in the middle of a game that CPython is playing."""
        try:
            with obeying(_Metered(self)):
                yield
        except Stopped as stop:
            raise stop.__cause__ or stop from None

    def count(self, states: int = 1, work: float = 0) -> None:
        """Adds these states and this work, and checks the limits."""
        self.states += states
        self.work += work
        self.check_limits()

    def spend(self, work: float) -> None:
        """Adds the work of a small step, and checks the limits only now and then."""
        self.work += work
        if self.work > self._next_check:
            self._next_check = self.work + _WORK_BETWEEN_CHECKS
            self.check_limits()

    def expect(self, work: float) -> None:
        """Raises `OverBudget` at once if so much more work will not fit."""
        if work > self.work_left:
            raise OverBudget(
                f"the count would pass its limit of {self.limit_in_words}, after "
                f"{self.states:,} states"
            )

    def lift_limits(self) -> None:
        """Ends the count.

        What is later asked of its result has no limit, and can still be stopped.
        """
        self.budget, self._seconds = Budget(math.inf, sys.maxsize, sys.maxsize), math.inf
        self._megabytes, self._is_over = sys.maxsize, True

    def check_limits(self) -> None:
        """Raises if a limit has been passed, or the count has been stopped."""
        if self._is_over:
            return current_flag().check()
        budget, now = self.budget, time.monotonic()
        if self.states > budget.states:
            raise OverBudget(
                f"the count passed its limit of {budget.states:,} states (--max-states)"
            )
        if self.work > budget.work:
            raise OverBudget(f"the count passed its limit of work at {self.states:,} states")
        if now - self._checked_at < _SECONDS_BETWEEN_CHECKS:
            return
        self._checked_at = now
        self._outer.check()
        progress(f"{self.states:,} states", now - self._began, None)
        if self.seconds_left < 0:
            raise self._cut_short(
                f"the count ran out of time (--seconds) at {self.states:,} states"
            )
        self.reserve(0)

    def _cut_short(self, why: str) -> OverBudget:
        self.budget.cut_short.append(why)
        return OverBudget(why)

    def has_room(self, size: int) -> bool:
        """Returns whether so many more bytes would keep within the limit."""
        used = self._process.memory_info().rss - self._memory_before
        return bool(used + size <= self._megabytes * MEGABYTE * (1 - _HEADROOM))

    @property
    def has_room_to_compile(self) -> bool:
        """Returns whether LLVM is loaded already, or could be within the limit."""
        return "llvmlite.binding" in sys.modules or self.has_room(_COMPILER_MEGABYTES * MEGABYTE)

    def reserve(self, size: int) -> None:
        """Raises `OverBudget` unless there is room to write so many more bytes."""
        if not self.has_room(size):
            capped = self._megabytes < self.budget.megabytes
            source = "all that this machine or container can spare" if capped else "--max-memory"
            raise (self._cut_short if capped else OverBudget)(
                f"the count would pass its limit of {self._megabytes:,} MB ({source}) at "
                f"{self.states:,} states"
            )


@dataclass(frozen=True)
class Countable:
    """`Countable` is the extra of a game whose count is known to be hopeless on a large deck.

    Attributes:
        cards: A quick count is not tried on more cards than this.
        most_for_best: Best play is refused without a try on more cards than this.
        counts_dealt: Whether a game under way is no easier for the cards that it has dealt.
    """

    cards: int
    most_for_best: float = math.inf
    counts_dealt: bool = False


def worth_counting(setup: Setup) -> bool:
    """Returns False for a built-in game whose quick count is known to be hopeless."""
    limit = (setup.origin or setup).game.extra(Countable)
    if limit is None or (setup.start and not limit.counts_dealt):
        return True
    return setup.pack.size <= limit.cards


class _Metered(StopFlag):
    """`_Metered` is a stop flag that charges each check to a meter, and stops a game at a limit."""

    def __init__(self, meter: Meter) -> None:
        super().__init__()
        self._meter = meter

    def check(self) -> None:
        try:
            self._meter.count(0, _WORK_A_CHECK)
        except OverBudget as refusal:
            raise Stopped from refusal  # No rule can catch this.
