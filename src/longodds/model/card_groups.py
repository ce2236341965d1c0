"""Makes several named cards of a deck list into one, as in "Land=Mountain,Forest"."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import replace

from longodds.errors import BadInput, nearest
from longodds.model.cards import Attributes, Pack

Groups = str | Iterable[str] | Mapping[str, str | Iterable[str]]
_FORM = 'group is a name and its cards, as in "Land=Mountain,Forest"'


def spelt_as_in(names: Iterable[str], name: str) -> str | None:
    """Returns the one of these names that differs from this at most in letter case, or None."""
    return next((one for one in names if _parts(one) == _parts(name)), None)


def grouped(pack: Pack, groups: Groups, spellings: Collection[str] = ()) -> Pack:
    """Returns the pack with each group as one card, which takes the place of its first member.

    A group has the attributes that all its cards share. Its name is spelt as in `spellings`, if it
    is among them. A card that already has a group's name, and is in no other, joins it.
    """
    new_names: dict[str, str] = {}
    for typed, listed in _each_group(groups):
        if not pack.names:
            raise BadInput("group is for a deck list of named cards; give one with --deck")
        name = spelt_as_in([*new_names.values(), *spellings, *pack.rank_of], typed) or typed
        members = [card for text in listed for card in _cards_in(text, pack, name)]
        if not members:
            raise BadInput(f"the group {name} names no card. A {_FORM}")
        for card in members:
            if card in new_names:
                both = " and ".join(dict.fromkeys([new_names[card], name]))
                raise BadInput(f"{card} is grouped twice, in {both}; name each card once")
            new_names[card] = name
    counts: dict[str, int] = {}
    shared: dict[str, Attributes] = {}
    for card, count in pack.names:
        name = new_names.get(card) or spelt_as_in({*new_names.values()}, card) or card
        counts[name], own = counts.get(name, 0) + count, pack.attributes.get(card, {})
        kept = shared.get(name, own).items()
        shared[name] = {key: value for key, value in kept if key in own and own[key] == value}
    attributes = {name: one for name, one in shared.items() if one}
    return (
        replace(pack, ranks=len(counts), names=(*counts.items(),), attributes=attributes)
        if new_names
        else pack
    )


def _each_group(groups: Groups) -> Iterator[tuple[str, list[str]]]:
    """Yields the name of each group, with the texts that list its cards."""
    if not isinstance(groups, Iterable):
        raise BadInput(_FORM)
    pairs: Iterable[tuple[object, object]]
    if isinstance(groups, Mapping):
        pairs = groups.items()
    else:
        texts = [groups] if isinstance(groups, str) else groups
        pairs = (
            text.partition("=")[::2] if "=" in str(text) else (None, None)
            for text in map(str, texts)
        )
    for name, cards in pairs:
        listed = [*cards] if isinstance(cards, Iterable) and not isinstance(cards, str) else [cards]
        if not (isinstance(name, str) and name.strip() and all(type(one) is str for one in listed)):
            raise BadInput(_FORM)
        yield " ".join(name.split()), [*map(str, listed)]


def _parts(text: str) -> tuple[str, ...]:
    """Returns the pieces between commas, in the form in which names are compared."""
    pieces = re.split("[,;]", text.casefold().replace("’", "'"))
    return tuple(filter(None, (" ".join(piece.split()) for piece in pieces)))


def _cards_in(text: str, pack: Pack, group: str) -> Iterator[str]:
    """Yields the cards that a text lists. A card's own name may have commas in it."""
    cards = {_parts(name): name for name in pack.rank_of}
    parts, longest = _parts(text), max(map(len, cards))
    typed = [piece.strip() for piece in re.split("[,;]", text) if piece.strip()]
    at = 0
    while at < len(parts):
        sizes = (size for size in range(longest, 0, -1) if parts[at : at + size] in cards)
        if not (size := next(sizes, 0)):
            guesses = (", ".join(typed[at : at + size]) for size in range(1, longest + 1))
            hint = next(filter(None, (nearest(one, pack.rank_of) for one in guesses)), "")
            hint = hint or f" It holds {'; '.join([*pack.rank_of][:12])}"
            raise BadInput(
                f"the group {group} names {typed[at]:.60}, but the deck has no such card.{hint}"
            )
        yield cards[parts[at : at + size]]
        at += size
