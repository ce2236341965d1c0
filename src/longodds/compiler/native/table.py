"""Writes the chance of a compiled game, and its face-down cards. `model/table.py` is the twin."""

from collections.abc import Callable

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program
from longodds.compiler.kernels.card_codes import CardCode
from longodds.compiler.kernels.streams import NativeStream
from longodds.compiler.llvm.builder import Code, Word
from longodds.compiler.native.clones import Copier
from longodds.compiler.native.dealing import NativeDeck
from longodds.model import streams
from longodds.model.chance import Source

MAX_FACE_DOWN = 1024


def streams_of(program: Program) -> list[int]:
    """Returns the streams that the rule takes numbers from, apart from that of the deal."""
    purposes = [source.stream for source in program.sources if not source.gives_cards]
    purposes += [op.stream for op in program.ops() if isinstance(op, ops.RandomIndex)]
    purposes += [streams.PUT_BACK] * program.uses(ops.PutBack)
    return list(dict.fromkeys(purposes))


class NativeTable:
    """A `NativeTable` writes the chance of a numbered deal: its deck, and its other streams.

    `numbers` are the seed and the deal. With `settles`, the deck is shuffled whole at the start.
    `deferred` labels the way out to CPython.
    """

    shuffles = True

    def __init__(
        self,
        code: Code,
        program: Program,
        coding: CardCode,
        deck: NativeDeck,
        numbers: tuple[Word, Word],
        settles: bool,
        deferred: str,
    ) -> None:
        self.code, self.program, self.coding, self.deck = code, program, coding, deck
        self._deferred, self._moves_cards = deferred, program.uses(ops.PutBack)
        in_turn = not (settles or code.module.on_gpu)  # The deals are played one after another.
        used = {source.stream for source in program.sources}
        if self.shuffles and (streams.DEAL in used or settles):
            dealing = NativeStream(code, *numbers, streams.DEAL, prefetches=in_turn)
            deck.shuffle(dealing, self._moves_cards)
            if settles:
                deck.settle()
        self.streams = {
            one: NativeStream(code, *numbers, one, prefetches=in_turn and one in used)
            for one in streams_of(program)
        }
        numbers_copies = program.uses(ops.MakeCard) and coding.copy_bits
        self._copies = code.slot(coding.faces.pack.size) if numbers_copies else None

    def chance(self, source: Source, ways: Word) -> Word:
        """Returns the card that is drawn, or for any other source a number below `ways`."""
        return self.deck.draw() if source.gives_cards else self.streams[source.stream].below(ways)

    def take(self, source: Source, ways: Word, card_at: Callable[[Word], Word]) -> Word:
        """Returns the place of the card that is drawn from a further deck."""
        return ways.beside(0)

    def random_index(self, purpose: int, ways: Word) -> Word:
        """Returns a number that only reorders a further deck."""
        return self.streams[purpose].below(ways)

    def depth(self, card: Word, places: Word) -> Word:
        """Returns how many cards are to lie above one that goes back into the game's own deck."""
        return self.streams[streams.PUT_BACK].below(places)

    def show(self, op: ops.Show | ops.ShowMark, bits: list[Word]) -> None:
        """Does nothing, since what is offered changes no chance."""

    def pick(self, choices: Word, player: Callable[[], Word]) -> Word:
        return player()

    @property
    def is_scripted(self) -> Word:
        return self.code.constant(0, "i1")

    def make_card(self, row: Word, suit: Word) -> Word:
        card = row | suit << self.coding.rank_bits
        if self._copies:
            card |= self._copies.value << self.coding.face_bits
            self._copies.value += 1
        return card

    def turn(self, card: Word) -> None:
        """Does nothing, since turning a card changes no chance."""

    def put_back(self, card: Word) -> None:
        self.deck.put_back(card, lambda places: self.depth(card, places), self._deferred)

    def copy(self, copier: Copier) -> None:
        """Copies the table to a clone, or back from one. The deck must be settled."""
        for count in filter(None, (self.deck.drawn, self._copies)):
            copier.slot(count)
        for stream in self.streams.values():
            copier.stream(stream)
        if self._moves_cards or not self.shuffles:
            copier.block(self.deck.cards, self.deck.size * self.coding.size)

    def save(self, put: Callable[[Word], None]) -> None:
        """Writes the table into a snapshot. The deck must have been shuffled whole."""
        for count in filter(None, (self.deck.drawn, self._copies)):
            put(count.value)
        for stream in self.streams.values():
            put(stream.step)
        with self.code.counting(0, self.deck.size if self._moves_cards else 0) as place:
            put(self.deck.cards[place].to("i64"))

    def restore(self, get: Callable[[], Word]) -> None:
        """Reads back what `save` wrote."""
        for count in filter(None, (self.deck.drawn, self._copies)):
            count.value = get()
        for stream in self.streams.values():
            stream.go_to(get())
        with self.code.counting(0, self.deck.size if self._moves_cards else 0) as place:
            self.deck.cards[place] = get().to(self.deck.cards.kind)


class FaceDown:
    """`FaceDown` lists the face-down cards. A game that shows one is deferred to the referee."""

    def __init__(self, code: Code, deferred: str) -> None:
        self._code, self._deferred = code, deferred
        self._cards, self._count = code.stack("i64", MAX_FACE_DOWN, "deck"), code.slot(0)

    def lay(self, card: Word, face_up: bool) -> None:
        code, cards, count, done = self._code, self._cards, self._count, self._code.label()
        with code.counting(0, count.value) as place, code.when(cards[place].equals(card)):
            count.value -= 1
            cards[place] = cards[count.value]
            code.jump(done)
        code.place(done)
        if not face_up:
            code.jump_if(count.value.equals(MAX_FACE_DOWN), self._deferred, rarely=True)
            cards[count.value] = card
            count.value += 1

    def check(self, card: Word) -> None:
        with self._code.counting(0, self._count.value) as place:
            self._code.jump_if(self._cards[place].equals(card), self._deferred, rarely=True)

    def copy(self, copier: Copier) -> None:
        copier.slot(self._count)
        copier.block(self._cards, self._count.value * 8)


class FewFaceDown:
    """`FewFaceDown` does the job of `FaceDown` with a flag for each code, where those are few."""

    MOST_BITS = 9

    def __init__(self, code: Code, deferred: str, bits: int) -> None:
        self._code, self._deferred = code, deferred
        self._size = max(1 << bits, 8)
        self._flags = code.stack("i8", self._size, "flags")
        code.clear(self._flags, 1 << bits)

    def lay(self, card: Word, face_up: bool) -> None:
        self._flags[card] = int(not face_up)

    def check(self, card: Word) -> None:
        self._code.jump_if(self._flags[card].differs(0), self._deferred, rarely=True)

    def copy(self, copier: Copier) -> None:
        copier.block(self._flags, self._size)
