"""Implements sorting, `bisect` and `heapq`."""

import bisect
import heapq
from collections.abc import Callable

from longodds.compiler.library.primitives import append, item, length, new, set_item
from longodds.compiler.library.registry import Role, Value, added, defines, with_role


@with_role(Role.SORTS)
def sort_unkeyed(items: Value, reverse: Value) -> None:
    """Sorts a list in place by its items' own order.

    It is an insertion sort, which is stable like Python's, and quick on a hand of cards.
    """
    start = 1
    while start < length(items):
        _sink(items, None, start, reverse)
        start += 1


def sorted_by_key(items: Value, key: Value, reverse: Value) -> Value:
    """Returns a new list of the items, sorted by their keys.

    Each item is put in its place as it is read, so that a count never has to keep the old order.
    """
    row, keys = new(list), new(list)
    for value in items:
        _add_in_order(row, keys, value, key(value), reverse)
    return row


@with_role(Role.PERMUTES)
def _add_in_order(row: Value, keys: Value, value: Value, mark: Value, reverse: Value) -> None:
    append(row, value)
    append(keys, mark)
    _sink(row, keys, length(row) - 1, reverse)


@with_role(Role.HELPS)
def _sink(items: Value, keys: Value, place: int, reverse: Value) -> None:
    """Moves an item to its place among the sorted ones before it, along with any key."""
    marks = items if keys is None else keys
    value, mark = item(items, place), item(marks, place)
    while place > 0:
        earlier = item(marks, place - 1)
        if not (earlier < mark if reverse else mark < earlier):
            break
        set_item(items, place, item(items, place - 1))
        if keys is not None:
            set_item(keys, place, earlier)
        place -= 1
    set_item(items, place, value)
    if keys is not None:
        set_item(keys, place, mark)


def _search(items: Value, wanted: Value, low: int, high: Value, key: Value, right: bool) -> int:
    if low < 0:
        raise ValueError
    stop = len(items) if high is None else high
    while low < stop:
        middle = (low + stop) >> 1
        mark = items[middle] if key is None else key(items[middle])
        if not wanted < mark if right else mark < wanted:
            low = middle + 1
        else:
            stop = middle
    return low


@defines(bisect.bisect_left, "bisect.bisect_left(sorted(ranks), n)")
def bisect_left(a: Value, x: Value, lo: int = 0, hi: Value = None, *, key: Value = None) -> int:
    return _search(a, x, lo, hi, key, False)


@defines(bisect.bisect_right, "bisect.bisect(sorted(ranks), n)")
def bisect_right(a: Value, x: Value, lo: int = 0, hi: Value = None, *, key: Value = None) -> int:
    return _search(a, x, lo, hi, key, True)


@defines(bisect.insort_left, "bisect.insort_left(ranks, 2), ranks")
def insort_left(a: Value, x: Value, lo: int = 0, hi: Value = None, *, key: Value = None) -> None:
    a.insert(_search(a, x if key is None else key(x), lo, hi, key, False), x)


@defines(bisect.insort_right, "bisect.insort(hand, a, key=lambda x: x.rank), hand")
def insort_right(a: Value, x: Value, lo: int = 0, hi: Value = None, *, key: Value = None) -> None:
    a.insert(_search(a, x if key is None else key(x), lo, hi, key, True), x)


# A rule can see the heap's list, even after an error, so items move just as they do in CPython.


def _is_above(one: Value, other: Value, largest: bool) -> Value:
    """Returns whether `one` belongs nearer the top of a min-heap, or a max-heap if `largest`."""
    return other < one if largest else one < other


def _sift_up(heap: Value, top: int, place: int, largest: bool) -> None:
    value = item(heap, place)
    while place > top and _is_above(value, item(heap, (place - 1) >> 1), largest):
        set_item(heap, place, item(heap, (place - 1) >> 1))
        place = (place - 1) >> 1
        set_item(heap, place, value)


def _sift_down(heap: Value, top: int, largest: bool) -> None:
    """Sinks an item to a leaf, past the better child each time, and lets it rise again."""
    value, place = item(heap, top), top
    while 2 * place + 1 < length(heap):
        child = 2 * place + 1
        if child + 1 < length(heap):
            if not _is_above(item(heap, child), item(heap, child + 1), largest):
                child += 1
        set_item(heap, place, item(heap, child))
        place = child
        set_item(heap, place, value)
    _sift_up(heap, top, place, largest)


def _heap_functions(largest: bool) -> list[Callable[..., Value]]:
    """Returns the five functions of `heapq` for a min-heap, or a max-heap if `largest`."""

    def heapify(heap: Value) -> None:
        if not isinstance(heap, list):
            raise TypeError
        for top in range(length(heap) // 2 - 1, -1, -1):
            _sift_down(heap, top, largest)

    def heappush(heap: Value, value: Value) -> None:
        if not isinstance(heap, list):
            raise TypeError
        heap.append(value)
        _sift_up(heap, 0, length(heap) - 1, largest)

    def heappop(heap: Value) -> Value:
        last = heap.pop()
        return heapreplace(heap, last) if heap else last

    def heapreplace(heap: Value, value: Value) -> Value:
        if not isinstance(heap, list):
            raise TypeError
        first, heap[0] = heap[0], value
        _sift_down(heap, 0, largest)
        return first

    def heappushpop(heap: Value, value: Value) -> Value:
        return heapreplace(heap, value) if heap and _is_above(heap[0], value, largest) else value

    return [heapify, heappush, heappop, heapreplace, heappushpop]


for _least, _largest in zip(_heap_functions(False), _heap_functions(True), strict=True):
    _name, _given = _least.__name__, "ranks" if _least.__code__.co_argcount == 1 else "ranks, 2"
    defines(getattr(heapq, _name), f"heapq.{_name}({_given}), ranks")(_least)
    added(14, heapq, f"{_name}_max", f"heapq.{_name}_max({_given}), ranks")(_largest)


@defines(heapq.nlargest, "heapq.nlargest(2, hand, key=lambda x: x.rank)")
def nlargest(n: int, iterable: Value, key: Value = None) -> Value:
    return sorted(iterable, key=key, reverse=True)[:n] if n > 0 else []


@defines(heapq.nsmallest, "heapq.nsmallest(n, ranks)")
def nsmallest(n: int, iterable: Value, key: Value = None) -> Value:
    return sorted(iterable, key=key)[:n] if n > 0 else []
