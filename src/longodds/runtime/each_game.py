"""Keeps a row for each game of a run, either in memory or in a CSV file."""

from collections.abc import Iterator
from fractions import Fraction
from typing import IO, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from longodds.model.outcomes import FLOAT_DIGITS, LeftOut, shortened
from longodds.results.csv_text import csv_lines
from longodds.results.shown import load_pandas
from longodds.runtime.float_counts import SMALL_FLOAT
from longodds.runtime.listed import Cell, Column, Listed

MAX_ROWS = 10_000_000  # No more than this many are kept in memory.
_SLICE_BYTES = 1 << 20
_GAP = 0xFF  # UTF-8 never has this byte, so it can pad a cell until the lines are joined.


class GameRows(Protocol):
    """`GameRows` take the games of a run, in order."""

    def take(self, listed: Listed) -> None:
        """Takes the next games, or the last ones again, or the first if the run starts afresh."""


def _headings(listed: Listed) -> list[str]:
    names = (name or "score" for name in listed.columns)
    return ["deal", *(f"{name} (measure)" if name == "deal" else name for name in names)]


def _plain(cell: Cell) -> int | float | str | None:
    """Returns a cell as a data frame holds it. A game with no outcome has None."""
    if isinstance(cell, float | Fraction):
        number = shortened(cell)[0] + 0.0 if isinstance(cell, float) else float(cell)
        return int(number) if number.is_integer() else number
    return None if isinstance(cell, LeftOut) else int(cell) if isinstance(cell, bool) else cell


class EachGame:
    """`EachGame` has a row for each game: its `deal`, and each measure, or else its `score`.

    It is a sequence of dicts. True and False are 1 and 0, any other fraction is a float, and a game
    that was unfinished or left out has None.
    """

    def __init__(self) -> None:
        self._parts: list[Listed] = []

    def take(self, listed: Listed) -> None:
        while self._parts and self._parts[-1].start >= listed.start:
            self._parts.pop()
        self._parts.append(listed)

    @property
    def _whole(self) -> Listed:
        if len(self._parts) > 1:
            self._parts = [Listed.joined(self._parts)]
        return self._parts[0]

    def __len__(self) -> int:
        return sum(map(len, self._parts))

    def __getitem__(self, deal: int) -> dict[str, int | float | str | None]:
        deal, whole = range(len(self))[deal], self._whole
        cells = (_plain(one.cells[one.places[deal]]) for one in whole.columns.values())
        return dict(zip(_headings(whole), (deal, *cells), strict=True))

    def __iter__(self) -> Iterator[dict[str, int | float | str | None]]:
        return (self[deal] for deal in range(len(self)))

    def __repr__(self) -> str:
        return f"<{len(self):,} games, with {', '.join(_headings(self._whole))}>"

    def to_pandas(self) -> Any:
        """Returns the rows as a `pandas.DataFrame`. Raises `Refusal` if pandas is not installed."""
        pandas, whole = load_pandas(), self._whole
        columns = [
            pandas.Series([*map(_plain, one.cells)]).take(one.places).reset_index(drop=True)
            for one in whole.columns.values()
        ]
        return pandas.DataFrame(
            dict(zip(_headings(whole), [np.arange(len(self)), *columns], strict=True))
        )


class EachGameFile:
    """An `EachGameFile` writes the rows as CSV. The file must be one in which it can seek."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        self._model: Listed | None = None  # These games have shown what the measures are.
        self._last = 0, 0  # These are the first deal and the offset of the games last taken.
        self._games = 0

    def take(self, listed: Listed) -> None:
        if listed.start == 0:
            self._model, self._last = None, (0, 0)
        if listed.start == self._last[0]:  # Ctrl-C may have cut the last write short.
            self._file.seek(self._last[1])
            self._file.truncate()
        self._last, self._games = (listed.start, self._file.tell()), listed.start + len(listed)
        if not self._file.tell() and listed.has_ended:
            self._model = listed
            self._write_head(listed, listed.start)
        if self._model:
            self._write(listed.start, [listed.column(name) for name in self._model.columns])

    def finish(self) -> None:
        """Writes the rows of a run in which no game ended, since none is written until one has."""
        if not self._file.tell():
            self._write_head(Listed.of(0, [None]), self._games)

    def _write_head(self, model: Listed, blanks: int) -> None:
        self._file.write(csv_lines([_headings(model)]).encode(errors="backslashreplace"))
        blank = Column([None], np.broadcast_to(np.int32(0), blanks))
        self._write(0, [blank] * len(model.columns))

    def _write(self, start: int, columns: list[Column]) -> None:
        """Writes rows, by picking each cell's text from a table whose texts are all as wide."""
        tables, games = [*map(_texts, columns)], len(columns[0].places)
        places = len(str(start + games))
        step = _SLICE_BYTES // (places + sum(table.itemsize for table in tables)) + 1
        for first in range(0, games, step):
            last = min(first + step, games)
            parts = [_digits(np.arange(start + first, start + last), places)]
            for table, column in zip(tables, columns, strict=True):
                parts.append(
                    table[column.places[first:last]].view(np.uint8).reshape(last - first, -1)
                )
            lines = np.hstack([*parts, np.full((last - first, 1), ord("\n"), np.uint8)])
            self._file.write(lines.tobytes().translate(None, bytes([_GAP])))


def _text(cell: Cell) -> str:
    if type(cell) is float and abs(cell) < SMALL_FLOAT:
        return f",{cell + 0.0:.{FLOAT_DIGITS}g}"
    if isinstance(cell, str):
        return csv_lines([[None, cell]])[:-1]
    return "," if (plain := _plain(cell)) is None else f",{plain}"


def _texts(column: Column) -> NDArray[np.void]:
    """Returns the padded text of each cell, with the comma that comes before it."""
    texts = [_text(cell).encode(errors="backslashreplace") for cell in column.cells]
    width = max(map(len, texts))
    return np.frombuffer(b"".join(text.ljust(width, bytes([_GAP])) for text in texts), f"V{width}")


def _digits(numbers: NDArray[np.int64], places: int) -> NDArray[np.uint8]:
    """Returns a row with the digits of each of some rising numbers, padded on the left."""
    digits, rest = np.empty((len(numbers), places), np.uint8), numbers
    for place in range(places):
        higher = rest // 10
        digits[:, -1 - place], rest = rest - higher * 10 + ord("0"), higher
        digits[: np.searchsorted(numbers, 10**place) * (place > 0), -1 - place] = _GAP
    return digits
