"""Defines the errors that users see. Every message is written for the user and names the cause."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class LongoddsError(Exception):
    """`LongoddsError` is the base of every error that longodds raises on purpose.

    Its message is written for the user, and names the cause. The command line prints it and exits
    with status 2. `about` names the arguments or options that may be at fault, likeliest first.
    """

    def __init__(self, message: object = "", *, about: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.about = tuple(about)


class BadInput(LongoddsError, ValueError):
    """`BadInput` says that an argument, an option, a card or a file makes no sense.

    It is also a `ValueError`.
    """


class RuleError(LongoddsError):
    """`RuleError` says that a rule or a policy failed, or returned something that is no outcome.

    The message names the file, the line and the deal, so that `replay` can show the game.
    """


class Refusal(LongoddsError):
    """`Refusal` says that a question makes sense, but cannot be answered within the limits.

    The message names the cause, and often something that would work instead.
    """


@contextmanager
def blaming(*arguments: str) -> Iterator[None]:
    """Adds these arguments to those that any bad input or refusal inside the block is about."""
    try:
        yield
    except (BadInput, Refusal) as error:
        error.about += arguments
        raise


def nearest(word: str, known: Iterable[str], prefix: str = "") -> str:
    """Returns a sentence that suggests the closest known word, or "" if none is close."""
    close = nearest_of(word, known)
    return f" Did you mean {prefix}{close}?" if close else ""


def nearest_of(word: str, known: Iterable[str]) -> str | None:
    """Returns the closest known word, whatever its letter case, or None if none is close."""
    spellings = {one.casefold(): one for one in known}
    close = get_close_matches(word.casefold(), list(spellings), n=1)
    return spellings[close[0]] if close else None


def describe_failure(error: BaseException) -> str:
    """Returns one line for an unexpected error, whose own message was not written for users."""
    if isinstance(error, MemoryError):
        return "out of memory. Try fewer --threads, a lower --max-memory or a smaller deck"
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    if isinstance(error, ImportError):
        # NumPy wraps the cause in pages of advice.
        return f"cannot load a library: {_first_line(error.__cause__ or error)}"
    return f"longodds itself failed: {type(error).__name__}: {_first_line(error)}"


def _first_line(error: BaseException) -> str:
    return str(error).strip().partition("\n")[0]
