"""The command line: a thin view of the functions in `longodds`."""

import io
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from typing import Any

from longodds.errors import LongoddsError
from longodds.reporting import listening
from longodds.ui.cli.flags import parse
from longodds.ui.cli.output import Output
from longodds.ui.cli.progress import TerminalListener
from longodds.ui.commands import FUNCTIONS


def main(argv: Sequence[str] | None = None) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        status = _run(parse(sys.argv[1:] if argv is None else argv))
        sys.stdout.flush()
    except LongoddsError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    except KeyboardInterrupt:
        print("stopped before there was anything to show", file=sys.stderr)
        return 130
    except BrokenPipeError:  # the reader, such as head, has all that it wants
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    return status


def _run(arguments: dict[str, Any]) -> int:
    name = arguments.pop("command")
    command = FUNCTIONS[name]
    if name == "serve":
        command(*arguments.pop("rules"), **arguments)
        return 0
    output = Output(*(arguments.pop(flag, None) for flag in ("json", "csv", "plot")))
    if output.csv and name in ("odds", "exact"):
        arguments["distribution"] = True
    # Whatever a rule prints must not get into the result.
    with TerminalListener() as listener, listening(listener), redirect_stdout(sys.stderr):
        answer = command(**arguments)
    return output.write(answer)
