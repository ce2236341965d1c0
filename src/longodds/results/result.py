"""The answer to "what are the odds?", whichever engine found it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple, Self

from longodds.errors import BadInput
from longodds.inputs import Count, FilePath, whole
from longodds.model.games import Setup
from longodds.results.intervals import chance_estimate
from longodds.results.quantities import Quantity
from longodds.results.shown import FORMAT, Shown, save_chart
from longodds.results.strategy import Advice, Strategy
from longodds.results.streaks import at_least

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


class _OfAnyKind:
    """The attributes that only exact or only sampled results have. They read as None elsewhere."""

    variance: Fraction | Decimal | None = None
    distribution: Mapping[int, Fraction] | None = None
    states: int | None = None
    symmetry: str | None = None
    strategy: Strategy | None = None
    advice: Advice | None = None
    shows_strategy: bool = False
    figures: tuple[Figure, ...] = ()
    explanation: tuple[str, ...] = ()

    games: int | None = None
    seed: int | None = None
    counts: Mapping[int, int] | None = None
    examples: Mapping[int, int] | None = None
    backend: str | None = None
    unfinished: int = 0
    resumed_games: int | None = None
    stopped: str | None = None


@dataclass(frozen=True, repr=False, kw_only=True)
class Result(_OfAnyKind, Shown):
    """Exact values are `Fraction`s, sampled ones `Estimate`s and approximations `Decimal`s.

    Whatever does not apply is None.
    """

    setup: Setup
    method: str
    play: str = "fixed"
    player: str | None = None
    wins: frozenset[int] | None = None
    low_is_better: bool = False
    probability: Quantity | None = None
    mean: Quantity | None = None
    streak: Streak | None = None
    related: tuple[Result, ...] = ()
    remarks: tuple[str, ...] = ()

    @property
    def format(self) -> int:
        return FORMAT

    @property
    def deck(self) -> dict[str, object]:
        return self.setup.pack.shape

    @property
    def game(self) -> str:
        return self.setup.game.name

    @property
    def options(self) -> dict[str, Any]:
        return dict(self.setup.options)

    @property
    def best_first(self) -> list[int]:
        """The scores that occur, from best to worst."""
        return sorted(self.counts or self.distribution or (), reverse=not self.low_is_better)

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

    def with_streak(self, played: Count | None, won: Count | None) -> Self:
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
