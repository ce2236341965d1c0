"""Groups a result's scores and named outcomes into the rows of a short table."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import reduce
from itertools import pairwise
from typing import Any

from longodds.model.outcomes import Score, Value, scores_among, value_text
from longodds.results.numbers import one_in, percent, rounded
from longodds.results.quantities import WIDE, Quantity, as_decimal
from longodds.results.result import Result

MAX_ROWS = 64


@dataclass
class ScoreRow:
    """A `ScoreRow` holds one score or name, or a run of them when there are too many to list.

    Its `values` come best first. `or_better` is the share of this row and those above it, or None
    for names.
    """

    values: Sequence[Value]
    share: Decimal
    or_better: Decimal | None
    name: str = ""
    games: int = 0  # Only a sampled result has any.

    @property
    def first(self) -> Value:
        return self.values[0]

    @property
    def ends(self) -> tuple[Score, Score]:
        """Returns the lowest and highest values in a row of scores."""
        low, high = sorted(scores_among([self.values[0], self.values[-1]]))
        return low, high

    @property
    def label(self) -> str:
        if len(self.values) == 1:
            return value_text(self.first)
        if isinstance(self.first, str):
            return f"{len(self.values):,} others"
        return " to ".join(
            f"{end:,}" if isinstance(end, int) else rounded(end) for end in self.ends
        )

    @property
    def short_label(self) -> str:
        """Returns a label that is short enough for an axis."""
        is_long = isinstance(self.first, Fraction) and len(value_text(self.first)) > 7
        return rounded(Fraction(self.first), 3) if is_long else value_text(self.first)

    @property
    def or_better_text(self) -> str:
        if self.or_better is None:
            return ""
        return percent(self.or_better, 3) + f" ({one_in(self.or_better)})" * (self.or_better <= 0.5)

    def wins(self, result: Result) -> bool:
        return all(value in (result.wins or ()) for value in self.values)


def shares(result: Result) -> dict[Value, Decimal]:
    """Returns each outcome's share of the games that count, best first."""
    if result.counts is not None and result.counted:
        return {one: WIDE.divide(result.counts[one], result.counted) for one in result.best_first}
    return {one: as_decimal((result.distribution or {})[one]) for one in result.best_first}


def share_above(result: Result) -> Decimal:
    """Returns the share of the games that are better than any listed score."""
    is_above = result.tail is not None and result.lists_highest == result.low_is_better
    return as_decimal(result.tail or 0 if is_above else 0)


def rows(result: Result) -> list[ScoreRow]:
    """Returns the rows for the scores, best first, and then those for any names."""
    order, words = 1 if result.low_is_better else -1, result.setup.game.wording.score_names
    scores, weights, named = result.ranking
    scores, names = scores[::order], result.names_in_order
    weights = [*weights[::order], *(named[name] for name in names)]
    if not result.counts:
        weights = [*map(as_decimal, weights)]
    listed = len(names) if len(names) <= MAX_ROWS else MAX_ROWS - 1
    starts = [
        *_band_starts(scores, weights[: len(scores)]),
        *range(len(scores), len(scores) + listed + 1),
    ]
    table, total = [], share_above(result)
    for start, stop in pairwise(dict.fromkeys([*starts, len(weights)])):
        is_named = start >= len(scores)
        values = names[start - len(scores) : stop - len(scores)] if is_named else scores[start:stop]
        games = sum(weights[start:stop]) if result.counts else 0
        share = (
            WIDE.divide(games, result.counted)
            if games and result.counted
            else reduce(WIDE.add, weights[start:stop], Decimal(0))
        )
        total = WIDE.add(total, share)
        or_better = None if is_named else min(total, Decimal(1))
        name = words.get(values[0], "") * (len(values) == 1)
        table.append(ScoreRow(values, share, or_better, name, games))
    if table and not result.unfinished and not names and (share_above(result) or not result.tail):
        table[-1].or_better = Decimal(1)
    return table


def chance_of_rows(result: Result, some: Sequence[ScoreRow]) -> Quantity:
    """Returns the chance of an outcome in any of these rows."""
    if result.counts:
        return result.share_of(sum(row.games for row in some))
    return result.chance_of(*(value for row in some for value in row.values))


def chance_or_better(result: Result, some: Sequence[ScoreRow]) -> Quantity:
    """Returns the chance of these best rows, together with any scores too good to be listed."""
    chance = chance_of_rows(result, some)
    return WIDE.add(as_decimal(chance), above) if (above := share_above(result)) else chance


def _band_starts(scores: Sequence[Score], weights: Sequence[Any]) -> list[int]:
    """Returns where each row starts. A long table joins the far tails, and then neighbours."""
    if len(scores) <= MAX_ROWS:
        return [*range(len(scores))]
    faint = max(weights) / 10**6
    likely = [at for at, weight in enumerate(weights) if weight > faint]
    first, end = likely[0], likely[-1] + 1
    if end - first < MAX_ROWS - 1:
        return [0, *range(first, end + 1)]
    best, most = scores[first], MAX_ROWS // 2

    def distance(score: Score) -> Fraction:
        return abs(Fraction(score - best))

    span = distance(scores[end - 1])
    is_whole = all(isinstance(one, int) for one in scores[first:end])
    width = span // most + 1 if is_whole else span / most
    edges = (band * width for band in range(most))
    return [
        0,
        *(bisect_left(scores, edge, first, end, key=distance) for edge in edges),
        end,
    ]


def step(table: list[ScoreRow]) -> Score:
    """Returns the room that one score takes on a number line."""
    ends = sorted({end for row in table for end in row.ends})
    is_whole = all(isinstance(end, int) for end in ends)
    return 1 if is_whole else min((high - low for low, high in pairwise(ends)), default=1)


def is_sparse(table: list[ScoreRow]) -> bool:
    """Returns whether there are names, or scores too far apart for bars to be drawn to scale."""
    if any(row.or_better is None for row in table):
        return True
    ends = [end for row in table for end in row.ends]
    narrowest = min(row.ends[1] - row.ends[0] for row in table) + step(table)
    return len(table) > 1 and max(ends) - min(ends) > 120 * narrowest


def drawn_rows(result: Result) -> list[ScoreRow]:
    """Returns the rows that are worth a bar: the scores from the lowest, and then the names."""
    table = rows(result)
    scored = [row for row in table if row.or_better is not None]
    table = sorted(scored, key=lambda row: row.ends) + table[len(scored) :]
    if len(table) <= 12:
        return table
    faintest = max(row.share for row in table) / 10**4
    return [row for row in table if row.share > faintest or row.wins(result)]
