"""Lays out a strategy as rows of text. Each table has its headings first."""

import math
import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from longodds.results.numbers import rounded
from longodds.results.result import Result
from longodds.results.strategy import ChartCell, Strategy

_MOST_ACROSS, _LONG = 14, 40


def situation_rows(strategy: Strategy) -> Iterator[tuple[str, ...]]:
    """Yields a row for each situation in the strategy, with the best choice and its value."""
    yield (
        "Line",
        "Variables",
        "Cards left",
        "Choose",
        "Chance" if strategy.setup.game.wins else "Mean",
    )
    for line, *words, mean in strategy.table():
        yield str(line or ""), *map(str, words), rounded(mean, 6)


class ChartTable(NamedTuple):
    """A `ChartTable` has a chart's rows, with the headings first, and the notes that go below."""

    rows: list[tuple[str, ...]]
    notes: list[str]


def chart_table(result: Result, width: float = math.inf) -> ChartTable:
    """Returns a row for each view, or a grid with the view's last part across, if that fits.

    A grid that would be more than `width` letters wide has its options abbreviated.
    """
    cells, names = result.chart, [name.replace("_", " ") for name in result.axes]
    heads = _heads(cells)
    if len(heads) > _MOST_ACROSS or any(len(cell.view) < 2 for cell in cells):
        return ChartTable([(", ".join(names) or "View", "Choose"), *_listed(cells)], _marks(cells))
    corner = f"{', '.join(names[:-1])} \\ {names[-1]}" if names else "View"
    short = {label: label for cell in cells for label in cell.best}
    exceptions = dict.fromkeys(cell.exceptions for cell in cells if cell.exceptions)
    signs = {text: f"({number})" for number, text in enumerate(exceptions, 1)}
    rows = _grid(cells, corner, heads, short, signs)
    if sum(max(map(len, column)) + 2 for column in zip(*rows, strict=True)) > width:
        rows = _grid(cells, corner, heads, short := _abbreviations([*short]), signs)
    meanings = {
        ("/".join(map(short.__getitem__, cell.best)), ", or else ".join(cell.best))
        for cell in cells
    }
    key = [f"{text}: {words}" for text, words in sorted(meanings) if text != words]
    key += [f"{sign} {text.capitalize()[0]}{text[1:]}." for text, sign in signs.items()]
    return ChartTable(rows, key + _marks(cells))


def strategy_table(result: Result, width: float = math.inf) -> ChartTable:
    """Returns the chart, or else the table of situations. It is empty if neither was asked for."""
    if result.chart:
        return chart_table(result, width)
    strategy = result.strategy if result.shows_strategy else None
    return ChartTable([*situation_rows(strategy)] if strategy else [], [])


def _heads(cells: Sequence[ChartCell]) -> list[str]:
    """Returns the values of the views' last part, by size or else as the fullest rows have them."""
    rows = ([*row] for _, row in groupby(cells, lambda cell: cell.view[:-1]))
    fullest = sorted(rows, key=len, reverse=True)
    heads = [*dict.fromkeys(cell.view[-1] for row in fullest for cell in row if cell.view)]
    return sorted(heads, key=float) if all(map(_is_number, heads)) else heads


def _grid(
    cells: Sequence[ChartCell],
    corner: str,
    heads: list[str],
    short: dict[str, str],
    signs: dict[str, str],
) -> list[tuple[str, ...]]:
    grid: dict[tuple[str, ...], dict[str, str]] = {}
    for cell in cells:
        text = (
            "/".join(short[label] for label in cell.best)
            + signs.get(cell.exceptions, "")
            + cell.marks
        )
        grid.setdefault(cell.view[:-1], {})[cell.view[-1]] = text
    body = [(_label(row), *(texts.get(one, "") for one in heads)) for row, texts in grid.items()]
    return [(corner, *heads), *body]


def _label(parts: Sequence[str]) -> str:
    """Returns the parts of a view as one text. Commas keep numbers apart."""
    return (", " if sum(map(_is_number, parts)) > 1 else " ").join(parts)


def _listed(cells: Sequence[ChartCell]) -> Iterator[tuple[str, str]]:
    """Yields a row for each view. In a long chart, a run of numbers that are alike is one row."""

    def likeness(cell: ChartCell) -> object:
        may_join = len(cells) > _LONG and cell.view and _is_number(cell.view[-1])
        return cell.view[:-1] if may_join else cell.view, cell.words + cell.marks

    for _, run in groupby(cells, likeness):
        first, *others = run
        span = f" to {others[-1].view[-1]}" if others else ""
        yield _label(first.view) + span or "Any", first.words + first.marks


def _abbreviations(labels: list[str]) -> dict[str, str]:
    """Returns the shortest start of each word that no other has. A number is kept whole."""

    def shortest(label: str) -> str:
        others = [other.casefold() for other in labels if other != label]
        for length in range(1, len(label)) if label[:1].isalpha() else ():
            if not any(other.startswith(label[:length].casefold()) for other in others):
                return label[0].upper() + label[1:length]
        return label

    return {label: shortest(label) for label in labels}


def _marks(cells: Sequence[ChartCell]) -> list[str]:
    """Returns a footnote for each mark that the chart uses."""
    notes = []
    if any(cell.varies for cell in cells):
        notes.append("* The best choice depends on more than the view. This one loses least.")
    if any(cell.close for cell in cells):
        notes.append("? This is too close to call. Another choice may be as good, or nearly.")
    return notes


def _is_number(word: str) -> bool:
    return re.fullmatch(r"-?\d+(\.\d+)?", word) is not None
