"""Makes the backward and forward passes over a model, in wide integers and in floats.

This is kernel code. `in_fractions.py` is the plain twin.
"""

import math
from typing import NamedTuple

from longodds.compiler.kernels.language import (
    Bytes,
    Floats,
    Int64s,
    UInt16s,
    WideIntegers,
    clear,
    scratch,
)
from longodds.engines.exact.markov.graph_kernels import PICKED, Graph

PRIMES_AT_ONCE = 16
MOST_EXPONENT = 2**15 - 1
ROUNDING = 2.0**-52  # One operation on floats errs by no more than half of this share.
_TIE = 1e-11  # Options whose values in floats differ by less than this share are equally good.
_NEGLIGIBLE = 1e-18  # This share of the chance that enters a loop may be left in it.
_LEAST_CREEPING_SWEEPS = 200

# In wide integers, every number is scaled by one common denominator, and so is whole. A division
# is then exact, and can be done by a shift and a product, modulo the width of the integers.


def measure_paths(
    graph: Graph, needed: UInt16s, powers: UInt16s, sizes: Floats, chances: Floats
) -> float:
    """Writes the highest power of some primes in the denominator of any path from each state.

    `powers` has those of each label. Returns a bound on the total chance of the paths from a state.
    """
    most, largest = scratch(UInt16s, PRIMES_AT_ONCE), 1.0
    for state in graph.order:
        clear(most)
        size = 0.0
        for link in range(graph.first[state], graph.first[state + 1]):
            if graph.allowed[link]:
                target, label = graph.targets[link], graph.labels[link]
                size += chances[label] * sizes[target]
                for prime in range(PRIMES_AT_ONCE):
                    ours = powers[label * PRIMES_AT_ONCE + prime]
                    theirs = needed[target * PRIMES_AT_ONCE + prime]
                    most[prime] = max(most[prime], min(ours + theirs, MOST_EXPONENT))
        needed[state * PRIMES_AT_ONCE : (state + 1) * PRIMES_AT_ONCE] = most
        sizes[state] = max(size, 1.0)
        largest = max(largest, size)
    return largest


class WideLabels(NamedTuple):
    """To multiply by the chance of a label, shift down by its shift and multiply by its factor."""

    shifts: Int64s
    factors: Int64s
    payments: Int64s  # These are what the links earn, for each unit of their targets.


def wide_backward(
    graph: Graph, labels: WideLabels, values: Int64s, units: Int64s, best: Bytes, limbs: int
) -> None:
    """Writes the value of each state that has links, and flags the best links of each choice.

    If `units` has only one number, that is every target's.
    """
    numbers, shares = WideIntegers(values, limbs), WideIntegers(units, limbs)
    term = WideIntegers(scratch(Int64s, limbs), limbs)  # To store a product wraps it round.
    for state in graph.order:
        low, high, total, leader = graph.first[state], graph.first[state + 1], numbers.zero, -1
        for link in range(low, high):
            if not graph.allowed[link]:
                continue
            target, label = graph.targets[link], graph.labels[link]
            term[0] = numbers[target]
            if len(labels.payments):
                share = shares[target if len(units) > limbs else 0]
                term[0] += WideIntegers(labels.payments, limbs)[label] * share
            term[0] = _scaled(term[0], labels, label, limbs)
            if graph.kinds[state] != PICKED:
                total += term[0]
                continue
            if leader < 0 or term[0] > total:
                total, leader = term[0], link
                clear(best[low:link])
            best[link] = term[0] == total
        if low < high:
            numbers[state] = total


def wide_forward(graph: Graph, labels: WideLabels, weights: Int64s, limbs: int) -> None:
    """Passes the weight of each state on to its targets."""
    numbers = WideIntegers(weights, limbs)
    for place in range(len(graph.order) - 1, -1, -1):
        state = graph.order[place]
        for link in range(graph.first[state], graph.first[state + 1]):
            if graph.allowed[link]:
                numbers[graph.targets[link]] += _scaled(
                    numbers[state], labels, graph.labels[link], limbs
                )


def _scaled(number: int, labels: WideLabels, label: int, limbs: int) -> int:
    return (number >> labels.shifts[label]) * WideIntegers(labels.factors, limbs)[label]


class Iterated(NamedTuple):
    """`Iterated` says how many links were visited, or -1 if too many would have been."""

    visits: int
    is_proved: bool


def bound_above(
    graph: Graph, chances: Floats, rewards: Floats, values: Floats, best: Bytes, most_visits: int
) -> Iterated:
    """Writes an upper bound on the value of each state that has links, and flags the best links.

    `rewards` is empty, or has what each link earns. A loop is swept until no state's links give it
    more than it has, even with every rounding error against it. That proves the bounds. If a player
    can go round a loop for nothing, they creep upwards instead, and are left unproved.
    """
    start, visits, is_proved = 0, 0, True
    while start < len(graph.order):
        states = graph.order[start : start + max(graph.loops[start], 1)]
        if graph.loops[start]:
            _start_low(graph, states, values)
        sweeps, creeping, change = 0, 0, _LARGE
        while change and creeping < max(sweeps - creeping, _LEAST_CREEPING_SWEEPS):
            change = _NONE
            for state in states:
                visits += graph.first[state + 1] - graph.first[state]
                change = max(change, _update(graph, state, chances, rewards, values))
            sweeps, creeping = sweeps + 1, creeping + 1 if change == _SLIGHT else 0
            if not graph.loops[start]:
                change = _NONE
            elif visits > most_visits:
                return Iterated(-1, False)
        is_proved &= not change
        for state in states:
            if graph.kinds[state] == PICKED:
                _flag_best(graph, state, chances, rewards, values, best)
        start += len(states)
    return Iterated(visits, is_proved)


_NONE, _SLIGHT, _LARGE = range(3)  # A sweep changes the values by this much.


def _start_low(graph: Graph, states: Int64s, values: Floats) -> None:
    """Starts a loop at the value of its worst way out, so that staying never looks better."""
    for state in states:
        values[state] = math.inf
    least = math.inf
    for state in states:
        for link in range(graph.first[state], graph.first[state + 1]):
            if graph.allowed[link]:
                least = min(least, values[graph.targets[link]])
    for state in states:
        values[state] = least


def _term(
    graph: Graph, link: int, chances: Floats, rewards: Floats, values: Floats
) -> tuple[float, float]:
    """Returns what a link adds to its state's value, and the size that its rounding depends on."""
    onward = chances[graph.labels[link]] * values[graph.targets[link]]
    reward = rewards[link] if len(rewards) else 0.0
    return onward + reward, abs(onward) + abs(reward)


def _update(graph: Graph, state: int, chances: Floats, rewards: Floats, values: Floats) -> int:
    """Sets a state a little above what its links give, unless it is there already."""
    low, high, is_picked = graph.first[state], graph.first[state + 1], graph.kinds[state] == PICKED
    if low == high:
        return _NONE
    total, slack = -math.inf if is_picked else 0.0, 0.0
    for link in range(low, high):
        if graph.allowed[link]:
            term, size = _term(graph, link, chances, rewards, values)
            if not is_picked:
                total, slack = total + term, slack + size * (ROUNDING * (high - low + 3))
            elif term + size * (3 * ROUNDING) > total + slack:
                total, slack = term, size * (3 * ROUNDING)
    excess = values[state] - total
    if slack <= excess and excess <= 5 * slack:
        return _NONE
    values[state] = total + 3 * slack
    return _SLIGHT if abs(excess) <= 100 * slack else _LARGE


def _flag_best(
    graph: Graph, state: int, chances: Floats, rewards: Floats, values: Floats, best: Bytes
) -> None:
    for link in range(graph.first[state], graph.first[state + 1]):
        if graph.allowed[link]:
            term, size = _term(graph, link, chances, rewards, values)
            best[link] = term >= values[state] - _TIE * size


class Flow(NamedTuple):
    """A `Flow` has the chance that is `waiting` at each state, and all that has `passed` it.

    `errors` has what rounding lost from each waiting sum, as in Kahan's summation.
    """

    waiting: Floats
    errors: Floats
    passed: Floats


def float_forward(graph: Graph, chances: Floats, flow: Flow, most_visits: int) -> Iterated:
    """Passes the chance that waits at each state on to its targets, round and round any loop."""
    stop, visits = len(graph.order), 0
    while stop:
        start, entering, moved = stop - max(graph.loops[stop - 1], 1), 0.0, 1.0
        while moved > _NEGLIGIBLE * entering:
            moved = 0.0
            for place in range(stop - 1, start - 1, -1):
                state = graph.order[place]
                visits += graph.first[state + 1] - graph.first[state]
                moved += _pass_on(graph, state, chances, flow)
            entering = max(entering, moved)
            if not graph.loops[start]:
                break
            if visits > most_visits:
                return Iterated(-1, False)
        stop = start
    return Iterated(visits, True)


def _pass_on(graph: Graph, state: int, chances: Floats, flow: Flow) -> float:
    weight = flow.waiting[state] + flow.errors[state]
    flow.waiting[state], flow.errors[state] = 0.0, 0.0
    flow.passed[state] += weight
    for link in range(graph.first[state], graph.first[state + 1]):
        if graph.allowed[link]:
            target, share = graph.targets[link], weight * chances[graph.labels[link]]
            before = flow.waiting[target]
            flow.waiting[target] = total = before + share
            flow.errors[target] += min(before, share) - (total - max(before, share))
    return weight
