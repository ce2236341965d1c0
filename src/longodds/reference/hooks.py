"""Instruments a rule's code for the step limit, for stopping, and for `print`.

Each file is compiled again with calls of `HOOKS` written in. While a game is played, the rule's
functions run that code in place of their own, so methods and wrapped helpers are covered too.
"""

import ast
import sys
import threading
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import _lru_cache_wrapper, lru_cache
from types import CodeType, FunctionType
from typing import NamedTuple, TypeVar

from longodds.model.reach import Reach
from longodds.model.source import WRITTEN_CODE, code_of, codes, file_text, names_read, parse, syntax
from longodds.reference.steps import may_be_endless

Score = TypeVar("Score")
_PLACEHOLDER = "\0the referee's hooks"


class Hooks(threading.local):
    """`Hooks` holds what instrumented code calls.

    The referee sets these for its own thread. On any other thread the rule behaves as written.
    """

    step: Callable[[], object] = staticmethod(lambda: True)
    poll: Callable[[], object] = staticmethod(lambda: True)
    print: Callable[..., None] = staticmethod(print)
    return_line = 0  # The rule itself last returned from this line.
    # This is an engine's own exception, which the rule must not swallow.
    signal: BaseException | None = None
    is_refereed = False

    def returned(self, score: Score, line: int) -> Score:
        self.return_line = line
        return score

    def note(self, error: BaseException | None = None) -> None:
        """Remembers the exception that is passing, unless it is one that the rule may catch."""
        error = error or sys.exception()
        ordinary = isinstance(error, Exception | SystemExit | GeneratorExit | None)
        ours = isinstance(error, KeyboardInterrupt) or type(error).__module__.startswith(
            "longodds."
        )
        if self.is_refereed and not self.signal and ours and not ordinary:
            self.signal = error

    def guard(self) -> None:
        """Raises an engine's exception again.

        It is called wherever the rule may have swallowed one.
        """
        self.note()
        if self.signal:
            raise self.signal


HOOKS = Hooks()


class _Plan(NamedTuple):
    """A `_Plan` names the functions of one file that need special hooks, by their first lines."""

    rule: frozenset[int]  # Their returns are recorded.
    recursive: frozenset[int]  # They poll as they are entered.
    cached: frozenset[int]  # Their loops count no steps, since a cache may skip them.


class HookedRule:
    """A `HookedRule` holds instrumented code for a rule and its helpers.

    `without_source` lists the functions that could not be instrumented.
    """

    def __init__(self, rule: FunctionType) -> None:
        reach = Reach(rule)
        self.functions = reach.functions
        self.without_source = [one for one in self.functions if syntax(one) is None]
        caches = (thing for _, thing in reach.things if isinstance(thing, _lru_cache_wrapper))
        groups = [rule], _recursive(self.functions), [cache.__wrapped__ for cache in caches]
        self._codes: dict[FunctionType, CodeType] = {}
        for function in self.functions:
            if function not in self.without_source:
                file = function.__code__.co_filename
                plan = _Plan(*(_first_lines(group, file) for group in groups))
                self._codes[function] = _hooked(function, plan)

    @contextmanager
    def installed(self) -> Iterator[None]:
        """Makes the functions run the instrumented code inside the `with`. Uses may overlap."""
        with _lock:
            for function, code in self._codes.items():
                _users[function] += 1
                if _users[function] == 1:
                    WRITTEN_CODE[code] = function.__code__
                    function.__code__ = code
        try:
            yield
        finally:
            with _lock:
                for function in self._codes:
                    _users[function] -= 1
                    if not _users[function]:
                        function.__code__ = code_of(function)
                        del _users[function]


_lock = threading.Lock()
# This counts the referees that are playing each function.
_users: Counter[FunctionType] = Counter()


def _first_lines(functions: Iterable[object], file: str) -> frozenset[int]:
    found = (one.__code__ for one in functions if isinstance(one, FunctionType))
    return frozenset(code.co_firstlineno for code in found if code.co_filename == file)


def _recursive(functions: list[FunctionType]) -> list[FunctionType]:
    """Returns the functions that name themselves, directly or through others."""
    calls: dict[str, set[str]] = {}
    for function in functions:
        code = code_of(function)
        calls.setdefault(code.co_name, set()).update(names_read(code), code.co_freevars)

    def leads_back(start: str) -> bool:
        found = list(calls[start] & calls.keys())
        for name in found:
            found += calls[name] & calls.keys() - set(found)
        return start in found

    return [function for function in functions if leads_back(function.__code__.co_name)]


def _hooked(function: FunctionType, plan: _Plan) -> CodeType:
    written = code_of(function)
    place = written.co_name, written.co_firstlineno
    plain, hooked = (
        [code for code in codes(module) if (code.co_name, code.co_firstlineno) == place]
        for module in _compile(file_text(function), written.co_filename, plan)
    )
    columns = set(written.co_positions())
    # Lambdas may share a line.
    shared = [len(columns & set(code.co_positions())) for code in plain]
    return hooked[shared.index(max(shared))]


@lru_cache(maxsize=32)
def _compile(text: str, file: str, plan: _Plan) -> tuple[CodeType, CodeType]:
    """Returns a file's code as it is, and with hooks."""
    tree = parse(text)
    hooked = ast.fix_missing_locations(_AddHooks(plan, tree).visit(parse(text)))
    plain, module = (
        compile(one, file, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
        for one in (tree, hooked)
    )
    return plain, _with_hooks(module)


def _with_hooks(code: CodeType) -> CodeType:
    def changed(constant: object) -> object:
        if isinstance(constant, CodeType):
            return _with_hooks(constant)
        return HOOKS if isinstance(constant, str) and constant == _PLACEHOLDER else constant

    return code.replace(co_consts=tuple(map(changed, code.co_consts)))


def _hook(name: str) -> ast.expr:
    return ast.Attribute(ast.Constant(_PLACEHOLDER), name, ast.Load())


def _call(name: str, *args: ast.expr) -> ast.expr:
    return ast.Call(_hook(name), list(args), [])


def _statement(name: str, beside: ast.stmt) -> ast.stmt:
    """Returns a call of a hook, which lies on the first line of the statement beside it."""
    line = beside.lineno
    return ast.Expr(_call(name), lineno=line, end_lineno=line, col_offset=0, end_col_offset=0)


class _AddHooks(ast.NodeTransformer):
    def __init__(self, plan: _Plan, tree: ast.AST) -> None:
        self._plan, self._in_rule, self._each_pass, self._depth = plan, False, "step", 0
        bound = (
            getattr(node, "name", None) or getattr(node, "arg", None) for node in ast.walk(tree)
        )
        stored = (
            node.id
            for node in ast.walk(tree)
            if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)
        )
        self._has_own_print = "print" in {*bound, *stored}

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        first = (node.decorator_list[0] if node.decorator_list else node).lineno
        outer = self._in_rule, self._each_pass
        self._in_rule = first in self._plan.rule
        self._each_pass = "poll" if first in self._plan.cached else self._each_pass
        if self._in_rule:
            end = node.end_lineno or first
            node.body.append(
                ast.Return(None, lineno=end, end_lineno=end, col_offset=0, end_col_offset=0)
            )
        self._depth += 1
        self.generic_visit(node)
        self._depth -= 1
        names = (part.id for part in ast.walk(node) if isinstance(part, ast.Name))
        if first in self._plan.recursive or (self._depth and node.name in names):
            node.body.insert(ast.get_docstring(node) is not None, _statement("poll", node.body[0]))
        self._in_rule, self._each_pass = outer
        return node

    def visit_Return(self, node: ast.Return) -> ast.AST:
        self.generic_visit(node)
        if self._in_rule:
            node.value = _call(
                "returned", node.value or ast.Constant(None), ast.Constant(node.lineno)
            )
        return node

    def visit_For(self, node: ast.For | ast.While) -> ast.AST:
        self.generic_visit(node)
        node.body.insert(0, _statement(self._each_pass, node))
        return node

    visit_While = visit_For

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        if may_be_endless(node):
            node.ifs.insert(0, _call(self._each_pass))
        elif not isinstance(node.iter, ast.Attribute | ast.Subscript):
            node.ifs.insert(0, _call("poll"))
        return node

    def visit_Try(self, node: ast.Try | ast.TryStar) -> ast.AST:
        self.generic_visit(node)
        for body in (*(handler.body for handler in node.handlers), node.finalbody):
            if body:
                body.insert(0, _statement("guard", body[0]))
        return node

    visit_TryStar = visit_Try

    def visit_With(self, node: ast.With) -> list[ast.stmt]:
        self.generic_visit(node)
        noting = ast.ExceptHandler(None, None, [_statement("note", node), ast.Raise()])
        node.body = [ast.copy_location(ast.Try(node.body, [noting], [], []), node)]
        return [node, _statement("guard", node)]

    def visit_Name(self, node: ast.Name) -> ast.AST:
        if node.id == "print" and not self._has_own_print:
            return ast.copy_location(_hook("print"), node)
        return node
