"""Spreads a few short native tasks over the cores."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from typing import TypeVar

from longodds.quotas import cores
from longodds.stopping import NoThread, StopFlag, start_thread

Done = TypeVar("Done")


def on_all_cores(
    tasks: Sequence[Callable[[], Done]],
    check_limits: Callable[[], None],
    threads: int | None = None,
) -> list[Done]:
    """Runs the tasks, which should release the GIL, and returns their answers in order.

    This thread takes its share, and calls `check_limits` after each of its own tasks. By default
    there is a thread for each core.
    """
    waiting, stop = iter(enumerate(tasks)), StopFlag()
    done: dict[int, Done] = {}

    def work(check_limits: Callable[[], None]) -> None:
        for number, task in waiting:
            done[number] = task()
            check_limits()

    helpers = []
    try:
        with suppress(NoThread):
            for _ in range(min(threads or cores(), len(tasks)) - 1 if tasks[1:] else 0):
                helpers.append(start_thread(partial(work, stop.check), stop))
        work(check_limits)
        for helper in helpers:
            helper.result()
    finally:
        stop.set()
    return [done[number] for number in range(len(tasks))]
