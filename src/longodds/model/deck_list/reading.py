"""Tries each reader on a deck list, and turns the entries that it finds into a pack."""

from os import PathLike
from types import FunctionType

from longodds.errors import BadInput
from longodds.inputs import read_text
from longodds.model.cards import Pack
from longodds.model.deck_list.attributes import check_cells, described_entry, gather_attributes
from longodds.model.deck_list.entries import DECK, CardEntry, cards_in, in_deck, in_words
from longodds.model.deck_list.forms import DeckList
from longodds.model.deck_list.structured import read_json, read_xml, read_ydk
from longodds.model.deck_list.tables import read_table
from longodds.model.deck_list.text import read_plain_text
from longodds.reporting import notice

MAX_CHARACTERS = 1_000_000
MAX_LINES = 20_000
_MOST_NAMED = 3  # A notice names the cards that were left out, if they are this few.


def pack_from(deck: DeckList, packs: int, rule: FunctionType | None) -> Pack:
    """Does the work of `read_deck_list`."""
    if isinstance(deck, PathLike):
        deck = read_text(deck)
    if isinstance(deck, str):
        entries = _read(deck)
    else:
        entries = [described_entry(str(name), details) for name, details in deck.items()]
    counts: dict[str, int] = {}
    spellings: dict[str, str] = {}
    for entry in entries:
        if not entry.name:
            raise BadInput(f"the deck list has a count, {entry.count}, with no name")
        if entry.zone == DECK:
            entry.name = spellings.setdefault(entry.name.casefold(), entry.name)
            counts[entry.name] = counts.get(entry.name, 0) + entry.count
    size, left_out = sum(counts.values()), _left_out(entries)
    if not size and left_out:
        raise BadInput(
            f'the deck list holds only {left_out}; put "Deck" above the cards to shuffle'
        )
    if not size:
        advice = 'write it like "4 Bolt, 20 Land, 36 Other"'
        if isinstance(deck, str) and "\n" in deck.strip():
            advice += ', or put "# mainboard" above a list that has a line for each copy'
        raise BadInput(f"the deck list holds no cards; {advice}")
    if left_out:
        notice(f"left out {left_out}; the deck has {in_words(size)}")
    shuffled = [entry for entry in in_deck(entries) if entry.count]
    if rule:
        check_cells(shuffled, rule)
    attributes = gather_attributes(shuffled)
    counts = {name: count for name, count in counts.items() if count}
    return Pack.named(counts, packs, attributes=attributes)


def _read(text: str) -> list[CardEntry]:
    if len(text) > MAX_CHARACTERS:
        raise BadInput(f"the deck list is past the limit of {MAX_CHARACTERS:,} characters")
    if len(text.splitlines()) > MAX_LINES:
        raise BadInput(f"the deck list is past the limit of {MAX_LINES:,} lines")
    text = text.lstrip("\ufeff")
    # Each of these gives None for a text that is not in its form.
    for reader in (read_json, read_xml, read_ydk, read_table):
        entries = reader(text)
        if entries is not None:
            return entries
    return read_plain_text(text)


def _left_out(entries: list[CardEntry]) -> str:
    zones: dict[str, list[CardEntry]] = {}
    for entry in entries:
        if entry.zone != DECK and entry.count:
            zones.setdefault(entry.zone, []).append(entry)
    parts = []
    for zone, members in zones.items():
        contents = in_words(cards_in(members))
        if len(members) <= _MOST_NAMED:
            contents += ": " + "; ".join(member.name for member in members)
        parts.append(f"the {zone} ({contents})")
    return " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))
