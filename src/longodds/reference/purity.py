"""Whether a game depends on anything but its deal: dice of its own, the clock, or earlier games."""

import dis
from collections import deque
from types import FunctionType, ModuleType

from longodds.model.source import Line, codes, is_users, outer_values, reached, users_functions

_OUTSIDE = {"random", "_random", "secrets", "time", "datetime", "os", "uuid", "numpy.random"}


def outside_influence(rule: FunctionType) -> str | None:
    """A line that uses one of them, and what it does."""
    for function in users_functions(rule):
        values = outer_values(function)
        for code in codes(function.__code__):
            for step in dis.get_instructions(code):
                at = Line(
                    code.co_filename,
                    (step.positions and step.positions.lineno) or code.co_firstlineno,
                )
                outer = step.argval in function.__code__.co_freevars
                if step.opname == "STORE_GLOBAL" or (step.opname == "STORE_DEREF" and outer):
                    return f"{at} keeps {step.argval} from one game to the next"
                source = ""
                if step.opname in ("LOAD_GLOBAL", "LOAD_DEREF"):
                    source = _source(values.get(step.argval))
                elif step.opname == "IMPORT_NAME":
                    source = step.argval
                elif step.opname in ("LOAD_ATTR", "LOAD_METHOD") and step.argval == "random":
                    source = "random"
                if source in _OUTSIDE or source.startswith("numpy.random"):
                    return f"{at} uses {source}, which no deal number repeats (use deck.shuffle)"
    return None


def changeable_constants(rule: FunctionType) -> list[tuple[str, object]]:
    return [
        (name, thing)
        for name, thing in reached(rule)
        if is_users(type(thing), rule) or isinstance(thing, list | dict | set | deque | tuple)
    ]


def snapshot(constant: object) -> str:
    return repr((constant, getattr(constant, "__dict__", None)))


def _source(thing: object) -> str:
    if isinstance(thing, ModuleType):
        return thing.__name__
    owner = getattr(thing, "__self__", thing)
    if isinstance(owner, ModuleType):
        return owner.__name__
    return getattr(owner, "__module__", None) or type(owner).__module__
