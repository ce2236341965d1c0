"""The time, states and memory that counting may use."""

import time
from dataclasses import dataclass

from longodds.errors import Refusal
from longodds.model.games import Setup
from longodds.quotas import MEGABYTE, spare_megabytes
from longodds.reporting import progress


class OverBudget(Refusal):
    """Counting gave up. A smaller deck might fit."""


@dataclass(frozen=True)
class Budget:
    seconds: float = 60
    states: int = 50_000_000
    megabytes: int = 3500


class Meter:
    def __init__(self, budget: Budget) -> None:
        import psutil

        self.budget, self._process = budget, psutil.Process()
        self._began = self._looked = time.monotonic()
        self._memory_before = self._process.memory_info().rss
        self._megabytes = min(budget.megabytes, spare_megabytes())
        self.states = 0

    @property
    def seconds_left(self) -> float:
        return self.budget.seconds - (time.monotonic() - self._began)

    def spend(self, states: int = 1) -> None:
        self.states += states
        budget, now = self.budget, time.monotonic()
        if self.states > budget.states:
            raise OverBudget(
                f"the count passed its limit of {budget.states:,} states (--max-states)"
            )
        if now - self._looked < 0.05:
            return
        self._looked = now
        progress(f"{self.states:,} states", now - self._began, None)
        if self.seconds_left < 0:
            raise OverBudget(
                f"the count passed its limit of {budget.seconds:g} s (--seconds) at "
                f"{self.states:,} states"
            )
        if self._process.memory_info().rss - self._memory_before > self._megabytes * MEGABYTE:
            capped = self._megabytes < budget.megabytes
            source = "all that this machine or container can spare" if capped else "--max-memory"
            raise OverBudget(
                f"the count passed its limit of {self._megabytes:,} MB ({source}) at "
                f"{self.states:,} states"
            )


@dataclass(frozen=True)
class Countable:
    """An extra: past this many cards, a quick count is known to be hopeless."""

    cards: int


def worth_counting(setup: Setup) -> bool:
    limit = setup.game.extra(Countable)
    return limit is None or setup.pack.size <= limit.cards
