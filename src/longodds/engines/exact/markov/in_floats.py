"""Evaluates a subgraph in floats, in native code, with a proved bound on each side of a value."""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from longodds.compiler.kernels.calls import compiled
from longodds.engines.exact.budget import Meter, OverBudget
from longodds.engines.exact.markov import value_kernels as kernels
from longodds.engines.exact.markov.evaluators import Earning, Evaluated, StateValues, ValueBounds
from longodds.engines.exact.markov.model import Subgraph
from longodds.engines.exact.markov.value_kernels import ROUNDING, Flow, Iterated
from longodds.model.outcomes import Score

Array = NDArray[np.float64]
_WORK_A_VISIT = 0.003
_UNDERFLOW = Fraction(1, 10**290)  # Numbers too small for a float add up to less than this.


class _Bounds(StateValues):
    """These are the `StateValues` of one backward pass.

    The lower bounds are found when first needed.
    """

    def __init__(
        self, above: tuple[Array, bool], solve_negated: Callable[[], tuple[Array, bool]]
    ) -> None:
        (self.high, self._is_high_proved), self._solve_negated = above, solve_negated

    @cached_property
    def _below(self) -> tuple[Array, bool]:
        negated, is_proved = self._solve_negated()
        return -negated, is_proved

    @property
    def low(self) -> Array:
        return self._below[0]

    @property
    def is_proved(self) -> bool:
        return self._is_high_proved and self._below[1]

    def at_most(self, state: int) -> Fraction | float:
        return Fraction(self.high[state]) + _UNDERFLOW if self._is_high_proved else math.inf

    def __getitem__(self, state: int) -> ValueBounds:
        low, high = Fraction(self.low[state]), Fraction(self.high[state])
        at_least = low - _UNDERFLOW if self._below[1] else -math.inf
        return ValueBounds((low + high) / 2, at_least, self.at_most(state))


class _Passed(StateValues):
    """These are the `StateValues` of a forward pass, which are lower bounds."""

    def __init__(self, passed: Array) -> None:
        self._passed = passed

    def __getitem__(self, state: int) -> ValueBounds:
        return ValueBounds(low := Fraction(self._passed[state]), low, math.inf)


class FloatEvaluator:
    """A `FloatEvaluator` is an `Evaluator`.

    Where the subgraph has choices, a value's lower bound is that of the worst play.
    """

    def __init__(self, subgraph: Subgraph, meter: Meter) -> None:
        self._subgraph, self._model, self._meter = subgraph, subgraph.model, meter
        self._chances = np.array([top / bottom for top, bottom, _ in self._model.labels])

    def _iterate(self, kernel: Callable[..., Iterated], **arguments: Any) -> bool:
        """Runs a kernel with the work that is left, and returns whether it proved its bounds."""
        most = int(min(self._meter.work_left / _WORK_A_VISIT, 2**62))
        visits, is_proved = compiled(kernel)(
            graph=self._subgraph.graph, most_visits=most, **arguments
        )
        if visits < 0:
            raise OverBudget("the game goes round its loops too often for its odds to settle")
        self._meter.count(0, visits * _WORK_A_VISIT)
        return is_proved

    def backward(self, worths: Mapping[int, Score], earnings: Sequence[Earning] = ()) -> Evaluated:
        def solve(sign: int, best: bytearray) -> tuple[Array, bool]:
            self._meter.reserve(8 * len(self._model) + 32 * len(best) * bool(earnings))
            values = np.zeros(len(self._model))
            ends = np.array([float(sign * worth) for worth in worths.values()])
            values[list(worths)] = ends + np.abs(ends) * ROUNDING
            arrays = {"chances": self._chances, "values": values, "best": memoryview(best)}
            is_proved = self._iterate(
                kernels.bound_above, rewards=self._rewards(earnings, sign), **arrays
            )
            return values, is_proved and all(of.is_proved for _, _, of in earnings if of)

        allowed = self._subgraph.allowed
        best = bytearray(allowed)
        return Evaluated(_Bounds(solve(1, best), lambda: solve(-1, bytearray(allowed))), best)

    def _rewards(self, earnings: Sequence[Earning], sign: int) -> Array:
        """Returns an upper bound on what each link earns, times the sign."""
        model = self._model
        labels, targets = np.asarray(model.label_numbers), np.asarray(model.targets)
        rewards = np.zeros(len(targets) if earnings else 0)
        for times, power, of in earnings:
            payments = [
                float(sign * times * (one.gain * model.unit) ** power) for one in model.labels
            ]
            earned = (self._chances * payments)[labels]
            if of:
                earned = np.maximum(earned * of.low[targets], earned * of.high[targets])
            rewards += earned + np.abs(earned) * (4 * ROUNDING)
        return rewards

    def forward(self) -> _Passed:
        self._meter.reserve(24 * len(self._model))
        flow = Flow(*np.zeros((3, len(self._model))))
        flow.waiting[0] = 1
        # With the chances made a little smaller, no rounding can raise a value above the truth.
        self._iterate(kernels.float_forward, chances=self._chances * (1 - 4 * ROUNDING), flow=flow)
        return _Passed(np.asarray(flow.passed))
