"""Built-ins that loop, written as plain helpers so that lowering can inline them.

These are read as source and never called.
"""

from collections.abc import Callable, Iterable
from typing import Any

Items = Iterable[Any]
Key = Callable[[Any], Any]


def total(items: Items, start: Any = 0) -> Any:
    for item in items:
        start = start + item
    return start


def any_of(items: Items) -> bool:
    for item in items:
        if item:
            return True
    return False


def all_of(items: Items) -> bool:
    for item in items:
        if not item:
            return False
    return True


def extreme(items: Items, key: Key, largest: bool, has_default: bool, default: Any) -> Any:
    found = False
    for item in items:
        mark = key(item)
        if not found:
            found, best, best_mark = True, item, mark
        elif mark > best_mark if largest else mark < best_mark:
            best, best_mark = item, mark
    if has_default and not found:
        return default
    return best


def itself(item: Any) -> Any:
    return item


def first(items: Items, has_default: bool, default: Any) -> Any:
    for item in items:
        return item
    if has_default:
        return default
    raise StopIteration


def kept(keep: Key, items: Items) -> Items:
    for item in items:
        if keep(item):
            yield item


def pairwise(items: Items) -> Items:
    started, last = False, None
    for item in items:
        if started:
            yield last, item
        started, last = True, item


def holds(items: Items, wanted: Any) -> bool:
    for item in items:
        if item == wanted:
            return True
    return False


def shuffle(roll: Callable[[int], int], cards: list[Any]) -> None:
    for place in range(len(cards) - 1):
        other = place + roll(len(cards) - place)
        cards[place], cards[other] = cards[other], cards[place]
