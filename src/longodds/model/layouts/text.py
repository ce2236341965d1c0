"""Positions from lines of text: typed cards, labelled piles and PySol's boards."""

from longodds.errors import BadInput
from longodds.model.cards import Pack
from longodds.model.layouts.lines import Line, content_lines, read_lines
from longodds.model.layouts.position import Pile, Position, Role
from longodds.model.layouts.words import read_names

_TABLEAU = (Role.TABLEAU, Role.COLUMN, Role.ROW)


def read_text_positions(text: str, pack: Pack) -> list[Position]:
    if pack.names:  # a name may look like anything, so nothing is taken for a label
        return [Position(lines=[read_names(line, pack) for line in content_lines(text)])]
    deals: list[list[Line]] = [[]]
    for line in read_lines(text, pack):
        starts_deal = line.role is Role.LIST and line.number is not None
        if starts_deal and any(earlier.cards for earlier in deals[-1]):
            deals.append([])
        deals[-1].append(line)
    return [_position(lines) for lines in deals]


def _position(lines: list[Line]) -> Position:
    position = Position()
    roles = {line.role for line in lines}
    # On PySol's boards, the lines that follow a label are the columns, and not more of its pile.
    runs_on = not roles.isdisjoint(_TABLEAU)
    last: Line | None = None
    open_pile: Pile | None = None  # which a line with no label would add to
    for line in lines:
        if line.role is None and last and open_pile is not None:
            if runs_on or position.lines or _awaits(last, open_pile, line):
                open_pile += line.cards
                continue
        if line.role in (None, Role.LIST, Role.TABLEAU):
            position.lines += [line.cards] if line.cards else []
            open_pile = None
        elif line.role in (Role.COLUMN, Role.ROW):
            open_pile = line.cards if line.is_heading else None
        elif line.number is not None and line.role in (Role.FOUNDATIONS, Role.CELLS):
            position.labels.setdefault(line.role, line.label)
            open_pile = position.piles.setdefault(line.role, [])
            open_pile += line.cards
        elif line.role:
            position.add_pile(line.role, line.label, line.cards)
            open_pile = line.cards
        if line.role in _TABLEAU:
            position.labels.setdefault(line.role, line.label)
        last = line if line.role else last
    position.columns = _in_order([line for line in lines if line.role is Role.COLUMN])
    position.rows = _in_order([line for line in lines if line.role is Role.ROW])
    from_pysol = position.labels.get(Role.STOCK, "").lower() == "talon"
    position.may_be_mirrored = bool(position.columns) or from_pysol
    return position


def _awaits(label: Line, pile: Pile, line: Line) -> bool:
    """Whether this line holds the cards of a label that stands alone above it."""
    if not label.is_heading or pile:
        return False
    # PySol writes a bare "Talon:" for an empty one, just above a first column of one card.
    return len(line.cards) > 1 if label.role is Role.STOCK else len(line.cards) == 1


def _in_order(lines: list[Line]) -> list[Pile]:
    """Columns or rows, put in the order of their numbers if they have any."""
    numbers = [line.number for line in lines if line.number is not None]
    if not numbers:
        return [line.cards for line in lines]
    first = min(*numbers, 1)
    if sorted(numbers) != list(range(first, first + len(lines))):
        labels = ", ".join(line.label for line in lines)
        raise BadInput(f"columns and rows of cards are numbered 1, 2, 3 and so on, not {labels}")
    return [line.cards for line in sorted(lines, key=lambda line: line.number or 0)]
