"""Implements `CountedGame` in compiled code."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block
from longodds.compiler.ir.types import INT, Constant, Shape, Type, Variable, shape_of
from longodds.compiler.kernels.counted_games import CARDS, MOST_IN_HAND, NUMBER, PICK
from longodds.compiler.kernels.emitter import Emitter
from longodds.compiler.kernels.games import CHOICE, DEFERRED, OVER, Pause
from longodds.compiler.kernels.values import ArrayValue, ItemType, Number, as_word
from longodds.compiler.llvm.builder import Memory, Word
from longodds.compiler.native import snapshots
from longodds.compiler.native.layout import Held
from longodds.compiler.native.operations import Operations
from longodds.compiler.native.snapshots import Merging, Snapshots
from longodds.compiler.native.steppable import SteppableGame
from longodds.compiler.orders.deferred_draws import Deferral, DrawBlank, HandDeal, HasBlanks
from longodds.compiler.passes.running_totals import LARGEST_TOTAL
from longodds.model.games import Setup

Totals = Mapping[ops.Exit, Sequence[tuple[Variable, int]]]
# This gives a number to the reports of a game so far, from that of the earlier ones and the next.
Numbering = Callable[[int, str, object, int], int]
_MOST_BAGS = 63
_WITH_OPERANDS = (ops.PutBack, ops.MakeCard, HasBlanks)


class NativeCountedGame(SteppableGame):
    """This is a `CountedGame` in compiled code, for a program whose only deferred draws are hands.

    A game that reports its outcome ends with the number that `numbering` gives to its reports.
    """

    def __init__(
        self,
        emitter: Emitter,
        words: Iterator[Word],
        deferral: Deferral,
        setup: Setup,
        totals: Totals,
        sorts_bags: bool,
        numbering: Numbering,
    ) -> None:
        super().__init__(emitter, words, deferral.program, setup, saves=True)
        code, heap = self.code, self._ops.heap
        self._totals, self._numbering = totals, numbering
        self._bags = {
            pause: deferral.bags_at(pause)
            for pause in deferral.origins
            if sorts_bags and isinstance(pause, ops.Pause)
        }
        shapes = [
            one for one in self.program.shapes() if any(one in bags for bags in self._bags.values())
        ]
        self._merging = Merging(False, frozenset(), tuple(shapes[:_MOST_BAGS]))
        record = snapshots.start_record(code, heap, heap)
        self._snapshots = Snapshots(code, self.layout, record, self._merging, self._ops.objects)
        self._leading_to_choices = self.program.leading_to(ops.Choose)
        self._sites: dict[int, ops.Pause] = {}
        self._blank = (1 << 8 * self.layout.cards.size) - 1
        self._hand, self._returned_cards = (
            code.stack("i64", MOST_IN_HAND),
            code.stack("i64", self._size + 1),
        )
        self._left, self._returns, self._is_scripted, self._copies = (
            code.slot(0) for _ in range(4)
        )
        self._awaits, self._may_choose, self._gain, self._ops_run = (code.slot(0) for _ in range(4))
        self._reported, self._beginning = code.slot(0), code.label()

    def start(self, is_scripted: Word | bool) -> Pause:  # type: ignore[override]
        self._reset()
        self._left.value, self._is_scripted.value = self._size, is_scripted
        is_written, back = bool(self._calls), self._call()
        if is_written:
            self.code.jump(self._beginning)
        else:
            self.code.place(self._beginning)
            self._pause(OVER, self.play(self._seat(), self))
        return self._returned(back)

    def answer(self, number: Word | int, is_scripted: Word | bool) -> Pause:
        self._is_scripted.value = is_scripted
        return self.step(number)

    def _reset(self) -> None:
        super()._reset()
        self._returns.value, self._reported.value = 0, 0

    def save(self, words: ArrayValue) -> Word:
        code, saving, record = self.code, self._snapshots, self._snapshots.record
        address, self._gain.value = words.memory.address, 0
        record[snapshots.END] = address + as_word(code, words.length) * 8 - snapshots.MARGIN_BYTES
        saving.open(address)
        saving.put(self._paused_at.value)
        saving.put(self._left.value)
        for number, live in self._each_pause(CHOICE):
            pause = self._sites[number]
            bags = [shape in self._bags.get(pause, ()) for shape in self._merging.bags or ()]
            record[snapshots.BAGS] = sum(is_bag << place for place, is_bag in enumerate(bags))
            values = {variable: self._ops.read(variable) for variable in live}
            for variable, factor in self._totals.get(pause, ()):
                tag, total = values[variable]
                aside = (total + LARGEST_TOTAL).below(2 * LARGEST_TOTAL + 1).pick(total, 0)
                self._gain.value += aside * factor
                values[variable] = Held(tag, total - aside)
            saving.write_all([(value, variable.type) for variable, value in values.items()])
        size = code.slot(0)
        with code.when(record[snapshots.FAILED].equals(0)):
            size.value = saving.close(address)[0]
        return size.value

    def load(self, words: ArrayValue) -> None:
        self._reset()
        self._snapshots.open(words.memory.address)
        self._paused_at.value = self._snapshots.get()
        self._left.value = self._snapshots.get()
        for _, live in self._each_pause(CHOICE):
            self._restore(self._snapshots, list(live))

    awaits = property(lambda self: self._awaits.value)
    may_choose = property(lambda self: self._may_choose.value)
    gain = property(lambda self: self._gain.value)
    ops_run = property(lambda self: self._ops_run.value)
    hand = property(lambda self: _array(self._hand, MOST_IN_HAND))
    returned = property(lambda self: _array(self._returned_cards, Number.of(self._returns.value)))

    # As its own scorer, it asks Python to number the reports.

    def report(self, op: ops.Report, operations: Operations) -> None:
        bits = [self._reported.value, *(operations.read(arg).bits for arg in op.args)]
        args = Constant(0, INT), *op.args
        self._reported.value = operations.ask_host(self._numbering, args, bits, Type([INT])).bits

    def score(self, operations: Operations) -> Word:
        return self._reported.value

    # The remaining methods write the ops that deal with chance.

    def _enter(self, block: Block) -> None:
        super()._enter(block)
        self._ops_run.value += len(block.ops)

    def _write(self, op: ops.Op) -> None:
        code = self.code
        if isinstance(op, ops.Turn | ops.Show | ops.ShowMark):
            return
        bits = [self._ops.read(arg).bits for arg in op.args if isinstance(op, _WITH_OPERANDS)]
        if isinstance(op, ops.PutBack):
            self._ops.end_if(
                self._left.value.equals(self._size) | self._returns.value.equals(self._size),
                DEFERRED,
            )
            self._returned_cards[self._returns.value] = bits[0]
            self._returns.value += 1
            self._left.value += 1
            return
        match op:
            case DrawBlank():
                self._left.value -= 1
                result = code.constant(self._blank)
            case HasBlanks():
                result = self._blanks(shape_of(op.args[0]), bits[0], most=1)
            case ops.CardsLeft():
                result = self._left.value
            case ops.IsScripted():
                result = self._is_scripted.value
            case ops.RandomIndex():
                result = code.constant(0)
            case ops.MakeCard():
                result = bits[0] | bits[1] << self.layout.cards.rank_bits
            case _:
                return super()._write(op)
        assert op.dest
        self._ops.assign(op.dest, result)

    def _blanks(self, shape: Shape, hand: Word, most: int) -> Word:
        """Returns how many blanks a hand ends with, up to `most`."""
        code, objects = self.code, self._ops.objects
        length, count = objects.length(shape, hand), code.slot(0)
        with code.loop() as done:
            code.jump_if(count.value.equals(length.at_most(most)), done)
            card = objects.get_item(shape, hand, length - 1 - count.value).bits
            code.jump_if(card.differs(self._blank), done)
            count.value += 1
        return count.value

    def _leave(self, op: ops.Exit) -> None:
        if not isinstance(op, ops.Pause):
            return super()._leave(op)
        assert op.dest
        is_draw = isinstance(op, ops.Chance) and op.source.gives_cards and not op.source.further
        value = self.code.constant(1) if is_draw else self._ops.read(op.args[0]).bits
        if isinstance(op, HandDeal):
            value = self._blanks(
                shape_of(op.args[1]), self._ops.read(op.args[1]).bits, MOST_IN_HAND + 1
            )
            self._ops.end_if(value > MOST_IN_HAND, DEFERRED)
        is_choice = isinstance(op, ops.Choose)
        self._awaits.value = (
            CARDS if is_draw or isinstance(op, HandDeal) else PICK if is_choice else NUMBER
        )
        self._may_choose.value = int(is_choice or op.targets[0] in self._leading_to_choices)
        self._sites[len(self._pauses)] = op
        live = [*op.targets[0].live, *(one for one in op.args[1:] if isinstance(one, Variable))]
        answer = self._pause(
            CHOICE, value, [one for one in dict.fromkeys(live) if one is not op.dest]
        )
        if is_draw:
            answer = self._hand[0]
            self._left.value -= 1
        elif isinstance(op, HandDeal):
            self._fill(shape_of(op.args[1]), self._ops.read(op.args[1]))
        self._ops.assign(op.dest, answer)
        self._go_to(op.targets[0])

    def _fill(self, shape: Shape, hand: Held) -> None:
        objects, count = self._ops.objects, self._blanks(shape, hand.bits, MOST_IN_HAND)
        first = objects.length(shape, hand.bits) - count
        with self.code.counting(0, count) as place:
            objects.set_item(shape, hand.bits, first + place, Held(hand.tag, self._hand[place]))


def _array(memory: Memory, length: Number | int) -> ArrayValue:
    return ArrayValue(Number.of(memory.start), length, ItemType("i64", 8))
