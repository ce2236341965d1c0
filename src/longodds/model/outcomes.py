"""Defines how a game ends: with a score, a name or several measures, or left out by a condition."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import fields, is_dataclass
from decimal import ROUND_DOWN, Context, Decimal
from enum import Enum
from fractions import Fraction
from functools import cache
from numbers import Integral, Rational, Real

from longodds.errors import Refusal, RuleError
from longodds.model.misplays import Misplay

MAX_SCORE = 2**62
MAX_MEASURES = 100
MAX_GROUPS = 1000  # The games may be split by a measure that has this many values.
FLOAT_DIGITS = 12
NOISE = 1e-14  # Sums of floats lose about this share by themselves.
ROUNDING = (
    f"a float that the rule returns has more than {FLOAT_DIGITS} significant digits, and is "
    "rounded to that many; return a Fraction to keep it exact"
)
RETURNS = "a rule returns True, False, a number, a name, or a dict of those"
NONE_RETURNED = f"returned None, but {RETURNS}; to leave a game out, call deck.given(False)"

Score = int | Fraction
Value = int | Fraction | str


class Rounded(Fraction):
    """`Rounded` marks a score that came from a float with more digits than are read."""

    __slots__ = ()


class Measures(tuple[tuple[str, Value], ...]):
    """`Measures` are the named values that one game returns. Players seek the first of them."""

    __slots__ = ()


class LeftOut(Enum):
    """`LeftOut` is the type of the outcome of a game in which the rule's condition failed."""

    LEFT_OUT = "left out"

    def __str__(self) -> str:
        return self.value


LEFT_OUT = LeftOut.LEFT_OUT
Outcome = Value | Measures | LeftOut


def read_outcome(returned: object) -> Value | Measures:
    """Returns the outcome for what a rule returned, or raises `Misplay` if it is none.

    Its compiled twin is in `compiler/library/endings.py`.
    """
    if isinstance(returned, Mapping):
        return read_measures(returned.items())
    if names := measure_names(type(returned)):
        return read_measures((name, getattr(returned, name)) for name in names)
    return read_value(returned)


def measure_names(cls: type) -> tuple[str, ...]:
    """Returns the fields of a named tuple or dataclass, and nothing for any other class."""
    if issubclass(cls, Enum) or cls.__module__.startswith("longodds.model."):
        return ()
    if is_dataclass(cls):
        return tuple(part.name for part in fields(cls))
    return tuple(getattr(cls, "_fields", ()))


def read_measures(pairs: Iterable[tuple[object, object]]) -> Measures:
    """Returns the measures with these names and values, or raises `Misplay`."""
    measures = []
    for name, value in pairs:
        if type(name) is not str or not name:
            raise Misplay(f"returned a measure called {name!r:.40}, but their names must be text")
        try:
            measures.append((name, read_value(value)))
        except Misplay:
            raise Misplay(
                f"returned {value!r:.40} as {name}, but a measure is True, False, a name, or a "
                "number between -2**62 and 2**62"
            ) from None
    if not 1 <= len(measures) <= MAX_MEASURES:
        raise Misplay(f"returned {len(measures)} measures, but there may be 1 to {MAX_MEASURES}")
    return Measures(measures)


def read_reports(reports: Iterable[tuple[str, object, int]]) -> Value | Measures:
    """Returns the outcome that a compiled game reported.

    Each report has a measure's name, its value and a divisor. A lone value has the name "".
    """
    pairs = [
        (name, Fraction(value, divisor) if isinstance(value, int) and divisor != 1 else value)
        for name, value, divisor in reports
    ]
    return read_value(pairs[0][1]) if pairs and not pairs[0][0] else read_measures(pairs)


def read_value(value: object) -> Value:
    """Returns the score or name for one value that a rule returned, or raises `Misplay`."""
    if type(value) is int and -MAX_SCORE <= value <= MAX_SCORE:
        return value
    if isinstance(value, Enum) and not isinstance(value, int):
        return str(value.name)
    if isinstance(value, str):
        return str.__str__(value)
    if isinstance(value, bool):
        return value
    if type(value).__module__ == "numpy" and type(value).__name__.startswith("bool"):
        return bool(value)
    if not isinstance(value, Real | Decimal):
        raise Misplay(NONE_RETURNED if value is None else f"returned {value!r:.60}, but {RETURNS}")
    score = _read_score(value)
    if not -MAX_SCORE <= score <= MAX_SCORE:
        raise Misplay("the score overflows: it must lie between -2**62 and 2**62")
    return score


def _read_score(number: Real | Decimal) -> Score:
    if isinstance(number, Integral):
        return int(number)
    if isinstance(number, Rational):
        return plain(Fraction(number))
    near = float(number)
    if not math.isfinite(near):
        raise Misplay(f"returned {number}, but a score must be a finite number")
    if isinstance(number, Decimal):
        return plain(Fraction(number))
    short, is_rounded = shortened(near)
    ratio = Decimal(repr(short)).as_integer_ratio()
    if is_rounded:
        return Rounded(*ratio)
    return ratio[0] if ratio[1] == 1 else Fraction(*ratio)


def shortened(number: float) -> tuple[float, bool]:
    """Returns a float cut to the digits that are read, and whether that loses anything."""
    short = float(f"{number:.{FLOAT_DIGITS}g}")
    return short, abs(short - number) > abs(number) * NOISE


def cut_to_digits(score: Score, digits: int) -> Score:
    """Returns a score without any significant digits after the first so many."""
    return plain(Fraction(_cutter(digits).divide(score.numerator, score.denominator)))


@cache
def _cutter(digits: int) -> Context:
    return Context(prec=digits, rounding=ROUND_DOWN)


def plain(score: Score) -> Score:
    """Returns a score as an int if it is whole, and else as a `Fraction`.

    It is never a bool, nor `Rounded`.
    """
    if score.denominator == 1:
        return int(score)
    return score if type(score) is Fraction else Fraction(score)


def plain_value(value: Value) -> Value:
    """Returns a name as it is, and a score as `plain` does."""
    return value if isinstance(value, str) else plain(value)


def first_value(outcome: Value | Measures) -> Value:
    """Returns the value of an outcome's first or only measure."""
    return outcome[0][1] if isinstance(outcome, Measures) else outcome


def measures_of(outcome: Value | Measures) -> Iterable[tuple[str, Value]]:
    """Returns each measure's name and value. A lone value has the name ""."""
    return outcome if isinstance(outcome, Measures) else [("", outcome)]


def unlike_measures(name: str) -> RuleError:
    """Returns the error for a measure that only some games return."""
    return RuleError(
        f"every game must return the same measures, but only some return {name!r}. "
        "Give it a value in the others too"
    )


def too_many_groups() -> Refusal:
    """Returns the refusal to split the games by a measure that has too many values."""
    return Refusal(
        f"the measure that by names has over {MAX_GROUPS:,} different values, which is too many "
        "groups. Return it rounded too, as in total // 10, and split by that"
    )


def in_order(values: Iterable[Value]) -> list[Value]:
    """Returns the scores from the lowest up, and then the names in alphabetical order."""

    def key(value: Value) -> tuple[float, Value]:
        # Floats are far quicker to compare than fractions, which then only break ties.
        return (math.inf, value) if isinstance(value, str) else (float(value), value)

    return sorted(values, key=key)


def scores_among(values: Iterable[Value]) -> list[Score]:
    """Returns the values that are scores, leaving out the names."""
    return [value for value in values if not isinstance(value, str)]


def json_value(value: Value) -> int | str:
    """Returns a whole score as an int, and any other score or a name as text."""
    return int(value) if isinstance(value, int) else str(value)


def value_text(value: Value) -> str:
    """Returns a score as people write it, such as 1,200 or 1.5 or 1/3, or else the name."""
    if isinstance(value, str):
        return value
    if value.denominator == 1:
        return f"{int(value):,}"
    decimal = Decimal(value.numerator) / value.denominator
    return f"{decimal:,f}" if decimal == value and decimal.adjusted() > -9 else str(value)


def outcome_text(outcome: Outcome) -> str:
    """Returns an outcome in words, with the name of each measure."""
    if isinstance(outcome, Measures):
        return ", ".join(f"{name} {value_text(value)}" for name, value in outcome)
    return str(outcome) if isinstance(outcome, LeftOut) else value_text(outcome)
