"""A comparison as one matplotlib figure."""

import textwrap
from typing import Any

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, ScalarFormatter

from longodds.errors import BadInput
from longodds.results.comparison import Comparison
from longodds.results.quantities import Estimate
from longodds.ui.views import report
from longodds.ui.views.charts import FELT, GREY, RED, panel
from longodds.ui.views.comparison_words import heading, method_text, target_text, what_is_compared


def comparison_chart(comparison: Comparison, titled: bool = True) -> Figure:
    """Whole numbers lie on a line, and any other rows stand side by side."""
    labels, values = comparison.labels, comparison.values
    shown = {at: value for at, value in enumerate(values) if value is not None}
    if not shown:
        raise BadInput("there is nothing to chart: these rows have no win and no mean")
    figure = Figure(figsize=(7.4, 4.6), layout="constrained")
    if titled:
        lines = heading(comparison), method_text(comparison)
        title = "\n".join(textwrap.fill(line, 84) for line in lines)
        figure.suptitle(title, fontsize=10.5, parse_math=False)
    axes = panel(figure)
    on_a_line = all(label.removeprefix("-").isdecimal() for label in labels)
    places = [int(label) if on_a_line else at for at, label in enumerate(labels)]
    if on_a_line:
        points = sorted((places[at], float(value)) for at, value in shown.items())
        axes.plot(*zip(*points, strict=True), color=FELT, alpha=0.5)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    else:
        slanted = sum(map(len, labels)) > 60
        slant: dict[str, Any] = {"rotation": 30, "ha": "right"} if slanted else {}
        axes.set_xticks(places, labels, parse_math=False, **slant)
        axes.set_xlim(-0.6, len(labels) - 0.4)
    for at, value in shown.items():
        middle, errors = float(value), None
        if isinstance(value, Estimate):
            errors = [[max(middle - value.low, 0)], [max(value.high - middle, 0)]]
        colour = RED if at == comparison.nearest else FELT
        axes.errorbar([places[at]], [middle], errors, fmt="o", color=colour, capsize=4)
    if comparison.target is not None:
        label = f"target {target_text(comparison)}"
        axes.axhline(comparison.target, color=GREY, linestyle="--", linewidth=1, label=label)
        axes.legend(frameon=False)
    if not comparison.by_wins:
        axes.yaxis.set_major_formatter(ScalarFormatter(useOffset=False))
    sampled = any(isinstance(value, Estimate) for value in values)
    axes.set_xlabel(report.capital(comparison.over), parse_math=False)
    axes.set_ylabel(
        what_is_compared(comparison) + ", with 95% intervals" * sampled, parse_math=False
    )
    return figure
