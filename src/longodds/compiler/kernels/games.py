"""Defines the interface by which a kernel starts, steps, clones and resumes a game.

`compiler/native/steppable.py` implements it in compiled code, and `plain_game.py` in CPython.
"""

from collections.abc import Callable
from typing import NamedTuple, Protocol

from longodds.compiler.kernels.language import Array
from longodds.model.chance import Source
from longodds.model.history import Digests
from longodds.model.outcomes import Measures, Value
from longodds.model.streams import Stream

# A game's outcome is its score, or one of these numbers, which lie below every score.
UNFINISHED = -(2**63)  # It passed its step limit.
STOPPED = UNFINISHED + 1  # The work is no longer wanted.
NOT_COUNTED = UNFINISHED + 2  # `deck.given` left it out.
DEFERRED = UNFINISHED + 3  # It met an error or a limit, so the referee must play it again.
OUT_OF_MEMORY = UNFINISHED + 4
ABANDONED = UNFINISHED + 5  # Its dealer raised `Abandon`.
OBSTACLE = UNFINISHED + 6  # This, plus a number, names a line that compiled code could not pass.

# These are the kinds of pause. A game stops at all but the first two only if it is being searched.
OVER = 0  # The value is the outcome, which may be one of the numbers above.
CHOICE = 1  # The value is the number of options, and the answer is the pick.
TURN = 2  # A turn starts, so the position is small, and may be saved.
AT_BEST, SAFE, DISTANCE = 3, 4, 5  # The value is what the hint of that name gives.
WANTS_DISTANCE = 6  # The answer is whether the rule should work out its distance.

NO_PICK = -1
Judge = Callable[[Value | Measures], int]  # A judge turns what a rule returns into a whole score.


class Pause(NamedTuple):
    """A `Pause` says why a game has stopped, with a number whose meaning depends on the kind."""

    kind: int
    value: int


class Abandon(BaseException):
    """A dealer raises `Abandon` to end a game at once, with the outcome `ABANDONED`."""


class Cards(Protocol):
    """These are the cards that are left in a deck, top first. A card's face is a number."""

    @property
    def count(self) -> int: ...

    def face(self, place: int) -> int:
        """Returns the face of the card at a place."""

    def force(self, face: int) -> int:
        """Returns the place of a card with this face.

        A further deck that has none abandons the game. The game's own deck may simply make one, so
        a dealer that forces its cards must keep count of them itself.
        """


class Dealer:
    """A `Dealer` decides a game's chance. It is kernel code, which is compiled into the game.

    By default it draws the top card, takes the numbered deal's own numbers and makes no pick. A
    subclass overrides what it does differently.
    """

    @property
    def reads_offers(self) -> bool:
        """Returns whether `pick` needs the digest of the next offer, which takes time to make."""
        return False

    @property
    def is_scripted(self) -> bool:
        """Returns whether a script is still being followed, so that a policy must not pick."""
        return False

    def draw(self, source: Source, cards: Cards) -> int:
        """Returns the place of the card that is drawn."""
        return 0

    def drew(self, source: Source, card: int, rank: int) -> None:
        """Notes a drawn card, by a number that tells it from its copies."""

    def turn(self, card: int) -> None:
        """Notes that a card is turned, by the number that `drew` was given."""

    def number(self, source: Source, ways: int, stream: Stream) -> int:
        """Returns a number below `ways`, for a roll, a step of a shuffle or a further deck."""
        return stream.below(ways)

    def put_back(self, face: int, places: int, stream: Stream) -> int:
        """Returns the depth of a card that goes back into the game's own deck."""
        return stream.below(places)

    def weigh(self, feature: int) -> int:
        """Returns what a feature of the next offer adds to the likeness in its `Digests`."""
        return 0

    def pick(self, choices: int, offer: Digests) -> int:
        """Returns a pick, or `NO_PICK`, which asks any seated player or else pauses the game."""
        return NO_PICK


class GameState(Protocol):
    """A `GameState` is one game of a rule at a time, which a kernel plays from pause to pause."""

    def start(
        self, seed: int, deal: int, dealer: Dealer | None = None, order: Array[int] | None = None
    ) -> Pause:
        """Begins a numbered deal, and plays up to the first pause. A kernel has one such call.

        An `order` that is not empty lists the codes of the deck's cards, top first. Without one,
        the deck is shuffled, unless there is a dealer.
        """

    def step(self, answer: int) -> Pause:
        """Answers the present pause, and plays up to the next."""

    def clone(self) -> None:
        """Keeps a copy of a game that is paused at a choice, in place of any earlier copy."""

    def resume(self) -> None:
        """Goes back to the copy, which may be done any number of times. A dealer is not copied."""

    @property
    def ticks(self) -> int:
        """Returns how much of its step limit the game has used, or 0 if that is not known."""

    @property
    def needs_restart(self) -> bool:
        """Returns whether the room for texts is filling up. Only `start` clears that."""
