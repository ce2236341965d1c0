"""Writes a table whose chance comes from a `Dealer`, which is kernel code."""

from collections.abc import Callable
from functools import partial
from typing import Any

from longodds.compiler.ir import ops
from longodds.compiler.kernels.emitter import Emitter
from longodds.compiler.kernels.games import NO_PICK
from longodds.compiler.kernels.values import Instance, NativeObject, as_word, from_words
from longodds.compiler.llvm.builder import Word
from longodds.compiler.native.clones import Copier
from longodds.compiler.native.digest import Digest, reads_offers
from longodds.compiler.native.table import NativeTable
from longodds.model import streams
from longodds.model.chance import DECK_SHUFFLE, DEPTH, Source
from longodds.model.history import Digests


class NativeDealerTable(NativeTable):
    """A `NativeDealerTable` writes a call of the dealer at each event.

    `kernels/plain_game.py` has its plain twin. `abandoned` gives the label of that ending.
    """

    shuffles = False

    def __init__(
        self, emitter: Emitter, dealer: Instance, abandoned: Callable[[], str], *args: Any
    ) -> None:
        super().__init__(*args)
        self._emitter, self._dealer, self.abandoned = emitter, dealer, abandoned
        self._forced = self.code.slot(0)
        may_read = emitter.attribute(dealer, "reads_offers") is not False
        self._digest = None
        if may_read and reads_offers(self.program):
            self._digest = Digest(self.code, self.program, self.coding, partial(self._ask, "weigh"))

    def _ask(self, method: str, *args: object) -> Word:
        answer = self._emitter.call_method(self._dealer, method, *from_words(args))
        return as_word(self.code, 0 if answer is None else answer)

    def _holds(self, name: str) -> Word:
        return as_word(self.code, self._emitter.attribute(self._dealer, name)).differs(0)

    def chance(self, source: Source, ways: Word) -> Word:
        if not source.gives_cards:
            return self._ask("number", source, ways, self.streams[source.stream])
        cards = self.deck.cards.after(self.deck.drawn.value)
        place = self._ask("draw", source, _OwnCards(self, ways, lambda at: cards[at].to("i64")))
        cards[0], cards[place] = cards[place], cards[0]
        card = self.deck.draw()
        self._ask("drew", source, card, self.coding.row(card))
        return card

    def force(self, face: Word) -> None:
        """Puts a card with this face on top of the deck.

        It is a new copy, if copies can be told.
        """
        if self.coding.copy_bits:  # Further decks number their copies from the pack's size up.
            self._forced.value = (self._forced.value + 1).unsigned_remainder(self.deck.size)
            face |= self._forced.value << self.coding.face_bits
        self.deck.cards[self.deck.drawn.value] = face.to(self.deck.cards.kind)

    def take(self, source: Source, ways: Word, card_at: Callable[[Word], Word]) -> Word:
        place = self._ask("draw", source, _FurtherCards(self, ways, card_at))
        self._ask("drew", source, card_at(place), self.coding.row(card_at(place)))
        return place

    def random_index(self, purpose: int, ways: Word) -> Word:
        source = DECK_SHUFFLE if purpose == DECK_SHUFFLE.stream else DEPTH
        return self._ask("number", source, ways, self.streams[purpose])

    def depth(self, card: Word, places: Word) -> Word:
        return self._ask("put_back", self.coding.face(card), places, self.streams[streams.PUT_BACK])

    def turn(self, card: Word) -> None:
        self._ask("turn", card)

    def show(self, op: ops.Show | ops.ShowMark, bits: list[Word]) -> None:
        if self._digest:
            with self.code.when(self._holds("reads_offers")):
                self._digest.show(op, bits)

    def pick(self, choices: Word, player: Callable[[], Word]) -> Word:
        digests: Any = self._digest.take() if self._digest else ()
        pick = self.code.slot(self._ask("pick", choices, Digests(*digests)))
        with self.code.when(pick.value.equals(NO_PICK)):
            pick.value = player()
        return pick.value

    @property
    def is_scripted(self) -> Word:
        return self._holds("is_scripted")

    def copy(self, copier: Copier) -> None:
        super().copy(copier)
        copier.slot(self._forced)
        if self._digest:
            self._digest.reset()


class _FurtherCards(NativeObject):
    """These are the `Cards` of a further deck."""

    def __init__(
        self, table: NativeDealerTable, count: Word, card_at: Callable[[Word], Word]
    ) -> None:
        self._table, self.count, self._card_at = table, count, card_at

    def face(self, place: Word | int) -> Word:
        return self._table.coding.face(self._card_at(self._table.code.word(place)))

    def force(self, face: Word) -> Word | int:
        code = self._table.code
        place = code.slot(0)
        with code.loop() as found:
            code.jump_if(place.value.equals(self.count), self._table.abandoned(), rarely=True)
            code.jump_if(self.face(place.value).equals(face), found)
            place.value += 1
        return place.value


class _OwnCards(_FurtherCards):
    """These are the `Cards` of the game's own deck, where forcing a card needs no search."""

    def force(self, face: Word) -> Word | int:
        self._table.force(face)
        return 0
