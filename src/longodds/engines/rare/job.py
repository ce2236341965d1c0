"""Presents splitting as work for the run loop, where each "deal" is one independent run.

Any run is an unbiased estimate, whatever its plan. So the plan is no part of a checkpoint.
"""

import math
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from longodds.compiler.native.workspace import MEGABYTES
from longodds.engines.rare.pilot import PEAK_RATIO, SplittingPlan
from longodds.engines.rare.runs import FEWEST_RUNS, POWERS, Runs
from longodds.engines.rare.sweeper import Sweeper, SweepRecord
from longodds.engines.rare.tails import Scale, TailOfRun, tail_of
from longodds.engines.rare.witness import confirm
from longodds.engines.simulate.job import Job
from longodds.engines.vetting import has_condition
from longodds.model.games import Setup
from longodds.model.outcomes import Score, in_order
from longodds.model.streams import SPLITTING
from longodds.results.intervals import ALPHA, chance_estimate
from longodds.results.quantities import Estimate
from longodds.results.sampled import SampledResult
from longodds.results.splitting import Event, Splitting
from longodds.runtime.tally import Tally


class SplittingRunner:
    """A `SplittingRunner` makes runs. A run's outcome is whether it met the event.

    Everything else that the runs measure goes into the tally's sums.
    """

    backend, parallel = "compiled", True
    megabytes = MEGABYTES + 40  # The largest sweep needs the extra 40.

    def __init__(self, sweeper: Sweeper, plan: SplittingPlan) -> None:
        self._sweeper, self._plan = sweeper, plan

    def play(self, seed: int, start: int, stop: int) -> Tally:
        tally, sums = Tally(), defaultdict[str, Score](int)
        for run in range(start, stop):
            tally.record(self._run(seed, run, sums), run)
        tally.sums = dict(sums)
        return tally

    def _run(self, seed: int, run: int, sums: defaultdict[str, Score]) -> bool:
        plan, tail = self._plan, TailOfRun(self._plan)
        chance = peak_estimate = cut_off = 0.0
        for step in self._sweeper.sweeps_of_run(plan.schedules, seed, SPLITTING, run):
            sums["games"] += step.swept.games
            sums["unfinished"] += step.swept.unfinished
            if step.way.seeks_cut_off:
                if step.stage == plan.schedules[-1].stages[-1]:
                    cut_off = max(cut_off, step.weight * step.swept.passed)
                continue
            chance, peak_estimate = chance + step.found, max(peak_estimate, step.estimate)
            cut_off = max(cut_off, step.weight * step.swept.unfinished)
            tail.add(step)
            if step.cut == -math.inf:
                self._count_fresh_deals(step, sums)
        if not plan.trouble:
            sums["runs"] += 1
            sums["glimpsed"] += Fraction(peak_estimate)  # Checkpoints fix this key.
            for power in POWERS:
                sums[f"chance {power}"] += Fraction(chance) ** power
                if cut_off:
                    sums[f"cut off {power}"] += Fraction(cut_off) ** power
        for key, amount in tail.sums().items():
            sums[key] += amount
        return chance > 0

    def _count_fresh_deals(self, step: SweepRecord, sums: defaultdict[str, Score]) -> None:
        """Counts the fresh deals of a first sweep, one of which starts each of its chains."""
        swept, stage = step.swept, step.stage
        sums["held"] += stage.chains
        sums["dealt"] += swept.games - len(swept.levels) + stage.chains
        if not step.way.reads_gauges:  # Such a way hides no win from the count.
            firsts = swept.levels[:: stage.length]
            sums["independent"] += stage.chains
            sums["won"] += int(np.count_nonzero(firsts == math.inf))
            lowest = int(np.count_nonzero(firsts == -math.inf))
            sums["independent unfinished"] += min(lowest, swept.unfinished)


@dataclass(frozen=True)
class RareJob:
    """A `RareJob` is the work of making runs by one plan, and turns their tally into a result."""

    job: Job
    event: Event
    plan: SplittingPlan
    sweeper: Sweeper | None = None  # This saves a compile. It is not sent to a cluster.
    seeks_every_way: bool = True  # This is false for the runs in an earlier release's checkpoint.

    def __reduce__(self) -> tuple[Any, ...]:
        return RareJob, (self.job, self.event, self.plan)

    @property
    def setup(self) -> Setup:
        return self.job.setup

    @cached_property
    def _sweeper(self) -> Sweeper:
        sweeper = self.sweeper or Sweeper(self.job, self.event)
        sweeper.limit_steps(self.plan.step_limit)
        return sweeper

    def runner(self) -> SplittingRunner:
        return SplittingRunner(self._sweeper, self.plan)

    def identity(self) -> dict[str, Any]:
        event = self.event
        wins = [*map(repr, in_order(event.wins or ()))]
        asked = {"at_least": str(event.at_least), "at_most": str(event.at_most), "wins": wins}
        keys = self.job.identity() | {"command": "rare", "event": asked}
        if self.seeks_every_way:
            keys["revision"] = [keys["revision"], "every way"]
        return keys

    def result(self, seed: int, tally: Tally, stopped: str) -> SampledResult:
        plan, sums = self.plan, defaultdict[str, Score](int, tally.sums)
        runs = Runs(int(sums["runs"]), tuple(sums[f"chance {power}"] for power in POWERS))
        trouble, anytime = plan.trouble or _trouble_with(runs, sums), stopped != "games"
        # This lower bound follows from Markov's inequality.
        least = runs.mean * ALPHA if trouble and runs.totals[0] else None
        if not trouble and plan.untaken:
            trouble, least = "untaken", runs.estimate().low
        independent, won = int(sums["independent"]), int(sums["won"])
        levels = sum(len(one.stages) for one in plan.schedules if not one.way.seeks_cut_off)
        if not trouble and (levels > 1 or not independent):
            chance = runs.estimate()
            cut_off = Runs(runs.count, tuple(sums[f"cut off {power}"] for power in POWERS))
            unsettled = cut_off.estimate().high if cut_off.totals[0] else 0.0
        elif independent:
            chance = chance_estimate(won, independent, anytime=anytime)
            # An earlier release did not count apart the fresh deals that were cut off.
            unfinished = int(sums.get("independent unfinished", sums["unfinished"]))
            wider = chance_estimate(won, independent, unfinished, anytime)
            unsettled = wider.high - chance.high
        else:
            chance, unsettled = Estimate(0.0, 0.0, 1.0), 0.0
        scale, games = Scale(plan, self.event), plan.games + int(sums["games"])
        splitting = Splitting(
            event=self.event,
            guide=scale.name,
            runs=runs.count,
            levels=levels,
            games=games,
            independent=independent,
            tail=tail_of(plan, scale, sums, chance),
            is_downward=scale.is_downward,
            trouble=trouble,
            farthest=None if plan.farthest is None else scale.read(plan.farthest),
            lower_bound=least,
            untaken=plan.untaken,
            unfinished=int(sums["unfinished"]),
            unsettled=unsettled,
        )
        held, dealt = int(sums["held"]), int(sums["dealt"])
        played = self.job if plan.step_limit == self.job.step_limit else self._sweeper.job
        return SampledResult(
            setup=self.setup,
            method="splitting",
            **played.who_plays(),
            wins=self.event.wins,
            low_is_better=self.job.question.aim.low_is_better,
            probability=chance,
            given=chance_estimate(held, dealt, anytime=True) if has_condition(self.setup) else None,
            games=games,
            seed=seed,
            counts={},
            examples={1: tally.examples[1]} if 1 in tally.examples else {},
            stopped=stopped,
            splitting=splitting,
        )

    def with_deal(self, result: SampledResult) -> SampledResult:
        """Returns the result with a deal that meets the event, if one is known.

        The deal comes from repeating the first run that met the event, or else from the pilot.
        """
        tape = None if self.plan.found is None else np.frombuffer(self.plan.found, np.uint8)
        for run in result.examples.values():
            steps = self._sweeper.sweeps_of_run(self.plan.schedules, result.seed, SPLITTING, run)
            tape = next((step.swept.kept[0] for step in steps if step.found), tape)
        if tape is None:
            return replace(result, examples={})
        confirm(self._sweeper.job, self.event, played := self._sweeper.play(tape))
        return replace(
            result, examples={}, cards=list(played.cards), choices=list(played.choices) or None
        )


def widened(result: SampledResult) -> SampledResult:
    """Raises the interval's upper end by the chance of a game that is cut off, which might win.

    This comes after the runs, since a precision cannot be judged on a width that they never shrink.
    """
    chance, splitting = result.probability, result.splitting
    assert splitting and isinstance(chance, Estimate)
    wider = replace(chance, high=min(chance.high + splitting.unsettled, 1.0))
    tail = tuple(
        entry._replace(
            reached=replace(entry.reached, high=min(entry.reached.high + splitting.unsettled, 1.0))
        )
        for entry in splitting.tail
    )
    return replace(result, probability=wider, splitting=replace(splitting, tail=tail))


def _trouble_with(runs: Runs, sums: Mapping[str, Score]) -> str | None:
    """Returns why the runs cannot be trusted, or None if they can."""
    if runs.count < FEWEST_RUNS:
        return "cut short"
    return "wild" if runs.are_wild or sums["glimpsed"] > PEAK_RATIO * runs.totals[0] else None
