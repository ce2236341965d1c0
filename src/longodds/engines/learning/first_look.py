"""Plays a few games at random in CPython, to see whether a table could be learned at all."""

from collections.abc import Hashable, Sequence

from longodds.engines.learning.evidence import MOST_CELLS
from longodds.engines.onlooking import random_games
from longodds.engines.question import Question
from longodds.errors import Refusal
from longodds.model.games import Setup
from longodds.model.observations import describe_offer
from longodds.model.outcomes import LeftOut, Outcome

_FEW_GAMES, _MOST_GAMES = 60, 1500
_ENOUGH_OFFERS, _ENOUGH_REPEATS = 1500, 3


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


def first_look(question: Question) -> list[Outcome]:
    """Returns the outcomes of some games. Raises `TooVaried` if they hardly ever share an offer."""
    outcomes, earlier, latest, repeats = list[Outcome](), set[Hashable](), set[Hashable](), 0

    def note(choices: int, options: Sequence[object] | None, view: object) -> None:
        if choices > 1 and len(latest) < _ENOUGH_OFFERS // 10 and repeats < _ENOUGH_REPEATS:
            latest.add((choices, describe_offer(options, view, lambda card: card)))

    for deal, outcome in enumerate(random_games(question, _MOST_GAMES, note)):
        if not isinstance(outcome, LeftOut | None):
            outcomes.append(outcome)
        repeats += len(earlier & latest)
        earlier |= latest
        latest.clear()
        if len(earlier) >= _ENOUGH_OFFERS and repeats < _ENOUGH_REPEATS:
            raise TooVaried(question.setup)
        if deal >= _FEW_GAMES and (repeats >= _ENOUGH_REPEATS or not earlier):
            break
    return outcomes
