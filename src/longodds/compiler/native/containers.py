"""Python's lists, tuples, deques, sets and dicts. Sets and dicts are short lists, searched."""

from longodds.compiler.native.ir import Word
from longodds.compiler.native.lists import MAX_ITEMS, VALUES
from longodds.compiler.native.shapes import (
    CONTAINERS,
    NONE,
    SEQUENCES,
    TABLES,
    Mismatch,
    Shape,
    Value,
)
from longodds.compiler.native.values import Values

ROWS = ("list", "deque")


class Containers(Values):
    def build(self, kind: str, items: list[Value]) -> Value:
        lists = self.lists
        if kind in ("list", "deque", "tuple"):
            shape = Shape("record", *(item.shape for item in items))
            if kind == "tuple":
                return Value(lists.of([item.bits for item in items], spare=0), shape)
            return Value(lists.of([item.bits for item in items]), Shape(kind, shape.item))
        made = Value(lists.new(0), Shape(kind, Shape()))
        if kind == "set":
            for item in items:
                self.add(made, item)
        else:
            made.shape.parts.append(Shape())
            lists.header(made.bits)[VALUES] = lists.new(0)
            for key, item in zip(items[::2], items[1::2], strict=True):
                self.setitem(made, key, item)
        return made

    def indexable(self, source: Value, any_order: bool = False) -> Value:
        if source.kind == "set" and not any_order:
            raise Mismatch("a loop depends on the order of a set", "loop over sorted(...) of it")
        bits = self.use(source, *CONTAINERS)
        if source.kind in SEQUENCES:
            return source
        return Value(self.lists.joined(bits), Shape("list", source.shape.item))

    def converted(self, kind: str, source: Value) -> Value:
        """`list(source)`, `set(source)` and their like."""
        if kind in TABLES and source.kind in TABLES:
            keys = self.lists.joined(self.use(source, *TABLES))
            self.lists.header(keys)[VALUES] = self.lists.joined(self.values_of(source).bits)
            return Value(keys, Shape(kind, *source.shape.parts))
        source = self.indexable(source, any_order=kind == "set")
        if kind in SEQUENCES:
            return Value(self.lists.joined(source.bits), Shape(kind, source.shape.item))
        made = self.build(kind, [])
        self._gather(made, source)
        return made

    def _gather(self, made: Value, source: Value) -> None:
        """Put a sequence's items in a set, a Counter or a dict."""
        kind = made.kind
        with self.code.counting(0, self.lists.length(source.bits)) as at:
            item = self.item(source, at)
            if kind == "set":
                self.add(made, item)
            elif kind == "Counter":
                self.setitem(made, item, self.number(self.getitem(made, item).bits + 1))
            else:
                self.unpack(item, 2)
                key, held = (self.getitem(item, self.number(place)) for place in (0, 1))
                self.setitem(made, key, held)

    def unpack(self, source: Value, length: int) -> Value:
        source = self.indexable(source)
        self.lists.fail_if(self.lists.length(source.bits).differs(length))
        return source

    def getitem(self, row: Value, index: Value) -> Value:
        if row.kind == "Counter":
            return self.get(row, index, self.number(0))
        if row.kind.startswith("defaultdict"):
            found = self.code.slot(self.find(row, index))
            with self.code.when(found.value < 0):
                fresh = self.number(0) if "int" in row.kind else self.build("list", [])
                found.value = self.add(row, index, fresh)
            return self.item(self.values_of(row), found.value)
        if row.kind == "dict":
            return self.item(self.values_of(row), self._place_of(row, index))
        place = self.lists.place(self.use(row, *SEQUENCES), self.use(index, "number"))
        known, parts = _known(index), row.shape.parts
        if row.kind == "record" and known is not None and -len(parts) <= known < len(parts):
            return Value(self.lists.items(row.bits)[place], parts[known])
        return self.item(row, place)

    def setitem(self, row: Value, index: Value, item: Value) -> None:
        if row.kind in TABLES:
            self.change(row, *TABLES)
            place = self.add(row, index, item)
            row = self.values_of(row)
        else:
            place = self.lists.place(self.change(row, *ROWS), self.use(index, "number"))
        self.lists.items(row.bits)[place] = self._stored(row, item)

    def add(self, table: Value, key: Value, item: Value | None = None) -> Word:
        """The place of `key` in a set or dict, where it is put if it is new."""
        place = self.code.slot(self.find(table, key))
        with self.code.when(place.value < 0):
            place.value = self.lists.length(table.bits)
            self.lists.append(table.bits, self._stored(table, key))
            if item:
                held = self.values_of(table)
                self.lists.append(held.bits, self._stored(held, item))
        return place.value

    def get(self, table: Value, key: Value, default: Value) -> Value:
        place, found = self.find(table, key), self.code.slot(default.bits)
        held = self.values_of(table)
        with self.code.when(place >= 0):
            found.value = self.item(held, place).bits
        held.shape.item.unify(default.shape)
        return Value(found.value, default.shape)

    def pop(self, row: Value, index: Value) -> Value:
        lists = self.lists
        if row.kind in TABLES:
            place, held = self._place_of(row, index), self.values_of(row)
            lists.take(self.change(row, *TABLES), place)
            return Value(lists.take(held.bits, place), held.shape.item)
        bits = self.change(row, *ROWS)
        if _known(index) in (0, -1):
            take = lists.take_last if _known(index) else lists.take_first
            return Value(take(bits), row.shape.item)
        return Value(lists.take(bits, lists.place(bits, self.use(index, "number"))), row.shape.item)

    def delitem(self, row: Value, index: Value) -> None:
        if row.kind == "Counter":  # which lets a missing key pass
            with self.code.when(self.find(row, index) >= 0):
                self.pop(row, index)
        else:
            self.pop(row, index)

    def combined(self, how: str, left: Value, right: Value) -> Value:
        """A new set: `how` is or, and or sub."""
        self.use(left, "set"), self.use(right, "set")
        made = self.converted("set", right) if how == "or" else self.build("set", [])
        with self.code.counting(0, self.lists.length(left.bits)) as at:
            item = self.item(left, at)
            shared = self.find(right, item) >= 0
            with self.code.when(shared if how == "and" else ~shared):
                self.add(made, item)
        return made

    def extend(self, row: Value, source: Value) -> None:
        bits, source = self.change(row, *ROWS), self.indexable(source)
        row.shape.item.unify(source.shape.item)
        self.lists.extend(bits, source.bits)

    def joined(self, left: Value, right: Value) -> Value:
        kinds = ("list",) if left.kind == "list" else ("tuple", "record")
        bits = self.lists.joined(self.use(left, *kinds), self.use(right, *kinds))
        left.shape.item.unify(right.shape.item)
        return Value(bits, Shape(kinds[0], left.shape.item))

    def repeated(self, row: Value, times: Value) -> Value:
        bits = self.lists.repeated(
            self.use(row, "list", "tuple", "record"), self.use(times, "number")
        )
        item = row.shape.item
        return Value(bits, Shape(row.kind, item))

    def getslice(self, row: Value, *cut: Value) -> Value:
        bits, item = self.use(row, "list", "tuple", "record"), row.shape.item
        return Value(self.lists.slice(bits, *self._bounds(bits, *cut)), Shape(row.kind, item))

    def setslice(self, row: Value, cut: list[Value], source: Value | None) -> None:
        """With no source, delete the slice."""
        lists, bits = self.lists, self.change(row, "list")
        if _known(cut[2]) != NONE:
            raise Mismatch("a slice with a step is assigned to or deleted", "use a loop")
        start, stop, _ = self._bounds(bits, *cut)
        if source is None:
            lists.replace(bits, start, stop.at_least(start), self.code.constant(0))
            return
        source = self.converted("list", source)  # a copy, as it may be the list itself
        row.shape.item.unify(source.shape.item)
        count = lists.length(source.bits)
        lists.replace(bits, start, stop.at_least(start), count)
        lists.write(bits, start, source.bits, count)

    def sort_by(self, row: Value, keys: Value, reverse: Value) -> None:
        """Insertion sort: stable, like Python's, and quick on a hand of cards."""
        code, lists, backwards = self.code, self.lists, self.truth(reverse)
        items, marks = lists.items(self.change(row, "list")), lists.items(self.use(keys, "list"))
        with code.counting(1, lists.length(row.bits)) as start:
            item, key, place = items[start], self.item(keys, start), code.slot(start)
            with code.loop() as done:
                at = place.value
                code.jump_if(at.equals(0), done)
                sides = key.bits, marks[at - 1]
                low, high = (
                    Value(backwards.pick(*pair), key.shape) for pair in (sides[::-1], sides)
                )
                code.jump_if(~self.order("lt", low, high), done)
                items[at], marks[at] = items[at - 1], marks[at - 1]
                place.value = at - 1
            items[place.value], marks[place.value] = item, key.bits

    def method(self, owner: Value, name: str, args: list[Value]) -> Value:
        lists, none = self.lists, self.constant(None)
        match "dict" if owner.kind.startswith("defaultdict") else owner.kind, name, args:
            case "list" | "deque", "append", [item]:
                lists.append(self.change(owner, *ROWS), self._stored(owner, item))
            case "list" | "deque", "insert", [index, item]:
                bits = self.change(owner, *ROWS)
                lists.insert(bits, self.use(index, "number"), self._stored(owner, item))
            case "deque", "appendleft", [item]:
                self.method(owner, "insert", [self.number(0), item])
            case "list" | "deque", "extend", [source]:
                self.extend(owner, source)
            case "list" | "deque", "pop", []:
                return self.pop(owner, self.number(-1))
            case "deque", "popleft", []:
                return self.pop(owner, self.number(0))
            case "list" | "dict" | "Counter", "pop", [index]:
                return self.pop(owner, index)
            case "dict" | "Counter", "pop", [key, default]:
                found = self.get(owner, key, default)
                with self.code.when(self.find(owner, key) >= 0):
                    self.pop(owner, key)
                return found
            case "set" | "Counter", "update", [source] if source.kind in (*SEQUENCES, "set"):
                self.change(owner, "set", "Counter")
                self._gather(owner, self.indexable(source, any_order=owner.kind == "set"))
            case "set", "issubset", [other]:
                return self.number(self.is_subset(self.indexable(owner, any_order=True), other))
            case "list" | "deque" | "set", "remove", [item]:
                lists.take(self.change(owner, *ROWS, "set"), self._place_of(owner, item))
            case "list" | "deque", "reverse", []:
                lists.reverse(self.change(owner, *ROWS))
            case "list" | "deque" | "tuple" | "record", "index", [item]:
                return self.number(self._place_of(owner, item))
            case "list" | "deque" | "tuple" | "record", "count", [item]:
                count = self.code.slot(0)
                with self.code.counting(0, lists.length(self.use(owner, *SEQUENCES))) as at:
                    count.value += self.equal(self.item(owner, at), item).to("i64")
                return self.number(count.value)
            case "list" | "deque" | "set" | "dict" | "Counter", "copy", []:
                return self.converted(owner.kind, owner)
            case "list" | "deque" | "set" | "dict" | "Counter", "clear", []:
                lists.set_length(self.change(owner, *CONTAINERS), 0)
                if owner.kind in TABLES:
                    lists.set_length(self.values_of(owner).bits, 0)
            case "set", "add", [item]:
                self.change(owner, "set")
                self.add(owner, item)
            case "set", "discard", [item]:
                place = self.find(owner, item)
                with self.code.when(place >= 0):
                    lists.take(self.change(owner, "set"), place)
            case "dict" | "Counter", "keys", []:
                return self.indexable(owner)
            case "dict" | "Counter", "get", [key] | [key, _]:
                return self.get(owner, key, [*args, none][1])
            case "dict", "setdefault", [key, item]:
                self.change(owner, *TABLES)
                place = self.add(owner, key, item)
                return self.item(self.values_of(owner), place)
            case _:
                raise Mismatch(f"the method {name} of a {owner.shape} is called")
        return none

    def _stored(self, row: Value, item: Value) -> Word:
        row.shape.item.unify(item.shape)
        return item.bits

    def _place_of(self, row: Value, item: Value) -> Word:
        place = self.find(row, item)
        self.lists.fail_if(place < 0)
        return place

    def _bounds(self, row: Word, start: Value, stop: Value, step: Value) -> tuple[Word, Word, Word]:
        for part in (start, stop, step):
            if part.shape.kind not in (None, "number"):
                raise Mismatch(f"a {part.shape} is used in a slice")
        lists, length = self.lists, self.lists.length(row)

        def given(part: Value, read: Word, default: Word | int) -> Word:
            return part.bits.equals(NONE).pick(default, read) if part.shape.may_be_none else read

        stride = given(step, step.bits, 1)
        lists.fail_if(stride.equals(0) | (stride > MAX_ITEMS) | (stride < -MAX_ITEMS))
        lowest = (stride < 0).pick(-1, 0)
        first = given(
            start, lists.bound(start.bits, length, lowest), (stride < 0).pick(length - 1, 0)
        )
        last = given(stop, lists.bound(stop.bits, length, lowest), (stride < 0).pick(-1, length))
        return first, last, stride


def _known(value: Value) -> int | None:
    return int(value.bits.name) if value.bits.name.lstrip("-").isdigit() else None
