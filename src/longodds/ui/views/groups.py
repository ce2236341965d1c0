"""Lays out a result's groups, with the main figure of each of their measures."""

from collections.abc import Callable
from decimal import Decimal
from typing import NamedTuple

from longodds.model.outcomes import Value, value_text
from longodds.results.numbers import interval_text, percent, places_for, rounded
from longodds.results.quantities import Estimate, Quantity, as_decimal
from longodds.results.result import Result
from longodds.results.shown import Cells
from longodds.ui.views import report

COLUMNS = ("group", "given", "given_low", "given_high", "measure", "statistic", "outcome")
COLUMNS_OF_FIGURE = ("value", "low", "high", "games", "seed", "example_deal")


class GroupColumn(NamedTuple):
    """A `GroupColumn` has one figure of each group, or None for a group that lacks it."""

    heading: str
    is_chance: bool
    figures: list[Quantity | None]


def in_order(result: Result) -> list[Value]:
    """Returns the groups' values: scores from the lowest up, and then names, commonest first."""
    ranking = _split_measure(result).ranking
    scores = [value for value in result.groups or {} if not isinstance(value, str)]
    return [*scores, *sorted(ranking.names, key=lambda name: -ranking.names[name])]


def _split_measure(result: Result) -> Result:
    return (result.measures or {})[result.by or ""]


def label(result: Result, value: Value) -> str:
    """Returns the name of the group in which the splitting measure has this value."""
    if report.is_yes_no(_split_measure(result)):
        return "yes" if value else "no"
    return value_text(value)


def figures(result: Result) -> list[GroupColumn]:
    """Returns the chance of each group, and then the chance or mean of each other measure."""
    assert result.groups and result.measures
    groups = [result.groups[value] for value in in_order(result)]
    found = [GroupColumn("Chance", True, [group.given for group in groups])]
    for name, whole in result.measures.items():
        parts = [
            group.measures[name]
            for group in groups
            if name in (group.measures or {}) and group.measures
        ]
        if parts and whole.probability is not None:
            found.append(
                GroupColumn(report.chance_label(whole), True, [one.probability for one in parts])
            )
        if parts and whole.mean is not None and not report.is_yes_no(whole):
            found.append(GroupColumn(f"Mean {name}", False, [one.mean for one in parts]))
    if result.ratio_of:
        found.append(GroupColumn(report.ratio_label(result), False, [one.ratio for one in groups]))
    return found


def in_words(result: Result) -> list[list[str]]:
    """Returns the columns of the groups' table, each with its heading first."""
    assert result.groups and result.measures
    values = in_order(result)
    groups = [result.groups[value] for value in values]
    columns = [[report.capital(result.by or ""), *(label(result, value) for value in values)]]
    for heading, is_chance, numbers in figures(result):
        columns.append([heading, *(_text(number, is_chance) for number in numbers)])
    for name, whole in result.measures.items():
        if whole.has_names and name != result.by:
            parts = [(group.measures or {})[name] for group in groups]
            columns.append([f"Commonest {name}", *map(_commonest, parts)])
    deals = [str(group.replay["deal"]) if group.replay else "" for group in groups]
    return columns + [["Deal", *deals]] * any(deals)


def _commonest(result: Result) -> str:
    weights = result.counts or result.distribution or {}
    value = max(weights, key=weights.__getitem__)
    return f"{value_text(value)}, {_text(result.chance_of(value), True)}"


def _text(number: Quantity | None, is_chance: bool) -> str:
    if number is None:
        return ""
    show: Callable[[Quantity | float, int], str] = percent if is_chance else rounded
    if not isinstance(number, Estimate):
        return "about " * isinstance(number, Decimal) + show(number, 4)
    places = min(places_for(number), 3 if is_chance else 4) if number.value else 2
    return f"{show(number, places)} ({interval_text(number, lambda end: show(end, places))})"


def remarks(result: Result) -> list[str]:
    """Returns what to know of the table, and each caution that only some groups have."""
    if not result.groups:
        return []
    lines = ["The groups' figures have 95% intervals in brackets."] * bool(result.games)
    said = {line for one in report.each_measure(result) for line in one.remarks}
    cautions: dict[str, list[str]] = {}
    for value in in_order(result):
        own = (
            line
            for one in report.each_measure(result.groups[value])
            if not report.is_constant(one)
            for line in one.remarks
        )
        for line in dict.fromkeys(line for line in own if line not in said):
            cautions.setdefault(line, []).append(label(result, value))
    for line, labels in cautions.items():
        more = f" and {len(labels) - 5} more" * (len(labels) > 5)
        lines.append(f"Where {result.by} is {', '.join(labels[:5])}{more}: {line}")
    return lines


def cells(result: Result) -> list[Cells]:
    """Returns a row for each figure of each group: a chance, a mean, a name's chance or a ratio."""
    table = []
    for value in in_order(result):
        group = (result.groups or {})[value]
        rows: list[tuple[str | None, str, str | None, Quantity | None]] = []
        for one in report.each_measure(group):
            rows.append((one.measure, "chance", None, one.probability))
            rows += [(one.measure, "mean", None, one.mean)] * (not report.is_yes_no(one))
            rows += [
                (one.measure, "chance", name, one.chance_of(name)) for name in one.names_in_order
            ]
        rows.append(("/".join(group.ratio_of or ()), "ratio", None, group.ratio))
        replay = group.replay or {}
        last = group.counted, replay.get("seed"), replay.get("deal")
        for *names, number in rows:
            if number is not None:
                line = value, *with_ends(group.given), *names, *with_ends(number), *last
                table.append(dict(zip(COLUMNS + COLUMNS_OF_FIGURE, line, strict=True)))
    return table


def with_ends(number: Quantity | None) -> tuple[object, float | None, float | None]:
    """Returns a number for a table, with whichever ends of its interval or bounds it has."""
    ends = getattr(number, "finite", {})
    return None if number is None else as_decimal(number), ends.get("low"), ends.get("high")
