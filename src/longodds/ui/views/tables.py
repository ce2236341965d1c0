"""Writes a result's table as CSV, pandas or LaTeX. docs/reference/results.md describes them."""

from collections.abc import Callable, Iterable, Sequence
from fractions import Fraction

from longodds.results.csv_text import csv_lines
from longodds.results.numbers import fraction_text, interval_text, percent
from longodds.results.quantities import WIDE, Bounded, Estimate, as_decimal
from longodds.results.result import Result
from longodds.results.shown import Cells, as_csv, as_latex, as_table
from longodds.ui.views import groups, rarity, report
from longodds.ui.views.score_rows import chance_of_rows, rows, share_above, shares

_MOVE_COLUMNS = ("move", "winnable", "low", "high", "seed")
_LATEX = str.maketrans(
    {sign: "\\" + sign for sign in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "\n": " ", "\r": " "}
    | {"[": "{[}", "*": "{*}"}  # The end of the row before would take these as its own.
)


@as_table.register
def _(result: Result) -> list[Cells]:
    if result.groups:
        return groups.cells(result)
    if result.unseen:
        return _move_cells(result)
    if result.splitting and not result.counts:
        return rarity.tail_cells(result, result.splitting)
    if result.best_outcome is None:  # A formula for a very large deck gives no distribution.
        return [{"probability": result.probability, "mean": result.mean}]
    return _score_cells(result)


@as_csv.register
def _(result: Result) -> str:
    if result.groups:
        return write_csv(groups.COLUMNS + groups.COLUMNS_OF_FIGURE, groups.cells(result))
    if result.unseen:
        return write_csv(_MOVE_COLUMNS, _move_cells(result))
    if result.splitting and not result.counts:
        return write_csv(rarity.TAIL_COLUMNS, as_table(result))
    return write_csv(_columns(result), _score_cells(result))


@as_latex.register
def _(result: Result) -> str:
    if result.groups:
        head, *lines = (
            [*map(escaped, line)] for line in zip(*groups.in_words(result), strict=True)
        )
        return write_latex("l" * len(head), [[head], lines], report.method_text(result))
    if result.best_outcome is None:
        facts = [[escaped(cell) for cell in fact] for fact in report.facts(result)]
        return write_latex("ll", [facts], report.method_text(result))
    last = (
        r"95\% interval" if result.counts is not None else "Bounds" if result.bounds else "Exactly"
    )
    sections = []
    for measure in report.each_measure(result):
        body = []
        for row in rows(measure):
            chance, label = chance_of_rows(measure, [row]), escaped(row.label)
            if report.is_yes_no(measure):
                label = "yes" if row.first else "no"
            body.append([label, escaped(percent(row.share, 4)), _latex_detail(chance, percent)])
        sections += [[[escaped(report.capital(measure.score_name)), "Chance", last]], body]
    return write_latex("lrl", sections, report.method_text(result))


def _columns(result: Result) -> list[str]:
    sampled = ["games", "low", "high", "seed", "example_deal"]
    counted = ["low", "high"] if result.bounds else ["numerator", "denominator"]
    extra = sampled if result.counts is not None else counted
    return (
        ["measure"] * bool(result.measures)
        + ["score", "chance", "this_good_or_better", *extra]
        + ["ratio"] * bool(result.ratio_of)
    )


def _score_cells(result: Result) -> list[Cells]:
    table = []
    for measure in report.each_measure(result):
        total = share_above(measure)
        for value, share in shares(measure).items():
            total, chance = WIDE.add(total, share), measure.chance_of(value)
            cells: list[object] = [measure.measure] * bool(result.measures)
            cells += [value, share, None if isinstance(value, str) else total]
            if isinstance(chance, Estimate) and measure.counts and measure.examples:
                cells += [measure.counts[value], chance.low, chance.high]
                cells += [measure.seed, measure.examples[value]]
            elif isinstance(chance, Bounded):
                cells += chance.low, chance.high
            elif isinstance(chance, Fraction):
                cells += chance.as_integer_ratio()
            cells += [None] * bool(result.ratio_of)
            table.append(dict(zip(_columns(result), cells, strict=True)))
    return table + [_ratio_cells(result)] * bool(result.ratio_of)


def _ratio_cells(result: Result) -> Cells:
    cells: Cells = {
        "measure": "/".join(result.ratio_of or ()),
        "games": result.counted,
        "seed": result.seed,
    }
    cells |= zip(("ratio", "low", "high"), groups.with_ends(result.ratio), strict=True)
    if isinstance(result.ratio, Fraction):
        cells["numerator"], cells["denominator"] = result.ratio.as_integer_ratio()
    return {column: cells.get(column) for column in _columns(result)}


def _move_cells(result: Result) -> list[Cells]:
    table = []
    for move, share in report.winnable_after(result):
        cells: list[object] = [move, as_decimal(share), None, None, None]
        if isinstance(share, Estimate):
            cells[2:] = share.low, share.high, result.seed
        table.append(dict(zip(_MOVE_COLUMNS, cells, strict=True)))
    return table


def write_csv(columns: Sequence[str], table: Iterable[Cells]) -> str:
    """Returns the rows as CSV text, under a line with the names of the columns."""
    return csv_lines([columns, *(cells.values() for cells in table)])


def escaped(text: str) -> str:
    """Returns the text with LaTeX's special characters escaped."""
    return text.translate(_LATEX)


def _latex_detail(number: object, words: Callable[[float, int], str]) -> str:
    """Returns an exact number's fraction, or an estimate's interval, as LaTeX."""
    if isinstance(number, Estimate):
        return escaped(interval_text(number, lambda end: words(end, 4)))
    if isinstance(number, Bounded):
        return escaped(f"{words(number.low, 9)} to {words(number.high, 9)}")
    if not isinstance(number, Fraction):
        return ""
    top, _, bottom = fraction_text(number).partition("/")
    return rf"$\frac{{{top}}}{{{bottom}}}$" if bottom else f"${top}$"


def write_latex(alignment: str, sections: Iterable[Iterable[Sequence[str]]], note: str) -> str:
    """Returns a `tabular` with a line between its sections. The cells must be LaTeX already."""
    lines = [rf"\begin{{tabular}}{{{alignment}}}", r"\hline"]
    for section in sections:
        lines += [*(" & ".join(cells) + r" \\" for cells in section), r"\hline"]
    lines.append(rf"\multicolumn{{{len(alignment)}}}{{l}}{{\footnotesize {escaped(note)}}} \\")
    return "\n".join([*lines, r"\end{tabular}", ""])
