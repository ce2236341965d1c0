"""Which lists are bags at each pause: nothing that the game can yet do depends on their order."""

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block, Op, Role
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import Shape, is_plain, shape_of
from longodds.compiler.library.sets import Entry
from longodds.compiler.orders.waiting import UseUp
from longodds.compiler.orders.walks import Walks
from longodds.model.source import Line

Needed = dict[Shape, Line | None]  # whose order matters, with a line that uses it
_BY_PLACE = (ops.GetItem, ops.SetItem, ops.Insert, ops.Remove, ops.Shorten, UseUp)


def find_bags(program: Program) -> dict[ops.Exit, frozenset[Shape]]:
    lists, ordered = _order_readers(program)
    pauses = (op for op in program.ops() if isinstance(op, ops.Pause))
    return {pause: frozenset(lists - ordered[pause.targets[0]].keys()) for pause in pauses}


def line_that_orders(program: Program, pause: ops.Exit, shape: Shape) -> Line | None:
    """Where the order of such a list is used, if only that keeps it from being a bag here."""
    return _order_readers(program)[1][pause.targets[0]].get(shape)


def _order_readers(program: Program) -> tuple[set[Shape], dict[Block, Needed]]:
    """The lists that could be bags, and what is needed on entry to each block."""
    shapes = [shape for shape in program.shapes() if shape.items]
    lists = {shape for shape in shapes if not shape.is_bag and _holds_plain(shape)}
    if program.tells_copies_apart:  # so equal cards are not alike
        lists = set()
    always = {shape for shape in shapes if shape.order_is_read or not _holds_plain(shape)}
    always |= {shape for shape in shapes if not shape.is_bag} - lists
    walks = Walks(program)
    fills: dict[Op, set[Shape] | None] = {
        read: walks.fills(read) for read in walks.reads if shape_of(read.args[0]) in lists
    }
    ordered: dict[Block, Needed] = dict.fromkeys(program.blocks, dict.fromkeys(always))
    changed = bool(lists)
    while changed:
        changed = False
        for block in reversed(program.blocks):
            needed: Needed = dict.fromkeys(always)
            for target in block.exit.targets:
                needed |= ordered[target]
            for op in reversed(block.ops):
                _step_back(op, needed, lists, fills)
            changed |= needed.keys() != ordered[block].keys()
            ordered[block] = needed
    return lists, ordered


def _holds_plain(shape: Shape) -> bool:
    assert shape.items
    entries = [one for one in shape.items.type.shapes if one.cls is Entry]
    if entries:
        return all(is_plain(slot.type) for entry in entries for slot in entry.slots)
    return is_plain(shape.items.type)


def _step_back(
    op: Op, needed: Needed, lists: set[Shape], fills: dict[Op, set[Shape] | None]
) -> None:
    """Make `needed` hold the lists whose order matters before the op, not after it."""
    subject = op.dest if isinstance(op, ops.New) else op.args[0] if op.args else None
    shape = subject.type.only if subject else None
    if not isinstance(shape, Shape) or shape not in lists:
        return
    if isinstance(op, ops.New) or op.role is Role.SORTS:
        if shape.solitary:  # so no other list of its shape is alive
            needed.pop(shape, None)
    elif isinstance(op, _BY_PLACE) and op.role is not Role.SEARCHES and not _empties(op):
        filled = fills.get(op)
        if filled is None or (later := [needed[one] for one in filled if one in needed]):
            needed[shape] = op.at if filled is None else later[0] or op.at


def _empties(op: Op) -> bool:
    return isinstance(op, ops.Shorten) and getattr(op.args[1], "value", None) == 0
