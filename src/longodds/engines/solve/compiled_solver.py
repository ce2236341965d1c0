"""Solves a rule that compiles. It chooses the searches to try, and shortens the line found."""

import struct
import threading
from collections.abc import Sequence
from typing import NamedTuple

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Unsupported
from longodds.compiler.kernels.games import NOT_COUNTED
from longodds.engines.question import Question
from longodds.engines.solve import search_kernel as kernel
from longodds.engines.solve.hints import HintCaller, with_hints
from longodds.engines.solve.portfolio import planned_searches, retries
from longodds.engines.solve.rule_solver import (
    PresetPlayer,
    ReplaySolver,
    RuleSolver,
    SearchResult,
)
from longodds.engines.solve.search_kernel import Tactic
from longodds.engines.solve.searches import Deal, Line, Search, Searched, SearchMemory, target_of
from longodds.engines.solve.solver import Limits, Solver
from longodds.engines.vetting import why_unrepeatable
from longodds.errors import Refusal
from longodds.model.cards import Card
from longodds.model.outcomes import LEFT_OUT, MAX_SCORE, LeftOut, Measures, Value, first_value
from longodds.model.scripts import TypedDeal
from longodds.reporting import notice

DEFAULT_POSITIONS = 20_000_000
# A search that goes deeper than this many choices is likely moving cards to and fro.
_LEAST_WANDERING = 200
_SHORTENING = 2000  # Shortening may search this many positions, and more for a long line.
_MOST_SHORTENING = 1_000_000


class Attempt(NamedTuple):
    """An `Attempt` is the result of one search, with the settings that it ran under."""

    found: Searched
    guesses: bool  # This is true if the search guessed its distances.
    tactic: Tactic

    def without_line(self) -> "Attempt":
        return self._replace(found=self.found._replace(best=None, line=Line([], [])))


class CompiledSolver(RuleSolver):
    """A `CompiledSolver` searches decks of `size` cards in native code.

    If `heeds` is given, it uses only those of the rule's hints.
    """

    def __init__(
        self,
        question: Question,
        limits: Limits,
        size: int,
        heeds: frozenset[str] | None = None,
    ) -> None:
        super().__init__(question, limits)
        self._size, self._limit = size, limits.positions or DEFAULT_POSITIONS
        self._wandering = max(_LEAST_WANDERING, 3 * size)
        self._program, self.relies_on = with_hints(self.setup, size, heeds)
        self._reports = self._program.uses(ops.Finish)
        whole = frozenset(win for win in self.wins or () if isinstance(win, int))
        aim = (frozenset({MAX_SCORE}), 1) if self._reports else (whole, self.sign)
        self._target, self._has_distance = target_of(*aim), self._program.uses(ops.Distance)
        self._searches: dict[bool, Search] = {}
        self._lock = threading.Lock()
        self._compiled(guesses=False)

    def _judge(self, outcome: Value | Measures) -> int:
        """Returns the number by which the kernel ranks an outcome.

        A whole score is its own number. If the rule may return anything else, the number orders
        outcomes by merit, to fifteen digits, with a win at the top.
        """
        value = first_value(outcome)
        if not self._reports:
            return int(value)
        if value in (self.wins or ()):
            return MAX_SCORE
        merit = float(self.merit(value))
        # The bits grow as the float does.
        (bits,) = struct.unpack("q", struct.pack("d", abs(merit)))
        return int(bits >> 1) * (-1 if merit < 0 else 1)

    def prepare(self) -> None:
        """Compiles now what a search might need later, so that compiling can be timed apart."""
        self._compiled(guesses=True)

    def _compiled(self, guesses: bool) -> Search:
        with self._lock:
            if guesses not in self._searches:
                parts = self.question, self._program, self._size, self._judge
                self._searches[guesses] = Search(*parts, guesses)
            return self._searches[guesses]

    def _run(self, guesses: bool, deal: Deal, tactic: Tactic, near: Line | None = None) -> Searched:
        if not hasattr(self._scratch, "memory"):
            self._scratch.memory = SearchMemory(self.limits.megabytes)
        return self._compiled(guesses).run(self._scratch.memory, deal, self._target, tactic, near)

    def search(
        self,
        seed: int,
        deal: int,
        order: Sequence[Card] | None,
        shortens: bool = False,
        opening: Sequence[int] = (),
    ) -> SearchResult:
        dealt = Deal(seed, deal, order, opening)
        if isinstance(order, TypedDeal):
            notice("searching in CPython, since rolls or the cards of further decks are typed")
            return self._in_cpython(dealt)
        found, is_complete = self._answer(dealt, shortens)
        choices = found.line.choices
        if found.status == NOT_COUNTED and not choices:
            return SearchResult(True, LEFT_OUT, [], found.positions)
        if found.status < 0:
            # This is the rule's own error, or else a limit that CPython does not have.
            self.replay_line(seed, deal, order, HintCaller(choices))
            return self._in_cpython(dealt)
        score: Value | LeftOut | None = found.best
        if self._reports and score is not None:
            score, _ = self.replay_line(seed, deal, order, PresetPlayer(choices))
        return SearchResult(is_complete, score, choices, found.positions, self.relies_on)

    def line_after(self, order: Sequence[Card], opening: Sequence[int]) -> list[int]:
        """Returns the best picks that were found after `opening`, though better ones may exist."""
        deal = Deal(0, 0, order, opening)
        found, _ = self._answer(deal, shortens=True)
        if found.status != kernel.FOUND and self._seeks_only_wins:
            found = self._decide(deal, -MAX_SCORE)[0].found
        return found.line.choices[len(opening) :]

    def _in_cpython(self, deal: Deal) -> SearchResult:
        plain = ReplaySolver(self.question, self.limits)
        return plain.search(deal.seed, deal.number, deal.order, opening=deal.opening)

    @property
    def _seeks_only_wins(self) -> bool:
        """Returns whether to seek only wins at first, since a bound then prunes the most."""
        return "at_best" in self.relies_on and bool(self._target.wins)

    def _answer(self, deal: Deal, shortens: bool) -> tuple[Searched, bool]:
        """Returns what was found, and whether that settles the question."""
        only_wins = self._seeks_only_wins
        attempt, is_settled = self._decide(deal, MAX_SCORE if only_wins else -MAX_SCORE)
        if only_wins and is_settled and attempt.found.status != kernel.FOUND:
            attempt = self._best_loss(deal, attempt) if shortens else attempt.without_line()
        if shortens and attempt.found.best is not None and attempt.found.status >= 0:
            return self._shortened(deal, attempt), is_settled
        return attempt.found, is_settled

    def _best_loss(self, deal: Deal, lost: Attempt) -> Attempt:
        """Searches a lost deal for its best score. If that meets a limit, there is no score."""
        better, is_settled = self._decide(deal, -MAX_SCORE)
        if better.found.status < 0:
            return better
        best = better if is_settled else lost.without_line()
        return best._replace(found=best.found._replace(positions=lost.found.positions))

    def _decide(self, deal: Deal, floor: int) -> tuple[Attempt, bool]:
        """Returns the best attempt, with the positions of them all, and whether it is final."""
        best: Attempt | None = None
        spent, is_settled = 0, False
        limits = self._limit, self._wandering
        waiting = planned_searches(*limits, self._has_distance, bool(self._target.wins))
        while not is_settled and spent < self._limit and (planned := next(waiting, None)):
            guesses, tactic, is_whole = planned
            limit = min(tactic.limit, self._limit - spent)
            found = self._run(guesses, deal, tactic._replace(limit=limit, floor=floor))
            spent += found.positions
            if found.status < 0:
                return Attempt(found, guesses, tactic), False
            if found.status == kernel.NO_DISTANCE:
                # The hint raised an error, or gave a number too large for native code.
                self.replay_line(deal.seed, deal.number, deal.order, HintCaller(found.line.choices))
                continue
            if best is None or self._rank(found) > self._rank(best.found):
                best = Attempt(found, guesses, tactic)
            # Piles that were only guessed to be alike may have hidden a win.
            is_exhausted = found.status == kernel.EXHAUSTED and not tactic.guesses_alike
            is_settled = is_exhausted or found.status == kernel.FOUND
            if is_whole and found.status == kernel.FULL and self._target.wins:
                waiting = retries(found.positions // 2, self._has_distance)
            elif is_whole and found.status in (kernel.FULL, kernel.GAVE_UP):
                break
        assert best
        return best._replace(found=best.found._replace(positions=spent)), is_settled

    def _rank(self, found: Searched) -> tuple[bool, float]:
        merit = float("-inf") if found.best is None else found.best * self._target.sign
        return found.status == kernel.FOUND, merit

    def _shortened(self, deal: Deal, attempt: Attempt) -> Searched:
        """Shortens a line by searching breadth first near it, and then ever farther from it."""
        found, guesses, first_tactic = attempt
        assert found.best is not None
        length, merit, spent = (
            len(found.line.choices),
            found.best * self._target.sign,
            found.positions,
        )
        if first_tactic.method == kernel.BEST_FIRST and not guesses and length <= self._wandering:
            return found  # The rule's own distance led there, so this would gain only a move or so.
        tactic = Tactic(kernel.NEAR_LINE, 0, guesses_alike=first_tactic.guesses_alike, floor=merit)
        tactic = tactic._replace(most_detour=1)
        if found.status != kernel.FOUND:
            tactic = tactic._replace(enough=merit)
        allowance = min(_SHORTENING + length**2, _MOST_SHORTENING + 100 * length)
        last = 0
        while length > 1:
            near = self._run(guesses, deal, tactic._replace(limit=allowance), found.line)
            allowance -= near.positions
            if near.status != kernel.FOUND:
                break
            if len(near.line.choices) < length:
                found, length = near, len(near.line.choices)
            elif near.positions == last or allowance < 2 * near.positions:
                break
            else:
                tactic, last = tactic._replace(most_detour=tactic.most_detour + 1), near.positions
        return found._replace(positions=spent)


def rule_solver(question: Question, limits: Limits, size: int) -> Solver:
    """Returns the compiled solver for a rule, or the plain one if the rule does not compile."""
    try:
        return CompiledSolver(question, limits, size)
    except Unsupported as reason:
        notice(
            f"searching in CPython, slowly and with no table of positions. Cannot compile {reason}"
        )
        if influence := why_unrepeatable(question.setup):
            raise Refusal(f"a deal cannot be solved, since {influence}") from None
        return ReplaySolver(question, limits)
