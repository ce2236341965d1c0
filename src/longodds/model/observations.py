"""Describes what the player learns in a game: cards, rolls, offers, and their own picks."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from enum import Enum
from fractions import Fraction
from typing import Any, NamedTuple

from longodds.model.cards import Card

_DEEPEST = 30
_TAG = "\0"


@dataclass(frozen=True)
class Roll:
    """A `Roll` is a die that the player saw. Its `number` runs from 1 to `sides`."""

    sides: int
    number: int

    def __str__(self) -> str:
        return f"d{self.sides}={self.number}"


@dataclass(frozen=True)
class Offer:
    """An `Offer` is a choice as the player saw it.

    `contents` describes the options and the view.
    """

    choices: int
    contents: Hashable
    options: Sequence[object] | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Pick:
    """A `Pick` is the index of the option that the player took."""

    choice: int

    def __str__(self) -> str:
        return str(self.choice)


Observation = Card | Roll | Offer | Pick


class Unordered(tuple[Hashable, ...]):
    """`Unordered` holds the described members of a set or dict, in an order that tells nothing."""

    __slots__ = ()

    @classmethod
    def of(cls, members: Iterable[Hashable]) -> "Unordered":
        return cls(sorted(members, key=repr))


def describe_offer(options: object, view: object, card: Callable[[Card], Hashable]) -> Hashable:
    """Returns all that the player can tell of a choice's options, and of its view."""
    return describe(options, card), describe(view, card)


def describe(value: object, card: Callable[[Card], Hashable], depth: int = 0) -> Hashable:
    """Returns all that a player can tell of a value, as nested tuples. `card` describes each card.

    A value that might pass for another, as True does for 1, is paired with a tag for its kind.
    `compiler/library/offers.py` is the compiled twin.
    """

    def each(parts: Iterable[object]) -> tuple[Hashable, ...]:
        return tuple([describe(part, card, depth + 1) for part in parts])

    if isinstance(value, Card):
        return card(value)
    if isinstance(value, Enum):
        return kind_tag(type(value)), value.name
    if isinstance(value, bool | float):
        return kind_tag(bool if isinstance(value, bool) else float), value
    if value is None or isinstance(value, int | str):
        return value
    if isinstance(value, Fraction):
        return kind_tag(Fraction), str(value)
    if depth > _DEEPEST:
        return None
    if isinstance(value, list | tuple | range | deque):
        return (kind_tag(type(value)), each(value)) if is_named_tuple(type(value)) else each(value)
    if isinstance(value, set | frozenset | Mapping):
        return Unordered.of(each(value.items() if isinstance(value, Mapping) else value))
    if hasattr(value, "__name__") or type(value).__module__.startswith("longodds."):
        return name_of(value)
    if is_dataclass(value):
        return kind_tag(type(value)), each(getattr(value, part.name) for part in fields(value))
    return kind_tag(type(value)), each([object.__getstate__(value)])


def kind_tag(cls: type) -> str:
    """Returns the text that stands for a class in a description. It names any fields too."""
    names = [part.name for part in fields(cls)] if is_dataclass(cls) else []
    return " ".join([_TAG + cls.__name__, *(getattr(cls, "_fields", ()) or names)])


class Tagged(NamedTuple):
    """A `Tagged` description is that of a value whose class matters, with its fields' names."""

    kind: str
    fields: list[str]
    contents: Any


def tagged(description: Hashable) -> Tagged | None:
    """Returns the parts of a description that has a tag, or None if it has none."""
    if type(description) is not tuple or len(description) != 2:
        return None
    tag, contents = description
    if not isinstance(tag, str) or not tag.startswith(_TAG):
        return None
    kind, *names = tag.removeprefix(_TAG).split(" ")
    return Tagged(kind, names, contents)


def is_named_tuple(cls: type) -> bool:
    """Returns whether a class is a named tuple."""
    return issubclass(cls, tuple) and hasattr(cls, "_fields")


def without_kinds(description: Hashable) -> Hashable:
    """Returns the description with no tags, as it is shown to people."""
    if not isinstance(description, tuple):
        return description
    if parts_of := tagged(description):
        return without_kinds(parts_of.contents)
    parts = map(without_kinds, description)
    return Unordered(parts) if isinstance(description, Unordered) else tuple(parts)


def name_of(thing: object) -> str:
    """Returns the description of a function, a class or the deck, which is just any name it has."""
    return getattr(thing, "__name__", "")


def with_cards(description: Hashable, cls: type, card: Callable[..., Hashable]) -> Hashable:
    """Returns a copy of a description, with `card` applied to each part that is a `cls`."""
    if isinstance(description, cls):
        return card(description)
    if type(description) is Unordered:
        return Unordered.of(with_cards(part, cls, card) for part in description)
    if type(description) is tuple:
        return tuple([with_cards(part, cls, card) for part in description])
    return description
