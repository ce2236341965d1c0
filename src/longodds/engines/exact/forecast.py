"""Foretells from the growth of its layers that a count will not fit, so that it can stop early.

A layer is the states that are first reached after so many events. The forecast goes only by counts,
so it is the same on every machine. It errs on the hopeful side: it assumes that growth goes on
slowing as it has lately, and it must pass the budget by far.
"""

import math
from itertools import pairwise

from longodds.engines.exact.budget import Budget, Meter, OverBudget

_LEAST_WORK, _LEAST_STATES, _LEAST_LAYERS = 100_000, 100_000, 4
# In orders of magnitude, the growth that is foretold must be this many times that which would fit.
_MARGIN = 2.3
_FAR_MORE = 8  # So many times the limit on states is also too many, however cheap each one is.
_MANY = 2e7  # No count is given up on a forecast of fewer states than this.


class Hopeless(OverBudget):
    """`Hopeless` says that the states will be far too many even for compiled code."""


class Forecast:
    """A `Forecast` watches one attempt at a count."""

    def __init__(self, meter: Meter) -> None:
        self._meter, self._began = meter, meter.work
        self._totals = [1]  # These are the states that had been found by the end of each layer.

    def note_layer(self, states: int) -> None:
        """Takes the states found so far, and raises `OverBudget` if the rest plainly cannot fit."""
        meter, totals = self._meter, self._totals
        totals.append(max(states, totals[-1]))
        done, layers = meter.work - self._began, len(totals) - 1
        if (done < _LEAST_WORK and states < _LEAST_STATES) or layers < _LEAST_LAYERS:
            return
        span = max(layers // 4, 2)
        logs = [*map(math.log, totals[-2 * span - 1 :])]
        older, old, new = logs[::span]
        slowing = min((new - old) / (old - older or 1), 1) ** (1 / span)
        # States may multiply within each round of a game, and merge again as the round ends.
        rate = min((new - old) / span, 3 * min(later - one for one, later in pairwise(logs)))
        ahead = range(span // 2 + 1, span // 2 + 1 + meter.game_length - layers)
        growth = sum(rate * slowing**layer for layer in ahead)
        fits = max(
            _MARGIN * math.log(max(1 + meter.work_left / max(done, _LEAST_WORK), 3)),
            math.log(_MANY) - new,
        )
        too_many = math.log(_FAR_MORE * max(meter.budget.states, Budget.states)) - new
        if states >= _LEAST_STATES:  # There is then less far to foretell.
            fits = min(fits, too_many)
        if growth > fits:
            error = Hopeless if growth > too_many else OverBudget
            raise error(
                f"the states, of which there were {states:,} after {layers} steps of a game, were "
                f"multiplying far past the count's limit of {meter.limit_in_words}"
            )
