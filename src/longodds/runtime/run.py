"""Runs some work until its goal is reached or Ctrl-C is pressed."""

import math
import secrets
import time
from contextlib import AbstractContextManager, ExitStack, closing
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from longodds.debug import timing
from longodds.errors import Refusal
from longodds.inputs import FilePath
from longodds.model.outcomes import ROUNDING
from longodds.reporting import notice, progress, so_far
from longodds.results.quantities import Estimate
from longodds.results.sampled import SampledResult
from longodds.runtime.checkpoint import Checkpoint, RunState, open_checkpoint
from longodds.runtime.chunks import Workers, run_chunks
from longodds.runtime.cluster import cluster_workers
from longodds.runtime.goals import Goal
from longodds.runtime.processes import process_workers
from longodds.runtime.step_limit import StepLimited, cut_off, higher_factor
from longodds.runtime.tally import Tally
from longodds.runtime.threads import thread_workers, wide_worker
from longodds.runtime.work import Runner, WideRunner, Work
from longodds.stopping import seconds_left

if TYPE_CHECKING:
    from longodds.runtime.each_game import GameRows

DEFAULT_GAMES = {"gpu": 100_000_000, "vector": 10_000_000, "compiled": 1_000_000, "python": 20_000}
FIRST_GAME_SECONDS = 10  # A default time limit waits this long for the first game.
_LONG_GAMES_SECONDS = 30  # This limits a run with no goal, once its step limit has risen.
_LEAST_SECONDS = 0.1  # Games are played this long, even if compiling has used up the time limit.


def fresh_seed() -> int:
    """Returns a random seed that is short enough to type."""
    return secrets.randbelow(10**9)


def run(
    work: Work,
    goal: Goal,
    seed: int | None,
    threads: int | None,
    patience: float | None = None,
    checkpoint: FilePath | None = None,
    cluster: Any = None,
    rows: "GameRows | None" = None,
) -> SampledResult:
    """Plays deals 0, 1, 2... until the goal is reached, or the command's time limit passes.

    With no goal, it plays the back end's default number of games, for at most `patience` seconds.
    `rows` take each game that the work lists. A checkpoint has no such list, so its games are then
    played again, and it is left as it is until the run has passed them.
    """
    with ExitStack() as stack:
        store = (
            None
            if checkpoint is None
            else stack.enter_context(open_checkpoint(checkpoint, work.setup.game, work.identity()))
        )
        stored = store.resume(seed) if store else None
        saved = stored or RunState(fresh_seed() if seed is None else seed, Tally())
        resumed = saved.tally.games
        if goal.games is not None and goal.is_default:
            goal = replace(goal, games=max(goal.games, resumed))
        if goal.games is not None and goal.games < resumed:
            raise Refusal(
                f"{checkpoint} already holds {resumed:,} games; ask for that many or more"
            )
        if saved.is_outdated and rows is not None:
            raise Refusal(
                "the checkpoint's player has since changed, so its games cannot be listed"
            )
        if saved.is_outdated:
            return _as_stored(work, saved, goal)
        playing = _Run(work, saved, store, rows)
        try:
            playing.play(goal, patience, threads, cluster)
        except KeyboardInterrupt:
            if not playing.saved.tally.games:
                raise
        finally:
            if store and playing.saved.tally.games > resumed:
                store.save_if_due(playing.saved, now=True)
    playing.write_rows()
    start, tally, stopped = playing.saved.seed, playing.saved.tally, playing.stopped
    if stopped == "games" and goal.half_width:
        stopped = "limit"  # The interval was watched throughout, so it must be anytime-valid.
    result = playing.work.result(start, tally, stopped or "interrupt")
    if any(one.has_rounded for one in (tally, *tally.rows)):
        notice(ROUNDING)
    return replace(
        result, backend=playing.backend, resumed_games=resumed * (rows is None) if store else None
    )


def _as_stored(work: Work, saved: RunState, goal: Goal) -> SampledResult:
    """Reports a checkpoint whose player or method has changed, to which no games can be added."""
    games = saved.tally.games
    if not games:
        raise Refusal("the checkpoint holds no games, and its player has since changed")
    is_complete = goal.games == games and not goal.half_width
    result = work.result(saved.seed, saved.tally, "games" if is_complete else "checkpoint")
    return replace(result, resumed_games=games, is_outdated=True)


class _Run:
    """A `_Run` plays the games, and holds a state that stays consistent if Ctrl-C is pressed."""

    def __init__(
        self, work: Work, saved: RunState, store: Checkpoint | None, rows: "GameRows | None"
    ) -> None:
        self._given, self._store, self._rows = work, store, rows
        self.saved = self._resumable(saved)
        self._resumed = saved.tally
        self.stopped: str | None = None
        self.backend: str | None = None

    def _resumable(self, state: RunState) -> RunState:
        """Returns the state to play on from. Rows can be taken only from the first game on."""
        return state if self._rows is None else state._replace(tally=Tally())

    def write_rows(self) -> None:
        """Hands on the games that have been listed since the last call."""
        while self._rows is not None and (waiting := self.saved.tally.listed):
            self._rows.take(waiting[0])
            del waiting[0]

    @property
    def work(self) -> Work:
        """Returns the work at the step limit that the run has come to."""
        if self.saved.step_factor > 1 and isinstance(self._given, StepLimited):
            return self._given.with_step_factor(self.saved.step_factor) or self._given
        return self._given

    def play(self, goal: Goal, patience: float | None, threads: int | None, cluster: Any) -> None:
        """Plays until the run stops. Each time the step limit rises, it starts new workers."""
        began, is_default = None, goal == Goal()
        while not self.stopped:
            work = self.work
            runner = work.runner()
            self.backend = runner.backend
            if goal == Goal():
                games = DEFAULT_GAMES[runner.backend if runner.parallel else "python"]
                games = max(games, self._resumed.games)
                goal = Goal(games, patience, first_game_seconds=FIRST_GAME_SECONDS)
            if is_default and self.saved.step_factor > 1:
                goal = replace(goal, seconds=patience or _LONG_GAMES_SECONDS)
            with _workers(work, runner, threads, cluster) as workers, timing("playing"):
                if self._store and not self._resumed.games:
                    self._store.save(self.saved)
                began = began or time.monotonic()
                allowed = (goal.seconds or math.inf) - (time.monotonic() - began)
                seconds = min(allowed, seconds_left())
                if seconds < math.inf:
                    seconds = max(seconds, min(goal.seconds or math.inf, _LEAST_SECONDS))
                self._play(work, workers, replace(goal, seconds=_finite(seconds)))

    def _play(self, work: Work, workers: Workers, goal: Goal) -> None:
        """Plays until the run has stopped, or else until its step limit has been raised."""
        began, seed = time.monotonic(), self.saved.seed
        sound = self.saved  # This is the last state in which this limit had cut off no game.
        with closing(run_chunks(workers, seed, self.saved.tally, goal)) as tallies:
            for tally in tallies:
                before, self.saved = self.saved.tally, self.saved._replace(tally=tally)
                if cut_off(tally) == cut_off(sound.tally):
                    sound = self.saved
                elif factor := self._higher_factor(before, tally):
                    self.saved = self._resumable(sound)._replace(step_factor=factor)
                    return
                self.write_rows()
                seconds = time.monotonic() - began
                self.stopped = goal.reached(tally, seconds, partial(_judged_estimate, work, seed))
                if self.stopped:
                    return
                if self._store and tally.games >= self._resumed.games:
                    self._store.save_if_due(self.saved)
                if tally.games:
                    _report(goal, tally, seconds)
                    so_far(partial(work.result, seed, tally, "interrupt"))

    def _higher_factor(self, before: Tally, now: Tally) -> int | None:
        if cut_off(now) == cut_off(before) or not isinstance(self._given, StepLimited):
            return None
        seed, _, factor, _ = self.saved
        deals = range(before.games, now.games)
        return higher_factor(self._given, factor, seed, deals, cut_off(before))


def _finite(seconds: float) -> float | None:
    return seconds if seconds < math.inf else None


def _workers(
    work: Work, runner: Runner, threads: int | None, cluster: Any
) -> AbstractContextManager[Workers]:
    if cluster is not None:
        return cluster_workers(cluster, work)
    if isinstance(runner, WideRunner):
        return wide_worker(runner)
    if runner.parallel:
        return thread_workers(runner, threads)
    return process_workers(work, runner, threads)


def _judged_estimate(work: Work, seed: int, tally: Tally) -> Estimate | None:
    """Returns the estimate that a precision is judged on.

    It leaves out the width that unfinished games add, which more games cannot shrink.
    """
    result = work.result(seed, replace(tally, unfinished=0), "precision")
    quantity = result.ratio or result.probability or result.mean
    if quantity is None and result.counts:  # The outcomes are names, none of which wins.
        quantity = result.chance_of(result.best_first[0])
    return quantity if isinstance(quantity, Estimate) else None


def _report(goal: Goal, tally: Tally, seconds: float) -> None:
    shares = [tally.games / goal.games] if goal.games else []
    shares += [seconds / goal.seconds] if goal.seconds else []
    progress(f"{goal.counting}: {tally.games:,}", max(shares, default=0), 1 if shares else None)
