"""Plain text."""

import sys
import textwrap
from collections.abc import Sequence
from itertools import zip_longest

from longodds.engines.replay.narrator import Narration
from longodds.engines.replay.replay import Layout, Pile, Replay
from longodds.results.numbers import percent, rounded
from longodds.results.result import Result
from longodds.results.shown import as_text
from longodds.ui.views import report, score_rows
from longodds.ui.views.replaying import replays

BAR_WIDTH = 22
_EIGHTHS = " ▏▎▍▌▋▊▉"


@as_text.register
def _(result: Result) -> str:
    parts = [
        f"{report.heading(result.setup)}\n{report.method_text(result)}",
        columns(report.facts(result)),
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
    rows: list[tuple[str, ...]] = [("Line", "Variables", "Cards left", "Choose", "Mean")]
    for line, *words, mean in result.strategy.table():
        rows.append((str(line or ""), *map(str, words), rounded(mean, 6)))
    return columns(rows, right=1)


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
