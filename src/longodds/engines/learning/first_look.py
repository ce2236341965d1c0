"""Plays a few games at random in CPython, to see whether a table could be learned at all."""

from collections.abc import Hashable

from longodds.engines.learning.evidence import MOST_CELLS
from longodds.engines.question import Question
from longodds.errors import Refusal
from longodds.model.deck import Deck
from longodds.model.games import Setup
from longodds.model.observations import describe_offer
from longodds.model.outcomes import LeftOut, Outcome
from longodds.model.players import RandomPlayer
from longodds.reference.referee import Referee, deal_name

_FEW_GAMES, _MOST_GAMES = 60, 1500
_ENOUGH_OFFERS, _ENOUGH_REPEATS = 1500, 3
_MOST_PICKS = 20_000


class TooVaried(Refusal):
    """`TooVaried` says that a game's choices show too many different things for a table."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(
            f"{setup.game.name} is too varied to learn: its choices show more than the "
            f"{MOST_CELLS:,} different views and sets of options that a table holds. Put in the "
            "view only a few numbers or words that the decision turns on, as in view=(total, "
            "dealer.rank), in place of whole hands, piles or objects, and offer kinds of move in "
            "place of particular cards. --player lookahead needs no such view"
        )


class _Enough(BaseException):
    """Enough picks have been made."""


class _Onlooker(RandomPlayer):
    """An `_Onlooker` picks at random, and notes the different offers of its game."""

    def __init__(self, deal: int, most_picks: int) -> None:
        super().__init__(0, deal)
        self.offers, self.picks_left = set[Hashable](), most_picks

    def _pick(self, choices: int) -> int:
        self.picks_left -= 1
        if self.picks_left < 0:
            raise _Enough
        if choices > 1 and len(self.offers) < _ENOUGH_OFFERS // 10:
            self.offers.add((choices, describe_offer(*self._table.offered, lambda card: card)))
        return super()._pick(choices)


def first_look(question: Question) -> list[Outcome]:
    """Returns the outcomes of some games. Raises `TooVaried` if they hardly ever share an offer."""
    referee, outcomes = Referee(question.setup, question.step_limit), []
    offers, repeats, picks_left = set[Hashable](), 0, _MOST_PICKS
    with referee.seated():
        for deal in range(_MOST_GAMES):
            player = _Onlooker(deal, picks_left)
            try:
                outcome = referee.play(Deck(question.setup.pack, 0, deal), player, deal_name(0, deal))
            except _Enough:
                break
            if not isinstance(outcome, LeftOut | None):
                outcomes.append(outcome)
            repeats, picks_left = repeats + len(offers & player.offers), player.picks_left
            offers |= player.offers
            if len(offers) >= _ENOUGH_OFFERS and repeats < _ENOUGH_REPEATS:
                raise TooVaried(question.setup)
            if deal >= _FEW_GAMES and (repeats >= _ENOUGH_REPEATS or not offers):
                break
    return outcomes
