"""Finds the immediate dominators and postdominators of a program's blocks."""

from collections.abc import Mapping, Sequence

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block
from longodds.compiler.ir.program import Program

Edges = Mapping[Block, Sequence[Block]]


def dominators(program: Program) -> dict[Block, Block | None]:
    """Maps each block to the last block that every game passes on its way there."""
    return _nearest(program.blocks, program.predecessors())


def postdominators(program: Program) -> dict[Block, Block | None]:
    """Maps each block to the first later block that every game from there passes, if any.

    Games that end with no outcome are ignored, and so are the blocks that only they reach.
    """
    ending = program.leading_to(ops.Return, ops.Finish)
    blocks = [block for block in reversed(program.blocks) if block in ending]
    onward = {block: [one for one in block.exit.targets if one in ending] for block in blocks}
    return _nearest(blocks, onward)


def _nearest(blocks: list[Block], before: Edges) -> dict[Block, Block | None]:
    """Solves the usual equations by iteration, with each set of blocks held as an integer."""
    bit = {block: 1 << place for place, block in enumerate(blocks)}
    everything = (1 << len(blocks)) - 1
    passed, is_settled = dict.fromkeys(blocks, everything), False
    while not is_settled:
        is_settled = True
        for block in blocks:
            common = everything if before[block] else 0
            for other in before[block]:
                common &= passed[other]
            if common | bit[block] != passed[block]:
                passed[block], is_settled = common | bit[block], False
    by_set = {bits: block for block, bits in passed.items()}
    return {block: by_set.get(passed[block] ^ bit[block]) for block in blocks}
