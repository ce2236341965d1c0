"""The step limit. A step is one pass through the body of a `for` or `while` loop."""

import ast

from longodds.model.games import Setup


class OutOfSteps(BaseException):
    """The game is unfinished."""


def default_step_limit(setup: Setup) -> int:
    """A function among the options is likely a strategy, which may search for each of its moves."""
    searches = any(map(callable, setup.options.values()))
    return max(10_000_000 if searches else 100_000, 20 * setup.pack.size**2)


def may_be_endless(clause: ast.comprehension) -> bool:
    """A comprehension's passes are steps only if it names one of itertools' endless iterators."""
    names = {getattr(node, "id", getattr(node, "attr", "")) for node in ast.walk(clause.iter)}
    return bool(names & {"count", "cycle", "repeat"})
