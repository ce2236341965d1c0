"""Solving any rule with choices: compiled, with a table of positions, or else by replay."""

import math
import struct
import threading
from abc import abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Unsupported
from longodds.compiler.native import operations, search
from longodds.compiler.native.game import Native
from longodds.compiler.native.jit import compile_module
from longodds.compiler.native.operations import STOPPED, UNFINISHED
from longodds.compiler.native.workspace import Workspace
from longodds.compiler.pipeline import lower
from longodds.engines.exact.aims import no_worth
from longodds.engines.solve.solutions import LOST, NOT_COUNTED, UNDECIDED, WON, Solution
from longodds.engines.solve.solver import Limits, Solver
from longodds.engines.vetting import why_unrepeatable
from longodds.errors import Refusal, RuleError
from longodds.model.cards import Card
from longodds.model.games import Setup
from longodds.model.outcomes import (
    LEFT_OUT,
    MAX_SCORE,
    LeftOut,
    Value,
    first_value,
    plain_value,
    read_reports,
)
from longodds.model.players import Player
from longodds.model.source import first_line
from longodds.model.staged import Staged
from longodds.reference.referee import Referee, deal_name, deck_for
from longodds.reference.steps import default_step_limit
from longodds.reporting import notice
from longodds.stopping import Stopped

DEFAULT_POSITIONS = 20_000_000
DEFAULT_REPLAYS = 50_000
_MAX_REPLAYED_CHOICES = 1000


class Finding(NamedTuple):
    complete: bool  # whether every line of play was followed to its end
    score: Value | LeftOut | None  # of the first measure
    choices: list[int]
    positions: int


class ScriptedPlayer(Player):
    """Makes the given choices, then always the first, and notes how many there were each time."""

    def __init__(self, script: Sequence[int], most: int | None = None) -> None:
        self.script, self._most = list(script), most
        self.counts: list[int] = []

    def _pick(self, choices: int) -> int:
        if len(self.counts) == self._most:
            raise _TooLong
        self.counts.append(choices)
        self.script += [0] * (len(self.counts) - len(self.script))
        return self.script[len(self.counts) - 1]


class _Labelling(ScriptedPlayer):
    def __init__(self, script: Sequence[int]) -> None:
        super().__init__(script)
        self.labels: list[str] = []
        self.has_labels = False

    def _pick(self, choices: int) -> int:
        pick, options = super()._pick(choices), self._table.offered[0]
        self.labels.append(f"Choice {pick}" if options is None else str(options[pick]))
        self.has_labels |= options is not None
        return pick


class _TooLong(BaseException):
    pass


class RuleSolver(Solver):
    def __init__(
        self, setup: Setup, wins: frozenset[Value] | None, sign: int, limits: Limits
    ) -> None:
        self.setup, self.wins, self.sign, self.limits = setup, wins, sign, limits
        self._scratch = threading.local()

    @abstractmethod
    def search(self, seed: int, deal: int, order: Sequence[Card] | None) -> Finding: ...

    def solve(
        self, seed: int, deal: int, order: Sequence[Card] | None = None, with_moves: bool = True
    ) -> Solution:
        complete, score, choices, positions = self.search(seed, deal, order)
        if isinstance(score, LeftOut):
            return Solution(NOT_COUNTED, positions)
        if isinstance(score, str) and self.wins is None:
            raise no_worth("the solver", score)
        if self.wins and self.setup.game.wins is None and score not in (0, 1, None):
            raise RuleError(
                f"{first_line(self.setup.game.rule)}: the rule returns both True or False and "
                "scores; say which win with @longodds.game(wins=...)"
            )
        verdict: str | None = LOST if self.wins is not None else None
        if self.wins is not None and score in self.wins:
            verdict = WON
        elif not complete:
            verdict = UNDECIDED
        player = _Labelling(choices)
        if with_moves and score is not None:
            replayed = self.replay(seed, deal, order, player)
            if replayed is None:
                raise Refusal("the line that was found passes the step limit; raise --max-steps")
            if replayed != score:
                raise Refusal(
                    f"the solver scored {score} where CPython scores {replayed}; please report this"
                )
        return Solution(
            verdict, positions, choices, score, player.labels if player.has_labels else None
        )

    @property
    def referee(self) -> Referee:
        if not hasattr(self._scratch, "referee"):
            self._scratch.referee = Referee(self.setup, self.limits.steps)
        referee: Referee = self._scratch.referee
        return referee

    def replay(
        self, seed: int, deal: int, order: Sequence[Card] | None, player: ScriptedPlayer
    ) -> Value | LeftOut | None:
        where = deal_name(seed, deal, typed=bool(order))
        where += f" with choices {','.join(map(str, player.script))}" * bool(player.script)
        outcome = self.referee.play(deck_for(self.setup, seed, deal, order), player, where)
        if outcome is LEFT_OUT and player.counts:
            raise Refusal(
                "a deal cannot be solved where deck.given follows a choice; call it earlier"
            )
        if outcome is None or isinstance(outcome, LeftOut):
            return outcome
        return plain_value(first_value(outcome))

    def merit(self, value: Value) -> float | Fraction:
        """Higher is better. A name that does not win is below every score."""
        return -math.inf if isinstance(value, str) else self.sign * value


class ReplaySolver(RuleSolver):
    """The plain twin: play every run of choices in CPython. It sees no loop, only its length."""

    backend, parallel = "python", False

    def search(self, seed: int, deal: int, order: Sequence[Card] | None) -> Finding:
        script: list[int] = []
        best: Value | None = None
        line, complete = script, True
        limit = self.limits.positions or DEFAULT_REPLAYS
        for played in range(1, limit + 1):
            player = ScriptedPlayer(script, _MAX_REPLAYED_CHOICES)
            try:
                score = self.replay(seed, deal, order, player)
            except _TooLong:
                score = None
            script, complete = player.script, complete and score is not None
            if isinstance(score, LeftOut) or score in (self.wins or ()):
                return Finding(complete, score, script, played)
            if score is not None and (best is None or self.merit(score) > self.merit(best)):
                best, line = score, list(script)
            while script and script[-1] + 1 == player.counts[len(script) - 1]:
                script.pop()
            if not script:
                return Finding(complete, best, line, played)
            script[-1] += 1
        return Finding(False, best, line, limit)


class _Memory:
    """One thread's. Pages are touched only as a search needs them."""

    def __init__(self, native: Native, limits: Limits) -> None:
        size = limits.megabytes << 20
        slots = 1 << (size // 24).bit_length() - 1
        self.workspace = Workspace(native.host, native.givens)
        self._table, self._store = np.empty(slots, np.int32), np.empty(size - 4 * slots, np.uint8)
        self.path = np.empty(search.MAX_PATH + 1, np.int32)
        job = self.job = np.zeros(search.PATH_LENGTH + 1, np.int64)
        job[search.TABLE], job[search.TABLE_SLOTS] = self._table.ctypes.data, slots
        job[search.STORE], job[search.STORE_BYTES] = self._store.ctypes.data, len(self._store)
        job[search.PATH] = self.path.ctypes.data
        job[search.LIMIT] = limits.positions or DEFAULT_POSITIONS


class CompiledSolver(RuleSolver):
    def __init__(
        self, setup: Setup, wins: frozenset[Value] | None, sign: int, limits: Limits, size: int
    ) -> None:
        super().__init__(setup, wins, sign, limits)
        steps = limits.steps or default_step_limit(setup)
        program = lower(setup, size)
        self._reports = program.uses(ops.Finish)
        whole = frozenset(win for win in wins or () if isinstance(win, int))
        aim = (frozenset({MAX_SCORE}), 1) if self._reports else (whole, sign)
        searcher = search.Searcher(program, setup, size, steps, *aim, self._judge)
        self._native, self._coding = searcher.write(), searcher.game.layout.cards
        self._entry = compile_module(self._native.module)

    def _judge(self, reported: object, divisor: int) -> int:
        """A whole number that orders outcomes by merit, to fifteen digits. A win is the top."""
        value = first_value(read_reports([("", reported, divisor)]))
        if value in (self.wins or ()):
            return MAX_SCORE
        merit = float(self.merit(value))
        (bits,) = struct.unpack("q", struct.pack("d", abs(merit)))  # which grow as the float does
        return int(bits >> 1) * (-1 if merit < 0 else 1)

    def _in_cpython(self, seed: int, deal: int, order: Sequence[Card] | None) -> Finding:
        return ReplaySolver(self.setup, self.wins, self.sign, self.limits).search(seed, deal, order)

    def search(self, seed: int, deal: int, order: Sequence[Card] | None) -> Finding:
        if isinstance(order, Staged):
            notice("searching in CPython, since rolls or the cards of further decks are typed")
            return self._in_cpython(seed, deal, order)
        if not hasattr(self._scratch, "memory"):
            self._scratch.memory = _Memory(self._native, self.limits)
        memory: _Memory = self._scratch.memory
        job = memory.job
        cards = np.array(
            [self._coding.encode(card, at) for at, card in enumerate(order or ())], np.int64
        )
        job.view(np.uint64)[search.SEED], job[search.DEAL] = seed, deal
        job[search.ORDER] = cards.ctypes.data if order else 0
        job[search.WORKSPACE] = memory.workspace.address
        job[search.BEST], job[search.PATH_LENGTH] = UNFINISHED, 0
        status = self._entry(job.ctypes.data)
        if status == STOPPED:
            raise Stopped
        positions, best, length = job[search.POSITIONS :].tolist()
        if length > search.MAX_PATH:
            return Finding(False, None, [], positions)
        choices = memory.path[:length].tolist()[::-1]
        if status == operations.NOT_COUNTED and not choices:
            return Finding(True, LEFT_OUT, [], positions)
        if status < 0:  # the rule's own error, or else a limit that CPython does not have
            self.replay(seed, deal, order, ScriptedPlayer(choices))
            return self._in_cpython(seed, deal, order)
        score = None if best == UNFINISHED else best
        if self._reports and score is not None:
            score = self.replay(seed, deal, order, ScriptedPlayer(choices))
        return Finding(status != search.GAVE_UP, score, choices, positions)


def rule_solver(
    setup: Setup, wins: frozenset[Value] | None, sign: int, limits: Limits, size: int
) -> Solver:
    try:
        return CompiledSolver(setup, wins, sign, limits, size)
    except Unsupported as reason:
        notice(
            f"searching in CPython, slowly and with no table of positions. Cannot compile {reason}"
        )
        if influence := why_unrepeatable(setup):
            raise Refusal(f"a deal cannot be solved, since {influence}") from None
        return ReplaySolver(setup, wins, sign, limits)
