"""Writes the Python expressions by which a saved policy reads a view or an option.

They use no name of the rule's file, so the policy needs no import.
"""

import json
import keyword
from collections.abc import Hashable, Iterable, Sequence
from typing import NamedTuple

from longodds.engines.charting.wording import ChartWording, in_order, is_mapping
from longodds.model.cards import Card, NamedCard
from longodds.model.observations import Unordered, tagged


class ValueForm(NamedTuple):
    """A `ValueForm` is a sort of value. Its texts have `{0}` in place of the value's own
    expression.

    Attributes:
        test: This tells a value of the sort from those of others.
        parts: These read its parts. A plain number, text, truth value or None has just one.
        is_plain: Whether its part can be compared with a literal.
        length: Its length, if it is a sequence.
    """

    test: str
    parts: tuple[str, ...]
    is_plain: bool = False
    length: int | None = None


_NUMBER = ValueForm("isinstance({0}, (int, float))", ("{0}",), True)
_TEXT = ValueForm("isinstance({0}, str)", ("{0}",), True)
_NOTHING = ValueForm("{0} is None", ("{0}",), True)


def take_apart(value: Hashable, wording: ChartWording) -> tuple[ValueForm, Sequence[Hashable]]:
    """Returns the form of a described value, and the descriptions of its parts."""
    record = tagged(value)
    if record and record.kind in ("bool", "float"):
        return _NUMBER, [record.contents]
    if isinstance(value, Card):
        names = ("name",) if isinstance(value, NamedCard) else ("rank", "suit")
        parts = tuple(f"{{0}}.{name}" for name in names)
        return ValueForm('hasattr({0}, "suit")', parts), [getattr(value, name) for name in names]
    if not isinstance(value, tuple):
        return _NOTHING if value is None else _TEXT if isinstance(value, str) else _NUMBER, [value]
    named = wording.named_parts(value)
    if record:
        test = f"type({{0}}).__name__ == {_escaped(literal(record.kind))}"
        if named is not None or not isinstance(record.contents, str):
            return ValueForm(test, tuple(map(_attribute, named or ()))), [*(named or {}).values()]
        part = "str({0})" if record.kind == "Fraction" else "{0}.name"
        return ValueForm(test, (part,)), [record.contents]
    if named:
        keys = [_escaped(literal(key)) for key in named]
        test = f"isinstance({{0}}, dict) and sorted({{0}}) == [{', '.join(sorted(keys))}]"
        return ValueForm(test, tuple(f"{{0}}[{key}]" for key in keys)), [*named.values()]
    items, kinds, listed = value, "(list, tuple)", "{0}"
    if isinstance(value, Unordered):
        items, kinds = tuple(sorted(value, key=in_order)), "(set, frozenset, dict)"
        listed = "sorted({0}.items())" if is_mapping(value) else "sorted({0})"
    test = f"isinstance({{0}}, {kinds}) and len({{0}}) == {len(items)}"
    parts = tuple(f"{listed}[{place}]" for place in range(len(items)))
    return ValueForm(test, parts, length=len(items)), items


def tests_among(forms: Sequence[ValueForm], expression: str) -> list[str]:
    """Returns for each form the test that tells it from the others."""
    lengths = {form.length for form in forms}
    if None not in lengths and len(lengths) == len(forms):
        return [f"len({expression}) == {form.length}" for form in forms]
    return [form.test.format(expression) for form in forms]


def name_of(value: Hashable, wording: ChartWording) -> Hashable:
    """Returns a plain value, or a tuple of them, that stands for a described option."""
    if isinstance(value, Card):
        return value.name
    form, parts = take_apart(value, wording)
    names = parts if form.is_plain else [name_of(part, wording) for part in parts]
    return names[0] if len(names) == 1 and form.length is None else tuple(names)


def naming(values: Iterable[Hashable], expression: str, wording: ChartWording) -> str:
    """Returns an expression that gives `name_of` for whichever of the values it is applied to."""
    by_form: dict[ValueForm, list[Sequence[Hashable]]] = {}
    for value in dict.fromkeys(values):
        form, parts = take_apart(value, wording)
        if isinstance(value, Card):
            form, parts = form._replace(parts=("{0}.name",)), [value.name]
        by_form.setdefault(form, []).append(parts)
    forms, ways = [*by_form], []
    for form, rows in by_form.items():
        reads = [part.format(expression) for part in form.parts]
        names = reads
        if not form.is_plain:
            columns = zip(zip(*rows, strict=True), reads, strict=True)
            names = [naming(column, read, wording) for column, read in columns]
        if form.length is not None and names == reads and "sorted" not in "".join(reads):
            ways.append(f"tuple({expression})")
        elif len(names) == 1 and form.length is None:
            ways.append(names[0])
        else:
            ways.append(f"({', '.join(names)}{',' * (len(names) == 1)})")
    tests = zip(ways, tests_among(forms, expression), strict=True)
    branches = [f"{way} if {test} else " for way, test in tests if way != ways[-1]]
    return f"({''.join(branches)}{ways[-1]})" if branches else ways[-1]


def literal(value: Hashable) -> str:
    """Returns the source of a plain value, or of a tuple of them."""
    if isinstance(value, tuple):
        return f"({', '.join(map(literal, value))}{',' * (len(value) == 1)})"
    if isinstance(value, str) and value.isprintable():
        return json.dumps(value, ensure_ascii=False)
    return f'float("{value}")' if value in (float("inf"), float("-inf")) else repr(value)


def _attribute(name: str) -> str:
    if name.isidentifier() and not keyword.iskeyword(name):
        return f"{{0}}.{name}"
    return f"getattr({{0}}, {_escaped(literal(name))})"


def _escaped(text: str) -> str:
    return text.replace("{", "{{").replace("}", "}}")
