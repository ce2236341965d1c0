"""Follows values as they are moved, unchanged, between variables and the slots of objects."""

from collections import defaultdict
from collections.abc import Iterable

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Op
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import Field, Value, shape_of

Holder = Value | Field  # A field stands for that slot in every object of its shape.


def slot_of(op: Op) -> Field | None:
    """Returns the slot that an op loads a value from or stores one in, if it does either."""
    if isinstance(op, ops.GetField | ops.SetField):
        return shape_of(op.args[0]).fields.get(op.name)
    if isinstance(op, ops.GetItem | ops.SetItem | ops.Append | ops.Insert):
        return shape_of(op.args[0]).items
    return None


def moved_by(op: Op) -> tuple[Holder, Holder] | None:
    """Returns where a value comes from and where it goes, if the op only moves one."""
    slot = slot_of(op)
    if op.dest and (slot or isinstance(op, ops.Copy)):
        return slot or op.args[0], op.dest
    return (op.args[-1], slot) if slot else None


def holders_of(program: Program, sources: Iterable[Op]) -> set[Holder]:
    """Returns every variable and slot that may come to hold the result of one of these ops."""
    onward: defaultdict[Holder, list[Holder]] = defaultdict(list)
    for source, target in filter(None, map(moved_by, program.ops())):
        onward[source].append(target)
    waiting: list[Holder] = [op.dest for op in sources if op.dest]
    found = set(waiting)
    for holder in waiting:
        waiting += [target for target in onward[holder] if target not in found]
        found.update(onward[holder])
    return found
