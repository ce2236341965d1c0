"""Weighs what the rounds of practice have found: which picks to make, and which to try next.

Each option has a running mean of its advantage over its cell's present pick. Earlier rounds count
for less, since the later picks that they met have changed. Trials go to the options that may yet
overtake, and the more so the rarer their cell is.
"""

from collections import Counter
from collections.abc import Mapping
from itertools import islice
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from longodds.compiler.native.offer_table import OfferTable
from longodds.engines.learning import kernel
from longodds.engines.learning.dealer import CellArrays
from longodds.engines.learning.kernel import COARSE, ONCE
from longodds.engines.learning.practice import Findings, Words

Item = TypeVar("Item", bound=np.generic)
Reals = NDArray[np.float64]
MOST_CELLS, _MOST_OPTIONS = 250_000, 1_000_000
_AIMED = 6.0  # An option is tried until it is so many standard errors behind.
_SURE = 4.0  # An option is ruled out at so many.
_CLEAR = 2.5  # A pick is clear if so many standard errors from its lead still leave the tolerance.
_TOLERANCE = 0.002  # A lead of less than this many spreads of the score is too small to matter.
_TO_SWITCH = 0.25  # An option takes over with a lead of so many standard errors.
_OPTIMISM = (
    2.0  # That is so many more if it ends a game that would go on, and fewer if the reverse.
)
_LEAST_RATE, _MOST_REPEATS = 1 / 16, 64
_DOUBTS = 2  # A variance allows for so many samples as far out as the spread.


class Advantages:
    """`Advantages` has arrays with an item for each cell, and others with one for each option."""

    def __init__(self, least_spread: float) -> None:
        """A variance allows for samples that lie `least_spread` out, even if scores are steady."""
        self._least_spread = least_spread
        self.keys: list[int] = []
        self._offers = OfferTable()
        self.sizes, self.picks = np.zeros((2, 0), np.int64)
        self._visits, self.usual_visits = np.zeros((2, 0))
        self._pays_to_go_on = np.zeros(0, np.bool_)
        self._rates, self._leads_on = np.zeros((2, 0), np.int64)
        # These are the sums of the trials' weights, of the squares of the samples' weights, and of
        # the squares of the samples' weighted deviations.
        self._means, self._weights, self._squared_weights, self._deviations = np.zeros((4, 0))
        self._index()

    @property
    def is_full(self) -> bool:
        return len(self.keys) >= MOST_CELLS or len(self._rates) >= _MOST_OPTIONS

    def cells(self) -> CellArrays:
        """Returns the cells as the kernel takes them."""
        top_rates = self._greatest(self._rates)
        parts = self.picks, self._firsts, top_rates, self._rates, self._leads_on
        return CellArrays(self._offers.table, *parts)

    def add_cells(self, news: Mapping[int, int]) -> None:
        """Makes cells for new offers. Each starts with the commonest pick of those of its size."""
        room = _MOST_OPTIONS - len(self._rates)
        sizes = np.array([*islice(news.values(), MOST_CELLS - len(self.keys))], np.int64)
        sizes = sizes[np.cumsum(sizes) - sizes < room]
        if not len(sizes):
            return
        pairs = Counter(zip(self.sizes.tolist(), self.picks.tolist(), strict=True)).most_common()
        commonest = dict(pair for pair, _ in reversed(pairs))
        for key in islice(news, len(sizes)):
            self._offers.add(key, len(self.keys))
            self.keys.append(key)
        self.sizes = np.append(self.sizes, sizes)
        self.picks = np.append(self.picks, [commonest.get(size, 0) for size in sizes.tolist()])
        self._visits, self.usual_visits = (
            np.pad(one, (0, len(sizes))) for one in (self._visits, self.usual_visits)
        )
        self._pays_to_go_on = np.pad(self._pays_to_go_on, (0, len(sizes)))
        more = 0, int(sizes.sum())
        self._rates = np.pad(self._rates, more, constant_values=ONCE)
        self._leads_on = np.pad(self._leads_on, more)
        self._means, self._weights, self._squared_weights, self._deviations = (
            np.pad(one, more)
            for one in (self._means, self._weights, self._squared_weights, self._deviations)
        )
        self._index()
        self._rates[self._firsts + self.picks] = 0

    def take_in(self, findings: Findings, kept: float) -> None:
        """Adds a round's findings, and leaves the earlier ones this share of their weight."""
        samples, total, squares, led_on = findings.options.T
        repeats = np.maximum(self._rates // ONCE, 1)
        earlier, added = self._weights * kept, samples * repeats
        self._weights = earlier + added
        means = (self._means * earlier + total) / np.maximum(self._weights, 1e-300)
        expected = means * repeats
        deviations = squares * 4.0**COARSE - 2 * expected * total + samples * expected**2
        self._deviations = self._deviations * kept**2 + np.maximum(deviations, 0)
        self._squared_weights = self._squared_weights * kept**2 + added * repeats
        self._means, self._leads_on = means, self._leads_on | (led_on > 0)
        self._pays_to_go_on |= self._greatest(self._longer() * total > 0)
        self._visits = self._visits * kept + findings.cells[:, kernel.VISITS]
        self.usual_visits = self.usual_visits * kept + findings.cells[:, kernel.USUAL_VISITS]

    def improve(self, spread: float) -> None:
        """Gives each cell to its best option, and measures the advantages from that one.

        An option that goes on has the benefit of the doubt over one that ends the game, in a cell
        where that has ever paid. Otherwise chance would soon block every path to a distant prize.
        """
        errors = self._errors(spread)
        longer = self._longer() * self._pays_to_go_on[self._cell_of]
        cells, new = self._leaders(self._means + (_OPTIMISM * longer - _TO_SWITCH) * errors)
        old = self._firsts[cells] + self.picks[cells]
        shift, doubt = np.zeros((2, len(self.keys)))
        shift[cells], doubt[cells] = self._means[new], errors[new] ** 2
        self._means -= shift[self._cell_of]
        own = self._deviations[new]
        self._deviations += doubt[self._cell_of] * self._weights**2
        self._deviations[old] = own
        self._weights[old], self._squared_weights[old] = (
            self._weights[new],
            self._squared_weights[new],
        )
        self._weights[new] = self._squared_weights[new] = self._deviations[new] = 0
        self.picks[cells] = new - self._firsts[cells]

    def final_picks(self) -> Words:
        """Returns the picks, were an option that goes on to have no benefit of the doubt."""
        cells, options = self._leaders(self._means * (1 - self._leads_on))
        picks = self.picks.copy()
        picks[cells] = options - self._firsts[cells]
        return picks

    def _longer(self) -> Words:
        """Returns 1 for an option that goes on where the pick ends the game, -1 for the reverse."""
        longer: Words = self._leads_on - self._leads_on[self._firsts + self.picks][self._cell_of]
        return longer

    def _leaders(self, leads: Reals) -> tuple[Words, Words]:
        """Returns the cells in which an option that was tried has a lead, and the best of each."""
        leads = np.where(self._weights > 0, leads, 0)
        winners = np.flatnonzero((leads > 0) & (leads == self._greatest(leads)[self._cell_of]))
        cells, places = np.unique(self._cell_of[winners], return_index=True)
        return cells, winners[places]

    def allot(self, spread: float, weight: float) -> None:
        """Sets how often each option is tried. `weight` is that of all the games so far."""
        visits = np.maximum(self._visits, 1e-9)[self._cell_of]
        gaps = np.maximum(-self._means, _TOLERANCE * spread)
        wanted = self._weights / visits * (_AIMED * self._errors(spread) / gaps) ** 2
        wanted[self._weights < 1] = _MOST_REPEATS
        is_usual = (self.usual_visits * 20 > self._visits)[self._cell_of]
        wanted[self._firsts + self.picks] = 0
        share = weight / 2 / max(int(np.count_nonzero((wanted > 1) & is_usual)), 1)
        most = np.clip(np.floor(share / visits) * is_usual, 1, _MOST_REPEATS)
        rates = np.clip(np.where(wanted > 1, np.ceil(wanted), wanted), _LEAST_RATE, most)
        self._rates = np.ceil(rates * ONCE).astype(np.int64)
        self._rates[self._firsts + self.picks] = 0

    def close(self, spread: float) -> NDArray[np.bool_]:
        """Returns for each cell whether some other option may be nearly as good as its pick."""
        return self._any_other(self._means + _CLEAR * self._errors(spread) > -_TOLERANCE * spread)

    def undecided(self, spread: float) -> NDArray[np.bool_]:
        """Returns for each cell whether more trials might show its pick to be clearly wrong."""
        return self._any_other(self._means + _SURE * self._errors(spread) > _TOLERANCE * spread)

    def _any_other(self, holds: NDArray[np.bool_]) -> NDArray[np.bool_]:
        holds[self._firsts + self.picks] = False
        return self._greatest(holds)

    def _errors(self, spread: float) -> Reals:
        """Returns the standard error of each option's mean. With no trials, that is vast."""
        weights, spread = np.maximum(self._weights, 1e-9), max(spread, self._least_spread)
        one_sample = np.where(self._weights > 0, self._squared_weights / weights, 1)
        errors: Reals = np.sqrt(self._deviations + _DOUBTS * (spread * one_sample) ** 2) / weights
        return errors

    def _greatest(self, values: NDArray[Item]) -> NDArray[Item]:
        """Returns the greatest value among each cell's options."""
        return np.maximum.reduceat(values, self._firsts) if len(values) else values

    def _index(self) -> None:
        self._firsts: Words = np.cumsum(self.sizes) - self.sizes
        self._cell_of: Words = np.repeat(np.arange(len(self.sizes)), self.sizes)
