"""Represents a program's values in Python. A scalar is itself or a mask, and a unit is its kind."""

from collections.abc import Callable, Hashable, Mapping
from typing import Any

from longodds.compiler.ir.types import (
    CARD,
    INT,
    SCALARS,
    TEXT,
    UNSET,
    Constant,
    Kind,
    Shape,
    Static,
)
from longodds.compiler.masked.masks import CardName, MaskedCard, MaskedValue

Held = Any  # This is a value as the generated code holds it.
EXACT_IN_FLOAT = 2**53


class Deferred(Exception):
    """`Deferred` is raised when only CPython can say how a game goes on."""


class HeapObject:
    """A `HeapObject` is an object in a game. Its `fields` are its shape's stored ones, in order."""

    __slots__ = ("fields", "items", "shape")

    def __init__(self, shape: Shape, fields: list[Held], items: list[Held]) -> None:
        self.shape, self.fields, self.items = shape, fields, items

    def field(self, name: str) -> Held:
        names = [slot.name for slot in self.shape.stored_fields]
        return self.fields[names.index(name)] if name in names else UNSET


class ConstantObject(HeapObject):
    """A `ConstantObject` comes from outside the rule.

    All games share it, and none may change it.
    """

    __slots__ = ("serial",)
    serial: int  # This gives the constants of a program an order that is the same in every run.

    def __repr__(self) -> str:
        return f"constant {self.serial}"


def held(constant: Constant, made: dict[Static, ConstantObject]) -> Held:
    """Returns a constant as the generated code holds it. `made` caches the objects."""
    static, kind = constant.value, constant.kind
    if not (isinstance(static, Static) and isinstance(kind, Shape)):
        return static if kind.cls in SCALARS and kind is SCALARS[kind.cls] else kind
    if static not in made:
        thing = made[static] = ConstantObject(kind, [], [])
        thing.serial = len(made)
        parts = (static.fields.get(slot.name) for slot in kind.stored_fields)
        thing.fields += [held(part, made) if part else UNSET for part in parts]
        thing.items += [held(part, made) for part in static.items]
    return made[static]


def kind_of(value: Held) -> Kind:
    """Returns the kind of a value, for a `Switch`."""
    if isinstance(value, Kind):
        return value
    if isinstance(value, HeapObject):
        return value.shape
    if isinstance(value, MaskedValue):
        return TEXT if value.view is None else INT
    if isinstance(value, MaskedCard | CardName):
        return CARD if isinstance(value, MaskedCard) else TEXT
    return SCALARS[type(value)]


def to_float(number: Held) -> float:
    """Converts an integer to a float, or raises `Deferred` if that might round it."""
    if not -EXACT_IN_FLOAT <= number <= EXACT_IN_FLOAT:
        raise Deferred("a huge integer is used as a float")
    return float(number)


def a_number(result: float) -> float:
    """Returns a float as it is, or raises `Deferred` if it is NaN."""
    if result != result:
        raise Deferred("a float is not a number")
    return result


def look_up(table: Mapping[Hashable, int], key: Held) -> int:
    """Returns a table's number for a key that may be masked, or -1 if it lacks the key."""
    if isinstance(key, MaskedValue):
        number: int = key.remembered((table.get,), lambda known: table.get(known, -1))
        return number
    if isinstance(key, CardName):
        return next((number for name, number in table.items() if key == name), -1)
    return table.get(key, -1)


def ask_host(function: Callable[..., object], gives: tuple[type, ...], *args: Held) -> Held:
    """Calls a pure function on arguments that may be masked, refining them only as far as needed.

    Raises `Deferred` if it fails, or if its result's class is not in `gives`.
    """
    known = [_unmasked(arg) for arg in args]
    faces = [place for place, arg in enumerate(known) if isinstance(arg, MaskedValue)]
    if faces[1:]:
        known[faces[0]].unmask()

    def answer(member: object = None) -> object:
        return function(*(member if place in faces else arg for place, arg in enumerate(known)))

    try:
        result = known[faces[0]].ask(answer) if faces else answer()
    except Exception as error:
        raise Deferred(f"a builtin raises {type(error).__name__}") from None
    if type(result) not in gives or result != result:
        raise Deferred(f"a builtin gives {result!r:.20}")
    return result


def _unmasked(value: Held) -> Held:
    if isinstance(value, MaskedCard):
        return value.unmasked()
    return str(value) if isinstance(value, CardName) else value
