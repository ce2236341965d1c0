"""Writes the players of compiled games. Each is made afresh as a game starts."""

from array import array

from longodds.compiler.ir import ops
from longodds.compiler.kernels.emitter import Emitter
from longodds.compiler.kernels.streams import NativeStream
from longodds.compiler.kernels.values import ArrayValue, ItemType, Number, as_word, from_words
from longodds.compiler.llvm.builder import Word
from longodds.compiler.native.digest import Digest
from longodds.compiler.native.game import NativeGame, NativePlayer
from longodds.compiler.native.offer_table import OfferTable, look_up, offer_key
from longodds.model.players import PlayerKind
from longodds.model.streams import PLAYER
from longodds.results.strategy import Automaton

# This is the first player, the random player, best play's table, or a learned table of picks.
CompiledPlayer = PlayerKind | Automaton | OfferTable


def data_of(player: CompiledPlayer) -> "array[int] | None":
    """Returns the table that the player reads as it plays, if it has one."""
    return None if isinstance(player, PlayerKind) else player.table


def seat(
    game: NativeGame, player: CompiledPlayer, seed: Word, deal: Word, data: Word
) -> NativePlayer:
    """Returns the compiled player for one game. `data` is the address of the player's table."""
    if isinstance(player, OfferTable):
        return NativeLearnedPlayer(game, data)
    if isinstance(player, Automaton):
        return NativeBestPlayer(game, player, data)
    if player is PlayerKind.RANDOM:
        return NativeRandomPlayer(NativeStream(game.code, seed, deal, PLAYER))
    return FirstPlayer()


class FirstPlayer:
    """A `FirstPlayer` always picks the first option."""

    def see(self, card: Word) -> None:
        """Does nothing, since this player ignores the cards."""

    def see_roll(self, side: Word) -> None:
        """Does nothing, since this player ignores the dice."""

    def show(self, op: ops.Show | ops.ShowMark, bits: list[Word]) -> None:
        """Does nothing, since this player ignores the options and the view."""

    def forget(self) -> None:
        """Drops the offer that has been shown, once anyone has made the pick."""

    def choose(self, choices: Word, pause: ops.Choose) -> Word:
        return choices.beside(0)


class NativeRandomPlayer(FirstPlayer):
    def __init__(self, stream: NativeStream) -> None:
        self._stream = stream

    def choose(self, choices: Word, pause: ops.Choose) -> Word:
        return self._stream.below(choices)


class NativeLearnedPlayer(FirstPlayer):
    """A `NativeLearnedPlayer` looks each offer up. If that is not found, it takes the first."""

    def __init__(self, game: NativeGame, address: Word) -> None:
        self._code, self._address = game.code, address
        self._digest = Digest(game.code, game.program, game.layout.cards)

    def show(self, op: ops.Show | ops.ShowMark, bits: list[Word]) -> None:
        self._digest.show(op, bits)

    def choose(self, choices: Word, pause: ops.Choose) -> Word:
        emitter = Emitter(self._code)
        words = ArrayValue(Number.of(self._address.bits_as("ptr")), 0, ItemType("i64", 8))
        key = emitter.call(offer_key, *from_words((self._digest.take()[0], choices)))
        pick = as_word(self._code, emitter.call(look_up, words, key))
        return pick.below(choices).pick(pick, 0)

    def forget(self) -> None:
        self._digest.reset()


class NativeBestPlayer(FirstPlayer):
    """A `NativeBestPlayer` follows a strategy, by stepping through the table of its automaton."""

    def __init__(self, game: NativeGame, automaton: Automaton, address: Word) -> None:
        code, self._coding = game.code, game.layout.cards
        self._code, self._automaton, self._rows = code, automaton, game.program.faces.rows
        self._table = address.memory("i32", "numbers")
        self._node = code.slot(automaton.start)
        self._slots = code.stack("i64", len(automaton.slots), "deck")
        code.copy(self._slots, code.table(automaton.slots, "i64"), 8 * len(automaton.slots))

    def see(self, card: Word) -> None:
        rank = self._slots[self._coding.row(card) - self._rows.start]
        suit = self._slots[self._coding.suit(card) + len(self._rows)]
        self._go(self._node.value + (rank * self._automaton.suit_slots + suit) * 2)

    def see_roll(self, side: Word) -> None:
        self._go(self._node.value + side * 2)

    def choose(self, choices: Word, pause: ops.Choose) -> Word:
        code, node = self._code, self._node.value
        event, guessed = self._entry(node + 2), self._entry(node + 3)
        choice = code.slot(event)
        with code.when(guessed >= 0), code.counting(choices - 1, -1, -1) as pick:
            choice.value = self._slots[guessed + pick].equals(event).pick(pick, choice.value)
        self._go(node)
        return choice.value

    def _entry(self, place: Word) -> Word:
        return self._table[place].convert("sext", "i64")

    def _go(self, link: Word) -> None:
        code, ranks, moves = self._code, len(self._rows), self._entry(link + 1)
        self._node.value = self._entry(link)
        with code.when(moves.differs(0)), code.counting(0, len(self._automaton.slots)) as at:
            side = (at < ranks).pick(0, self._automaton.rank_slots)
            self._slots[at] = self._entry(moves + side + self._slots[at])
