"""Groups a player's picks by view, as the cells of a chart."""

from collections import defaultdict
from collections.abc import Hashable, Sequence

from longodds.engines.charting.preferences import Taken, preferences
from longodds.engines.charting.wording import ChartWording, in_order, words
from longodds.model.observations import tagged
from longodds.results.strategy import ChartCell, ChartEntry

_MOST_EXCEPTIONS = 3


def chart_cells(entries: Sequence[ChartEntry], wording: ChartWording) -> list[ChartCell]:
    """Returns a cell for each view, in order."""
    by_view: dict[tuple[Hashable, ...], list[ChartEntry]] = defaultdict(list)
    for entry in entries:
        by_view[wording.parts(entry.view)].append(entry)
    views = sorted(by_view, key=lambda parts: [*map(in_order, parts)])
    return [_cell(view, by_view[view], wording) for view in views]


def chart_axes(entries: Sequence[ChartEntry], wording: ChartWording) -> tuple[str, ...]:
    """Returns the names of the parts of the view, if every view has the same ones."""
    names = {tuple(wording.named_parts(entry.view) or ()) for entry in entries}
    return names.pop() if len(names) == 1 else ()


def options_of(entry: ChartEntry) -> Sequence[Hashable]:
    """Returns the description of each of an entry's options."""
    options = getattr(tagged(entry.options), "contents", entry.options)
    return options if isinstance(options, tuple) else range(entry.choices)


def _cell(
    view: tuple[Hashable, ...], entries: list[ChartEntry], wording: ChartWording
) -> ChartCell:
    def taken(entry: ChartEntry) -> Taken[str]:
        labels = tuple(map(wording.label, options_of(entry)))
        return Taken(labels, labels[entry.pick], entry.weight)

    order, exceptions = preferences(map(taken, entries))
    exceptions.sort(key=lambda one: -one.weight)
    clauses = [f"but {one.pick} if the options are {', '.join(one.options)}" for one in exceptions]
    if len(clauses) > _MOST_EXCEPTIONS:
        clauses = [f"but otherwise for {len(clauses):,} sets of options"]
    varies, close = any(one.varies for one in entries), any(one.close for one in entries)
    return ChartCell(tuple(map(words, view)), tuple(order), varies, close, "; ".join(clauses))
