"""The answer to "what are the odds?", whichever engine found it."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

from longodds.errors import BadInput
from longodds.inputs import Count, FilePath, whole
from longodds.results.intervals import chance_estimate
from longodds.results.quantities import Quantity
from longodds.results.shown import Shown
from longodds.results.strategy import Advice, Strategy
from longodds.results.streaks import at_least
from longodds.rules.game import Setup

MAX_PLAYED = 10**12
TRUE_WINS = frozenset({1})  # the winning scores of a rule that returns True or False


class Streak(NamedTuple):
    """The chance of at least `won` wins in `played` games."""

    played: int
    won: int
    chance: Quantity


class Figure(NamedTuple):
    """A further number that one game's formula gives. `key` names it in JSON."""

    key: str
    label: str
    value: Quantity | int


@dataclass(frozen=True, repr=False, kw_only=True)
class Result(Shown):
    """Exact values are `Fraction`s, sampled ones `Estimate`s and approximations `Decimal`s.

    Whatever does not apply is None.
    """

    _setup: Setup
    method: str
    play: str = "fixed"
    player: str | None = None
    wins: frozenset[int] | None = None
    probability: Quantity | None = None
    mean: Quantity | None = None
    streak: Streak | None = None
    related: tuple[Result, ...] = ()

    variance: Fraction | Decimal | None = None
    distribution: Mapping[int, Fraction] | None = None
    states: int | None = None
    symmetry: str | None = None
    strategy: Strategy | None = None
    advice: Advice | None = None
    _shows_strategy: bool = False
    figures: tuple[Figure, ...] = ()
    explanation: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()

    games: int | None = None
    seed: int | None = None
    counts: Mapping[int, int] | None = None
    examples: Mapping[int, int] | None = None
    backend: str | None = None
    unfinished: int = 0
    resumed_games: int | None = None
    stopped: str | None = None  # games, precision, limit, seconds or interrupt
    _first_unfinished: int | None = None
    _replay_with: Mapping[str, Any] = field(default_factory=dict)  # further arguments of replay
    _low_is_better: bool = False

    @property
    def game(self) -> str:
        return self._setup.game.name

    @property
    def options(self) -> dict[str, Any]:
        return dict(self._setup.options)

    @property
    def best_first(self) -> list[int]:
        """The scores that occur, from best to worst."""
        return sorted(self.counts or self.distribution or (), reverse=not self._low_is_better)

    @property
    def median(self) -> int | None:
        weights: Mapping[int, int | Fraction] = self.counts or self.distribution or {}
        rest = Fraction(sum(weights.values())) / 2
        for score in sorted(weights):
            rest -= weights[score]
            if rest <= 0:
                return score
        return None

    def chance_of(self, *scores: int) -> Quantity:
        """The chance of ending with any of these scores."""
        if self.counts is not None and self.games:
            found = sum(self.counts.get(score, 0) for score in set(scores))
            return chance_estimate(found, self.games, self.unfinished, self.stopped != "games")
        if self.distribution is None:
            raise BadInput("this needs the whole distribution of scores, which this answer lacks")
        return Fraction(sum(self.distribution.get(score, 0) for score in set(scores)))

    def with_streak(self, played: Count | None, won: Count | None) -> Result:
        """This result with the chance of at least `won` wins in `played` games. In a game that
        names no winning score, the best score stands for a win."""
        asked = read_streak(played, won)
        if asked is None:
            return self
        chance = (
            self.chance_of(*self.best_first[:1]) if self.probability is None else self.probability
        )
        return replace(self, streak=Streak(*asked, at_least(asked[1], asked[0], chance)))

    def plot(self, file: FilePath) -> None:
        """Save the charts as PNG or SVG."""
        from longodds.views.charts import save_chart

        save_chart(self, file)


def read_streak(played: Count | None, won: Count | None) -> tuple[int, int] | None:
    if played is None:
        if won is not None:
            raise BadInput("won needs played, the number of games, as well")
        return None
    games, wins = whole(played, "played", 1, MAX_PLAYED), whole(1 if won is None else won, "won")
    if wins > games:
        raise BadInput(f"won ({wins:,}) cannot be more than played ({games:,})")
    return games, wins


def exact_result(
    setup: Setup, method: str, distribution: Mapping[int, Fraction] | None, **known: Any
) -> Result:
    """A result with everything that follows from the distribution. `known` has the last word."""
    found: dict[str, Any] = {"wins": setup.game.wins, "_low_is_better": setup.game.low_is_better}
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
    return Result(_setup=setup, method=method, **found | known)
