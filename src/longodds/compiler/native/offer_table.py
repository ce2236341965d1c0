"""Defines a hash table that gives a number for each offer. Kernels and GPUs can read it too."""

from array import array
from collections.abc import Iterable

from longodds.compiler.kernels.language import Int64s, wrap

ABSENT = -1


def offer_key(digest: int, choices: int) -> int:
    """Returns the key of an offer with this digest and so many options. It is never 0."""
    return wrap(digest + (choices << 32)) | 1


def look_up(words: Int64s, key: int) -> int:
    """Returns the number that the table with these words has for a key, or else `ABSENT`."""
    return words[_place_of(words, key) + 1]


def _place_of(words: Int64s, key: int) -> int:
    mask = words[0]
    place = key & mask
    while words[place + 1] != key and words[place + 1] != 0:
        place = place + 2 & mask
    return place + 1


class OfferTable:
    """An `OfferTable` maps the keys of offers to numbers, by linear probing.

    Its `table` has a mask that turns a key into a place, and then pairs of a key and a number.
    """

    def __init__(self, entries: Iterable[tuple[int, int]] = ()) -> None:
        self.table, self._count = array("q", [0, 0, ABSENT]), 0
        for key, number in entries:
            self.add(key, number)

    def add(self, key: int, number: int) -> None:
        """Enters a key that is not yet in the table."""
        self._count += 1
        if 6 * self._count > len(self.table):
            old, pairs = self.table, 2 * (len(self.table) - 1)
            self.table = array("q", [2 * pairs - 2]) + array("q", [0, ABSENT]) * pairs
            for entry in zip(old[1::2], old[2::2], strict=True):
                self._put(*entry)
        self._put(key, number)

    def _put(self, key: int, number: int) -> None:
        if key:
            place = _place_of(self.table, key)
            self.table[place], self.table[place + 1] = key, number
