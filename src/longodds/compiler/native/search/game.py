"""Implements `SearchedGame` in compiled code.

At the start of a turn a game can be saved as a snapshot, which is small and lasts. A clone at a
choice is a raw copy, which is quicker, and is kept only until each option has been tried.
"""

from collections.abc import Iterator, Sequence

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import Type, Variable
from longodds.compiler.kernels.emitter import Emitter
from longodds.compiler.kernels.games import AT_BEST, DISTANCE, SAFE, TURN, WANTS_DISTANCE, Judge
from longodds.compiler.kernels.values import ArrayValue, as_word
from longodds.compiler.llvm.builder import Word
from longodds.compiler.native import snapshots
from longodds.compiler.native.layout import Held
from longodds.compiler.native.search.guess import IN_PLAY, Guess, holds_piles
from longodds.compiler.native.search.turns import Turns
from longodds.compiler.native.snapshots import Merging, Snapshots
from longodds.compiler.native.steppable import SteppableGame
from longodds.compiler.native.workspace import HEAP_BYTES
from longodds.compiler.orders.piles import interchangeable_piles
from longodds.model.games import Setup

_HINTS: dict[type, int] = {
    ops.AtBest: AT_BEST,
    ops.Safe: SAFE,
    ops.Distance: DISTANCE,
    ops.WantsDistance: WANTS_DISTANCE,
}


class NativeSearchedGame(SteppableGame):
    """This is a `SearchedGame` in compiled code.

    With `guesses`, it can guess which piles are alike.
    """

    def __init__(
        self,
        emitter: Emitter,
        words: Iterator[Word],
        program: Program,
        setup: Setup,
        judge: Judge,
        size: int,
        guesses: bool,
    ) -> None:
        super().__init__(emitter, words, program, setup, judge, size, saves=True)
        self._turns = Turns(program)
        guessed = frozenset(filter(holds_piles, self._turns.shapes) if guesses else ())
        proved = interchangeable_piles(program, self._turns.blocks)
        merging, heap = Merging(not self._turns.read_suits, guessed, proved=proved), self._ops.heap
        record = snapshots.start_record(self.code, heap, heap)
        self._snapshots = Snapshots(self.code, self.layout, record, merging, self._ops.objects)
        self._assigned: list[Variable] = []  # These may have values, in the block being written.

    def _enter(self, block: Block) -> None:
        super()._enter(block)
        self._assigned = list(block.live)
        if block in self._turns.blocks:
            self._pause(TURN, live=block.live)

    def _write(self, op: ops.Op) -> None:
        if type(op) in _HINTS:
            value = self._ops.read(op.args[0]).bits if op.args else 0
            answer = self._pause(_HINTS[type(op)], value, tuple(self._assigned))
            if op.dest:
                self._ops.assign(op.dest, answer)
        elif not isinstance(op, ops.Hint):
            super()._write(op)
        self._assigned += [op.dest] if op.dest else []

    def _pause_to_choose(self, choices: Word, op: ops.Choose) -> Word:
        pick = super()._pause_to_choose(choices, op)
        self._steps_left.value = self._max_steps
        return pick

    def _held(self, live: Sequence[Variable]) -> list[tuple[Held, Type]]:
        return [(self._ops.read(variable), variable.type) for variable in live]

    @property
    def _turn_pauses(self) -> list[int]:
        return [number for number, site in enumerate(self._pauses) if site.kind == TURN]

    @property
    def is_cluttered(self) -> Word:
        return self._ops.top.value - self._ops.heap > HEAP_BYTES // 64

    @property
    def cards_left(self) -> Word:
        return self.table.deck.left

    def save(self, words: ArrayValue, guesses_alike: Word | bool) -> tuple[Word, Word]:
        code, saving, record = self.code, self._snapshots, self._snapshots.record
        key, size, address, done = code.slot(0), code.slot(0), words.memory.address, code.label()
        record[snapshots.END] = address + as_word(code, words.length) * 8 - snapshots.MARGIN_BYTES
        record[snapshots.GUESSES_ALIKE] = guesses_alike
        code.jump_if(address > record[snapshots.END], done, rarely=True)
        saving.open(address)
        for number, live in self._each_pause(TURN):
            saving.put(self._turn_pauses.index(number))
            self.table.save(saving.put)
            saving.write_all(self._held(live))
        code.jump_if(record[snapshots.FAILED].differs(0), done, rarely=True)
        key.value, size.value = saving.close(address)
        code.place(done)
        return key.value, size.value

    def load(self, words: ArrayValue) -> None:
        code, reading = self.code, self._snapshots
        code.barrier()
        reading.reopen(words.memory.address, as_word(code, words.length))
        self._paused_at.value = code.table([*self._turn_pauses, 0], "i64")[reading.get()]
        for _, live in self._each_pause(TURN):
            self.table.restore(reading.get)
            self._restore(reading, list(live))
        self._steps_left.value = self._max_steps

    def guess_distance(self) -> Word:
        in_play = self.code.slot()
        for _, live in self._each_pause(TURN):
            in_play.value = Guess(self.code, self.layout, self._ops.objects).of(self._held(live))
        return in_play.value + self.table.deck.left * IN_PLAY
