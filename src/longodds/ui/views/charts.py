"""Draws a result as one matplotlib figure, with a panel for each thing that it has to show."""

import io
import textwrap
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import AutoLocator, MaxNLocator, PercentFormatter, ScalarFormatter

from longodds.errors import BadInput
from longodds.inputs import FilePath
from longodds.outputs import write_output
from longodds.results.numbers import one_in, rounded
from longodds.results.quantities import Estimate
from longodds.results.result import Result
from longodds.ui.views import groups, rarity, report, score_rows
from longodds.ui.views.curve import curve

FELT, RED, GREY = "#2a7f62", "#c8402f", "#6b7280"
MAX_PANELS = 8
SIMULATION_ENDS = 1e-9


def save(figure: Figure, file: FilePath) -> None:
    """Writes the figure as PNG or SVG, by the file's suffix."""
    if Path(file).suffix.lower() not in (".png", ".svg"):
        raise BadInput(f"a chart is saved as .png or .svg, not {file}")
    picture = io.BytesIO()
    figure.savefig(picture, format=Path(file).suffix[1:].lower(), dpi=130)
    write_output(file, picture.getvalue())


def chart(result: Result, titled: bool = True) -> Figure:
    """Returns the result's figure. Raises `BadInput` if there is nothing to draw."""
    panels: list[tuple[Callable[[Axes, Result], None], Result]] = []
    has_curve = curve(result) is not None and not result.measures
    if result.splitting and len(result.splitting.tail) > 1:
        panels.append((draw_tail, result))
        has_curve = False
    elif result.groups:
        panels += [
            (partial(draw_groups, one), result) for one in groups.figures(result)[:MAX_PANELS]
        ]
    elif result.unseen:
        panels.append((draw_moves, result))
    elif result.best_outcome is not None and not (report.is_yes_no(result) and has_curve):
        panels += [(draw_scores, one) for one in report.each_measure(result)[:MAX_PANELS]]
    if has_curve:
        panels.append((draw_curve, result))
    if not panels:
        raise BadInput("there is nothing to chart: this answer has no win and no distribution")
    across, down = min(len(panels), 2), (len(panels) + 1) // 2
    figure = Figure(figsize=(2 + 4.6 * across, 1 + 3.4 * down), layout="constrained")
    lines = [report.heading(result.setup), report.method_text(result)]
    lines += map(": ".join, report.ratio_facts(result))
    title = "\n".join(textwrap.fill(line, 20 + 50 * across) for line in lines)
    if titled:
        figure.suptitle(title, fontsize=10.5, parse_math=False)
    for place, (draw, shown) in enumerate(panels, 1):
        draw(panel(figure, across, place, down), shown)
    return figure


def panel(figure: Figure, count: int = 1, place: int = 1, down: int = 1) -> Axes:
    """Adds axes in percentages, at this place in a grid that is `count` across and `down` high."""
    axes = figure.add_subplot(down, count, place)
    axes.spines[["top", "right"]].set_visible(False)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", alpha=0.25)
    axes.set_axisbelow(True)
    return axes


def draw_groups(column: groups.GroupColumn, axes: Axes, result: Result) -> None:
    """Draws a bar for one figure of each group, with its interval if it is sampled."""
    labels = [groups.label(result, value) for value in groups.in_order(result)]
    shown = {at: figure for at, figure in enumerate(column.figures) if figure is not None}
    axes.bar([*shown], [*map(float, shown.values())], color=FELT)
    for at, figure in shown.items():
        if isinstance(figure, Estimate) and len(figure.finite) == 3:
            axes.vlines(at, figure.low, figure.high, color="black")
    ticks = range(0, len(labels), len(labels) // 25 + 1)
    words = [textwrap.shorten(labels[at], 30, placeholder="...") for at in ticks]
    slant: dict[str, Any] = {"rotation": 40, "ha": "right"} if sum(map(len, words)) > 36 else {}
    axes.set_xticks(ticks, words, parse_math=False, **slant)
    if not column.is_chance:
        axes.yaxis.set_major_formatter(ScalarFormatter(useOffset=False))
    axes.set_xlabel(report.capital(result.by or ""), parse_math=False)
    axes.set_title(
        column.heading + ", with 95% intervals" * bool(result.games), fontsize=10, parse_math=False
    )


def draw_moves(axes: Axes, result: Result) -> None:
    """Draws a bar for the winnable share of a position, and one for the share after each move."""
    moves, shares = zip(*report.winnable_after(result), strict=True)
    places = range(len(moves))
    axes.barh(places, [*map(float, shares)], color=[GREY] + [FELT] * (len(moves) - 1))
    for place, share in enumerate(shares):
        if isinstance(share, Estimate):
            axes.hlines(place, share.low, share.high, color="black")
    axes.set_yticks(places, [textwrap.fill(move, 40) for move in moves], fontsize=8)
    axes.set(xlim=(0, 1), ylim=(len(moves) - 0.4, -0.6), xlabel="Winnable arrangements")
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(visible=False, axis="y")


def draw_tail(axes: Axes, result: Result) -> None:
    """Draws the chance of reaching each level on the way to a rare event, on a log scale."""
    splitting = result.splitting
    assert splitting
    points = [point for point in splitting.tail if point.level is not None]
    levels = [float(point.level or 0) for point in points]
    chances, lows, highs = zip(*(vars(point.reached).values() for point in points), strict=True)
    axes.fill_between(levels, lows, highs, color=FELT, alpha=0.25, lw=0, label="95% interval")
    axes.plot(levels, chances, ".-", color=FELT)
    last = splitting.tail[-1]
    if last.reached == result.probability:
        label = f"the event: {rarity.small(last.reached.value)}, {one_in(last.reached)}"
        if last.level is None:
            axes.axhline(last.reached.value, color=RED, label=label)
        else:
            axes.plot([float(last.level)], [last.reached.value], "o", color=RED, label=label)
    if last.reached.value < SIMULATION_ENDS:
        label = "1 in a billion, where simulation ends"
        axes.axhline(SIMULATION_ENDS, color=GREY, linestyle="--", linewidth=1, label=label)
    axes.set_yscale("log")
    axes.set_xlabel(rarity.tail_heading(result, splitting), parse_math=False)
    axes.set_ylabel(f"Chance of this or {'less' if splitting.is_downward else 'more'}")
    if all(level.is_integer() for level in levels):
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.legend(frameon=False, loc="upper center", bbox_to_anchor=(0.5, -0.16))


def draw_scores(axes: Axes, result: Result) -> None:
    """Draws a bar for the chance of each score or named outcome."""
    rows = score_rows.drawn_rows(result)
    heights = [float(row.share) for row in rows]
    colours = [RED if row.wins(result) else FELT for row in rows]
    name = report.capital(result.score_name)
    if result.measure and report.is_yes_no(result):
        axes.bar(["yes" if row.first else "no" for row in rows], heights, color=colours)
    elif result.has_names:
        axes.bar(range(len(rows)), heights, color=colours)
        labels = [textwrap.shorten(row.label, 30, placeholder="...") for row in rows]
        slant: dict[str, Any] = (
            {"rotation": 40, "ha": "right"} if sum(map(len, labels)) > 40 else {}
        )
        axes.set_xticks(range(len(rows)), labels, parse_math=False, **slant)
    elif score_rows.is_sparse(rows):
        axes.bar(range(len(rows)), heights, color=colours)
        labelled = range(0, len(rows), len(rows) // 7 + 1)
        axes.set_xticks(labelled, [rows[place].short_label for place in labelled])
        name += " (not to scale)"
    else:
        step, ends = score_rows.step(rows), [row.ends for row in rows]
        middles = [float(low + high) / 2 for low, high in ends]
        widths = [float(high - low) + 0.85 * float(step) for low, high in ends]
        axes.bar(middles, heights, widths, color=colours)
        axes.xaxis.set_major_locator(
            MaxNLocator(integer=True, nbins=8) if step == 1 else AutoLocator()
        )
        if result.mean is not None:
            label = f"mean {rounded(result.mean)}"
            axes.axvline(float(result.mean), color=GREY, linestyle="--", linewidth=1, label=label)
            axes.legend(frameon=False)
    axes.set_xlabel(name, parse_math=False)
    axes.set_title("How games end", fontsize=10)


def draw_curve(axes: Axes, result: Result) -> None:
    """Draws the chance of at least one win against the number of games played."""
    line = curve(result)
    assert line is not None
    axes.plot(line.games, line.chances, color=FELT, linestyle="-" if line.even else "--")
    if line.band:
        axes.fill_between(
            line.games, *line.band, color=FELT, alpha=0.2, linewidth=0, label=line.band_label
        )
        axes.legend(frameon=False, loc="lower right")
    if line.even:
        games, height, label = line.even
        axes.plot([games], [height], "o", color=RED)
        axes.annotate(label, (games, height), (10, -12), textcoords="offset points")
    axes.set(xlim=(0, line.games[-1]), ylim=(0, 1.02), xlabel=line.axis)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=6))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.set_title(line.title, fontsize=10, parse_math=False)
