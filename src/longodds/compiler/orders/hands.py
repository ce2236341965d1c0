"""Finds the hands of a program, which are lists whose cards can all be dealt in one event.

Every order of the deck is equally likely. So a card that goes straight into a list may as well be a
blank, until the list is first read. If the rest of the game then ignores the list's order, its
blanks need be filled in only one order for each set of cards.
"""

from collections.abc import Collection, Iterator

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block, Op, Role
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import CARD, Shape, shape_of
from longodds.compiler.orders.bags import Bags
from longodds.compiler.passes.liveness import Live, backwards

_MOST_READS = 12  # A hand may first be read at so many places. Each needs the code of a pause.
_ITEM_OPS = (
    ops.GetItem,
    ops.SetItem,
    ops.Append,
    ops.Insert,
    ops.Remove,
    ops.Shorten,
    ops.ShuffleList,
)


class Hands:
    """`Hands` finds which of the given draws can fill hands.

    Args:
        seen: The blocks from which a choice may come that needs to see the face-up cards.
        in_any_order: Whether to assume that the order of a hand never matters.

    Attributes:
        draws: This maps each such draw to the op that appends its card.
        reads: These are the ops before which a hand may have blanks that must be filled.
    """

    def __init__(
        self, program: Program, draws: Collection[Op], seen: set[Block], in_any_order: bool
    ) -> None:
        self._program = program
        live = {block: set(block.live) for block in program.blocks}
        appends = {draw: _append_of(draw, program, live) for draw in draws}
        self.draws = {draw: append for draw, append in appends.items() if append}
        self._follow_blanks()
        unfit = set(self._unfit(seen, in_any_order))
        if unfit:
            self.draws = {
                draw: one for draw, one in self.draws.items() if shape_of(one.args[0]) not in unfit
            }
            self._follow_blanks()

    def unfilled_before(self, op: Op) -> frozenset[Shape]:
        """Returns the shapes of the hands that may have blanks, just before an op."""
        return self._unfilled.get(op, frozenset())

    def _follow_blanks(self) -> None:
        """Works forwards through the program, to find where each hand may have blanks."""
        appends = set(self.draws.values())
        on_entry = {block: frozenset[Shape]() for block in self._program.blocks}
        self._unfilled: dict[Op, frozenset[Shape]] = {}
        self.reads: dict[Op, Shape] = {}
        changed = bool(appends)
        while changed:
            changed = False
            for block, unfilled in on_entry.items():
                for op in block.ops:
                    self._unfilled[op], shape = unfilled, _subject(op)
                    if op in appends:
                        unfilled |= {shape_of(op.args[0])}
                    elif shape in unfilled and (isinstance(op, ops.New) or _reads_items(op)):
                        assert shape
                        self.reads |= {} if isinstance(op, ops.New) else {op: shape}
                        unfilled -= {shape} if shape.is_singleton else set()
                for target in block.exit.targets:
                    changed |= not unfilled <= on_entry[target]
                    on_entry[target] |= unfilled

    def _unfit(self, seen: set[Block], in_any_order: bool) -> Iterator[Shape]:
        """Yields the shapes of the lists that cannot be hands after all."""
        program, shapes = self._program, list(self.reads.values())
        face_up = {
            shape_of(append.args[0])
            for draw, append in self.draws.items()
            if isinstance(draw, ops.Chance) and draw.source.seen and draw.targets[0] in seen
        }
        for op, shape in self.reads.items():
            is_ordered = not in_any_order and shape in program.cached(Bags).needed_before(op)
            yield from [shape] * (is_ordered or shapes.count(shape) > _MOST_READS)
        puts_back = program.uses(ops.PutBack)
        for op, unfilled in self._unfilled.items():
            if isinstance(op, ops.Choose):
                yield from unfilled & face_up
            # A blank must not turn out to be a card that was put back after it was dealt.
            elif isinstance(op, ops.PutBack):
                yield from unfilled
            elif isinstance(op, ops.New) and puts_back:
                yield from unfilled & {_subject(op)}


def _subject(op: Op) -> Shape | None:
    """Returns the shape of the object that an op makes or works on, if there is one."""
    subject = op.dest if isinstance(op, ops.New) else op.args[0] if op.args else None
    shape = subject.type.only if subject else None
    return shape if isinstance(shape, Shape) else None


def _reads_items(op: Op) -> bool:
    """Returns whether an op needs a list's items, or starts a pass of a loop that does."""
    return isinstance(op, _ITEM_OPS) or (isinstance(op, ops.Length) and op.role is Role.WALKS)


def _append_of(draw: Op, program: Program, live: Live) -> Op | None:
    """Returns the op that at once appends a drawn card to a list, if the card goes nowhere else."""
    assert isinstance(draw, ops.Chance)
    (block,), holders = draw.targets, {draw.dest}
    if not draw.source.gives_cards or len(program.cached(Program.predecessors)[block]) > 1:
        return None
    for op in block.ops:
        if isinstance(op, ops.Append) and op.args[1] in holders:
            shape = shape_of(op.args[0])
            is_plain_list = shape.cls is list and not shape.is_bag and not shape.has_constants
            if not is_plain_list or not shape.items or shape.items.type.only is not CARD:
                return None
            after = next(after for one, after in backwards(block, live) if one is op)
            return op if holders.isdisjoint(after) else None
        if isinstance(op, ops.Copy) and op.args[0] in holders:
            holders.add(op.dest)
        elif not op.pure or op.dest in holders or holders.intersection(op.args):
            return None
    return None
