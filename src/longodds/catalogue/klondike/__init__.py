"""Klondike: a simple policy as the rule, and a solver for open play."""

from dataclasses import replace

from longodds.catalogue import klondike_dead
from longodds.catalogue.klondike.files import read_deals
from longodds.catalogue.klondike.narrator import KlondikeNarrator
from longodds.catalogue.klondike.rule import klondike
from longodds.catalogue.klondike_dead.formula import dead_formula
from longodds.formulas.wants import Wants
from longodds.results.result import Result
from longodds.rules.game import Setup, as_game
from longodds.simulation.goals import Goal
from longodds.simulation.job import Job
from longodds.simulation.run import run
from longodds.solving.solver import Limits, Solver
from longodds.solving.work import Solving

_SOLVED, _PLAYED, _QUICK_POSITIONS = 2000, 200_000, 500_000


def _solver(setup: Setup, limits: Limits) -> Solver:
    from longodds.catalogue.klondike.solver import KlondikeSolver

    return KlondikeSolver(setup, limits)


def _three_figures(
    setup: Setup, games: int | None, seed: int | None, threads: int | None
) -> Result:
    winnable = run(Solving(setup, Limits(_QUICK_POSITIONS)), Goal(games or _SOLVED), seed, threads)
    policy = run(Job(setup), Goal(_PLAYED), winnable.seed, threads)
    layout = {name: setup.options[name] for name in ("draw", "columns")}
    dead_game = replace(klondike_dead.GAME, name="klondike-dead", address="klondike-dead")
    dead = dead_formula(dead_game.setup(layout, setup.pack.ranks), Wants())
    return replace(winnable, related=(*filter(None, [dead]), policy))


GAME = as_game(
    klondike,
    policy="a simple policy that sees no hidden card: foundations, then runs, then the waste",
    fixed_layout=True,
    countable=8,
    small_options={"columns": 2},
    prepare=klondike_dead.check_layout,
    narrator=KlondikeNarrator,
    solver=_solver,
    read_deals=read_deals,
    overview=_three_figures,
)
