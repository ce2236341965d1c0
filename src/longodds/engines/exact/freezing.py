"""Variables as hashable tuples and back. Freezing relabels interchangeable ranks and suits in
order of first appearance, and keeps track of lists that are reached by two names."""

from collections import deque
from fractions import Fraction
from types import MappingProxyType
from typing import Any

from longodds.engines.exact.holders import ConstantList, Counts, Dict, Set, Unmergeable
from longodds.engines.exact.masks import Face, MaskedCard
from longodds.engines.exact.stepper import UNSET
from longodds.engines.exact.symmetry import RANK, SUIT, Symmetry

Frozen = Any
_PLAIN = {int, str, type(None), type(UNSET), range}


class Freezer:
    """For one position. Afterwards `labels` maps each slot that it mentions to its new slot."""

    def __init__(self, symmetry: Symmetry, constants: dict[int, Any]) -> None:
        self._symmetry, self._constants = symmetry, constants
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

    def freeze(self, value: Any) -> Frozen:
        kind = type(value)
        if kind in _PLAIN:
            return value
        if kind is MaskedCard:
            return "card", self._label(RANK, value.rank_slot), self._label(SUIT, value.suit_slot)
        if kind is Face:
            return "face", value.side, self._label(value.side, value.slot), value.view, value.picked
        if kind in (bool, float, Fraction):  # each may equal an int, yet behave otherwise
            return "plain", value, repr(value)
        if kind is tuple:
            return "tuple", *map(self.freeze, value)
        inner = value.members if kind is Set else value.names if kind is Dict else value
        if type(inner) in (ConstantList, MappingProxyType):
            self._constants[id(value)] = value
            return "constant", id(value)
        if id(value) in self._seen:
            return "again", self._seen[id(value)]
        number = self._seen[id(value)] = len(self._seen)
        if kind is list or (kind is deque and value.maxlen is None):
            return kind.__name__, number, *map(self.freeze, value)
        if kind is Set:
            return "set", number, *sorted(map(self.freeze, value.members), key=repr)
        if kind in (Dict, Counts):
            entries = list(zip(value.names, value.held, strict=True))
            if not self._symmetry.ordered:
                entries.sort(key=lambda entry: [*map(self._rough, entry)])
            return "dict", number, kind, value.missing, *map(self.freeze, entries)
        raise Unmergeable(f"a {kind.__name__} is kept across a draw")

    def _rough(self, value: Any) -> tuple[int, int]:
        """An order that does not depend on labels not yet given. Any order would be sound."""
        if type(value) is Face and value.slot in self.labels[value.side]:
            return 1, self.labels[value.side][value.slot]
        return (0, value) if type(value) is int else (2, 0)


def thaw(
    frozen: Frozen, symmetry: Symmetry, constants: dict[int, Any], made: dict[int, Any]
) -> Any:
    if type(frozen) is not tuple:
        return frozen
    tag = frozen[0]
    if tag == "card":
        return MaskedCard(symmetry, frozen[1], frozen[2])
    if tag == "face":
        return Face(symmetry, *frozen[1:])
    if tag == "tuple":
        return tuple(thaw(item, symmetry, constants, made) for item in frozen[1:])
    if tag in ("plain", "constant", "again"):
        return frozen[1] if tag == "plain" else (made if tag == "again" else constants)[frozen[1]]
    if tag == "dict":
        table = made[frozen[1]] = frozen[2](symmetry, (), frozen[3])
        for entry in frozen[4:]:
            key, value = thaw(entry, symmetry, constants, made)
            table.names.append(key)
            table.held.append(value)
        return table
    holder = made[frozen[1]] = [] if tag == "list" else deque() if tag == "deque" else Set()
    items = [thaw(item, symmetry, constants, made) for item in frozen[2:]]
    (holder.members if isinstance(holder, Set) else holder).extend(items)
    return holder
