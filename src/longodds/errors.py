"""What can go wrong. Every message is written for the user and names the cause."""

from collections.abc import Iterable
from difflib import get_close_matches


class LongoddsError(Exception):
    """Anything that the command line reports with exit status 2."""


class BadInput(LongoddsError, ValueError):
    """An argument, option, card or file that makes no sense."""


class RuleError(LongoddsError):
    """A rule failed. The message holds its file, line and deal."""


class Refusal(LongoddsError):
    """A sensible question that is past a limit."""


def nearest(word: str, known: Iterable[str], prefix: str = "") -> str:
    """A sentence that suggests the closest known word, or nothing."""
    close = nearest_of(word, known)
    return f" Did you mean {prefix}{close}?" if close else ""


def nearest_of(word: str, known: Iterable[str]) -> str | None:
    """The closest known word, whatever its letter case."""
    spellings = {one.casefold(): one for one in known}
    close = get_close_matches(word.casefold(), list(spellings), n=1)
    return spellings[close[0]] if close else None
