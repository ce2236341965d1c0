"""Widens the interval of a sampled mean, to allow for scores that the sample does not hold.

Those are the scores of unfinished games, and any prize or penalty that no game has met.
"""

import math
from fractions import Fraction
from typing import NamedTuple

from longodds.compiler.ir.program import Program
from longodds.compiler.passes.ranges import ValueRange, score_bounds
from longodds.compiler.pipeline import analyse
from longodds.engines.jackpots import BOUNDLESS, score_extremes
from longodds.model.games import Setup
from longodds.results.intervals import UNSEEN, around, chance_estimate, mean_estimate, mean_warnings
from longodds.results.moments import Moments
from longodds.results.numbers import rounded
from longodds.results.quantities import Estimate
from longodds.results.ranking import Ranking
from longodds.runtime.tally import Tally

_MATTERS = 0.5  # A margin below this share of the half-width would hardly change the coverage.
_FAR = 2  # A score matters only if it lies this many times the range of the scores beyond them.


class Margins(NamedTuple):
    """`Margins` say how far to widen an interval on each side, with the remarks that say why."""

    below: float = 0
    above: float = 0
    remarks: tuple[str, ...] = ()

    def around(self, estimate: Estimate) -> Estimate:
        """Returns the estimate with its interval widened by these margins."""
        return Estimate(estimate.value, estimate.low - self.below, estimate.high + self.above)


def sampled_mean(
    setup: Setup, tally: Tally, name: str, anytime: int
) -> tuple[Estimate | None, tuple[str, ...]]:
    """Returns the mean of a measure, unless it has names, and any remarks on its interval."""
    part = tally.measure(name) if name else tally
    moments = part.score_moments()
    if not moments or moments.games != part.ended:
        return None, ()
    estimate = mean_estimate(moments, anytime)
    extra = margins(setup, tally, name, estimate)
    return extra.around(estimate), (*mean_warnings(moments), *extra.remarks)


def sampled_variance(tally: Tally, ranking: Ranking, mean: Estimate, anytime: int) -> Estimate:
    """Returns the variance of some scores, which is the mean of their squared deviations.

    Whatever far scores the interval of their `mean` allows for, this one allows for too.
    """
    moments = tally.score_moments()
    assert moments
    games, middle = moments.games, Fraction(moments.total, moments.games)
    variance = (moments.squares - games * middle**2) / max(games - 1, 1)
    centre, size = float(middle), float(variance)
    pairs = zip(ranking.floats, ranking.weights, strict=True)
    squares = sum(((score - centre) ** 2 - size) ** 2 * count for score, count in pairs)
    spread = max(moments.highest - middle, middle - moments.lowest) ** 2
    plain, found = (
        mean_estimate(moments, anytime),
        around(variance, squares, games, spread, anytime),
    )
    margin = max(plain.low - mean.low, mean.high - plain.high, 0)
    # A margin of m stands for a chance of UNSEEN / games of a score that is m * games / UNSEEN
    # away.
    return Estimate(found.value, max(found.low, 0), found.high + margin**2 * games / UNSEEN)


def variance_of_chance(chance: Estimate) -> Estimate:
    """Returns the variance of an outcome that is 1 with this chance, and otherwise 0."""
    value, *ends = (one * (1 - one) for one in (chance.value, chance.low, chance.high))
    return Estimate(value, min(ends), 0.25 if chance.low <= 0.5 <= chance.high else max(ends))


def margins(setup: Setup, tally: Tally, name: str, estimate: Estimate) -> Margins:
    """Returns what the interval of a measure's finished games leaves out of account.

    The `estimate` is the one to be widened, and margins that are slight beside it are 0.
    """
    part = tally.measure(name) if name else tally
    moments = part.score_moments()
    assert moments
    below, above, remarks = _for_unseen_scores(setup, tally, name, moments, estimate)
    if part.unfinished:
        share = chance_estimate(part.unfinished, part.games - part.left_out).high
        bounds = ValueRange(0, 1) if part.has_bools else _bounds(setup, name)
        mean = float(moments.total / moments.games)
        below += share * max(mean - bounds.low, 0)
        above += share * max(bounds.high - mean, 0)
    return Margins(below, above, remarks)


def _for_unseen_scores(
    setup: Setup, tally: Tally, name: str, moments: Moments, estimate: Estimate
) -> Margins:
    """Returns the margins for prizes and penalties that no game met.

    A score that n games never showed may still have a chance of about 3 in n.
    """
    if setup.game.is_built_in or (name and tally.measures[name].has_bools):
        return Margins()  # Neither has a jackpot.
    bounds, reach = _bounds(setup, name), _FAR * (moments.highest - moments.lowest)
    slight = _MATTERS * (estimate.high - estimate.low) / 2
    proven_gap = max(moments.lowest - bounds.low, bounds.high - moments.highest)
    if proven_gap <= reach or UNSEEN * proven_gap / moments.games <= slight:
        return Margins()  # No score can lie far enough out to matter, so none is searched for.
    if moments.games == 1 and proven_gap < BOUNDLESS:  # One game says no more than the bounds do.
        return Margins(max(estimate.low - bounds.low, 0), max(bounds.high - estimate.high, 0))
    own, unnamed = score_extremes(setup).get(name), score_extremes(setup).get(None)
    if not (extremes := own.join(unnamed) if own else unnamed):
        return Margins()
    seen = [moments]
    if unnamed:  # The extremes may then be those of another measure.
        seen += filter(None, (part.score_moments() for part in tally.measures.values()))
    gaps = (
        float(min(one.lowest for one in seen)) - extremes.low,
        extremes.high - float(max(one.highest for one in seen)),
    )
    widths, remarks = [], []
    for gap, end in zip(gaps, extremes, strict=True):
        width = math.inf if gap > BOUNDLESS else UNSEEN * gap / moments.games
        matters = width > slight and gap > reach
        widths.append(width if matters else 0)
        size = "without limit" if width == math.inf else f"of about {rounded(float(end), 3)}"
        remarks += [
            f"The rule may give a score {size}, far beyond any that was seen. The interval of "
            f"the mean {name or setup.game.score} allows for it."
        ] * matters
    return Margins(widths[0], widths[1], tuple(remarks))


def _bounds(setup: Setup, name: str) -> ValueRange:
    program = analyse(setup).outcome
    return score_bounds(program, name) if isinstance(program, Program) else ValueRange()
