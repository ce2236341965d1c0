"""Finds the piles among the variables of a rule that has no `table` function."""

import re
from collections.abc import Iterator, Mapping
from enum import Enum
from itertools import takewhile
from typing import Any

from longodds.engines.replay.rows import LISTS, NamedPiles, are_cells
from longodds.model.cards import Card

# These limit the nesting of objects and dicts, and the number of piles in a row.
_DEEPEST, _MOST_PARTS = 3, 120
# These are the sorts of variable, from the strongest claim on a card to the weakest.
GONE, PILES, LIST, COPIES, ONE_CARD = range(5)
_ANY_CARD = re.compile(r"[a-z]|(new_?|next_?|this_?)?card|move|pick|choice|chosen")
_GONE = re.compile(r"removed|cleared|gone")
_DOWN = re.compile(r"down|hidden")
_ANY_GAME = re.compile(r"[a-z]|self|state|game|table|board")


class TableFinder:
    """A `TableFinder` guesses the table at each snapshot of one game.

    A list that held a card while a pile did, or at a choice while another list did, only refers to
    that card, and is passed over. So is a variable such as `card`, except for a card just drawn.
    """

    def __init__(self) -> None:
        # Each pair is a list's name, and the id of a card that it only refers to.
        self._stale: set[tuple[str, int]] = set()
        self._laid: set[int] = set()  # These cards have had a place of their own.
        self._shown: dict[str, None] = {}  # These names have had a card, and so keep their place.

    def table(self, variables: Mapping[str, object], is_at_choice: bool) -> dict[str, object]:
        """Returns the piles among these variables, as a `table` function would give them."""
        found: dict[str, tuple[int, Any]] = {}
        for name, value in _parts(variables, _DEEPEST, set()):
            if (sort := _sort_of(value)) is not None:
                found.setdefault(
                    name, (GONE if sort == LIST and _GONE.search(name) else sort, value)
                )
        _join_face_down(found)
        laid_out = [
            name
            for name, (sort, one) in found.items()
            if (sort == PILES and _awaits_cards(one)) or (sort == LIST and one and are_cells(name))
        ]
        self._shown |= dict.fromkeys(laid_out if is_at_choice else ())
        if not self._shown and not any(s < ONE_CARD and any(one) for s, one in found.values()):
            return {}  # The rule keeps no cards, but perhaps their ranks.
        claimed: dict[int, int] = {}  # This has the sort of variable that holds each card.
        table: dict[str, object] = {}
        for name, (sort, value) in sorted(found.items(), key=lambda entry: entry[1][0]):
            cards = _cards_in(value)
            if sort in (LIST, COPIES):
                held = (key for key in map(id, cards) if key in claimed)
                self._stale |= {
                    (name, key) for key in held if is_at_choice or claimed[key] == PILES
                }
            own = [one for one in cards if id(one) not in claimed]
            own = [one for one in own if (name, id(one)) not in self._stale]
            if sort == ONE_CARD and _ANY_CARD.fullmatch(name):
                name, own = "new card", [one for one in own if id(one) not in self._laid]
            else:
                self._laid.update(map(id, own))
            if sort == PILES and any(claimed.get(id(one)) == GONE for one in cards):
                value = [[None if id(one) in claimed else one for one in line] for line in value]
            claimed |= dict.fromkeys(map(id, own), sort)
            if own or (name in self._shown and not cards):
                self._shown[name] = None
                table[name] = own if sort == LIST and len(own) < len(cards) else value
        return {name: table[name] for name in self._shown if name in table}


def _awaits_cards(piles: Any) -> bool:
    """Returns whether these are an empty grid or empty columns, where a card may yet be put."""
    return len(piles) > (1 if any(piles) else 2) and not _cards_in(piles)


def _parts(
    variables: Mapping[Any, Any], depth: int, met: set[int], prefix: str = ""
) -> Iterator[tuple[str, object]]:
    """Yields each variable, and each part of an object or a dict, but no list by a second name."""
    for key, value in variables.items():
        name = f"{prefix}{getattr(key, 'name', key)}"
        if isinstance(value, Card):
            yield name, value
        elif id(value) not in met and not name.startswith(("_", ".")):
            met.add(id(value))
            sort = _sort_of(value)
            if sort is None and isinstance(value, (*LISTS, dict)) and len(value) > _MOST_PARTS:
                continue
            if sort is not None:
                met.update(map(id, value if sort == PILES else ()))
                yield name, value
            elif piles := _as_piles(name, value, met):
                yield name, piles
            elif depth and len(fields := _fields(value)) <= _MOST_PARTS:
                yield from _parts(
                    fields, depth - 1, met, "" if _ANY_GAME.fullmatch(name) else f"{name} "
                )


def _as_piles(name: str, value: object, met: set[int]) -> list[list[Card | None]]:
    """Returns the piles in a list of objects, or in a dict by number or suit.

    Each item must hold the cards of one pile. Anything else gives no piles.
    """
    if isinstance(value, Mapping) and all(isinstance(key, int) for key in value):
        holders = [value[key] for key in sorted(value)]
    elif isinstance(value, Mapping):
        holders = list(value.values()) if re.search("foundation|pile|col|stack", name) else []
    else:
        holders = value if isinstance(value, list) else []
    parts = list(takewhile(bool, map(_lists_in, holders)))
    if len(parts) < len(holders) or re.search("player|move|option", name):
        return []
    met.update(id(one) for lists in parts for one in lists)
    piles = [
        lists[0] if len(lists) == 1 else [card for one in lists for card in one] for lists in parts
    ]
    if isinstance(value, Mapping) and all(isinstance(key, str | Enum) for key in value):
        return NamedPiles(piles, value)
    return piles


def _lists_in(holder: Any) -> list[Any]:
    """Returns the lists of cards that an object holds, with the face-down ones first."""
    if isinstance(holder, Card | None):
        return [[holder]]
    if _sort_of(holder) == LIST:
        return [holder]
    fields = dict(enumerate(holder)) if type(holder) is tuple else _fields(holder)
    names = sorted(fields, key=lambda name: not _DOWN.search(str(name)))
    return [fields[name] for name in names if _sort_of(fields[name]) == LIST]


def _join_face_down(found: dict[str, tuple[int, Any]]) -> None:
    """Joins columns that are kept as two lists of lists, with one called `down` or `hidden`."""
    rows = {name: value for name, (sort, value) in found.items() if sort == PILES}
    for down in filter(_DOWN.search, rows):
        for up, piles in rows.items():
            if not re.search("down|hidden|found|home", up) and len(piles) == len(rows[down]):
                del found[down], found[up]
                joined = [[*under, *over] for under, over in zip(rows[down], piles, strict=True)]
                found["columns" if re.search(r"\b(face_?)?up\b|shown", up) else up] = PILES, joined
                return


def _fields(value: object) -> Mapping[Any, object]:
    """Returns the parts of an object by name.

    A tuple is most often a move, whose card lies elsewhere, so only its lists count.
    """
    if isinstance(value, Mapping):
        return value
    if isinstance(value, tuple):
        names = getattr(value, "_fields", ())
        return {name: one for name, one in zip(names, value, strict=False) if isinstance(one, list)}
    if isinstance(value, list):
        return dict(enumerate(value, 1))
    is_ours = type(value).__module__.startswith("longodds.")
    has_fields = bool(type(value).__dictoffset__) and not (is_ours or callable(value))
    return vars(value) if has_fields else {}


def _sort_of(value: object) -> int | None:
    """Returns how a value holds cards, or None if it is no card, pile or list of piles."""

    def is_pile(items: object) -> bool:
        return isinstance(items, LISTS) and all(isinstance(one, Card | None) for one in items)

    if isinstance(value, Card):
        return ONE_CARD
    if is_pile(value):
        return LIST
    if not isinstance(value, LISTS) or len(value) > _MOST_PARTS or hasattr(value, "_fields"):
        return None
    if not all(map(is_pile, value)):
        return None
    return COPIES if all(isinstance(pile, tuple) for pile in value) else PILES


def _cards_in(value: Any) -> list[Card]:
    if isinstance(value, Card | None):
        return [value] if value else []
    return [card for part in value for card in _cards_in(part)]
