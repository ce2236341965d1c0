"""Runs the search kernel on a rule, and reads the line that it found."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program
from longodds.compiler.kernels.card_codes import CardCode, CardNumbers
from longodds.compiler.kernels.games import NO_PICK, STOPPED, UNFINISHED, Judge
from longodds.compiler.kernels.searched_games import PlainSearchedGame
from longodds.compiler.native.search.game import NativeSearchedGame
from longodds.compiler.native.steppable import GameKernel
from longodds.compiler.remembering import Memo
from longodds.engines.question import Question
from longodds.engines.score_runs import runs_of
from longodds.engines.solve.positions import HASH, HEADER_WORDS, PARENT, PICK
from longodds.engines.solve.search_kernel import CROWDS, SearchedDeal, Tactic, Target, search
from longodds.model.cards import Card
from longodds.model.outcomes import MAX_SCORE
from longodds.reference.referee import Referee
from longodds.stopping import Stopped

_FLAGS_A_POSITION, _MOST_FLAGS = 256, 1 << 24


class Deal(NamedTuple):
    """A `Deal` is a numbered deal, or the cards in `order`. Every line begins with `opening`."""

    seed: int
    number: int
    order: Sequence[Card] | None
    opening: Sequence[int] = ()


class Line(NamedTuple):
    """A `Line` is the picks of one game, with the hashes of the positions on the way."""

    choices: list[int]
    hashes: list[int]


class Searched(NamedTuple):
    """`Searched` says how one search ended, and has the best score that it found, with its line."""

    status: int
    positions: int
    best: int | None
    line: Line


class SearchMemory:
    """`SearchMemory` serves one search at a time. Its pages are touched only as they are needed."""

    def __init__(self, megabytes: int) -> None:
        size = megabytes << 20
        slots = 1 << (size // 24).bit_length() - 1
        self.table = np.empty(slots, np.uint32)
        self.crowds = np.empty(CROWDS, np.uint32)
        self.store = np.empty((size - 4 * slots) // 8, np.int64)

    def line_to(self, record: int, last_pick: int) -> Line:
        """Returns the line that leads through a record of the last search, and one more pick."""
        fields, picks, hashes = self.store.view(np.uint32).data, [last_pick], []
        while record:
            header = fields[2 * record : 2 * (record + HEADER_WORDS)]
            picks.append(header[PICK] - 1)
            hashes.append(header[HASH])
            record = header[PARENT]
        return Line([pick for pick in reversed(picks) if pick != NO_PICK], hashes)


def target_of(wins: frozenset[int], sign: int) -> Target:
    """Returns the target of a search for any of these scores, or else for the best."""
    least_win = min((win * sign for win in wins), default=MAX_SCORE)
    return Target(runs_of(wins), sign, least_win)


class Search:
    """A `Search` is the kernel, compiled for one rule and size of deck. Any thread may run it.

    With `guesses`, a search that is best first guesses each distance, and ignores the rule's own.
    """

    def __init__(
        self, question: Question, program: Program, size: int, judge: Judge, guesses: bool
    ) -> None:
        setup, self._coding = question.setup, CardCode.of(program.faces, program.tells_copies_apart)
        numbers = CardNumbers(setup.pack, self._coding)
        is_plain = not (setup.start or program.uses(ops.Finish))  # The code holds nothing else.
        self._kernel = GameKernel(
            search,
            lambda emitter, words: NativeSearchedGame(
                emitter, words, program, setup, judge, size, guesses
            ),
            lambda: PlainSearchedGame(Referee(setup), numbers, judge),
            question.step_limit,
            (),
            Memo(setup, "search", size, guesses, *sorted(program.switches.hints))
            if is_plain
            else None,
            has_distance=program.uses(ops.Distance) and not guesses,
            guesses=guesses,
        )

    def run(
        self,
        memory: SearchMemory,
        deal: Deal,
        target: Target,
        tactic: Tactic,
        near: Line | None = None,
    ) -> Searched:
        """Searches a deal. A tactic that stays near a line is given that line as `near`."""
        codes = [self._coding.encode(card, place) for place, card in enumerate(deal.order or ())]
        end = self._kernel(
            deal=SearchedDeal(deal.seed, deal.number, codes, list(deal.opening)),
            target=target,
            tactic=tactic,
            on_line=_flags_of(near) if near else [],
            store=memory.store,
            table=memory.table,
            crowds=memory.crowds,
        )
        if end.status == STOPPED:
            raise Stopped
        line = memory.line_to(end.record, end.pick)
        line.choices[:0] = deal.opening
        return Searched(
            end.status, end.positions, None if end.best == UNFINISHED else end.best, line
        )


def _flags_of(line: Line) -> NDArray[np.uint8]:
    """Returns a table, whose length is a power of two, with a flag set for each hash on a line."""
    wanted = min(len(line.hashes) * _FLAGS_A_POSITION, _MOST_FLAGS)
    flags = np.zeros(1 << wanted.bit_length(), np.uint8)
    flags[np.array(line.hashes, np.int64) & len(flags) - 1] = 1
    return flags
