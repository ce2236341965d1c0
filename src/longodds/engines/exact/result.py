"""Builds the result of a count or a formula, from its distribution."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from longodds.engines.measures import headed_by_first, name_remarks, wins_of
from longodds.engines.question import Question
from longodds.engines.vetting import has_condition
from longodds.model.games import Setup
from longodds.model.outcomes import (
    LEFT_OUT,
    ROUNDING,
    LeftOut,
    Outcome,
    Rounded,
    Value,
    in_order,
    measures_of,
    plain_value,
    scores_among,
    unlike_measures,
)
from longodds.model.players import PlayerKind
from longodds.reporting import notice
from longodds.results.quantities import Bounded
from longodds.results.result import Figure, Result


@dataclass(frozen=True, repr=False, kw_only=True)
class ExactResult(Result):
    """An `ExactResult` is a `Result` that was counted, or worked out by a formula."""

    variance: Fraction | Decimal | None = None
    distribution: Mapping[Value, Fraction | Bounded] | None = None
    tail: Fraction | Bounded | None = None
    lists_highest: bool = False
    bounds: str | None = None
    seed: int | None = None
    states: int | None = None
    symmetry: str | None = None
    figures: tuple[Figure, ...] = ()
    explanation: tuple[str, ...] = ()
    # A count of several measures has the chance of each combination of them.
    outcomes: Mapping[Outcome, Fraction] = field(default_factory=dict, compare=False)


def exact_result(
    setup: Setup, method: str, distribution: Mapping[Any, Fraction] | None, **known: Any
) -> ExactResult:
    """Returns a result with all that follows from the distribution.

    `known` sets any other fields, and overrides those.
    """
    found: dict[str, Any] = {"wins": setup.game.wins, "low_is_better": setup.game.low_is_better}
    if distribution is not None:
        # One common denominator keeps these sums in integers.
        ways = math.lcm(*(chance.denominator for chance in distribution.values()))
        weights = {
            score: chance.numerator * (ways // chance.denominator)
            for score, chance in distribution.items()
        }
        found["distribution"] = {value: distribution[value] for value in in_order(distribution)}
        scores = scores_among(weights)
        if scores and len(scores) == len(weights):
            mean, square = (
                Fraction(sum(score**power * weights[score] for score in scores), ways)
                for power in (1, 2)
            )
            found |= {"mean": mean, "variance": square - mean**2}
        if (weights or "tail" in known) and (wins := (found | known)["wins"]) is not None:
            found["probability"] = Fraction(sum(weights.get(score, 0) for score in wins), ways)
    return ExactResult(setup=setup, method=method, **found | known)


def counted_result(
    question: Question,
    outcomes: Mapping[Outcome, Fraction],
    has_choices: bool,
    whole: Fraction = Fraction(1),
    **known: Any,
) -> ExactResult:
    """Returns the result that follows from each outcome's share of the `whole`."""
    setup = question.setup
    player = question.player if has_choices or setup.game.policy else None
    known |= {
        "player_kind": player,
        "play": "best" if player is PlayerKind.BEST else "fixed",
        "low_is_better": question.aim.low_is_better,
    }
    given = whole - outcomes.get(LEFT_OUT, 0)
    if given < whole or has_condition(setup):
        known["given"] = given / whole
    distributions: dict[str, dict[Value, Fraction]] = {}
    with_bools, has_rounded = set(), False
    for outcome, chance in outcomes.items():
        for name, value in () if isinstance(outcome, LeftOut) else measures_of(outcome):
            with_bools |= {name} if name and isinstance(value, bool) else set()
            has_rounded |= isinstance(value, Rounded)
            chances, key = distributions.setdefault(name, {}), plain_value(value)
            chances[key] = chances.get(key, 0) + chance
    if has_rounded:
        notice(ROUNDING)
    for name, chances in distributions.items():
        chances.update({value: chance / given for value, chance in chances.items()})
        if name and sum(chances.values()) != 1:
            raise unlike_measures(name)
    measures: dict[str, ExactResult] = {}
    for name, chances in (distributions or {"": {}}).items():
        wins = wins_of(setup, chances, name in with_bools, is_first=not measures)
        own = {"wins": wins, "measure": name or None}
        if measures:
            known = known | {"low_is_better": False, "strategy": None, "remarks": ()}
        remarks = (*known.get("remarks", ()), *name_remarks(chances, wins))
        measures[name] = exact_result(setup, "exact", chances, **known | own | {"remarks": remarks})
    result = headed_by_first(measures)
    return replace(result, outcomes=outcomes) if result.measures else result
