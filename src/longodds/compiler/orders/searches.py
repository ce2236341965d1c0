"""Makes a loop that stops early go on to the end of its list, if stopping could hide a fault.

`any(TABLE[card.name] for card in hand)` gives the same answer in any order, unless a name is
missing from the table. Then it fails in only some orders. A loop that looks at every item fails in
all of them, and so its list can be a bag. If a count of the new program meets a fault, it must go
back to the old one, since that fault may be one that the rule would never meet.
"""

from copy import copy
from dataclasses import replace

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block
from longodds.compiler.ir.program import Program, in_order
from longodds.compiler.ir.types import BOOL, Constant, Type, Variable
from longodds.compiler.orders.walks import Walks
from longodds.compiler.passes.liveness import find_live


def with_whole_searches(program: Program) -> Program:
    """Returns a copy of the program in which such loops go on, or itself if it has none."""
    walks = Walks(program)
    searches = list(filter(None, map(walks.search_that_hides_faults, walks.reads)))
    if not searches:
        return program
    twins = {block: Block(may_run_long=block.may_run_long) for block in program.blocks}
    # This has the block that takes the place of each edge that changes.
    detours: dict[tuple[Block, Block], Block] = {}
    sources, changed = program.predecessors(), set[Block]()
    for test, body, stop, end in searches:
        entries = [(one, block) for block in body for one in sources[block] if one not in body]
        if not changed.isdisjoint([*body, *dict(entries), stop, end]):
            continue  # It is inside another, or shares an edge with it.
        changed |= body
        found, at = Variable(Type([BOOL])), test.exit.at

        def setting(value: bool, onward: Block, found: Variable = found) -> Block:
            flag = ops.Copy(args=(Constant(value, BOOL),), dest=found, at=onward.ops[0].at)
            return Block([flag, ops.Jump(targets=(twins[onward],), at=flag.at)])

        for source, block in entries:
            detours[source, block] = setting(False, block)
        for block in body.intersection(sources[stop]) - {test}:
            detours[block, stop] = setting(True, test)
        onward = twins[stop], twins[end]
        detours[test, end] = Block([ops.Branch(args=(found,), targets=onward, at=at)])
    for block, twin in twins.items():
        targets = tuple(detours.get((block, one), twins[one]) for one in block.exit.targets)
        twin.ops = [*map(copy, block.ops[:-1]), replace(block.exit, targets=targets)]
    whole = replace(program, blocks=in_order(twins[program.blocks[0]]))
    find_live(whole)
    return whole
