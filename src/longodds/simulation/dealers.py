"""A dealer plays any range of numbered deals."""

from typing import Protocol

from longodds.rules.referee import Referee
from longodds.simulation.tally import Tally


class Dealer(Protocol):
    backend: str
    parallel: bool

    def play(self, seed: int, start: int, stop: int) -> Tally: ...


class PythonDealer:
    backend, parallel = "python", False

    def __init__(self, referee: Referee, player: str) -> None:
        self._referee, self._player = referee, player

    def play(self, seed: int, start: int, stop: int) -> Tally:
        tally = Tally()
        for deal in range(start, stop):
            tally.record(self._referee.play_deal(seed, deal, self._player), deal)
        return tally
