"""Finds whether a loop over a list has the same effect whatever the order of the items.

It does if all that it carries from item to item is sums, flags and best values, and all that it
writes is sets, tallies and further lists. It may instead stop early, at one place and with no other
effect, as `any` does.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from functools import cache
from typing import NamedTuple

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block, Op, Operator, Role
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import (
    BOOL,
    INT,
    Constant,
    Shape,
    Type,
    Value,
    Variable,
    is_uniform,
    shape_of,
)

_SUMS = {Operator.ADD: Operator.ADD, Operator.SUB: Operator.ADD, Operator.MUL: Operator.MUL}
_SUMS |= {operator: operator for operator in (Operator.AND, Operator.OR, Operator.XOR)}
_FILLING = (Role.GATHERS, Role.PERMUTES)
_IN_ORDER = (ops.Pause, ops.Turn, ops.Show, ops.ShowMark, ops.Report, ops.RandomIndex)


_FAULTS = (ops.Fail, ops.Defer, ops.Unreachable)


class Loop(NamedTuple):
    """A `Loop` has the `blocks` of one pass, which goes from its `test` to its `first` block.

    Its `counters` go up by one in each pass. A loop over a list has the op that `read`s each item.
    """

    test: Block
    first: Block
    blocks: set[Block]
    counters: frozenset[Value]
    read: Op | None = None


class SearchLoop(NamedTuple):
    """A `SearchLoop` is a loop that may `stop` early. If not, its `test` leads to its `end`."""

    test: Block
    body: set[Block]
    stop: Block
    end: Block


class Walks:
    """`Walks` examines a program's loops over lists.

    `reads` has the op that gets each one's items. The order of the ops in `in_order` matters.
    """

    def __init__(self, program: Program, in_order: tuple[type[Op], ...] = _IN_ORDER) -> None:
        self._in_order = in_order
        self._sources = program.predecessors()
        self._home = {op: block for block in program.blocks for op in block.ops}
        self._setters: defaultdict[Value | None, list[Op]] = defaultdict(list)
        for op in self._home:
            self._setters[op.dest].append(op)
        self._uses = Counter(arg for op in self._home for arg in op.args)
        self.reads = [
            op for op in self._home if isinstance(op, ops.GetItem) and op.role is Role.WALKS
        ]
        self._targets = cache(self._find_targets)
        self._readers = Counter(self._origin(op.args[1]) for op in self.reads)

    def _origin(self, value: Value) -> Value:
        """Returns the value that a variable is only ever a copy of, or else the variable."""
        while len(setters := self._setters[value]) == 1 and isinstance(setters[0], ops.Copy):
            value = setters[0].args[0]
        return value

    def _find_targets(self, block: Block) -> tuple[Block, ...]:
        """Returns a block's targets, without a branch to a state that a generator cannot be in."""
        last, tests = block.exit, self._setters[block.exit.args[0]] if block.exit.args else []
        if isinstance(last, ops.Branch) and len(tests) == 1 and tests[0] in block.ops:
            match tests[0]:
                case ops.Compare(Operator.EQ, args=(Variable() as state, Constant() as wanted)):
                    if self._constants_in(state, tests[0]) == {(wanted.kind, wanted.value)}:
                        return last.targets[:1]
        return last.targets

    def _constants_in(self, variable: Value, reader: Op) -> set[tuple[object, object] | None]:
        """Returns the constants that a variable may hold at an op. None means any other value."""
        home = self._home[reader]
        earlier = home.ops[: home.ops.index(reader)]
        for op in reversed(earlier):
            if op.dest is variable:
                if not isinstance(op, ops.Copy) or _constant(op):
                    return {_constant(op)}
                variable = op.args[0]
        found, blocks = set(), list(self._sources[home])
        for block in blocks:
            if setter := next((op for op in reversed(block.ops) if op.dest is variable), None):
                found.add(_constant(setter))
            else:
                blocks += [source for source in self._sources[block] if source not in blocks]
        return found

    def counted_by(self, counter: Value, first: Block) -> Loop | None:
        """Returns the loop whose passes begin at `first`, and whose counter starts from 0."""
        starts, before = self.starts(counter), self._sources[first]
        if len(before) != 1 or not starts or before[0] in starts:
            return None
        (test,) = before
        leading = _reach(test, self._sources.__getitem__, starts)
        blocks = _reach(test, lambda block: leading.intersection(self._targets(block)), starts)
        is_loop = isinstance(test.exit, ops.Branch) and first in blocks
        return Loop(test, first, blocks, frozenset([counter])) if is_loop else None

    def starts(self, counter: Value) -> set[Block]:
        """Returns the blocks that set a counter to 0."""
        return {self._home[op] for op in self._setters[counter] if _constant(op) == (INT, 0)}

    def loop_of(self, read: Op) -> Loop | None:
        """Returns the loop whose items one of the `reads` gets."""
        place = self._origin(read.args[1])
        loop = self.counted_by(place, self._home[read]) if self._readers[place] == 1 else None
        return loop._replace(read=read) if loop and loop.test.exit.role is Role.WALKS else None

    def search_that_hides_faults(self, read: Op) -> SearchLoop | None:
        """Returns the loop, if its order could matter only because it stops before some fault."""
        loop = self.loop_of(read)
        if not loop or self.effects(loop) is not None or self.effects(loop, True) is None:
            return None
        test, home, body = loop[:3]
        stops = {to for block in body - {test} for to in self._targets(block)} - body
        stops = {to for to in stops if not isinstance(to.exit, _FAULTS)}
        (end,) = set(test.exit.targets) - {home}
        # The loop can go on from any point only if its place has moved on before the item is read.
        has_moved = any(op.dest in loop.counters for op in home.ops[: home.ops.index(read)])
        return SearchLoop(test, body, stops.pop(), end) if has_moved and len(stops) == 1 else None

    def fills(self, read: Op) -> set[Shape] | None:
        """Returns the `effects` of the loop whose items one of the `reads` gets."""
        loop = self.loop_of(read)
        return self.effects(loop) if loop else None

    def effects(self, loop: Loop, may_hide_faults: bool = False) -> set[Shape] | None:
        """Returns the containers that a loop adds to, or None if its order has other effects."""
        test, first, blocks, counters, read = loop
        inside = [op for block in blocks for op in block.ops]
        (end,) = (target for target in test.exit.targets if target is not first)
        if end in blocks or any(isinstance(op, self._in_order) for op in inside):
            return None
        assigned = {op.dest for op in inside}
        carried = (assigned & {*test.live}) - counters
        if not all(one and _adds_up(one, carried, inside) for one in carried):
            return None
        writes = [
            op
            for op in inside
            if isinstance(op, ops.Write) and not self._is_fresh(op, test, blocks)
        ]
        puts_back = any(isinstance(op, ops.PutBack) for op in inside)
        if puts_back and any(isinstance(op, ops.CardsLeft) for op in inside):
            return None
        exits = {to for block in blocks - {test} for to in self._targets(block)} - blocks
        exits = {to for to in exits if not isinstance(to.exit, ops.Unreachable)}
        early = {to for to in exits if not isinstance(to.exit, ops.Fail | ops.Defer)}
        # An early stop would hide a fault, or a write, that a later item brings.
        if early and (
            len(early if may_hide_faults else exits) > 1
            or writes
            or puts_back
            or assigned & {*min(early, key=id).live}
        ):
            return None
        tallies = {op: got for op in writes if (got := self._tallied(op, test, blocks))}
        if read and read.args[0].type.only in {shape_of(op.args[0]) for op in tallies}:
            return None
        others = [op for op in inside if op is not read and not _is_end_test(op, test)]
        return _filled(writes, tallies, others)

    def _tallied(self, write: Op, test: Block, blocks: set[Block]) -> Op | None:
        """Returns the read that a write adds to, if together they do just `row[place] += n`."""
        total = self._only_setter(write.args[2]) if isinstance(write, ops.SetItem) else None
        if not isinstance(total, ops.Arithmetic) or _SUMS.get(total.operator) is not Operator.ADD:
            return None
        got, row = self._only_setter(total.args[0]), write.args[0]
        if not isinstance(got, ops.GetItem) or got.args[0] is not row:
            return None
        if not write.args[2].type.within(INT) or self._home[got] not in blocks:
            return None
        place = self._index(write.args[1], row)
        if place is not self._index(got.args[1], row):
            return None
        # The row and the place must stay as they are from the read to the write.
        setters = self._setters[row], self._setters[place]
        homes = [self._home[op] for some in setters for op in some if self._home[op] in blocks]
        if any(len(some) > 1 and self._home[op] in blocks for some in setters for op in some):
            return None
        is_stale = any({got.dest, total.dest} & {*block.live} for block in (test, *homes))
        return None if is_stale else got

    def _only_setter(self, value: Value) -> Op | None:
        """Returns the op that makes a value, if only one does and only one op uses it."""
        setters = self._setters[value]
        return setters[0] if len(setters) == 1 and self._uses[value] == 1 else None

    def _index(self, place: Value, row: Value) -> Value:
        """Returns the index that a place was found from, which may count from the row's end."""
        match self._setters[place]:
            case [ops.Copy(args=(index,)), ops.Copy(args=(wrapped,))]:
                match self._setters[wrapped]:
                    case [ops.Arithmetic(Operator.ADD, args=(same, length))] if same is index:
                        match self._setters[length]:
                            case [ops.Length(args=(measured,))] if measured is row:
                                return index
        return place

    def _is_fresh(self, write: Op, test: Block, blocks: set[Block]) -> bool:
        """Returns whether a write is to an object that was made in this pass of the loop."""
        made = self._origin(write.args[0])
        setters = self._setters[made]
        are_new = all(isinstance(op, ops.New) and self._home[op] in blocks for op in setters)
        return bool(setters) and are_new and not {made, write.args[0]} & {*test.live}


def _is_end_test(op: Op, test: Block) -> bool:
    return isinstance(op, ops.Length) and op.role is Role.WALKS and op in test.ops


def _filled(
    writes: list[ops.Write], tallies: dict[ops.Write, Op], others: list[Op]
) -> set[Shape] | None:
    """Returns the containers that are added to, or None if the loop could see how far it has got.

    `tallies` maps each write that adds to a number in a list to the read of that number.
    """
    writes = [op for op in writes if op not in tallies]
    if not all(isinstance(op, ops.Append) or op.role in _FILLING for op in writes):
        return None
    written, tallied = ({shape_of(op.args[0]) for op in some} for some in (writes, tallies))
    for op in others:
        is_read = isinstance(op, ops.GetItem | ops.GetField | ops.Length)
        if is_read and op.role not in _FILLING and written.intersection(op.args[0].type.shapes):
            return None
        is_stray = isinstance(op, ops.GetItem) and op not in tallies.values()
        if is_stray and tallied.intersection(op.args[0].type.shapes):
            return None
    if written & tallied:
        return None
    return {shape for shape in written if shape.items}


def _adds_up(variable: Variable, carried: set[Variable | None], inside: list[Op]) -> bool:
    """Returns whether a variable is only accumulated, set to one constant, or kept as the best."""
    if variable.keeps_best:
        return is_uniform(Type.of(kind for kind in variable.type if kind.cls is not object))
    versions: list[Value] = [variable]
    for version in versions:
        dests = (op.dest for op in inside if version in op.args)
        versions += [dest for dest in dict.fromkeys(dests) if dest and dest not in versions]
    changes: set[object] = set()
    for op in inside:
        places = [place for place, arg in enumerate(op.args) if arg in versions]
        if not places and op.dest not in versions:
            continue
        if isinstance(op, ops.Copy) and (places or _constant(op)):
            changes |= set() if places else {_constant(op)}
        elif isinstance(op, ops.Arithmetic) and op.operator in _SUMS and op.dest:
            is_first = places == [0] or (places == [1] and op.operator is not Operator.SUB)
            if not is_first or not op.dest.type.within(BOOL, INT):
                return False
            changes.add(_SUMS[op.operator])
        else:
            return False
    return len(changes) <= 1 and carried.isdisjoint(versions[1:])


def _constant(op: Op) -> tuple[object, object] | None:
    """Returns the kind and value of the constant that an op copies, if it does."""
    if isinstance(op, ops.Copy) and isinstance(op.args[0], Constant):
        return op.args[0].kind, op.args[0].value
    return None


def _reach(
    start: Block, onward: Callable[[Block], Iterable[Block]], barred: set[Block]
) -> set[Block]:
    found, waiting = {start}, [start]
    for block in waiting:
        fresh = {*onward(block)} - found - barred
        found |= fresh
        waiting += fresh
    return found
