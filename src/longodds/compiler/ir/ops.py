"""Defines the ops, or instructions, of a typed program.

No op raises one of Python's errors, since the library tests for those first. An op that meets a
limit of the machine, such as an overflow, hands the game to CPython. Each op's docstring names its
operands in order.
"""

from __future__ import annotations

from collections.abc import Callable, Hashable, Mapping
from dataclasses import KW_ONLY, dataclass, field
from enum import Enum
from typing import ClassVar

from longodds.compiler.ir.types import BOOL, CARD, FLOAT, INT, TEXT, Kind, Type, Value, Variable
from longodds.model.chance import Source
from longodds.model.source import SourceLine


class OperandKind(Enum):
    """An `OperandKind` says which values an op accepts as one of its operands."""

    ANY = ()
    OBJECT = ("one shape",)
    SIZED = ("one shape, or text",)
    WHOLE = (BOOL, INT)
    NUMBER = (BOOL, INT, FLOAT)
    TRUTH = (BOOL,)
    REAL = (FLOAT,)
    WORDS = (TEXT,)
    PLAYING_CARD = (CARD,)
    SCALAR = (BOOL, INT, FLOAT, TEXT, CARD)


class Operator(Enum):
    """An `Operator` is named after Python's special method for it: ADD is `__add__`."""

    ADD, SUB, MUL, TRUEDIV, FLOORDIV, MOD, POW = "+", "-", "*", "/", "//", "%", "**"
    LSHIFT, RSHIFT, AND, OR, XOR, MATMUL = "<<", ">>", "&", "|", "^", "@"
    EQ, NE, LT, LE, GT, GE = "==", "!=", "<", "<=", ">", ">="


class Part(Enum):
    """A `Part` is an attribute that every card has."""

    RANK, SUIT, RED, NAME = "rank", "suit", "red", "name"


class Role(Enum):
    """A `Role` is a promise about what a library function does, which its ops carry with them.

    Analyses rely on it where they could not work that out, as when they ask if a list's order
    matters.
    """

    WALKS = "reads a sequence's items once each, from the first"
    GATHERS = "adds to a set or a tally, with the same result in any order"
    KEEPS_BEST = "has a variable for the greatest or least so far"
    SORTS = "sorts a list, whose order until then does not matter"
    PERMUTES = "only moves the items of some lists about, each within its list"
    SEARCHES = "looks through a list, whose order does not matter"
    HELPS = "has the role of its caller"
    RETURNS = "finds the way back from a subroutine, and is no test of the rule's own"


@dataclass(eq=False)
class Block:
    """A `Block` is a basic block: ops that run in order, of which only the last is an `Exit`."""

    ops: list[Op] = field(default_factory=list)
    live: tuple[Variable, ...] = ()  # These variables are live on entry.

    may_run_long: bool = False  # It heads a loop that has no known small bound.

    @property
    def exit(self) -> Exit:
        last = self.ops[-1]
        assert isinstance(last, Exit)
        return last


@dataclass(eq=False)
class Op:
    """An `Op` is one instruction. It reads `args`, and stores any result in `dest`.

    `takes` and `gives` are the signature that the verifier checks. `at` is the line of the rule
    that the op came from.
    """

    takes: ClassVar[tuple[OperandKind, ...] | None] = ()  # None means any number of scalars.
    gives: ClassVar[Kind | None] = None  # None means that it depends on the operands.
    pure: ClassVar[bool] = True  # A pure op is removed if nothing reads its result.

    _: KW_ONLY
    args: tuple[Value, ...] = ()
    dest: Variable | None = None
    at: SourceLine = SourceLine("", 0)
    role: Role | None = None


class Copy(Op):
    """Copies a value to a wider type, or to a narrower one that a `Switch` has established."""

    takes = (OperandKind.ANY,)


class Clear(Op):
    """Gives a variable a blank value that is never read, so that what it held is forgotten."""


@dataclass(eq=False)
class Arithmetic(Op):
    """Applies an operator to two integers or two floats.

    No divisor is 0, and no shift or exponent is negative.
    """

    takes = (OperandKind.NUMBER, OperandKind.NUMBER)
    operator: Operator


@dataclass(eq=False)
class Compare(Op):
    """Compares two scalars of one sort. Cards and texts are only tested for equality."""

    takes, gives = (OperandKind.SCALAR, OperandKind.SCALAR), BOOL
    operator: Operator


class Same(Op):
    """Tests `is` on two cards, or on two objects of one shape."""

    takes, gives = (OperandKind.ANY, OperandKind.ANY), BOOL


class ToFloat(Op):
    """Converts an integer to a float."""

    takes, gives = (OperandKind.WHOLE,), FLOAT


class Truncate(Op):
    """Converts a float to an integer, rounding towards 0."""

    takes, gives = (OperandKind.REAL,), INT


@dataclass(eq=False)
class ReadCard(Op):
    """Reads one attribute of a card."""

    takes = (OperandKind.PLAYING_CARD,)
    part: Part


class MakeCard(Op):
    """Makes a card of a further deck from its row and its suit. `Faces` defines rows."""

    takes, gives = (OperandKind.WHOLE, OperandKind.WHOLE), CARD


class Concatenate(Op):
    """Joins two texts."""

    takes, gives = (OperandKind.WORDS, OperandKind.WORDS), TEXT


@dataclass(eq=False)
class Host(Op):
    """Calls a pure function from scalars to a scalar in CPython, the host.

    Results may be cached.
    """

    takes = None
    function: Callable[..., object]


@dataclass(eq=False)
class Lookup(Op):
    """Gives the number that a constant table has for a key, or -1 if it lacks the key."""

    takes, gives = (OperandKind.SCALAR,), INT
    table: Mapping[Hashable, int]


class New(Op):
    """Creates an object of the result's shape, with blank fields and no items."""


@dataclass(eq=False)
class GetField(Op):
    """Reads a field of an object."""

    takes = (OperandKind.OBJECT,)
    name: str


class Length(Op):
    """Gives the number of items in an object, or of characters in a text."""

    takes, gives = (OperandKind.SIZED,), INT


class GetItem(Op):
    """Reads an object's item at an index. Here and below, an index is always within bounds."""

    takes = (OperandKind.OBJECT, OperandKind.WHOLE)


class Write(Op):
    """A `Write` is any op that changes the object that is its first operand."""

    pure = False


@dataclass(eq=False)
class SetField(Write):
    """Sets a field of an object to a value."""

    takes = (OperandKind.OBJECT, OperandKind.ANY)
    name: str


@dataclass(eq=False)
class ClearField(Write):
    """Blanks a field of an object, so that what it held is forgotten."""

    takes = (OperandKind.OBJECT,)
    name: str


class SetItem(Write):
    """Sets an object's item at an index to a value."""

    takes = (OperandKind.OBJECT, OperandKind.WHOLE, OperandKind.ANY)


class Append(Write):
    """Adds a value after an object's last item."""

    takes = (OperandKind.OBJECT, OperandKind.ANY)


class Insert(Write):
    """Inserts into an object, before an index, a value. The index may also be the length."""

    takes = (OperandKind.OBJECT, OperandKind.WHOLE, OperandKind.ANY)


class Remove(Write):
    """Removes an object's item at an index, and closes the gap."""

    takes = (OperandKind.OBJECT, OperandKind.WHOLE)


class Shorten(Write):
    """Cuts an object's items to a length that is no more than the present one."""

    takes = (OperandKind.OBJECT, OperandKind.WHOLE)


class ShuffleList(Write):
    """Shuffles an object's items. Only a program that is to be counted has this op."""

    takes = (OperandKind.OBJECT,)


class GuardConstant(Op):
    """Hands the game to CPython if the object is a constant from outside the rule."""

    takes, pure = (OperandKind.OBJECT,), False


class CardsLeft(Op):
    """Gives the number of cards left in the game's own deck."""

    gives = INT


class IsScripted(Op):
    """Tests whether the game is still following the script that leads to its starting position."""

    gives, pure = BOOL, False


class PutBack(Op):
    """Returns a card to the game's own deck, at a random depth."""

    takes, pure = (OperandKind.PLAYING_CARD,), False


@dataclass(eq=False)
class Setting(Op):
    """Reads an integer option that is supplied at run time, and so is not compiled in."""

    gives = INT
    name: str


@dataclass(eq=False)
class RandomIndex(Op):
    """Gives a random number below the operand, which is used to order a further deck.

    It does not pause. Counting takes it as 0, since there a draw may be of any card.
    """

    takes, gives, pure = (OperandKind.WHOLE,), INT, False
    stream: int


class Turn(Op):
    """Turns a face-down card over, so that the player sees it."""

    takes, pure = (OperandKind.PLAYING_CARD,), False


class Show(Op):
    """Adds a scalar to the description of the next choice's options and view."""

    takes, pure = (OperandKind.SCALAR,), False


class Mark(Enum):
    """A `Mark` is a part of such a description that is no scalar: a bracket, or None.

    OPAQUE says that the description is incomplete.
    """

    OPEN, CLOSE, CLOSE_UNORDERED, NOTHING, OPAQUE = "(", ")", "}", "none", "?"


@dataclass(eq=False)
class ShowMark(Op):
    """Adds a mark to the description of the next choice's options and view."""

    pure = False
    mark: Mark


class Hint(Op):
    """A `Hint` tells the solver about the next choice. No other engine's program has any."""

    pure = False


class StartHints(Hint):
    """Marks where the hints for a choice begin."""


class Interchange(Hint):
    """Declares that the order of a list does not matter."""

    takes = (OperandKind.OBJECT,)


class Safe(Hint):
    """Declares that the option at an index is at least as good as any other."""

    takes = (OperandKind.WHOLE,)


class WantsDistance(Hint):
    """Tests whether the search is asking for an estimate of the distance to a win."""

    gives = BOOL


class AtBest(Hint):
    """Declares that no line of play from here scores better than the operand."""

    takes = (OperandKind.WHOLE,)


class Report(Op):
    """Reports one measure of the outcome: its name, its value, and that value's denominator.

    The name is "" if the game has only one measure.
    """

    takes, pure = (OperandKind.WORDS, OperandKind.SCALAR, OperandKind.WHOLE), False


class Tick(Op):
    """Counts one step towards the step limit."""

    pure = False


@dataclass(eq=False)
class Exit(Op):
    """An `Exit` ends a block. Control passes to one of its `targets`, or else the game ends."""

    pure = False
    targets: tuple[Block, ...] = field(default=(), kw_only=True)


class Jump(Exit):
    """Jumps to its only target."""


class Branch(Exit):
    """Jumps to the first target if the operand is true, and otherwise to the second."""

    takes = (OperandKind.TRUTH,)


@dataclass(eq=False)
class Switch(Exit):
    """Jumps to the target whose type in `arms` includes the operand's kind."""

    takes = (OperandKind.ANY,)
    arms: tuple[Type, ...]


class Pause(Exit):
    """A `Pause` waits for a random event or a choice, which becomes its result.

    The first operand is the number of possibilities. A game can be saved here: its whole state is
    the deck and the variables that are live in the target.
    """

    takes: ClassVar[tuple[OperandKind, ...]] = (OperandKind.WHOLE,)


@dataclass(eq=False)
class Chance(Pause):
    """Waits for one of so many equally likely events from `source`: a card or a number."""

    source: Source


class FurtherDraw(Chance):
    """Waits for a draw from a further deck, and gives the card's index in the second operand."""

    takes, gives = (OperandKind.WHOLE, OperandKind.OBJECT), INT


class Choose(Pause):
    """Waits for the player to pick one of so many options, and gives its index."""

    gives = INT


class Return(Exit):
    """Ends the game with an integer or a bool as its score."""

    takes = (OperandKind.WHOLE,)


class Finish(Exit):
    """Ends the game with what has been reported. No program has both this and `Return`."""


class Distance(Exit, Hint):
    """Gives the search an estimate of the distance to a win, in sixteenths of a move.

    This copy of the game is then dropped, so working out the estimate can change nothing.
    """

    takes: ClassVar[tuple[OperandKind, ...]] = (OperandKind.WHOLE,)


class LeaveOut(Exit):
    """Ends a game that does not count, since a condition of `deck.given` failed."""


@dataclass(eq=False)
class Fail(Exit):
    """Ends a game in which the rule raises an uncaught error, or returns an invalid score."""

    cause: str


@dataclass(eq=False)
class Defer(Exit):
    """Hands the game to CPython, which alone can say how it goes on."""

    cause: str


class Unreachable(Exit):
    """Marks code that would need a value that never exists, such as an item of an empty list."""
