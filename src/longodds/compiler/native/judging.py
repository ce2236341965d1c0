"""Writes a scorer for engines that need one number from a game, whatever the game reports."""

from collections.abc import Callable

from longodds.compiler.ir import ops
from longodds.compiler.ir.types import INT, Type
from longodds.compiler.kernels.games import UNFINISHED, Judge
from longodds.compiler.llvm.builder import Code, Word
from longodds.compiler.native.operations import Operations
from longodds.model.outcomes import read_reports


def of_report(judge: Judge) -> Callable[[object, int], int]:
    """Returns the judge as compiled code calls it, with a reported value and its divisor."""
    return lambda value, divisor: judge(read_reports([("", value, divisor)]))


class Judged:
    """A `Judged` score is what the judge makes of the first measure that a game reports."""

    def __init__(self, code: Code, judge: Judge) -> None:
        self._code, self._judge, self._score = code, of_report(judge), code.slot(UNFINISHED)

    def forget(self) -> None:
        """Clears the score, ready for the next game."""
        self._score.value = UNFINISHED

    def report(self, op: ops.Report, operations: Operations) -> None:
        with self._code.when(self._score.value.equals(UNFINISHED)):
            bits = [operations.read(arg).bits for arg in op.args[1:]]
            score = operations.ask_host(self._judge, op.args[1:], bits, Type([INT]))
            self._score.value = score.bits

    def score(self, operations: Operations) -> Word:
        return self._score.value
