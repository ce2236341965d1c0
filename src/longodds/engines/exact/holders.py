"""Sets and dicts that can hold masks, by searching with `==`, and constants that cannot change.

Whatever they lack raises AttributeError or TypeError, and the rule is then counted by replay.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from enum import IntEnum
from fractions import Fraction
from types import MappingProxyType
from typing import Any, NoReturn

from longodds.engines.exact.symmetry import LookedCloser, Symmetry

_MOST_SEARCHED = 64  # a larger constant stays hashed, which unmasks whatever is looked up in it


class Unmergeable(Exception):
    """What the rule did that states cannot capture, and optionally what to do instead."""


def _refuse_change(*_: object) -> NoReturn:
    raise Unmergeable("a constant from outside the rule is changed", "change a copy of it")


class ConstantList(list[Any]):
    append = extend = insert = pop = remove = clear = sort = reverse = _refuse_change  # type: ignore[assignment]
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse_change


class Set:
    def __init__(self, items: Iterable[Any] = ()) -> None:
        self.members: list[Any] = []
        self.update(items)

    def add(self, item: Any) -> None:
        if item not in self.members:
            self.members.append(item)

    def update(self, items: Iterable[Any]) -> None:
        for item in any_order(items):
            self.add(item)

    def remove(self, item: Any) -> None:
        if item not in self.members:
            raise KeyError("not in the set")
        self.members.remove(item)

    def discard(self, item: Any) -> None:
        if item in self.members:
            self.members.remove(item)

    def clear(self) -> None:
        self.members.clear()

    def copy(self) -> Set:
        return Set(self)

    def union(self, other: Iterable[Any]) -> Set:
        return Set([*self.members, *any_order(other)])

    def intersection(self, other: Iterable[Any]) -> Set:
        return Set(item for item in any_order(other) if item in self)

    def difference(self, other: Iterable[Any]) -> Set:
        others = any_order(other)
        return Set(item for item in self.members if item not in others)

    def issubset(self, other: Iterable[Any]) -> bool:
        return not self.difference(other)

    def isdisjoint(self, other: Iterable[Any]) -> bool:
        return not self.intersection(other)

    def _become(self, other: Set) -> Set:
        self.members[:] = other.members
        return self

    __le__ = issubset

    def __or__(self, other: Iterable[Any]) -> Set:
        return self.union(other)

    def __and__(self, other: Iterable[Any]) -> Set:
        return self.intersection(other)

    def __sub__(self, other: Iterable[Any]) -> Set:
        return self.difference(other)

    def __ior__(self, other: Iterable[Any]) -> Set:
        return self._become(self | other)

    def __iand__(self, other: Iterable[Any]) -> Set:
        return self._become(self & other)

    def __isub__(self, other: Iterable[Any]) -> Set:
        return self._become(self - other)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Set | frozenset) and len(self) == len(other) and self <= other

    def __contains__(self, item: Any) -> bool:
        return item in self.members

    def __len__(self) -> int:
        return len(self.members)

    def __iter__(self, *_: object) -> NoReturn:
        raise Unmergeable("the order of a set matters", "use sorted(...) of it")

    __repr__ = __iter__


class Dict:
    """`missing` makes the value of an absent key, as in defaultdict."""

    def __init__(self, symmetry: Symmetry, source: Any = (), missing: Any = None) -> None:
        self.symmetry, self.missing = symmetry, missing
        self.names: list[Any] = []
        self.held: list[Any] = []
        if isinstance(source, Dict):
            source = zip(source.names, source.held, strict=True)
        for key, value in source.items() if isinstance(source, MappingProxyType) else source:
            self[key] = value

    def __getitem__(self, key: Any) -> Any:
        if key not in self.names:
            if self.missing is None:
                raise KeyError("not in the dict")
            self[key] = self.missing()
        return self.held[self.names.index(key)]

    def __setitem__(self, key: Any, value: Any) -> None:
        if key in self.names:
            self.held[self.names.index(key)] = value
        else:
            self.names.append(key)
            self.held.append(value)

    def get(self, key: Any, default: Any = None) -> Any:
        return self[key] if key in self.names else default

    def setdefault(self, key: Any, default: Any = None) -> Any:
        self[key] = self.get(key, default)
        return self[key]

    def pop(self, key: Any, *default: Any) -> Any:
        if key not in self.names:
            if default:
                return default[0]
            raise KeyError("not in the dict")
        place = self.names.index(key)
        del self.names[place]
        return self.held.pop(place)

    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    def clear(self) -> None:
        self.names.clear()
        self.held.clear()

    def copy(self) -> Dict:
        return type(self)(self.symmetry, self, self.missing)

    def keys(self) -> Dict:
        return self

    def __contains__(self, key: Any) -> bool:
        return key in self.names

    def __len__(self) -> int:
        return len(self.names)

    def __iter__(self) -> Iterator[Any]:
        if not self.symmetry.ordered:
            raise LookedCloser(replace(self.symmetry, ordered=True))
        return iter(self.names)

    def __eq__(self, *_: object) -> NoReturn:
        raise Unmergeable("a dict is compared or printed")

    __repr__ = __eq__


class Counts(Dict):
    """`collections.Counter`."""

    def __init__(self, symmetry: Symmetry, source: Any = (), missing: Any = None) -> None:
        copied = isinstance(source, Dict | MappingProxyType)
        super().__init__(symmetry, source if copied else ())
        for item in () if copied else source:
            self[item] += 1

    def __getitem__(self, key: Any) -> Any:
        return super().__getitem__(key) if key in self.names else 0

    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    def update(self, items: list[Any] | tuple[Any, ...]) -> None:
        for item in items[:]:
            self[item] += 1

    def most_common(self, count: int | None = None) -> list[tuple[Any, Any]]:
        return sorted(zip(self, self.held, strict=True), key=lambda entry: -entry[1])[:count]


def any_order(items: Any) -> list[Any]:
    return list(
        items.members
        if isinstance(items, Set)
        else items.names
        if isinstance(items, Dict)
        else items
    )


def guarded(constant: Any, symmetry: Symmetry) -> Any:
    """A constant in a form that masks can be looked up in and that the rule cannot change."""
    kind = type(constant)
    if kind in (int, bool, str, float, Fraction, range, type(None)):
        return constant
    if isinstance(constant, IntEnum):
        return int(constant)
    if kind in (tuple, list):
        return (tuple if kind is tuple else ConstantList)(
            guarded(item, symmetry) for item in constant
        )
    if kind in (set, frozenset):
        members = Set()
        members.members = ConstantList(guarded(item, symmetry) for item in constant)
        return members
    if kind is dict:
        entries = {key: guarded(value, symmetry) for key, value in constant.items()}
        if len(entries) > _MOST_SEARCHED:
            return MappingProxyType(entries)
        table = Dict(symmetry)
        table.names, table.held = guarded(list(entries), symmetry), ConstantList(entries.values())
        return table
    raise Unmergeable(f"a constant {kind.__name__} is used")
