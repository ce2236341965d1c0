"""Defines FreeCell, a plain rule with hints, which the solver can also take up in progress."""

from collections.abc import Callable

from longodds.catalogue import checks, layouts
from longodds.catalogue.freecell.rule import freecell
from longodds.engines.exact.budget import Countable
from longodds.engines.question import Question
from longodds.engines.solve.in_progress import InProgress
from longodds.engines.solve.solutions import Solution
from longodds.engines.solve.solver import Limits
from longodds.model.games import Variants, as_game
from longodds.model.layouts.layout import Dealing
from longodds.model.layouts.position import PileRole
from longodds.model.layouts.spread import Spread


def _position_solver(question: Question, limits: Limits) -> Callable[[Spread], Solution]:
    from longodds.catalogue.freecell.in_progress import position_solver

    return position_solver(question, limits)


GAME = as_game(
    freecell,
    variants=Variants(prepare=checks.freecell, small={"cells": 1, "columns": 2}),
    extras=(
        Dealing(layouts.freecell, whole_deck=True),
        Countable(6, counts_dealt=True),
        InProgress((PileRole.CELLS,), _position_solver),
    ),
)
