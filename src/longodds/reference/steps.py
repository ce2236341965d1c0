"""Defines the step limit. A step is one pass through the body of a `for` or `while` loop."""

import ast

from longodds.model.games import Setup


class OutOfSteps(BaseException):
    """`OutOfSteps` ends a game that has passed its step limit, which then counts as unfinished."""


def default_step_limit(setup: Setup) -> int:
    """Returns the step limit for a game, which grows with the size of its deck.

    It is higher if an option is a function, since that is likely a strategy that searches.
    """
    searches = any(map(callable, setup.options.values()))
    return max(10_000_000 if searches else 100_000, 20 * setup.pack.size**2)


def step_limit_after(setup: Setup, picks: int) -> int:
    """Returns a step limit that lets a game go on after so many picks that a person has made."""
    return default_step_limit(setup) * (1 + picks // 50)


def may_be_endless(clause: ast.comprehension) -> bool:
    """Returns whether a comprehension's clause names one of itertools' endless iterators.

    Only then do its passes count as steps.
    """
    names = {getattr(node, "id", getattr(node, "attr", "")) for node in ast.walk(clause.iter)}
    return bool(names & {"count", "cycle", "repeat"})
