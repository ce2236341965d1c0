"""Represents what a game has not yet decided, and the items of lists that it has finished with."""

from collections import Counter
from dataclasses import dataclass
from enum import Enum
from functools import cache
from typing import Any

from longodds.compiler.ir.types import Shape
from longodds.compiler.masked.masks import masked_value
from longodds.compiler.masked.plan import Refine, telling_apart
from longodds.compiler.masked.symmetry import Symmetry
from longodds.compiler.masked.values import ConstantObject, HeapObject, Held

POOL = Shape(list)  # A pool is a bag of the items of a shuffled list that are yet to turn up.
POOL.is_bag = True


class Gap(Enum):
    """A `Gap` stands where there is no value."""

    BLANK = "a card of a hand that is yet to be dealt"
    UNDECIDED = "the result of a draw that is yet to be decided"
    FORGOTTEN = "an item that was read, and is not expected to be read again"

    __hash__ = object.__hash__  # This is much quicker than that of `Enum`.


BLANK, UNDECIDED, FORGOTTEN = Gap


class Draw:
    """A `Draw` is one deferred event, which every promise of its `value` shares.

    Its `source` is None for the game's own deck, or the number of sides of a die, or a pool.
    """

    __slots__ = ("source", "value")

    def __init__(self, source: int | HeapObject | None) -> None:
        self.source, self.value = source, UNDECIDED


@dataclass(slots=True)
class Promise:
    """A `Promise` stands for the value of a draw, or for a `part` of it as `ReadLater` has."""

    draw: Draw
    part: str | int | None = None


@dataclass(frozen=True, eq=False)
class Sealed:
    """A `Sealed` replaces a promise of a card or a roll in a list, if nothing else refers to it."""

    source: int | None
    part: str | int | None


sealed = cache(Sealed)  # Equal ones are then one object, and quick to compare.


@dataclass(slots=True)
class Used:
    """A `Used` is an item of a list that was last read `age` pauses ago."""

    value: Held
    age: int = 0


def read_later(value: Held, part: str | int) -> Held:
    """Returns a part of a card or a roll, or a promise of that part if the value is a promise."""
    if type(value) is Promise:
        return Promise(value.draw, part)
    return getattr(value, part) if isinstance(part, str) else value + part


def resolved(value: Held) -> Held:
    """Returns what a promise stands for, as far as is decided. Other values stay as they are."""
    if type(value) is not Promise or value.draw.value is UNDECIDED:
        return value
    whole = resolved(value.draw.value)
    return whole if value.part is None else read_later(whole, value.part)


def opened(item: Held) -> Held:
    """Returns a new promise for a sealed one, and any other item as it is."""
    return Promise(Draw(item.source), item.part) if type(item) is Sealed else item


def read_item(row: HeapObject, place: Any, is_forgetful: bool) -> Held:
    """Returns an item of a list. A forgetful list marks it as used."""
    item = row.items[place]
    if item is FORGOTTEN:
        reason = "The rule reads an item of a list again."
        raise Refine(reason, read_again=row.shape, from_the_start=not int(place))
    if type(item) is Sealed:
        item = row.items[place] = opened(item)
    elif is_forgetful and type(item) is not Promise and type(row) is not ConstantObject:
        item = item.value if type(item) is Used else item
        row.items[place] = Used(item)
    return item


def shuffle_later(row: HeapObject, symmetry: Symmetry) -> None:
    """Moves a list's items to a new pool, and fills the list with promises of them."""
    if len(row.items) < 2:
        return
    items = [resolved(read_item(row, place, True)) for place in range(len(row.items))]
    pool = HeapObject(POOL, [], _masked(items, symmetry))
    row.items[:] = [Promise(Draw(pool)) for _ in items]


def _masked(items: list[Held], symmetry: Symmetry) -> list[Held]:
    """Returns masks for the items of a pool, if they are all plain integers or all plain texts.

    Each class must have as many of each of its members, so that no relabelling changes the pool.
    """
    if {*map(type, items)} not in ({int}, {str}):
        return items
    copies = Counter(items)
    side = symmetry.side_of(copies)
    if side is None:
        if wider := symmetry.with_values(copies):
            raise telling_apart(wider)
        return items
    axis = symmetry.axes[side]
    for members in axis.classes:
        if len({copies[member] for member in members}) > 1:
            raise telling_apart(symmetry.with_axis(side, axis.split(members, copies.__getitem__)))
    view = 0 if type(items[0]) is int else None
    return [masked_value(symmetry, side, axis.first_slots[item], view) for item in items]
