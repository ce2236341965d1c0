"""Lowering calls: helpers are inlined, and library functions known to be pure become steps."""

import ast
import bisect
import collections
import heapq
import itertools
import math
from fractions import Fraction
from types import FunctionType
from typing import Any

from longodds.compiler.lowering import prelude
from longodds.compiler.lowering.iteration import ONE, ZERO, Body, Iteration
from longodds.compiler.lowering.program import Const, Operand
from longodds.compiler.lowering.scopes import (
    Closure,
    Handle,
    Lazy,
    Scope,
    Value,
    count_stores,
    own_nodes,
)
from longodds.model.source import first_line, is_users, outer_values, syntax

Keywords = dict[str, Value]
NONE = Const(None)

# These keep nothing between calls, and read an iterator that they are given to its end.
PURE: list[Any] = [abs, bool, divmod, float, int, len, pow, round, str, ord, chr, Fraction]
PURE += [list, tuple, set, frozenset, dict, sorted, collections.deque, collections.Counter]
PURE += [itertools.combinations, itertools.permutations, itertools.product]
PURE += [bisect.bisect_left, bisect.bisect_right, bisect.insort, heapq.heappush, heapq.heappop]
PURE += [math.comb, math.factorial, math.gcd, math.prod, math.isqrt, math.floor, math.ceil]


class Calls(Iteration):
    _open_calls: tuple[ast.AST, ...] = ()

    def call(self, callee: Value, args: list[Value], keywords: Keywords) -> Value:
        if isinstance(callee, Handle):
            if callee.owner is not None:
                return self.call_method(callee.owner, callee.name, args, keywords)
            return self._call_table(callee.name, [*args, *keywords.values()])
        if isinstance(callee, Closure):
            return self.inline(callee, args, keywords)
        if not isinstance(callee, Const):
            self.refuse(
                "a function is picked while the game runs", "call each by name, under an if"
            )
        if isinstance(callee.value, FunctionType) and is_users(callee.value, self.setup.game.rule):
            return self.inline(self.closure(callee.value), args, keywords)
        return self._call_library(callee.value, args, keywords)

    def call_method(
        self, owner: Operand, name: str, args: list[Value], keywords: Keywords
    ) -> Value:
        if name in ("keys", "values", "items") and not args:
            return self.entries(owner, name)
        if name == "sort" and not args and keywords.keys() <= {"key", "reverse"}:
            return self._sort(owner, keywords)
        if name == "extend" and len(args) == 1 and isinstance(args[0], Lazy):
            self.each(args[0], lambda item: self._append(owner, item))
            return NONE
        if name == "update" and len(args) == 1 and isinstance(args[0], Lazy) and not keywords:
            self.each(args[0], lambda item: self._add_to(owner, item))
            return NONE
        if name.startswith("__"):
            self.refuse(f"{name} is called directly")
        read = self.whole if name == "join" else self.operand
        operands = [*map(read, (*args, *keywords.values()))]
        return self.emit("method", owner, *operands, detail=name, keywords=tuple(keywords))

    def closure(self, function: FunctionType) -> Closure:
        node = syntax(function)
        if node is None:
            self.at = first_line(function)
            self.refuse(
                f"the source of {function.__name__} cannot be read, or has changed since it ran",
                "define it in a file or a notebook cell, and load it again",
            )
        positional = [parameter.arg for parameter in (*node.args.posonlyargs, *node.args.args)]
        defaults = dict(zip(positional[::-1], (function.__defaults__ or ())[::-1], strict=False))
        defaults |= function.__kwdefaults__ or {}
        file = None if function.__module__ == prelude.__name__ else function.__code__.co_filename
        scope = Scope(file, outer=outer_values(function))
        return Closure(node, scope, {name: Const(value) for name, value in defaults.items()})

    def inline(self, callee: Closure, args: list[Value], keywords: Keywords) -> Value:
        if callee.node in self._open_calls and callee.scope.file is not None:
            self.refuse("a helper calls itself", "write it as a loop")
        scope = self.enter(callee, args, keywords)

        def lower_body() -> None:
            before, self._open_calls = self._open_calls, (*self._open_calls, callee.node)
            scope.result, scope.end = self.variable(), self.new_block()
            with self.inside(scope):
                self.body(callee)
            self.block, self._open_calls = scope.end, before

        def each(body: Body) -> None:
            scope.consumer = body
            lower_body()

        if any(isinstance(node, ast.Yield) for node in own_nodes(callee.node)):
            return Lazy(each)
        lower_body()
        return scope.result

    def enter(self, callee: Closure, args: list[Value], keywords: Keywords) -> Scope:
        """A scope for one call, with the arguments in it."""
        shape = callee.node.args
        if shape.vararg or shape.kwarg:
            self.refuse("a helper takes *args or **kwargs", "name its parameters")
        names = [parameter.arg for parameter in (*shape.posonlyargs, *shape.args)]
        given = dict(zip(names, args, strict=False))
        values = callee.defaults | given | keywords
        wanted = {*names, *(parameter.arg for parameter in shape.kwonlyargs)}
        if len(args) > len(names) or given.keys() & keywords.keys() or values.keys() != wanted:
            self.refuse("a helper is called with the wrong arguments", "correct the call")
        scope = Scope(callee.scope.file, callee.scope, stores=count_stores(callee.node))
        for name in scope.stores:
            scope.variables[name] = self.put(self.variable(name if scope.file else ""), None)
        with self.inside(scope):
            for name, value in values.items():
                self.bind(name, value, parameter=True)
        return scope

    def body(self, callee: Closure) -> None:
        node = callee.node
        if isinstance(node, ast.Lambda):
            self.statements([ast.Return(node.body, lineno=node.lineno)])
        else:
            self.statements([*node.body, ast.Return(None, lineno=node.end_lineno or node.lineno)])

    def use(self, helper: Any, *args: Value) -> Value:
        """Inline a function of the prelude."""
        return self.inline(self.closure(helper), list(args), {})

    def _append(self, items: Operand, item: Value) -> None:
        self.emit("method", items, self.operand(item), detail="append")

    def _add_to(self, holder: Operand, item: Value) -> None:
        self.emit("method", holder, self.emit("tuple", self.operand(item)), detail="update")

    def _put_back(self, card: Value) -> None:
        self.emit("put_back", self.operand(card))

    def _call_table(self, name: str, args: list[Value]) -> Value:
        match name, args:
            case "deck.draw", []:
                return self.pause("draw")
            case "player.choose", [choices]:
                return self.pause("choose", self.operand(choices))
            case "roll", [sides]:
                return self.pause("roll", self.operand(sides))
            case "deck.shuffle", [cards]:
                return self.use(prelude.shuffle, Handle("roll"), self.operand(cards))
            case "deck.put_back", [cards]:
                self.each(cards, self._put_back)
                return NONE
        self.refuse(f"{name} is called with the wrong arguments", "correct the call")

    def _call_library(self, function: Any, args: list[Value], keywords: Keywords) -> Value:
        name = getattr(function, "__name__", type(function).__name__)
        if getattr(function, "__module__", None) in ("builtins", "itertools"):
            lowered = self._call_looping(name, args, keywords)
            if lowered is not None:
                return lowered
        if function is print:
            self.refuse("print is called", "remove it; replay shows the variables of one game")
        if function is collections.defaultdict and args and isinstance(args[0], Const):
            if args[0].value in (int, list) and len(args) == 1:
                return self.emit("defaultdict", detail=args[0].value)
        if not any(function is known for known in PURE):
            self.refuse(f"{name} is called")
        read = self.operand if function in (bool, len, str) else self.whole
        operands = [*map(read, (*args, *keywords.values()))]
        return self.emit("call", *operands, detail=function, keywords=tuple(keywords))

    def _call_looping(self, name: str, args: list[Value], keywords: Keywords) -> Value | None:
        match name, args, sorted(keywords):
            case "range", [_] | [_, _] | [_, _, _], []:
                return self.range([self.operand(arg) for arg in args])
            case "count", [] | [_] | [_, _], []:
                return self.counter(*[*map(self.operand, args), *[ZERO, ONE][len(args) :]])
            case "cycle", [items], []:
                return self.cycle(items)
            case ("enumerate", [items, *start], []) | ("enumerate", [items, *start], ["start"]):
                return self.enumerate(items, self.operand([*start, *keywords.values(), ZERO][0]))
            case "zip", _, [] | ["strict"] if _is_off(keywords.get("strict", NONE)):
                return self.zip(args)
            case "iter", [items], []:
                return self.spend(items)
            case "pairwise", [items], []:
                return self.use(prelude.pairwise, self.spend(items))
            case "combinations", [items, Const(int(size))], [] if 0 <= size <= 8:
                return self.combinations(items, size)
            case "reversed", [items], []:
                return self.backwards(items)
            case "map", [change, items], []:
                return self.transformed(items, lambda item: self.call(change, [item], {}))
            case "filter", [keep, items], []:
                keep = self.closure(prelude.itself) if _is_off(keep) else keep  # type: ignore[arg-type]
                return self.use(prelude.kept, keep, self.spend(items))
            case ("sum", [items, *start], []) | ("sum", [items, *start], ["start"]):
                any_order = not start and not keywords
                terms = self.transformed(self.spend(items, any_order), self._summand)
                return self.use(
                    prelude.total, terms, *map(self._summand, (*start, *keywords.values()))
                )
            case "any" | "all", [items], []:
                helper = prelude.any_of if name == "any" else prelude.all_of
                return self.use(helper, self.spend(items, any_order=True))
            case "next", [Lazy() as items, *default], []:
                return self.use(prelude.first, items, Const(bool(default)), [*default, NONE][0])
            case "min" | "max", [_, *_], [] | ["key"] | ["default"] | ["default", "key"]:
                return self._extreme(name, args, keywords)
            case "sorted", [items], [] | ["key"] | ["reverse"] | ["key", "reverse"]:
                ordered = self.collect("list", self.spend(items, any_order="key" not in keywords))
                self._sort(ordered, keywords)
                return ordered
            case "list" | "set", [Lazy() as items], []:
                return self.collect(name, items)
        return None

    def _summand(self, item: Value) -> Value:
        return self.emit("summand", self.operand(item))

    def _extreme(self, name: str, args: list[Value], keywords: Keywords) -> Value:
        key = keywords.get("key", NONE)
        if len(args) > 1 and not keywords:
            function = min if name == "min" else max
            return self.emit("call", *map(self.operand, args), detail=function)
        items = args[0] if len(args) == 1 else self.emit("list", *map(self.operand, args))
        return self.use(
            prelude.extreme,
            self.spend(items, any_order=_is_off(key)),
            self.closure(prelude.itself) if _is_off(key) else key,  # type: ignore[arg-type]
            Const(name == "max"),
            Const("default" in keywords),
            keywords.get("default", NONE),
        )

    def _sort(self, items: Operand, keywords: Keywords) -> Value:
        key, keys = keywords.get("key", NONE), items
        if not _is_off(key):
            keys = self.collect(
                "list", self.transformed(items, lambda item: self.call(key, [item], {}))
            )
        self.emit("sort_by", items, keys, self.operand(keywords.get("reverse", Const(False))))
        return NONE


def _is_off(value: Value) -> bool:
    return isinstance(value, Const) and (value.value is None or value.value is False)
