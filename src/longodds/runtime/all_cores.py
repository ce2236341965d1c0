"""A few short native tasks, spread over the cores."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from longodds.quotas import cores
from longodds.stopping import NoThread, StopFlag, start_thread

Done = TypeVar("Done")


def on_all_cores(tasks: Sequence[Callable[[], Done]], look: Callable[[], None]) -> list[Done]:
    """This thread takes its share, and after each task has a `look` at the limits."""
    waiting, stop = iter(enumerate(tasks)), StopFlag()
    done: dict[int, Done] = {}

    def work(look: Callable[[], None]) -> None:
        for number, task in waiting:
            done[number] = task()
            look()

    helpers = []
    try:
        with suppress(NoThread):
            for _ in range(min(cores(), len(tasks)) - 1 if tasks[1:] else 0):
                helpers.append(start_thread(partial(work, stop.check), stop))
        work(look)
        for helper in helpers:
            helper.result()
    finally:
        stop.set()
    return [done[number] for number in range(len(tasks))]
