"""Finding a card that is drawn face up before a choice, and first read after it.

Such a card is probably meant to be face down, yet best play sees it.
"""

import sys
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

from longodds.errors import RuleError
from longodds.model.cards import Card
from longodds.model.deck import Deck
from longodds.model.deck_list import DeckList
from longodds.model.games import Setup
from longodds.model.players import RandomPlayer
from longodds.model.sights import describe
from longodds.model.source import Line
from longodds.model.start import Further
from longodds.reference.referee import Referee
from longodds.reference.scripted import Veiled
from longodds.stopping import current_flag, for_at_most

_DEALS, _SECONDS = 200, 0.3
_OURS = str(Path(__file__).parents[1])


class _ReadLate(BaseException):
    pass


class _NotingPlayer(RandomPlayer):
    choices_made = cards_listed = 0
    is_showing = False  # so a card that is read now is meant to be seen

    def _decide(self, choices: int, options: Sequence[object] | None, view: object) -> int:
        self.is_showing = True
        describe((options, view), hash)
        self.is_showing = False
        self.choices_made += choices > 1
        return super()._decide(choices, options, view)


class _NotingDeck(Deck):
    player: _NotingPlayer

    def draw(self, *, face_down: bool = False) -> Card:
        card = super().draw(face_down=face_down)
        if face_down:
            return card
        player, line, drawn_at = self.player, _calling_line(), self.player.choices_made
        is_read = self.player.cards_listed > 0  # as seen, by `--after`
        self.player.cards_listed -= 1

        def look() -> Card:
            nonlocal is_read
            if not is_read and player.choices_made > drawn_at and not player.is_showing:
                raise _ReadLate(line)
            is_read = True
            return card

        return Veiled(look)

    def another(self, cards: DeckList | None = None) -> Self:
        other = super().another(cards)
        other.player = self.player
        return other

    def put_back(self, cards: Iterable[Card]) -> None:
        returned = list(cards)
        self.player.is_showing = True
        super().put_back(card.look() if isinstance(card, Veiled) else card for card in returned)
        self.player.is_showing = False


def draw_that_is_read_late(setup: Setup) -> Line | None:
    """The line that draws one, in a few trial games."""
    referee, script = Referee(setup), setup.start.scripts[0][0] if setup.start else ()
    try:
        with for_at_most(_SECONDS), referee.seated():
            for deal in range(_DEALS):
                current_flag().check()
                deck = _NotingDeck(setup.pack, 0, deal)
                deck.player = _NotingPlayer(0, deal)
                deck.player.cards_listed = sum(
                    isinstance(event, Card | Further) for event in script
                )
                with suppress(RuleError):
                    referee.play(deck, deck.player, "a trial")
    except _ReadLate as late:
        line: Line = late.args[0]
        return line
    return None


def _calling_line() -> Line:
    frame = sys._getframe()
    while frame.f_back and frame.f_code.co_filename.startswith(_OURS):
        frame = frame.f_back
    return Line(frame.f_code.co_filename, frame.f_lineno)
