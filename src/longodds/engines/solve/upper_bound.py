"""Measures open play as an upper bound for another answer, if short searches decide most deals."""

import math

from longodds.compiler.ir.program import Program
from longodds.compiler.pipeline import analyse
from longodds.engines.question import Question
from longodds.engines.solve.job import SolveJob
from longodds.engines.solve.solutions import UNDECIDED
from longodds.engines.solve.solver import Limits
from longodds.errors import LongoddsError
from longodds.reporting import Silence, listening
from longodds.results.sampled import SampledResult
from longodds.runtime.goals import Goal
from longodds.runtime.run import run
from longodds.stopping import seconds_left

_PILOT_DEALS, _MOST_UNDECIDED, _MOST_DEALS = 10, 3, 5000
_POSITIONS_A_DEAL, _POSITIONS_IN_ALL = 300_000, 3_000_000
_MOST_SECONDS = 2  # This limits a game whose positions are slow to search.
_POSITIONS_TO_START = 100  # Setting a deal up costs as much as this many positions.


def open_play_if_cheap(
    question: Question, seed: int, threads: int | None, scale: float = 1
) -> SampledResult | None:
    """Returns the result of open play, or None if a few pilot deals show it to be costly.

    `scale` multiplies the work that it may take.
    """
    if question.setup.start or not isinstance(analyse(question.setup).outcome, Program):
        return None
    work = SolveJob(question, Limits(_POSITIONS_A_DEAL, 100))
    try:
        with listening(Silence()):
            solver, undecided, positions = work.runner(), 0, 0
            for deal in range(_PILOT_DEALS):
                found = solver.solve(0, deal, with_moves=False)
                undecided += found.verdict == UNDECIDED
                positions += found.positions + _POSITIONS_TO_START
                if undecided > _MOST_UNDECIDED or seconds_left() < _MOST_SECONDS * scale:
                    return None
            deals = min(_POSITIONS_IN_ALL * _PILOT_DEALS // positions, _MOST_DEALS)
            return run(
                work, Goal(math.ceil(deals * scale), seconds=_MOST_SECONDS * scale), seed, threads
            )
    except LongoddsError:  # The rule may be one that cannot be solved, and the figure is optional.
        return None
