"""Carries notices and progress from the engines to a listener, which decides where they go."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Self

_SECONDS_ON_SHOW = 0.3


class Listener:
    """A `Listener` receives reports. By default it prints notices, and drops the rest."""

    shows_so_far = False  # Someone is watching, so an early estimate is worth its cost.

    def notice(self, text: str) -> None:
        """Receives a remark for the user that is no part of the answer."""
        print(f"note: {text}", file=sys.stderr)

    def progress(self, text: str, done: float, total: float | None) -> None:
        """Receives progress, many times a second. `total` is None when the end is not known."""

    def so_far(self, answer: Callable[[], object]) -> None:
        """Receives a function that returns the result up to now, each time that a run advances."""


class Silence(Listener):
    """A `Silence` is a listener that drops everything."""

    def notice(self, text: str) -> None:
        """Drops the notice."""


_listener: ContextVar[Listener] = ContextVar("listener")


def notice(text: str) -> None:
    """Tells the user something that is no part of the answer."""
    _listener.get(Listener()).notice(text)


def notices_are_heard() -> bool:
    """Returns False if notices are being dropped, so that none need be worked out."""
    return not isinstance(_listener.get(None), Silence)


def progress(text: str, done: float, total: float | None = None) -> None:
    """Reports how far the work has come. `total` is None when the end is not known."""
    _listener.get(Listener()).progress(text, done, total)


def so_far(answer: Callable[[], object]) -> None:
    """Offers a partial result. The listener calls `answer` only if it wants it."""
    _listener.get(Listener()).so_far(answer)


@contextmanager
def listening(listener: Listener) -> Iterator[None]:
    """Sends every report inside the block to this listener."""
    token = _listener.set(listener)
    try:
        yield
    finally:
        _listener.reset(token)


class Once(Listener):
    """A `Once` passes progress on to the current listener, and each notice only the first time."""

    def __init__(self) -> None:
        self._next, self._said = _listener.get(Listener()), set[str]()

    def notice(self, text: str) -> None:
        if text not in self._said:
            self._said.add(text)
            self._next.notice(text)

    def progress(self, text: str, done: float, total: float | None) -> None:
        self._next.progress(text, done, total)


class Keeping(Listener):
    """A `Keeping` passes everything on to the current listener, and keeps the latest result so far.

    If a notebook is running and nobody else listens, it shows each such result there, in one place
    that is emptied when its `with` block ends.
    """

    def __init__(self) -> None:
        self._next = _listener.get(Listener())
        shell = getattr(sys.modules.get("IPython"), "get_ipython", lambda: None)()
        self._in_notebook = hasattr(shell, "kernel") and type(self._next) is Listener
        self.shows_so_far = self._next.shows_so_far or self._in_notebook
        self.latest: Callable[[], Any] = lambda: None
        self._display: Any = None
        self._due = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._display:
            self._display.update({"text/plain": ""}, raw=True)

    def notice(self, text: str) -> None:
        self._next.notice(text)

    def progress(self, text: str, done: float, total: float | None) -> None:
        self._next.progress(text, done, total)

    def so_far(self, answer: Callable[[], Any]) -> None:
        self.latest = answer
        self._next.so_far(answer)
        if self._in_notebook and time.monotonic() >= self._due:
            shown = {"text/plain": answer()._at_a_glance()}
            if self._display:
                self._display.update(shown, raw=True)
            else:
                display = sys.modules["IPython"].display.display
                self._display = display(shown, raw=True, display_id=True)
            self._due = time.monotonic() + _SECONDS_ON_SHOW
