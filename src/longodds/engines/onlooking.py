"""Plays a few games at random in CPython, for an engine that needs real options and views."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

from longodds.engines.question import Question
from longodds.model.outcomes import Outcome
from longodds.model.players import RandomPlayer
from longodds.reference.referee import Referee, deal_name, deck_for

# An `Onlooker` is given the number of a choice's options, any list of them, and its view.
Onlooker = Callable[[int, Sequence[Any] | None, object], None]
_MOST_PICKS = 20_000


class _Enough(BaseException):
    """The games have made all the picks that they may."""


class _Watched(RandomPlayer):
    def __init__(self, deal: int, onlooker: Onlooker, picks_left: int) -> None:
        super().__init__(0, deal)
        self._onlooker, self.picks_left = onlooker, picks_left

    def _pick(self, choices: int) -> int:
        self.picks_left -= 1
        if self.picks_left < 0:
            raise _Enough
        self._onlooker(choices, *self._table.offered)
        return super()._pick(choices)


def random_games(question: Question, games: int, onlooker: Onlooker) -> Iterator[Outcome | None]:
    """Yields the outcome of each game, and shows each choice to the onlooker as it is made.

    There are fewer games if they make very many picks.
    """
    referee, picks_left = Referee(question.setup, question.step_limit), _MOST_PICKS
    for deal in range(games):
        player = _Watched(deal, onlooker, picks_left)
        try:
            yield referee.play(deck_for(question.setup, 0, deal), player, deal_name(0, deal))
        except _Enough:
            return
        picks_left = player.picks_left


def watch_choices(question: Question, games: int, onlooker: Onlooker) -> None:
    """Shows the onlooker each choice of some games."""
    for _ in random_games(question, games, onlooker):
        pass
