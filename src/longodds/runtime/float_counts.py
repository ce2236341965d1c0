"""Counts scores that came as floats, in arrays, since a rule may give a great many different ones.

`Tally.record` is the plain twin, which makes a `Fraction` of each.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from longodds.model.outcomes import FLOAT_DIGITS, NOISE, cut_to_digits, shortened
from longodds.results.moments import Moments

Floats = NDArray[np.float64]
Wholes = NDArray[np.int64]
SMALL_FLOAT = 1e11  # Below this, a whole number of twelve digits is whole as a float too.
_TENS = np.array([float(10**power) for power in range(23)])  # A float holds each of these exactly.


@dataclass(frozen=True, eq=False)
class FloatCounts:
    """`FloatCounts` has distinct `scores` from the lowest up, with their `games` and first `deals`.

    Each score stands for the decimal that it prints as.
    """

    scores: Floats
    games: Wholes
    deals: Wholes

    @classmethod
    def read(
        cls, returned: ArrayLike, games: ArrayLike, deals: ArrayLike
    ) -> tuple[FloatCounts, bool]:
        """Returns the counts of floats below `SMALL_FLOAT`, and whether any had to be rounded."""
        numbers = np.asarray(returned, np.float64)
        scores = _to_digits(numbers, FLOAT_DIGITS, lambda number: shortened(number)[0])
        is_rounded = (abs(scores - numbers) > abs(numbers) * NOISE).any()
        return cls.of(scores, games, deals), bool(is_rounded)

    @classmethod
    def of(cls, scores: ArrayLike, games: ArrayLike, deals: ArrayLike) -> FloatCounts:
        """Returns the counts of scores that may repeat, in any order."""
        order = np.argsort(scores, kind="stable")
        in_order = np.asarray(scores, np.float64)[order] + 0.0  # This turns -0.0 into 0.0.
        starts = np.flatnonzero(np.diff(in_order, prepend=-np.inf))
        totals = np.add.reduceat(np.asarray(games, np.int64)[order], starts)
        firsts = np.minimum.reduceat(np.asarray(deals, np.int64)[order], starts)
        return cls(in_order[starts], totals, firsts)

    def __len__(self) -> int:
        return len(self.scores)

    def __add__(self, other: FloatCounts) -> FloatCounts:
        pairs = (self.scores, other.scores), (self.games, other.games), (self.deals, other.deals)
        return self.of(*map(np.concatenate, pairs))

    def total(self) -> int:
        return int(self.games.sum())

    def cut(self, digits: int) -> FloatCounts:
        """Returns the counts with every score cut to so many digits."""
        scores = _to_digits(
            self.scores, digits, lambda one: float(cut_to_digits(Fraction(repr(one)), digits))
        )
        return self.of(scores, self.games, self.deals)

    @cached_property
    def moments(self) -> Moments:
        return Moments.of(dict(zip(self.scores.tolist(), self.games.tolist(), strict=True)))


def _to_digits(numbers: Floats, digits: int, plainly: Callable[[float], float]) -> Floats:
    """Rounds each number to the digits that are read, and then cuts it to `digits`.

    That is exact, except very near a tie or a power of ten, where it is left to `plainly`.
    """
    sizes = abs(numbers)
    powers = FLOAT_DIGITS - 1 - np.floor(np.log10(np.maximum(sizes, 1e-11))).astype(np.int64)
    powers = powers.clip(0, len(_TENS) - 1)
    scaled = sizes * _TENS[powers]
    whole, unit = np.rint(scaled), _TENS[FLOAT_DIGITS - digits]
    results: Floats = np.copysign(whole // unit * unit / _TENS[powers], numbers)
    is_clear = (abs(scaled - whole) < 0.499) & (scaled > _TENS[FLOAT_DIGITS - 1])
    unclear = np.flatnonzero(~is_clear | (whole >= _TENS[FLOAT_DIGITS]))
    results[unclear] = [*map(plainly, numbers[unclear].tolist())]
    return results
