"""Defines a program, which is a whole game as one control-flow graph.

It has no calls. Each has been inlined, or turned into jumps to a shared copy of its function.
"""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass, field
from typing import Any, TypeVar

from longodds.compiler.ir.faces import Faces
from longodds.compiler.ir.ops import Block, Chance, Op, PutBack, RandomIndex, Same, Show
from longodds.compiler.ir.types import CARD, Constant, Kind, Shape, Type, Variable
from longodds.model.chance import Source
from longodds.model.source import SourceLine
from longodds.model.streams import PUT_BACK

Result = TypeVar("Result")


class Unsupported(Exception):
    """`Unsupported` is raised for valid Python that the compiler or an engine cannot handle."""

    def __init__(self, at: SourceLine, what: str, advice: str = "") -> None:
        super().__init__(
            f"{at}: {what} ({advice or 'docs/reference/compiling.md lists what compiles'})"
        )


class RuleTooLarge(Unsupported):
    """The rule is past one of the compiler's limits on size."""

    def __init__(self, at: SourceLine) -> None:
        super().__init__(
            at,
            "the rule is too large",
            "docs/reference/compiling.md gives the limits, which a short --seconds lowers",
        )


@dataclass(frozen=True)
class Switches:
    """`Switches` select a form of a rule's program. No switch changes the game that it plays."""

    shows_offers: bool = False  # Each offer is described, even where no card is face down.
    defers_shuffles: bool = False  # A list is shuffled by one op, which only counting can run.
    hints: frozenset[str] = frozenset()  # These hints are compiled in, for a search.
    varied: frozenset[str] = frozenset()  # These options are read as the game runs.


@dataclass(eq=False)
class Program:
    """A `Program` is the typed form of one rule with its options and its deck."""

    blocks: list[Block]  # They are in reverse postorder, and a game starts in the first.
    faces: Faces
    yes_or_no: bool = False  # The rule answers True or False, as opposed to a score.
    hints: frozenset[str] = frozenset()  # The rule gives these, whether or not they are used.
    switches: Switches = Switches()  # It was compiled with these.
    _cache: dict[object, Any] = field(default_factory=dict, init=False, repr=False)

    def cached(self, analysis: Callable[..., Result], *arguments: Hashable) -> Result:
        """Returns `analysis(self, *arguments)`, computed only once. The program must be final."""
        key = analysis, arguments
        if key not in self._cache:
            self._cache[key] = analysis(self, *arguments)
        result: Result = self._cache[key]
        return result

    def ops(self) -> Iterator[Op]:
        return (op for block in self.blocks for op in block.ops)

    def uses(self, *kinds: type[Op]) -> bool:
        """Returns whether it has any op of these classes."""
        return any(isinstance(op, kinds) for op in self.ops())

    @property
    def sources(self) -> list[Source]:
        return list(dict.fromkeys(op.source for op in self.ops() if isinstance(op, Chance)))

    @property
    def tells_copies_apart(self) -> bool:
        """Returns whether the rule compares cards with `is`, which tells equal copies apart."""
        return any(isinstance(op, Same) and op.args[0].type.only is CARD for op in self.ops())

    @property
    def shows_cards(self) -> bool:
        """Returns whether it describes a choice whose options or view include cards."""
        return any(isinstance(op, Show) and op.args[0].type.only is CARD for op in self.ops())

    @property
    def puts_back(self) -> bool:
        """Returns whether the rule puts cards back into any deck."""
        streams = (op.stream for op in self.ops() if isinstance(op, RandomIndex))
        return self.uses(PutBack) or PUT_BACK in streams

    def leading_to(self, *kinds: type[Op]) -> set[Block]:
        """Returns the blocks from which a game can reach an op of these classes."""
        sources = self.predecessors()
        waiting = [block for block in self.blocks if any(isinstance(op, kinds) for op in block.ops)]
        found = set(waiting)
        for block in waiting:
            waiting += [source for source in sources[block] if source not in found]
            found.update(sources[block])
        return found

    def variables(self) -> list[Variable]:
        return list(dict.fromkeys(op.dest for op in self.ops() if op.dest))

    def kinds(self) -> Type:
        """Returns every kind of value that a game can hold."""
        found: set[Kind] = set()
        for op in self.ops():
            found.update(op.dest.type if op.dest else ())
            found.update(arg.kind for arg in op.args if isinstance(arg, Constant))
        for shape in list(Type.of(found).reach()):
            for slot in shape.slots:
                found.update(slot.type)
        return Type.of(found)

    def shapes(self) -> list[Shape]:
        return self.kinds().shapes

    def predecessors(self) -> dict[Block, list[Block]]:
        found: dict[Block, list[Block]] = {block: [] for block in self.blocks}
        for block in self.blocks:
            for target in block.exit.targets:
                found[target].append(block)
        return found


def in_order(start: Block) -> list[Block]:
    """Returns the reachable blocks in reverse postorder, so only a loop's edge leads backwards."""
    finished: list[Block] = []
    seen = {start}
    stack = [(start, list(start.exit.targets))]
    while stack:
        block, waiting = stack[-1]
        if not waiting:
            finished.append(block)
            stack.pop()
        elif (target := waiting.pop()) not in seen:
            seen.add(target)
            stack.append((target, list(target.exit.targets)))
    return finished[::-1]
