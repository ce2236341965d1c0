"""Writes native code for the ops that work on values. `game.py` has those that steer a game."""

from collections.abc import Callable
from typing import NamedTuple

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Part
from longodds.compiler.ir.types import (
    CARD,
    FLOAT,
    TEXT,
    Constant,
    Kind,
    Type,
    Value,
    Variable,
    shape_of,
)
from longodds.compiler.kernels.games import DEFERRED, OBSTACLE, OUT_OF_MEMORY
from longodds.compiler.llvm.builder import Code, Memory, Slot, Word
from longodds.compiler.native import texts, workspace
from longodds.compiler.native.arithmetic import ArithmeticWriter
from longodds.compiler.native.layout import PRESENT, Held, MemoryLayout
from longodds.compiler.native.lookups import look_up
from longodds.compiler.native.objects import Objects
from longodds.compiler.native.statics import Statics
from longodds.compiler.native.workspace import HEAP_BYTES, HostCall, HostCalls
from longodds.compiler.passes.tabulation import Tabulated
from longodds.model.source import SourceLine


class Obstacle(NamedTuple):
    """An `Obstacle` is a limit of compiled code that a game may meet at one line of the rule."""

    at: SourceLine
    what: str

    def __str__(self) -> str:
        return f"at {self.at}, {self.what}"


class Operations:
    """`Operations` holds a game's variables and heap, and writes the ops that use them."""

    def __init__(self, code: Code, layout: MemoryLayout, space: Memory, marked: bool) -> None:
        self.code, self.layout, self.space = code, layout, space
        self.statics, self.host = Statics(code.module, layout), HostCalls()
        self.heap, self.heap_bytes = self._find_heap()
        self.top = code.slot(self.heap)
        self.objects = Objects(code, layout, self._allocate, marked)
        self.endings: dict[int, str] = {}  # This has a label for each outcome that is not a score.
        self.obstacles: list[Obstacle] = []
        self.at = SourceLine("", 0)
        self._arithmetic = ArithmeticWriter(code, self._overflow_if)
        self._variables: dict[Variable, tuple[Slot, Slot]] = {}

    def end_if(self, condition: Word, outcome: int) -> None:
        """Ends the game with this outcome if the condition holds, which it is expected not to."""
        self.code.jump_if(condition, self.ending(outcome), rarely=True)

    def ending(self, outcome: int) -> str:
        """Returns the label to jump to in order to end the game with this outcome."""
        if outcome not in self.endings:
            self.endings[outcome] = self.code.label()
        return self.endings[outcome]

    def obstacle(self, what: str) -> int:
        """Returns the outcome code of a game that cannot get past the present line."""
        obstacle = Obstacle(self.at, what)
        if obstacle not in self.obstacles:
            self.obstacles.append(obstacle)
        return OBSTACLE + self.obstacles.index(obstacle)

    def _overflow_if(self, condition: Word) -> None:
        self.end_if(condition, self.obstacle("a number overflows 64 bits"))

    def _find_heap(self) -> tuple[Word, Word | int]:
        return self.space[workspace.HEAP], HEAP_BYTES

    def _out_of_memory(self) -> int:
        return OUT_OF_MEMORY

    def _allocate(self, size: Word) -> Word:
        address = self.top.value
        self.top.value = address + size
        self.end_if(self.top.value - self.heap > self.heap_bytes, self._out_of_memory())
        return address

    def read(self, value: Value) -> Held:
        code = self.code
        if isinstance(value, Constant):
            bits = Word(code, "i64", str(self.statics.bits(value)))
            return Held(code.constant(self.layout.tag(value.kind)), bits)
        tag, bits_slot = self.slots(value)
        only = value.type.only
        return Held(code.constant(self.layout.tag(only)) if only else tag.value, bits_slot.value)

    def assign(self, variable: Variable, value: Held | Word) -> None:
        tag, bits = self.slots(variable)
        if isinstance(value, Word):
            bits.value = value.to("i64")
        else:
            bits.value = value.bits
            if len(variable.type) > 1:
                tag.value = value.tag

    def slots(self, variable: Variable) -> tuple[Slot, Slot]:
        """Returns where a variable's tag and bits are kept. With one kind, both are the bits."""
        if variable not in self._variables:
            bits = self.code.slot()
            self._variables[variable] = self.code.slot() if len(variable.type) > 1 else bits, bits
        return self._variables[variable]

    def look_up(self, table: Tabulated) -> Word:
        """Writes a tabulated op, and returns its result."""
        return look_up(self.code, self.layout, self.statics, table, self.read(table.key).bits)

    def compute(self, op: ops.Op, always_fits: bool) -> Held | Word:
        """Writes an op that has a result, and returns that. `always_fits` rules out overflow."""
        code, held = self.code, [self.read(arg) for arg in op.args]
        bits = [value.bits for value in held]
        floats = any(FLOAT in arg.type for arg in op.args)
        match op:
            case ops.Copy():
                return held[0]
            case ops.Clear():
                return Held(code.constant(0), code.constant(0))
            case ops.Arithmetic(operator) if floats:
                return self._arithmetic.on_floats(operator, *bits)
            case ops.Arithmetic(operator):
                return self._arithmetic.on_wholes(operator, bits[0], bits[1], always_fits)
            case ops.Compare(operator):
                left, right = map(self.layout.cards.face, bits) if CARD in op.args[0].type else bits
                return self._arithmetic.compare(operator, left, right, floats)
            case ops.Same():
                return bits[0].equals(bits[1])
            case ops.ToFloat():
                return self._arithmetic.to_float(bits[0])
            case ops.Truncate():
                return self._arithmetic.truncate(bits[0])
            case ops.ReadCard(part):
                return self._read_card(bits[0], part)
            case ops.Concatenate():
                return self._join_texts(*bits)
            case ops.Host(function, dest=Variable() as dest):
                return self.ask_host(function, op.args, bits, dest.type)
            case ops.New(dest=Variable() as dest):
                shape = shape_of(dest)
                return (
                    code.constant(PRESENT) if shape.is_scalar_replaced else self.objects.new(shape)
                )
            case ops.GetField(name):
                shape = shape_of(op.args[0])
                return self.objects.get_field(shape, bits[0], shape.fields[name])
            case ops.Length() if TEXT in op.args[0].type:
                return texts.text_length(bits[0])
            case ops.Length():
                return self.objects.length(shape_of(op.args[0]), bits[0])
            case ops.GetItem():
                return self.objects.get_item(shape_of(op.args[0]), *bits)
        raise AssertionError(op)

    def change(self, op: ops.Write) -> None:
        """Writes an op that changes an object."""
        objects, shape = self.objects, shape_of(op.args[0])
        address, *rest = (self.read(arg) for arg in op.args)
        match op:
            case ops.SetField(name):
                objects.set_field(shape, address.bits, shape.fields[name], rest[0])
            case ops.ClearField(name):
                objects.clear_field(shape, address.bits, shape.fields[name])
            case ops.SetItem():
                objects.set_item(shape, address.bits, rest[0].bits, rest[1])
            case ops.Append():
                objects.append(shape, address.bits, rest[0])
            case ops.Insert():
                objects.insert(shape, address.bits, rest[0].bits, rest[1])
            case ops.Remove(args=(_, Constant(value=0))):
                objects.remove_first(shape, address.bits)
            case ops.Remove():
                objects.remove(shape, address.bits, rest[0].bits)
            case ops.Shorten():
                objects.set_length(shape, address.bits, rest[0].bits)

    def _read_card(self, card: Word, part: Part) -> Word:
        row, suit = self.layout.cards.row(card), self.layout.cards.suit(card)
        return {Part.RANK: row, Part.SUIT: suit, Part.RED: (suit + 1) >> 1 & 1}[part]

    def ask_host(
        self,
        function: Callable[..., object],
        args: tuple[Value, ...],
        bits: list[Word],
        gives: Type,
    ) -> Held:
        """Writes a cached call to a pure Python function. If it fails, the game goes to CPython."""
        layout, takes = self.layout, [arg.type[-1] for arg in args]
        if any(CARD in arg.type for arg in args):
            coding, pack = layout.cards, layout.pack
            cards = (*pack.cards, *coding.faces.further_only.values())
            self.host.cards = {coding.encode(card): card for card in cards}
            bits = [
                coding.face(word) if CARD in arg.type else word
                for arg, word in zip(args, bits, strict=True)
            ]
        return self._answer(self._number_call(function, takes, gives), bits, gives)

    def _number_call(self, function: Callable[..., object], takes: list[Kind], gives: Type) -> int:
        tags = {kind.cls: self.layout.tag(kind) for kind in gives}
        self.host.calls.append(HostCall(function, takes, tags))
        return len(self.host.calls)

    def _answer(self, call: int, bits: list[Word], gives: Type) -> Held:
        code, layout, area = self.code, self.layout, self.space[workspace.TEXTS]
        key = [code.constant(call), *bits]
        answer, found = texts.answer_for(code, area, key)
        with code.when(~found, rarely=True):
            for place, word in enumerate(key):
                answer[place] = word
            status = code.call(self.space[workspace.HOST], answer.address, texts.next_text(area))
            self.end_if(status.differs(workspace.ANSWERED), DEFERRED)
            if TEXT in gives:
                with code.when(answer[texts.ANSWER_TAG].equals(layout.tag(TEXT))):
                    answer[0] = 0  # This cancels the answer, in case there is no room for the text.
                    keep = code.module.once(texts.keep_text, 1)
                    answer[texts.ANSWER_BITS] = self._kept(code.call(keep, area))
                    answer[0] = key[0]
        return Held(answer[texts.ANSWER_TAG], answer[texts.ANSWER_BITS])

    def _join_texts(self, left: Word, right: Word) -> Word:
        join = self.code.module.once(texts.join_texts, 3, "noinline")
        return self._kept(self.code.call(join, self.space[workspace.TEXTS], left, right))

    def _kept(self, text: Word) -> Word:
        self.end_if(text.equals(0), DEFERRED)
        return text
