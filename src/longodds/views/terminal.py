"""Plain text."""

import textwrap
from functools import singledispatch

from longodds.results.replay import Layout, Pile, Replay
from longodds.results.result import Result
from longodds.views import report
from longodds.views.numbers import percent

BAR_WIDTH = 22
_EIGHTHS = " ▏▎▍▌▋▊▉"


@singledispatch
def as_text(shown: object) -> str:
    raise TypeError(type(shown))


@as_text.register
def _(result: Result) -> str:
    parts = [
        f"{report.heading(result._setup)}\n{report.method_text(result)}",
        columns(report.facts(result)),
        "" if report.is_yes_no(result) else _score_table(result),
        "\n".join(["Working", *(f"  {line}" for line in result.explanation)])
        if result.explanation
        else "",
        "\n".join(report.remarks(result)),
        "\n".join(f"{label}: {command}" for label, command in report.replays(result)),
        *map(as_text, result.related),
    ]
    return "\n\n".join(filter(None, parts))


@as_text.register
def _(replay: Replay) -> str:
    lines = [report.heading(replay._setup), f"{report.deal_text(replay)}:"]
    lines += [
        *textwrap.wrap(
            " ".join(replay.cards) if not replay._setup.pack.names else ", ".join(replay.cards), 78
        ),
        "",
    ]
    width = min(max((len(step.text) for step in replay.steps), default=0), 28)
    for step in replay.steps:
        changes = "; ".join(f"{name} = {text}" for name, text in step.changes.items())
        if replay._setup.game.narrator is None:
            lines.append(f"{step.text:{width}}  {changes}".rstrip())
        elif len(step.layout) == 1:
            row = " ".join(map(_pile_text, *step.layout.values()))
            lines.append(f"{step.text:{width}}  {row}")
        else:
            lines += [*layout_lines(step.layout), step.text]
    return "\n".join([*lines, "", report.ending(replay)])


def columns(rows: list[tuple[str, ...]] | list[tuple[str, str]], right: int = 0) -> str:
    """Rows with their cells lined up. The first `right` cells stand to the right."""
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join(
        "  ".join(
            cell.rjust(width) if place < right else cell.ljust(width)
            for place, (cell, width) in enumerate(zip(row, widths, strict=True))
        ).rstrip()
        for row in rows
    )


def layout_lines(layout: Layout) -> list[str]:
    return [f"  {name}: {' '.join(map(_pile_text, piles))}" for name, piles in layout.items()]


def _pile_text(pile: Pile) -> str:
    text = ("-".join(pile.cards) or "--") + (f"+{pile.under}" if pile.under else "")
    return f"[{text}]" if pile.marked else text


def _score_table(result: Result) -> str:
    rows = report.rows(result)
    if not rows:
        return ""
    tallest = max(row.share for row in rows)
    score = result._setup.game.score.capitalize()
    table: list[tuple[str, ...]] = [(score, "Chance", "", "This good or better", "")]
    for row in rows:
        full, part = divmod(max(round(row.share / tallest * BAR_WIDTH * 8), 1), 8)
        bar = "█" * full + _EIGHTHS[part].strip()
        table.append(
            (row.label, percent(row.share, 3), bar, report.or_better_text(row.or_better), row.name)
        )
    return columns(table, right=2)
