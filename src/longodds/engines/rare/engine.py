"""Finds the chance of a rare event: it runs the pilot, makes the runs, and finds a deal to show."""

import math
import time
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import TEXT, Constant
from longodds.compiler.pipeline import analyse
from longodds.engines.measures import name_remarks, wins_of
from longodds.engines.rare.guides import OWN_GUIDE, Guide
from longodds.engines.rare.job import RareJob, widened
from longodds.engines.rare.levels import LevelSelector
from longodds.engines.rare.pilot import Pilot, SplittingPlan
from longodds.engines.rare.sweeper import Sweeper
from longodds.engines.simulate.job import Job
from longodds.errors import BadInput, nearest
from longodds.inputs import FilePath
from longodds.model.outcomes import LeftOut, Value, first_value, measures_of
from longodds.model.source import first_line
from longodds.reference.referee import Referee
from longodds.results.result import TRUE_WINS
from longodds.results.sampled import SampledResult
from longodds.results.splitting import Event, Untaken
from longodds.runtime.checkpoint import is_outdated, read_checkpoint
from longodds.runtime.goals import Goal
from longodds.runtime.run import run
from longodds.stopping import interruptible

AIM = 0.05  # The usual number of runs aims at this half-width, as a share of the chance.
USUAL_RUNS, LEAST_RUNS = 48, 16
# A sample stops once 20 games have counted, or 5,000 have been dealt.
_SAMPLE, _MOST_SAMPLED = 20, 5000


class Effort(NamedTuple):
    """An `Effort` limits the work of the pilot and of the runs.

    Work is counted in cards, rolls and passes of loops. The seconds are a last resort.
    """

    pilot_work: float
    runs_work: float
    seconds: float  # The pilot and the runs each get this long.


FULL, BRIEF = Effort(1e10, 1e10, 90), Effort(1.5e9, 2e9, 15)


@dataclass
class Sample:
    """A `Sample` describes what a few games return when CPython plays them."""

    values: set[Value]  # These are the values of the first measure.
    has_bools: bool = False
    has_guide: bool = False

    @classmethod
    def of(cls, job: Job) -> "Sample":
        referee, sample, counted = Referee(job.setup, job.step_limit), cls(set()), 0
        with referee.seated():
            for deal in range(_MOST_SAMPLED):
                outcome = referee.play_deal(0, deal, job.seat)
                if not isinstance(outcome, LeftOut | None):
                    sample.values.add(first_value(outcome))
                    sample.has_bools |= isinstance(first_value(outcome), bool)
                    sample.has_guide |= OWN_GUIDE in dict(measures_of(outcome))
                counted += not isinstance(outcome, LeftOut)
                if counted == _SAMPLE:
                    break
        return sample


class Splitter:
    """A `Splitter` measures one event by multilevel splitting. None stands for the game's win."""

    def __init__(self, job: Job, event: Event | None, effort: Effort) -> None:
        self._job, self._effort, self._sample = job, effort, Sample.of(job)
        self._event = self._checked(event)
        self._sweeper = Sweeper(job, self._event)

    def _checked(self, event: Event | None) -> Event:
        setup, sample = self._job.setup, self._sample
        names = sorted(value for value in sample.values if isinstance(value, str))
        advice = f"--outcome, as in --outcome {names[0]!r}" if names else "--at-least or --at-most"
        if event and event.wins is None and names and len(names) == len(sample.values):
            raise BadInput(f"{setup.game.name} returns names, not scores; use {advice}")
        if event:
            self._refuse_what_it_never_returns(event)
        wins = wins_of(setup, sample.values, sample.has_bools, is_first=True)
        if event is None and not wins:
            raise BadInput(
                f"{setup.game.name} names no win, so say which event with {advice}", about=["event"]
            )
        return event or Event(wins=wins)

    def _refuse_what_it_never_returns(self, event: Event) -> None:
        game, program = self._job.setup.game.name, analyse(self._job.setup).outcome
        if not isinstance(program, Program) or any(map(event.has, self._sample.values)):
            return
        if program.yes_or_no and not (event.has(0) or event.has(1)):
            raise BadInput(f"{game} answers yes or no, so ask for its win; or return the score")
        if not event.is_named or event.ranges:
            return
        (name,) = map(str, event.wins or ())
        if not any(isinstance(op, ops.Report) and TEXT in op.args[1].type for op in program.ops()):
            raise BadInput(f"{game} returns scores, and so never the name {name!r:.40}")
        constants = (
            arg.value for op in program.ops() for arg in op.args if isinstance(arg, Constant)
        )
        texts = {one for one in constants if isinstance(one, str)}
        if name not in texts and name.casefold() in map(str.casefold, texts):
            raise BadInput(f"{game} never returns {name!r:.40}.{nearest(name, texts)}")

    def plan(self, seconds: float | None = None) -> SplittingPlan:
        """Runs the pilot with each guide that suits the game, in at most half of the seconds."""
        is_yes_no = self._event.wins == TRUE_WINS and self._sample.has_bools
        useful = {
            Guide.OWN: self._sample.has_guide,
            Guide.SCORE: bool(self._event.ranges) and not is_yes_no,
            Guide.MARGIN: bool(self._sweeper.deciding),
        }
        guides = [guide for guide in Guide if useful.get(guide, True)]
        effort, allowed = self._effort, self._effort.seconds if seconds is None else seconds / 2
        return interruptible(
            lambda: Pilot(
                LevelSelector(self._job, self._sweeper, effort.pilot_work, allowed), guides
            ).plan()
        )

    def measure(
        self,
        goal: Goal,
        seed: int | None,
        threads: int | None,
        checkpoint: FilePath | None = None,
        cluster: Any = None,
    ) -> SampledResult:
        """Plans and makes the runs, and returns their result.

        If they give only a lower bound, the time that is left goes to independent deals.
        """
        end = time.monotonic() + (goal.seconds or math.inf)
        plan = self.plan(goal.seconds)

        def rest_of(goal: Goal) -> Goal:
            return replace(goal, seconds=goal.seconds and max(end - time.monotonic(), 0.1))

        # With a way left out the runs give only a lower bound, which no precision applies to.
        few_runs = Goal(LEAST_RUNS, goal.seconds, is_default=True)
        first_goal = few_runs if plan.untaken and not plan.trouble else goal
        result = self.runs(plan, rest_of(first_goal), seed, threads, checkpoint, cluster)
        first = result.splitting
        trouble = first.trouble if first and not plan.trouble else None
        is_over = result.stopped == "interrupt" or result.is_outdated
        if not first or trouble not in ("wild", "untaken") or is_over:
            return result
        plain = replace(plan, games=first.games).given_up(trouble)
        again = self.runs(
            plain, rest_of(Goal(seconds=goal.seconds)), result.seed, threads, None, cluster
        )
        assert again.splitting
        splitting = replace(again.splitting, runs=first.runs, lower_bound=first.lower_bound)
        return replace(again, splitting=splitting, resumed_games=result.resumed_games)

    def runs(
        self,
        plan: SplittingPlan,
        goal: Goal,
        seed: int | None,
        threads: int | None,
        checkpoint: FilePath | None = None,
        cluster: Any = None,
    ) -> SampledResult:
        """Makes the runs of a plan, and returns their result with a deal that meets the event."""
        work = self._work(plan, checkpoint)
        affordable = max(int(self._effort.runs_work / plan.run_work), LEAST_RUNS)
        if goal == Goal():  # The number of runs is fixed now, so that stopping adds no bias.
            wanted = affordable // 3 if plan.trouble else (2 * plan.spread / AIM) ** 2
            count = min(max(math.ceil(wanted), USUAL_RUNS), affordable)
            goal = Goal(count, self._effort.seconds, is_default=True)
        goal = replace(goal, first_check=min(USUAL_RUNS, affordable), counting="runs made")
        goal = replace(goal, first_game_seconds=self._effort.seconds)
        stored = read_checkpoint(checkpoint)
        result = run(work, goal, seed, threads, None, checkpoint, cluster)
        if stored and result.resumed_games:  # Until here it counts runs.
            result = replace(result, resumed_games=int(stored["sums"]["games"]))
        if result.is_outdated:  # Its runs had another plan, so none can be repeated to get a deal.
            result = replace(result, examples={})
        return replace(
            interruptible(partial(work.with_deal, widened(result))),
            remarks=name_remarks(self._sample.values, self._event.wins),
        )

    def _work(self, plan: SplittingPlan, checkpoint: FilePath | None) -> RareJob:
        """Returns the work for the run loop, fitted to any checkpoint from an earlier release.

        Such a checkpoint's runs stand only if the plan shows that they left no way out. Otherwise
        the checkpoint is closed, and its runs give no more than a lower bound.
        """
        work, game = RareJob(self._job, self._event, plan, self._sweeper), self._job.setup.game
        if not is_outdated(checkpoint, game, work.identity()):
            return work
        is_plain = len(plan.schedules) == 1 and plan.step_limit == self._job.step_limit
        if is_plain and not (plan.untaken or plan.trouble):
            return replace(work, seeks_every_way=False)
        untaken = plan.untaken or (Untaken(str(first_line(game.rule)), False),)
        return replace(work, plan=replace(plan, untaken=untaken, trouble=None))
