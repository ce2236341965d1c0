"""Learns a table by rounds of practice, each of which follows the table that the last one left.

No round depends on how many are to come. So learning may stop after any of them, and the effort
spent by then learns the same table again.
"""

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from longodds.compiler.ir.program import Unsupported
from longodds.compiler.pipeline import analyse
from longodds.compiler.remembering import Memo
from longodds.debug import show_debug, timing
from longodds.engines.learning.evidence import Advantages
from longodds.engines.learning.first_look import TooVaried, first_look
from longodds.engines.learning.kernel import COARSE, ONCE, USUAL_VISITS, Practised, Round, Valuation
from longodds.engines.learning.practice import Practice, Words
from longodds.engines.learning.table import SHOWS_OFFERS, LearnedTable, Learnt
from longodds.engines.question import Question
from longodds.engines.scoring import Scoring
from longodds.engines.vetting import gives_a_view
from longodds.model.players import PlayerKind
from longodds.reporting import notice, progress
from longodds.stopping import interruptible, seconds_left

FULL_WORK = 6e9  # This counts the passes of loops, the picks, and the cards and rolls.
_WORK_A_GAME = 20  # Starting a game or a trial costs about as much as so many passes of a loop.
_SLOWNESS = 2000  # CPython takes about so many times as long.
_FIRST_DEALS, _GROWTH = 64, 0.07
_EARLY_DEALS = 1_000_000  # Up to here half of the games explore, and afterwards a quarter.
_FADING = 2  # A round's weight is the deals up to it, to this power.
_SPREAD, _TIE_SPREAD, _WIN = 1 << 16, 1 << 10, 1 << 24  # These are in units of worth.
_LEAST_DEALS = 200_000  # So many are played before the picks can count as settled.
_MOST_MISSED, _MOST_UNDECIDED = 0.05, 0.02
_RECENT = 8  # The final table is one of so many last ones.


def learn(
    question: Question, work: float = FULL_WORK, compiles: bool = True, threads: int | None = None
) -> LearnedTable:
    """Returns the table that the question's effort learns, for the game from its beginning.

    With no effort, learning goes on until the picks are settled or it has done this much `work`. It
    also stops once half of the command's time is gone. Raises `TooVaried` if no table can serve.
    """
    whole, must_leave = question.from_beginning(), seconds_left() / 2
    memo = _memo(whole, work, compiles)
    if known := memo.recall():
        return known
    outcomes = first_look(whole)
    practice = Practice(whole, compiles, threads)
    scores = [*map(practice.scoring.score, outcomes)]
    learner = _Learner(practice, _valuation(scores or [0], practice.scoring))
    if not practice.is_compiled:
        work /= _SLOWNESS
        reason = analyse(whole.setup, switches=SHOWS_OFFERS).outcome
        if isinstance(reason, Unsupported):
            notice(f"learning in CPython, far more slowly. Cannot compile {reason}")
        elif compiles:
            notice(
                "learning in CPython, far more slowly, since a view or an option is an object "
                "whose fields may change. Make its class a dataclass, or show a tuple"
            )

    def play_rounds() -> bool:
        """Returns whether learning came to its end, and was not cut short by the clock."""
        while True:
            learner.play_round()
            done = learner.games / question.effort if question.effort else learner.work / work
            progress(f"learning: {learner.games:,} trial games", min(done, 1), 1)
            if done >= 1 or (not question.effort and learner.is_settled):
                return True
            if seconds_left() < must_leave < math.inf:
                return False

    with timing("learning"):
        is_whole = interruptible(play_rounds)
    table = learner.table(question.effort, gives_a_view(whole))
    if practice.is_compiled:  # Any other rule may read a file or a clock.
        if is_whole and not question.effort:
            memo.keep(table)
        _memo(replace(whole, effort=table.effort), work, compiles).keep(table)
    return table


def _memo(question: Question, work: float, compiles: bool) -> Memo[LearnedTable]:
    topic = question.played_by(PlayerKind.LEARNED, question.effort).topic
    return Memo(question.setup, "learned table", topic, compiles, 0 if question.effort else work)


def _valuation(scores: Sequence[int], scoring: Scoring) -> Valuation:
    """Returns worths that are fine enough for such scores. A win outweighs any score."""
    middle = sum(scores) // len(scores)
    spread = math.sqrt(sum((score - middle) ** 2 for score in scores) / len(scores)) or 1
    scale = (_TIE_SPREAD if scoring.winning_runs else _SPREAD) / spread
    unfinished = -8 * round((max(scores) - min(scores) + spread) * scale)
    return Valuation(middle, scoring.sign * scale, _WIN, unfinished)


class _Played(NamedTuple):
    """This is a table that one round followed, and the share of its games that did not finish."""

    picks: Words
    close: NDArray[np.bool_]
    unfinished: float


class _Learner:
    def __init__(self, practice: Practice, valuation: Valuation) -> None:
        self._practice, self._valuation = practice, valuation
        self._evidence = Advantages(_TIE_SPREAD if practice.scoring.winning_runs else _SPREAD)
        self.games = self.work = self._deals = self._games_before = self._longest = 0
        self._most_picks = practice.referee.max_steps
        # These sums fade as the evidence does. They are of the games that did not explore.
        self._weight = self._usual = self._worth = self._squares = 0.0
        self._choices = self._missed = 0.0
        self._recent = deque[_Played](maxlen=_RECENT)
        self._last_doubt = 0  # This many deals had been played when the picks were last unsettled.

    @property
    def is_settled(self) -> bool:
        return self._deals >= max(_LEAST_DEALS, 2 * self._last_doubt)

    @property
    def _spread(self) -> float:
        """Returns the standard deviation of a game's worth, or a little more than nothing."""
        mean, squares = (total / (self._usual or 1) for total in (self._worth, self._squares))
        return math.sqrt(max(squares * 4**COARSE - mean * mean, 4**COARSE))

    def play_round(self) -> None:
        evidence, start = self._evidence, self._deals
        self._deals += max(_FIRST_DEALS, math.ceil(start * _GROWTH))
        typical = round(self._choices / (self._usual or 1))
        exploring = ONCE // (2 if start < _EARLY_DEALS else 4)
        plan = Round(exploring, typical, self._longest, self._most_picks)
        deals = range(start, self._deals)
        found = self._practice.play(evidence.cells(), self._valuation, plan, deals)
        total, kept = found.total, math.prod([start / self._deals] * _FADING)
        self._count(total, len(deals), kept)
        evidence.take_in(found, kept)
        spread, unfinished = self._spread, total.unfinished / (total.usual or 1)
        self._recent.append(_Played(evidence.final_picks(), evidence.close(spread), unfinished))
        choices = total.misses + int(found.cells[:, USUAL_VISITS].sum())
        self._choices, self._missed = self._choices * kept + choices, total.misses / (choices or 1)
        if evidence.is_full and self._missed > _MOST_MISSED:
            raise TooVaried(self._practice.referee.setup)
        evidence.improve(spread)
        is_met = evidence.usual_visits >= 1
        undecided = np.count_nonzero(evidence.undecided(spread) & is_met)
        if undecided > _MOST_UNDECIDED * np.count_nonzero(is_met):
            self._last_doubt = self._deals
        evidence.allot(spread, self._weight)
        evidence.add_cells(found.news)
        counts = f"{self._deals:,} deals, {self.games:,} games, work {self.work:,}"
        show_debug("learning", f"{counts}: {len(evidence.keys):,} cells, {undecided:,} undecided")

    def _count(self, total: Practised, deals: int, kept: float) -> None:
        self._games_before, self.games = self.games, self.games + total.games
        self.work += total.work + _WORK_A_GAME * total.games
        self._weight, self._usual = self._weight * kept + deals, self._usual * kept + total.usual
        self._worth = self._worth * kept + total.worth
        self._squares = self._squares * kept + total.squares
        # A game that is left out leaves the mean as it is.
        left_out = round(self._worth / (self._usual or 1))
        self._valuation = self._valuation._replace(left_out=left_out)
        self._longest = max(self._longest, total.longest)
        if self._longest:
            self._most_picks = 4 * self._longest + 64

    def table(self, asked: int, has_views: bool) -> LearnedTable:
        """Returns the latest table that left about as few games unfinished as any recent one.

        Between two options that lose nothing, chance may have put one that goes round for ever.
        """
        fewest = min(played.unfinished for played in self._recent)
        picks, close, _ = [one for one in self._recent if one.unfinished <= 1.5 * fewest][-1]
        columns = picks.tolist(), self._evidence.sizes.tolist(), close.tolist()
        cells = dict(zip(self._evidence.keys, map(Learnt, *columns), strict=False))
        effort = asked if 0 < asked <= self.games else _roundest(self._games_before, self.games)
        return LearnedTable(cells, effort, self._deals, self._most_picks, has_views, self._missed)


def _roundest(below: int, most: int) -> int:
    """Returns the number above `below`, and at most `most`, that has the most trailing zeros."""
    rounded = (most - most % int(10**zeros) for zeros in range(len(str(most))))
    return min(number for number in rounded if number > below)
