"""Finds the loop that keeps a game from ending."""

from contextlib import suppress
from functools import lru_cache
from types import FrameType

from longodds.errors import LongoddsError
from longodds.model.games import Setup
from longodds.model.source import SourceLine
from longodds.reference.referee import Referee
from longodds.stopping import for_at_most

_DEALS, _STEPS, _SECONDS = 200, 20_000, 0.5


@lru_cache(maxsize=1)
def endless_loop(setup: Setup) -> SourceLine | None:
    """Returns the outermost loop that is still going round late in some long game, or None."""
    passes: list[tuple[int, SourceLine]] = []

    def on_pass(frame: FrameType) -> None:
        line = SourceLine(frame.f_code.co_filename, frame.f_lineno)
        passes.append((_depth(frame), line))

    referee = Referee(setup, _STEPS, on_pass=on_pass)
    with suppress(LongoddsError), for_at_most(_SECONDS):
        for deal in range(_DEALS):
            passes.clear()
            if referee.play_deal(0, deal) is None:
                return min(passes[len(passes) // 2 :], default=(0, None))[1]
    return None


def _depth(frame: FrameType | None) -> int:
    depth = 0
    while frame:
        frame, depth = frame.f_back, depth + 1
    return depth
