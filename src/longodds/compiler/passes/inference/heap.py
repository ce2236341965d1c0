"""Holds the type that is known so far for every variable, field and item. Types only ever grow."""

from collections import defaultdict
from collections.abc import Callable, Hashable

from longodds.compiler.ir.types import (
    NONE,
    UNSET,
    Constant,
    Field,
    Kind,
    Shape,
    Type,
    Unit,
    Value,
    Variable,
)

Reader = Hashable


class Heap:
    """A `Heap` records who reads each type, and calls `wake` on those readers when it grows.

    `reader` must be set to whatever is being walked.
    """

    def __init__(self, wake: Callable[[Reader], None]) -> None:
        self.reader: Reader = None
        self._wake = wake
        self._readers: defaultdict[Variable | Field, dict[Reader, None]] = defaultdict(dict)
        self._units = {id(kind.value): Constant(kind.value, kind) for kind in (UNSET, NONE)}
        # These fields of each shape are set before they can be read. A shape that is absent never
        # has an unset field.
        self.always_set: dict[Shape, frozenset[str]] = {}
        self.unset, self.none = self.unit(UNSET.value), self.unit(None)

    def unit(self, value: object) -> Constant:
        """Returns the constant for a value that is known only by its identity."""
        if id(value) not in self._units:
            self._units[id(value)] = Constant(value, Unit(value))
        return self._units[id(value)]

    def type_of(self, holder: Value | Field) -> Type:
        """Returns the present type of a value or a field, and subscribes the reader to changes."""
        if isinstance(holder, Constant):
            return holder.type
        self._readers[holder][self.reader] = None
        if any(isinstance(kind, Shape) and kind.merged_into for kind in holder.type):
            holder.type = Type.of(holder.type)
        return holder.type

    def widen(self, holder: Variable | Field, type_: Type) -> None:
        """Adds kinds to a type, and merges any shapes of one family that thereby meet."""
        if holder.type == type_:
            return
        families: dict[Hashable, Kind] = {kind.family: kind for kind in holder.type}
        known = len(families)
        pairs = [(families.setdefault(kind.family, kind), kind) for kind in type_]
        holder.type = Type.of(families.values())
        if len(families) > known:
            self._changed(holder)
        for ours, theirs in pairs:
            if isinstance(ours, Shape) and isinstance(theirs, Shape):
                self._merge(ours.root, theirs.root)

    def store(self, slot: Field, value: Value) -> None:
        """Records that a field may hold this value."""
        self._hold(slot, self.type_of(value), value if isinstance(value, Constant) else None)

    def field(self, shape: Shape, name: str) -> Field:
        """Returns a shape's field, adding it if it is new."""
        shape = shape.root
        if name not in shape.fields:
            shape.fields[name] = Field(name)
            if shape in self.always_set and name not in self.always_set[shape]:
                self.store(shape.fields[name], self.unset)
        return shape.fields[name]

    def items(self, shape: Shape) -> Field:
        """Returns the field that describes a shape's items, adding it if it is new."""
        shape = shape.root
        shape.items = shape.items or Field("items")
        return shape.items

    def _hold(self, slot: Field, type_: Type, constant: Constant | None) -> None:
        if not type_:
            return
        if not slot.type:
            slot.constant = constant
        elif slot.constant is not None and slot.constant is not constant:
            slot.constant = None
            self._changed(slot)
        self.widen(slot, type_)

    def _changed(self, holder: Variable | Field) -> None:
        for reader in self._readers.pop(holder, ()):
            self._wake(reader)

    def _merge(self, kept: Shape, lost: Shape) -> None:
        if kept is lost:
            return
        if lost.serial < kept.serial:
            kept, lost = lost, kept
        names = [*kept.fields, *(name for name in lost.fields if name not in kept.fields)]
        pairs = [(self.field(kept, name), self.field(lost, name)) for name in names]
        if lost.items:
            pairs.append((self.items(kept), lost.items))
        if lost in self.always_set:
            theirs = self.always_set[lost]
            self.always_set[kept] = self.always_set.get(kept, theirs) & theirs
        kept.is_bag |= lost.is_bag
        kept.order_is_read |= lost.order_is_read
        kept.is_walked |= lost.is_walked
        lost.merged_into = kept
        for ours, other in pairs:
            self._changed(other)
            # An earlier pair may have merged `kept` away in its turn.
            ours = self.items(kept) if other is lost.items else self.field(kept, ours.name)
            self._hold(ours, Type.of(other.type), other.constant)
