"""Cards that have left the deck, though it is not yet decided which they are."""

from dataclasses import dataclass
from functools import cache
from typing import Any

from longodds.compiler.masked.masks import MaskedCard

FORGOTTEN = ...  # in place of an item that has been read as often as it may be


class ReadAgain(BaseException):
    """The rule reads an item that was forgotten. Counting starts again, keeping more."""


class Undecided:
    __slots__ = ("card",)

    def __init__(self) -> None:
        self.card: MaskedCard | None = None  # once it is decided


@dataclass(slots=True)
class Promise:
    """Such a card, or a `part` of it. As an item of a list, it has been read `reads` times."""

    draw: Undecided
    part: str | None = None
    reads: int = 0


@dataclass(frozen=True, eq=False)
class Sealed:
    """An item that is such a promise, if nothing else in the game refers to its card."""

    part: str | None
    reads: int


sealed = cache(Sealed)  # so that equal ones are the same, and quick to compare


def read_later(card: Any, part: str) -> Any:
    return Promise(card.draw, part) if type(card) is Promise else getattr(card, part)


def use_up(items: list[Any], place: Any, reads: int) -> Any:
    item = items[place]
    if type(item) is Sealed:
        item = Promise(Undecided(), item.part, item.reads)
    if type(item) is Promise:
        is_last = item.reads + 1 >= reads
        items[place] = FORGOTTEN if is_last else Promise(item.draw, item.part, item.reads + 1)
        return Promise(item.draw, item.part)
    if item is FORGOTTEN:
        raise ReadAgain
    return item


def is_undecided(value: Any) -> bool:
    return type(value) is Promise and value.draw.card is None


def decided(value: Any) -> Any:
    if type(value) is not Promise:
        return value
    return getattr(value.draw.card, value.part) if value.part else value.draw.card
