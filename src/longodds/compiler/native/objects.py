"""Writes the code that makes and changes objects. Their heap is emptied after each game."""

from collections.abc import Callable

from longodds.compiler.ir.types import Field, Shape, Type
from longodds.compiler.llvm.builder import Code, Memory, Word
from longodds.compiler.native.layout import ITEMS, LENGTH, MARK, PRESENT, ROOM, Held, MemoryLayout

_LONGEST, _FEW_MOVED = 1 << 62, 4
SLACK = 32  # This many bytes after a sequence's items belong to no other object.


class Objects:
    """`Objects` writes the accesses to objects, their fields and their items.

    `allocate` returns the address of so many new bytes. A singleton object lives on the stack
    instead, in the same place as that of `sharing`. With `marked`, objects are made ready for
    snapshots.
    """

    def __init__(
        self,
        code: Code,
        layout: MemoryLayout,
        allocate: Callable[[Word], Word],
        marked: bool,
        sharing: "Objects | None" = None,
    ) -> None:
        self._code, self._layout, self._allocate, self._marked = code, layout, allocate, marked
        self._homes: dict[Shape, tuple[Memory, Memory]] = sharing._homes if sharing else {}

    def words(self, shape: Shape, address: Word) -> Memory:
        return self._home(shape)[0] if shape.is_singleton else address.memory("i64")

    def _home(self, shape: Shape) -> tuple[Memory, Memory]:
        if shape not in self._homes:
            header = self._code.stack("i64", self._layout.offsets(shape)[1])
            room = shape.capacity * self.item_size(shape)
            self._homes[shape] = header, self._code.stack("i8", room + SLACK)
        return self._homes[shape]

    def item_size(self, shape: Shape) -> int:
        return self._layout.item_size(shape.items.type) if shape.items else 0

    def size(self, shape: Shape, room: Word) -> Word:
        """Returns how many bytes of heap a new object takes, with room for so many items."""
        words = self._layout.offsets(shape)[1]
        items = self._bytes(shape, room) if self.item_size(shape) else self._code.constant(0)
        return items + 8 * words

    def _bytes(self, shape: Shape, room: Word) -> Word:
        return room * self.item_size(shape) + (SLACK + 7) & -8

    def new(self, shape: Shape, room: Word | None = None) -> Word:
        """Returns the address of a new object, which has no items and whose fields are unset."""
        code, (offsets, size) = self._code, self._layout.offsets(shape)
        if shape.is_singleton:
            address, (words, items) = code.constant(PRESENT), self._home(shape)
            room = code.constant(shape.capacity)
        else:
            room = code.constant(shape.capacity) if room is None else room
            address = self._allocate(self.size(shape, room))
            words = address.memory("i64")
            items = words.after(size)
        if self._marked and shape.has_identity and not shape.is_singleton:
            words.viewed("i64", "mark")[MARK] = 0
        if shape.items:
            self.set_length(shape, address, 0)
            self._set_items(shape, address, items, room)
        for slot in offsets:
            self.clear_field(shape, address, slot)
        return address

    # These methods work on fields.

    def _field(self, shape: Shape, address: Word, slot: Field) -> Memory:
        words = self.words(shape, address).viewed("i64", self._layout.name(slot))
        return words.after(self._layout.offsets(shape)[0][slot])

    def get_field(self, shape: Shape, address: Word, slot: Field) -> Held:
        return self._load(self._field(shape, address, slot), slot.type)

    def set_field(self, shape: Shape, address: Word, slot: Field, value: Held) -> None:
        self._store(self._field(shape, address, slot), slot.type, value)

    def clear_field(self, shape: Shape, address: Word, slot: Field) -> None:
        blank = self._code.constant(0)
        self.set_field(shape, address, slot, Held(blank, blank))

    def _load(self, cell: Memory, type_: Type) -> Held:
        if len(type_) > 1:
            return Held(cell[0], cell[1])
        bits = cell[0].to("i64") if self._layout.item_size(type_) else self._code.constant(PRESENT)
        return Held(self._code.constant(self._layout.tag(type_[0])), bits)

    def _store(self, cell: Memory, type_: Type, value: Held) -> None:
        if len(type_) > 1:
            cell[0], cell[1] = value
        elif self._layout.item_size(type_):
            cell[0] = value.bits.to(cell.kind)

    # These methods work on items.

    def _header(self, shape: Shape, address: Word, part: int, kind: str = "i64") -> Memory:
        tag = f"{self._layout.name(shape)} {part}"
        return self.words(shape, address).after(part).viewed(kind, tag)

    def header_parts(self, shape: Shape) -> list[Memory]:
        """Returns every word of a singleton sequence, apart from its items."""
        home, (offsets, _) = self._code.constant(PRESENT), self._layout.offsets(shape)
        parts = [self._header(shape, home, LENGTH), self._header(shape, home, ROOM)]
        for slot in offsets:
            field = self._field(shape, home, slot)
            parts += [field.after(word) for word in range(self._layout.field_words(slot))]
        return [*parts, self._header(shape, home, ITEMS, "ptr")]

    def length(self, shape: Shape, address: Word) -> Word:
        length = self._header(shape, address, LENGTH)[0]
        self._code.intrinsic("assume", "void", length.below(_LONGEST))
        return length

    def set_length(self, shape: Shape, address: Word, length: Word | int) -> None:
        self._header(shape, address, LENGTH)[0] = length

    def _set_items(self, shape: Shape, address: Word, items: Memory, room: Word) -> None:
        self._header(shape, address, ITEMS, "ptr")[0] = items.start
        self._header(shape, address, ROOM)[0] = room

    def cell(self, shape: Shape, address: Word, place: Word | int) -> Memory:
        """Returns the memory of a sequence's items, from `place` onwards."""
        assert shape.items
        size, start = self.item_size(shape), self._header(shape, address, ITEMS, "ptr")[0]
        items = Memory(start, f"i{8 * min(size or 8, 8)}", self._layout.name(shape.items))
        return items.after(self._code.word(place) * 2 if size > 8 else place)

    def get_item(self, shape: Shape, address: Word, place: Word) -> Held:
        assert shape.items
        return self._load(self.cell(shape, address, place), shape.items.type)

    def set_item(self, shape: Shape, address: Word, place: Word, value: Held) -> None:
        assert shape.items
        self._store(self.cell(shape, address, place), shape.items.type, value)

    def reserve(self, shape: Shape, address: Word, needed: Word) -> None:
        """Makes room for this many items, moving them to the top of the heap if need be."""
        code, size = self._code, self.item_size(shape)
        if size:
            with code.when(needed > self._header(shape, address, ROOM)[0], rarely=True):
                room = needed * 2 + 48
                moved = self._allocate(self._bytes(shape, room)).memory("i8")
                code.copy(moved, self.cell(shape, address, 0), self.length(shape, address) * size)
                self._set_items(shape, address, moved, room)

    def append(self, shape: Shape, address: Word, value: Held) -> None:
        length = self.length(shape, address)
        self.reserve(shape, address, length + 1)
        self.set_item(shape, address, length, value)
        self.set_length(shape, address, length + 1)

    def insert(self, shape: Shape, address: Word, place: Word, value: Held) -> None:
        length = self.length(shape, address)
        self.reserve(shape, address, length + 1)
        target, source = self.cell(shape, address, place + 1), self.cell(shape, address, place)
        self._code.copy(target, source, (length - place) * self.item_size(shape))
        self.set_item(shape, address, place, value)
        self.set_length(shape, address, length + 1)

    def remove_first(self, shape: Shape, address: Word) -> None:
        if self.item_size(shape):
            room = self._header(shape, address, ROOM)[0]
            self._set_items(shape, address, self.cell(shape, address, 1), room - 1)
        self.set_length(shape, address, self.length(shape, address) - 1)

    def remove(self, shape: Shape, address: Word, place: Word) -> None:
        code, last = self._code, self.length(shape, address) - 1
        self.set_length(shape, address, last)
        if not self.item_size(shape):
            return
        target, source = self.cell(shape, address, place), self.cell(shape, address, place + 1)
        following = (last - place) * self.item_size(shape)
        if code.module.on_gpu:
            with code.counting(0, following.unsigned_quotient(min(self.item_size(shape), 8))) as at:
                target[at] = source[at]
            return
        # Moving a fixed number of items, into the slack if need be, saves a branch that cannot be
        # predicted. One wide move would have to wait for any narrow store just before it.
        for moved in range(_FEW_MOVED):
            target[moved] = source[moved]
        following -= _FEW_MOVED * min(self.item_size(shape), 8)
        with code.when(following > 0):
            code.copy(target.after(_FEW_MOVED), source.after(_FEW_MOVED), following)
