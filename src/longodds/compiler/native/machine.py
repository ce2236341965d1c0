"""Writing one game of a lowered rule as native code."""

from abc import ABC, abstractmethod
from collections import defaultdict

from longodds.compiler.lowering.program import Block, Const, Operand, Program, Step, Unsupported
from longodds.compiler.native.arithmetic import Arithmetic
from longodds.compiler.native.containers import Containers
from longodds.compiler.native.dealing import Deck
from longodds.compiler.native.ir import ENTRY, Code, Module, Slot, Word
from longodds.compiler.native.lists import Lists
from longodds.compiler.native.operators import Operators
from longodds.compiler.native.shapes import CONTAINERS, UNSET, Mismatch, NotYetKnown, Shape, Value
from longodds.model.cards import Pack
from longodds.model.source import Line
from longodds.model.streams import MAX_BOUND
from longodds.reference.referee import MAX_SCORE

# Outcomes that are not scores. After FAULT, the referee plays the game and says what happened.
UNFINISHED = -(2**63)
FAULT = UNFINISHED + 1
OVERFLOW = UNFINISHED + 2  # plus the place of the line in `overflow_lines`
HEAP_WORDS = 1 << 22


class Machine(ABC):
    """Subclasses write the code around a game, and say what a choice does.

    Types are found by writing the code over and over until no variable's shape changes.
    """

    code: Code
    deck: Deck
    values: Containers

    def __init__(self, program: Program, pack: Pack, max_steps: int) -> None:
        self.program, self.pack, self.max_steps = program, pack, max_steps
        self.shapes: defaultdict[str, Shape] = defaultdict(Shape)
        self.overflow_lines: list[Line] = []
        self._only_tested = _only_tested(program)
        self._maybe_unset = {step.reads[0] for step in program.steps() if step.kind == "check"}

    @abstractmethod
    def write(self) -> None:
        """Write the entry function in `code`, calling `begin` and then `play`."""

    @abstractmethod
    def choose(self, choices: Word, block: Block) -> Word:
        """Write the player's pick. `block` is the one that ends in this choice."""

    def draw(self) -> Word:
        return self.deck.draw(self.fault)

    def pass_begins(self, block: Block) -> None:  # noqa: B027
        """Write anything that is due as a `while` loop's body, `block`, begins."""

    def module(self) -> Module:
        outline, before = None, object()
        try:
            while outline != before:
                self.code = Module().function(ENTRY, 1)
                self.write()
                before, outline = outline, [shape.outline() for shape in self.shapes.values()]
        except Mismatch as mismatch:
            raise Unsupported(self._at, *mismatch.args) from None
        return self.code.module

    def begin(self, deck: Deck, heap: Word, marked: bool = False) -> None:
        code = self.code
        self.deck, self.fault = deck, code.label()
        self.values = Containers(Lists(code, heap, heap + 8 * HEAP_WORDS, self.fault, marked))
        self.variables: defaultdict[str, Slot] = defaultdict(code.slot)
        self.steps_left = code.slot(self.max_steps)
        self._arithmetic = Arithmetic(self.values, self._overflow_if)
        self._operators = Operators(self.values, self._arithmetic, self.pack)

    def play(self) -> Word:
        """Write the game, and give its outcome."""
        code = self.code
        self._outcome, self._over, self._out_of_steps = code.slot(), code.label(), code.label()
        self._overflows: dict[Line, str] = {}
        self._labels = [code.label() for _ in self.program.blocks]
        for label, block in zip(self._labels, self.program.blocks, strict=True):
            code.place(label)
            for step in block.steps:
                self._write_step(step, block)
        self.overflow_lines = list(self._overflows)
        endings = {self.fault: FAULT, self._out_of_steps: UNFINISHED}
        endings |= {label: OVERFLOW + place for place, label in enumerate(self._overflows.values())}
        for label, outcome in endings.items():
            code.place(label)
            self._outcome.value = outcome
            code.jump(self._over)
        code.place(self._over)
        return self._outcome.value

    def _overflow_if(self, condition: Word) -> None:
        label = self._overflows.setdefault(self._at, self.code.label())
        self.code.jump_if(condition, label, rarely=True)

    def _read(self, operand: Operand) -> Value:
        if isinstance(operand, Const):
            return self.values.constant(operand.value)
        return Value(self.variables[operand].value, self.shapes[operand])

    def _write_step(self, step: Step, block: Block) -> None:
        code, self._at = self.code, step.at
        if step.keywords:
            raise Mismatch(f"the keyword {step.keywords[0]} is used")
        unfinished = code.checkpoint()
        try:
            value = self._value(step, [self._read(arg) for arg in step.args], block)
            if value and step.dest:
                if step.dest in self._only_tested and step.kind == "copy":
                    value = self.values.number(self.values.truth(value))
                self.shapes[step.dest].unify(value.shape)
                self.variables[step.dest].value = value.bits
        except NotYetKnown:
            # Still unknown at the last writing means that the value can only be None or missing.
            code.roll_back(unfinished)
            code.jump(self.fault)
        if step is block.steps[-1] and block.exits:
            code.jump(self._labels[block.exits[-1]])

    def _value(self, step: Step, args: list[Value], block: Block) -> Value | None:
        code, values, lists, kind = self.code, self.values, self.values.lists, step.kind
        match kind, args:
            case "copy", [value]:
                return value
            case "check", [value]:
                lists.fail_if(value.bits.equals(UNSET))
                return value
            case "unset", []:
                return Value(code.constant(UNSET), Shape())
            case "tick", []:
                self.steps_left.value -= 1
                code.jump_if(self.steps_left.value < 0, self._out_of_steps, rarely=True)
                if step is block.steps[0]:
                    self.pass_begins(block)
            case "branch", [condition]:
                code.jump_if(values.truth(condition), self._labels[block.exits[0]])
            case "jump", []:
                pass
            case "return", [score] if score.kind == "number":
                bits = values.use(score, "number")
                lists.fail_if((bits > MAX_SCORE) | (bits < -MAX_SCORE))
                self._outcome.value = bits
                code.jump(self._over)
            case "fail" | "return", _:
                code.jump(self.fault)
            case "draw", []:
                return Value(self.draw(), Shape("card"))
            case "left", []:
                return values.number(self.deck.left)
            case "put_back", [card]:
                self.deck.put_back(values.use(card, "card"), self.fault)
            case "choose" | "roll", [count]:
                bound = values.use(count, "number")
                lists.fail_if(~(bound - 1).below(MAX_BOUND))
                if kind == "roll":
                    return values.number(self.deck.shuffling.below(bound))
                return values.number(self.choose(bound, block))
            case "attr", [card]:
                return self._operators.attribute(values.use(card, "card"), step.detail)
            case "call", _:
                return self._operators.call(step.detail, args)
            case "method", [owner, *rest]:
                return values.method(owner, step.detail, rest)
            case "list" | "tuple" | "set" | "dict", _:
                return values.build(kind, args)
            case "indexable", [source]:
                return values.indexable(source, step.detail)
            case "unpack", [source]:
                return values.unpack(source, step.detail)
            case "getitem" | "setitem" | "getslice" | "sort_by", _:
                result: Value | None = getattr(values, kind)(*args)
                return result
            case "delitem", [row, index]:
                values.delitem(row, index)
            case "defaultdict", []:
                return values.build(f"defaultdict({step.detail.__name__})", [])
            case "size_mark" | "same_size", [holder, *mark]:
                fixed = holder.kind in ("list", "tuple", "record")
                size = code.constant(0) if fixed else lists.length(values.use(holder, *CONTAINERS))
                if mark and not fixed:
                    lists.fail_if(size.differs(mark[0].bits))
                return values.number(size)
            case "summand", [term]:
                if term.shape.kind == "float":
                    raise Mismatch("sum rounds floats in a way of its own", "use whole numbers")
                return term
            case "setslice" | "delslice", [row, *rest]:
                values.setslice(row, rest[:3], rest[3] if kind == "setslice" else None)
            case _:
                result = self._operators.apply(kind, args)
                if result.shape.kind == "number" and self._needs_room(step.dest or ""):
                    self._arithmetic.keep_clear_of_none(result)
                return result
        return None

    def _needs_room(self, variable: str) -> bool:
        shape = self.shapes[variable]
        return shape.may_be_none or any(
            shape.facts is self.shapes[other].facts for other in sorted(self._maybe_unset)
        )


def _only_tested(program: Program) -> set[str]:
    """Variables set by copies and used only for their truth, as in `pile and pile[-1].red`."""
    steps = list(program.steps())
    tested = {step.dest for step in steps if step.kind == "copy" and step.dest}
    tested -= {step.dest for step in steps if step.kind != "copy"}
    while True:
        used = {
            name
            for step in steps
            if step.kind not in ("branch", "not_") and step.detail is not bool
            if not (step.kind == "copy" and step.dest in tested)
            for name in step.reads
        }
        if not tested & used:
            return tested
        tested -= used
