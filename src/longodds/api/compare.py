"""Defines `compare`, which puts several games or values side by side."""

import math
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from longodds.api.arguments import (
    Options,
    keeps_to_seconds,
)
from longodds.api.counting import BRIEF, counted_briefly
from longodds.api.estimating import refuse_hidden_chance
from longodds.api.formulas import by_formula
from longodds.api.games import GameName, find_game
from longodds.api.players import cost_of_trials, fallback_job
from longodds.api.question import (
    Request,
    Who,
    read_effort,
    read_question,
    read_sampling,
    with_shared_arguments,
)
from longodds.compiler.pipeline import may_choose
from longodds.engines.aims import NoWorth
from longodds.engines.compare.pairing import Paired, PairedResult
from longodds.engines.compare.room import find_room
from longodds.engines.compare.rows import ComparisonRow, Over, each_card_rows, read_rows
from longodds.engines.exact.formula import Wants
from longodds.engines.simulate.job import Job
from longodds.engines.unshown import with_unshown
from longodds.engines.vetting import give_notices, winning_scores
from longodds.errors import BadInput, Refusal, blaming
from longodds.inputs import Count, FilePath
from longodds.model.games import DeckList, Groups, Setup
from longodds.model.options import as_data
from longodds.model.players import PlayerKind
from longodds.reporting import Once, listening, notice, progress
from longodds.results.comparison import Comparison
from longodds.results.quantities import Estimate, Quantity
from longodds.results.result import Result
from longodds.runtime.checkpoint import read_checkpoint
from longodds.runtime.goals import Goal
from longodds.runtime.run import FIRST_GAME_SECONDS
from longodds.stopping import seconds_left, time_limit

_SIMULATION_SECONDS = 20
_TRIES = 2  # After this many consecutive rows that cannot be counted, the next gets less work.
_BRIEFER = replace(BRIEF, work=BRIEF.work / 10)
# Lookahead's rows share the first number of games, and each gets at least the second.
_LOOKAHEAD_GAMES, _LEAST_GAMES = 800, 30
StoredJobs = list[dict[str, Any]]


@keeps_to_seconds
@with_shared_arguments
def compare(
    game: GameName,
    *others: GameName,
    over: Over | None = None,
    target: float | str | None = None,
    room: str | None = None,
    each_card: bool = False,
    options: Options | None = None,
    ranks: Count | None = None,
    suits: Count | None = None,
    packs: Count | None = None,
    deck: DeckList | None = None,
    jokers: Count | None = None,
    group: Groups | None = None,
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
    """Puts several games, or one game with several values, side by side in one table.

    Each row has its chance of a win, or else its mean, and its difference from the first row. A row
    is exact if that is quick to count. The other rows are simulated on the same deals, so that much
    of the luck cancels out of their differences. There may be 200 rows.

    Args:
        ...: Those not listed here are described in `longodds.api.question`.
        others: These are further games to compare with the first.
        over: This names what varies and gives its values, as in "Land=20..28" or {"health": [5,
            9]}. The name is an option, a card of a deck list, or one of ranks, suits, packs,
            jokers, deck, player and effort. A list of two such, or a dict with two names, makes a
            grid.
        target: The row that is nearest to this chance or mean is marked, as in "30%" or 2.5. In
            a grid, one is marked in each series.
        room: This names the card that makes room when another's count changes, so that the deck
            keeps its size. By default that is the card called Other, or else the cards that the
            rule does not tell apart.
        each_card: If this is true, the first row is the whole deck, and each other has one copy
            fewer of one named card. Those rows are ranked, with the best card to cut first.
        player: This says who makes the choices, as for `simulate`. By default each row has best
            play if that can be counted, and otherwise the player that `odds` would pick.
        games: This is the number of deals on which each simulated row is played. With neither this
            nor `seconds`, the simulation takes at most 20 seconds.

    Returns:
        The comparison has a `Result` for each row in `related`, and the rows' `labels` and
        `differences`. `nearest` is the place of the row that is nearest to the target.

    Raises:
        BadInput: An argument makes no sense, or there are fewer than two rows.
        RuleError: A rule failed on some deal.
        Refusal: A row is past a limit, or the checkpoint is from another run.
    """
    table: dict[str, Any] = {
        "ranks": ranks,
        "suits": suits,
        "packs": packs,
        "deck": deck,
        "jokers": jokers,
        "group": group,
    }
    sampling = read_sampling(
        games=games,
        seconds=seconds,
        seed=seed,
        threads=threads,
        checkpoint=checkpoint,
        cluster=cluster,
    )
    wanted = _read_target(target)
    stored: StoredJobs = (read_checkpoint(checkpoint) or {}).get("jobs", [])
    with listening(Once()):
        compared, makes_room = [*map(find_game, (game, *others))], partial(_room, room, stored)
        if each_card and (others or over is not None or room is not None):
            raise BadInput("each_card makes its own rows, so give one game, and no over or room")
        if each_card:
            found = each_card_rows(compared[0].setup(options, **table), player)
        else:
            found = read_rows(compared, over, options or {}, table, player, makes_room)
        if room is not None and not found.whole_decks:
            raise BadInput(
                "room is for a comparison over the count of a card, as in Land=20..28",
                about=["room"],
            )
        for setup in found.whole_decks or [row.setup for row in found.rows]:
            give_notices(setup)
        rows = [
            read_question(row.setup, player=row.player, minimize=minimize, max_steps=max_steps)
            for row in found.rows
        ]
        rows = _with_efforts(_with_stored_player(rows, stored), found.rows, effort)
        by_wins = all(winning_scores(row.setup) is not None for row in rows)
        if str(target).strip().endswith("%") and not by_wins:
            raise BadInput(
                "these rows are compared by their means, so give target with no %", about=["target"]
            )
        if by_wins and wanted is not None and not 0 <= wanted <= 1:
            raise BadInput(
                f"target is a chance here, such as 30% or 0.3, not {target}", about=["target"]
            )
        with time_limit(seconds_left() / 2):
            plans = _plans(
                rows, sampling.threads, all(job["player"] != "lookahead" for job in stored)
            )
        results = [None if isinstance(plan, Job) else plan for plan in plans]
        sampled: list[tuple[Result, Estimate | None]] = []
        if jobs := tuple(plan for plan in plans if isinstance(plan, Job)):
            varied = (one.replace("-", "_") for one in found.axes[::-1])
            option = next(
                (one for one in varied if type(jobs[0].setup.options.get(one)) is int), ""
            )
            sampling = replace(sampling, goal=_suited(sampling.goal, jobs))
            paired = sampling.run(Paired(jobs, by_wins, option), _SIMULATION_SECONDS)
            assert isinstance(paired, PairedResult)
            sampled = paired.each_row()
    answers = [(known, None) if known else sampled.pop(0) for known in results]
    values = [row.probability if by_wins else row.mean for row, _ in answers]
    differences = [
        _less(value, values[0], gap) for value, (_, gap) in zip(values, answers, strict=True)
    ]
    comparison = Comparison(
        axes=found.axes,
        coordinates=tuple(row.labels for row in found.rows),
        related=tuple(row for row, _ in answers),
        differences=(None if values[0] is None else Fraction(0), *differences[1:]),
        by_wins=by_wins,
        target=wanted,
        remarks=(*found.remarks, *_player_remarks(rows, plans, answers)),
    )
    if not each_card:
        return comparison
    aim = rows[0].question.aim
    return comparison.ranked(1 if by_wins and aim.wins else aim.sign)


def _read_target(target: float | str | None) -> float | None:
    if target is None:
        return None
    text = str(target).strip()
    try:
        number = float(text.removesuffix("%")) / (100 if text.endswith("%") else 1)
    except ValueError:
        number = math.nan
    if not math.isfinite(number):
        raise BadInput(
            f"target is a chance such as 30%, or a mean such as 2.5, not {target!r}",
            about=["target"],
        )
    return number


def _with_efforts(
    rows: list[Request], typed: list[ComparisonRow], effort: Count | None
) -> list[Request]:
    """Gives each row its own effort if that is what varies, and else the one for all the rows."""
    may_look_ahead = any(row.question.player.takes_effort or not row.names_player for row in rows)
    shared = read_effort(effort, may_look_ahead)
    return [
        replace(row, effort=read_effort(one.effort, True) or shared)
        for row, one in zip(rows, typed, strict=True)
    ]


def _room(
    named: str | None, stored: StoredJobs, setup: Setup, varied: Collection[str]
) -> list[str]:
    """Returns the cards that make room for the varied ones.

    A checkpoint keeps the card that made room in it.
    """
    counts = dict(setup.pack.names)
    names = (
        pair for job in stored if job["game"] == setup.game.name for pair in job["deck"]["names"]
    )
    changed = {name for name, count in names if name not in varied and counts.get(name) != count}
    if named is None and len(changed) == 1:
        with suppress(BadInput):
            if changed <= {*(usual := find_room(setup, varied, None))}:
                return usual
        named = changed.pop()
    with blaming("room"):
        return find_room(setup, varied, named)


def _with_stored_player(rows: list[Request], stored: StoredJobs) -> list[Request]:
    """Gives the first player to each row that names none, if the checkpoint was played so."""
    by_first = [(job["game"], job["options"]) for job in stored if job["player"] == "first"]
    unnamed = (row.setup for row in rows if not row.names_player and may_choose(row.setup))
    if any((one.game.name, as_data(one.options)) in by_first for one in unnamed):
        notice("the checkpoint's player always takes the first choice, and so does this run's")
        return [replace(row, names_player=True) for row in rows]
    return rows


def _plans(rows: list[Request], threads: int | None, may_learn: bool) -> list[Result | Job]:
    """Returns for each row its exact answer, or else the job that will simulate it.

    Without `may_learn`, a row that names no player and cannot be counted is played by lookahead.
    """
    to_job = partial(fallback_job, threads=threads, may_learn=may_learn)
    plans: list[Result | Job] = []
    for row in rows:
        progress(f"row {len(plans) + 1} of {len(rows)}", len(plans), len(rows))
        is_hopeless = len(plans) >= _TRIES and all(isinstance(one, Job) for one in plans[-_TRIES:])
        try:
            plans.append(_plan(row, is_hopeless, to_job))
        except NoWorth as refusal:
            if row.names_player:
                raise
            notice(f"the player always takes the first choice, since {refusal}")
            plans.append(_plan(replace(row, names_player=True), is_hopeless, to_job))
    return plans


def _plan(row: Request, is_hopeless: bool, to_job: Callable[[Request], Job]) -> Result | Job:
    setup, picks_player = row.setup, not row.names_player and may_choose(row.setup)
    with suppress(Refusal):
        if formula := by_formula(setup, Wants(), None, None):
            return formula
    if seconds_left() > 0 or row.question.player is PlayerKind.BEST:
        budget = _BRIEFER if is_hopeless and not picks_player else BRIEF
        if isinstance(result := counted_briefly(row, budget), Result):
            return result
    refuse_hidden_chance(setup)
    job = to_job(row)
    if picks_player:
        # Making the player refuses now if there is nothing to seek.
        job.seat  # noqa: B018
    return job


def _suited(goal: Goal, jobs: tuple[Job, ...]) -> Goal:
    """Returns the user's goal.

    If there is none and some row plays by trials, returns a goal of fewer games than usual.
    """
    cost = sum(map(cost_of_trials, jobs))
    if goal != Goal() or not cost:
        return goal
    games = min(max(round(_LOOKAHEAD_GAMES / cost), _LEAST_GAMES), 20_000)
    return Goal(games, _SIMULATION_SECONDS, first_game_seconds=FIRST_GAME_SECONDS, is_default=True)


def _player_remarks(
    rows: list[Request],
    plans: list[Result | Job],
    answers: list[tuple[Result, Estimate | None]],
) -> list[str]:
    """Returns remarks on where lookahead stands in for best play, and on what players see."""
    remarks, examined = [], set()
    for row, plan, (result, _) in zip(rows, plans, answers, strict=True):
        if not row.names_player and result.effort:
            who = "a learned table" if result.player_kind is PlayerKind.LEARNED else "lookahead"
            remarks.append(
                f"Where best play could not be counted, {who} plays. Best play would do at least "
                "as well."
            )
        if (plan.strategy or result.effort) and result.game not in examined:
            examined.add(result.game)
            bare = replace(result, remarks=())
            remarks += with_unshown(bare, plan.strategy, row.question.aim).remarks
    return list(dict.fromkeys(remarks))


def _less(one: Quantity | None, other: Quantity | None, paired: Estimate | None) -> Quantity | None:
    """Returns one row's value less another's.

    `paired` is that difference where both are sampled.
    """
    if one is None or other is None:
        return None
    if isinstance(one, Estimate) and isinstance(other, Estimate):
        return paired
    if isinstance(one, Estimate):
        return Estimate(*(end - float(other) for end in (one.value, one.low, one.high)))
    if isinstance(other, Estimate):
        return Estimate(*(float(one) - end for end in (other.value, other.high, other.low)))
    return Fraction(one) - Fraction(other)
