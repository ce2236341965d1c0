"""Simulates a job and keeps each game's measures together, for groups, a ratio or rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from longodds.compiler.native.batches import MAX_BATCH
from longodds.engines.breakdown import Breakdown
from longodds.engines.means import margins
from longodds.engines.measures import condition_remarks
from longodds.engines.simulate.job import Job
from longodds.model.games import Setup
from longodds.model.outcomes import (
    MAX_GROUPS,
    LeftOut,
    Value,
    in_order,
    plain,
    plain_value,
    too_many_groups,
)
from longodds.results.intervals import around, chance_estimate, mean_estimate
from longodds.results.moments import summable
from longodds.results.quantities import Estimate
from longodds.results.sampled import SampledResult
from longodds.runtime.listed import Column, Listed
from longodds.runtime.tally import Tally
from longodds.runtime.work import PythonRunner

if TYPE_CHECKING:
    from longodds.engines.compiled import CompiledRunner

_PRODUCTS = "products"  # This is the key of the sum of the products of a ratio's two measures.


@dataclass(frozen=True)
class BrokenDown:
    """`BrokenDown` is the work of a job with a breakdown. Its tallies may also list each game."""

    job: Job
    asked: Breakdown
    lists_games: bool = False

    @property
    def setup(self) -> Setup:
        return self.job.setup

    def identity(self) -> dict[str, Any]:
        return self.job.identity() | self.asked.keys

    def runner(self) -> "_Runner":
        return _Runner(self, self.job.runner())

    cpu_runner = runner

    def with_step_factor(self, factor: int) -> "BrokenDown | None":
        job = self.job.with_step_factor(factor)
        return replace(self, job=job) if job else None

    def result(self, seed: int, tally: Tally, stopped: str) -> SampledResult:
        result = self._with_ratio(seed, tally, stopped)
        if self.asked.by is None:
            return result
        counted, groups = tally.games - tally.left_out, {}
        for value in in_order(tally.groups):
            # A group is a condition. An unfinished game may belong to any group.
            own, others = tally.groups[value], counted - tally.unfinished
            part = replace(
                own, games=counted, left_out=others - own.games, unfinished=tally.unfinished
            )
            given = chance_estimate(own.games, counted, tally.unfinished, stopped != "games")
            group = self.asked.group(self._with_ratio(seed, part, stopped), value, given)
            deal = min(own.first().fields()["examples"].values())
            groups[value] = _without_remarks(
                replace(group, replay={"seed": seed, "deal": deal, **result.replay_with}),
                condition_remarks(given),
            )
        return replace(result, by=self.asked.by, groups=groups)

    def _with_ratio(self, seed: int, tally: Tally, stopped: str) -> SampledResult:
        result = self.job.result(seed, tally, stopped)
        if not (self.asked.ratio and tally.measures):
            return result
        anytime = self.job.prior_games * (stopped != "games")
        ratio = _ratio(self.setup, tally, self.asked.ratio, anytime)
        return replace(result, ratio=ratio, ratio_of=self.asked.ratio)


def _without_remarks(result: SampledResult, unwanted: tuple[str, ...]) -> SampledResult:
    def kept(one: Any) -> Any:
        return replace(one, remarks=tuple(line for line in one.remarks if line not in unwanted))

    measures = {name: kept(one) for name, one in (result.measures or {}).items()}
    return replace(result, remarks=kept(result).remarks, measures=measures)


def _ratio(setup: Setup, tally: Tally, names: tuple[str, str], anytime: int) -> Estimate | None:
    """Returns the ratio of two means, or None if the sample's second mean is 0.

    If r is the true ratio, then a - r * b has the mean 0. The interval holds every r for which the
    interval of that mean holds 0, as Fieller's does, and has no ends if that of b holds 0.
    """
    top, bottom = (tally.measures[name].score_moments() for name in names)
    assert top and bottom
    if not bottom.total:
        return None
    ratio, mean = Fraction(top.total, bottom.total), mean_estimate(bottom, anytime)
    squares = top.squares - 2 * ratio * tally.sums[_PRODUCTS] + ratio**2 * bottom.squares
    spread = top.highest - top.lowest + abs(ratio) * (bottom.highest - bottom.lowest)
    gap = around(0, abs(squares), top.games, spread, anytime)
    ours, theirs = margins(setup, tally, names[0], gap), margins(setup, tally, names[1], mean)
    unseen = max(theirs.below, theirs.above)
    least = abs(mean.value) - (mean.high - mean.value) - unseen
    if not least > 0:
        return Estimate(float(ratio), -math.inf, math.inf)
    down, up = ((gap.high + one + abs(ratio) * unseen) / least for one in (ours.below, ours.above))
    down, up = (down, up) if bottom.total > 0 else (up, down)
    return Estimate(float(ratio), float(ratio) - down, float(ratio) + up)


class _Runner:
    """This lists each game's measures, and adds to the tally what the breakdown needs of them."""

    def __init__(self, work: BrokenDown, inner: "PythonRunner | CompiledRunner") -> None:
        self._work, self._inner = work, inner
        self.backend, self.parallel, self.megabytes = inner.backend, inner.parallel, inner.megabytes

    def play(self, seed: int, start: int, stop: int) -> Tally:
        tally = Tally()
        for first in range(start, stop, MAX_BATCH):
            part, listed = self._inner.listed(seed, first, min(first + MAX_BATCH, stop))
            if listed.has_ended:
                self._break_down(part, listed)
            tally += replace(part, listed=[listed] * self._work.lists_games)
        return tally

    def _break_down(self, tally: Tally, listed: Listed) -> None:
        asked, columns = self._work.asked, listed.columns
        asked.check(self._work.setup, {name: one.cells for name, one in columns.items()})
        if asked.ratio:
            tally.sums[_PRODUCTS] = 0
        keys: list[Any] = [None]
        numbers = np.zeros(len(listed), np.int64)
        if asked.by is not None:
            keys, numbers = _numbered(columns[asked.by])
            for name in tally.measures:
                for number, (value,), deal, games in _joint(numbers, listed, columns[name]):
                    group = tally.groups.setdefault(keys[number], Tally())
                    group.games += games * (name == asked.by)
                    group.report(name, value, deal, games)
        if asked.ratio:
            pairs = _joint(numbers, listed, *(columns[name] for name in asked.ratio))
            for number, (top, bottom), _, games in pairs:
                product = summable(plain(top)) * summable(plain(bottom)) * games
                for one in filter(None, (tally, tally.groups.get(keys[number]))):
                    one.sums[_PRODUCTS] = one.sums.get(_PRODUCTS, 0) + product


def _numbered(column: Column) -> tuple[list[Any], NDArray[np.int64]]:
    """Returns the different values of a column, and the place of each game's among them."""
    known: dict[Value | None, int] = {None: 0}
    values = (
        None if isinstance(one, LeftOut | None) else plain_value(one) for one in column.values
    )
    numbers = np.array([known.setdefault(value, len(known)) for value in values])
    if len(known) - 1 > MAX_GROUPS:
        raise too_many_groups()
    return [*known], numbers[column.places]


def _joint(
    numbers: NDArray[np.int64], listed: Listed, *columns: Column
) -> Iterator[tuple[int, list[Any], int, int]]:
    """Yields each number that occurs with some values, and their first deal and games."""
    codes = numbers
    for column in columns:
        codes = codes * len(column.cells) + column.places
    _, firsts, counts = np.unique(codes, return_index=True, return_counts=True)
    for first, games in zip(firsts.tolist(), counts.tolist(), strict=True):
        values = [column.values[column.places[first]] for column in columns]
        if not isinstance(values[0], LeftOut | None):
            yield int(numbers[first]), values, listed.start + first, games
