"""Works out chances over many games: of at least k wins in n, and of the wait for a first win."""

import math
from decimal import ROUND_CEILING, Decimal, localcontext
from fractions import Fraction

from longodds.results.intervals import log_beta_density
from longodds.results.quantities import WIDE, Bounded, Estimate, Quantity, as_decimal

_EXACT_BITS = 20_000
_NEARLY_CERTAIN = math.nextafter(1, 0)


def at_least(won: int, played: int, chance: Quantity) -> Quantity:
    """Returns the chance of at least `won` wins in `played` games, each won with this chance.

    An exact chance gives an exact answer if its fraction is short enough, and else a `Decimal`.
    """
    if isinstance(chance, Estimate):
        tails = (
            _tail(won, played, Decimal(end)) for end in (chance.value, chance.low, chance.high)
        )
        value, low, high = tails
        # An upper bound that is too small for a float is rounded up.
        most = 1.0 if high == _NEARLY_CERTAIN else max(float(high), 1e-300)
        return Estimate(float(value), float(low), most)
    if isinstance(chance, Bounded):
        ends = (
            _tail(won, played, Decimal(min(max(end, 0), 1))) for end in (chance.low, chance.high)
        )
        least, most = (
            float(end) * margin for end, margin in zip(ends, (1 - 1e-12, 1 + 1e-12), strict=True)
        )
        return Bounded(_tail(won, played, chance), least, min(max(most, 1e-300), 1))
    if isinstance(chance, Fraction) and played * chance.denominator.bit_length() <= _EXACT_BITS:
        wins, ways = chance.as_integer_ratio()
        fewer = sum(
            math.comb(played, k) * wins**k * (ways - wins) ** (played - k) for k in range(won)
        )
        return 1 - Fraction(fewer, ways**played)
    return _tail(won, played, as_decimal(chance))


def _tail(won: int, played: int, chance: Decimal) -> Decimal:
    """Returns the upper tail of a binomial distribution, even where a float would round it to 0."""
    from scipy.special import betainc

    if won == 0 or chance in (0, 1):
        return Decimal(1 if won == 0 else chance)
    tail = float(betainc(won, played - won + 1, float(chance)))
    if tail > 1e-280:
        return Decimal(min(tail, _NEARLY_CERTAIN))
    # This far out the terms shrink fast, so sum them as multiples of the first.
    p = float(chance)
    term = total = 1.0
    for k in range(won, played):
        term *= (played - k) / (k + 1) * p / (1 - p)
        total += term
        if term < 1e-17:
            break
    with localcontext(WIDE):
        return _log_chance_of_exactly(won, played, chance).exp() * Decimal(total)


def _log_chance_of_exactly(won: int, played: int, chance: Decimal) -> Decimal:
    # Work at a chance that a float can hold, then scale to the true one.
    near = max(float(chance), 1e-200)
    density = log_beta_density(won, played - won + 1, near)
    scaling = won * (chance / Decimal(near)).ln()
    return Decimal(density - math.log(won) - math.log1p(-near)) + scaling


def games_for_even_chance(chance: Decimal) -> Decimal:
    """Returns the fewest games in which at least one win is as likely as not."""
    with localcontext(WIDE):
        if chance >= Decimal("0.5"):
            return Decimal(1)
        rate = chance if chance < Decimal("1e-14") else -(1 - chance).ln()
        return (Decimal(2).ln() / rate).to_integral_value(ROUND_CEILING)
