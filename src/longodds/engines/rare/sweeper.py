"""Runs the kernel of splitting: one sweep, or a whole run up through the levels."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, zip_longest
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Unsupported
from longodds.compiler.kernels.card_codes import CardCode, CardNumbers
from longodds.compiler.kernels.games import NOT_COUNTED, OUT_OF_MEMORY, STOPPED, UNFINISHED
from longodds.compiler.kernels.language import item_code
from longodds.compiler.native.players import data_of
from longodds.compiler.native.steppable import GameKernel
from longodds.compiler.native.table import streams_of
from longodds.compiler.passes.ways.deciding import deciding_comparisons
from longodds.compiler.passes.ways.sides import Watched, what_to_watch
from longodds.compiler.pipeline import may_choose
from longodds.engines.rare.conditions import Condition, Conditions
from longodds.engines.rare.gauges import gauge_count
from longodds.engines.rare.guided_game import Instruments, NativeGuidedGame
from longodds.engines.rare.guides import WON, Guide, PlainGuidedGame, gap_of
from longodds.engines.rare.sweep_kernel import (
    DONE,
    LevelFunction,
    Stage,
    SweepCounts,
    SweepMemory,
    sweep,
)
from longodds.engines.rare.tapes import Tape, TapeShape
from longodds.engines.rare.witness import TapeGame, play_tape
from longodds.engines.simulate.job import Job
from longodds.errors import Refusal
from longodds.model import streams
from longodds.model.outcomes import LEFT_OUT, LeftOut, first_value, read_value
from longodds.model.players import PlayerKind
from longodds.model.streams import WORD, philox
from longodds.reference.referee import Referee
from longodds.results.splitting import Event
from longodds.stopping import Stopped

Tapes = NDArray[np.uint8]  # Each row is one tape.
Readings = NDArray[np.float64]  # Each row has the gauges of one game.
_NO_LIMIT = 2**62


@dataclass(frozen=True)
class Way:
    """A `Way` is a set of games, and says how they are ranked.

    It has the games that meet every `wanted` condition and no `barred` one. A game that fails a
    wanted condition ranks below them all, by how nearly it met it.
    """

    guide: Guide
    wanted: tuple[Condition, ...] = ()
    barred: tuple[Condition, ...] = ()
    gauge: int | None = None  # This ranks the games in place of the guide.
    seeks_cut_off: bool = False  # If so, the run seeks games that pass the step limit.

    def within(self, condition: Condition) -> "Way":
        return replace(self, wanted=(*self.wanted, condition))

    def without(self, condition: Condition) -> "Way":
        return replace(self, barred=(*self.barred, condition))

    @property
    def reads_gauges(self) -> bool:
        return bool(self.wanted or self.barred) or self.gauge is not None


@dataclass(frozen=True)
class Schedule:
    """A `Schedule` is the fixed series of stages by which a run measures one way."""

    way: Way
    stages: tuple[Stage, ...]


class SweepResult(NamedTuple):
    """A `SweepResult` has what one sweep found. If the sweep ran out of work, it has no levels."""

    levels: NDArray[np.float64]  # A level is infinite where the event happens.
    kept: Tapes  # This is a sample of the tapes that passed the cut.
    passed: int
    won: int
    games: int
    events: int
    work: int
    unfinished: int
    scores: tuple[float, float]  # These are the lowest and the highest.


class SweepRecord(NamedTuple):
    """A `SweepRecord` is one sweep of a run, above a cut. Each tape has the chance `weight`."""

    way: Way
    cut: float
    stage: Stage
    weight: float
    swept: SweepResult

    @property
    def found(self) -> float:
        """Returns what this sweep adds to the run's estimate."""
        return self.estimate if self.stage.cut == math.inf else 0.0

    @property
    def estimate(self) -> float:
        """Returns the chance of the event by this sweep alone, which is unbiased too."""
        return 0.0 if self.way.seeks_cut_off else self.weight * self.swept.won

    def in_brief(self) -> "SweepRecord":
        """Returns a copy that has no levels and at most one tape, to save memory."""
        levels, kept = self.swept.levels[:0].copy(), self.swept.kept[:1].copy()
        return self._replace(swept=self.swept._replace(levels=levels, kept=kept))


def dice_for(seed: int, stream: int, run: int, sweep: int) -> int:
    """Returns the seed of the random numbers for one sweep of one run."""
    low, high, _, _ = philox((sweep, stream, run & WORD, run >> 32), seed)
    return low | high << 32


class Sweeper:
    """A `Sweeper` compiles and calls the kernel for one game and event. Any thread may call it."""

    def __init__(self, job: Job, event: Event) -> None:
        # With no choice to make, a random player would only waste changes on its stream.
        player = job.compiled_player if may_choose(job.setup) else PlayerKind.FIRST
        if player is None:
            raise Refusal(
                "rare needs a player that compiles: first, random, best, learned or a policy"
            )
        try:
            self._program = job.program()
        except Unsupported as reason:
            raise Refusal(f"rare needs a rule that compiles. Cannot compile {reason}") from None
        self.job, self._event, self._player = job, event, player
        self.deciding = deciding_comparisons(self._program, self._is_constant_win)
        self.watched = what_to_watch(self._program, self._is_constant_win)
        ends = np.array(event.ranges, np.float64).reshape(-1)
        self._ranges = np.concatenate([[len(event.ranges)], ends.view(np.int64)])
        self._lay_out_tapes()
        self._kernels: dict[bool, GameKernel[SweepCounts]] = {}
        self._load(reads_gauges=False, collects=False)

    def limit_steps(self, limit: int) -> None:
        """Sets the step limit of all later sweeps."""
        self.job = replace(self.job, question=replace(self.job.question, max_steps=limit))
        for kernel in self._kernels.values():
            kernel.max_steps = limit

    def _is_constant_win(self, value: object) -> bool:
        return isinstance(value, int | float | str) and self._event.has(read_value(value))

    def _lay_out_tapes(self) -> None:
        program, pack = self._program, self.job.setup.pack
        coding = CardCode.of(program.faces, program.tells_copies_apart or program.shows_cards)
        taped = streams_of(program) + [streams.PLAYER] * (self._player is PlayerKind.RANDOM)
        deals = pack.size > 1 and any(one.stream == streams.DEAL for one in program.sources)
        self.shape = TapeShape(
            tuple(taped), pack.size, coding.size, deals, program.uses(ops.PutBack)
        )
        self.numbers, self._blank = CardNumbers(pack, coding), np.zeros(self.shape.size, np.uint8)
        codes = [coding.encode(card, place) for place, card in enumerate(pack.cards)]
        self._blank[self.shape.cards_at :].view(item_code(self.shape.card_type))[: pack.size] = (
            codes
        )

    def _load(self, reads_gauges: bool, collects: bool) -> None:
        """Compiles a kernel. Gauges slow a game down, so they have a kernel of their own."""
        job, player, event = self.job, self._player, self._event
        watched = self.watched if reads_gauges else Watched([], [], [])
        # A random player's picks are on the tape, so its seat is never asked.
        seated = PlayerKind.FIRST if player is PlayerKind.RANDOM else player
        native = partial(
            NativeGuidedGame,
            program=self._program,
            setup=job.setup,
            event=event,
            player=seated,
            instruments=Instruments(self.deciding, watched),
            collects=collects,
        )

        def plain() -> PlainGuidedGame:
            return PlainGuidedGame(Referee(job.setup), self.numbers, event, job.seat)

        self._data = data_of(player)  # This keeps the table alive.
        strategy = self._data.buffer_info()[0] if self._data else 0
        try:
            self._kernels[reads_gauges] = GameKernel(
                sweep,
                native,
                None if reads_gauges else plain,
                job.step_limit,
                (self._ranges.ctypes.data, strategy),
                shape=self.shape,
                has_gauges=gauge_count(watched) > 0,
                collects=collects,
            )
        except Unsupported as reason:
            raise Refusal(f"rare needs a rule that compiles. Cannot compile {reason}") from None

    def readings(self, tapes: Tapes) -> Readings:
        """Plays each tape again, and gives its gauges. The rows are in no particular order."""
        readings = np.empty((len(tapes), gauge_count(self.watched)))
        if readings.size:
            way, stage = Way(Guide.DRAWS, gauge=0), Stage(len(tapes), 1, math.inf)
            self.sweep(way, 0, tapes, -math.inf, stage, 1, readings=readings)
        return readings

    def sweeps_of_run(
        self, schedules: Sequence[Schedule], seed: int, stream: int, run: int
    ) -> Iterator[SweepRecord]:
        """Makes one run, and yields each sweep. A schedule ends early if no tape passes a cut."""
        numbers = count()
        for schedule in schedules:
            starts, cut, chance = None, -math.inf, 1.0
            for stage, after in zip_longest(schedule.stages, schedule.stages[1:]):
                dice = dice_for(seed, stream, run, next(numbers))
                swept = self.sweep(
                    schedule.way, dice, starts, cut, stage, after.chains if after else 1
                )
                yield SweepRecord(schedule.way, cut, stage, chance / len(swept.levels), swept)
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
        readings: Readings | None = None,
    ) -> SweepResult:
        """Sweeps from `starts`, which passed `cut`, or from fresh deals.

        It keeps up to `room` tapes.
        """
        if way.reads_gauges not in self._kernels:
            self._load(way.reads_gauges, collects=False)
        tape, kept = self._blank.copy(), np.empty((room, self.shape.size), np.uint8)
        levels, refereed_gap = np.empty(stage.chains * stage.length), np.zeros(1)
        gauges = np.empty(gauge_count(self.watched)) if readings is None else readings
        stride, faults = 0 if readings is None else readings.shape[1], list[BaseException]()

        def referee() -> int:
            try:
                outcome, refereed_gap[0] = self._refereed(tape)
            except BaseException as fault:
                faults.append(fault)
                return STOPPED
            return outcome

        guide = way.guide if way.gauge is None else len(Guide) + way.gauge
        sought = UNFINISHED if way.seeks_cut_off else WON
        status, passed, *counts, lowest, highest = self._kernels[way.reads_gauges](
            dice=dice,
            starts=[] if starts is None else starts,
            cut=cut,
            stage=stage,
            level_function=LevelFunction(guide, sought, Conditions(way.wanted, way.barred)),
            most_work=most_work,
            memory=SweepMemory(tape, kept, levels, gauges, stride, refereed_gap),
            referee=referee,
        )
        if status == OUT_OF_MEMORY:
            self._load(way.reads_gauges, collects=True)
            return self.sweep(way, dice, starts, cut, stage, room, most_work, readings)
        if status == STOPPED:
            raise faults[0] if faults else Stopped
        won, games, events, work, unfinished = map(int, counts)
        levels, scores = levels if status == DONE else levels[:0], (lowest, highest)
        return SweepResult(
            levels, kept[:passed], passed, won, games, events, work, unfinished, scores
        )

    def play(self, tape: Tapes) -> TapeGame:
        """Plays one tape's game in CPython."""
        return play_tape(self.job, self.numbers, Tape(tape.data, self.shape))

    def _refereed(self, tape: Tapes) -> tuple[int, float]:
        """Plays in CPython a game that compiled code gave up on. Returns its outcome and gap."""
        outcome = self.play(tape).outcome
        if isinstance(outcome, LeftOut | None):
            return NOT_COUNTED if outcome is LEFT_OUT else UNFINISHED, math.inf
        return int(self._event.happened(outcome)), gap_of(first_value(outcome), self._event.ranges)
