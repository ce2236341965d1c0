"""Depth-first search over a rule's choices on one deal, with a table of the positions seen.

Each new position is appended to a store as a record: a header, then its snapshot. The records are
also the search's stack, since each links to its parent and knows the next choice to try. The table
holds a record's address under its hash, and positions are compared whole.
"""

from collections.abc import Iterator

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program
from longodds.compiler.native.game import Native, NativeGame
from longodds.compiler.native.judging import Judge, Judged
from longodds.compiler.native.llvm import ENTRY, Memory, Module, Word
from longodds.compiler.native.operations import STOPPED, UNFINISHED
from longodds.compiler.native.players import FirstPlayer
from longodds.model.games import Setup
from longodds.model.outcomes import MAX_SCORE

MAX_PATH = 1 << 16
# The entry's arguments, then what it writes back.
SEED, DEAL, ORDER, WORKSPACE, STORE, STORE_BYTES, TABLE, TABLE_SLOTS, LIMIT, PATH = range(10)
POSITIONS, BEST, PATH_LENGTH = range(10, 13)
EXHAUSTED, FOUND, GAVE_UP = range(3)  # what it returns, unless a game ends without a score

_PARENT, _HASH, _NEXT, _CHOICES, _WORDS = range(5)  # a record's header, in 32-bit fields
_HEADER_WORDS = 3
_FIRST_SLOTS = 1 << 10
_MIX = -0x61C8864680B583EB


class Searcher(FirstPlayer):
    """Stops at the first score in `wins`; otherwise finds the best, the highest for `sign` 1."""

    def __init__(
        self,
        program: Program,
        setup: Setup,
        size: int,
        max_steps: int,
        wins: frozenset[int],
        sign: int,
        judge: Judge,
    ) -> None:
        self.code = Module().function(ENTRY, 1)
        self._job = self.code.parameters[0].memory("i64")
        self.game = NativeGame(
            self.code, program, setup, self._job[WORKSPACE], max_steps, saves=True
        )
        self._size, self._wins, self._sign = size, wins, sign
        self._judged = Judged(self.code, judge)

    def write(self) -> Native:
        code, job, game = self.code, self._job, self.game
        self._store, self._table = (
            job[STORE].memory("i64", "bytes"),
            job[TABLE].memory("i32", "table"),
        )
        self._record, self._top = code.slot(0), code.slot(1)  # in words; 0 is no record
        self._slots, self._positions = code.slot(_FIRST_SLOTS), code.slot(0)
        self._choice, verdict = code.slot(0), code.slot(EXHAUSTED)
        self._back, self._give_up, self._enter, finish = (code.label() for _ in range(4))
        self._clear_table()

        deck = game.start(job[SEED], job[DEAL], self._size).deck
        with code.when(job[ORDER].differs(0)), code.counting(0, self._size) as place:
            deck.cards[place] = job[ORDER].memory("i64")[place].to(deck.cards.kind)
        self._store_end = job[STORE] + job[STORE_BYTES]
        best = code.slot(UNFINISHED)
        outcome = game.play(self, self._judged)
        self._judged.forget()

        with code.when(outcome.equals(UNFINISHED)):
            verdict.value = GAVE_UP
            code.jump(self._back)
        faulty, won = outcome < -MAX_SCORE, code.constant(0, "i1")
        for low, high in _runs(self._wins):
            won |= (outcome >= low) & (outcome <= high)
        with code.when(faulty | won | (outcome * self._sign > best.value), rarely=True):
            best.value, job[BEST] = outcome * self._sign, outcome
            self._write_path()
            with code.when(faulty | won):
                verdict.value = faulty.pick(outcome, FOUND)
                code.jump(finish)

        code.place(self._back)
        code.jump_if(self._record.value.equals(0), finish)
        header = self._header(self._record.value)
        self._choice.value = header[_NEXT].to("i64")
        with code.when(header[_NEXT].equals(header[_CHOICES])):
            self._record.value = header[_PARENT].to("i64")
            code.jump(self._back)
        header[_NEXT] += 1
        code.place(self._enter)
        with code.when(game.is_stopped, rarely=True):
            code.give(STOPPED)
        game.resume(self._store.after(self._record.value + _HEADER_WORDS).address)

        code.place(self._give_up)
        verdict.value = GAVE_UP
        code.place(finish)
        job[POSITIONS] = self._positions.value
        code.give(verdict.value)
        return game.finish()

    def choose(self, choices: Word, pause: ops.Choose) -> Word:
        key = self._store.after(self._top.value + _HEADER_WORDS)
        self._add_position(
            choices, self.game.save(pause, key.address, self._store_end, self._give_up)
        )
        # The first choice needs no restoring, except now and then to clear the heap.
        self._choice.value = 0
        self.code.jump_if(self.game.heap_is_filling, self._enter, rarely=True)
        self.game.resumed(pause)
        return self._choice.value

    def _header(self, record: Word) -> Memory:
        return self._store.after(record).viewed("i32")

    def _add_position(self, choices: Word, end: Word) -> None:
        """Make the snapshot just written the current record, or go back if it has been seen."""
        code, job, top = self.code, self._job, self._top.value
        key = self._store.after(top + _HEADER_WORDS)
        end.memory("i64", "bytes")[0] = 0
        words, mixed = (end - key.address + 7) >> 3, code.slot(0)
        with code.counting(0, words) as at:
            product = (mixed.value ^ key[at]) * _MIX
            mixed.value = product ^ product >> 29
        digest = (mixed.value * _MIX >> 32).to("i32")
        slot = code.slot(digest.to("i64"))
        with code.loop() as vacant:
            slot.value &= self._slots.value - 1
            other = self._table[slot.value].to("i64")
            code.jump_if(other.equals(0), vacant)
            header, differs = self._header(other), code.label()
            with code.when(header[_HASH].equals(digest) & header[_WORDS].equals(words.to("i32"))):
                with code.counting(0, words) as at:
                    code.jump_if(self._store[other + _HEADER_WORDS + at].differs(key[at]), differs)
                code.jump(self._back)
            code.place(differs)
            slot.value += 1
        code.jump_if(self._positions.value >= job[LIMIT], self._give_up, rarely=True)
        header = self._header(top)
        header[_PARENT], header[_HASH], header[_NEXT] = self._record.value.to("i32"), digest, 1
        header[_CHOICES], header[_WORDS] = choices.to("i32"), words.to("i32")
        self._table[slot.value] = top.to("i32")
        self._record.value, self._top.value = top, top + _HEADER_WORDS + words
        self._positions.value += 1
        with code.when(self._positions.value * 2 > self._slots.value, rarely=True):
            code.jump_if(self._slots.value * 2 > job[TABLE_SLOTS], self._give_up)
            self._slots.value = (self._slots.value * 4).at_most(job[TABLE_SLOTS])
            self._refill_table()

    def _clear_table(self) -> None:
        self.code.clear(self._table, self._slots.value * 4)

    def _refill_table(self) -> None:
        code, record = self.code, self.code.slot(1)
        self._clear_table()
        with code.loop() as done:
            code.jump_if(record.value.equals(self._top.value), done)
            header = self._header(record.value)
            slot = code.slot(header[_HASH].to("i64"))
            with code.loop() as vacant:
                slot.value &= self._slots.value - 1
                code.jump_if(self._table[slot.value].equals(0), vacant)
                slot.value += 1
            self._table[slot.value] = record.value.to("i32")
            record.value += header[_WORDS].to("i64") + _HEADER_WORDS

    def _write_path(self) -> None:
        """The choices that led here, last first. Past MAX_PATH they are only counted."""
        code, path = self.code, self._job[PATH].memory("i32")
        record, length = code.slot(self._record.value), code.slot(0)
        with code.loop() as done:
            code.jump_if(record.value.equals(0), done)
            header = self._header(record.value)
            path[length.value.at_most(MAX_PATH)] = header[_NEXT] - 1
            record.value, length.value = header[_PARENT].to("i64"), length.value + 1
        self._job[PATH_LENGTH] = length.value


def _runs(scores: frozenset[int]) -> Iterator[tuple[int, int]]:
    """The lowest and highest of each run of consecutive scores."""
    lows = sorted(score for score in scores if score - 1 not in scores)
    return zip(lows, sorted(score for score in scores if score + 1 not in scores), strict=True)
