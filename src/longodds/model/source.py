"""The source of a rule, and the helpers and constants that it reaches."""

import ast
import dis
import linecache
import sys
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

FunctionNode = ast.FunctionDef | ast.Lambda


class Line(NamedTuple):
    file: str
    number: int

    def __str__(self) -> str:
        path = Path(self.file)
        shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else path
        return f"{shown}, line {self.number}"


def first_line(function: FunctionType) -> Line:
    return Line(function.__code__.co_filename, function.__code__.co_firstlineno)


def file_text(function: FunctionType) -> str:
    file = function.__code__.co_filename
    if file == "<string>" and file not in linecache.cache and "-c" in sys.orig_argv[:-1]:
        return sys.orig_argv[sys.orig_argv.index("-c") + 1]
    linecache.checkcache(file)
    return "".join(linecache.getlines(file, function.__globals__))


def syntax(function: FunctionType) -> FunctionNode | None:
    """The function's syntax tree, or None if its source is lost or has changed since it ran."""
    return _syntax(file_text(function), function.__code__)


@lru_cache(maxsize=256)
def _syntax(text: str, code: CodeType) -> FunctionNode | None:
    try:
        tree = ast.parse(text)
        module = compile(tree, "", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    except (SyntaxError, ValueError):
        return None
    place = (code.co_name, code.co_firstlineno)
    twins = [inner for inner in codes(module) if (inner.co_name, inner.co_firstlineno) == place]
    nodes = [
        node
        for node in ast.walk(tree)
        if isinstance(node, FunctionNode)
        and getattr(node, "name", "<lambda>") == code.co_name
        and [*getattr(node, "decorator_list", []), node][0].lineno == code.co_firstlineno
    ]
    same = len(twins) == len(nodes) == 1 and outline(twins[0]) == outline(code)
    return nodes[0] if same else None


def codes(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from codes(constant)


def outline(code: CodeType) -> list[object]:
    """The bytecode, less what depends on how a notebook split the cell around the function."""
    steps: list[object] = [code.co_varnames, code.co_argcount]
    for step in dis.get_instructions(code):
        if step.opname in ("PUSH_NULL", "EXTENDED_ARG", "NOP"):
            continue
        value = None if step.opcode in dis.hasjrel else step.argval
        if isinstance(value, CodeType):
            value = outline(value)
        elif isinstance(value, frozenset):
            value = sorted(map(repr, value))
        steps.append((step.opname.replace("LOAD_METHOD", "LOAD_ATTR"), repr(value)))
    return steps


def names_read(code: CodeType) -> set[str]:
    """Global and attribute names."""
    return {name for inner in codes(code) for name in inner.co_names}


def outer_values(function: FunctionType) -> dict[str, Any]:
    """The globals and enclosing variables that a function names."""
    named = {
        step.argval
        for inner in codes(function.__code__)
        for step in dis.get_instructions(inner)
        if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")
    }
    values = {name: function.__globals__[name] for name in named & function.__globals__.keys()}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        try:
            values[name] = cell.cell_contents
        except ValueError:  # not assigned yet
            continue
    return dict(sorted(values.items()))


def is_users(thing: object, rule: FunctionType) -> bool:
    """Whether a function, class or module is the rule's author's, as opposed to a library's."""
    if isinstance(thing, ModuleType):
        module = thing.__name__
    elif isinstance(thing, FunctionType | type):
        module = thing.__module__ or ""
    else:
        return False
    package = module.partition(".")[0]
    if module == (rule.__module__ or "") or package == "__main__":
        return True
    if package == "longodds":
        return module.startswith("longodds.catalogue")
    installed = "-packages" in (getattr(sys.modules.get(module), "__file__", None) or "")
    if installed:
        return package == (rule.__module__ or "").partition(".")[0]
    return package not in sys.stdlib_module_names


def reached(rule: FunctionType) -> list[tuple[str, Any]]:
    """The rule, then every named helper, module and constant that it can reach."""
    found: list[tuple[str, Any]] = [(rule.__name__, rule)]
    seen: set[int] = set()
    attributes: set[str] = set()
    for name, thing in found:
        if id(thing) in seen and not isinstance(thing, ModuleType):
            continue
        seen.add(id(thing))
        if isinstance(thing, dict):
            found += [(name, item) for item in thing.values() if callable(item)]
        elif isinstance(thing, list | tuple):
            found += [(name, item) for item in thing if callable(item)]
        elif hasattr(thing, "__wrapped__") and not isinstance(thing, FunctionType):
            found.append((name, thing.__wrapped__))
        elif not is_users(thing, rule):
            if is_users(type(thing), rule):
                found.append((name, type(thing)))
        elif isinstance(thing, FunctionType):
            attributes |= names_read(thing.__code__)
            found += outer_values(thing).items()
            defaults = [*(thing.__defaults__ or ()), *(thing.__kwdefaults__ or {}).values()]
            found += [(f"a default of {name}", value) for value in defaults]
        else:
            members = vars(thing).items()
            wanted = attributes if isinstance(thing, ModuleType) else vars(thing).keys()
            found += [
                (key, value)
                for key, value in members
                if key in wanted
                and (callable(value) or not key.startswith("__"))
                and not (isinstance(value, ModuleType) and id(value) in seen)
            ]
    return found


def users_functions(rule: FunctionType) -> list[FunctionType]:
    found = (thing for _, thing in reached(rule) if isinstance(thing, FunctionType))
    return list(dict.fromkeys(function for function in found if is_users(function, rule)))


def names_used(rule: FunctionType) -> set[str]:
    return set[str]().union(*(names_read(function.__code__) for function in users_functions(rule)))


def reads_suits(rule: FunctionType) -> bool:
    return bool(names_used(rule) & {"suit", "red", "name"})
