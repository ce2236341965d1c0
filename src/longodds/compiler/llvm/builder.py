"""Writes LLVM IR as text, so that the code which generates it reads like ordinary arithmetic."""

from __future__ import annotations

import re
import struct
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count

ENTRY = "longodds_entry"
LONG = "; too long to optimise fully"  # A module that is long has this as its first line.


_RARELY = '!{!"branch_weights", i32 1, i32 100000}'
_AMONG_THREADS = 'syncscope("device") monotonic'
_LOOP_HINTS = ('!{!"llvm.loop.unroll.runtime.disable"}', '!{!"llvm.loop.isvectorized", i32 1}')


def vector(lanes: int, element: str) -> str:
    """Returns the LLVM type of a vector with so many lanes."""
    return f"<{lanes} x {element}>"


def _split(kind: str) -> tuple[int, str]:
    shape = re.fullmatch(r"<(\d+) x (\w+)>", kind)
    return (int(shape[1]), shape[2]) if shape else (0, kind)


def lanes_of(kind: str) -> int:
    """Returns how many lanes a vector type has."""
    return _split(kind)[0]


def _like(kind: str, element: str) -> str:
    lanes = _split(kind)[0]
    return vector(lanes, element) if lanes else element


def _binary(instruction: str, on_doubles: str = "") -> Callable[[Word, Word | int], Word]:
    def apply(left: Word, right: Word | int) -> Word:
        name = on_doubles if left.kind == "double" else instruction
        kind = _like(left.kind, "i1") if "cmp" in name else left.kind
        return left.code.op(f"{name} {left}, {left.beside(right).name}", kind)

    return apply


@dataclass(eq=False)
class Word:
    """A `Word` is a scalar or vector value, whose LLVM type is `kind`.

    Its operators write instructions. Comparisons and `quotient` are signed, while `>>` and `below`
    are unsigned.
    """

    code: Code
    kind: str
    name: str

    __add__, __sub__ = _binary("add", "fadd"), _binary("sub", "fsub")
    __mul__, __truediv__ = _binary("mul", "fmul"), _binary("", "fdiv")
    __and__, __or__, __xor__ = _binary("and"), _binary("or"), _binary("xor")
    __lshift__, __rshift__, signed_shift = _binary("shl"), _binary("lshr"), _binary("ashr")
    quotient, remainder = _binary("sdiv"), _binary("srem")
    unsigned_quotient, unsigned_remainder = _binary("udiv"), _binary("urem")
    __lt__, __le__ = _binary("icmp slt", "fcmp olt"), _binary("icmp sle", "fcmp ole")
    __gt__, __ge__ = _binary("icmp sgt", "fcmp ogt"), _binary("icmp sge", "fcmp oge")
    equals, differs = _binary("icmp eq", "fcmp oeq"), _binary("icmp ne", "fcmp une")
    below = _binary("icmp ult")

    def __str__(self) -> str:
        return f"{self.kind} {self.name}"

    def __bool__(self) -> bool:
        raise TypeError("a generated value has no truth until the code runs")

    def __invert__(self) -> Word:
        return self ^ -1

    def beside(self, other: Word | int) -> Word:
        """Returns `other` as a word. A Python integer takes this word's type."""
        return other if isinstance(other, Word) else self.code.constant(other, self.kind)

    def convert(self, instruction: str, kind: str) -> Word:
        return self.code.op(f"{instruction} {self} to {kind}", kind)

    def to(self, element: str) -> Word:
        """Returns this integer truncated to another width, or extended to it with zeros."""
        old, new = int(_split(self.kind)[1][1:]), int(element[1:])
        if old == new:
            return self
        return self.convert("zext" if new > old else "trunc", _like(self.kind, element))

    def bits_as(self, kind: str) -> Word:
        """Returns the same 64 bits as an integer, a double or a pointer."""
        if kind == self.kind:
            return self
        is_address = "ptr" in (kind, self.kind)
        return self.convert(
            ("inttoptr" if kind == "ptr" else "ptrtoint") if is_address else "bitcast", kind
        )

    def pick(self, yes: Word | int, no: Word | int) -> Word:
        """Returns `yes` if this condition holds and `no` if it does not, without a branch."""
        kind = next((arm.kind for arm in (yes, no) if isinstance(arm, Word)), "i64")
        arms = [self.code.word(arm, kind) for arm in (yes, no)]
        note = self.code.module.note("!{}")  # Without it, LLVM may make a branch after all.
        return self.code.op(f"select {self}, {arms[0]}, {arms[1]}, !unpredictable {note}", kind)

    def at_least(self, other: Word | int) -> Word:
        return (self < other).pick(other, self)

    def at_most(self, other: Word | int) -> Word:
        return (self > other).pick(other, self)

    def spread(self, lanes: int) -> Word:
        """Returns a vector that has this value in every lane."""
        kind = vector(lanes, self.kind)
        first = self.code.op(f"insertelement {kind} poison, {self}, i32 0", kind)
        return first.mix(first, [0] * lanes)

    def mix(self, other: Word, places: Sequence[int]) -> Word:
        """Returns the lanes at `places`, where the lanes of `other` follow this vector's own."""
        mask = self.code.lanes(places, "i32")
        kind = vector(len(places), _split(self.kind)[1])
        return self.code.op(f"shufflevector {self}, {other}, {mask}", kind)

    def any(self) -> Word:
        """Returns whether any lane of this vector of conditions holds."""
        return self.convert("bitcast", f"i{_split(self.kind)[0]}").differs(0)

    def memory(self, kind: str, tag: str | None = None) -> Memory:
        """Returns the memory at this address, as an array of items of this type."""
        return Memory(self.convert("inttoptr", "ptr"), kind, tag)


@dataclass
class Memory:
    """A `Memory` is an array at an address. Indexing it writes a load or a store.

    Arrays with different tags must never overlap, which lets LLVM keep more in registers.
    """

    start: Word
    kind: str
    tag: str | None = None

    def _at(self, place: Word | int) -> Word:
        code = self.start.code
        return code.op(f"getelementptr {self.kind}, {self.start}, {code.word(place)}", "ptr")

    def _suffix(self) -> str:
        module = self.start.code.module
        tag = f", !tbaa {module.alias_tag(self.tag)}" if self.tag else ""
        # A GPU moves a word byte by byte unless it knows that the word is aligned.
        return tag if module.on_gpu else f", align 1{tag}"

    def __getitem__(self, place: Word | int) -> Word:
        text = f"load {self.kind}, {self._at(place)}{self._suffix()}"
        return self.start.code.op(text, self.kind)

    def __setitem__(self, place: Word | int, value: Word | int) -> None:
        code = self.start.code
        code.line(f"store {code.word(value, self.kind)}, {self._at(place)}{self._suffix()}")

    def atomically(self, operation: str, value: Word | int) -> None:
        """Applies an atomic operation to the first item, which other threads share."""
        code = self.start.code
        operands = f"{self.start}, {code.word(value, self.kind)}"
        code.op(f"atomicrmw {operation} {operands} {_AMONG_THREADS}", self.kind)

    def claim(self, value: Word) -> Word:
        """Atomically sets the first item if it is 0, and returns what it was before."""
        code = self.start.code
        operands = f"{self.start}, {value.beside(0)}, {value}"
        pair = code.op(f"cmpxchg {operands} {_AMONG_THREADS} monotonic", f"{{{self.kind}, i1}}")
        return code.op(f"extractvalue {pair}, 0", self.kind)

    def after(self, place: Word | int) -> Memory:
        """Returns the part of the array that starts at `place`."""
        return Memory(self._at(place), self.kind, self.tag)

    def viewed(self, kind: str, tag: str | None = None) -> Memory:
        """Returns the same memory as an array of another type."""
        return Memory(self.start, kind, tag or self.tag)

    def watch(self) -> Word:
        """Returns the first item, which is read afresh each time, since a thread may change it."""
        return self.start.code.op(f"load volatile {self.kind}, {self.start}", self.kind)

    @property
    def address(self) -> Word:
        return self.start.convert("ptrtoint", "i64")


class Slot:
    """A `Slot` is a variable of the generated code, which LLVM will keep in a register."""

    def __init__(self, code: Code, kind: str) -> None:
        self._code, self.kind, self.address = code, kind, code.stack(kind, 1).start

    @property
    def value(self) -> Word:
        return self._code.op(f"load {self.kind}, {self.address}", self.kind)

    @value.setter
    def value(self, value: Word | int) -> None:
        self._code.line(f"store {self._code.word(value, self.kind)}, {self.address}")


class Code:
    """A `Code` writes one function. Its parameters and its result are 64-bit integers."""

    def __init__(self, module: Module, name: str, parameters: int, attributes: str) -> None:
        self.module = module
        self.parameters = [Word(self, "i64", f"%p{place}") for place in range(parameters)]
        linkage = "" if name == ENTRY else "internal "
        listed = ", ".join(map(str, self.parameters))
        self._head = [f"define {linkage}i64 @{name}({listed}) nounwind {attributes} {{"]
        self._body: list[str] = []
        self._serial = count()

    def __str__(self) -> str:
        return "\n".join([*self._head, *self._body, "unreachable", "}"])

    def line(self, text: str) -> None:
        self._body.append(text)

    def op(self, text: str, kind: str) -> Word:
        """Writes an instruction, and returns its result, which has the type `kind`."""
        result = Word(self, kind, f"%v{next(self._serial)}")
        self.line(f"{result.name} = {text}")
        return result

    def constant(self, value: int, kind: str = "i64") -> Word:
        if kind == "double":
            return self.real(value)
        lanes, element = _split(kind)
        return self.lanes([value] * lanes, element) if lanes else Word(self, kind, str(int(value)))

    def real(self, value: float) -> Word:
        """Returns a constant double."""
        return Word(self, "double", f"0x{struct.pack('>d', value).hex()}")

    def lanes(self, values: Sequence[int], element: str) -> Word:
        """Returns a constant vector."""
        listed = ", ".join(f"{element} {value}" for value in values)
        return Word(self, vector(len(values), element), f"<{listed}>")

    def word(self, value: Word | int, kind: str = "i64") -> Word:
        return value if isinstance(value, Word) else self.constant(value, kind)

    def stack(self, kind: str, length: int, tag: str | None = None) -> Memory:
        """Returns an uninitialised array in the function's stack frame."""
        start = Word(self, "ptr", f"%v{next(self._serial)}")
        alignment = 16 if self.module.on_gpu else 64
        shape = kind if length == 1 else f"[{length} x {kind}], align {alignment}"
        self._head.append(f"{start.name} = alloca {shape}")
        return Memory(start, kind, tag)

    def slot(self, first: Word | int | None = None, kind: str = "i64") -> Slot:
        """Returns a new variable. If `first` is given, it is assigned at this point in the code."""
        slot = Slot(self, first.kind if isinstance(first, Word) else kind)
        if first is not None:
            slot.value = first
        return slot

    def lasting_slot(self, first: int) -> Slot:
        """Returns a new variable that gets its first value just once, as the function starts."""
        slot = Slot(self, "i64")
        self._head.append(f"store i64 {first}, {slot.address}")
        return slot

    def table(self, values: Sequence[int | str], kind: str) -> Memory:
        """Returns a constant array."""
        return Memory(Word(self, "ptr", self.module.table(values, kind)), kind)

    def call(self, function: str | Word, *args: Word | int) -> Word:
        """Calls a function by its name or at an address, and returns its result."""
        if isinstance(function, str):
            callee = f"@{function}"
        else:
            callee = function.convert("inttoptr", "ptr").name
        listed = ", ".join(str(self.word(arg)) for arg in args)
        return self.op(f"call i64 {callee}({listed})", "i64")

    def intrinsic(self, name: str, kind: str, *args: Word) -> Word:
        self.module.declare(f"declare {kind} @llvm.{name}({', '.join(arg.kind for arg in args)})")
        text = f"call {kind} @llvm.{name}({', '.join(map(str, args))})"
        if kind != "void":
            return self.op(text, kind)
        self.line(text)
        return self.constant(0)

    def copy(self, target: Memory, source: Memory, size: Word | int) -> None:
        """Copies `size` bytes between two arrays, which may overlap."""
        arguments = target.start, source.start, self.word(size), self.constant(0, "i1")
        self.intrinsic("memmove.p0.p0.i64", "void", *arguments)

    def clear(self, target: Memory, size: Word | int) -> None:
        """Sets `size` bytes to zero."""
        arguments = target.start, self.constant(0, "i8"), self.word(size), self.constant(0, "i1")
        self.intrinsic("memset.p0.i64", "void", *arguments)

    def label(self) -> str:
        return f"b{next(self._serial)}"

    def place(self, label: str) -> None:
        """Begins the block `label`, into which the code above falls through."""
        self.line(f"br label %{label}\n{label}:")

    def _leave(self, text: str) -> None:
        self.line(f"{text}\n{self.label()}:")

    def jump(self, label: str) -> None:
        self._leave(f"br label %{label}")

    def give(self, value: Word | int) -> None:
        """Writes a return from the function."""
        self._leave(f"ret {self.word(value)}")

    def jump_back(self, label: str) -> None:
        """Jumps to the head of a loop, and tells LLVM neither to unroll nor to vectorise it.

        Either would only slow down a loop over a few cards.
        """
        self._leave(f"br label %{label}, !llvm.loop {self.module.plain_loop()}")

    def branch(self, condition: Word, yes: str, no: str) -> None:
        """Branches on a condition that cannot be predicted, so that LLVM prefers a select."""
        self._leave(
            f"br {condition}, label %{yes}, label %{no}, !unpredictable {self.module.note('!{}')}"
        )

    def switch(self, value: Word, cases: Mapping[int, str], otherwise: str | None = None) -> None:
        """Jumps to the label for the value. Without `otherwise`, it must be one of the cases."""
        listed = " ".join(f"{value.kind} {case}, label %{label}" for case, label in cases.items())
        nowhere = self.label()
        self.line(f"switch {value}, label %{otherwise or nowhere} [{listed}]\n{nowhere}:")
        self._leave("unreachable")

    def barrier(self) -> None:
        """Writes a fence that no access is moved across. Memory needs one before it is reused."""
        if self.module.on_gpu:
            self.line('call void asm sideeffect "", "~{memory}"()')
        else:
            self.line('fence syncscope("singlethread") seq_cst')

    def jump_if(self, condition: Word, label: str, rarely: bool = False) -> None:
        onward = self.label()
        weights = f", !prof {self.module.note(_RARELY)}" if rarely else ""
        self.line(f"br {condition}, label %{label}, label %{onward}{weights}\n{onward}:")

    @contextmanager
    def when(self, condition: Word, rarely: bool = False) -> Iterator[None]:
        """Makes the code that is written in the `with` block run only if the condition holds."""
        inside, after = self.label(), self.label()
        self.jump_if(condition, inside, rarely)
        self.jump(after)
        self.place(inside)
        yield
        self.place(after)

    @contextmanager
    def loop(self) -> Iterator[str]:
        """Repeats the code of the `with` block until it jumps to the label that is yielded."""
        head, after = self.label(), self.label()
        self.place(head)
        yield after
        self.jump_back(head)
        self.place(after)

    @contextmanager
    def counting(self, start: Word | int, stop: Word | int, step: int = 1) -> Iterator[Word]:
        """Repeats the code of the `with` block for each number of a range, which is yielded."""
        place = self.slot(start)
        with self.loop() as done:
            now = place.value
            self.jump_if(now >= stop if step > 0 else now <= stop, done)
            yield now
            place.value = now + step


class Module:
    """A `Module` collects functions and constants. Its `str` is its LLVM text."""

    def __init__(self, on_gpu: bool = False) -> None:
        self.on_gpu, self.is_long = on_gpu, False
        self._functions: dict[str, Code] = {}
        self._tables: dict[str, str] = {}
        self._declarations: dict[str, None] = {}
        self._globals: list[str] = []
        self._notes: dict[str, str] = {}

    def __str__(self) -> str:
        tables = [f"{name} = private constant {body}" for body, name in self._tables.items()]
        notes = [f"{name} = {note}" for note, name in self._notes.items()]
        functions = map(str, self._functions.values())
        head = [LONG] * self.is_long + tables
        return "\n".join([*head, *self._globals, *self._declarations, *functions, *notes])

    def has_function(self, name: str) -> bool:
        return name in self._functions

    def unused_name(self, stem: str) -> str:
        """Returns a name that no function of the module has yet."""
        return f"{stem}.{len(self._functions)}"

    def function(self, name: str, parameters: int, attributes: str = "") -> Code:
        code = self._functions[name] = Code(self, name, parameters, attributes)
        return code

    def once(self, write: Callable[[Code], None], parameters: int, attributes: str = "") -> str:
        """Returns the name of a shared function, which `write` writes the first time."""
        if write.__name__ not in self._functions:
            write(self.function(write.__name__, parameters, attributes))
        return write.__name__

    def table(self, values: Sequence[int | str], kind: str) -> str:
        """Returns the name of a constant array. Equal arrays share one name."""
        return self._tables.setdefault(array(values, kind), f"@table{len(self._tables)}")

    def define(self, name: str, body: str) -> None:
        """Defines a constant that has an address of its own."""
        self._globals.append(f"{name} = private constant {body}, align 8")

    def declare(self, text: str) -> None:
        self._declarations[text] = None

    def note(self, text: str) -> str:
        """Returns the name of the metadata node with this text."""
        return self._notes.setdefault(text, f"!{len(self._notes)}")

    def alias_tag(self, name: str) -> str:
        """Returns the metadata by which LLVM knows that arrays with other tags lie elsewhere."""
        root = self.note('!{!"longodds"}')
        node = self.note(f'!{{!"{name}", {root}, i64 0}}')
        return self.note(f"!{{{node}, {node}, i64 0}}")

    def plain_loop(self) -> str:
        """Returns new metadata for a loop that is to be neither unrolled nor vectorised."""
        hints = ", ".join(map(self.note, _LOOP_HINTS))
        return self.note(f"distinct !{{!{len(self._notes)}, {hints}}}")


def array(values: Sequence[int | str], kind: str) -> str:
    """Returns the LLVM text of a constant array, with its type."""
    return f"[{len(values)} x {kind}] [{', '.join(f'{kind} {value}' for value in values)}]"
