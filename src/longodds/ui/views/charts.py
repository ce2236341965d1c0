"""The score distribution and the chance of at least one win, as one matplotlib figure."""

import io
import textwrap
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from longodds.errors import BadInput
from longodds.inputs import FilePath
from longodds.outputs import write_output
from longodds.results.numbers import rounded
from longodds.results.result import Result
from longodds.ui.views import report
from longodds.ui.views.curve import curve

FELT, RED, GREY = "#2a7f62", "#c8402f", "#6b7280"


def save(figure: Figure, file: FilePath) -> None:
    if Path(file).suffix.lower() not in (".png", ".svg"):
        raise BadInput(f"a chart is saved as .png or .svg, not {file}")
    picture = io.BytesIO()
    figure.savefig(picture, format=Path(file).suffix[1:].lower(), dpi=130)
    write_output(file, picture.getvalue())


def chart(result: Result, titled: bool = True) -> Figure:
    panels = []
    has_curve = curve(result) is not None
    if result.best_first and not (report.is_yes_no(result) and has_curve):
        panels.append(draw_scores)
    if has_curve:
        panels.append(draw_curve)
    if not panels:
        raise BadInput("there is nothing to chart: this answer has no win and no distribution")
    figure = Figure(figsize=(2 + 4.6 * len(panels), 4.4), layout="constrained")
    lines = report.heading(result.setup), report.method_text(result)
    title = "\n".join(textwrap.fill(line, 20 + 50 * len(panels)) for line in lines)
    if titled:
        figure.suptitle(title, fontsize=10.5, parse_math=False)
    for place, draw in enumerate(panels, 1):
        draw(panel(figure, len(panels), place), result)
    return figure


def panel(figure: Figure, count: int = 1, place: int = 1) -> Axes:
    axes = figure.add_subplot(1, count, place)
    axes.spines[["top", "right"]].set_visible(False)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", alpha=0.25)
    axes.set_axisbelow(True)
    return axes


def draw_scores(axes: Axes, result: Result) -> None:
    rows, wins = report.drawn_rows(result), result.wins or frozenset()
    heights = [float(row.share) for row in rows]
    colours = [RED if row.first == row.last and row.first in wins else FELT for row in rows]
    name = result.setup.game.score.capitalize()
    if report.is_sparse(rows):
        axes.bar(range(len(rows)), heights, color=colours)
        labelled = range(0, len(rows), len(rows) // 7 + 1)
        axes.set_xticks(labelled, [f"{rows[place].first:,}" for place in labelled])
        name += " (not to scale)"
    else:
        middles = [(row.first + row.last) / 2 for row in rows]
        axes.bar(
            middles, heights, [abs(row.last - row.first) + 0.85 for row in rows], color=colours
        )
        axes.xaxis.set_major_locator(MaxNLocator(integer=True, nbins=8))
        if result.mean is not None:
            label = f"mean {rounded(result.mean)}"
            axes.axvline(float(result.mean), color=GREY, linestyle="--", linewidth=1, label=label)
            axes.legend(frameon=False)
    axes.set_xlabel(name, parse_math=False)
    axes.set_title("How games end", fontsize=10)


def draw_curve(axes: Axes, result: Result) -> None:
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
