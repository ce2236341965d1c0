"""Lowering expressions, strictly in Python's order of evaluation."""

import ast
from types import ModuleType

from longodds.compiler.lowering import prelude
from longodds.compiler.lowering.calls import NONE, Calls
from longodds.compiler.lowering.program import Const, Operand
from longodds.compiler.lowering.scopes import Closure, Handle, Lazy, Row, Value
from longodds.model.source import FunctionNode

OPERATORS: dict[type, str] = {
    **{ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv", ast.Mod: "mod"},
    **{ast.FloorDiv: "floordiv", ast.Pow: "pow", ast.LShift: "lshift", ast.RShift: "rshift"},
    **{ast.BitAnd: "and_", ast.BitOr: "or_", ast.BitXor: "xor", ast.MatMult: "matmul"},
    **{ast.USub: "neg", ast.UAdd: "pos", ast.Invert: "invert", ast.Not: "not_"},
    **{ast.Eq: "eq", ast.NotEq: "ne", ast.Lt: "lt", ast.LtE: "le", ast.Gt: "gt", ast.GtE: "ge"},
}
_METHODS = ("deck.draw", "deck.shuffle", "deck.put_back", "player.choose")


class Expressions(Calls):
    def evaluate(self, node: ast.expr) -> Operand:
        return self.operand(self.value(node))

    def value(self, node: ast.expr) -> Value:
        before = self.at
        self.stand_at(node)
        value = self._value(node)
        self.at = before
        return value

    def _value(self, node: ast.expr) -> Value:
        match node:
            case ast.Constant(constant):
                return Const(constant)
            case ast.Name(name):
                return self.read(name)
            case ast.NamedExpr(target, source):
                operand = self.evaluate(source)
                self.bind(target.id, operand)
                return operand
            case ast.Attribute(owner, name):
                return self.attribute(self.value(owner), name)
            case ast.BinOp(left, op, right):
                return self.emit(OPERATORS[type(op)], self.evaluate(left), self.evaluate(right))
            case ast.UnaryOp(ast.Not(), ast.BoolOp()) | ast.Compare(ops=[_, _, *_]):
                return self._pick(
                    node,
                    ast.Constant(True, lineno=node.lineno),
                    ast.Constant(False, lineno=node.lineno),
                )
            case ast.UnaryOp(op, inner):
                return self.emit(OPERATORS[type(op)], self.evaluate(inner))
            case ast.Compare(left, [comparison], [right]):
                return self._compare(comparison, self.evaluate(left), self.value(right))
            case ast.BoolOp(op, parts):
                return self._short_circuit(isinstance(op, ast.And), parts)
            case ast.IfExp(condition, yes, no):
                return self._pick(condition, yes, no)
            case ast.Subscript(owner, ast.Slice() as cut):
                return self.emit("getslice", self.evaluate(owner), *self.bounds(cut))
            case ast.Subscript(owner, place):
                return self.emit("getitem", self.evaluate(owner), self.evaluate(place))
            case ast.Tuple(parts) | ast.List(parts) | ast.Set(parts):
                return self._display(type(node).__name__.lower(), parts)
            case ast.Dict(keys, values) if None not in keys:
                pairs = zip(keys, values, strict=True)
                return self.emit(
                    "dict", *[self.evaluate(part) for pair in pairs for part in pair if part]
                )
            case ast.ListComp() | ast.SetComp() | ast.DictComp() | ast.GeneratorExp():
                return self.comprehension(node)
            case ast.Lambda():
                return self.define(node)
            case ast.Call():
                return self._call(node)
            case ast.JoinedStr():
                self.refuse("text is built with an f-string", "use a number or a tuple instead")
        self.refuse(f"the expression {ast.unparse(node):.40} is used")

    def test(self, node: ast.expr, yes: int, no: int) -> None:
        match node:
            case ast.UnaryOp(ast.Not(), inner):
                self.test(inner, no, yes)
            case ast.BoolOp(op, [*early, last]):
                for part in early:
                    onward = self.new_block()
                    self.test(part, *((onward, no) if isinstance(op, ast.And) else (yes, onward)))
                    if not self.is_reached(onward):
                        return
                    self.block = onward
                self.test(last, yes, no)
            case ast.Compare(first, comparisons, others):
                left = self.value(first)
                for comparison, other in zip(comparisons, others, strict=True):
                    earlier, left = self.operand(left), self.value(other)
                    onward = yes if other is others[-1] else self.new_block()
                    self.branch(self._compare(comparison, earlier, left), onward, no)
                    if onward != yes:
                        self.block = onward
            case _:
                self.branch(self.evaluate(node), yes, no)

    def attribute(self, owner: Value, name: str) -> Value:
        if isinstance(owner, Handle):
            pack, path = self.setup.pack, f"{owner.name}.{name}"
            sizes = {"deck.size": self.size, "deck.ranks": pack.ranks, "deck.suits": pack.suits}
            if path in sizes:
                return Const(sizes[path])
            if path == "deck.left":
                return self.emit("left")
            if path not in _METHODS:
                self.refuse(f"{path} does not exist", "see docs/rules.md")
            return Handle(path)
        if isinstance(owner, Const) and isinstance(owner.value, ModuleType | type):
            if hasattr(owner.value, name):
                return Const(getattr(owner.value, name))
        if name in ("get", "count", "index"):
            return Handle(name, self.operand(owner))
        if name not in ("rank", "suit", "red", "name"):
            self.refuse(f"the attribute {name} is read", "a card has rank, suit, red and name")
        return self.emit("attr", self.operand(owner), detail=name)

    def bounds(self, cut: ast.Slice) -> list[Operand]:
        return [self.evaluate(part) if part else NONE for part in (cut.lower, cut.upper, cut.step)]

    def define(self, node: FunctionNode) -> Closure:
        shape = node.args
        names = [parameter.arg for parameter in (*shape.posonlyargs, *shape.args)]
        given = [*zip(names[len(names) - len(shape.defaults) :], shape.defaults, strict=True)]
        given += [
            (one.arg, default)
            for one, default in zip(shape.kwonlyargs, shape.kw_defaults, strict=True)
            if default
        ]
        return Closure(node, self.scope, {name: self._kept(default) for name, default in given})

    def _kept(self, node: ast.expr) -> Value:
        value = self.value(node)
        return self.operand(value) if isinstance(value, Row | Lazy) else value

    def _compare(self, comparison: ast.cmpop, left: Operand, right: Value) -> Operand:
        if isinstance(comparison, ast.In | ast.NotIn):
            found = self._contains(right, left)
        elif isinstance(comparison, ast.Is | ast.IsNot):
            sides = sorted([left, self.operand(right)], key=lambda side: isinstance(side, Const))
            if isinstance(sides[0], Const) and isinstance(sides[1], Const):
                found = Const(sides[0].value is sides[1].value)
            else:
                found = self.emit("is_", *sides)
        else:
            return self.emit(OPERATORS[type(comparison)], left, self.operand(right))
        return self.emit("not_", found) if isinstance(comparison, ast.NotIn | ast.IsNot) else found

    def _contains(self, items: Value, wanted: Operand) -> Operand:
        if isinstance(items, Lazy):
            return self.operand(self.use(prelude.holds, items, wanted))
        among = self.operand(items)
        if isinstance(among, Const) and isinstance(wanted, Const):
            if type(among.value) is tuple and isinstance(wanted.value, int | str):
                return Const(wanted.value in among.value)
        return self.emit("contains", among, wanted)

    def _short_circuit(self, needs_all: bool, parts: list[ast.expr]) -> Operand:
        result, end = self.variable(), self.new_block()
        for part in parts[:-1]:
            value, settled, onward = self.evaluate(part), self.new_block(), self.new_block()
            self.branch(value, *((onward, settled) if needs_all else (settled, onward)))
            self.block = settled
            self.put(result, value)
            self.jump(end)
            self.block = onward
        self.put(result, self.evaluate(parts[-1]))
        self.go_on_in(end)
        return result

    def _pick(self, condition: ast.expr, yes: ast.expr, no: ast.expr) -> Operand:
        result, arms = self.variable(), (self.new_block(), self.new_block())
        self.test(condition, *arms)
        end = self.new_block()
        for arm, node in zip(arms, (yes, no), strict=True):
            if self.is_reached(arm):
                self.block = arm
                self.put(result, self.evaluate(node))
                self.jump(end)
        self.block = end
        return result

    def _display(self, kind: str, parts: list[ast.expr]) -> Value:
        if not any(isinstance(part, ast.Starred) for part in parts):
            if kind == "tuple":
                return Row([self._kept(part) for part in parts])
            return self.emit(kind, *map(self.evaluate, parts))
        if kind == "set":
            self.refuse("a set is written with *", "use set(...) and |")
        made = self.emit("list")
        for part in parts:
            if isinstance(part, ast.Starred):
                self.call_method(made, "extend", [self.value(part.value)], {})
            else:
                self.call_method(made, "append", [self.evaluate(part)], {})
        return made if kind == "list" else self.emit("call", made, detail=tuple)

    def _call(self, node: ast.Call) -> Value:
        owner = None
        if isinstance(node.func, ast.Attribute):
            callee = self.value(node.func.value)
            named = isinstance(callee, Const) and isinstance(callee.value, ModuleType | type)
            if named or isinstance(callee, Handle):
                callee = self.attribute(callee, node.func.attr)
            else:
                owner = self.operand(callee), node.func.attr
        else:
            callee = self.value(node.func)
        if any(keyword.arg is None for keyword in node.keywords):
            self.refuse("a call spreads a dict with **", "name the arguments")
        args = [self.value(arg) for arg in node.args]
        keywords = {keyword.arg or "": self.value(keyword.value) for keyword in node.keywords}
        return (
            self.call_method(*owner, args, keywords) if owner else self.call(callee, args, keywords)
        )
