"""Puts the descriptions of views and options into a player's words."""

from collections.abc import Hashable, Mapping, Sequence
from enum import Enum
from inspect import isfunction
from typing import TypeGuard

from longodds.model.cards import Card
from longodds.model.observations import Unordered, describe, tagged, without_kinds
from longodds.results.strategy import CardClass


class ChartWording:
    """A `ChartWording` knows what a description leaves out, from the real choices that it is shown.

    That is the text of an option which has a `__str__` of its own, and the order of a dict's keys.
    """

    def __init__(self) -> None:
        self._labels: dict[Hashable, str] = {}
        self._keys: dict[Hashable, int] = {}

    def note(self, choices: int, options: Sequence[object] | None, view: object) -> None:
        """Takes note of a real choice. This is an `Onlooker`."""
        for option in () if isinstance(options, range | None) else options:
            if isfunction(type(option).__str__) and not isinstance(option, Enum):
                self._labels[describe(option, lambda card: card)] = str(option)
        for key in view if isinstance(view, Mapping) else ():
            self._keys.setdefault(key, len(self._keys))

    def label(self, option: Hashable) -> str:
        """Returns the words for an option. An object with a `name` goes by that."""
        name = (self.named_parts(option) or {}).get("name")
        return self._labels.get(option) or (name if isinstance(name, str) else words(option))

    def named_parts(self, view: Hashable) -> dict[str, Hashable] | None:
        """Returns the parts of a named tuple, dataclass, dict or object, or None for any other."""
        if (record := tagged(view)) and isinstance(record.contents, tuple):
            if record.fields:
                return dict(zip(record.fields, record.contents, strict=True))
            return self.named_parts(record.contents[0]) if record.contents else None
        if not is_mapping(view) or not all(isinstance(key, str) for key, _ in view):
            return None
        items = sorted(view, key=lambda item: self._keys.get(item[0], len(self._keys)))
        return {str(key): part for key, part in items}

    def parts(self, view: Hashable) -> tuple[Hashable, ...]:
        """Returns the parts of a view, which are the axes of its chart."""
        if named := self.named_parts(view):
            return tuple(named.values())
        return () if view is None else view if type(view) is tuple and not tagged(view) else (view,)


def is_mapping(description: Hashable) -> TypeGuard[tuple[tuple[Hashable, Hashable], ...]]:
    """Returns whether this could describe a dict. A set of pairs looks the same."""
    if not isinstance(description, Unordered):
        return False
    return all(type(item) is tuple and len(item) == 2 and not tagged(item) for item in description)


def words(description: Hashable) -> str:
    """Returns the text for any description."""
    plain = without_kinds(description)
    if isinstance(plain, CardClass):
        return plain.words
    if not isinstance(plain, tuple):
        return str(plain)
    parts = ", ".join(map(words, plain))
    return f"{{{parts}}}" if isinstance(plain, Unordered) else f"[{parts}]"


def in_order(description: Hashable) -> tuple[object, ...]:
    """Returns a key by which descriptions of any kinds can be sorted."""
    plain = without_kinds(description)
    if isinstance(plain, int | float):
        return 0, plain
    if isinstance(plain, CardClass | Card):
        return 1, plain.order if isinstance(plain, CardClass) else (plain.rank, plain.suit)
    return (2, *map(in_order, plain)) if isinstance(plain, tuple) else (3, str(plain))
