"""A simulation: what is played, the fastest way to play it, and what its tally means."""

from dataclasses import dataclass

from longodds.errors import Refusal
from longodds.lowering import Unsupported, lower, may_choose
from longodds.reporting import notice
from longodds.results.intervals import chance_estimate, mean_estimate
from longodds.results.result import TRUE_WINS, Result
from longodds.rules.game import Setup
from longodds.rules.referee import Referee
from longodds.rules.steps import default_step_limit
from longodds.simulation.dealers import Dealer, PythonDealer
from longodds.simulation.tally import Tally

BACKENDS = ("python", "compiled", "vector")


@dataclass(frozen=True)
class Job:
    """All that decides the outcome of each deal, and optionally the back end to insist on."""

    setup: Setup
    player: str = "first"
    max_steps: int | None = None
    backend: str | None = None

    @property
    def step_limit(self) -> int:
        return self.max_steps or default_step_limit(self.setup.pack.size)

    def winning_scores(self, seed: int, tally: Tally) -> frozenset[int] | None:
        """The game's own, or 1 if the rule answers True or False, which only CPython can tell."""
        if self.setup.game.wins is not None or not tally.counts or tally.counts.keys() - {0, 1}:
            return self.setup.game.wins
        referee = Referee(self.setup, self.step_limit)
        answers = (referee.play_deal(seed, deal, self.player) for deal in tally.examples.values())
        return TRUE_WINS if any(isinstance(answer, bool) for answer in answers) else None

    def result(self, seed: int, tally: Tally, stopped: str) -> Result:
        wins, anytime = self.winning_scores(seed, tally), stopped != "games"
        probability = mean = None
        if wins is not None:
            won = sum(tally.counts[score] for score in wins & tally.counts.keys())
            probability = chance_estimate(won, tally.games, tally.unfinished, anytime)
        if wins == TRUE_WINS and not tally.counts.keys() - {0, 1} and not tally.unfinished:
            mean = probability
        elif tally.counts:
            mean = mean_estimate(tally.counts, anytime)
        player = self.player if may_choose(self.setup) else None
        replay_with = {"player": player, "max_steps": self.max_steps}
        return Result(
            _setup=self.setup,
            method="simulation",
            player=player,
            wins=wins,
            probability=probability,
            mean=mean,
            games=tally.games,
            seed=seed,
            counts=dict(sorted(tally.counts.items())),
            examples=dict(sorted(tally.examples.items())),
            unfinished=tally.unfinished,
            stopped=stopped,
            _first_unfinished=tally.first_unfinished,
            _replay_with={name: value for name, value in replay_with.items() if value},
            _low_is_better=self.setup.game.low_is_better,
        )

    def dealer(self) -> Dealer:
        if self.backend == "python":
            return PythonDealer(Referee(self.setup, self.step_limit), self.player)
        from longodds.native.batches import rule_kernel
        from longodds.simulation.compiled import CompiledDealer

        setup, details = self.setup, (self.setup, self.player, self.step_limit)
        # A tuned kernel counts no steps, so it stands in only under the default limit.
        if setup.game.kernel and self.backend != "compiled" and self.max_steps is None:
            if setup.pack.cards and (kernel := setup.game.kernel(setup)):
                return CompiledDealer("vector", kernel, *details)
        if self.backend == "vector":
            raise Refusal(f"{setup.game.name} has no vector kernel for this deck and these options")
        try:
            kernel = rule_kernel(lower(setup), setup, self.step_limit, self.player)
        except Unsupported as reason:
            if self.backend == "compiled":
                raise Refusal(f"cannot compile {reason}") from None
            notice(f"running in CPython, far more slowly. Cannot compile {reason}")
            return PythonDealer(Referee(self.setup, self.step_limit), self.player)
        return CompiledDealer("compiled", kernel, *details)
