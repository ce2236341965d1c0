"""Runs the pilot, which chooses a guide, its levels and the size of a run before the real runs.

The pilot is the same for every seed, and it counts work and not time. So a game has one plan on
every machine, and nothing that the pilot saw can bias the runs.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from longodds.engines.rare.guides import Guide
from longodds.engines.rare.levels import (
    MOST_TAIL_LEVELS,
    AdaptiveRun,
    LevelSelector,
    PilotExhausted,
)
from longodds.engines.rare.runs import Runs
from longodds.engines.rare.search import Stratum, find_parts
from longodds.engines.rare.sweep_kernel import Stage
from longodds.engines.rare.sweeper import Schedule, SweepRecord, Way
from longodds.model.streams import PILOT
from longodds.reporting import progress
from longodds.results.splitting import Untaken
from longodds.runtime.all_cores import on_all_cores

SCALES = (1, 2, 4, 8, 16)
TRIALS, STEADY_SPREAD, USABLE_SPREAD = 12, 0.6, 1.3
# A guide that finds this many times another's chance has seen a way which the other missed.
GUIDE_RATIO = 10
PEAK_RATIO = 1000  # So has a single sweep whose estimate is this many times the chance.
_PLAIN_WORK = 1e7  # A run of independent deals does this much work.


@dataclass(frozen=True)
class SplittingPlan:
    """A `SplittingPlan` fixes how each run is made. It has a schedule for each of some disjoint
    ways.

    A last schedule may instead measure the chance that a game passes the step limit. With a
    `trouble`, a run consists only of independent deals.
    """

    schedules: tuple[Schedule, ...]
    tail_levels: tuple[float, ...]  # The chances of these levels make the tail.
    run_work: float
    spread: float = 0  # This is one run's standard deviation, divided by the mean.
    trouble: str | None = None
    farthest: float | None = None  # This is the level that was never passed.
    deal_work: float = 0
    scores: tuple[float, float] = (0, 0)  # These are the lowest and highest that the pilot met.
    games: int = 0  # The pilot played this many games.
    found: bytes | None = None  # This is a tape on which the event happens.
    untaken: tuple[Untaken, ...] = ()  # These ways were neither measured nor ruled out.
    step_limit: int = 0

    @property
    def guide(self) -> Guide:
        return self.schedules[0].way.guide

    def given_up(self, trouble: str) -> "SplittingPlan":
        """Returns a plan of independent deals alone, for use when splitting has failed."""
        deals = max(int(_PLAIN_WORK / self.deal_work), 1)
        schedule = Schedule(Way(self.guide), (Stage(deals, 1, math.inf),))
        return replace(
            self, schedules=(schedule,), run_work=deals * self.deal_work, trouble=trouble
        )


class Pilot:
    """A `Pilot` tries these guides in turn, in order to find a plan whose trial runs agree."""

    def __init__(self, selector: LevelSelector, guides: list[Guide]) -> None:
        self._selector, self._guides = selector, guides
        self._runs: dict[Guide, AdaptiveRun] = {}  # Each guide keeps its most informative run.
        # These are the plans of the latest round, with their chances.
        self._tried: list[tuple[SplittingPlan, float]] = []
        # There is one part for each way to the event, once the ways have been sought.
        self._parts: list[Stratum] = []
        # This covers only the latest round, so a lucky win in an earlier one is ignored.
        self._peak_estimate = 0.0
        self._untaken: tuple[Untaken, ...] = ()

    def plan(self) -> SplittingPlan:
        """Returns the plan. It works in rounds, each with four times the effort of the last."""
        selector = self._selector
        with suppress(PilotExhausted):
            for scale in SCALES:
                before = self._last_cuts()
                self._round(scale)
                if (best := self._trusted()) and best.spread <= STEADY_SPREAD:
                    break
                if not self._tried and self._last_cuts() == before:
                    break
        plan = self._trusted() or self._attempt()
        is_simulation = sum(len(schedule.stages) for schedule in plan.schedules) == 1
        if selector.unfinished and not (plan.trouble or is_simulation):
            plan = self._with_cut_off_games(plan)
        plan = replace(plan, deal_work=selector.deal_work, scores=selector.scores)
        plan = replace(plan, games=selector.games, found=selector.found)
        plan = replace(plan, untaken=self._untaken, step_limit=selector.sweeper.job.step_limit)
        return plan.given_up(plan.trouble) if plan.trouble else plan

    def _last_cuts(self) -> list[float | None]:
        return [one.stages[-1].cut if one.stages else None for one in self._runs.values()]

    def _round(self, scale: int) -> None:
        selector, tried = self._selector, list[tuple[SplittingPlan, float]]()
        allowed, selector.peak_estimate = (selector.budget - selector.work) / 6, 0.0
        for guide in self._guides:
            if self._tried and guide in self._runs and not self._runs[guide].stages:
                continue  # The guide was flat, and a plan was made without it.
            run = selector.run_adaptively(Way(guide), scale, allowed)
            if run.reaches_event or run.is_stuck or guide not in self._runs:
                self._runs[guide] = run
            steady = [chance for plan, chance in tried if plan.spread <= STEADY_SPREAD]
            if run.reaches_event and not (steady and run.chance < 3 * steady[0]):
                allowed = min(allowed, 3 * run.work)
                self._try_parts(run, scale, tried)
        if not tried:  # A search may find a way that no guide leads to.
            self._try_parts(self._furthest(), scale, tried)
        if tried:
            self._peak_estimate = selector.peak_estimate

    def _search(self, run: AdaptiveRun) -> None:
        """Searches for ways to the event, on a budget apart from that of level selection.

        The estimates of its sweeps are not held against a plan, since some of so many will be
        lucky.
        """
        selector, peak_estimate = self._selector, self._selector.peak_estimate
        left, selector.budget = selector.budget - selector.work, selector.budget + selector.work
        self._parts, self._untaken = find_parts(selector, run)
        selector.budget, selector.peak_estimate = selector.work + left, peak_estimate

    def _try_parts(
        self, whole: AdaptiveRun, scale: int, tried: list[tuple[SplittingPlan, float]]
    ) -> None:
        """Selects levels for each part, by the guide of a run over all games, and tries them."""
        # A plain simulation can leave no way out.
        is_simulation = whole.reaches_event and len(whole.stages) == 1
        runs = [whole] if is_simulation else self._runs_of_parts(whole, scale)
        if any(run.reaches_event for run in runs):
            tried.append(self._try(runs))
            self._tried, self._peak_estimate = tried, self._selector.peak_estimate

    def _runs_of_parts(self, whole: AdaptiveRun, scale: int) -> list[AdaptiveRun]:
        """Returns an adaptive run for each part, or none if one that matters misses the event."""
        selector, runs = self._selector, list[AdaptiveRun]()
        if not self._parts:
            self._search(whole)
        for part in self._parts:
            run, way = whole, replace(part.way, guide=whole.way.guide)
            if way != whole.way:
                allowed = (selector.budget - selector.work) / 6
                run = selector.run_adaptively(way, max(scale, part.scale), allowed)
            if part.matters and not run.reaches_event:
                return []
            runs.append(run)
        return runs

    def _with_cut_off_games(self, plan: SplittingPlan) -> SplittingPlan:
        """Adds a schedule whose last level holds every game that passes the step limit."""
        selector = self._selector
        selector.budget += selector.budget / 2
        try:
            run = selector.run_adaptively(
                Way(Guide.STEPS, seeks_cut_off=True), 1, selector.budget / 6
            )
        except PilotExhausted:
            return replace(plan, trouble="cut short")
        if not run.stages:
            return plan
        schedules = (*plan.schedules, Schedule(run.way, tuple(run.stages)))
        return replace(plan, schedules=schedules, run_work=plan.run_work + run.work / 2)

    def _trusted(self) -> SplittingPlan | None:
        """Returns the first plan whose trial runs agree, unless a far higher chance was seen."""
        most = max((chance for _, chance in self._tried), default=0)
        least = max(most / GUIDE_RATIO, self._peak_estimate / PEAK_RATIO)
        for limit in (STEADY_SPREAD, USABLE_SPREAD):
            for plan, chance in self._tried:
                if plan.spread <= limit and chance >= least:
                    return plan
        return None

    def _try(self, runs: list[AdaptiveRun]) -> tuple[SplittingPlan, float]:
        """Makes trial runs with these runs' schedules, and returns their plan and mean estimate."""
        selector, schedules = self._selector, tuple(run.schedule for run in runs)

        def trial(number: int) -> list[SweepRecord]:
            steps = []
            for step in selector.sweeper.sweeps_of_run(schedules, 0, PILOT, number):
                steps.append(step.in_brief())
                if selector.is_late:
                    raise PilotExhausted
            return steps

        games = sum(
            stage.chains * stage.length for schedule in schedules for stage in schedule.stages
        )
        if selector.work + TRIALS * games * selector.work / selector.games > selector.budget:
            raise PilotExhausted
        report = partial(progress, "choosing levels: trial runs", selector.work, selector.budget)
        tasks = [partial(trial, next(selector.serials)) for _ in range(TRIALS)]
        trials = on_all_cores(tasks, report)
        before = selector.work
        for steps in trials:
            for step in steps:
                selector.note(step)
        estimates = Runs.of(sum(step.found for step in steps) for steps in trials)
        run_work = (selector.work - before) / TRIALS
        return SplittingPlan(
            schedules, _tail_levels(runs), run_work, estimates.spread
        ), estimates.mean

    def _furthest(self) -> AdaptiveRun:
        """Returns the adaptive run of the most trusted guide that passed any cut."""
        runs = (run for run in self._runs.values() if run.stages)
        return next(runs, None) or AdaptiveRun(Way(self._guides[0]))

    def _attempt(self) -> SplittingPlan:
        """Gives a plan that says what went wrong."""
        run = self._furthest()
        plan = SplittingPlan((run.schedule,), _tail_levels([run]), 0)
        if self._tried:
            return replace(plan, trouble="wild")
        if run.is_stuck:
            return replace(plan, trouble="stuck", farthest=run.stages[-1].cut)
        is_flat = len(self._runs) == len(self._guides) and not run.stages
        return replace(plan, trouble="flat" if is_flat else "cut short")


def _tail_levels(runs: list[AdaptiveRun]) -> tuple[float, ...]:
    levels = sorted(set().union(*(run.levels for run in runs)))
    return tuple(levels[:: len(levels) // MOST_TAIL_LEVELS + 1])
