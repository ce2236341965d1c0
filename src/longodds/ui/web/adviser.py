"""Gives hints and ratings for one game and deck. What is slow to make is kept from move to move."""

import re
import time
from contextlib import suppress
from dataclasses import replace
from functools import cached_property

from longodds.api.after import under_way
from longodds.api.counting import BRIEF
from longodds.api.deals import DealSource
from longodds.api.players import usual_effort
from longodds.engines.aims import no_worth
from longodds.engines.exact.budget import Budget, worth_counting
from longodds.engines.exact.engine import count
from longodds.engines.question import Question
from longodds.engines.replay.replay import Replay
from longodds.engines.simulate.job import Job
from longodds.engines.solve.job import SolveJob
from longodds.engines.solve.solver import Limits, Solver
from longodds.errors import BadInput, Refusal, RuleError
from longodds.model.cards import Card
from longodds.model.deck import Deck
from longodds.model.games import Setup
from longodds.model.observations import Roll
from longodds.model.outcomes import LeftOut, first_value
from longodds.model.players import Player, PlayerKind, RandomPlayer, Seat
from longodds.reference.fingerprint import fingerprint
from longodds.reference.referee import Referee, deck_for
from longodds.reference.steps import step_limit_after
from longodds.results.result import Result
from longodds.runtime.goals import Goal
from longodds.runtime.run import run

_POSITIONS = 3_000_000
_QUICK = BRIEF.times(0.15)  # A count may take this much work before lookahead gives the hint.
_TRIAL_STEPS = 5000  # A trial of a game that does not give up is cut off after this many steps.
_TRIAL_DEALS, _FEW_CARDS = 20, 10
_PLANNING_SECONDS, _RATING_SECONDS = 0.1, 2
_WINNING_NAME = re.compile(r"(you )?(win|won|victory)!?", re.IGNORECASE)
_kept: dict[str, "Adviser"] = {}


def adviser_for(setup: Setup) -> "Adviser":
    """Returns an adviser for the setup, which is the last one made if the setup is the same."""
    game = setup.game
    key = repr(
        (fingerprint(game), game.low_is_better, game.wins, game.score, setup.pack, setup.options)
    )
    if key not in _kept:
        _kept.clear()
        _kept[key] = Adviser(setup)
    return _kept[key]


def as_usual(setup: Setup) -> Setup:
    """Returns the setup without the options that keep a game going for a person."""
    game = setup.game
    usual = {name: game.defaults[name] for name in game.variants.by_hand}
    return replace(setup, options=setup.options | usual) if usual else setup


class Adviser:
    """An `Adviser` knows the best play, the scores and the solver for one setup.

    If the outcomes are names and none is said to win, it takes one such as "win" to be the win.
    """

    def __init__(self, setup: Setup) -> None:
        drawn, names = _trial_games(as_usual(setup))
        likely = frozenset(name for name in names if _WINNING_NAME.fullmatch(name))
        wins = setup.game.wins or likely or None
        self.setup = replace(setup, game=replace(setup.game, wins=wins))
        self._worthless = None if wins else min(names, default=None)
        # A short game can be counted from a given hand.
        self._is_short = drawn <= _FEW_CARDS * _TRIAL_DEALS
        self._line: tuple[DealSource, list[int], list[str]] | None = None  # Lookahead's last plan.

    @cached_property
    def best_play(self) -> Result | None:
        """Returns the exact result of best play, or None if that cannot be counted quickly."""
        return None if self._worthless else _counted(self.setup, PlayerKind.BEST)

    def counted_for(self, game: Replay) -> Result | None:
        """Returns best play of the whole game, or else from where this one stands, or else None."""
        if self._worthless:
            raise no_worth("best play", self._worthless)
        if self.best_play or not self._is_short:
            return self.best_play
        seen = [str(one) for one in game._observations if isinstance(one, Card | Roll)]
        with suppress(BadInput, Refusal):
            rest = under_way(self.setup, seen, game.choices, None)[0]
            # The options of a bet lie too close together for trials to tell them apart.
            return _counted(rest, PlayerKind.BEST, BRIEF if rest.game.wording.is_bet else _QUICK)
        return None

    @cached_property
    def scores(self) -> Result:
        """Returns the odds under best play if that can be counted, or else under first choices."""
        setup = as_usual(self.setup)
        counted = self.best_play or _counted(setup, PlayerKind.FIRST)
        return counted or run(Job(Question.of(setup)), Goal(), 1, None, _RATING_SECONDS)

    @cached_property
    def solver(self) -> Solver:
        return SolveJob(Question.of(self.setup), Limits(_POSITIONS)).runner()

    @cached_property
    def _seat(self) -> Seat:
        """Returns lookahead with no learned table to guide it, since learning takes seconds."""
        question = Question.of(self.setup, PlayerKind.LOOKAHEAD)
        steps = None if as_usual(self.setup).options == self.setup.options else _TRIAL_STEPS
        return Job(replace(question, effort=usual_effort(self.setup), max_steps=steps)).seat

    def looked_ahead(self, dealt: DealSource, picks: list[int]) -> tuple[int, str]:
        """Returns the pick that lookahead would make after these, and its reason.

        A plan is kept while it is followed, since a fresh one might undo its last move.
        """
        table, line, reasons = self._line or (None, [], [])
        if table != dealt or line[: len(picks)] != picks or len(line) == len(picks):
            deck = deck_for(self.setup, dealt.seed, dealt.deal or 0, dealt.order)
            player = _Planning(picks, self._seat(deck, dealt.seed, dealt.deal or 0))
            with suppress(_Planned):
                Referee(self.setup, step_limit_after(self.setup, len(picks) + 50)).play(
                    deck, player, "a hint"
                )
            self._line = table, line, reasons = dealt, player.line, player.reasons
        return line[len(picks)], reasons[len(picks)]


def _trial_games(setup: Setup) -> tuple[int, set[str]]:
    """Returns how many cards a few random games draw in all, and the names that they end in."""
    referee, drawn, names = Referee(setup), 0, set()
    for deal in range(_TRIAL_DEALS):
        deck = Deck(setup.pack, 0, deal)
        with suppress(RuleError):  # A fault on a trial deal is not the player's concern.
            outcome = referee.play(deck, RandomPlayer(0, deal), "")
            drawn += deck.size - deck.left
            value = None if isinstance(outcome, LeftOut | None) else first_value(outcome)
            if isinstance(value, str):
                names.add(value)
    return drawn, names


def _counted(setup: Setup, player: PlayerKind, budget: Budget = _QUICK) -> Result | None:
    with suppress(Refusal):
        if worth_counting(setup):
            return count(Question.of(setup, player), budget)
    return None


class _Planned(BaseException):
    """The plan is long enough, so its game can be abandoned."""


class _Planning(Player):
    """A `_Planning` player makes the given picks, and then records those of lookahead.

    It records one, and any more that come quickly.
    """

    def __init__(self, picks: list[int], lookahead: Player) -> None:
        self._picks, self._lookahead, self._until = picks, lookahead, float("inf")
        self.line: list[int] = []
        self.reasons: list[str] = []

    def _pick(self, choices: int) -> int:
        if len(self.line) < len(self._picks):
            self._lookahead._overruled()
            self.line.append(self._picks[len(self.line)])
        elif time.monotonic() < self._until:
            self.line.append(self._lookahead._pick(choices))
            self._until = min(self._until, time.monotonic() + _PLANNING_SECONDS)
        else:
            raise _Planned
        self.reasons.append(self._lookahead._reason)
        return self.line[-1]
