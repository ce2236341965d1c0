"""Defines a `Breakdown`, which asks how the measures of each game go together."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeVar

from longodds.engines.measures import headed_by_first
from longodds.errors import BadInput, LongoddsError, nearest
from longodds.model.games import Setup
from longodds.model.outcomes import LeftOut, Value, measures_of
from longodds.model.players import SEATS, PlayerKind
from longodds.reference.referee import Referee
from longodds.results.quantities import Quantity
from longodds.results.result import Result
from longodds.stopping import for_at_most

SomeResult = TypeVar("SomeResult", bound=Result)
_TRIAL_DEALS, _TRIAL_SECONDS = 20, 0.2


@dataclass(frozen=True)
class Breakdown:
    """A `Breakdown` names a measure to split the others `by`, or two for a `ratio`, or both."""

    by: str | None = None
    ratio: tuple[str, str] | None = None

    @classmethod
    def read(cls, setup: Setup, by: object, ratio: object) -> "Breakdown | None":
        """Checks the user's arguments against a trial game, and returns None if there are none."""
        if by is None and ratio is None:
            return None
        if not isinstance(by, str | None):
            raise BadInput("by is the name of one measure")
        pair = [part.strip() for part in ratio.split("/")] if isinstance(ratio, str) else ratio
        match pair:
            case [str(top), str(bottom)] if top and bottom:
                asked = cls(by, (top, bottom))
            case None:
                asked = cls(by)
            case _:
                raise BadInput(f"ratio names two measures, as in gain/stake, not {ratio!r:.60}")
        if measures := _trial_measures(setup):
            asked.check(setup, measures)
        return asked

    @property
    def keys(self) -> dict[str, object]:
        """Returns what a checkpoint's identity has of it."""
        return {key: value for key, value in vars(self).items() if value is not None}

    def check(self, setup: Setup, measures: Mapping[str, Collection[object]]) -> None:
        """Raises `BadInput` unless it suits measures that have had these values."""
        for name in [self.by] * (self.by is not None) + [*(self.ratio or ())]:
            if name and name in measures:
                continue
            if name == self.by and name in setup.options:
                hint = f"{name} is one of its options, so use compare --over {name}=..."
            elif "" in measures:
                hint = 'It returns one value; return several in a dict, as in {"won": 1, "turn": 3}'
            else:
                hint = f"{nearest(name or '', measures)} It returns {', '.join(measures)}".lstrip()
            raise BadInput(
                f"the rule has no measure called {name}. {hint}",
                about=["by" if name == self.by else "ratio"],
            )
        if self.by is not None and len(measures) == 1:
            raise BadInput(
                f"{self.by} is the rule's only measure, so there is no other to split", about=["by"]
            )
        for name in self.ratio or ():
            if (
                text := next((one for one in measures[name] if isinstance(one, str)), None)
            ) is not None:
                raise BadInput(
                    f"a ratio is of two means, but {name} has names, such as {text!r:.40}. "
                    f"--by {name} splits the other measures by it",
                    about=["ratio"],
                )

    def group(self, result: SomeResult, value: Value, given: Quantity) -> SomeResult:
        """Returns the result of the games with one value as a group's, of the other measures."""
        assert self.by and result.measures
        measures = {
            name: replace(one, given=given, within=(self.by, value))
            for name, one in result.measures.items()
            if name != self.by
        }
        group = headed_by_first(measures)
        assert isinstance(group, type(result))
        return replace(group, ratio=result.ratio, ratio_of=result.ratio_of)


def _trial_measures(setup: Setup) -> dict[str, list[Value]]:
    """Returns the measures of a game that is played at random, so that a slip is found at once."""
    with suppress(LongoddsError), for_at_most(_TRIAL_SECONDS):
        referee = Referee(setup)
        for deal in range(_TRIAL_DEALS):
            outcome = referee.play_deal(0, deal, SEATS[PlayerKind.RANDOM])
            if not isinstance(outcome, LeftOut | None):
                return {name: [value] for name, value in measures_of(outcome)}
    return {}
