"""From a rule's syntax tree to a flat program of small steps that can pause at any draw or choice.

Helpers are inlined, and loops, comprehensions and short circuits become jumps. The compiler, the
exact engine and the solver all start from this one form.
"""

from longodds.compiler.lowering.flow import tidy
from longodds.compiler.lowering.program import Program, Unsupported
from longodds.compiler.lowering.statements import Lowerer
from longodds.model.games import Setup

__all__ = ["Program", "Unsupported", "lower", "may_choose"]


def lower(setup: Setup, size: int | None = None) -> Program:
    """The program for a setup, whose deck holds `size` cards if that is fewer than the pack's."""
    return tidy(Lowerer(setup, size or setup.pack.size).rule())


def may_choose(setup: Setup) -> bool:
    """False only when no game with these options can reach `player.choose`."""
    try:
        return setup.game.takes_player and lower(setup).uses("choose")
    except Unsupported:
        return True
