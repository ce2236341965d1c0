"""Python's arithmetic in 64 bits. A result that does not fit is reported, never wrapped."""

from collections.abc import Callable

from longodds.compiler.native.ir import Word
from longodds.compiler.native.shapes import NONE, UNSET, Mismatch, Shape, Value
from longodds.compiler.native.values import EXACT_IN_FLOAT, Values

BINARY = (
    "add",
    "sub",
    "mul",
    "truediv",
    "floordiv",
    "mod",
    "pow",
    "lshift",
    "rshift",
    "and",
    "or",
    "xor",
)
_FLOAT = {"add": "fadd", "sub": "fsub", "mul": "fmul", "truediv": "fdiv"}


class Arithmetic:
    def __init__(self, values: Values, overflow_if: Callable[[Word], None]) -> None:
        self._values, self._code, self._overflow_if = values, values.code, overflow_if
        self._fail_if = values.lists.fail_if

    def binary(self, name: str, left: Value, right: Value) -> Value:
        values = self._values
        if name == "truediv" or "float" in (left.kind, right.kind):
            return self._float(name, left, right)
        a, b = values.use(left, "number"), values.use(right, "number")
        match name:
            case "add" | "sub" | "mul":
                bits = self._checked(name, a, b)
            case "floordiv" | "mod":
                bits = self._divide(a, b)[name == "mod"]
            case "pow":
                bits = self._power(a, b)
            case "lshift":
                self._fail_if(b < 0)
                bits = a << b.at_most(63)
                self._overflow_if(
                    bits.signed_shift(b.at_most(63)).differs(a) | (b > 63) & a.differs(0)
                )
            case "rshift":
                self._fail_if(b < 0)
                bits = a.signed_shift(b.at_most(63))
            case _:
                bits = getattr(a, f"__{name}__")(b)
        return values.number(bits)

    def negative(self, value: Value) -> Value:
        return self.binary("sub", self._values.number(0), value)

    def rounded(self, value: Value, how: str) -> Value:
        """`how` is LLVM's trunc, floor, ceil or rint."""
        if value.kind != "float":
            return self._values.number(self._values.use(value, "number"))
        code = self._code
        whole = code.intrinsic(f"{how}.f64", "double", self._values.as_float(value))
        size = code.intrinsic("fabs.f64", "double", whole)
        self._fail_if(code.op(f"fcmp uge {size}, {EXACT_IN_FLOAT}.0", "i1"))
        return self._values.number(whole.convert("fptosi", "i64"))

    def keep_clear_of_none(self, value: Value) -> None:
        """The two lowest words stand for None and for an unset variable."""
        self._overflow_if(value.bits <= UNSET)

    def _checked(self, name: str, a: Word, b: Word) -> Word:
        pair = self._code.intrinsic(f"s{name}.with.overflow.i64", "{i64, i1}", a, b)
        self._overflow_if(self._code.op(f"extractvalue {pair}, 1", "i1"))
        return self._code.op(f"extractvalue {pair}, 0", "i64")

    def _divide(self, a: Word, b: Word) -> tuple[Word, Word]:
        """Quotient and remainder, rounding down as Python does."""
        code = self._code
        self._fail_if(b.equals(0))
        quotient, remainder = code.slot(), code.slot()
        signed, done = code.label(), code.label()
        code.jump_if((a | b) < 0, signed)
        quotient.value, remainder.value = a.unsigned_quotient(b), a.unsigned_remainder(b)
        code.jump(done)
        code.place(signed)
        self._overflow_if(a.equals(NONE))
        left = a.remainder(b)
        short = left.differs(0) & ((left ^ b) < 0)
        quotient.value, remainder.value = a.quotient(b) - short.to("i64"), left + short.pick(b, 0)
        code.place(done)
        return quotient.value, remainder.value

    def _power(self, base: Word, exponent: Word) -> Word:
        code = self._code
        self._fail_if(exponent < 0)
        result, square, bits = code.slot(1), code.slot(base), code.slot(exponent)
        with code.loop() as done:
            with code.when((bits.value & 1).differs(0)):
                result.value = self._checked("mul", result.value, square.value)
            bits.value >>= 1
            code.jump_if(bits.value.equals(0), done)
            square.value = self._checked("mul", square.value, square.value)
        return result.value

    def _float(self, name: str, left: Value, right: Value) -> Value:
        if name not in _FLOAT:
            raise Mismatch("a float is used with //, %, ** or a bit operator")
        code, a, b = self._code, self._values.as_float(left), self._values.as_float(right)
        if name == "truediv":
            self._fail_if((right.bits << 1).equals(0))
        result = code.op(f"{_FLOAT[name]} {a}, {b.name}", "double")
        self._fail_if(code.op(f"fcmp uno {result}, 0.0", "i1"))
        # Adding zero turns -0.0, whose bits are None's, into 0.0.
        result = code.op(f"fadd {result}, 0.0", "double")
        return Value(result.convert("bitcast", "i64"), Shape("float"))
