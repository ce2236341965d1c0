"""Typed values in generated code: constants, truth, equality and order."""

import struct
from collections import Counter, deque
from numbers import Integral
from typing import Any

from longodds.compiler.native.ir import Word
from longodds.compiler.native.lists import VALUES, Lists
from longodds.compiler.native.shapes import (
    CONTAINERS,
    MAX_DEPTH,
    NONE,
    SEQUENCES,
    TABLES,
    UNSET,
    Mismatch,
    Shape,
    Value,
)

_KINDS: dict[type, str] = {list: "list", deque: "deque", tuple: "record", range: "tuple"}
_KINDS |= {set: "set", frozenset: "set", dict: "dict", Counter: "Counter"}
_FLOAT_TESTS = {"lt": "olt", "le": "ole", "gt": "ogt", "ge": "oge"}
MAX_CONSTANT = 200_000
EXACT_IN_FLOAT = 2**53


class Values:
    def __init__(self, lists: Lists) -> None:
        self.lists, self.code = lists, lists.code
        self._texts: dict[str, int] = {"": 0}

    def number(self, bits: Word | int) -> Value:
        return Value(self.code.word(bits).to("i64"), Shape("number"))

    def text_number(self, text: str) -> int:
        return self._texts.setdefault(text, len(self._texts))

    def constant(self, thing: Any) -> Value:
        bits, shape = self._constant(thing, 0)
        return Value(Word(self.code, "i64", str(bits)), shape)

    def _constant(self, thing: Any, depth: int) -> tuple[int | str, Shape]:
        if thing is None:
            return NONE, Shape(mark="none")
        if isinstance(thing, Integral):
            if not UNSET < int(thing) < 2**63:
                raise Mismatch("a constant does not fit in 64 bits", "use a smaller one")
            return int(thing), Shape("number")
        if type(thing) is float:
            return struct.unpack("q", struct.pack("d", thing + 0.0))[0], Shape("float")
        if type(thing) is str:
            return self.text_number(thing), Shape("text")
        if type(thing) not in _KINDS or depth > MAX_DEPTH or len(thing) > MAX_CONSTANT:
            raise Mismatch(f"a constant {type(thing).__name__} is used")
        kind = _KINDS[type(thing)]
        items = [self._constant(item, depth + 1) for item in thing]
        shape = Shape("record", *(shape for _, shape in items), mark="constant")
        values: int | str = 0
        if kind != "record":
            shape = Shape(kind, shape.item, mark="constant")
        if kind in TABLES:
            values, held = self._constant(list(thing.values()), depth)
            shape.parts.append(held.item)
        start = self._address([bits for bits, _ in items] or [0])
        return self._address([len(items), len(items), start, values, 0]), shape

    def _address(self, words: list[int | str]) -> str:
        return f"ptrtoint (ptr {self.code.module.table(words, 'i64')} to i64)"

    def use(self, value: Value, *kinds: str) -> Word:
        """The bits of a value that must be of one of these kinds, and not None."""
        if value.kind not in kinds:
            if value.kind == "text":
                raise Mismatch("text is taken apart or built up", "only compare it, with == or in")
            raise Mismatch(f"a {value.shape} is used where a {kinds[0]} is needed")
        if value.shape.may_be_none:
            self.lists.fail_if(value.bits.equals(NONE))
        return value.bits

    def change(self, value: Value, *kinds: str) -> Word:
        """Like `use`, for a container that is about to be written to."""
        bits = self.use(value, *kinds)
        if "constant" in value.shape.facts.marks:
            raise Mismatch("a constant from outside the rule is changed", "change a copy of it")
        return bits

    def as_float(self, value: Value) -> Word:
        bits = self.use(value, "number", "float")
        if value.kind == "float":
            return bits.convert("bitcast", "double")
        self.lists.fail_if(~(bits + EXACT_IN_FLOAT).below(2 * EXACT_IN_FLOAT))
        return bits.convert("sitofp", "double")

    def truth(self, value: Value) -> Word:
        def known() -> Word:
            if value.kind in CONTAINERS:
                return self.lists.length(value.bits).differs(0)
            return (value.bits << 1 if value.kind == "float" else value.bits).differs(0)

        if value.shape.kind is None:
            return self.code.constant(0, "i1")
        if not value.shape.may_be_none:
            return known()
        answer = self.code.slot(0, "i1")
        with self.code.when(value.bits.differs(NONE)):
            answer.value = known()
        return answer.value

    def equal(self, left: Value, right: Value) -> Word:
        kinds = {
            "tuple" if side.shape.kind == "record" else side.shape.kind for side in (left, right)
        }
        if kinds in ({"number"}, {"card"}, {"text"}) or None in kinds:
            return left.bits.equals(right.bits)
        answer = self.code.slot(left.bits.equals(NONE) & right.bits.equals(NONE))
        with self.code.when(left.bits.differs(NONE) & right.bits.differs(NONE)):
            if kinds <= {"number", "float"}:
                answer.value = self._float_test("oeq", left, right)
            elif kinds & set(TABLES):
                raise Mismatch("dicts are compared")
            elif kinds == {"set"}:
                answer.value = self.is_subset(left, right) & self._lengths("eq", left, right)
            elif len(kinds) == 1:
                answer.value = self._compare_items("eq", left, right)
        return answer.value

    def order(self, test: str, left: Value, right: Value) -> Word:
        """`test` is lt, le, gt or ge."""
        # Never reached when sorting an empty list, or tuples that differ before their cards.
        if {None, "card"} & {left.shape.kind, right.shape.kind}:
            never = self.code.constant(1, "i1")
            self.lists.fail_if(never)
            return never
        if left.kind in SEQUENCES:
            kinds = ("tuple", "record") if left.kind in ("tuple", "record") else (left.kind,)
            self.use(left, *kinds), self.use(right, *kinds)
            return self._compare_items(test, left, right)
        if "float" in (left.kind, right.kind):
            return self._float_test(_FLOAT_TESTS[test], left, right)
        if left.kind == "set":
            self.use(left, "set"), self.use(right, "set")
            small, large = (left, right) if test in ("lt", "le") else (right, left)
            return self.is_subset(small, large) & self._lengths(test, left, right)
        return _whole_test(test, self.use(left, "number"), self.use(right, "number"))

    def _float_test(self, test: str, left: Value, right: Value) -> Word:
        return self.code.op(f"fcmp {test} {self.as_float(left)}, {self.as_float(right).name}", "i1")

    def _compare_items(self, test: str, left: Value, right: Value) -> Word:
        """Sequences compare at their first difference, or else by length."""
        code, lists, done = self.code, self.lists, self.code.label()
        lengths = lists.length(left.bits), lists.length(right.bits)
        answer = code.slot(_whole_test(test, *lengths))

        def compare(place: Word | int, ours: Shape, theirs: Shape) -> None:
            mine = Value(lists.items(left.bits)[place], ours)
            yours = Value(lists.items(right.bits)[place], theirs)
            with code.when(~self.equal(mine, yours)):
                answer.value = 0 if test == "eq" else self.order(test, mine, yours)
                code.jump(done)

        if left.kind == right.kind == "record":
            for place, shapes in enumerate(zip(left.shape.parts, right.shape.parts, strict=False)):
                compare(place, *shapes)
        else:
            with code.counting(0, lengths[0].at_most(lengths[1])) as at:
                compare(at, left.shape.item, right.shape.item)
        code.place(done)
        return answer.value

    def _lengths(self, test: str, left: Value, right: Value) -> Word:
        return _whole_test(test, self.lists.length(left.bits), self.lists.length(right.bits))

    def is_subset(self, small: Value, large: Value) -> Word:
        answer = self.code.slot(1, "i1")
        with self.code.counting(0, self.lists.length(small.bits)) as at:
            answer.value &= self.find(large, self.item(small, at)) >= 0
        return answer.value

    def item(self, row: Value, place: Word | int) -> Value:
        return Value(self.lists.items(row.bits)[place], row.shape.item)

    def values_of(self, table: Value) -> Value:
        """A dict's values, as a list in the order of its keys."""
        return Value(self.lists.header(table.bits)[VALUES], Shape("list", table.shape.parts[1]))

    def find(self, row: Value, wanted: Value) -> Word:
        """The first place of `wanted` among a container's items or keys, or -1."""
        code, done = self.code, self.code.label()
        self.use(row, *CONTAINERS)
        if row.kind not in SEQUENCES:
            _insist_on_hashable(wanted.shape)
        found = code.slot(-1)
        with code.counting(0, self.lists.length(row.bits)) as at:
            with code.when(self.equal(self.item(row, at), wanted)):
                found.value = at
                code.jump(done)
        code.place(done)
        return found.value


def _whole_test(test: str, left: Word, right: Word) -> Word:
    answer: Word = getattr(left, "equals" if test == "eq" else f"__{test}__")(right)
    return answer


def _insist_on_hashable(shape: Shape) -> None:
    if shape.kind in ("list", "deque", "set", *TABLES):
        raise Mismatch(f"a {shape} is used as a key", "make it a tuple")
    for part in shape.parts:
        _insist_on_hashable(part)
