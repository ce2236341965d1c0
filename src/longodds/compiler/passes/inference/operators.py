"""Types operators, `is` and truth. On scalars they are ops, and otherwise calls of the library."""

import operator as python
from collections.abc import Callable, Hashable
from types import BuiltinFunctionType, FunctionType, ModuleType

from longodds.compiler.frontend import steps
from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Operator
from longodds.compiler.ir.types import (
    BOOL,
    CARD,
    FLOAT,
    INT,
    TEXT,
    Constant,
    Kind,
    Shape,
    Type,
    Unit,
    Value,
    Variable,
)
from longodds.compiler.library import numbers, protocols
from longodds.compiler.passes.inference.calls import (
    call_library,
    call_method,
    has_method,
    unwrap_enum,
)
from longodds.compiler.passes.inference.walker import CallArguments, Walker

NUMBERS = (BOOL, INT, FLOAT)
_MIRRORS = {"lt": "gt", "le": "ge", "gt": "lt", "ge": "le"}
_COMPARISONS = (Operator.EQ, Operator.NE, Operator.LT, Operator.LE, Operator.GT, Operator.GE)
_BITWISE = (Operator.AND, Operator.OR, Operator.XOR)
_CHECKED: dict[Operator, Callable[..., object]] = {
    Operator.TRUEDIV: numbers.divide,
    Operator.FLOORDIV: numbers.floor_divide,
    Operator.MOD: numbers.modulo,
    Operator.POW: numbers.power,
    Operator.LSHIFT: numbers.shift_left,
    Operator.RSHIFT: numbers.shift_right,
}
_BY_IDENTITY = (type(None), type, FunctionType, BuiltinFunctionType, ModuleType, BaseException)
_LARGEST_FOLDED = 1 << 12  # No larger exponent or shift is folded when compiling.


def ints_together(kind: Kind) -> Hashable:
    """Returns a key for `Walker.split` that tells all kinds apart, except for bool and int."""
    return INT if kind is BOOL else kind.family


def scalar(walker: Walker, value: Value, together: bool = True) -> tuple[Value, Type]:
    """Narrows a value to one kind, or with `together` to int and bool.

    An IntEnum gives its value.
    """
    value, type_ = walker.split(value, ints_together if together else lambda kind: kind.family)
    if isinstance(type_.only, Shape):
        value, kind = unwrap_enum(walker, value, type_.only)
        return value, Type([kind])
    return value, type_


def binary(walker: Walker, operator: Operator, left: Value, right: Value, in_place: bool) -> Value:
    """Returns the result of an arithmetic or comparison operator on values of any type."""
    together = operator not in _BITWISE  # True & True is True, but True & 1 is 1.
    if operator in (Operator.EQ, Operator.NE) and not _is_librarys_own_test(walker):
        walker.node.comparisons.append((left, right, walker.line))
    left, ours = scalar(walker, left, together)
    right, theirs = scalar(walker, right, together)
    if ours.within(*NUMBERS) and theirs.within(*NUMBERS) and operator is not Operator.MATMUL:
        return _on_numbers(walker, operator, left, right)
    name = operator.name.lower()
    if operator in (Operator.EQ, Operator.NE):
        if ours == theirs and ours.only in (TEXT, CARD):
            return arithmetic(walker, operator, left, right)
        helper = protocols.equal if name == "eq" else protocols.unequal
        return call_library(walker, helper, left, right)
    methods = [f"__{name}__", f"__{_MIRRORS.get(name, 'r' + name)}__"]
    named = map(walker.constant, [f"__i{name}__", *methods] if in_place else methods)
    dispatch = protocols.in_place if in_place else protocols.binary
    return call_library(walker, dispatch, left, right, *named)


def _is_librarys_own_test(walker: Walker) -> bool:
    """Returns whether this step is a library check, as for a divisor of 0, and not the rule's."""
    step = walker.position.step
    operands = [step.left, step.right] if isinstance(step, steps.Binary) else []
    is_literal = any(isinstance(operand, steps.Literal) for operand in operands)
    return is_literal and walker.context.function.file is None


def _on_numbers(walker: Walker, operator: Operator, left: Value, right: Value) -> Value:
    floats = FLOAT in (*left.type, *right.type)
    if floats and operator in _BITWISE:
        walker.raise_(TypeError)
    needs_no_test = isinstance(right, Constant) and isinstance(right.value, int) and right.value > 0
    if operator in _CHECKED and (floats or operator is Operator.TRUEDIV or not needs_no_test):
        return call_library(walker, _CHECKED[operator], left, right)
    if floats and not (isinstance(left, Constant) and isinstance(right, Constant)):
        left, right = to_float(walker, left), to_float(walker, right)
    return arithmetic(walker, operator, left, right)


def to_float(walker: Walker, number: Value) -> Value:
    """Returns a number as a float."""
    if FLOAT in number.type:
        return number
    if isinstance(number, Constant) and isinstance(number.value, int) and abs(number.value) < 2**53:
        return walker.constant(float(number.value))
    return walker.compute(ops.ToFloat(), FLOAT, number)


def arithmetic(walker: Walker, operator: Operator, left: Value, right: Value) -> Value:
    """Emits one op on two scalars, with no checks, or folds it if both are constants."""
    if isinstance(left, Constant) and isinstance(right, Constant):
        grows = operator in (Operator.POW, Operator.LSHIFT)
        if not (grows and isinstance(right.value, int) and right.value > _LARGEST_FOLDED):
            apply = getattr(python, f"__{operator.name.lower()}__")
            return walker.constant(apply(left.value, right.value))
    if operator in _COMPARISONS:
        return walker.compute(ops.Compare(operator), BOOL, left, right)
    both_bools = left.type.only is BOOL and right.type.only is BOOL
    kind = FLOAT if FLOAT in left.type else BOOL if operator in _BITWISE and both_bools else INT
    return walker.compute(ops.Arithmetic(operator), kind, left, right)


def try_operator(walker: Walker, value: Value, name: str, other: Value) -> Value:
    """Calls a method such as `__add__`, or returns NotImplemented if the value has none."""
    value, kind = walker.single(value)
    by_identity = isinstance(kind, Unit) and (
        isinstance(kind.value, _BY_IDENTITY) or kind.cls is object
    )
    if by_identity and name == "__or__" and isinstance(other, Constant):
        # This is a union, as in isinstance(x, int | str).
        if isinstance(value, Constant) and isinstance(value.value, type):
            return walker.constants.tuple_of(tuple, [value, other])
    if kind in NUMBERS or by_identity or not has_method(walker, kind, name):
        return walker.heap.unit(NotImplemented)
    return call_method(walker, value, name, CallArguments([other]))


def same(walker: Walker, left: Value, right: Value) -> Value:
    """Returns `left is right`. That is unsupported for values whose identity is not kept."""

    def is_unit(value: Value, unit: Kind) -> Value:
        return walker.constant(unit in walker.split(value, lambda kind: kind is unit)[1])

    # A split may turn `left` into a constant and walk this step again, which must then split alike.
    if isinstance(right, Constant) and isinstance(right.kind, Unit):
        return is_unit(left, right.kind)
    is_mixed, is_itself = (
        any(CARD in walker.heap.type_of(one) for one in (left, right)),
        left is right,
    )
    left, ours = walker.single(left)
    if isinstance(ours, Unit):
        return is_unit(left if is_itself else right, ours)
    right, theirs = walker.single(right)
    if isinstance(left, Constant) and isinstance(right, Constant):
        return walker.constant(left.source is right.source)
    if isinstance(ours, Shape) and ours.family == theirs.family:
        # Two shapes that are apart now may be merged later, so they are merged at once.
        walker.heap.widen(Variable(Type([ours])), Type([theirs]))
    elif ours is not theirs:
        return walker.constant(False)
    if ours is BOOL:
        return arithmetic(walker, Operator.EQ, left, right)
    # This happens when a move is a word or a pair, and is unpacked.
    if is_mixed and ours is not CARD:
        walker.end(ops.Defer(f"is compares two values of type {ours.cls.__name__}"))
    if not (ours is CARD or (isinstance(ours, Shape) and ours.has_identity)):
        walker.unsupported(f"is compares two values of type {ours.cls.__name__}", "use ==")
    return walker.compute(ops.Same(), BOOL, left, right)


def truth(walker: Walker, value: Value) -> Value:
    """Returns `bool(value)`."""
    value, type_ = scalar(walker, value)
    kind = type_[0]
    if isinstance(value, Constant) and not isinstance(kind, Shape | Unit):
        return walker.constant(bool(value.value))
    if type_.only is BOOL:
        return value
    if kind is TEXT:
        return arithmetic(walker, Operator.NE, value, walker.constant(""))
    if kind in NUMBERS:
        return arithmetic(walker, Operator.NE, value, walker.constant(0.0 if kind is FLOAT else 0))
    if isinstance(kind, Unit) and isinstance(kind.value, _BY_IDENTITY):
        return walker.constant(bool(kind.value))
    if has_method(walker, kind, "__bool__") or has_method(walker, kind, "__len__"):
        return call_library(walker, protocols.truth, value)
    return walker.constant(True)
