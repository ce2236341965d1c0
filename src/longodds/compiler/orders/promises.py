"""Finds where the promises of a program may be, and which ops need them to be decided.

A promise stands for a card, a roll or a shuffled item that is not yet decided. It can be moved
about, and so can a promise of its rank or suit. Any other use needs its value.
"""

from collections import defaultdict
from collections.abc import Collection

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block, Op, Operator
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import Constant, Field, Shape, Value, Variable, shape_of
from longodds.compiler.library.sets import Entry
from longodds.compiler.passes.flows import slot_of
from longodds.compiler.passes.loops import loops_in


class Promises:
    """`Promises` follows the promises that the `sources` make. The `ignored` ops are never run.

    Attributes:
        slots: These fields and items may hold promises.
        needed: This maps each op that may need a promise's value to the variables that hold one.
        derived: These ops may make a promise from another, as reading a card's rank does.
        stores: These ops may store a promise in an object.
    """

    def __init__(self, program: Program, sources: Collection[Op], ignored: Collection[Op]) -> None:
        shuffled = (shape_of(op.args[0]).items for op in sources if isinstance(op, ops.ShuffleList))
        self.slots: set[Field] = set(filter(None, shuffled))
        self.needed: dict[Op, list[Variable]] = {}
        self.derived: set[Op] = set()
        self.stores: set[Op] = set()
        self._sources, self._ignored = sources, ignored
        self._rolls = _rolls_in(sources)
        self._early = self._before_loops(program) if sources else {}
        on_entry: dict[Block, set[Value]] = {block: set() for block in program.blocks}
        size = -bool(sources)
        while size != (size := len(self.slots) + sum(map(len, on_entry.values()))):
            for block, held in on_entry.items():
                held = set(held)
                for op in block.ops:
                    self._follow(op, held)
                for target in block.exit.targets:
                    on_entry[target].update(held.intersection(target.live))

    def _before_loops(self, program: Program) -> dict[Op, list[Value]]:
        """Returns, for an op just before each short loop, the variables that every pass needs.

        To decide those there keeps pauses out of a search, during which its set is no bag.
        """
        early: defaultdict[Op, list[Value]] = defaultdict(list)
        sources = program.cached(Program.predecessors)
        for head, body in loops_in(program).items():
            inside = [op for block in body for op in block.ops if op not in self._ignored]
            if any(isinstance(op, ops.Pause | ops.Tick) for op in inside):
                continue
            needed = {one for op in inside for one in self._strict_operands(op)}
            needed -= {op.dest for op in inside}
            for block in (block for block in sources[head] if block not in body):
                for variable in (one for one in head.live if one in needed):
                    set_at = [at for at, op in enumerate(block.ops, 1) if op.dest is variable]
                    for op in block.ops[max(set_at, default=0) :][:1]:
                        early[op].append(variable)
        return early

    def _strict_operands(self, op: Op) -> list[Value]:
        passed = _passed_on(op, self._rolls)
        return [one for place, one in enumerate(op.args) if place != passed]

    def _follow(self, op: Op, held: set[Value]) -> None:
        """Updates the variables that may hold promises, from those before an op to those after."""
        slot, is_passed = slot_of(op), False
        if held and op not in self._ignored:
            wanted = dict.fromkeys([*self._early.get(op, ()), *self._strict_operands(op)])
            if needed := [one for one in wanted if one in held and type(one) is Variable]:
                self.needed[op] = needed
                held.difference_update(needed)
            passed = _passed_on(op, self._rolls)
            is_passed = passed is not None and op.args[passed] in held
        if is_passed and slot:
            self.slots.add(slot)
            self.stores.add(op)
        elif is_passed and not isinstance(op, ops.Copy):
            self.derived.add(op)
        if op.dest and (is_passed or slot in self.slots or op in self._sources):
            held.add(op.dest)
        elif op.dest:
            held.discard(op.dest)


def only_stored(program: Program, sources: Collection[Op]) -> list[Op]:
    """Returns the sources whose results are put into objects, and are not looked at on the way."""
    uses: defaultdict[Value | None, list[Op]] = defaultdict(list)
    for op in program.ops():
        for arg in op.args:
            uses[arg].append(op)
    rolls = _rolls_in(sources)

    def is_only_stored(source: Op) -> bool:
        path = [source]
        for step in path:
            for op in uses[step.dest]:
                passed = _passed_on(op, rolls)
                if passed is None or step.dest in op.args[:passed]:
                    return False
                path += [op] * (op not in path)
        return any(map(slot_of, path))

    return list(filter(is_only_stored, sources))


def _rolls_in(sources: Collection[Op]) -> set[Value | None]:
    return {op.dest for op in sources if isinstance(op, ops.Chance) and not op.source.gives_cards}


def _passed_on(op: Op, rolls: set[Value | None]) -> int | None:
    """Returns the place of the operand that an op can take as a promise, if it has one."""
    match op:
        case ops.Copy() | ops.ReadCard():
            return 0
        case ops.Arithmetic(Operator.ADD, args=(roll, Constant(value=1))) if roll in rolls:
            return 0  # This is the library's step from a number below `sides` to a die's face.
        case ops.Write() if slot_of(op) and not _is_searched(shape_of(op.args[0])):
            return len(op.args) - 1
    return None


def _is_searched(shape: Shape) -> bool:
    """Returns whether a shape is part of a set or dict, whose members are always decided."""
    return shape.is_bag or shape.cls is Entry
