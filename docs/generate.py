"""Writes the parts of the reference that come from the source: python docs/generate.py

They are the page of Python functions, from their docstrings, the table of flags, from the command
line's help, and the table of what compiles, from the compiler's library.
"""

import inspect
import re
import textwrap
from collections import Counter
from itertools import groupby
from pathlib import Path

import longodds
from longodds.compiler.library import registry
from longodds.ui.cli.flags import FLAGS
from longodds.ui.commands import NAMES as COMMAND_NAMES
from longodds.ui.commands import function_of

REFERENCE = Path(__file__).parent / "reference"
WIDTH = 100
SHARED_BY = 4  # An argument that this many functions describe alike is described only once.
COLUMNS = {
    "Args": ("Argument", "Meaning"),
    "Attributes": ("Attribute", "Meaning"),
    "Raises": ("It raises", "When"),
}
TABLE_START = "<!-- The table below is written by docs/generate.py. -->\n"
TABLE_END = "<!-- End of the written table. -->\n"
INTRODUCTION = """\
# Python functions

<!-- This page is written by docs/generate.py. To change it, edit the docstrings and run that. -->

This page lists everything that `import longodds` gives you. Each [command](commands.md) is a
function with the same name, and each flag is an argument, so `--max-steps 500` becomes
`max_steps=500`. [Results](results.md) describes what the functions return, and [Rules](rules.md)
describes the deck, the cards and the player that a rule is given.
"""
SHARED = """\
## Shared arguments

These arguments mean the same thing in several functions. Where a function gives one of them a
meaning of its own, that is in the function's own table.
"""


def pages():
    """Returns the text that each generated page should have, by its path."""
    tables = {REFERENCE / "commands.md": flags_table(), REFERENCE / "compiling.md": library_table()}
    return {REFERENCE / "python.md": python_page()} | {
        page: with_table(page, table) for page, table in tables.items()
    }


def with_table(page, table):
    """Returns the text of a page, with this table in place of its written one."""
    before, _, rest = page.read_text(encoding="utf-8").partition(TABLE_START)
    return f"{before}{TABLE_START}\n{table}\n\n{TABLE_END}{rest.partition(TABLE_END)[2]}"


def library_table():
    """Returns a row for each module or class that the compiler's library has members of."""
    rows = ["| Where | What compiles |", "|---|---|"]
    ordered = sorted(registry.ENTRIES, key=lambda entry: (entry.since, entry))
    for since, newer in groupby(ordered, lambda entry: entry.since):
        if since:
            names = (f"`{entry.home}.{entry.name}`".replace("builtins.", "") for entry in newer)
            rows.append(f"| From Python 3.{since} | {', '.join(names)} |")
            continue
        for home, entries in groupby(newer, lambda entry: entry.home):
            rows.append(f"| `{home}` | {', '.join(f'`{entry.name}`' for entry in entries)} |")
    return "\n".join(rows)


def flags_table():
    """Returns a row for each flag, with its help and the commands that take it."""
    rows = []
    for name, (placeholder, text) in sorted(FLAGS.items()):
        commands = [
            command
            for command, function in zip(
                COMMAND_NAMES, map(function_of, COMMAND_NAMES), strict=True
            )
            if name in inspect.signature(function).parameters
            if (command, name) != ("flip", "cards")  # There it is an argument, and not a flag.
        ]
        flag = f"`--{name.replace('_', '-')}`" + f" {placeholder}" * bool(placeholder)
        rows.append((flag, text.replace("%%", "%"), ", ".join(commands)))
    return table(("Flag", "Meaning", "Commands"), rows)


def python_page():
    """Returns a section for each public function, with the commands first, and then the classes."""
    things = {name: getattr(longodds, name) for name in [*COMMAND_NAMES, *longodds.__all__]}
    classes = {name: thing for name, thing in things.items() if inspect.isclass(thing)}
    functions = {name: thing for name, thing in things.items() if name not in classes}
    uses = Counter(row for one in functions.values() for row in entries(sections(one).get("Args")))
    shared = [row for row, count in uses.items() if count >= SHARED_BY]
    parts = [INTRODUCTION.strip(), wrap(" · ".join(f"[`{name}`](#{name})" for name in functions))]
    parts += [SHARED.strip(), table(COLUMNS["Args"], shared)]
    for name, function in functions.items():
        parts += [f"## {name}", signature(name, function), *describe(function, shared)]
    parts.append("## Classes")
    for name, cls in classes.items():
        parts += [f"### {name}", *describe(cls, ())]
    return "\n\n".join(parts) + "\n"


def signature(name, function):
    """Returns a block with the function's parameters and defaults, but no annotations."""
    parameters = inspect.signature(function).parameters.values()
    bare = inspect.Signature([one.replace(annotation=one.empty) for one in parameters])
    lines = textwrap.fill(f"longodds.{name}{bare}", WIDTH, subsequent_indent="    ")
    return f"```text\n{lines}\n```"


def sections(thing):
    """Returns the sections of a Google-style docstring by heading. The opening text is under ""."""
    opening, *rest = re.split(r"^(\w+):\n", inspect.getdoc(thing), flags=re.MULTILINE)
    bodies = (textwrap.dedent(body).strip() for body in (opening, *rest[1::2]))
    return dict(zip(("", *rest[::2]), bodies, strict=True))


def entries(body):
    """Returns the name and the description of each entry in a section such as Args."""
    pairs = (entry.split(":", 1) for entry in re.split(r"\n(?=\S)", body or "") if entry)
    return [(f"`{name}`", " ".join(text.split())) for name, text in pairs]


def describe(thing, shared):
    """Returns a docstring as paragraphs and tables, in which the `shared` rows are only named."""
    parts = []
    for heading, body in sections(thing).items():
        if heading not in COLUMNS:
            parts += map(wrap, (f"**{heading}:** {body}" if heading else body).split("\n\n"))
            continue
        if own := [row for row in entries(body) if row not in shared]:
            parts.append(table(COLUMNS[heading], own))
        if names := ", ".join(row[0] for row in entries(body) if row in shared):
            parts.append(wrap(f"It takes these [shared arguments](#shared-arguments): {names}."))
    return parts


def table(headings, rows):
    """Returns a table in Markdown."""
    lines = [" | ".join(cell.replace("|", r"\|") for cell in row) for row in (headings, *rows)]
    head, *body = (f"| {line} |" for line in lines)
    return "\n".join([head, "|---" * len(headings) + "|", *body])


def wrap(text):
    """Returns the text as one paragraph, in lines that fit the page."""
    return textwrap.fill(" ".join(text.split()), WIDTH, break_on_hyphens=False)


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
