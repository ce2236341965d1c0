"""Presents solving as work for the run loop, which finds the share of deals that can be won."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from longodds.engines.means import sampled_mean
from longodds.engines.measures import binning_remarks, condition_estimate
from longodds.engines.question import Question
from longodds.engines.solve.solutions import trust_text
from longodds.engines.solve.solver import Limits, Solver, TunedSolver
from longodds.engines.vetting import winning_scores
from longodds.model.games import Setup
from longodds.model.outcomes import Value, in_order, json_value
from longodds.results.intervals import PRIOR_GAMES, chance_estimate
from longodds.results.result import TRUE_WINS
from longodds.results.sampled import SampledResult
from longodds.runtime.tally import Tally
from longodds.runtime.work import setup_identity


@dataclass(frozen=True)
class SolveJob:
    """A `SolveJob` chooses the solver for a question, and turns its tally into a result."""

    question: Question
    limits: Limits
    size: int | None = None  # This is the size of a typed deck that is shorter than the pack.
    total_megabytes: int | None = None  # The user allows the whole command this much.

    @property
    def setup(self) -> Setup:
        return self.question.setup

    @property
    def aimed(self) -> Question:
        """Returns the question as a solver takes it. A rule that answers yes or no has a win."""
        return replace(self.question, aim=replace(self.question.aim, wins=self.wins))

    @cached_property
    def wins(self) -> frozenset[Value] | None:
        game = self.setup.game
        return (
            TRUE_WINS
            if game.extra(TunedSolver) and game.wins is None
            else winning_scores(self.setup)
        )

    @cached_property
    def _relies_on(self) -> tuple[str, ...]:
        from longodds.engines.solve.hints import trusted_hints

        return () if self.setup.game.extra(TunedSolver) else trusted_hints(self.setup)

    def runner(self) -> Solver:
        setup = self.setup
        if tuned := setup.game.extra(TunedSolver):
            return tuned.make(setup, self.limits)
        from longodds.engines.solve.compiled_solver import rule_solver

        return rule_solver(self.aimed, self.limits, self.size or setup.pack.size)

    def identity(self) -> dict[str, Any]:
        wins = None if self.wins is None else [json_value(win) for win in in_order(self.wins)]
        megabytes = self.total_megabytes or self.limits.megabytes
        keys = {
            "command": "solve",
            "limits": asdict(self.limits)
            | {"megabytes": megabytes, "steps": self.question.max_steps},
            "wins": wins,
            "minimize": self.question.aim.low_is_better,
        }
        return setup_identity(self.setup) | keys

    def result(self, seed: int, tally: Tally, stopped: str) -> SampledResult:
        setup, anytime = self.setup, stopped != "games"
        found: dict[str, Any] = {}
        if self.wins is not None:
            # The scores are now 1 for winnable and 0 for not, whatever the game itself counts.
            wording = replace(setup.game.wording, score_names={})
            setup = replace(setup, game=replace(setup.game, score="score", wording=wording))
            if counted := tally.games - tally.left_out:
                found["probability"] = chance_estimate(
                    tally.counts[1], counted, tally.unfinished, anytime
                )
            found["wins"] = TRUE_WINS
        elif tally.score_moments():
            found["mean"], cautions = sampled_mean(setup, tally, "", anytime * PRIOR_GAMES)
            found["remarks"] = cautions + binning_remarks(tally)
            found["low_is_better"] = self.question.aim.low_is_better
        if self._relies_on and (tally.counts[0] if self.wins is not None else tally.counts):
            subject = "Each best score" if self.wins is None else "Each loss"
            found["remarks"] = (*found.get("remarks", ()), trust_text(self._relies_on, subject))
        return SampledResult(
            setup=setup,
            method="solver",
            play="open",
            given=condition_estimate(self.setup, tally, anytime),
            **tally.fields(),
            seed=seed,
            stopped=stopped,
            replay_with={"minimize": True} if self.question.aim.minimize else {},
            **found,
        )
