"""Plays a few games before any real one, to settle how trials are played and valued."""

import math
from array import array
from collections.abc import Callable
from typing import NamedTuple

from longodds.compiler.kernels.games import UNFINISHED
from longodds.engines.lookahead.tree import UNIT
from longodds.engines.lookahead.trial_dealer import Style
from longodds.engines.lookahead.trial_kernel import BUCKETS, Worths
from longodds.engines.lookahead.trials import Trials, zeros
from longodds.engines.scoring import Scoring

_ALL = 1 << 20
# These pick any option, any but the last, any but the first, the first, and the last.
_STYLES = Style(0, 0), Style(0, 1), Style(1, 0), Style(0, _ALL), Style(_ALL, 0)
_AS_GOOD = 0.1  # A more varied style may fall short of the best by this many spreads.
_MARGIN = 8  # Beyond this many times the range of the pilot's scores, all are worth the same.
_MOST_WORTH = 1 << 18
_STEEPNESS = 2.0  # This is how fast a miss loses worth.
_PLENTY = 20  # This many wins in the pilot are enough to judge a style by.
_FEW_WINS = 60  # With no more in an option's trials, wins alone are too noisy to go by.
_LEAST_GUIDANCE = 0.01
_LONGER = 2  # A win is worth a loss of so many times the pilot's longest game.


class _Loss(NamedTuple):
    """This is the one score of every lost game, with the spread and the most of their progress."""

    score: int
    spread: float
    longest: int


class StylePilot:
    """A `StylePilot` tries each style, and keeps the most varied `style` of those that do best.

    That style follows a learned table, if there is one and it does clearly better.
    """

    def __init__(self, trials: Trials, games: int) -> None:
        scoring = self._scoring = trials.scoring
        styles = [*_STYLES, *[Style(0, 0, is_guided=True)] * (trials.guide is not None)]
        ends = [_play(trials, style, games) for style in styles]
        played = [[score for score, _ in row] for row in ends]
        self._finished = [one for scores in played for one in scores if one != UNFINISHED] or [0]
        sign, spread = scoring.sign, _spread(self._finished)
        self._worst = sign * (min(sign * score for score in self._finished) - spread)
        self._loss = _plain_loss([end for row in ends for end in row], scoring)
        wins = [sum(map(self._is_win, scores)) for scores in played]
        if max(wins) >= _PLENTY:
            merits, allowance = [*map(float, wins)], 2 * math.sqrt(max(wins))
        elif self._loss:
            merits = [math.fsum(progress for _, progress in row) / (len(row) or 1) for row in ends]
            allowance = _AS_GOOD * self._loss.spread
        else:
            scores = ([self._worst if one == UNFINISHED else one for one in row] for row in played)
            merits = [sign * math.fsum(row) / (len(row) or 1) for row in scores]
            allowance = _AS_GOOD * spread
        place = next(at for at, merit in enumerate(merits) if merit >= max(merits) - allowance)
        self.style, self._win_rate = styles[place], wins[place] / games

    def _is_win(self, score: int) -> bool:
        if self._loss and not self._scoring.winning_runs:
            return score not in (UNFINISHED, self._loss.score)
        return self._scoring.is_win(score)

    def worths(self, trials_an_option: float) -> Worths:
        """Returns what each score is worth to a trial.

        Where some scores win, trials seek those. A near miss guides them while wins are too scarce
        to go by, and counts for less the more wins they can expect. If all losses score the same,
        a longer game counts as a nearer miss.
        """
        scoring, finished = self._scoring, self._finished
        expected, spread = self._win_rate * trials_an_option, _spread(finished)
        guidance = max((_FEW_WINS / max(expected, _FEW_WINS)) ** 2, _LEAST_GUIDANCE)
        if self._loss and guidance > _LEAST_GUIDANCE:
            return _by_progress(self._loss, scoring, guidance, self._win_rate)
        if not scoring.winning_runs:
            return _tabulated(lambda score: scoring.sign * score, finished, self._worst, scoring, 0)

        def nearness(score: float) -> float:
            miss = min(max(run.low - score, score - run.high, 0) for run in scoring.winning_runs)
            near = 1 / (1 + miss / spread * _STEEPNESS)
            return guidance * near * near

        return _tabulated(nearness, finished, self._worst, scoring, 1 - guidance)


def _play(trials: Trials, style: Style, games: int) -> list[tuple[int, int]]:
    """Returns the score and the progress of some games that are played in a style."""
    manner = trials.manner(style, Worths(zeros(BUCKETS)), 0)
    return trials.decision(trials.new_knowledge(), 1, 0, manner).play([0], games, games, kept=games)


def _plain_loss(ends: list[tuple[int, int]], scoring: Scoring) -> _Loss | None:
    """Describes the losses of a game that says only won or lost, if the longer are the nearer."""
    scores = {score for score, _ in ends} - {UNFINISHED}
    misses = [score for score in scores if not scoring.is_win(score)]
    if not misses or len(misses) > (1 if scoring.winning_runs else 2):
        return None
    loss = min(misses, key=lambda score: scoring.sign * score)
    lost = [progress for score, progress in ends if score == loss]
    won = [progress for score, progress in ends if score not in (loss, UNFINISHED)]
    if min(lost) == max(lost) or (won and sum(won) * len(lost) <= sum(lost) * len(won)):
        return None
    return _Loss(loss, _spread(lost), max(lost + won))


def _by_progress(loss: _Loss, scoring: Scoring, guidance: float, win_rate: float) -> Worths:
    """Returns worths by which any win is best, and a loss is the better the further it got."""
    top = loss.longest * _LONGER / loss.spread
    unit = UNIT / math.sqrt(guidance**2 + win_rate * (1 - win_rate) * top**2)
    win = min(round(top * unit), _MOST_WORTH)
    per_progress = max(round(guidance * win / top / loss.spread), 1)
    shift, table = 0, array("q", [UNIT]) * BUCKETS
    table[0], middle = 0, BUCKETS // 2
    if not scoring.winning_runs:  # Any better score is a win, and lies in a bucket to one side.
        better = range(middle + 1, BUCKETS) if scoring.sign > 0 else range(1, middle)
        table[better.start : better.stop] = array("q", [UNIT + win]) * len(better)
    return Worths(table, loss.score - middle, shift, win, loss.score, per_progress, win - 1)


def _spread(values: list[int] | list[float]) -> float:
    middle = math.fsum(values) / len(values)
    squares = math.fsum((one - middle) * (one - middle) for one in values)
    return math.sqrt(squares / len(values)) or 1


def _tabulated(
    merit: Callable[[float], float],
    scores: list[int],
    unfinished: float,
    scoring: Scoring,
    win_bonus: float,
) -> Worths:
    """Scales the merits to whole numbers from 0 up, which add up alike on every machine."""
    width = (max(scores) - min(scores) + 1) * (2 * _MARGIN + 1)
    shift = (width // BUCKETS).bit_length()
    lowest = ((max(scores) + min(scores)) // 2 >> shift) - BUCKETS // 2
    merits = [merit(unfinished), *(merit(lowest + at << shift) for at in range(1, BUCKETS))]
    seen = [merit(score) + win_bonus * scoring.is_win(score) for score in scores]
    scale, middle = UNIT / _spread(seen), math.fsum(seen) / len(seen)
    steps = (min(max((one - middle) * scale, -_MOST_WORTH), _MOST_WORTH) for one in merits)
    table = array("q", [round(step) + _MOST_WORTH for step in steps])
    return Worths(table, lowest, shift, round(min(win_bonus * scale, _MOST_WORTH)))
