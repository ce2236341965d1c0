"""Runs the command line, which is a thin view of the functions in `longodds`."""

import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any

from longodds.errors import LongoddsError, describe_failure
from longodds.reporting import listening
from longodds.startup import INTERRUPTED, NOTHING_TO_SHOW, exit_interrupted, is_command
from longodds.ui.cli.flags import parse
from longodds.ui.cli.interrupts import raising_on_ctrl_c
from longodds.ui.cli.output import Output
from longodds.ui.cli.progress import TerminalListener
from longodds.ui.cli.streams import ReaderGone, prepare_streams, say, writing_output
from longodds.ui.commands import function_of


def main(argv: Sequence[str] | None = None) -> int:
    """Runs the command in `argv`, by default the process's own, and returns its exit status.

    Any error is reported in one line on standard error.
    """
    try:
        with raising_on_ctrl_c():
            prepare_streams()
            words = list(sys.argv[1:] if argv is None else argv)
            if words[:1] == ["odds"] and "--watch" in words and "--help" not in words:
                from longodds.ui.cli.watching import watch

                return watch(words, _answer)
            return _run(parse(words))
    except LongoddsError as error:
        say(f"error: {error}")
        return 2
    except KeyboardInterrupt:
        if is_command():
            # A compile cannot be stopped, and may crash if Python tidies up around it.
            exit_interrupted()
        say(NOTHING_TO_SHOW)
        return INTERRUPTED
    except ReaderGone:
        return 0
    except Exception as error:
        if sys.flags.dev_mode:  # `python -X dev -m longodds` shows the traceback.
            raise
        say(f"error: {describe_failure(error)}")
        return 2


def _run(arguments: dict[str, Any]) -> int:
    if arguments["command"] == "serve":
        with writing_output():
            function_of(arguments.pop("command"))(*arguments.pop("rules"), **arguments)
        return 0
    output, answer = _answer(arguments)
    with writing_output():
        return output.write(answer)


def _answer(arguments: dict[str, Any]) -> tuple[Output, Any]:
    """Runs a command, and returns how its answer is to be written, along with that answer."""
    name = arguments.pop("command")
    output = Output(*(arguments.pop(flag, None) for flag in ("json", "csv", "plot")))
    if output.csv and name in ("odds", "exact"):
        arguments["distribution"] = True
    is_watched = name == "odds" and sys.stdout.isatty() and output.is_text
    # Whatever a rule prints must not get into the result.
    with TerminalListener(is_watched) as listener, listening(listener), redirect_stdout(sys.stderr):
        games = [arguments.pop("game"), *arguments.pop("others")] if name == "compare" else []
        return output, function_of(name)(*games, **arguments)
