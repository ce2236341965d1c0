"""Text as lines of cards, each with its label. Titles, comments and numbering are taken off."""

import csv
import re
from dataclasses import dataclass
from itertools import zip_longest

from longodds.errors import BadInput, nearest
from longodds.model.cards import Pack
from longodds.model.layouts.position import ROLES, Pile, Role, role_of
from longodds.model.layouts.words import is_title, read_words
from longodds.reporting import notice

_KNOWN = "|".join(sorted(ROLES, key=len, reverse=True))
_NUMBERED = "column|col|pile|fan|cascade|stack|row|deal|game|board"
_NUMBER = r"\s*#?(?P<number>\d{1,20})"
# Each finds a label at the start of a line. Only a known one can do without a colon.
_LABELS = [
    re.compile(rf"(?P<name>[^\W\d][^\d:,;]*?)(?:{_NUMBER})?\s*:(?![^\s:]+:)"),
    re.compile(rf"(?P<name>{_NUMBERED}){_NUMBER}\b\s*[-=.)]?", re.IGNORECASE),
    re.compile(rf"(?P<name>{_KNOWN})\b\s*(?:=(?!=)|-)?", re.IGNORECASE),
]
_LIST_NUMBER = re.compile(r"(?:card\s*)?(\d{1,5})[.):](?:\s+(?=\S)|(?=[^\W\d]\w))", re.IGNORECASE)
_DECORATION = re.compile(r"[-=_*~|:+ ]{3,}|[,;\s\"]*|```.*|sep=.|\[(START|END) BOARD\]")
_COMMENT = re.compile(r"^\s*#(?!#\s+(##|\w\w\w?$)|#$).*|\s#\s.*")  # ## is a card's back
_DELIMITER = r"[,;\t|]"
_BULLET = re.compile(r"[-*•]\s+")
_ARROWS = re.compile(r"==>([^<=>]*)<==")
# PySol writes H-0 for an empty foundation, and a dash for any empty place.
_EMPTY_PLACE = re.compile(r"\b[cdhs]-0\b|(?<![^\s,;])-(?![^\s,;])", re.IGNORECASE)
_MAY_BE_EMPTY = (Role.FOUNDATIONS, Role.CELLS, Role.WASTE, Role.RESERVE)


@dataclass(frozen=True)
class Line:
    cards: Pile
    role: Role | None = None
    label: str = ""
    number: int | None = None
    is_heading: bool = False  # a label with nothing after it, not even a dash


def read_lines(text: str, pack: Pack) -> list[Line]:
    written = content_lines(_ARROWS.sub(_between_arrows, text))
    while len(written) > 1 and not _headings(written[0]) and _is_title(written[0], pack):
        notice(f"skipped the title line {written.pop(0).strip()!r}")
    if written and _headings(written[0]):
        written = _under_headings(written)
    written = _without_marks([line.strip() for line in written])
    if len(written) == 1:
        written = _piles_in(written[0], pack)
    return [_read_line(line, pack, is_alone=len(written) == 1) for line in written]


def content_lines(text: str) -> list[str]:
    lines = (_COMMENT.sub("", line).rstrip() for line in text.splitlines())
    return [line for line in lines if not _DECORATION.fullmatch(line.lstrip())]


def _between_arrows(found: re.Match[str]) -> str:
    """A talon between ==> and <== becomes a line with that label."""
    before = found.string[: found.start()].rstrip()
    cards = " ".join(found[1].split())
    if re.search(r"(talon|stock):?$", before[-6:], re.IGNORECASE):
        return cards
    starts_line = not found.string[: found.start()].rpartition("\n")[2].strip()
    return f"Talon: {cards}" if starts_line else found[0]


def _without_marks(lines: list[str]) -> list[str]:
    """Take off the bullets or the numbers of a list."""
    if sum(bool(_BULLET.match(line)) for line in lines) > 1:
        lines = [line[1:].lstrip() if _BULLET.match(line) else line for line in lines]
    plain: list[str] = []
    last: int | None = None
    for line in lines:
        if found := _LIST_NUMBER.match(line):
            number = int(found[1])
            if number not in (0, 1) if last is None else number != last + 1:
                raise BadInput(f"the numbered lines of cards are out of order at {line!r}")
            last, line = number, line[found.end() :]
        plain.append(line)
    return plain


def _headings(line: str) -> list[str]:
    """The cells of a spreadsheet's first row, if each is a label."""
    cells = [cell.strip(' ":') for cell in re.split(_DELIMITER, line)]
    roles = [role_of(cell.rstrip("0123456789")) for cell in cells if cell]
    return cells if len(roles) > 1 and all(roles) else []


def _under_headings(lines: list[str]) -> list[str]:
    """Turn a spreadsheet that has a pile under each heading, so that each pile is a line."""
    rows = csv.reader(lines[1:], delimiter=re.findall(_DELIMITER, lines[0])[0])
    turned = []
    for heading, *cells in zip_longest(_headings(lines[0]), *rows, fillvalue=""):
        cards = " ".join(cells).strip()
        if heading:
            turned.append(f"{heading}: {cards}")
        elif cards:
            raise BadInput(f"the cards {cards} stand under no heading")
    return turned


def _split_label(line: str) -> tuple[re.Match[str] | None, str]:
    line = line.lstrip('"|,;* \t')
    for pattern in _LABELS:
        # In A:S the colon only joins a rank to its suit.
        if (found := pattern.match(line)) and not re.fullmatch(r"\w\w?:\w\w?", line.split()[0]):
            return found, line[found.end() :]
    return None, line


def _is_title(line: str, pack: Pack) -> bool:
    label, rest = _split_label(line)
    cards = read_words(_EMPTY_PLACE.sub("", rest), pack)
    if label is None:
        return is_title(read_words(line, pack))
    role = role_of(label["name"])
    if role and not is_title(cards):
        # Without a colon, "Black Hole 24" and "Accordion" name the game.
        names_game = label["name"].lower() in ("black hole", "accordion", "freecell")
        return names_game and ":" not in label[0] and not any(card.is_whole for card in cards)
    ranks = [card.rank for card in cards]
    has_bare_ranks = len(ranks) > 1 and all(rank and rank <= pack.ranks for rank in ranks)
    return not has_bare_ranks and not any(card.is_whole for card in cards)


def _piles_in(line: str, pack: Pack) -> list[str]:
    """A layout may be typed on one line, with bars or the like between its piles."""
    count = len(read_words(line, pack))
    for separator in (r"\|", "/", ";", r"(?<=\]),?\s*(?=\[)", ","):
        pieces = [piece.strip() for piece in re.split(separator, line) if piece.strip()]
        sizes = [len(read_words(piece, pack)) for piece in pieces]
        has_groups = any(len(read_words(_split_label(piece)[1], pack)) > 1 for piece in pieces)
        if len(pieces) > 1 and sum(sizes) == count and has_groups:
            return pieces
    return [line]


def _read_line(line: str, pack: Pack, is_alone: bool) -> Line:
    if line.startswith(":"):  # PySol's solvers start each column so
        return Line(read_words(line[1:], pack), Role.COLUMN, ":")
    found, rest = _split_label(line)
    if found is None:
        return Line(read_words(line, pack))
    label, name = found[0].strip(" :=-\t"), found["name"].strip(' *"')
    digits = found.groupdict().get("number")
    number = None if digits is None else int(digits)
    role = role_of(name)
    if role is None and is_alone:
        notice(f"took the label {label!r} for a title, and its cards for a list, first drawn first")
        role = Role.LIST
    if role is None:
        raise BadInput(
            f"the label {label!r} names no place for cards.{nearest(name, ROLES)} "
            "Labels are such as Column 1, Row 1, Stock, Waste and Foundations"
        )
    if role is Role.TABLEAU and number is not None:
        role = Role.COLUMN
    is_heading = not rest.strip(' \t,;"*')
    rest = _EMPTY_PLACE.sub("", rest) if role in _MAY_BE_EMPTY else rest
    return Line(read_words(rest.strip("*"), pack), role, label, number, is_heading)
