"""Lets configurations that differ only in one face-down card share their runs of the rule.

A template is a configuration with a promise in that card's place. The rule is run on the template
alone, until it next reads the card. In blackjack, that spares nine in ten runs of the player's
turn.
"""

from collections.abc import Iterator, Sequence, Set
from dataclasses import replace

from longodds.compiler.ir.types import Shape
from longodds.compiler.masked.freezing import Frozen
from longodds.compiler.masked.masks import FACE_DOWN, MaskedCard
from longodds.compiler.masked.step_state import Cell
from longodds.compiler.masked.undecided import Sealed, resolved, sealed
from longodds.compiler.masked.values import HeapObject, Held
from longodds.engines.exact.masked.configurations import Configuration

PARAMETER = -1  # This is the source of the promise, since no die has so many sides.


def take_parameter(values: Sequence[Held], frozen: Frozen, promising: Set[Shape]) -> Cell | None:
    """Swaps a face-down card for the promise, and returns its cell, if there is one to swap.

    The card must be in a variable's list that may hold promises, and nowhere else.
    """
    shared = {part[1] for part in _parts(frozen) if _is_a("again", part)}
    for row, image in zip(values, frozen, strict=True):
        if type(row) is not HeapObject or row.shape not in promising or _is_a("again", image):
            continue
        # The frozen list may have forgotten an item that the real one still has.
        for place, (item, kept) in enumerate(zip(map(resolved, row.items), image[3], strict=False)):
            if row.shape.has_identity and type(item) is MaskedCard and _is_a("card", kept):
                cell = item.rank_slot, item.suit_slot
                if kept[2:] == (*cell, FACE_DOWN) and kept[1] not in shared:
                    row.items[place] = sealed(PARAMETER, None)
                    return cell
    return None


def has_parameter(frozen: Frozen) -> bool:
    """Returns whether some frozen variables hold the promise."""
    return any(
        (type(part) is Sealed and part.source == PARAMETER)
        or (_is_a("promise", part) and part[2] == PARAMETER)
        for part in _parts(frozen)
    )


def instance(template: Configuration, cell: Cell) -> Configuration:
    """Returns the configuration that a template stands for, if its card has this cell."""
    assert template.instances is not None
    if cell not in template.instances:
        template.instances[cell] = replace(
            template, edges={}, tight_edges={}, instances=None, template=(template, cell)
        )
    return template.instances[cell]


def _is_a(tag: str, part: Frozen) -> bool:
    return type(part) is tuple and part[:1] == (tag,)


def _parts(frozen: Frozen) -> Iterator[Frozen]:
    waiting = list(frozen)
    for part in waiting:
        yield part
        if type(part) is tuple:
            waiting += part
