"""Prepares errors and remarks for the page, which shows no flag or path."""

import re
from pathlib import Path

from longodds.errors import LongoddsError

_PACKAGE = re.escape(str(Path(__file__).parents[2]))
_OUR_LINE = rf"(?:{_PACKAGE}|\S*\blongodds)[/\\]catalogue\S+, line \d+"
_OUR_LINE_FIRST = re.compile(rf"^{_OUR_LINE}[:,]? ?")
# These are of use only to someone who can edit the rule.
_FOR_AUTHORS = re.compile(rf"{_OUR_LINE}|\bplayer\.choose|\bface_down=|@longodds|\bvariable\b")
_FOLDERS = re.compile(
    r"(?<![^\s(])(?:[A-Za-z]:|\.{0,2})[/\\](?:[^/\\:,\n]+[/\\])*(?=[^/\\:\n]+\.py\b)"
)
_LOCATION = re.compile(r"^\S+\.py, line \d+[^:]*: ")
_DECK_FLAG = re.compile(r"--(?=(ranks|suits|packs) \d)")
_COMMAND_LINE = (
    r"(?:(?<![\w-])--[a-z]{2}|docs/\S+\.md|\blongodds (?:rare|games)\b|\bsimulate (?:gives|plays))"
)
_ASIDE = re.compile(rf" \([^()]*{_COMMAND_LINE}[^()]*\)")


class FieldError(LongoddsError):
    """A `FieldError` is shown beside the control `field`, which for an option starts "o."."""

    def __init__(self, error: object, field: str) -> None:
        super().__init__(error)
        self.field = field


def for_page(text: str, is_built_in: bool = False) -> str:
    """Returns the text without folders, and without advice on what to type in a terminal.

    For a built-in game, the text also ends before any advice on how to change the rule.
    """
    text = _OUR_LINE_FIRST.sub("", text)
    if is_built_in and (advice := _FOR_AUTHORS.search(text)):
        text = "".join(text[: advice.start()].rpartition(". ")[:2]).strip()
    text = _ASIDE.sub("", _DECK_FLAG.sub("", _FOLDERS.sub("", text)))
    location = found[0] if (found := _LOCATION.match(text)) else ""
    first, *clauses = re.split(r"(?<=[.;]) ", text.removeprefix(location))
    if re.search(_COMMAND_LINE, first) and clauses and not re.search(r", line \d", first):
        first, *clauses = clauses
    kept = " ".join([first, *(one for one in clauses if not re.search(_COMMAND_LINE, one))])
    return location + (kept[:-1] + "." if kept.endswith(";") else kept)
