"""Playing deals twice, to find what a rule hides: dice, a memory, or the order of a set of text."""

from longodds.errors import RuleError
from longodds.model.deck import Deck, RandomPlayer
from longodds.model.games import Setup
from longodds.reference.referee import Referee
from longodds.stopping import current_flag, for_at_most

DEALS, SECONDS = 300, 0.25
SEED = 0
Outcome = tuple[int | None, int] | str  # the score and the cards left, or else an error


def outcomes(setup: Setup, deals: list[int], seconds: float = SECONDS) -> dict[int, Outcome]:
    """Of as many of the deals as there is time for."""
    referee = Referee(setup)
    found: dict[int, Outcome] = {}
    with for_at_most(seconds), referee.seated():
        for deal in deals:
            current_flag().check()
            deck = Deck(setup.pack, SEED, deal)
            try:
                found[deal] = referee.play(deck, RandomPlayer(SEED, deal), "a trial"), deck.left
            except RuleError:
                found[deal] = "an error"
    return found


def first_difference(first: dict[int, Outcome], second: dict[int, Outcome]) -> int | None:
    return min(
        (deal for deal in second if first.get(deal, second[deal]) != second[deal]), default=None
    )
