"""Saves and loads a game's variables as a string of bytes. Equal strings are equal positions.

Each shape gets a function that writes its objects and one that reads them. They share a small
record of where they have got to.

Piles that are interchangeable are written in sorted order. Where each really lay is noted after the
end of the string, so it plays no part in a comparison.
"""

from collections.abc import Mapping
from typing import NamedTuple

from longodds.compiler.ir.types import CARD, Field, Shape, Type
from longodds.compiler.llvm.builder import Code, Memory, Word
from longodds.compiler.native.layout import MARK, PRESENT, Held, MemoryLayout, each_kind
from longodds.compiler.native.objects import Objects
from longodds.compiler.native.sorting import MOST_SORTED, write_order
from longodds.compiler.native.workspace import HEAP_BYTES
from longodds.compiler.passes.hints import INTERCHANGEABLE

MAX_OBJECTS = 1 << 14
MAX_DEPTH = 1000
MARGIN_BYTES = 1 << 18  # A snapshot may write so far past its end.
_LONG, _OFFSET = 255, 2  # A number from -2 to 252 takes one byte, and any other takes nine.
# An object starts with one of these, or with n > 0 if it is the nth one that was written before.
_OUTSIDE, _FRESH = -1, 0
# `TOP` is the top of the heap as it is rebuilt. While writing, it is where that top would be.
CURSOR, END, HEAP, TOP, FAILED, GUESSES_ALIKE, _COUNT, _STAMP, _MADE = range(9)
_ORDERS, _ORDER_BYTES, BAGS, _SCRATCH = range(9, 13)
RECORD_WORDS = _SCRATCH + 1
_MOST_ORDER_BYTES = 4096


class Merging(NamedTuple):
    """`Merging` says what a search or a count need not tell apart, besides fields that are dead at
    a pause."""

    ignores_suits: bool
    guessed: frozenset[Shape]  # These lists count as interchangeable while `GUESSES_ALIKE` is set.
    # In a count, each of these is sorted while its bit of `BAGS` is set.
    bags: tuple[Shape, ...] | None = None
    # In a search, each of these is sorted if it has the given length, or always if that is None.
    proved: Mapping[Shape, int | None] = {}


def start_record(code: Code, heap: Word, end: Word) -> Memory:
    """Returns a new record for `Snapshots`, given where the heap starts and writing must end."""
    record = code.stack("i64", RECORD_WORDS, "snapshot")
    record[HEAP], record[END], record[_STAMP] = heap, end, 0
    record[_MADE] = code.stack("i64", MAX_OBJECTS + 1).address
    record[_SCRATCH] = code.stack("i8", _MOST_ORDER_BYTES + 8).address
    return record


def singletons(layout: MemoryLayout, values: list[tuple[Held, Type]]) -> dict[Shape, Word]:
    """Returns each singleton shape that the values may hold, and whether one of them does."""
    held: dict[Shape, Word] = {}
    for value, type_ in values:
        for shape in (shape for shape in type_.shapes if shape.is_singleton):
            holds = value.tag.equals(layout.tag(shape)) & value.bits.differs(0)
            held[shape] = held[shape] | holds if shape in held else holds
    return held


class Snapshots:
    """`Snapshots` writes the code that saves values as bytes and loads them again.

    With `merging`, the snapshots are for a search or a count. A search has their functions inlined.
    """

    def __init__(
        self,
        code: Code,
        layout: MemoryLayout,
        record: Memory,
        merging: Merging | None,
        homes: Objects | None = None,
    ) -> None:
        self._code, self._layout, self.record, self._merging = code, layout, record, merging
        self._objects = Objects(code, layout, self._allocate, marked=True, sharing=homes)
        self._depth = code.constant(0)

    def open(self, address: Word) -> None:
        """Starts to write or read at this address."""
        record = self.record
        record[CURSOR], record[TOP], record[_COUNT], record[FAILED] = address, record[HEAP], 0, 0
        record[_STAMP] += 2 * MAX_OBJECTS
        record[_ORDERS], record[_ORDER_BYTES] = record[_SCRATCH], 0

    def close(self, address: Word) -> tuple[Word, Word]:
        """Ends the string at this address, and returns its words without and with the orders."""
        code, record = self._code, self.record
        record[CURSOR].memory("i64", "bytes")[0] = 0
        words = record[CURSOR] - address + 7 >> 3
        further = record[_ORDER_BYTES] + 7 >> 3
        with code.counting(0, further) as at:
            # The last goes first, so that they can be found from the end.
            order = record[_ORDERS].memory("i64", "orders")[at]
            address.memory("i64", "bytes")[words + further - 1 - at] = order
        return words, words + further

    def reopen(self, address: Word, words: Word) -> None:
        """Starts to read a string that `close` ended, which has so many words with its orders."""
        self.open(address)
        self.record[_ORDERS] = address + words * 8

    def put(self, number: Word | int) -> None:
        """Appends a number to the string."""
        code, at = self._code, self.record[CURSOR]
        byte = code.word(number) + _OFFSET
        at.memory("i8", "bytes")[0] = byte.to("i8")
        self.record[CURSOR] = at + 1
        with code.when(~byte.below(_LONG), rarely=True):
            at.memory("i8", "bytes")[0] = _LONG
            (at + 1).memory("i64", "bytes")[0] = number
            self.record[CURSOR] = at + 9

    def get(self) -> Word:
        """Returns the next number of the string."""
        code, at = self._code, self.record[CURSOR]
        byte = at.memory("i8", "bytes")[0].to("i64")
        number = code.slot(byte - _OFFSET)
        self.record[CURSOR] = at + 1
        with code.when(byte.equals(_LONG), rarely=True):
            number.value = (at + 1).memory("i64", "bytes")[0]
            self.record[CURSOR] = at + 9
        return number.value

    def write_all(self, values: list[tuple[Held, Type]]) -> None:
        """Appends these values to the string, with every object that they lead to."""
        for value, type_ in values:
            self._write(value, type_)
        for shape, is_held in singletons(self._layout, values).items():
            with self._code.when(is_held):
                self._write_contents(shape, self._code.constant(PRESENT), self._code.label())

    def read_all(self, types: list[Type]) -> list[Held]:
        """Returns the values that `write_all` wrote, and rebuilds their objects in the heap."""
        values = [(self._read(type_), type_) for type_ in types]
        for shape, is_held in singletons(self._layout, values).items():
            with self._code.when(is_held):
                self._read_contents(shape)
        return [value for value, _ in values]

    def _write(self, value: Held, type_: Type) -> None:
        if len(type_) > 1:
            self.put(value.tag)
        for kind in each_kind(self._code, self._layout, value, type_):
            if isinstance(kind, Shape) and not kind.is_singleton:
                function = self._function("write", kind)
                self._code.call(function, self.record.address, self._depth + 1, value.bits)
            else:
                self.put(value.bits & self._card_mask if kind is CARD else value.bits)

    @property
    def _card_mask(self) -> int:
        ignores_suits = self._merging and self._merging.ignores_suits
        return (1 << self._layout.cards.rank_bits) - 1 if ignores_suits else -1

    def _read(self, type_: Type) -> Held:
        code = self._code
        tag = self.get() if len(type_) > 1 else code.constant(self._layout.tag(type_[0]))
        bits = code.slot(PRESENT)
        for kind in each_kind(code, self._layout, Held(tag, tag), type_):
            if isinstance(kind, Shape) and not kind.is_singleton:
                bits.value = code.call(self._function("read", kind), self.record.address, 0, 0)
            else:
                bits.value = self.get()
        return Held(tag, bits.value)

    def _function(self, verb: str, shape: Shape) -> str:
        module = self._code.module
        name = f"{verb}_{self._layout.name(shape)}{'_merged' if self._merging else ''}"
        if not module.has_function(name):
            inner = (one for slot in shape.slots for one in slot.type.reach())
            is_inlined = self._merging and self._merging.bags is None and shape not in inner
            code = module.function(name, 3, "alwaysinline" if is_inlined else "")
            record, depth, address = code.parameters
            body = Snapshots(code, self._layout, record.memory("i64", "snapshot"), self._merging)
            body._depth = depth
            if verb == "write":
                body._write_object(shape, address)
            else:
                body._read_object(shape)
        return name

    def _fail_if(self, condition: Word, done: str) -> None:
        with self._code.when(condition, rarely=True):
            self.record[FAILED] = 1
            self._code.jump(done)

    def _write_object(self, shape: Shape, address: Word) -> None:
        code, record, done = self._code, self.record, self._code.label()
        self._fail_if((self._depth > MAX_DEPTH) | (record[CURSOR] > record[END]), done)
        with code.when(~(address - record[HEAP]).below(HEAP_BYTES), rarely=True):
            self.put(_OUTSIDE)  # The object is unset, or is a constant.
            self.put(address)
            code.jump(done)
        if shape.has_identity:
            marks = address.memory("i64", "mark")
            earlier = marks[MARK] - record[_STAMP]
            with code.when(earlier > 0):
                self.put(earlier)
                code.jump(done)
            record[_COUNT] += 1
            self._fail_if(record[_COUNT] > MAX_OBJECTS, done)
            marks[MARK] = record[_STAMP] + record[_COUNT]
        self.put(_FRESH)
        self._write_contents(shape, address, done)
        code.give(0)

    def _write_contents(self, shape: Shape, address: Word, done: str) -> None:
        code, record, objects = self._code, self.record, self._objects
        length = objects.length(shape, address) if shape.items else code.constant(0)
        record[TOP] += objects.size(
            shape, length * 2 + 48 if shape.is_singleton else length + shape.capacity
        )
        too_long = record[CURSOR] + length * 20 > record[END]
        self._fail_if(too_long | (record[TOP] - record[HEAP] > HEAP_BYTES), done)
        if shape.items:
            self.put(length)
        for slot in self._kept_fields(shape):
            self._write(objects.get_field(shape, address, slot), slot.type)
        if self._may_be_sorted(shape):
            self._write_sorted(shape, address, length)
        elif self._merging and shape in (self._merging.bags or ()) and objects.item_size(shape):
            self._write_bag(shape, address, length)
        elif objects.item_size(shape) == 1:
            mask = self._card_mask if shape.items and CARD in shape.items.type else -1
            target = record[CURSOR].memory("i8", "bytes")
            self._copy_bytes(target, objects.cell(shape, address, 0), length, mask)
        elif shape.items and shape.items.type:
            with code.counting(0, length) as at:
                self._write(objects.get_item(shape, address, at), shape.items.type)
        code.place(done)

    def _read_object(self, shape: Shape) -> None:
        code, first = self._code, self.get()
        with code.when(first.equals(_OUTSIDE), rarely=True):
            code.give(self.get())
        with code.when(first > _FRESH):
            code.give(self.record[_MADE].memory("i64", "made")[first])
        code.give(self._read_contents(shape))

    def _read_contents(self, shape: Shape) -> Word:
        code, record, objects = self._code, self.record, self._objects
        length = self.get() if shape.items else code.constant(0)
        address = objects.new(shape, length + shape.capacity)
        if shape.has_identity and not shape.is_singleton:
            record[_COUNT] += 1
            record[_MADE].memory("i64", "made")[record[_COUNT]] = address
        for slot in self._kept_fields(shape):
            objects.set_field(shape, address, slot, self._read(slot.type))
        if shape.items:
            if shape.is_singleton:
                objects.reserve(shape, address, length)
            objects.set_length(shape, address, length)
        if self._may_be_sorted(shape):
            self._read_sorted(shape, address, length)
        elif objects.item_size(shape) == 1:
            self._copy_bytes(
                objects.cell(shape, address, 0), record[CURSOR].memory("i8", "bytes"), length
            )
        elif shape.items and shape.items.type:
            with code.counting(0, length) as at:
                objects.set_item(shape, address, at, self._read(shape.items.type))
        return address

    def _may_be_sorted(self, shape: Shape) -> bool:
        if (
            not self._merging
            or self._merging.bags is not None
            or not self._objects.item_size(shape)
        ):
            return False
        merging = self._merging
        return INTERCHANGEABLE in shape.fields or shape in (*merging.guessed, *merging.proved)

    def _write_sorted(self, shape: Shape, address: Word, length: Word) -> None:
        assert shape.items and self._merging
        code, record, objects = self._code, self.record, self._objects
        sorts = record[GUESSES_ALIKE].differs(0) & int(shape in self._merging.guessed)
        if mark := shape.fields.get(INTERCHANGEABLE):
            sorts |= objects.get_field(shape, address, mark).bits.differs(0)
        if shape in self._merging.proved:
            sorts |= length.equals(self._merging.proved[shape] or length)
        start = record[_ORDER_BYTES]
        sorts &= (length <= MOST_SORTED) & (start + length <= _MOST_ORDER_BYTES)
        self.put(sorts.to("i64"))
        order = (record[_ORDERS] + start).memory("i8", "orders")
        with code.when(sorts):
            record[_ORDER_BYTES] = start + length
            write_order(code, self._layout, objects, shape, address, self._card_mask, order)
        with code.counting(0, length) as at:
            place = sorts.pick(order[sorts.pick(at, 0)].to("i64"), at)
            self._write(objects.get_item(shape, address, place), shape.items.type)

    def _write_bag(self, shape: Shape, address: Word, length: Word) -> None:
        """Writes a list's items as any other's are, but in sorted order while it is a bag."""
        assert shape.items and self._merging and self._merging.bags
        code, record, objects = self._code, self.record, self._objects
        sorts = (record[BAGS] >> self._merging.bags.index(shape) & 1).differs(0)
        sorts &= (length > 1) & (length <= MOST_SORTED)
        order = code.stack("i8", MOST_SORTED, "orders")
        with code.when(sorts):
            write_order(code, self._layout, objects, shape, address, -1, order)
        with code.counting(0, length) as at:
            item = objects.get_item(
                shape, address, sorts.pick(order[sorts.pick(at, 0)].to("i64"), at)
            )
            if objects.item_size(shape) == 1:
                record[CURSOR].memory("i8", "bytes")[0] = item.bits.to("i8")
                record[CURSOR] += 1
            else:
                self._write(item, shape.items.type)

    def _read_sorted(self, shape: Shape, address: Word, length: Word) -> None:
        assert shape.items
        code, record = self._code, self.record
        is_sorted, start = self.get().differs(0), record[_ORDER_BYTES]
        record[_ORDER_BYTES] = start + is_sorted.pick(length, 0)
        with code.counting(0, length) as at:
            byte = is_sorted.pick(start + at, 0)
            word = record[_ORDERS] - (byte | 7) - 1
            place = is_sorted.pick(word.memory("i8", "bytes")[byte & 7].to("i64"), at)
            self._objects.set_item(shape, address, place, self._read(shape.items.type))

    def _copy_bytes(self, target: Memory, source: Memory, count: Word, mask: int = -1) -> None:
        """Copies bytes sixteen at a time, for which both sides have room to spare."""
        with self._code.counting(0, count, 16) as at:
            chunk = source.after(at).viewed("<16 x i8>")[0]
            target.after(at).viewed("<16 x i8>")[0] = chunk & mask
        self.record[CURSOR] += count

    def _kept_fields(self, shape: Shape) -> list[Field]:
        return [
            slot for slot in shape.stored_fields if not (slot.is_dead_at_pause and self._merging)
        ]

    def _allocate(self, size: Word) -> Word:
        """Returns new heap memory. Writing the snapshot made sure that there is room."""
        address = self.record[TOP]
        self.record[TOP] = address + size
        return address
