"""Decides Klondike deals. Short searches come first, and each win is played out on a full board."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress

import numpy as np

from longodds.catalogue.klondike import search
from longodds.catalogue.klondike.board import Board, IllegalMove
from longodds.catalogue.klondike.masks import Position
from longodds.catalogue.klondike.rule import Move
from longodds.catalogue.klondike.searching import (
    MAX_STOCK,
    KlondikeSearch,
    can_search,
    position_of,
)
from longodds.compiler.kernels.calls import compiled
from longodds.compiler.kernels.language import Int64s
from longodds.engines.solve.solutions import LOST, UNDECIDED, WON, Solution
from longodds.engines.solve.solver import Limits, Solver
from longodds.errors import Refusal
from longodds.model.cards import Card
from longodds.model.deck import dealt
from longodds.model.games import DECK_ARGUMENTS, Setup
from longodds.model.players import Player
from longodds.reference.referee import Referee, deck_for
from longodds.reference.steps import step_limit_after
from longodds.stopping import current_flag

DEFAULT_POSITIONS = 25_000_000
_BYTES_A_POSITION, _LONGEST_LINE = 11, 2000
_CLEARED_AT_ONCE = 1 << 22  # Clearing a large table in one go would delay Ctrl-C.


class KlondikeSolver(Solver):
    """A `KlondikeSolver` solves deals with Klondike's own kernel. Any thread may call it."""

    def __init__(self, setup: Setup, limits: Limits) -> None:
        if not can_search(setup):
            raise Refusal(
                "the Klondike solver takes one pack of 4 suits, with at most 13 ranks, 7 columns "
                f"and {MAX_STOCK} cards in the stock, and {search.MAX_PASSES} passes or no limit",
                about=[*DECK_ARGUMENTS, "columns", "passes"],
            )
        self._setup, self._limit = setup, limits.positions or DEFAULT_POSITIONS
        self.limits = limits
        self._room = (limits.megabytes << 20) // _BYTES_A_POSITION
        self._scratch = threading.local()
        compiled(search.search)  # This is better done now than in the middle of the first deal.

    @property
    def megabytes(self) -> int:
        return min(self._limit, self._room) * _BYTES_A_POSITION >> 20

    def solve(
        self, seed: int, deal: int, order: Sequence[Card] | None = None, with_moves: bool = True
    ) -> Solution:
        cards = order or dealt(self._setup.pack, seed, deal)
        return self.play_out(Board.dealt(self._setup, cards, with_moves), with_moves)

    def solve_after(
        self, seed: int, deal: int, order: Sequence[Card] | None, opening: Sequence[int]
    ) -> Solution:
        """Solves a deal once the picks in `opening` are made. A win's moves are the rule's picks.

        The rule may give up after idle passes, so a win on the board counts only if it wins too.
        """
        board = Board.dealt(self._setup, order or dealt(self._setup.pack, seed, deal), False)
        player = _FromThere(opening, board, lambda: self.play_out(board, shortens=True))
        deck, is_won = deck_for(self._setup, seed, deal, order), False
        referee = Referee(self._setup, step_limit_after(self._setup, len(opening) + _LONGEST_LINE))
        with suppress(_OutOfMoves):
            is_won = bool(referee.play(deck, player, "a line"))
        found = player.found or Solution(LOST, 0)
        if is_won:
            return Solution(WON, found.positions, player.picks)
        return Solution(LOST if found.verdict == LOST else UNDECIDED, found.positions)

    def play_out(self, board: Board, shortens: bool) -> Solution:
        """Decides the position on a board. If it can be won, the moves are made there."""
        searcher, position = self._searcher, position_of(board)
        verdict, positions = self.decide(position)
        if verdict == WON and shortens:
            searcher.make_all(searcher.short_line(), board)
        elif verdict == WON:
            for move in searcher.line:
                searcher.make(move, board)
        if board.won != (verdict == WON):
            raise IllegalMove("the solver's moves do not win")
        return Solution(
            verdict, positions, [step.text for step in board.story[1:]], _steps=board.story
        )

    @property
    def _searcher(self) -> KlondikeSearch:
        if not hasattr(self._scratch, "search"):
            self._scratch.search = KlondikeSearch(self._setup)
        searcher: KlondikeSearch = self._scratch.search
        return searcher

    def decide(self, position: Position) -> tuple[str, int]:
        """Returns the verdict for a position, and how many positions were searched."""
        searcher, draw, spent = self._searcher, self._setup.options["draw"], 0
        worth_relaxing = draw > 1 or position.redeals >= 0
        for relaxed, style, allowance in _attempts(self._limit):
            limit = min(allowance, self._limit - spent, self._room)
            if limit <= 0 or (relaxed and not worth_relaxing):
                continue
            start = position._replace(redeals=-1) if relaxed else position
            table = self._table(limit)
            verdict, positions, _ = searcher.run(start, 1 if relaxed else draw, style, limit, table)
            spent += positions
            if verdict == search.LOST:
                return LOST, spent
            if verdict == search.WON and not relaxed:
                return WON, spent
            worth_relaxing &= verdict != search.WON
        return UNDECIDED, spent

    def _table(self, limit: int) -> Int64s:
        """Returns an empty table for so many positions. A thread reuses its own, for speed."""
        if not hasattr(self._scratch, "table"):
            self._scratch.table = np.empty(min(self._limit, self._room) * 4 // 3 + 2, np.int64)
        table: Int64s = self._scratch.table[: limit * 4 // 3 + 2]
        for start in range(0, len(table), _CLEARED_AT_ONCE):
            current_flag().check()
            table[start : start + _CLEARED_AT_ONCE] = 0
        return table


class _OutOfMoves(BaseException):
    """The solver's line has ended, or the rule does not offer its next move."""


class _FromThere(Player):
    """This player makes the opening on the board too, and then follows the line from `solve`."""

    def __init__(self, opening: Sequence[int], board: Board, solve: Callable[[], Solution]) -> None:
        self._opening, self._board, self._solve = opening, board, solve
        self.picks: list[int] = []
        self.found: Solution | None = None

    def _pick(self, choices: int) -> int:
        turn, options = len(self.picks), list(self._table.offered[0] or ())
        if turn < len(self._opening):
            self.picks.append(self._opening[turn])
            move = options[self.picks[-1]]
            with suppress(IllegalMove):  # To turn after the last pass is to give up.
                if isinstance(move, Move):
                    self._board.make(move)
                else:
                    self._board.turn()
        else:
            self.found = self.found or self._solve()
            line = self._board.made
            if turn == len(line) or line[turn] not in options:
                raise _OutOfMoves
            self.picks.append(options.index(line[turn]))
        return self.picks[-1]


def _attempts(limit: int) -> Iterator[tuple[bool, int, int]]:
    """Yields for each search whether to relax the rules, its order of moves, and its positions.

    The relaxed game draws 1 with no limit on passes. A loss there is a loss in any other.
    """
    yield False, 0, 2000
    for allowance in (5000, 50_000):
        yield True, allowance // 50_000, allowance
        for style in range(1, 5):
            yield False, allowance + style, allowance
    yield True, 2, 1_000_000
    for allowance in (1_000_000, 8_000_000):
        if 3 * allowance < limit:
            yield False, allowance, allowance
    yield False, 0, limit
