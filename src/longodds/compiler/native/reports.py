"""Counts what games report, for a rule that returns anything other than a whole number.

Each distinct report of a batch has an entry, which holds its key, the number of games that made it,
and the first of those games. A hash table finds an entry by its key.
"""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from longodds.compiler.ir import ops
from longodds.compiler.ir.types import BOOL, FLOAT, INT, TEXT
from longodds.compiler.kernels.games import DEFERRED
from longodds.compiler.llvm.builder import Code, Word
from longodds.compiler.native.operations import Operations
from longodds.compiler.native.workspace import HostCalls
from longodds.model.outcomes import MAX_MEASURES

KINDS = (BOOL, INT, FLOAT, TEXT)
_NAME, _KIND, _BITS, _DIVISOR, _GAMES, _FIRST, _ENTRY_WORDS = range(7)
_MAX_ENTRIES, _SLOT_BITS = 1 << 17, 18
# If `LOG` is set to an address, each game that ends lists its entries there, as 32-bit numbers.
_COUNT, LOG, _TABLE = range(3)
_ENTRIES = _TABLE + (1 << _SLOT_BITS)
WORDS = _ENTRIES + _MAX_ENTRIES * _ENTRY_WORDS
_MIX = -0x61C8864680B583EB
Report = tuple[str, object, int]
Words = NDArray[np.int64]
# This is a measure's name, its values, and for each of those the games and the first of them.
FloatReports = tuple[str, NDArray[np.float64], Words, Words]


class Reports:
    """`Reports` is the scorer of one game, whose outcome is the number of its first entry."""

    def __init__(self, code: Code, address: Word, game: Word) -> None:
        self._code, self._words, self._game = code, address.memory("i64", "tally"), game
        self._made, self._count = code.stack("i64", MAX_MEASURES, "tally"), code.slot(0)

    @property
    def are_filling(self) -> Word:
        """Returns whether the table may have no room for another game's reports."""
        return self._words[_COUNT] > _MAX_ENTRIES - MAX_MEASURES

    def report(self, op: ops.Report, operations: Operations) -> None:
        name, value, divisor = (operations.read(arg).bits for arg in op.args)
        operations.end_if(self._count.value.equals(MAX_MEASURES), DEFERRED)
        find = self._code.module.once(_find_entry, 5)
        # A value that may be a bool or an int counts as an int.
        kind = KINDS.index(op.args[1].type[-1])
        self._made[self._count.value] = self._code.call(
            find, self._words.address, name, kind, value, divisor
        )
        self._count.value += 1

    def score(self, operations: Operations) -> Word:
        code = self._code
        operations.end_if(self._count.value.equals(0), DEFERRED)
        with code.counting(0, self._count.value) as place:
            entry = self._words.after(self._made[place] * _ENTRY_WORDS + _ENTRIES)
            with code.when(entry[_GAMES].equals(0), rarely=True):
                entry[_FIRST] = self._game
            entry[_GAMES] += 1
            log = self._words[LOG]
            with code.when(log.differs(0)):
                log.memory("i32")[0] = self._made[place].to("i32")
                self._words[LOG] = log + 4
        return self._made[0]


def _find_entry(code: Code) -> None:
    """Writes a function that returns the number of a report's entry, which it adds if need be."""
    address, *key = code.parameters
    words, mixed = address.memory("i64", "tally"), code.constant(0)
    for word in key:
        mixed = (mixed ^ mixed >> 32 ^ word) * _MIX
    slot = code.slot(mixed >> 64 - _SLOT_BITS)
    with code.loop() as vacant:
        number = words[slot.value + _TABLE] - 1
        code.jump_if(number < 0, vacant)
        entry, same = words.after(number * _ENTRY_WORDS + _ENTRIES), code.constant(1, "i1")
        for place, word in enumerate(key):
            same &= entry[place].equals(word)
        with code.when(same):
            code.give(number)
        slot.value = slot.value + 1 & (1 << _SLOT_BITS) - 1
    number = words[_COUNT]
    words[_COUNT] = words[slot.value + _TABLE] = number + 1
    for place, word in enumerate(key):
        words[number * _ENTRY_WORDS + _ENTRIES + place] = word
    code.give(number)


def entries_in(words: Words) -> Words:
    """Returns a row for each entry. They must be read before the next batch overwrites any text."""
    return words[_ENTRIES:].reshape(-1, _ENTRY_WORDS)[: words[_COUNT]]


def take_floats(entries: Words, host: HostCalls, below: float) -> tuple[Words, list[FloatReports]]:
    """Takes out each measure's floats of less than this size, and returns the rest and those.

    One of each measure is left, so that the rest still name the measures in order.
    """
    numbers, names, taken = entries[:, _BITS].view(np.float64), entries[:, _NAME], []
    are_floats = (entries[:, _KIND] == KINDS.index(FLOAT)) & (entries[:, _GAMES] > 0)
    are_left = np.ones(len(entries), np.bool_)
    for name in np.unique(names[are_floats]).tolist():
        rows = np.flatnonzero(are_floats & (names == name) & (abs(numbers) < below))[1:]
        columns = numbers[rows], entries[rows, _GAMES], entries[rows, _FIRST]
        taken += [(str(host.decode(TEXT, name)), *columns)] * bool(len(rows))
        are_left[rows] = False
    return entries[are_left], taken


def read_entries(entries: Words, host: HostCalls) -> Iterator[tuple[Report, int, int]]:
    """Yields each report, with its number of games and the first of them."""
    names = {name: str(host.decode(TEXT, name)) for name in set(entries[:, _NAME].tolist())}
    for name, kind, bits, divisor, games, first in entries.tolist():
        yield (names[name], host.decode(KINDS[kind], bits), divisor), games, first
