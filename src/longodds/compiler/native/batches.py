"""Writes the loop of a simulation kernel, which plays a batch of deals and counts the outcomes."""

from array import array
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program
from longodds.compiler.kernels.games import OUT_OF_MEMORY, STOPPED
from longodds.compiler.llvm.builder import ENTRY, Code, Module, Word
from longodds.compiler.native.game import Native, NativeGame
from longodds.compiler.native.players import CompiledPlayer, data_of, seat
from longodds.compiler.native.reports import Reports
from longodds.model.games import Setup

MAX_BATCH = 1 << 18
LOWEST, WINDOW = -256, 1024  # Only the outcomes in this window are counted natively.


@dataclass
class BatchKernel:
    """A `BatchKernel` is a module that plays a batch of deals.

    Its entry returns how many games it left unplayed. If the batch was stopped or ran out of
    memory, it returns that error code instead.
    """

    native: Native
    collecting: Callable[[], "BatchKernel"] | None = (
        None  # the same, but reclaiming memory as it goes
    )
    data: "array[int] | None" = None  # The entry is given the address of this array.
    reports: bool = False  # If this is true, outcomes are the numbers of entries and not scores.


class Batch:
    """A `Batch` reads the arguments of a kernel's entry, and records each game's outcome.

    The array of outcomes gets one word for each game. The tally gets a count for each score in the
    window, then the count of all other outcomes, and then the first game with each of those.
    """

    def __init__(self, code: Code) -> None:
        job = code.parameters[0].memory("i64")
        self.seed, self.start, self.games = job[0], job[1], job[2]
        self._outcomes, self._tally = job[3].memory("i64", "tally"), job[4].memory("i64", "tally")
        self.workspace, self.data, self.reports = job[5], job[6], job[7]
        self._code = code

    def record(self, game: Word, outcome: Word) -> None:
        self._outcomes[game] = outcome
        place = outcome - LOWEST
        place = place.below(WINDOW).pick(place, WINDOW)
        count = self._tally[place]
        self._tally[place] = count + 1
        with self._code.when(count.equals(0), rarely=True):
            self._tally[place + WINDOW + 1] = game


def rule_kernel(
    program: Program,
    setup: Setup,
    max_steps: int,
    player: CompiledPlayer,
    collects: bool = False,
) -> BatchKernel:
    """Returns the kernel that plays a rule. With `collects`, its games collect their garbage."""
    code = Module().function(ENTRY, 1)
    batch = Batch(code)
    game = NativeGame(code, program, setup, batch.workspace, max_steps, collects=collects)
    with code.counting(0, batch.games) as number:
        deal = batch.start + number
        game.prepare(batch.seed, deal, setup.pack.size)
        reports = Reports(code, batch.reports, number)
        outcome = game.play(seat(game, player, batch.seed, deal, batch.data), reports)
        with code.when(game.is_stopped, rarely=True):
            code.give(STOPPED)
        if not collects:
            with code.when(outcome.equals(OUT_OF_MEMORY), rarely=True):
                code.give(OUT_OF_MEMORY)
        batch.record(number, outcome)
        if program.uses(ops.Finish):
            with code.when(reports.are_filling | game.texts_are_filling, rarely=True):
                code.give(batch.games - number - 1)
    code.give(0)
    collecting = None if collects else partial(rule_kernel, program, setup, max_steps, player, True)
    return BatchKernel(game.finish(), collecting, data_of(player), program.uses(ops.Finish))
