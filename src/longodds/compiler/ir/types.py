"""Defines types, and the variables and constants that have them.

A type is a union of kinds, such as a card or None. A kind is a scalar, a unit (a single value that
is known when compiling), or a shape (objects that are laid out alike).
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count

from longodds.model.cards import Card

_serials = count()


class Kind:
    """A `Kind` is one member of a union type. `cls` is what `type()` would say of its values.

    Kinds sort in order of creation, so that a rule always compiles alike.
    """

    def __init__(self, cls: type) -> None:
        self.cls = cls
        self.serial = next(_serials)

    @property
    def family(self) -> Hashable:
        """Returns a key that is shared by the shapes that inference merges wherever they meet."""
        return self

    def __repr__(self) -> str:
        return self.cls.__name__


def renumber(kinds: Iterable[Kind]) -> None:
    """Makes kinds that another process created the newest here, in the order that they had."""
    for kind in sorted(kinds, key=lambda kind: kind.serial):
        kind.serial = next(_serials)


class Scalar(Kind):
    """A `Scalar` is a kind whose values fit in one word."""


class Unit(Kind):
    """A `Unit` is a kind with just one value, such as None, a function, a class or the deck."""

    def __init__(self, value: object) -> None:
        super().__init__(type(value))
        self.value = value

    def __repr__(self) -> str:
        return getattr(self.value, "__name__", None) or repr(self.value)


class _Unset:
    def __repr__(self) -> str:
        return "unset"


UNSET, NONE = Unit(_Unset()), Unit(None)
BOOL, INT, FLOAT, TEXT, CARD = Scalar(bool), Scalar(int), Scalar(float), Scalar(str), Scalar(Card)
SCALARS: dict[type, Scalar] = {kind.cls: kind for kind in (BOOL, INT, FLOAT, TEXT, CARD)}


class Shape(Kind):
    """A `Shape` is a kind of object, with named fields and perhaps a sequence of items.

    A tuple of known length has an `arity`, and the fields "0", "1" and so on. A closure or a
    generator has the `code` that it runs.
    """

    def __init__(self, cls: type, arity: int | None = None, code: Hashable = None) -> None:
        super().__init__(cls)
        self.arity, self.code = arity, code
        self.fields: dict[str, Field] = {}
        self.items: Field | None = None
        self.merged_into: Shape | None = None
        self.has_constants = False  # Some of these objects come from outside the rule.
        self.is_bag = False  # Their order is ignored, as in a set, unless it is read or walked.
        self.order_is_read = False
        self.is_walked = False  # A loop goes through them in order, which may or may not matter.
        self.is_scalar_replaced = False  # Its fields have become variables.
        self.is_singleton = False  # Only one is alive at a time, and only variables hold it.
        # With identity, it can matter that two names refer to the same object.
        self.has_identity = not issubclass(cls, tuple)
        self.capacity = 0  # A new object has room for this many items.

    @property
    def family(self) -> Hashable:
        return self.cls, self.arity, self.code

    @property
    def root(self) -> Shape:
        """Returns the shape that this one has been merged into, or else itself."""
        shape = self
        while shape.merged_into:
            shape = shape.merged_into
        return shape

    @property
    def slots(self) -> list[Field]:
        """Returns its fields, and then its items if it has any."""
        return [*self.fields.values(), *([self.items] if self.items else [])]

    @property
    def stored_fields(self) -> list[Field]:
        """Returns the fields that take up room in each object, which are those that vary."""
        return [slot for slot in self.fields.values() if slot.type and slot.constant is None]


class Type(tuple[Kind, ...]):
    """A `Type` is a union of kinds, oldest first.

    The empty type is for a value that never exists.
    """

    __slots__ = ()

    @classmethod
    def of(cls, kinds: Iterable[Kind]) -> Type:
        """Returns the union of some kinds, with each merged shape replaced by its root."""
        roots = {kind.root if isinstance(kind, Shape) else kind for kind in kinds}
        return cls(sorted(roots, key=lambda kind: kind.serial))

    @property
    def only(self) -> Kind | None:
        """Returns its kind if it has exactly one, and otherwise None."""
        return self[0] if len(self) == 1 else None

    @property
    def shapes(self) -> list[Shape]:
        return [kind for kind in self if isinstance(kind, Shape)]

    def within(self, *kinds: Kind) -> bool:
        """Returns whether all of its kinds are among these."""
        return all(kind in kinds for kind in self)

    def reach(self) -> Iterator[Shape]:
        """Yields, once each, every shape that can be reached from a value of this type."""
        found = self.shapes
        seen = set(found)
        for shape in found:
            yield shape
            for slot in [] if shape.is_scalar_replaced else shape.slots:
                fresh = [inner for inner in slot.type.shapes if inner not in seen]
                seen.update(fresh)
                found += fresh


@dataclass(eq=False)
class Field:
    """A `Field` describes one field of a shape, or all its items.

    `constant` is set if it only ever holds that value.
    """

    name: str
    type: Type = Type()
    constant: Constant | None = None
    is_dead_at_pause: bool = False  # Its value is no part of a paused game's state.


@dataclass(eq=False)
class Variable:
    """A `Variable` may be assigned by any number of ops. `name` is the rule's for it, if any."""

    type: Type = Type()
    name: str = ""
    keeps_best: bool = False  # It is a running minimum or maximum, so order is irrelevant.


@dataclass(eq=False)
class Static:
    """A `Static` is an object from outside the rule, such as a global list.

    No game may change it.
    """

    source: object
    fields: dict[str, Constant] = field(default_factory=dict)
    items: list[Constant] = field(default_factory=list)


class Constant:
    """A `Constant` is an operand whose `value` is a scalar, a unit's value, or a `Static`.

    Inference makes one object for each constant, so it can compare them with `is`.
    """

    def __init__(self, value: object, kind: Kind) -> None:
        self.value, self._kind = value, kind

    @property
    def kind(self) -> Kind:
        return self._kind.root if isinstance(self._kind, Shape) else self._kind

    @property
    def type(self) -> Type:
        return Type([self.kind])

    @property
    def source(self) -> object:
        """Returns the value as Python has it."""
        return self.value.source if isinstance(self.value, Static) else self.value


Value = Variable | Constant


def shape_of(value: Value) -> Shape:
    """Returns the shape of a value whose type is exactly one shape."""
    (shape,) = value.type
    assert isinstance(shape, Shape)
    return shape


def is_plain(type_: Type, depth: int = 0) -> bool:
    """Returns whether equal values of this type are indistinguishable, and add up in any order."""
    slots = [slot for shape in type_.shapes for slot in shape.slots]
    return (
        FLOAT not in type_
        and not any(shape.has_identity or _compares_itself(shape.cls) for shape in type_.shapes)
        and (
            not slots
            or (depth < 4 and all(is_plain(Type.of(slot.type), depth + 1) for slot in slots))
        )
    )


def is_uniform(type_: Type) -> bool:
    """Returns whether a type is plain and has no unions inside, so that its values can sort."""
    slots = (slot for shape in type_.reach() for slot in shape.slots)
    return is_plain(type_) and len(type_) <= 1 and all(len(slot.type) <= 1 for slot in slots)


def _compares_itself(cls: type) -> bool:
    own = {name for base in cls.__mro__ if base not in (tuple, object) for name in vars(base)}
    return not own.isdisjoint(
        f"__{name}__" for name in ("eq", "lt", "le", "gt", "ge", "add", "radd")
    )
