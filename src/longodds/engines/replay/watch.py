"""Plays one game with a deck and a player that report each event to a narrator and a recorder."""

import io
import sys
from collections.abc import Iterable, MutableSequence, Sequence
from dataclasses import replace
from types import FrameType
from typing import Any, Self, TextIO

from longodds.engines.replay.narrator import MAX_MOMENTS, Narration, Narrator
from longodds.engines.replay.options import has_words, plainly
from longodds.engines.replay.replay import Moment, Replay
from longodds.engines.replay.scenes import scenes
from longodds.engines.replay.snapshots import Note, Recorder, TableFault
from longodds.engines.vetting import winning_scores
from longodds.errors import BadInput, RuleError
from longodds.model.cards import Card
from longodds.model.deck import Deck, dealt, order_of, table_of
from longodds.model.deck_list import DeckList
from longodds.model.games import Setup
from longodds.model.observations import Roll
from longodds.model.outcomes import LEFT_OUT, LeftOut, Measures, Outcome, first_value, plain_value
from longodds.model.players import Player, Seat
from longodds.model.reach import users_functions
from longodds.model.scripts import TypedDeal
from longodds.reference.referee import Referee, deal_name, table_for


class _Waiting(BaseException):
    """`_Waiting` stops a game that needs a choice which has not been made yet."""


class _Watch:
    """A `_Watch` passes the rule's variables to the narrator, and to any recorder."""

    def __init__(self, setup: Setup, narrator: Narrator, recorder: Recorder | None) -> None:
        self.narrator, self.recorder = narrator, recorder
        self._files = {
            function.__code__.co_filename for function in users_functions(setup.game.rule)
        }
        self.frames: list[FrameType] = []
        self.has_drawn = False  # It is true if a card has been drawn since the last snapshot.

    def read_variables(self, is_at_choice: bool = False) -> None:
        self.frames = self._rules_frames()
        self.narrator.read_variables(self.frames)
        self.take_snapshot(self.frames, is_at_choice)

    def _rules_frames(self) -> list[FrameType]:
        frames: list[FrameType] = []
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code is not Referee.play.__code__:
            if frame.f_code.co_filename in self._files:
                frames.insert(0, frame)
            frame = frame.f_back
        return frames

    def on_pass(self, frame: FrameType) -> None:
        """Takes a snapshot at each pass of the rule's own loops, which are moves.

        A helper's loop mostly searches for a move, so it gets one only after a card has been drawn.
        """
        if frame.f_back and frame.f_back.f_code is Referee._call.__code__:
            if self.recorder:
                self.has_drawn = False
                self.recorder.take_in_passing([frame], len(self.narrator.moments))
        elif self.has_drawn:
            self.take_snapshot(self._rules_frames())

    def take_snapshot(
        self, frames: list[FrameType], is_at_choice: bool = False, is_last: bool = False
    ) -> None:
        self.has_drawn = False
        if self.recorder:
            self.recorder.take(frames, len(self.narrator.moments), is_at_choice, is_last)

    def note(self, text: str, is_choice: bool = False, is_by_chance: bool = False) -> None:
        if self.recorder:
            self.recorder.note(Note(text, is_choice, is_by_chance))

    def say(self, *values: object, file: TextIO | None = None, **details: Any) -> None:
        """Stands in for the rule's `print`, and makes each line a step of the replay."""
        if file not in (None, sys.stdout, sys.stderr):
            print(*values, file=file, **details)
            return
        if self.narrator.hides_something:  # Printing might give a secret away.
            return
        self.read_variables()
        print(*values, file=(text := io.StringIO()), **details)
        for line in filter(str.strip, text.getvalue().splitlines()):
            self.narrator.tell(Moment(f"print: {line}"))
            self.note(f'"{line}"')


class _WatchedDeck(Deck):
    watch: _Watch
    origin = ""  # For a further deck, this says which one it is.

    def draw(self, *, face_down: bool = False) -> Card:
        self.watch.read_variables()
        card = super().draw(face_down=face_down)
        self.watch.has_drawn = True
        if self.watch.recorder:
            self.watch.recorder.out[id(card)] = card
        if self.origin:
            self.watch.note("", is_by_chance=True)
        before = len(moments := self.watch.narrator.moments)
        self.watch.narrator.drew(card)
        details = " face down" * bool(face_down) + self.origin
        if details and before < len(moments) <= MAX_MOMENTS:
            moments[-1].text += details
        return card

    def turn(self, card: Card) -> Card:
        self.watch.read_variables()
        self.watch.narrator.turned(super().turn(card))
        return card

    def roll(self, sides: int, *, face_down: bool = False) -> int:
        self.watch.read_variables()
        number, narrator = super().roll(sides, face_down=face_down), self.watch.narrator
        if face_down and self.watch.recorder:
            self.watch.recorder.hides_a_roll = True
        if face_down and narrator.is_for_player:
            narrator.hides_a_roll = True
            narrator.tell(Moment("roll a die face down"))
            self.watch.note("roll a die face down", is_by_chance=True)
        else:
            narrator.tell(Moment(f"roll {Roll(sides, number)}" + " face down" * bool(face_down)))
            self.watch.note(f"roll {number} on a d{sides}", is_by_chance=True)
        return number

    def given(self, condition: object) -> None:
        self.watch.read_variables()
        super().given(condition)

    def another(self, cards: DeckList | None = None) -> Self:
        self.watch.read_variables()
        other, number = super().another(cards), len(table_of(self).further) + 1
        other.watch, other.origin = self.watch, f" from deck {number}"
        self.watch.narrator.tell(Moment(f"shuffle deck {number}, of {other.size} cards"))
        if self.watch.recorder:
            self.watch.recorder.decks.append(other)
        return other

    def shuffle(self, cards: MutableSequence[Any]) -> None:
        self.watch.read_variables()
        super().shuffle(cards)
        self.watch.narrator.tell(Moment(f"shuffle {len(cards)} cards"))
        self.watch.note("shuffle", is_by_chance=True)

    def put_back(self, cards: Iterable[Card]) -> None:
        cards = list(cards)
        self.watch.read_variables()
        super().put_back(cards)
        if self.watch.recorder:
            self.watch.recorder.put_back(cards)
        hidden = self.watch.narrator.hidden
        names = ("??" if id(card) in hidden else card.name for card in cards)
        self.watch.narrator.tell(Moment(f"put back {' '.join(names)}"))


class _WatchedPlayer(Player):
    """A `_WatchedPlayer` makes the given picks, and then asks another player or else waits."""

    def __init__(self, watch: _Watch, picks: Sequence[int], then: Player | None) -> None:
        self._watch, self._picks, self._then = watch, picks, then
        self.made: list[int] = []
        self.offered: list[str] = []
        self.options: Sequence[object] | None = None
        self.complaint = ""

    def _decide(self, choices: int, options: Sequence[object] | None, view: object) -> int:
        self._watch.read_variables(is_at_choice=True)
        choice = super()._decide(choices, options, view)
        self.made.append(choice)
        numbered = f"{choice} (of 0 to {choices - 1})"
        self._watch.narrator.chose(numbered if options is None else options[choice])
        self._watch.note(_label(choice if options is None else options[choice]), True)
        return choice

    def _pick(self, choices: int) -> int:
        turn = len(self.made)
        if turn < len(self._picks):
            choice = self._picks[turn]
            if choice >= choices:
                self.complaint = (
                    f"choice number {turn + 1} is {choice}, but must be 0 to {choices - 1}"
                )
                raise _Waiting
            if self._then:
                self._then._overruled()
        elif self._then:
            choice = self._then._pick(choices)
        else:
            numbered = (f"Choice {pick}" for pick in range(choices))
            self.options = self._table.offered[0]
            self.offered = [*map(str, self.options or numbered)]
            raise _Waiting
        return choice


def _played(referee: Referee, deck: _WatchedDeck, player: Player, deal: str) -> Outcome | None:
    watch, narrator = deck.watch, deck.watch.narrator
    try:
        outcome = referee.play(deck, player, deal)
    except _Waiting:
        watch.take_snapshot(watch.frames, is_at_choice=True, is_last=True)
        return None
    narrator.hidden, narrator.hides_a_roll = (), False
    narrator.read_variables(watch.frames[:1])
    narrator.finish(outcome if isinstance(outcome, int) else None)
    watch.take_snapshot(watch.frames, is_last=True)
    return outcome


def _label(option: object) -> str:
    return plainly(option) if has_words(option) else f"choose {plainly(option)}"


def _scenes(recorder: Recorder, steps: list[Moment]) -> list[Moment]:
    """Returns the scenes of a game, and gives each step the layout of the scene that it led to."""
    found, first = scenes(recorder.snapshots), 0
    for scene, told in found:
        for step in steps[first : None if scene is found[-1][0] else told]:
            step.layout = scene.layout
        first = told
    return [scene for scene, _ in found]


def _as_played(setup: Setup, cards: list[Card]) -> Setup:
    """Returns the setup with only these cards in its deck, if they are fewer than the whole."""
    if len(cards) >= setup.pack.size:
        return setup
    short = setup.with_only(cards)
    return replace(short, game=replace(short.game, extras=setup.game.extras))


def watch_game(
    setup: Setup,
    seed: int,
    deal: int | None,
    order: list[Card] | None,
    picks: Sequence[int],
    seat: Seat | None,
    max_steps: int | None = None,
    *,
    for_player: bool = False,
) -> Replay:
    """Plays a numbered deal, or the cards in `order`, and returns its replay.

    `picks` settle the first choices, and the player from `seat` makes the rest. With no seat, the
    game stops there and waits. A replay `for_player` hides face-down cards until the game is over.
    """
    cards = order or dealt(setup.pack, seed, deal or 0)
    own = setup.game.extra(Narration)
    narrator = (own.narrator if own else Narrator)(setup, cards)
    table = table_for(setup, seed, deal or 0, order)
    deck = _WatchedDeck(setup.pack, order=None if setup.start else cards, table=table)
    table.observations = []
    narrator.hidden = table.face_down if for_player else ()
    narrator.is_for_player = for_player
    recorder = None if own else Recorder(setup, deck)
    deck.watch = watch = _Watch(setup, narrator, recorder)
    chooser = _WatchedPlayer(watch, picks, seat(deck, seed, deal or 0) if seat else None)
    referee = Referee(setup, max_steps, narrator.spies(), watch.say, on_pass=watch.on_pass)
    try:
        outcome = _played(referee, deck, chooser, deal_name(seed, deal, typed=bool(order)))
    except TableFault as fault:
        raise RuleError(str(fault)) from fault.__cause__
    score = None if isinstance(outcome, LeftOut | None) else plain_value(first_value(outcome))
    if len(chooser.made) < len(picks):
        unused = f"{len(picks)} choices were given, but the game has only {len(chooser.made)}"
        raise BadInput(chooser.complaint or unused)
    is_as_listed = not setup.start and not (isinstance(order, TypedDeal) and order.names_draws)
    wins = None if score is None else winning_scores(setup, [score])
    told = _scenes(recorder, narrator.moments) if recorder else narrator.moments
    spots = recorder.snapshots[-1].spots if recorder and recorder.snapshots else {}
    return Replay(
        setup=_as_played(setup, cards) if is_as_listed else setup,
        score=score,
        measures=dict(outcome) if isinstance(outcome, Measures) else None,
        left_out=outcome is LEFT_OUT,
        won=None if wins is None else score in wins,
        cards=[card.name for card in (cards if is_as_listed else order_of(deck))],
        seed=seed,
        deal=deal,
        steps=narrator.moments,
        scenes=told,
        choices=chooser.made,
        offered=chooser.offered,
        _options=None if chooser.options is None else list(chooser.options),
        _handles={key: spot.handle for key, spot in spots.items()},
        _order=order_of(deck),
        _hidden=frozenset(table.face_down) | {key for key, one in spots.items() if one.is_down},
        _drawn=deck.size - deck.left,
        _observations=table.observations,
    )
