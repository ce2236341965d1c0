"""Works out a breakdown from a count, which has the chance of each whole outcome."""

import math
from collections import defaultdict
from dataclasses import replace
from fractions import Fraction
from typing import Any

from longodds.compiler.pipeline import lower
from longodds.engines.breakdown import Breakdown
from longodds.engines.exact.approximation import WithinGroup, with_bounds
from longodds.engines.exact.result import ExactResult, counted_result
from longodds.engines.question import Question
from longodds.errors import Refusal
from longodds.model.outcomes import (
    MAX_GROUPS,
    Measures,
    Outcome,
    Value,
    in_order,
    plain_value,
    too_many_groups,
)
from longodds.reporting import Silence, listening
from longodds.results.quantities import Bounded, Quantity
from longodds.results.result import Result


class NoGroups(Refusal):
    """`NoGroups` says that a count did not keep the chance of every whole outcome."""


def broken_down(result: Result, question: Question, asked: Breakdown) -> Result:
    """Returns a counted result with its groups and its ratio."""
    measures = result.measures or {"": result}
    if not any(one.distribution or one.tail for one in measures.values()):
        return result  # The rule's condition never holds.
    asked.check(result.setup, {name: one.distribution or () for name, one in measures.items()})
    result = _with_ratio(result, asked)
    if asked.by is None:
        return result
    if not isinstance(result, ExactResult) or result.bounds == "tested" or result.tail is not None:
        raise NoGroups(
            "--by needs the chance of each whole outcome, which this count did not prove"
        )
    split: defaultdict[Value, dict[Outcome, Fraction]] = defaultdict(dict)
    for outcome, chance in result.outcomes.items():
        if isinstance(outcome, Measures) and chance:
            split[plain_value(dict(outcome)[asked.by])][outcome] = chance
    if len(split) > MAX_GROUPS:
        raise too_many_groups()
    groups, has_choices = {}, result.player_kind is not None
    for value in in_order(split):
        with listening(Silence()):
            own = counted_result(
                question, split[value], has_choices, sum(split[value].values(), Fraction(0))
            )
        given = measures[asked.by].chance_of(value)
        if isinstance(given, Bounded) and result.bounds:
            own = with_bounds(own, WithinGroup(result, given, lower(result.setup)), result.bounds)
        groups[value] = asked.group(_with_ratio(own, asked), value, given)
    return replace(result, by=asked.by, groups=groups)


def _with_ratio(result: Result, asked: Breakdown) -> Result:
    if not (asked.ratio and result.measures):
        return result
    top, bottom = (result.measures[name].mean for name in asked.ratio)
    return replace(result, ratio=_divided(top, bottom), ratio_of=asked.ratio)


def _divided(top: Any, bottom: Any) -> Quantity | None:
    """Returns one mean over another, or None if that is 0. Bounds on them give bounds on it."""
    if top is None or not bottom:
        return None
    ratio = Fraction(top) / Fraction(bottom)
    if not isinstance(top, Bounded):
        return ratio
    if bottom.low <= 0 <= bottom.high or math.inf in (top.high - top.low, bottom.high - bottom.low):
        return Bounded(ratio, -math.inf, math.inf)
    ends = [
        Fraction(a) / Fraction(b) for a in (top.low, top.high) for b in (bottom.low, bottom.high)
    ]
    return Bounded(ratio, min(ends), max(ends))
