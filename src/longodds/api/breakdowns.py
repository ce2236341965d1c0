"""Adds a breakdown to a counted answer, and finds a deal to replay for each of its groups."""

from contextlib import suppress
from dataclasses import replace

from longodds.engines.breakdown import Breakdown
from longodds.engines.exact.breakdown import broken_down
from longodds.engines.question import Question
from longodds.errors import LongoddsError
from longodds.model.outcomes import Measures, Value, plain_value
from longodds.reference.referee import Referee
from longodds.results.result import Result
from longodds.stopping import for_at_most, seconds_left

_SEED, _MOST_DEALS, _MOST_SECONDS = 1, 20_000, 1


def with_breakdown(result: Result, question: Question, asked: Breakdown | None) -> Result:
    """Returns a counted result with whatever is asked of it. A rare group may get no deal."""
    if asked is None:
        return result
    result = broken_down(result, question, asked)
    if not (result.groups and asked.by):
        return result
    from longodds.engines.simulate.job import Job

    job = Job(question, "python", result.strategy)
    referee, deals = Referee(question.setup, question.max_steps), dict[Value, int]()
    with suppress(LongoddsError), for_at_most(min(_MOST_SECONDS, seconds_left())), referee.seated():
        for deal in range(_MOST_DEALS):
            if isinstance(outcome := referee.play_deal(_SEED, deal, job.seat), Measures):
                deals.setdefault(plain_value(dict(outcome)[asked.by]), deal)
            if len(deals) == len(result.groups):
                break
    more = job.who_plays()["replay_with"]
    groups = {
        value: replace(
            group, replay={"seed": _SEED, "deal": deals[value], **more} if value in deals else None
        )
        for value, group in result.groups.items()
    }
    return replace(result, groups=groups)
