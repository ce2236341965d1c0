"""A deck list in plain text, typed by hand or exported."""

from longodds.model.deck_list.blank_lines import settle_blank_lines
from longodds.model.deck_list.entries import DECK, USUAL_SIZES, Entry, cards_in, refusal
from longodds.model.deck_list.lines import read_lines
from longodds.model.deck_list.marks import clean_names
from longodds.model.deck_list.sections import Sections, read_sections
from longodds.model.deck_list.splitting import split_entries
from longodds.reporting import notice

_COMMANDER_SIZE = 100


def read_plain_text(text: str) -> list[Entry]:
    sections = read_sections(read_lines(text))
    entries = split_entries(sections.cards)
    clean_names(entries, sections.is_pokemon)
    settle_blank_lines(entries)
    _check_headings(sections, entries)
    _note_unmarked_commander(entries)
    return entries


def _check_headings(sections: Sections, entries: list[Entry]) -> None:
    size = cards_in(entry for entry in entries if entry.zone == DECK)
    is_usual = size in USUAL_SIZES or size == _COMMANDER_SIZE - 2  # with two commanders
    for group in sections.groups:
        if group.doubtful and not is_usual and group.line.number > entries[0].line:
            raise refusal(
                group.line.number,
                f'{group.line.text!r} has no count; write a card like "4 Bolt", '
                'a heading within the deck like "Ramp:", or "Sideboard"',
            )
    unsure = [group for group in sections.groups if not group.is_known or group.line.leading_count]
    if unsure:
        listed = ", ".join(repr(group.line.text) for group in unsure)
        notice(f"read as headings within the deck, and not as cards: {listed}")
    if sections.total not in (None, size, cards_in(entries)):
        notice(f"the list gives its total as {sections.total:,}, but its deck has {size:,} cards")


def _note_unmarked_commander(entries: list[Entry]) -> None:
    """Moxfield writes the commander on the first line, with nothing to set it apart."""
    deck = [entry for entry in entries if entry.zone == DECK]
    singles = sum(entry.count == 1 for entry in deck)
    if cards_in(deck) == _COMMANDER_SIZE and 2 * singles > len(deck):
        notice(
            f"all {_COMMANDER_SIZE} cards are shuffled; if one is a commander, "
            "write *CMDR* after its name to leave it out"
        )
