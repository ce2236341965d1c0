"""Proves which lists, such as a row of columns, a search may reorder at the start of a turn.

Reordering such a list only reorders the options of each choice, so the same outcomes can be
reached. The proof is that of a *scalarset* in model checking. Every loop over the list must have
the same effect in any order, except that a list which it fills is then unordered too. An unordered
list may be indexed only by the player's pick from the whole of it. The list itself may also be
indexed by a *position*, which comes from `enumerate` or `range`, and is otherwise only tested for
equality.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Set

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block, Op, Operator, Role
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import (
    BOOL,
    FLOAT,
    INT,
    Constant,
    Shape,
    Value,
    Variable,
    is_uniform,
    shape_of,
)
from longodds.compiler.orders.walks import Loop, Walks
from longodds.compiler.passes.flows import Holder, moved_by

# A search knows the order of the deck, and ignores what a choice shows.
_IN_ORDER = (ops.Pause, ops.Report, ops.RandomIndex, ops.PutBack, ops.MakeCard, ops.Hint)
_BY_PLACE = (ops.GetItem, ops.SetItem, ops.Insert, ops.Remove, ops.Shorten)
_RESIZING = (ops.Append, ops.Insert, ops.Remove, ops.Shorten)
_EQUALITY = (Operator.EQ, Operator.NE)


class _Unproved(Exception):
    """The order of a list may matter."""


def _require(condition: object) -> None:
    if not condition:
        raise _Unproved


def interchangeable_piles(program: Program, turns: set[Block]) -> dict[Shape, int | None]:
    """Returns the lists whose order does not matter at the blocks in `turns`.

    Each comes with the length that it must have for that to hold, or None if any will do.
    """
    play, found = _Play(program, turns), {}
    for shape in play.held:
        if shape.cls is list and shape.items and shape.items.type:
            try:
                found[shape] = _Proof(play, shape).length
            except _Unproved:
                continue
    return found


def _reach(starts: Iterable[Block], onward: Callable[[Block], Iterable[Block]]) -> set[Block]:
    found, waiting = set[Block](), list(starts)
    while waiting:
        if (block := waiting.pop()) not in found:
            found.add(block)
            waiting += onward(block)
    return found


def _is_number(holder: Holder) -> bool:
    return any(kind in holder.type for kind in (BOOL, INT, FLOAT))


class _Play:
    """`_Play` indexes the part of a program that can be run once a turn has started."""

    def __init__(self, program: Program, turns: set[Block]) -> None:
        self.program, self.turns, self.walks = program, turns, Walks(program, _IN_ORDER)
        self.sources, later = program.predecessors(), _reach(turns, lambda one: one.exit.targets)
        self.home = {op: block for block in program.blocks if block in later for op in block.ops}
        live = [one for block in program.blocks if block in turns for one in block.live]
        self.held = dict.fromkeys(shape for one in live for shape in one.type.reach())
        # A value in one of these lasts from one turn to the next.
        self.lasting: set[Holder] = {*live, *(slot for one in self.held for slot in one.slots)}
        self.setters: defaultdict[Value | None, list[Op]] = defaultdict(list)
        for op in program.ops():
            self.setters[op.dest] += [op] * (not isinstance(op, ops.Clear))
        self._linked: defaultdict[Holder, list[Holder]] = defaultdict(list)
        for op in self.home:
            is_equality = isinstance(op, ops.Compare) and op.operator in _EQUALITY
            pair = op.args if is_equality else moved_by(op) or ()
            if pair and all(_is_number(one) and not isinstance(one, Constant) for one in pair):
                self._linked[pair[0]].append(pair[1])
                self._linked[pair[1]].append(pair[0])

    def alike(self, values: Iterable[Value]) -> set[Holder]:
        """Returns these numbers, and all that they are moved to or from, or compared with."""
        found, waiting = set[Holder](), list[Holder](values)
        while waiting:
            if (holder := waiting.pop()) not in found:
                found.add(holder)
                waiting += self._linked[holder]
        return found

    def source_of(self, value: Value) -> Op | Value:
        """Returns the one op that works a value out, looking through copies, or else the value."""
        while len(setters := self.setters[value]) == 1:
            if not isinstance(setters[0], ops.Copy):
                return setters[0]
            value = setters[0].args[0]
        return value


class _Proof:
    """Making a `_Proof` raises `_Unproved` unless the order of lists of one shape is free."""

    def __init__(self, play: _Play, piles: Shape) -> None:
        self._play, self._piles = play, piles
        self.length: int | None = None
        self._lengths = {op for op in self._uses(piles) if isinstance(op, ops.Length)}
        self._unordered, self._counters = [piles], set[Value]()
        if indexed := self._indexed(piles):
            self._check_positions(indexed)
        for shape in self._unordered:  # This list grows as loops are checked.
            for read in self._walks_over(shape):
                self._check_walk(read)
            for op in self._indexed(shape) if shape is not piles else ():
                self._check_pick(op)

    def _uses(self, shape: Shape) -> list[Op]:
        return [op for op in self._play.home if op.args and op.args[0].type.only is shape]

    def _walks_over(self, shape: Shape) -> list[Op]:
        return [op for op in self._uses(shape) if type(op) is ops.GetItem and op.role is Role.WALKS]

    def _indexed(self, shape: Shape) -> list[Op]:
        """Returns the ops that use an index into a list, apart from loops and searches."""
        assert shape.items
        _require(not shape.is_bag)  # A further deck is one, though a search draws from it in order.
        free = [Role.SEARCHES] * is_uniform(shape.items.type)
        return [
            op
            for op in self._uses(shape)
            if isinstance(op, _BY_PLACE) and op.role not in free
            if not (type(op) is ops.GetItem and op.role is Role.WALKS)
        ]

    def _check_walk(self, read: Op) -> None:
        loop = self._play.walks.loop_of(read)
        if not loop:
            raise _Unproved
        numbering = self._counters.intersection(op.dest for op in loop.first.ops)
        self._check_loop(loop._replace(counters=loop.counters | numbering))

    def _check_loop(self, loop: Loop) -> None:
        filled = self._play.walks.effects(loop, may_hide_faults=True)
        if filled is None:
            raise _Unproved
        self._unordered += [shape for shape in filled if shape not in self._unordered]

    # These methods check an index that the player picks.

    def _check_pick(self, read: Op) -> None:
        """Checks that an op reads the option that was picked from the whole of a list."""
        play, shape = self._play, shape_of(read.args[0])
        picks = play.alike([read.args[1]])
        choices = [op for op in play.home if isinstance(op, ops.Choose) and op.dest in picks]
        _require(type(read) is ops.GetItem and len(choices) == 1)
        (choice,), options = choices, play.source_of(read.args[0])
        count = play.source_of(choice.args[0])
        if not (isinstance(count, ops.Length) and count in play.home and isinstance(options, Op)):
            raise _Unproved
        _require(play.source_of(count.args[0]) is options)
        # The list must be the same one, and unchanged, from when it is measured until it is read.
        start = play.home[count]
        between = _reach([play.home[read]], lambda one: () if one is start else play.sources[one])
        passed = [op for block in between - {start} for op in block.ops]
        passed += start.ops[start.ops.index(count) :]
        writes = [op for op in self._uses(shape) if isinstance(op, ops.Write)]
        _require({options, *writes}.isdisjoint(passed) and between.isdisjoint(play.turns - {start}))
        _require(all(isinstance(one, Variable) and one not in start.live for one in picks))
        readers = {op for op in self._indexed(shape) if play.source_of(op.args[0]) is options}
        lengths = {op for op in passed if isinstance(op, ops.Length)}
        lengths = {op for op in lengths if play.source_of(op.args[0]) is options}
        self._check_only_moved(picks, lengths, {choice, *readers})

    # These methods check the indexes into the list itself.

    def _check_positions(self, indexed: list[Op]) -> None:
        play, piles = self._play, self._piles
        made = [
            block
            for block in play.program.blocks
            for op in block.ops
            if isinstance(op, ops.New) and op.dest and op.dest.type.only is piles
        ]
        # Each list is sorted by itself, so a position must belong to just one.
        _require(len(made) == 1 and not piles.has_constants)
        _require(made[0] not in _reach(made[0].exit.targets, lambda one: one.exit.targets))
        _require(not any(isinstance(op, _RESIZING) for op in self._uses(piles)))
        positions = play.alike(op.args[1] for op in indexed)
        _require(positions.isdisjoint(play.lasting))
        allowed = set(indexed)
        for op in play.home:
            if isinstance(op, ops.Choose) and op.dest in positions:
                self._check_length(op.args[0])
                allowed.add(op)
            elif isinstance(op, ops.Arithmetic) and op.args[0] in positions:
                allowed |= self._counting_ops(op)
        _require(all(op.args[-1] not in positions for op in indexed if type(op) is ops.SetItem))
        self._check_only_moved(positions, self._lengths, allowed)

    def _counting_ops(self, step: Op) -> set[Op]:
        """Checks the loop over every position that an op advances, and returns its own ops."""
        play, counter, first = self._play, step.args[0], self._play.home[step]
        stores = [op for op in first.ops if op.dest is counter and op.args == (step.dest,)]
        match step, stores, play.walks.counted_by(counter, first):
            case ops.Arithmetic(Operator.ADD, args=(_, Constant(value=1))), [store], Loop() as loop:
                pass
            case _:
                return set()
        starts = [op for op in play.setters[counter] if op is not store]
        _require(all(type(op) is ops.Copy and _is_zero(op.args[0]) for op in starts))
        # The counter is one ahead from the store until the next pass.
        in_time = {*loop.test.ops, *first.ops[: first.ops.index(store)]}
        _require(all(op in in_time for op in play.home if counter in op.args))
        _require(all(op is store for op in play.home if step.dest in op.args))
        self._counters.add(counter)
        for read in (read for read in self._walks_over(self._piles) if play.home[read] is first):
            walk = play.walks.loop_of(read)
            _require(walk and play.walks.starts(*walk.counters) == play.walks.starts(counter))
            return {step, store, *starts}
        match loop.test.ops[-2:]:
            case [ops.Compare(Operator.GE) as test, ops.Branch(targets=(_, body)) as branch]:
                _require(test.args[0] is counter and branch.args == (test.dest,) and body is first)
                self._check_length(test.args[1])
                self._check_loop(loop)
                return {step, store, test, *starts}
        raise _Unproved

    def _check_length(self, bound: Value) -> None:
        """Checks that a number is the list's length. A constant is so only for that length."""
        match self._play.source_of(bound):
            case Constant(value=int(length)):
                _require(self.length in (None, length))
                self.length = length
            case source:
                _require(source in self._lengths)

    def _check_only_moved(self, indexes: set[Holder], lengths: Set[Op], allowed: set[Op]) -> None:
        """Checks that some indexes are only moved and compared, but for the `allowed` ops.

        The `lengths` are those of their list, so a test against one is known to hold.
        """
        play = self._play
        _require(not any(isinstance(one, Constant) for one in indexes))

        def always_holds(op: Op) -> bool:
            match op:
                case ops.Compare(Operator.GE, args=(index, low)) if op not in allowed:
                    return index in indexes and _is_zero(low)
                case ops.Compare(Operator.LT, args=(index, high)) if op not in allowed:
                    return index in indexes and play.source_of(high) in lengths
            return False

        def onward(block: Block) -> tuple[Block, ...]:
            *_, test, _ = [None, *block.ops]
            is_settled = test and always_holds(test) and block.exit.args == (test.dest,)
            return block.exit.targets[:1] if is_settled else block.exit.targets

        for op in (op for block in _reach(play.turns, onward) for op in block.ops):
            moved = moved_by(op) or ()
            if op in allowed or always_holds(op) or indexes.isdisjoint([op.dest, *op.args, *moved]):
                continue
            if isinstance(op, ops.Compare):
                _require(op.operator in _EQUALITY and indexes.issuperset(op.args))
            elif moved:
                is_index = isinstance(op, _BY_PLACE) and op.args[1] in indexes
                _require(not is_index and (moved[0] in indexes or not _is_number(moved[0])))
            else:
                _require(isinstance(op, ops.Switch | ops.Clear | ops.Show))


def _is_zero(value: Value) -> bool:
    return isinstance(value, Constant) and value.kind is INT and value.value == 0
