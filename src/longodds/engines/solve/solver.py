"""Defines what every solver has in common, so that one run loop serves them all."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from longodds.engines.solve.solutions import NOT_COUNTED, UNDECIDED, WON, Solution
from longodds.model.cards import Card
from longodds.model.games import Setup
from longodds.model.outcomes import LEFT_OUT
from longodds.runtime.tally import Tally

DEFAULT_MEGABYTES = 1000


@dataclass(frozen=True)
class Limits:
    """`Limits` bound the search of each deal. They hold no time limit, so that verdicts repeat."""

    # None means the solver's own default, which takes about ten seconds.
    positions: int | None = None
    megabytes: int = DEFAULT_MEGABYTES


class Solver(ABC):
    """A `Solver` decides single deals. It is also a runner, which tallies a range of deals."""

    backend, parallel = "compiled", True
    limits: Limits
    relies_on: tuple[str, ...] = ()  # Its losses take these hints on trust.

    @property
    def megabytes(self) -> int:
        return self.limits.megabytes

    @abstractmethod
    def solve(
        self, seed: int, deal: int, order: Sequence[Card] | None = None, with_moves: bool = True
    ) -> Solution:
        """Solves a numbered deal, or the cards in `order`.

        It may omit moves that are not wanted.
        """

    @abstractmethod
    def solve_after(
        self, seed: int, deal: int, order: Sequence[Card] | None, opening: Sequence[int]
    ) -> Solution:
        """Solves a deal once the picks in `opening` are made. Any moves begin with those picks."""

    def play(self, seed: int, start: int, stop: int) -> Tally:
        """Tallies 1 for each winnable deal and 0 for each lost one, or else each best score."""
        tally = Tally()
        for deal in range(start, stop):
            found = self.solve(seed, deal, with_moves=False)
            outcome = found.score if found.verdict is None else int(found.verdict == WON)
            if found.verdict == NOT_COUNTED:
                tally.record(LEFT_OUT, deal)
            else:
                tally.record(None if found.verdict == UNDECIDED else outcome, deal)
        return tally


@dataclass(frozen=True)
class TunedSolver:
    """A `TunedSolver` is the extra by which a game supplies a solver of its own."""

    make: Callable[[Setup, Limits], Solver]
