"""Defines `rare`, which measures very small chances by splitting."""

import re
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from longodds.api.arguments import (
    Options,
    keeps_to_seconds,
)
from longodds.api.games import GameName, find_game
from longodds.api.players import or_first, prepare_job
from longodds.api.question import Who, read_question, read_sampling, with_shared_arguments
from longodds.engines.simulate.job import Job
from longodds.engines.unshown import with_unshown
from longodds.engines.vetting import give_notices
from longodds.errors import BadInput, Refusal, blaming
from longodds.inputs import Count, FilePath
from longodds.model.games import DeckList, Groups, Winner
from longodds.model.misplays import Misplay
from longodds.model.outcomes import Score, Value, plain_value, read_value
from longodds.model.players import PlayerKind
from longodds.results.quantities import Estimate
from longodds.results.result import Result, read_streak
from longodds.results.sampled import SampledResult
from longodds.results.splitting import Event
from longodds.runtime.goals import Goal

FINEST = 1e-4  # This is the finest precision allowed, and takes millions of runs.
FEW_WINS = 25  # With fewer wins, a simulation's interval is wider than 40% either way.


@keeps_to_seconds
@with_shared_arguments
def rare(
    game: GameName,
    *,
    at_least: float | Fraction | str | None = None,
    at_most: float | Fraction | str | None = None,
    outcome: Winner | None = None,
    seed: Count | None = None,
    precision: float | str | None = None,
    seconds: float | str | None = None,
    threads: Count | None = None,
    player: Who | None = None,
    minimize: bool = False,
    options: Options | None = None,
    ranks: Count | None = None,
    suits: Count | None = None,
    packs: Count | None = None,
    deck: DeckList | None = None,
    jokers: Count | None = None,
    group: Groups | None = None,
    played: Count | None = None,
    won: Count | None = None,
    max_steps: Count | None = None,
    checkpoint: FilePath | None = None,
    cluster: Any = None,
) -> Result:
    """Returns the chance of an event too rare to simulate, with a deal on which it happens.

    The method is splitting: the games that come nearest to the event are kept, and are changed a
    little at a time. The event is the game's win, unless one of `at_least`, `at_most` and `outcome`
    names another. The rule must compile.

    Args:
        ...: Those not listed here are described in `longodds.api.question`.
        at_least: The event is a score of this much or more.
        at_most: The event is a score of this much or less.
        outcome: The event is this named outcome, or exactly this score.
        precision: The runs stop once the half-width of the 95% interval is this share of the
            chance, as in 0.1 or "10%". By default their number is fixed beforehand, for about 5%.
        player: This says who makes the choices: "first", "random", "best", or a policy as for
            `simulate`. The default is "first". Lookahead is too slow.

    Returns:
        The `Result` has the chance as an `Estimate` in `probability`, and the deal in `cards`,
        which `replay` takes. If splitting failed, `splitting.trouble` says how, and the chance
        comes from independent deals alone.

    Raises:
        BadInput: An argument makes no sense, or no event is named for a game that has no win.
        RuleError: The rule failed on some deal.
        Refusal: The rule or the player does not compile.
    """
    from longodds.engines.rare.engine import FULL, Splitter

    setup = find_game(game).setup(options, ranks, suits, packs, deck, jokers, group)
    give_notices(setup)
    with blaming("event"):
        event = _read_event(at_least, at_most, outcome)
    sampling = read_sampling(precision=precision, seconds=seconds, seed=seed, threads=threads)
    goal = sampling.goal
    if goal.half_width is not None and not FINEST <= goal.half_width <= 1:
        raise BadInput(f"precision is a share of the chance, from 0.01% to 100%, not {precision}")
    goal = replace(goal, relative=goal.half_width is not None)
    read_streak(played, won)
    request = read_question(setup, player=player, minimize=minimize, max_steps=max_steps)
    if request.question.player is PlayerKind.LOOKAHEAD:
        raise Refusal(
            "lookahead is too slow for rare. Use first, random, best, learned or a policy"
        )
    job = prepare_job(or_first(request), threads=sampling.threads)
    splitter = Splitter(job, event, FULL)
    result = splitter.measure(goal, sampling.seed, sampling.threads, checkpoint, cluster)
    return with_unshown(result, job.strategy, job.question.aim).with_streak(played, won)


def _read_event(at_least: object, at_most: object, outcome: object) -> Event | None:
    if sum(one is not None for one in (at_least, at_most, outcome)) > 1:
        raise BadInput("give one of at_least, at_most and outcome")
    if at_least is not None:
        return Event(at_least=_read_score(at_least, "at_least"))
    if at_most is not None:
        return Event(at_most=_read_score(at_most, "at_most"))
    if outcome is None:
        return None
    if isinstance(outcome, str) and outcome.lower() in ("true", "false"):
        return Event(wins=frozenset({outcome, int(outcome.lower() == "true")}), is_named=True)
    return Event(wins=frozenset({_read_value(outcome, "outcome")}), is_named=True)


def _read_value(typed: object, name: str) -> Value:
    """Returns a typed score or name. Text that spells a number is taken as that number."""
    if isinstance(typed, str) and len(typed) < 40 and not re.search(r"[eE][-+]?\d{3}", typed):
        with suppress(ValueError, ZeroDivisionError):
            typed = Fraction(re.sub(r",(?=\d{3}\b)", "", typed))
    try:
        return plain_value(read_value(typed))
    except Misplay:
        raise BadInput(
            f"{name} must be a score between -2**62 and 2**62, not {typed!s:.40}"
        ) from None


def _read_score(typed: object, name: str) -> Score:
    score = _read_value(typed, name)
    if isinstance(score, str):
        raise BadInput(f"{name} must be a number, such as 24 or 2.5, not {typed!r:.40}")
    return score


def sharpened(result: SampledResult, job: Job, threads: int | None) -> SampledResult:
    """Returns a simulation's result, sharpened by splitting if it saw too few wins.

    The simulation's interval stands unless splitting gives a sound and narrower one.
    """
    wins = sum(result.counts.get(score, 0) for score in result.wins or ())
    is_slow = job.question.player is PlayerKind.LOOKAHEAD
    can_split = not (is_slow or job.setup.start) and result.backend != "python"
    is_whole = result.stopped == "games" and not result.unfinished and bool(result.counted)
    if not (result.wins and wins < FEW_WINS and can_split and is_whole):
        return result
    from longodds.engines.rare.engine import BRIEF, Splitter

    split = None
    with suppress(Refusal, KeyboardInterrupt):  # The simulation's answer then stands.
        splitter = Splitter(job, Event(wins=result.wins), BRIEF)
        plan = splitter.plan()
        if not (plan.trouble or plan.untaken):
            split = splitter.runs(plan, Goal(), result.seed, threads)
    if split is None or not _improves_on(result, split):
        remark = "Splitting could not sharpen this. longodds rare tries harder, and says why."
        return replace(result, remarks=(*result.remarks, remark))
    remark = (
        f"Simulation saw {wins} win{'s' * (wins != 1)} in {result.games:,} games, too few to go "
        "by, so the chance of a win is by splitting, as longodds rare finds it."
    )
    is_yes_no = result.mean is result.probability
    first: dict[str, Any] = {"method": split.method, "splitting": split.splitting}
    first |= dict.fromkeys(
        ["probability", "mean"] if is_yes_no else ["probability"], split.probability
    )
    measures = result.measures and {
        name: replace(one, **first) if name == result.measure else one
        for name, one in result.measures.items()
    }
    return replace(
        result,
        **first,
        measures=measures,
        cards=split.cards,
        choices=split.choices,
        remarks=(*result.remarks, remark),
    )


def _improves_on(simulated: SampledResult, split: SampledResult) -> bool:
    """Returns whether splitting gave a sound and narrower interval.

    If the simulation saw far more wins than splitting allows, then splitting missed a way to win.
    """
    old, new = simulated.probability, split.probability
    assert isinstance(old, Estimate) and isinstance(new, Estimate) and split.splitting
    is_sound = not split.splitting.trouble and new.high >= old.low
    return is_sound and new.high - new.low < old.high - old.low
