"""The frame around every simulation kernel: play a run of deals, and count the outcomes."""

from array import array
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from longodds.compiler.lowering.program import Block, Program
from longodds.compiler.native.best_player import BestPlayer
from longodds.compiler.native.dealing import Deck, Stream
from longodds.compiler.native.ir import Code, Module, Word
from longodds.compiler.native.machine import HEAP_WORDS, Machine
from longodds.compiler.native.snapshots import MARGIN_BYTES, Snapshots
from longodds.model.games import Setup
from longodds.model.source import Line
from longodds.model.streams import PLAYER
from longodds.results.strategy import Automaton

MAX_BATCH = 1 << 18
SCRATCH_WORDS = HEAP_WORDS + HEAP_WORDS // 4  # the heap, then room for a snapshot
_RECLAIM_BYTES = 1 << 17
LOWEST, WINDOW = -256, 1024  # outcomes in this window are counted natively; the rest are strays


@dataclass
class Kernel:
    module: Module
    overflow_lines: Sequence[Line] = ()
    frugal: Callable[[], "Kernel"] | None = None  # the same, but reclaiming memory as a game goes
    data: "array[int] | None" = None  # whose address the entry is given


class Batch:
    """The entry's arguments. `outcomes` gets one word a game; `tally` gets a count for each score
    in the window, then the count of strays, then the first game with each of those."""

    def __init__(self, code: Code) -> None:
        job = code.parameters[0].memory("i64")
        self.seed, self.start, self.games, outcomes, tally, self.heap = (job[at] for at in range(6))
        self._outcomes, self._tally = outcomes.memory("i64", "tally"), tally.memory("i64", "tally")
        self._code, self.data = code, job[6]

    def record(self, game: Word, outcome: Word) -> None:
        self._outcomes[game] = outcome
        place = outcome - LOWEST
        place = place.below(WINDOW).pick(place, WINDOW)
        count = self._tally[place]
        self._tally[place] = count + 1
        with self._code.when(count.equals(0), rarely=True):
            self._tally[place + WINDOW + 1] = game


class _Simulator(Machine):
    def __init__(
        self, program: Program, setup: Setup, max_steps: int, player: str | Automaton, frugal: bool
    ) -> None:
        super().__init__(program, setup.pack, max_steps)
        self._player, self._frugal = player, frugal
        self._best: BestPlayer | None = None

    def write(self) -> None:
        code, batch = self.code, Batch(self.code)
        with code.counting(0, batch.games) as game:
            deal = batch.seed, batch.start + game
            settled = self.program.uses("put_back")
            self.begin(
                Deck(code, self.pack, self.pack.size, *deal, settled), batch.heap, self._frugal
            )
            if self._frugal:
                self._heap, self._due = batch.heap, code.slot(batch.heap + _RECLAIM_BYTES)
                self._snapshots = Snapshots(self.values, batch.heap, self.pack.ranks, self.fault)
                self._snapshots.end.value = batch.heap + 8 * SCRATCH_WORDS - MARGIN_BYTES
            self._choices = Stream(code, PLAYER, *deal)
            if isinstance(self._player, Automaton):
                self._best = BestPlayer(code, self.pack, self._player, batch.data)
            batch.record(game, self.play())
        code.give(0)

    def pass_begins(self, block: Block) -> None:
        """Reclaim memory: write out the live variables, and read them back into an empty heap."""
        if not self._frugal:
            return
        snapshots, top, spare = self._snapshots, self.values.lists.top, self._heap + 8 * HEAP_WORDS
        with self.code.when(top.value > self._due.value, rarely=True):
            snapshots.open(spare)
            for name in block.live:
                snapshots.write(self.variables[name].value, self.shapes[name])
            snapshots.open(spare)
            top.value = self._heap
            for name in block.live:
                self.variables[name].value = snapshots.read(self.shapes[name])
            self._due.value = top.value + (top.value - self._heap) + _RECLAIM_BYTES

    def choose(self, choices: Word, block: Block) -> Word:
        if self._best:
            return self._best.choose(choices)
        return self._choices.below(choices) if self._player == "random" else self.code.constant(0)

    def draw(self) -> Word:
        card = super().draw()
        if self._best:
            self._best.see(card)
        return card


def rule_kernel(
    program: Program, setup: Setup, max_steps: int, player: str | Automaton, frugal: bool = False
) -> Kernel:
    machine = _Simulator(program, setup, max_steps, player, frugal)
    second_try = None if frugal else partial(rule_kernel, program, setup, max_steps, player, True)
    data = player.table if isinstance(player, Automaton) else None
    return Kernel(machine.module(), machine.overflow_lines, second_try, data)
