"""Defines Klondike, whose first choice is a simple policy, with its lookahead and its solver."""

import math
from collections.abc import Callable
from dataclasses import replace

from longodds.catalogue import klondike_dead, layouts
from longodds.catalogue.klondike.narrator import KlondikeNarrator
from longodds.catalogue.klondike.rule import klondike
from longodds.catalogue.klondike_dead.formula import dead_formula
from longodds.engines.exact.budget import Countable
from longodds.engines.exact.formula import Wants
from longodds.engines.question import Question
from longodds.engines.replay.narrator import Narration
from longodds.engines.simulate.job import Job, Overview, TunedLookahead
from longodds.engines.solve.in_progress import InProgress
from longodds.engines.solve.job import SolveJob
from longodds.engines.solve.solutions import Solution
from longodds.engines.solve.solver import Limits, Solver, TunedSolver
from longodds.inputs import whole
from longodds.model.games import Setup, Variants, Wording, as_game
from longodds.model.layouts.layout import Dealing
from longodds.model.layouts.position import PileRole
from longodds.model.layouts.spread import Spread
from longodds.model.players import PlayerKind, Seat
from longodds.reporting import Once, listening, so_far
from longodds.results.quantities import Estimate
from longodds.results.result import Result
from longodds.results.sampled import SampledResult
from longodds.runtime.goals import Goal
from longodds.runtime.run import run

_SOLVED, _PLAYED, _QUICK_POSITIONS = 800, 100_000, 500_000
_LOOKED_AHEAD, _LOW_EFFORT = 100, 200


def _check_options(setup: Setup) -> Setup:
    whole(setup.options["passes"], "passes")
    return klondike_dead.check_layout(setup)


def _solver(setup: Setup, limits: Limits) -> Solver:
    from longodds.catalogue.klondike.solver import KlondikeSolver

    return KlondikeSolver(setup, limits)


def _position_solver(question: Question, limits: Limits) -> Callable[[Spread], Solution]:
    from longodds.catalogue.klondike.in_progress import position_solver

    return position_solver(question.setup, limits)


def _share(
    setup: Setup, spread: Spread, limits: Limits, goal: Goal, seed: int | None, threads: int | None
) -> Result:
    from longodds.catalogue.klondike.unseen import winnable_share

    return winnable_share(setup, spread, limits, goal, seed, threads)


def _lookahead(setup: Setup, effort: int) -> Seat | None:
    from longodds.catalogue.klondike.lookahead import Planner
    from longodds.catalogue.klondike.searching import can_search

    # The planner spends a pass on looking through the stock.
    can_plan = can_search(setup) and not setup.options["passes"]
    return Planner(setup, effort).seat if can_plan else None


def _four_figures(
    setup: Setup,
    games: int | None,
    seed: int | None,
    threads: int | None,
    effort: int | None,
    scale: float,
) -> Result:
    """Returns the winnable share, and three more.

    Those are the shares that are dead at the start, won by the simple policy and won by lookahead.
    """
    question = Question.of(setup)
    solving = SolveJob(question, Limits(_QUICK_POSITIONS))
    winnable = run(solving, Goal(games or math.ceil(_SOLVED * scale)), seed, threads)
    if winnable.stopped == "interrupt":
        return winnable
    so_far(lambda: _split_undecided(winnable))
    with listening(Once()):  # The figure so far stays on show.
        policy = run(Job(question), Goal(math.ceil(_PLAYED * scale)), winnable.seed, threads)
    layout = {name: setup.options[name] for name in ("draw", "columns")}
    dead_game = replace(klondike_dead.GAME, name="klondike-dead", address="klondike-dead")
    dead = dead_formula(dead_game.setup(layout, setup.pack.ranks), Wants())
    player = Job(question.played_by(PlayerKind.LOOKAHEAD, effort or _LOW_EFFORT))
    most = math.ceil(_LOOKED_AHEAD * scale)
    with listening(Once()):
        strong = run(player, Goal(min(games or most, most)), winnable.seed, threads)
    found = _split_undecided(winnable)
    remark = "Lookahead is at a low effort here. simulate --player lookahead wins more."
    remarks = found.remarks + (remark,) * (effort is None)
    return replace(found, related=(*filter(None, [dead]), policy, strong), remarks=remarks)


def _split_undecided(winnable: SampledResult) -> SampledResult:
    """Counts half of the undecided deals as winnable.

    The quick search leaves about one deal in 25 undecided, and longer ones win nearly half of
    those.
    """
    chance = winnable.probability
    if not winnable.unfinished or not isinstance(chance, Estimate):
        return winnable
    middle = chance.value + winnable.unfinished / winnable.games / 2
    remark = "The estimate takes half of the undecided deals to be winnable."
    return replace(winnable, probability=replace(chance, value=middle), remarks=(remark,))


GAME = as_game(
    klondike,
    wording=Wording(
        policy="a simple policy that sees no hidden card: foundations, then runs, then the waste",
        unsaid={"passes": 0, "give_up": True},
    ),
    variants=Variants(
        prepare=_check_options,
        small={"columns": 2},
        by_hand={"give_up": False},
        default_player=PlayerKind.FIRST,
        headline_games=400,
    ),
    extras=(
        Dealing(layouts.klondike, whole_deck=True),
        Countable(8, most_for_best=20, counts_dealt=True),
        Narration(KlondikeNarrator),
        TunedSolver(_solver),
        InProgress((PileRole.STOCK, PileRole.WASTE), _position_solver, _share),
        TunedLookahead(_lookahead, _LOW_EFFORT),
        Overview(_four_figures),
    ),
)
