"""Merges sorted runs of decks, each after one move, and adds up their weights. This is kernel code.

A deck is a word, and a move adds a constant to it. The same move on every deck of a sorted run
leaves it sorted, so no hash table is needed.
"""

from collections.abc import Sequence
from typing import NamedTuple

from longodds.compiler.kernels.language import (
    Int64s,
    WideIntegers,
    rarely,
    scratch,
    trailing_zeros,
    unsigned,
)

MAX_RUNS = 16
_SPENT = 2**63 - 1  # This is above every deck.


class Run(NamedTuple):
    """A `Run` is a sorted array of decks that all make one move, with a weight for each deck.

    The move adds `change` to a deck, and multiplies its weight by `(deck >> shift & mask) * times`.
    By default it leaves both as they are, since the lowest bit of every deck is set.
    """

    decks: Int64s
    weights: Int64s
    shift: int = 0
    mask: int = 1
    times: int = 1
    change: int = 0


def merge_runs(runs: Sequence[Run], decks: Int64s, weights: Int64s, limbs: int) -> int:
    """Writes each deck that the runs lead to, in order, with its weight. Returns how many."""
    cursors, totals, written = _Cursors(runs), WideIntegers(weights, limbs), 0
    while True:
        lowest = _SPENT
        for head in cursors.heads:
            lowest = min(lowest, head)
        if rarely(lowest == _SPENT):
            return written
        # A mask of the runs to take from spares a branch for each, which could not be predicted.
        hits, total = 0, totals.zero
        for number, head in enumerate(cursors.heads):
            hits |= (head == lowest) << number
        while hits:
            total += cursors.take(trailing_zeros(hits), limbs)
            hits &= hits - 1
        decks[written], totals[written] = lowest, total
        written += 1


def add_runs(runs: Sequence[Run], weights: Int64s, limbs: int) -> None:
    """Writes one weight, which is the sum of those of all the decks that the runs lead to."""
    totals = WideIntegers(weights, limbs)
    total = totals.zero
    for run in runs:
        for place, deck in enumerate(run.decks):
            total += _weight_after(run, place, deck >> run.shift & run.mask, limbs)
    totals[0] = total


def _weight_after(run: Run, place: int, cards: int, limbs: int) -> int:
    return WideIntegers(run.weights, limbs)[place] * unsigned(cards * run.times)


class _Cursors:
    """These mark the next deck of each run that allows its move. `heads` has what each becomes."""

    def __init__(self, runs: Sequence[Run]) -> None:
        self._runs = runs
        self.heads: Int64s = scratch(Int64s, MAX_RUNS)[: len(runs)]
        self._places: Int64s = scratch(Int64s, MAX_RUNS)
        self._cards: Int64s = scratch(Int64s, MAX_RUNS)
        for number in range(len(runs)):
            self._advance(number, 0)

    def take(self, number: int, limbs: int) -> int:
        """Returns the weight of a run's head, and moves on to its next."""
        place = self._places[number]
        weight = _weight_after(self._runs[number], place, self._cards[number], limbs)
        self._advance(number, place + 1)
        return weight

    def _advance(self, number: int, start: int) -> None:
        run = self._runs[number]
        for place in range(start, len(run.decks)):
            deck = run.decks[place]
            if cards := deck >> run.shift & run.mask:
                self.heads[number], self._places[number] = deck + run.change, place
                self._cards[number] = cards
                return
        self.heads[number] = _SPENT
