"""Defines what the runtime needs from an engine: some work, and a runner that does it to deals."""

from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

from longodds.model.games import Setup
from longodds.model.options import as_data
from longodds.model.outcomes import Outcome
from longodds.model.players import FalliblePlayer, Seat
from longodds.reference.fingerprint import data_fingerprint, fingerprint
from longodds.reference.referee import Referee, deal_name, deck_for
from longodds.results.sampled import SampledResult
from longodds.runtime.tally import FALLBACKS, PICKS, Tally
from longodds.stopping import current_flag

if TYPE_CHECKING:
    from longodds.runtime.listed import Listed


class Runner(Protocol):
    """A `Runner` plays any range of numbered deals."""

    backend: str
    parallel: bool  # This says whether threads can share it, and gain by doing so.

    @property
    def megabytes(self) -> int:
        """Returns the most memory that one thread may take."""

    def play(self, seed: int, start: int, stop: int) -> Tally:
        """Returns the tally of deals `start` to `stop - 1` of the seed."""


@runtime_checkable
class WideRunner(Runner, Protocol):
    """A `WideRunner`, such as a GPU, needs one thread, and chunks of at least `width` deals."""

    @property
    def width(self) -> int: ...


class Work(Protocol):
    """`Work` is something to do to every deal, such as playing it or solving it."""

    @property
    def setup(self) -> Setup: ...

    def runner(self) -> Runner:
        """Returns a runner, and compiles whatever that needs."""

    def result(self, seed: int, tally: Tally, stopped: str) -> SampledResult:
        """Returns the answer for a tally. `stopped` says why the run ended."""

    def identity(self) -> dict[str, Any]:
        """Returns all that a deal's outcome depends on, for a checkpoint to match."""


def setup_identity(setup: Setup) -> dict[str, Any]:
    """Returns the keys of a checkpoint's identity for the rule, options, deck and position."""
    pack, start = setup.pack, setup.start
    deck: dict[str, object] = {"ranks": pack.ranks, "suits": pack.suits, "packs": pack.packs}
    deck["names"] = pack.names
    if pack.jokers:
        deck["jokers"] = pack.jokers
    if pack.attributes:
        deck["attributes"] = data_fingerprint(pack.attributes)
    return {
        "game": setup.game.name,
        "rule": fingerprint(setup.game),
        "options": as_data(setup.options),
        "deck": deck,
        "after": start and {"seen": start.seen, "choices": start.choices},
    }


class PythonRunner:
    """A `PythonRunner` has the referee play each deal in CPython."""

    backend, parallel = "python", False
    megabytes = 0  # It takes nothing beyond what the process itself does.

    def __init__(self, referee: Referee, player: Seat) -> None:
        self._referee, self._player = referee, player

    def play(self, seed: int, start: int, stop: int) -> Tally:
        tally = Tally()
        with self._referee.seated():
            for deal in range(start, stop):
                self._play_one(seed, deal, tally)
        return tally

    def listed(self, seed: int, start: int, stop: int) -> "tuple[Tally, Listed]":
        """Plays the deals as `play` does, but also returns each one's outcome."""
        from longodds.runtime.listed import Listed

        tally = Tally()
        with self._referee.seated():
            outcomes = [self._play_one(seed, deal, tally) for deal in range(start, stop)]
        return tally.checked(), Listed.of(start, outcomes)

    def _play_one(self, seed: int, deal: int, tally: Tally) -> Outcome | None:
        current_flag().check()
        deck = deck_for(self._referee.setup, seed, deal)
        player = self._player(deck, seed, deal)
        tally.record(outcome := self._referee.play(deck, player, deal_name(seed, deal)), deal)
        if isinstance(player, FalliblePlayer):
            for key, picks in ((PICKS, player.picks), (FALLBACKS, player.fallbacks)):
                tally.sums[key] = tally.sums.get(key, 0) + picks
        return outcome
