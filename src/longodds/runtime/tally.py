"""Counts the outcomes of some deals. Tallies add up the same however the deals were split."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import zip_longest
from typing import TYPE_CHECKING, Any

from longodds.errors import Refusal
from longodds.model.outcomes import (
    MAX_GROUPS,
    LeftOut,
    Outcome,
    Rounded,
    Score,
    Value,
    cut_to_digits,
    in_order,
    measures_of,
    plain_value,
    scores_among,
    too_many_groups,
    unlike_measures,
)
from longodds.results.moments import Moments
from longodds.results.ranking import ByDecimal, DecimalScores

if TYPE_CHECKING:
    from longodds.runtime.float_counts import FloatCounts
    from longodds.runtime.listed import Listed

MAX_SCORES = 200_000
_MANY_FLOATS = 1000  # A result with this many scores makes each Fraction only when it is read.
PICKS, FALLBACKS = "picks", "fallbacks"  # These are the keys of lookahead's sums.
BIN_DIGITS = 4  # Too many scores are cut to this many digits, and to fewer if need be.


@dataclass
class Tally:
    """A `Tally` holds how many games ended in each way, and the lowest deal that did."""

    games: int = 0
    counts: Counter[Value] = field(default_factory=Counter)
    examples: dict[Value, int] = field(default_factory=dict)  # These are the lowest deals.
    unfinished: int = 0
    first_unfinished: int | None = None
    left_out: int = 0  # A condition excluded this many games.
    floats: FloatCounts | None = None  # Compiled games' floats wait here, as a Fraction is slow.
    has_rounded: bool = False
    # Scores are cut to this many digits, once there are too many to count apart.
    digits: int | None = None
    moments: Moments | None = None  # These are the moments of the scores before they were cut.
    # A rule with several measures has no counts of its own. Each measure's tally has only those.
    measures: dict[str, Tally] = field(default_factory=dict)
    has_bools: bool = False  # This measure has had a value that was True or False.
    # A comparison has a tally for each row, and sums of products that pair the rows up.
    # Lookahead sums its picks, and those at which it fell back on simple play.
    rows: list[Tally] = field(default_factory=list)
    sums: dict[str, Score] = field(default_factory=dict)
    # A breakdown has a tally of the games with each value of one measure.
    groups: dict[Value, Tally] = field(default_factory=dict)
    # Each game's outcome waits here, if it is wanted, until the run has written it out.
    listed: list[Listed] = field(default_factory=list, compare=False)

    def record(self, outcome: Outcome | None, deal: int, games: int = 1) -> None:
        """Counts games with this outcome, of which `deal` is the first. None is unfinished."""
        self.games += games
        if type(outcome) is int or type(outcome) is bool:
            self._count(int(outcome), deal, games)
        elif outcome is None:
            self.unfinished += games
            if self.first_unfinished is None or deal < self.first_unfinished:
                self.first_unfinished = deal
        elif isinstance(outcome, LeftOut):
            self.left_out += games
        else:
            for name, value in measures_of(outcome):
                self.report(name, value, deal, games)

    def report(self, name: str, value: Value, deal: int, games: int) -> None:
        """Counts one measure's value, for games that are already among `self.games`."""
        tally = self.part(name)
        tally.has_bools |= bool(name) and isinstance(value, bool)
        self.has_rounded |= isinstance(value, Rounded)
        tally._count(plain_value(value), deal, games)

    def report_floats(self, name: str, floats: FloatCounts, is_rounded: bool) -> None:
        """Does what `report` does, for many scores at once."""
        self.has_rounded |= is_rounded
        self.part(name)._count_floats(floats)

    @property
    def ended(self) -> int:
        """Returns how many games have a score or a name here."""
        return self.counts.total() + (self.floats.total() if self.floats else 0)

    @property
    def different(self) -> int:
        """Returns about how many different outcomes there are. A few may be counted twice."""
        return len(self.counts) + len(self.floats or ())

    def part(self, name: str) -> Tally:
        """Returns the tally in which a measure is counted. Measures keep the order of first use."""
        if name and name not in self.measures:
            self.measures[name] = Tally()
        return self.measures[name] if name else self

    def _count(self, value: Value, deal: int, games: int) -> None:
        self.counts[value] += games
        self.examples[value] = min(deal, self.examples.get(value, deal))

    def _count_floats(self, floats: FloatCounts | None) -> None:
        self.floats = self.floats + floats if self.floats and floats else self.floats or floats

    def settled(self) -> Tally:
        """Returns a copy in which the waiting floats have joined the `counts`."""
        tally = replace(self, counts=self.counts.copy(), examples=dict(self.examples), floats=None)
        if floats := self.floats:
            scores = DecimalScores(floats.scores.tolist())
            for row in zip(scores, floats.deals.tolist(), floats.games.tolist(), strict=True):
                tally._count(*row)
        tally.measures = {name: part.settled() for name, part in self.measures.items()}
        return tally

    def _as_floats(self) -> FloatCounts | None:
        """Returns all the outcomes as floats, if there are many and each is a short decimal."""
        floats, others = self.floats, scores_among(self.counts)
        if not floats or len(floats) < _MANY_FLOATS or len(others) < len(self.counts):
            return None
        if any(Fraction(repr(float(score))) != score for score in others):
            return None
        numbers = ([numbers[one] for one in others] for numbers in (self.counts, self.examples))
        return floats + floats.of([*map(float, others)], *numbers) if others else floats

    def measure(self, name: str) -> Tally:
        """Returns the tally that a rule would have if it returned this measure alone."""
        part = self.measures[name]
        return replace(
            part,
            games=self.games,
            unfinished=self.unfinished,
            first_unfinished=self.first_unfinished,
            left_out=self.left_out,
        )

    def first(self) -> Tally:
        """Returns the tally of the first measure, or this tally if there are no measures."""
        return self.measure(next(iter(self.measures))) if self.measures else self

    def score_moments(self) -> Moments | None:
        """Returns the moments of those outcomes that are scores, or None if none is."""
        if self.moments:
            return self.moments
        scores = {score: self.counts[score] for score in scores_among(self.counts)}
        parts = [Moments.of(scores)] if scores else []
        parts += [self.floats.moments] if self.floats else []
        return sum(parts[1:], parts[0]) if parts else None

    def fields(self) -> dict[str, Any]:
        """Returns the tally as fields of a `Result`."""
        counts: Mapping[Value, int]
        examples: Mapping[Value, int]
        if floats := self._as_floats():
            scores = DecimalScores(floats.scores.tolist())
            counts, examples = (
                ByDecimal(scores, row.tolist()) for row in (floats.games, floats.deals)
            )
        else:
            tally = replace(self, measures={}).settled()
            values = in_order(tally.counts)
            counts = {value: tally.counts[value] for value in values}
            examples = {value: tally.examples[value] for value in values}
        return {
            "games": self.games,
            "counts": counts,
            "examples": examples,
            "unfinished": self.unfinished,
            "first_unfinished": self.first_unfinished,
            "left_out": self.left_out,
        }

    def __add__(self, other: Tally) -> Tally:
        """Returns a new tally, so that Ctrl-C cannot leave one half added."""
        total = self._with_counts_of(other)
        total.games += other.games - other.unfinished
        if other.first_unfinished is not None:
            total.record(None, other.first_unfinished, other.unfinished)
        total.left_out += other.left_out
        total.has_rounded |= other.has_rounded
        total.measures = {
            name: self.measures.get(name, Tally())._with_counts_of(
                other.measures.get(name, Tally())
            )
            for name in self.measures | other.measures
        }
        total.rows = [
            one + two for one, two in zip_longest(self.rows, other.rows, fillvalue=Tally())
        ]
        total.sums = {
            key: self.sums.get(key, 0) + other.sums.get(key, 0) for key in self.sums | other.sums
        }
        total.groups, total.listed = self.groups | other.groups, self.listed + other.listed
        for value in self.groups.keys() & other.groups.keys():
            total.groups[value] = self.groups[value] + other.groups[value]
        if len(total.groups) > MAX_GROUPS:
            raise too_many_groups()
        return total.checked()

    def checked(self) -> Tally:
        """Returns this tally, or raises `RuleError` if its games return different measures."""
        for name, part in self.measures.items():
            if part.ended != self.games - self.unfinished - self.left_out:
                raise unlike_measures(name)
        return self

    def _with_counts_of(self, other: Tally) -> Tally:
        total = replace(self, counts=self.counts.copy(), examples=dict(self.examples))
        total.has_bools |= other.has_bools
        digits = min(filter(None, (self.digits, other.digits)), default=None)
        if digits and digits != self.digits:
            total._bin(digits)
        for value, games in other.counts.items():
            total._count(_cut(value, digits), other.examples[value], games)
        total._count_floats(other.floats.cut(digits) if other.floats and digits else other.floats)
        if digits:
            ours, theirs = self.score_moments(), other.score_moments()
            total.moments = ours + theirs if ours and theirs else ours or theirs
        if total.counts and total.different > MAX_SCORES:
            total = total.settled()  # A score may be both a count and a float.
        while total.different > MAX_SCORES:
            if total.digits == 1:
                raise Refusal(f"the rule gave over {MAX_SCORES:,} different names; group them")
            total._bin(total.digits - 1 if total.digits else BIN_DIGITS)
        return total

    def _bin(self, digits: int) -> None:
        """Cuts every score to so many digits.

        Unlike rounding, that gives the same in one step as in two.
        """
        self.moments, self.digits = self.score_moments(), digits
        counts, examples, self.counts, self.examples = self.counts, self.examples, Counter(), {}
        for value, games in counts.items():
            self._count(_cut(value, digits), examples[value], games)
        self.floats = self.floats and self.floats.cut(digits)


def _cut(value: Value, digits: int | None) -> Value:
    return value if digits is None or isinstance(value, str) else cut_to_digits(value, digits)
