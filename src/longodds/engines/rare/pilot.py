"""The pilot: choosing a guide, its ladders and the size of a run, before any run that counts.

It is the same for every seed, and it counts work and not time. So a game has one plan on every
machine, and nothing that the pilot saw can bias the runs.
"""

import math
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial

from longodds.compiler.native.splitting.guides import Guide
from longodds.compiler.passes.deciding import Side
from longodds.engines.rare.runs import Runs
from longodds.engines.rare.scouting import MOST_MARKS, Route, Scout, Spent
from longodds.engines.rare.sweeper import Ladder, Stage, Step, Way
from longodds.model.streams import PILOT
from longodds.reporting import progress
from longodds.results.splitting import Untaken
from longodds.runtime.all_cores import on_all_cores

SCALES = (1, 2, 4, 8, 16)
TRIALS, STEADY_SPREAD, USABLE_SPREAD = 12, 0.6, 1.3
MOST_FORKS, MOST_TRIED = 3, 16  # that narrow one way, and the sides that are tried on each
SMALL_WAY = 1e-3  # of the chance by the main one
_SIDE_SCALE = 2  # the largest
OUTBID = 10  # a guide that finds this many times the chance has seen a way that the other missed
GLIMPSE = 1000  # and so has a sweep that makes this many times as much of it
_PLAIN_WORK = 1e7  # of a run of independent deals


@dataclass(frozen=True)
class Plan:
    """The ladders' ways share out the games. With a `trouble`, a run is only independent deals."""

    ladders: tuple[Ladder, ...]
    marks: tuple[float, ...]  # the levels whose chances make the tail
    run_work: float
    spread: float = 0  # of a run, in means
    trouble: str | None = None
    farthest: float | None = None  # the level that was never passed
    deal_work: float = 0
    scores: tuple[float, float] = (0, 0)  # the lowest and highest that the pilot met
    games: int = 0  # that the pilot played
    found: bytes | None = None  # a tape on which the event happens
    untaken: tuple[Untaken, ...] = ()

    @property
    def guide(self) -> Guide:
        return self.ladders[0].way.guide

    def given_up(self, trouble: str) -> "Plan":
        deals = max(int(_PLAIN_WORK / self.deal_work), 1)
        ladder = Ladder(Way(self.guide), (Stage(deals, 1, math.inf),))
        return replace(self, ladders=(ladder,), run_work=deals * self.deal_work, trouble=trouble)


class Pilot:
    def __init__(self, scout: Scout, guides: list[Guide]) -> None:
        self._scout, self._guides = scout, guides
        self._routes: dict[Guide, Route] = {}  # the most telling, for each guide
        self._tried: list[tuple[Plan, float]] = []  # in the latest round, with their chances
        self._most_work = 2 * scout.budget  # the sides must not starve the main way
        self._sides: dict[tuple[Way, int], Route] = {}  # that failed at a scale
        self._missed = 0  # the bits of sides that may matter, and did not lead to the event

    def plan(self) -> Plan:
        """Each round has four times the effort of the last."""
        scout = self._scout
        with suppress(Spent):
            for scale in SCALES:
                before = self._heights()
                self._round(scale)
                if (best := self._trusted()) and best.spread <= STEADY_SPREAD:
                    break
                if not self._tried and self._heights() == before:
                    break
        plan = self._trusted() or self._attempt()
        plan = replace(plan, deal_work=scout.deal_work, scores=scout.scores)
        plan = replace(plan, games=scout.games, found=scout.found)
        untaken = (Untaken(str(side.test.at), side.wins) for side in self._untaken(self._missed))
        plan = replace(plan, untaken=tuple(dict.fromkeys(untaken)))
        return plan.given_up(plan.trouble) if plan.trouble else plan

    def _heights(self) -> list[float | None]:
        return [one.stages[-1].cut if one.stages else None for one in self._routes.values()]

    def _round(self, scale: int) -> None:
        scout, tried = self._scout, list[tuple[Plan, float]]()
        allowed = (scout.budget - scout.work) / 6
        for guide in self._guides:
            route = scout.scout(Way(guide), scale, allowed)
            if route.arrives or route.is_stuck or guide not in self._routes:
                self._routes[guide] = route
            steady = [chance for plan, chance in tried if plan.spread <= STEADY_SPREAD]
            if route.arrives and not (steady and route.chance < 3 * steady[0]):
                allowed = min(allowed, 3 * route.work)
                tried.append(self._try(self._parted(route, scale)))
                self._tried = tried

    def _trusted(self) -> Plan | None:
        """The first guide whose trial runs agree, unless a far higher chance has been seen."""
        most = max((chance for _, chance in self._tried), default=0)
        least = max(most / OUTBID, self._scout.glimpsed / GLIMPSE)
        for limit in (STEADY_SPREAD, USABLE_SPREAD):
            for plan, chance in self._tried:
                if plan.spread <= limit and chance >= least:
                    return plan
        return None

    def _parted(self, route: Route, scale: int) -> list[Route]:
        """A way to the event that starts out steeper than another dies out on the climb, though
        it may be the likelier at the top. So each side of a fork that was lost is climbed alone."""
        if not route.arrives or route.way.mask.bit_count() == MOST_FORKS:
            return [route]
        sides, floor = self._scout.sweeper.sides, route.chance * SMALL_WAY
        for bit in route.sides_lost(len(sides))[:MOST_TRIED]:
            side = self._climbed(route.way.narrowed(bit, True), scale, 4 * route.work, floor)
            if side.arrives and side.chance > floor:
                rest = self._scout.scout(route.way.narrowed(bit, False), scale, 4 * route.work)
                return self._parted(rest, scale) + self._parted(side, scale)
            fork = sides[bit.bit_length() - 1]
            if _may_be_taken(fork, side) and side.at_most > 10 * floor:
                self._missed |= bit
        return [route]

    def _climbed(self, way: Way, scale: int, allowed: float, floor: float) -> Route:
        """A side that is sure to win is worth a second, larger try."""
        scout, before, scale = self._scout, self._scout.work, min(scale, _SIDE_SCALE)
        if (way, scale) in self._sides:
            return self._sides[way, scale]
        route = scout.scout(way, scale, allowed, floor)
        is_sure = any(side.wins for side in self._untaken(way.wanted))
        if is_sure and route.at_most > floor:
            route = scout.scout(way, 2 * scale, (scout.budget - scout.work) / 10, floor)
        scout.budget = min(scout.budget + scout.work - before, self._most_work)
        if not route.arrives:
            self._sides[way, scale] = route
        return route

    def _untaken(self, bits: int) -> list[Side]:
        """Of these sides, those that no game took."""
        sides = list(enumerate(self._scout.sweeper.sides))
        taken = {one.leads_to for at, one in sides if one.wins and self._scout.taken >> at & 1}
        return [
            one
            for at, one in sides
            if (bits & ~self._scout.taken) >> at & 1 and one.leads_to not in taken
        ]

    def _try(self, routes: list[Route]) -> tuple[Plan, float]:
        scout, ladders = self._scout, tuple(route.ladder for route in routes)

        def trial(number: int) -> list[Step]:
            steps = []
            for step in scout.sweeper.climb(ladders, 0, PILOT, number):
                steps.append(step.in_brief())
                if scout.is_late:
                    raise Spent
            return steps

        games = sum(stage.chains * stage.length for ladder in ladders for stage in ladder.stages)
        if scout.work + TRIALS * games * scout.work / scout.games > scout.budget:
            raise Spent
        look = partial(progress, "choosing levels: trial runs", scout.work, scout.budget)
        trials = on_all_cores([partial(trial, next(scout.serials)) for _ in range(TRIALS)], look)
        before = scout.work
        for steps in trials:
            for step in steps:
                scout.note(step)
        runs = Runs.of(sum(step.found for step in steps) for steps in trials)
        return Plan(ladders, _marks(routes), (scout.work - before) / TRIALS, runs.spread), runs.mean

    def _attempt(self) -> Plan:
        """What went wrong, by the most trusted guide that got anywhere."""
        routes = list(self._routes.values())
        route = next((one for one in routes if one.stages), None) or Route(Way(self._guides[0]))
        plan = Plan((route.ladder,), _marks([route]), 0)
        if self._tried:
            return replace(plan, trouble="wild")
        if route.is_stuck:
            return replace(plan, trouble="stuck", farthest=route.stages[-1].cut)
        is_flat = len(routes) == len(self._guides) and not route.stages
        return replace(plan, trouble="flat" if is_flat else "cut short")


def _may_be_taken(fork: Side, attempt: Route) -> bool:
    """A guard against an empty stock that every game misses alike is only a guard."""
    if fork.wins:
        return attempt.came_nearer or not fork.is_of_the_stock
    return bool(fork.comparison and attempt.came_nearer and not fork.test.role)


def _marks(routes: list[Route]) -> tuple[float, ...]:
    levels = sorted(set().union(*(route.levels for route in routes)))
    return tuple(levels[:: len(levels) // MOST_MARKS + 1])
