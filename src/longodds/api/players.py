"""Picks the player where the user named none, and prepares a player to be simulated."""

from dataclasses import replace

from longodds.api.exact import count_or_advise
from longodds.api.question import Request
from longodds.compiler.ir.program import Program
from longodds.compiler.pipeline import analyse, may_choose, offers_choices
from longodds.engines.exact.budget import Budget, worth_counting
from longodds.engines.exact.engine import count
from longodds.engines.question import Question
from longodds.engines.simulate.job import Job, TunedLookahead
from longodds.errors import Refusal
from longodds.model.games import Setup
from longodds.model.players import PlayerKind
from longodds.reporting import Silence, listening, notice
from longodds.results.strategy import Strategy
from longodds.stopping import seconds_left, time_limit

DEFAULT_EFFORT, UNCOMPILED_EFFORT = 6000, 200
_WORK_AN_EFFORT, _MOST_WORK = 500, 4e6  # Lookahead may spend this much on counting best play.


def or_first(request: Request) -> Question:
    """Returns the question with its player settled.

    That is the named player, or else the game's default player, or else the first. A notice tells
    of that last case, if there are choices to make.
    """
    default = request.setup.game.variants.default_player
    if not (request.names_player or default) and may_choose(request.setup):
        notice(
            "the player always takes the first choice; --player may also be random, best, "
            "lookahead or a policy of your own"
        )
    return request.or_played_by(default or PlayerKind.FIRST)


def prepare_job(
    question: Question,
    effort: int | None = None,
    backend: str | None = None,
    may_count: bool = True,
) -> Job:
    """Returns the simulation of a question, with whatever its player needs before it can play.

    Best play is counted, or else refused. Lookahead gets its effort, and follows best play if that
    is quick to count. Without `may_count`, nothing is counted for either.
    """
    setup, strategy = question.setup, None
    match question.player:
        case PlayerKind.BEST if may_count and may_choose(setup):
            strategy = count_or_advise(question, Budget()).strategy
        case PlayerKind.LOOKAHEAD if offers_choices(setup):
            question = replace(question, effort=effort or _usual_effort(setup))
            strategy = _best_play_if_quick(question) if may_count else None
        case PlayerKind.LEARNED if offers_choices(setup):
            from longodds.engines.learning.learner import learn

            table = learn(replace(question, effort=effort or 0), compiles=backend != "python")
            return Job(replace(question, effort=table.effort), backend, table=table)
        case PlayerKind.LOOKAHEAD | PlayerKind.LEARNED:
            question = question.played_by(PlayerKind.FIRST)
    return Job(question, backend, strategy)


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


def fallback_job(request: Request) -> Job:
    """Returns the simulation of a game that could not be counted.

    If no player is named, any choices are made by lookahead.
    """
    question = request.question
    if not request.names_player and offers_choices(request.setup):
        effort = request.effort or brief_effort(request.setup)
        return prepare_job(question.played_by(PlayerKind.LOOKAHEAD), effort, may_count=False)
    if question.player is PlayerKind.BEST:  # It has no choices, or it would have been refused.
        question = question.played_by(PlayerKind.FIRST)
    return prepare_job(question, request.effort)


def brief_effort(setup: Setup) -> int | None:
    """Returns the effort that gives a quick answer, if the game has a lookahead of its own."""
    tuned = setup.game.extra(TunedLookahead)
    return tuned.brief_effort if tuned else None


def cost_of_trials(job: Job) -> float:
    """Returns the cost of one game, as a multiple of that of lookahead at its usual effort."""
    if not job.plays_by_trials:
        return 0
    return job.question.effort / (brief_effort(job.setup) or _usual_effort(job.setup))


def _usual_effort(setup: Setup) -> int:
    return DEFAULT_EFFORT if isinstance(analyse(setup).outcome, Program) else UNCOMPILED_EFFORT
