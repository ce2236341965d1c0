"""`compare`."""

import math
from dataclasses import replace
from fractions import Fraction
from typing import Any

from longodds.api.arguments import (
    Options,
    read_max_steps,
    read_seed,
    read_threads,
)
from longodds.api.exact import by_formula, count_or_advise
from longodds.api.games import GameName, find_game
from longodds.api.odds import BRIEF, SIMULATION_SECONDS, refuse_secrets
from longodds.api.players import Who, looking_ahead, or_first, read_effort, seated
from longodds.compiler.pipeline import may_choose, offers_choices
from longodds.engines.compare.pairing import Paired, PairedResult
from longodds.engines.compare.rows import Over, Row, read_rows
from longodds.engines.exact.budget import Budget, worth_counting
from longodds.engines.exact.engine import count
from longodds.engines.exact.formula import Wants
from longodds.engines.simulate.job import LOOKAHEAD, Job
from longodds.engines.vetting import give_notices, note_cards_seen_early, winning_scores
from longodds.errors import BadInput, Refusal
from longodds.inputs import Count, FilePath
from longodds.model.games import DeckList
from longodds.reporting import Once, listening, progress
from longodds.results.comparison import Comparison
from longodds.results.quantities import Estimate, Quantity
from longodds.results.result import Result
from longodds.runtime.goals import Goal
from longodds.runtime.run import run

_TRIES = 2  # rows in a row that cannot be counted, after which the next gets only a glance
_GLANCE = replace(BRIEF, work=BRIEF.work / 10)


def compare(
    game: GameName,
    *others: GameName,
    over: Over | None = None,
    target: float | str | None = None,
    options: Options | None = None,
    ranks: Count | None = None,
    suits: Count | None = None,
    packs: Count | None = None,
    deck: DeckList | None = None,
    jokers: Count | None = None,
    player: Who | None = None,
    effort: Count | None = None,
    minimize: bool = False,
    games: Count | None = None,
    seed: Count | None = None,
    threads: Count | None = None,
    seconds: float | str | None = None,
    max_steps: Count | None = None,
    checkpoint: FilePath | None = None,
    cluster: Any = None,
) -> Comparison:
    """Several games, or one with each value in `over`, such as "Land=20..28" or {"health": [5, 9]}.

    Rows are exact where that is quick, and the others are simulated on the same deals. `target`,
    such as "30%", marks the nearest row.
    """
    table = {"ranks": ranks, "suits": suits, "packs": packs, "deck": deck, "jokers": jokers}
    goal, start, steps = Goal.read(games, None, seconds), read_seed(seed), read_max_steps(max_steps)
    workers, aim = read_threads(threads), _read_target(target)
    with listening(Once()):
        found = read_rows([*map(find_game, (game, *others))], over, options or {}, table, player)
        for place, row in enumerate(found.rows):
            give_notices(row.setup)
            who, setup, _ = seated(row.player, row.setup)
            found.rows[place] = replace(row, setup=setup, player=who)
        trials = read_effort(effort, *(row.player for row in found.rows))
        by_wins = all(winning_scores(row.setup) is not None for row in found.rows)
        if str(target).strip().endswith("%") and not by_wins:
            raise BadInput("these rows are compared by their means, so give target with no %")
        if by_wins and aim is not None and not 0 <= aim <= 1:
            raise BadInput(f"target is a chance here, such as 30% or 0.3, not {target}")
        rows, results = _count_rows(found.rows, minimize, steps)
        jobs = tuple(
            _job(row, minimize, steps, trials)
            for row, known in zip(rows, results, strict=True)
            if not known
        )
        sampled: list[tuple[Result, Estimate | None]] = []
        if jobs:
            work = Paired(jobs, by_wins, found.option)
            paired = run(work, goal, start, workers, 2 * SIMULATION_SECONDS, checkpoint, cluster)
            assert isinstance(paired, PairedResult)
            sampled = paired.each_row()
    answers = [(known, None) if known else sampled.pop(0) for known in results]
    values = [row.probability if by_wins else row.mean for row, _ in answers]
    differences = [
        _less(value, values[0], gap) for value, (_, gap) in zip(values, answers, strict=True)
    ]
    return Comparison(
        over=found.over,
        labels=tuple(row.label for row in rows),
        related=tuple(row for row, _ in answers),
        differences=(None if values[0] is None else Fraction(0), *differences[1:]),
        by_wins=by_wins,
        target=aim,
        remarks=tuple(found.remarks),
    )


def _read_target(target: float | str | None) -> float | None:
    if target is None:
        return None
    text = str(target).strip()
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise BadInput(f"target is a chance such as 30%, or a mean such as 2.5, not {target!r}")
    return number


def _count_rows(
    rows: list[Row], minimize: bool, steps: int | None
) -> tuple[list[Row], list[Result | None]]:
    """With no player named, all rows get best play or none does. Gives the rows as played."""
    results: list[Result | None] = []
    for row in rows:
        progress(f"row {len(results) + 1} of {len(rows)}", len(results), len(rows))
        is_hopeless = len(results) >= _TRIES and not any(results[-_TRIES:])
        results.append(_count(row, _GLANCE if is_hopeless else BRIEF, minimize, steps))
        if results[-1] is None and row.player is None and may_choose(row.setup):
            fixed = [replace(one, player=or_first(one.player, one.setup)) for one in rows]
            return _count_rows(fixed, minimize, steps)
    if best := next((one for one in results if one and one.strategy), None):
        note_cards_seen_early(best.setup)
    return rows, results


def _count(row: Row, budget: Budget, minimize: bool, steps: int | None) -> Result | None:
    setup = row.setup
    if row.player == LOOKAHEAD and offers_choices(setup):
        return None
    try:
        if formula := by_formula(setup, Wants(), None, None):
            return formula
        if worth_counting(setup):
            return count(setup, _counted_as(row), budget, minimize, steps)
    except Refusal:
        pass
    if row.player == "best" and may_choose(setup):
        return count_or_advise(setup, "best", Budget(), minimize, steps)
    return None


def _counted_as(row: Row) -> str:
    return row.player if row.player in ("first", "random") else "best"


def _job(row: Row, minimize: bool, steps: int | None, effort: int | None) -> Job:
    refuse_secrets(row.setup)
    player = row.player if row.player in ("random", LOOKAHEAD) else "first"
    return looking_ahead(
        Job(row.setup, player, steps, minimize=minimize),
        read_effort(row.effort, LOOKAHEAD) or effort,
    )


def _less(one: Quantity | None, other: Quantity | None, paired: Estimate | None) -> Quantity | None:
    if one is None or other is None:
        return None
    if isinstance(one, Estimate) and isinstance(other, Estimate):
        return paired
    if isinstance(one, Estimate):
        return Estimate(*(end - float(other) for end in (one.value, one.low, one.high)))
    if isinstance(other, Estimate):
        return Estimate(*(float(one) - end for end in (other.value, other.high, other.low)))
    return Fraction(one) - Fraction(other)
