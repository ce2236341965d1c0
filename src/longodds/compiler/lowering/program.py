"""The lowered form of a rule: blocks of one-operation steps over named variables.

A step's `kind` is one of:

- `copy`, `unset`, `check` (a copy that fails on an unset variable), `tick` (one loop pass);
- a name from the `operator` module: `add`, `iadd`, `neg`, `not_`, `eq`, `is_`, `contains`,
  `getitem`, `setitem`, `delitem`...; `getslice`, `setslice` and `delslice` take three bounds;
- `list`, `tuple`, `set`, `dict` (keys and values in turn): build one from the arguments;
- `attr` and `method` (`detail` is the name), `call` (`detail` is the library function);
- `indexable` (something that a loop can index; `detail` is true if the order is of no account),
  `unpack` (the same, of length `detail`), `sort_by` (items, keys, reverse);
- `size_mark` (a dict's, set's or deque's length, or 0 for a list) and `same_size` (fails if a loop
  has changed that),
  `summand` (a term of `sum`, which must add without rounding), `defaultdict`, `index`;
- `left`, `put_back` (one card);
- last in a block: `jump`, `branch`, `return`, `fail`, or a pause: `draw`, `choose`, `roll`
  (one step of `deck.shuffle`).
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from longodds.model.source import Line

PAUSES = ("draw", "choose", "roll")


class Unsupported(Exception):
    """Sound Python that an engine cannot take."""

    def __init__(self, at: Line, what: str, advice: str = "") -> None:
        advice = advice or "write it with whole numbers, cards, lists and plain functions"
        super().__init__(f"{at}: {what} ({advice})")


@dataclass(frozen=True, eq=False)
class Const:
    value: Any


Operand = str | Const  # a string names a variable


@dataclass
class Step:
    kind: str
    dest: str | None
    args: tuple[Operand, ...]
    at: Line
    detail: Any = None
    keywords: tuple[str, ...] = ()  # the names of the last arguments

    @property
    def reads(self) -> list[str]:
        return [arg for arg in self.args if isinstance(arg, str)]


@dataclass
class Block:
    steps: list[Step] = field(default_factory=list)
    exits: tuple[int, ...] = ()
    live: tuple[str, ...] = ()  # the variables whose values on entry may still be read


@dataclass
class Program:
    blocks: list[Block]  # a game starts in block 0

    def steps(self) -> Iterator[Step]:
        return (step for block in self.blocks for step in block.steps)

    def uses(self, *kinds: str) -> bool:
        return any(step.kind in kinds for step in self.steps())


def written_name(variable: str) -> str:
    """The variable as the rule spells it; empty for one that lowering made."""
    return variable.partition("@")[0]
