"""Writes LLVM IR for the operators, builtins and array operations that kernels use.

Each function here takes the `Code` to write into, and then the values that its Python twin takes.
"""

import math
import operator
import struct
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial, reduce
from typing import Any

from longodds.compiler.ir.ops import Operator
from longodds.compiler.kernels import language
from longodds.compiler.kernels.values import (
    ArrayValue,
    ItemType,
    KernelError,
    Number,
    Value,
    as_word,
    from_words,
    numbers_in,
    widest,
)
from longodds.compiler.library import primitives, protocols
from longodds.compiler.llvm.builder import Code, Word

_OPERATORS: dict[Operator, Callable[[Word, Word], Word]] = {
    Operator.RSHIFT: Word.signed_shift,
    Operator.EQ: Word.equals,
    Operator.NE: Word.differs,
}
_ON_FLOATS = {"+", "-", "*", "/", "==", "!=", "<", "<=", ">", ">="}


def binary(code: Code, which: Operator, left: Value, right: Value) -> Value:
    """Applies an operator. If both operands are constants, so is the result."""
    apply = getattr(operator, f"__{which.name.lower()}__")
    if not isinstance(left, Number) and not isinstance(right, Number):
        return apply(left, right)
    kind = "double" if which is Operator.TRUEDIV else widest([left, right])
    is_division = which in (Operator.FLOORDIV, Operator.MOD)
    if (kind == "double" and which.value not in _ON_FLOATS) or (is_division and kind != "i64"):
        raise KernelError(f"{which.value} cannot be applied to {kind}")
    first, second = as_word(code, left, kind), as_word(code, right, kind)
    if not is_division:
        return Number.of(_OPERATORS.get(which, apply)(first, second))
    remainder = first.remainder(second)
    rounds_down = remainder.differs(0) & ((remainder ^ second) < 0)
    if which is Operator.MOD:
        return Number.of(remainder + rounds_down.pick(second, 0))
    return Number.of(first.quotient(second) - rounds_down.to("i64"))


def truth(code: Code, value: Value) -> Value:
    """Returns an integer that is 0 just when the value is false."""
    if isinstance(value, ArrayValue):
        return value.length
    if isinstance(value, Number):
        return value if value.kind == "i64" else binary(code, Operator.NE, value, 0)
    return bool(value)


def _extreme(beats: Operator, code: Code, *values: Value) -> Value:
    def better(best: Value, other: Value) -> Value:
        wins = binary(code, beats, other, best)
        if not isinstance(wins, Number):
            return other if wins else best
        arms = (as_word(code, one, widest([best, other])) for one in (other, best))
        return Number.of(wins.slot.value.differs(0).pick(*arms))

    return reduce(better, values)


def _negated(code: Code, number: Value) -> Value:
    return binary(code, Operator.MUL, number, -1)


def _abs(code: Code, number: Value) -> Value:
    return _extreme(Operator.GT, code, number, _negated(code, number))


def _int(code: Code, number: Value) -> Value:
    if widest([number]) != "double":
        return number
    return Number.of(as_word(code, number, "double").convert("fptosi", "i64"))


def _count_bits(name: str, code: Code, number: Value) -> Value:
    zero_is_defined = [] if name == "ctpop" else [code.constant(0, "i1")]
    return Number.of(code.intrinsic(f"{name}.i64", "i64", as_word(code, number), *zero_is_defined))


def _rarely(code: Code, condition: Value) -> Value:
    holds = binary(code, Operator.NE, truth(code, condition), 0)
    if isinstance(holds, Number):
        holds.is_rare = True
    return holds


def _contains(code: Code, items: tuple[Value, ...], item: Value) -> Value:
    tests = (binary(code, Operator.EQ, item, one) for one in items)
    return reduce(partial(binary, code, Operator.OR), tests, False)


# These work on arrays.


def item_type(array_type: object) -> ItemType:
    """Returns how the items of an array type such as `Int64s` lie in memory."""
    code = language.item_code(array_type)
    size = struct.calcsize(code)
    return ItemType("double" if code == "d" else f"i{8 * size}", size, code.islower())


def _array(code: Code, value: Value) -> ArrayValue:
    """Returns the array itself, or a table in memory for a tuple of constant numbers."""
    if isinstance(value, ArrayValue):
        return value
    if not isinstance(value, tuple) or not all(isinstance(one, int | float) for one in value):
        raise KernelError("only an array or a tuple of constants can be indexed by a variable")
    kind = "double" if any(isinstance(one, float) for one in value) else "i64"
    table = code.table([as_word(code, one, kind).name for one in value], kind)
    return ArrayValue(Number.of(table.start), len(value), ItemType(kind, 8))


def length(code: Code, items: Value) -> Value:
    """Returns the number of items in an array or a tuple."""
    return items.length if isinstance(items, ArrayValue) else len(items)


def get_item(code: Code, items: Value, place: Value) -> Value:
    """Returns an item or a slice of an array or a tuple."""
    if not isinstance(items, ArrayValue) and not isinstance(place, Number):
        return items[place]
    array = _array(code, items)
    if isinstance(place, slice):
        first = 0 if place.start is None else place.start
        stop = array.length if place.stop is None else place.stop
        start = Number.of(array.at(as_word(code, first)).start)
        return ArrayValue(start, binary(code, Operator.SUB, stop, first), array.item)
    if array.item.read_record:
        return array.item.read_record(array.at(as_word(code, place)))
    word = array.at(as_word(code, place))[0]
    if array.item.size < 8:
        word = word.convert("sext" if array.item.is_signed else "zext", "i64")
    return Number.of(word)


def _set_item(code: Code, array: ArrayValue, place: Value, value: Value) -> None:
    if isinstance(place, slice):
        size = as_word(code, value.length) * value.item.size
        code.copy(get_item(code, array, place).memory, value.memory, size)
    else:
        array.at(as_word(code, place))[0] = as_word(code, value, array.item.kind)


def _scratch(code: Code, array_type: object, count: int) -> ArrayValue:
    item = item_type(array_type)
    return ArrayValue(Number.of(code.stack(item.kind, max(count, 2)).start), count, item)


def _viewed(code: Code, array: ArrayValue, item: ItemType) -> ArrayValue:
    size = as_word(code, array.length) * array.item.size
    return ArrayValue(array.start, Number.of(size.unsigned_quotient(item.size)), item)


def _wide_integers(code: Code, array: ArrayValue, limbs: int) -> ArrayValue:
    return _viewed(code, array, ItemType(f"i{64 * limbs}", 8 * limbs))


def _clear(code: Code, array: ArrayValue) -> None:
    code.clear(array.memory, as_word(code, array.length) * array.item.size)


# These work on loops.


@dataclass(frozen=True, eq=False)
class _Range:
    start: Value
    stop: Value
    step: int = 1


@dataclass(frozen=True, eq=False)
class _Enumerated:
    items: Value


class Iteration:
    """An `Iteration` is the state of a `for` loop over a range, an array or a tuple."""

    def __init__(self, code: Code, source: Value) -> None:
        self._code, self._is_numbered = code, isinstance(source, _Enumerated)
        source = source.items if self._is_numbered else source
        self._items = None if isinstance(source, _Range | range) else _array(code, source)
        self._range = source if self._items is None else _Range(0, self._items.length)
        self._place = code.slot(as_word(code, self._range.start))

    def has_next(self) -> Number:
        place, stop = self._place.value, as_word(self._code, self._range.stop)
        return Number.of(place < stop if self._range.step > 0 else place > stop)

    def advance(self) -> Value:
        """Returns the next item, and moves past it."""
        place = Number.of(self._place.value)
        self._place.value += self._range.step
        if self._items is None:
            return place
        item = get_item(self._code, self._items, place)
        return (place, item) if self._is_numbered else item


def _unpack(code: Code, items: Value, wanted: int, is_starred: bool) -> Value:
    if is_starred or (not isinstance(items, ArrayValue) and len(items) != wanted):
        raise KernelError(f"a value cannot be unpacked into {wanted} names")
    return items


def _on_word(change: Callable[[Word], Word], kind: str = "i64") -> Callable[..., Value]:
    return lambda code, number: from_words(change(as_word(code, number, kind)))


def _wrap(code: Code, number: Value) -> Value:
    return Number.of(as_word(code, number)) if isinstance(number, Number) else language.wrap(number)


def is_constant(value: Value) -> bool:
    """Returns whether a value holds nothing that is only known at run time."""
    return not any(isinstance(one, Number) for one in numbers_in(value))


FUNCTIONS: dict[object, Callable[..., Any]] = {
    abs: _abs,
    bool: lambda code, value: binary(code, Operator.NE, truth(code, value), 0),
    enumerate: lambda code, items: _Enumerated(items),
    float: _on_word(lambda word: word, "double"),
    int: _int,
    len: length,
    max: partial(_extreme, Operator.GT),
    min: partial(_extreme, Operator.LT),
    range: lambda code, *ends: _Range(*ends) if ends[1:] else _Range(0, *ends),
    slice: lambda code, *ends: slice(*ends),
    math.sqrt: _on_word(lambda word: word.code.intrinsic("sqrt.f64", "double", word), "double"),
    language.WideIntegers: _wide_integers,
    language.clear: _clear,
    language.rarely: _rarely,
    language.scratch: _scratch,
    language.trailing_zeros: partial(_count_bits, "cttz"),
    language.unsigned: _on_word(lambda word: word.to("i128")),
    language.view: lambda code, array_type, array: _viewed(code, array, item_type(array_type)),
    language.wrap: _wrap,
    # The front end writes some of Python's syntax as calls of these.
    primitives.falsy: lambda code, value: value,
    primitives.item: get_item,
    primitives.make_tuple: lambda code, cls, *items: items,
    protocols.contains: _contains,
    protocols.unpack: _unpack,
}
METHODS: dict[str, Callable[..., Any]] = {
    "__getitem__": get_item,
    "__invert__": lambda code, number: binary(code, Operator.XOR, number, -1),
    "__iter__": Iteration,
    "__neg__": _negated,
    "__setitem__": _set_item,
    "_replace": lambda code, record, **changes: record._replace(**changes),
    "bit_count": partial(_count_bits, "ctpop"),
    "bit_length": lambda code, number: binary(
        code, Operator.SUB, 64, _count_bits("ctlz", code, number)
    ),
}
