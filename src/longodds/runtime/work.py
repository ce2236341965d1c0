"""A dealer plays any range of numbered deals."""

from typing import Any, Protocol

from longodds.model.deck import Seat
from longodds.model.games import Setup
from longodds.reference.fingerprint import fingerprint
from longodds.reference.referee import Referee
from longodds.results.sampled import SampledResult
from longodds.runtime.tally import Tally
from longodds.stopping import current_flag


class Dealer(Protocol):
    backend: str
    parallel: bool  # whether threads can share it, and gain by doing so

    @property
    def megabytes(self) -> int:
        """The most memory that one thread may take."""

    def play(self, seed: int, start: int, stop: int) -> Tally: ...


class Work(Protocol):
    """Something to do to every deal: play it, or solve it."""

    @property
    def setup(self) -> Setup: ...

    def dealer(self) -> Dealer: ...

    def result(self, seed: int, tally: Tally, stopped: str) -> SampledResult: ...

    def identity(self) -> dict[str, Any]:
        """All that a deal's outcome depends on, for a checkpoint to match."""


def setup_identity(setup: Setup) -> dict[str, Any]:
    pack = setup.pack
    deck = {"ranks": pack.ranks, "suits": pack.suits, "packs": pack.packs, "names": pack.names}
    return {
        "game": setup.game.name,
        "rule": fingerprint(setup.game),
        "options": setup.options,
        "deck": deck,
    }


class PythonDealer:
    backend, parallel = "python", False
    megabytes = 0  # beyond what the process itself takes

    def __init__(self, referee: Referee, player: Seat) -> None:
        self._referee, self._player = referee, player

    def play(self, seed: int, start: int, stop: int) -> Tally:
        tally = Tally()
        flag = current_flag()
        with self._referee.seated():
            for deal in range(start, stop):
                flag.check()
                tally.record(self._referee.play_deal(seed, deal, self._player), deal)
        return tally
