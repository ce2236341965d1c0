"""The chance in a trial game: the player's diary where it knows, and random where it does not."""

from collections.abc import Callable
from typing import Any

from longodds.compiler.native.dealing import Stream
from longodds.compiler.native.llvm import Memory, Word
from longodds.compiler.native.table import Table
from longodds.compiler.native.trial_job import (
    DRAW_COUNT,
    DRAWS,
    OWED,
    POOL,
    POOL_COUNT,
    ROLL_COUNT,
    ROLLS,
)
from longodds.model import streams
from longodds.model.chance import ROLL, Source


class TrialTable(Table):
    """Unseen cards come from a pool, which lacks those that the diary has yet to draw.

    Where cards are put back, the diary may draw a face more often than the pack has it. `OWED` has,
    for each face, how many are set aside for the diary and how many more it is still owed.
    """

    fixes_order = False

    def __init__(self, job: Memory, misfit: str, *args: Any) -> None:
        super().__init__(*args)
        code, size = self._code, self.deck.size
        self.job, self.misfit = job, misfit
        self.draws, self.rolls, self._pool_count = (
            code.slot(0),
            code.slot(0),
            code.slot(job[POOL_COUNT]),
        )
        self._dice = Stream(code, streams.AFTER, self._seed, self._deal)
        self._pool = code.stack("i32", max(size, 2), "deck")
        code.copy(self._pool, job[POOL].memory("i32"), job[POOL_COUNT] * 4)
        if self._moves_cards:
            words = 2 << self._coding.face_bits
            self._owed = code.stack("i32", words, "deck")
            code.copy(self._owed, job[OWED].memory("i32"), words * 4)

    def _next_draw(self, source: Source) -> Word:
        """The face that the diary has for it, or a negative number."""
        code, place, face = self._code, self.draws.value, self._code.slot(-1)
        self.draws.value = place + 1
        with code.when(place < self.job[DRAW_COUNT]):
            entry = self.job[DRAWS].memory("i64", "numbers")[place]
            is_wrong = (entry & 1).differs(source.further) | (entry < 0) & source.seen
            code.jump_if(is_wrong, self.misfit, rarely=True)
            face.value = entry.signed_shift(1)
        return face.value

    def chance(self, source: Source, ways: Word) -> Word:
        if source is ROLL:
            return self._roll(ways)
        if not source.gives_cards:
            return super().chance(source, ways)
        code, known = self._code, self._next_draw(source)
        card = code.slot(known)
        with code.when(known < 0):
            count = self._pool_count.value
            code.jump_if(count.equals(0), self.misfit, rarely=True)
            place = self._dice.below(count)
            card.value = self._pool[place].to("i64")
            self._pool[place], self._pool_count.value = self._pool[count - 1], count - 1
        if self._moves_cards:
            with code.when(known >= 0):
                code.jump_if(self._owed[known * 2].equals(0), self.misfit)
                self._owed[known * 2] -= 1
        self.deck.drawn.value += 1
        return self._numbered(card.value)

    def _numbered(self, face: Word) -> Word:
        coding = self._coding
        if not coding.copy_bits:
            return face
        # Further decks number their cards from the pack's size up.
        copy = self.draws.value.unsigned_remainder(self.deck.size)
        return face | copy << coding.face_bits

    def _roll(self, ways: Word) -> Word:
        code, place, side = self._code, self.rolls.value, self._code.slot()
        self.rolls.value = place + 1
        with code.when(place < self.job[ROLL_COUNT]):
            side.value = self.job[ROLLS].memory("i64", "numbers")[place]
            code.jump_if(side.value >= ways, self.misfit, rarely=True)
        with code.when(place >= self.job[ROLL_COUNT]):
            side.value = super().chance(ROLL, ways)
        return side.value

    def take(self, source: Source, ways: Word, card_at: Callable[[Word], Word]) -> Word:
        code, known, place = self._code, self._next_draw(source), self._code.slot(0)
        with code.when(known < 0):
            place.value = self._dice.below(ways)
        with code.when(known >= 0), code.loop() as found:
            code.jump_if(place.value.equals(ways), self.misfit)
            code.jump_if(self._coding.face(card_at(place.value)).equals(known), found)
            place.value += 1
        return place.value

    def put_back(self, card: Word) -> None:
        code, face = self._code, self._coding.face(card)
        code.jump_if(self.deck.drawn.value.equals(0), self._deferred, rarely=True)
        self.deck.drawn.value -= 1
        is_owed = self._owed[face * 2 + 1].differs(0)
        with code.when(is_owed):
            self._owed[face * 2 + 1] -= 1
            self._owed[face * 2] += 1
        with code.when(~is_owed):
            self._pool[self._pool_count.value] = face.to("i32")
            self._pool_count.value += 1
