"""Implements lists, tuples and slices, and the iterators that other containers also use."""

from collections import deque
from collections.abc import Iterable

from longodds.compiler.library.ordering import sort_unkeyed, sorted_by_key
from longodds.compiler.library.primitives import (
    append,
    defer,
    insert,
    is_constant,
    is_fixed,
    is_plain,
    item,
    length,
    lookup,
    make_tuple,
    new,
    remove,
    set_item,
    shorten,
    whole,
)
from longodds.compiler.library.registry import Role, Value, example, stands_for, with_role

Layout = tuple[dict[str, object], Iterable[object]]  # This is a constant's fields, and its items.
_PAST_END = 2**62  # An exhausted iterator stays at this index, however its list may grow.


class Iterator:
    """`Iterator` is the base of the library's iterators."""

    def __iter__(self) -> Value:
        return self


class Forwards(Iterator):
    """`Forwards` iterates over an object's items from the first."""

    def __init__(self, row: Value) -> None:
        self._row, self._place = row, 0

    @with_role(Role.WALKS)
    def __next__(self) -> Value:
        row, place = self._row, self._place
        if place >= length(row):
            self._place = _PAST_END
            raise StopIteration
        self._place = place + 1
        return item(row, place)


class Backwards(Iterator):
    """`Backwards` iterates over an object's items from the last."""

    def __init__(self, row: Value) -> None:
        self._row, self._place = row, length(row) - 1

    def __next__(self) -> Value:
        row, place = self._row, self._place
        if place < 0 or place >= length(row):
            self._place = -1
            raise StopIteration
        self._place = place - 1
        return item(row, place)


class Watchful(Iterator):
    """`Watchful` is a fail-fast iterator over a deque, set or dict.

    It hands the game to CPython if the container gains or loses an item meanwhile.
    """

    def __init__(self, holder: Value, inner: Value) -> None:
        self._holder, self._inner, self._changes = holder, inner, holder._changes

    def __next__(self) -> Value:
        if self._changes != self._holder._changes:
            defer("a deque, set or dict is changed inside a loop over it")
        return next(self._inner)


@stands_for(slice, "ranks[slice(1, None)]")
class Slice:
    def __init__(self, start: Value, stop: Value, step: Value = None) -> None:
        self.start, self.stop, self.step = start, stop, step


def slice_indices(size: int, part: Value) -> tuple[int, int, int]:
    """Returns where a slice of `size` items starts, its step, and how many items it has."""
    step = 1 if part.step is None else whole(part.step)
    if step == 0:
        raise ValueError
    lowest, highest = (0, size) if step > 0 else (-1, size - 1)
    start = clamp_index(part.start, size, lowest, highest, lowest if step > 0 else highest)
    stop = clamp_index(part.stop, size, lowest, highest, highest if step > 0 else lowest)
    return start, step, steps_between(start, stop, step)


def clamp_index(index: Value, size: int, lowest: int, highest: int, default: int) -> int:
    """Returns a slice's bound, counted from the end if negative, and kept within limits."""
    if index is None:
        return default
    index = whole(index)
    return int(max(index + size, lowest) if index < 0 else min(index, highest))


def steps_between(start: int, stop: int, step: int) -> int:
    """Returns the length of `range(start, stop, step)`."""
    if step == 1:
        return max(stop - start, 0)
    return max((stop - start + step - (1 if step > 0 else -1)) // step, 0)


def checked_index(size: int, index: Value) -> int:
    """Returns an index from 0 up for one that may be negative, or raises `IndexError`."""
    place = whole(index)
    if place >= 0 and place < size:
        return place
    if place >= 0 or place < -size:
        raise IndexError
    return place + size


def add_all(row: Value, items: Value) -> Value:
    """Appends every item to `row`, and returns `row`."""
    if isinstance(items, (list, tuple)):
        _add_row(row, items)
    else:
        for one in items:
            append(row, one)
    return row


@with_role(Role.WALKS)
def _add_row(row: Value, items: Value) -> None:
    place, size = 0, length(items)  # The size is read now, since `items` may be `row` itself.
    while place < size:
        append(row, item(items, place))
        place += 1


def first_difference(left: Value, right: Value) -> int:
    """Returns the first index at which two sequences differ, or else the shorter one's length."""
    place = 0
    while place < length(left) and place < length(right):
        if not item(left, place) == item(right, place):
            break
        place += 1
    return place


def _ordered(left: Value, right: Value, test: Value, place: int = 0) -> Value:
    if is_fixed(left) and is_fixed(right):
        if place == length(left) or place == length(right):
            return test(length(left), length(right))
        if item(left, place) == item(right, place):
            return _ordered(left, right, test, place + 1)
    else:
        place = first_difference(left, right)
        if place == length(left) or place == length(right):
            return test(length(left), length(right))
    return test(item(left, place), item(right, place))


def _all_equal(left: Value, right: Value, place: int = 0) -> bool:
    if place == length(left):
        return True
    return bool(item(left, place) == item(right, place)) and _all_equal(left, right, place + 1)


class Row:
    """`Row` has the methods that lists, tuples and deques share.

    Each can be compared and joined only with its own class, which is `_real_class`.
    """

    _real_class: type

    def __len__(self) -> int:
        return length(self)

    def __iter__(self) -> Value:
        return Forwards(self)

    def __reversed__(self) -> Value:
        return Backwards(self)

    def __getitem__(self, index: Value) -> Value:
        if not isinstance(index, slice):
            return item(self, checked_index(length(self), index))
        if isinstance(self, deque):
            raise TypeError
        place, step, count = slice_indices(length(self), index)
        part = new(self._real_class)
        while length(part) < count:
            append(part, item(self, place))
            place += step
        return part

    def __contains__(self, wanted: Value) -> bool:
        if is_constant(self) and isinstance(wanted, (int, str)):
            return lookup(self, wanted) >= 0
        return self._holds_equal(wanted) if is_plain(wanted) else self._find(wanted, 0) >= 0

    @with_role(Role.SEARCHES)
    def _holds_equal(self, wanted: Value) -> bool:
        return self._find(wanted, 0) >= 0

    @with_role(Role.HELPS)
    def _find(self, wanted: Value, place: int) -> int:
        while place < length(self):
            if item(self, place) == wanted:
                return place
            place += 1
        return -1

    @example("ranks.index(c.rank), (n, 1, n).index(n, 1), line.index(n)")
    @with_role(Role.HELPS)
    def index(self, wanted: Value, start: int = 0) -> int:
        place = self._find(wanted, max(start + length(self), 0) if start < 0 else start)
        if place < 0:
            raise ValueError
        return place

    @example("ranks.count(n), (n, 1).count(1), line.count(2)")
    def count(self, wanted: Value) -> int:
        found = 0
        for one in Forwards(self):
            found += bool(one == wanted)
        return found

    def __eq__(self, other: Value) -> Value:
        if not isinstance(other, self._real_class):
            return NotImplemented
        if length(self) != length(other):
            return False
        if is_fixed(self) and is_fixed(other):
            return _all_equal(self, other)
        return first_difference(self, other) == length(self)

    def _compare(self, other: Value, test: Value) -> Value:
        return (
            _ordered(self, other, test) if isinstance(other, self._real_class) else NotImplemented
        )

    def __lt__(self, other: Value) -> Value:
        return self._compare(other, lambda left, right: left < right)

    def __le__(self, other: Value) -> Value:
        return self._compare(other, lambda left, right: left <= right)

    def __gt__(self, other: Value) -> Value:
        return self._compare(other, lambda left, right: left > right)

    def __ge__(self, other: Value) -> Value:
        return self._compare(other, lambda left, right: left >= right)


class Joinable(Row):
    def __add__(self, other: Value) -> Value:
        if not isinstance(other, self._real_class):
            return NotImplemented
        return add_all(add_all(new(self._real_class), self), other)

    def __mul__(self, times: Value) -> Value:
        if not isinstance(times, int):
            return NotImplemented
        made = new(self._real_class)
        while times > 0 and length(self):
            add_all(made, self)
            times -= 1
        return made

    __rmul__ = __mul__


@stands_for(tuple, "tuple(ranks) + (1, word) * 2, (n, word) < (2, 'B'), (a, n)[n % 2]")
class Tuple(Joinable):
    _real_class = tuple

    def __new__(cls, items: Value = ()) -> Value:
        if is_fixed(items):
            return make_tuple(cls, *items)
        return add_all(new(cls), items)


@stands_for(list, "list(line) + [0] * n, ranks[::-1], ranks[1:] < ranks[:-1]")
class List(Joinable):
    _real_class = list

    def __init__(self, items: Value = ()) -> None:
        add_all(self, items)

    def __setitem__(self, index: Value, value: Value) -> None:
        if not isinstance(index, slice):
            set_item(self, checked_index(length(self), index), value)
            return
        items = list(value)
        place, step, count = slice_indices(length(self), index)
        if step == 1:
            self._delete_slice(place, 1, count)
        elif count != length(items):
            raise ValueError
        for one in items:
            if step == 1:
                insert(self, place, one)
            else:
                set_item(self, place, one)
            place += step

    def __delitem__(self, index: Value) -> None:
        if isinstance(index, slice):
            self._delete_slice(*slice_indices(length(self), index))
        else:
            remove(self, checked_index(length(self), index))

    def _delete_slice(self, first: int, step: int, count: int) -> None:
        """Deletes a slice."""
        if count == 0:
            return
        if step < 0:
            first, step = first + (count - 1) * step, -step
        kept = place = deleted = first
        while place < length(self):
            if count and place == deleted:
                deleted, count = deleted + step, count - 1
            else:
                set_item(self, kept, item(self, place))
                kept += 1
            place += 1
        shorten(self, kept)

    def __iadd__(self, items: Value) -> Value:
        return add_all(self, items)

    def __imul__(self, times: Value) -> Value:
        self[:] = self * times
        return self

    @example("ranks.append(None), ranks")
    def append(self, value: Value) -> None:
        append(self, value)

    @example("ranks.extend(ranks), ranks.extend(r for r in line), ranks")
    def extend(self, items: Value) -> None:
        add_all(self, items)

    @example("ranks.insert(n - 3, 9), ranks")
    def insert(self, index: Value, value: Value) -> None:
        size = length(self)
        insert(self, clamp_index(whole(index), size, 0, size, 0), value)

    @example("ranks.pop(), ranks.pop(n % 2), ranks")
    def pop(self, index: Value = -1) -> Value:
        place = checked_index(length(self), index)
        value = item(self, place)
        if is_constant(index) and index == -1:
            shorten(self, place)
        else:
            remove(self, place)
        return value

    @example("hand.remove(b), hand")
    def remove(self, value: Value) -> None:
        if is_plain(value):
            self._remove_equal(value)
        else:  # It may equal items that differ from each other, so their order matters.
            remove(self, self.index(value))

    @with_role(Role.SEARCHES)
    def _remove_equal(self, value: Value) -> None:
        remove(self, self.index(value))

    @example("ranks.clear(), ranks")
    def clear(self) -> None:
        shorten(self, 0)

    @example("hand.copy() is hand")
    def copy(self) -> Value:
        return add_all(new(list), self)

    @example("hand.reverse(), hand")
    def reverse(self) -> None:
        reverse_row(self)

    @example("ranks.sort(key=ranks.count), hand.sort(key=lambda x: x.rank, reverse=True), hand")
    def sort(self, *, key: Value = None, reverse: Value = False) -> None:
        try:
            if key is None:
                sort_unkeyed(self, reverse)
            else:
                _sort_by_key(self, key, reverse)
        except Exception:  # Only CPython knows in what order this leaves the list.
            defer("a sort that failed half way")


def _sort_by_key(row: Value, key: Value, reverse: Value) -> None:
    items = row.copy()
    shorten(row, 0)  # As in CPython, the list looks empty to the key function.
    in_order = sorted_by_key(items, key, reverse)
    if length(row):
        raise ValueError
    add_all(row, in_order)


def reverse_row(row: Value) -> None:
    """Reverses an object's items in place."""
    low, high = 0, length(row) - 1
    while low < high:
        first, last = item(row, low), item(row, high)
        set_item(row, low, last)
        set_item(row, high, first)
        low, high = low + 1, high - 1
