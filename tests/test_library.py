"""Every entry of the registry gives what CPython gives, compiled and counted."""

import inspect
from itertools import groupby
from pathlib import Path

import pytest
from helpers import assert_counted_equals_cpython, assert_native_equals_cpython, define, setup_of

from longodds.compiler.library import registry

HEAD = """
import bisect, contextlib, copy, dataclasses, enum, functools, heapq, itertools, logging, math
import operator, statistics
from collections import Counter, OrderedDict, defaultdict, deque
from fractions import Fraction
from types import SimpleNamespace

class Colour(enum.Enum):
    BLACK, RED = 0, 1

@dataclasses.dataclass
class Score:
    points: int
    bonus: int = 0

def checksum(total, text):
    for letter in text:
        total = (total * 131 + ord(letter)) % 1_000_000_007
    return total
"""
FRESH = {
    "hand": "[a, b, c]",
    "ranks": "[a.rank, b.rank, c.rank]",
    "n": "a.rank",
    "word": "b.name",
    "seen": "{a.rank, b.rank, c.rank}",
    "tally": "{a.rank: 1, b.rank: c.rank}",
    "counts": "Counter([a.rank, b.rank, c.rank])",
    "line": "deque([a.rank, b.rank, c.rank])",
}
AT_ONCE = 12


def batches():
    for home, group in groupby(sorted(registry.ENTRIES), lambda entry: entry.home):
        entries = list(group)
        for start in range(0, len(entries), AT_ONCE):
            batch = entries[start : start + AT_ONCE]
            yield pytest.param(batch, id=f"{home}.{batch[0].name}")


def rule_for(entries):
    lines = [HEAD]
    for number, entry in enumerate(entries):
        lines.append(f"def example{number}(a, b, c):")
        lines += [f"    {name} = {value}" for name, value in FRESH.items() if name in entry.example]
        lines.append(f"    return repr(({entry.example}))")
    texts = ", ".join(f"example{number}(a, b, c)" for number in range(len(entries)))
    lines.append("def rule(deck):\n    a, b, c = deck.draw(), deck.draw(), deck.draw()")
    lines.append(f"    return functools.reduce(checksum, [{texts}], 0)")
    return define("\n".join(lines))


@pytest.mark.parametrize("entries", list(batches()))
def test_examples(entries):
    setup = setup_of(rule_for(entries), ranks=3, suits=2)
    assert_native_equals_cpython(setup, deals=200)
    assert_counted_equals_cpython(setup)


def test_every_public_method_has_an_example():
    listed = {(entry.home, entry.name) for entry in registry.ENTRIES}
    inherited = {name for _, name in listed}
    missing = [
        (real.__name__, name)
        for real, stand_in in registry.CLASSES.items()
        if not real.__module__.startswith("longodds")
        for name, member in registry.own_members(stand_in).items()
        if inspect.isfunction(member) and not name.startswith("_") and name not in inherited
    ]
    assert missing == []


def docs_table():
    rows = ["| Where | What compiles |", "|---|---|"]
    for home, entries in groupby(sorted(registry.ENTRIES), lambda entry: entry.home):
        rows.append(f"| `{home}` | {', '.join(f'`{entry.name}`' for entry in entries)} |")
    return "\n".join(rows)


def test_the_docs_table_is_the_registry():
    page = Path(__file__).parents[1] / "docs/compiling.md"
    assert docs_table() in page.read_text(encoding="utf-8"), f"paste this in:\n{docs_table()}"
