"""Defines the `Result` that every engine answers with."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple, Self

from longodds.errors import BadInput
from longodds.inputs import Count, whole
from longodds.model.games import Setup, Winner
from longodds.model.outcomes import Score, Value, plain_value, read_value, scores_among
from longodds.model.players import PlayerKind
from longodds.results.intervals import chance_estimate
from longodds.results.quantities import Bounded, Estimate, Quantity
from longodds.results.ranking import Ranking
from longodds.results.shown import FORMAT, Tabular
from longodds.results.splitting import Splitting
from longodds.results.strategy import Advice, ChartCell, Strategy
from longodds.results.streaks import at_least

MAX_PLAYED = 10**12
TRUE_WINS = frozenset[Value]({1})  # This wins in a rule that returns True or False.


class Streak(NamedTuple):
    """A `Streak` is the chance of at least `won` wins in `played` games."""

    played: int
    won: int
    chance: Quantity


class Figure(NamedTuple):
    """A `Figure` is a further number that a game's formula gives. `key` names it in JSON."""

    key: str
    label: str
    value: Quantity | int


class _OfAnyKind:
    """This base class has the attributes that only exact or only sampled results set.

    In the others they read as None, or as empty.
    """

    variance: Quantity | None = None
    distribution: Mapping[Value, Fraction | Bounded] | None = None
    tail: Fraction | Bounded | None = None
    lists_highest: bool = False
    bounds: str | None = None
    states: int | None = None
    symmetry: str | None = None
    figures: tuple[Figure, ...] = ()
    explanation: tuple[str, ...] = ()

    games: int | None = None
    seed: int | None = None
    counts: Mapping[Value, int] | None = None
    examples: Mapping[Value, int] | None = None
    backend: str | None = None
    unfinished: int = 0
    left_out: int = 0
    resumed_games: int | None = None
    stopped: str | None = None
    is_outdated: bool = False

    splitting: Splitting | None = None
    cards: list[str] | None = None
    choices: list[int] | None = None


@dataclass(frozen=True, repr=False, kw_only=True)
class Result(_OfAnyKind, Tabular):
    """A `Result` holds the odds of a game, whichever method found them.

    It prints as the command does, and draws itself in a notebook. An exact quantity is a
    `Fraction`, a sampled one is an `Estimate`, and an approximation is a `Decimal`, which is
    `Bounded` unless a formula gave it. An attribute that does not apply is None, or is empty if it
    holds several things. `True` and `False` are the scores 1 and 0.

    Where the rule returns several measures, the result describes the first. Where it calls
    `deck.given`, the result describes only the games in which the condition holds.

    Attributes:
        method: This says how the answer was found: "formula", "exact", "simulation", "splitting",
            "solver" or "approximation".
        play: This is "fixed" for a set player or policy, "best" for best play without seeing hidden
            cards, or "open" for play with the whole deal known.
        effort: This is the effort of lookahead or of the learned player, if one played.
        wins: These are the scores or names that count as a win.
        low_is_better: This is true if a low score is better than a high one.
        probability: This is the chance of a win.
        mean: This is the mean score.
        variance: This is the variance of the score.
        distribution: In an exact answer, this maps each score or name to its chance.
        tail: If the scores have no bound, this is the chance of all those that `distribution`
            leaves out. The mean and variance still cover every game.
        lists_highest: This is true if the `tail` is of the lowest scores, and not the highest.
        bounds: In an approximation from the rules, this says how the bounds were found: "proved",
            "remainder" or "tested".
        not_counted: If `odds` had to sample, this says why it could not count.
        is_too_wide: From `odds`, this is true if the mean's interval is too wide to be of use.
        games: In a sampled answer, this is the number of deals that were played.
        seed: In a sampled answer, this is the seed of those deals. Tested bounds have one too.
        counts: In a sampled answer, this maps each score or name to the number of games that gave
            it.
        examples: In a sampled answer, this maps each score or name to the first deal that gave it.
        backend: This says what played the games: "python", "compiled", "vector" or "gpu".
        stopped: This says what ended the run: "games", "precision", "limit", "seconds", "interrupt"
            or "checkpoint".
        unfinished: This counts the games that passed the step limit, or the deals that the solver
            left undecided.
        left_out: This counts the games in which the rule's condition failed.
        resumed_games: This counts the games that came from a checkpoint.
        is_outdated: This is true if the games came from a checkpoint whose player or method has
            since changed.
        given: This is the chance that the rule's condition holds.
        measures: This maps the name of each measure to its own result, if the rule returns several.
        measure: This is the name of the measure that this result describes.
        by: This is the name of the measure that `groups` are split by.
        groups: This maps each value of that measure to a result for the other measures, whose
            `given` is the chance of that value.
        within: In a group's result, this is the name of that measure and the group's value.
        replay: In a group's result, these are the arguments with which `replay` shows one of its
            games.
        ratio: This is the mean of one measure over the mean of another, unless that is 0.
        ratio_of: These are the names of those two measures.
        each_game: If it was asked for, this is a sequence with a dict for each game, and its
            `to_pandas()` is a data frame.
        streak: If `played` was given, this has `played`, `won`, and the `chance` of at least that
            many wins.
        advice: For a game under way, this has the best `choice`, the `means` after each option, and
            the labels of any listed `options`.
        strategy: In an exact answer by best play, this is the strategy. Its `ask(cards, choices)`
            gives advice.
        chart: If the strategy was asked for, this groups it by view. Each cell has a `view`, the
            `best` labels in order of preference, the same in `words`, whether the best `varies`
            within it, and whether it is too `close` to call.
        axes: These name the parts of the chart's views, if the rule's views name them.
        states: This is the number of states that counting visited.
        symmetry: This says in words which cards counting could treat as alike.
        figures: These are the further quantities that a formula gives, each with a `key`, a `label`
            and a `value`.
        explanation: These lines are a formula's working, if that was asked for.
        splitting: If splitting gave the chance, this describes its runs and any `trouble`.
        cards: This is a deal on which the rare event happens, as `replay` takes it.
        choices: These are a random player's picks in that deal.
        unseen: This counts the unseen cards of a game in progress, whose arrangements stand for the
            deals.
        related: These are further results, such as open play beside lookahead.
        remarks: These sentences are cautions about the answer.
    """

    setup: Setup
    method: str
    play: str = "fixed"
    player_kind: PlayerKind | None = None
    effort: int | None = None
    wins: frozenset[Value] | None = None
    low_is_better: bool = False
    probability: Quantity | None = None
    mean: Quantity | None = None
    streak: Streak | None = None
    related: tuple[Result, ...] = ()
    remarks: tuple[str, ...] = ()
    given: Quantity | None = None
    measures: Mapping[str, Result] | None = None
    measure: str | None = None
    advice: Advice | None = None
    unseen: int | None = None
    not_counted: str | None = None
    is_too_wide: bool = False
    strategy: Strategy | None = None
    shows_strategy: bool = False
    chart: tuple[ChartCell, ...] = ()
    axes: tuple[str, ...] = ()
    by: str | None = None
    groups: Mapping[Value, Result] | None = None
    within: tuple[str, Value] | None = None
    replay: Mapping[str, Any] | None = None
    ratio: Quantity | None = None
    ratio_of: tuple[str, str] | None = None
    each_game: Any = field(default=None, compare=False)

    @property
    def format(self) -> int:
        """Returns the version of the JSON form, which is 1."""
        return FORMAT

    @property
    def deck(self) -> dict[str, object]:
        """Returns a dict of the deck's ranks and suits or named cards, its packs and any jokers."""
        return self.setup.pack.shape

    @property
    def game(self) -> str:
        """Returns the name of the game."""
        return self.setup.game.name

    @property
    def player(self) -> str | None:
        """Returns the name of the player or policy, or None if the game has no choices."""
        if self.player_kind is None:
            return None
        return self.setup.game.policy.name if self.setup.game.policy else self.player_kind.value

    @property
    def options(self) -> dict[str, Any]:
        """Returns the value of each of the game's options, including the defaults."""
        return dict(self.setup.options)

    @property
    def score_name(self) -> str:
        """Returns the word for what the score counts, such as "moves"."""
        word = self.measure or self.setup.game.score
        return "outcome" if word == "score" and self.has_names else word

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking.of(self.counts or self.distribution or {})

    @property
    def has_names(self) -> bool:
        """Returns whether any outcome is a name, as opposed to a score."""
        return bool(self.ranking.names)

    @property
    def best_first(self) -> list[Value]:
        """Returns the scores that occur, from best to worst.

        Any names follow them, with the wins first and then the commonest.
        """
        return [*self.ranking.scores[:: 1 if self.low_is_better else -1], *self.names_in_order]

    @property
    def names_in_order(self) -> list[str]:
        names, wins = self.ranking.names, self.wins or ()
        return sorted(names, key=lambda name: (name not in wins, -names[name], name))

    @property
    def best_outcome(self) -> Value | None:
        """Returns the first of `best_first`, or None if there is none."""
        if scores := self.ranking.scores:
            return scores[0 if self.low_is_better else -1]
        return next(iter(self.names_in_order), None)

    @property
    def median(self) -> Score | None:
        """Returns the median score, or None if there are names or no distribution."""
        scores, weights, names = self.ranking
        if names or not scores:
            return None
        totals = list(accumulate(weights if self.counts else map(Fraction, weights)))
        tail = Fraction(self.tail or 0)
        rest = (totals[-1] + tail) / 2 - tail * self.lists_highest
        return scores[bisect_left(totals, rest)] if 0 < rest <= totals[-1] else None

    @property
    def counted(self) -> int | None:
        """Returns the number of sampled games that no condition left out."""
        return None if self.games is None else self.games - self.left_out

    def chance_of(self, *scores: Winner) -> Quantity:
        """Returns the chance of ending with any of these scores or names.

        Raises:
            BadInput: The result has no distribution, as when a formula left it out.
        """
        values = {plain_value(read_value(score)) for score in scores}
        if self.counts is not None and self.counted:
            return self.share_of(sum(self.counts.get(value, 0) for value in values))
        if not self.distribution:
            raise BadInput("this needs the whole distribution of scores, which this answer lacks")
        listed = scores_among(self.distribution)
        for score in scores_among(values) if self.tail is not None else ():
            if score < min(listed) if self.lists_highest else score > max(listed):
                raise BadInput(f"the score {score} lies in the tail, whose chances are not listed")
        chances: list[Any] = [self.distribution[one] for one in values & self.distribution.keys()]
        if not self.bounds:
            return Fraction(sum(chances))
        # A score that no counted game gave may be as likely as the bounds allow any to be.
        slack = max(one.high - one.value for one in self.distribution.values())  # type: ignore[union-attr]
        high = sum(one.high for one in chances) + slack * (len(values) > len(chances))
        return Bounded(sum(chances, Decimal(0)), sum(one.low for one in chances), min(high, 1))

    def share_of(self, games: int) -> Estimate:
        """Returns the chance of an event that happened in so many of the sampled games."""
        return chance_estimate(games, self.counted or 0, self.unfinished, self.stopped != "games")

    def with_streak(self, played: Count | None, won: Count | None) -> Self:
        """Returns this result with a `streak`: the chance of at least `won` wins in `played` games.

        If `won` is None, it is taken as 1. Where the game names no win, its best score stands for
        one.
        """
        asked = read_streak(played, won)
        if asked is None or (self.given is not None and not float(self.given)):
            return self
        chance = (
            self.chance_of(*self.best_first[:1]) if self.probability is None else self.probability
        )
        return replace(self, streak=Streak(*asked, at_least(asked[1], asked[0], chance)))


def read_streak(played: Count | None, won: Count | None) -> tuple[int, int] | None:
    """Checks the arguments `played` and `won`, and returns them, or None if neither was given."""
    if played is None:
        if won is not None:
            raise BadInput("won needs played, the number of games, as well")
        return None
    games, wins = whole(played, "played", 1, MAX_PLAYED), whole(1 if won is None else won, "won")
    if wins > games:
        raise BadInput(f"won ({wins:,}) cannot be more than played ({games:,})", about=["won"])
    return games, wins
