"""Scouting: climbing once with cuts that are chosen on the way, to lay out a ladder."""

import math
import time
from dataclasses import dataclass, field
from itertools import count

import numpy as np
from numpy.typing import NDArray

from longodds.compiler.native.splitting.guides import ASTRAY, NOT_REACHED, Guide
from longodds.engines.rare.sweeper import Ladder, Stage, Step, Sweeper, Swept, Tapes, Way, dice_for
from longodds.errors import Refusal
from longodds.model.streams import PILOT
from longodds.reporting import progress

CHAINS, SHORTEST_CHAIN, LONGEST_CHAIN = 128, 48, 1024  # at a scale of 1
PASSING = 0.2  # the share of tapes that a cut should let through
SMALLEST = 1e-290  # chance
MOST_MARKS = 150
_FEW_PASSED, _FEWEST_CHAINS = 30, 8
_LARGEST_SWEEP, _SWEEP_WORK = 1 << 21, 3e8
_LOST_SHARE = 0.05  # of the winners. A side of a fork that has less needs a ladder of its own
_PATHS_COMPARED = 512


class Spent(Exception):
    """The pilot's work or time is used up."""


@dataclass
class Route:
    """One way up, as far as it got. Its `chance` is of passing the last cut."""

    way: Way
    stages: list[Stage] = field(default_factory=list)
    chance: float = 1.0
    work: int = 0
    is_stuck: bool = False
    came_nearer: bool = False  # in some games than in others, to a side that they did not take
    levels: set[float] = field(default_factory=set)  # that it met, while those are few
    paths: set[int] = field(default_factory=set)  # that it met
    winning_paths: list[int] = field(default_factory=list)

    @property
    def arrives(self) -> bool:
        return bool(self.stages) and self.stages[-1].cut == math.inf

    @property
    def at_most(self) -> float:
        """About the most that its way can add. No tape in thousands passed where it is stuck."""
        return self.chance * (1e-4 if self.is_stuck else 1)

    @property
    def ladder(self) -> Ladder:
        """One that is stuck ends with a look for the event all the same."""
        last = self.stages[-1] if self.stages else Stage(CHAINS * SHORTEST_CHAIN, 1, math.inf)
        stages = self.stages if self.arrives else [*self.stages, last._replace(cut=math.inf)]
        return Ladder(self.way, tuple(stages))

    def sides_lost(self, sides: int) -> list[int]:
        """The bits of the sides that few of its winners took. Of those met together, one."""
        paths, lost = sorted(self.paths), dict[object, int]()
        for bit in (1 << place for place in range(sides)):
            share = sum(bool(path & bit) for path in self.winning_paths) / len(self.winning_paths)
            if share < _LOST_SHARE and not bit & self.way.mask:
                lost.setdefault(tuple(path for path in paths if path & bit) or bit, bit)
        return list(lost.values())


class Scout:
    """Its random numbers are its own, and it counts its work against a budget."""

    def __init__(self, sweeper: Sweeper, budget: float, seconds: float | None) -> None:
        self.sweeper, self.budget, self.serials = sweeper, budget, count()
        self._deadline = math.inf if seconds is None else time.monotonic() + seconds
        self.games = self.work = 0
        self.scores = math.inf, -math.inf  # the lowest and highest that it met
        self.found: bytes | None = None  # a tape on which the event happens
        self.taken = 0  # the bits of every side that any game took
        self.glimpsed = 0.0  # the most that any sweep made of the event's chance
        stage, way = Stage(CHAINS, 1, -math.inf), Way(Guide.DRAWS)
        swept = sweeper.sweep(way, self._dice(), None, -math.inf, stage, 1, int(budget / 4))
        if not swept.passed:
            raise Refusal(
                f"the condition held in none of {swept.games:,} games, so there is no deal to "
                "start from. Make it part of the event, or deal so that it holds"
            )
        self.games, self.work, self._events = swept.games, swept.work, swept.events / swept.games
        # Of a deal that counts: with a condition, many may be dealt to get one.
        self._tries, self.deal_work = swept.games / swept.passed, swept.work / swept.passed

    @property
    def is_late(self) -> bool:
        return time.monotonic() > self._deadline

    def note(self, step: Step) -> None:
        swept = step.swept
        self.games, self.work = self.games + swept.games, self.work + swept.work
        self.scores = min(self.scores[0], swept.scores[0]), max(self.scores[1], swept.scores[1])
        self.glimpsed = max(self.glimpsed, step.glimpsed)
        if step.found and not self.found:
            self.found = swept.kept[0].tobytes()

    def scout(self, way: Way, scale: int, allowed: float, floor: float = SMALLEST) -> Route:
        """Climb with `scale` times the usual chains, as many times as long, for this much work."""
        route, chains, events = Route(way), CHAINS * scale, self._events
        starts, cut = None, -math.inf
        while not route.arrives and route.chance > floor and route.work < allowed:
            progress(f"choosing levels: at 1 in {1 / route.chance:.2g}", self.work, self.budget)
            usual = int(min(max(events, SHORTEST_CHAIN), LONGEST_CHAIN)) * scale * chains
            size = usual = min(usual, _LARGEST_SWEEP)
            while True:  # with larger sweeps, until enough tapes get higher
                dice, stage = self._dice(), self._stage(size, chains, starts, math.inf)
                swept = self._sweep(route, dice, starts, cut, stage, 1)
                next_cut, passed = _next_cut(swept.levels)
                most = usual * 16 * scale**2 if passed or scale > 1 or route.stages else usual
                size *= 4
                is_large = size > min(most, _LARGEST_SWEEP) or swept.work * 4 > _SWEEP_WORK
                if passed >= _FEW_PASSED or is_large:
                    break
            _remember(route, swept)
            if not passed:
                route.is_stuck = True
                break
            share, events = passed / len(swept.levels), swept.events / swept.games
            size = int(max(usual * math.sqrt(PASSING / share), 2 * chains / share))
            route.stages.append(self._stage(min(size, _LARGEST_SWEEP), chains, starts, next_cut))
            if not route.arrives:  # the same sweep again, now that it is known what to keep
                stage = stage._replace(cut=next_cut)
                starts = self._sweep(route, dice, starts, cut, stage, chains).kept
            cut, route.chance = next_cut, route.chance * share
        return route

    def _stage(self, size: int, chains: int, starts: Tapes | None, cut: float) -> Stage:
        """The first is of independent deals, unless a condition makes those dear."""
        if starts is None:
            chains = min(max(int(2 * size / self._tries), _FEWEST_CHAINS), size)
        return Stage(chains, max(round(size / chains), 1), cut)

    def _dice(self) -> int:
        return dice_for(0, PILOT, next(self.serials), 0)

    def _sweep(
        self, route: Route, dice: int, starts: Tapes | None, cut: float, stage: Stage, room: int
    ) -> Swept:
        left = int(max(self.budget - self.work, 0))
        swept = self.sweeper.sweep(route.way, dice, starts, cut, stage, room, left)
        self.note(Step(cut, stage, route.chance / (stage.chains * stage.length), swept))
        route.work += swept.work
        self.taken |= int(np.bitwise_or.reduce(swept.paths[: len(swept.levels)]))
        if self.is_late or not len(swept.levels):
            raise Spent
        return swept


def _remember(route: Route, swept: Swept) -> None:
    on_the_way = swept.levels[(swept.levels > ASTRAY) & (swept.levels < math.inf)]
    levels = np.unique(on_the_way)
    if len(levels) > MOST_MARKS:  # as with floats
        levels = np.sort(on_the_way)[:: len(swept.levels) // 4]
    route.levels.update(levels.tolist())
    misses = swept.levels[(swept.levels <= ASTRAY) & (swept.levels > ASTRAY * NOT_REACHED)]
    route.came_nearer |= bool(len(misses)) and bool(misses.min() < misses.max())
    route.paths.update(np.unique(swept.paths[swept.levels > ASTRAY]).tolist()[:_PATHS_COMPARED])
    winners = swept.paths[swept.levels == math.inf]
    route.winning_paths = winners[:: len(winners) // _PATHS_COMPARED + 1].tolist()
    route.paths.update(route.winning_paths)


def _next_cut(levels: NDArray[np.float64]) -> tuple[float, int]:
    """The highest level that enough tapes reach, or failing that the next one up; and how many."""
    values, counts = np.unique(levels, return_counts=True)
    reaching = counts[::-1].cumsum()[::-1]
    enough = int(np.count_nonzero(reaching >= PASSING * len(levels)))
    place = enough - 1 if values[enough - 1] == math.inf else max(enough - 1, 1)
    if place == len(values):
        return math.inf, 0
    return float(values[place]), int(reaching[place])
