"""Plays several rows on the same deals, so that luck cancels out of their differences.

A row's answer is the sum of x over the sum of c, where c is 1 for a game that counts, and x is its
score or whether it is won. The variance of a difference needs the sums of their products.
"""

from collections import Counter
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import TYPE_CHECKING, Any

from longodds.compiler.ir.program import Program, Switches
from longodds.compiler.native.batches import MAX_BATCH
from longodds.compiler.pipeline import analyse
from longodds.engines.means import Margins, margins
from longodds.engines.simulate.job import Job
from longodds.engines.vetting import winning_scores
from longodds.model.games import Setup
from longodds.model.outcomes import LeftOut, Outcome, Score, Value, first_value, plain
from longodds.model.players import PlayerKind
from longodds.reference.pickling import pickle_rule, unpickle_rule
from longodds.results.intervals import around
from longodds.results.moments import summable
from longodds.results.quantities import Estimate
from longodds.results.result import Result
from longodds.results.sampled import SampledResult
from longodds.runtime.tally import Tally
from longodds.runtime.work import PythonRunner, setup_identity

if TYPE_CHECKING:
    from longodds.engines.compiled import CompiledRunner

Terms = tuple[Score, int]  # These are x and c.
Row = tuple[Any, list[Terms]]  # The array has the place of each game among the terms.


@dataclass(frozen=True, repr=False, kw_only=True)
class PairedResult(SampledResult):
    """A `PairedResult` is the first row's result, and holds all the rows and their differences."""

    rows: tuple[SampledResult, ...]
    differences: tuple[Estimate | None, ...]

    def each_row(self) -> list[tuple[Result, Estimate | None]]:
        """Returns each row's result, with how the run went, and its difference from the first."""
        rows = (
            replace(
                row,
                backend=self.backend,
                resumed_games=self.resumed_games,
                is_outdated=self.is_outdated and row.player_kind not in (None, PlayerKind.FIRST),
            )
            for row in self.rows
        )
        return list(zip(rows, self.differences, strict=True))


@dataclass(frozen=True)
class Paired:
    """`Paired` is the work of playing several jobs on the same deals.

    The rows are compared by their wins if `by_wins`, and otherwise by their means. `varied` names
    the option that they differ in, if any.
    """

    jobs: tuple[Job, ...]
    by_wins: bool
    varied: str | None = None

    @property
    def setup(self) -> Setup:
        return self.jobs[0].setup

    def __reduce__(self) -> tuple[Any, ...]:
        """Pickles each job apart, so that each rule travels with its own source and helpers."""
        pickling = [pickle_rule(job, job.setup.game.rule) for job in self.jobs]
        return _unpacked, (pickling, self.by_wins, self.varied)

    def identity(self) -> dict[str, Any]:
        rows = [job.identity() for job in self.jobs]
        wins = [sorted(map(repr, job.question.aim.wins or ())) for job in self.jobs]
        return setup_identity(self.setup) | {"command": "compare", "jobs": rows, "wins": wins}

    def runner(self) -> "PairedRunner":
        wins = [winning_scores(job.setup) if self.by_wins else None for job in self.jobs]
        return PairedRunner([job.runner(self._shared_program(job)) for job in self.jobs], wins)

    cpu_runner = runner

    def with_step_factor(self, factor: int) -> "Paired | None":
        jobs = tuple(filter(None, (job.with_step_factor(factor) for job in self.jobs)))
        return replace(self, jobs=jobs) if jobs else None

    def _shared_program(self, job: Job) -> Program | None:
        """Returns one program for the rows that differ from this one only in a whole number.

        The program reads that number as it runs. Returns None if this row needs its own program.
        """
        name = self.varied or ""
        if type(job.setup.options.get(name)) is not int or job.strategy or job.question.effort:
            return None
        model = next(one.setup for one in self.jobs if _differ_only_in(name, one.setup, job.setup))
        program = analyse(model, switches=Switches(varied=frozenset({name}))).outcome
        return program if isinstance(program, Program) else None

    def result(self, seed: int, tally: Tally, stopped: str) -> PairedResult:
        rows = [
            job.result(seed, row, stopped) for job, row in zip(self.jobs, tally.rows, strict=True)
        ]
        differences = [
            self._difference(tally, place, stopped != "games") for place in range(len(rows))
        ]
        return PairedResult(**vars(rows[0]), rows=tuple(rows), differences=tuple(differences))

    def _difference(self, tally: Tally, row: int, anytime: bool) -> Estimate | None:
        """Returns a row's difference from the first by the delta method.

        If every game counts, that gives the plain paired interval.
        """

        def total(one: int, other: int, terms: str) -> Score:
            return tally.sums.get(_key(one, other, terms), 0)

        counted = {one: total(one, one, "cc") for one in (0, row)}
        if not all(counted.values()):
            return None
        mean = {one: Fraction(total(one, one, "xc"), counted[one]) for one in counted}

        def covariance(one: int, other: int) -> Fraction:
            xx, xc, cx, cc = (total(one, other, terms) for terms in ("xx", "xc", "cx", "cc"))
            about_means = xx - mean[other] * xc - mean[one] * cx + mean[one] * mean[other] * cc
            return about_means * tally.games**2 / (counted[one] * counted[other])

        squares = covariance(0, 0) + covariance(row, row) - 2 * covariance(0, row)
        moments = (
            [] if self.by_wins else [tally.rows[one].first().score_moments() for one in counted]
        )
        ends = [end for one in moments if one for end in (one.lowest, one.highest)] or [0, 1]
        spread = Fraction((max(ends) - min(ends) or 1) * tally.games, min(counted.values()))
        prior = anytime * min(job.prior_games for job in self.jobs)
        found = around(mean[row] - mean[0], squares, tally.games, spread, prior)
        if not self.by_wins:
            ours, first = (
                margins(self.jobs[one].setup, tally.rows[one], _first(tally.rows[one]), found)
                for one in (row, 0)
            )
            return Margins(ours.below + first.above, ours.above + first.below).around(found)
        down, up = (float(tally.rows[one].unfinished / counted[one]) for one in (0, row))
        return Estimate(found.value, max(found.low - down, -1), min(found.high + up, 1))


class PairedRunner:
    """A `PairedRunner` plays each deal in every row, and sums the products of the rows' terms."""

    def __init__(
        self, runners: "list[PythonRunner | CompiledRunner]", wins: list[frozenset[Value] | None]
    ) -> None:
        self._runners, self._wins = runners, wins
        self.parallel = all(runner.parallel for runner in runners)
        self.backend = "compiled" if self.parallel else "python"
        self.megabytes = max(runner.megabytes for runner in runners)

    def play(self, seed: int, start: int, stop: int) -> Tally:
        tally = Tally()
        for first in range(start, stop, MAX_BATCH):
            last = min(first + MAX_BATCH, stop)
            part, sums = Tally(games=last - first), Counter[str]()
            base: Row | None = None
            for row, (runner, wins) in enumerate(zip(self._runners, self._wins, strict=True)):
                counted, listed = runner.listed(seed, first, last)
                column = listed.column(_first(counted))
                own = column.places, [_terms(value, wins) for value in column.values]
                base = base or own
                part.rows.append(counted)
                sums.update(_products(row, own, row, own))
                sums.update(_products(0, base, row, own) if row else {})
            tally += replace(part, sums=dict(sums))
        return tally


def _first(tally: Tally) -> str:
    return next(iter(tally.measures), "")


def _terms(outcome: Outcome | None, wins: frozenset[Value] | None) -> Terms:
    """Returns x and c for one game. Where there are `wins`, x is whether it was won."""
    if isinstance(outcome, LeftOut):
        return 0, 0
    if outcome is None:  # An unfinished game is not won, but is no part of a mean.
        return 0, int(wins is not None)
    value = first_value(outcome)
    if wins is not None:
        return int(value in wins), 1
    return (0, 0) if isinstance(value, str) else (summable(plain(value)), 1)


def _products(one: int, ours: Row, other: int, theirs: Row) -> dict[str, Any]:
    """Returns the sums of the products of two rows' terms, over the same deals."""
    import numpy as np

    width = len(theirs[1])
    pairs = ours[0].astype(np.int64) * width + theirs[0]
    codes, counts = np.unique(pairs, return_counts=True)
    sums: dict[str, Score] = dict.fromkeys(("xx", "xc", "cx", "cc"), 0)
    for code, games in zip(codes.tolist(), counts.tolist(), strict=True):
        (x, c), (y, d) = ours[1][code // width], theirs[1][code % width]
        for terms, product in zip(sums, (x * y, x * d, c * y, c * d), strict=True):
            sums[terms] += product * games
    return {_key(one, other, terms): total for terms, total in sums.items()}


def _key(one: int, other: int, terms: str) -> str:
    return f"{terms} {one} {other}"


def _differ_only_in(name: str, one: Setup, other: Setup) -> bool:
    alike = (one.game.rule, one.pack) == (other.game.rule, other.pack)
    return alike and one.options | {name: 0} == other.options | {name: 0}


def _unpacked(pickling: list[bytes], by_wins: bool, varied: str | None) -> Paired:
    return Paired(tuple(map(unpickle_rule, pickling)), by_wins, varied)
