"""Counts by merging states, with the rule run in Python and, if that is slow, in native code too.

Python has the stronger reductions, and native code is about a hundred times as quick. Nothing tells
beforehand which will finish first, so they take turns. Turns are measured in counted work, so the
same one wins on every machine. Each has the whole budget of work, so neither starves the other.
"""

import math
from dataclasses import dataclass

from longodds.compiler.ir.program import Program
from longodds.compiler.masked.plan import Plan, Reduction
from longodds.debug import show_debug
from longodds.engines.exact.attempts import CompiledAttempts, MaskedAttempts, NoEnd, Steps
from longodds.engines.exact.budget import Meter, OverBudget
from longodds.engines.exact.forecast import Hopeless
from longodds.engines.exact.markov.evaluators import TooDear
from longodds.engines.exact.result import ExactResult
from longodds.engines.question import Question

COMPILING_WORK = 500_000  # Compiling the rule takes about as long as this much work.
# Native code gets this many times the work that Python spends on running the rule, or else the
# second if Python has reductions of its own.
_SHARE, _LESSER_SHARE = 8, 1


@dataclass
class _Runner:
    """A `_Runner` has the steps of one back end, what they have cost, and why they failed."""

    steps: Steps
    work: float = 0
    states: int = 0
    refusal: str | None = None


class StateMerging:
    """`StateMerging` counts a compiled rule. It can be stopped, and then run further."""

    def __init__(
        self, question: Question, program: Program, meter: Meter, plan: Plan, charts: bool
    ) -> None:
        self._meter, self._masked = meter, MaskedAttempts(question, program, meter, plan, charts)
        self._compiled = CompiledAttempts(question, program, meter, plan)
        self._may_compile = plan.uses(Reduction.NATIVE_RULE) and not charts
        self._python, self._native = (
            _Runner(self._masked.steps()),
            _Runner(self._compiled.steps(), COMPILING_WORK),
        )

    def run(self, until: float = math.inf) -> ExactResult | None:
        """Returns the result, or None if the two back ends first spend more work than `until`.

        Raises `OverBudget` with the likely cause if there are too many states, and `Unsupported` if
        the rule does something that masked cards cannot follow.
        """
        meter = self._meter
        while self._python.work + self._native.work <= until + COMPILING_WORK:
            runner = self._native if self._is_natives_turn() else self._python
            if runner.refusal:
                raise OverBudget(runner.refusal)
            meter.work, meter.states = runner.work, runner.states
            try:
                next(runner.steps)
            except StopIteration as done:
                result: ExactResult = done.value
                return result
            except OverBudget as refusal:
                # Native code has fewer reductions, so its own forecast says nothing of Python's.
                is_hopeless = isinstance(refusal, Hopeless) and runner is self._python
                if is_hopeless or isinstance(refusal, TooDear | NoEnd):  # Both would meet these.
                    raise
                runner.refusal = str(refusal)
                show_debug("plan", f"That back end gives up, since {refusal}.")
            runner.work, runner.states = meter.work, meter.states
        return None

    def _is_natives_turn(self) -> bool:
        masked, meter = self._masked, self._meter
        if not self._may_compile or self._native.refusal:
            return False
        is_waiting = self._native.work == COMPILING_WORK
        if not self._python.refusal:
            if not masked.plan.is_large or _SHARE * masked.rule_work < self._native.work:
                return False
            if masked.has_own_reductions and _LESSER_SHARE * masked.rule_work < self._native.work:
                return False
        if is_waiting:
            has_room = meter.whole_work > 2 * COMPILING_WORK and meter.has_room_to_compile
            self._may_compile = has_room and self._compiled.setting.is_countable
        return self._may_compile
