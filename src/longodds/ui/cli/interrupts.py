"""Ctrl-C, when this process is the command line."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

from longodds.startup import stop_at_once


@contextmanager
def hearing_ctrl_c() -> Iterator[None]:
    """Make Ctrl-C a `KeyboardInterrupt`, wherever it lands."""
    if signal.getsignal(signal.SIGINT) is not stop_at_once:
        yield
        return
    pressed = False

    def interrupt(number: int, frame: object) -> None:
        nonlocal pressed
        pressed = True
        raise KeyboardInterrupt

    sys.unraisablehook = _try_again
    signal.signal(signal.SIGINT, interrupt)
    try:
        yield
    except (ImportError, RuntimeError, SystemError):
        if pressed:  # a library that is interrupted while loading raises one of these instead
            raise KeyboardInterrupt from None
        raise
    finally:
        signal.signal(signal.SIGINT, signal.SIG_DFL)


def _try_again(lost: "sys.UnraisableHookArgs") -> None:
    """Python drops an exception raised in a finaliser or a callback, and prints its traceback."""
    if isinstance(lost.exc_value, KeyboardInterrupt):
        threading.Timer(0.01, _thread.interrupt_main).start()
