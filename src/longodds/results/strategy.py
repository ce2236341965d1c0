"""Best play, as something to print, ask and follow."""

from abc import ABC, abstractmethod
from array import array
from collections.abc import Iterable, Iterator, Sequence
from fractions import Fraction
from typing import NamedTuple, Protocol

from longodds.errors import BadInput
from longodds.model.cards import Card
from longodds.model.chance import Awaits
from longodds.model.deck import Deck, Player, history
from longodds.model.games import Setup
from longodds.model.reach import names_used, reads_suits
from longodds.model.spelling import read_cards, typed_text


class Advice(NamedTuple):
    """The best pick, and the mean final score after each pick with best play from there on."""

    choice: int
    means: list[Fraction]


class Situation(NamedTuple):
    """One row of a strategy's table."""

    line: int
    variables: str
    cards_left: str
    choice: str
    mean: Fraction


class Automaton(NamedTuple):
    """A strategy as a table of links, each the next state's place and a relabelling's (0: none).

    A draw has a link for each rank and suit slot. A choice has one link, then its pick, then -1;
    or for a guess, the slot to guess and where its side starts in `slots`.
    """

    table: "array[int]"
    start: int
    slots: list[int]  # of each rank, then each suit, as a game starts
    rank_slots: int
    suit_slots: int


class Follower(Protocol):
    """Keeps its place in the strategy through one real game."""

    @property
    def awaits(self) -> Awaits: ...

    def see(self, card: Card) -> None: ...
    def take(self, choice: int) -> None: ...
    def best(self) -> int: ...
    def means(self) -> list[Fraction]: ...


class Strategy(ABC):
    setup: Setup

    @abstractmethod
    def follower(self) -> Follower: ...

    @abstractmethod
    def table(self) -> Iterator[Situation]:
        """Each situation that best play can meet, earliest first."""

    def automaton(self) -> Automaton | None:
        return None

    def seat(self, deck: Deck, seed: int, deal: int) -> Player:
        return BestPlayer(self, deck)

    def ask(self, cards: str | Iterable[object] = "", choices: Sequence[int] = ()) -> Advice:
        """What to do once these cards have been drawn. `choices` are the picks made so far; where
        none is given before a card, the best is assumed."""
        text = typed_text(cards)
        rule = self.setup.game.rule
        repeats = "put_back" in names_used(rule)
        drawn = (
            read_cards(text, self.setup.pack, reads_suits(rule), repeats) if text.strip() else []
        )
        follower, picks = self.follower(), list(choices)
        while drawn or picks or follower.awaits is not Awaits.CHOICE:
            if follower.awaits is Awaits.CHOICE:
                pick = picks.pop(0) if picks else follower.best()
                if not 0 <= pick < len(follower.means()):
                    raise BadInput(f"{pick} is not one of the {len(follower.means())} choices")
                follower.take(pick)
            elif follower.awaits is Awaits.CARD and drawn:
                follower.see(drawn.pop(0))
            elif follower.awaits is Awaits.CARD:
                raise BadInput("the rule draws another card before its next choice; list that too")
            else:
                raise BadInput("the game is over by then; choices says what was picked on the way")
        return Advice(follower.best(), follower.means())


class BestPlayer(Player):
    def __init__(self, strategy: Strategy, deck: Deck) -> None:
        self._follower, self._deck, self._seen = strategy.follower(), deck, 0

    def _pick(self, choices: int) -> int:
        self._catch_up()
        choice = self._follower.best()
        self._follower.take(choice)
        return choice

    def _overruled(self, choice: int) -> None:
        self._catch_up()
        self._follower.take(choice)

    def _catch_up(self) -> None:
        for card in history(self._deck)[self._seen :]:
            self._follower.see(card)
            self._seen += 1
