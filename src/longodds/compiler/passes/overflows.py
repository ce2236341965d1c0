"""Finds the sums and products that cannot overflow, so that native code need not test them.

A number is *modest* if its range is known to be small, or if it only ever grows by small steps from
a modest start, as an index or a running total does. To take one near 64 bits would need 2**56
steps, which is years of play in a single game.
"""

from collections import defaultdict
from collections.abc import Hashable

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Op, Operator
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import FLOAT, Constant, Value, shape_of
from longodds.compiler.passes.ranges import Ranges, ValueRange

_SMALL_STEP, _SMALL = 2**5, 2**40
_SUMS = (Operator.ADD, Operator.SUB)


def safe_arithmetic(program: Program) -> frozenset[Op]:
    """Returns the additions, subtractions and multiplications whose results always fit."""
    ranges = program.cached(Ranges)
    large = _large_numbers(program, ranges)
    return frozenset(
        op
        for op in program.ops()
        if isinstance(op, ops.Arithmetic) and op.dest and FLOAT not in op.dest.type
        if _is_within(ranges.of(op.dest), _SMALL)
        or (op.operator in _SUMS and large.isdisjoint(op.args))
    )


def _is_within(found: ValueRange, limit: int) -> bool:
    return -limit <= found.low and found.high <= limit


def _large_numbers(program: Program, ranges: Ranges) -> set[Hashable]:
    """Returns the values, fields and items that may hold a number that is not modest."""
    flows: defaultdict[Hashable, list[Hashable]] = defaultdict(list)
    waiting: list[Hashable] = [
        slot for slot, held in ranges.constants.items() if not _is_within(held, _SMALL)
    ]
    for op in program.ops():
        waiting += [arg for arg in op.args if _is_large_constant(arg)]
        match op:
            case ops.SetField(name):
                flows[op.args[1]].append(shape_of(op.args[0]).fields[name])
            case ops.SetItem() | ops.Append() | ops.Insert():
                flows[op.args[-1]].append(shape_of(op.args[0]).items)
            case _ if op.dest and not _is_within(ranges.of(op.dest), _SMALL):
                if (sources := _modest_if(op, ranges)) is None:
                    waiting.append(op.dest)
                for source in sources or ():
                    flows[source].append(op.dest)
    large = set[Hashable]()
    while waiting:
        if (one := waiting.pop()) not in large:
            large.add(one)
            waiting += flows[one]
    return large


def _is_large_constant(value: Value) -> bool:
    return (
        isinstance(value, Constant) and isinstance(value.value, int) and abs(value.value) > _SMALL
    )


def _modest_if(op: Op, ranges: Ranges) -> list[Hashable] | None:
    """Returns what must be modest for an op's result to be so, or None if that is not enough."""
    match op:
        case ops.Clear() | ops.New() | ops.Length() | ops.CardsLeft() | ops.Pause():
            return []
        case ops.Copy():
            return [op.args[0]]
        case ops.GetField(name):
            return [shape_of(op.args[0]).fields[name]]
        case ops.GetItem():
            return [shape_of(op.args[0]).items]
        case ops.Arithmetic(operator) if operator in _SUMS:
            is_step = any(_is_within(ranges.of(arg), _SMALL_STEP) for arg in op.args)
            return [*op.args] if is_step else None
    return None
