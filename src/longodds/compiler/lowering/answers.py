"""Whether a lowered rule answers True or False, or with a score."""

from collections import defaultdict

from longodds.compiler.lowering.program import Const, Operand, Program

_TRUTHS = {"eq", "ne", "lt", "le", "gt", "ge", "not_", "contains", "is_"}
_COPIES = {"copy", "check", "unset", "and_", "or_", "xor", "iand", "ior", "ixor"}
_UNKNOWN = {"getitem", "method"}


def answers_yes_or_no(program: Program) -> bool | None:
    """None where the answer comes out of a list, whose contents are not followed."""
    setters = defaultdict(list)
    for step in program.steps():
        setters[step.dest].append(step)
    sources: list[Operand] = [step.args[0] for step in program.steps() if step.kind == "return"]
    truth = unknown = False
    for source in sources:
        if isinstance(source, Const):
            truth |= isinstance(source.value, bool)
            if isinstance(source.value, int) and source.value not in (0, 1):
                return False
            continue
        for step in setters.pop(source, ()):
            if step.kind in _COPIES:
                sources += step.args
            elif step.kind in _TRUTHS or step.detail in ("red", bool):
                truth = True
            elif step.kind in _UNKNOWN:
                unknown = True
            else:
                return False
    return None if unknown else truth
