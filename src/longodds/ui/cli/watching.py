"""Runs `odds --watch`, which answers again each time that one of its files is saved."""

import os
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import watchfiles

from longodds.errors import BadInput, LongoddsError
from longodds.model.loading import neighbour_files
from longodds.results.result import Result
from longodds.runtime.run import fresh_seed
from longodds.startup import is_command, mark_as_command
from longodds.ui.cli.flags import parse
from longodds.ui.cli.output import Output
from longodds.ui.cli.streams import say, writing_output
from longodds.ui.views.terminal import beside

_WRITTEN = "--csv", "--plot", "--save-policy"
_MILLISECONDS = 100


def watch(words: list[str], answer: Callable[[dict[str, Any]], tuple[Output, Any]]) -> int:
    """Answers the command in `words` again and again, until Ctrl-C. Every answer has one seed."""
    files, seed, earlier = _named_files(words), fresh_seed(), None
    if not files:
        raise BadInput("--watch needs a file to watch, such as a rule's or a deck list's")
    # An editor may save a file by replacing it, so it is the folders that are watched.
    saves = watchfiles.watch(
        *{file.parent for file in files},
        watch_filter=lambda change, path: Path(path) in files,
        rust_timeout=_MILLISECONDS,
        yield_on_timeout=True,
        ignore_permission_denied=True,
    )
    with suppress(KeyboardInterrupt):
        for turn, changes in enumerate(saves):
            if turn and not changes:
                continue
            if is_command():
                mark_as_command()  # `--seconds` starts again.
            try:
                arguments = {"seed": seed} | parse(words)
                del arguments["watch"]
                output, result = answer(arguments)
                _write(output, result, earlier)
                earlier = result
                if result.stopped == "interrupt":
                    break
            except LongoddsError as error:
                say(f"error: {error}")
            files |= neighbour_files()
            say(f"\n{time.strftime('%X')} Waiting for a save. Ctrl-C stops.\n")
    return 0


def _write(output: Output, result: Result, earlier: Result | None) -> None:
    with writing_output():
        if output.is_text and sys.stdout.isatty():
            print("\033[H\033[2J", end="")  # This clears the screen.
        output.write(result)
        if earlier and output.is_text:
            print(f"\n{beside(result, earlier)}")


def _named_files(words: list[str]) -> set[Path]:
    """Returns the files that the command reads: a rule's, a policy's or a deck list's."""
    parts = [
        part for word in words for part in (word.split("=", 1) if word[:2] == "--" else [word])
    ]
    read = (word for before, word in zip(parts, parts[1:], strict=False) if before not in _WRITTEN)
    names = (name for word in read for name in (word, word.rpartition(":")[0]))
    return {Path(name).resolve() for name in names if os.path.isfile(name)}  # noqa: PTH113
