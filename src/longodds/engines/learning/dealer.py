"""Deals the games that the learned player practises on. This is kernel code.

Their chance comes from a generator of its own, so none of them is a numbered deal of any seed.
"""

from typing import NamedTuple

from longodds.compiler.kernels.games import NO_PICK, Cards, Dealer
from longodds.compiler.kernels.language import GOLDEN_RATIO, Int64s, logical_shift, rarely, wrap
from longodds.compiler.native.offer_table import ABSENT, look_up, offer_key
from longodds.model.chance import DECK_SHUFFLE, DEPTH, SHUFFLE, Source
from longodds.model.history import Digests
from longodds.model.streams import Stream
from longodds.reference.steps import OutOfSteps

_FACTORS = 0xBF58476D1CE4E5B9 - 2**64, 0x94D049BB133111EB - 2**64


def scrambled(number: int) -> int:
    """Returns a word whose bits look random, by the output function of SplitMix64."""
    number = wrap((number ^ logical_shift(number, 30)) * _FACTORS[0])
    number = wrap((number ^ logical_shift(number, 27)) * _FACTORS[1])
    return number ^ logical_shift(number, 31)


class QuickDice:
    """`QuickDice` give random numbers from a state of one word, which is cheap to copy and to
    change.
    """

    def __init__(self, seed: int) -> None:
        self.state = scrambled(seed)

    def below(self, bound: int) -> int:
        self.state = wrap(self.state + GOLDEN_RATIO)
        return logical_shift(scrambled(self.state), 32) * bound >> 32


class CellArrays(NamedTuple):
    """`CellArrays` are the offers that have been met so far, and the pick that is made at each.

    The options of all the cells are numbered in one series. An option's `rates` says how often it
    is tried at each visit to its cell, in parts of `kernel.ONCE`.
    """

    offers: Int64s  # This `OfferTable` gives the number of each offer's cell.
    picks: Int64s
    firsts: Int64s  # This has the number of each cell's first option.
    top_rates: Int64s  # This has the highest rate among each cell's options.
    rates: Int64s
    leads_on: Int64s  # This is 1 for an option that has been seen to lead to another choice.


class PracticeDealer(Dealer):
    """A `PracticeDealer` pauses a game at each choice, except in a trial, where it follows `cells`.

    A game that makes over `most_picks` picks counts as unfinished.
    """

    def __init__(self, cells: CellArrays, deal: int, most_picks: int) -> None:
        self._cells, self._most_picks = cells, most_picks
        # Cards, rolls and shuffles stay in step between trials, however many of the others occur.
        self._draws, self._rolls = QuickDice(8 * deal + 1), QuickDice(8 * deal + 2)
        self._shuffles, self._guesses = QuickDice(8 * deal + 3), QuickDice(8 * deal + 4)
        self.key = self.cell = self.usual = 0  # These describe the latest choice.
        self.picks = self.events = 0
        self.is_trial = False
        self._kept = 0, 0, 0, 0, 0

    def clone(self) -> None:
        """Keeps what the rest of the game depends on, beside the game's own clone."""
        dice = self._draws.state, self._rolls.state, self._shuffles.state, self._guesses.state
        self._kept = dice[0], dice[1], dice[2], dice[3], self.picks

    def resume(self, future: int) -> None:
        """Goes back to what `clone` kept. Each `future` but 0 brings other cards and rolls."""
        draws, rolls, shuffles, guesses, self.picks = self._kept
        change = scrambled(future)
        self._draws.state, self._rolls.state = draws ^ change, rolls ^ change
        self._shuffles.state, self._guesses.state = shuffles ^ change, guesses ^ change

    @property
    def reads_offers(self) -> bool:
        return True

    def pick(self, choices: int, offer: Digests) -> int:
        self.picks += 1
        if rarely(self.picks > self._most_picks):
            raise OutOfSteps
        if choices == 1:
            return 0
        self.key = offer_key(offer.whole, choices)
        self.cell = cell = look_up(self._cells.offers, self.key)
        self.usual = self._guesses.below(choices) if cell == ABSENT else self._cells.picks[cell]
        return self.usual if self.is_trial else NO_PICK

    def draw(self, source: Source, cards: Cards) -> int:
        self.events += 1
        return self._draws.below(cards.count)

    def number(self, source: Source, ways: int, stream: Stream) -> int:
        if source in (DECK_SHUFFLE, DEPTH):  # Cards are drawn from anywhere, so order is nothing.
            return 0
        self.events += 1
        return self._shuffles.below(ways) if source is SHUFFLE else self._rolls.below(ways)

    def put_back(self, face: int, places: int, stream: Stream) -> int:
        return 0
