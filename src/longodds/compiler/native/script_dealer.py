"""Deals a game that is under way, for `--after`. `model.start.ResumedTable` is the plain twin.

The scripts are laid out as words: a threshold and a place for each, and then their events. The low
bits of an event say what sort it is.
"""

from longodds.compiler.kernels.card_codes import CardCode
from longodds.compiler.kernels.games import NO_PICK, Cards, Dealer
from longodds.compiler.kernels.language import Int64s
from longodds.model.cards import Card
from longodds.model.chance import DECK_SHUFFLE, DEPTH, Source
from longodds.model.history import Digests
from longodds.model.scripts import Event, Further, number_of
from longodds.model.start import LOT_STEPS, Start
from longodds.model.streams import AFTER, MAX_BOUND, Stream

_OWN_CARD, _OTHER, _UNNAMED, _END = range(4)
_SORT_BITS = 2


def encode_scripts(start: Start, coding: CardCode) -> list[int]:
    """Returns a position's scripts as the words that a `ScriptDealer` reads."""

    def word(event: Event) -> int:
        if event is None:
            return _UNNAMED
        if isinstance(event, Card):
            return coding.encode(event) << _SORT_BITS | _OWN_CARD
        value = coding.encode(event.card) if isinstance(event, Further) else number_of(event)
        return value << _SORT_BITS | _OTHER

    head: list[int] = []
    events: list[int] = []
    for threshold, (script, _) in zip(start.thresholds, start.scripts, strict=True):
        head += [threshold, 2 * len(start.scripts) + len(events)]
        events += [*map(word, script), _END]
    return head + events


class ScriptDealer(Dealer):
    """A `ScriptDealer` picks one of the scripts by lot, follows it, and then deals at random."""

    def __init__(self, scripts: Int64s, seed: int, deal: int) -> None:
        self._words, self._dice, lot, entry = scripts, Stream(seed, deal, AFTER), 0, 0
        for _ in range(LOT_STEPS):
            lot = lot << 16 | self._dice.below(MAX_BOUND)
        while lot >= scripts[entry]:
            entry += 2
        self._cursor = scripts[entry + 1]

    @property
    def is_scripted(self) -> bool:
        return self._words[self._cursor] != _END

    def _next(self) -> int:
        """Returns the face or the number that the next event names, or -1 if it names none."""
        event = self._words[self._cursor]
        self._cursor += event != _END
        return -1 if event & _UNNAMED else event >> _SORT_BITS

    def draw(self, source: Source, cards: Cards) -> int:
        face, place = self._next(), 0
        if face < 0:
            return self._dice.below(cards.count) if source.further else self._any_spare(cards)
        while cards.face(place) != face:
            place += 1
        return place

    def _any_spare(self, cards: Cards) -> int:
        """Returns a random place, sparing the first copies of a card that the script will draw."""
        while True:
            place = self._dice.below(cards.count)
            face, kept, ahead = cards.face(place), 0, self._cursor
            while self._words[ahead] != _END:
                kept += self._words[ahead] == face << _SORT_BITS | _OWN_CARD
                ahead += 1
            for earlier in range(place if kept else 0):
                kept -= cards.face(earlier) == face
            if kept <= 0:
                return place

    def number(self, source: Source, ways: int, stream: Stream) -> int:
        number = -1 if source in (DECK_SHUFFLE, DEPTH) else self._next()
        return stream.below(ways) if number < 0 else number

    def pick(self, choices: int, offer: Digests) -> int:
        return max(self._next(), NO_PICK)
