"""A game that also says how near it came to an event, by each of several guides."""

import math
from collections.abc import Callable
from enum import IntEnum
from typing import Any

from longodds.compiler.ir import ops
from longodds.compiler.ir.types import FLOAT, INT, TEXT, Constant, Type, Value
from longodds.compiler.native.game import NativeGame
from longodds.compiler.native.llvm import Memory, Word
from longodds.compiler.native.operations import DEFERRED
from longodds.compiler.native.splitting.tapes import TapeTable
from longodds.compiler.native.workspace import number_bits
from longodds.compiler.passes.deciding import Side
from longodds.model.outcomes import MAX_SCORE

LOST, WON = range(2)
OWN_GUIDE = "guide"  # the name of the measure
MOST_SIDES = 62
ASTRAY = -1e100  # a game that is not on its way has this level or a lower one
NOT_REACHED = 1e6  # how far a game is from a side of a fork that it never came to
_ROUNDING = 1e-9  # a score this near to the event is judged in Python, which reads it exactly
IsEvent = Callable[[object, int], int]  # of a value as it is reported, and its divisor


class Guide(IntEnum):
    """In the order in which they are trusted."""

    OWN, SCORE, MARGIN, DRAWS, STEPS = range(5)


def real(bits: Word) -> Word:
    return bits.convert("bitcast", "double")


def on_reals(instruction: str, left: Word, right: Word) -> Word:
    kind = "i1" if instruction.startswith("fcmp") else "double"
    return left.code.op(f"{instruction} {left}, {right.name}", kind)


def _larger(left: Word, right: Word) -> Word:
    return on_reals("fcmp ogt", left, right).pick(left, right)


def _smaller(left: Word, right: Word) -> Word:
    return on_reals("fcmp olt", left, right).pick(left, right)


class GuidedGame(NativeGame):
    """Its outcome is `WON` if the event happens, and `LOST` if it does not.

    Its `path` has a bit for each side of a fork that it took.
    """

    table: TapeTable

    def aim(
        self, ranges: Memory, is_event: IsEvent, deciding: list[ops.Compare], sides: list[Side]
    ) -> None:
        """`ranges` holds how many ranges of scores make the event, and then the ends of each."""
        self._ranges, self._is_event = ranges, is_event
        self._deciding, self._sides = deciding, sides
        self.lowest, self.highest = (self.code.slot(self.number(x)) for x in (math.inf, -math.inf))

    def number(self, value: float) -> Word:
        return real(self.code.constant(number_bits(value)))

    def start(self, *args: Any, **more: Any) -> TapeTable:
        super().start(*args, **more)
        code = self.code
        self.gap, self._margin = (code.slot(self.number(math.inf)) for _ in range(2))
        self._own, self._verdict = code.slot(self.number(-math.inf)), code.slot(DEFERRED)
        self.path, self.steps = code.slot(0), code.slot(0)
        self._misses = [code.slot(self.number(math.inf)) for _ in self._sides]
        return self.table

    def level_astray(self, missing: Word) -> Word:
        """For a game that did not take these sides. It is higher the more nearly it did."""
        total = self.number(1.0)
        unreached = on_reals("fadd", self.number(NOT_REACHED), self._earliness())
        for place, miss in enumerate(self._misses):
            is_reached = on_reals("fcmp olt", miss.value, self.number(math.inf))
            more = on_reals("fadd", total, is_reached.pick(miss.value, unreached))
            total = (missing & 1 << place).differs(0).pick(more, total)
        return on_reals("fmul", total, self.number(ASTRAY))

    def _earliness(self) -> Word:
        """With no margin to go by, as in `all(...)`, a longer game came nearer."""
        steps = (self.steps.value + 1).convert("sitofp", "double")
        return on_reals("fdiv", self.number(1.0), steps)

    def level(self, guide: Word) -> Word:
        """Higher is nearer."""
        zero = self.number(0.0)
        levels = {
            Guide.SCORE: on_reals("fsub", zero, self.gap.value),
            Guide.MARGIN: on_reals("fsub", zero, self._margin.value),
            Guide.DRAWS: self.table.events.value.convert("sitofp", "double"),
            Guide.STEPS: self.steps.value.convert("sitofp", "double"),
        }
        level = self._own.value
        for one, value in levels.items():
            level = guide.equals(one).pick(value, level)
        return level

    def _write(self, op: ops.Op) -> None:
        if op in self._deciding:
            self._margin.value = _smaller(self._margin_of(op), self._margin.value)
        for side, miss in zip(self._sides, self._misses, strict=True):
            if op is (side.comparison or side.test):
                now = self._margin_of(op) if side.comparison else self._earliness()
                miss.value = _smaller(now, miss.value) if side.wins else now
        if isinstance(op, ops.Branch):
            self._note_answer(op, op.args[0])
        super()._write(op)
        if isinstance(op, ops.Compare) and op.dest:
            self._note_answer(op, op.dest)

    def _margin_of(self, comparison: ops.Op) -> Word:
        margin = on_reals("fsub", *map(self._as_real, comparison.args))
        return self.code.intrinsic("fabs.f64", "double", margin)

    def _note_answer(self, test: ops.Op, truth: Value) -> None:
        for place, side in enumerate(self._sides):
            if side.test is test:
                bits, bit = self._ops.read(truth).bits, 1 << place
                is_given = bits.differs(0) if side.answer else bits.equals(0)
                self.path.value = self.path.value & ~bit | is_given.pick(bit, 0)

    def _go_to(self, block: ops.Block) -> None:
        if block in self._written:  # a pass of a loop, be it the rule's or the library's
            self.steps.value += 1
        super()._go_to(block)

    def _leave(self, op: ops.Exit) -> None:
        if isinstance(op, ops.Return):
            self._judge(op.args[0], Constant(1, INT))
        if isinstance(op, ops.Return | ops.Finish):
            self._end(self._verdict.value)
        else:
            super()._leave(op)

    def _act(self, op: ops.Op) -> None:
        if isinstance(op, ops.Report):
            self._report(*op.args)
        else:
            super()._act(op)

    def _report(self, name: Value, value: Value, divisor: Value) -> None:
        with self.code.when(self._verdict.value.equals(DEFERRED)):  # so it is the first measure
            self._judge(value, divisor)
        if TEXT not in value.type:
            own = self._ops.read(Constant(OWN_GUIDE, TEXT)).bits
            with self.code.when(self._ops.read(name).bits.equals(own)):
                self._own.value = on_reals("fdiv", self._as_real(value), self._as_real(divisor))

    def _as_real(self, value: Value) -> Word:
        bits = self._ops.read(value).bits
        return real(bits) if FLOAT in value.type else bits.convert("sitofp", "double")

    def _judge(self, value: Value, divisor: Value) -> None:
        code, is_near = self.code, self.code.constant(1, "i1")
        if TEXT not in value.type:
            score = on_reals("fdiv", self._as_real(value), self._as_real(divisor))
            size = code.intrinsic("fabs.f64", "double", score)
            self._ops.end_if(on_reals("fcmp ugt", size, self.number(float(MAX_SCORE))), DEFERRED)
            self._measure_gap(score)
            blur = on_reals("fmul", size, self.number(_ROUNDING))
            is_near = on_reals("fcmp ole", self.gap.value, blur)
        self._verdict.value = LOST
        with code.when(is_near):
            bits = [self._ops.read(one).bits for one in (value, divisor)]
            answer = self._ops.ask_host(self._is_event, (value, divisor), bits, Type([INT]))
            self._verdict.value = answer.bits

    def _measure_gap(self, score: Word) -> None:
        self.lowest.value = _smaller(score, self.lowest.value)
        self.highest.value = _larger(score, self.highest.value)
        with self.code.counting(0, self._ranges[0]) as number:
            low, high = (real(self._ranges[number * 2 + end]) for end in (1, 2))
            outside = _larger(on_reals("fsub", low, score), on_reals("fsub", score, high))
            self.gap.value = _smaller(_larger(outside, self.number(0.0)), self.gap.value)
