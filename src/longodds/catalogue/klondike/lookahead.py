"""Defines a strong player of Klondike, which is shown the view and nothing else.

It goes through the stock once, and then knows all but the face-down cards of the columns. A plan is
a run of moves up to the next of those that is turned. Plans come from solving the position with the
face-down cards reshuffled, and the one that is taken leaves the most reshuffles winnable.
"""

from collections import deque
from typing import NamedTuple

import numpy as np

from longodds.catalogue.klondike import search
from longodds.catalogue.klondike.board import Board
from longodds.catalogue.klondike.masks import UNMOVED, Position
from longodds.catalogue.klondike.rule import TURN, Move, View
from longodds.catalogue.klondike.searching import KlondikeSearch, number, position_of
from longodds.model.cards import Card
from longodds.model.deck import Deck, table_of
from longodds.model.games import Setup
from longodds.model.history import mix
from longodds.model.players import FalliblePlayer, Player
from longodds.model.streams import SHUFFLE, Stream

_PLANS_A_GAME = 10  # The effort is shared among about this many plans.
_MOST_PLANS = 8
_POSITIONS = 1000  # Each search may take this many. A win that takes more is seldom found in time.
_LAST_POSITIONS = 200_000  # A search may take this many once every card is known.
_LOOKING = "Going through the stock once costs nothing, and shows what you can plan on."


class WinningLine(NamedTuple):
    """A `WinningLine` is a plan that starts a win of some reshuffle, and the position after it."""

    moves: list[Move | str]
    position: Position


class Planner:
    """A `Planner` finds and weighs plans, with about `effort` searches in each game."""

    def __init__(self, setup: Setup, effort: int) -> None:
        self._setup, self._search = setup, KlondikeSearch(setup)
        self._searches = max(effort // _PLANS_A_GAME, 4)
        self._table = np.empty(2 * _LAST_POSITIONS, np.int64)

    def seat(self, deck: Deck, seed: int, deal: int) -> Player:
        """Returns a player that follows this planner through one game."""
        return _Player(self, deck, self._setup.pack.cards)

    def plan(self, view: View, stock: list[Card], unseen: list[Card]) -> list[Move | str]:
        """Returns the best plan's moves by successive halving, or none if no reshuffle was won."""
        seed = mix(*map(number, [*unseen, *stock]), len(view.waste), *view.heights)
        plans = self._find_plans(view, stock, unseen, seed)
        rows = np.arange(UNMOVED + 1) < np.array(view.hidden)[:, None]
        numbers, wins, deal = [*map(number, unseen)], [0] * len(plans), 0
        rounds = (len(plans) - 1).bit_length()
        alive = list(range(len(plans)))
        while len(alive) > 1:
            for _ in range(max(self._searches * 3 // 4 // rounds // len(alive), 1)):
                deal += 1
                Stream(seed + 1 & 2**64 - 1, deal, SHUFFLE).shuffle(numbers, 0, len(numbers) - 1)
                shuffled = np.array(numbers)
                for place in alive:
                    plans[place].position.tableau[rows] = shuffled
                    wins[place] += self._wins(plans[place].position, 0, _POSITIONS)
            alive = sorted(alive, key=lambda place: -wins[place])[: (len(alive) + 1) // 2]
        return plans[alive[0]].moves if alive else []

    def _find_plans(
        self, view: View, stock: list[Card], unseen: list[Card], seed: int
    ) -> list[WinningLine]:
        """Returns plans from several reshuffles and move orders, with the commonest first."""
        found: dict[object, list[WinningLine]] = {}
        is_known = len(unseen) < 2
        for deal in range(3 if is_known else self._searches // 4):
            cards = list(unseen)
            Stream(seed, deal, SHUFFLE).shuffle(cards, 0, max(len(cards) - 1, 0))
            runs = zip(view.hidden, view.columns, strict=True)
            columns = [[cards.pop() for _ in range(hidden)] + run for hidden, run in runs]
            board = Board(self._setup, view._replace(columns=columns), stock, with_moves=False)
            if not self._wins(
                position_of(board), deal % 2 * deal, _LAST_POSITIONS if is_known else _POSITIONS
            ):
                continue
            for move in self._search.line:
                self._search.make(move, board)
                if board.hidden != view.hidden and not is_known:
                    break
            if is_known:
                return [WinningLine(board.made, position_of(board))]
            position = position_of(board)
            key = *board.hidden, tuple(position.talon), position.upcoming, self._phase(board)
            found.setdefault(key, []).append(WinningLine(board.made, position))
        alike = sorted(found.values(), key=len, reverse=True)[:_MOST_PLANS]
        return [min(plans, key=lambda plan: len(plan.moves)) for plans in alike]

    def _phase(self, board: Board) -> int:
        """Returns the size of the waste if that changes which cards can be reached, and else 0."""
        size = len(board.waste)
        return size if size % self._setup.options["draw"] and board.stock else 0

    def _wins(self, position: Position, style: int, limit: int) -> bool:
        table = self._table[: 2 * limit]
        table[:] = 0
        draw = self._setup.options["draw"]
        return self._search.run(position, draw, style, limit, table).status == search.WON


class _Player(FalliblePlayer):
    def __init__(self, planner: Planner, deck: Deck, pack: tuple[Card, ...]) -> None:
        self._planner, self._table, self._pack = planner, table_of(deck), pack
        # This is in turning order, once it has all been seen.
        self._talon: list[Card] | None = None
        self._plan: deque[Move | str] = deque()
        self._hopeless_at: int | None = None  # No plan was found with this many face-down cards.

    def _overruled(self) -> None:
        self._plan.clear()
        self._read_view()

    def _read_view(self) -> tuple[View, list[Card]]:
        """Returns the view, and the cards that are not in it."""
        view = self._table.offered[1]
        assert isinstance(view, View)
        seen = {card for pile in (*view.columns, view.waste) for card in pile}
        rest = [
            card for card in self._pack if card.rank > view.heights[card.suit] and card not in seen
        ]
        if len(rest) == sum(view.hidden):
            self._talon = list(view.waste)
        return view, rest

    def _pick(self, choices: int) -> int:
        options = list(self._table.offered[0] or ())
        if not self._plan:
            view, rest = self._read_view()
            if self._talon is None:
                self.count_pick(falls_back=False)
                self._reason = _LOOKING
                if isinstance(usual := options[0], Move):
                    self._reason += f" {usual} can wait."
                return options.index(TURN)
            if self._hopeless_at != sum(view.hidden):
                stock = [card for card in self._talon if card in rest]
                unseen = [card for card in rest if card not in stock]
                self._plan += self._planner.plan(view, stock, unseen)
                self._hopeless_at = None if self._plan else sum(view.hidden)
        self.count_pick(falls_back=not self._plan)
        self._reason = self._why()
        return options.index(self._plan.popleft()) if self._plan else 0

    def _why(self) -> str:
        """Returns the reason for the next move of the plan."""
        if not self._plan:
            return "No trial from here was won, so this is the simple policy's move."
        goal = next((move for move in self._plan if isinstance(move, Move)), None)
        if goal and goal is not self._plan[0]:
            return f"That leads to the next move of the plan that won most trials: {goal}."
        return "It is the next move of the plan that won most trials."
