"""Implements dicts and their subclasses, as short lists of entries that are searched with `==`."""

from collections import Counter, OrderedDict, defaultdict

from longodds.compiler.library.primitives import (
    append,
    as_bag,
    has_method,
    holds_plain,
    insert,
    is_constant,
    is_hashable,
    item,
    keyword_names,
    length,
    lookup,
    read_order,
    remove,
    shorten,
    walk_in_order,
)
from longodds.compiler.library.registry import Role, Value, example, stands_for, with_role
from longodds.compiler.library.sequences import Backwards, Forwards, Iterator, Layout, Watchful
from longodds.compiler.library.sets import Entry, UnorderedIterator

_ABSENT = object()


class Parts(Iterator):
    """`Parts` iterates over the key, the value or both of each entry."""

    def __init__(self, entries: Value, part: str) -> None:
        self._entries, self._part = entries, part

    def __next__(self) -> Value:
        entry = next(self._entries)
        if self._part == "both":
            return entry.key, entry.value
        return entry.key if self._part == "key" else entry.value


class DictView:
    _part: str

    def __init__(self, table: Value) -> None:
        self._table = table

    def __len__(self) -> int:
        return length(self._table)

    def __iter__(self) -> Value:
        walk_in_order(self._table)
        return Parts(Watchful(self._table, Forwards(self._table)), self._part)

    def __reversed__(self) -> Value:
        read_order(self._table)
        return Parts(Watchful(self._table, Backwards(self._table)), self._part)

    def _any_order(self, checked_later: bool = False) -> Value:
        plain_keys = self._part == "value" or holds_plain(self._table, "key")
        plain_values = self._part == "key" or holds_plain(self._table, "value")
        if checked_later or (plain_keys and plain_values):
            return Parts(UnorderedIterator(self._table), self._part)
        return self.__iter__()

    def __contains__(self, wanted: Value) -> bool:
        for one in Parts(Forwards(self._table), self._part):
            if one == wanted:
                return True
        return False


_EMPTY: dict[Value, Value] = {}
_Keys, _Values, _Items = type(_EMPTY.keys()), type(_EMPTY.values()), type(_EMPTY.items())


@stands_for(_Keys)
class Keys(DictView):
    _part = "key"


@stands_for(_Values)
class Values(DictView):
    _part = "value"


@stands_for(_Items)
class Items(DictView):
    _part = "both"


def _view(cls: Value, table: Value) -> Value:
    return cls(table)


@stands_for(dict, "dict(zip(hand, ranks)), dict(tally) == {n: 1}, {**tally, 1: None}")
class Dict:
    def __init__(self, source: Value = (), /, **named: Value) -> None:
        self._changes = 0
        as_bag(self)
        self._put_all(source)
        if keyword_names(named):
            self._put_all(named.items())

    @staticmethod
    def lay_out(constant: dict[object, object]) -> Layout:
        return {"_changes": 0}, [Entry(*pair) for pair in constant.items()]

    def __len__(self) -> int:
        return length(self)

    def __iter__(self) -> Value:
        return self.keys().__iter__()

    def __reversed__(self) -> Value:
        return self.keys().__reversed__()

    def _any_order(self, checked_later: bool = False) -> Value:
        return self.keys()._any_order(checked_later)

    def _find(self, key: Value) -> int:
        if not is_hashable(key):
            raise TypeError
        if is_constant(self) and isinstance(key, (int, str)):
            return lookup(self, key)
        place = 0
        while place < length(self):
            if item(self, place).key == key:
                return place
            place += 1
        return -1

    def __contains__(self, key: Value) -> bool:
        return self._find(key) >= 0

    def __getitem__(self, key: Value) -> Value:
        place = self._find(key)
        if place >= 0:
            return item(self, place).value
        if has_method(self, "__missing__"):
            return self.__missing__(key)  # type: ignore[attr-defined]
        raise KeyError

    def __setitem__(self, key: Value, value: Value) -> None:
        place = self._find(key)
        if place >= 0:
            item(self, place).value = value
        else:
            self._append(key, value)

    def _append(self, key: Value, value: Value) -> Value:
        append(self, Entry(key, value))
        self._changes += 1
        return value

    def _take(self, place: int) -> Value:
        entry = item(self, place)
        remove(self, place)
        self._changes += 1
        return entry

    def __delitem__(self, key: Value) -> None:
        self.pop(key)

    def _put_all(self, source: Value) -> None:
        for key, value in source.items() if isinstance(source, dict) else source:
            self[key] = value

    def __eq__(self, other: Value) -> Value:
        if not isinstance(other, dict):
            return NotImplemented
        if length(self) != length(other):
            return False
        for entry in Forwards(self):
            if not other.get(entry.key, _ABSENT) == entry.value:
                return False
        return True

    def __or__(self, other: Value) -> Value:
        return self.copy().__ior__(other) if isinstance(other, dict) else NotImplemented

    def __ror__(self, other: Value) -> Value:
        return NotImplemented  # A dict on the left would have used its own `__or__`.

    def __ior__(self, other: Value) -> Value:
        self._put_all(other)
        return self

    @example("tally.get(2), tally.get(1, 'none')")
    def get(self, key: Value, default: Value = None, /) -> Value:
        place = self._find(key)
        return item(self, place).value if place >= 0 else default

    @example("tally.setdefault(2, 7), tally")
    def setdefault(self, key: Value, default: Value = None, /) -> Value:
        place = self._find(key)
        return item(self, place).value if place >= 0 else self._append(key, default)

    @example("tally.pop(n), tally.pop(2, None), tally")
    def pop(self, key: Value, default: Value = _ABSENT, /) -> Value:
        place = self._find(key)
        if place >= 0:
            return self._take(place).value
        if default is _ABSENT:
            raise KeyError
        return default

    @example("tally.popitem(), tally")
    def popitem(self) -> Value:
        if length(self) == 0:
            raise KeyError
        read_order(self)
        entry = self._take(length(self) - 1)
        return entry.key, entry.value

    @example("tally.update({2: 0}), tally.update([(9, n)]), tally")
    def update(self, source: Value = (), /, **named: Value) -> None:
        self._put_all(source)
        if keyword_names(named):
            self._put_all(named.items())

    @example("tally.clear(), tally")
    def clear(self) -> None:
        shorten(self, 0)
        self._changes += 1

    @example("tally.copy() | {1: 0}")
    def copy(self) -> Value:
        return dict(self)

    @classmethod
    @example("dict.fromkeys(ranks, 0)")
    def fromkeys(cls, keys: Value, value: Value = None, /) -> Value:
        made = cls()
        for key in keys:
            made[key] = value
        return made

    @example("list(tally.keys()), 2 in tally.keys()")
    def keys(self) -> Value:
        return _view(_Keys, self)

    @example("sorted(tally.values()), 2 in tally.values()")
    def values(self) -> Value:
        return _view(_Values, self)

    @example("list(reversed(tally.items()))")
    def items(self) -> Value:
        return _view(_Items, self)


@stands_for(OrderedDict, "list(OrderedDict(tally))")
class Ordered(Dict):
    """`OrderedDict` overrides the methods of `dict`, so those that we share are named again."""

    __init__, __iter__, __setitem__ = Dict.__init__, Dict.__iter__, Dict.__setitem__
    keys, values, items = Dict.keys, Dict.values, Dict.items
    __delitem__, __reversed__, clear = Dict.__delitem__, Dict.__reversed__, Dict.clear
    pop, setdefault, update, __ror__ = Dict.pop, Dict.setdefault, Dict.update, Dict.__ror__

    @example("(kept := OrderedDict(tally)).popitem(last=n > 1), list(kept)")
    def popitem(self, last: Value = True) -> Value:
        if length(self) == 0:
            raise KeyError
        read_order(self)
        entry = self._take(length(self) - 1 if last else 0)
        return entry.key, entry.value

    @example("(kept := OrderedDict(tally)).move_to_end(n, last=n > 1), list(kept)")
    def move_to_end(self, key: Value, last: Value = True) -> None:
        place = self._find(key)
        if place < 0:
            raise KeyError
        if place != (length(self) - 1 if last else 0):
            entry = self._take(place)
            insert(self, length(self) if last else 0, entry)


@stands_for(defaultdict, "defaultdict(list)[n], defaultdict(lambda: n, tally)[2]")
class DefaultDict(Dict):
    __ror__ = Dict.__ror__

    def __init__(self, factory: Value = None, source: Value = (), /) -> None:
        self._changes, self.default_factory = 0, factory
        as_bag(self)
        self._put_all(source)

    @staticmethod
    def lay_out(constant: Value) -> Layout:
        fields, entries = Dict.lay_out(constant)
        return fields | {"default_factory": constant.default_factory}, entries

    def __missing__(self, key: Value) -> Value:
        if self.default_factory is None:
            raise KeyError
        value = self[key] = self.default_factory()
        return value

    def copy(self) -> Value:
        return defaultdict(self.default_factory, self)


@stands_for(Counter, "counts[9], +counts + counts - Counter([1]), counts & Counter([2]) | -counts")
class Counts(Dict):
    def __init__(self, source: Value = (), /, **named: Value) -> None:
        self._changes = 0
        as_bag(self)
        self._count(source, 1)
        self._count_named(named)

    def __missing__(self, key: Value) -> int:
        return 0

    def __delitem__(self, key: Value) -> None:
        self.pop(key, None)

    def _count(self, source: Value, sign: int) -> None:
        if isinstance(source, dict):
            for key, count in source.items():
                self._add(key, count * sign)
        elif source is not None:
            for key in source:
                self._add(key, sign)

    def _count_named(self, named: Value) -> None:
        if keyword_names(named):
            self._count(dict(named.items()), 1)

    @with_role(Role.GATHERS)
    def _add(self, key: Value, count: Value) -> None:
        place = self._find(key)
        if place >= 0:
            item(self, place).value += count
        else:
            self._append(key, count)

    @example("counts.update({n: 2}), counts.update(ranks), counts")
    def update(self, source: Value = (), /, **named: Value) -> None:
        self._count(source, 1)
        self._count_named(named)

    @example("counts.subtract([1, 1]), counts")
    def subtract(self, source: Value = (), /) -> None:
        self._count(source, -1)

    @example("counts.most_common(), counts.most_common(1)")
    def most_common(self, n: Value = None) -> Value:
        pairs = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return pairs if n is None else pairs[: max(n, 0)]

    @example("counts.total()")
    def total(self) -> Value:
        return sum(self.values())

    @example("list(counts.elements())")
    def elements(self) -> Value:
        return (key for key, count in self.items() for _ in range(count))

    @example("counts.copy()[9]")
    def copy(self) -> Value:
        return Counter(self)

    def _combined(self, other: Value, combine: Value) -> Value:
        if not isinstance(other, Counter):
            return NotImplemented
        made: Value = Counter()
        for key in list(self) + [key for key in other if key not in self]:
            count = combine(self[key], other[key])
            if count > 0:
                made._add(key, count)
        return made

    def __add__(self, other: Value) -> Value:
        return self._combined(other, lambda ours, theirs: ours + theirs)

    def __sub__(self, other: Value) -> Value:
        return self._combined(other, lambda ours, theirs: ours - theirs)

    def __or__(self, other: Value) -> Value:
        return self._combined(other, max)

    def __and__(self, other: Value) -> Value:
        return self._combined(other, min)

    def __pos__(self) -> Value:
        return self + Counter()

    def __neg__(self: Value) -> Value:
        return Counter() - self

    def _shifted(self, other: Value, sign: int) -> Value:
        self._count(other, sign)
        for key in [key for key, count in self.items() if not count > 0]:
            del self[key]
        return self

    def __iadd__(self, other: Value) -> Value:
        return self._shifted(other, 1)

    def __isub__(self, other: Value) -> Value:
        return self._shifted(other, -1)

    def __le__(self, other: Value) -> Value:
        if not isinstance(other, Counter):
            return NotImplemented
        ours_fit = all(entry.value <= other[entry.key] for entry in Forwards(self))
        return ours_fit and all(self[entry.key] <= entry.value for entry in Forwards(other))

    def __ge__(self, other: Value) -> Value:
        return other <= self if isinstance(other, Counter) else NotImplemented

    def __eq__(self, other: Value) -> Value:
        if isinstance(other, Counter):
            return self <= other and other <= self
        return dict(self) == other if isinstance(other, dict) else NotImplemented
