"""Defines the tape, and the small changes that a chain makes to one. This is kernel code.

A tape is all the luck of one game, in a form that can be changed a little at a time. It has the
order of the deck, a key, and some entries for each stream of random numbers. Step i of a stream is
a hash of the key, whose upper half is flipped by the stream's entry i mod `ENTRIES`. So a game may
take any number of steps, and a new entry changes few of them.
"""

from dataclasses import dataclass

from longodds.compiler.kernels.games import NO_PICK, Cards, Dealer
from longodds.compiler.kernels.language import (
    GOLDEN_RATIO,
    Bytes,
    Int64s,
    UInt16s,
    UInt32s,
    logical_shift,
    scratch,
    unsigned,
    view,
    wrap,
)
from longodds.model.chance import DECK_SHUFFLE, DEPTH, Source
from longodds.model.history import Digests
from longodds.model.streams import PLAYER, PUT_BACK, Stream

ENTRIES = 1024
_STREAM_SHIFT = 48


def _scrambled(word: int) -> int:
    """Returns the output of SplitMix64 (Steele, Lea and Flood, 2014) for one state."""
    word = wrap((word ^ logical_shift(word, 30)) * wrap(0xBF58476D1CE4E5B9))
    word = wrap((word ^ logical_shift(word, 27)) * wrap(0x94D049BB133111EB))
    return word ^ logical_shift(word, 31)


def _scaled(word: int, bound: int) -> int:
    return wrap(unsigned(word) * unsigned(bound) >> 64)


class Dice:
    """`Dice` supply the random numbers of the chains themselves."""

    def __init__(self, state: int) -> None:
        self._state = state

    def word(self) -> int:
        self._state = wrap(self._state + GOLDEN_RATIO)
        return _scrambled(self._state)

    def below(self, bound: int) -> int:
        return _scaled(self.word(), bound)


@dataclass(frozen=True)
class TapeShape:
    """A `TapeShape` lays a tape out in memory: its key, the entries of each stream, and the cards.

    The order of the cards only changes if the rule `deals` from the game's own deck.
    """

    streams: tuple[int, ...]
    cards: int
    card_bytes: int
    deals: bool
    puts_back: bool

    @property
    def card_type(self) -> object:
        return {1: Bytes, 2: UInt16s, 4: UInt32s, 8: Int64s}[self.card_bytes]

    @property
    def cards_at(self) -> int:
        return 8 + 4 * ENTRIES * len(self.streams)

    @property
    def size(self) -> int:
        return self.cards_at + -(-self.cards * self.card_bytes // 8) * 8

    @property
    def parts(self) -> int:
        """Returns how many parts can change. They are the cards, if it deals, and each stream."""
        return self.deals + len(self.streams)


class Tape:
    """A `Tape` reads and changes the bytes of one tape."""

    def __init__(self, memory: Bytes, shape: TapeShape) -> None:
        self.shape = shape
        self.key: Int64s = view(Int64s, memory[:8])
        self.entries: UInt32s = view(UInt32s, memory[8 : shape.cards_at])
        self.cards: Int64s = view(shape.card_type, memory[shape.cards_at :])[: shape.cards]

    def deal_afresh(self, dice: Dice) -> None:
        self.key[0] = dice.word()
        for place in range((self.shape.cards - 1) * self.shape.deals):
            self.swap(place, place + dice.below(self.shape.cards - place))

    def swap(self, one: int, other: int) -> None:
        self.cards[one], self.cards[other] = self.cards[other], self.cards[one]


class TapeDealer(Dealer):
    """A `TapeDealer` deals one game from a tape. The game must start with the tape's cards.

    `events` counts the cards drawn, the dice rolled and the steps of shuffles.
    """

    def __init__(self, tape: Tape) -> None:
        self._tape, self._key, self._drawn, self.events = tape, tape.key[0], 0, 0
        self._steps: Int64s = scratch(Int64s, len(tape.shape.streams))
        for number in range(len(tape.shape.streams)):
            self._steps[number] = 0

    def draw(self, source: Source, cards: Cards) -> int:
        self.events += 1
        self._drawn += not source.further
        return 0

    def number(self, source: Source, ways: int, stream: Stream) -> int:
        self.events += source not in (DECK_SHUFFLE, DEPTH)
        return self._below(source.stream, ways)

    def put_back(self, face: int, places: int, stream: Stream) -> int:
        return self._below(PUT_BACK, places)

    def pick(self, choices: int, offer: Digests) -> int:
        """Picks at random if the tape has a stream for that, and else leaves it to the player."""
        return self._below(PLAYER, choices) if PLAYER in self._tape.shape.streams else NO_PICK

    def _below(self, purpose: int, bound: int) -> int:
        number = self._tape.shape.streams.index(purpose)
        step = self._steps[number]
        self._steps[number] = step + 1
        word = _scrambled(wrap(self._key + (step + (purpose << _STREAM_SHIFT)) * GOLDEN_RATIO))
        entry = self._tape.entries[number * ENTRIES + (step & ENTRIES - 1)]
        return _scaled(word ^ entry << 32, bound)

    def note_used(self, used: Int64s) -> None:
        """Writes how many items of each part of the tape the game may have read."""
        shape = self._tape.shape
        if shape.deals:
            used[0] = shape.cards if shape.puts_back else max(self._drawn, 1)
        for number in range(len(shape.streams)):
            used[shape.deals + number] = max(min(self._steps[number], ENTRIES), 1)


class Change:
    """A `Change` makes two cards of a tape trade places, or draws one entry of a stream again.

    It falls on one of the last `window` things that the game read. The new game may read more or
    fewer, so `is_fair` applies Hastings's test, without which long games would be favoured.
    """

    def __init__(self, tape: Tape, dice: Dice) -> None:
        self._tape, self._dice = tape, dice
        self.used: Int64s = scratch(Int64s, tape.shape.parts)  # This is for the tape as it stands.
        self._part, self._window, self._place = 0, 1, 0
        self._other = 0  # This is a second place, or the bits to flip.

    @property
    def _is_swap(self) -> bool:
        return self._tape.shape.deals and self._part == 0

    def pick(self, window: int) -> None:
        dice, shape = self._dice, self._tape.shape
        self._part, self._window = dice.below(shape.parts) if shape.parts > 1 else 0, window
        used = self.used[self._part]
        self._place, self._other = used - 1 - dice.below(min(used, window)), dice.word()
        if self._is_swap:
            other = _scaled(self._other, shape.cards - 1)
            self._other = other + (other >= self._place)

    def toggle(self) -> None:
        """Makes the change, or undoes it."""
        if self._is_swap:
            self._tape.swap(self._place, self._other)
        else:
            place = (self._part - self._tape.shape.deals) * ENTRIES + self._place
            self._tape.entries[place] ^= self._other & 0xFFFFFFFF

    def is_fair(self, used_after: Int64s) -> bool:
        before, after = self.used[self._part], used_after[self._part]
        if before == after:
            return True
        (ways, among), (ways_back, among_back) = self._ways(before), self._ways(after)
        return self._dice.below(ways * among_back) < ways_back * among

    def _ways(self, used: int) -> tuple[int, int]:
        """Returns how many of the places open to `pick` lead to this change, and of how many."""
        among = min(used, self._window)
        second = self._is_swap and used - among <= self._other < used
        return (used - among <= self._place < used) + second, among
