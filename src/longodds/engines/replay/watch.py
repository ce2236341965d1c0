"""A deck and a player that report to a narrator."""

import io
import sys
from collections.abc import Iterable, MutableSequence, Sequence
from types import FrameType
from typing import Any, TextIO

from longodds.engines.replay.narrator import Narration, Narrator
from longodds.engines.replay.replay import Moment, Replay
from longodds.engines.vetting import winning_scores
from longodds.errors import BadInput
from longodds.model.cards import Card
from longodds.model.deck import Deck, Player, Seat, dealt
from longodds.model.games import Setup
from longodds.model.reach import users_functions
from longodds.reference.referee import Referee, deal_name


class _Waiting(BaseException):
    """The game needs a choice that has not been made yet."""


class _Watch:
    def __init__(self, setup: Setup, narrator: Narrator) -> None:
        self.narrator = narrator
        self._files = {
            function.__code__.co_filename for function in users_functions(setup.game.rule)
        }
        self.frames: list[FrameType] = []

    def look(self) -> None:
        self.frames = []
        frame: FrameType | None = sys._getframe()
        while frame and frame.f_code is not Referee.play.__code__:
            if frame.f_code.co_filename in self._files:
                self.frames.insert(0, frame)
            frame = frame.f_back
        self.narrator.look(self.frames)

    def say(self, *values: object, file: TextIO | None = None, **details: Any) -> None:
        """The rule's `print`, as a step of the story."""
        if file not in (None, sys.stdout, sys.stderr):
            print(*values, file=file, **details)
            return
        self.look()
        print(*values, file=(text := io.StringIO()), **details)
        for line in filter(str.strip, text.getvalue().splitlines()):
            self.narrator.tell(Moment(f"print: {line}"))


class _WatchedDeck(Deck):
    watch: _Watch

    def draw(self) -> Card:
        self.watch.look()
        card = super().draw()
        self.watch.narrator.drew(card)
        return card

    def shuffle(self, cards: MutableSequence[Any]) -> None:
        self.watch.look()
        super().shuffle(cards)
        self.watch.narrator.tell(Moment(f"shuffle {len(cards)} cards"))

    def put_back(self, cards: Iterable[Card]) -> None:
        cards = list(cards)
        self.watch.look()
        super().put_back(cards)
        self.watch.narrator.tell(Moment(f"put back {' '.join(card.name for card in cards)}"))


class _WatchedPlayer(Player):
    def __init__(self, watch: _Watch, script: Sequence[int], then: Player | None) -> None:
        self._watch, self._script, self._then = watch, script, then
        self.made: list[int] = []
        self.offered: list[str] = []
        self.complaint = ""

    def _pick(self, choices: int) -> int:
        self._watch.look()
        turn = len(self.made)
        if turn < len(self._script):
            choice = self._script[turn]
            if choice >= choices:
                self.complaint = (
                    f"choice number {turn + 1} is {choice}, but must be 0 to {choices - 1}"
                )
                raise _Waiting
            if self._then:
                self._then._overruled(choice)
        elif self._then:
            choice = self._then.choose(choices)
        else:
            self.offered = self._watch.narrator.offer(choices)
            raise _Waiting
        self.made.append(choice)
        self._watch.narrator.chose(choice, choices)
        return choice


def watch_game(
    setup: Setup,
    seed: int,
    deal: int | None,
    order: list[Card] | None,
    script: Sequence[int],
    seat: Seat | None,
    max_steps: int | None = None,
) -> Replay:
    """Play a numbered deal or the cards in `order`. `script` makes the first choices and the player
    that `seat` seats the rest; with none, the game stops there and waits."""
    cards = order or dealt(setup.pack, seed, deal or 0)
    own = setup.game.extra(Narration)
    narrator = (own.narrator if own else Narrator)(setup, cards)
    deck = _WatchedDeck(setup.pack, seed, deal or 0, cards)
    deck.watch = watch = _Watch(setup, narrator)
    chooser = _WatchedPlayer(watch, script, seat(deck, seed, deal or 0) if seat else None)
    referee = Referee(setup, max_steps, narrator.spies(), watch.say)
    try:
        score = referee.play(deck, chooser, deal_name(seed, deal, typed=bool(order)))
        narrator.look(watch.frames[:1])
        narrator.finish(score)
    except _Waiting:
        score = None
    if len(chooser.made) < len(script):
        unused = f"{len(script)} choices were given, but the game has only {len(chooser.made)}"
        raise BadInput(chooser.complaint or unused)
    wins = None if score is None else winning_scores(setup, [score])
    return Replay(
        setup=setup,
        score=None if score is None else int(score),
        won=None if wins is None else score in wins,
        cards=[card.name for card in cards],
        seed=seed,
        deal=deal,
        steps=narrator.moments,
        choices=chooser.made,
        offered=chooser.offered,
    )
