"""Shows progress on standard error: a bar in a terminal, and nothing in a log or a pipe."""

import sys
import time
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any, Self, cast

from longodds.reporting import Listener
from longodds.results.shown import Shown
from longodds.ui.cli.streams import say

if TYPE_CHECKING:
    from rich.progress import Progress

QUIET_SECONDS = 1


class TerminalListener(Listener):
    """A `TerminalListener` prints notices, and draws a progress bar after a second of work.

    If it `shows_so_far`, the latest estimate stands above the bar, from the moment that there is
    one. All that is erased when its `with` block ends.
    """

    def __init__(self, shows_so_far: bool = False) -> None:
        self._next, self._next_estimate = time.monotonic() + QUIET_SECONDS, 0.0
        self._in_terminal = sys.stderr.isatty()
        self.shows_so_far = shows_so_far and self._in_terminal
        self._estimate = ""
        self._bar: Progress | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        if self._bar:
            self._bar.stop()

    def notice(self, text: str) -> None:
        say(f"note: {text}")

    def progress(self, text: str, done: float, total: float | None) -> None:
        now = time.monotonic()
        if now < self._next or not self._in_terminal:
            return
        self._draw(description=text, completed=done, total=total)
        self._next = now + 0.1

    def so_far(self, answer: Callable[[], object]) -> None:
        if self.shows_so_far and time.monotonic() >= self._next_estimate:
            began, self._estimate = time.monotonic(), cast(Shown, answer())._at_a_glance()
            self._draw()
            # A result with very many scores is slow to work out, and is then shown less often.
            self._next_estimate = time.monotonic() + max(0.2, 5 * (time.monotonic() - began))

    def _draw(self, **task: Any) -> None:
        self._bar = self._bar or _start_bar(lambda: self._estimate)
        self._bar.update(self._bar.task_ids[0], **task)
        self._bar.refresh()


def _start_bar(above: Callable[[], str]) -> "Progress":
    from rich import progress
    from rich.console import Console, RenderableType
    from rich.text import Text

    class Bar(progress.Progress):
        def get_renderables(self) -> Iterator[RenderableType]:
            yield from [Text(above())] * bool(above())
            yield from super().get_renderables()

    bar = Bar(
        progress.TextColumn("{task.description}", markup=False),
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TimeRemainingColumn(),
        console=Console(file=sys.stderr),
        transient=True,
        auto_refresh=False,  # Refreshing needs a thread, and there may be none to be had.
        redirect_stdout=False,
    )
    bar.add_task("", total=None)
    bar.start()
    return bar
