"""Defines a simulation's `Job`, which picks the fastest way to play and reads the tally."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from longodds.compiler.gpu.launches import GpuKernel
from longodds.compiler.ir.program import Program, Unsupported
from longodds.compiler.native.batches import BatchKernel, rule_kernel
from longodds.compiler.native.players import CompiledPlayer
from longodds.compiler.pipeline import analyse, lower, may_choose
from longodds.engines.exact.budget import Budget
from longodds.engines.exact.engine import count
from longodds.engines.learning.table import SHOWS_OFFERS, LearnedTable, showing_program
from longodds.engines.means import sampled_mean, sampled_variance, variance_of_chance
from longodds.engines.measures import (
    binning_remarks,
    condition_estimate,
    condition_remarks,
    headed_by_first,
    name_remarks,
    wins_of,
)
from longodds.engines.question import Question
from longodds.engines.vetting import why_unrepeatable
from longodds.errors import Refusal
from longodds.model.games import FromAnywhere, Setup
from longodds.model.outcomes import scores_among
from longodds.model.players import SEATS, PlayerKind, PolicyPlayer, Seat
from longodds.reference.fingerprint import function_fingerprint
from longodds.reference.referee import Referee
from longodds.reporting import notice, notices_are_heard
from longodds.results.intervals import PRIOR_GAMES, PRIOR_SLOW_GAMES, chance_estimate
from longodds.results.numbers import percent
from longodds.results.ranking import Ranking
from longodds.results.result import TRUE_WINS, Result
from longodds.results.sampled import SampledResult
from longodds.results.strategy import Strategy
from longodds.runtime.step_limit import higher_factor
from longodds.runtime.tally import FALLBACKS, MAX_SCORES, PICKS, Tally
from longodds.runtime.work import PythonRunner, setup_identity

if TYPE_CHECKING:
    from longodds.engines.compiled import CompiledRunner

BACKENDS = ("python", "compiled", "vector")
# A revision goes up whenever a player comes to play differently, which closes its checkpoints.
_REVISION, _TRIALS_REVISION = 1, 2
_FEW_MISSED = 0.002  # A learned table may lack this share of the choices without a remark.
_PILOT_DEALS = 20_000  # This many deals are searched for games that reach the step limit.


@dataclass(frozen=True)
class VectorKernel:
    """A `VectorKernel` is the extra of a game that has tuned code for many games at once.

    `write` returns None for a setup that the code cannot play.
    """

    write: Callable[[Setup], BatchKernel | None]


@dataclass(frozen=True)
class TunedForGpu:
    """`TunedForGpu` is the extra of a game that has tuned code for a GPU.

    `write` returns None for a setup that the code cannot play.
    """

    write: Callable[[Setup], GpuKernel | None]


@dataclass(frozen=True)
class TunedLookahead(FromAnywhere):
    """A `TunedLookahead` is the extra of a game that has a strong player of its own.

    `seat` takes the effort, and returns None for a setup that this player cannot play. `odds` plays
    at `brief_effort` by default.
    """

    seat: Callable[[Setup, int], Seat | None]
    brief_effort: int


@dataclass(frozen=True)
class Overview:
    """An `Overview` is the extra of a game for which `odds` gives several figures at once.

    `answer` takes the setup, and the user's games, seed, threads and effort. Its last argument
    multiplies the work that it does by default.
    """

    answer: Callable[[Setup, int | None, int | None, int | None, int | None, float], Result]


@dataclass(frozen=True)
class Job:
    """A `Job` is a question that is ready to be simulated.

    Attributes:
        question: What is played, and by whom.
        backend: The back end to insist on. By default, the fastest that can play the game is used.
        strategy: Counted best play. If there is one, it makes every choice.
        step_factor: The multiple of the default step limit that applies, if the user set none.
        table: A learned table. It makes every choice of the learned player, and guides lookahead.
    """

    question: Question
    backend: str | None = None
    strategy: Strategy | None = None
    step_factor: int = 1
    table: LearnedTable | None = None

    @property
    def setup(self) -> Setup:
        """Returns the game that is played, with its deck, options and position."""
        return self.question.setup

    @property
    def plays_by_trials(self) -> bool:
        """Returns whether each pick takes trial games, which makes every game slow."""
        return self.question.player is PlayerKind.LOOKAHEAD and not self.strategy

    def about(self, setup: Setup) -> "Job":
        """Returns the same job on another position of the same game."""
        return replace(self, question=self.question.about(setup))

    @cached_property
    def seat(self) -> Seat:
        """Returns the function that makes the player of each game that runs in CPython."""
        if self.strategy:
            return self.strategy.seat
        if policy := self.setup.game.policy:
            return lambda deck, seed, deal: PolicyPlayer(policy.function, deck)
        if self.question.player is PlayerKind.LOOKAHEAD:
            return self._lookahead_seat()
        if self.table:
            return self.table.seat(self.setup)
        return SEATS[self._simple_player]

    def _lookahead_seat(self) -> Seat:
        from longodds.engines.lookahead.player import Lookahead

        question, compiles = (
            replace(self.question, max_steps=self.step_limit),
            self.backend != "python",
        )
        return self._searching_seat or Lookahead(question, compiles, self.table).seat

    @cached_property
    def _searching_seat(self) -> Seat | None:
        """Returns a lookahead that searches in place of playing trials, if the game has one."""
        from longodds.engines.lookahead.open_deal import searching_seat

        question = replace(self.question, max_steps=self.step_limit)
        tuned = self.setup.game.extra(TunedLookahead)
        return (tuned and tuned.seat(self.setup, question.effort)) or searching_seat(question)

    @property
    def _simple_player(self) -> PlayerKind:
        return PlayerKind.RANDOM if self.question.player is PlayerKind.RANDOM else PlayerKind.FIRST

    @property
    def step_limit(self) -> int:
        """Returns the number of steps after which a game counts as unfinished."""
        return self.question.max_steps or self.question.step_limit * self.step_factor

    def with_step_factor(self, factor: int) -> "Job | None":
        """Returns the job at this multiple of the default limit, or None if the user set one."""
        return None if self.question.max_steps else replace(self, step_factor=factor)

    @cached_property
    def raised_step_limit(self) -> int:
        """Returns the user's step limit, or else one within which the long games of a pilot finish.

        It is for engines that must fix their limit before they start, and is the same for every
        seed.
        """
        return self.step_limit_for(0, range(_PILOT_DEALS))

    def step_limit_for(self, seed: int, deals: range) -> int:
        """Returns the step limit, raised for as long as these deals' long games keep finishing."""
        factor = self.step_factor
        while higher := higher_factor(self, factor, seed, deals):
            factor = higher
        return replace(self, step_factor=factor).step_limit

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles the job without its strategy, which is too big to send.

        A worker counts it again.
        """
        has_strategy = self.strategy is not None
        return _rebuilt, (self.question, self.backend, has_strategy, self.step_factor, self.table)

    def identity(self) -> dict[str, Any]:
        """Returns all that a deal's outcome depends on, as the keys of a checkpoint."""
        player, aim = self.question.player, self.question.aim
        keys: dict[str, object] = {
            "command": "simulate",
            "player": player.value + " (lowest)" * (player is PlayerKind.BEST and aim.minimize),
            "revision": _TRIALS_REVISION
            if self.plays_by_trials and not self._searching_seat
            else _REVISION,
            "max_steps": self.question.step_limit,
        }
        if player.seeks_aim:
            keys["minimize"] = aim.low_is_better
        if player.takes_effort:
            keys |= {"effort": self.question.effort, "counted": self.strategy is not None}
            keys["wins"] = sorted(map(repr, aim.wins or ()))
        if self.table and self.plays_by_trials:
            keys["guided"] = self.table.effort
        if policy := self.setup.game.policy:
            keys["player"] = f"the policy {function_fingerprint(policy.function)}"
        return setup_identity(self.setup) | keys

    def result(self, seed: int, tally: Tally, stopped: str) -> SampledResult:
        """Returns the result that this tally gives. `stopped` says what ended the run."""
        return headed_by_first(
            {
                name: self._measured(seed, tally, stopped, name, is_first=not place)
                for place, name in enumerate(tally.measures or [""])
            }
        )

    def _measured(
        self, seed: int, whole: Tally, stopped: str, name: str, is_first: bool
    ) -> SampledResult:
        """Returns the result for the measure with this name."""
        tally = whole.measure(name) if name else whole
        fields, anytime = tally.fields(), stopped != "games"
        counts, counted = fields["counts"], tally.games - tally.left_out
        wins = wins_of(self.setup, counts, tally.has_bools, is_first)
        remarks = name_remarks(counts if isinstance(counts, dict) else (), wins)
        probability = mean = None
        if wins is not None and counted:
            if tally.digits and scores_among(wins):
                raise Refusal(
                    f"the rule gave over {MAX_SCORES:,} different scores, too many to pick out "
                    "the winning ones; round or group them"
                )
            won = sum(counts.get(score, 0) for score in wins)
            probability = chance_estimate(won, counted, tally.unfinished, anytime)
        is_yes_no = wins == TRUE_WINS and counts.keys() <= {0, 1}
        if is_yes_no and probability and tally.unfinished and counts:
            mean = replace(probability, value=counts.get(1, 0) / tally.ended)
        elif is_yes_no:
            mean = None if tally.unfinished else probability
        else:
            mean, cautions = sampled_mean(self.setup, whole, name, anytime * self.prior_games)
            remarks += cautions
        variance = None
        if mean and is_yes_no:
            variance = variance_of_chance(mean)
        elif mean:
            variance = sampled_variance(tally, Ranking.of(counts), mean, anytime * self.prior_games)
        if is_first:
            remarks += self._player_remarks(whole)
        return SampledResult(
            setup=self.setup,
            method="simulation",
            **self.who_plays(),
            wins=wins,
            probability=probability,
            mean=mean,
            variance=variance,
            given=(given := condition_estimate(self.setup, tally, anytime)),
            remarks=remarks + binning_remarks(tally) + condition_remarks(given),
            measure=name or None,
            **fields,
            seed=seed,
            stopped=stopped,
            low_is_better=is_first and self.question.aim.low_is_better,
        )

    def _player_remarks(self, tally: Tally) -> tuple[str, ...]:
        """Returns a remark if the player had less to go by than its user may think."""
        if fallbacks := tally.sums.get(FALLBACKS, 0):
            share = percent(fallbacks / tally.sums[PICKS], 2)
            return (
                f"Lookahead fell back on simple play at {fallbacks:,} of its "
                f"{tally.sums[PICKS]:,} choices ({share}), where it found nothing to go by.",
            )
        if not self.table or self.plays_by_trials:
            return ()
        if not self.table.has_views:
            return (
                "No choice has a view, so the learned player knows only the options. Show it what "
                "matters, as in player.choose(options, view=total).",
            )
        unlearned = (
            f"About {percent(self.table.missed, 1)} of the choices are not in the table, and get "
            "the first option. More --effort, or a smaller view, would help."
        )
        return (unlearned,) * (self.table.missed > _FEW_MISSED)

    @property
    def prior_games(self) -> int:
        """Returns the games of an anytime interval's prior.

        That is about a tenth of those that a run which is stopped by time might play.
        """
        return PRIOR_SLOW_GAMES if self.plays_by_trials else PRIOR_GAMES

    def who_plays(self) -> dict[str, Any]:
        """Returns the fields of a result that name the player and let a game be replayed."""
        question, policy = self.question, self.setup.game.policy
        has_player = policy or question.effort or may_choose(self.setup)
        replay_with: dict[str, object] = {"player": has_player and question.player.value}
        if policy:
            replay_with["player"] = policy.name if policy.is_typed else policy.function
        if question.max_steps or self.step_factor > 1:
            replay_with["max_steps"] = self.step_limit
        replay_with |= {"minimize": question.aim.minimize, "effort": question.effort}
        return {
            "play": "best" if self.strategy and not question.effort else "fixed",
            "player_kind": question.player if has_player else None,
            "effort": question.effort or None,
            "replay_with": {name: value for name, value in replay_with.items() if value},
        }

    @cached_property
    def compiled_player(self) -> CompiledPlayer | None:
        """Returns the player in a form that compiled code can follow, or None if it has none."""
        if self.strategy:
            return self.strategy.automaton()
        if self.table and not self.plays_by_trials:
            return self.table.picks if showing_program(self.setup) else None
        return None if self.question.effort else self._simple_player

    def program(self) -> Program:
        """Returns the form of the rule that the compiled player needs, or raises `Unsupported`."""
        return lower(self.setup, switches=SHOWS_OFFERS) if self.table else lower(self.setup)

    @property
    def may_be_tuned(self) -> bool:
        """Returns whether a tuned kernel may stand in for the rule.

        Such a kernel counts no steps and knows no policy.
        """
        is_plain = not (self.question.max_steps or self.setup.game.policy)
        return is_plain and self.backend != "compiled" and bool(self.setup.pack.cards)

    def runner(self, program: Program | None = None) -> "PythonRunner | CompiledRunner":
        """Returns the fastest runner that can play this job, or else the one that it insists on.

        `program` stands in for the rule's own, where several jobs share one.
        """
        if self.plays_by_trials:
            return self._lookahead_runner()
        player = None if self.backend == "python" else self.compiled_player
        if player is None and self.backend not in (None, "python"):
            raise Refusal("this strategy cannot be compiled; leave out --backend")
        if player is None:
            return PythonRunner(Referee(self.setup, self.step_limit), self.seat)
        from longodds.engines.compiled import CompiledRunner

        setup, details = self.setup, (self.setup, self.seat, self.step_limit)
        tuned = setup.game.extra(VectorKernel)
        if tuned and self.may_be_tuned and (kernel := tuned.write(setup)):
            return CompiledRunner("vector", kernel, *details)
        if self.backend == "vector":
            raise Refusal(f"{setup.game.name} has no vector kernel for this deck and these options")
        try:
            kernel = rule_kernel(program or self.program(), setup, self.step_limit, player)
        except Unsupported as reason:
            if self.backend == "compiled":
                raise Refusal(f"cannot compile {reason}") from None
            # Finding out takes trial games, which every worker would otherwise play again.
            influence = why_unrepeatable(setup) if notices_are_heard() else None
            caution = f". Counts may not repeat, since {influence}" if influence else ""
            notice(f"running in CPython, far more slowly. Cannot compile {reason}{caution}")
            return PythonRunner(Referee(self.setup, self.step_limit), self.seat)
        return CompiledRunner("compiled", kernel, *details)

    cpu_runner = runner

    def _lookahead_runner(self) -> PythonRunner:
        """Returns a runner that plays each real game in CPython. The trial games are compiled."""
        runner = PythonRunner(Referee(self.setup, self.step_limit), self.seat)
        reason = analyse(self.setup).outcome
        if self.backend == "vector":
            raise Refusal("no vector kernel looks ahead; leave out --backend")
        if isinstance(reason, Unsupported) and self.backend == "compiled":
            raise Refusal(f"cannot compile {reason}")
        if isinstance(reason, Unsupported) and self.backend is None:
            notice(f"looking ahead in CPython, far more slowly. Cannot compile {reason}")
        elif self.backend != "python":
            runner.backend = "compiled"
        return runner


def _rebuilt(
    question: Question,
    backend: str | None,
    has_strategy: bool,
    step_factor: int,
    table: LearnedTable | None,
) -> Job:
    strategy = None
    if has_strategy:
        strategy = count(question.played_by(PlayerKind.BEST), Budget(seconds=3600)).strategy
    return Job(question, backend, strategy, step_factor, table)
