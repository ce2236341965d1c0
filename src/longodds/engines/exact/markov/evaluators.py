"""Defines what an evaluator does with a subgraph, whatever kind of number it works in."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, NamedTuple, Protocol

from longodds.engines.exact.budget import OverBudget
from longodds.model.outcomes import Score

End = Any  # The end of an interval is a fraction, or else an infinite float.


class TooDear(OverBudget):
    """`TooDear` says that a model's exact fractions would cost too much."""


@dataclass(frozen=True)
class ValueBounds:
    """A `ValueBounds` has a value, and two ends between which the truth is proved to lie."""

    value: Fraction
    low: End
    high: End

    @classmethod
    def exactly(cls, value: Score) -> "ValueBounds":
        """Returns the interval that holds only this value."""
        return cls(Fraction(value), Fraction(value), Fraction(value))

    def __add__(self, other: "ValueBounds") -> "ValueBounds":
        return ValueBounds(self.value + other.value, self.low + other.low, self.high + other.high)

    def __neg__(self) -> "ValueBounds":
        return ValueBounds(-self.value, -self.high, -self.low)

    def __mul__(self, other: "ValueBounds") -> "ValueBounds":
        ends = [a and b and a * b for a in (self.low, self.high) for b in (other.low, other.high)]
        return ValueBounds(self.value * other.value, min(ends), max(ends))

    def __truediv__(self, other: "ValueBounds") -> "ValueBounds":
        """Divides by an interval whose value is positive."""
        most = 1 / other.low if other.low > 0 else float("inf")
        return self * ValueBounds(1 / other.value, 1 / other.high, most)


class StateValues(ABC):
    """`StateValues` has a number for each state."""

    @abstractmethod
    def __getitem__(self, state: int) -> ValueBounds: ...

    def at_most(self, state: int) -> End:
        """Returns the upper end of a state's interval, which may be quicker to find alone."""
        return self[state].high


class Earning(NamedTuple):
    """An `Earning` pays each link `times` a `power` of its gain, for each unit `of` its target.

    If `of` is None, every target has one unit.
    """

    times: int
    power: int
    of: Any


class Evaluated(NamedTuple):
    """`Evaluated` has each state's value, and a flag for each link that is as good as any."""

    values: StateValues
    best: bytearray


class Evaluator(Protocol):
    """An `Evaluator` makes passes over one subgraph."""

    def backward(self, worths: Mapping[int, Score], earnings: Sequence[Earning] = ()) -> Evaluated:
        """Finds the mean worth of each state, where choices make it as high as they can.

        `worths` has that of each state with no links, unless it is 0. Any values among the
        `earnings` must come from this evaluator. Only play that ends every game is considered.
        """

    def forward(self) -> StateValues:
        """Finds the total chance of the paths from the start to each state.

        Each choice must have only one allowed link. In floats, the values are lower bounds.
        """
