"""Counts a game as if a hand's order and the suits' names never mattered, and tests that.

No analysis can prove as much of every rule that judges a poker hand. So random deals are played
both as the count had them and as they were dealt. The mean difference corrects the count, and gives
it an interval that holds at 95% whether or not the assumption was true.
"""

import math
from collections import Counter
from dataclasses import replace
from fractions import Fraction
from typing import Any

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program
from longodds.compiler.passes.loops import loops_in
from longodds.compiler.passes.running_totals import find_running_totals
from longodds.debug import show_debug
from longodds.engines.exact.answers import nearest_result, solve
from longodds.engines.exact.approximation import Mean, one_side, sought_fields, with_bounds
from longodds.engines.exact.budget import Meter, OverBudget
from longodds.engines.exact.compiled.setting import NativeSetting
from longodds.engines.exact.markov.evaluators import End, ValueBounds
from longodds.engines.exact.markov.solution import SolvedModel
from longodds.engines.exact.result import ExactResult
from longodds.engines.question import Question
from longodds.model.outcomes import measures_of, scores_among
from longodds.results.quantities import Estimate
from longodds.runtime.tally import Tally

DEALS, SEED = 1_000_000, 0
_ONE_SIDED = "This values the strategy that was found. Best play does at least as well."
_ROUNDING = Fraction(1, 10**9)  # A solution in floats errs by far less than this share.


def setting_to_test(question: Question, program: Program) -> NativeSetting | None:
    """Returns the setting for a tested count, or None if there is nothing unproved to assume."""
    if question.setup.start or program.uses(ops.LeaveOut, ops.PutBack, ops.MakeCard):
        return None
    proved, assumed = (
        NativeSetting(question, program, True),
        NativeSetting(question, program, True, assumes=True),
    )
    if not assumed.deferral.hands.draws or not assumed.is_countable:
        return None
    hands = assumed.deferral.hands
    for body in loops_in(program).values():  # A game that deals again and again is hopeless.
        inside = {op for block in body for op in block.ops}
        if not inside.isdisjoint(hands.draws) and not inside.isdisjoint(hands.reads):
            return None
    has_more_hands = len(hands.draws) > len(proved.deferral.hands.draws)
    return assumed if has_more_hands or assumed.trades_suits > proved.trades_suits else None


def by_testing(setting: NativeSetting, meter: Meter) -> ExactResult:
    """Returns the tested approximation, or raises `OverBudget`."""
    from longodds.engines.exact.compiled.pairs import TestedBuilder

    show_debug("plan", "The game is counted as if order and suits never mattered, and then tested.")
    question, program = setting.question, setting.deferral.program
    totals = (
        None if setting.has_picks and question.aim.wins else program.cached(find_running_totals)
    )
    builder = TestedBuilder(setting, totals, True, meter)
    while not builder.is_done:
        builder.advance()
    solution = solve(builder.model(), question, meter)
    if solution.moments:
        raise OverBudget("a score that has no bound cannot be tested")
    pairs = builder.differing_pairs(solution, SEED, DEALS)
    # The table must list a score that only real games gave.
    solution.chances = {real: Fraction(0) for _, real in pairs} | solution.chances
    result = nearest_result(
        question, solution, has_choices=program.uses(ops.Choose), states=meter.states
    )
    errors = _Differences(question, solution, pairs)
    assumed = "a hand's order never matters" + "; suits are interchangeable" * setting.trades_suits
    result = with_bounds(result, errors, "tested", seed=SEED, symmetry=f"by assumption, {assumed}")
    remarks = [
        f"{DEALS:,} random deals were played both as they were counted and as they were dealt. "
        + (
            f"{pairs.total():,} ended otherwise, which is allowed for."
            if pairs
            else "All ended alike."
        )
    ]
    remarks += [_ONE_SIDED] * solution.model.has_picks + errors.remarks
    return replace(result, remarks=(*result.remarks, *remarks))


class _Differences:
    """These are the `Errors` that the `pairs` show, which count each counted and real outcome."""

    def __init__(
        self, question: Question, solution: SolvedModel, pairs: Counter[tuple[Any, Any]]
    ) -> None:
        self._setup, self._solution = question.setup, solution
        self._pairs = [
            (dict(measures_of(ours)), dict(measures_of(real)), n)
            for (ours, real), n in pairs.items()
        ]
        self._tally = Tally()  # A simulation of as many games would be about like this.
        for outcome, chance in solution.chances.items():
            self._tally.record(outcome, 0, math.ceil(chance * DEALS) or 1)
        self.remarks: list[str] = []

    def score_range(self, result: ExactResult) -> tuple[End, End]:
        scores = scores_among(result.distribution or ())
        return Fraction(min(scores)), Fraction(max(scores))

    def bound(self, mean: Mean) -> ValueBounds:
        from longodds.results.intervals import around

        name, function, lowest, highest, value = mean
        changes = [
            (function(real[name]) - function(ours[name]), n) for ours, real, n in self._pairs
        ]
        change = Fraction(sum(one * n for one, n in changes), DEALS)
        squares = sum(one**2 * n for one, n in changes) - DEALS * change**2
        estimate = around(change, squares, DEALS, Fraction(highest - lowest), 0)
        value, half = value + change, Fraction(estimate.high) - change + _ROUNDING * abs(value)
        is_chance = (lowest, highest) == (0, 1)
        if is_chance:
            return ValueBounds(
                min(max(value, Fraction(0)), Fraction(1)),
                max(value - half, 0),
                min(value + half, 1),
            )
        return ValueBounds(value, value - half, value + half)

    def refined(
        self, result: ExactResult, quantities: dict[str, ValueBounds]
    ) -> dict[str, ValueBounds]:
        from longodds.engines.means import margins

        if mean := quantities.get("mean"):
            estimate = Estimate(float(mean.value), float(mean.low), float(mean.high))
            below, above, remarks = margins(
                self._setup, self._tally, result.measure or "", estimate
            )
            quantities["mean"] = ValueBounds(mean.value, mean.low - below, mean.high + above)
            self.remarks += remarks
        if self._solution.model.has_picks and (
            result.measure is None or result.measure == next(iter(self._tally.measures))
        ):
            direction = self._solution.aim.direction
            for field in sought_fields(result, self._solution):
                quantities[field] = one_side(quantities[field], direction, direction * math.inf)
        return quantities
