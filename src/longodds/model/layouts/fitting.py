"""From a position to the order of cards that deals it, or a refusal that says why none does."""

from dataclasses import replace

from longodds.errors import BadInput
from longodds.model.cards import Card, Pack
from longodds.model.layouts.layout import Layout
from longodds.model.layouts.matching import Matcher, require_whole_deck
from longodds.model.layouts.position import Pile, Position, Role
from longodds.model.layouts.shapes import columns_of, lengths, read_shape, row_lengths, shows_marks
from longodds.reporting import notice

_STARTING_PILES = (Role.WASTE, Role.FOUNDATIONS)
_FRESH_ONLY = "Only a fresh deal can be read, not a game in progress"


def is_plain_list(position: Position) -> bool:
    """Whether the cards have neither labels nor a shape: they are one line, or one to a line."""
    if position.labels.keys() == {Role.STOCK}:  # "Deck:" and then every card
        return not position.lines
    lines = position.lines
    return not position.labels and (len(lines) == 1 or all(len(line) == 1 for line in lines))


def as_list(position: Position, matcher: Matcher, game: str) -> list[Card]:
    """The cards in reading order, for a plain list or a game that has no layout."""
    lists = [*position.piles.values(), *position.lines]
    for role, label in position.labels.items():
        heads_all = len(position.labels) == 1 and role in (Role.STOCK, Role.ACCORDION)
        if not heads_all or not _heads_its_lines(position):
            raise BadInput(
                f"{game} has no layout, so the label {label!r} means nothing to it. "
                "List the cards alone, first drawn first"
            )
    if shows_marks(lists):
        raise BadInput(
            "some cards are in brackets, as if face down, but a list of cards has no columns. "
            "Take the brackets off, or give a layout with a column to a line"
        )
    if len(lists) > 1 and any(len(line) > 1 for line in lists):
        notice(
            f"read lines of {lengths([*map(len, lists)])} cards as one list, first drawn first, "
            f"since {game} has no layout of columns"
        )
    return matcher.cards([card for line in lists for card in line])


def _heads_its_lines(position: Position) -> bool:
    """Whether any lines after the one label are the rest of its list, and no tableau."""
    (first,) = position.piles.values()
    return all(len(line) == len(first) for line in position.lines[:-1]) and all(
        len(line) <= len(first) for line in position.lines[-1:]
    )


def as_deal(position: Position, matcher: Matcher, layout: Layout, pack: Pack) -> list[Card]:
    """The order of the whole deck that deals this position."""
    starters = _starters(position, layout)
    columns, rest = _tableau(position, layout, starters)
    if not columns:
        order = matcher.cards(rest)
    else:
        _check_marks(columns, layout)
        order = layout.gather([matcher.cards(column) for column in columns])
        order += matcher.cards(starters + rest)
    order = with_fixed_starter(order, layout)
    require_whole_deck(order, pack)
    return order


def with_fixed_starter(order: list[Card], layout: Layout) -> list[Card]:
    """A card that always starts the pile need not be typed."""
    if layout.fixed_starter is None or layout.fixed_starter in order:
        return order
    return order + [layout.fixed_starter] * layout.starters


def _starters(position: Position, layout: Layout) -> Pile:
    for role in (Role.CELLS, Role.RESERVE, Role.ACCORDION):
        if role in position.labels:
            raise BadInput(
                f"the label {position.labels[role]!r} is for another game's cards: "
                f"this one has no {role.value}"
            )
    starters = [card for role in _STARTING_PILES for card in position.piles.get(role, [])]
    if starters and len(starters) != layout.starters:
        raise BadInput(
            f"the waste and foundations hold {' '.join(card.text for card in starters)}, but a "
            f"fresh deal has {layout.starters or 'no'} card there. {_FRESH_ONLY}"
        )
    fixed = layout.fixed_starter
    for card in starters:
        if fixed and (card.rank, card.suit) != (fixed.rank, fixed.suit):
            raise BadInput(f"the first card played is {fixed}, not {card.text}. {_FRESH_ONLY}")
    return starters


def _tableau(position: Position, layout: Layout, starters: Pile) -> tuple[list[Pile], Pile]:
    """The columns from left to right, and the cards that are left for the stock."""
    stock = position.piles.get(Role.STOCK, [])
    if position.columns or position.rows:
        if position.lines or (position.columns and position.rows):
            raise BadInput(
                "label every line of cards in the same way: columns or rows, and then the stock"
            )
        return _labelled_columns(position, layout), stock
    if not position.lines:
        raise BadInput('the cards have no tableau: give its columns, or in JSON a "tableau"')
    lines = position.lines
    if fixed := layout.fixed_starter:  # it needs no label on a line of its own
        lines = [
            line for line in lines if [(c.rank, c.suit) for c in line] != [(fixed.rank, fixed.suit)]
        ]
    reading = read_shape(lines or position.lines, layout, bool(stock), position.may_be_mirrored)
    if not reading.columns and (position.labels or shows_marks(lines)):
        raise BadInput(
            f"the lines hold {lengths([*map(len, lines)])} cards, but a fresh deal has columns of "
            f"{lengths(layout.heights)}. {_FRESH_ONLY}"
        )
    if not reading.columns:
        notice(f"read the lines as {reading.words}")
        return [], reading.rest
    from_pysol = position.may_be_mirrored or Role.FOUNDATIONS in position.labels
    if not (from_pysol and reading.words.startswith("columns")):
        notice(f"read the lines as {reading.words}")
    columns = replace(position, columns=reading.columns, may_be_mirrored=True)
    return _labelled_columns(columns, layout), stock + reading.rest


def _labelled_columns(position: Position, layout: Layout) -> list[Pile]:
    if position.rows:
        if columns := columns_of(position.rows, layout.heights):
            return columns
        what, piles, wanted = "rows", position.rows, row_lengths(layout.heights)
    else:
        heights = [*map(len, position.columns)]
        if heights == layout.heights:
            return position.columns
        if heights == layout.heights[::-1] and position.may_be_mirrored:
            notice("the columns are given from right to left, so column 1 is the last of them")
            return position.columns[::-1]
        what, piles, wanted = "columns", position.columns, layout.heights
    raise BadInput(
        f"the {what} hold {lengths([*map(len, piles)])} cards, but a fresh deal has "
        f"{lengths(wanted)}. {_FRESH_ONLY}, and the game's options set its size"
    )


def _check_marks(columns: list[Pile], layout: Layout) -> None:
    if not shows_marks(columns):
        return
    for number, column in enumerate(columns, 1):
        wanted = [layout.hides_buried] * (len(column) - 1) + [False]
        if [card.face_down for card in column] != wanted:
            fresh = "only its last card face up" if layout.hides_buried else "no such marks"
            raise BadInput(
                f"column {number} marks the wrong cards as face down: in a fresh deal a column "
                f"has {fresh}. {_FRESH_ONLY}"
            )
