"""Sums up the picks from several sets of options as one order of preference."""

from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Generic, NamedTuple, TypeVar

Label = TypeVar("Label", bound=Hashable)


class Taken(NamedTuple, Generic[Label]):
    """`Taken` says which of some options is taken, and how often that comes up."""

    options: tuple[Label, ...]
    pick: Label
    weight: float


def preferences(picks: Iterable[Taken[Label]]) -> tuple[list[Label], list[Taken[Label]]]:
    """Returns an order of preference, and the picks that are not the first of it on offer."""
    waiting, order, exceptions = list(picks), list[Label](), list[Taken[Label]]()
    while waiting:
        taken, passed_over = Counter[Label](), Counter[Label]()
        for options, pick, weight in waiting:
            taken.update({pick: weight})
            passed_over.update(dict.fromkeys(set(options) - {pick}, weight))
        order.append(best := min(taken, key=lambda one: (passed_over[one], -taken[one])))
        exceptions += [one for one in waiting if best in one.options and one.pick != best]
        waiting = [one for one in waiting if best not in one.options]
    return order, exceptions
