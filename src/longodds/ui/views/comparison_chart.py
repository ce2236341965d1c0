"""Draws a comparison as one matplotlib figure."""

import math
import textwrap
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from matplotlib.ticker import MaxNLocator, PercentFormatter, ScalarFormatter

from longodds.errors import BadInput
from longodds.results.comparison import Comparison, is_number
from longodds.results.numbers import percent, rounded
from longodds.results.quantities import Estimate
from longodds.ui.views import report
from longodds.ui.views.charts import FELT, GREY, RED, panel
from longodds.ui.views.comparison_words import heading, method_text, target_text, what_is_compared

_MOST_LINES = 6  # A grid with more series than this is drawn as a heat map.
_MOST_LABELLED_COLUMNS = 12


def comparison_chart(comparison: Comparison, titled: bool = True) -> Figure:
    """Returns a comparison's figure. Raises `BadInput` if no row has a value."""
    if all(value is None for value in comparison.values):
        raise BadInput("there is nothing to chart: these rows have no win and no mean")
    draw, height = _draw_points, 4.6
    if comparison.is_ranked:
        draw, height = _draw_ranking, 2 + 0.24 * len(comparison.related)
    elif len(comparison.series) > _MOST_LINES:
        draw, height = _draw_heat_map, 2 + 0.32 * len(comparison.series)
    figure = Figure(figsize=(7.4, height), layout="constrained")
    if titled:
        lines = heading(comparison), method_text(comparison)
        title = "\n".join(textwrap.fill(line, 84) for line in lines)
        figure.suptitle(title, fontsize=10.5, parse_math=False)
    draw(panel(figure), comparison)
    return figure


def _with_intervals(comparison: Comparison) -> str:
    return ", with 95% intervals" * any(isinstance(one, Estimate) for one in comparison.values)


def _set_ticks(axes: Axes, ticks: list[str]) -> None:
    slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if sum(map(len, ticks)) > 60 else {}
    axes.set_xticks(range(len(ticks)), ticks, parse_math=False, **slant)


def _draw_points(axes: Axes, comparison: Comparison) -> None:
    """Draws a point for each row. Numbers lie on a line, and any other rows stand side by side.

    In a grid, each series has a colour of its own.
    """
    series, nearest = comparison.series, comparison.nearest_in_series
    labels = [one[comparison.across] for one in comparison.coordinates]
    shown = {at: value for at, value in enumerate(comparison.values) if value is not None}
    is_grid, on_a_line = len(comparison.axes) > 1, all(map(is_number, labels))
    ticks = list(dict.fromkeys(labels)) if is_grid else labels
    others = [axis for at, axis in enumerate(comparison.axes) if at != comparison.across]
    for number, (name, rows) in enumerate(series.items()):
        colour, shift = f"C{number}" if is_grid else FELT, (number + 0.5) / len(series) / 2 - 0.25
        places = {
            at: float(labels[at])
            if on_a_line
            else ticks.index(labels[at]) + shift
            if is_grid
            else at
            for at in rows
            if at in shown
        }
        if on_a_line and places:
            points = sorted((place, float(shown[at])) for at, place in places.items())
            axes.plot(*zip(*points, strict=True), color=colour, alpha=0.5)
        for at, place in places.items():
            value, middle, errors = shown[at], float(shown[at]), None
            if isinstance(value, Estimate):
                low, high = (value.finite.get(end, middle) for end in ("low", "high"))
                errors = [[max(middle - low, 0)], [max(high - middle, 0)]]
                for end, marker in (("low", "v"), ("high", "^")):  # An arrow marks an open end.
                    if end not in value.finite:
                        axes.plot(place, middle, marker, color=GREY, markersize=14)
            axes.errorbar([place], [middle], errors, fmt="o", color=colour, capsize=4)
            if at in nearest:
                axes.plot(place, middle, "o", markersize=13, fillstyle="none", color=RED)
        if is_grid:
            axes.plot([], [], "o", color=colour, label=f"{', '.join(others)} {name}")
    if on_a_line:
        axes.xaxis.set_major_locator(MaxNLocator(integer=not any("." in one for one in labels)))
    else:
        _set_ticks(axes, ticks)
        axes.set_xlim(-0.6, len(ticks) - 0.4)
    if comparison.target is not None:
        label = f"target {target_text(comparison)}"
        axes.axhline(comparison.target, color=GREY, linestyle="--", linewidth=1, label=label)
    if is_grid or comparison.target is not None:
        for text in axes.legend(frameon=False).get_texts():
            text.set_parse_math(False)
    if not comparison.by_wins:
        axes.yaxis.set_major_formatter(ScalarFormatter(useOffset=False))
    axes.set_xlabel(report.capital(comparison.axes[comparison.across]), parse_math=False)
    axes.set_ylabel(what_is_compared(comparison) + _with_intervals(comparison), parse_math=False)


def _draw_heat_map(axes: Axes, comparison: Comparison) -> None:
    """Draws a grid as coloured cells, with a row for each series."""
    series, nearest = comparison.series, comparison.nearest_in_series
    numbers = [math.nan if value is None else float(value) for value in comparison.values]
    first = next(iter(series.values()))
    image = axes.imshow(
        [[numbers[at] for at in rows] for rows in series.values()], cmap="YlGn", aspect="auto"
    )
    low, high = image.get_clim()
    bar = axes.figure.colorbar(image, format=PercentFormatter(1) if comparison.by_wins else None)
    bar.set_label(what_is_compared(comparison), parse_math=False)
    for down, rows in enumerate(series.values()):
        for along, at in enumerate(rows):
            if len(rows) <= _MOST_LABELLED_COLUMNS and not math.isnan(numbers[at]):
                text = (percent if comparison.by_wins else rounded)(numbers[at], 3)
                colour = "white" if numbers[at] > low + 0.6 * (high - low) else "black"
                axes.text(along, down, text, ha="center", va="center", color=colour, fontsize=8)
            if at in nearest:
                corner = along - 0.5, down - 0.5
                axes.add_patch(Rectangle(corner, 1, 1, fill=False, edgecolor=RED, linewidth=2))
    _set_ticks(axes, [comparison.coordinates[at][comparison.across] for at in first])
    axes.set_yticks(range(len(series)), [*series], parse_math=False)
    others = [axis for at, axis in enumerate(comparison.axes) if at != comparison.across]
    axes.set_xlabel(report.capital(comparison.axes[comparison.across]), parse_math=False)
    axes.set_ylabel(report.capital(", ".join(others)), parse_math=False)
    axes.grid(visible=False, axis="y")


def _draw_ranking(axes: Axes, comparison: Comparison) -> None:
    """Draws a bar for each row's difference from the first. One that is within noise is grey."""
    for at, gap in enumerate(comparison.differences[1:], 1):
        axes.barh(at, float(gap or 0), color=GREY if comparison.within_noise[at] else FELT)
        if isinstance(gap, Estimate) and len(gap.finite) == 3:
            axes.hlines(at, gap.low, gap.high, color="black")
    rows = len(comparison.labels)
    labels = [textwrap.shorten(label, 40, placeholder="...") for label in comparison.labels[1:]]
    axes.set_yticks(range(1, rows), labels, parse_math=False)
    axes.set_ylim(rows - 0.4, 0.4)
    axes.axvline(0, color="black", linewidth=0.8)
    if comparison.by_wins:
        axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(visible=False, axis="y")
    change = f"Change in the {what_is_compared(comparison).lower()} with one copy fewer"
    axes.set_xlabel(change + _with_intervals(comparison), parse_math=False)
