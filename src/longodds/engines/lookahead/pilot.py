"""A few games before any real one, which settle how trials are played and what scores are worth."""

import math
from array import array
from collections.abc import Callable

from longodds.compiler.native.operations import UNFINISHED
from longodds.compiler.native.trial_job import BUCKETS
from longodds.compiler.native.trial_tree import UNIT
from longodds.engines.exact.aims import names_a_win
from longodds.engines.lookahead.trials import (
    STYLES,
    Knowledge,
    Manner,
    Style,
    Trials,
    Worths,
    zeros,
)
from longodds.model.diary import Diary
from longodds.model.outcomes import scores_among

_AS_GOOD = 0.1  # spreads, by which a more varied style may fall short of the best
_MARGIN = 8  # times the range of the pilot's scores, beyond which all are worth the same
_MOST_WINS, _MOST_WORTH = 100, 1 << 18
_STEEPNESS = 2.0  # with which a miss loses worth


def pilot(trials: Trials, games: int) -> tuple[Style, Worths]:
    played = [_scores(trials, style, games) for style in STYLES]
    finished = [score for scores in played for score in scores if score != UNFINISHED] or [0]
    sign, spread = trials.judge.aim.sign, _spread(finished)
    worst = min(sign * score for score in finished) - spread
    means = [
        math.fsum(worst if one == UNFINISHED else sign * one for one in scores) / (len(scores) or 1)
        for scores in played
    ]
    enough = max(means) - _AS_GOOD * spread
    style = next(style for style, mean in zip(STYLES, means, strict=True) if mean >= enough)
    return style, _tabulated(_merit(trials, spread), finished, sign * worst)


def _scores(trials: Trials, style: Style, games: int) -> list[int]:
    blank = Knowledge(Diary(trials.face, trials.reads_offers))
    deals = trials.deals(blank, 1, 0, Manner(style, Worths(zeros(BUCKETS)), 0))
    return [deals.last_score for _ in range(games) if deals.play([0], 1, 1)]


def _spread(values: list[int] | list[float]) -> float:
    middle = math.fsum(values) / len(values)
    squares = math.fsum((one - middle) * (one - middle) for one in values)
    return math.sqrt(squares / len(values)) or 1


def _merit(trials: Trials, spread: float) -> Callable[[float], float]:
    """Where some scores win, it seeks those, and a near miss guides it there."""
    aim = trials.judge.aim
    wins = [trials.judge.score(win) for win in scores_among(aim.wins or ())]
    if names_a_win(aim.wins) or not 0 < len(wins) < _MOST_WINS:
        return lambda score: aim.sign * score

    def nearness(score: float) -> float:
        near = 1 / (1 + min(abs(score - win) for win in wins) / spread * _STEEPNESS)
        return near * near

    return nearness


def _tabulated(merit: Callable[[float], float], scores: list[int], unfinished: float) -> Worths:
    """Whole numbers from 0 up, which add up alike on every machine."""
    width = (max(scores) - min(scores) + 1) * (2 * _MARGIN + 1)
    shift = (width // BUCKETS).bit_length()
    lowest = ((max(scores) + min(scores)) // 2 >> shift) - BUCKETS // 2
    merits = [merit(unfinished), *(merit(lowest + at << shift) for at in range(1, BUCKETS))]
    seen = [merit(score) for score in scores]
    scale, middle = UNIT / _spread(seen), math.fsum(seen) / len(seen)
    steps = (min(max((one - middle) * scale, -_MOST_WORTH), _MOST_WORTH) for one in merits)
    return Worths(array("q", [round(step) + _MOST_WORTH for step in steps]), lowest, shift)
