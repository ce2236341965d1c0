"""A paused game as a string of bytes, and back. Equal strings are equal positions."""

from longodds.compiler.native.containers import Containers
from longodds.compiler.native.ir import Word
from longodds.compiler.native.lists import MARK, VALUES
from longodds.compiler.native.machine import HEAP_WORDS
from longodds.compiler.native.shapes import CONTAINERS, TABLES, Shape

MAX_LISTS = 1 << 14
MARGIN_BYTES = 1 << 18  # that a snapshot may write past `end`
_LONG, _OFFSET = 255, 2  # a number from -2 to 252 takes one byte; any other takes nine
_OUTSIDE, _FRESH = -1, 0  # a container's tag; n > 0 names the nth one written before


class Snapshots:
    def __init__(self, values: Containers, heap: Word, ranks: int, full: str) -> None:
        code = self._code = values.code
        self._lists, self._heap, self._full = values.lists, heap, full
        self._rank_bits = ranks.bit_length()
        self.cursor, self.end = code.slot(), code.slot()
        self._stamp, self._count = code.slot(0), code.slot(0)
        self._made = code.stack("i64", MAX_LISTS + 1)

    def open(self, address: Word) -> None:
        """Start to write or read here."""
        self.cursor.value, self._count.value = address, 0
        self._stamp.value += 2 * MAX_LISTS

    def put(self, number: Word | int) -> None:
        code, at = self._code, self.cursor.value
        byte = code.word(number) + _OFFSET
        at.memory("i8", "tally")[0] = byte.to("i8")
        self.cursor.value = at + 1
        with code.when(~byte.below(_LONG), rarely=True):
            at.memory("i8", "tally")[0] = _LONG
            (at + 1).memory("i64", "tally")[0] = number
            self.cursor.value = at + 9

    def get(self) -> Word:
        code, at = self._code, self.cursor.value
        byte = at.memory("i8", "tally")[0].to("i64")
        number = code.slot(byte - _OFFSET)
        self.cursor.value = at + 1
        with code.when(byte.equals(_LONG), rarely=True):
            number.value = (at + 1).memory("i64", "tally")[0]
            self.cursor.value = at + 9
        return number.value

    def write(self, bits: Word, shape: Shape) -> None:
        code, lists = self._code, self._lists
        if shape.kind not in CONTAINERS:
            small = bits & 0xFFFF | bits >> 16 << self._rank_bits
            self.put((bits < 0).pick(bits, small) if shape.kind == "card" else bits)
            return
        done = code.label()
        with code.when(
            ~(bits - self._heap).below(8 * HEAP_WORDS), rarely=True
        ):  # None, or a constant
            self.put(_OUTSIDE)
            self.put(bits)
            code.jump(done)
        if _may_change(shape):
            earlier = lists.header(bits)[MARK] - self._stamp.value
            with code.when(earlier > 0):
                self.put(earlier)
                code.jump(done)
            self._count.value += 1
            code.jump_if(self._count.value > MAX_LISTS, self._full, rarely=True)
            lists.header(bits)[MARK] = self._stamp.value + self._count.value
        length, items = lists.length(bits), lists.items(bits)
        code.jump_if(self.cursor.value + length * 10 > self.end.value, self._full, rarely=True)
        self.put(_FRESH)
        self.put(length)
        if shape.kind == "record":
            for place, part in enumerate(shape.parts):
                self.write(items[place], part)
        else:
            with code.counting(0, length) as at:
                self.write(items[at], shape.parts[0])
        if shape.kind in TABLES:
            self.write(lists.header(bits)[VALUES], Shape("tuple", shape.parts[1]))
        code.place(done)

    def read(self, shape: Shape) -> Word:
        code, lists, first = self._code, self._lists, self.get()
        if shape.kind == "card":
            card = first & (1 << self._rank_bits) - 1 | first >> self._rank_bits << 16
            return (first < 0).pick(first, card)
        if shape.kind not in CONTAINERS:
            return first
        bits = code.slot()
        with code.when(first.equals(_OUTSIDE), rarely=True):
            bits.value = self.get()
        with code.when(first > _FRESH):
            bits.value = self._made[first]
        with code.when(first.equals(_FRESH)):
            length = self.get()
            bits.value = row = lists.new(length)
            if _may_change(shape):
                self._count.value += 1
                self._made[self._count.value] = row
            items = lists.items(row)
            if shape.kind == "record":
                for place, part in enumerate(shape.parts):
                    items[place] = self.read(part)
            else:
                with code.counting(0, length) as at:
                    items[at] = self.read(shape.parts[0])
            if shape.kind in TABLES:
                lists.header(row)[VALUES] = self.read(Shape("tuple", shape.parts[1]))
        return bits.value


def _may_change(shape: Shape) -> bool:
    """Then it matters whether two names hold the same one."""
    return shape.kind not in ("tuple", "record")
