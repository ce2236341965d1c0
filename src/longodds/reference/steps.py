"""The step limit. A step is one pass through the body of a `for` or `while` loop."""

import ast


class OutOfSteps(BaseException):
    """The game is unfinished."""


def default_step_limit(cards: int) -> int:
    return max(100_000, 20 * cards * cards)


def may_be_endless(clause: ast.comprehension) -> bool:
    """A comprehension's passes are steps only if it names one of itertools' endless iterators."""
    names = {getattr(node, "id", getattr(node, "attr", "")) for node in ast.walk(clause.iter)}
    return bool(names & {"count", "cycle", "repeat"})
