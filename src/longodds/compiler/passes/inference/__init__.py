"""Type inference. It writes each call out in place, picks the ops for the types that it finds, and
drops whatever a constant rules out."""

from dataclasses import dataclass

from longodds.compiler.ir.program import Program, Unsupported
from longodds.compiler.ir.types import Value
from longodds.compiler.passes.inference.assembly import Assembly, Recursion
from longodds.compiler.passes.inference.effects import Effects
from longodds.compiler.passes.inference.steps import Inference
from longodds.model.games import Setup
from longodds.model.source import Line


@dataclass
class Inferred:
    """If there is an `obstacle`, the program stops short wherever it met one."""

    program: Program
    recursions: list[Recursion]
    obstacle: Unsupported | None
    comparisons: list[tuple[Value, Value, Line]]  # each use of == or of a constant table
    prints: Line | None


def infer(setup: Setup, size: int) -> Inferred:
    ordered: set[Line] = set()
    while True:
        inference = Inference(setup, size, ordered)
        inference.settle()
        assembly = Assembly(inference.root, inference.start)
        effects = Effects(assembly.places)
        needing_order = effects.lines_that_need_order()
        if needing_order <= ordered:
            break
        ordered |= needing_order
    effects.check_cached_helpers()
    places = sorted(assembly.places, key=lambda place: place.order)
    return Inferred(
        *assembly.program(),
        obstacle=next((place.obstacle for place in places if place.obstacle), None),
        comparisons=[one for place in places for one in place.comparisons],
        prints=next((place.prints for place in places if place.prints), None),
    )
