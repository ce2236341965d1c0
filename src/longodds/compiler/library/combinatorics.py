"""Implements `combinations`, `permutations` and `product`, each by advancing a list of indices."""

import itertools

from longodds.compiler.library.iterators import each
from longodds.compiler.library.primitives import (
    append,
    is_constant,
    item,
    length,
    make_tuple,
    new,
    set_item,
    whole,
)
from longodds.compiler.library.registry import Value, defines

_LONGEST_FIXED = 7


def _chosen(items: Value, places: Value, size: int, start: int = 0) -> Value:
    """Returns the items at the first `size` indices, as a tuple of known length if possible."""
    if not is_constant(size) or size > _LONGEST_FIXED:
        chosen, at = new(tuple), 0
        while at < size:
            append(chosen, item(items, item(places, at)))
            at += 1
        return chosen
    if start == size:
        return ()
    first = item(items, item(places, start))
    return make_tuple(tuple, first, *_chosen(items, places, size, start + 1))


def _size(size: Value) -> int:
    if whole(size) < 0:
        raise ValueError
    return whole(size)


@defines(
    itertools.combinations,
    "list(itertools.combinations(hand, 2)), list(itertools.combinations(ranks, n))",
)
def combinations(iterable: Value, r: Value) -> Value:
    return _combinations(list(iterable), _size(r), 1)


@defines(
    itertools.combinations_with_replacement,
    "list(itertools.combinations_with_replacement(ranks, 2))",
)
def combinations_with_replacement(iterable: Value, r: Value) -> Value:
    return _combinations(list(iterable), _size(r), 0)


def _combinations(items: Value, size: int, gap: int) -> Value:
    """Yields the items at every series of indices in which each is at least `gap` past the last."""
    places = [at * gap for at in range(size)]
    if size and item(places, size - 1) >= length(items):
        return
    while True:
        yield _chosen(items, places, size)
        at, highest = size - 1, length(items) - 1
        while at >= 0 and item(places, at) == highest:
            at, highest = at - 1, highest - gap
        if at < 0:
            return
        place = item(places, at) + 1
        while at < size:
            set_item(places, at, place)
            at, place = at + 1, place + gap


@defines(
    itertools.permutations,
    "list(itertools.permutations(ranks)), list(itertools.permutations(hand, 2))",
)
def permutations(iterable: Value, r: Value = None) -> Value:
    items = list(iterable)
    return _permutations(items, length(items) if r is None else _size(r))


def _permutations(items: Value, size: int) -> Value:
    places = list(range(length(items)))
    while size <= length(items):
        yield _chosen(items, places, size)
        # With the unused places descending, the next order of all is the next choice of `size`.
        _reverse_from(places, size)
        at = length(places) - 2
        while at >= 0 and item(places, at) > item(places, at + 1):
            at -= 1
        if at < 0:
            return
        larger = length(places) - 1
        while item(places, larger) < item(places, at):
            larger -= 1
        _swap(places, at, larger)
        _reverse_from(places, at + 1)


def _reverse_from(places: Value, low: int) -> None:
    high = length(places) - 1
    while low < high:
        _swap(places, low, high)
        low, high = low + 1, high - 1


def _swap(places: Value, one: int, other: int) -> None:
    kept = item(places, one)
    set_item(places, one, item(places, other))
    set_item(places, other, kept)


@defines(
    itertools.product,
    "list(itertools.product(hand, range(n))), list(itertools.product(ranks, repeat=2))",
)
def product(*sources: Value, repeat: Value = 1) -> Value:
    pools = each(list, sources)
    return _product(pools if is_constant(repeat) and repeat == 1 else pools * _size(repeat))


def _product(pools: Value) -> Value:
    if not all(pools):
        return
    places = [0] * length(pools)
    while True:
        yield _picked(pools, places)
        at = length(places) - 1
        while at >= 0 and item(places, at) == length(item(pools, at)) - 1:
            set_item(places, at, 0)
            at -= 1
        if at < 0:
            return
        set_item(places, at, item(places, at) + 1)


def _picked(pools: Value, places: Value, start: int = 0) -> Value:
    if not is_constant(length(pools)):
        return tuple(item(item(pools, at), item(places, at)) for at in range(length(pools)))
    if start == length(pools):
        return ()
    first = item(item(pools, start), item(places, start))
    return make_tuple(tuple, first, *_picked(pools, places, start + 1))
