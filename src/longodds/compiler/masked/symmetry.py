"""Records which ranks, suits and plain values a rule has not been seen to tell apart.

That only ever gets finer.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from typing import Any

from longodds.compiler.ir.faces import Faces
from longodds.model.cards import SUIT_WORDS, Card, Pack, is_red, rank_name, suit_name

RANK, SUIT, FIRST_OF_VALUES = range(3)  # These are sides, which are the places of the axes.
MOST_VALUES = 1000  # A die or a shuffled list with more different values than this has no axis.
_MOST_CLASSES = 8  # Plain values that fall into more classes than this are all told apart.


@dataclass(frozen=True)
class Axis:
    """An `Axis` divides some values into classes whose members the rule treats alike.

    The values are the ranks, the suits, the faces of a die, or the items of a shuffled list. States
    refer to slots. A class is one slot, unless the rule compares members with each other
    (`apart`). Then it has a slot for each member, though which member is in which slot is free.
    """

    classes: tuple[tuple[Any, ...], ...]
    apart: bool = False

    @cached_property
    def slots(self) -> list[tuple[Any, ...]]:
        """Returns the class of each slot."""
        return [
            members for members in self.classes for _ in range(len(members) if self.apart else 1)
        ]

    @cached_property
    def spans(self) -> list[range]:
        """Returns the slots of each class."""
        sizes = (len(members) if self.apart else 1 for members in self.classes)
        return [range(*ends) for ends in pairwise(accumulate(sizes, initial=0))]

    @cached_property
    def span_of(self) -> list[range]:
        """Returns, for each slot, all the slots of its class."""
        return [span for span in self.spans for _ in span]

    @cached_property
    def first_slots(self) -> dict[Any, int]:
        """Returns the slot of each member when a game starts."""
        return {
            member: span[place if self.apart else 0]
            for members, span in zip(self.classes, self.spans, strict=True)
            for place, member in enumerate(members)
        }

    @cached_property
    def relabels(self) -> bool:
        """Returns whether some class has several slots, which states may therefore permute."""
        return len(self.slots) > len(self.classes)

    def split(self, members: tuple[Any, ...], mark: Callable[[Any], Hashable]) -> Axis:
        """Returns an axis in which one class is divided by the value of `mark` for each member."""
        parts: dict[Hashable, list[Any]] = {}
        for member in members:
            parts.setdefault(mark(member), []).append(member)
        kept = [other for other in self.classes if other != members]
        return replace(self, classes=tuple(sorted([*kept, *map(tuple, parts.values())])))


@dataclass(frozen=True)
class Symmetry:
    """A `Symmetry` has an axis for the ranks, one for the suits, and any for plain values.

    Its ranks are the rows of `faces`. A joker, or a card that only further decks have, is always in
    a class of its own. Where cards are only ever compared whole, each card is taken for a rank, and
    `in_parts` is the symmetry to go back to if a rank or a suit is read after all.
    """

    faces: Faces
    axes: tuple[Axis, ...]
    picks: tuple[int, ...] = ()  # A choice may be taken as a guess at a member of these axes.
    may_relabel: bool = True  # If not, cards that are compared with each other are told apart.
    may_be_whole: bool = False
    in_parts: Symmetry | None = None
    spare_axes: int = 0  # Shuffled lists may add this many more axes.

    @classmethod
    def coarsest(
        cls, faces: Faces, picks: tuple[int, ...] = (), may_relabel: bool = True
    ) -> Symmetry:
        """Returns the symmetry that counting starts from, which tells the fewest cards apart."""
        ranks, suits = tuple(range(1, faces.pack.ranks + 1)), tuple(range(faces.pack.suits))
        classes = sorted([ranks, *((row,) for row in faces.rows if not 1 <= row <= len(ranks))])
        rows = Axis(tuple(classes))
        if may_relabel and faces.further and faces.pack.names:
            # A further deck must be the same, whichever labels are in use when it is opened.
            counts = [dict(pack.names) for pack in faces.further]
            rows = rows.split(ranks, lambda row: _copies(faces.card(row, 0).name, counts))
        may_be_whole = may_relabel and len(classes) == 1 and len(ranks) > 1 and len(suits) > 1
        return cls(faces, (rows, Axis((suits,))), picks, may_relabel, may_be_whole)

    @classmethod
    def finest(cls, faces: Faces) -> Symmetry:
        """Returns the symmetry that tells every rank and suit apart."""
        ranks, suits = (tuple(zip(side)) for side in (faces.rows, range(faces.pack.suits)))
        return cls(faces, (Axis(ranks), Axis(suits)), may_relabel=False)

    @property
    def pack(self) -> Pack:
        return self.faces.pack

    @cached_property
    def is_finest(self) -> bool:
        return all(len(members) == 1 for axis in self.axes for members in axis.classes)

    @cached_property
    def shown(self) -> dict[Hashable, object]:
        """Returns the cache of the masks that have been made for this symmetry."""
        return {}

    @cached_property
    def ranks_shown(self) -> dict[int, object]:
        """Returns the cache of what a card in each rank slot gives as its rank."""
        return {}

    @cached_property
    def suits_shown(self) -> dict[int, object]:
        """Returns the cache of what a card in each suit slot gives as its suit."""
        return {}

    @cached_property
    def sides_relabel(self) -> tuple[bool, ...]:
        return tuple(axis.relabels for axis in self.axes)

    @cached_property
    def relabels(self) -> bool:
        return any(self.sides_relabel)

    def member(self, row: int, suit: int) -> int:
        """Returns a card's number on the axis of ranks."""
        return row + suit * self.pack.ranks if self.in_parts else row

    def cell_at(self, row: int, suit: int) -> tuple[int, int]:
        ranks, suits, *_ = self.axes
        return ranks.first_slots[self.member(row, suit)], suits.first_slots[suit]

    def cell(self, card: Card) -> tuple[int, int]:
        """Returns a card's rank slot and suit slot as a game starts."""
        return self.cell_at(self.faces.row(card), card.suit)

    def with_axis(self, side: int, axis: Axis) -> Symmetry:
        """Returns a symmetry that has this finer axis on one side."""
        if side >= FIRST_OF_VALUES and len(axis.classes) > _MOST_CLASSES:
            axis = Axis(tuple(zip(sorted(axis.first_slots))))
        axes = (*self.axes[:side], axis, *self.axes[side + 1 :])
        return replace(self, axes=axes, may_be_whole=self.may_be_whole and side > SUIT)

    def with_dice(self, sides: Iterable[int], spare_axes: int) -> Symmetry:
        """Returns a symmetry with an axis for each of these dice, whose faces count from 0."""
        dice = (Axis((tuple(range(size)),)) for size in sides if 1 < size <= MOST_VALUES)
        return replace(self, axes=(*self.axes, *dice), spare_axes=spare_axes)

    def with_values(self, values: Collection[Any]) -> Symmetry | None:
        """Returns a symmetry with an axis for these values, or None if it may have no such axis."""
        if not self.spare_axes or not 1 < len(values) <= MOST_VALUES:
            return None
        axes = *self.axes, Axis((tuple(sorted(values)),))
        return replace(self, axes=axes, spare_axes=self.spare_axes - 1)

    def side_of(self, values: Collection[Any]) -> int | None:
        """Returns the side whose axis has just these plain values, if there is one."""
        for side, axis in enumerate(self.axes[FIRST_OF_VALUES:], FIRST_OF_VALUES):
            if len(axis.first_slots) == len(values) and axis.first_slots.keys() == set(values):
                return side
        return None

    def without_guesses(self, side: int) -> Symmetry:
        """Returns the coarsest symmetry in which no choice is taken as a guess on this side."""
        fresh = Symmetry.coarsest(self.faces, tuple(one for one in self.picks if one != side))
        values = (Axis((tuple(sorted(one.first_slots)),)) for one in self.axes[FIRST_OF_VALUES:])
        return replace(fresh, axes=(*fresh.axes, *values), spare_axes=self.spare_axes)

    def by_whole_cards(self) -> Symmetry:
        cards = tuple(range(1, self.pack.ranks * self.pack.suits + 1))
        axes, in_parts = (
            (Axis((cards,), apart=True), *self.axes[SUIT:]),
            replace(self, may_be_whole=False),
        )
        return Symmetry(self.faces, axes, in_parts=in_parts, spare_axes=self.spare_axes)

    def name(self, side: int, members: tuple[int, ...]) -> str:
        """Returns a class in words, or "" if it holds every rank or suit."""
        pack = self.pack
        if len(members) == len(self.axes[side].first_slots) and not (
            side == RANK and pack.names and len(members) == 1
        ):
            return ""
        if side == SUIT:
            for colour, red in (("red", True), ("black", False)):
                if members == tuple(suit for suit in range(pack.suits) if is_red(suit) == red):
                    return colour
            return "/".join(SUIT_WORDS[suit] if suit < 4 else suit_name(suit) for suit in members)
        if pack.names or not 1 <= members[0] <= pack.ranks:
            return "/".join(self.faces.card(row, 0).name for row in members)
        names = [rank_name(rank) for rank in members]
        if len(members) > 2 and members[-1] - members[0] == len(members) - 1:
            return f"{names[0]}-{names[-1]}"
        return "/".join(names)

    @property
    def relabels_values(self) -> bool:
        """Returns whether the faces of some die, or some shuffled items, are interchangeable."""
        return any(self.sides_relabel[FIRST_OF_VALUES:])

    def __str__(self) -> str:
        if self.in_parts:
            return "whole cards are interchangeable"
        nouns = {RANK: "name"} if self.pack.names else {RANK: "rank", SUIT: "suit"}
        return "; ".join(self._describe(side, noun) for side, noun in nouns.items())

    def _describe(self, side: int, noun: str) -> str:
        axis = self.axes[side]
        shared = [self.name(side, members) for members in axis.classes if len(members) > 1]
        if not shared:
            return f"every {noun} is told apart"
        if len(axis.classes) == 1:
            return f"{noun}s are interchangeable" if axis.apart else f"{noun}s never matter"
        if sorted(shared) == ["black", "red"] and not axis.apart:
            return "of a suit, only its colour matters"
        return (
            f"{noun}s {', and '.join(shared)} are "
            f"{'interchangeable' if axis.apart else 'all alike'}"
        )


def _copies(name: str, decks: list[dict[str, int]]) -> tuple[int, ...]:
    return tuple(deck.get(name, 0) for deck in decks)
