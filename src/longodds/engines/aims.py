"""Defines the `Aim`, which is what every player and all advice seek."""

from dataclasses import dataclass
from functools import cached_property

from longodds.errors import Refusal
from longodds.model.games import Setup
from longodds.model.outcomes import LeftOut, Outcome, Score, Value, first_value, scores_among


@dataclass(frozen=True)
class Aim:
    """An `Aim` says which outcomes are sought.

    Where there are `wins`, players seek the chance of one, and the score only breaks ties.
    Otherwise they seek the mean score. `sign` is 1 if high scores are better, and else -1.
    `minimize` records whether the user asked for low scores, as opposed to the game itself.
    """

    sign: int
    wins: frozenset[Value] | None
    minimize: bool = False

    @classmethod
    def of(cls, setup: Setup, minimize: bool = False) -> "Aim":
        """Returns the game's own aim, which `minimize` turns towards low scores."""
        game = setup.game
        return cls(-1 if minimize or game.low_is_better else 1, game.wins or None, minimize)

    @property
    def low_is_better(self) -> bool:
        """Returns whether a low score is better than a high one."""
        return self.sign < 0

    @property
    def direction(self) -> int:
        """Returns 1 if the mean worth is to be as high as it can be, and -1 if as low."""
        return 1 if self.wins else self.sign

    @cached_property
    def winning_scores(self) -> list[Score]:
        """Returns the scores that win, in order. The list is empty if any name wins."""
        return [] if names_a_win(self.wins) else sorted(scores_among(self.wins or ()))

    def worth(self, outcome: Outcome) -> Score:
        """Returns what is sought of one game: 1 for a win and 0 for a loss, or else its score."""
        if isinstance(outcome, LeftOut):
            return 0
        value = first_value(outcome)
        if self.wins:
            return int(value in self.wins)
        if isinstance(value, str):
            raise no_worth("best play", value)
        return value

    def tie_break(self, outcome: Outcome) -> Score:
        """Returns the value whose mean is to be highest, among moves of equal worth."""
        value = None if isinstance(outcome, LeftOut) else first_value(outcome)
        return 0 if value is None or isinstance(value, str) or not self.wins else self.sign * value


def names_a_win(wins: frozenset[Value] | None) -> bool:
    """Returns whether a name, as opposed to a score, is among these wins."""
    return any(isinstance(value, str) for value in wins or ())


class NoWorth(Refusal):
    """`NoWorth` says that a player has nothing to seek, as an outcome is a name and none wins."""


def no_worth(seeker: str, name: str) -> NoWorth:
    """Returns the error for a `seeker`, such as "best play", that has met this named outcome."""
    return NoWorth(
        f"{seeker} cannot tell what {name!r} is worth. Return a number in its place, or name the "
        'outcomes to seek, as in @longodds.game(wins="won")'
    )
