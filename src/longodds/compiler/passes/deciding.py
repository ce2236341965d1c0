"""Where a game is decided: the comparisons that win it, and the forks that part its ways."""

from collections import defaultdict
from collections.abc import Callable
from typing import NamedTuple

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block, Op, Role
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import BOOL, FLOAT, INT, Constant, Value
from longodds.compiler.passes.loops import loops_in

Setters = defaultdict[Value | None, list[tuple[Op, Block]]]
_NO_OUTCOME = (ops.Fail, ops.Defer, ops.LeaveOut)
_MOST_FOLLOWED = 12  # blocks


def deciding_comparisons(program: Program, is_win: Callable[[object], bool]) -> list[ops.Compare]:
    """As in `return points >= 37`. How nearly one held is a score in disguise.

    If a game can also be won in some other way there are none, since they would lead past it.
    """
    setters = _setters(program)
    waiting: list[tuple[Value, Block]] = []
    for block in program.blocks:
        for op in block.ops:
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


def _setters(program: Program) -> Setters:
    setters: Setters = defaultdict(list)
    for block in program.blocks:
        for op in block.ops:
            setters[op.dest].append((op, block))
    return setters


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


class Side(NamedTuple):
    """One answer to a test. The `comparison` behind it may tell how nearly it was given."""

    test: ops.Branch | ops.Compare
    answer: bool
    comparison: ops.Compare | None
    wins: bool  # for sure, with no further test
    leads_to: Op | Block  # which the several tests that end one loop share
    is_of_the_stock: bool  # it asks how many cards are left


def sides_of_forks(program: Program, is_win: Callable[[object], bool]) -> list[Side]:
    """Those that may lead to a win, the sure ones and the latest first.

    A fork is a branch that a game meets at most once, one by which `max` or `min` picks, or any
    test that wins on the spot.
    """
    in_loops, setters = set().union(*loops_in(program).values()), _setters(program)
    sides: list[Side] = []
    for block in program.blocks:
        for place, test in enumerate(block.ops):
            if isinstance(test, ops.Branch):
                if any(isinstance(target.exit, _NO_OUTCOME) for target in test.targets):
                    continue
                is_fork = block not in in_loops or test.role is Role.KEEPS_BEST
                truth: Value | None = test.args[0]
                rest = block.ops[place:]
            elif isinstance(test, ops.Compare) and test.dest not in _branched_on(block):
                is_fork, truth, rest = False, test.dest, block.ops[place + 1 :]
            else:
                continue
            for answer in (True, False):
                result = _settled_result(rest, {truth: answer})
                wins = result is not None and is_win(result)
                if wins or (is_fork and result is None):
                    ends_loop = isinstance(test, ops.Branch) and block in in_loops
                    goal = block.exit.targets[not answer] if ends_loop else test
                    comparison = _comparison_behind(test, setters)
                    is_of_the_stock = _counts_the_stock(comparison, setters)
                    sides.insert(0, Side(test, answer, comparison, wins, goal, is_of_the_stock))
    return sorted(sides, key=lambda side: not side.wins)


def _counts_the_stock(comparison: ops.Compare | None, setters: Setters) -> bool:
    operands = comparison.args if comparison else ()
    return any(isinstance(op, ops.CardsLeft) for one in operands for op, _ in setters[one])


def _branched_on(block: Block) -> tuple[Value, ...]:
    return block.exit.args if isinstance(block.exit, ops.Branch) else ()


def _settled_result(rest: list[Op], known: dict[Value | None, object]) -> object:
    """What the game returns, if that follows from the values known. Otherwise None."""

    def value_of(operand: Value) -> object:
        return operand.value if isinstance(operand, Constant) else known.get(operand)

    for _ in range(_MOST_FOLLOWED):
        for op in rest:
            if isinstance(op, ops.Return | ops.Report):
                return value_of(op.args[1 if isinstance(op, ops.Report) else 0])
            known[op.dest] = value_of(op.args[0]) if isinstance(op, ops.Copy) else None
        end = rest[-1]
        if isinstance(end, ops.Jump):
            rest = end.targets[0].ops
        elif isinstance(end, ops.Branch) and (truth := value_of(end.args[0])) is not None:
            rest = end.targets[0 if truth else 1].ops
        else:
            break
    return None
