"""Writing steps into blocks, and reading and setting names."""

import ast
import builtins
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import count
from typing import Any, NoReturn

from longodds.compiler.lowering.program import Block, Const, Operand, Step, Unsupported
from longodds.compiler.lowering.scopes import Closure, Handle, Lazy, Row, Scope, Value
from longodds.model.games import Setup
from longodds.model.source import first_line

MAX_STEPS = 40_000
_FOLDED = {"eq", "ne", "lt", "le", "gt", "ge", "not_", "neg", "add", "sub"}


class Writer(ABC):
    """The base of the lowerer. Iteration, calls, expressions and statements each add a layer."""

    def __init__(self, setup: Setup, size: int) -> None:
        self.setup, self.size = setup, size
        self.blocks = [Block()]
        self.block = 0
        self.at = first_line(setup.game.rule)
        self.scope = Scope(self.at.file)
        self._serial = count()

    @abstractmethod
    def value(self, node: ast.expr) -> Value: ...

    @abstractmethod
    def test(self, node: ast.expr, yes: int, no: int) -> None: ...

    @abstractmethod
    def assign(self, target: ast.expr, value: Value) -> None: ...

    @abstractmethod
    def statements(self, nodes: list[ast.stmt]) -> None: ...

    @abstractmethod
    def collect(self, kind: str, source: Lazy) -> Operand: ...

    def refuse(self, what: str, advice: str = "") -> NoReturn:
        raise Unsupported(self.at, what, advice)

    def variable(self, name: str = "") -> str:
        serial = next(self._serial)
        if serial > MAX_STEPS:
            self.refuse("the rule is too long once its helpers are written out", "call them less")
        return f"{name}@{serial}"

    def emit(
        self, kind: str, *args: Operand, detail: Any = None, keywords: tuple[str, ...] = ()
    ) -> Operand:
        """Add a step and return its result."""
        known = [arg.value for arg in args if isinstance(arg, Const)]
        if kind in _FOLDED and len(known) == len(args):
            if {type(value) for value in known} <= {int, bool} or (
                kind in ("eq", "ne", "not_") and {type(value) for value in known} == {str}
            ):
                return Const(getattr(operator, kind)(*known))
        dest = self.variable()
        self.blocks[self.block].steps.append(Step(kind, dest, args, self.at, detail, keywords))
        return dest

    def put(self, dest: str, source: Operand | None) -> str:
        """Copy `source` to `dest`, or with None leave it unset."""
        kind, args = ("unset", ()) if source is None else ("copy", (source,))
        self.blocks[self.block].steps.append(Step(kind, dest, args, self.at))
        return dest

    def new_block(self) -> int:
        self.blocks.append(Block())
        return len(self.blocks) - 1

    def end(self, kind: str, *args: Operand, exits: tuple[int, ...] = ()) -> Operand:
        """Close the block. What follows is unreachable until `block` is set."""
        result = self.emit(kind, *args)
        self.blocks[self.block].exits = exits
        self.block = self.new_block()
        return result

    def jump(self, target: int) -> None:
        self.end("jump", exits=(target,))

    def go_on_in(self, target: int) -> None:
        self.jump(target)
        self.block = target

    def branch(self, condition: Operand, yes: int, no: int) -> None:
        if isinstance(condition, Const) and isinstance(condition.value, int | str | tuple | None):
            self.jump(yes if condition.value else no)
        else:
            self.end("branch", condition, exits=(yes, no))

    def go_on_if(self, condition: Operand, otherwise: int) -> None:
        onward = self.new_block()
        self.branch(condition, onward, otherwise)
        self.block = onward

    def pause(self, kind: str, *args: Operand) -> Operand:
        onward = self.new_block()
        result = self.end(kind, *args, exits=(onward,))
        self.block = onward
        return result

    def is_reached(self, block: int) -> bool:
        return any(block in other.exits for other in self.blocks)

    @contextmanager
    def inside(self, scope: Scope) -> Iterator[None]:
        before = self.scope, self.at
        self.scope = scope
        yield
        self.scope, self.at = before

    def from_here(self, body: Callable[[Value], None]) -> Callable[[Value], None]:
        """`body`, lowered in the present scope wherever it is called from."""
        scope, at = self.scope, self.at

        def lower_body(item: Value) -> None:
            with self.inside(scope):
                self.at = at
                body(item)

        return lower_body

    def stand_at(self, node: ast.expr | ast.stmt) -> None:
        if self.scope.file is not None:
            self.at = self.at._replace(file=self.scope.file, number=node.lineno)

    def operand(self, value: Value) -> Operand:
        """A value as something that exists while the game runs."""
        if isinstance(value, Row):
            items = [self.operand(item) for item in value.items]
            known = [item.value for item in items if isinstance(item, Const)]
            if len(known) == len(items):
                return Const(tuple(known))
            return self.emit("tuple", *items)
        if isinstance(value, Lazy):
            if value.is_range:
                return self.emit("call", self.collect("list", value), detail=tuple)
            self.refuse("an iterator is kept for later", "wrap it in list(...)")
        if isinstance(value, Handle):
            self.refuse(
                f"{value.name} is used as a value", "call its methods or pass it to a helper"
            )
        if isinstance(value, Closure):
            self.refuse("a function is used as a value", "call it directly")
        return value

    def read(self, name: str) -> Value:
        scope = self.scope.owner(name)
        if name in scope.fixed:
            return scope.fixed[name]
        if name in scope.variables:
            return self.emit("check", scope.variables[name])
        if name not in scope.outer and not hasattr(builtins, name):
            self.refuse(f"{name} is not defined", "define it")
        return Const(scope.outer[name] if name in scope.outer else getattr(builtins, name))

    def bind(self, name: str, value: Value, parameter: bool = False) -> None:
        scope = self.scope.owner(name)
        if name not in scope.variables:
            self.refuse(f"{name} would be remembered from game to game", "make it a local variable")
        if scope.stores[name] == 1:
            fixed = isinstance(value, Handle | Closure)
            fixed |= isinstance(value, Const) and (parameter or callable(value.value))
            fixed |= isinstance(value, Lazy) and parameter and scope.file is None
            if fixed:
                scope.fixed[name] = value
                return
        self.put(scope.variables[name], self.operand(value))
