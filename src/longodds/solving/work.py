"""Solving as work for the run loop: the share of deals that can be won."""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

from longodds.lowering import Unsupported, lower
from longodds.lowering.answers import answers_yes_or_no
from longodds.results.intervals import chance_estimate, mean_estimate
from longodds.results.result import TRUE_WINS, Result
from longodds.rules.game import Setup
from longodds.rules.referee import Referee
from longodds.simulation.dealers import setup_identity
from longodds.simulation.tally import Tally
from longodds.solving.solver import Limits, Solver


@dataclass(frozen=True)
class Solving:
    setup: Setup
    limits: Limits
    minimize: bool = False
    size: int | None = None  # of a typed deck that is shorter than the pack

    @property
    def lowest(self) -> bool:
        return self.minimize or self.setup.game.low_is_better

    @cached_property
    def wins(self) -> frozenset[int] | None:
        game = self.setup.game
        if game.wins is not None or game.solver:
            return TRUE_WINS if game.wins is None else game.wins
        try:
            yes_or_no = answers_yes_or_no(lower(self.setup))
        except Unsupported:
            yes_or_no = None
        if yes_or_no is None:
            referee = Referee(self.setup, self.limits.steps)
            answers = [referee.play_deal(0, deal, "random") for deal in range(8)]
            yes_or_no = all(answer is None or isinstance(answer, bool) for answer in answers)
        return TRUE_WINS if yes_or_no else None

    def dealer(self) -> Solver:
        setup = self.setup
        if setup.game.solver:
            solver: Solver = setup.game.solver(setup, self.limits)
            return solver
        from longodds.solving.rules import rule_solver

        sign = -1 if self.lowest else 1
        return rule_solver(setup, self.wins, sign, self.limits, self.size or setup.pack.size)

    def identity(self) -> dict[str, Any]:
        wins = None if self.wins is None else sorted(self.wins)
        keys = {
            "command": "solve",
            "limits": asdict(self.limits),
            "wins": wins,
            "minimize": self.lowest,
        }
        return setup_identity(self.setup) | keys

    def result(self, seed: int, tally: Tally, stopped: str) -> Result:
        setup, anytime = self.setup, stopped != "games"
        found: dict[str, Any] = {}
        if self.wins is not None:
            # The scores are now 1 for winnable and 0 for not, whatever the game itself counts.
            setup = replace(setup, game=replace(setup.game, score="score", score_names={}))
            found["probability"] = chance_estimate(
                tally.counts[1], tally.games, tally.unfinished, anytime
            )
            found["wins"] = TRUE_WINS
        elif tally.counts:
            found["mean"] = mean_estimate(tally.counts, anytime)
            found["_low_is_better"] = self.lowest
        return Result(
            _setup=setup,
            method="solver",
            play="open",
            **tally.fields(),
            seed=seed,
            stopped=stopped,
            _replay_with={"minimize": True} if self.minimize else {},
            **found,
        )
