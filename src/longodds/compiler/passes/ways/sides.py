"""Lists the sides, or outcomes, of a program's tests, any of which may lead to a rare event.

A test is any op whose result can jump as its operands move: a comparison, a lookup, an index, a
product or a quotient. The library writes `min`, `max`, `in` and the rest with these.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block, Op, Operator
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import BOOL, FLOAT, INT, TEXT, Constant, Static, Value
from longodds.compiler.passes.dominators import dominators
from longodds.compiler.passes.ranges import LiteralValue, Ranges, ValueRange, may_answer
from longodds.compiler.passes.ways.deciding import NO_OUTCOME, setters_in, settled_result
from longodds.compiler.passes.ways.varying import varying_variables

MOST_SIDES, MOST_TOTALS = 400, 64
_MOST_KEYS = 64  # Of a table with more keys, only the lowest and the highest are watched.
_ZERO = Constant(0, INT)
_JOINS = (Operator.MUL, Operator.AND)  # Their result is nonzero only if both operands are.
_STEPS = (Operator.FLOORDIV, Operator.RSHIFT, Operator.POW)
_TOTALLED = (ops.Arithmetic, ops.Compare, ops.GetItem, ops.ReadCard, ops.Length, ops.Host)
Pair = tuple[Value, Value]


@dataclass(eq=False)
class Side:
    """A game takes this side if, at any visit to `op`, the two `tested` values are as wanted."""

    op: Op
    tested: Pair
    are_equal: bool
    margins: tuple[Pair, ...] = ()  # A game comes nearer as the two values of any pair do.
    only_if: Pair | None = None  # A visit counts only if these two are equal.
    wins: bool = False  # Taking it wins the game, with no further test.
    is_exact: bool = False  # Its margin must be exactly 0, and not merely pass 0.
    compares_constants: bool = False  # Other sides decide which two constants meet.
    needs: list["Side"] = field(default_factory=list)  # A game must take these first.


class Watched(NamedTuple):
    """`Watched` lists what is measured in each game, in order to search for ways to an event."""

    sides: list[Side]
    totals: list[Op]  # The sum of each one's results may lead to a side that has no margin.
    unwatched: list[Side]  # These sides were past the limit on how many are watched.


def what_to_watch(program: Program, is_win: Callable[[object], bool]) -> Watched:
    """Lists every side that chance may bring about, with the sure wins and the latest first."""
    return _Finder(program, is_win).watched()


class _Finder:
    def __init__(self, program: Program, is_win: Callable[[object], bool]) -> None:
        self._program, self._is_win = program, is_win
        self._varying, self._ranges = varying_variables(program), Ranges(program)
        self._setters = setters_in(program)
        # These are the sides on which an op's result is true, or false.
        self._truths: dict[tuple[Op | None, bool], Side] = {}

    def watched(self) -> Watched:
        program, sides = self._program, list[Side]()
        above, sources = dominators(program), program.predecessors()
        needed: dict[Block | None, list[Side]] = {None: []}
        for block in program.blocks:
            needed[block] = needed[above[block]] + self._side_into(block, sources[block])
            for place, op in enumerate(block.ops):
                if any(arg in self._varying for arg in op.args):
                    for side in self._sides_of(op, block.ops[place:]):
                        side.needs = list(dict.fromkeys(needed[block] + side.needs))
                        sides.append(side)
        sides.sort(key=lambda side: side.wins)
        sides.reverse()
        totals = [op for op in program.ops() if self._is_totalled(op)]
        return Watched(sides[:MOST_SIDES], totals[-MOST_TOTALS:], sides[MOST_SIDES:])

    def _is_totalled(self, op: Op) -> bool:
        if not (isinstance(op, _TOTALLED) and op.dest and op.dest in self._varying):
            return False
        return op.dest.type.only in (BOOL, INT, FLOAT)

    def _origin(self, value: Value) -> Op | None:
        """Finds the one op that works a value out, however it has been copied since."""
        while len(self._setters[value]) == 1:
            op = self._setters[value][0][0]
            if not isinstance(op, ops.Copy):
                return op
            value = op.args[0]
        return None

    def _side_into(self, block: Block, sources: list[Block]) -> list[Side]:
        if len(sources) != 1 or not isinstance(test := sources[0].exit, ops.Branch):
            return []
        answer = block is test.targets[0]
        side = self._truths.get((test, answer))
        side = side or self._truths.get((self._origin(test.args[0]), answer))
        return [side] if side else []

    def _sides_of(self, op: Op, rest: list[Op]) -> Iterator[Side]:
        match op:
            case ops.Compare():
                yield from self._of_comparison(op, rest[1:])
            case ops.Branch() if not isinstance(self._origin(op.args[0]), ops.Compare):
                for answer in (True, False):
                    yield from self._of_truth(op, op.args[0], answer, rest)
            case ops.Lookup(table):
                is_text = TEXT in op.args[0].type
                keys = [key for key in table if isinstance(key, str if is_text else int)]
                for key in self._possible(op.args[0], keys):  # type: ignore[arg-type]
                    yield Side(
                        op, (op.args[0], key), True, _margins(op.args[0], key), is_exact=True
                    )
            case ops.GetItem() if op.args[1] in self._varying:
                yield from self._of_index(op)
            case ops.Arithmetic(sign) if sign in _JOINS and self._varying.issuperset(op.args):
                for side in self._of_result(op):
                    parts = (self._truths.get((self._origin(arg), True)) for arg in op.args)
                    side.needs = [one for part in parts if part for one in (*part.needs, part)]
                    yield side
            case ops.Arithmetic(sign) if sign in _STEPS:
                yield from self._of_result(op, _margins(*op.args) * (sign is Operator.FLOORDIV))
            case ops.Truncate():
                yield from self._of_result(op, _margins(op.args[0], Constant(1, INT)))
            case ops.Host():
                yield from self._of_result(op)

    def _of_truth(self, op: Op, truth: Value, answer: bool, rest: list[Op]) -> Iterator[Side]:
        """Yields the side for one answer, unless that is sure to lose or is the only way on."""
        result, other = (
            settled_result(rest, {truth: one}, self._ranges) for one in (answer, not answer)
        )
        wins = self._is_win(result)
        if (wins or result is None) and other is not NO_OUTCOME:
            side = self._truths[op, answer] = Side(op, (truth, _ZERO), not answer, wins=wins)
            yield side

    def _of_comparison(self, op: ops.Compare, rest: list[Op]) -> Iterator[Side]:
        """Yields the sides of a comparison.

        If an operand runs through constants, such as a dict's keys, each has sides of its own.
        """
        assert op.dest
        ranges = [self._ranges.of(arg) for arg in op.args]
        keys = [self._literals(arg) for arg in op.args]
        keyed = min((0, 1), key=lambda place: len(keys[place]) or _MOST_KEYS + 1)
        for answer in self._ranges.answers(op):
            for side in self._of_truth(op, op.dest, answer, rest):
                side.margins = _margins(*op.args)
                side.is_exact = op.operator is (Operator.EQ if answer else Operator.NE)
                side.compares_constants = min(map(len, keys)) > 1
                yield side
                if len(keys[keyed]) < 2 or op.operator is (Operator.NE if answer else Operator.EQ):
                    continue
                for key in keys[keyed]:
                    left, right = (
                        self._ranges.of(key) if at == keyed else ranges[at] for at in (0, 1)
                    )
                    if may_answer(op.operator, left, right, answer):
                        yield replace(side, only_if=(op.args[keyed], key))

    def _of_index(self, op: Op) -> Iterator[Side]:
        """Yields a side for each constant in a list.

        In a constant list, its index gives a margin.
        """
        assert op.dest
        table, index = op.args
        is_fixed = isinstance(table, Constant) and isinstance(table.value, Static)
        held = [one.value for one in table.value.items] if is_fixed else []  # type: ignore[union-attr]
        reach, items = self._ranges.of(index), self._literals(op.dest)
        for item in items if len(items) > 1 else ():
            places = [at for at, one in enumerate(held) if one == item.value]
            places = [at for at in places if reach.low <= at <= reach.high]
            if places or not is_fixed:
                ends = (Constant(at, INT) for at in dict.fromkeys(places[:1] + places[-1:]))
                yield Side(
                    op, (op.dest, item), True, tuple((index, end) for end in ends), is_exact=True
                )

    def _of_result(self, op: Op, margins: tuple[Pair, ...] = ()) -> Iterator[Side]:
        """Yields the side on which the op's result is not zero."""
        if op.dest and op.dest.type.only in (BOOL, INT, FLOAT):
            if may_answer(Operator.NE, self._ranges.of(op.dest), ValueRange.of([0]), True):
                side = self._truths[op, True] = Side(op, (op.dest, _ZERO), False, margins)
                yield side

    def _literals(self, value: Value) -> list[Constant]:
        literals = self._ranges.of(value).literals
        if literals is None or (kind := value.type.only) not in (INT, FLOAT, TEXT):
            return []
        return self._possible(value, [one for one in literals if isinstance(one, kind.cls)])

    def _possible(self, value: Value, keys: list[LiteralValue]) -> list[Constant]:
        reach, kind = self._ranges.of(value), value.type[-1]
        keys = sorted(
            key for key in keys if _fits_a_word(key) and reach.meets(ValueRange.of([key]))
        )
        if len(keys) > _MOST_KEYS:
            keys = keys[: _MOST_KEYS // 2] + keys[-_MOST_KEYS // 2 :]
        return [Constant(key, kind) for key in keys]


def _fits_a_word(key: LiteralValue) -> bool:
    return not isinstance(key, int) or abs(key) < 2**63


def _margins(*pair: Value) -> tuple[Pair, ...]:
    return () if TEXT in pair[0].type else ((pair[0], pair[1]),)
