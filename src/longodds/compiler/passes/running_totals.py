"""Finds the running totals, which are the variables that can only add to the final score.

Two games that differ only in such totals go on alike, so counting can leave them out of the state.
"""

import math
from fractions import Fraction
from typing import NamedTuple

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block, Op, Operator
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import FLOAT, INT, Constant, Value, Variable
from longodds.model.source import SourceLine

LARGEST_TOTAL = 2**32  # A larger value stays in the state, so that no sum of gains can overflow.
_LARGEST_FACTOR = 2**16
_DECIMALS = 10**4  # A float may scale the score if it has no more decimal places than this.

# This maps each live variable to what each unit of it adds to the score. If the variable has some
# other effect, it maps to a line where that is so.
Factors = dict[Value, int | Fraction | SourceLine]


class RunningTotals(NamedTuple):
    """`RunningTotals` lists the totals `at` each pause, each with a whole factor.

    A total adds to the score its value, times its factor, times the `unit`. `other_uses` has a line
    for each of the other variables, at which it does more than that.
    """

    at: dict[ops.Exit, list[tuple[Variable, int]]]
    unit: Fraction
    other_uses: dict[tuple[ops.Exit, Value], SourceLine]


def find_running_totals(program: Program) -> RunningTotals:
    """Returns the variables that add the same multiple of themselves to the score on every path."""
    factors = _factors_on_entry(program)
    exact: dict[ops.Exit, list[tuple[Variable, int | Fraction]]] = {}
    other_uses: dict[tuple[ops.Exit, Value], SourceLine] = {}
    for pause in (op for op in program.ops() if isinstance(op, ops.Pause)):
        for variable, factor in factors.get(pause.targets[0], {}).items():
            if isinstance(factor, SourceLine):
                other_uses[pause, variable] = factor
            elif isinstance(variable, Variable) and variable.type.only is INT:
                if variable is not pause.dest and variable not in pause.args:
                    exact.setdefault(pause, []).append((variable, factor))
    scale = math.lcm(*(factor.denominator for found in exact.values() for _, factor in found))
    at = {
        pause: [(one, int(times * scale)) for one, times in found if _is_modest(times * scale)]
        for pause, found in exact.items()
    }
    return RunningTotals(at, Fraction(1, scale), other_uses)


def _is_modest(factor: int | Fraction) -> bool:
    return -_LARGEST_FACTOR <= factor <= _LARGEST_FACTOR


def _factors_on_entry(program: Program) -> dict[Block, Factors]:
    """Returns the factors as each block starts. A block that leads to no score has none."""
    found: dict[Block, Factors] = {}
    scoring = program.leading_to(ops.Return, ops.Finish)
    changed = True
    while changed:
        changed = False
        for block in reversed(program.blocks):
            onward = [found[target] for target in block.exit.targets if target in found]
            if not onward and not isinstance(block.exit, ops.Return | ops.Finish):
                continue
            factors = _agreed(onward, block.exit.at)
            for target in (target for target in block.exit.targets if target not in scoring):
                # A game that has no score may still depend on a variable, as a condition does.
                factors |= dict.fromkeys(target.live, target.exit.at)
            for op in reversed(block.ops):
                _step_back(op, factors)
            if block in found:
                factors = _agreed([found[block], factors], block.exit.at)
            changed |= factors != found.get(block)
            found[block] = factors
    return found


def _agreed(paths: list[Factors], at: SourceLine) -> Factors:
    """Returns the factors that hold on all these paths, which part at the given line."""
    agreed = dict(paths[0]) if paths else {}
    for path in paths[1:]:
        for variable in [*agreed, *path]:
            ours, theirs = agreed.get(variable, 0), path.get(variable, 0)
            if ours != theirs and not isinstance(ours, SourceLine):
                agreed[variable] = theirs if isinstance(theirs, SourceLine) else at
    return agreed


def _step_back(op: Op, factors: Factors) -> None:
    """Changes the factors from those after an op to those before it."""
    outer = factors.pop(op.dest, 0) if op.dest else 1
    inner = _linear_factors(op)
    for place, arg in enumerate(op.args):
        so_far = factors.get(arg, 0)
        if isinstance(arg, Constant) or isinstance(so_far, SourceLine):
            continue
        if place not in inner:
            factors[arg] = op.at
        else:
            factors[arg] = outer if isinstance(outer, SourceLine) else so_far + outer * inner[place]


def _linear_factors(op: Op) -> dict[int, int | Fraction]:
    """Maps the place of each operand that the op only scales and adds to its factor."""
    constants = [arg.value if isinstance(arg, Constant) else None for arg in op.args]
    is_float = any(FLOAT in arg.type for arg in op.args)
    match op, constants:
        case ops.Copy() | ops.Return() | ops.ToFloat(), _:
            return {0: 1}
        case ops.Report(), ["", _, 1]:
            return {1: 1}
        case ops.Arithmetic(Operator.ADD | Operator.SUB as sign), _ if not is_float:
            return {0: 1, 1: 1 if sign is Operator.ADD else -1}
        case ops.Arithmetic(Operator.MUL), [int() | float() as number, None]:
            return _if_short(1, number)
        case ops.Arithmetic(Operator.MUL), [None, int() | float() as number]:
            return _if_short(0, number)
        case ops.Arithmetic(Operator.TRUEDIV), [None, float() as number] if number:
            return _if_short(0, 1 / number)
    return {}


def _if_short(place: int, number: float) -> dict[int, int | Fraction]:
    """Gives an operand this factor, unless it would turn whole numbers into rounded floats."""
    if not abs(number) <= _LARGEST_FACTOR:
        return {}
    factor = Fraction(str(number + 0))
    return {} if _DECIMALS % factor.denominator else {place: factor}
