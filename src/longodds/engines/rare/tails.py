"""Estimates the chance of each level on the way to the event, and puts it in the game's terms."""

import math
from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from longodds.engines.rare.guides import Guide
from longodds.engines.rare.pilot import SplittingPlan
from longodds.engines.rare.runs import FEWEST_RUNS, Runs
from longodds.engines.rare.sweeper import SweepRecord
from longodds.model.outcomes import Score, plain, read_value
from longodds.results.intervals import chance_estimate
from longodds.results.quantities import Estimate
from longodds.results.splitting import Event, TailLevel

_KINDS = ("reached", "exactly")


class TailOfRun:
    """A `TailOfRun` collects one run's estimates for the levels of the tail.

    Each level is measured by the sweep whose cut is the highest that is not above it.
    """

    def __init__(self, plan: SplittingPlan) -> None:
        self._guide, self._levels = plan.guide, np.array(plan.tail_levels)
        self._chances = np.zeros((len(_KINDS), len(plan.tail_levels)))

    def add(self, step: SweepRecord) -> None:
        first, last = self._levels.searchsorted([step.cut, step.stage.cut])
        for place in range(first, last):
            levels, level = step.swept.levels, self._levels[place]
            counts = np.count_nonzero(levels >= level), np.count_nonzero(levels == level)
            self._chances[:, place] += step.weight * np.array(counts)

    def sums(self) -> dict[str, Score]:
        """Returns what this run adds to the tally's sums."""
        sums: dict[str, Score] = {}
        for level, chances in zip(self._levels.tolist(), self._chances.T.tolist(), strict=True):
            name = _name(self._guide, level)
            sums[f"{name} runs"] = 1
            for kind, chance in zip(_KINDS, map(Fraction, chances), strict=True):
                sums[f"{name} {kind} 1"], sums[f"{name} {kind} 2"] = chance, chance**2
        return sums


def _name(guide: Guide, level: float) -> str:
    return f"{guide.name.lower()} {level}"


class Scale:
    """A `Scale` turns the kernel's levels back into the scores or margins that a user sees.

    The kernel's level for a score is its distance from the event, made negative.
    """

    def __init__(self, plan: SplittingPlan, event: Event) -> None:
        self.name, self.edge = plan.guide.name.lower(), None
        self.is_downward = plan.guide in (Guide.SCORE, Guide.MARGIN)
        if plan.guide is Guide.SCORE:
            (lowest, highest), ranges = plan.scores, event.ranges
            if highest <= ranges[0][1] and ranges[0][0] > -math.inf:
                self.edge, self.is_downward = ranges[0][0], False
            elif lowest >= ranges[-1][0]:
                self.edge = ranges[-1][1]
            else:  # There are scores on both sides of the event.
                self.name = "distance"

    def read(self, level: float) -> Score:
        value = (self.edge or 0) + (-level if self.is_downward else level)
        score = read_value(round(value, 9))
        assert not isinstance(score, str)
        return plain(score)


def tail_of(
    plan: SplittingPlan, scale: Scale, sums: Mapping[str, Score], event: Estimate
) -> tuple[TailLevel, ...]:
    """Returns the chance of each level on which the runs agree, and then that of the event."""

    def estimate(name: str, kind: str) -> Estimate | None:
        runs = Runs(int(sums[f"{name} runs"]), (sums[f"{name} {kind} 1"], sums[f"{name} {kind} 2"]))
        if runs.count < FEWEST_RUNS or runs.are_wild:
            return None
        if runs.mean == 1:
            deals = max(int(sums["held"]), 1)
            return chance_estimate(deals, deals)
        return runs.estimate()

    found = []
    for level in plan.tail_levels:
        name = _name(plan.guide, level)
        if reached := estimate(name, "reached"):
            found.append(TailLevel(scale.read(level), reached, estimate(name, "exactly")))
    if event.value:
        found.append(TailLevel(None if scale.edge is None else scale.read(0), event, None))
    return tuple(found)
