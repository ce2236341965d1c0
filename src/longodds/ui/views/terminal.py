"""Plain text."""

import math
import sys
import textwrap
from collections.abc import Sequence
from itertools import zip_longest

from longodds.engines.replay.narrator import Narration
from longodds.engines.replay.replay import Layout, Pile, Replay
from longodds.results.chart import Cell
from longodds.results.numbers import percent, rounded
from longodds.results.result import Result
from longodds.results.shown import as_text
from longodds.ui.views import report, score_rows
from longodds.ui.views.replaying import replays

_MOST_ACROSS = 14
BAR_WIDTH = 22
_EIGHTHS = " ▏▎▍▌▋▊▉"


@as_text.register
def _(result: Result) -> str:
    parts = [
        f"{report.heading(result.setup)}\n{report.method_text(result)}",
        columns(report.facts(result)),
        columns(report.further_table(result)),
        *(_score_table(one) for one in report.each_measure(result) if not report.is_yes_no(one)),
        "\n".join(["Working", *(f"  {line}" for line in result.explanation)])
        if result.explanation
        else "",
        _strategy_table(result),
        "\n".join(report.remarks(result)),
        "\n".join(f"{label}: {command}" for label, command in replays(result)),
    ]
    return "\n\n".join(filter(None, parts))


@as_text.register
def _(replay: Replay) -> str:
    lines = [report.heading(replay.setup), f"{report.deal_text(replay)}:"]
    lines += [
        *textwrap.wrap(
            " ".join(replay.cards) if not replay.setup.pack.names else ", ".join(replay.cards), 78
        ),
        "",
    ]
    width = min(max((len(step.text) for step in replay.steps), default=0), 42)
    for step in replay.steps:
        changes = "; ".join(f"{name} = {text}" for name, text in step.changes.items())
        if replay.setup.game.extra(Narration) is None:
            lines.append(f"{step.text:{width}}  {changes}".rstrip())
        elif "columns" in step.layout:
            framing = step is replay.steps[0]
            lines += [*layout_lines(step.layout), "", step.text] if framing else [step.text]
        else:
            name, piles = [*step.layout.items()][-1] if step.layout else ("", [])
            label = f"{name}: " if piles and name != "piles" else ""
            lines.append(f"{step.text:{width}}  {label}{' '.join(map(_pile_text, piles))}".rstrip())
    return "\n".join([*lines, "", report.ending(replay)])


def columns(rows: Sequence[Sequence[str]], right: int = 0) -> str:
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
    """Columns are drawn downwards, with ## for a face-down card."""
    lines = []
    for name, piles in layout.items():
        if name == "columns":
            cells = [
                [
                    f" {place} ",
                    *[" ## "] * pile.under,
                    *(f"[{card}]" if pile.marked else f" {card} " for card in pile.cards),
                ]
                for place, pile in enumerate(piles, 1)
            ]
            lines += [*columns(list(zip_longest(*cells, fillvalue=""))).splitlines(), ""]
        else:
            lines.append(f"{name}: {' '.join(map(_pile_text, piles))}")
    return lines


def _pile_text(pile: Pile) -> str:
    text = ("-".join(pile.cards) or "--") + (f"+{pile.under}" if pile.under else "")
    return f"[{text}]" if pile.marked else text


def _strategy_table(result: Result) -> str:
    if not (result.strategy and result.shows_strategy):
        return ""
    if result.chart:
        return _chart(result.chart)
    rows: list[tuple[str, ...]] = [("Line", "Variables", "Cards left", "Choose", "Mean")]
    for line, *words, mean in result.strategy.table():
        rows.append((str(line or ""), *map(str, words), rounded(mean, 6)))
    return columns(rows, right=1)


def _chart(cells: Sequence[Cell]) -> str:
    """The last part of the view runs across, if that makes a table that fits."""
    heads = sorted({cell.view[-1] for cell in cells if cell.view}, key=_naturally)
    grid: dict[tuple[str, ...], dict[str, str]] = {}
    for cell in cells:
        grid.setdefault(cell.view[:-1], {})[cell.view[-1] if cell.view else ""] = cell.text
    rows: list[tuple[str, ...]] = [("View", "Choose")]
    rows += ((" ".join(cell.view), cell.text) for cell in cells)
    if len(heads) <= _MOST_ACROSS and all(len(cell.view) > 1 for cell in cells):
        body = [
            (" ".join(row), *(texts.get(one, "") for one in heads)) for row, texts in grid.items()
        ]
        rows = [("View", *heads), *body]
    notes = {
        "* The best choice depends on more than the view. This one loses least.": any(
            cell.varies for cell in cells
        ),
        "a/b: the options differ under one view, and the commoner comes first.": any(
            cell.best[1:] for cell in cells
        ),
    }
    return "\n".join([columns(rows), *(note for note, applies in notes.items() if applies)])


def _naturally(word: str) -> tuple[float, str]:
    try:
        return float(word), ""
    except ValueError:
        return math.inf, word


def _score_table(result: Result) -> str:
    rows = score_rows.rows(result)
    if not rows:
        return ""
    tallest = max(row.share for row in rows)
    better = "This good or better" * (rows[0].or_better is not None)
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
