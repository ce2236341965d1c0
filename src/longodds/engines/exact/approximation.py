"""Gives each quantity of a result its bounds, where the chances behind it are not exact."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from functools import partial
from operator import eq
from typing import Any, NamedTuple, Protocol

from longodds.compiler.ir.program import Program
from longodds.compiler.passes.ranges import score_bounds
from longodds.engines.exact.markov.evaluators import End, ValueBounds
from longodds.engines.exact.markov.solution import SolvedModel
from longodds.engines.exact.result import ExactResult
from longodds.engines.measures import headed_by_first
from longodds.model.outcomes import LEFT_OUT, Score, Value, first_value, measures_of, scores_among
from longodds.results.quantities import Bounded


class Mean(NamedTuple):
    """A `Mean` is that of a `function` of one measure, which lies from `lowest` to `highest`.

    `value` is what the approximate chances make of it. A chance is the mean of a test.
    """

    measure: str
    function: Callable[[Any], Score]
    lowest: End
    highest: End
    value: Fraction


class Errors(Protocol):
    """`Errors` knows how far the chances behind a result may be from the truth."""

    def score_range(self, result: ExactResult) -> tuple[End, End]:
        """Returns the least and greatest scores of a measure that the bounds must allow for."""

    def bound(self, mean: Mean) -> ValueBounds:
        """Returns the interval of a mean."""

    def refined(
        self, result: ExactResult, quantities: dict[str, ValueBounds]
    ) -> dict[str, ValueBounds]:
        """Returns a measure's quantities, by field, with all else that is known about them."""


def with_bounds(result: ExactResult, errors: Errors, bounds: str, **known: Any) -> ExactResult:
    """Returns the result as an approximation, whose `bounds` were found in the named way."""
    measures: dict[str, Any] = dict(result.measures or {"": result})
    for name, measure in measures.items():
        distribution = {
            value: _bounded(errors.bound(Mean(name, partial(eq, value), 0, 1, chance)))
            for value, chance in measure.distribution.items()
        }
        quantities = errors.refined(measure, _quantities(name, measure, errors))
        fields = {field: _bounded(interval) for field, interval in quantities.items()}
        measures[name] = replace(
            measure,
            method="approximation",
            bounds=bounds,
            distribution=distribution,
            **fields | known,
        )
    bounded: ExactResult = headed_by_first(measures)
    return replace(bounded, outcomes=result.outcomes)


def _quantities(name: str, result: Any, errors: Errors) -> dict[str, ValueBounds]:
    found = {}
    if result.probability is not None:
        found["probability"] = errors.bound(
            Mean(name, result.wins.__contains__, 0, 1, result.probability)
        )
    if result.tail is not None:
        found["tail"] = errors.bound(
            Mean(name, lambda one: one not in result.distribution, 0, 1, result.tail)
        )
    if result.mean is not None:
        middle, (lowest, highest) = result.mean, errors.score_range(result)
        found["mean"] = mean = errors.bound(Mean(name, lambda one: one, lowest, highest, middle))
        most = max(highest - middle, middle - lowest) ** 2
        spread = errors.bound(Mean(name, lambda one: (one - middle) ** 2, 0, most, result.variance))
        shift = mean + ValueBounds.exactly(-middle)
        variance = spread + -(shift * shift)
        found["variance"] = replace(variance, low=max(variance.low, 0))
    return found


def _bounded(interval: ValueBounds) -> Bounded:
    return Bounded(interval.value, interval.low, interval.high)


class Accounted:
    """These are the `Errors` of a solution in floats, whose chances are lower bounds.

    The truth is those chances, mixed with a share that is unaccounted for. If states were left
    open, no play reaches them with more chance than the `remainder`, and only the `program` bounds
    their scores.
    """

    def __init__(
        self,
        solution: SolvedModel,
        remainder: Fraction = Fraction(0),
        program: Program | None = None,
    ) -> None:
        self._solution, self._remainder, self._program = solution, remainder, program
        self._given = 1 - solution.chances.get(LEFT_OUT, 0) - solution.unknown
        self._share: End = min(solution.unknown / self._given, 1) if self._given > 0 else 1

    def score_range(self, result: ExactResult) -> tuple[End, End]:
        if self._program:
            proved = score_bounds(self._program, result.measure or "")
            return _end(proved.low), _end(proved.high)
        values: list[Value] = list(result.distribution or ())
        if not self._solution.model.has_gains:  # An ending may be too unlikely for a float.
            endings = (one for one in self._solution.model.outcomes.values() if one is not LEFT_OUT)
            values += [dict(measures_of(one))[result.measure or ""] for one in endings]
        scores = scores_among(values) or [0]
        return Fraction(min(scores)), Fraction(max(scores))

    def bound(self, mean: Mean) -> ValueBounds:
        if self._solution.moments:  # Only chances come from here, and they do not add up to 1.
            return ValueBounds(
                mean.value, max(mean.value - self._share, 0), min(mean.value + self._share, 1)
            )
        return _mixed(ValueBounds.exactly(mean.value), self._share, mean.lowest, mean.highest)

    def refined(
        self, result: ExactResult, quantities: dict[str, ValueBounds]
    ) -> dict[str, ValueBounds]:
        solution, given = self._solution, ValueBounds.exactly(1)
        if result.given is not None:
            given = solution.chance_that(lambda _: True)
            quantities["given"] = given = replace(given, high=min(given.high + self._remainder, 1))
        is_first = result.measure is None or result.measure == _first_measure(solution)
        if not is_first or not given.value:
            return quantities
        left_open = self._remainder / given.value
        if solution.moments:
            mean, variance = solution.moments
            lowest, highest = self.score_range(result)
            quantities["mean"] = _mixed(mean, left_open, lowest, highest)
            quantities["variance"] = _mixed(variance, left_open, 0, math.inf)
        elif result.wins and not solution.model.has_gains:
            # A pass of its own gives even a tiny chance to many digits.
            wins = result.wins
            chance = solution.chance_that(lambda one: first_value(one) in wins) / given  # type: ignore[arg-type]
            quantities["probability"] = _mixed(
                replace(chance, low=max(chance.low, 0), high=min(chance.high, 1)), left_open, 0, 1
            )
        if solution.optimum is not None:
            best = (ValueBounds(Fraction(0), solution.optimum, solution.optimum) / given).high
            for field in sought_fields(result, solution):
                lowest, highest = (0, 1) if field == "probability" else self.score_range(result)
                ours, direction = quantities[field], solution.aim.direction
                theirs = _mixed(
                    ValueBounds(ours.value, direction * best, direction * best),
                    left_open,
                    lowest,
                    highest,
                )
                quantities[field] = one_side(
                    ours, direction, theirs.high if direction > 0 else theirs.low
                )
        return quantities


class WithinGroup:
    """These are the `Errors` of a group of the games in an approximation, the `whole`.

    The share that is unaccounted for is as much of the group as the bounds on its `chance` allow.
    """

    def __init__(self, whole: ExactResult, chance: Bounded, program: Program) -> None:
        self._whole, self._program = whole, program
        self._share = 1 - Fraction(chance.low) / Fraction(chance.high)

    def score_range(self, result: ExactResult) -> tuple[End, End]:
        if self._whole.bounds == "remainder":
            proved = score_bounds(self._program, result.measure or "")
            return _end(proved.low), _end(proved.high)
        scores = (self._whole.measures or {})[result.measure or ""].ranking.scores
        return Fraction(scores[0]), Fraction(scores[-1])

    def bound(self, mean: Mean) -> ValueBounds:
        return _mixed(ValueBounds.exactly(mean.value), self._share, mean.lowest, mean.highest)

    def refined(
        self, result: ExactResult, quantities: dict[str, ValueBounds]
    ) -> dict[str, ValueBounds]:
        return quantities


def sought_fields(result: ExactResult, solution: SolvedModel) -> list[str]:
    """Returns the fields of a first measure that best play makes as good as it can."""
    if solution.aim.wins:
        return ["probability"]
    is_yes_no = result.probability is not None and result.probability == result.mean
    return ["mean"] + ["probability"] * is_yes_no


def one_side(interval: ValueBounds, direction: int, end: End) -> ValueBounds:
    """Returns an interval that reaches at least as far as `end`, upwards or downwards."""
    if direction > 0:
        return replace(interval, high=max(interval.high, end))
    return replace(interval, low=min(interval.low, end))


def _first_measure(solution: SolvedModel) -> str:
    endings = (one for one in solution.chances if one is not LEFT_OUT)
    return next(name for one in endings for name, _ in measures_of(one))


def _mixed(known: ValueBounds, share: End, lowest: End, highest: End) -> ValueBounds:
    """Returns the interval of a mean, if up to this share of the games may have any value in a
    range."""
    if not share:
        return known
    low = known.low - share * max(known.low - lowest, 0) if known.low > -math.inf else known.low
    high = (
        known.high + share * max(highest - known.high, 0) if known.high < math.inf else known.high
    )
    return ValueBounds(known.value, low, high)


def _end(number: float) -> End:
    return Fraction(number) if math.isfinite(number) else number
