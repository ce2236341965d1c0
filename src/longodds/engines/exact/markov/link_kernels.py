"""Writes the links of states in native code, and gives a number to each new state and label.

This is kernel code. A state's key is a run of words, whose lowest bits say which sort it is. Many
threads may write links, each to its own records. One thread then enters those in order, so the
numbers do not depend on how many cores there are.
"""

from typing import NamedTuple

from longodds.compiler.kernels.language import (
    GOLDEN_RATIO,
    Bytes,
    Int64s,
    UInt32s,
    clear,
    logical_shift,
    scratch,
    wrap,
)

ROOT, OVER, PAUSED = range(3)
SORT_BITS, SORT_MASK = 2, 3
# A link's record has these words, and then its target's key. After a state's last link comes one
# negative word, which holds the state's kind.
_SIZE, _HASH, _WEIGHT, _SCALE, _GAIN, _KEY = range(6)
_RECENT = 512
_NUMBER_MASK = 2**32 - 1


class Store(NamedTuple):
    """A `Store` holds keys end to end, and a hash table that finds the number of each.

    `starts` has one more entry than there are keys, and `filled` holds how many keys there are.
    An entry of the table has 32 bits of a key's hash, above its number plus 1.
    """

    words: Int64s
    starts: Int64s
    table: Int64s
    filled: Int64s


class Piece(NamedTuple):
    """A `Piece` is a run of states to expand, with room for the records of their links."""

    words: Int64s
    starts: Int64s
    records: Int64s
    most_work: int


class Expanded(NamedTuple):
    """`Expanded` says how many states of a piece were expanded, and with what result.

    `work` is in nanoseconds on an ordinary machine. `fault` is 0 unless the next state has one.
    """

    states: int
    links: int
    words: int
    work: int
    fault: int


class LinkWriter:
    """A `LinkWriter` goes through a piece, and writes the links of one state after another.

    A key must fit in `room` words.
    """

    def __init__(self, piece: Piece, room: int) -> None:
        self._piece, self._room, self.work = piece, room, 0
        self._states, self._used, self._links, self._done, self._done_links = 0, 0, 0, 0, 0
        self._recent: Int64s = scratch(Int64s, _RECENT)
        clear(self._recent)

    @property
    def has_state(self) -> bool:
        """Returns whether there is another state to expand, and leave to expand it."""
        return self._states + 1 < len(self._piece.starts) and self.work <= self._piece.most_work

    @property
    def state(self) -> Int64s:
        """Returns the key of the state that is being expanded."""
        starts = self._piece.starts
        key: Int64s = self._piece.words[starts[self._states] : starts[self._states + 1]]
        return key

    @property
    def is_full(self) -> bool:
        return self._used + _KEY + self._room >= len(self._piece.records)

    @property
    def target(self) -> Int64s:
        """Returns where to write the key of the next link's target."""
        key: Int64s = self._piece.records[self._used + _KEY :]
        return key

    def add(self, size: int, weight: int, scale: int, gain: int, may_join: bool) -> None:
        """Adds a link to the target that has been written, or else its weight to an equal link."""
        records, record = self._piece.records, self._piece.records[self._used :]
        key = record[_KEY : _KEY + size]
        record[_SIZE], record[_HASH] = size, hash_of(key)
        record[_WEIGHT], record[_SCALE], record[_GAIN] = weight, scale, gain
        self.work += 20 + 2 * size
        if may_join:
            slot = record[_HASH] + gain & _RECENT - 1
            if self._recent[slot] > self._done:
                other = records[self._recent[slot] - 1 :]
                is_like = other[_SCALE] == scale and other[_GAIN] == gain
                if is_like and _are_equal(other[_KEY : _KEY + other[_SIZE]], key):
                    other[_WEIGHT] += weight
                    return
            self._recent[slot] = self._used + 1
        self._used += _KEY + size
        self._links += 1
        self.work += 250  # One thread must enter the link, and will miss the cache.

    def end_state(self, kind: int) -> None:
        self._piece.records[self._used] = ~kind
        self._used += 1
        self._states, self._done, self._done_links = self._states + 1, self._used, self._links

    def discard(self) -> None:
        """Takes back all that has been written, and goes on to the next state."""
        self._used = self._done = 0

    def result(self, fault: int = 0) -> Expanded:
        """Returns what has been written for the states that are complete."""
        return Expanded(self._states, self._done_links, self._done, self.work, fault)


def hash_of(key: Int64s) -> int:
    """Returns a hash of 32 bits."""
    mixed = 0
    for word in key:
        mixed = wrap((mixed ^ word) * GOLDEN_RATIO)
        mixed ^= logical_shift(mixed, 29)
    return logical_shift(wrap(mixed * GOLDEN_RATIO), 32)


def _are_equal(one: Int64s, other: Int64s) -> bool:
    if len(one) != len(other):
        return False
    for place in range(len(one)):
        if one[place] != other[place]:
            return False
    return True


def _slot_for(store: Store, key: Int64s, hashed: int) -> int:
    """Returns the place in the table that has a key's entry, or else is free for it."""
    slot = hashed & len(store.table) - 1
    while entry := store.table[slot]:
        if logical_shift(entry, 32) == hashed:
            number = entry & _NUMBER_MASK
            if _are_equal(store.words[store.starts[number - 1] : store.starts[number]], key):
                break
        slot = slot + 1 & len(store.table) - 1
    return slot


def find(store: Store, key: Int64s) -> int:
    """Returns the number of a key, or -1 if the store lacks it."""
    return (store.table[_slot_for(store, key, hash_of(key))] & _NUMBER_MASK) - 1


def _number(store: Store, key: Int64s, hashed: int) -> int:
    """Returns the number of a key, which is added to the store if it is new."""
    slot = _slot_for(store, key, hashed)
    if not store.table[slot]:
        start = store.starts[store.filled[0]]
        store.words[start : start + len(key)] = key
        store.filled[0] += 1
        store.starts[store.filled[0]] = start + len(key)
        store.table[slot] = wrap(hashed << 32 | store.filled[0])
    return (store.table[slot] & _NUMBER_MASK) - 1


class LinkRows(NamedTuple):
    """`LinkRows` are the next entries for a model's arrays.

    The first link has the number `offset`.
    """

    kinds: Bytes
    ends: Int64s
    targets: UInt32s
    labels: UInt32s
    offset: int


def enter_links(records: Int64s, states: Store, labels: Store, rows: LinkRows) -> int:
    """Turns records into rows. The stores must have room for a new key for every link.

    The number that it returns means nothing.
    """
    at, touched = 0, 0
    while at < len(records):  # These reads do not wait for each other, and fill the cache.
        is_link = records[at] >= 0
        touched ^= states.table[records[at + is_link] & len(states.table) - 1]
        at += _KEY + records[at] if is_link else 1
    at, state, link = 0, 0, 0
    while at < len(records):
        record = records[at:]
        if record[_SIZE] < 0:
            rows.kinds[state], rows.ends[state] = ~record[_SIZE], rows.offset + link
            at, state = at + 1, state + 1
            continue
        label = record[_WEIGHT:_KEY]
        rows.targets[link] = _number(states, record[_KEY : _KEY + record[_SIZE]], record[_HASH])
        rows.labels[link] = _number(labels, label, hash_of(label))
        at, link = at + _KEY + record[_SIZE], link + 1
    return touched


def rehash(old: Int64s, new: Int64s) -> None:
    """Copies the entries of a hash table into a larger one."""
    for entry in old:
        if entry:
            slot = logical_shift(entry, 32) & len(new) - 1
            while new[slot]:
                slot = slot + 1 & len(new) - 1
            new[slot] = entry


def pack_counts(counts: Int64s, bits: int, words: Int64s) -> int:
    """Writes a deck's counts with so many bits for each, and returns how many words that took."""
    size, word, shift = 0, 0, 0
    for count in counts:
        if shift + bits > 63:
            words[size], size, word, shift = word, size + 1, 0, 0
        word, shift = word | count << shift, shift + bits
    words[size] = word
    return size + (shift > 0)


def unpack_counts(words: Int64s, bits: int, counts: Int64s) -> int:
    """Reads what `pack_counts` wrote, and returns how many words that took."""
    size, shift = 0, 0
    for cell in range(len(counts)):
        if shift + bits > 63:
            size, shift = size + 1, 0
        counts[cell], shift = words[size] >> shift & (1 << bits) - 1, shift + bits
    return size + (shift > 0)
