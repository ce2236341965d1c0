"""What the player learns as a game goes: cards, rolls, choices offered, and their own picks."""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from enum import Enum
from fractions import Fraction

from longodds.model.cards import Card

_DEEPEST = 30


@dataclass(frozen=True)
class Roll:
    sides: int
    number: int

    def __str__(self) -> str:
        return f"d{self.sides}={self.number}"


@dataclass(frozen=True)
class Offer:
    """`contents` describes the options and the view."""

    choices: int
    contents: Hashable
    options: Sequence[object] | None = field(default=None, compare=False)


@dataclass(frozen=True)
class Pick:
    choice: int

    def __str__(self) -> str:
        return str(self.choice)


Sight = Card | Roll | Offer | Pick


class Unordered(tuple[Hashable, ...]):
    """The described members of a set or dict, in an order that gives nothing away."""

    __slots__ = ()

    @classmethod
    def of(cls, members: Iterable[Hashable]) -> "Unordered":
        return cls(sorted(members, key=repr))


def describe(value: object, card: Callable[[Card], Hashable], depth: int = 0) -> Hashable:
    """All that can be told of a value, in nested tuples. `card` describes each card in it.

    `compiler/library/offers.py` is the compiled twin.
    """

    def each(parts: Iterable[object]) -> tuple[Hashable, ...]:
        return tuple([describe(part, card, depth + 1) for part in parts])

    if isinstance(value, Card):
        return card(value)
    if isinstance(value, Enum):
        return value.name
    if value is None or isinstance(value, int | float | str):
        return value
    if isinstance(value, Fraction):
        return str(value)
    if depth > _DEEPEST:
        return None
    if isinstance(value, list | tuple | range | deque):
        return each(value)
    if isinstance(value, set | frozenset | Mapping):
        return Unordered.of(each(value.items() if isinstance(value, Mapping) else value))
    if hasattr(value, "__name__") or type(value).__module__.startswith("longodds."):
        return name_of(value)
    if is_dataclass(value):
        return each(getattr(value, part.name) for part in fields(value))
    return each(sorted(getattr(value, "__dict__", {}).items()))


def name_of(thing: object) -> str:
    """Of a function, a class or the deck, whose insides the player does not see."""
    return getattr(thing, "__name__", "")


def with_cards(description: Hashable, cls: type, card: Callable[..., Hashable]) -> Hashable:
    """The description again, with `card` applied to each part that is a `cls`."""
    if isinstance(description, cls):
        return card(description)
    if type(description) is Unordered:
        return Unordered.of(with_cards(part, cls, card) for part in description)
    if type(description) is tuple:
        return tuple([with_cards(part, cls, card) for part in description])
    return description
