"""The lines of a list in plain text."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from longodds.model.deck_list.counts import (
    MAX_ENTRY,
    count_first,
    counted,
    pieces_of,
    spreadsheet_row,
)
from longodds.model.deck_list.entries import ERROR_CELL, refusal

_COMMENTS = ("#", "//", "**")
_BULLET = re.compile(r"^[-*•] (?=\d+x? )")
_OPEN_CELL = re.compile(r'(?:^|[,;\t])"[^"]*$')
_CLOSED_CELL = re.compile(r'[^"]*"(?:[,;\t]|$)')
_MOST_LINES_IN_CELL = 10
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b"))


@dataclass(frozen=True)
class Line:
    number: int
    text: str
    after_blank: bool

    @property
    def is_comment(self) -> bool:
        return self.text.startswith(_COMMENTS)

    @cached_property
    def has_count(self) -> bool:
        if self.is_comment:
            return False
        return bool(spreadsheet_row(self.text) or any(map(counted, pieces_of(self.text))))

    @cached_property
    def leading_count(self) -> int | None:
        found = count_first(self.text)
        return int(found.number.replace(",", "")) if found else None


def read_lines(text: str) -> list[Line]:
    """The lines that hold something, with single spaces, and a semicolon for each tab."""
    lines = []
    after_blank = False
    for number, raw in _numbered(text.translate(_INVISIBLE)):
        if not raw.strip():
            after_blank = True
            continue
        tidy = " ".join(raw.strip().replace("\t", ";").split())
        if not tidy.strip(",; ") or tidy.startswith(("```", "sep=")):
            continue
        line = Line(number, _BULLET.sub("", tidy), after_blank)
        _check(line)
        lines.append(line)
        after_blank = False
    return lines


def _numbered(text: str) -> Iterator[tuple[int, str]]:
    """A quoted cell may hold a new line, which then does not end its row."""
    raws = text.splitlines()
    place = 0
    while place < len(raws):
        end = place + 1
        if _OPEN_CELL.search(raws[place]) and raws[place].count('"') % 2:
            ahead = range(end, min(end + _MOST_LINES_IN_CELL, len(raws)))
            closing = next((at for at in ahead if '"' in raws[at]), None)
            if closing is not None and _CLOSED_CELL.match(raws[closing]):
                end = closing + 1
        yield place + 1, " ".join(raws[place:end])
        place = end


def _check(line: Line) -> None:
    for cell in re.split("[,;]", line.text):
        error = ERROR_CELL.match(cell.strip(' "'))
        if error and error[0] != line.text:
            raise refusal(line.number, f"it holds the error {error[0]}; mend that cell")
    if not line.is_comment and any(len(piece) > MAX_ENTRY for piece in pieces_of(line.text)):
        raise refusal(line.number, f"an entry is past the limit of {MAX_ENTRY:,} characters")
