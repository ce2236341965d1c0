"""Finds the games that the page offers. A request names one of them, and never a path or code."""

import ctypes
import re
import threading
from pathlib import Path

from longodds.catalogue import NAMES, built_in
from longodds.errors import BadInput, LongoddsError, RuleError
from longodds.model.games import Game
from longodds.model.loading import load_games
from longodds.model.source import file_text, first_line
from longodds.reporting import Silence, listening
from longodds.ui.web.faults import for_page

Sources = list[str | Game]  # Each is a game, or a rule file that is read again for every request.
LOADING_SECONDS = 20


class StillRunning(Exception):
    """A rule file has taken too long to load."""

    def __str__(self) -> str:
        return (
            f"the file was still running after {LOADING_SECONDS} s. Put what it does under "
            'if __name__ == "__main__":'
        )


def own_games(sources: Sources, only: str | None = None) -> tuple[dict[str, Game], list[str]]:
    """Returns the user's sound games by their keys, and a message for each fault in the rest.

    If `only` is a key, then no file is run but those that could hold that game.
    """
    games, faults = {}, []
    for source in sources:
        prefix = Path(source).stem if isinstance(source, str) else "my"
        if only and not only.startswith(f"{prefix}."):
            continue
        try:
            found = _loaded(source) if isinstance(source, str) else [source]
        except LongoddsError as error:
            found = []
            faults.append(for_page(str(error)))
        for game in found:
            try:
                with listening(Silence()):
                    game.setup().pack.cards  # noqa: B018
                games[f"{prefix}.{game.name}"] = game
            except (LongoddsError, TypeError, ValueError) as error:
                faults.append(for_page(f"{_declaring_line(game, str(error))}: {error}"))
    return games, faults


def _loaded(file: str) -> list[Game]:
    """Returns a file's games. If it runs for too long, an error is raised on its current line."""
    thread, error = ctypes.c_ulong(threading.get_ident()), ctypes.py_object(StillRunning)
    interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
    timer = threading.Timer(LOADING_SECONDS, interrupt, [thread, error])
    timer.daemon = True
    timer.start()
    try:
        return load_games(file)
    finally:
        timer.cancel()


def _declaring_line(game: Game, cause: str) -> str:
    """Returns the decorator's line that sets what the cause names, or else its first line."""
    start = first_line(game.rule)
    lines = file_text(game.rule).splitlines()[start.number - 1 :]
    for number, line in enumerate(lines, start.number):
        if line.lstrip().startswith("def "):
            break
        if any(name in cause for name in re.findall(r"(\w+) ?=", line)):
            return str(start._replace(number=number))
    return str(start)


def find(key: object, sources: Sources) -> Game:
    """Returns the game with this key.

    If there is none, raises an error with any faults in the files.
    """
    if isinstance(key, str) and key in NAMES:
        return built_in(key)
    games, faults = own_games(sources, str(key))
    if isinstance(key, str) and key in games:
        return games[key]
    raise RuleError("\n".join(faults)) if faults else BadInput("there is no such game on this page")


def edit_mark(sources: Sources) -> str:
    """Returns a text that changes whenever a rule file, or a module beside it, is saved."""
    folders = {Path(source).parent for source in sources if isinstance(source, str)}
    files = (file for folder in folders for file in folder.glob("*.py") if file.is_file())
    return str(sum(file.stat().st_mtime_ns for file in files))
