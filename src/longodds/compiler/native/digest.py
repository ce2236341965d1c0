"""Writes the hashes of what a choice shows. `model.history.offer_digests` is the plain twin."""

from collections.abc import Callable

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


class Digest:
    """A `Digest` hashes an offer as it is shown, one value at a time.

    An open bracket may turn out to be ordered or not, so it has a hash for each case. Those of the
    brackets around it wait on a stack. `weigh` writes the weight of a feature.
    """

    def __init__(
        self,
        code: Code,
        program: Program,
        coding: CardCode,
        weigh: Callable[[Word], Word] | None = None,
    ) -> None:
        self._code, self._coding, self._weigh = code, coding, weigh
        self._depth, self._likeness, self._salt = code.slot(), code.slot(), code.slot()
        # The weight of a bracket's runs counts only if it is ordered.
        self._ordered, self._unordered, self._runs = code.slot(), code.slot(), code.slot()
        self._has_sets = Mark.CLOSE_UNORDERED in _marks(program)
        kept = [self._ordered] + [self._unordered] * self._has_sets + [self._runs] * bool(weigh)
        self._stacks = [(slot, code.stack("i64", _DEEPEST, "deck")) for slot in kept]
        self.reset()

    def reset(self) -> None:
        self._depth.value = self._likeness.value = self._salt.value = 0
        self._begin()

    def show(self, op: ops.Show | ops.ShowMark, bits: list[Word]) -> None:
        if isinstance(op, ops.ShowMark):
            self._mark(op.mark)
        elif CARD in op.args[0].type:
            self._add(_mix(self._code.constant(history.CARD), self._coding.face(bits[0])))
        else:
            self._add(self._text(bits[0]) if TEXT in op.args[0].type else bits[0])

    def take(self) -> tuple[Word, Word]:
        """Returns the digest and the likeness of the offer, and gets ready for the next one."""
        digests = self._ordered.value, self._likeness.value + self._runs.value
        self.reset()
        return digests

    def _begin(self) -> None:
        self._ordered.value, self._unordered.value, self._runs.value = history.ORDERED, 0, 0

    def _add(self, number: Word) -> None:
        self._ordered.value = run = _mix(self._ordered.value, number)
        alone = _mix(number.beside(history.MIXER - 2**64), number)
        if self._has_sets:
            self._unordered.value += alone
        if self._weigh:
            weights = self._weigh(alone), self._weigh(run ^ self._salt.value)
            self._likeness.value += weights[0]
            self._runs.value += weights[1]
            is_whole = self._depth.value.equals(0)
            self._salt.value = is_whole.pick(history.MIXER - 2**64, self._salt.value)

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
            self._likeness.value += self._runs.value
            self._close(_mix(depth.beside(history.CLOSED), self._ordered.value))
        else:
            self._close(_mix(depth.beside(history.UNORDERED), self._unordered.value))

    def _close(self, digest: Word) -> None:
        self._depth.value -= 1
        for slot, stack in self._stacks:
            slot.value = stack[self._depth.value & _DEEPEST - 1]
        self._add(digest)
