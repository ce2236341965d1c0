"""Shows results as HTML for a notebook. The HTML carries no script, so it survives being shared."""

import io
from collections.abc import Iterable, Sequence
from fractions import Fraction
from html import escape
from typing import TYPE_CHECKING

from longodds.results.numbers import fraction_text, percent
from longodds.results.result import Result
from longodds.results.shown import as_html
from longodds.ui.views import groups, report
from longodds.ui.views.curve import curve
from longodds.ui.views.score_rows import rows
from longodds.ui.views.strategies import strategy_table
from longodds.ui.views.suggestions import replays

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_CELL = "text-align:left;padding:2px 12px 2px 0"


@as_html.register
def _result(result: Result) -> str:
    measures = report.each_measure(result)
    exact = [
        n
        for one in measures
        for n in (one.probability, one.mean, one.variance, one.given, one.ratio)
    ]
    typeset = {
        fraction_text(n): _fraction(n)
        for n in exact
        if isinstance(n, Fraction) and n.denominator > 1
    }

    def cell(text: str) -> str:
        decimal, equals, fraction = text.rpartition(" = ")
        return escape(decimal + equals) + typeset.get(fraction, escape(fraction))

    parts = [
        f"<h4>{escape(report.heading(result.setup))}</h4><p>{escape(report.method_text(result))}</p>",
        html_table((escape(label), cell(text)) for label, text in report.facts(result)),
    ]
    if shares := report.further_table(result):
        parts.append(html_table([*map(escape, row)] for row in shares))
    if result.groups:
        lines = zip(*groups.in_words(result), strict=True)
        parts.append(html_table([*map(escape, line)] for line in lines))
    if result.best_outcome is not None or curve(result):
        from longodds.ui.views.charts import chart

        parts.append(inline_svg(chart(result, titled=False)))
    for measure in report.each_measure(result):
        if measure.best_outcome is not None and not report.is_yes_no(measure):
            parts.append(_every_score(measure))
    if result.explanation:
        parts.append("<pre>{}</pre>".format(escape("\n".join(result.explanation))))
    rows, notes = strategy_table(result)
    if rows:
        parts.append(html_table([*map(escape, row)] for row in rows))
    parts += [
        f"<p>{escape(remark)}</p>"
        for remark in (*notes, *groups.remarks(result), *report.remarks(result))
    ]
    parts += [
        f"<p>{escape(label)}: <code>{escape(text)}</code></p>" for label, text in replays(result)
    ]
    return f"<div>{''.join(parts)}</div>"


def _every_score(result: Result) -> str:
    name = escape(result.score_name)
    better = "" if result.has_names else report.or_better(result)
    table = [(report.capital(name), "Chance", better, "")]
    for row in rows(result):
        table.append(
            (escape(row.label), percent(row.share, 3), row.or_better_text, escape(row.name))
        )
    summary = name if result.measure or result.has_names else "score"
    return f"<details><summary>Every {summary}</summary>{html_table(table)}</details>"


def inline_svg(figure: "Figure") -> str:
    """Returns the figure as an `<svg>` element that shrinks to fit its page."""
    figure.savefig(drawing := io.StringIO(), format="svg")
    return (
        '<svg style="max-width:100%;height:auto" role="img"'
        + drawing.getvalue().partition("<svg")[2]
    )


def _fraction(number: Fraction) -> str:
    top, bottom = fraction_text(number).split("/")
    return f'<math displaystyle="true"><mfrac><mn>{top}</mn><mn>{bottom}</mn></mfrac></math>'


def html_table(rows: Iterable[Sequence[str]]) -> str:
    """Returns an HTML table of cells that are already escaped."""
    lines = ("".join(f'<td style="{_CELL}">{cell}</td>' for cell in row) for row in rows)
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"
