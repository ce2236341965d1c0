"""Shows a result as plain text."""

import sys
from collections.abc import Sequence

from longodds.results.numbers import percent
from longodds.results.result import Result
from longodds.results.shown import as_glance, as_text
from longodds.ui.views import groups, report, score_rows
from longodds.ui.views.strategies import strategy_table
from longodds.ui.views.suggestions import replays

BAR_WIDTH, _CHART_WIDTH = 22, 100
_MOST_AT_A_GLANCE = 6
_EIGHTHS = " ▏▎▍▌▋▊▉"


@as_text.register
def _(result: Result) -> str:
    parts = [
        f"{report.heading(result.setup)}\n{report.method_text(result)}",
        columns(report.facts(result)),
        columns(report.further_table(result)),
        *_tables(result),
        "\n".join(["Working", *(f"  {line}" for line in result.explanation)])
        if result.explanation
        else "",
        _strategy_table(result),
        "\n".join(groups.remarks(result) + report.remarks(result)),
        "\n".join(f"{label}: {command}" for label, command in replays(result)),
    ]
    return "\n\n".join(filter(None, parts))


@as_glance.register
def _(result: Result) -> str:
    figures = report.main_facts(result)[:_MOST_AT_A_GLANCE]
    return f"So far: {report.method_text(result)}\n{columns(figures)}".rstrip()


def beside(result: Result, earlier: Result) -> str:
    """Returns the main figures of two results, side by side."""
    now, before = (
        {label: text.partition(" = ")[0] for label, text in report.main_facts(one)}
        for one in (result, earlier)
    )
    rows = [(label, now.get(label, ""), before.get(label, "")) for label in now | before]
    return columns([("", "Now", "Before"), *rows])


def columns(rows: Sequence[Sequence[str]], right: int = 0) -> str:
    """Returns the rows as text with their cells lined up. The first `right` columns align right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.rjust(width) if place < right else cell.ljust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )


def _tables(result: Result) -> list[str]:
    """Returns a table of scores for each measure, or else the groups in tables that fit a page."""
    if not result.groups:
        return [
            _score_table(one) for one in report.each_measure(result) if not report.is_yes_no(one)
        ]
    first, *others = groups.in_words(result)
    tables = [[first]]
    for column in others:
        width = sum(max(map(len, one)) + 2 for one in (*tables[-1], column))
        tables += [[first]] * (width > _CHART_WIDTH and len(tables[-1]) > 1)
        tables[-1].append(column)
    return [columns([*zip(*table, strict=True)]) for table in tables]


def _strategy_table(result: Result) -> str:
    rows, notes = strategy_table(result, _CHART_WIDTH)
    return "\n".join([columns(rows, right=not result.chart), *notes])


def _score_table(result: Result) -> str:
    rows = score_rows.rows(result)
    if not rows:
        return ""
    tallest = max(row.share for row in rows)
    better = report.or_better(result) * (rows[0].or_better is not None)
    table: list[tuple[str, ...]] = [(report.capital(result.score_name), "Chance", "", better, "")]
    for row in rows:
        bar = _bar(max(round(row.share / tallest * BAR_WIDTH * 8), 1))
        table.append((row.label, percent(row.share, 3), bar, row.or_better_text, row.name))
    return columns(table, right=2)


def _bar(eighths: int) -> str:
    try:
        _EIGHTHS.encode(getattr(sys.stdout, "encoding", None) or "utf-8")
    except UnicodeEncodeError:
        return "#" * max(round(eighths / 8), 1)
    full, part = divmod(eighths, 8)
    return "█" * full + _EIGHTHS[part].strip()
