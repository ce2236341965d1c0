"""Defines the graph that inference walks. Each call inlines a copy of its function, a context.

The exceptions are a recursive call, and in a large rule the calls that share a subroutine.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from longodds.compiler.frontend import steps
from longodds.compiler.frontend.steps import Function, Name
from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Unsupported
from longodds.compiler.ir.types import Shape, Value, Variable
from longodds.model.source import SourceLine

Names = dict[Name, Value]
RESULT = Name("%result")
_INHERITED_ROLES = (ops.Role.GATHERS, ops.Role.SORTS, ops.Role.SEARCHES, ops.Role.PERMUTES)


class TypedStep(NamedTuple):
    """A `TypedStep` is a step, specialised to the kinds of its operands.

    `arm` records the case that was taken at each `Walker.split` so far in this step.
    """

    block: steps.Block
    number: int
    arm: tuple[Hashable, ...] = ()

    @property
    def step(self) -> steps.Step:
        return self.block.steps[self.number]


@dataclass(eq=False)
class FlowEdge:
    """A `FlowEdge` carries the values of the live names into a node.

    Its block is filled in at the end, with the copies that the target's parameters need.
    """

    source: FlowNode | None
    target: FlowNode
    names: Names
    block: ops.Block = field(default_factory=ops.Block)


@dataclass(eq=False)
class FlowNode:
    """A `FlowNode` starts a typed block: at a step, or where its context returns or raises.

    Nodes that are waiting to be walked are taken by their `order`.
    """

    context: Context
    position: TypedStep | None
    order: tuple[int, ...]
    raises: type | None = None
    incoming: dict[Hashable, FlowEdge] = field(default_factory=dict)
    # These are phi nodes, for the names on which the incoming edges differ.
    parameters: dict[Name, Variable] = field(default_factory=dict)
    block: ops.Block = field(default_factory=ops.Block)
    # Each edge maps to its key in its target's `incoming`.
    outgoing: dict[FlowEdge, Hashable] = field(default_factory=dict)
    # Its last walk found these, which count only if a game can get here.
    obstacle: Unsupported | None = None
    comparisons: list[tuple[Value, Value, SourceLine]] = field(default_factory=list)
    prints: SourceLine | None = None


@dataclass(eq=False)
class CallSite:
    """A `CallSite` is one call of a context. Only a recursive context has more than one."""

    caller: Context
    position: TypedStep
    names: Names
    args: list[Value]
    line: SourceLine
    result: Value | None  # If this is set, the call gives it in place of what the function returns.
    entry: FlowEdge | None = None


@dataclass(eq=False)
class Context:
    """A `Context` is one copy of a function, with its own nodes, variables and shapes."""

    function: Function
    parent: Context | None
    order: tuple[int, ...]
    line: SourceLine  # This is the line of the call, in the rule's own code.
    cache: object = None  # This is the `lru_cache` wrapper that it was called through, if any.
    is_shared: bool = False  # A subroutine has no parent, and is entered from its `users`.
    copies: int = 1  # The calls above it seem to need this many copies of this function.
    users: dict[Context, None] = field(default_factory=dict)
    # These nodes wait for a subroutine's exits.
    readers: dict[FlowNode, None] = field(default_factory=dict)
    results: dict[type | None, Value] = field(default_factory=dict)  # Each exit gives this value.
    sites: dict[Hashable, CallSite] = field(default_factory=dict)
    nodes: dict[TypedStep, FlowNode] = field(default_factory=dict)
    exits: dict[type | None, FlowNode] = field(default_factory=dict)
    callees: dict[Hashable, Context] = field(default_factory=dict)
    variables: dict[Hashable, Variable] = field(default_factory=dict)
    shapes: dict[Hashable, Shape] = field(default_factory=dict)

    @cached_property
    def role(self) -> ops.Role | None:
        """Returns the role of its ops, which a library helper may inherit from its caller."""
        own, above = self.function.role, self.parent.role if self.parent else None
        is_inside = above is ops.Role.GATHERS and self.function.file is None
        if own is ops.Role.HELPS or (is_inside and own is None):
            return above if above in _INHERITED_ROLES else None
        return own

    def ancestors(self) -> Iterator[Context]:
        """Yields this context, its caller, and so on outwards."""
        context: Context | None = self
        while context:
            yield context
            context = context.parent

    def descendants(self) -> list[Context]:
        """Returns this context and all that it calls, however deeply."""
        return self._closure(lambda context: context.callees.values())

    def callers(self) -> list[Context]:
        """Returns this context and all that may be running when it is."""
        return self._closure(lambda context: [context.parent] if context.parent else context.users)

    def _closure(self, neighbours: Callable[[Context], Iterable[Context]]) -> list[Context]:
        found, seen = [self], {self}
        for context in found:
            for other in neighbours(context):
                if other not in seen:
                    seen.add(other)
                    found.append(other)
        return found

    def all_nodes(self) -> list[FlowNode]:
        return [*self.nodes.values(), *self.exits.values()]


class Leave(ops.Exit):
    """Returns from a recursive function, with a target for each call. `add_frames` replaces it."""


@dataclass(eq=False)
class Enter(ops.Exit):
    """Calls a subroutine, which starts at the first target.

    Each further target is where the caller goes on after one of the `ways` out, which is None for a
    return and otherwise the class of an error.
    """

    callee: Context
    ways: tuple[type | None, ...]


@dataclass(eq=False)
class GoBack(ops.Exit):
    """Leaves a subroutine by one of its ways out, with the operand as the result."""

    way: type | None


class Receive(ops.Op):
    """Gives the result of the subroutine that has just been left."""
