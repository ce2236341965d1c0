"""Attributes of cards, such as `card.cost`: from a dict, or from a table's further columns."""

import keyword
import re
from collections.abc import Iterable, Mapping, Sequence

from longodds.errors import BadInput
from longodds.inputs import whole
from longodds.model.cards import OWN_ATTRIBUTES, Attributes
from longodds.model.deck_list.entries import ERROR_CELL, Entry
from longodds.reporting import notice

_WHOLE = re.compile(r"[-+]?(?:0|[1-9]\d{0,17})")
_DECIMAL = re.compile(r"[-+]?(?:0|[1-9]\d{0,17})?\.\d+")
_YES_NO = {"true": True, "yes": True, "false": False, "no": False}


def described_entry(name: str, details: object) -> Entry:
    """From 12, or from {"count": 12, "cost": 4}."""
    if not isinstance(details, Mapping):
        return Entry(name, whole(details, f"the count of {name}"))
    attributes = dict(details)
    if "count" not in attributes:
        raise BadInput(f'{name!r} has no count; write it like {{"count": 12, "cost": 4}}')
    count = whole(attributes.pop("count"), f"the count of {name}")
    for key in attributes:
        if key in OWN_ATTRIBUTES:
            raise BadInput(f"{name} cannot be given a {key}: every card has one. Use another word")
        if not isinstance(key, str) or key.startswith("_"):
            raise BadInput(f"{name} has the attribute {key!r}; use a word such as cost")
    return Entry(name, count, attributes=attributes)


def add_columns(
    entries: Sequence[Entry],
    rows: Sequence[Sequence[str]],
    columns: Mapping[int, str],
    commas: bool,
) -> None:
    """Give each entry the cells of its row. With `commas`, 1,5 is a number."""
    taken: set[str] = set()
    for place, heading in columns.items():
        key = "_".join(re.findall(r"[^\W_]+", heading))
        if key in OWN_ATTRIBUTES:
            notice(f"skipped the column {heading!r}, since every card has a {key} of its own")
        elif key and key not in taken:
            taken.add(key)
            values = _read_column([row[place] for row in rows], commas)
            for entry, value in zip(entries, values, strict=True):
                entry.attributes[key + "_" * keyword.iskeyword(key)] = value


def _read_column(cells: list[str], commas: bool) -> list[object]:
    """A cell that is a number is read as one. A blank is "" among texts, and otherwise None."""
    filled = [cell for cell in cells if cell]
    if filled and all(cell.lower() in _YES_NO for cell in filled):
        return [_YES_NO.get(cell.lower()) for cell in cells]
    values = [_read_cell(cell, commas) for cell in cells]
    has_numbers = any(isinstance(value, int | float) for value in values)
    return [None if value == "" and has_numbers else value for value in values]


def _read_cell(cell: str, commas: bool) -> object:
    if ERROR_CELL.fullmatch(cell):
        notice(f"a cell of the deck list holds the error {cell}, which is read as text")
    number = cell.replace(",", ".") if commas else cell
    if _WHOLE.fullmatch(number):
        return int(number)
    return float(number) if _DECIMAL.fullmatch(number) else cell


def gather_attributes(entries: Iterable[Entry]) -> dict[str, Attributes]:
    """By name. Where two rows of one name disagree, as two printings do, the card has neither."""
    found: dict[str, dict[str, object]] = {}
    for entry in entries:
        earlier = found.setdefault(entry.name, entry.attributes)
        found[entry.name] = {
            key: value for key, value in earlier.items() if entry.attributes.get(key) == value
        }
    return {name: attributes for name, attributes in found.items() if attributes}
