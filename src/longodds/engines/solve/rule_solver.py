"""Solves any rule with choices. It has what every search shares, and the plain search."""

import math
import threading
from abc import abstractmethod
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

from longodds.engines.aims import no_worth
from longodds.engines.question import Question
from longodds.engines.solve.solutions import LOST, NOT_COUNTED, UNDECIDED, WON, Solution
from longodds.engines.solve.solver import Limits, Solver
from longodds.errors import Refusal, RuleError
from longodds.model.cards import Card
from longodds.model.outcomes import (
    LEFT_OUT,
    LeftOut,
    Value,
    first_value,
    plain_value,
)
from longodds.model.players import Player
from longodds.model.source import first_line
from longodds.reference.referee import Referee, deal_name, deck_for

DEFAULT_REPLAYS = 50_000
_MAX_REPLAYED_CHOICES = 1000


class SearchResult(NamedTuple):
    """A `SearchResult` has the best score that a search found, and the choices that get it."""

    complete: bool  # This is true if every line of play was followed to its end.
    score: Value | LeftOut | None  # This is the value of the first measure.
    choices: list[int]
    positions: int
    relies_on: tuple[str, ...] = ()  # `complete` takes these hints on trust.


class PresetPlayer(Player):
    """A `PresetPlayer` makes the given picks and then always the first, up to `most` in all.

    It notes in `counts` how many options each choice had.
    """

    def __init__(self, picks: Sequence[int], most: int | None = None) -> None:
        self.picks, self._most = list(picks), most
        self.counts: list[int] = []

    def start_again(self) -> None:
        self.counts.clear()

    def _pick(self, choices: int) -> int:
        if len(self.counts) == self._most:
            raise _TooLong
        self.counts.append(choices)
        self.picks += [0] * (len(self.counts) - len(self.picks))
        return self.picks[len(self.counts) - 1]


class _Labelling(PresetPlayer):
    """A `_Labelling` player also notes the words for each option that it picks."""

    def __init__(self, picks: Sequence[int]) -> None:
        super().__init__(picks)
        self.labels: list[str] = []
        self.has_labels = False

    def start_again(self) -> None:
        super().start_again()
        self.labels.clear()

    def _pick(self, choices: int) -> int:
        pick, options = super()._pick(choices), self._table.offered[0]
        self.labels.append(f"Choice {pick}" if options is None else str(options[pick]))
        self.has_labels |= options is not None
        return pick


class _TooLong(BaseException):
    """A game has made more choices than its player allows."""


class RuleSolver(Solver):
    """A `RuleSolver` searches a rule's own choices, and checks in CPython the line it finds."""

    def __init__(self, question: Question, limits: Limits) -> None:
        self.question, self.limits = question, limits
        self.setup, self.wins, self.sign = question.setup, question.aim.wins, question.aim.sign
        self._scratch = threading.local()

    @abstractmethod
    def search(
        self,
        seed: int,
        deal: int,
        order: Sequence[Card] | None,
        shortens: bool = False,
        opening: Sequence[int] = (),
    ) -> SearchResult: ...

    def solve_after(
        self, seed: int, deal: int, order: Sequence[Card] | None, opening: Sequence[int]
    ) -> Solution:
        return self.solve(seed, deal, order, opening=opening)

    def solve(
        self,
        seed: int,
        deal: int,
        order: Sequence[Card] | None = None,
        with_moves: bool = True,
        opening: Sequence[int] = (),
    ) -> Solution:
        found = self.search(seed, deal, order, with_moves, opening)
        complete, score, choices, positions, relies_on = found
        if isinstance(score, LeftOut):
            return Solution(NOT_COUNTED, positions)
        if isinstance(score, str) and self.wins is None:
            raise no_worth("the solver", score)
        if self.wins and self.setup.game.wins is None and score not in (0, 1, None):
            raise RuleError(
                f"{first_line(self.setup.game.rule)}: the rule returns both True or False and "
                "scores; say which win with @longodds.game(wins=...)"
            )
        verdict: str | None = LOST if self.wins is not None else None
        if self.wins is not None and score in self.wins:
            verdict = WON
        elif not complete:
            verdict = UNDECIDED
        player, steps = _Labelling(choices), None
        if with_moves and score is not None:
            replayed, steps = self.replay_line(seed, deal, order, player)
            if replayed != score:
                cause = "does a hint change the game?" if relies_on else "please report this"
                raise Refusal(f"the solver scored {score} where CPython scores {replayed}; {cause}")
        labels = player.labels if player.has_labels else None
        trusted = () if verdict in (WON, UNDECIDED) else relies_on
        return Solution(verdict, positions, choices, score, labels, trusted, _max_steps=steps)

    @property
    def referee(self) -> Referee:
        if not hasattr(self._scratch, "referee"):
            self._scratch.referee = Referee(self.setup, self.question.max_steps)
        referee: Referee = self._scratch.referee
        return referee

    def replay_line(
        self, seed: int, deal: int, order: Sequence[Card] | None, player: PresetPlayer
    ) -> tuple[Value | LeftOut | None, int | None]:
        """Plays a line in CPython. Returns its score, and a higher step limit if it needed one.

        A search has the step limit afresh for each choice, so its line may pass the usual limit.
        """
        choices = len(player.picks)
        score = self.replay(seed, deal, order, player)
        if score is not None or len(player.counts) > choices:
            return score, None
        player.start_again()
        referee = Referee(self.setup, 2 * self.referee.max_steps * (choices + 1))
        return self.replay(seed, deal, order, player, referee), referee.max_steps

    def replay(
        self,
        seed: int,
        deal: int,
        order: Sequence[Card] | None,
        player: PresetPlayer,
        referee: Referee | None = None,
    ) -> Value | LeftOut | None:
        """Plays a deal in CPython, and returns its first measure, or None if it is unfinished."""
        where = deal_name(seed, deal, typed=bool(order))
        where += f" with choices {','.join(map(str, player.picks))}" * bool(player.picks)
        deck = deck_for(self.setup, seed, deal, order)
        outcome = (referee or self.referee).play(deck, player, where)
        if outcome is LEFT_OUT and player.counts:
            raise Refusal(
                "a deal cannot be solved where deck.given follows a choice; call it earlier"
            )
        if outcome is None or isinstance(outcome, LeftOut):
            return outcome
        return plain_value(first_value(outcome))

    def merit(self, value: Value) -> float | Fraction:
        """Returns a number that is higher for a better score. A name is below every score."""
        return -math.inf if isinstance(value, str) else self.sign * value


class ReplaySolver(RuleSolver):
    """A `ReplaySolver` is the plain twin, which plays every sequence of picks in CPython.

    It cannot tell that a position repeats, so it gives up on a line that grows too long.
    """

    backend, parallel = "python", False

    def search(
        self,
        seed: int,
        deal: int,
        order: Sequence[Card] | None,
        shortens: bool = False,
        opening: Sequence[int] = (),
    ) -> SearchResult:
        picks = list(opening)
        best: Value | None = None
        line, complete = picks, True
        limit = self.limits.positions or DEFAULT_REPLAYS
        for played in range(1, limit + 1):
            player = PresetPlayer(picks, _MAX_REPLAYED_CHOICES)
            try:
                score = self.replay(seed, deal, order, player)
            except _TooLong:
                score = None
            picks, complete = player.picks, complete and score is not None
            if isinstance(score, LeftOut) or score in (self.wins or ()):
                return SearchResult(complete, score, picks, played)
            if score is not None and (best is None or self.merit(score) > self.merit(best)):
                best, line = score, list(picks)
            while len(picks) > len(opening) and picks[-1] + 1 == player.counts[len(picks) - 1]:
                picks.pop()
            if len(picks) == len(opening):
                return SearchResult(complete, best, line, played)
            picks[-1] += 1
        return SearchResult(False, best, line, limit)
