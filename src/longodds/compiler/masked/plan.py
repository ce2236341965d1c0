"""Defines the `Plan` of a count, which says what reductions are on, and the way to refine it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Flag, auto
from typing import Any

from longodds.compiler.ir.types import Shape
from longodds.compiler.masked.symmetry import Symmetry

KEPT = 3  # A list whose items would have to be remembered for this many pauses is never forgotten.


class Reduction(Flag):
    """A `Reduction` is one way to make a count smaller or quicker.

    Any set of them may be on together.
    """

    CLASSES = auto()  # Cards and numbers that the rule treats alike are one class.
    RELABELLING = auto()  # Those that it only compares with each other have no names.
    BAGS = auto()  # A list whose order does not matter is sorted.
    HANDS = auto()  # A bag of cards is dealt in one event.
    PROMISES = auto()  # A card, a roll or a shuffled item is decided only when it is read.
    FORGETTING = auto()  # An item of a list is forgotten once it has been read.
    FOLDS = auto()  # One list stands in for all those that sum up alike.
    TOTALS = auto()  # Running totals are set aside.
    SHARED_BELIEFS = auto()  # One belief serves for every deck.
    TEMPLATES = auto()  # The rule is run once for all the cards that one face-down card may be.
    SWEEP = auto()  # A game that only draws is counted layer by layer, and no graph is kept.
    NATIVE_DECKS = auto()  # In a large count, native code applies the rule's moves to the decks.
    NATIVE_RULE = auto()  # If the rule must be run very often, it is also tried in native code.


NONE, ALL = Reduction(0), ~Reduction(0)


@dataclass(frozen=True)
class Plan:
    """A `Plan` says how to make one attempt at a count.

    A plan is hopeful. If the rule does something that it does not allow for, the attempt raises
    `Refine`, and the next attempt has a finer plan. So any attempt that finishes is right.

    Attributes:
        reductions: These are the reductions that are on.
        is_large: Totals, folds and forgetting wait until the count is large. That way the strategy
            of a small game shows its variables as they are.
        symmetry: This says which cards and numbers are alike. None means as many as may be.
        patience: This says for how many pauses each shape of list keeps an item that was read.
        plenty: Tables have one entry for all decks of at least this many cards. 0 means the least
            number that may do.
    """

    reductions: Reduction = ALL
    is_large: bool = False
    symmetry: Symmetry | None = None
    patience: Mapping[Shape, int] = field(default_factory=dict)
    plenty: int = 0

    def uses(self, reduction: Reduction) -> bool:
        """Returns whether a reduction is on."""
        return reduction in self.reductions

    def refined(self, refine: "Refine") -> "Plan":
        """Returns the finer plan that an attempt has asked for."""
        plan = replace(self, reductions=self.reductions & ~refine.without, **refine.changes)
        if shape := refine.read_again:
            longer = KEPT if refine.from_the_start else self.patience.get(shape, 0) + 1
            return replace(plan, patience={**self.patience, shape: longer})
        return plan


class Refine(BaseException):
    """`Refine` ends an attempt whose plan was too hopeful, and says what to change.

    Args:
        reason: This is a sentence that says what the attempt found.
        without: These reductions must be turned off.
        read_again: A list of this shape must keep its items for longer.
        from_the_start: That list was read again from its first item, and so must keep them all.
        changes: These are new values for the plan's fields.
    """

    def __init__(
        self,
        reason: str,
        without: Reduction = NONE,
        read_again: Shape | None = None,
        from_the_start: bool = False,
        **changes: Any,
    ) -> None:
        super().__init__(reason)
        self.without, self.read_again, self.changes = without, read_again, changes
        self.from_the_start = from_the_start


def telling_apart(symmetry: Symmetry) -> Refine:
    """Returns the `Refine` that starts a count again with this finer symmetry."""
    return Refine("The rule tells more cards or numbers apart.", symmetry=symmetry)
