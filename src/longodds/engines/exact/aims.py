"""What best play seeks."""

from dataclasses import dataclass

from longodds.errors import Refusal
from longodds.model.games import Setup
from longodds.model.outcomes import LeftOut, Outcome, Score, Value, first_value

CHOICE_SWAYS_CONDITION = (
    "best play is refused, since whether deck.given counts a game depends on the choices"
)


@dataclass(frozen=True)
class Aim:
    """The highest mean score, or with `sign` -1 the lowest. If a name `wins`, its chance."""

    sign: int
    wins: frozenset[Value] | None

    @classmethod
    def of(cls, setup: Setup, minimize: bool) -> "Aim":
        return cls(-1 if minimize else 1, setup.game.wins)

    def worth(self, outcome: Outcome) -> Score:
        if isinstance(outcome, LeftOut):
            return 0
        value = first_value(outcome)
        if self.wins and names_a_win(self.wins):
            return int(value in self.wins)
        if isinstance(value, str):
            raise no_worth("best play", value)
        return value


def names_a_win(wins: frozenset[Value] | None) -> bool:
    return any(isinstance(value, str) for value in wins or ())


class NoWorth(Refusal):
    """An outcome is a name, and none is said to win."""


def no_worth(seeker: str, name: str) -> NoWorth:
    return NoWorth(
        f"{seeker} cannot tell what {name!r} is worth. Return a number in its place, or name the "
        "outcomes to seek with @longodds.game(wins=...)"
    )
