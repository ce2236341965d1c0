"""Holds the outcome of each game in a range of deals, as one column for each measure."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from longodds.model.outcomes import LeftOut, Outcome, Value, measures_of, read_value

# None is an unfinished game. A float is as the rule returned it, since a Fraction is slow to make.
Cell = Value | float | LeftOut | None


@dataclass(frozen=True, eq=False)
class Column:
    """A `Column` has one measure of some games, each as its place among the `cells`."""

    cells: list[Cell]
    places: NDArray[np.int32]

    @cached_property
    def values(self) -> list[Value | LeftOut | None]:
        """Returns the cells, with each float read as a score."""
        return [read_value(cell) if isinstance(cell, float) else cell for cell in self.cells]

    @classmethod
    def joined(cls, parts: Sequence[Column]) -> Column:
        starts = np.cumsum([0, *(len(part.cells) for part in parts)], dtype=np.int32)
        places = [part.places + start for part, start in zip(parts, starts, strict=False)]
        return cls([cell for part in parts for cell in part.cells], np.concatenate(places))


@dataclass(frozen=True, eq=False)
class Listed:
    """`Listed` has the games from deal `start` on. The column of a lone score has the name "".

    So has the only column if no game ended, since the measures are then not known.
    """

    start: int
    columns: dict[str, Column]

    @classmethod
    def of(cls, start: int, outcomes: Sequence[Outcome | None]) -> Listed:
        """Returns these outcomes as columns. Those that ended must have the same measures."""
        rows = [
            one if one is None or isinstance(one, LeftOut) else dict(measures_of(one))
            for one in outcomes
        ]
        columns = {}
        for name in next((row for row in rows if isinstance(row, dict)), [""]):
            cells = [row[name] if isinstance(row, dict) else row for row in rows]
            known: dict[tuple[type, Cell], int] = {}
            places = [known.setdefault((type(cell), cell), len(known)) for cell in cells]
            columns[name] = Column([cell for _, cell in known], np.array(places, np.int32))
        return cls(start, columns)

    @classmethod
    def joined(cls, parts: Sequence[Listed]) -> Listed:
        """Returns consecutive parts as one."""
        names = next((part for part in parts if part.has_ended), parts[0]).columns
        columns = {name: Column.joined([part.column(name) for part in parts]) for name in names}
        return cls(parts[0].start, columns)

    def __len__(self) -> int:
        return len(self.column(None).places)

    @property
    def has_ended(self) -> bool:
        """Returns whether any of the games has a score, a name or measures."""
        return any(not isinstance(cell, LeftOut | None) for cell in self.column(None).cells)

    def column(self, name: str | None) -> Column:
        """Returns a measure's column, or the first column if there is none of that name."""
        return self.columns.get(name or "") or next(iter(self.columns.values()))
