"""Plays a few games before any real one, to settle how trials are played and valued."""

import math
from array import array
from collections.abc import Callable

from longodds.compiler.kernels.games import UNFINISHED
from longodds.engines.scoring import Scoring
from longodds.engines.lookahead.tree import UNIT
from longodds.engines.lookahead.trial_dealer import Style
from longodds.engines.lookahead.trial_kernel import BUCKETS, Worths
from longodds.engines.lookahead.trials import Trials, zeros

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


class StylePilot:
    """A `StylePilot` tries each style, and keeps the most varied `style` of those that do best."""

    def __init__(self, trials: Trials, games: int) -> None:
        scoring = self._scoring = trials.scoring
        played = [_scores(trials, style, games) for style in _STYLES]
        self._finished = [one for scores in played for one in scores if one != UNFINISHED] or [0]
        sign, spread = scoring.sign, _spread(self._finished)
        self._worst = sign * (min(sign * score for score in self._finished) - spread)
        wins = [sum(map(scoring.is_win, scores)) for scores in played]
        if max(wins) >= _PLENTY:
            merits, allowance = [*map(float, wins)], 2 * math.sqrt(max(wins))
        else:
            scores = ([self._worst if one == UNFINISHED else one for one in row] for row in played)
            merits = [sign * math.fsum(row) / (len(row) or 1) for row in scores]
            allowance = _AS_GOOD * spread
        place = next(at for at, merit in enumerate(merits) if merit >= max(merits) - allowance)
        self.style, self._win_rate = _STYLES[place], wins[place] / games

    def worths(self, trials_an_option: float) -> Worths:
        """Returns what each score is worth to a trial.

        Where some scores win, trials seek those. A near miss guides them while wins are too scarce
        to go by, and counts for less the more wins they can expect.
        """
        scoring, finished = self._scoring, self._finished
        if not scoring.winning_runs:
            return _tabulated(lambda score: scoring.sign * score, finished, self._worst, scoring, 0)
        expected, spread = self._win_rate * trials_an_option, _spread(finished)
        guidance = max((_FEW_WINS / max(expected, _FEW_WINS)) ** 2, _LEAST_GUIDANCE)

        def nearness(score: float) -> float:
            miss = min(max(run.low - score, score - run.high, 0) for run in scoring.winning_runs)
            near = 1 / (1 + miss / spread * _STEEPNESS)
            return guidance * near * near

        return _tabulated(nearness, finished, self._worst, scoring, 1 - guidance)


def _scores(trials: Trials, style: Style, games: int) -> list[int]:
    manner = trials.manner(style, Worths(zeros(BUCKETS)), 0)
    return trials.decision(trials.new_knowledge(), 1, 0, manner).play([0], games, games, games)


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
