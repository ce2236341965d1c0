"""Lowering statements, and the rule as a whole."""

import ast
import importlib
import sys

from longodds.compiler.lowering.calls import NONE
from longodds.compiler.lowering.expressions import OPERATORS, Expressions
from longodds.compiler.lowering.program import Const, Operand, Program
from longodds.compiler.lowering.scopes import Handle, Lazy, Value, own_nodes


class Lowerer(Expressions):
    def rule(self) -> Program:
        game = self.setup.game
        rule = self.closure(game.rule)
        if any(isinstance(node, ast.Yield) for node in own_nodes(rule.node)):
            self.refuse("the rule yields", "return its score")
        table: list[Value] = [*map(Handle, ["deck", "player"][: 1 + game.takes_player])]
        options: dict[str, Value] = {
            name: Const(value) for name, value in self.setup.options.items()
        }
        with self.inside(self.enter(rule, table, options)):
            self.body(rule)
        return Program(self.blocks)

    def statements(self, nodes: list[ast.stmt]) -> None:
        for node in nodes:
            self.stand_at(node)
            self._statement(node)

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Pass() | ast.Nonlocal() | ast.Global() | ast.AnnAssign(value=None):
                pass
            case ast.Expr(ast.Yield(item)) if self.scope.consumer:
                self.scope.consumer(self.value(item) if item else NONE)
            case ast.Expr(expression):
                self.value(expression)
            case ast.Assign([target], source) | ast.AnnAssign(target, _, ast.expr() as source):
                self.assign(target, self.value(source))
            case ast.Assign(targets, source):
                operand = self.evaluate(source)
                for target in targets:
                    self.assign(target, operand)
            case ast.AugAssign():
                self._update(node)
            case ast.Delete(targets):
                for target in targets:
                    self._delete(target)
            case ast.If():
                self._if(node)
            case ast.While():
                self._while(node)
            case ast.For():
                self._for(node)
            case ast.Match():
                self.statements(self._match_as_ifs(node))
            case ast.Continue() | ast.Break():
                self.jump(self.scope.loops[-1][isinstance(node, ast.Break)])
            case ast.Return(source):
                result = self.evaluate(source) if source else NONE
                if self.scope.end is None:
                    self.end("return", result)
                else:
                    self.put(self.scope.result, result)
                    self.jump(self.scope.end)
            case ast.Raise():
                self.end("fail")
            case ast.Assert(condition):
                self._if(ast.If(condition, [], [ast.Raise(lineno=node.lineno)]))
            case ast.FunctionDef(name, decorator_list=[]):
                self.bind(name, self.define(node))
            case ast.Import() | ast.ImportFrom():
                self._import(node)
            case ast.Try():
                self.refuse("try is used", "test for the case with an if")
            case _:
                self.refuse(f"the statement {ast.unparse(node).splitlines()[0]:.40} is used")

    def assign(self, target: ast.expr, value: Value) -> None:
        match target:
            case ast.Name(name):
                self.bind(name, value)
            case ast.Subscript(owner, ast.Slice() as cut):
                items = self.whole(value)
                self.emit("setslice", self.evaluate(owner), *self.bounds(cut), items)
            case ast.Subscript(owner, place):
                item = self.operand(value)
                self.emit("setitem", self.evaluate(owner), self.evaluate(place), item)
            case ast.Tuple(parts) | ast.List(parts):
                starred = [isinstance(part, ast.Starred) for part in parts]
                if any(starred):
                    values = self._unpack_starred(value, starred.index(True), len(parts))
                else:
                    values = self.unpack(value, len(parts))
                for part, one in zip(parts, values, strict=True):
                    self.assign(part.value if isinstance(part, ast.Starred) else part, one)
            case _:
                self.refuse(
                    f"{ast.unparse(target)} is assigned to", "keep it in a variable or a list"
                )

    def _unpack_starred(self, value: Value, star: int, length: int) -> list[Value]:
        rest = self.collect("list", self.spend(value))
        before = [self.emit("method", rest, Const(0), detail="pop") for _ in range(star)]
        after = [self.emit("method", rest, detail="pop") for _ in range(length - star - 1)]
        return [*before, rest, *reversed(after)]

    def _update(self, node: ast.AugAssign) -> None:
        kind = "i" + OPERATORS[type(node.op)].rstrip("_")

        def updated(old: Operand) -> Operand:
            more = self.value(node.value)
            if kind == "iadd" and isinstance(more, Lazy):  # which may look at the list as it grows
                self.call_method(old, "extend", [more], {})
                return old
            return self.emit(kind, old, self.operand(more))

        match node.target:
            case ast.Name(name):
                self.bind(name, updated(self.operand(self.read(name))))
            case ast.Subscript(owner, place) if not isinstance(place, ast.Slice):
                items, at = self.evaluate(owner), self.evaluate(place)
                self.emit("setitem", items, at, updated(self.emit("getitem", items, at)))
            case target:
                self.refuse(f"{ast.unparse(target)} is updated", "keep it in a variable or a list")

    def _delete(self, target: ast.expr) -> None:
        match target:
            case ast.Subscript(owner, ast.Slice() as cut):
                self.emit("delslice", self.evaluate(owner), *self.bounds(cut))
            case ast.Subscript(owner, place):
                self.emit("delitem", self.evaluate(owner), self.evaluate(place))
            case ast.Name(name) if name in self.scope.variables:
                self.read(name)
                self.put(self.scope.variables[name], None)
            case _:
                self.refuse(f"{ast.unparse(target)} is deleted", "leave it be")

    def _if(self, node: ast.If) -> None:
        arms = self.new_block(), self.new_block()
        self.test(node.test, *arms)
        end = self.new_block()
        for arm, body in zip(arms, (node.body, node.orelse), strict=True):
            if self.is_reached(arm):
                self.block = arm
                self.statements(body)
                self.jump(end)
        self.block = end

    def _one_pass(self, node: ast.For | ast.While, end: int) -> None:
        if self.scope.file is not None:
            self.emit("tick")
        onward = self.new_block()
        self.scope.loops.append((onward, end))
        self.statements(node.body)
        self.scope.loops.pop()
        self.go_on_in(onward)

    def _while(self, node: ast.While) -> None:
        head, body, otherwise, end = (self.new_block() for _ in range(4))
        self.go_on_in(head)
        self.test(node.test, body, otherwise)
        self.block = body
        self._one_pass(node, end)
        self.jump(head)
        self.block = otherwise
        self.statements(node.orelse)
        self.go_on_in(end)

    def _for(self, node: ast.For) -> None:
        end = self.new_block()

        def one_pass(item: Value) -> None:
            self.assign(node.target, item)
            self._one_pass(node, end)

        self.each(self.value(node.iter), one_pass)
        self.statements(node.orelse)
        self.go_on_in(end)

    def _match_as_ifs(self, node: ast.Match) -> list[ast.stmt]:
        name = self.variable()  # no written name holds an @
        self.scope.variables[name] = self.put(name, self.evaluate(node.subject))

        def condition(pattern: ast.pattern) -> ast.expr:
            match pattern:
                case ast.MatchValue(value):
                    return ast.Compare(ast.Name(name), [ast.Eq()], [value])
                case ast.MatchOr(patterns):
                    return ast.BoolOp(ast.Or(), list(map(condition, patterns)))
                case ast.MatchAs(None, None):
                    return ast.Constant(True)
            self.refuse("a case matches more than a plain value", "use if and elif")

        chain: list[ast.stmt] = []
        for case in reversed(node.cases):
            test = ast.BoolOp(
                ast.And(), [condition(case.pattern), case.guard or ast.Constant(True)]
            )
            chain = [
                ast.fix_missing_locations(ast.copy_location(ast.If(test, case.body, chain), node))
            ]
        return chain

    def _import(self, node: ast.Import | ast.ImportFrom) -> None:
        for alias in node.names:
            source = node.module or "" if isinstance(node, ast.ImportFrom) else alias.name
            name = alias.asname or alias.name
            if source not in sys.stdlib_module_names or self.scope.stores[name] != 1:
                self.refuse(f"{source} is imported inside a function", "import it at the top")
            module = importlib.import_module(source)
            if isinstance(node, ast.ImportFrom) and not hasattr(module, alias.name):
                self.refuse(f"{source} has no {alias.name}", "correct the import")
            value = getattr(module, alias.name) if isinstance(node, ast.ImportFrom) else module
            self.scope.fixed[name] = Const(value)
