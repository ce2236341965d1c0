"""Runs the compiler's passes in order, from a rule to the program that every back end takes."""

from longodds.compiler.analysis import Analysis
from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program, Switches, Unsupported
from longodds.compiler.ir.verifier import verify
from longodds.compiler.passes.dead_code import remove_dead_code
from longodds.compiler.passes.guards import guard_constants
from longodds.compiler.passes.hints import mark_interchangeable
from longodds.compiler.passes.inference import Inferred, infer
from longodds.compiler.passes.lifetimes import find_capacities, replace_with_scalars
from longodds.compiler.passes.liveness import find_live
from longodds.compiler.passes.loops import mark_long_loops
from longodds.compiler.passes.mistakes import find_mistakes
from longodds.compiler.passes.recursion import add_frames
from longodds.compiler.passes.returns import answers_yes_or_no, report_returns
from longodds.compiler.passes.simplify import forward_copies, give_ties_to_constants, join_blocks
from longodds.compiler.passes.subroutines import link_subroutines
from longodds.model.cards import ShortPack
from longodds.model.games import Setup
from longodds.model.source import first_line


def translate_rule(setup: Setup, size: int, allowance: float, switches: Switches) -> Analysis:
    """Returns a new analysis of a rule. `pipeline.analyse` describes the arguments."""
    if isinstance(setup.pack, ShortPack):
        return Analysis(Unsupported(first_line(setup.game.rule), "a pack that lacks some cards"))
    try:
        inferred = infer(setup, size, allowance, switches)
    except Unsupported as obstacle:
        return Analysis(obstacle)
    inferred.program.switches = switches
    mistakes = find_mistakes(inferred.program, inferred.comparisons)
    try:
        return Analysis(inferred.obstacle or _finish(inferred, size), mistakes, inferred.prints)
    except Unsupported as obstacle:
        return Analysis(obstacle, mistakes, inferred.prints)


def _finish(inferred: Inferred, size: int) -> Program:
    """Runs the passes that follow inference, and returns the verified program."""
    program = inferred.program
    program.hints = inferred.hints
    report_returns(program)
    program.yes_or_no = answers_yes_or_no(program)
    guard_constants(program)
    add_frames(program, inferred.recursions)
    join_blocks(program)
    replace_with_scalars(program)
    link_subroutines(program)
    forward_copies(program)
    remove_dead_code(program)
    find_live(program)
    _check_ranks(program)
    join_blocks(program)
    find_live(program)
    give_ties_to_constants(program)
    mark_interchangeable(program)
    find_capacities(program, size)
    mark_long_loops(program)
    verify(program)
    return program


def _check_ranks(program: Program) -> None:
    """Raises `Unsupported` if the rule reads ranks on which its decks disagree."""
    if program.faces.attribute("rank") is None:
        for op in program.ops():
            if isinstance(op, ops.ReadCard) and op.part is ops.Part.RANK:
                what = "cards are ranked, and two further decks list one name in different places"
                raise Unsupported(op.at, what, "list the names in the same order")
