"""Finds shuffles and face-down rolls that fit what the player has seen. This is kernel code.

At first all of them are drawn afresh for each trial. Once the offers have told so much that few of
those fit, a *chain* takes over: it keeps the numbers that came closest, changes a few at a time,
and keeps any change that comes no less close. That first finds a fit, and then moves among the
fits.

A place in a shuffled list is *pinned* if swapping it seems to spoil the fit, as it does for an item
that has been shown. Each trial reshuffles the places that are not pinned.
"""

from typing import NamedTuple

from longodds.compiler.kernels.language import Int32s, Int64s
from longodds.model.streams import Stream

MOST_NUMBERS = 1 << 12  # Any further numbers are always drawn afresh.
A_TURN = 1 << 24  # Each choice that a replay passes adds this much to its closeness.
# The chain's state has the length of its tape, its closeness, and the run of fresh misfits.
LENGTH, CLOSENESS, MISFITS, STATE_WORDS = range(4)
UNMEASURED, FITS = -1, 1 << 62
_MOST_MISFITS = 48
_STEP_BACK, _SELDOM = 64, 32  # One misfit in `_SELDOM` may be kept though it is a point worse.
_PINNED, _MOST_STRAIN = 2, 5
_FRESH, _SAME, _SWAP, _OTHER_CHANGE, _RESHUFFLE = range(5)


class NumberTape(NamedTuple):
    """A `NumberTape` has a game's hidden numbers in order, and the number of ways that each could
    fall.

    A shuffle of n items has n entries, whose ways count down to 1. A roll's ways are negative.
    """

    numbers: Int32s
    ways: Int32s


class HiddenChain(NamedTuple):
    """A `HiddenChain` lasts for one real game.

    Its arrays are empty if the rule hides no numbers.
    """

    state: Int64s
    kept: NumberTape
    proposed: NumberTape
    strains: Int32s  # A place's strain rises as swaps of it fail, and falls as they fit.
    order: Int32s  # This and `places` are for working on one shuffle.
    places: Int32s


class HiddenNumbers:
    """`HiddenNumbers` proposes the numbers for each replay of the history, and judges them."""

    def __init__(self, chain: HiddenChain) -> None:
        self._chain, self._change = chain, _FRESH
        self._cursor = self._length = self._one = self._other = 0

    @property
    def is_searching(self) -> bool:
        """Returns whether there are numbers to change, and no fit has been found yet."""
        state = self._chain.state
        return state[LENGTH] > 0 and state[CLOSENESS] != FITS

    def propose(self, dice: Stream) -> None:
        """Settles the numbers of the next replay."""
        state, kept, proposed = self._chain.state, self._chain.kept, self._chain.proposed
        self._change, self._length = _FRESH, 0
        if state[MISFITS] < _MOST_MISFITS or state[LENGTH] == 0:
            return
        if state[CLOSENESS] != UNMEASURED and dice.below(8) == 0:
            return
        length = self._length = state[LENGTH]
        proposed.numbers[:length], proposed.ways[:length] = (
            kept.numbers[:length],
            kept.ways[:length],
        )
        self._change = _SAME
        if state[CLOSENESS] != UNMEASURED:
            self._change = _RESHUFFLE if dice.below(4 + 28 * self.is_searching) == 0 else _SWAP
            self._change_at(length - 1 if dice.below(2) else dice.below(length), dice)

    def rewind(self) -> None:
        self._cursor = 0

    def number(self, ways: int, is_roll: bool, stream: Stream) -> int:
        """Returns the replay's next hidden number. One that the tape lacks is drawn and added."""
        tape, at = self._chain.proposed, self._cursor
        if at + 2 > len(tape.ways):
            return stream.below(ways)
        code, ends_shuffle = -ways if is_roll else ways, ways == 2 and not is_roll
        self._cursor = at + 1 + ends_shuffle
        if at >= self._length or tape.ways[at] != code:
            tape.numbers[at], tape.ways[at] = stream.below(ways), code
            tape.numbers[at + 1], tape.ways[at + 1] = 0, 1
            self._length = self._cursor
        return tape.numbers[at]

    def judge(self, closeness: int, dice: Stream) -> bool:
        """Keeps or drops the proposal. Returns whether it fits, and is new enough for a trial."""
        state, fits = self._chain.state, closeness == FITS
        if self._change == _FRESH and state[MISFITS] < _MOST_MISFITS:
            state[MISFITS] = 0 if fits else state[MISFITS] + 1
        elif self._change == _SWAP and state[CLOSENESS] == FITS:
            self._strain(fits)
        # So as not to stick short of a fit, a search may step back, and the further the more
        # seldom.
        slack = _STEP_BACK // (dice.below(_STEP_BACK * _SELDOM) + 1)
        if state[CLOSENESS] - closeness <= (A_TURN if slack == _STEP_BACK else slack):
            self._keep(closeness)
        return fits and self._change != _SWAP

    def _keep(self, closeness: int) -> None:
        state, kept, proposed = self._chain.state, self._chain.kept, self._chain.proposed
        length = self._length
        if length + 2 > len(kept.ways):  # The tape is full, perhaps in the middle of a shuffle.
            while length > 0 and proposed.ways[length - 1] > 1:
                length -= 1
        kept.numbers[:length], kept.ways[:length] = (
            proposed.numbers[:length],
            proposed.ways[:length],
        )
        state[LENGTH], state[CLOSENESS] = length, closeness

    def _strain(self, fits: bool) -> None:
        """Notes how a swap went.

        If it failed and just one place is pinned, that takes the blame.
        """
        strains, one, other = self._chain.strains, self._one, self._other
        ours, theirs = strains[one], strains[other]
        if fits:
            strains[one], strains[other] = max(ours - 1, 0), max(theirs - 1, 0)
        else:
            strains[one] = min(ours + (ours >= _PINNED or theirs < _PINNED), _MOST_STRAIN)
            strains[other] = min(theirs + (theirs >= _PINNED or ours < _PINNED), _MOST_STRAIN)

    def _change_at(self, at: int, dice: Stream) -> None:
        """Changes the roll or the shuffle that has this entry."""
        tape = self._chain.proposed
        if tape.ways[at] < 0:
            self._change = _OTHER_CHANGE
            for _ in range(1 + dice.below(3)):
                if tape.ways[at] < 0:
                    tape.numbers[at] = dice.below(-tape.ways[at])
                at = dice.below(self._length)
            return
        while at > 0 and tape.ways[at - 1] == tape.ways[at] + 1:
            at -= 1
        size = tape.ways[at]
        steps, order = tape.numbers[at : at + size], self._chain.order[:size]
        _carry_out(steps, order)
        if self._change == _SWAP:
            self._swap(at, order, dice)
        else:
            self._reshuffle(at, order, dice)
        _find_steps(order, steps, self._chain.places)

    def _swap(self, start: int, order: Int32s, dice: Stream) -> None:
        """Swaps two items, most often from places that are not pinned."""
        one, other = (
            self._any_place(start, len(order), dice),
            self._any_place(start, len(order), dice),
        )
        order[one], order[other] = order[other], order[one]
        self._one, self._other = start + one, start + other
        if one == other:
            self._change = _OTHER_CHANGE

    def _any_place(self, start: int, size: int, dice: Stream) -> int:
        place = dice.below(size)
        for _ in range(2):
            if self._chain.strains[start + place] >= _PINNED:
                place = dice.below(size)
        return place

    def _reshuffle(self, start: int, order: Int32s, dice: Stream) -> None:
        loose, count = self._chain.places, 0
        for place in range(len(order)):
            if self._chain.strains[start + place] < _PINNED:
                loose[count], count = place, count + 1
                other = loose[dice.below(count)]
                order[place], order[other] = order[other], order[place]


def _carry_out(steps: Int32s, order: Int32s) -> None:
    """Fills `order` with where each item of a shuffled list lay before these steps."""
    for place in range(len(order)):
        order[place] = place
    for place, step in enumerate(steps):
        order[place], order[place + step] = order[place + step], order[place]


def _find_steps(order: Int32s, steps: Int32s, room: Int32s) -> None:
    """Fills in the steps of the shuffle that gives this order. `room` is twice as long."""
    size = len(order)
    items, place_of = room[:size], room[size:]
    for place in range(size):
        items[place] = place_of[place] = place
    for place, item in enumerate(order):
        other, moved = place_of[item], items[place]
        steps[place], items[other], place_of[moved] = other - place, moved, other
