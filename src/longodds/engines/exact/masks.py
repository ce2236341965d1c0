"""Masked cards. A mask answers a question only if every card it could be gives the same answer.

Python tests identity before `==` in `in`, `index` and tuple comparison. That is sound here because
no mask is ever shared by two cards: each is made afresh when it is read or thawed.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NoReturn

from longodds.engines.exact.symmetry import RANK, SUIT, LookedCloser, Symmetry
from longodds.model.cards import is_red

View = int | None  # what a face shows: the rank or suit plus this number, or for None its name


def face(symmetry: Symmetry, side: int, slot: int, view: View = 0, picked: bool = False) -> Any:
    """A masked rank or suit, or the plain value if its class has no other member."""
    mask = Face(symmetry, side, slot, view, picked)
    return mask if len(mask.members) > 1 else mask.shows(mask.members[0])


class Face:
    __slots__ = ("members", "picked", "side", "slot", "symmetry", "view")

    def __init__(self, symmetry: Symmetry, side: int, slot: int, view: View, picked: bool) -> None:
        self.symmetry, self.side, self.slot, self.view, self.picked = (
            symmetry,
            side,
            slot,
            view,
            picked,
        )
        self.members = symmetry.axes[side].slots[slot]

    def shows(self, member: int) -> Any:
        return self.symmetry.pack.names[member - 1][0] if self.view is None else member + self.view

    def ask(self, question: Callable[[Any], Any]) -> Any:
        """The one answer that all the members give, or a restart with them split by answer."""
        try:
            answers = {member: question(self.shows(member)) for member in self.members}
        except Exception:  # perhaps only for a member that cannot be here
            self.unmask()
        if len(set(map(repr, answers.values()))) > 1:
            self._split(lambda member: repr(answers[member]))
        return answers[self.members[0]]

    def unmask(self) -> NoReturn:
        self._split(lambda member: member)

    def _split(self, mark: Callable[[int], Any]) -> NoReturn:
        symmetry = self.symmetry
        if self.picked:  # so the choice was no guess at a card, and says nothing about the deck
            picks = tuple(side for side in symmetry.picks if side != self.side)
            raise LookedCloser(Symmetry.coarsest(symmetry.pack, picks))
        raise LookedCloser(
            symmetry.with_axis(self.side, symmetry.axes[self.side].split(self.members, mark))
        )

    def _combine(self, action: Callable[[Any, Any], Any], other: Any) -> Any:
        if isinstance(other, Face):
            pairs = ((self.shows(a), other.shows(b)) for a in self.members for b in other.members)
            try:
                answers = {action(*pair) for pair in pairs}
            except Exception:
                answers = set()
            if len(answers) != 1:
                (other if other.picked else self).unmask()
            return answers.pop()
        if not isinstance(other, int | float | str):
            self.unmask()
        return self.ask(lambda ours: action(ours, other))

    def __eq__(self, other: object) -> Any:
        if isinstance(other, Face) and (other.side, other.view) == (self.side, self.view):
            axis = self.symmetry.axes[self.side]
            if other.members == self.members and not axis.apart:
                raise LookedCloser(self.symmetry.with_axis(self.side, replace(axis, apart=True)))
            return self.slot == other.slot
        if other is None or isinstance(other, list | tuple | MaskedCard):
            return False
        return self._combine(operator.eq, other)

    def __add__(self, other: Any) -> Any:
        if type(other) is int and self.view is not None:
            return Face(self.symmetry, self.side, self.slot, self.view + other, self.picked)
        return self._combine(operator.add, other)

    def __radd__(self, other: Any) -> Any:
        return self + other if type(other) is int else self._combine(lambda a, b: b + a, other)

    def __sub__(self, other: Any) -> Any:
        return self + -other if type(other) is int else self._combine(operator.sub, other)

    def __getattr__(self, name: str) -> Any:
        def method(*arguments: Any) -> Any:
            if not all(isinstance(argument, int | str) for argument in arguments):
                self.unmask()
            return self.ask(lambda ours: getattr(ours, name)(*arguments))

        if name.startswith("__"):
            raise AttributeError(name)
        return method


def _teach_face() -> None:
    """Give Face the rest of what an integer or a string can do."""

    def binary(action: Callable[[Any, Any], Any]) -> Callable[[Face, Any], Any]:
        return lambda self, other: self._combine(action, other)

    def reflected(action: Callable[[Any, Any], Any]) -> Callable[[Face, Any], Any]:
        return binary(lambda ours, theirs: action(theirs, ours))

    def unary(action: Callable[[Any], Any]) -> Callable[[Face], Any]:
        return lambda self: self.ask(action)

    arithmetic = "mul truediv floordiv mod pow lshift rshift and or xor".split()
    for name in [*arithmetic, "lt", "le", "gt", "ge", "contains", "getitem"]:
        setattr(Face, f"__{name}__", binary(getattr(operator, f"__{name}__")))
    for name in [*arithmetic, "sub"]:
        setattr(Face, f"__r{name}__", reflected(getattr(operator, f"__{name}__")))
    for action in (
        bool,
        int,
        float,
        abs,
        str,
        repr,
        len,
        operator.index,
        operator.neg,
        operator.pos,
        operator.invert,
    ):
        setattr(Face, f"__{action.__name__}__", unary(action))
    for name in ("hash", "iter", "format", "round"):
        setattr(Face, f"__{name}__", lambda self, *_: self.unmask())


_teach_face()


class MaskedCard:
    __slots__ = ("rank_slot", "suit_slot", "symmetry")

    def __init__(self, symmetry: Symmetry, rank_slot: int, suit_slot: int) -> None:
        self.symmetry, self.rank_slot, self.suit_slot = symmetry, rank_slot, suit_slot

    @property
    def rank(self) -> Any:
        return face(self.symmetry, RANK, self.rank_slot)

    @property
    def suit(self) -> Any:
        return face(self.symmetry, SUIT, self.suit_slot)

    @property
    def red(self) -> Any:
        return Face(self.symmetry, SUIT, self.suit_slot, 0, False).ask(is_red)

    @property
    def name(self) -> Any:
        if self.symmetry.pack.names:
            return face(self.symmetry, RANK, self.rank_slot, None)
        return repr(self)

    def is_named(self, name: str) -> Any:
        """`card.name == name`, which need only single out that card's rank and suit."""
        named = next((card for card in self.symmetry.pack.cards if card.name == name), None)
        return named is not None and self.rank == named.rank and self.suit == named.suit

    def __eq__(self, other: object) -> Any:
        return isinstance(other, MaskedCard) and self.rank == other.rank and self.suit == other.suit

    def __hash__(self) -> int:
        return hash((self.rank, self.suit))

    def __repr__(self) -> str:
        return self.symmetry.pack.card(int(self.rank), int(self.suit)).name
