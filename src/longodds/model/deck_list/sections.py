"""Following the headings of a list, to learn which zone each line of cards is in."""

import re
from dataclasses import dataclass, field, replace

from longodds.model.deck_list.entries import (
    COMMANDER,
    COMPANION,
    DECK,
    MAYBEBOARD,
    SIDEBOARD,
    TOKENS,
    refusal,
)
from longodds.model.deck_list.headings import Heading, find_headings
from longodds.model.deck_list.lines import Line
from longodds.model.deck_list.words import POKEMON_GROUPS, TOTALS, ZONES
from longodds.reporting import notice

_PREFIX = re.compile(r"([^\W\d][\w ]{1,20}): ?(\S.*)")
_BARE_COUNT = re.compile(r"\d+ ?(?:[,;]|$)")  # "Commander: 1" is a card and its count
_BOARD = re.compile(rf"(?:my |the )?({SIDEBOARD}|{MAYBEBOARD})\b")  # "// Sideboard ideas"
_MOST_COMMANDERS = 3


@dataclass(frozen=True)
class CardLine:
    line: Line
    zone: str
    after_gap: bool


@dataclass
class Sections:
    cards: list[CardLine] = field(default_factory=list)
    groups: list[Heading] = field(default_factory=list)  # that part the deck, as "Lands" does
    total: int | None = None  # that the list claims
    is_pokemon: bool = False
    _zone: str = DECK
    _cards_in_zone: int = 0
    _has_subheadings: bool = False
    _under_heading: bool = False

    def add_heading(self, heading: Heading) -> None:
        self._under_heading = True
        if heading.label in POKEMON_GROUPS and (heading.size or not heading.line.is_comment):
            self.is_pokemon = True
        if heading.label in TOTALS and not heading.line.is_comment:
            self.total = heading.size
        elif heading.label in ZONES:
            self._enter(ZONES[heading.label])
        elif self.cards and (board := _BOARD.match(heading.label)):
            self._enter(board[1])
        else:
            if self._zone != DECK and not self._cards_in_zone:
                self._has_subheadings = True
            elif self._ends_zone(heading):
                self._enter(DECK)
            if self._zone == DECK and not heading.line.is_comment:
                self.groups.append(heading)

    def add_cards(self, line: Line) -> None:
        after_gap = line.after_blank and not self._under_heading
        self._under_heading = False
        if self._zone in (COMMANDER, COMPANION) and after_gap:
            self._enter(DECK)
        self._cards_in_zone += line.leading_count or 1
        if self._zone in (COMMANDER, COMPANION) and self._cards_in_zone > _MOST_COMMANDERS:
            why = f'too many cards stand under "{self._zone}"; put "Deck" above those to shuffle'
            raise refusal(line.number, why)
        self.cards.append(CardLine(line, self._zone, after_gap))

    def add_prefixed(self, line: Line, label: str, rest: str) -> None:
        """A line such as "SB: 2 Axe", "Commander: Mira" or "Sideboard: 2 Axe"."""
        zone = ZONES[label]
        cards = replace(line, text=rest)
        if label == "sb" or zone in (COMMANDER, COMPANION):
            cards = cards if cards.has_count else replace(line, text=f"1 {rest}")
            self.cards.append(CardLine(cards, zone, after_gap=False))
        else:
            self._enter(zone)
            self.add_other(cards)

    def add_other(self, line: Line) -> None:
        if line.has_count:
            self.add_cards(line)
        elif self._zone in (SIDEBOARD, MAYBEBOARD):
            notice(f"skipped the line {line.text!r}, which has no count, in the {self._zone}")
        elif self.cards or re.search("[,;].*[^,;]", line.text):
            self.add_cards(line)  # to be refused with the other faults of an entry
        else:
            notice(f"skipped the line {line.text!r}, which has no count, as a title")

    def _enter(self, zone: str) -> None:
        self._zone = zone
        self._cards_in_zone = 0
        self._has_subheadings = False

    def _ends_zone(self, heading: Heading) -> bool:
        """Does a heading such as "Lands" lead back to the deck, or part the zone further?"""
        if self._zone in (COMMANDER, COMPANION):
            return True
        if self._has_subheadings:
            return False
        if heading.line.is_comment:
            return self._zone == TOKENS
        if heading.is_category:
            return True
        # Archidekt sorts its bare headings, so "Sorcery" follows "Sideboard" and is in the deck.
        is_next_in_order = heading.label > self._zone and not heading.line.text.endswith(":")
        if self._zone in (SIDEBOARD, MAYBEBOARD) and not is_next_in_order:
            return False
        return heading.is_known or bool(self.groups)


def read_sections(lines: list[Line]) -> Sections:
    lines = _without_about(lines)
    headings = find_headings(lines)
    sections = Sections()
    for line in lines:
        prefixed = _PREFIX.fullmatch(line.text)
        if line.number in headings:
            sections.add_heading(headings[line.number])
        elif prefixed and prefixed[1].lower() in ZONES and not _BARE_COUNT.match(prefixed[2]):
            sections.add_prefixed(line, prefixed[1].lower(), prefixed[2])
        elif len(lines) == 1:
            sections.add_cards(line)
        else:
            sections.add_other(line)
    return sections


def _without_about(lines: list[Line]) -> list[Line]:
    """Arena gives the deck's name as "About", then "Name Burn"."""
    for place, line in enumerate(lines[:-1]):
        if line.text == "About" and lines[place + 1].text.startswith("Name"):
            return lines[:place] + lines[place + 2 :]
    return lines
