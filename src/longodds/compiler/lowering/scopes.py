"""Names during lowering, and the things that exist only then: the deck, functions, iterators."""

from __future__ import annotations

import ast
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

from longodds.compiler.lowering.program import Operand, Step
from longodds.model.source import FunctionNode


@dataclass(frozen=True)
class Handle:
    """`deck` or `player`, or one of their methods, such as `deck.draw`, or a method of `owner`."""

    name: str
    owner: Operand | None = None


@dataclass
class Closure:
    node: FunctionNode
    scope: Scope
    defaults: dict[str, Value]


@dataclass
class Lazy:
    """An iterator. `each(body)` lowers a loop over it, calling `body` for the code of one pass.

    `pull(end)`, where there is one, lowers the fetching of one item, or a jump to `end`.
    """

    each: Callable[[Callable[[Value], None]], None]
    pull: Callable[[int], Value] | None = None
    spent: bool = False
    source: Step | None = None  # the `indexable` step, if taking items in another order is harmless
    is_range: bool = False  # so it may be stored, as a tuple


@dataclass
class Row:
    """A tuple that may be unpacked at once, and so is not built until it has to be."""

    items: list[Value]


Value = Operand | Handle | Closure | Lazy | Row


@dataclass
class Scope:
    """One inlined call or comprehension. The outermost scope holds the module's values."""

    file: str | None  # None in the prelude, whose steps belong to the line that called it
    parent: Scope | None = None
    outer: dict[str, Any] = field(default_factory=dict)
    variables: dict[str, str] = field(default_factory=dict)
    fixed: dict[str, Value] = field(default_factory=dict)  # names that never change
    stores: Counter[str] = field(default_factory=Counter)
    loops: list[tuple[int, int]] = field(default_factory=list)  # where continue and break go
    result: str = ""
    end: int | None = None  # where return goes; None in the rule itself
    consumer: Callable[[Value], None] | None = None  # what yield feeds

    def owner(self, name: str) -> Scope:
        scope = self
        while scope.parent and name not in scope.variables:
            scope = scope.parent
        return scope


def own_nodes(function: FunctionNode) -> Iterator[ast.AST]:
    """The nodes of a function's body, less those of nested functions and comprehension targets."""
    waiting: list[ast.AST] = (
        [*function.body] if isinstance(function.body, list) else [function.body]
    )
    for node in waiting:
        yield node
        if isinstance(node, ast.comprehension):
            waiting += [node.iter, *node.ifs]
        elif not isinstance(node, FunctionNode):
            waiting += ast.iter_child_nodes(node)


def count_stores(function: FunctionNode) -> Counter[str]:
    """For each local name, the number of places that set it."""
    parameters = (node for node in ast.iter_child_nodes(function.args) if isinstance(node, ast.arg))
    stores = Counter(parameter.arg for parameter in parameters)
    foreign: set[str] = set()
    for node in own_nodes(function):
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            stores[node.id] += 1
        elif isinstance(node, ast.FunctionDef):
            stores[node.name] += 1
        elif isinstance(node, ast.alias):
            stores[node.asname or node.name] += 1
        elif isinstance(node, ast.Nonlocal | ast.Global):
            foreign.update(node.names)
    for node in ast.walk(function):
        if isinstance(node, ast.Nonlocal):
            stores.update(name for name in node.names if name in stores)
    return Counter({name: count for name, count in stores.items() if name not in foreign})
