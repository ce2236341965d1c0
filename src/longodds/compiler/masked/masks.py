"""Defines masked cards.

A mask answers a question only if every card it could be gives one answer.
"""

from __future__ import annotations

import operator
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, NoReturn

from longodds.compiler.masked.plan import telling_apart
from longodds.compiler.masked.symmetry import RANK, SUIT, Symmetry
from longodds.model.cards import Card, is_red

FACE_DOWN = -1
View = int | None  # A mask shows its rank or suit plus this number, or for None its name.


def masked_value(
    symmetry: Symmetry, side: int, slot: int, view: View = 0, picked: bool = False
) -> Any:
    """Returns a mask, or the plain value if its class has no other member."""
    key = side, slot, view, picked
    if key not in symmetry.shown:
        mask = MaskedValue(symmetry, *key)
        symmetry.shown[key] = mask if len(mask.members) > 1 else mask.shows(mask.members[0])
    return symmetry.shown[key]


class MaskedValue:
    """A `MaskedValue` is a rank, a suit, a name or a plain value that is known only by its class.

    It acts as an int or a str, but raises `Refine` if a result would depend on which member it is.
    `side` says which axis it is on. `picked` marks a player's choice that is taken as a guess at
    one.
    """

    __slots__ = ("_answers", "members", "picked", "side", "slot", "symmetry", "view")

    def __init__(self, symmetry: Symmetry, side: int, slot: int, view: View, picked: bool) -> None:
        if symmetry.in_parts and side <= SUIT:
            raise telling_apart(symmetry.in_parts)
        self.symmetry, self.side, self.slot = symmetry, side, slot
        self.view, self.picked = view, picked
        self.members = symmetry.axes[side].slots[slot]
        self._answers: dict[tuple[object, ...], Any] = {}

    def shows(self, member: Any) -> Any:
        """Returns the value that the rule would have if the mask stood for this member."""
        if self.view is not None:
            return member + self.view
        return self.symmetry.pack.names[member - 1][0] if self.side == RANK else member

    def ask(self, question: Callable[[Any], Any]) -> Any:
        """Returns the answer that all members give, or raises `Refine` to split them by answer."""
        try:
            answers = {member: question(self.shows(member)) for member in self.members}
        except Exception:  # It may fail only for a member that cannot be here.
            self.unmask()
        if len(set(map(repr, answers.values()))) > 1:
            self._split(lambda member: repr(answers[member]))
        return answers[self.members[0]]

    def remembered(self, key: tuple[object, ...], question: Callable[[Any], Any]) -> Any:
        """Asks a question only the first time that its key comes up."""
        if key not in self._answers:
            self._answers[key] = self.ask(question)
        return self._answers[key]

    def unmask(self) -> NoReturn:
        """Raises `Refine`, so that every member of this class is told apart."""
        self._split(lambda member: member)

    def _split(self, mark: Callable[[Any], Any]) -> NoReturn:
        symmetry = self.symmetry
        if self.picked:  # The choice was no guess at a card, and so says nothing about the deck.
            raise telling_apart(symmetry.without_guesses(self.side))
        raise telling_apart(
            symmetry.with_axis(self.side, symmetry.axes[self.side].split(self.members, mark))
        )

    def _combine(self, action: Callable[[Any, Any], Any], other: Any) -> Any:
        if isinstance(other, MaskedValue):
            pairs = ((self.shows(a), other.shows(b)) for a in self.members for b in other.members)
            with suppress(Exception):
                answer = action(*next(pairs))
                if all(action(*pair) == answer for pair in pairs):
                    return answer
            (other if other.picked else self).unmask()
        if not isinstance(other, int | float | str):
            self.unmask()
        if type(other) is not int:
            return self.ask(lambda ours: action(ours, other))
        return self.remembered((action, other), lambda ours: action(ours, other))

    def __eq__(self, other: object) -> Any:
        if isinstance(other, MaskedValue) and (other.side, other.view) == (self.side, self.view):
            axis = self.symmetry.axes[self.side]
            if not axis.apart and other.slot == self.slot:
                if not self.symmetry.may_relabel:
                    self.unmask()
                raise telling_apart(self.symmetry.with_axis(self.side, replace(axis, apart=True)))
            return self.slot == other.slot
        return self._combine(operator.eq, other)

    def __add__(self, other: Any) -> Any:
        if type(other) is int and self.view is not None:
            return masked_value(self.symmetry, self.side, self.slot, self.view + other, self.picked)
        return self._combine(operator.add, other)

    def __radd__(self, other: Any) -> Any:
        return self + other if type(other) is int else self._combine(_added_to, other)

    def __mul__(self, other: Any) -> Any:
        return self if type(other) is int and other == 1 else self._combine(operator.mul, other)

    def __sub__(self, other: Any) -> Any:
        return self + -other if type(other) is int else self._combine(operator.sub, other)


def _added_to(ours: Any, theirs: Any) -> Any:
    return theirs + ours


def _add_operators() -> None:
    """Gives `MaskedValue` the other operators that ops apply to an integer or a text."""

    def binary(action: Callable[[Any, Any], Any]) -> Callable[[MaskedValue, Any], Any]:
        return lambda self, other: self._combine(action, other)

    def reflected(action: Callable[[Any, Any], Any]) -> Callable[[MaskedValue, Any], Any]:
        return binary(lambda ours, theirs: action(theirs, ours))

    def unary(action: Callable[[Any], Any]) -> Callable[[MaskedValue], Any]:
        return lambda self: self.ask(action)

    arithmetic = "mul truediv floordiv mod pow lshift rshift and or xor".split()
    for name in [*arithmetic, "lt", "le", "gt", "ge"]:
        if name != "mul":
            setattr(MaskedValue, f"__{name}__", binary(getattr(operator, f"__{name}__")))
    for name in [*arithmetic, "sub"]:
        setattr(MaskedValue, f"__r{name}__", reflected(getattr(operator, f"__{name}__")))
    for action in (int, float, str, len, operator.index):
        setattr(MaskedValue, f"__{action.__name__}__", unary(action))


_add_operators()


class MaskedCard:
    """A `MaskedCard` is a card that is known only by its rank slot and its suit slot.

    If the player's knowledge is followed, `seen_as` is FACE_DOWN, or else numbers the card among
    those seen.
    """

    __slots__ = ("rank_slot", "seen_as", "suit_slot", "symmetry")

    def __init__(
        self, symmetry: Symmetry, rank_slot: int, suit_slot: int, seen_as: int = 0
    ) -> None:
        self.symmetry, self.rank_slot, self.suit_slot = symmetry, rank_slot, suit_slot
        self.seen_as = seen_as

    @property
    def _suitless(self) -> Card | None:
        """Returns the real card if it is a joker or is only in a further deck, or else None."""
        symmetry = self.symmetry
        if not symmetry.faces.has_suitless_cards:
            return None
        row = symmetry.axes[RANK].slots[self.rank_slot][0]
        return None if 0 < row <= symmetry.faces.pack.ranks else symmetry.faces.card(row, 0)

    @property
    def rank(self) -> Any:
        try:
            return self.symmetry.ranks_shown[self.rank_slot]
        except KeyError:
            suitless = self._suitless if self.symmetry.faces.further_only else None
        rank = suitless.rank if suitless else masked_value(self.symmetry, RANK, self.rank_slot)
        return self.symmetry.ranks_shown.setdefault(self.rank_slot, rank)

    @property
    def suit(self) -> Any:
        symmetry, slot = self.symmetry, self.suit_slot
        if symmetry.faces.has_suitless_cards and self._suitless:
            return 0
        if slot not in symmetry.suits_shown:
            symmetry.suits_shown[slot] = masked_value(symmetry, SUIT, slot)
        return symmetry.suits_shown[slot]

    @property
    def red(self) -> Any:
        suit = self.suit
        return not self._suitless and (
            suit.ask(is_red) if type(suit) is MaskedValue else is_red(suit)
        )

    @property
    def name(self) -> Any:
        if suitless := self._suitless:
            return suitless.name
        if self.symmetry.pack.names:
            return masked_value(self.symmetry, RANK, self.rank_slot, None)
        return CardName(self)

    def __eq__(self, other: object) -> Any:
        if not isinstance(other, MaskedCard):
            return False
        if self.symmetry.may_be_whole:
            raise telling_apart(self.symmetry.by_whole_cards())
        if self.symmetry.in_parts or self._suitless or other._suitless:
            return self.rank_slot == other.rank_slot
        return self.rank == other.rank and self.suit == other.suit

    def unmasked(self) -> Card:
        return self._suitless or self.symmetry.pack.card(int(self.rank), int(self.suit))


class CardName:
    """A `CardName` is a standard card's name.

    Comparing it singles out just one rank and one suit.
    """

    __slots__ = ("card",)

    def __init__(self, card: MaskedCard) -> None:
        self.card = card

    def __eq__(self, other: object) -> Any:
        if isinstance(other, CardName):
            return self.card == other.card
        named = next((card for card in self.card.symmetry.pack.cards if card.name == other), None)
        return (
            named is not None
            and not named.joker
            and self.card.rank == named.rank
            and self.card.suit == named.suit
        )

    def __str__(self) -> str:
        return self.card.unmasked().name

    def __len__(self) -> int:
        return len(str(self))
