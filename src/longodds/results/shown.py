"""Lets results show themselves. `longodds.ui.views` registers the forms of each kind of result."""

from decimal import Decimal
from fractions import Fraction
from functools import singledispatch
from html import escape
from importlib import import_module
from typing import Any

from longodds.errors import Refusal
from longodds.inputs import FilePath
from longodds.results.quantities import digits

FORMAT = 1
Json = dict[str, Any]
Cells = dict[str, object]  # This is one row of a table, by the names of its columns.


@singledispatch
def as_json(shown: object) -> Json:
    """Returns a result as the dict that `--json` prints."""
    raise TypeError(type(shown))


@singledispatch
def as_text(shown: object) -> str:
    """Returns a result as the text that the command prints."""
    raise TypeError(type(shown))


@singledispatch
def as_glance(shown: object) -> str:
    """Returns a few lines with the main figures of a result that is still being worked out."""
    return ""


@singledispatch
def as_html(shown: object) -> str:
    """Returns a result as HTML for a notebook. By default that is its text."""
    return f"<pre>{escape(as_text(shown))}</pre>"


@singledispatch
def save_chart(shown: object, file: FilePath) -> None:
    """Draws a result's charts in a PNG or SVG file."""
    raise TypeError(type(shown))


@singledispatch
def as_table(shown: object) -> list[Cells]:
    """Returns the rows of a result's table."""
    raise TypeError(type(shown))


@singledispatch
def as_latex(shown: object) -> str:
    """Returns a result's table as a LaTeX `tabular`."""
    raise TypeError(type(shown))


@singledispatch
def as_csv(shown: object) -> str:
    """Returns a result's table as the text that `--csv` writes."""
    raise TypeError(type(shown))


class Shown:
    """`Shown` is the base of every answer that can print itself as text, HTML and JSON."""

    def to_json(self) -> Json:
        """Returns what `--json` prints, as a dict. Keys that do not apply are left out."""
        _load_views()
        return as_json(self)

    def __repr__(self) -> str:
        _load_views()
        return as_text(self)

    def _at_a_glance(self) -> str:
        _load_views()
        return as_glance(self)

    def _repr_html_(self) -> str:
        _load_views()
        return as_html(self)


class Tabular(Shown):
    """`Tabular` is the base of the answers that also have a table and a chart."""

    def plot(self, file: FilePath) -> None:
        """Saves the charts in `file`, as PNG or SVG according to its ending."""
        _load_views()
        save_chart(self, file)

    def to_pandas(self) -> Any:
        """Returns the table that `--csv` writes, as a `pandas.DataFrame`.

        Raises:
            Refusal: pandas is not installed.
        """
        pandas = load_pandas()
        _load_views()
        rows = [{name: _for_pandas(cell) for name, cell in row.items()} for row in as_table(self)]
        return pandas.DataFrame(rows)

    def to_latex(self) -> str:
        """Returns the table as a LaTeX `tabular`, which needs no package."""
        _load_views()
        return as_latex(self)


def load_pandas() -> Any:
    """Returns the pandas module, or raises `Refusal` if it is not installed."""
    try:
        return import_module("pandas")
    except ImportError:
        raise Refusal("to_pandas needs pandas: pip install pandas") from None


def _load_views() -> None:
    """Registers every form. A result may have been made, or unpickled, before any view loaded."""
    import_module("longodds.ui.views")


def _for_pandas(cell: object) -> object:
    """Returns a cell as pandas can hold it.

    An integer that is too large for a float becomes text.
    """
    if isinstance(cell, int) and cell.bit_length() > 1000:
        return digits(cell)
    return float(cell) if isinstance(cell, Decimal | Fraction) else cell
