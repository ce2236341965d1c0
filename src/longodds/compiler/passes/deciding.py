"""Where a game is decided: the comparisons that win it, and the forks that part its ways."""

from collections import defaultdict
from collections.abc import Callable

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block, Op, Role
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import BOOL, FLOAT, INT, Constant, Value
from longodds.compiler.passes.loops import loops_in

Setters = defaultdict[Value | None, list[tuple[Op, Block]]]


def deciding_comparisons(program: Program, is_win: Callable[[object], bool]) -> list[ops.Compare]:
    """As in `return points >= 37`. How nearly one held is a score in disguise.

    If a game can also be won in some other way there are none, since they would lead past it.
    """
    setters: Setters = defaultdict(list)
    waiting: list[tuple[Value, Block]] = []
    for block in program.blocks:
        for op in block.ops:
            setters[op.dest].append((op, block))
            if isinstance(op, ops.Return | ops.Report):
                waiting.append((op.args[1 if isinstance(op, ops.Report) else 0], block))
    sources, unvisited, causes = program.predecessors(), setters.copy(), list[Op]()
    for value, block in waiting:
        if not isinstance(value, Constant):
            for op, where in unvisited.pop(value, ()):
                if isinstance(op, ops.Copy):
                    waiting.append((op.args[0], where))
                else:
                    causes.append(op)
        elif is_win(value.value):
            causes += [source.exit for source in sources[block]]
    found = [_comparison_behind(cause, setters) for cause in causes]
    return [one for one in dict.fromkeys(found) if one] if all(found) else []


def _comparison_behind(op: Op, setters: Setters) -> ops.Compare | None:
    while isinstance(op, ops.Branch | ops.Copy) or _negates(op):
        if len(setters[op.args[0]]) != 1:
            return None
        op = setters[op.args[0]][0][0]
    is_numeric = all(arg.type.only in (INT, FLOAT) for arg in op.args)
    return op if isinstance(op, ops.Compare) and is_numeric else None


def _negates(op: Op) -> bool:
    if not isinstance(op, ops.Compare | ops.Arithmetic):
        return False
    return op.args[0].type.only is BOOL and isinstance(op.args[1], Constant)


def forks(program: Program) -> list[ops.Branch]:
    """The branches that a game meets at most once, and those by which `max` and `min` pick."""
    in_loops = set().union(*loops_in(program).values())
    return [
        fork
        for block in program.blocks
        if isinstance(fork := block.exit, ops.Branch)
        and (block not in in_loops or fork.role is Role.KEEPS_BEST)
        and not any(isinstance(target.exit, ops.Fail | ops.Defer) for target in fork.targets)
    ]
