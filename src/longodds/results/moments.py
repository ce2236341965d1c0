"""Keeps the sums of the powers of sampled scores. They are exact, so any order of adding agrees."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction

from longodds.model.outcomes import Score


def summable(score: Score) -> Score:
    """Returns a score as a float holds it.

    A sum of fractions with ever new denominators would otherwise grow without end.
    """
    return score if isinstance(score, int) else Fraction(float(score))


@dataclass(frozen=True)
class Moments:
    """`Moments` holds a sample's size, its extremes, and the sums of its first three powers."""

    games: int
    total: Score
    squares: Score
    cubes: Score
    lowest: Score
    highest: Score

    @classmethod
    def of(cls, counts: Mapping[Score, int] | Mapping[float, int]) -> "Moments":
        """Returns the moments of these counts, which must have at least one score."""
        ratios = [
            (*(score if type(score) is int else float(score)).as_integer_ratio(), games)
            for score, games in counts.items()
        ]
        unit = max(bottom for _, bottom, _ in ratios)  # Each is a power of 2.
        scaled = [(top * (unit // bottom), games) for top, bottom, games in ratios]
        total, squares, cubes = (
            Fraction(sum(score**power * games for score, games in scaled), unit**power)
            for power in (1, 2, 3)
        )
        lowest, highest = (Fraction(end(scaled)[0], unit) for end in (min, max))
        return cls(sum(counts.values()), total, squares, cubes, lowest, highest)

    @property
    def spread(self) -> float:
        """Returns the sample's standard deviation."""
        return math.sqrt(Fraction(self.squares, self.games) - Fraction(self.total, self.games) ** 2)

    def __add__(self, other: "Moments") -> "Moments":
        return Moments(
            self.games + other.games,
            self.total + other.total,
            self.squares + other.squares,
            self.cubes + other.cubes,
            min(self.lowest, other.lowest),
            max(self.highest, other.highest),
        )
