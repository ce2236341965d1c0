"""Evaluates a subgraph exactly, in Python. This is the plain twin of the other two evaluators."""

from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from typing import Any

from longodds.engines.exact.budget import Meter
from longodds.engines.exact.markov.evaluators import (
    Earning,
    Evaluated,
    StateValues,
    TooDear,
    ValueBounds,
)
from longodds.engines.exact.markov.graph_kernels import PICKED
from longodds.engines.exact.markov.linear import Rational, Row, solve
from longodds.engines.exact.markov.model import Subgraph
from longodds.model.outcomes import Score

_FEW_LINKS = 10_000  # With no more links than this, the wait to import FLINT is not repaid.
_WORK_A_PRODUCT, _BITS_A_WORK = 1.5, 400
_SLACK = 10  # A loop is given up if its remaining rows would take this many times the work left.


class _Exact(StateValues):
    """These are the `StateValues` of a list of rationals."""

    def __init__(self, numbers: list[Rational]) -> None:
        self.numbers = numbers

    def __getitem__(self, state: int) -> ValueBounds:
        number = self.numbers[state]
        if type(number) is not Fraction:
            number = Fraction(int(number.numerator), int(number.denominator))
        return ValueBounds(number, number, number)


class FractionEvaluator:
    """A `FractionEvaluator` is an `Evaluator`.

    It raises `TooDear` once the meter passes `until`.
    """

    def __init__(self, subgraph: Subgraph, meter: Meter, until: float = float("inf")) -> None:
        self._subgraph, self._model, self._meter, self._until = (
            subgraph,
            subgraph.model,
            meter,
            until,
        )
        self._number: Callable[..., Rational] = Fraction
        if subgraph.links > _FEW_LINKS or (subgraph.has_loops and subgraph.links > _FEW_LINKS / 50):
            from flint import fmpq

            self._number = fmpq
        self._zero = self._number(0)
        self._expect(2 * subgraph.links * _WORK_A_PRODUCT)
        self._chances = [self._number(top, bottom) for top, bottom, _ in self._model.labels]

    def _spend(self, products: int, typical: Rational, rows: int) -> None:
        """Charges for some products, which so many more rows of a loop may need too."""
        work = products * (_WORK_A_PRODUCT + typical.denominator.bit_length() / _BITS_A_WORK)
        self._meter.spend(work)
        self._expect(work * rows / _SLACK)

    def _expect(self, work: float) -> None:
        """Gives up if there is no room for so much more work."""
        if self._meter.work + work > self._until or (work > 1e5 and work > self._meter.work_left):
            raise TooDear("the fractions are too long to work out")

    def _rational(self, score: Score) -> Rational:
        return self._number(score.numerator, score.denominator)

    def backward(self, worths: Mapping[int, Score], earnings: Sequence[Earning] = ()) -> Evaluated:
        model, graph, zero = self._model, self._subgraph.graph, self._zero
        self._meter.reserve(100 * len(model))
        values = self._values = [zero] * len(model)
        for state, worth in worths.items():
            values[state] = self._rational(worth)
        self._earnings = [
            ([self._rational(times * (one.gain * model.unit) ** power) for one in model.labels], of)
            for times, power, of in earnings
        ]
        best, allowed, term = bytearray(graph.allowed), graph.allowed, self._term
        policy = self._subgraph.finishing() if self._subgraph.has_loops else best
        for states, is_loop in self._subgraph.components():
            if is_loop:
                self._iterate_policy(states, policy)
            for state in states:
                links = [link for link in model.links(state) if allowed[link]]
                if model.kinds[state] == PICKED:
                    terms = [*map(term, links)]
                    values[state] = most = max(terms)
                    for link, one in zip(links, terms, strict=True):
                        best[link] = one == most
                elif links and not is_loop:
                    values[state] = sum(map(term, links), zero)
                self._spend(len(links), values[state], 0)
        return Evaluated(_Exact(values), best)

    def _term(self, link: int, onward: Rational = None) -> Rational:
        """Returns what a link adds to its state's value, if its target is worth `onward`."""
        target, label = self._model.targets[link], self._model.label_numbers[link]
        value = self._values[target] if onward is None else onward
        for payments, units in self._earnings:
            if payment := payments[label]:
                value = value + (payment * units.numbers[target] if units else payment)
        return self._chances[label] * value

    def _iterate_policy(self, states: Sequence[int], policy: bytearray) -> None:
        """Finds the values of a loop by policy iteration, from a policy that heads for the exit.

        A strict improvement closes the way out only if the score can grow for ever.
        """
        model, allowed, inside = self._model, self._subgraph.allowed, set(states)

        def row_of(state: int) -> Row:
            constant, row = self._zero, dict[int, Rational]()
            for link in (link for link in model.links(state) if policy[link]):
                target = model.targets[link]
                constant += self._term(link, self._zero if target in inside else None)
                if target in inside:
                    row[target] = self._chances[model.label_numbers[link]] + row.get(target, 0)
            return constant, row

        is_improved = True
        while is_improved:
            is_improved = False
            for state, value in solve(states, row_of, self._spend).items():
                self._values[state] = value
            for state in (state for state in states if model.kinds[state] == PICKED):
                links = model.links(state)
                better = max((link for link in links if allowed[link]), key=self._term)
                if self._term(better) > self._values[state]:
                    policy[links.start : links.stop] = bytes(link == better for link in links)
                    is_improved = True

    def forward(self) -> _Exact:
        model, chances = self._model, self._chances
        targets, labels, allowed = model.targets, model.label_numbers, self._subgraph.allowed
        self._meter.reserve(100 * len(model))
        weights = [self._zero] * len(model)
        weights[0] = self._number(1)
        for states, is_loop in reversed(list(self._subgraph.components())):
            visits = self._visits(states, weights) if is_loop else {states[0]: weights[states[0]]}
            for state, weight in visits.items():
                links = model.links(state)
                for link in links:
                    if allowed[link]:
                        weights[targets[link]] += weight * chances[labels[link]]
                self._spend(len(links), weight, 0)
            for state, weight in visits.items():
                weights[state] = weight
        return _Exact(weights)

    def _visits(self, states: Sequence[int], arriving: list[Rational]) -> dict[int, Rational]:
        """Returns the weight that passes through each state of a loop, given what arrives."""
        model = self._model
        sources: dict[int, dict[int, Any]] = {state: {} for state in states}
        for state in states:
            for link in model.links(state):
                if self._subgraph.allowed[link] and model.targets[link] in sources:
                    row = sources[model.targets[link]]
                    row[state] = self._chances[model.label_numbers[link]] + row.get(state, 0)
        return solve(states[::-1], lambda state: (arriving[state], sources[state]), self._spend)
