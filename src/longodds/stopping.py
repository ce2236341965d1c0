"""Stopping work in the middle of a game, for a time limit or Ctrl-C.

Whoever starts work on another thread gives it a flag. Long loops, compiled or not, look at the
flag of their thread, and raise `Stopped` once it is set.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar


class Stopped(BaseException):
    """The work is no longer wanted."""


class StopFlag:
    def __init__(self) -> None:
        self._word = ctypes.c_int64(0)

    @property
    def address(self) -> int:
        """Of a 64-bit word that is 0 until the flag is set, for compiled code."""
        return ctypes.addressof(self._word)

    def set(self) -> None:
        self._word.value = 1

    def check(self) -> None:
        if self._word.value:
            raise Stopped


_NEVER_SET = StopFlag()
_flag: ContextVar[StopFlag] = ContextVar("stop flag")


def current_flag() -> StopFlag:
    return _flag.get(_NEVER_SET)


@contextmanager
def obeying(flag: StopFlag) -> Iterator[None]:
    token = _flag.set(flag)
    try:
        yield
    finally:
        _flag.reset(token)
