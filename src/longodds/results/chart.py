"""Best play grouped by what the rule shows the player, as in the chart for blackjack."""

from typing import NamedTuple


class Cell(NamedTuple):
    """`best` labels the best option, or one for each set of options that comes with this view,
    commonest first. If it `varies`, the best depends on more than the view, and that is the one
    which loses least."""

    view: tuple[str, ...]
    best: tuple[str, ...]
    varies: bool

    @property
    def text(self) -> str:
        return "/".join(self.best) + "*" * self.varies
