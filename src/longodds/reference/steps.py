"""The step limit in CPython. A step is one pass through the body of a `for` or `while` loop."""

import ast
import copy
import sys
from collections.abc import Callable, Mapping
from types import CellType, FrameType, FunctionType, ModuleType
from typing import Any

from longodds.model.source import codes, is_users, names_read, reached, syntax

_STEP, _RETURN = "_longodds_step", "_longodds_return"
Spy = Callable[[FunctionType], Callable[..., Any]]


class OutOfSteps(BaseException):
    """Not an Exception, so that a rule's own `except` cannot swallow it."""


def default_step_limit(cards: int) -> int:
    return max(100_000, 20 * cards * cards)


def may_be_endless(clause: ast.comprehension) -> bool:
    """A comprehension's passes are steps only if it names one of itertools' endless iterators."""
    names = {getattr(node, "id", getattr(node, "attr", "")) for node in ast.walk(clause.iter)}
    return bool(names & {"count", "cycle", "repeat"})


class CountedRule:
    """A private copy of a rule and its helpers in which every loop counts its passes.

    `spies` wrap helpers by name, so that a replay can watch them being called.
    """

    def __init__(self, rule: FunctionType, limit: int, spies: Mapping[str, Spy]) -> None:
        self._limit = self._left = limit
        self._original, self._spies = rule, spies
        self.return_line = rule.__code__.co_firstlineno  # where the last game ended
        self._copies: dict[int, Any] = {}
        self._namespaces: dict[int, dict[str, Any]] = {}
        self._rule = self._copy(rule)
        # Methods, and functions without source, cannot be copied: they are traced instead.
        things = [thing for _, thing in reached(rule) if isinstance(thing, FunctionType)]
        self._traced = {
            code
            for function in things
            if is_users(function, rule) and self._copies.get(id(function), function) is function
            for code in codes(function.__code__)
        }

    def __call__(self, *arguments: object, **options: object) -> object:
        self._left = self._limit
        if not self._traced:
            return self._rule(*arguments, **options)
        tracer = sys.gettrace()
        sys.settrace(self._trace)
        try:
            return self._rule(*arguments, **options)
        finally:
            sys.settrace(tracer)

    def _step(self) -> bool:
        self._left -= 1
        if self._left < 0:
            raise OutOfSteps
        return True

    def _return(self, score: object, line: int) -> object:
        self.return_line = line
        return score

    def _trace(self, frame: FrameType, event: str, argument: object) -> Any:
        if frame.f_code not in self._traced:
            return None
        last = -1

        def on_line(frame: FrameType, event: str, argument: object) -> Any:
            nonlocal last
            if event == "line":
                if frame.f_lasti <= last:
                    self._step()
                last = frame.f_lasti
            return on_line

        return on_line

    def _copy(self, thing: Any) -> Any:
        if id(thing) in self._copies:
            return self._copies[id(thing)]
        if isinstance(thing, type) or not is_users(thing, self._original):
            return thing
        if isinstance(thing, ModuleType):
            module = self._copies[id(thing)] = ModuleType(thing.__name__)
            vars(module).update({name: self._copy(value) for name, value in vars(thing).items()})
            return module
        node = syntax(thing)
        return thing if node is None else self._copy_function(thing, node)

    def _copy_function(self, function: FunctionType, node: ast.AST) -> Any:
        old = function.__code__
        node = copy.deepcopy(node)
        for loop in ast.walk(node):
            if isinstance(loop, ast.For | ast.While):
                step = ast.Expr(ast.Call(ast.Name(_STEP, ast.Load()), [], []))
                loop.body.insert(0, ast.copy_location(step, loop))
            elif isinstance(loop, ast.comprehension) and may_be_endless(loop):
                loop.ifs.insert(0, ast.Call(ast.Name(_STEP, ast.Load()), [], []))
        if function is self._original and isinstance(node, ast.FunctionDef):
            _mark_returns(node)
        # An enclosing function keeps the free variables free.
        tree: Any = ast.parse(f"def _enclosing({', '.join(old.co_freevars)}): pass")
        tree.body[0].body = [node if isinstance(node, ast.stmt) else ast.Expr(node)]  # type: ignore[arg-type]
        if isinstance(node, ast.FunctionDef) and node.name not in old.co_freevars:
            tree.body[0].body.insert(0, ast.Global([node.name]))
        module = compile(
            ast.fix_missing_locations(tree), old.co_filename, "exec", dont_inherit=True
        )
        place = (old.co_name, old.co_firstlineno)
        new = next(code for code in codes(module) if (code.co_name, code.co_firstlineno) == place)

        if id(function.__globals__) not in self._namespaces:
            hooks = {_STEP: self._step, _RETURN: self._return}
            self._namespaces[id(function.__globals__)] = function.__globals__ | hooks
        namespace = self._namespaces[id(function.__globals__)]
        cells = dict(zip(old.co_freevars, function.__closure__ or (), strict=True))
        closure = tuple(
            self._copies.setdefault(id(cells[name]), CellType()) for name in new.co_freevars
        )
        clone = FunctionType(new, namespace, function.__name__, function.__defaults__, closure)
        clone.__kwdefaults__ = function.__kwdefaults__
        vars(clone).update(vars(function))
        spy = self._spies.get(function.__name__)
        self._copies[id(function)] = spy(clone) if spy else clone
        for name in names_read(old) & function.__globals__.keys():
            namespace[name] = self._copy(function.__globals__[name])
        for name, cell in zip(new.co_freevars, closure, strict=True):
            if cells[name] != CellType():
                cell.cell_contents = self._copy(cells[name].cell_contents)
        return self._copies[id(function)]


def _mark_returns(function: ast.FunctionDef) -> None:
    """Make each way out report its line, for the message about a score that is no score."""
    end = function.end_lineno or function.lineno
    function.body.append(
        ast.Return(None, lineno=end, end_lineno=end, col_offset=0, end_col_offset=0)
    )
    for node in ast.walk(function):
        if isinstance(node, ast.Return):
            arguments = [node.value or ast.Constant(None), ast.Constant(node.lineno)]
            node.value = ast.Call(ast.Name(_RETURN, ast.Load()), arguments, [])
