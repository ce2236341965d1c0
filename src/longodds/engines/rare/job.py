"""Splitting as work for the chunk loop. Each "deal" is one whole run, independent of the others.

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
from longodds.engines.rare.pilot import GLIMPSE, Plan
from longodds.engines.rare.runs import FEWEST_RUNS, POWERS, Runs
from longodds.engines.rare.sweeper import Step, Sweeper
from longodds.engines.rare.tails import Scale, TailOfRun, rungs
from longodds.engines.rare.witness import witness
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


class RunDealer:
    """A run's outcome is whether it met the event. All else goes in the tally's sums."""

    backend, parallel = "compiled", True
    megabytes = MEGABYTES + 40  # for the largest sweep

    def __init__(self, sweeper: Sweeper, plan: Plan) -> None:
        self._sweeper, self._plan = sweeper, plan

    def play(self, seed: int, start: int, stop: int) -> Tally:
        tally, sums = Tally(), defaultdict[str, Score](int)
        for run in range(start, stop):
            tally.record(self._run(seed, run, sums), run)
        tally.sums = dict(sums)
        return tally

    def _run(self, seed: int, run: int, sums: defaultdict[str, Score]) -> bool:
        plan, tail, chance, glimpsed = self._plan, TailOfRun(self._plan), 0.0, 0.0
        for step in self._sweeper.climb(plan.ladders, seed, SPLITTING, run):
            chance, glimpsed = chance + step.found, max(glimpsed, step.glimpsed)
            tail.add(step)
            sums["games"] += step.swept.games
            sums["unfinished"] += step.swept.unfinished
            if step.cut == -math.inf:
                self._count_fresh_deals(step, sums)
        if not plan.trouble:
            sums["runs"] += 1
            sums["glimpsed"] += Fraction(glimpsed)
            for power in POWERS:
                sums[f"chance {power}"] += Fraction(chance) ** power
        for key, amount in tail.sums().items():
            sums[key] += amount
        return chance > 0

    def _count_fresh_deals(self, step: Step, sums: defaultdict[str, Score]) -> None:
        """Each chain of a first sweep starts from one."""
        swept, stage = step.swept, step.stage
        sums["held"] += stage.chains
        sums["dealt"] += swept.games - len(swept.levels) + stage.chains
        if len(self._plan.ladders) == 1:  # so it hides no win from the count
            sums["independent"] += stage.chains
            sums["won"] += int(np.count_nonzero(swept.levels[:: stage.length] == math.inf))


@dataclass(frozen=True)
class RareJob:
    job: Job
    event: Event
    plan: Plan
    sweeper: Sweeper | None = None  # if one is at hand. It is not sent to a cluster

    def __reduce__(self) -> tuple[Any, ...]:
        return RareJob, (self.job, self.event, self.plan)

    @property
    def setup(self) -> Setup:
        return self.job.setup

    @cached_property
    def _sweeper(self) -> Sweeper:
        return self.sweeper or Sweeper(self.job, self.event)

    def dealer(self) -> RunDealer:
        return RunDealer(self._sweeper, self.plan)

    def identity(self) -> dict[str, Any]:
        event = self.event
        wins = [*map(repr, in_order(event.wins or ()))]
        asked = {"at_least": str(event.at_least), "at_most": str(event.at_most), "wins": wins}
        return self.job.identity() | {"command": "rare", "event": asked}

    def result(self, seed: int, tally: Tally, stopped: str) -> SampledResult:
        plan, sums = self.plan, defaultdict[str, Score](int, tally.sums)
        runs = Runs(int(sums["runs"]), tuple(sums[f"chance {power}"] for power in POWERS))
        trouble, anytime = plan.trouble or _trouble_with(runs, sums), stopped != "games"
        least = runs.mean * ALPHA if trouble and runs.totals[0] else None  # by Markov
        if not trouble and any(side.wins for side in plan.untaken):
            trouble, least = "untaken", runs.estimate().low
        independent, levels = int(sums["independent"]), sum(len(one.stages) for one in plan.ladders)
        if not trouble and (levels > 1 or not independent):
            chance = runs.estimate()
        elif independent:
            chance = chance_estimate(int(sums["won"]), independent, anytime=anytime)
        else:
            chance = Estimate(0.0, 0.0, 1.0)
        scale, games = Scale(plan, self.event), plan.games + int(sums["games"])
        splitting = Splitting(
            event=self.event,
            guide=scale.name,
            runs=runs.count,
            levels=levels,
            games=games,
            independent=independent,
            tail=rungs(plan, scale, sums, chance),
            is_downward=scale.is_downward,
            trouble=trouble,
            farthest=None if plan.farthest is None else scale.read(plan.farthest),
            lower_bound=least,
            untaken=plan.untaken,
            unfinished=int(sums["unfinished"]),
        )
        held, dealt = int(sums["held"]), int(sums["dealt"])
        return SampledResult(
            setup=self.setup,
            method="splitting",
            **self.job.who_plays(),
            wins=self.event.wins,
            low_is_better=self.job.minimize or self.setup.game.low_is_better,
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
        """From the first run that met the event, which is made again, or else from the pilot."""
        tape = None if self.plan.found is None else np.frombuffer(self.plan.found, np.uint8)
        for run in result.examples.values():
            steps = self._sweeper.climb(self.plan.ladders, result.seed, SPLITTING, run)
            tape = next((step.swept.kept[0] for step in steps if step.found), tape)
        if tape is None:
            return replace(result, examples={})
        played = witness(self.job, self.event, self._sweeper.read(tape))
        return replace(
            result, examples={}, cards=list(played.cards), choices=list(played.choices) or None
        )


def _trouble_with(runs: Runs, sums: Mapping[str, Score]) -> str | None:
    if runs.count < FEWEST_RUNS:
        return "cut short"
    return "wild" if runs.are_wild or sums["glimpsed"] > GLIMPSE * runs.totals[0] else None
