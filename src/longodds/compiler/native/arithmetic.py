"""Writes Python's arithmetic in 64 bits. A result that does not fit is reported, never wrapped."""

from collections.abc import Callable

from longodds.compiler.ir.ops import Operator
from longodds.compiler.llvm.builder import Code, Word

EXACT_IN_FLOAT = 2**53
_LOWEST = -(2**63)
_TESTS = {
    Operator.EQ: ("eq", "oeq"),
    Operator.NE: ("ne", "one"),
    Operator.LT: ("slt", "olt"),
    Operator.LE: ("sle", "ole"),
    Operator.GT: ("sgt", "ogt"),
    Operator.GE: ("sge", "oge"),
}
_ON_FLOATS = {
    Operator.ADD: "fadd",
    Operator.SUB: "fsub",
    Operator.MUL: "fmul",
    Operator.TRUEDIV: "fdiv",
}


def _real(bits: Word) -> Word:
    return bits.convert("bitcast", "double")


class ArithmeticWriter:
    """An `ArithmeticWriter` writes operations on the bits of integers and floats.

    It calls `overflow_if` with each condition under which the result would not be Python's.
    """

    def __init__(self, code: Code, overflow_if: Callable[[Word], None]) -> None:
        self._code, self._overflow_if = code, overflow_if

    def compare(self, operator: Operator, a: Word, b: Word, floats: bool) -> Word:
        whole, real = _TESTS[operator]
        if floats:
            return self._code.op(f"fcmp {real} {_real(a)}, {_real(b).name}", "i1")
        return self._code.op(f"icmp {whole} {a}, {b.name}", "i1")

    def on_floats(self, operator: Operator, a: Word, b: Word) -> Word:
        result = self._code.op(f"{_ON_FLOATS[operator]} {_real(a)}, {_real(b).name}", "double")
        # A NaN is in a list only if it is the very same object, which we cannot tell.
        self._overflow_if(self._code.op(f"fcmp uno {result}, 0.0", "i1"))
        return result.convert("bitcast", "i64")

    def to_float(self, whole: Word) -> Word:
        self._overflow_if(~(whole + EXACT_IN_FLOAT).below(2 * EXACT_IN_FLOAT))
        return whole.convert("sitofp", "double").convert("bitcast", "i64")

    def truncate(self, bits: Word) -> Word:
        size = self._code.intrinsic("fabs.f64", "double", _real(bits))
        self._overflow_if(self._code.op(f"fcmp uge {size}, {EXACT_IN_FLOAT}.0", "i1"))
        return _real(bits).convert("fptosi", "i64")

    def on_wholes(self, operator: Operator, a: Word, b: Word, always_fits: bool) -> Word:
        match operator:
            case Operator.ADD | Operator.SUB | Operator.MUL if always_fits:
                return self._code.op(f"{operator.name.lower()} nsw {a}, {b.name}", "i64")
            case Operator.ADD | Operator.SUB | Operator.MUL:
                return self._checked(operator.name.lower(), a, b)
            case Operator.FLOORDIV:
                return self._divide(a, b)[0]
            case Operator.MOD:
                return self._divide(a, b)[1]
            case Operator.POW:
                return self._power(a, b)
            case Operator.LSHIFT:
                bits = a << b.at_most(63)
                lost = bits.signed_shift(b.at_most(63)).differs(a)
                self._overflow_if(lost | (b > 63) & a.differs(0))
                return bits
            case Operator.RSHIFT:
                return a.signed_shift(b.at_most(63))
            case Operator.AND:
                return a & b
            case Operator.OR:
                return a | b
        return a ^ b

    def _checked(self, name: str, a: Word, b: Word) -> Word:
        pair = self._code.intrinsic(f"s{name}.with.overflow.i64", "{i64, i1}", a, b)
        self._overflow_if(self._code.op(f"extractvalue {pair}, 1", "i1"))
        return self._code.op(f"extractvalue {pair}, 0", "i64")

    def _divide(self, a: Word, b: Word) -> tuple[Word, Word]:
        """Returns the quotient and the remainder, rounding down as Python does."""
        code = self._code
        quotient, remainder = code.slot(), code.slot()
        signed, done = code.label(), code.label()
        code.jump_if((a | b) < 0, signed)
        quotient.value, remainder.value = a.unsigned_quotient(b), a.unsigned_remainder(b)
        code.jump(done)
        code.place(signed)
        self._overflow_if(a.equals(_LOWEST))
        left = a.remainder(b)
        short = left.differs(0) & ((left ^ b) < 0)
        quotient.value, remainder.value = a.quotient(b) - short.to("i64"), left + short.pick(b, 0)
        code.place(done)
        return quotient.value, remainder.value

    def _power(self, base: Word, exponent: Word) -> Word:
        code = self._code
        result, square, bits = code.slot(1), code.slot(base), code.slot(exponent)
        with code.loop() as done:
            with code.when((bits.value & 1).differs(0)):
                result.value = self._checked("mul", result.value, square.value)
            bits.value >>= 1
            code.jump_if(bits.value.equals(0), done)
            square.value = self._checked("mul", square.value, square.value)
        return result.value
