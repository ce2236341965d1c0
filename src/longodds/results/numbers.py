"""Puts numbers into words, including those that no float can hold."""

import math
from collections.abc import Callable
from decimal import Decimal
from fractions import Fraction

from longodds.results.quantities import WIDE, Bounded, Estimate, Quantity, as_decimal, digits

WHOLE_DIGITS = 70  # Longer integers are shortened on screen.
_ALL_BUT_CERTAIN = 1e-11  # A chance that is this near to 1 is shown only as a bound.


def rounded(number: Quantity | float, places: int = 4) -> str:
    """Returns a number to so many significant digits.

    Below a trillion, every digit before the point is kept.
    """
    value = as_decimal(number)
    size = value.adjusted()
    if not value:
        return "0"
    if not -7 <= size < 12:
        return f"{value:.{places - 1}e}".replace("e+", "e")
    text = f"{value:,.{max(places - 1 - size, 0)}f}"
    exact = not isinstance(number, Estimate | float) and Decimal(text.replace(",", "")) == value
    return text.rstrip("0").rstrip(".") if exact and "." in text else text


def percent(chance: Quantity | float, places: int = 4) -> str:
    """Returns a chance as a percentage, to so many significant digits."""
    value = as_decimal(chance)
    if Decimal("0.99") < value < 1:  # A chance is never rounded up to a certainty.
        places += min(-(1 - value).adjusted() - 2, 8)
    if (
        value == 1
        and chance != 1
        and not isinstance(chance, Estimate)
        or 0 < 1 - value < _ALL_BUT_CERTAIN
    ):
        return "over 99.999999999%"
    scaled = value.scaleb(2, WIDE)
    return (
        rounded(
            float(scaled) if isinstance(chance, Estimate | float) and value != 1 else scaled, places
        )
        + "%"
    )


def one_in(chance: Quantity | float) -> str:
    """Returns a chance in the form "1 in 52.0"."""
    return f"1 in {rounded(WIDE.divide(1, as_decimal(chance)), 3)}"


def chance_text(chance: Quantity) -> str:
    """Returns a chance as a percentage and as "1 in n", with any interval.

    An event that a sample never showed is given as an upper bound.
    """
    if isinstance(chance, Estimate) and not chance.value:
        rarity = f"rarer than {one_in(chance.high)}, " * (chance.high <= 0.5)
        return f"under {percent(chance.high, 3)} ({rarity}at 95%)"
    if isinstance(chance, Estimate) and _is_all_but_certain(chance):
        nines = min(int(-math.log10(1 - chance.low or _ALL_BUT_CERTAIN)), 11)
        return f"over {percent(1 - Fraction(1, 10**nines))} (at 95%)"
    if isinstance(chance, Bounded):
        return _bounded_text(chance, percent) + (
            f" ({one_in(chance)})" if 0 < chance <= 0.75 else ""
        )
    if not as_decimal(chance):
        return "0: it cannot happen"
    places = places_for(chance) if isinstance(chance, Estimate) else 6
    text = percent(chance, places)
    if as_decimal(chance) <= 0.75:
        text += f" ({one_in(chance)})"
    if isinstance(chance, Estimate):
        text += f", 95% interval {percent(chance.low, places)} to {percent(chance.high, places)}"
    return text


def _is_all_but_certain(chance: Estimate) -> bool:
    """Returns whether a chance's digits would all be nines.

    That is not so merely because every game of a sample was won.
    """
    is_near = 0 < 1 - chance.value < _ALL_BUT_CERTAIN and chance.low > 0.999
    return is_near or 1 - chance.low < _ALL_BUT_CERTAIN


def number_text(number: Quantity | int) -> str:
    """Returns an estimate with its interval, or an exact number with its fraction."""
    if isinstance(number, Estimate):
        places = places_for(number)
        ends = interval_text(number, lambda end: rounded(end, places))
        if number.high - number.low < math.inf:
            return f"{rounded(number, places)}, 95% interval {ends}"
        is_bounded = number.low > -math.inf or number.high < math.inf
        ends += ", which is only a bound, at 95%" * is_bounded
        return f"{ends} (the sample gave {rounded(number, places)})"
    if isinstance(number, Bounded):
        return _bounded_text(number, rounded)
    if isinstance(number, Decimal):
        return f"about {rounded(number, 10)}"
    if number.denominator == 1:
        return f"{number.numerator:,}" if abs(number.numerator) < 10**30 else fraction_text(number)
    return f"{rounded(Fraction(number), 10)} = {fraction_text(number)}"


def _bounded_text(number: Bounded, show: Callable[[float, int], str]) -> str:
    """Returns an approximation, with how far it may be out or else with the bounds that it has."""
    low, high = number.low, number.high
    errors = [error for error in (number.value - low, high - number.value) if error < math.inf]
    error = max(errors, default=0)
    places = min(places_for(Estimate(number.value, 0, error or math.inf)), 10) if errors else 10
    text = f"about {show(number.value, places if error else 10)}"
    if len(errors) == 2:  # The error is rounded up.
        return f"{text}, to within {show(error * 1.06, 2)}" if error else text
    if not errors:
        return text
    # The bound is rounded outwards, though not past zero.
    margin = 10 ** (Decimal(number.value).adjusted() + 1 - places)
    low = low - margin if low < 0 else max(low - margin, 0)
    high = high + margin if high > 0 else min(high + margin, 0)
    ends = interval_text(Estimate(0, low, high), lambda end: show(end, places))
    return f"{text}, and {ends}"


def interval_text(estimate: Estimate, show: Callable[[float], str]) -> str:
    """Returns the two ends of an interval, or the one that is known."""
    low, high = estimate.low, estimate.high
    if low == -math.inf:
        return "unknown" if high == math.inf else f"at most {show(high)}"
    return f"at least {show(low)}" if high == math.inf else f"{show(low)} to {show(high)}"


def fraction_text(number: Fraction | int) -> str:
    """Returns a fraction in digits, with the middle of any very long integer left out."""
    return "/".join(map(_shortened, digits(number).split("/")))


def _shortened(text: str) -> str:
    return (
        text if len(text) <= WHOLE_DIGITS else f"{text[:12]}...{text[-6:]} ({len(text):,} digits)"
    )


def places_for(estimate: Estimate) -> int:
    """Returns how many significant digits show two digits of the interval's width."""
    width = Decimal(estimate.high - estimate.low)
    if width.is_infinite():
        return 4
    return min(max(Decimal(estimate.value).adjusted() - width.adjusted() + 2, 3), 12)
