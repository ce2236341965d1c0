"""Lowering loops over lists, ranges, `zip`, `enumerate`, `reversed` and comprehensions."""

import ast
from collections import Counter
from collections.abc import Callable
from dataclasses import replace

from longodds.compiler.lowering.program import Const, Operand
from longodds.compiler.lowering.scopes import Lazy, Row, Scope, Value
from longodds.compiler.lowering.writer import Writer
from longodds.reference.steps import may_be_endless

Body = Callable[[Value], None]
Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
ZERO, ONE = Const(0), Const(1)


class Iteration(Writer):
    def each(self, source: Value, body: Body) -> None:
        self.spend(source).each(self.from_here(body))

    def spend(self, source: Value, any_order: bool = False) -> Lazy:
        """An iterator over `source`, which nothing else may then use."""
        if not isinstance(source, Lazy):
            holder = self.operand(source)
            return self._forwards(holder, holder, any_order)
        if source.spent:
            self.refuse("an iterator is used twice", "wrap it in list(...)")
        source.spent = True
        if any_order and source.source:
            source.source.detail = True
        return Lazy(source.each, source.pull, source=source.source)

    def collect(self, kind: str, source: Lazy) -> Operand:
        """A new list, set or dict of everything in `source`."""
        made = self.emit(kind)

        def add(item: Value) -> None:
            if kind == "dict":
                self.emit("setitem", made, *map(self.operand, self.unpack(item, 2)))
            else:
                method = "append" if kind == "list" else "add"
                self.emit("method", made, self.operand(item), detail=method)

        self.each(self.spend(source, any_order=kind == "set"), add)
        return made

    def whole(self, source: Value) -> Operand:
        """A value that may stand for an iterator which is read to its end at once."""
        return self.collect("list", source) if isinstance(source, Lazy) else self.operand(source)

    def unpack(self, source: Value, length: int) -> list[Value]:
        if isinstance(source, Row) and len(source.items) == length:
            return source.items
        items = self.emit("unpack", self.whole(source), detail=length)
        return [self.emit("getitem", items, Const(place)) for place in range(length)]

    def length(self, items: Operand) -> Operand:
        return self.emit("call", items, detail=len)

    def pulled(self, pull: Callable[[int], Value]) -> Lazy:
        def each(body: Body) -> None:
            head, end = self.new_block(), self.new_block()
            self.go_on_in(head)
            body(pull(end))
            self.jump(head)
            self.block = end

        return Lazy(each, pull)

    def counter(self, start: Operand, step: Operand, stop: Operand | None = None) -> Lazy:
        """`range`, or `itertools.count` when there is no stop."""
        place = self.put(self.variable(), start)

        def pull(end: int) -> Value:
            if stop is not None and isinstance(step, Const):
                self.go_on_if(self.emit("lt" if step.value > 0 else "gt", place, stop), end)
            elif stop is not None:
                ahead = self.emit("mul", self.emit("sub", stop, place), step)
                self.go_on_if(self.emit("gt", ahead, ZERO), end)
            item = self.emit("copy", place)
            self.put(place, self.emit("add", place, step))
            return item

        return self.pulled(pull)

    def range(self, bounds: list[Operand]) -> Lazy:
        bounds = [
            bound
            if isinstance(bound, Const) and type(bound.value) is int
            else self.emit("index", bound)
            for bound in bounds
        ]
        start, stop, step = [*([ZERO] if len(bounds) == 1 else []), *bounds, ONE][:3]
        if not (isinstance(step, Const) and step.value):
            self.emit("floordiv", ONE, step)  # fails for a step of 0, as range does
        return replace(self.counter(start, step, stop), is_range=True)

    def _forwards(self, holder: Operand, listed: Operand, any_order: bool = False) -> Lazy:
        items = self.emit("indexable", listed, detail=any_order)
        source = self.blocks[self.block].steps[-1]
        place, size = self.put(self.variable(), ZERO), self.emit("size_mark", holder)

        def pull(end: int) -> Value:
            self.emit("same_size", holder, size)
            self.go_on_if(self.emit("lt", place, self.length(items)), end)
            item = self.emit("getitem", items, place)
            self.put(place, self.emit("add", place, ONE))
            return item

        return replace(self.pulled(pull), source=source)

    def combinations(self, source: Value, size: int) -> Lazy:
        items = self.collect("list", self.spend(source))

        def choose(start: Operand, chosen: list[Value], body: Body) -> None:
            def with_item(place: Value) -> None:
                at = self.operand(place)
                choose(self.emit("add", at, ONE), [*chosen, self.emit("getitem", items, at)], body)

            if len(chosen) == size:
                body(Row(chosen))
            else:
                self.counter(start, ONE, self.length(items)).each(with_item)

        return Lazy(lambda body: choose(ZERO, [], body))

    def backwards(self, source: Value) -> Lazy:
        items = self.emit("indexable", self.whole(source))
        place = self.put(self.variable(), self.length(items))

        def pull(end: int) -> Value:
            self.go_on_if(self.emit("gt", place, ZERO), end)
            self.go_on_if(self.emit("le", place, self.length(items)), end)
            return self.emit("getitem", items, self.put(place, self.emit("sub", place, ONE)))

        return self.pulled(pull)

    def cycle(self, source: Value) -> Lazy:
        if not isinstance(source, Lazy | Row | Const):
            self.refuse("itertools.cycle is given a list that may change", "index it with %")
        items = self.collect("list", self.spend(source))
        place = self.put(self.variable(), ZERO)

        def pull(end: int) -> Value:
            self.go_on_if(items, end)
            item = self.emit("getitem", items, place)
            self.put(place, self.emit("mod", self.emit("add", place, ONE), self.length(items)))
            return item

        return self.pulled(pull)

    def zip(self, sources: list[Value]) -> Lazy:
        pulls = [lazy.pull for source in sources if (lazy := self.spend(source)).pull]
        if not sources or len(pulls) < len(sources):
            self.refuse("zip is given a generator", "wrap it in list(...)")
        return self.pulled(lambda end: Row([pull(end) for pull in pulls]))

    def transformed(self, source: Value, change: Callable[[Value], Value]) -> Lazy:
        lazy = self.spend(source)
        pull = lazy.pull
        return Lazy(
            lambda body: lazy.each(lambda item: body(change(item))),
            pull and (lambda end: change(pull(end))),
        )

    def enumerate(self, source: Value, start: Operand) -> Lazy:
        numbers = self.counter(start, ONE).pull
        assert numbers
        return self.transformed(source, lambda item: Row([numbers(0), item]))

    def entries(self, table: Operand, view: str) -> Lazy:
        """A dict's `keys`, `values` or `items`. Values are looked up when their turn comes."""

        def entry(key: Value) -> Value:
            if view == "keys":
                return key
            value = self.emit("getitem", table, self.operand(key))
            return value if view == "values" else Row([key, value])

        keys = self._forwards(table, self.emit("method", table, detail="keys"))
        return replace(self.transformed(keys, entry), source=keys.source)

    def comprehension(self, node: Comprehension) -> Value:
        first = self.spend(self.value(node.generators[0].iter))
        scope = Scope(self.scope.file, self.scope, stores=Counter())
        for clause in node.generators:
            names = (name.id for name in ast.walk(clause.target) if isinstance(name, ast.Name))
            scope.variables |= {name: self.variable(name) for name in names}
        for variable in scope.variables.values():
            self.put(variable, None)

        def clauses(depth: int, body: Body) -> None:
            if depth == len(node.generators):
                if isinstance(node, ast.DictComp):
                    body(Row([self.value(node.key), self.value(node.value)]))
                else:
                    body(self.value(node.elt))
                return
            clause = node.generators[depth]

            def one_pass(item: Value) -> None:
                self.assign(clause.target, item)
                if may_be_endless(clause):
                    self.emit("tick")
                skip = self.new_block()
                for condition in clause.ifs:
                    onward = self.new_block()
                    self.test(condition, onward, skip)
                    self.block = onward
                clauses(depth + 1, body)
                self.go_on_in(skip)

            self.each(self.value(clause.iter) if depth else first, one_pass)

        def each(body: Body) -> None:
            with self.inside(scope):
                clauses(0, body)

        kinds = {ast.ListComp: "list", ast.SetComp: "set", ast.DictComp: "dict"}
        lazy = Lazy(each, source=first.source if self._changes_nothing(node) else None)
        return self.collect(kinds[type(node)], lazy) if type(node) in kinds else lazy

    def _changes_nothing(self, node: ast.expr) -> bool:
        for part in ast.walk(node):
            match part:
                case ast.Call(
                    ast.Attribute(_, "count" | "index" | "get" | "values" | "items" | "keys")
                ):
                    pass
                case ast.Call(
                    ast.Name("len" | "abs" | "sum" | "set" | "any" | "all" | "int" as name)
                ):
                    owner = self.scope.owner(name)
                    if name in owner.variables or name in owner.outer:
                        return False
                case ast.Call() | ast.NamedExpr():
                    return False
        return True
