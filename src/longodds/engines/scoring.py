"""Turns the outcomes of trial games into whole scores, and says which of those win."""

from dataclasses import dataclass
from functools import cached_property

from longodds.engines.aims import Aim, no_worth
from longodds.engines.score_runs import ScoreRun, is_among, runs_of
from longodds.model.outcomes import MAX_SCORE, LeftOut, Outcome, first_value

_FINE = 1 << 16  # A point has this many parts, for a rule whose scores may not be whole.


@dataclass(frozen=True)
class Scoring:
    """`Scoring` keeps a rule's own scores. Where a name wins, a win scores 1 and a loss 0."""

    aim: Aim
    is_whole: bool

    @property
    def sign(self) -> int:
        """Returns 1 if the higher of two scores is the better, and else -1."""
        return self.aim.sign if self.aim.winning_scores else self.aim.direction

    @cached_property
    def winning_runs(self) -> list[ScoreRun]:
        """Returns the scores that win. There are none where a name wins."""
        wins = (win for win in self.aim.winning_scores if win % 1 == 0 or not self.is_whole)
        return runs_of(map(self.score, wins))

    def is_win(self, score: int) -> bool:
        return is_among(score, self.winning_runs)

    def score(self, outcome: Outcome) -> int:
        wins = self.aim.winning_scores
        worth = first_value(outcome) if wins and not isinstance(outcome, LeftOut) else None
        if isinstance(worth, str):  # A name counts as a clear miss.
            edge = wins[0] if self.sign > 0 else wins[-1]
            worth = edge - self.sign * (1 + max(edge, -edge))
        elif worth is None:
            if not self.aim.wins and not isinstance(outcome, LeftOut):
                if isinstance(name := first_value(outcome), str):
                    raise no_worth("the player", name)
            worth = self.aim.worth(outcome)
        return max(-MAX_SCORE, min(round(worth if self.is_whole else worth * _FINE), MAX_SCORE))
