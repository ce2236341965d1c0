"""Writes a player's picks as the source of a plain policy.

The policy is a decision tree that tests the parts of the view in order. Neighbouring values share a
branch if no pick tells them apart, so a view that the chart lacks is played as its neighbours are.
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from longodds.engines.charting.cells import options_of
from longodds.engines.charting.preferences import Taken, preferences
from longodds.engines.charting.reading import (
    ValueForm,
    literal,
    name_of,
    naming,
    take_apart,
    tests_among,
)
from longodds.engines.charting.wording import ChartWording, in_order
from longodds.results.strategy import ChartEntry

Lines = tuple[str, ...]
_LONGEST_CHAIN = 3  # A longer order of preference is written as a loop.


class _Row(NamedTuple):
    """This is a pick, with the parts of its view that the tree has yet to test."""

    parts: tuple[Hashable, ...]
    taken: Taken[Hashable]


def policy_source(entries: Sequence[ChartEntry], wording: ChartWording) -> str:
    """Returns the source of a function named `policy` that makes the pick of every entry."""
    return "\n".join(_Writer(entries, wording).lines()) + "\n"


class _Writer:
    def __init__(self, entries: Sequence[ChartEntry], wording: ChartWording) -> None:
        self._wording = wording
        menus = {tuple(options_of(entry)) for entry in entries}
        described = dict.fromkeys(one for entry in entries for one in options_of(entry))
        self._naming = naming(described, "option", wording) if described else "option"
        self._offered = "options" if self._naming == "option" else "names"
        names = {menu: tuple(name_of(one, wording) for one in menu) for menu in menus}
        self._always = set[Hashable].intersection(*map(set, names.values())) if menus else set()
        self._rows = []
        for entry in entries:
            menu = names[tuple(options_of(entry))]
            self._rows.append(_Row((entry.view,), Taken(menu, menu[entry.pick], entry.weight)))

    def lines(self) -> Iterator[str]:
        yield "def policy(options, view):"
        if self._offered == "names":
            yield f"    names = [{self._naming} for option in options]"
        yield from _indented(self._tree(self._rows, ("view",)))

    def _tree(self, rows: list[_Row], reads: tuple[str, ...]) -> Lines:
        """Returns statements that return each row's pick. `reads` give the rows' parts."""
        if not reads or _agree(rows):
            return self._leaf(rows)
        by_form: dict[ValueForm, list[_Row]] = defaultdict(list)
        for (value, *rest), taken in rows:
            form, parts = take_apart(value, self._wording)
            by_form[form].append(_Row((*parts, *rest), taken))
        forms = sorted(by_form, key=lambda form: (form.length or 0, form.test))
        bodies = []
        for form in forms:
            inner = (*(part.format(reads[0]) for part in form.parts), *reads[1:])
            bodies.append((self._by_value if form.is_plain else self._tree)(by_form[form], inner))
        return _branches(list(zip(tests_among(forms, reads[0]), bodies, strict=True)))

    def _by_value(self, rows: list[_Row], reads: tuple[str, ...]) -> Lines:
        """Returns statements that first test a plain part of the view."""
        by_value: dict[Any, list[_Row]] = defaultdict(list)
        for (value, *rest), taken in rows:
            by_value[value].append(_Row(tuple(rest), taken))
        values = sorted(by_value, key=in_order)
        are_numbers = isinstance(values[0], int | float)
        groups: list[_Group] = []
        for value in values:
            candidates = groups[-1:] if are_numbers else groups
            if not any(group.takes(value, by_value[value]) for group in candidates):
                groups.append(_Group())
                groups[-1].takes(value, by_value[value])
        by_body: dict[Lines, list[list[Any]]] = {}
        body = None
        for group in groups:
            earlier, body = body, self._tree(group.rows, reads[1:])
            if body == earlier:
                by_body[body][-1] += group.values
            else:
                by_body.setdefault(body, []).append(group.values)
        # The branch with the most runs of values, or else the last, needs no test.
        usual = max(reversed(by_body), key=lambda body: len(by_body[body]))
        by_body[usual] = by_body.pop(usual)
        return _branches([(_test(reads[0], runs, values), body) for body, runs in by_body.items()])

    def _leaf(self, rows: list[_Row]) -> Lines:
        order, exceptions = preferences(_merged(rows))
        lines: list[str] = []
        for options, pick, _ in exceptions:
            test = f"if list({self._offered}) == [{', '.join(map(literal, options))}]:"
            lines += test, f"    return {self._option(literal(pick))}"
        if len(order) > _LONGEST_CHAIN:
            return (
                *lines,
                f"for wanted in [{', '.join(map(literal, order))}]:",
                f"    if wanted in {self._offered}:",
                f"        return {self._option('wanted')}",
                "return options[0]",
            )
        last = self._option(literal(order.pop())) if {*order[-1:]} & self._always else "options[0]"
        tests = (
            f"{self._option(one)} if {one} in {self._offered} else " for one in map(literal, order)
        )
        return *lines, f"return {''.join(tests)}{last}"

    def _option(self, name: str) -> str:
        return name if self._offered == "options" else f"options[names.index({name})]"


class _Group:
    """A `_Group` holds values of one part of the view that can share a branch."""

    def __init__(self) -> None:
        self.values: list[Any] = []
        self.rows: list[_Row] = []
        self._by_rest: dict[Hashable, list[_Row]] = {}

    def takes(self, value: Hashable, rows: list[_Row]) -> bool:
        """Adds a value and its rows, unless they pick otherwise. Returns whether it did.

        Two words share a branch only if they have some other parts of the view in common.
        """
        by_rest: dict[Hashable, list[_Row]] = defaultdict(list)
        for row in rows:
            by_rest[row.parts].append(row)
        joined = {rest: self._by_rest.get(rest, []) + new for rest, new in by_rest.items()}
        shared = [both for rest, both in joined.items() if rest in self._by_rest]
        is_apart = isinstance(value, str) and self.values and not shared
        if is_apart or not all(map(_agree, shared)):
            return False
        self._by_rest |= {
            rest: [_Row(both[0].parts, one) for one in _merged(both)]
            for rest, both in joined.items()
        }
        self.values.append(value)
        self.rows += rows
        return True


def _merged(rows: list[_Row]) -> list[Taken[Hashable]]:
    """Returns each different pick from each set of options once, with all its weight."""
    weights: dict[tuple[tuple[Hashable, ...], Hashable], float] = defaultdict(float)
    for _, (options, pick, weight) in rows:
        weights[options, pick] += weight
    return [Taken(*key, weight) for key, weight in weights.items()]


def _agree(rows: list[_Row]) -> bool:
    """Returns whether one order of preference makes all these picks."""
    picks = _merged(rows)
    return len(picks) < 2 or not preferences(picks)[1]


def _test(read: str, runs: list[list[Any]], values: list[Any]) -> str:
    """Returns a test that holds for these runs of the sorted values, and for no other value."""
    if isinstance(values[0], bool) and len(runs[0]) == 1:
        return read if runs[0][0] else f"not {read}"
    are_numbers = isinstance(values[0], int | float)
    tests, singles = [], []
    for run in runs:
        low, high = literal(run[0]), literal(run[-1])
        if not are_numbers or (
            len(run) == 1 and (run[0] not in (values[0], values[-1]) or runs[1:])
        ):
            singles += run
        elif run[0] == values[0]:
            tests.append(f"{read} <= {high}")
        elif run[-1] == values[-1]:
            tests.append(f"{read} >= {low}")
        else:
            tests.append(f"{low} <= {read} <= {high}")
    if singles:
        listed = f"in {literal(tuple(singles))}" if singles[1:] else f"== {literal(singles[0])}"
        tests.insert(0, f"{read} {listed}")
    return " or ".join(tests)


def _branches(branches: list[tuple[str, Lines]]) -> Lines:
    """Returns a statement for each test and its body. The last body needs no test."""
    tested = ((f"if {test}:", *_indented(body)) for test, body in branches[:-1])
    return *(line for lines in tested for line in lines), *branches[-1][1]


def _indented(lines: Lines) -> Iterator[str]:
    return (f"    {line}" for line in lines)
