"""Solves the linear equations of a loop of states exactly."""

from collections.abc import Callable, Sequence
from heapq import heapify, heappop, heappush
from typing import Any

from longodds.engines.exact.markov.model import NeverEnds

Rational = Any  # This is a `Fraction`, or the quicker `fmpq` of FLINT.
Row = tuple[Rational, dict[int, Rational]]


def solve(
    order: Sequence[int], row_of: Callable[[int], Row], spend: Callable[[int, Rational, int], None]
) -> dict[int, Rational]:
    """Solves x[state] = constant + sum of weight * x[other], for each state in `order`.

    `row_of(state)` gives the constant and the weights. The method is sparse elimination. In a good
    order most rows need only earlier states, so little fills in. After each row, `spend` is given
    its number of products, a typical number, and how many rows are left.
    """
    place = {state: at for at, state in enumerate(order)}
    solved: list[Row] = []
    for at, state in enumerate(order):
        constant, row = row_of(state)
        earlier, products = [place[other] for other in row if place[other] < at], 1
        heapify(earlier)
        while earlier:
            other = heappop(earlier)
            weight, (more, later) = row.pop(order[other]), solved[other]
            constant += weight * more
            products += 1 + len(later)
            for target, share in later.items():
                if target in row:
                    row[target] += weight * share
                else:
                    row[target] = weight * share
                    if place[target] < at:
                        heappush(earlier, place[target])
        if again := row.pop(state, 0):
            if again >= 1:
                raise NeverEnds(state)
            scale = 1 / (1 - again)
            constant, row = constant * scale, {other: share * scale for other, share in row.items()}
        solved.append((constant, row))
        spend(products, next(iter(row.values()), constant), len(order) - at - 1)
    values: dict[int, Rational] = {}
    for state, (constant, row) in zip(reversed(order), reversed(solved), strict=True):
        values[state] = sum((share * values[other] for other, share in row.items()), constant)
        spend(1 + len(row), values[state], 0)
    return values
