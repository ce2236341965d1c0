"""Finds, by interval analysis, which numbers or texts each variable can hold in any game."""

import math
import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass
from functools import reduce

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Op, Operator, Part
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import BOOL, FLOAT, Constant, Static, Value, shape_of
from longodds.compiler.passes.dominators import dominators

LiteralValue = int | float | str
_MOST_LITERALS = 256
_CHANGES_BEFORE_WIDENING = 6
_EXACT = 2.0**52  # Larger integers may be rounded as floats, so they are taken as infinite.
_MONOTONE: dict[Operator, Callable[[float, float], float]] = {
    Operator.ADD: operator.add,
    Operator.SUB: operator.sub,
    Operator.MUL: lambda left, right: left * right if left and right else 0,
}


@dataclass(frozen=True)
class ValueRange:
    """A `ValueRange` bounds a value from `low` to `high`.

    If the value only ever copies a few constants, those are its `literals`.
    """

    low: float = -math.inf
    high: float = math.inf
    literals: frozenset[LiteralValue] | None = None

    @classmethod
    def of(cls, literals: Iterable[LiteralValue]) -> "ValueRange":
        return reduce(cls.joined, map(_range_of_literal, literals), _EMPTY)

    def joined(self, other: "ValueRange") -> "ValueRange":
        both = None
        if self.literals is not None and other.literals is not None:
            both = self.literals | other.literals
        is_short = both is not None and len(both) <= _MOST_LITERALS
        ends = min(self.low, other.low), max(self.high, other.high)
        return ValueRange(*ends, both if is_short else None)

    def meets(self, other: "ValueRange") -> bool:
        """Returns whether a value may lie in both ranges."""
        if self.literals is not None and other.literals is not None:
            return not self.literals.isdisjoint(other.literals)
        return max(self.low, other.low) <= min(self.high, other.high)


_EMPTY, _ANY, _TRUTH = ValueRange(math.inf, -math.inf, frozenset()), ValueRange(), ValueRange(0, 1)


def _range_of_literal(literal: LiteralValue) -> ValueRange:
    if isinstance(literal, str) or not abs(literal) < _EXACT:
        return ValueRange(literals=frozenset([literal]))
    return ValueRange(literal, literal, frozenset([literal]))


def may_answer(sign: Operator, left: ValueRange, right: ValueRange, answer: bool) -> bool:
    """Tells whether a comparison of values in these ranges can give this answer."""
    if sign in (Operator.EQ, Operator.NE):
        if answer == (sign is Operator.EQ):
            return left.meets(right)
        is_one_text = left.literals is not None and len(left.literals) == 1
        return not (left == right and (is_one_text or left.low == left.high))
    if answer != (sign in (Operator.LT, Operator.LE)):
        left, right = right, left
    is_strict = answer == (sign in (Operator.LT, Operator.GT))
    return left.low < right.high if is_strict else left.low <= right.high


class Ranges:
    """`Ranges` holds the range of every variable, and of the fields and items of every shape."""

    def __init__(self, program: Program) -> None:
        self._faces = program.faces
        self._ranges = defaultdict[Hashable, ValueRange](lambda: _EMPTY)
        self._changes, self._is_settled = Counter[Hashable](), False
        self._note_constants(program)
        self.constants = dict(self._ranges)  # These slots hold so much in constant objects.
        self._floors = _guarded_subtractions(program)
        self._is_settled = False
        while not self._is_settled:
            self._is_settled = True
            for op in program.ops():
                self._note(op)

    def of(self, value: Value) -> ValueRange:
        if not isinstance(value, Constant):
            return self._ranges[value]
        return _range_of_literal(value.value) if isinstance(value.value, LiteralValue) else _ANY

    def answers(self, comparison: ops.Compare) -> list[bool]:
        """Lists the answers that a comparison may give."""
        left, right = map(self.of, comparison.args)
        return [one for one in (True, False) if may_answer(comparison.operator, left, right, one)]

    def _note_constants(self, program: Program) -> None:
        waiting = [arg for op in program.ops() for arg in op.args if isinstance(arg, Constant)]
        waiting += [
            one.constant for shape in program.shapes() for one in shape.slots if one.constant
        ]
        seen = set[Static]()
        for constant in waiting:
            if isinstance(static := constant.value, Static) and static not in seen:
                seen.add(static)
                shape = shape_of(constant)
                held = [(shape.fields.get(name), one) for name, one in static.fields.items()]
                for slot, one in held + [(shape.items, one) for one in static.items]:
                    self._ranges[slot] = self._ranges[slot].joined(self._stored(one))
                    waiting.append(one)

    def _stored(self, value: Value) -> ValueRange:
        """Returns the range that storing a value adds.

        None and objects add nothing, since a `Switch` keeps them from any comparison.
        """
        is_scalar = not isinstance(value, Constant) or isinstance(value.value, LiteralValue)
        return self.of(value) if is_scalar else _EMPTY

    def _note(self, op: Op) -> None:
        match op:
            case ops.SetField(name):
                self._widen(shape_of(op.args[0]).fields[name], self._stored(op.args[1]))
            case ops.SetItem() | ops.Append() | ops.Insert():
                self._widen(shape_of(op.args[0]).items, self._stored(op.args[-1]))
            case _ if op.dest:
                self._widen(op.dest, self._result(op))

    def _widen(self, place: Hashable, more: ValueRange) -> None:
        old = self._ranges[place]
        if (new := old.joined(more)) == old:
            return
        self._changes[place] += new.literals is None
        if self._changes[place] > _CHANGES_BEFORE_WIDENING:
            low = new.low if new.low == old.low else 0 if new.low >= 0 else -math.inf
            new = ValueRange(low, new.high if new.high == old.high else math.inf)
        self._ranges[place], self._is_settled = new, False

    def _result(self, op: Op) -> ValueRange:
        match op:
            case ops.Copy():
                return self._stored(op.args[0])
            case ops.Clear() | ops.New():
                return _EMPTY
            case ops.GetField(name):
                slot = shape_of(op.args[0]).fields[name]
                return self._stored(slot.constant) if slot.constant else self._ranges[slot]
            case ops.GetItem():
                return self._ranges[shape_of(op.args[0]).items]
            case ops.ReadCard(part):
                return self._of_cards(part)
            case ops.Length() | ops.CardsLeft():
                return ValueRange(0, math.inf)
            case ops.Lookup(table):
                return ValueRange(-1, max(table.values(), default=-1))
        if op.dest and op.dest.type.only is BOOL:
            return _TRUTH
        operands = [self.of(arg) for arg in op.args]
        match op:
            case ops.Chance(source) if source.gives_cards and not source.further:
                return _ANY
            case ops.Arithmetic() | ops.Pause() | ops.ToFloat() if _EMPTY in operands:
                return _EMPTY
            case ops.Pause():
                return ValueRange(0, operands[0].high - 1)
            case ops.ToFloat():
                return ValueRange(operands[0].low, operands[0].high)
            case ops.Arithmetic(sign):
                if op in self._floors:
                    operands[0] = ValueRange(
                        max(operands[0].low, self._floors[op]),
                        max(operands[0].high, self._floors[op]),
                    )
                return _calculated(sign, *operands, is_whole=FLOAT not in op.args[0].type)
        return _ANY

    def _of_cards(self, part: Part) -> ValueRange:
        faces = self._faces
        suits = range(max(pack.suits for pack in (faces.pack, *faces.further)))
        if part is Part.NAME and not faces.further:
            return ValueRange.of(card.name for card in faces.pack.cards)
        highest = {Part.RED: 1, Part.SUIT: suits[-1], Part.RANK: faces.rows[-1]}
        if part is Part.NAME or (faces.has_suitless_cards and part is not Part.RED):
            return _ANY
        return ValueRange(int(part is Part.RANK), highest[part])


def _guarded_subtractions(program: Program) -> dict[Op, float]:
    """Returns the least value of each subtraction's first operand, where a test ensures one.

    That is so for `n -= 3` inside `if n >= 3`, provided that just one op sets the variable.
    """
    setters: defaultdict[Value | None, list[Op]] = defaultdict(list)
    for op in program.ops():
        setters[op.dest].append(op)

    def origin(value: Value) -> Value:
        match setters[value]:
            case [ops.Copy(args=(copied,))] if len(setters[copied]) == 1:
                return origin(copied)
        return value

    above, sources = dominators(program), program.predecessors()
    floors: dict[Op, float] = {}
    for block in program.blocks:
        for op in block.ops:
            if (
                isinstance(op, ops.Arithmetic)
                and op.operator is Operator.SUB
                and len(setters[op.args[0]]) == 1
            ):
                inner = block
                while outer := above[inner]:
                    match outer.ops[-2:]:
                        case [
                            ops.Compare(
                                Operator.GE | Operator.GT, args=(tested, Constant(value=int(floor)))
                            ) as test,
                            ops.Branch(args=(answer,), targets=(if_so, _)),
                        ]:
                            if (
                                origin(tested) is origin(op.args[0])
                                and answer is test.dest
                                and if_so is inner
                                and len(sources[inner]) == 1
                            ):
                                floors[op] = max(floors.get(op, floor), floor)
                    inner = outer
    return floors


def _calculated(
    sign: Operator, left: ValueRange, right: ValueRange, *, is_whole: bool
) -> ValueRange:
    is_natural = is_whole and left.low >= 0 and right.low >= 0
    if sign in _MONOTONE:
        pairs = [(a, b) for a in (left.low, left.high) for b in (right.low, right.high)]
        ends = [end for pair in pairs if not math.isnan(end := _MONOTONE[sign](*pair))]
        low, high = min(ends, default=-math.inf), max(ends, default=math.inf)
        return ValueRange(
            min(low, _EXACT) if low > -_EXACT else -math.inf,
            max(high, -_EXACT) if high < _EXACT else math.inf,
        )
    if sign is Operator.MOD and is_whole and right.low >= 0:
        return ValueRange(0, right.high - 1)
    if sign is Operator.FLOORDIV and is_natural and left.high < math.inf:
        return ValueRange(0, left.high // max(right.low, 1))
    if sign is Operator.AND and is_natural:
        return ValueRange(0, min(left.high, right.high))
    return ValueRange(0, math.inf) if is_natural else _ANY


def score_bounds(program: Program, measure: str) -> ValueRange:
    """Returns a range that holds every score of a measure. A lone score has the name ""."""
    ranges, found = program.cached(Ranges), _EMPTY
    for op in program.ops():
        if isinstance(op, ops.Return):
            found = found.joined(ranges.of(op.args[0]))
        elif isinstance(op, ops.Report) and getattr(op.args[0], "value", measure) == measure:
            found = found.joined(ranges.of(op.args[1]))
            if ranges.of(op.args[2]).high > 1:  # A divisor takes the score towards 0.
                found = found.joined(ValueRange(0, 0))
    return found
