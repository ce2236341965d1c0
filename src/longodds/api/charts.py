"""Carries out the arguments `strategy` and `save_policy`, for best play or the learned player."""

from dataclasses import dataclass, replace
from typing import NamedTuple

from longodds.api.after import SomeResult
from longodds.engines.charting.cells import chart_axes, chart_cells
from longodds.engines.charting.policy_file import check_policy_file, save_policy
from longodds.engines.charting.wording import ChartWording
from longodds.engines.exact.budget import Budget
from longodds.engines.exact.engine import count
from longodds.engines.onlooking import watch_choices
from longodds.engines.question import Question
from longodds.engines.simulate.job import Job
from longodds.engines.vetting import gives_a_view
from longodds.errors import BadInput, Refusal
from longodds.inputs import FilePath
from longodds.model.players import PlayerKind
from longodds.reporting import Silence, listening, notice
from longodds.results.result import Result
from longodds.results.strategy import ChartCell, ChartEntry, Strategy

_GAMES_WATCHED = 50
_NO_CHART = "there is no strategy to show"


class Charted(NamedTuple):
    """`Charted` is what a result needs in order to show a strategy. By default that is nothing."""

    is_shown: bool = False
    cells: tuple[ChartCell, ...] = ()
    axes: tuple[str, ...] = ()
    strategy: Strategy | None = None

    def added_to(self, result: SomeResult) -> SomeResult:
        if not self.is_shown:
            return result
        return replace(
            result, shows_strategy=True, chart=self.cells, axes=self.axes, strategy=self.strategy
        )


@dataclass(frozen=True)
class Charting:
    """A `Charting` says whether the user wants the chart `shown`, and any `file` to save it in."""

    shown: bool = False
    file: FilePath | None = None

    def __post_init__(self) -> None:
        if self.file is not None:
            check_policy_file(self.file)

    def __bool__(self) -> bool:
        return self.shown or self.file is not None

    def check_player(self, player: PlayerKind) -> None:
        """Refuses before any work is done, if a chart is wanted and this player has none."""
        if self and player not in (PlayerKind.BEST, PlayerKind.LEARNED):
            raise BadInput(f"{_NO_CHART}: only the players best and learned have a chart")

    def of_result(self, result: Result, question: Question, budget: Budget) -> Charted:
        """Charts the best play of an answer that was counted, and saves it if that is wanted."""
        if self and result.strategy is None and result.play == "best":
            raise BadInput(f"{_NO_CHART}: {result.bounds} bounds give none")
        return self._of_best_play(result.strategy, question, budget)

    def of_job(self, job: Job, threads: int | None) -> Charted:
        """Charts the player of a simulation, and saves it if that is wanted."""
        if not (self and job.table):
            return self._of_best_play(job.strategy, job.question, Budget())
        from longodds.engines.learning.charting import learned_entries

        wording = ChartWording()
        entries = learned_entries(job.question, job.table, wording.note, threads)
        about = f"It was learned from about {job.table.effort:,} trial games."
        self._save(job.question, entries, wording, about)
        return self._charted(entries, wording)

    def _of_best_play(
        self, strategy: Strategy | None, question: Question, budget: Budget
    ) -> Charted:
        if not self:
            return Charted()
        if strategy is None:
            raise BadInput(f"{_NO_CHART}: this answer involves no best play")
        entries, wording = self._best_entries(strategy, question, budget), ChartWording()
        if entries:
            watch_choices(question, _GAMES_WATCHED, wording.note)
        elif self.file:
            raise Refusal("the policy cannot be saved, since this count kept no options or views")
        about = "It is best play."
        if any(entry.varies for entry in entries):
            about = "It loses least against best play, which goes by more than a view and options."
        self._save(question, entries, wording, about)
        viewed = [entry for entry in entries if entry.view is not None]
        return self._charted(viewed, wording)._replace(strategy=strategy)

    def _best_entries(
        self, strategy: Strategy, question: Question, budget: Budget
    ) -> list[ChartEntry]:
        """Returns best play grouped by offer.

        Where no card is hidden, the first count ignored the offers, so the game is counted again.
        """
        entries = strategy.chart_entries()
        if entries is None and (self.file or gives_a_view(question)):
            try:
                with listening(Silence()):
                    again = count(question, budget, shows_offers=True).strategy
                entries = again.chart_entries() if again else None
            except Refusal as refusal:
                if self.file:
                    raise Refusal(
                        f"best play cannot be grouped by view, since {refusal}. "
                        "--player learned gives a policy"
                    ) from None
                notice(f"the strategy is not grouped by view, since {refusal}")
        return entries or []

    def _charted(self, entries: list[ChartEntry], wording: ChartWording) -> Charted:
        if not self.shown:
            return Charted()
        return Charted(True, tuple(chart_cells(entries, wording)), chart_axes(entries, wording))

    def _save(
        self, question: Question, entries: list[ChartEntry], wording: ChartWording, about: str
    ) -> None:
        if self.file is not None:
            game = f"It plays {question.setup.game.title}."
            save_policy(self.file, f"{game} {about}", question, entries, wording)
            notice(f"the policy is saved. {about} --player {self.file}:policy plays it")
