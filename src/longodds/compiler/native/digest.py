"""Writes the hashes of what a choice shows. `model.history.offer_digests` is the plain twin."""

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Mark
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import CARD, TEXT
from longodds.compiler.kernels.card_codes import CardCode
from longodds.compiler.llvm.builder import Code, Word
from longodds.compiler.native import texts
from longodds.model import history

_DEEPEST = 64


def reads_offers(program: Program) -> bool:
    """Returns whether the program shows its offers, and can describe every object in them."""
    marks = _marks(program)
    return bool(marks) and Mark.OPAQUE not in marks


def _marks(program: Program) -> set[Mark]:
    return {op.mark for op in program.ops() if isinstance(op, ops.ShowMark)}


def _mix(digest: Word, number: Word | int) -> Word:
    product = (digest ^ number) * (history.MIXER - 2**64)
    return product ^ product >> history.MIX_SHIFT


def _bit_for(digest: Word) -> Word:
    return digest.beside(1) << (digest >> history.SKETCH_SHIFT)


class Digest:
    """A `Digest` hashes an offer as it is shown, one value at a time.

    An open bracket may turn out to be ordered or not, so it has a hash for each case. Those of the
    brackets around it wait on a stack. Unless it `sketches`, the offer's sketch is 0.
    """

    def __init__(self, code: Code, program: Program, coding: CardCode, sketches: bool) -> None:
        self._code, self._coding, self._sketches = code, coding, sketches
        self._depth, self._sketch = code.slot(), code.slot()
        # The runs are the bits that the bracket adds to the sketch if it is ordered.
        self._ordered, self._unordered, self._runs = code.slot(), code.slot(), code.slot()
        self._has_sets = Mark.CLOSE_UNORDERED in _marks(program)
        kept = [self._ordered] + [self._unordered] * self._has_sets + [self._runs] * sketches
        self._stacks = [(slot, code.stack("i64", _DEEPEST, "deck")) for slot in kept]
        self.reset()

    def reset(self) -> None:
        self._depth.value = self._sketch.value = 0
        self._begin()

    def show(self, op: ops.Show | ops.ShowMark, bits: list[Word]) -> None:
        if isinstance(op, ops.ShowMark):
            self._mark(op.mark)
        elif CARD in op.args[0].type:
            self._add(_mix(self._code.constant(history.CARD), self._coding.face(bits[0])))
        else:
            self._add(self._text(bits[0]) if TEXT in op.args[0].type else bits[0])

    def take(self) -> tuple[Word, Word]:
        """Returns the digest and the sketch of the offer, and gets ready for the next one."""
        digests = self._ordered.value, self._sketch.value ^ self._runs.value
        self.reset()
        return digests

    def _begin(self) -> None:
        self._ordered.value, self._unordered.value, self._runs.value = history.ORDERED, 0, 0

    def _add(self, number: Word) -> None:
        self._ordered.value = run = _mix(self._ordered.value, number)
        alone = _mix(number.beside(0), number)
        if self._has_sets:
            self._unordered.value += alone
        if self._sketches:
            self._sketch.value ^= _bit_for(alone)
            self._runs.value ^= _bit_for(run)

    def _text(self, text: Word) -> Word:
        code = self._code
        digest = code.slot(text.memory("i64")[texts.DIGEST])
        with code.when(digest.value.equals(0), rarely=True):
            digest.value = history.TEXT
            with code.counting(0, texts.text_length(text)) as place:
                digest.value = _mix(digest.value, texts.letters(text)[place].to("i64"))
        return digest.value

    def _mark(self, mark: Mark) -> None:
        depth = self._depth.value
        if mark is Mark.NOTHING:
            self._add(depth.beside(history.NOTHING))
        elif mark is Mark.OPEN:
            for slot, stack in self._stacks:
                stack[depth & _DEEPEST - 1] = slot.value
            self._depth.value = depth + 1
            self._begin()
        elif mark is Mark.CLOSE:
            self._sketch.value ^= self._runs.value
            self._close(self._ordered.value)
        else:
            self._close(_mix(depth.beside(history.UNORDERED), self._unordered.value))

    def _close(self, digest: Word) -> None:
        self._depth.value -= 1
        for slot, stack in self._stacks:
            slot.value = stack[self._depth.value & _DEEPEST - 1]
        self._add(digest)
