"""Lets a kernel play a game in CPython, for debugging and for rules that do not compile.

CPython cannot copy a running function. So a clone is the script of the game so far, and each step
plays the rule again from its start.
"""

from collections.abc import Callable, Sequence
from copy import copy
from typing import NamedTuple

from longodds.compiler.kernels.card_codes import CardNumbers
from longodds.compiler.kernels.games import (
    ABANDONED,
    CHOICE,
    DEFERRED,
    NO_PICK,
    NOT_COUNTED,
    OVER,
    UNFINISHED,
    Abandon,
    Dealer,
    Judge,
    Pause,
)
from longodds.compiler.kernels.language import Array, wrap
from longodds.errors import RuleError
from longodds.model import streams
from longodds.model.cards import Card, Pack
from longodds.model.chance import Source
from longodds.model.deck import Deck, dealt
from longodds.model.history import Digests, offer_digests
from longodds.model.observations import Pick
from longodds.model.outcomes import LeftOut, Outcome
from longodds.model.players import Player, Seat
from longodds.model.scripts import Script, ScriptedTable
from longodds.reference.referee import Referee, deal_name


class _Paused(BaseException):
    """This leaves the rule at a choice that has so many options."""


class DealerTable(ScriptedTable):
    """A `DealerTable` follows a script, and then asks a dealer.

    With `pauses`, nobody else picks.
    """

    def __init__(
        self,
        home: Pack,
        numbers: CardNumbers,
        dealer: Dealer,
        script: Script = (),
        seed: int = 0,
        deal: int = 0,
    ) -> None:
        super().__init__(home, script, seed, deal)
        self._numbers, self._dealer = numbers, dealer
        self.pauses = self.is_forced = False
        self.places: list[int] = []  # These are the places that the cards were drawn from.
        self._draws_followed = 0

    def settle(self, cards: list[Card], start: int, source: Source) -> int:
        is_new = not self.draws
        super().settle(cards, start, source)
        if self.is_forced and self._numbers.has_copies and not source.further:
            cards[start] = copy(cards[start])  # A forced card is a new one, as in compiled code.
        if is_new:
            self._dealer.drew(source, id(cards[start]), self._numbers.rank(cards[start]))
        return start + 1

    def next_card(self, cards: list[Card], start: int, source: Source) -> int:
        left = _Cards(cards, start, self._numbers.face)
        place = self._dealer.draw(source, left)
        self.is_forced |= left.was_forced
        self.places.append(start + place)
        return start + place

    def find(self, card: Card, cards: list[Card], start: int) -> int:
        """Returns the very place of the first time, so that the rest of the deck lies as it did."""
        self._draws_followed += 1
        return self.places[self._draws_followed - 1]

    def next_number(self, source: Source, ways: int) -> int:
        return self._dealer.number(source, ways, self.stream(source.stream))

    def next_depth(self, card: Card, places: int, source: Source) -> int:
        if source.further:
            return super().next_depth(card, places, source)
        return self._dealer.put_back(
            self._numbers.face(card), places, self.stream(streams.PUT_BACK)
        )

    def next_pick(self, choices: int, player: Callable[[int], int]) -> int:
        offer = Digests()
        if self._numbers.reads_offers and self._dealer.reads_offers:
            whole, likeness = offer_digests(*self.offered, self._numbers.face, self._dealer.weigh)
            offer = Digests(wrap(whole), likeness)
        pick = self._dealer.pick(choices, offer)
        if pick == NO_PICK and self.pauses:
            raise _Paused(choices)
        return player(choices) if pick == NO_PICK else pick

    def turn(self, card: Card) -> None:
        if id(card) in self.face_down and not self.is_following:
            self._dealer.turn(id(card))
        super().turn(card)


class _Cards:
    def __init__(self, cards: list[Card], start: int, face: Callable[[Card], int]) -> None:
        self._cards, self._start, self._face = cards, start, face
        self.count, self.was_forced = len(cards) - start, False

    def face(self, place: int) -> int:
        return self._face(self._cards[self._start + place])

    def force(self, face: int) -> int:
        self.was_forced = True
        for place, card in enumerate(self._cards[self._start :]):
            if self._face(card) == face:
                return place
        raise Abandon


class Progress(NamedTuple):
    """A game's `Progress` is its events so far, and how they left the streams and decks."""

    script: Script = ()
    steps: Sequence[tuple[int, int]] = ()
    places: Sequence[int] = ()
    is_forced: bool = False


class PlainGame:
    """A `PlainGame` is a `GameState` that the referee plays. `judge` scores its outcome.

    With a `seat`, that player makes any pick that the dealer does not, so the game never pauses.
    An error in the rule is raised, unless the game `defers_errors` as compiled code does.
    """

    needs_restart, ticks = False, 0

    def __init__(
        self,
        referee: Referee,
        numbers: CardNumbers,
        judge: Judge,
        seat: Seat | None = None,
        defers_errors: bool = False,
    ) -> None:
        self.referee, self._numbers, self._judge, self._seat = referee, numbers, judge, seat
        self.progress = self._clone = Progress()
        self._defers_errors = defers_errors

    def start(
        self, seed: int, deal: int, dealer: Dealer | None = None, order: Array[int] | None = None
    ) -> Pause:
        pack = self.referee.setup.pack
        self._deal, self._dealer = (seed, deal), dealer or Dealer()
        self._order = self._numbers.cards(order) if order else None
        if not order and not dealer:
            self._order = dealt(pack, seed, deal)
        return self.play_from(Progress())

    def step(self, answer: int) -> Pause:
        return self.play_from(self.progress._replace(script=(*self.progress.script, Pick(answer))))

    def clone(self) -> None:
        self._clone = self.progress

    def resume(self) -> None:
        self.progress = self._clone

    def play_from(self, progress: Progress) -> Pause:
        """Plays the deal from its start, through the events so far, and on to the next pause."""
        pack = self.referee.setup.pack
        table = DealerTable(pack, self._numbers, self._dealer, progress.script, *self._deal)
        table.pauses, table.is_forced = not self._seat, progress.is_forced
        table.places += progress.places
        for purpose, step in progress.steps:
            table.stream(purpose).go_to(step)
        deck = Deck(pack, order=self._order, table=table)
        player = self._seat(deck, *self._deal) if self._seat else Player()
        try:
            return Pause(OVER, self._score(self.referee.play(deck, player, deal_name(*self._deal))))
        except _Paused as pause:
            # A script leaves out the shuffles of further decks, so those are made again.
            purposes = streams.ROLL, streams.SHUFFLE, streams.PUT_BACK
            steps = [(one, step) for one in purposes if (step := table.stream(one).step)]
            self.progress = Progress(tuple(table.played), steps, table.places, table.is_forced)
            return Pause(CHOICE, pause.args[0])
        except Abandon:
            return Pause(OVER, ABANDONED)
        except RuleError:
            if not self._defers_errors:
                raise
            return Pause(OVER, DEFERRED)

    def _score(self, outcome: Outcome | None) -> int:
        if isinstance(outcome, LeftOut | None):
            return UNFINISHED if outcome is None else NOT_COUNTED
        return self._judge(outcome)
