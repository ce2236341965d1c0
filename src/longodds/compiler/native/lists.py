"""Lists of words in one block of scratch memory, which is handed back whole after each game."""

from collections.abc import Sequence

from longodds.compiler.native.ir import Code, Memory, Word

LENGTH, ROOM, ITEMS, VALUES, MARK = range(5)  # the header; VALUES is a dict's second list
HEADER = 5
SPARE = 8
SLACK = 4  # words past a list's room that belong to no other
MAX_ITEMS = 1 << 32


def grow_list(code: Code) -> None:
    """Move a list to the top of the heap. Gives the new top, or 0 when the heap is full."""
    row, needed, top, end = code.parameters
    header, room = row.memory("i64"), needed * 2 + 48
    with code.when(top + (room + SLACK) * 8 > end):
        code.give(0)
    code.copy(top.memory("i64"), header[ITEMS].memory("i64"), header[LENGTH] * 8)
    header[ROOM], header[ITEMS] = room, top
    code.give(top + (room + SLACK) * 8)


class Lists:
    """Untyped operations. Where Python would raise, or the heap is full, they jump to `fault`."""

    def __init__(self, code: Code, heap: Word, end: Word, fault: str, marked: bool = False) -> None:
        self.code, self._end, self._fault, self._marked = code, end, fault, marked
        self.top = code.slot(heap)

    def fail_if(self, condition: Word) -> None:
        self.code.jump_if(condition, self._fault, rarely=True)

    def length(self, row: Word) -> Word:
        return row.memory("i64", "length")[LENGTH]

    def set_length(self, row: Word, length: Word | int) -> None:
        row.memory("i64", "length")[LENGTH] = length

    def header(self, row: Word) -> Memory:
        return row.memory("i64", "header")

    def items(self, row: Word) -> Memory:
        return self.header(row)[ITEMS].memory("i64", "item")

    def new(self, length: Word | int, spare: int = SPARE) -> Word:
        """A list of this length whose items are not yet written."""
        row, room = self.top.value, self.code.word(length) + spare
        self.top.value = row + (room + HEADER + SLACK) * 8
        self.fail_if(self.top.value > self._end)
        self.set_length(row, length)
        header = self.header(row)
        header[ROOM], header[ITEMS] = room, row + HEADER * 8
        if self._marked:
            header[MARK] = 0
        return row

    def of(self, items: Sequence[Word], spare: int = SPARE) -> Word:
        row = self.new(len(items), spare)
        memory = self.items(row)
        for place, item in enumerate(items):
            memory[place] = item
        return row

    def reserve(self, row: Word, needed: Word) -> None:
        code = self.code
        with code.when(needed > self.header(row)[ROOM], rarely=True):
            grow = code.module.once(grow_list, 4, "noinline")
            self.top.value = code.call(grow, row, needed, self.top.value, self._end)
            self.fail_if(self.top.value.equals(0))

    def place(self, row: Word, index: Word) -> Word:
        """A checked place in the list, counting from the end for a negative index."""
        length, code = self.length(row), self.code
        place = code.slot(index)
        with code.when(~index.below(length)):
            place.value = index + length
            self.fail_if(~place.value.below(length))
        return place.value

    def append(self, row: Word, item: Word) -> None:
        length = self.length(row)
        self.reserve(row, length + 1)
        self.items(row)[length] = item
        self.set_length(row, length + 1)

    def insert(self, row: Word, index: Word, item: Word) -> None:
        place = self.bound(index, self.length(row))
        self.replace(row, place, place, self.code.constant(1))
        self.items(row)[place] = item

    def take(self, row: Word, place: Word) -> Word:
        # Most gaps are near the end. Moving a fixed few, into the slack if need be, saves a branch
        # that cannot be predicted.
        code, items, last = self.code, self.items(row), self.length(row) - 1
        item = items[place]
        for offset in range(SLACK):
            items[place + offset] = items[place + offset + 1]
        with code.when(last - place > SLACK):
            code.copy(
                items.after(place + SLACK),
                items.after(place + SLACK + 1),
                (last - place - SLACK) * 8,
            )
        self.set_length(row, last)
        return item

    def take_last(self, row: Word) -> Word:
        last = self.length(row) - 1
        self.fail_if(last < 0)
        self.set_length(row, last)
        return self.items(row)[last]

    def take_first(self, row: Word) -> Word:
        length, header = self.length(row), self.header(row)
        self.fail_if(length.equals(0))
        item = self.items(row)[0]
        header[ITEMS], header[ROOM] = header[ITEMS] + 8, header[ROOM] - 1
        self.set_length(row, length - 1)
        return item

    def replace(self, row: Word, start: Word, stop: Word, count: Word) -> None:
        """Put room for `count` items in place of those from `start` to `stop`."""
        code, length = self.code, self.length(row)
        shift = count - (stop - start)
        with code.when(shift > 0):
            self.reserve(row, length + shift)
            items = self.items(row)
            with code.counting(length - 1, stop - 1, -1) as at:
                items[at + shift] = items[at]
        with code.when(shift < 0):
            items = self.items(row)
            with code.counting(stop, length) as at:
                items[at + shift] = items[at]
        self.set_length(row, length + shift)

    def write(self, row: Word, start: Word | int, source: Word, count: Word) -> None:
        target, items = self.items(row).after(start), self.items(source)
        with self.code.counting(0, count) as at:
            target[at] = items[at]

    def extend(self, row: Word, source: Word) -> None:
        length, count = self.length(row), self.length(source)
        self.reserve(row, length + count)
        self.write(row, length, source, count)
        self.set_length(row, length + count)

    def joined(self, *sources: Word) -> Word:
        lengths = [self.length(source) for source in sources]
        row, start = self.new(sum(lengths[1:], lengths[0])), self.code.constant(0)
        for source, length in zip(sources, lengths, strict=True):
            self.write(row, start, source, length)
            start += length
        return row

    def repeated(self, source: Word, times: Word) -> Word:
        length, times = self.length(source), times.at_least(0)
        self.fail_if(times > MAX_ITEMS)
        row = self.new(length * times)
        with self.code.counting(0, times) as lap:
            self.write(row, lap * length, source, length)
        return row

    def bound(self, index: Word, length: Word, lowest: Word | int = 0) -> Word:
        """A slice's bound as Python clamps it. `lowest` is -1 for a backward slice."""
        return (index < 0).pick((index + length).at_least(lowest), index.at_most(length + lowest))

    def slice(self, source: Word, start: Word, stop: Word, step: Word) -> Word:
        count = (stop - start + step - (step < 0).pick(-1, 1)).quotient(step).at_least(0)
        row = self.new(count)
        target, items = self.items(row), self.items(source)
        with self.code.counting(0, count) as at:
            target[at] = items[start + at * step]
        return row

    def reverse(self, row: Word) -> None:
        items, length = self.items(row), self.length(row)
        with self.code.counting(0, length >> 1) as at:
            mirror = length - 1 - at
            items[at], items[mirror] = items[mirror], items[at]
