"""Writes cells as CSV, in such a way that a spreadsheet takes a name as text."""

import csv
import io
from collections.abc import Iterable
from decimal import Decimal
from fractions import Fraction

from longodds.model.outcomes import value_text
from longodds.results.quantities import digits

_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def csv_lines(rows: Iterable[Iterable[object]]) -> str:
    """Returns a line of CSV for each row."""
    text = io.StringIO()
    csv.writer(text, lineterminator="\n").writerows(map(_cell, row) for row in rows)
    return text.getvalue()


def _cell(cell: object) -> object:
    """Returns a cell for CSV. An apostrophe keeps a spreadsheet from running a name."""
    if isinstance(cell, str):
        cell = cell.replace("\r\n", "\n").replace("\r", "\n")
        return "'" * cell.lstrip(" \n").startswith(_FORMULA_STARTS) + cell
    if isinstance(cell, Decimal):
        return f"{cell:.12g}"
    if isinstance(cell, Fraction):
        return value_text(cell).replace(",", "")
    return digits(cell) if isinstance(cell, int) else cell
