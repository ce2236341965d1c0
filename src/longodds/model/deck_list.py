"""Reading a deck of named cards: "4 Bolt, 20 Land", or a list pasted from a deck builder."""

import csv
import re
from collections.abc import Mapping

from longodds.errors import BadInput
from longodds.inputs import whole
from longodds.model.cards import Pack
from longodds.reporting import notice

_COUNT_FIRST = re.compile(r"(-?\d+)(?:\s*[x×])?\s+(\S.*)", re.IGNORECASE)
_COUNT_LAST = re.compile(r"(\S.*?)(?:\s+[x×]\s*|\s*[:=]\s*)(-?\d+)", re.IGNORECASE)
_NEXT_ENTRY = re.compile(r"[,;]\s*(?=-?\d+\s*[x×]?\s+\S)|;|(?<=\d),", re.IGNORECASE)
_PRINTING = re.compile(r"\s+[(\[][A-Z0-9]{2,6}[)\]](?:\s+\S*\d\S*)?(?:\s+\*\w\*)?$")
_SECTION = re.compile(
    r"(?:deck|main ?deck|mainboard|pok[eé]mon|trainers?|energy|total cards|"
    r"creatures|spells|lands)(?::\s*\d*|\s*\(\d+\))?",
    re.IGNORECASE,
)
_COMMENTS = ("#", "//", "SB:", "```", "sep=")
_HEADINGS = (("name", "card", "card name"), ("count", "copies", "quantity", "qty", "amount"))
_SIDEBOARD = re.compile(r"\W*(?:sideboard|maybeboard)\W*\d*\W*", re.IGNORECASE)


def read_deck_list(deck: str | Mapping[str, int], packs: int = 1) -> Pack:
    entries = _entries(deck) if isinstance(deck, str) else list(deck.items())
    counts: dict[str, int] = {}
    spellings: dict[str, str] = {}
    for name, count in entries:
        if not str(name):
            raise BadInput(f"the deck list has a count, {count}, with no name")
        name = spellings.setdefault(str(name).casefold(), str(name))
        counts[name] = counts.get(name, 0) + whole(count, f"the count of {name}")
    if not any(counts.values()):
        raise BadInput('the deck list holds no cards; write it like "4 Bolt, 20 Land, 36 Other"')
    return Pack.named({name: count for name, count in counts.items() if count}, packs)


def _entries(text: str) -> list[tuple[str, object]]:
    lines = [
        " ".join(line.replace("\t", ";").split()) for line in text.lstrip("\ufeff").splitlines()
    ]
    lines = [line for line in lines if line.strip(",; ") and not line.startswith(_COMMENTS)]
    for place, line in enumerate(lines):
        if table := _table(line, lines[place + 1 :]):
            return table
    # "Energy: 12" heads a section only in a list whose cards are written count first.
    sections = any(_COUNT_FIRST.fullmatch(line) for line in lines)
    entries: list[tuple[str, object]] = []
    for line in lines:
        if _SIDEBOARD.fullmatch(line):
            notice("left out the sideboard")
            break
        if sections and _SECTION.fullmatch(line):
            continue
        pieces = [piece.strip(", ") for piece in _NEXT_ENTRY.split(line) if piece.strip(", ")]
        row = _spreadsheet_row(line)
        read: list[tuple[str, int] | None] = [row] if row else [*map(_entry, pieces)]
        if not entries and len(lines) > 1 and not any(read) and not re.search("[,;].*[^,;]", line):
            notice(f"skipped the line {line!r}, which has no count, as a title")
        elif None in read:
            raise BadInput(f'{pieces[read.index(None)]!r} has no count; write it like "4 Bolt"')
        else:
            entries += filter(None, read)
    return entries


def _table(heading: str, lines: list[str]) -> list[tuple[str, object]]:
    """The entries of a spreadsheet, if `heading` names its columns."""
    for separator in ";,":
        names = [cell.lower() for cell in _cells(heading, separator)]
        columns = [[at for at, name in enumerate(names) if name in words] for words in _HEADINGS]
        if all(columns):
            rows = ([*_cells(line, separator), *[""] * len(names)] for line in lines)
            return [(row[columns[0][0]], row[columns[1][0]]) for row in rows]
    return []


def _cells(line: str, separator: str) -> list[str]:
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]


def _entry(text: str) -> tuple[str, int] | None:
    if found := _COUNT_FIRST.fullmatch(text):
        return _PRINTING.sub("", found[2]), int(found[1])
    if found := _COUNT_LAST.fullmatch(text):
        return found[1], int(found[2])
    return None


def _spreadsheet_row(line: str) -> tuple[str, int] | None:
    for separator in ";,":
        cells = [cell for cell in _cells(line, separator) if cell]
        if len(cells) == 2 and cells[0].isdecimal() != cells[1].isdecimal():
            count, name = cells if cells[0].isdecimal() else reversed(cells)
            return name, int(count)
    return None
