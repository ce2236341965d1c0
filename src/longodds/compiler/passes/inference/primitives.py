"""Implements the library's primitives for objects, scalars and types. `table.py` has the rest.

Each function has the name of a primitive in `library/primitives.py`, which states its contract.
"""

from collections.abc import Callable, Hashable, Iterable
from functools import partial
from types import UnionType
from typing import NoReturn

from longodds.compiler.frontend import records
from longodds.compiler.ir import ops, types
from longodds.compiler.ir.ops import Operator, Part
from longodds.compiler.ir.types import (
    BOOL,
    CARD,
    INT,
    SCALARS,
    TEXT,
    Constant,
    Field,
    Scalar,
    Shape,
    Static,
    Type,
    Value,
)
from longodds.compiler.library import protocols
from longodds.compiler.library.registry import CLASSES
from longodds.compiler.passes.inference import attributes, calls, operators
from longodds.compiler.passes.inference.operators import scalar
from longodds.compiler.passes.inference.walker import CallArguments, Walker

MAX_HOST_ARGUMENTS = 5
_PARTS = {Part.RANK: INT, Part.SUIT: INT, Part.RED: BOOL, Part.NAME: TEXT}


def known_value(walker: Walker, value: Value) -> object:
    """Returns the Python value of an argument that must be a constant."""
    value, _ = walker.single(value)
    if not isinstance(value, Constant):
        walker.unsupported("a name or a class is picked while the game runs", "write it out")
    return value.source


def known_name(walker: Walker, value: Value) -> str:
    """Returns the text of an argument that must be a constant."""
    return str(known_value(walker, value))


def _known_class(walker: Walker, value: Value) -> type:
    cls = known_value(walker, value)
    assert isinstance(cls, type)
    return cls


def as_object(walker: Walker, value: Value) -> tuple[Value, Shape]:
    """Narrows a value to one shape, and returns it with that shape."""
    value, kind = walker.single(value)
    if not isinstance(kind, Shape):
        walker.unsupported(f"a {kind.cls.__name__} from outside the rule is too large to use")
    return value, kind


# These work on objects.


def new(walker: Walker, cls: Value) -> Value:
    real = _known_class(walker, cls)
    made, shape = walker.new(real)
    declared = getattr(CLASSES.get(real), "__annotations__", {})
    if not issubclass(real, tuple):
        walker.heap.always_set.setdefault(shape, frozenset(declared))
    return made


def make_tuple(walker: Walker, cls: Value, *items: Value) -> Value:
    return walker.make_tuple(_known_class(walker, cls), list(items))


def get_field(walker: Walker, owner: Value, name: Value) -> Value:
    return walker.get_field(as_object(walker, owner)[0], known_name(walker, name))


def set_field(walker: Walker, owner: Value, name: Value, value: Value) -> None:
    walker.set_field(as_object(walker, owner)[0], known_name(walker, name), value)


def take_field(walker: Walker, owner: Value, name: Value) -> Value:
    owner, field = as_object(walker, owner)[0], known_name(walker, name)
    value = walker.get_field(owner, field)
    walker.emit(ops.ClearField(field), owner)
    return value


def length(walker: Walker, row: Value) -> Value:
    row, kind = walker.single(row)
    if isinstance(kind, Shape) and kind.arity is not None:
        return walker.constant(kind.arity)
    if kind is not TEXT:
        walker.heap.items(as_object(walker, row)[1])
    if isinstance(row, Constant):
        held = row.value.items if isinstance(row.value, Static) else str(row.value)
        return walker.constant(len(held))
    return walker.compute(ops.Length(), INT, row)


def item(walker: Walker, row: Value, place: Value) -> Value:
    row, shape = as_object(walker, row)
    known = (
        int(place.value) if isinstance(place, Constant) and isinstance(place.value, int) else None
    )
    if shape.arity is not None:
        if shape.arity == 0 or not 0 <= (known or 0) < shape.arity:
            walker.end(ops.Unreachable())
        if known is not None:
            return walker.get_field(row, str(known))
        if not isinstance(row, Constant):
            return calls.call_library(walker, protocols.pick, row, place)
        row = walker.constants.as_sequence(row)
    if isinstance(row, Constant) and isinstance(row.value, Static) and known is not None:
        if 0 <= known < len(row.value.items):
            return row.value.items[known]
    items = walker.heap.items(walker.shape_of(row))
    return walker.compute(ops.GetItem(), walker.heap.type_of(items), row, place)


def _change(walker: Walker, op: ops.Write, row: Value, *args: Value, stores: bool = True) -> None:
    row, shape = as_object(walker, row)
    items = walker.heap.items(shape)
    if stores:
        walker.heap.widen(items, walker.heap.type_of(args[-1]))
        items.constant = None
    walker.emit(op, row, *args)


def set_item(walker: Walker, row: Value, place: Value, value: Value) -> None:
    _change(walker, ops.SetItem(), row, place, value)


def append(walker: Walker, row: Value, value: Value) -> None:
    _change(walker, ops.Append(), row, value)


def insert(walker: Walker, row: Value, place: Value, value: Value) -> None:
    _change(walker, ops.Insert(), row, place, value)


def remove(walker: Walker, row: Value, place: Value) -> None:
    _change(walker, ops.Remove(), row, place, stores=False)


def shorten(walker: Walker, row: Value, size: Value) -> None:
    _change(walker, ops.Shorten(), row, size, stores=False)


def shuffle_later(walker: Walker, row: Value) -> None:
    _change(walker, ops.ShuffleList(), row, stores=False)


def lookup(walker: Walker, constant: Value, key: Value) -> Value:
    assert isinstance(constant, Constant)
    walker.node.comparisons.append((key, constant, walker.line))
    key, _ = scalar(walker, key)
    table = _table_of(constant.source)
    if isinstance(key, Constant):
        return walker.constant(table.get(key.value, -1))
    return walker.compute(ops.Lookup(table), INT, key)


def as_bag(walker: Walker, table: Value) -> None:
    as_object(walker, table)[1].is_bag = True


def read_order(walker: Walker, table: Value) -> None:
    as_object(walker, table)[1].order_is_read = True


def walk_in_order(walker: Walker, table: Value) -> None:
    as_object(walker, table)[1].is_walked = True


# These work on scalars.


def whole(walker: Walker, number: Value) -> Value:
    number, type_ = scalar(walker, number)
    if not type_.within(BOOL, INT):
        if calls.has_method(walker, type_[0], "__index__"):
            return calls.call_method(walker, number, "__index__", CallArguments([]))
        walker.raise_(TypeError)
    if type_.only is INT:
        return number
    return operators.arithmetic(walker, Operator.ADD, number, walker.constant(0))


def arithmetic(walker: Walker, sign: Value, left: Value, right: Value) -> Value:
    operator = Operator(known_name(walker, sign))
    return operators.arithmetic(walker, operator, scalar(walker, left)[0], scalar(walker, right)[0])


def to_float(walker: Walker, number: Value) -> Value:
    return operators.to_float(walker, scalar(walker, number)[0])


def truncate(walker: Walker, number: Value) -> Value:
    return walker.compute(ops.Truncate(), INT, scalar(walker, number)[0])


def read_card(walker: Walker, card: Value, name: Value) -> Value:
    card, kind = walker.single(card)
    part = Part(known_name(walker, name))
    if kind is not CARD:
        walker.unsupported("a card is made outside the deck", "compare its name")
    return walker.compute(ops.ReadCard(part), _PARTS[part], card)


def concatenate(walker: Walker, left: Value, right: Value) -> Value:
    (left, ours), (right, theirs) = scalar(walker, left), scalar(walker, right)
    if ours.only is not TEXT or theirs.only is not TEXT:
        walker.raise_(TypeError)
    if isinstance(left, Constant) and isinstance(right, Constant):
        return walker.constant(f"{left.value}{right.value}")
    for empty, other in ((left, right), (right, left)):
        if isinstance(empty, Constant) and empty.value == "":
            return other
    return walker.compute(ops.Concatenate(), TEXT, left, right)


def host(walker: Walker, function: Value, gives: Value, *args: Value) -> Value:
    work, cls = known_value(walker, function), _known_class(walker, gives)
    assert callable(work)
    values = [
        arg if isinstance(arg, Constant) else scalar(walker, arg, together=False)[0] for arg in args
    ]
    known = {at: value.source for at, value in enumerate(values) if isinstance(value, Constant)}
    varying = [value for at, value in enumerate(values) if at not in known]
    bound = partial(_with_known, work, known)
    if not varying:
        return _folded(walker, bound, (work, *values))
    scalars = all(isinstance(value.type.only, Scalar) for value in varying)
    if cls not in SCALARS or not scalars or len(varying) > MAX_HOST_ARGUMENTS:
        name = getattr(work, "__name__", "a builtin").strip("_")
        walker.unsupported(f"{name} is given more than a few numbers or texts")
    return walker.compute(ops.Host(bound), SCALARS[cls], *varying)


def _folded(walker: Walker, work: Callable[[], object], key: Hashable) -> Value:
    if key not in walker.folded:
        try:
            walker.folded[key] = walker.constant(work())
        except Exception as error:
            walker.end(ops.Defer(f"{type(error).__name__}: {error}"))
    return walker.folded[key]


def falsy(walker: Walker, value: Value) -> Value:
    only = walker.heap.type_of(value).only
    return walker.constant(only.cls()) if only in (BOOL, INT, TEXT) and only else value


# These questions are answered when compiling.


def is_constant(walker: Walker, value: Value) -> Value:
    return walker.constant(isinstance(value, Constant))


def is_fixed(walker: Walker, value: Value) -> Value:
    _, type_ = walker.split(value, lambda kind: getattr(kind, "arity", None))
    return walker.constant(isinstance(type_[0], Shape) and type_[0].arity is not None)


def holds_plain(walker: Walker, row: Value, field: Value) -> Value:
    slots = [walker.heap.items(as_object(walker, row)[1])]
    if name := known_name(walker, field):
        slots = [walker.heap.field(entry, name) for entry in walker.heap.type_of(slots[0]).shapes]
    return walker.constant(all(types.is_plain(_deep_type(walker, slot)) for slot in slots))


def is_plain(walker: Walker, value: Value) -> Value:
    return walker.constant(types.is_plain(_deep_type(walker, value)))


def _deep_type(walker: Walker, holder: Value | Field) -> Type:
    """Returns a type, and subscribes the current node to every type inside it."""
    type_ = walker.heap.type_of(holder)
    for shape in type_.reach():
        for slot in shape.slots:
            walker.heap.type_of(slot)
    return type_


def is_hashable(walker: Walker, value: Value) -> Value:
    _, type_ = walker.split(value, lambda kind: kind.cls.__hash__ is None)
    tuples = [shape for shape in type_.shapes if not shape.has_identity]
    for shape in tuples:
        inner = [one for slot in shape.slots for one in walker.heap.type_of(slot).shapes]
        if any(one.cls.__hash__ is None for one in inner):
            walker.unsupported("a tuple that holds a list is used as a key", "make that a tuple")
        tuples += [one for one in inner if not one.has_identity and one not in tuples]
    return walker.constant(type_[0].cls.__hash__ is not None)


def is_instance(walker: Walker, value: Value, classes: Value) -> Value:
    wanted = known_value(walker, classes)
    if not isinstance(wanted, type | tuple | UnionType):
        walker.unsupported("isinstance is given something other than classes")
    _, type_ = walker.split(value, lambda kind: issubclass(kind.cls, wanted))
    return walker.constant(issubclass(type_[0].cls, wanted))


def class_of(walker: Walker, value: Value) -> Value:
    return walker.heap.unit(walker.split(value, lambda kind: kind.cls)[1][0].cls)


def keyword_names(walker: Walker, keywords: Value) -> Value:
    names = [walker.constant(name) for name in calls.keywords_in(walker, keywords)]
    return walker.constants.tuple_of(tuple, names)


def has_method(walker: Walker, value: Value, name: Value) -> Value:
    method = known_name(walker, name)
    _, type_ = walker.split(value, lambda kind: calls.has_method(walker, kind, method))
    return walker.constant(calls.has_method(walker, type_[0], method))


def try_operator(walker: Walker, value: Value, name: Value, other: Value) -> Value:
    return operators.try_operator(walker, value, known_name(walker, name), other)


def get_attribute(walker: Walker, value: Value, name: Value) -> Value:
    return attributes.get_attribute(walker, value, known_name(walker, name))


def set_attribute(walker: Walker, owner: Value, name: Value, value: Value) -> Value:
    return attributes.set_attribute(walker, owner, known_name(walker, name), value)


def replacer(walker: Walker, record: Value) -> Value:
    cls = walker.single(record)[1].cls
    if not hasattr(cls, "__dataclass_fields__"):
        walker.raise_(TypeError)
    if not walker.functions.is_users(cls):
        walker.unsupported("replace is given something other than the rule's own dataclass")
    return walker.heap.unit(records.replacer(cls))


# These count steps, record printing, and end games.


def tick(walker: Walker) -> None:
    walker.emit(ops.Tick())


def note_print(walker: Walker) -> None:
    walker.node.prints = walker.line


def misplay(walker: Walker, cause: Value) -> NoReturn:
    walker.end(ops.Fail(known_name(walker, cause)))


def defer(walker: Walker, cause: Value) -> NoReturn:
    walker.end(ops.Defer(known_name(walker, cause)))


def unsupported(walker: Walker, what: Value, advice: Value) -> NoReturn:
    walker.unsupported(known_name(walker, what), known_name(walker, advice))


def _with_known(work: Callable[..., object], known: dict[int, object], *varying: object) -> object:
    others = iter(varying)
    return work(
        *(known[at] if at in known else next(others) for at in range(len(known) + len(varying)))
    )


def _table_of(constant: object) -> dict[Hashable, int]:
    """Returns the table for a `Lookup` in a constant container.

    Keys with the same scalar value share a number, so that counting need not tell them apart.
    """
    if not isinstance(constant, dict):
        assert isinstance(constant, Iterable)
        return {member: 0 for member in constant if isinstance(member, int | float | str)}
    firsts: dict[Hashable, int] = {}
    return {
        key: firsts.setdefault(repr(value), place) if type(value) in SCALARS else place
        for place, (key, value) in enumerate(constant.items())
        if isinstance(key, int | float | str)
    }
