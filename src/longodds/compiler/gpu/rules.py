"""Builds a GPU kernel from any compiled rule.

Each game has a fixed share of memory, which is never reclaimed. A game that needs more stops early,
and is played again on the CPU.
"""

from operator import add

from longodds.compiler.gpu import host_calls, threads
from longodds.compiler.gpu.launches import GpuKernel, KernelBuilder
from longodds.compiler.gpu.tally import GpuReports
from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block
from longodds.compiler.ir.program import Program, Unsupported
from longodds.compiler.ir.types import TEXT, Constant, Type, Value
from longodds.compiler.kernels.games import DEFERRED, STOPPED
from longodds.compiler.llvm.builder import Word
from longodds.compiler.native import workspace
from longodds.compiler.native.game import Native, NativeGame
from longodds.compiler.native.layout import Held
from longodds.compiler.native.operations import Operations
from longodds.compiler.native.players import CompiledPlayer, data_of, seat
from longodds.compiler.native.texts import ANSWER_BITS, ANSWER_TAG
from longodds.model.games import Setup

NO_ROOM = "a game makes more lists and objects than its share of the GPU's memory holds"
UNANSWERED = "more different texts or results are worked out than the GPU's table of them holds"
_PASSES_PER_POLL = 1024  # Loops poll this rarely, since the stop flag lies in slow memory.


def rule_on_gpu(
    program: Program, setup: Setup, max_steps: int, player: CompiledPlayer
) -> GpuKernel:
    """Returns a kernel that plays numbered deals of a program, and tallies their outcomes."""
    launch = KernelBuilder()
    code = launch.code
    game = _GpuGame(launch, program, setup, max_steps)
    with launch.games() as (number, given_up):
        deal = launch.start + number
        game.prepare(launch.seed, deal, setup.pack.size)
        reports = GpuReports(launch.table, number, launch.key_for(number))
        outcome = game.play(seat(game, player, launch.seed, deal, launch.data), reports)
        code.jump_if(outcome.equals(STOPPED), given_up, rarely=True)
        has_reported = (outcome >= 0) & program.uses(ops.Finish)
        with code.when(~has_reported):
            launch.record(number, outcome)
    return GpuKernel(game.finish(), game.texts, data_of(player))


class _GpuOperations(Operations):
    def _find_heap(self) -> tuple[Word, Word]:
        size = self.space[workspace.HEAP_SIZE]
        return self.space[workspace.HEAP] + threads.place_in_launch(self.code) * size, size

    def _out_of_memory(self) -> int:
        return self.obstacle(NO_ROOM)

    def read(self, value: Value) -> Held:
        held = super().read(value)
        if isinstance(value, Constant) and self.statics.has_cycle:
            raise Unsupported(self.at, "a constant holds itself", "use numbers for its links")
        return held

    def _join_texts(self, left: Word, right: Word) -> Word:
        gives = Type([TEXT])
        return self._answer(self._number_call(add, [TEXT, TEXT], gives), [left, right], gives).bits

    def _answer(self, call: int, bits: list[Word], gives: Type) -> Held:
        code, area = self.code, self.space[workspace.TEXTS]
        key: list[Word | int] = [call]
        for kind, word in zip(self.host.calls[call - 1].takes, bits, strict=True):
            key.append(host_calls.serial_of(word) if kind is TEXT else word)
        key += [0] * (ANSWER_TAG - len(key))
        find = code.module.once(host_calls.find_answer, 1 + len(key), "noinline")
        found = code.call(find, area, *key)
        self.end_if(found.equals(0), self.obstacle(UNANSWERED))
        tag, result = found.memory("i64")[ANSWER_TAG], code.slot(found.memory("i64")[ANSWER_BITS])
        self.end_if(tag.equals(host_calls.FAILED), DEFERRED)
        if TEXT in gives:
            with code.when(tag.equals(self.layout.tag(TEXT))):
                result.value = code.call(host_calls.TEXT_AT, area, result.value)
        return Held(tag, result.value)


class _GpuGame(NativeGame):
    _operations = _GpuOperations

    def __init__(
        self, launch: KernelBuilder, program: Program, setup: Setup, max_steps: int
    ) -> None:
        super().__init__(launch.code, program, setup, launch.workspace, max_steps)
        self._passes = launch.code.slot(0)

    @property
    def texts(self) -> list[str]:
        return list(self._ops.statics.texts)

    def finish(self) -> Native:
        constants = [self._ops.statics.text(text) for text in self.texts]
        host_calls.write_text_at(self.code.module.function(host_calls.TEXT_AT, 2), constants)
        return super().finish()

    def _enter(self, block: Block) -> None:
        if block.may_run_long:
            self._passes.value += 1
            is_due = (self._passes.value & _PASSES_PER_POLL - 1).equals(0)
            with self.code.when(is_due, rarely=True):
                super()._enter(block)
