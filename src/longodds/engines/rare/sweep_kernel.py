"""Runs one sweep of splitting, in which chains of tapes wander above a cut. This is kernel code.

A chain starts from a tape that passed the cut, or in the first sweep from a fresh one. It then
tries one change after another, and keeps those that stay above the cut. Every tape that it stands
on is thus a fair sample of those above the cut, and all are counted.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from longodds.compiler.kernels.games import NOT_COUNTED, OUT_OF_MEMORY, STOPPED, UNFINISHED
from longodds.compiler.kernels.language import Bytes, Floats, Int64s, is_stopped, rarely, scratch
from longodds.engines.rare.conditions import Conditions
from longodds.engines.rare.guides import Guide, GuidedGame
from longodds.engines.rare.tapes import Change, Dice, Tape, TapeDealer, TapeShape

DONE, OVER_BUDGET = range(2)
_NEAR_THE_END = 3  # This many cards or rolls before a game's end count as where it ended.
_GAME_WORK = 20  # A game costs this, and 1 more for each step, card and roll.
_ANYWHERE = 1 << 30


class Stage(NamedTuple):
    """In a `Stage`, so many chains of such a length are to pass a cut. The last cut is infinite."""

    chains: int
    length: int
    cut: float


class LevelFunction(NamedTuple):
    """A `LevelFunction` gives each game a level.

    A game with the outcome `sought` has an infinite one.
    """

    guide: int  # A number past the last `Guide` names a gauge.
    sought: int
    conditions: Conditions


class SweepMemory(NamedTuple):
    """`SweepMemory` has the arrays that a sweep writes."""

    tape: Bytes  # The chain stands on this one.
    kept: Bytes  # This gets a fair sample of the tapes that pass the stage's cut.
    levels: Floats  # This gets the level of every tape that a chain stands on.
    gauges: Floats
    gauges_stride: int  # If this is not 0, each game's gauges get a row of their own.
    refereed_gap: Floats  # The referee writes the gap of its game here.


class SweepCounts(NamedTuple):
    """`SweepCounts` says how a sweep ended, and what it met."""

    status: int
    passed: int
    won: int
    games: int
    events: int
    work: int
    unfinished: int
    lowest: float
    highest: float


def sweep(
    game: GuidedGame,
    dice: int,
    starts: Bytes,
    cut: float,
    stage: Stage,
    level_function: LevelFunction,
    most_work: int,
    memory: SweepMemory,
    referee: Callable[[], int],
    shape: TapeShape,
    has_gauges: bool,
    collects: bool,
) -> SweepCounts:
    """Runs the stage's chains from `starts`, which passed `cut`, or else from fresh tapes.

    `referee` plays the present tape in CPython, for a game that compiled code cannot finish. Unless
    the game `collects` its garbage, one that runs out of memory ends the sweep.
    """
    state = _Sweep(game, Dice(dice), level_function, memory, shape)
    start_count = len(starts) // shape.size
    first_start = state.dice.below(start_count)
    for chain in range(stage.chains):
        if start_count:
            memory.tape[:] = starts[(first_start + chain) % start_count * shape.size :][
                : shape.size
            ]
        link, level = 0, 0.0
        while link < stage.length:
            state.move(is_first=link == 0, is_fresh=not start_count)
            place = chain * stage.length + link
            outcome = state.play(referee, collects)
            if rarely(outcome == STOPPED or outcome == OUT_OF_MEMORY):
                return state.counts(outcome)
            if rarely(state.work > most_work):
                return state.counts(OVER_BUDGET)
            new_level, is_counted = state.level(outcome, place, has_gauges), outcome != NOT_COUNTED
            if rarely(link == 0 and not is_counted):
                continue
            if link == 0 or (is_counted and new_level >= cut and state.is_fair()):
                level, state.change.used[:] = new_level, state.used
            elif shape.parts:
                state.change.toggle()
            memory.levels[place] = level
            if level >= stage.cut:
                state.keep(is_won=level == math.inf)
            link += 1
    return state.counts(DONE)


class _Sweep:
    def __init__(
        self,
        game: GuidedGame,
        dice: Dice,
        level_function: LevelFunction,
        memory: SweepMemory,
        shape: TapeShape,
    ) -> None:
        self._game, self.dice, self._ranking, self._memory = game, dice, level_function, memory
        self._tape = Tape(memory.tape, shape)
        self.change = Change(self._tape, dice)
        self.used: Int64s = scratch(Int64s, shape.parts)  # This is for the last game played.
        self._game_events, self._gap = 0, 0.0
        self._passed = self._won = self._games = self._events = self.work = self._unfinished = 0

    def move(self, is_first: bool, is_fresh: bool) -> None:
        """Makes the tape that is to be tried next."""
        if is_first and is_fresh:
            self._tape.deal_afresh(self.dice)
        if not is_first and self._tape.shape.parts:
            # If the guide is how far a game got, half the changes are to where it ended.
            is_near_end = Guide.MARGIN <= self._ranking.guide < len(Guide) and self.dice.word() < 0
            self.change.pick(_NEAR_THE_END if is_near_end else _ANYWHERE)
            self.change.toggle()

    def play(self, referee: Callable[[], int], collects: bool) -> int:
        """Plays the tape, and returns its outcome."""
        dealer = TapeDealer(self._tape)
        outcome = self._game.start(0, 0, dealer, self._tape.cards).value
        if rarely(is_stopped()):
            return STOPPED
        if not collects and rarely(outcome == OUT_OF_MEMORY):
            return outcome
        self._gap, self._game_events = self._game.gap, dealer.events
        if rarely(NOT_COUNTED < outcome < 0):
            outcome, self._gap = referee(), self._memory.refereed_gap[0]
        dealer.note_used(self.used)
        self._games += 1
        self._events += dealer.events
        self.work += dealer.events + self._game.steps + _GAME_WORK
        self._unfinished += outcome == UNFINISHED
        return outcome

    def level(self, outcome: int, place: int, has_gauges: bool) -> float:
        """Returns how near the last game came, where higher is nearer.

        It has this place in the sweep.
        """
        game, (guide, sought, conditions) = self._game, self._ranking
        gauges: Floats = self._memory.gauges[place * self._memory.gauges_stride :]
        if has_gauges:
            game.store_gauges(gauges)
        if outcome == sought:
            level = math.inf
        elif guide == Guide.SCORE:
            level = 0.0 - self._gap
        elif guide == Guide.MARGIN:
            level = 0.0 - game.margin
        elif guide == Guide.DRAWS:
            level = float(self._game_events)
        elif guide == Guide.STEPS:
            level = float(game.steps)
        else:
            level = (
                0.0 - gauges[guide - len(Guide)]
                if has_gauges and guide >= len(Guide)
                else game.own_guide
            )
        if has_gauges:
            level = conditions.level(gauges, level)
        return -math.inf if outcome == UNFINISHED and outcome != sought else level

    def is_fair(self) -> bool:
        return not self._tape.shape.parts or self.change.is_fair(self.used)

    def keep(self, is_won: bool) -> None:
        """Counts a tape that passes the stage's cut.

        Each has the same chance to be among those kept.
        """
        size, kept, place = self._tape.shape.size, self._memory.kept, self._passed
        self._passed += 1
        self._won += is_won
        if place * size >= len(kept):
            place = self.dice.below(self._passed)
        if place * size < len(kept):
            kept[place * size : (place + 1) * size] = self._memory.tape[:size]

    def counts(self, status: int) -> SweepCounts:
        lowest, highest = self._game.scores
        return SweepCounts(
            status,
            self._passed,
            self._won,
            self._games,
            self._events,
            self.work,
            self._unfinished,
            lowest,
            highest,
        )
