"""Klondike: a simple policy as the rule, and a solver for open play."""

from dataclasses import replace

from longodds.catalogue import klondike_dead
from longodds.catalogue.klondike.files import read_deals
from longodds.catalogue.klondike.narrator import KlondikeNarrator
from longodds.catalogue.klondike.rule import klondike
from longodds.catalogue.klondike_dead.formula import dead_formula
from longodds.engines.exact.budget import Countable
from longodds.engines.exact.formula import Wants
from longodds.engines.replay.narrator import Narration
from longodds.engines.simulate.job import Job, Overview
from longodds.engines.solve.job import Solving
from longodds.engines.solve.solver import Limits, Solver, TunedSolver
from longodds.model.games import Setup, Variants, Wording, as_game
from longodds.model.layouts import FixedLayout
from longodds.results.result import Result
from longodds.runtime.goals import Goal
from longodds.runtime.run import run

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
    wording=Wording(
        policy="a simple policy that sees no hidden card: foundations, then runs, then the waste"
    ),
    variants=Variants(prepare=klondike_dead.check_layout, small={"columns": 2}),
    extras=(
        FixedLayout(read_deals),
        Countable(8),
        Narration(KlondikeNarrator),
        TunedSolver(_solver),
        Overview(_three_figures),
    ),
)
