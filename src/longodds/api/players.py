"""Picks the player where the user named none, and prepares a player to be simulated."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from longodds.api.exact import count_or_advise
from longodds.api.question import Request
from longodds.compiler.ir.program import Program
from longodds.compiler.pipeline import analyse, may_choose, offers_choices
from longodds.compiler.remembering import Memo
from longodds.engines.exact.budget import Budget, worth_counting
from longodds.engines.exact.engine import count
from longodds.engines.learning.table import LearnedTable, showing_program
from longodds.engines.question import Question
from longodds.engines.simulate.job import Job, TunedLookahead
from longodds.errors import Refusal
from longodds.model.games import Setup
from longodds.model.players import PlayerKind
from longodds.reporting import Silence, listening, notice
from longodds.results.strategy import Strategy
from longodds.stopping import interruptible, seconds_left, time_limit

DEFAULT_EFFORT, UNCOMPILED_EFFORT = 6000, 200
_WORK_AN_EFFORT, _MOST_WORK = 500, 4e6  # Lookahead may spend this much on counting best play.
_LEARNING_AN_EFFORT = 80_000  # It may spend this much on learning a table.


def or_first(request: Request) -> Question:
    """Returns the question with its player settled.

    That is the named player, or else the game's default player, or else the first. A notice tells
    of that last case, if there are choices to make.
    """
    default = request.setup.game.variants.default_player
    if not (request.names_player or default) and may_choose(request.setup):
        notice(
            "the player always takes the first choice; --player may also be random, best, "
            "learned, lookahead or a policy of your own"
        )
    return request.or_played_by(default or PlayerKind.FIRST)


def prepare_job(
    question: Question,
    effort: int | None = None,
    backend: str | None = None,
    may_count: bool = True,
    threads: int | None = None,
    scale: float = 1,
) -> Job:
    """Returns the simulation of a question, with whatever its player needs before it can play.

    Best play is counted, or else refused, and the learned player learns its table. Lookahead
    follows best play if that is quick to count, and else is guided by a table if one can be
    learned. Without `may_count`, nothing is counted. `scale` multiplies the usual work of learning.
    """
    setup, strategy, table = question.setup, None, None
    match question.player:
        case PlayerKind.BEST if may_count and may_choose(setup):
            strategy = count_or_advise(question, Budget()).strategy
        case PlayerKind.LOOKAHEAD if offers_choices(setup):
            question = replace(question, effort=effort or usual_effort(setup))
            strategy = _best_play_if_quick(question) if may_count else None
            table = None if strategy else _guide(question, threads, 1)
        case PlayerKind.LEARNED if offers_choices(setup):
            from longodds.engines.learning.learner import FULL_WORK, learn

            table = learn(replace(question, effort=effort or 0), FULL_WORK * scale, threads=threads)
            question = replace(question, effort=table.effort)
        case PlayerKind.LOOKAHEAD | PlayerKind.LEARNED:
            question = question.played_by(PlayerKind.FIRST)
    return Job(question, backend, strategy, table=table)


def _guide(question: Question, threads: int | None, scale: float) -> LearnedTable | None:
    """Returns a table that is learned briefly, if the game suits one and it can be compiled."""
    from longodds.engines.learning.first_look import TooVaried, first_look
    from longodds.engines.learning.learner import FULL_WORK, learn

    setup, work = question.setup, min(question.effort * _LEARNING_AN_EFFORT, FULL_WORK) * scale
    if setup.game.extra(TunedLookahead) or not isinstance(analyse(setup).outcome, Program):
        return None
    try:
        first_look(question.from_beginning())  # This is far quicker than compiling.
        if showing_program(setup):
            return learn(replace(question, effort=0), work, threads=threads)
    except TooVaried:
        pass
    return None


def _best_play_if_quick(question: Question) -> Strategy | None:
    if not (may_choose(question.setup) and worth_counting(question.setup)):
        return None
    work = min(question.effort * _WORK_AN_EFFORT, _MOST_WORK)
    budget = Budget(seconds=3600, work=work)  # A slow machine then gets the same player.
    try:
        with listening(Silence()), time_limit(seconds_left() / 2):
            return count(question.played_by(PlayerKind.BEST), budget).strategy
    except Refusal:
        return None


def fallback_job(
    request: Request, threads: int | None = None, may_learn: bool = True, scale: float = 1
) -> Job:
    """Returns the simulation of a game that could not be counted.

    If no player is named, any choices are made by lookahead or by the table that guides it,
    whichever does better in a short trial. Without `may_learn`, it is always lookahead.
    `scale` multiplies the work of learning a table that is to play by itself.
    """
    question = request.question
    if request.names_player or not offers_choices(request.setup):
        if question.player is PlayerKind.BEST:  # It has no choices, or it would have been refused.
            question = question.played_by(PlayerKind.FIRST)
        return prepare_job(question, request.effort, threads=threads)
    from longodds.engines.simulate.contest import beats

    effort = request.effort or brief_effort(request.setup)
    question = question.played_by(PlayerKind.LOOKAHEAD)
    lookahead = prepare_job(question, effort, may_count=False, threads=threads)
    if not (lookahead.table and may_learn):
        return lookahead
    learned = replace(
        lookahead, question=question.played_by(PlayerKind.LEARNED, lookahead.table.effort)
    )
    verdict = Memo[bool](
        request.setup, "contest", lookahead.question.topic, learned.question.effort
    )
    is_stronger = verdict.or_else(lambda: interruptible(lambda: beats(lookahead, learned)))
    if is_stronger:
        return lookahead
    table = (scale > 1 and _guide(lookahead.question, threads, scale)) or lookahead.table
    return Job(question.played_by(PlayerKind.LEARNED, table.effort), table=table)


def learned_effort(stored: Mapping[str, Any]) -> int | None:
    """Returns the effort of a checkpoint's learned player, which a time limit may have set."""
    return stored.get("effort") if stored.get("player") == PlayerKind.LEARNED.value else None


def brief_effort(setup: Setup) -> int | None:
    """Returns the effort that gives a quick answer, if the game has a lookahead of its own."""
    tuned = setup.game.extra(TunedLookahead)
    return tuned.brief_effort if tuned else None


def cost_of_trials(job: Job) -> float:
    """Returns the cost of one game, as a multiple of that of lookahead at its usual effort."""
    if not job.plays_by_trials:
        return 0
    return job.question.effort / (brief_effort(job.setup) or usual_effort(job.setup))


def usual_effort(setup: Setup) -> int:
    """Returns the effort of lookahead where the user gives none."""
    return DEFAULT_EFFORT if isinstance(analyse(setup).outcome, Program) else UNCOMPILED_EFFORT
