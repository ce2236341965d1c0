"""Replaces each list with the first one met that has the same summary, so more states merge."""

from collections.abc import Callable, Hashable
from dataclasses import replace
from functools import partial

from longodds.compiler.ir.ops import Block
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import Shape
from longodds.compiler.masked.freezing import Freezer, Frozen, Ignoring, StandIn, thaw_all
from longodds.compiler.masked.step_state import StepState
from longodds.compiler.masked.stepper import Endless, Stepper
from longodds.compiler.masked.symmetry import Symmetry
from longodds.compiler.masked.undecided import Gap, Sealed
from longodds.compiler.masked.values import Deferred, HeapObject
from longodds.compiler.orders.folds import Fold, Folds, Summary

Items = tuple[Frozen, ...]
_DEEPEST = 3  # Lists that are made from lists are followed to this depth.


class StandIns:
    """`StandIns` finds such replacements, by running each list's folds on it.

    There are none where anything is relabelled, which would change what each list means.
    """

    def __init__(
        self, program: Program, symmetry: Symmetry, step_limit: int, look: Callable[[], None]
    ) -> None:
        self._folds, self._symmetry, self._step_limit = program.cached(Folds), symmetry, step_limit
        blocks = [block for fold in self._folds.all for block in fold.blocks]
        self._stepper = Stepper(replace(program, blocks=blocks), look) if blocks else None
        self._at: dict[Block, dict[Shape, StandIn]] = {}
        self._found: dict[Hashable, Items] = {}  # The key has a list's items.
        self._first: dict[Hashable, Items] = {}  # The key has the results of a list's folds.
        self._depth = 0

    def at(self, block: Block) -> dict[Shape, StandIn]:
        """Returns for each shape the function that replaces a list's items on entry to a block."""
        if block not in self._at:
            summaries = {} if self._symmetry.relabels else self._folds.summaries(block)
            self._at[block] = {
                shape: partial(self._stand_in, shape, summary)
                for shape, summary in summaries.items()
            }
        return self._at[block]

    def _stand_in(self, shape: Shape, summary: Summary, items: Items) -> Items:
        key = shape, summary, items
        if key not in self._found:
            if self._depth == _DEEPEST or not all(map(_is_context_free, items)):
                return items
            self._depth += 1
            try:
                states = tuple(self._fold(fold, shape, items) for fold in summary.folds)
                comes_to = shape, summary, states, min(len(items), summary.longest)
                self._found[key] = self._first.setdefault(comes_to, items)
            except (Deferred, Endless):  # It failed in a loop that this game may never run.
                self._found[key] = items
            finally:
                self._depth -= 1
        return self._found[key]

    def _fold(self, fold: Fold, shape: Shape, items: Items) -> Hashable:
        step_state = StepState(self._symmetry, 0, self._step_limit)
        assert self._stepper
        self._stepper.step(
            step_state, fold.entry, [], HeapObject(shape, [], thaw_all(items, self._symmetry))
        )
        assert step_state.stop
        stand_ins = self.at(fold.exits[step_state.stop])
        ignoring = Ignoring(stand_ins=stand_ins, observations=False)
        return step_state.stop, Freezer(step_state.values, self._symmetry, ignoring).frozen


def _is_context_free(item: Frozen) -> bool:
    """Returns whether an item means the same in any position, and can be read as it is."""
    if type(item) is not tuple:
        return not isinstance(item, Gap | Sealed)
    is_special = item[:1] in (("again",), ("promise",), ("used",))
    return not is_special and all(map(_is_context_free, item))
