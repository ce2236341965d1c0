"""Python's operators, built-in functions and card attributes, by the types of their arguments."""

import math
from collections import Counter, deque
from typing import Any

from longodds.compiler.native.arithmetic import BINARY, Arithmetic
from longodds.compiler.native.containers import Containers
from longodds.compiler.native.ir import Word
from longodds.compiler.native.shapes import CONTAINERS, SEQUENCES, Mismatch, Shape, Value
from longodds.model.cards import Pack

_CONVERSIONS: dict[Any, str] = {list: "list", tuple: "tuple", deque: "deque", set: "set"}
_CONVERSIONS |= {dict: "dict", Counter: "Counter"}
_ROUNDINGS: dict[Any, str] = {int: "trunc", round: "rint", math.floor: "floor", math.ceil: "ceil"}


class Operators:
    def __init__(self, values: Containers, arithmetic: Arithmetic, pack: Pack) -> None:
        self._values, self._arithmetic, self._pack = values, arithmetic, pack

    def apply(self, kind: str, args: list[Value]) -> Value:
        values = self._values
        match kind, args:
            case "not_", [value]:
                return values.number(~values.truth(value))
            case "eq" | "ne", [left, right]:
                same = values.equal(left, right)
                return values.number(same if kind == "eq" else ~same)
            case "lt" | "le" | "gt" | "ge", [left, right]:
                return values.number(values.order(kind, left, right))
            case "is_", [left, right]:
                kinds = {left.shape.kind, right.shape.kind}
                constant = "constant" in left.shape.facts.marks | right.shape.facts.marks
                if None not in kinds and (constant or not kinds <= {"card", "list", "deque"}):
                    raise Mismatch("is compares something other than None", "use ==")
                return values.number(left.bits.equals(right.bits))
            case "contains", [row, wanted]:
                return values.number(values.find(row, wanted) >= 0)
            case "index" | "pos", [value]:
                return values.number(values.use(value, "number"))
            case "neg", [value]:
                return self._arithmetic.negative(value)
            case "invert", [value]:
                return values.number(~values.use(value, "number"))
            case "iadd", [left, right] if left.kind in ("list", "deque"):
                values.extend(left, right)
                return left
            case "or_" | "and_" | "sub", [left, right] if left.kind == "set":
                return values.combined(kind.rstrip("_"), left, right)
            case "add" | "iadd", [left, right] if left.kind in SEQUENCES:
                return values.joined(left, right)
            case "mul", [row, times] if row.kind in SEQUENCES:
                return values.repeated(row, times)
            case "mul", [times, row] if row.kind in SEQUENCES:
                return values.repeated(row, times)
            case _, [left, right] if (name := kind.removeprefix("i").rstrip("_")) in BINARY:
                return self._arithmetic.binary(name, left, right)
            case _:
                raise Mismatch(f"the operator {kind} is used")

    def attribute(self, card: Word, name: str) -> Value:
        values, pack, rank, suit = self._values, self._pack, card & 0xFFFF, card >> 16
        if name == "name":
            cards = (pack.card(r + 1, s) for s in range(pack.suits) for r in range(pack.ranks))
            names = values.code.table([values.text_number(card.name) for card in cards], "i32")
            return Value(names[suit * pack.ranks + rank - 1].to("i64"), Shape("text"))
        return values.number(
            rank if name == "rank" else suit if name == "suit" else (suit + 1) >> 1 & 1
        )

    def call(self, function: Any, args: list[Value]) -> Value:
        values, arithmetic = self._values, self._arithmetic
        match getattr(function, "__name__", ""), args:
            case "len", [row]:
                return values.number(values.lists.length(values.use(row, *CONTAINERS)))
            case "bool", [value]:
                return values.number(values.truth(value))
            case "abs", [value]:
                return self.call(max, [value, arithmetic.negative(value)])
            case "min" | "max", [best, *others]:
                for other in others:
                    better = values.order("lt" if function is min else "gt", other, best)
                    best.shape.unify(other.shape)
                    best = Value(better.pick(other.bits, best.bits), best.shape)
                return best
            case "divmod", [_, _]:
                return values.build(
                    "tuple", [arithmetic.binary(op, *args) for op in ("floordiv", "mod")]
                )
            case "pow", [_, _]:
                return arithmetic.binary("pow", *args)
            case "float", [value]:
                return arithmetic.binary("truediv", value, values.number(1))
            case _, [value] if function in _ROUNDINGS:
                return arithmetic.rounded(value, _ROUNDINGS[function])
            case _, [] if function in _CONVERSIONS:
                return values.build(_CONVERSIONS[function], [])
            case _, [source] if function in _CONVERSIONS:
                return values.converted(_CONVERSIONS[function], source)
        raise Mismatch(f"{function.__name__} is called")
