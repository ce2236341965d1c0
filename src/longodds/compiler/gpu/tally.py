"""Tallies a launch's outcomes in a hash table that all its threads fill at once, without locks.

An entry is a key, how many games had it, and the first of them. Each word of a key is stored plus
one, so 0 is vacant. A thread claims the words in turn, and moves on if another was there first.
"""

import struct
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from longodds.compiler.gpu.host_calls import HostCallTable, serial_of
from longodds.compiler.ir import ops
from longodds.compiler.ir.types import TEXT
from longodds.compiler.kernels.games import DEFERRED
from longodds.compiler.llvm.builder import Code, Word
from longodds.compiler.native.operations import Operations
from longodds.compiler.native.reports import KINDS, Report
from longodds.model.outcomes import MAX_MEASURES

MAX_GAMES = 1 << 31  # One launch plays at most this many.
_WHAT, _GAME, _HIGH, _LOW, _DIVISOR, _GAMES, _FIRST = range(7)
_ENTRY_WORDS, _SLOT_BITS, _PROBES = 8, 16, 64
_SPILL = 1 << _SLOT_BITS  # This entry counts whatever finds no room.
WORDS = (_SPILL + 1) * _ENTRY_WORDS
# This is the first word of a plain outcome's key. For a report, that word holds its name's serial
# number, and a byte each for its index and its kind.
_PLAIN = 0
_MIX = -0x61C8864680B583EB
ANY_GAME = -1


class ReportEntry(NamedTuple):
    """A `ReportEntry` says how many games had one outcome or report, and which was the first."""

    first: int
    place: int  # This is the report's index among its game's measures.
    games: int
    outcome: int | Report


def count_outcome(table: Word, outcome: Word, key_game: Word, games: Word, first: Word) -> None:
    """Emits code that adds `games` games, the first of which is `first`, to an outcome's entry.

    `key_game` gives one game an entry of its own, unless it is `ANY_GAME`.
    """
    code = table.code
    _count(table, code.call(_finder(code), table, _PLAIN, key_game, outcome, 0), games, first)


def _count(table: Word, slot: Word, games: Word, first: Word) -> None:
    entry = table.memory("i64").after(slot * _ENTRY_WORDS)
    entry.after(_GAMES).atomically("add", games)
    earliness = first.beside(MAX_GAMES) - first  # This makes a vacant 0 later than any game.
    with table.code.when(earliness > entry.after(_FIRST).watch(), rarely=True):
        entry.after(_FIRST).atomically("max", earliness)


def _finder(code: Code) -> str:
    return code.module.once(_find_slot, 5, "noinline")


def _find_slot(code: Code) -> None:
    table, what, game, bits, divisor = code.parameters
    key = [what + 1, game + 2, (bits >> 32) + 1, (bits & 0xFFFFFFFF) + 1, divisor + 1]
    mixed = code.constant(0)
    for word in key:
        mixed = (mixed ^ mixed >> 32 ^ word) * _MIX
    with code.counting(0, _PROBES) as probe:
        slot, taken = (mixed >> 64 - _SLOT_BITS) + probe & _SPILL - 1, code.label()
        for place, word in enumerate(key):
            cell = table.memory("i64").after(slot * _ENTRY_WORDS + place)
            found = code.slot(cell.watch())
            with code.when(found.value.equals(0), rarely=True):
                found.value = cell.claim(word)
            code.jump_if(found.value.differs(0) & found.value.differs(word), taken)
        code.give(slot)
        code.place(taken)
    code.give(_SPILL)


class GpuReports:
    """`GpuReports` collects one game's reports, and counts them only if the game finishes."""

    def __init__(self, table: Word, game: Word, key_game: Word) -> None:
        self._code, self._table, self._game, self._key_game = table.code, table, game, key_game
        self._slots, self._made = self._code.stack("i32", MAX_MEASURES), self._code.slot(0)

    def report(self, op: ops.Report, operations: Operations) -> None:
        code, place = self._code, self._made.value
        name, value, divisor = (operations.read(arg).bits for arg in op.args)
        operations.end_if(place.equals(MAX_MEASURES), DEFERRED)
        kind = op.args[1].type[-1]
        what = serial_of(name) << 16 | place << 8 | KINDS.index(kind)
        bits = serial_of(value) if kind is TEXT else value
        slot = code.call(_finder(code), self._table, what, self._key_game, bits, divisor)
        self._slots[place] = slot.to("i32")
        self._made.value = place + 1

    def score(self, operations: Operations) -> Word:
        code = self._code
        operations.end_if(self._made.value.equals(0), DEFERRED)
        with code.counting(0, self._made.value) as place:
            _count(self._table, self._slots[place].to("i64"), code.constant(1), self._game)
        return code.constant(0)


def has_spilled(words: NDArray[np.int64]) -> bool:
    """Returns whether any outcome found no room in the table."""
    return bool(words[_SPILL * _ENTRY_WORDS + _GAMES])


def read_entries(words: NDArray[np.int64], answers: HostCallTable) -> Iterator[ReportEntry]:
    """Decodes the entries of a table that has been copied back from the GPU."""
    rows = words.reshape(-1, _ENTRY_WORDS)[:_SPILL]
    for row in rows[rows[:, _GAMES].nonzero()[0]].tolist():
        what, first = row[_WHAT] - 1, MAX_GAMES - row[_FIRST]
        (bits,) = struct.unpack("<q", struct.pack("<II", row[_LOW] - 1, row[_HIGH] - 1))
        if what == _PLAIN:
            yield ReportEntry(first, 0, row[_GAMES], bits)
        else:
            name, value = answers.texts[what >> 16], answers.decode(KINDS[what & 255], bits)
            divisor = (row[_DIVISOR] - 1) % 2**64
            yield ReportEntry(first, what >> 8 & 255, row[_GAMES], (name, value, divisor))
