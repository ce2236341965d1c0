"""Deciding a Klondike deal: short searches first, and each win played out on a full board."""

import threading
from collections.abc import Iterator, Sequence
from importlib.resources import files

import numpy as np

from longodds.catalogue.klondike import search_job as search
from longodds.catalogue.klondike.board import Board, IllegalMove, lay_out
from longodds.compiler.native.jit import Entry, compile_source
from longodds.engines.solve.solutions import LOST, UNDECIDED, WON, Solution
from longodds.engines.solve.solver import Limits, Solver
from longodds.errors import Refusal
from longodds.model.cards import Card
from longodds.model.deck import dealt
from longodds.model.games import Setup
from longodds.stopping import current_flag

DEFAULT_POSITIONS = 25_000_000
MAX_STOCK = 24
_BYTES_A_POSITION = 11
_CLEARED_AT_ONCE = 1 << 22  # slots. Clearing a large table is slow enough to delay Ctrl-C


class KlondikeSolver(Solver):
    def __init__(self, setup: Setup, limits: Limits) -> None:
        pack, columns = setup.pack, setup.options["columns"]
        stock = pack.size - columns * (columns + 1) // 2
        if (
            (pack.suits, pack.packs) != (4, 1)
            or pack.ranks > 13
            or columns > search.MAX_COLUMNS
            or stock > MAX_STOCK
        ):
            raise Refusal(
                "the Klondike solver takes one pack of 4 suits, with at most 13 ranks, 7 columns "
                f"and {MAX_STOCK} cards in the stock"
            )
        self._setup, self._limit = setup, limits.positions or DEFAULT_POSITIONS
        self.limits = limits
        self._room = (limits.megabytes << 20) // _BYTES_A_POSITION
        self._scratch = threading.local()
        self._cards = {_number(card): card for card in pack.cards}
        self._search = _compiled_search()

    @property
    def megabytes(self) -> int:
        return min(self._limit, self._room) * _BYTES_A_POSITION >> 20

    def solve(
        self, seed: int, deal: int, order: Sequence[Card] | None = None, with_moves: bool = True
    ) -> Solution:
        cards = order or dealt(self._setup.pack, seed, deal)
        verdict, positions, moves = self._decide(cards)
        board = Board(self._setup, cards, with_moves)
        for move in moves:
            self._make(board, move >> 6, self._cards[move & 63])
        if board.won != (verdict == WON):
            raise IllegalMove("the solver's moves do not win")
        return Solution(
            verdict, positions, [step.text for step in board.story[1:]], _steps=board.story
        )

    def _decide(self, cards: Sequence[Card]) -> tuple[str, int, list[int]]:
        options = self._setup.options
        columns, rest = lay_out(cards, options["columns"])
        tableau = np.zeros((len(columns), search.MAX_COLUMNS), np.int64)
        for row, pile in zip(tableau, columns, strict=True):
            row[: len(pile)] = [_number(card) for card in pile]
        stock = np.array([*map(_number, rest)], np.int64)
        stack = np.empty((search.MAX_DEPTH, search.FRAME), np.int64)
        place = np.empty(64, np.int64)
        flag = current_flag()
        job = np.zeros(search.JOB_WORDS, np.int64)
        job[search.TABLEAU], job[search.COLUMNS] = tableau.ctypes.data, len(tableau)
        job[search.STOCK], job[search.STOCK_CARDS] = stock.ctypes.data, len(stock)
        job[search.STACK], job[search.PLACE] = stack.ctypes.data, place.ctypes.data
        job[search.RANKS], job[search.WORRY_BACK] = self._setup.pack.ranks, options["worry_back"]
        job[search.STOP] = flag.address
        draw, spent = min(options["draw"], MAX_STOCK), 0
        worth_relaxing = draw > 1
        for relaxed, style, allowance in _attempts(self._limit):
            limit = min(allowance, self._limit - spent, self._room)
            if limit <= 0 or (relaxed and not worth_relaxing):
                continue
            table = self._table(limit)
            job[search.TABLE], job[search.TABLE_SLOTS] = table.ctypes.data, len(table)
            job[search.DRAW] = 1 if relaxed else draw
            job[search.STYLE], job[search.LIMIT] = style, limit
            verdict = self._search(job.ctypes.data)
            flag.check()
            spent += int(job[search.POSITIONS])
            if verdict == search.LOST:
                return LOST, spent, []
            if verdict == search.WON and not relaxed:
                return WON, spent, stack[: job[search.DEPTH], search.MOVE].tolist()
            worth_relaxing &= verdict != search.WON
        return UNDECIDED, spent, []

    def _table(self, limit: int) -> search.Words:
        """Cleared room for this many positions. Each thread keeps its own: new pages are slow."""
        if not hasattr(self._scratch, "table"):
            self._scratch.table = np.empty(min(self._limit, self._room) * 4 // 3 + 2, np.int64)
        table: search.Words = self._scratch.table[: limit * 4 // 3 + 2]
        for start in range(0, len(table), _CLEARED_AT_ONCE):
            current_flag().check()
            table[start : start + _CLEARED_AT_ONCE] = 0
        return table

    def _make(self, board: Board, kind: int, card: Card) -> None:
        """One move of the search, with the stock turns and the shift of a run that it implies."""
        if kind in (search.TALON_DOWN, search.TALON_UP):
            board.turn_to(card)
        if kind == search.UP and (place := board.column_of(card)) is not None:
            column = board.columns[place]
            if column[-1] != card:
                board.build(column[column.index(card) + 1])
        (board.send_up if kind in (search.UP, search.TALON_UP) else board.build)(card)


def _compiled_search() -> Entry:
    def write_ir() -> str:
        # Only a cold start pays for importing Numba.
        from longodds.catalogue.klondike.search import write_ir

        return write_ir()

    folder = files("longodds.catalogue.klondike")
    sources = [(folder / name).read_text("utf-8") for name in ("search.py", "search_job.py")]
    return compile_source("".join(sources), write_ir)


def _attempts(limit: int) -> Iterator[tuple[bool, int, int]]:
    """Whether to search draw 1 instead (a loss there is a loss), the move order, and positions."""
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


def _number(card: Card) -> int:
    return 4 * (card.rank - 1) + 2 * (card.red ^ (card.rank - 1) % 2) + (card.suit >= 2)
