"""Groups a result's scores and named outcomes into the rows of a short table."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise

from longodds.model.outcomes import Score, Value, scores_among, value_text
from longodds.results.numbers import one_in, percent, rounded
from longodds.results.quantities import WIDE, as_decimal
from longodds.results.result import Result

MAX_ROWS = 64


@dataclass
class ScoreRow:
    """A `ScoreRow` holds one score or name, or a run of them when there are too many to list.

    Its `values` come best first. `or_better` is the share of this row and those above it, or None
    for names.
    """

    values: list[Value]
    share: Decimal
    or_better: Decimal | None
    name: str = ""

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
        return set(self.values) <= (result.wins or set())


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
    chances, words = shares(result), result.setup.game.wording.score_names
    names: list[Value] = [value for value in chances if isinstance(value, str)]
    listed = MAX_ROWS if len(names) <= MAX_ROWS else MAX_ROWS - 1
    groups: list[Sequence[Value]] = [*_bands(scores_among(chances), chances)]
    groups += [*([name] for name in names[:listed]), names[listed:]]
    table, total = [], share_above(result)
    for group in filter(None, groups):
        share = Decimal(0)
        for value in group:
            share = WIDE.add(share, chances[value])
        total = WIDE.add(total, share)
        or_better = None if isinstance(group[0], str) else min(total, Decimal(1))
        table.append(
            ScoreRow([*group], share, or_better, words.get(group[0], "") * (len(group) == 1))
        )
    if table and not result.unfinished and not names and (share_above(result) or not result.tail):
        table[-1].or_better = Decimal(1)
    return table


def _bands(scores: list[Score], chances: dict[Value, Decimal]) -> list[list[Score]]:
    """Groups the scores to keep the table short, by joining the far tails and then neighbours."""
    if len(scores) <= MAX_ROWS:
        return [[score] for score in scores]
    faint = max(chances[score] for score in scores) / 10**6
    likely = [at for at, score in enumerate(scores) if chances[score] > faint]
    body = scores[likely[0] : likely[-1] + 1]
    bands: dict[Score, list[Score]] = {}
    span, most = max(body) - min(body), MAX_ROWS // 2
    width = span // most + 1 if all(isinstance(one, int) for one in body) else Fraction(span, most)
    for score in body:
        band = (
            score
            if len(body) < MAX_ROWS - 1
            else min(abs(Fraction(score - body[0])) // width, most - 1)
        )
        bands.setdefault(band, []).append(score)
    return [scores[: likely[0]], *bands.values(), scores[likely[-1] + 1 :]]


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
