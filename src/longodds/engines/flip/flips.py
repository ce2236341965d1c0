"""An answer about the blind flip puzzle."""

from dataclasses import dataclass

from longodds.engines.flip.tour import Tour
from longodds.inputs import FilePath
from longodds.results.shown import Shown, save_chart


@dataclass(frozen=True, repr=False, kw_only=True)
class Flips(Shown):
    """`flips` is the sequence that was verified, or else the shortest, made as it is read."""

    cards: int
    flips: Tour | list[int]
    step: int | None = None
    flip: int | None = None  # the card that `step` turns
    start: str | None = None
    solved_at: int | None = None
    valid: bool | None = None
    shortest: bool | None = None
    missed: str | None = None  # a start that the verified sequence never solves
    explanation: tuple[str, ...] = ()
    _way: tuple[tuple[int, int, str], ...] = ()  # from `start`: steps taken, last flip, faces

    @property
    def length(self) -> int:
        return self.flips.length if isinstance(self.flips, Tour) else len(self.flips)

    def plot(self, file: FilePath) -> None:
        """Save a drawing of the cube with the path, as PNG or SVG."""
        save_chart(self, file)
