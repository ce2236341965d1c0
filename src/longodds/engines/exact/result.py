"""An answer that was counted or worked out by formula."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Any

from longodds.model.games import Setup
from longodds.results.result import Figure, Result
from longodds.results.strategy import Advice, Strategy


@dataclass(frozen=True, repr=False, kw_only=True)
class ExactResult(Result):
    variance: Fraction | Decimal | None = None
    distribution: Mapping[int, Fraction] | None = None
    states: int | None = None
    symmetry: str | None = None
    strategy: Strategy | None = None
    advice: Advice | None = None
    shows_strategy: bool = False
    figures: tuple[Figure, ...] = ()
    explanation: tuple[str, ...] = ()


def exact_result(
    setup: Setup, method: str, distribution: Mapping[int, Fraction] | None, **known: Any
) -> ExactResult:
    """A result with everything that follows from the distribution. `known` has the last word."""
    found: dict[str, Any] = {"wins": setup.game.wins, "low_is_better": setup.game.low_is_better}
    if distribution is not None:
        # One common denominator keeps these sums in integers.
        ways = math.lcm(*(chance.denominator for chance in distribution.values()))
        weights = {
            score: chance.numerator * (ways // chance.denominator)
            for score, chance in distribution.items()
        }
        mean, square = (
            Fraction(sum(score**power * weight for score, weight in weights.items()), ways)
            for power in (1, 2)
        )
        found |= {
            "distribution": dict(sorted(distribution.items())),
            "mean": mean,
            "variance": square - mean**2,
        }
        if (wins := (found | known)["wins"]) is not None:
            found["probability"] = Fraction(sum(weights.get(score, 0) for score in wins), ways)
    return ExactResult(setup=setup, method=method, **found | known)
