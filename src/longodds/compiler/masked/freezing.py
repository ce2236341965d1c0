"""Turns values into hashable tuples and back, which is how a paused game is compared and cloned.

This is where positions with the same future become equal. Freezing relabels interchangeable values
in order of first appearance, sorts bags, forgets used items, and replaces lists by their stand-ins.
It keeps track of objects that are reached by two names.
"""

from collections import Counter
from collections.abc import Callable, Hashable, Mapping, Sequence, Set
from dataclasses import dataclass, field
from typing import Any

from longodds.compiler.ir.types import Shape, Unit
from longodds.compiler.library.sets import Entry
from longodds.compiler.masked.masks import (
    FACE_DOWN,
    CardName,
    MaskedCard,
    MaskedValue,
    masked_value,
)
from longodds.compiler.masked.symmetry import RANK, SUIT, Symmetry
from longodds.compiler.masked.undecided import (
    FORGOTTEN,
    POOL,
    Draw,
    Gap,
    Promise,
    Sealed,
    Used,
    resolved,
    sealed,
)
from longodds.compiler.masked.values import ConstantObject, HeapObject, Held

# This is a value that stands for itself, or a tuple that starts with a tag or a shape.
Frozen = Any
# This maps a list's items to equivalent ones.
StandIn = Callable[[tuple[Frozen, ...]], tuple[Frozen, ...]]
_PLAIN = frozenset({int, str, Unit, Shape, ConstantObject, Sealed, Gap, type(None)})
Slot = tuple[int, int]  # This is a side and one of its slots.


@dataclass(frozen=True, slots=True)
class Ignoring:
    """`Ignoring` says what makes no difference to the rest of a game, at one pause.

    Attributes:
        bags: The order of these containers does not matter.
        in_use: A loop over these may be under way. The others' counts of changes do not matter.
        patience: These lists forget an item so many pauses after it was read.
        stand_ins: For some shapes of list, this finds the one list that stands in for others.
        copies: It does not matter which of some equal cards is which.
        observations: It does not matter which cards the player has seen.
    """

    bags: Set[Shape] = frozenset()
    in_use: Set[Shape] | None = None  # None means every shape.
    patience: Mapping[Shape, int] = field(default_factory=dict)
    stand_ins: Mapping[Shape, StandIn] = field(default_factory=dict)
    copies: bool = True
    observations: bool = True


class Freezer:
    """A `Freezer` freezes one position, and then has it in `frozen`.

    For each side, `labels` maps each slot that the position mentions to its new slot.
    """

    def __init__(self, values: Sequence[Held], symmetry: Symmetry, ignoring: Ignoring) -> None:
        self._symmetry, self._ignoring, self._relabels = symmetry, ignoring, symmetry.sides_relabel
        self._cards_are_plain = ignoring.copies and ignoring.observations and not symmetry.relabels
        self.work = 0.0
        while True:
            self._seen: dict[int, int] = {}
            # Only this one list holds a promise of each of these draws.
            self._unshared: dict[Draw, HeapObject] = {}
            if symmetry.relabels:
                self._start_labels(values)
            self.frozen = self._freeze_all(values)
            if not self._unshared or not self._simplify_promises():
                return

    def _start_labels(self, values: Sequence[Held]) -> None:
        """Labels first what the variables hold themselves, since that has a fixed order."""
        self.labels: list[dict[int, int]] = [{} for _ in self._relabels]
        self._mentions: dict[Slot, int] = {}
        # Each lists the bags that hold a slot, with the values that go with it.
        self._memberships: dict[Slot, list[tuple[int, Frozen]]] = {}
        self._has_shared_entries = False
        for value in values:
            if type(value) in (MaskedValue, MaskedCard):
                for side, slot in _slots_of(value):
                    self._label(side, slot)

    def _freeze_all(self, values: Sequence[Held]) -> tuple[Frozen, ...]:
        self.work += len(values)
        return tuple([one if type(one) in _PLAIN else self._freeze(one) for one in values])

    def _simplify_promises(self) -> bool:
        """Simplifies the promises that just one list holds, and returns whether there were any.

        One of a card or a roll is sealed. A pool that has all the promises of another pool takes
        that one's items in their place, so that a list is the same after each reshuffle.
        """
        is_simpler = False
        for row in {id(row): row for row in self._unshared.values()}.values():
            of_pools: dict[HeapObject, list[int]] = {}
            for place, item in enumerate(row.items):
                if type(item) is not Promise or self._unshared.get(item.draw) is not row:
                    continue
                if not isinstance(source := item.draw.source, HeapObject):
                    row.items[place], is_simpler = sealed(source, item.part), True
                elif row.shape is POOL and item.part is None:
                    of_pools.setdefault(source, []).append(place)
            for pool, places in of_pools.items():
                if len(places) == len(pool.items):
                    for place, item in zip(places, pool.items, strict=True):
                        row.items[place], is_simpler = item, True
        return is_simpler

    def _label(self, side: int, slot: int) -> int:
        if not self._relabels[side]:
            return slot
        labels = self.labels[side]
        if slot not in labels:
            span = self._symmetry.axes[side].span_of[slot]
            is_alone = len(span) == len(self._symmetry.axes[side].slots)
            labels[slot] = span.start + (len(labels) if is_alone else sum(map(span.count, labels)))
        self._mentions[side, slot] = self._mentions.get((side, slot), 0) + 1
        return labels[slot]

    def likeness(self, side: int, slot: int) -> Hashable:
        """Returns a key that two slots share only if swapping them leaves the position as it is.

        That is so if they are mentioned only as members of the same bags, with the same values.
        """
        memberships = self._memberships.get((side, slot), ())
        if len(memberships) < self._mentions[side, slot] or self._has_shared_entries:
            return slot
        return tuple(sorted(memberships, key=repr))

    def _freeze(self, value: Held) -> Frozen:
        kind = type(value)
        if kind is HeapObject:
            return self._object(value)
        if kind in _PLAIN:
            return value
        if kind is MaskedValue:
            return "face", value.side, self._label(value.side, value.slot), value.view, value.picked
        if kind is Promise:
            value = resolved(value)
            return self._promise(value) if type(value) is Promise else self._freeze(value)
        if kind is bool or kind is float:  # Each may equal an int, yet behave otherwise.
            return "plain", value, repr(value)
        if kind is Used:
            return "used", self._freeze(value.value), value.age
        if kind is CardName:
            return "name", self._freeze(value.card)
        seen_as, number = 0 if self._ignoring.observations else value.seen_as, None
        if not self._ignoring.copies or seen_as == FACE_DOWN:  # It is told apart once it is turned.
            if id(value) in self._seen:
                return "again", self._seen[id(value)]
            number = self._seen[id(value)] = len(self._seen)
        rank, suit = self._label(RANK, value.rank_slot), self._label(SUIT, value.suit_slot)
        return "card", number, rank, suit, seen_as

    def _object(self, thing: HeapObject) -> Frozen:
        shape, seen, number, ignoring = thing.shape, self._seen, None, self._ignoring
        if shape.has_identity:
            if id(thing) in seen:
                if shape.cls is Entry:
                    self._has_shared_entries = True
                return "again", seen[id(thing)]
            number = seen[id(thing)] = len(seen)
        fields, numbered = self._fields(thing) if thing.fields else (), len(seen)
        is_bag = shape in ignoring.bags or shape is POOL
        if is_bag or not _PLAIN.issuperset(map(type, thing.items)):
            items = self._items(thing, is_bag)
        else:
            items = tuple(thing.items)
            self.work += len(items) / 4
        if shape in ignoring.stand_ins and len(seen) == numbered:
            items = ignoring.stand_ins[shape](items)
        return shape, number, fields, items

    def _promise(self, promise: Promise) -> Frozen:
        draw = promise.draw
        if id(draw) in self._seen:
            self._unshared.pop(draw, None)
            return "promise", self._seen[id(draw)], None, promise.part
        number = self._seen[id(draw)] = len(self._seen)
        return "promise", number, self._freeze(draw.source), promise.part

    def _fields(self, thing: HeapObject) -> tuple[Frozen, ...]:
        shape, in_use = thing.shape, self._ignoring.in_use
        is_idle = in_use is not None and shape not in in_use
        return tuple(
            [
                0 if is_idle and slot.is_dead_at_pause else self._freeze(value)
                for slot, value in zip(shape.stored_fields, thing.fields, strict=True)
            ]
        )

    def _items(self, thing: HeapObject, is_bag: bool) -> tuple[Frozen, ...]:
        shape, items = thing.shape, thing.items
        kinds = {*map(type, items)}
        if Promise in kinds or Used in kinds:
            items = self._aged(thing)
            kinds = {*map(type, items)}
        if kinds == {MaskedCard} and self._cards_are_plain:
            self.work += len(items)
            cards = [("card", None, card.rank_slot, card.suit_slot, 0) for card in items]
            return tuple(sorted(cards) if is_bag else cards)
        # Which of two equal cards in a list comes first may show, if only one is face down.
        if is_bag and not self._ignoring.observations and not shape.is_bag:
            is_bag = not _has_face_down(items)
        if not is_bag or not items:
            return self._in_order(items, thing) if Promise in kinds else self._freeze_all(items)
        if kinds == {int}:
            self.work += len(items) / 4
            return tuple(sorted(items))
        self.work += 3 * len(items)
        copies = Counter([self._slot_of(item) for item in items])
        items = sorted(items, key=lambda item: (self._sort_key(item, copies), self._slot_of(item)))
        numbered = len(self._seen)
        frozen = self._in_order(items, thing)
        if self._symmetry.relabels:
            self._note_members(items, thing)
        return tuple(sorted(frozen, key=repr)) if len(self._seen) == numbered else frozen

    def _aged(self, row: HeapObject) -> list[Held]:
        """Returns a list's items with their promises resolved, and the used ones a pause older."""
        patience, items = self._ignoring.patience.get(row.shape), []
        for item in row.items:
            if type(item) is Promise:
                item = resolved(item)
                # It was decided in order to be read, though perhaps by way of another list.
                item = item if type(item) is Promise or patience is None else Used(item)
            if type(item) is Used:
                item = Used(item.value, item.age + 1) if item.age < (patience or 0) else FORGOTTEN
            items.append(item)
        return items

    def _in_order(self, items: list[Held], row: HeapObject) -> tuple[Frozen, ...]:
        """Freezes the items of a list, and notes the promises that are first met there."""
        frozen = []
        for item in items:
            is_new = type(item) is Promise and id(item.draw) not in self._seen
            frozen.append(self._freeze(item))
            # A tuple with two names is thawed as two, and a sealed card in it would be drawn twice.
            if is_new and row.shape.has_identity:
                self._unshared[item.draw] = row
        self.work += 1.5 * len(items)
        return tuple(frozen)

    def _slot_of(self, item: Held) -> Slot:
        """Returns the relabelled slot that tells most about an item."""
        if type(item) is HeapObject and item.shape.cls is Entry:
            item = item.field("key")
        if type(item) is MaskedCard:
            return (RANK, item.rank_slot) if self._relabels[RANK] else (SUIT, item.suit_slot)
        return (item.side, item.slot) if type(item) is MaskedValue else (-1, -1)

    def _sort_key(
        self, value: Held, copies: Counter[Slot], depth: int = 0
    ) -> list[tuple[int, Any]]:
        """Returns a sort key that does not depend on labels not yet given.

        Any order would be sound.
        """
        kind = type(value)
        if kind is MaskedValue or kind is MaskedCard:
            return [
                (2, -copies[side, slot])
                if self._relabels[side] and slot not in self.labels[side]
                else (1, self.labels[side][slot] if self._relabels[side] else slot)
                for side, slot in _slots_of(value)
            ]
        if kind is HeapObject and depth < 2:
            parts = value.fields + value.items
            return [key for part in parts for key in self._sort_key(part, copies, depth + 1)]
        if kind is Used:
            return self._sort_key(value.value, copies, depth)
        if kind is int or kind is bool or kind is float:
            return [(0, value)]
        return [(3, repr(value) if kind in _PLAIN else "")]

    def _note_members(self, items: list[Held], bag: HeapObject) -> None:
        for item in items:
            member, others = item, []
            if type(item) is HeapObject and item.shape.cls is Entry:
                member = item.field("key")
                others = [part for part in item.fields if part is not member]
                is_plain = {*map(type, others)} <= {int, str, Unit}
                if len(others) + 1 != len(item.fields) or not is_plain:
                    continue
            if type(member) is MaskedValue:
                others += [member.view, member.picked]
            elif type(member) is MaskedCard and self._ignoring.copies:
                if self._relabels[RANK] and self._relabels[SUIT]:
                    continue
                others += ["card", member.suit_slot if self._relabels[RANK] else member.rank_slot]
            else:
                continue
            self._memberships.setdefault(self._slot_of(item), []).append((id(bag), tuple(others)))


def _slots_of(mask: MaskedValue | MaskedCard) -> list[Slot]:
    if isinstance(mask, MaskedCard):
        return [(RANK, mask.rank_slot), (SUIT, mask.suit_slot)]
    return [(mask.side, mask.slot)]


def _has_face_down(items: list[Held], depth: int = 0) -> bool:
    """Returns whether any of these values may be or hold a card that lies face down."""
    for item in items:
        item = item.value if type(item) is Used else item
        if type(item) is HeapObject:
            if depth > 3 or _has_face_down(item.fields + item.items, depth + 1):
                return True
        elif type(item) in (Promise, Sealed) or getattr(item, "seen_as", 0) == FACE_DOWN:
            return True
    return False


def thaw_all(
    parts: Sequence[Frozen], symmetry: Symmetry, made: dict[int | None, Held] | None = None
) -> list[Held]:
    """Returns new, mutable values for some frozen ones."""
    made = {} if made is None else made
    return [_thaw(part, symmetry, made) if type(part) is tuple else part for part in parts]


def _thaw(frozen: Frozen, symmetry: Symmetry, made: dict[int | None, Held]) -> Held:
    """Thaws one value. `made` holds the objects of this position so far, by their numbers."""
    tag = frozen[0]
    if type(tag) is Shape:
        _, number, fields, items = frozen
        thing = made[number] = HeapObject(tag, [], [])
        if fields:
            thing.fields = thaw_all(fields, symmetry, made)
        thing.items += thaw_all(items, symmetry, made) if tuple in map(type, items) else items
        return thing
    if tag == "card":
        made[frozen[1]] = MaskedCard(symmetry, *frozen[2:])
        return made[frozen[1]]
    if tag == "face":
        return masked_value(symmetry, *frozen[1:])
    if tag == "promise":
        _, number, source, part = frozen
        if number not in made:
            draw = made[number] = Draw(None)
            draw.source = _thaw(source, symmetry, made) if type(source) is tuple else source
        return Promise(made[number], part)
    if tag == "plain":
        return frozen[1]
    if tag == "again":
        return made[frozen[1]]
    (value,) = thaw_all(frozen[1:2], symmetry, made)
    return Used(value, frozen[2]) if tag == "used" else CardName(value)
