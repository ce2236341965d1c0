"""Where each sequence lives, and how much room it starts with. Any of them can still grow."""

from collections import Counter

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import shape_of
from longodds.compiler.passes.lifetimes import one_at_a_time

SMALL = 8
LARGEST_SOLITARY = 512


def find_capacities(program: Program, cards: int) -> None:
    """A solitary sequence keeps one place for the whole game, with room for a deck and more."""
    shapes = [shape for shape in program.shapes() if not shape.dissolved]
    held = {inner for shape in shapes for slot in shape.slots for inner in slot.type.shapes}
    live = {block: set(block.live) for block in program.blocks}
    for shape in one_at_a_time(program, live):
        shape.solitary = shape.items is not None and shape not in held
    written = Counter(
        shape_of(op.args[0]) for op in program.ops() if isinstance(op, ops.Append | ops.Insert)
    )
    for shape in shapes:
        if shape.solitary:
            shape.capacity = min(max(2 * cards, 64), LARGEST_SOLITARY)
        elif shape.items:
            shape.capacity = max(written[shape], SMALL)
