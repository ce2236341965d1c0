"""Runs the kernel of practice games on a rule, with a range of deals shared among the cores."""

from array import array
from collections.abc import Callable, Iterator
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from longodds.compiler.ir import ops
from longodds.compiler.kernels.plain_game import PlainGame
from longodds.compiler.native.steppable import GameKernel, SteppableGame
from longodds.engines.learning import kernel
from longodds.engines.learning.dealer import CellArrays
from longodds.engines.learning.kernel import Practised, Round, Sums, Valuation
from longodds.engines.learning.table import card_numbers, showing_program
from longodds.engines.question import Question
from longodds.engines.scoring import Scoring
from longodds.quotas import cores
from longodds.reference.referee import Referee
from longodds.runtime.all_cores import on_all_cores
from longodds.stopping import current_flag

Words = NDArray[np.int64]
_CHUNKS, _NEWS_A_CHUNK = 64, 2048  # The chunks are the same on any number of cores.
_LEAST_A_THREAD = 256  # Fewer deals than this are not worth a thread.


class Findings(NamedTuple):
    """`Findings` are the sums of one round.

    Attributes:
        total: The counts of its games. `longest` is that of the longest game.
        options: A row for each option, whose columns `kernel.py` names.
        cells: A row for each cell, likewise.
        news: The number of options of each offer that has no cell yet, by its key.
    """

    total: Practised
    options: Words
    cells: Words
    news: dict[int, int]


class Practice:
    """A `Practice` holds the kernel for one rule. Unless it `compiles`, that runs in CPython."""

    def __init__(self, question: Question, compiles: bool, threads: int | None) -> None:
        setup, program = question.setup, showing_program(question.setup)
        self.scoring = Scoring(question.aim, bool(program and not program.uses(ops.Finish)))
        self.numbers, self.referee = card_numbers(setup), Referee(setup, question.step_limit)
        self.is_compiled = bool(program and compiles)
        self._threads = (threads or cores()) if self.is_compiled else 1
        judge, native = self.scoring.score, None
        if program and compiles:
            native = partial(SteppableGame, program=program, setup=setup, judge=judge)
        self._kernel = GameKernel(
            kernel.practise,
            native,
            lambda: PlainGame(self.referee, self.numbers, judge, defers_errors=True),
            question.step_limit,
        )

    def play(self, cells: CellArrays, valuation: Valuation, plan: Round, deals: range) -> Findings:
        """Plays these practice games, and returns what they found."""
        wins = self.scoring.winning_runs
        bound = self._kernel.bind(cells=cells, valuation=valuation, plan=plan, wins=wins)
        ends = [deals.start + len(deals) * place // _CHUNKS for place in range(_CHUNKS + 1)]
        waiting, done = iter([*pairwise(ends)]), dict[tuple[int, int], tuple[Practised, Any]]()
        threads = min(self._threads, len(deals) // _LEAST_A_THREAD + 1, _CHUNKS)
        task = partial(_play_chunks, bound, cells, waiting, done)
        sums = on_all_cores([task] * threads, current_flag().check, threads)
        parts, news = zip(*(done[chunk] for chunk in sorted(done)), strict=True)
        total = Practised(*map(sum, zip(*parts, strict=True)))
        options, visits = sums[0]
        for other_options, other_visits in sums[1:]:
            options += other_options
            visits[:, : kernel.LAST_DEAL] += other_visits[:, : kernel.LAST_DEAL]
            visits[:, -1] = np.maximum(visits[:, -1], other_visits[:, -1])
        found = {key: size for one in news for key, size in zip(one[::2], one[1::2], strict=True)}
        longest = max(part.longest for part in parts)
        return Findings(total._replace(longest=longest), options, visits, found)


def _play_chunks(
    play: Callable[..., Practised],
    cells: CellArrays,
    waiting: Iterator[tuple[int, int]],
    done: dict[tuple[int, int], tuple[Practised, Any]],
) -> tuple[Words, Words]:
    """Plays chunks until none is waiting, and returns this thread's sums for options and cells."""
    options = np.zeros((len(cells.rates) + 1, kernel.OPTION_WORDS), np.int64)
    visits = np.zeros((len(cells.picks) + 1, kernel.CELL_WORDS), np.int64)
    scratch = (np.empty(size, np.int64) for size in (kernel.LOG_WORDS, kernel.MOST_OPTIONS))
    sums, news = Sums(options, visits, *scratch), array("q", bytes(16 * _NEWS_A_CHUNK))
    for first, stop in waiting:
        practised = play(sums=sums, news=news, first=first, stop=stop)
        current_flag().check()
        done[first, stop] = practised, news[: practised.found]
    return options[:-1], visits[:-1]
