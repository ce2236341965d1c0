"""One way to end: if any game ends with reports, so do those that return a whole number."""

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import INT, TEXT, Constant


def report_returns(program: Program) -> None:
    if not program.uses(ops.Finish):
        return
    for block in program.blocks:
        if isinstance(last := block.exit, ops.Return):
            args = Constant("", TEXT), last.args[0], Constant(1, INT)
            block.ops[-1:] = [ops.Report(args=args, at=last.at), ops.Finish(at=last.at)]
