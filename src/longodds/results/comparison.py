"""Defines the answer of `compare`."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress

from longodds.results.quantities import Estimate, Quantity
from longodds.results.result import Result
from longodds.results.shown import FORMAT, Tabular


@dataclass(frozen=True, repr=False, kw_only=True)
class Comparison(Tabular):
    """A `Comparison` holds several results side by side, each with its difference from the first.

    Attributes:
        axes: These name what the rows differ in.
        coordinates: These give each row's value on each axis, as text.
        related: These are the rows' results.
        differences: Each of these is a row's value less that of the first row.
        by_wins: This is true if the rows are compared by their chances of a win, which they are if
            each has one. Otherwise they are compared by their means.
        target: This is the chance or mean that the user aims for.
        is_ranked: This is true if the rows after the first are in order, from best to worst.
        remarks: These sentences are cautions about the comparison.
    """

    axes: tuple[str, ...]
    coordinates: tuple[tuple[str, ...], ...]
    related: tuple[Result, ...]
    differences: tuple[Quantity | None, ...]
    by_wins: bool
    target: float | None = None
    is_ranked: bool = False
    remarks: tuple[str, ...] = ()

    @property
    def format(self) -> int:
        """Returns the version of the JSON form, which is 1."""
        return FORMAT

    @property
    def over(self) -> str:
        """Returns what the rows differ in, as text."""
        return " and ".join(self.axes)

    @property
    def labels(self) -> tuple[str, ...]:
        """Returns the label of each row."""
        return tuple(map(", ".join, self.coordinates))

    @property
    def values(self) -> list[Quantity | None]:
        """Returns each row's chance of a win, or else its mean."""
        return [row.probability if self.by_wins else row.mean for row in self.related]

    @property
    def within_noise(self) -> tuple[bool, ...]:
        """Returns whether each row's difference is sampled, and has 0 in its interval."""
        return tuple(
            isinstance(gap, Estimate) and gap.low <= 0 <= gap.high for gap in self.differences
        )

    @cached_property
    def across(self) -> int:
        """Returns the place of the axis along which a series runs: the last that is of numbers."""
        places = range(len(self.axes))
        are_numbers = (all(is_number(one[at]) for one in self.coordinates) for at in places)
        return max(compress(places, are_numbers), default=places[-1])

    @property
    def series(self) -> dict[str, list[int]]:
        """Returns the places of the rows that differ only along one axis, by their other labels."""
        found: dict[str, list[int]] = {}
        for place, labels in enumerate(self.coordinates):
            others = (*labels[: self.across], *labels[self.across + 1 :])
            found.setdefault(", ".join(others), []).append(place)
        return found

    @property
    def nearest(self) -> int | None:
        """Returns the place, from 0, of the row that is nearest to the target, if there is one."""
        return self._nearest_of(range(len(self.related)))

    @property
    def nearest_in_series(self) -> list[int]:
        """Returns the place of the row that is nearest to the target in each series."""
        return [place for place in map(self._nearest_of, self.series.values()) if place is not None]

    def _nearest_of(self, places: Iterable[int]) -> int | None:
        if self.target is None:
            return None
        values = self.values
        gaps = {
            at: abs(float(value) - self.target)
            for at in places
            if (value := values[at]) is not None
        }
        return min(gaps, key=gaps.__getitem__, default=None)

    def ranked(self, sign: int) -> "Comparison":
        """Returns the rows after the first by their differences, highest first if `sign` is 1."""
        gaps = self.differences
        order = [0, *sorted(range(1, len(gaps)), key=lambda at: -sign * float(gaps[at] or 0))]
        return replace(
            self,
            coordinates=tuple(self.coordinates[at] for at in order),
            related=tuple(self.related[at] for at in order),
            differences=tuple(gaps[at] for at in order),
            is_ranked=True,
        )


def is_number(label: str) -> bool:
    """Returns whether a row's label is a number, such as 5, -1 or 0.25."""
    return label.removeprefix("-").replace(".", "", 1).isdecimal()
