"""Writes one game of a rule as LLVM IR.

The code around the game calls `prepare` and `play`, and plugs in a `NativePlayer` and a `Scorer`.
`steppable.py` builds on this, so that a kernel can pause and clone the game.
"""

import sys
from dataclasses import dataclass, field
from functools import partial
from typing import Protocol

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block
from longodds.compiler.ir.program import Program, Unsupported
from longodds.compiler.ir.types import CARD, Variable, shape_of
from longodds.compiler.kernels.emitter import Emitter
from longodds.compiler.kernels.games import (
    ABANDONED,
    DEFERRED,
    NOT_COUNTED,
    OUT_OF_MEMORY,
    STOPPED,
    UNFINISHED,
    Abandon,
)
from longodds.compiler.kernels.values import ArrayValue, Instance, ItemType, Number, from_words
from longodds.compiler.llvm.builder import Code, Module, Word
from longodds.compiler.native import operations, snapshots, texts, workspace
from longodds.compiler.native.dealing import NativeDeck
from longodds.compiler.native.dealt_table import NativeDealerTable
from longodds.compiler.native.layout import MemoryLayout
from longodds.compiler.native.script_dealer import ScriptDealer, encode_scripts
from longodds.compiler.native.snapshots import Snapshots
from longodds.compiler.native.statics import TooLarge
from longodds.compiler.native.table import FaceDown, FewFaceDown, NativeTable
from longodds.compiler.native.workspace import HEAP_BYTES, SPARE_BYTES, Givens, HostCalls
from longodds.compiler.passes.overflows import safe_arithmetic
from longodds.compiler.passes.tabulation import tabulated_ops
from longodds.model.chance import DRAW, ROLL
from longodds.model.games import Setup
from longodds.model.outcomes import MAX_SCORE
from longodds.reference.steps import OutOfSteps

_COLLECT_BYTES = 1 << 17
_MOST_OPTIMISED = 5000  # The time of LLVM's full optimiser grows as the square of the ops.
_TIDY_TEXTS = "tidy_texts"
_FROM_TABLE = (ops.CardsLeft, ops.MakeCard, ops.RandomIndex, ops.Setting, ops.IsScripted)


class NativePlayer(Protocol):
    """A `NativePlayer` writes the code that makes each pick, and is told what is seen."""

    def see(self, card: Word) -> None: ...
    def see_roll(self, side: Word) -> None: ...
    def show(self, op: ops.Show | ops.ShowMark, bits: list[Word]) -> None: ...
    def choose(self, choices: Word, pause: ops.Choose) -> Word: ...
    def forget(self) -> None: ...


class Scorer(Protocol):
    """A `Scorer` writes the code that turns what a game reports into one word."""

    def report(self, op: ops.Report, operations: operations.Operations) -> None: ...
    def score(self, operations: operations.Operations) -> Word: ...


@dataclass
class Native:
    """A `Native` is a module, with what Python needs in order to run it and read its outcomes."""

    module: Module
    host: HostCalls = field(default_factory=HostCalls)
    obstacles: list[operations.Obstacle] = field(default_factory=list)
    givens: Givens = field(default_factory=Givens)


class NativeGame:
    """A `NativeGame` writes the code of a program into a function.

    With `saves`, the game can be written into snapshots. With `collects`, it reclaims memory as it
    goes, which is slow to compile and seldom needed. With `follows_turns`, the table can tell which
    of two equal cards is turned.
    """

    _operations = operations.Operations
    _settles_deck = False

    def __init__(
        self,
        code: Code,
        program: Program,
        setup: Setup,
        space: Word,
        max_steps: int | Word,
        saves: bool = False,
        collects: bool = False,
        follows_turns: bool = False,
    ) -> None:
        # A search leaves it to CPython, which plays the line found, to object to a card shown.
        self._follows_face_down = program.shows_cards and not saves
        self.code, self.program, self._setup = code, program, setup
        code.module.is_long |= sum(len(block.ops) for block in program.blocks) > _MOST_OPTIMISED
        self.layout = MemoryLayout(
            program, self._follows_face_down or (follows_turns and program.uses(ops.Turn))
        )
        self._max_steps, self._saves, self._collects = max_steps, saves, collects
        self._space = space.memory("i64", "workspace")
        self._ops = self._operations(code, self.layout, self._space, saves or collects)
        self._stop_flag = self._space[workspace.STOP].memory("i64")
        self._makes_texts = not code.module.on_gpu and (
            program.uses(ops.Concatenate, ops.Host) or (saves and program.uses(ops.Report))
        )
        self._steps_left, self._due = code.slot(), code.slot()
        if collects:
            heap = self._ops.heap
            record = snapshots.start_record(code, heap, heap + HEAP_BYTES + SPARE_BYTES)
            self._collector = Snapshots(code, self.layout, record, None, self._ops.objects)

    def prepare(
        self, seed: Word, deal: Word, size: int, dealer: tuple[Emitter, Instance] | None = None
    ) -> None:
        """Writes the start of a numbered deal. A game that is under way has a dealer of its own."""
        code, coding = self.code, self.layout.cards
        self._reset()
        deferred = self._ops.ending(DEFERRED)
        deck = NativeDeck(code, coding, size, self._space[workspace.DECK])
        parts = code, self.program, coding, deck, (seed, deal), self._settles_deck, deferred
        if not dealer and self._setup.start:
            emitter, scripts = Emitter(code), self._space[workspace.SCRIPTS].bits_as("ptr")
            words = ArrayValue(Number.of(scripts), 0, ItemType("i64", 8))
            dealer = emitter, emitter.call(ScriptDealer, words, *from_words((seed, deal)))
        if dealer:
            abandoned = partial(self._ops.ending, ABANDONED)
            dealer[0].handlers = {
                Abandon: abandoned,
                OutOfSteps: partial(self._ops.ending, UNFINISHED),
            }
            self.table: NativeTable = NativeDealerTable(*dealer, abandoned, *parts)
        else:
            self.table = NativeTable(*parts)
        self._face_down: FaceDown | FewFaceDown | None = None
        if self._follows_face_down:
            bits = self.layout.cards.face_bits + self.layout.cards.copy_bits
            are_few = bits <= FewFaceDown.MOST_BITS
            self._face_down = (
                FewFaceDown(code, deferred, bits) if are_few else FaceDown(code, deferred)
            )

    def _reset(self) -> None:
        """Writes code that empties the heap, and restarts the count of steps."""
        self.code.barrier()
        if self._makes_texts:
            self.code.call(_TIDY_TEXTS, self._space[workspace.TEXTS])
        self._ops.top.value, self._due.value = self._ops.heap, self._ops.heap + _COLLECT_BYTES
        self._steps_left.value = self._max_steps

    def play(self, player: NativePlayer, scorer: Scorer | None = None) -> Word:
        """Writes the game, once. Returns its score, or one of the outcomes in `kernels/games.py`.

        A subclass that reads the reports itself needs no scorer.
        """
        code, blocks = self.code, self.program.blocks
        self._player, self._scorer = player, scorer
        self._outcome, self._over = code.slot(), code.label()
        self._labels = {block: code.label() for block in blocks}
        self._written: set[Block] = set()
        self._latches: dict[Block, str] = {}  # LLVM sees a loop best if it has one way back.
        for block in blocks:
            code.place(self._labels[block])
            self._written.add(block)
            self._enter(block)
            for op in block.ops:
                self._write(op)
        for head, latch in self._latches.items():
            code.place(latch)
            code.jump_back(self._labels[head])
        for outcome, label in self._ops.endings.items():
            code.place(label)
            self._end(code.constant(outcome))
        code.place(self._over)
        return self._outcome.value

    def finish(self) -> Native:
        """Writes the functions that the game calls, and returns the whole module."""
        module, statics = self.code.module, self._ops.statics
        if self._makes_texts:
            constants = [statics.text(text) for text in statics.texts]
            if len(constants) > texts.MAX_CONSTANTS:
                raise Unsupported(self._ops.at, "the rule has too many different texts")
            texts.write_tidy_texts(module.function(_TIDY_TEXTS, 1), constants)
        return Native(module, self._ops.host, self._ops.obstacles, self._givens())

    def _givens(self) -> Givens:
        setup, coding = self._setup, self.layout.cards
        codes = [coding.encode(card, place) for place, card in enumerate(setup.pack.cards)]
        return Givens(
            b"".join(code.to_bytes(coding.size, sys.byteorder) for code in codes),
            encode_scripts(setup.start, coding) if setup.start else [],
            [setup.options[name] for name in sorted(self.program.switches.varied)],
        )

    @property
    def texts_are_filling(self) -> Word:
        """Returns whether the next game will start by forgetting the texts that were made."""
        if not self._makes_texts:
            return self.code.constant(0, "i1")
        return texts.is_due_for_tidying(self._space[workspace.TEXTS])

    @property
    def is_stopped(self) -> Word:
        return self._stop_flag.watch().differs(0)

    def _restore(self, reading: Snapshots, variables: list[Variable]) -> None:
        values = reading.read_all([variable.type for variable in variables])
        for variable, value in zip(variables, values, strict=True):
            self._ops.assign(variable, value)
        self._ops.top.value = reading.record[snapshots.TOP]

    def _collect(self, live: list[Variable]) -> None:
        """Collects garbage when that is due, by copying the live variables out and back in."""
        code, top, heap, collector = self.code, self._ops.top, self._ops.heap, self._collector
        record = collector.record
        with code.when(top.value > self._due.value, rarely=True):
            record[snapshots.END] = heap + (HEAP_BYTES + SPARE_BYTES - snapshots.MARGIN_BYTES)
            collector.open(heap + HEAP_BYTES)
            collector.write_all([(self._ops.read(one), one.type) for one in live])
            self._ops.end_if(record[snapshots.FAILED].differs(0), OUT_OF_MEMORY)
            code.barrier()
            collector.open(heap + HEAP_BYTES)
            self._restore(collector, live)
            self._due.value = top.value + (top.value - heap) + _COLLECT_BYTES

    # The remaining methods write the ops that steer the game.

    def _enter(self, block: Block) -> None:
        if block.may_run_long:
            self._ops.end_if(self.is_stopped, STOPPED)
            if self._collects:
                self._collect([variable for variable in block.live if variable.type.shapes])

    def _write(self, op: ops.Op) -> None:
        self._ops.at = op.at
        try:
            if isinstance(op, ops.Exit):
                self._leave(op)
            elif isinstance(op, ops.Write):
                self._ops.change(op)
            elif isinstance(op, _FROM_TABLE) and op.dest:
                self._ops.assign(op.dest, self._from_table(op))
            elif op.dest and (table := self.program.cached(tabulated_ops).get(op)):
                self._ops.assign(op.dest, self._ops.look_up(table))
            elif op.dest:
                always_fits = op in self.program.cached(safe_arithmetic)
                self._ops.assign(op.dest, self._ops.compute(op, always_fits))
            else:
                self._act(op)
        except TooLarge:
            raise Unsupported(
                op.at, "a constant does not fit in 64 bits", "use a smaller one"
            ) from None

    def _from_table(self, op: ops.Op) -> Word:
        bits = [self._ops.read(arg).bits for arg in op.args]
        match op:
            case ops.MakeCard():
                return self.table.make_card(*bits)
            case ops.RandomIndex(stream):
                return self.table.random_index(stream, bits[0])
            case ops.IsScripted():
                return self.table.is_scripted.to("i64")
            case ops.Setting(name):
                varied = sorted(self.program.switches.varied)
                return self._space[workspace.SETTINGS + varied.index(name)]
        return self.table.deck.left

    def _act(self, op: ops.Op) -> None:
        bits = [self._ops.read(arg).bits for arg in op.args]
        if isinstance(op, ops.Show | ops.ShowMark):
            self.table.show(op, bits)
            self._player.show(op, bits)
        if isinstance(op, ops.Turn):
            self.table.turn(bits[0])
        match op:
            case ops.Tick():
                self._steps_left.value -= 1
                self._ops.end_if(self._steps_left.value < 0, UNFINISHED)
            case ops.PutBack():
                self.table.put_back(bits[0])
            case ops.Report() if self._scorer:
                self._scorer.report(op, self._ops)
            case ops.Turn() if self._face_down:
                self._face_down.lay(bits[0], face_up=True)
            case ops.Show() if self._face_down and CARD in op.args[0].type:
                self._face_down.check(bits[0])
            case ops.GuardConstant():
                is_own = (bits[0] - self._ops.heap).below(self._ops.heap_bytes)
                self._ops.end_if(~is_own, DEFERRED)

    def _leave(self, op: ops.Exit) -> None:
        code, values = self.code, [self._ops.read(arg) for arg in op.args]
        match op:
            case ops.Branch():
                self._branch(values[0].bits.differs(0), *op.targets)
                return
            case ops.Switch(arms):
                for arm, target in zip(arms[:-1], op.targets, strict=False):
                    for kind in arm:
                        with code.when(values[0].tag.equals(self.layout.tag(kind))):
                            self._go_to(target)
            case ops.Chance(dest=Variable() as dest):
                self._ops.assign(dest, self._chance(op, [value.bits for value in values]))
            case ops.Choose(dest=Variable() as dest):
                choose = partial(self._player.choose, values[0].bits, op)
                self._ops.assign(dest, self.table.pick(values[0].bits, choose))
                self._player.forget()
            case ops.Finish() if self._scorer:
                self._end(self._scorer.score(self._ops))
            case ops.LeaveOut():
                self._end(code.constant(NOT_COUNTED))
            case ops.Return():
                score = values[0].bits
                self._ops.end_if((score > MAX_SCORE) | (score < -MAX_SCORE), DEFERRED)
                self._end(score)
            case ops.Fail() | ops.Defer() | ops.Unreachable():
                code.jump(self._ops.ending(DEFERRED))
        if op.targets:
            self._go_to(op.targets[-1])

    def _chance(self, op: ops.Chance, bits: list[Word]) -> Word:
        source = op.source

        def card_at(place: Word) -> Word:
            return self._ops.objects.get_item(shape_of(op.args[1]), bits[1], place).bits

        if source.further:
            event = self.table.take(source, bits[0], card_at)
        else:
            event = self.table.chance(source, bits[0])
        if source.gives_cards and self._face_down:
            self._face_down.lay(card_at(event) if source.further else event, source.seen)
        if source is DRAW:
            self._player.see(event)
        elif source is ROLL:
            self._player.see_roll(event)
        return event

    def _branch(self, condition: Word, yes: Block, no: Block) -> None:
        code = self.code
        if _gives_up(no):
            condition, yes, no = ~condition, no, yes
        if _gives_up(yes):
            code.jump_if(condition, self._labels[yes], rarely=True)
        else:
            if_so, if_not = code.label(), code.label()
            code.branch(condition, if_so, if_not)
            code.place(if_so)
            self._go_to(yes)
            code.place(if_not)
        self._go_to(no)

    def _go_to(self, block: Block) -> None:
        if block in self._written and block not in self._latches:
            self._latches[block] = self.code.label()
        self.code.jump(self._latches.get(block, self._labels[block]))

    def _end(self, outcome: Word) -> None:
        self._outcome.value = outcome
        self.code.jump(self._over)


def _gives_up(block: Block) -> bool:
    return isinstance(block.exit, ops.Fail | ops.Defer | ops.Unreachable)
