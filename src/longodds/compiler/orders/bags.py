"""Finds the containers that are bags at each point: the rest of the game ignores their order."""

from collections import defaultdict
from collections.abc import Iterator

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block, Op, Role
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import Shape, Value, Variable, is_uniform, shape_of
from longodds.compiler.library.sequences import Iterator as LibraryIterator
from longodds.compiler.library.sets import Entry
from longodds.compiler.orders.walks import Walks
from longodds.compiler.passes.flows import holders_of
from longodds.model.source import SourceLine

# These shapes' order matters, and each has a line that uses it.
Needed = dict[Shape, SourceLine | None]
Places = set[tuple[Value, Shape]]  # Each variable holds an index into a container of that shape.
_BY_PLACE = (ops.GetItem, ops.SetItem, ops.Insert, ops.Remove, ops.Shorten)


class Bags:
    """`Bags` answers questions about the order of containers, just before any op of a program.

    `home` has the block of each op.
    """

    def __init__(self, program: Program) -> None:
        self._program = program
        self.home = {op: block for block in program.blocks for op in block.ops}
        shapes = [shape for shape in program.shapes() if shape.items]
        # The order of these is never read.
        self._tables = {one for one in shapes if one.is_bag and not _order_may_be_read(one)}
        # The order of these is followed through the program. Copies of a card may be told apart by
        # their places, and then no order is ignored.
        self._followed = {
            shape
            for shape in shapes
            if not program.tells_copies_apart and not shape.order_is_read
            if not shape.is_bag or (shape.is_walked and _holds_uniform(shape))
        }
        # A set keeps the first of its equal members, which matters if they can be told apart.
        free = self._followed | set(filter(_holds_uniform, self._tables))
        self._always: Needed = dict.fromkeys(shape for shape in shapes if shape not in free)
        walks = Walks(program)
        reads = (read for read in walks.reads if shape_of(read.args[0]) in self._followed)
        self._fills: dict[Op, set[Shape] | None] = {read: walks.fills(read) for read in reads}
        self._sorted_together: defaultdict[SourceLine, set[Shape]] = defaultdict(set)
        for op in self.home:
            if op.role is Role.PERMUTES and isinstance(op, _BY_PLACE):
                self._sorted_together[op.at].add(shape_of(op.args[0]))
        self._needed = dict.fromkeys(program.blocks, self._always)
        self._places: dict[Block, Places] = {block: set() for block in program.blocks}
        self._settle()

    def before(self, op: Op) -> frozenset[Shape]:
        """Returns the shapes whose items may be reordered without effect."""
        free = (self._followed - self.needed_before(op).keys()) | self._tables
        return frozenset(free - self.in_use_before(op))

    def needed_before(self, op: Op) -> Needed:
        """Returns the shapes whose order the rest of the game may use, each with a line that does.

        A loop that is under way may also have passed some items, as `in_use_before` tells.
        """
        needed = self._needed_after(self.home[op])
        for later in self._back_to(op):
            self._need_order(later, needed)
        return needed

    def in_use_before(self, op: Op) -> set[Shape]:
        """Returns the shapes in which a variable or an iterator may be keeping a place."""
        block = self.home[op]
        places = self._places_after(block)
        live = {one for target in block.exit.targets for one in target.live}
        for later in self._back_to(op):
            places = _places_before(later, places)
            live = live - {later.dest} | {arg for arg in later.args if isinstance(arg, Variable)}
        iterators = {
            shape
            for variable in live
            for shape in variable.type.reach()
            if issubclass(shape.cls, LibraryIterator) and not shape.is_scalar_replaced
        }
        rows = {row for one in iterators for slot in one.slots for row in slot.type.shapes}
        counts = self._program.cached(_change_counts)
        watched = {shape for shape, holders in counts.items() if not holders.isdisjoint(live)}
        return {shape for _, shape in places} | rows | watched

    def _back_to(self, op: Op) -> Iterator[Op]:
        block = self.home[op]
        return reversed(block.ops[block.ops.index(op) :])

    def _needed_after(self, block: Block) -> Needed:
        needed = dict(self._always)
        for target in block.exit.targets:
            needed |= self._needed[target]
        return needed

    def _places_after(self, block: Block) -> Places:
        return {pair for target in block.exit.targets for pair in self._places[target]}

    def _settle(self) -> None:
        """Works backwards through the program until nothing more changes."""
        changed = True
        while changed:
            changed = False
            for block in reversed(self._program.blocks):
                needed, places = self._needed_after(block), self._places_after(block)
                for op in reversed(block.ops):
                    self._need_order(op, needed)
                    places = _places_before(op, places)
                changed |= needed.keys() != self._needed[block].keys()
                changed |= places != self._places[block]
                self._needed[block], self._places[block] = needed, places

    def _need_order(self, op: Op, needed: Needed) -> None:
        """Updates `needed` from the shapes whose order matters after the op to those before it."""
        subject = op.dest if isinstance(op, ops.New) else op.args[0] if op.args else None
        shape = subject.type.only if subject else None
        if not isinstance(shape, Shape) or shape not in self._followed:
            return
        ignores_order = op.role in (Role.SORTS, Role.SEARCHES) and _holds_uniform(shape)
        if isinstance(op, ops.New | ops.ShuffleList) or (ignores_order and op.role is Role.SORTS):
            if shape.is_singleton:  # No other list of its shape is alive.
                needed.pop(shape, None)
        elif isinstance(op, _BY_PLACE) and not ignores_order and not _empties(op):
            if op in self._fills or op.role is Role.PERMUTES:
                affected = self._fills.get(op, self._sorted_together[op.at])
                if affected is None or (later := [needed[s] for s in affected if s in needed]):
                    needed[shape] = op.at if affected is None else later[0] or op.at
            elif not shape.is_bag:  # A dict is read by place only after a search for a key.
                needed[shape] = op.at


def _places_before(op: Op, places: Places) -> Places:
    """Returns the indexes that are held before an op, given those that are held after it."""
    if op.dest and (shapes := [shape for place, shape in places if place is op.dest]):
        sources = op.args if isinstance(op, ops.Copy | ops.Arithmetic) else ()
        places = {pair for pair in places if pair[0] is not op.dest}
        places |= {(one, shape) for one in sources if type(one) is Variable for shape in shapes}
    if isinstance(op, _BY_PLACE) and isinstance(op.args[1], Variable):
        return places | {(op.args[1], shape_of(op.args[0]))}
    return places


def _change_counts(program: Program) -> dict[Shape, set[Variable]]:
    """Returns the variables that may hold each container's count of changes, as a loop's do."""
    reads = defaultdict(list)
    for op in program.ops():
        if isinstance(op, ops.GetField) and op.name == "_changes":
            reads[shape_of(op.args[0])].append(op)
    return {
        shape: {one for one in holders_of(program, found) if isinstance(one, Variable)}
        for shape, found in reads.items()
    }


def _order_may_be_read(table: Shape) -> bool:
    return table.order_is_read or table.is_walked


def _holds_uniform(shape: Shape) -> bool:
    assert shape.items
    entries = [one for one in shape.items.type.shapes if one.cls is Entry]
    if entries:
        return all(is_uniform(slot.type) for entry in entries for slot in entry.slots)
    return is_uniform(shape.items.type)


def _empties(op: Op) -> bool:
    return isinstance(op, ops.Shorten) and getattr(op.args[1], "value", None) == 0
