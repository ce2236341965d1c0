"""The types of a compiled rule's values, found by unification. Each value is one 64-bit word."""

from __future__ import annotations

from dataclasses import dataclass, field

from longodds.compiler.native.ir import Word

NONE = -(2**63)
UNSET = NONE + 1
SEQUENCES = ("list", "deque", "tuple", "record")  # a record is a tuple with a type for each place
TABLES = ("dict", "Counter", "defaultdict(int)", "defaultdict(list)")
CONTAINERS = (*SEQUENCES, *TABLES, "set")
MAX_DEPTH = 8


class Mismatch(Exception):
    """Something that the compiler cannot type: what it is, and optionally what to do instead."""


class NotYetKnown(Exception):
    """A type is needed that no assignment has given so far."""


@dataclass(eq=False)
class _Facts:
    kind: str | None
    parts: list[Shape]
    marks: set[str] = field(default_factory=set)
    merged: _Facts | None = None


class Shape:
    """A kind ("number", "card", "list"...), its parts' shapes, and marks: "none" if it may be
    None, "constant" if it may be one of the module's."""

    def __init__(self, kind: str | None = None, *parts: Shape, mark: str = "") -> None:
        self._facts = _Facts(kind, list(parts), {mark} if mark else set())

    @property
    def facts(self) -> _Facts:
        while self._facts.merged:
            self._facts = self._facts.merged
        return self._facts

    @property
    def kind(self) -> str | None:
        return self.facts.kind

    @property
    def parts(self) -> list[Shape]:
        return self.facts.parts

    @property
    def may_be_none(self) -> bool:
        return "none" in self.facts.marks

    @property
    def item(self) -> Shape:
        """The one shape of all the items, or of a table's keys. A record becomes a tuple."""
        facts = self.facts
        if facts.kind == "record":
            places = facts.parts
            facts.kind, facts.parts = "tuple", [Shape()]
            for place in places:
                self.parts[0].unify(place)
        return self.parts[0]

    def unify(self, other: Shape) -> None:
        if {self.kind, other.kind} <= {"tuple", "record"}:
            if self.kind != other.kind or len(self.parts) != len(other.parts):
                self.item.unify(other.item)
        ours, theirs = self.facts, other.facts
        if ours is theirs:
            return
        if ours.kind is None:
            ours, theirs = theirs, ours
        if theirs.kind not in (None, ours.kind):
            floats = {ours.kind, theirs.kind} == {"number", "float"}
            raise Mismatch(
                f"one variable or list holds both a {self} and a {other}",
                "write 0.0 for 0, or use whole numbers"
                if floats
                else "keep to one kind of value, with None for a gap",
            )
        theirs.merged = ours
        ours.marks |= theirs.marks
        for mine, yours in zip(ours.parts, theirs.parts, strict=False):
            mine.unify(yours)

    def outline(self, depth: int = 0) -> tuple[object, ...]:
        if depth > MAX_DEPTH:
            raise Mismatch("lists are nested without end", "keep to a fixed depth")
        return self.kind, sorted(self.facts.marks), [part.outline(depth + 1) for part in self.parts]

    def __str__(self) -> str:
        return "tuple" if self.kind == "record" else self.kind or "None"


@dataclass
class Value:
    bits: Word
    shape: Shape

    @property
    def kind(self) -> str:
        if self.shape.kind is None:
            raise NotYetKnown
        return self.shape.kind
