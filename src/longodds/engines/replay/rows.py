"""Reads the dict that a rule's `table` function returns, as rows of piles of real cards."""

import re
from collections import deque
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from fractions import Fraction
from typing import Any

from longodds.engines.replay.replay import FACE_DOWN, GAP, Pile
from longodds.model.cards import Card

Item = Card | int | None  # A number stands for that many of the cards that are not yet drawn.
STOCK, DISCARDS, DRAWN = "stock", "discards", "drawn"
LISTS = (list, tuple, deque, set, frozenset)
_CELLS = re.compile(r"\b(free)?cells\b", re.IGNORECASE)
_DOWN = " (face down)"
_SQUARED = re.compile(
    r"\b(stock|waste|discard|removed|reserve|foundation|(free)?cell|hole|talon|deck)s?\b", re.I
)
_STOCKS = re.compile(r"\b(stock|talon|deck)\b", re.IGNORECASE)
_PYRAMID = re.compile(r"\b(pyramid|peaks)\b", re.IGNORECASE)
_NEEDS_NO_ARTICLE = re.compile(r"(your|their|my|mine|our|in|on)s?\b|.*\d", re.IGNORECASE)


class NamedPiles(list[Any]):
    """`NamedPiles` is a list of piles that the rule keeps in a dict, with their `names`."""

    def __init__(self, piles: Iterable[object], keys: Iterable[object]) -> None:
        super().__init__(piles)
        self.names = [str(getattr(key, "name", key)) for key in keys]


@dataclass
class PileRow:
    """A `PileRow` is one named row of piles on the table.

    Attributes:
        is_nested: Whether it was given as a list of piles, as opposed to one pile.
        is_down: Whether all its cards lie face down.
        sources: The rule's own lists, by which a pile is still known when its neighbour goes.
        rest: Those of its cards that `...` stands for.
        across: The width of the grid, if each pile is one place of a grid.
        names: The piles' own names, if they have any.
    """

    name: str
    piles: list[list[Item]]
    is_nested: bool = False
    is_down: bool = False
    sources: list[object] = field(default_factory=list)
    rest: list[Card] = field(default_factory=list)
    is_pyramid: bool = False
    across: int = 0
    names: list[str] = field(default_factory=list)

    @property
    def cards(self) -> Iterator[Card]:
        return (item for pile in self.piles for item in pile if isinstance(item, Card))

    @property
    def style(self) -> str:
        """Returns how the row is drawn, as `Pile.style` has it."""
        if self.is_down or _SQUARED.search(self.name.replace("_", " ")):
            return ""
        if self.is_nested:
            return "grid" if self.across else "line" if self.is_pyramid else "fan"
        return "row" if self.sources else ""

    @property
    def has_gaps(self) -> bool:
        """Returns whether it looks like columns, but has empty places within them."""
        is_columns = self.style == "fan" and not self.names
        return is_columns and any(item is None for pile in self.piles for item in pile)

    def keep_places(self) -> None:
        """Takes its lists as lines on the table, and not as columns.

        They make a pyramid, or else a grid.
        """
        lengths = [len(line) for line in self.piles]
        if self.style != "fan" or not any(lengths):
            return
        if lengths[1:] and lengths == [*range(lengths[0], lengths[0] + len(lengths))]:
            self.is_pyramid = True
            return
        self.across = max(lengths)
        lines = (line + [None] * (self.across - len(line)) for line in self.piles)
        self.piles = [[item] for line in lines for item in line]
        self.sources = [None] * len(self.piles)

    def place(self, number: int) -> str:
        """Returns the pile with this number in words, such as "column 3"."""
        name = self.name.replace("_", " ")
        if self.across:
            return f"row {number // self.across + 1}, column {number % self.across + 1}"
        if self.style == "fan" and self.names:
            return self.names[number]
        if self.style == "fan":
            return f"{singular(name)} {number + 1}"
        return name if _NEEDS_NO_ARTICLE.match(name) else f"the {name}"

    def shown(self, hidden: Collection[int], marked: Collection[int]) -> list[Pile]:
        """Returns the piles as the reader sees them, given the ids of hidden and marked cards."""

        def name_of(item: Item) -> str:
            if not isinstance(item, Card):
                return GAP
            return FACE_DOWN if self.is_down or id(item) in hidden else item.name

        style, piles = self.style, list[Pile]()
        for pile in [[one] for one in self.piles[0]] if style == "row" else self.piles:
            names: list[str] = []
            for item in pile:
                names += [FACE_DOWN] * item if isinstance(item, int) else [name_of(item)]
            under = 0
            if style != "line":
                names = [name for name in names if name != GAP]
                under = next((at for at, name in enumerate(names) if name != FACE_DOWN), len(names))
            if not style and names:  # Only its top card shows.
                under = len(names) - (names[-1] != FACE_DOWN)
            is_marked = style != "line" and any(id(item) in marked for item in pile)
            name = self.names[len(piles)] if self.names else ""
            piles.append(Pile(tuple(names[under:]), under, is_marked, style, self.across, name))
        return piles


def are_cells(name: str) -> bool:
    """Returns whether a row with this name is of free cells, which hold one card each."""
    return _CELLS.search(name.replace("_", " ")) is not None


def singular(name: str) -> str:
    """Returns a row's name as the name of one of its piles."""
    return name.removesuffix("s") if not name.endswith("ss") else name


def tallies_in(table: Mapping[Any, object]) -> dict[str, str]:
    """Returns as text the entries of a table that are numbers or words, such as the score."""
    return {str(name): _tally_text(one) for name, one in table.items() if _is_tally(name, one)}


def _is_tally(name: object, held: object) -> bool:
    """Returns whether an entry is a lone number or word, and is not a count of the stock."""
    counts_cards = type(held) is int and (_STOCKS.search(str(name)) or str(name).endswith(_DOWN))
    return isinstance(held, int | float | Fraction | str | Enum) and not counts_cards


def _tally_text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value.name if isinstance(value, Enum) else f"{value!s:.80}"


def read_rows(
    table: Mapping[Any, Any], out: dict[int, Card], gone: dict[int, Card]
) -> list[PileRow]:
    """Returns the rows of piles that a table's dict describes.

    Each card that is `out` of its deck is kept where it is first met. Any that is not met goes
    where there is a `...`, in the order of `gone`.
    """
    met: set[int] = set()
    rest: list[tuple[list[Item], int]] = []

    def pile(items: object) -> list[Item]:
        kept: list[Item] = []
        for item in items if isinstance(items, LISTS) else [items]:
            if item is ...:
                rest.append((kept, len(kept)))
            elif not isinstance(item, Card | int | None):
                raise TypeError(f"a pile holds cards, not {item!r:.40}")
            elif not isinstance(item, Card):
                kept.append(item)
            elif id(item) in out and id(item) not in met:
                met.add(id(item))
                kept.append(item)
        return kept

    rows = []
    for title, held in table.items():
        if _is_tally(title, held):
            continue
        name = str(title).removesuffix(_DOWN)
        if isinstance(held, Mapping):
            held = NamedPiles(held.values(), held)
        is_list, names = isinstance(held, LISTS), getattr(held, "names", [])
        is_nested = is_list and (bool(names) or any(isinstance(one, LISTS) for one in held))
        if is_list and not is_nested and are_cells(name):
            held, is_nested = [[card] for card in held] or [[]], True  # A cell holds one card.
        sources = list(held) if is_nested else [held] * is_list
        piles = [*map(pile, held)] if is_nested else [pile(held)]
        rows.append(PileRow(name, piles, is_nested, name != str(title), sources, names=names))
        rows[-1].is_pyramid = bool(_PYRAMID.search(name))
    for kept, place in rest[:1]:
        row = next(row for row in rows if any(pile is kept for pile in row.piles))
        row.rest = [card for key, card in (gone | out).items() if key not in met]
        kept[place:place] = row.rest
    return rows
