"""Implements enums, and the builtins that inspect a value or reduce many values to one."""

import enum
import math
import sys

from longodds.compiler.library.ordering import sort_unkeyed, sorted_by_key
from longodds.compiler.library.primitives import (
    class_of,
    get_attribute,
    host,
    is_instance,
    length,
    note_print,
    set_attribute,
    unsupported,
    whole,
)
from longodds.compiler.library.protocols import any_order, attribute_named
from longodds.compiler.library.registry import Role, Value, defines, stands_for, with_role

_ABSENT = object()
# CPython carries the rounding error of a sum of floats from 3.12, and of integers in it from 3.14.
_CARRIES_FLOATS, _CARRIES_ALL = sys.version_info >= (3, 12), sys.version_info >= (3, 14)


@defines(len, "len(hand), len(word), len(tally)")
def len_(items: Value, /) -> int:
    return whole(items.__len__())


@defines(bool, "bool(ranks[n:]), bool(n - 1), bool(word[n:]), bool(n / 2 - 1)")
def bool_(value: Value = False, /) -> bool:
    return True if value else False


defines(isinstance, "isinstance(n, int), isinstance(n > 1 or a, (bool, str))")(is_instance)
defines(type, "type(n) is int, type(hand) == tuple")(class_of)


@defines(getattr, "getattr(a, 'rank' if n > 1 else 'suit'), getattr(a, 'cost', 0)")
def getattr_(owner: Value, name: str, default: Value = _ABSENT, /) -> Value:
    if default is _ABSENT:
        return attribute_named(owner, name)
    try:
        return attribute_named(owner, name)
    except AttributeError:
        return default


@defines(hasattr, "hasattr(a, 'rank'), hasattr(n, 'rank')")
def hasattr_(owner: Value, name: str, /) -> bool:
    try:
        get_attribute(owner, name)
    except AttributeError:
        return False
    return True


@defines(setattr, "setattr(box := SimpleNamespace(), 'n', n), box.n")
def setattr_(owner: Value, name: str, value: Value, /) -> None:
    set_attribute(owner, name, value)


@defines(print, "print(hand, sep='')")
def print_(
    *values: Value, sep: Value = "", end: Value = "", file: Value = None, flush: Value = False
) -> None:
    if not (file is None or file is sys.stdout or file is sys.stderr):
        unsupported("print writes to a file", "return what you want to know")
    note_print()


@defines(sum, "sum(ranks), sum(r / 10 for r in ranks), sum([ranks, ranks], []), sum(seen)")
def sum_(items: Value, /, start: Value = 0) -> Value:
    if isinstance(start, str):
        raise TypeError
    total, error = start, 0.0
    for term in any_order(items) if isinstance(start, int) else items:
        carries = _CARRIES_FLOATS and type(total) is float
        if carries and (type(term) is float or (_CARRIES_ALL and isinstance(term, int))):
            error += _rounding_error(total, float(term))
        total = total + term
    if _CARRIES_FLOATS and type(total) is float and error:
        return total + error
    return total


def _rounding_error(total: float, term: float) -> float:
    rounded = total + term
    if math.isinf(rounded):
        return 0.0
    return (total - rounded) + term if abs(total) >= abs(term) else (term - rounded) + total


@defines(any, "any(x.red for x in hand), any(r > 2 for r in seen)")
def any_(items: Value, /) -> bool:
    for value in any_order(items):
        if value:
            return True
    return False


@defines(all, "all(x.red for x in hand), all(tally.values())")
def all_(items: Value, /) -> bool:
    for value in any_order(items):
        if not value:
            return False
    return True


@defines(
    min, "min(ranks), min(n, 2.5), min(hand, key=lambda x: x.suit), min(ranks[n:], default=None)"
)
def min_(*args: Value, key: Value = None, default: Value = _ABSENT) -> Value:
    return _extreme(args, key, default, False)


@defines(max, "max(seen), max(n, 2, 1), max(tally, key=tally.get), max(seen, key=ranks.count)")
def max_(*args: Value, key: Value = None, default: Value = _ABSENT) -> Value:
    return _extreme(args, key, default, True)


def _extreme(args: Value, key: Value, default: Value, largest: bool) -> Value:
    if length(args) == 2 and key is None:
        first, second = args[0], args[1]
        return second if (second > first if largest else second < first) else first
    items = args[0] if length(args) == 1 else args
    if key is None:
        return _best_of(items, default, largest)
    iterator = iter(items)
    try:
        best = next(iterator)
    except StopIteration:
        if default is _ABSENT:
            raise ValueError from None
        return default
    best_mark = key(best)
    for value in iterator:
        mark = key(value)
        if mark > best_mark if largest else mark < best_mark:
            best, best_mark = value, mark
    return best


@with_role(Role.KEEPS_BEST)
def _best_of(items: Value, default: Value, largest: bool) -> Value:
    best = _ABSENT
    for value in any_order(items):
        if best is _ABSENT or (value > best if largest else value < best):
            best = value
    if best is not _ABSENT:
        return best
    if default is _ABSENT:
        raise ValueError
    return default


@defines(
    sorted,
    "sorted(seen), sorted(hand, key=lambda x: (-x.rank, x.name)), sorted(word, reverse=True)",
)
def sorted_(items: Value, /, *, key: Value = None, reverse: Value = False) -> Value:
    if key is not None:
        return sorted_by_key(list(items), key, reverse)
    row = list(any_order(items))
    sort_unkeyed(row, reverse)
    return row


@stands_for(enum.Enum)
class Member:
    @staticmethod
    def lay_out(member: enum.Enum) -> Value:
        texts = {"_str": str(member), "_repr": repr(member), "_format": format(member)}
        own = {name: value for name, value in vars(member).items() if not name.startswith("_")}
        return {"name": member.name, "value": member.value, **texts, **own}, ()


@stands_for(enum.EnumType, "list(Colour), Colour(n % 2), Colour['RED'].value, len(Colour)")
class Enumeration:
    def __iter__(self) -> Value:
        return iter(_members(self))

    def __reversed__(self) -> Value:
        return reversed(_members(self))

    def __len__(self) -> int:
        return len(_members(self))

    def __getitem__(self, name: str) -> Value:
        return host(_by_name, dict, self)[name]

    def __call__(self, value: Value) -> Value:
        for member in _members(self):
            if member is value or member.value == value:
                return member
        if host(_is_lenient, bool, self):
            unsupported("an enum makes members as they are asked for", "list every member")
        raise ValueError


def _members(members: Value) -> Value:
    return host(list, list, members)


def _by_name(members: type[enum.Enum]) -> dict[str, enum.Enum]:
    return dict(members.__members__)


def _is_lenient(members: type[enum.Enum]) -> bool:
    return any("_missing_" in vars(base) for base in members.__mro__ if base is not enum.Enum)
