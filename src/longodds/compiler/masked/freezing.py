"""Values as hashable tuples and back, which is how a paused game is compared and cloned.

Freezing relabels interchangeable ranks and suits in order of first appearance, and keeps track of
objects that are reached by two names.
"""

from typing import Any

from longodds.compiler.ir.types import Shape, Unit
from longodds.compiler.masked.masks import FACE_DOWN, CardName, Face, MaskedCard
from longodds.compiler.masked.symmetry import RANK, SUIT, Symmetry
from longodds.compiler.masked.values import ConstantThing, Held, Thing

Frozen = Any  # a value that stands for itself, or a tuple that starts with a tag or a shape
_PLAIN = {int, str, Unit, Shape, ConstantThing}


class Freezer:
    """For one position. Afterwards `labels` maps each slot that it mentions to its new slot."""

    def __init__(self, symmetry: Symmetry, tells_copies_apart: bool, keeps_sights: bool) -> None:
        self._keeps_sights = keeps_sights
        self._symmetry, self._numbers_cards = symmetry, tells_copies_apart
        self._seen: dict[int, int] = {}
        self.labels: tuple[dict[int, int], dict[int, int]] = ({}, {})

    def _label(self, side: int, slot: int) -> int:
        axis, labels = self._symmetry.axes[side], self.labels[side]
        if not axis.relabels:
            return slot
        if slot not in labels:
            span = next(span for span in axis.spans if slot in span)
            labels[slot] = span.start + sum(old in span for old in labels)
        return labels[slot]

    def freeze(self, value: Held) -> Frozen:
        kind = type(value)
        if kind in _PLAIN:
            return value
        if kind is Face:
            return "face", value.side, self._label(value.side, value.slot), value.view, value.picked
        if kind is bool or kind is float:  # each may equal an int, yet behave otherwise
            return "plain", value, repr(value)
        if kind is CardName:
            return "name", self.freeze(value.card)
        number = None
        if kind is MaskedCard:
            sight = value.sight if self._keeps_sights else 0
            has_identity = self._numbers_cards or sight == FACE_DOWN  # for when it is turned
        else:
            has_identity = value.shape.has_identity
        if has_identity:
            if id(value) in self._seen:
                return "again", self._seen[id(value)]
            number = self._seen[id(value)] = len(self._seen)
        if kind is MaskedCard:
            rank, suit = self._label(RANK, value.rank_slot), self._label(SUIT, value.suit_slot)
            return "card", number, rank, suit, sight
        return value.shape, number, self._fields(value), self._items(value)

    def _fields(self, thing: Thing) -> tuple[Frozen, ...]:
        if not thing.fields:
            return ()
        pairs = zip(thing.shape.stored_fields, thing.fields, strict=True)
        return tuple([0 if slot.lapses else self.freeze(value) for slot, value in pairs])

    def _items(self, thing: Thing) -> tuple[Frozen, ...]:
        if not thing.shape.is_bag or thing.shape.order_is_read:
            return tuple(map(self.freeze, thing.items))
        numbered = len(self._seen)
        items = [self.freeze(item) for item in sorted(thing.items, key=self._rough)]
        return tuple(sorted(items, key=repr) if len(self._seen) == numbered else items)

    def _rough(self, value: Held) -> list[tuple[int, int | str]]:
        """An order that does not depend on labels not yet given. Any order would be sound."""
        if type(value) is Thing:
            return [
                key for part in value.fields if type(part) is not Thing for key in self._rough(part)
            ]
        if type(value) is Face and value.slot in self.labels[value.side]:
            return [(1, self.labels[value.side][value.slot])]
        if type(value) is MaskedCard and not self._symmetry.may_relabel:
            return [(4, value.rank_slot), (4, value.suit_slot)]
        if type(value) is str:
            return [(3, value)]
        return [(0, value) if type(value) is int else (2, 0)]


def thaw(frozen: Frozen, symmetry: Symmetry, made: dict[int | None, Held]) -> Held:
    """`made` holds the objects of this position so far, by their numbers."""
    if type(frozen) is not tuple:
        return frozen
    tag = frozen[0]
    if tag == "card":
        made[frozen[1]] = MaskedCard(symmetry, *frozen[2:])
        return made[frozen[1]]
    if tag == "face":
        return Face(symmetry, *frozen[1:])
    if tag == "plain":
        return frozen[1]
    if tag == "again":
        return made[frozen[1]]
    if tag == "name":
        return CardName(thaw(frozen[1], symmetry, made))
    shape, number, fields, items = frozen
    thing = made[number] = Thing(shape, [], [])
    thing.fields = [thaw(part, symmetry, made) for part in fields]
    thing.items = [thaw(part, symmetry, made) for part in items]
    return thing
