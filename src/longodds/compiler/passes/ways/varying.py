"""Finds which values depend on chance, through the flow of data or of control.

This is the divergence analysis of GPU compilers, with games in the place of threads.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block, Op
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import Shape, Type, Variable, shape_of
from longodds.compiler.passes.dominators import postdominators
from longodds.model import streams

# A place that holds a value is a variable, a slot, a shape (for its length), or one of these.
_CHANCE, _STOCK = "chance", "stock"
_RESIZES = (ops.Append, ops.Insert, ops.Remove, ops.Shorten)


def varying_variables(program: Program) -> set[Variable]:
    """Finds the variables that may differ between two games at the same point of the program."""
    flows, forks = (
        defaultdict[Hashable, list[Hashable]](list),
        defaultdict[Hashable, list[Block]](list),
    )
    joins = postdominators(program)
    for block in program.blocks:
        for op in block.ops:
            for source, target in _flows(op):
                flows[source].append(target)
        if sum(target in joins for target in block.exit.targets) > 1:
            forks[block.exit.args[0]].append(block)
    waiting, found = list[Hashable]([_CHANCE]), set[Hashable]()
    while waiting:
        if (place := waiting.pop()) not in found:
            found.add(place)
            waiting += flows[place]
            for fork in forks[place]:
                waiting += _set_by_choice_of_path(fork, joins)
    return {place for place in found if isinstance(place, Variable)}


def _flows(op: Op) -> Iterator[tuple[Hashable, Hashable]]:
    sources: list[Hashable] = [*op.args]
    match op:
        case ops.Pause() | ops.RandomIndex():
            sources.append(_CHANCE)
        case ops.CardsLeft():
            sources.append(_STOCK)
        case ops.Length():
            sources += op.args[0].type.shapes
        case ops.GetItem():
            sources.append(shape_of(op.args[0]).items)
        case ops.GetField(name):
            sources.append(shape_of(op.args[0]).fields[name])
    for target in _written(op):
        if isinstance(target, Shape):  # A length does not depend on which item is added.
            yield from ((one, target) for one in op.args[: 1 + isinstance(op, ops.Shorten)])
        elif target is not _STOCK:
            yield from ((one, target) for one in sources)


def _written(op: Op) -> list[Hashable]:
    places: list[Hashable] = [op.dest] if op.dest else []
    if isinstance(op, ops.PutBack) or (
        isinstance(op, ops.Chance) and op.source.stream == streams.DEAL
    ):
        places.append(_STOCK)
    if isinstance(op, ops.Write):
        shape = shape_of(op.args[0])
        is_field = isinstance(op, ops.SetField | ops.ClearField)
        places.append(shape.fields.get(getattr(op, "name", "")) if is_field else shape.items)
        places += [shape] * isinstance(op, _RESIZES)
    return [place for place in places if place is not None]


def _set_by_choice_of_path(fork: Block, joins: dict[Block, Block | None]) -> list[Hashable]:
    """Lists what is set between a fork and its join, and read after it or on a later pass."""
    join, between = joins[fork], [fork]
    inside = set[Block]()
    for block in between:
        fresh = {one for one in block.exit.targets if one in joins} - inside - {join}
        inside |= fresh
        between += fresh
    live = [*(join.live if join else ()), *(fork.live if fork in inside else ())]
    read = set[Hashable](live)
    if join or fork in inside:
        read.add(_STOCK)
    for shape in Type.of(kind for variable in live for kind in variable.type).reach():
        read.update([shape, *shape.slots])
    return [one for block in inside for op in block.ops for one in _written(op) if one in read]
