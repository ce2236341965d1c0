"""Does the page's jobs inside a worker process, and sends their events to the server."""

import io
import json
import os
import sys
import time
from collections.abc import Callable
from multiprocessing.connection import Connection

from longodds.catalogue import NAMES
from longodds.errors import LongoddsError, describe_failure
from longodds.model.games import Game
from longodds.reference.pickling import unpickle_rule
from longodds.reporting import Listener, listening
from longodds.results.result import Result
from longodds.results.shown import Json
from longodds.ui.web.faults import FieldError, for_page
from longodds.ui.web.payloads import result_payload
from longodds.ui.web.tasks import perform

STARTED = b"started"  # A job sends this before its first event.
_UPDATE_SECONDS = 0.25

_pipe: Connection
_sources: list[str | Game]


class _Relay(Listener):
    """A `_Relay` sends each notice once, and progress and partial results a few times a second."""

    shows_so_far = True

    def __init__(self, is_built_in: bool) -> None:
        self._is_built_in = is_built_in
        self._due = {"progress": 0.0, "partial": 0.0}
        self._said: set[str] = set()

    def send(self, event: Json) -> None:
        _pipe.send_bytes(json.dumps(event).encode() + b"\n")

    def _is_due(self, kind: str) -> bool:
        due = time.monotonic() >= self._due[kind]
        if due:
            self._due[kind] = time.monotonic() + _UPDATE_SECONDS
        return due

    def notice(self, text: str) -> None:
        if (text := for_page(text, self._is_built_in)) and text not in self._said:
            self._said.add(text)
            self.send({"notice": text})

    def progress(self, text: str, done: float, total: float | None) -> None:
        if self._is_due("progress"):
            self.send({"progress": {"text": text, "share": done / total if total else None}})

    def so_far(self, answer: Callable[[], object]) -> None:
        if self._is_due("partial") and isinstance(result := answer(), Result):
            self.send({"partial": result_payload(result)})


class _NoKeyboard(io.TextIOBase):
    """A `_NoKeyboard` stands in for standard input, for which a rule would wait for ever."""

    def readline(self, size: int | None = -1, /) -> str:  # type: ignore[override]
        raise EOFError("a file that is served cannot ask for input")

    read = readline


def load(pipe: Connection, sources: list[str | bytes]) -> None:
    """Readies a new worker. Each source is the name of a rule file, or a pickled game."""
    global _pipe, _sources
    os.dup2(2, 1)  # The server's standard output holds only its address.
    sys.stdin = _NoKeyboard()
    _pipe, _sources = pipe, [one if isinstance(one, str) else unpickle_rule(one) for one in sources]


def run_job(task: str, request: Json) -> None:
    """Does one task, and sends its events as lines of JSON. The last is its result or its error."""
    _pipe.send_bytes(STARTED)
    is_built_in = str(request.get("game")) in NAMES
    relay = _Relay(is_built_in)
    try:
        with listening(relay):
            relay.send({"result": perform(task, request, _sources)})
    except BaseException as error:
        cause = str(error) if isinstance(error, LongoddsError) else describe_failure(error)
        field = {"field": error.field} if isinstance(error, FieldError) else {}
        relay.send({"error": for_page(cause, is_built_in) or for_page(cause)} | field)
