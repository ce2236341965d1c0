"""Defines a `Strategy`: counted best play, which can be printed, asked for advice and followed."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from longodds.errors import BadInput
from longodds.model.cards import Card
from longodds.model.deck import Deck, table_of
from longodds.model.games import Setup
from longodds.model.observations import Observation, Offer
from longodds.model.players import Player
from longodds.model.spelling import typed_text
from longodds.reference.retracing import Retracer
from longodds.reference.typing_in import read_seen
from longodds.results.quantities import Quantity


class _PickAndMeans(NamedTuple):
    choice: int
    means: list[Quantity]


class Advice(_PickAndMeans):
    """`Advice` gives the best pick at a choice, and the value of every pick.

    Attributes:
        choice: This is the place of the best option, counting from 0.
        means: These are the mean final scores after each option. Where the game names its wins, or
            answers yes or no, they are the chances of a win.
        options: These label the options, if the rule listed them.
    """

    options: list[str] | None = None

    def among(self, offer: Offer) -> "Advice":
        """Labels this advice with the options of an offer, and returns it."""
        self.options = None if offer.options is None else [str(one) for one in offer.options]
        return self


class Situation(NamedTuple):
    """A `Situation` is a row of a strategy's table: a state in words, its best choice and mean."""

    line: int
    variables: str
    cards_left: str
    choice: str
    mean: Quantity


class ChartEntry(NamedTuple):
    """A `ChartEntry` is a player's pick for one view and one set of options.

    Attributes:
        view: The description of the view, as `model.observations.describe` gives it.
        options: The description of the options, which is None if the rule gave only their number.
        choices: The number of options.
        pick: The place of the option that is taken.
        weight: How often the choice comes up.
        varies: Whether the best pick depends on more than these.
        close: Whether another option may be nearly as good.
    """

    view: Hashable
    options: Hashable
    choices: int
    pick: int
    weight: float
    varies: bool = False
    close: bool = False


@dataclass(frozen=True)
class CardClass:
    """A `CardClass` stands in a description for any of some cards that a count treats alike.

    Attributes:
        order: A key by which classes are sorted.
        words: The class in words.
        cards: Its members.
        labels: Where the rule only compares cards, pairs of an attribute and a number. Two cards of
            one offer are alike in that attribute just when they have the same number.
    """

    order: tuple[int, int]
    words: str
    cards: tuple[Card, ...]
    labels: tuple[tuple[str, int], ...]


class ChartCell(NamedTuple):
    """A `ChartCell` says what to do for one view, in a chart such as that for blackjack.

    Attributes:
        view: These are the parts of the view, in words.
        best: These label the options to take, in order of preference. There are several if the
            first is not always offered.
        varies: This is true if the best option depends on more than the view. `best` then has the
            one that loses least.
        close: This is true if a learned choice is too close to call.
        exceptions: This says in words where some set of options does not follow that order.
    """

    view: tuple[str, ...]
    best: tuple[str, ...]
    varies: bool
    close: bool
    exceptions: str

    @property
    def words(self) -> str:
        """Returns what to do, as in "double, or else hit"."""
        return "; ".join(filter(None, [", or else ".join(self.best), self.exceptions]))

    @property
    def marks(self) -> str:
        """Returns a star if the cell varies, and a question mark if it is close."""
        return "*" * self.varies + "?" * self.close

    @property
    def text(self) -> str:
        """Returns the cell as a grid prints it, as in "double/hit", with any marks."""
        return "/".join(self.best) + self.marks


class Automaton(NamedTuple):
    """An `Automaton` is a strategy as a table of integers, which compiled code can follow.

    The table holds links. A link is two entries: the place of the next state, and the place of a
    relabelling of the slots, or 0 for none. A draw has a link for each pair of a rank slot and a
    suit slot, and a roll has one for each side. A choice has one link, then its pick, and then -1.
    A choice that guesses a rank or suit has instead the slot to guess, and where that side starts
    in `slots`.
    """

    table: "array[int]"
    start: int
    slots: list[int]  # This has the slot of each row and then of each suit, as a game starts.
    rank_slots: int
    suit_slots: int


class Follower(Protocol):
    """A `Follower` keeps its place in a strategy through one real game."""

    def follow(self, observation: Observation) -> None:
        """Moves on by what the player has just seen or picked."""

    def best(self) -> int:
        """Returns the best pick at the choice that the game has reached."""

    def means(self) -> list[Quantity]:
        """Returns the value of each pick at the choice that the game has reached."""


class Strategy(ABC):
    """A `Strategy` is the best play of one setup, as a count found it."""

    setup: Setup

    @abstractmethod
    def follower(self) -> Follower:
        """Returns a follower at the start of a game."""

    @abstractmethod
    def table(self) -> Iterator[Situation]:
        """Yields each situation that best play can meet, earliest first."""

    def chart_entries(self) -> list[ChartEntry] | None:
        """Returns the pick for each offer, or None if the count did not keep track of views."""
        return None

    def automaton(self) -> Automaton | None:
        """Returns the strategy in a form that compiled code can follow, or None if it has none."""
        return None

    def seat(self, deck: Deck, seed: int, deal: int) -> Player:
        """Returns a player that follows this strategy through one game in CPython."""
        return BestPlayer(self, deck)

    def ask(self, cards: str | Iterable[object] = "", choices: Sequence[int] = ()) -> Advice:
        """Returns advice for the choice that comes once these cards have been drawn.

        `choices` are the picks made so far. Where none is given before a card, the best is assumed.
        """
        seen = read_seen(typed_text(cards), self.setup)
        whole = self.setup.origin or self.setup
        if self.setup.start:
            seen = read_seen(self.setup.start.seen, whole) + seen
            choices = [*self.setup.start.choices, *choices]
        retracer = Retracer(
            whole, seen, choices, assume=lambda observations: self._after(observations).best()
        )
        trails = {tuple(trail.observations) for trail in retracer.trails(True) if trail.offer}
        if not trails:
            raise BadInput(retracer.why_no_choice)
        if len(trails) > 1:
            raise BadInput("the options or the view there depend on a face-down card")
        return self.advice(list(*trails))

    def advice(self, observations: list[Observation]) -> Advice:
        """Returns advice for a game with these observations, of which the last must be an offer."""
        follower, offer = self._after(observations), observations[-1]
        assert isinstance(offer, Offer)
        return Advice(follower.best(), [*follower.means()]).among(offer)

    def _after(self, observations: list[Observation]) -> Follower:
        follower = self.follower()
        for observation in observations:
            follower.follow(observation)
        return follower


class BestPlayer(Player):
    """A `BestPlayer` makes the picks of a strategy, from what it observes in one game."""

    def __init__(self, strategy: Strategy, deck: Deck) -> None:
        self._follower = strategy.follower()
        table = table_of(deck)
        table.observations = self._observations = (
            [] if table.observations is None else table.observations
        )
        self._followed = 0

    def _pick(self, choices: int) -> int:
        for observation in self._observations[self._followed :]:
            self._follower.follow(observation)
        self._followed = len(self._observations)
        return self._follower.best()
