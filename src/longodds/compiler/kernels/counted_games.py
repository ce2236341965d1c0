"""Defines the interface by which a kernel plays a game that it is counting.

`compiler/native/counted.py` implements it. Its plain twin is the `Stepper` on masked cards.
"""

from typing import Protocol

from longodds.compiler.kernels.games import Pause
from longodds.compiler.kernels.language import Int64s

CARDS, NUMBER, PICK = range(3)  # A paused game awaits one of these.
MOST_IN_HAND = 64


class CountedGame(Protocol):
    """A `CountedGame` pauses at every draw, roll and choice. The kernel keeps its deck.

    At a pause, the `value` is the number of cards that it awaits, or else of numbers or options.
    """

    def start(self, is_scripted: bool) -> Pause:
        """Begins a game, and plays up to the first pause."""

    def answer(self, number: int, is_scripted: bool) -> Pause:
        """Gives the pause its number, or else the cards in `hand`, and plays up to the next."""

    def save(self, words: Int64s) -> int:
        """Writes the paused game as a key, and returns its size, or 0 if it is too large.

        Bags are sorted, and running totals are left out. Those then come to `gain`.
        """

    def load(self, words: Int64s) -> None:
        """Goes back to a saved game."""

    @property
    def awaits(self) -> int: ...

    @property
    def may_choose(self) -> bool:
        """Returns whether the player is choosing, or may still come to choose."""

    @property
    def gain(self) -> int: ...

    @property
    def hand(self) -> Int64s:
        """Returns where to write the codes of the cards that are awaited."""

    @property
    def returned(self) -> Int64s:
        """Returns the codes of the cards that were put back since the game began or was loaded."""

    @property
    def ops_run(self) -> int:
        """Returns how many ops have been run in this call of the kernel."""
