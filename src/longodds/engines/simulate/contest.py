"""Holds a short trial of lookahead against a learned table, on the same deals."""

import math
from collections.abc import Sequence

from longodds.engines.aims import Aim
from longodds.engines.simulate.job import Job
from longodds.model.outcomes import LeftOut, Outcome
from longodds.model.streams import MAX_SEED
from longodds.reference.referee import Referee
from longodds.reporting import progress

_SEED = MAX_SEED  # No seed that is picked at random is so large.
_BATCH, _MOST_DEALS = 20, 120
_AHEAD, _FAR_APART = 2.0, 3.0  # These are in standard errors.
_FEW_WINS = 10


def beats(lookahead: Job, learned: Job) -> bool:
    """Returns whether lookahead is clearly the stronger.

    If neither is, the table is the better to report, since it can play far more games. But a table
    with no views knows only the options, and so any lead is enough to beat it.
    """
    referee, aim = Referee(learned.setup, learned.step_limit), learned.question.aim
    pairs: list[tuple[Outcome | None, Outcome | None]] = []
    lead = 0.0
    while len(pairs) < _MOST_DEALS and abs(lead) < _FAR_APART:
        for deal in range(len(pairs), len(pairs) + _BATCH):
            progress("trying lookahead against the learned table", deal, _MOST_DEALS)
            ours, theirs = (
                referee.play_deal(_SEED, deal, job.seat) for job in (lookahead, learned)
            )
            pairs.append((ours, theirs))
        lead = _lead(pairs, aim)
    return lead > (_AHEAD if learned.table and learned.table.has_views else 0)


def _lead(pairs: list[tuple[Outcome | None, Outcome | None]], aim: Aim) -> float:
    """Returns how many standard errors the first of each pair is ahead by.

    Games that do not finish count first, then wins, and if those are few then the scores.
    """
    finishing = _in_errors([(theirs is None) - (ours is None) for ours, theirs in pairs])
    if abs(finishing) > _AHEAD:
        return finishing
    ended = [pair for pair in pairs if not any(isinstance(one, LeftOut | None) for one in pair)]
    worths = [[aim.direction * aim.worth(one) for one in pair if one is not None] for pair in ended]
    if aim.winning_scores and sum(map(sum, worths)) < _FEW_WINS:
        worths = [[aim.tie_break(one) for one in pair if one is not None] for pair in ended]
    return _in_errors([float(ours - theirs) for ours, theirs in worths])


def _in_errors(gaps: Sequence[float]) -> float:
    """Returns the sum of the gaps over its standard deviation, were neither side the stronger."""
    return math.fsum(gaps) / (math.sqrt(math.fsum(gap * gap for gap in gaps)) or 1)
