"""95% intervals. Those marked `anytime` hold however the run chose when to stop."""

import math
from collections.abc import Mapping
from fractions import Fraction

from longodds.results.quantities import Estimate

ALPHA = 0.05
_PRIOR_WINS = (0.25, 25, 2500, 25e4, 25e6)  # each is tightest at about ten times that many wins
_PRIOR_GAMES = 10_000  # the same for a mean


def chance_estimate(wins: int, games: int, unsettled: int = 0, anytime: bool = False) -> Estimate:
    """Unsettled games count as lost for the lower bound and as won for the upper."""
    lowest = _anytime_lowest if anytime else _lowest
    highest = _anytime_highest if anytime else _highest
    return Estimate(wins / games, lowest(wins, games), highest(wins + unsettled, games))


def _lowest(wins: int, games: int) -> float:
    """Clopper and Pearson's bound."""
    from scipy.special import betaincinv

    return float(betaincinv(wins, games - wins + 1, ALPHA / 2)) if wins else 0.0


def _highest(wins: int, games: int) -> float:
    from scipy.special import betainccinv

    return float(betainccinv(wins + 1, games - wins, ALPHA / 2)) if wins < games else 1.0


def _anytime_lowest(wins: int, games: int) -> float:
    return _edge(wins, games, 0.0) if wins else 0.0


def _anytime_highest(wins: int, games: int) -> float:
    return _edge(wins, games, 1.0) if wins < games else 1.0


def _edge(wins: int, games: int, outside: float) -> float:
    """Bisect for the last chance that a beta-binomial mixture martingale has not ruled out.

    By Ville's inequality, the true chance's martingale ever reaches 1/ALPHA with chance ALPHA.
    """
    inside, losses = wins / games, games - wins
    for _ in range(120):
        chance = (inside + outside) / 2
        if chance in (inside, outside):
            break
        plain, evidence = wins * math.log(chance) + losses * math.log1p(-chance), 0.0
        for prior in _PRIOR_WINS:
            a, b = prior / (1 - chance), prior / chance
            mixed = _log_rising(a, wins) + _log_rising(b, losses) - _log_rising(a + b, games)
            evidence += math.exp(min(mixed - plain, 50)) / len(_PRIOR_WINS)
        inside, outside = (inside, chance) if evidence >= 1 / ALPHA else (chance, outside)
    return outside


def _log_rising(start: float, count: int) -> float:
    """log(start (start + 1) ... (start + count - 1)) by Stirling where lgamma would cancel."""
    end = start + count
    if start < 50:
        return math.lgamma(end) - math.lgamma(start)
    return (
        (start - 0.5) * math.log1p(count / start)
        + count * (math.log(end) - 1)
        + (1 / end - 1 / start) / 12
    )


def mean_estimate(counts: Mapping[int, int], anytime: bool = False) -> Estimate:
    """Student's interval, plus a margin for scores too rare to have shown up in the variance."""
    from scipy.special import stdtrit

    games = sum(counts.values())
    mean = Fraction(sum(score * count for score, count in counts.items()), games)
    squares = sum(score * score * count for score, count in counts.items()) - games * mean**2
    freedom = max(games - 1, 1)
    width = float(stdtrit(freedom, 1 - ALPHA / 2))
    if anytime:
        growth = math.log1p(games / _PRIOR_GAMES) - 2 * math.log(ALPHA)
        width = math.sqrt((1 + _PRIOR_GAMES / games) * growth)
    half = width * math.sqrt(squares / freedom / games)
    half += 3 * max(max(counts) - min(counts), 1) / games
    return Estimate(float(mean), float(mean) - half, float(mean) + half)
