"""Writes the deck of a compiled game. `model/deck.py` is the plain twin."""

from collections.abc import Callable

from longodds.compiler.kernels.card_codes import CardCode
from longodds.compiler.kernels.streams import NativeStream
from longodds.compiler.llvm.builder import Code, Memory, Slot, Word


class NativeDeck:
    """A `NativeDeck` is written at the start of each game, and holds the pack unshuffled.

    `pack` is the address of the cards. On a GPU they are padded to whole words.
    """

    def __init__(self, code: Code, coding: CardCode, size: int, pack: Word) -> None:
        self._code, self._coding, self.size = code, coding, size
        self._dealing: NativeStream | None = None  # This shuffles each card as it is drawn.
        self._is_settled: Slot | None = None  # Only a game that puts cards back has this.
        kind, words = f"i{8 * coding.size}", -(-coding.size * size // 8)
        self.cards = code.stack("i64", max(words, 2), "deck").viewed(kind)
        if code.module.on_gpu:  # There a plain copy would go byte by byte.
            with code.counting(0, words) as at:
                self.cards.viewed("i64")[at] = pack.memory("i64")[at]
        else:
            self.arrange(pack.memory(kind))
        self.drawn = code.slot(0)

    def arrange(self, codes: Memory) -> None:
        """Puts the cards in the order in which these codes list them."""
        if codes.kind == self.cards.kind:
            self._code.copy(self.cards, codes, self._coding.size * self.size)
            return
        with self._code.counting(0, self.size) as place:
            self.cards[place] = codes[place].to(self.cards.kind)

    def shuffle(self, stream: NativeStream, moves_cards: bool) -> None:
        """Shuffles the deck one card at a time, as they are drawn, until it is settled."""
        self._dealing, self._is_filled = stream, self.size <= stream.batch
        self._is_settled = self._code.slot(0, "i1") if moves_cards else None
        if self._is_filled:
            stream.fill(0)

    def settle(self) -> None:
        """Shuffles the cards that are left, so that from here on each is simply read."""
        self._shuffle_rest()
        self._dealing = None

    def _shuffle_rest(self) -> None:
        with self._code.counting(self.drawn.value, self.size) as place:
            self.cards[place] = self._shuffled_card(place)

    @property
    def left(self) -> Word:
        return self._code.constant(self.size) - self.drawn.value

    def _shuffled_card(self, place: Word) -> Word:
        assert self._dealing
        bound = self._code.constant(self.size) - place
        other = place + self._dealing.at(place, bound, self._is_filled)
        card = self.cards[other]
        self.cards[other] = self.cards[place]
        return card

    def draw(self) -> Word:
        place = self.drawn.value
        self.drawn.value = place + 1
        if not self._dealing:
            return self.cards[place].to("i64")
        if not self._is_settled:
            return self._shuffled_card(place).to("i64")
        with self._code.when(~self._is_settled.value):
            self.cards[place] = self._shuffled_card(place)
        return self.cards[place].to("i64")

    def put_back(self, card: Word, depth_among: Callable[[Word], Word], not_out: str) -> None:
        """Slides a card back in, once the rest of the deck has been shuffled."""
        code, cards, found = self._code, self.cards, self._code.label()
        if self._dealing and self._is_settled:
            with code.when(~self._is_settled.value):
                self._shuffle_rest()
                self._is_settled.value = 1
        top, face = self.drawn.value - 1, self._coding.face
        with code.counting(top, -1, -1) as place:
            with code.when(face(cards[place].to("i64")).equals(face(card))):
                cards[place] = cards[top]
                code.jump(found)
        code.jump(not_out)
        code.place(found)
        self.drawn.value = top
        depth = depth_among(self.left)
        code.copy(cards.after(top), cards.after(top + 1), depth * self._coding.size)
        cards[top + depth] = card.to(cards.kind)
