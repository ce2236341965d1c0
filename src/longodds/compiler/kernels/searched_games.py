"""Extends the `GameState` interface for a search, which keeps many positions and reads hints.

`compiler/native/search/game.py` implements it in compiled code.
"""

from typing import Protocol

from longodds.compiler.kernels.games import CHOICE, TURN, Dealer, GameState, Pause
from longodds.compiler.kernels.language import Array, Int64s
from longodds.compiler.kernels.plain_game import PlainGame, Progress
from longodds.model.observations import Pick


class SearchedGame(GameState, Protocol):
    """A `SearchedGame` also pauses at the start of each turn and at each hint.

    Its step limit starts afresh at each choice.
    """

    @property
    def is_cluttered(self) -> bool:
        """Returns whether its memory is filling up with garbage, which `load` clears."""

    @property
    def cards_left(self) -> int:
        """Returns the number of cards in the deck, which tells how far the game has got."""

    def save(self, words: Int64s, guesses_alike: bool) -> tuple[int, int]:
        """Writes the position at a turn. Returns how many words identify it, and how many it has.

        Both are 0 if there is no room. Equal words are equal positions, and no position's words are
        the start of another's. With `guesses_alike`, the order of piles may be ignored.
        """

    def load(self, words: Int64s) -> None:
        """Puts the game back at the turn that `save` wrote as these words."""

    def guess_distance(self) -> int:
        """Returns a guess at how far the position at a turn is from a win."""


class PlainSearchedGame(PlainGame):
    """This is a `SearchedGame` in CPython, for debugging a search.

    It has no hints, and a position is saved as its picks, so no two lines ever meet.
    """

    is_cluttered, cards_left = False, 0
    _choice: Pause | None = None  # The game is at this choice, but has only told of its turn.

    def start(
        self, seed: int, deal: int, dealer: Dealer | None = None, order: Array[int] | None = None
    ) -> Pause:
        return self._before_choice(super().start(seed, deal, dealer, order))

    def step(self, answer: int) -> Pause:
        choice, self._choice = self._choice, None
        return choice or self._before_choice(super().step(answer))

    def resume(self) -> None:
        super().resume()
        self._choice = None

    def _before_choice(self, pause: Pause) -> Pause:
        self._choice = pause if pause.kind == CHOICE else None
        return Pause(TURN, 0) if self._choice else pause

    def save(self, words: Int64s, guesses_alike: bool) -> tuple[int, int]:
        picks = [event.choice for event in self.progress.script if isinstance(event, Pick)]
        if len(picks) >= len(words):
            return 0, 0
        for place, word in enumerate([len(picks), *picks]):
            words[place] = word
        return len(picks) + 1, len(picks) + 1

    def load(self, words: Int64s) -> None:
        self._before_choice(self.play_from(Progress(tuple(map(Pick, words[1:])))))

    def guess_distance(self) -> int:
        return 0
