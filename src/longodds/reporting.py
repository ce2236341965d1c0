"""Notices and progress. Engines report here; a view decides where it goes."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Listener:
    """Prints notices to standard error and ignores progress."""

    def notice(self, text: str) -> None:
        print(f"note: {text}", file=sys.stderr)

    def progress(self, text: str, done: float, total: float | None) -> None:
        """Called many times a second. `total` is None when the end is not known."""

    def so_far(self, answer: Callable[[], object]) -> None:
        """Called as a run goes. Calling `answer` gives the result up to now."""


class Silence(Listener):
    def notice(self, text: str) -> None:
        """Drop the notice."""


_listener: ContextVar[Listener] = ContextVar("listener")


def notice(text: str) -> None:
    _listener.get(Listener()).notice(text)


def notices_are_heard() -> bool:
    return not isinstance(_listener.get(None), Silence)


def progress(text: str, done: float, total: float | None = None) -> None:
    _listener.get(Listener()).progress(text, done, total)


def so_far(answer: Callable[[], object]) -> None:
    _listener.get(Listener()).so_far(answer)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


class Once(Listener):
    """Passes all on to the present listener, but each notice only the first time."""

    def __init__(self) -> None:
        self._next, self._said = _listener.get(Listener()), set[str]()

    def notice(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._next.notice(text)

    def progress(self, text: str, done: float, total: float | None) -> None:
        self._next.progress(text, done, total)
