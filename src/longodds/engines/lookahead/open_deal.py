"""Plays lookahead in a game such as FreeCell, where every card is seen before the first choice.

Nothing is left to chance, so one search of the deal does better than any number of trials.
"""

from functools import cache

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program
from longodds.compiler.pipeline import analyse
from longodds.engines.question import Question
from longodds.engines.solve.compiled_solver import CompiledSolver
from longodds.engines.solve.job import SolveJob
from longodds.engines.solve.solver import Limits
from longodds.model.chance import DRAW
from longodds.model.deck import Deck, order_of, table_of
from longodds.model.games import Setup
from longodds.model.history import History, mix
from longodds.model.players import FalliblePlayer, Player, Seat
from longodds.reference.referee import Referee

_POSITIONS_A_TRIAL, _MEGABYTES = 20, 200
_ON_LINE = "It is on the best line that a search found."
_OFF_LINE = "A search found no line from here, so this is a guess."


def searching_seat(question: Question) -> Seat | None:
    """Returns the seat of a player that solves its deal, or None for any other sort of game."""
    whole = question.from_beginning()
    if not _is_open(whole.setup, whole.step_limit):
        return None
    work = SolveJob(whole, Limits(question.effort * _POSITIONS_A_TRIAL, _MEGABYTES))

    @cache
    def solver(size: int) -> CompiledSolver:
        return CompiledSolver(work.aimed, work.limits, size)

    solver(whole.setup.pack.size)  # This compiles it now, and not in the middle of the first game.
    return lambda deck, seed, deal: _Follower(deck, solver(deck.size))


def _is_open(setup: Setup, max_steps: int) -> bool:
    """Returns whether the game's only chance is its cards, all drawn before any choice."""
    program = analyse(setup).outcome
    if not isinstance(program, Program) or program.sources != [DRAW]:
        return False
    choices = (block.exit for block in program.blocks if isinstance(block.exit, ops.Choose))
    if {choice.targets[0] for choice in choices} & program.leading_to(ops.Chance):
        return False
    deck = Deck(setup.pack)
    try:
        Referee(setup, max_steps).play(deck, _Onlooker(), "deal 0 of seed 0")
    except _FirstChoice:
        return not deck.left
    return False


class _Follower(FalliblePlayer):
    """A `_Follower` plays the solver's line. If that runs out, it makes arbitrary picks."""

    def __init__(self, deck: Deck, solver: CompiledSolver) -> None:
        self._deck, self._solver = deck, solver
        self._history = table_of(deck).history = History(lambda card: 0, reads_offers=False)
        self._line: list[int] | None = None

    def _pick(self, choices: int) -> int:
        made = self._history.picks
        if self._line is None:
            self._line = made + self._solver.line_after(order_of(self._deck), made)
        self.count_pick(falls_back=len(made) >= len(self._line))
        self._reason = _ON_LINE if len(made) < len(self._line) else _OFF_LINE
        return self._line[len(made)] if len(made) < len(self._line) else mix(1, len(made)) % choices


class _FirstChoice(BaseException):
    """The game has come to its first choice."""


class _Onlooker(Player):
    """An `_Onlooker` stops the game at its first choice."""

    def _pick(self, choices: int) -> int:
        raise _FirstChoice
