"""Shows a comparison as text, JSON, CSV, LaTeX and HTML."""

from collections.abc import Callable
from fractions import Fraction
from html import escape

from longodds.model.outcomes import value_text
from longodds.results.comparison import Comparison
from longodds.results.numbers import interval_text, percent, rounded
from longodds.results.quantities import Estimate, Quantity, as_decimal
from longodds.results.shown import (
    Cells,
    Json,
    as_csv,
    as_html,
    as_json,
    as_latex,
    as_table,
    as_text,
)
from longodds.ui.views import report
from longodds.ui.views.comparison_words import heading, method_text, remarks, what_is_compared
from longodds.ui.views.export import document, quantity
from longodds.ui.views.notebook import html_table, inline_svg
from longodds.ui.views.tables import escaped, write_csv, write_latex
from longodds.ui.views.terminal import columns

_MOST_NAMES = 8  # If no name wins, the chances of this many are shown.


def in_words(comparison: Comparison) -> list[list[str]]:
    """Returns the table as rows of text, with the headings first. Empty columns are left out."""
    show: Callable[[Quantity | float, int], str] = percent if comparison.by_wins else rounded

    def cells(number: Quantity | None, signed: bool = False) -> list[str]:
        def text(part: Quantity | float) -> str:
            size = as_decimal(part)
            sign = "-" if size < 0 else "+" * (signed and size > 0)
            return sign + show(
                abs(part) if isinstance(part, Fraction) else float(abs(size)) or 0, 4
            )

        if isinstance(number, Estimate):
            return [text(number), interval_text(number, text)]
        return ["", ""] if number is None else [text(number), "exact"]

    interval = "95% interval" if any(row.games for row in comparison.related) else " "
    table = [[report.capital(comparison.over), what_is_compared(comparison), interval]]
    table[0] += ["Difference", interval, "Condition holds", "Play", " "]
    plays = [(row.effort and row.player) or row.play for row in comparison.related]
    nearest = comparison.nearest_in_series
    noisy = [is_noisy and comparison.is_ranked for is_noisy in comparison.within_noise]
    for at, (row, value) in enumerate(zip(comparison.related, comparison.values, strict=True)):
        table.append(
            [
                comparison.labels[at],
                *cells(value),
                *cells(comparison.differences[at] if at else None, signed=True),
                "" if row.given is None else _share(row.given),
                plays[at] * (len(set(plays)) > 1),
                ", ".join(
                    ["nearest to the target"] * (at in nearest) + ["within noise"] * noisy[at]
                ),
            ]
        )
    if not any(value is not None for value in comparison.values):
        names = dict.fromkeys(name for row in comparison.related for name in row.best_first)
        for name in list(names)[:_MOST_NAMES]:
            table[0].append(value_text(name))
            for line, row in zip(table[1:], comparison.related, strict=True):
                line.append(_share(row.chance_of(name)) if row.best_first else "")
    blank = {"", "exact"} if interval == " " else {""}
    kept = [column for column in zip(*table, strict=True) if not set(column[1:]) <= blank]
    return [list(line) for line in zip(*kept, strict=True)]


def _share(chance: Quantity) -> str:
    if isinstance(chance, Estimate):
        return f"{percent(chance, 3)} ({percent(chance.low, 3)} to {percent(chance.high, 3)})"
    return percent(chance, 3)


@as_text.register
def _(comparison: Comparison) -> str:
    top = f"{heading(comparison)}\n{method_text(comparison)}"
    return "\n\n".join(
        filter(None, [top, columns(in_words(comparison)), "\n".join(remarks(comparison))])
    )


@as_html.register
def _(comparison: Comparison) -> str:
    from longodds.ui.views.comparison_chart import comparison_chart

    parts = [f"<h4>{escape(heading(comparison))}</h4><p>{escape(method_text(comparison))}</p>"]
    parts.append(html_table([*map(escape, line)] for line in in_words(comparison)))
    if any(value is not None for value in comparison.values):
        parts.append(inline_svg(comparison_chart(comparison, titled=False)))
    parts += [f"<p>{escape(remark)}</p>" for remark in remarks(comparison)]
    return f"<div>{''.join(parts)}</div>"


@as_latex.register
def _(comparison: Comparison) -> str:
    head, *body = ([*map(escaped, line)] for line in in_words(comparison))
    return write_latex("l" * len(head), [[head], body], method_text(comparison))


@as_json.register
def _(comparison: Comparison) -> Json:
    sampled = next((row for row in comparison.related if row.games), None)
    return document(
        comparison.related[0].setup,
        method="simulation" if sampled else "exact",
        over=comparison.over,
        labels=list(comparison.labels),
        compared="probability" if comparison.by_wins else "mean",
        games=sampled and sampled.games,
        seed=sampled and sampled.seed,
        related=[as_json(row) for row in comparison.related],
        differences=[*map(quantity, comparison.differences)],
        target=comparison.target,
        nearest=comparison.nearest,
        nearest_in_series=comparison.nearest_in_series * (len(comparison.axes) > 1) or None,
        within_noise=list(comparison.within_noise) if comparison.is_ranked else None,
        remarks=remarks(comparison) or None,
    )


@as_table.register
def _(comparison: Comparison) -> list[Cells]:
    table, nearest, noisy = [], comparison.nearest_in_series, comparison.within_noise
    for at, row in enumerate(comparison.related):
        label, value = comparison.labels[at], comparison.values[at]
        cells: Cells = {"row": _number_if_one(label)}
        if len(comparison.axes) > 1:
            pairs = zip(comparison.axes, comparison.coordinates[at], strict=True)
            cells |= {f"over_{axis}": _number_if_one(part) for axis, part in pairs}
        cells |= {"method": row.method, "play": row.play}
        cells |= _spread("chance" if comparison.by_wins else "mean", "", value)
        ratio = value.as_integer_ratio() if isinstance(value, Fraction) else (None, None)
        cells |= dict(zip(("numerator", "denominator"), ratio, strict=True))
        cells |= _spread("difference", "difference_", comparison.differences[at])
        cells |= {"games": row.games, "seed": row.seed}
        cells |= {"within_noise": int(noisy[at])} if comparison.is_ranked else {}
        table.append(cells | ({} if comparison.target is None else {"nearest": int(at in nearest)}))
    return table


@as_csv.register
def _(comparison: Comparison) -> str:
    table = as_table(comparison)
    return write_csv(list(table[0]), table)


def _spread(name: str, prefix: str, number: Quantity | None) -> Cells:
    ends = number.finite if isinstance(number, Estimate) else {}
    value = None if number is None else as_decimal(number)
    return {name: value, f"{prefix}low": ends.get("low"), f"{prefix}high": ends.get("high")}


def _number_if_one(label: str) -> int | str:
    return int(label) if label.removeprefix("-").isdecimal() else label
