"""A lowered program as Python functions, one to a block, that run from one pause to the next."""

import itertools
import operator
import traceback
from collections import Counter, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from types import MappingProxyType
from typing import Any

from longodds.compiler.lowering.program import (
    PAUSES,
    Block,
    Const,
    Operand,
    Program,
    Step,
    Unsupported,
)
from longodds.engines.exact.holders import Counts, Dict, Set, Unmergeable, any_order, guarded
from longodds.engines.exact.masks import Face, MaskedCard
from longodds.engines.exact.symmetry import Symmetry
from longodds.model.deck import Misplay
from longodds.model.source import Line


class _Unset:
    def __repr__(self) -> str:
        return "unset"


UNSET = _Unset()
_SIGNS = {
    "add": "+",
    "sub": "-",
    "eq": "==",
    "ne": "!=",
    "lt": "<",
    "le": "<=",
    "gt": ">",
    "ge": ">=",
}
_FORMS = {
    **{kind: f"{{to}} = {{0}} {sign} {{1}}" for kind, sign in _SIGNS.items()},
    "copy": "{to} = {0}",
    "unset": "{to} = UNSET",
    "check": "{to} = {0}\nif {to} is UNSET: raise UnboundLocalError('a variable has no value yet')",
    "tick": "run.steps -= 1\nif run.steps < 0: raise Endless",
    "fail": "raise Misplay('the rule raises an error, or an assert fails')",
    "left": "{to} = run.left",
    "put_back": "run.left += 1\nrun.returned.append({0})",
    "not_": "{to} = not {0}",
    "getitem": "{to} = {0}[{1}]",
    "getslice": "{to} = {0}[{1}:{2}:{3}]",
    "setslice": "{0}[{1}:{2}:{3}] = {4}",
    "delslice": "del {0}[{1}:{2}:{3}]",
    "list": "{to} = [{all}]",
    "tuple": "{to} = ({all})",
    "set": "{to} = Set([{all}])",
    "dict": "{to} = build_dict({all})",
    "attr": "{to} = {0}.{detail}",
    "indexable": "{to} = indexable({0}, {detail})",
    "unpack": "{to} = unpack({0}, {detail})",
    "size_mark": "{to} = size_mark({0})",
    "same_size": "if size_mark({0}) != {1}: raise RuntimeError('it changed size during the loop')",
    "summand": "{to} = summand({0})",
    "defaultdict": "{to} = Dict(symmetry, (), {detail.__name__})",
    "sort_by": "sort_by({all})",
    "is_": "{to} = same_thing({all})",
}


class Endless(Exception):
    """The step limit was passed between two pauses."""


@dataclass
class Run:
    """One stretch of a game. At its end, `stop` is the block that paused or returned."""

    left: int
    steps: int
    returned: list[Any] = field(default_factory=list)
    stop: int = 0
    argument: Any = None  # the score, or the number of choices


class Stepper:
    def __init__(self, program: Program, symmetry: Symmetry) -> None:
        self.program = program
        self._lines: list[Line] = []
        self._names: dict[str, Any] = {
            **{
                thing.__name__: thing
                for thing in (Endless, Misplay, Set, indexable, unpack, sort_by, same_thing)
            },
            "UNSET": UNSET,
            "symmetry": symmetry,
            **{thing.__name__: thing for thing in (Dict, size_mark, summand)},
            "operator": operator,
            "build_dict": lambda *parts: Dict(symmetry, zip(parts[::2], parts[1::2], strict=True)),
        }
        self._symmetry = symmetry
        self._stand_ins: dict[Any, Any] = {
            set: Set,
            dict: partial(Dict, symmetry),
            Counter: partial(Counts, symmetry),
        }
        self._guarded: dict[int, str] = {}
        source = [
            line
            for number, block in enumerate(program.blocks)
            for line in self._write(number, block)
        ]
        exec(compile("\n".join(source), "<steps>", "exec"), self._names)

    def run(self, block: int, values: list[Any], run: Run) -> tuple[Any, ...]:
        """Run from a block's live values to the next pause. Gives the live values of the block
        after it, with None where the card or the choice will go."""
        function: Callable[..., Any] | None = self._names[f"block_{block}"]
        state: Any = values
        while function:
            function, state = function(run, *state)
        return tuple(state)

    def line_of(self, error: BaseException) -> Line | None:
        frames = traceback.walk_tb(error.__traceback__)
        numbers = [number for frame, number in frames if frame.f_code.co_filename == "<steps>"]
        return self._lines[numbers[-1] - 1] if numbers else None

    def _write(self, number: int, block: Block) -> list[str]:
        lines = [f"def block_{number}(run, {self._listed(block.live)}):"]
        self._lines.append(block.steps[0].at)
        named = _name_tests(self.program, block) if not self._symmetry.pack.names else {}
        for step in block.steps:
            try:
                text = self._step(number, block, step, named)
            except Unmergeable as reason:
                raise Unsupported(step.at, *reason.args) from None
            lines += [f" {line}" for line in text.splitlines()]
            self._lines += [step.at] * len(text.splitlines())
        return lines

    def _step(self, number: int, block: Block, step: Step, named: dict[str, Step]) -> str:
        args, to, kind = (
            [*map(self._operand, step.args)],
            self._operand(step.dest or "@"),
            step.kind,
        )
        lives = [self.program.blocks[target].live for target in block.exits]
        onward = [
            f"block_{target}, ({self._listed(live)})"
            for target, live in zip(block.exits, lives, strict=True)
        ]
        if kind == "jump":
            return f"return {onward[0]}"
        if kind == "branch":
            return f"if {args[0]}: return {onward[0]}\nreturn {onward[1]}"
        if kind in (*PAUSES, "return"):
            stop = f"run.stop, run.argument, {to} = {number}, {[*args, None][0]}, None"
            return f"{stop}\nreturn None, ({self._listed(lives[0] if lives else ())})"
        if step.dest in named:
            return f"{to} = {args[0]}"
        if kind in ("eq", "ne") and step.args[0] in named:
            return f"{to} = {'not ' * (kind == 'ne')}{args[0]}.is_named({args[1]})"
        if kind in _FORMS:
            return _FORMS[kind].format(
                *args, to=to, all=self._listed(step.args), detail=step.detail
            )
        keywords = [""] * (len(args) - len(step.keywords)) + [f"{name}=" for name in step.keywords]
        spelt = [keyword + arg for keyword, arg in zip(keywords, args, strict=True)]
        if kind == "method":
            return f"{to} = {spelt[0]}.{step.detail}({', '.join(spelt[1:])})"
        if kind != "call":
            return f"{to} = operator.{kind}({', '.join(args)})"
        self._names[f"call{to}"] = self._stand_ins.get(step.detail, step.detail)
        return f"{to} = call{to}({', '.join(spelt)})"

    def _listed(self, operands: tuple[Operand, ...]) -> str:
        return "".join(f"{self._operand(operand)}, " for operand in operands)

    def _operand(self, operand: Operand) -> str:
        if isinstance(operand, str):
            return "v" + operand.partition("@")[2]
        if id(operand.value) not in self._guarded:
            name = self._guarded[id(operand.value)] = f"constant{len(self._guarded)}"
            self._names[name] = guarded(operand.value, self._symmetry)
        return self._guarded[id(operand.value)]


def _name_tests(program: Program, block: Block) -> dict[str, Step]:
    """The variables that hold a card's name only for the next step to compare with a string."""
    return {
        step.dest: test
        for step, test in itertools.pairwise(block.steps)
        if step.dest and (step.kind, step.detail) == ("attr", "name") and test.kind in ("eq", "ne")
        if test.args[0] == step.dest
        and isinstance(test.args[1], Const)
        and type(test.args[1].value) is str
        if sum(step.dest in other.reads for other in program.steps()) == 1
    }


def indexable(items: Any, order_is_free: bool = False) -> Any:
    if isinstance(items, list | tuple | deque | range | str):
        return items
    if order_is_free and isinstance(items, Set | Dict):
        # Which of two equal lists max returns does depend on the order.
        if not any(
            isinstance(value, list | deque | Set | Dict) for value in getattr(items, "held", ())
        ):
            return any_order(items)
    snapshots = itertools.combinations, itertools.permutations, itertools.product
    if isinstance(items, (Set, Dict, Face, MappingProxyType, type({}.keys()), *snapshots)):
        return list(items)
    raise Unmergeable(f"a loop runs over a {type(items).__name__}", "loop over a list")


def size_mark(holder: Any) -> int:
    return len(holder) if isinstance(holder, Set | Dict | deque) else 0


def summand(term: Any) -> Any:
    if isinstance(term, float) and not (abs(term) < 2**30 and (term * 1024).is_integer()):
        raise Unmergeable("sum rounds floats in a way of its own", "use whole numbers or Fraction")
    return term


def unpack(items: Any, length: int) -> Any:
    items = indexable(items)
    if len(items) != length:
        raise ValueError(f"{len(items)} values cannot be unpacked into {length}")
    return items


def sort_by(items: list[Any], keys: list[Any], reverse: Any) -> None:
    order = sorted(range(len(items)), key=keys.__getitem__, reverse=bool(reverse))
    items[:] = [items[place] for place in order]


def same_thing(one: Any, other: Any) -> Any:
    if isinstance(one, MaskedCard) and isinstance(other, MaskedCard):
        return one == other  # the pack holds one object for each kind of card
    if any(
        side is None or isinstance(side, bool | list | deque | Set | Dict) for side in (one, other)
    ):
        return one is other
    raise Unmergeable("is compares something other than None", "use ==")
