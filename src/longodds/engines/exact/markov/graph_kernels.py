"""Finds the structure of a model: its loops, its ways out and its least scores.

This is kernel code. For a small model it runs in CPython as it stands.
"""

import math
from typing import NamedTuple

from longodds.compiler.kernels.language import Bytes, Floats, Int64s, UInt32s

CHANCE, PICKED, ENDING, OPEN = range(4)  # These are the kinds of state.
_DONE = 2**32 - 1
# A loop with gains of both signs has no least score, if it does not settle in so many sweeps.
_MOST_MIXED_SWEEPS = 100


class Graph(NamedTuple):
    """A `Graph` has the arrays of a `Model`, a flag for each link, and an order for the states.

    In `order`, each strongly connected component follows those that it leads to. Where a component
    is a loop, `loops` has its size at the places of its first and last states.
    """

    kinds: Bytes
    first: Int64s
    targets: UInt32s
    labels: UInt32s
    allowed: Bytes
    order: UInt32s
    loops: UInt32s


class ComponentSearch(NamedTuple):
    """A `ComponentSearch` is the memory of a depth-first search.

    The last four are indexed by depth.
    """

    low: UInt32s
    left: UInt32s  # These states have been left, but their component is not yet complete.
    path: UInt32s
    next_link: Int64s
    entered: UInt32s
    left_before: UInt32s


class StateOrder(NamedTuple):
    """`StateOrder` says how many states and links a search reached, and whether it found a loop."""

    states: int
    links: int
    has_loops: bool


def order_states(graph: Graph, search: ComponentSearch, roots: int) -> StateOrder:
    """Fills in the order of the states that the first `roots` reach, by Tarjan's algorithm."""
    first, targets, allowed, low = graph.first, graph.targets, graph.allowed, search.low
    clock, left, ordered, links, has_loops = 0, 0, 0, 0, False
    for root in range(roots):
        depth, target = -1, -1 if low[root] else root
        while depth >= 0 or target >= 0:
            if target >= 0:
                depth, clock = depth + 1, clock + 1
                search.path[depth], search.next_link[depth] = target, first[target]
                search.entered[depth], search.left_before[depth], low[target] = clock, left, clock
            state, target = search.path[depth], -1
            lowest = low[state]
            for link in range(search.next_link[depth], first[state + 1]):
                if allowed[link]:
                    theirs = low[targets[link]]
                    if not theirs:
                        target, search.next_link[depth] = targets[link], link
                        break
                    links += 1
                    if theirs < lowest:
                        lowest = theirs
            low[state] = lowest
            if target >= 0:
                continue
            search.left[left] = state
            left += 1
            if lowest == search.entered[depth]:
                size = left - search.left_before[depth]
                left -= size
                for place in range(size):
                    graph.order[ordered + place] = search.left[left + place]
                    low[search.left[left + place]] = _DONE
                if size > 1 or _leads_to_itself(graph, state):
                    graph.loops[ordered] = graph.loops[ordered + size - 1] = size
                    has_loops = True
                ordered += size
            depth -= 1
    return StateOrder(ordered, links, has_loops)


def _leads_to_itself(graph: Graph, state: int) -> bool:
    targets = graph.targets
    for link in range(graph.first[state], graph.first[state + 1]):
        if targets[link] == state and graph.allowed[link]:
            return True
    return False


def to_and_fro(graph: Graph, start: int, size: int, place: int, sweep: int) -> int:
    """Returns a state of a component. Every other sweep goes backwards, so news spreads fast."""
    return graph.order[start + (size - 1 - place if sweep & 1 else place)]


def head_for_exit(graph: Graph, ends: Bytes) -> int:
    """Leaves each choice one allowed link, so that every game ends. It prefers the first.

    Returns -1, or else a state from which no game can end.
    """
    start = 0
    while start < len(graph.order):
        size = max(graph.loops[start], 1)
        waiting, sweep = size, 0
        while waiting:
            before, stuck = waiting, -1
            for place in range(size):
                state = to_and_fro(graph, start, size, place, sweep)
                if not ends[state]:
                    if _keep_way_out(graph, state, ends):
                        ends[state], waiting = 1, waiting - 1
                    else:
                        stuck = state
            if waiting == before:
                return stuck
            sweep += 1
        start += size
    return -1


def _keep_way_out(graph: Graph, state: int, ends: Bytes) -> bool:
    """Returns whether a state has no links, or one to a state that `ends`. A choice keeps that."""
    low, high = graph.first[state], graph.first[state + 1]
    for link in range(low, high):
        if graph.allowed[link] and ends[graph.targets[link]]:
            if graph.kinds[state] == PICKED:
                for other in range(low, high):
                    graph.allowed[other] = other == link
            return True
    return low == high


def find_least(graph: Graph, least: Floats, gains: Floats, is_done: Bytes) -> bool:
    """Writes the least sum of gains on a path from each state, with the value at its ending.

    Returns False if some loop can lower that sum without limit. This is Bellman and Ford's method.
    """
    start = 0
    while start < len(graph.order):
        size, falls, rises = max(graph.loops[start], 1), False, False
        for place in range(start, start + size):
            state = graph.order[place]
            if graph.kinds[state] != ENDING:
                least[state] = math.inf
            for link in range(graph.first[state], graph.first[state + 1]):
                if graph.allowed[link] and not is_done[graph.targets[link]]:
                    falls |= gains[graph.labels[link]] < 0
                    rises |= gains[graph.labels[link]] > 0
        sweep = 0
        while _lower(graph, start, size, sweep, least, gains) and graph.loops[start]:
            sweep += 1
            if falls and (not rises or sweep > _MOST_MIXED_SWEEPS):
                return False
        for place in range(start, start + size):
            is_done[graph.order[place]] = 1
        start += size
    return True


def _lower(graph: Graph, start: int, size: int, sweep: int, least: Floats, gains: Floats) -> bool:
    """Makes one sweep over a component, and returns whether it lowered any sum."""
    is_lowered = False
    for place in range(size):
        state = to_and_fro(graph, start, size, place, sweep)
        for link in range(graph.first[state], graph.first[state + 1]):
            onward = gains[graph.labels[link]] + least[graph.targets[link]]
            if graph.allowed[link] and onward < least[state]:
                least[state], is_lowered = onward, True
    return is_lowered
