"""Rewrites a program so that its chance is decided only when it is read.

This is the principle of deferred decisions. Every order of a deck or of a shuffled list is equally
likely, so a card may as well be drawn when the rule first looks at it. A hand that is dealt and
then looped over costs no more than drawing as you go, and a card that nobody reads costs nothing.
"""

from copy import copy
from dataclasses import dataclass, replace
from typing import NamedTuple

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block, Op, OperandKind
from longodds.compiler.ir.program import Program, in_order
from longodds.compiler.ir.types import BOOL, INT, Constant, Shape, Type, Value, Variable, shape_of
from longodds.compiler.orders.bags import Bags
from longodds.compiler.orders.hands import Hands
from longodds.compiler.orders.promises import Promises, only_stored
from longodds.compiler.passes.liveness import find_live
from longodds.model.chance import SHUFFLE
from longodds.model.source import SourceLine


class DrawBlank(Op):
    """Takes a card from the deck, and gives a blank for a hand to hold in its place."""

    pure = False


class HasBlanks(Op):
    """Tests whether a hand ends with any blanks."""

    takes, gives = (OperandKind.OBJECT,), BOOL


class HandDeal(ops.Pause):
    """Pauses for a set of cards, and fills the blanks of the hand that is its second operand."""

    takes = (OperandKind.WHOLE, OperandKind.OBJECT)


class DrawLater(Op):
    """Takes a card from the deck, and gives a promise of it."""

    pure = False


class RollLater(Op):
    """Gives a promise of a number below the operand."""

    takes = (OperandKind.WHOLE,)


@dataclass(eq=False)
class ReadLater(Op):
    """Gives an attribute of a card, or adds 1 to a number if `part` is 1. It takes promises too."""

    takes = (OperandKind.ANY,)
    part: str | int


class Resolve(Op):
    """Gives what a promise stands for, if that is decided, and any other value as it is."""

    takes = (OperandKind.ANY,)


@dataclass(eq=False)
class IsUndecided(Op):
    """Tests whether a value is a promise. With `unless_forgetful`, that list must be kept too."""

    takes, gives = (OperandKind.ANY,), BOOL
    unless_forgetful: Shape | None = None


class Decide(ops.Pause):
    """Pauses for the event that decides the promise which is its second operand."""

    takes = (OperandKind.WHOLE, OperandKind.ANY)


class Deferring(NamedTuple):
    """`Deferring` says what may be deferred.

    Attributes:
        hands: Whether lists may be dealt as hands, in one event each.
        promises: Whether single cards, rolls and shuffled items may be promised.
        is_best: Whether best play makes the choices, and so must first see what is face up.
        is_under_way: Whether a script decides the first events. Those are never deferred.
        in_any_order: Whether to assume that the order of a hand never matters.
    """

    hands: bool
    promises: bool
    is_best: bool
    is_under_way: bool
    in_any_order: bool = False


class Deferral:
    """A `Deferral` has the `program` that results from deferring an `original` one.

    Attributes:
        origins: This maps each pause to the original op that the game is about to run.
        promising: These are the shapes of the lists that may hold promises.
        hidden: This is a line where something that the player cannot see is drawn or rolled, if
            it is decided before some choice of best play.
        is_lazy: This says whether the program makes any promises.
    """

    def __init__(self, original: Program, deferring: Deferring) -> None:
        self.original, self._deferring = original, deferring
        self._seen = original.leading_to(ops.Choose) if deferring.is_best else set()
        self._unwatched = {
            op
            for block in original.blocks
            for op in block.ops
            if block not in self._seen and isinstance(op, ops.Turn | ops.Show | ops.ShowMark)
        }
        chances = [op for op in original.ops() if type(op) is ops.Chance]
        hidden = [op for op in chances if not op.source.seen and op.targets[0] in self._seen]
        free = [op for op in chances if op in hidden or op.targets[0] not in self._seen]
        for_hands = (chances if deferring.in_any_order else free) if deferring.hands else []
        self.hands = Hands(original, for_hands, self._seen, deferring.in_any_order)
        free = [op for op in free if op not in self.hands.draws and op.source is not SHUFFLE]
        shuffles = [op for op in original.ops() if isinstance(op, ops.ShuffleList)]
        self._later: set[Op] = set()
        if deferring.promises:
            self._later = {*only_stored(original, free), *(op for op in free if op in hidden)}
        self._promises = Promises(original, {*self._later, *shuffles}, self._unwatched)
        secret = [*(op for op in hidden if op in self._later), *shuffles]
        self._secrets = Promises(original, secret if self._seen else (), self._unwatched)
        self.is_lazy = bool(self._later or shuffles)
        self.promising = {one for one in original.shapes() if one.items in self._promises.slots}
        self.hidden = self._first_hidden(hidden, shuffles)
        self.origins: dict[ops.Exit, Op] = {}
        self.program = self._rewritten()

    def _first_hidden(
        self, hidden: list[ops.Chance], shuffles: list[ops.ShuffleList]
    ) -> SourceLine | None:
        """Returns the line of a hidden event that may be decided before a choice."""
        before_choice = {op for block in self._seen for op in block.ops}
        is_read = not before_choice.isdisjoint(self._secrets.needed)
        dealt = {shape for op, shape in self.hands.reads.items() if op in before_choice}
        for op in hidden:
            if op in self.hands.draws:
                is_decided = shape_of(self.hands.draws[op].args[0]) in dealt
            else:
                is_decided = is_read or op not in self._later
            if is_decided or self._deferring.is_under_way:
                return op.at
        return next((op.at for op in shuffles if is_read and op in before_choice), None)

    def _rewritten(self) -> Program:
        original = self.original
        self._twins = {block: Block(may_run_long=block.may_run_long) for block in original.blocks}
        for block, twin in self._twins.items():
            for op in block.ops:
                for variable in self._promises.needed.get(op, ()):
                    twin = self._deciding(variable, twin, op)
                if op in self._promises.stores and (shape := self._bag_filled_by(op, block)):
                    twin = self._deciding(op.args[-1], twin, op, shape)
                if op in self.hands.reads:
                    twin = self._dealing(twin, op)
                if op not in self._unwatched:
                    self._add(op, twin)
        program = replace(original, blocks=in_order(self._twins[original.blocks[0]]))
        find_live(program)
        return program

    def _bag_filled_by(self, store: Op, block: Block) -> Shape | None:
        """Returns the shape that an op adds to, if that is a bag.

        A bag that is read again and again takes only decided items, since those can be sorted. But
        what is hidden from the player stays undecided, so that it needs no belief.
        """
        if not isinstance(store, ops.Append) or (block in self._seen and self._secrets.stores):
            return None
        shape = shape_of(store.args[0])
        return None if shape in self.original.cached(Bags).needed_before(store) else shape

    def _add(self, op: Op, block: Block) -> None:
        """Adds an op's replacement to a block."""
        if op in self._promises.derived:
            part = op.part.value if isinstance(op, ops.ReadCard) else 1
            block.ops.append(ReadLater(part, args=op.args[:1], dest=op.dest, at=op.at))
            return
        if not isinstance(op, ops.Exit):
            block.ops.append(copy(op))
            return
        twin = replace(op, targets=tuple(self._twins[target] for target in op.targets))
        self.origins[twin] = op
        later: Op
        if op in self.hands.draws:
            later = DrawBlank(dest=op.dest, at=op.at)
        elif op not in self._later:
            block.ops.append(twin)
            return
        elif isinstance(op, ops.Chance) and op.source.gives_cards:
            later = DrawLater(dest=op.dest, at=op.at)
        else:
            later = RollLater(args=op.args, dest=op.dest, at=op.at)
        deferred: list[Op] = [later, ops.Jump(targets=twin.targets, at=op.at)]
        if self._deferring.is_under_way:
            self._branch(block, ops.IsScripted(at=op.at), Block([twin]), Block(deferred))
        else:
            block.ops += deferred

    def _deciding(self, value: Value, block: Block, op: Op, bag: Shape | None = None) -> Block:
        """Adds code that decides a promise, and returns the block that comes next.

        A shuffled item may itself be a promise, so that code is a loop.
        """
        assert isinstance(value, Variable)
        again, onward = Block([Resolve(args=(value,), dest=value, at=op.at)]), Block()
        block.ops.append(ops.Jump(targets=(again,), at=op.at))
        pause = self._pause(Decide, value, again, op)
        self._branch(again, IsUndecided(bag, args=(value,), at=op.at), pause, onward)
        return onward

    def _dealing(self, block: Block, op: Op) -> Block:
        """Adds code that fills the blanks of a hand, and returns the block that comes next."""
        onward = Block()
        pause = self._pause(HandDeal, op.args[0], onward, op)
        self._branch(block, HasBlanks(args=op.args[:1], at=op.at), pause, onward)
        return onward

    def _pause(self, cls: type[ops.Pause], subject: Value, onward: Block, origin: Op) -> Block:
        args, unused = (Constant(1, INT), subject), Variable(Type([INT]))
        pause = cls(args=args, dest=unused, targets=(onward,), at=origin.at)
        self.origins[pause] = origin
        return Block([pause])

    def _branch(self, block: Block, test: Op, if_so: Block, if_not: Block) -> None:
        test.dest = Variable(Type([BOOL]))
        block.ops += [test, ops.Branch(args=(test.dest,), targets=(if_so, if_not), at=test.at)]

    def bags_at(self, pause: ops.Exit) -> frozenset[Shape]:
        """Returns the shapes whose items may be reordered at a pause. Blanks must stay last."""
        origin = self.origins[pause]
        return self.original.cached(Bags).before(origin) - self.hands.unfilled_before(origin)
