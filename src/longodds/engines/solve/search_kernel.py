"""Searches the choices of one deal. This is kernel code.

A position is taken from the frontier and loaded. The game runs to its choice and is cloned. Each
option is then played up to the start of the next turn, where a position that is new gets a record
and joins the frontier. A choice with one option, or with a safe one, is made on the spot.
"""

from collections.abc import Sequence
from typing import NamedTuple

from longodds.compiler.kernels.games import (
    AT_BEST,
    CHOICE,
    NO_PICK,
    OVER,
    SAFE,
    STOPPED,
    TURN,
    UNFINISHED,
    WANTS_DISTANCE,
    Pause,
)
from longodds.compiler.kernels.language import Bytes, Int64s, UInt32s, clear, is_stopped, rarely
from longodds.compiler.kernels.searched_games import SearchedGame
from longodds.engines.score_runs import ScoreRun, is_among
from longodds.engines.solve.frontier import Frontier
from longodds.engines.solve.positions import (
    DEPTH,
    DETOUR,
    HASH,
    HEADER_WORDS,
    PARENT,
    PICK,
    Positions,
    hash_of,
    header_of,
)
from longodds.model.outcomes import MAX_SCORE

DEPTH_FIRST, BEST_FIRST, NEAR_LINE = range(3)
# A search ends in one of these ways, unless it is stopped or a game ends with a fault.
EXHAUSTED, FOUND, GAVE_UP, FULL, TOO_DEEP, NO_DISTANCE = range(6)
NO_LIMIT = 2**63 - 1
_DROP, _END = -1, -2  # In place of an answer to a pause, these end the line or the whole search.
_MOVE_MADE = 4  # A move made costs this, against 16 for one still to make. It keeps lines short.
_FARTHEST = 1 << 30
CROWDS = 1 << 12  # This many counts are kept, each of the positions at one distance and stage.


class Target(NamedTuple):
    """A `Target` is any score that `wins`, or else the highest merit: `sign` times the score."""

    wins: Sequence[ScoreRun]
    sign: int
    least_win: int  # This is the lowest merit that wins.


class SearchedDeal(NamedTuple):
    """A `SearchedDeal` is a numbered deal or the cards in `order`, after the picks in `opening`."""

    seed: int
    number: int
    order: Int64s
    opening: Int64s


class Tactic(NamedTuple):
    """A `Tactic` says how one search goes."""

    method: int  # This is `DEPTH_FIRST`, `BEST_FIRST` or `NEAR_LINE`.
    limit: int  # It gives up after this many positions.
    deepest: int = NO_LIMIT
    guesses_alike: bool = False
    # It drops a position whose merit must stay below this, unless it may win.
    floor: int = -NO_LIMIT
    enough: int = NO_LIMIT  # This merit is as good as a win.
    most_detour: int = 0  # Near a line, it strays by at most this many choices.
    # Best first, it adds up to `blur` to each distance, by a hash that `variant` changes.
    blur: int = 0
    variant: int = 0
    # It also adds this each time that the positions at one distance double in number.
    crowding: int = 0


class SearchEnd(NamedTuple):
    """A `SearchEnd` has the best outcome, and the record and pick that came last before it."""

    status: int
    positions: int
    best: int
    record: int
    pick: int


def search(
    game: SearchedGame,
    deal: SearchedDeal,
    target: Target,
    tactic: Tactic,
    on_line: Bytes,
    store: Int64s,
    table: UInt32s,
    crowds: UInt32s,
    has_distance: bool,
    guesses: bool,
) -> SearchEnd:
    """Searches a deal, in the memory of `store` and `table`.

    Best first, the search goes by the rule's own distance if it `has_distance`, and by the game's
    guess if it `guesses`. Near a line, `on_line` has a flag for the hash of each of its positions.
    """
    state = _Search(game, deal.opening, target, tactic, on_line, store, table, crowds, has_distance)
    pause = game.start(deal.seed, deal.number, order=deal.order)
    while True:
        answer = state.answer(pause, guesses)
        if answer >= 0:
            pause = game.step(answer)
        elif answer == _DROP and state.has_option():
            game.resume()
            pause = game.step(state.take_option())
        elif answer == _DROP and state.load_next():
            pause = game.step(0)
        else:
            return state.end()


class _Search:
    def __init__(
        self,
        game: SearchedGame,
        opening: Int64s,
        target: Target,
        tactic: Tactic,
        on_line: Bytes,
        store: Int64s,
        table: UInt32s,
        crowds: UInt32s,
        has_distance: bool,
    ) -> None:
        self._game, self._opening, self._target, self._tactic = game, opening, target, tactic
        self._on_line, self._store, self._crowds = on_line, store, crowds
        clear(crowds[: CROWDS * (tactic.method == BEST_FIRST)])
        self._positions = Positions(store, table)
        self._frontier = Frontier(store, tactic.method == DEPTH_FIRST)
        self._asks_distance = has_distance and tactic.method == BEST_FIRST
        self._status, self._best_merit = EXHAUSTED, UNFINISHED
        self._best, self._best_record, self._best_pick = UNFINISHED, 0, NO_PICK
        # The game in hand has its last record, and the pick made since. Each pick gets one record.
        self._record, self._pick, self._safe, self._opened = 0, NO_PICK, NO_PICK, 0
        self._is_child = False  # A child is an option being tried, and stops before its own choice.
        self._is_measuring = False  # The rule has been asked for its distance.
        # The clone has its record and priority, its options, and the one that is being tried.
        self._parent = self._priority = self._options = self._option = 0

    def answer(self, pause: Pause, guesses: bool) -> int:
        """Returns the answer with which the game is to go on, or else `_DROP` or `_END`."""
        kind, value = pause
        if kind == TURN:
            return self._at_turn(guesses)
        if kind == CHOICE:
            return self._at_choice(value)
        if kind == OVER:
            return self._at_end(value)
        if kind == AT_BEST:
            wanted = min(max(self._best_merit + 1, self._tactic.floor), self._target.least_win)
            return _DROP if value * self._target.sign < wanted else 0
        if kind == SAFE:
            self._safe = value
            return 0
        self._is_measuring = kind == WANTS_DISTANCE and self._is_child and self._asks_distance
        return self._is_measuring if kind == WANTS_DISTANCE else self._queue(value)

    def has_option(self) -> bool:
        self._option += 1
        return self._option < self._options

    def take_option(self) -> int:
        self._record, self._pick, self._safe = self._parent, self._option, NO_PICK
        return self._option

    def load_next(self) -> bool:
        """Loads the frontier's next position. Returns false if the search is over."""
        if rarely(self._frontier.size == 0):
            return False
        if rarely(is_stopped()):
            self._status = STOPPED
            return False
        self._record, self._priority = self._frontier.pop(self._tactic.method == BEST_FIRST)
        self._is_child, self._pick, self._safe = False, NO_PICK, NO_PICK
        self._game.load(self._positions.words_of(self._record))
        return True

    def end(self) -> SearchEnd:
        count = self._positions.count
        return SearchEnd(self._status, count, self._best, self._best_record, self._best_pick)

    def _finish(self, status: int) -> int:
        self._status = status
        return _END

    def _at_turn(self, guesses: bool) -> int:
        if (self._pick == NO_PICK and self._record) or rarely(self._opened < len(self._opening)):
            return 0
        if refusal := self._add_record():
            return refusal
        # Unless a hint is to come, a child need not go on to list its moves.
        if self._is_child and not self._asks_distance and self._tactic.method != NEAR_LINE:
            is_guessed = guesses and self._tactic.method == BEST_FIRST
            return self._queue(self._game.guess_distance() if is_guessed else 0)
        if rarely(self._game.is_cluttered):
            self._safe = NO_PICK
            self._game.load(self._positions.words_of(self._record))
        return 0

    def _add_record(self) -> int:
        """Gives the game's position a record, and returns 0, or else `_DROP` or `_END`."""
        positions, store, tactic = self._positions, self._store, self._tactic
        record = positions.top
        words = store[record + HEADER_WORDS : len(store) - self._frontier.size]
        key_size, size = self._game.save(words, tactic.guesses_alike)
        if rarely(not size):
            return self._finish(FULL)
        digest, parent = hash_of(words[:key_size]), header_of(store, self._record)
        depth, detour = parent[DEPTH] + 1, parent[DETOUR]
        if rarely(tactic.method == NEAR_LINE):
            is_on_line = self._on_line[digest & len(self._on_line) - 1]
            detour = 0 if is_on_line else detour + (self._record == self._parent)
            if detour > tactic.most_detour:
                return _DROP
        if positions.has(words[:key_size], digest):
            return _DROP
        if rarely(depth > tactic.deepest):
            return self._finish(TOO_DEEP)
        if rarely(positions.count >= tactic.limit):
            return self._finish(GAVE_UP)
        if rarely(not positions.add(digest, size)):
            return self._finish(FULL)
        header = header_of(store, record)
        header[PARENT], header[PICK] = self._record, self._pick + 1
        header[DEPTH], header[DETOUR] = depth, detour
        self._record, self._pick = record, NO_PICK
        return 0

    def _queue(self, distance: int | None) -> int:
        """Adds the game's last record to the frontier.

        With no distance, it is as good as its parent.
        """
        header, priority = header_of(self._store, self._record), self._priority
        if self._tactic.method == NEAR_LINE:
            priority = header[DEPTH]
        elif distance is not None:
            blur = header[HASH] >> self._tactic.variant & self._tactic.blur
            priority = distance + blur + header[DEPTH] * _MOVE_MADE + self._crowding(distance)
            priority = max(min(priority, _FARTHEST), -_FARTHEST)
        self._frontier.push(self._record, priority)
        return _DROP

    def _crowding(self, distance: int) -> int:
        """Counts a position, and returns its penalty for the many others that are like it.

        Without this, a search tries every arrangement of the piles before a move that looks worse,
        such as dealing from the stock.
        """
        place = self._game.cards_left * 1021 + (distance >> 3) & CROWDS - 1
        self._crowds[place] = crowd = self._crowds[place] + 1
        return crowd.bit_length() * self._tactic.crowding

    def _at_choice(self, choices: int) -> int:
        if rarely(self._is_measuring):
            return self._finish(NO_DISTANCE)
        pick = 0 if choices == 1 else self._safe
        self._safe = NO_PICK
        if rarely(self._opened < len(self._opening)):
            self._opened += 1
            return self._opening[self._opened - 1]
        if pick != NO_PICK:
            self._pick = pick
            return pick
        if self._is_child:
            return self._queue(None)
        self._parent, self._options, self._option, self._is_child = self._record, choices, 0, True
        self._game.clone()
        return self.take_option()

    def _at_end(self, outcome: int) -> int:
        if rarely(self._is_measuring) and outcome != STOPPED:
            self._best_record, self._best_pick = self._record, self._pick
            return self._finish(NO_DISTANCE)
        if rarely(outcome == UNFINISHED):
            self._status = GAVE_UP
            return _DROP
        is_fault, merit = outcome < -MAX_SCORE, outcome * self._target.sign
        is_won = (merit >= self._tactic.enough) | is_among(outcome, self._target.wins)
        if rarely(is_fault | is_won | (merit > self._best_merit)):
            self._best, self._best_merit = outcome, merit
            self._best_record, self._best_pick = self._record, self._pick
            if is_fault or is_won:
                return self._finish(outcome if is_fault else FOUND)
        return _DROP
