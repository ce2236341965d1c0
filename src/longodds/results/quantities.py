"""Defines the three kinds of number in a result: exact, sampled and approximate."""

import decimal
import math
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from typing import Self

# This has enough digits to show, and room for chances far below the smallest float.
WIDE = decimal.Context(prec=30, Emin=decimal.MIN_EMIN, Emax=decimal.MAX_EMAX)
_FLOAT_DIGITS = decimal.Context(prec=15)


@dataclass(frozen=True)
class Estimate:
    """An `Estimate` is a sampled value with its 95% interval.

    `float` and `round` give the value, and a format such as `f"{estimate:.1%}"` shows it.

    Attributes:
        value: This is the value that the sample gave.
        low: This is the lower end of the interval. It is minus infinity if no bound is known.
        high: This is the upper end of the interval. It is infinity if no bound is known.
    """

    value: float
    low: float
    high: float

    def __float__(self) -> float:
        return self.value

    @property
    def finite(self) -> dict[str, float]:
        """Returns the value and the two ends by name, leaving out an end that is not known."""
        return {name: part for name, part in vars(self).items() if math.isfinite(part)}

    def __round__(self, digits: int | None = None) -> float:
        return round(self.value, digits)

    def __format__(self, spec: str) -> str:
        return format(self.value, spec) if spec else str(self)


class Bounded(Decimal):
    """A `Bounded` is a `Decimal` that approximates a quantity, with bounds on the truth.

    The result's `bounds` says how they were found.

    Attributes:
        value: This is the approximation as a float.
        low: This is the lower bound. It is minus infinity if none is known.
        high: This is the upper bound. It is infinity if none is known.
    """

    __slots__ = ("high", "low")
    low: float
    high: float

    def __new__(
        cls, value: Fraction | Decimal, low: Fraction | float, high: Fraction | float
    ) -> Self:
        self = super().__new__(cls, _FLOAT_DIGITS.plus(as_decimal(value)))
        self.low, self.high = (
            min(_outwards(low, -1), self.value),
            max(_outwards(high, 1), self.value),
        )
        return self

    def __reduce__(self) -> tuple[type[Self], tuple[Decimal, float, float]]:  # type: ignore[override]
        return type(self), (Decimal(self), self.low, self.high)

    def __repr__(self) -> str:
        return f"Bounded(value={self.value}, low={self.low}, high={self.high})"

    @property
    def value(self) -> float:
        return float(self)

    @property
    def finite(self) -> dict[str, float]:
        """Returns the value and the two bounds by name, leaving out a bound that is not known."""
        return Estimate(self.value, self.low, self.high).finite


def _outwards(end: Fraction | float, direction: int) -> float:
    """Returns the nearest float that lies at or beyond a bound."""
    near = float(end)
    return (
        math.nextafter(near, direction * math.inf)
        if (near < end) == (direction > 0) and near != end
        else near
    )


Quantity = Fraction | Estimate | Decimal  # A Decimal is an approximation, and may be `Bounded`.


def as_decimal(number: Quantity | float) -> Decimal:
    """Returns a quantity's value as a `Decimal`, which can hold sizes that a float cannot."""
    if isinstance(number, Fraction):
        # Only the leading bits matter, and converting a huge integer whole is slow.
        top, bottom = number.as_integer_ratio()
        cuts = [max(part.bit_length() - 200, 0) for part in (top, bottom)]
        ratio = WIDE.divide(top >> cuts[0], bottom >> cuts[1])
        return WIDE.multiply(ratio, WIDE.power(2, cuts[0] - cuts[1]))
    return Decimal(number.value if isinstance(number, Estimate) else number)


def digits(number: int | Fraction) -> str:
    """Returns every digit of a number. `str` would refuse an integer of over 4,300 digits."""
    top, bottom = number.as_integer_ratio()
    return f"{Decimal(top):f}" + (f"/{Decimal(bottom):f}" if bottom != 1 else "")
