"""Solves a model: it finds best play backwards, and then the chance of each outcome forwards."""

import math
from collections import defaultdict
from collections.abc import Callable
from fractions import Fraction
from functools import cached_property, partial
from typing import Any

from longodds.engines.aims import Aim
from longodds.engines.exact.budget import Meter
from longodds.engines.exact.markov.building import ModelBuilder, build
from longodds.engines.exact.markov.evaluators import (
    Earning,
    End,
    Evaluator,
    StateValues,
    TooDear,
    ValueBounds,
)
from longodds.engines.exact.markov.graph_kernels import OPEN
from longodds.engines.exact.markov.in_fractions import FractionEvaluator
from longodds.engines.exact.markov.model import Model, Subgraph, zeros
from longodds.engines.exact.markov.totals import Cut, TotalSpace
from longodds.errors import Refusal
from longodds.model.outcomes import LEFT_OUT, Outcome, Score, first_value

CHOICE_SWAYS_CONDITION = (
    "best play is refused, since whether deck.given counts a game depends on the choices"
)
_ONE = ValueBounds.exactly(1)
_SPREAD = 4  # Unbounded scores are listed as far as this many standard deviations past the mean.
_MOST_SCORES = 500
# They are listed less far if the model that lists them would have more links than this.
_MOST_EXACT_LINKS, _MOST_FLOAT_LINKS = 120_000, 3_000_000
_SLIGHT = 1e-9  # Floats that differ by less than this share may be equal.


class SolvedModel:
    """A `SolvedModel` is the answer for one model, which is exact unless it is found `in_floats`.

    Exact fractions are given up, with `TooDear`, once the meter's work passes `until`.

    Attributes:
        chances: This has the chance of each outcome, or in floats a lower bound on it.
        unknown: This bounds the chance that `chances` lacks through rounding or open states.
        moments: Where the score is unbounded, this has its mean and variance.
        last_listed: Then `chances` has every score as far as this one. It is None if it has none.
        direction: It lists the scores from the lowest up if this is 1, and otherwise from the top.
        optimum: No play gives a higher mean than this of the worth times the aim's direction.
    """

    def __init__(
        self, model: Model, aim: Aim, meter: Meter, in_floats: bool = False, until: float = math.inf
    ) -> None:
        self.model, self.aim, self.in_floats = model, aim, in_floats
        self._meter, self._until = meter, until
        self._counted = {state: one for state, one in model.outcomes.items() if one is not LEFT_OUT}
        # If every state has a mass of 1, none need be worked out.
        self._has_masses = (
            model.is_weighted
            or len(self._counted) < len(model.outcomes)
            or OPEN in bytes(model.kinds)
        )
        self._whole = self._played = Subgraph(model, meter)
        self.optimum: End | None = None
        self.picks = self._whole.allowed
        if self._whole.has_loops:
            self._whole.finishing()  # This refuses a model in which some games cannot end.
        if model.has_picks:
            self._find_best_play()
        self.moments: tuple[ValueBounds, ValueBounds] | None = None
        self.last_listed: Score | None = None
        self.direction = 1
        self._find_chances()

    def _evaluator(self, subgraph: Subgraph) -> Evaluator:
        if self.in_floats:
            from longodds.engines.exact.markov.in_floats import FloatEvaluator

            return FloatEvaluator(subgraph, self._meter)
        if subgraph.model.is_native and not subgraph.has_loops:
            from longodds.engines.exact.markov.in_integers import IntegerEvaluator

            values = (first_value(one) for one in self._counted.values())
            scores = [value for value in values if not isinstance(value, str)]
            sizes = (
                max([1, *scores, *(-one for one in scores)]),
                math.lcm(*(one.denominator for one in scores)),
            )
            try:
                return IntegerEvaluator(subgraph, self._meter, sizes)
            except TooDear:
                pass
        return FractionEvaluator(subgraph, self._meter, self._until)

    def _worths(self, worth: Callable[[Outcome], Score], times: int = 1) -> dict[int, Score]:
        return {state: times * worth(outcome) for state, outcome in self._counted.items()}

    def _masses(self, evaluator: Evaluator) -> StateValues | None:
        """Returns each state's chance of an ending that counts, or None if all those are 1."""
        return (
            evaluator.backward(dict.fromkeys(self._counted, 1)).values if self._has_masses else None
        )

    def _earnings(self, evaluator: Evaluator, sign: int) -> list[Earning]:
        return [Earning(sign, 1, self._masses(evaluator))] if self.model.has_gains else []

    # These methods find best play, and the values of its options.

    def _find_best_play(self) -> None:
        """Finds the links of most worth, and then the best of those by the aim's tie-break."""
        aim, model, evaluator = self.aim, self.model, self._evaluator(self._whole)
        self._check_condition(evaluator)
        worths = self._worths(aim.worth, aim.direction)
        values, best = evaluator.backward(worths, self._earnings(evaluator, aim.direction))
        self.optimum = values.at_most(0)
        tie_breaks = self._worths(aim.tie_break)
        if (
            any(tie_breaks.values())
            and len({*zip(worths.values(), tie_breaks.values(), strict=True)}) > 2
        ):
            tied = Subgraph(model, self._meter, best, every_state=True)
            best = self._evaluator(tied).backward(tie_breaks).best
        self.picks = self._whole.finishing(best)
        self._played = Subgraph(model, self._meter, self.picks)

    def _check_condition(self, evaluator: Evaluator) -> None:
        """Refuses best play if the choices can change the chance that the rule's condition holds.

        The best mean of the games that count is simple to find only if that chance is fixed.
        """
        if left_out := self.model.outcomes.keys() - self._counted.keys():
            most, negated = (
                evaluator.backward(dict.fromkeys(left_out, sign)).values.at_most(0)
                for sign in (1, -1)
            )
            if most + negated > (1e-11 * most if self.in_floats else 0):
                raise Refusal(CHOICE_SWAYS_CONDITION)

    @cached_property
    def _under_picks(self) -> tuple[StateValues, StateValues | None]:
        """Returns the worth and the mass of every state under best play, reached or not."""
        self._until = math.inf
        evaluator = self._evaluator(Subgraph(self.model, self._meter, self.picks, every_state=True))
        masses = self._masses(evaluator)
        earnings = [Earning(1, 1, masses)] if self.model.has_gains else []
        return evaluator.backward(self._worths(self.aim.worth), earnings).values, masses

    def pick(self, state: int) -> int:
        """Returns the place of the option that best play takes at a choice."""
        links = self.model.links(state)
        return self.picks.index(1, links.start, links.stop) - links.start

    def mass(self, state: int) -> ValueBounds:
        """Returns the scale of a state's values, which allows for the games that do not count."""
        masses = self._under_picks[1]
        return masses[state] if masses else _ONE

    def mean(self, state: int, total: int = 0) -> ValueBounds:
        """Returns the mean worth under best play, of a state that is reached with these gains."""
        mass = self.mass(state)
        if not mass.value:
            return ValueBounds.exactly(0)
        return self._under_picks[0][state] / mass + ValueBounds.exactly(total * self.model.unit)

    @cached_property
    def visits(self) -> StateValues:
        """Returns the total chance of the paths to each state under best play."""
        return self._evaluator(self._played).forward()

    # These methods find the outcomes.

    def chance_that(self, holds: Callable[[Outcome], bool]) -> ValueBounds:
        """Returns the chance of an ending that counts and passes a test. Gains are not added."""
        return self._evaluator(self._played).backward(self._worths(holds)).values[0]

    def _find_chances(self) -> None:
        model = self.model
        if model.has_gains:
            counted = self._meter.states
            space = TotalSpace(self._played, self._cut())
            native = partial(_native_totals, space, self._meter)
            model = build(space, self._meter, native, self.in_floats or model.is_native).model()
            self._meter.states = counted
            visits = self._evaluator(Subgraph(model, self._meter)).forward()
        else:
            visits = self._evaluator(self._played).forward()
        chances: dict[Any, Fraction] = defaultdict(Fraction)
        for state, outcome in model.outcomes.items():
            chances[outcome] += visits[state].value
        self.unknown = 1 - sum(chances.values(), Fraction(0))
        beyond = chances.pop(None, 0)
        if self.model.has_gains and LEFT_OUT in self.model.outcomes.values():
            given = self.chance_that(lambda _: True)
            chances[LEFT_OUT], self.unknown = (
                1 - given.value,
                self.unknown + given.value - given.low,
            )
        elif beyond and not self.moments:  # These games led only to open states.
            self.unknown += beyond
        self.chances: dict[Outcome, Fraction] = {
            outcome: chance
            for outcome, chance in chances.items()
            if chance and (outcome is LEFT_OUT or not self.moments or self.is_listed(outcome))
        }

    def is_listed(self, score: Any) -> bool:
        """Returns whether an unbounded score is among those whose chances are known."""
        return self.last_listed is not None and self.direction * (score - self.last_listed) <= 0

    def _cut(self) -> Cut:
        """Returns where to stop following totals. If they have no bound, it finds their moments."""
        scores = self._worths(lambda outcome: outcome)  # type: ignore[arg-type,return-value]
        rising, falling = (self._played.least_scores(scores, sign) for sign in (1, -1))
        if rising is not None and falling is not None:
            return Cut(1, rising, math.inf)
        mean, variance = self.moments = self._find_moments(scores)
        least, self.direction = (rising, 1) if falling is None else (falling, -1)
        if least is None:  # The score can wander both ways, and each chance is an endless sum.
            return Cut(1, zeros("d", len(self.model)), -math.inf)
        sign, step = (
            self.direction,
            math.gcd(*(one.gain for one in self.model.labels)) * self.model.unit,
        )
        links = _MOST_FLOAT_LINKS if self.in_floats else _MOST_EXACT_LINKS
        steps = (
            sign * mean.value + _SPREAD * math.sqrt(max(variance.value, Fraction(0))) - least[0]
        ) / step
        most = least[0] + step * math.ceil(min(steps, _MOST_SCORES, links / self._played.links))
        most = max([most, *(float(sign * score) for score in self.aim.winning_scores)])
        self.last_listed = sign * Fraction(most).limit_denominator(10**6)
        return Cut(sign, least, most + _SLIGHT * (1 + abs(most)))

    def _find_moments(self, scores: dict[int, Score]) -> tuple[ValueBounds, ValueBounds]:
        """Returns the mean and variance of the score, by the equations of its first two powers."""
        evaluator = self._evaluator(self._played)
        masses = self._masses(evaluator)
        means = evaluator.backward(scores, [Earning(1, 1, masses)]).values
        earnings = [Earning(2, 1, means), Earning(1, 2, masses)]
        squares = evaluator.backward(
            {state: one**2 for state, one in scores.items()}, earnings
        ).values
        given = masses[0] if masses else _ONE
        if not given.value:
            return ValueBounds.exactly(0), ValueBounds.exactly(0)
        mean = means[0] / given
        return mean, squares[0] / given + -(mean * mean)


def _native_totals(space: TotalSpace, meter: Meter) -> ModelBuilder:
    from longodds.engines.exact.markov.native_totals import TotalBuilder

    return TotalBuilder(space, meter)
