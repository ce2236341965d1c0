"""Evaluates a large subgraph that has no loops exactly, in native code.

Every number is multiplied by a common denominator of all the paths, and so is a wide integer.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from flint import fmpz

from longodds.compiler.kernels.calls import compiled
from longodds.engines.exact.budget import Meter
from longodds.engines.exact.markov import value_kernels as kernels
from longodds.engines.exact.markov.evaluators import (
    Earning,
    Evaluated,
    StateValues,
    TooDear,
    ValueBounds,
)
from longodds.engines.exact.markov.model import WORK_A_NATIVE_LINK, Subgraph, zeros
from longodds.engines.exact.markov.value_kernels import MOST_EXPONENT, PRIMES_AT_ONCE, WideLabels
from longodds.model.outcomes import Score

_WIDTHS = (2, 3, 4, 6, 8, 12, 16, 24, 32)  # A kernel is compiled for one of these numbers of limbs.


class _Wide(StateValues):
    """These are the `StateValues` of an array of wide integers, over one denominator."""

    def __init__(self, states: int, limbs: int, denominator: int) -> None:
        self.words, self._size, self._denominator = (
            zeros("q", states * limbs),
            8 * limbs,
            denominator,
        )
        self._bytes = self.words.cast("B")

    def __getitem__(self, state: int) -> ValueBounds:
        data = self._bytes[state * self._size : (state + 1) * self._size]
        value = Fraction(int.from_bytes(data, "little", signed=True), self._denominator)
        return ValueBounds(value, value, value)

    def __setitem__(self, state: int, value: Score) -> None:
        data = int(value * self._denominator).to_bytes(self._size, "little", signed=True)
        self._bytes[state * self._size : (state + 1) * self._size] = data


class IntegerEvaluator:
    """An `IntegerEvaluator` is an `Evaluator`, whose earnings are all of the first power.

    `scores` has the largest size and a common denominator of any worth. It raises `TooDear` if the
    integers would be too wide.
    """

    def __init__(self, subgraph: Subgraph, meter: Meter, scores: tuple[Score, int]) -> None:
        self._subgraph, self._meter, model = subgraph, meter, subgraph.model
        self._chances = [Fraction(top, bottom) for top, bottom, _ in model.labels]
        self._denominator, size = self._measure_paths()
        self._scale = math.lcm(scores[1], model.unit.denominator)
        gains = max(abs(label.gain) for label in model.labels) * model.unit * len(model)
        most = self._denominator * self._scale * math.ceil(2 * size * (scores[0] + gains + 1))
        self._limbs = next((width for width in _WIDTHS if 64 * width > most.bit_length()), 0)
        if not self._limbs:
            raise TooDear("the fractions are too long to work out")
        self._modulus = 1 << 64 * self._limbs
        bottoms = [chance.denominator for chance in self._chances]
        shifts = [(bottom & -bottom).bit_length() - 1 for bottom in bottoms]
        odd_parts = {bottom: bottom // (bottom & -bottom) for bottom in set(bottoms)}
        inverses = {bottom: pow(odd, -1, self._modulus) for bottom, odd in odd_parts.items()}
        factors = (chance.numerator * inverses[chance.denominator] for chance in self._chances)
        self._labels = WideLabels(shifts, self._words(factors), [])

    def _words(self, numbers: Iterable[int]) -> Any:
        parts = [(one % self._modulus).to_bytes(8 * self._limbs, "little") for one in numbers]
        return memoryview(bytearray().join(parts)).cast("q")

    def _measure_paths(self) -> tuple[int, float]:
        """Returns a common denominator of all paths, and a bound on any state's total chance."""
        states, bottoms = len(self._subgraph.model), [one.denominator for one in self._chances]
        factors = {one: {int(p): n for p, n in fmpz(one).factor()} for one in set(bottoms)}
        primes = sorted({prime for found in factors.values() for prime in found})
        denominator, size, chances = 1, 1.0, [*map(float, self._chances)]
        for start in range(0, len(primes) or 1, PRIMES_AT_ONCE):
            some = (primes[start:] + [1] * PRIMES_AT_ONCE)[:PRIMES_AT_ONCE]
            rows = {one: [found.get(prime, 0) for prime in some] for one, found in factors.items()}
            self._charge(states * (2 * PRIMES_AT_ONCE + 8), 1)
            needed = zeros("H", states * PRIMES_AT_ONCE)
            size = compiled(kernels.measure_paths)(
                graph=self._subgraph.graph,
                needed=needed,
                powers=[power for bottom in bottoms for power in rows[bottom]],
                sizes=zeros("d", states),
                chances=chances,
            )
            denominator *= math.prod(map(pow, some, needed[:PRIMES_AT_ONCE]))
            if MOST_EXPONENT in needed[:PRIMES_AT_ONCE] or size == math.inf:
                raise TooDear("the fractions are too long to work out")
        return denominator, size

    def _charge(self, size: int, limbs: int) -> None:
        self._meter.reserve(size)
        self._meter.count(0, WORK_A_NATIVE_LINK * self._subgraph.links * (1 + limbs**2 / 10))

    def _new_values(self, scale: int) -> _Wide:
        self._charge(8 * self._limbs * len(self._subgraph.graph.order), self._limbs)
        return _Wide(len(self._subgraph.model), self._limbs, self._denominator * scale)

    def backward(self, worths: Mapping[int, Score], earnings: Sequence[Earning] = ()) -> Evaluated:
        model, labels, units = self._subgraph.model, self._labels, self._words([self._denominator])
        # Masses are whole, so they need no scale, and the payments for them can carry it.
        is_whole = not earnings and all(worth.denominator == 1 for worth in worths.values())
        values = self._new_values(1 if is_whole else self._scale)
        for state, worth in worths.items():
            values[state] = worth
        for times, _, of in earnings:
            unit = int(times * model.unit * self._scale)
            labels = labels._replace(payments=self._words(unit * one.gain for one in model.labels))
            units = of.words if of else units
        best = bytearray(self._subgraph.allowed)
        compiled(kernels.wide_backward, limbs=self._limbs)(
            graph=self._subgraph.graph,
            labels=labels,
            values=values.words,
            units=units,
            best=memoryview(best),
        )
        return Evaluated(values, best)

    def forward(self) -> _Wide:
        weights = self._new_values(1)
        weights[0] = 1
        forward = compiled(kernels.wide_forward, limbs=self._limbs)
        forward(graph=self._subgraph.graph, labels=self._labels, weights=weights.words)
        return weights
