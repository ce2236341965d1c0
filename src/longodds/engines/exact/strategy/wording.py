"""Puts a counted state into words, for a strategy's table."""

from longodds.compiler.ir.types import Shape
from longodds.compiler.library.sets import Entry
from longodds.compiler.masked.masks import FACE_DOWN, CardName, MaskedCard, MaskedValue
from longodds.compiler.masked.stepper import saved
from longodds.compiler.masked.symmetry import FIRST_OF_VALUES, RANK, SUIT, Symmetry
from longodds.compiler.masked.undecided import FORGOTTEN, Gap, Promise, Sealed, Used
from longodds.compiler.masked.values import HeapObject, Held
from longodds.engines.exact.masked.configurations import Configuration, Counts
from longodds.engines.exact.masked.decks import count_in
from longodds.engines.exact.masked.edges import Edges


def variable_words(edges: Edges, config: Configuration) -> set[str]:
    """Returns a text such as "total = 12" for each named variable of a configuration."""
    ignoring, totals, _ = edges.pause_info(config.stop)
    pairs = enumerate(zip(saved(config.stop), edges.values(config), strict=True))
    return {
        f"{one.name} {'like' if one.type.only in ignoring.stand_ins else '='} {_words(value)}"
        for place, (one, value) in pairs
        if one.name and not isinstance(value, Shape) and (place not in dict(totals) or value)
    }


def slot_words(symmetry: Symmetry, side: int, slot: int) -> str:
    """Returns the ranks or suits of a slot in words, or its number if it is relabelled."""
    axis = symmetry.axes[side]
    if axis.apart and len(axis.slots[slot]) > 1:
        nouns = {RANK: "card" if symmetry.in_parts else "rank", SUIT: "suit"}
        return f"{nouns.get(side, 'value')} #{slot + 1}"
    return symmetry.name(side, axis.slots[slot])


def card_words(symmetry: Symmetry, rank: int, suit: int) -> str:
    """Returns the cards with these rank and suit slots in words, or "any" if that is every card."""
    return (
        " ".join(filter(None, map(slot_words, (symmetry, symmetry), (RANK, SUIT), (rank, suit))))
        or "any"
    )


def deck_words(symmetry: Symmetry, *decks: Counts) -> str:
    """Returns the cards of a deck in words.

    Of several decks, it gives the most that any holds of each card.
    """
    counts = (
        (max(count_in(deck, (rank, suit)) for deck in decks), rank, suit)
        for rank in range(len(decks[0]))
        for suit in range(len(symmetry.axes[SUIT].slots))
    )
    return ", ".join(f"{card_words(symmetry, *cell)} x{count}" for count, *cell in counts if count)


def _words(value: Held, depth: int = 0) -> str:
    if isinstance(value, Used):
        value = value.value
    if isinstance(value, Promise | Sealed | Gap):
        return "_" if value is FORGOTTEN else "??"
    if isinstance(value, CardName):
        value = value.card
    if isinstance(value, MaskedCard) and value.seen_as == FACE_DOWN:
        return "??"
    if isinstance(value, MaskedCard):
        return card_words(value.symmetry, value.rank_slot, value.suit_slot)
    if isinstance(value, MaskedValue) and value.side >= FIRST_OF_VALUES:
        if value.symmetry.axes[value.side].apart:
            return slot_words(value.symmetry, value.side, value.slot)
        return "/".join(repr(value.shows(member)) for member in value.members)
    if isinstance(value, MaskedValue):
        return (slot_words(value.symmetry, value.side, value.slot) or "any") + (
            f"{value.view:+}" if value.view else ""
        )
    if not isinstance(value, HeapObject):
        return repr(value)
    if depth > 3:
        return "..."
    shape, items = value.shape, [_words(item, depth + 1) for item in value.items]
    pairs = zip(shape.stored_fields, value.fields, strict=True)
    fields = {
        slot.name: _words(part, depth + 1) for slot, part in pairs if slot.name[0] not in "_%"
    }
    if shape.cls is Entry:
        return ": ".join(fields[name] for name in ("key", "value") if name in fields)
    if shape.is_bag:
        return "{" + ", ".join(items) + "}"
    if shape.items or shape.arity is not None:
        return f"[{', '.join(items or fields.values())}]"
    return f"{shape!r}({', '.join(f'{name}={words}' for name, words in fields.items())})"
