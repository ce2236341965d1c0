"""Running the kernel of splitting: one sweep, or a whole run up a ladder."""

import ctypes
import math
import sys
import threading
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from longodds.compiler.ir.program import Unsupported
from longodds.compiler.native.jit import compile_module
from longodds.compiler.native.operations import NOT_COUNTED, OUT_OF_MEMORY, STOPPED, UNFINISHED
from longodds.compiler.native.splitting.guides import MOST_SIDES, Guide
from longodds.compiler.native.splitting.sweep import DONE, Field, sweep_kernel
from longodds.compiler.native.workspace import Workspace
from longodds.compiler.passes.deciding import deciding_comparisons, sides_of_forks
from longodds.compiler.pipeline import lower, may_choose
from longodds.engines.rare.witness import play_tape
from longodds.engines.simulate.job import Job
from longodds.errors import Refusal
from longodds.model.outcomes import LEFT_OUT, LeftOut, Value, first_value, read_reports, read_value
from longodds.model.streams import WORD, philox
from longodds.model.tapes import ENTRIES, Tape
from longodds.results.splitting import Event
from longodds.results.strategy import Automaton
from longodds.stopping import Stopped

Tapes = NDArray[np.uint8]  # one to a row
_Referee = ctypes.CFUNCTYPE(ctypes.c_int64)
_NO_LIMIT = 2**62


class Stage(NamedTuple):
    """So many chains, of such a length, are to pass this cut. The last cut is infinite."""

    chains: int
    length: int
    cut: float


@dataclass(frozen=True)
class Way:
    """The games whose path has the `wanted` bits under a mask, and the guide that ranks them.

    A game that lacks a wanted bit ranks below them all, by how nearly it took that side.
    """

    guide: Guide
    mask: int = 0
    wanted: int = 0

    def narrowed(self, bit: int, is_set: bool) -> "Way":
        return Way(self.guide, self.mask | bit, self.wanted | bit * is_set)


@dataclass(frozen=True)
class Ladder:
    way: Way
    stages: tuple[Stage, ...]


class Swept(NamedTuple):
    """If the sweep ran out of work, it has no levels."""

    levels: NDArray[np.float64]  # infinite where the event happens
    paths: NDArray[np.int64]
    kept: Tapes  # of those that passed the cut
    passed: int
    won: int
    games: int
    events: int
    work: int
    unfinished: int
    scores: tuple[float, float]  # the lowest and the highest


class Step(NamedTuple):
    """One sweep of a run, above a cut. Each of its tapes stands for a chance of `weight`."""

    cut: float
    stage: Stage
    weight: float
    swept: Swept

    @property
    def found(self) -> float:
        """What this sweep adds to the run's estimate."""
        return self.weight * self.swept.passed if self.stage.cut == math.inf else 0.0

    @property
    def glimpsed(self) -> float:
        """The chance of the event by this sweep alone, which is unbiased too."""
        return self.weight * self.swept.won

    def in_brief(self) -> "Step":
        """Without its bulk."""
        swept = self.swept
        swept = swept._replace(levels=swept.levels[:0].copy(), paths=swept.paths[:0].copy())
        return self._replace(swept=swept._replace(kept=swept.kept[:1].copy()))


def dice_for(seed: int, stream: int, run: int, sweep: int) -> int:
    low, high, _, _ = philox((sweep, stream, run & WORD, run >> 32), seed)
    return low | high << 32


class Sweeper:
    """Safe to call from many threads: each has its own scratch memory."""

    def __init__(self, job: Job, event: Event) -> None:
        # With no choice to make, a random player would only waste changes on its stream.
        player = job.compiled_player if may_choose(job.setup) else "first"
        if player is None:
            raise Refusal("rare needs a player that compiles: first, random, best or a policy")
        try:
            self._program = lower(job.setup)
        except Unsupported as reason:
            raise Refusal(f"rare needs a rule that compiles. Cannot compile {reason}") from None
        self._job, self._event, self._player = job, event, player
        self.deciding = deciding_comparisons(self._program, self._is_constant_win)
        self.sides = sides_of_forks(self._program, self._is_constant_win)[:MOST_SIDES]
        ends = np.array(event.ranges, np.float64).reshape(-1)
        self._ranges = np.concatenate([[len(event.ranges)], ends.view(np.int64)])
        self._load(collects=False)

    def _is_constant_win(self, value: object) -> bool:
        return isinstance(value, int | float | str) and self._event.has(read_value(value))

    def _is_event(self, value: object, divisor: int) -> int:
        return int(self._event.happened(read_reports([("", value, divisor)])))

    def _load(self, collects: bool) -> None:
        details = self._job.setup, self._job.step_limit, self._player, self._is_event
        try:
            kernel = sweep_kernel(self._program, *details, self.deciding, self.sides, collects)
        except Unsupported as reason:
            raise Refusal(f"rare needs a rule that compiles. Cannot compile {reason}") from None
        self.shape, deck = kernel.shape, kernel.native.givens.deck
        self._blank = bytes(self.shape.cards_at) + deck
        self._loaded = kernel.native, compile_module(kernel.native.module), threading.local()

    def climb(self, ladders: Sequence[Ladder], seed: int, stream: int, run: int) -> Iterator[Step]:
        """Each sweep of one run. A ladder is given up once no tape passes its cut."""
        numbers = count()
        for ladder in ladders:
            starts, cut, chance = None, -math.inf, 1.0
            for stage, after in zip_longest(ladder.stages, ladder.stages[1:]):
                dice = dice_for(seed, stream, run, next(numbers))
                swept = self.sweep(
                    ladder.way, dice, starts, cut, stage, after.chains if after else 1
                )
                yield Step(cut, stage, chance / len(swept.levels), swept)
                if not swept.passed:
                    break
                starts, cut = swept.kept, stage.cut
                chance *= swept.passed / len(swept.levels)

    def sweep(
        self,
        way: Way,
        dice: int,
        starts: Tapes | None,
        cut: float,
        stage: Stage,
        room: int,
        most_work: int = _NO_LIMIT,
    ) -> Swept:
        """From `starts`, which passed `cut`, or from fresh deals. It keeps up to `room` tapes."""
        native, entry, scratch = self._loaded
        if not hasattr(scratch, "workspace"):
            scratch.workspace = Workspace(native.host, native.givens)
        tape = np.frombuffer(bytearray(self._blank.ljust(self.shape.size, b"\0")), np.uint8)
        kept = np.empty((room, self.shape.size), np.uint8)
        levels = np.empty(stage.chains * stage.length)
        paths = np.empty(len(levels), np.int64)
        words, faults = np.zeros(len(Field), np.uint64), list[BaseException]()
        reals = words.view(np.float64)

        def referee() -> int:
            try:
                outcome, reals[Field.GAP] = self._refereed(tape)
            except BaseException as fault:
                faults.append(fault)
                return STOPPED
            return outcome

        callback, player = _Referee(referee), self._player
        given = {
            Field.DICE: dice,
            Field.WORKSPACE: scratch.workspace.address,
            Field.STRATEGY: player.table.buffer_info()[0] if isinstance(player, Automaton) else 0,
            Field.RANGES: self._ranges.ctypes.data,
            Field.REFEREE: ctypes.cast(callback, ctypes.c_void_p).value,
            Field.GUIDE: way.guide,
            Field.MASK: way.mask,
            Field.WANTED: way.wanted,
            Field.PATHS: paths.ctypes.data,
            Field.CHAINS: stage.chains,
            Field.LENGTH: stage.length,
            Field.TAPE: tape.ctypes.data,
            Field.STARTS: 0 if starts is None else starts.ctypes.data,
            Field.START_COUNT: 0 if starts is None else len(starts),
            Field.KEPT: kept.ctypes.data,
            Field.ROOM: room,
            Field.LEVELS: levels.ctypes.data,
            Field.MOST_WORK: most_work,
        }
        for field, word in given.items():
            words[field] = word
        reals[Field.CUT], reals[Field.NEXT_CUT] = cut, stage.cut
        status = entry(words.ctypes.data)
        if status == OUT_OF_MEMORY:
            self._load(collects=True)
            return self.sweep(way, dice, starts, cut, stage, room, most_work)
        if status == STOPPED:
            raise faults[0] if faults else Stopped
        passed, won, games, events, work, unfinished = words[Field.PASSED : Field.LOWEST].tolist()
        scores = float(reals[Field.LOWEST]), float(reals[Field.HIGHEST])
        levels = levels if status == DONE else levels[:0]
        return Swept(
            levels, paths, kept[:passed], passed, won, games, events, work, unfinished, scores
        )

    def _refereed(self, tape: Tapes) -> tuple[int, float]:
        """CPython raises the rule's own error, or finishes a game that passed a limit of ours."""
        outcome = play_tape(self._job, self.read(tape)).outcome
        if isinstance(outcome, LeftOut | None):
            return NOT_COUNTED if outcome is LEFT_OUT else UNFINISHED, math.inf
        return int(self._event.happened(outcome)), _gap(first_value(outcome), self._event.ranges)

    def read(self, tape: Tapes) -> Tape:
        shape, kind = self.shape, f"u{self.shape.card_bytes}"
        codes, unshuffled = (
            np.frombuffer(one, kind, shape.cards, shape.cards_at).tolist()
            for one in (tape.tobytes(), self._blank)
        )
        cards = dict(zip(unshuffled, self._job.setup.pack.cards, strict=True))
        entries = {
            stream: np.frombuffer(tape.data, np.uint32, ENTRIES, shape.entries_at(stream)).tolist()
            for stream in shape.streams
        }
        key = int.from_bytes(tape[:8].tobytes(), sys.byteorder)
        return Tape([cards[code] for code in codes], key, entries)


def _gap(value: Value, ranges: Sequence[tuple[float, float]]) -> float:
    if isinstance(value, str):
        return math.inf
    score = float(value)
    return min((max(low - score, score - high, 0.0) for low, high in ranges), default=math.inf)
