"""CPython running the rule as written: the reference that every engine must equal."""

import traceback
from collections.abc import Mapping
from numbers import Integral

from longodds.errors import RuleError
from longodds.model.deck import SEATS, Deck, Misplay, Player, Seat
from longodds.model.games import Setup
from longodds.model.source import Line, first_line, users_functions
from longodds.reference.steps import CountedRule, OutOfSteps, Spy, default_step_limit

MAX_SCORE = 2**62


def deal_name(seed: int, deal: int | None, typed: bool = False) -> str:
    return "the typed cards" if typed else f"deal {deal} of seed {seed}"


def cause_of(error: BaseException) -> str:
    return str(error) if isinstance(error, Misplay) else f"{type(error).__name__}: {error}"


class Referee:
    """Plays one game at a time. Each thread needs its own."""

    def __init__(
        self, setup: Setup, max_steps: int | None = None, spies: Mapping[str, Spy] | None = None
    ) -> None:
        self.setup = setup
        self.max_steps = max_steps or default_step_limit(setup.pack.size)
        self._rule = CountedRule(setup.game.rule, self.max_steps, spies or {})
        self._takes_player = setup.game.takes_player

    def play_deal(self, seed: int, deal: int, player: str | Seat = "first") -> int | None:
        deck, seat = (
            Deck(self.setup.pack, seed, deal),
            SEATS[player] if isinstance(player, str) else player,
        )
        return self.play(deck, seat(deck, seed, deal), deal_name(seed, deal))

    def play(self, deck: Deck, player: Player, deal: object) -> int | None:
        """The score, True or False, or None for a game stopped at the step limit."""
        try:
            if self._takes_player:
                score = self._rule(deck, player, **self.setup.options)
            else:
                score = self._rule(deck, **self.setup.options)
        except OutOfSteps:
            return None
        except (Exception, SystemExit) as error:
            raise RuleError(f"{self._line_of(error)}, in {deal}: {cause_of(error)}") from error
        if type(score) in (bool, int) or isinstance(score, Integral):
            number = score if isinstance(score, bool) else int(score)  # type: ignore[call-overload]
            if abs(number) <= MAX_SCORE:
                return number
            cause = "the score overflows: it must lie between -2**62 and 2**62"
        elif type(score).__module__ == "numpy" and type(score).__name__.startswith("bool"):
            return bool(score)
        else:
            cause = f"returned {score!r:.60}, but a rule returns True, False or a whole number"
        line = first_line(self.setup.game.rule)._replace(number=self._rule.return_line)
        raise RuleError(f"{line}, in {deal}: {cause}")

    def _line_of(self, error: BaseException) -> Line:
        rule = self.setup.game.rule
        files = {function.__code__.co_filename for function in users_functions(rule)}
        frames = traceback.walk_tb(error.__traceback__)
        lines = [Line(frame.f_code.co_filename, number) for frame, number in frames]
        return next((line for line in reversed(lines) if line.file in files), first_line(rule))
