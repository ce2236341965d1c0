"""The best player in compiled code: a walk through the strategy's table."""

from longodds.compiler.native.ir import Code, Word
from longodds.model.cards import Pack
from longodds.results.strategy import Automaton


class BestPlayer:
    """Written at the start of each game. `address` is where the automaton's table lies."""

    def __init__(self, code: Code, pack: Pack, automaton: Automaton, address: Word) -> None:
        self._code, self._automaton, self._pack = code, automaton, pack
        self._table = address.memory("i32", "numbers")
        self._node = code.slot(automaton.start)
        self._slots = code.stack("i64", len(automaton.slots), "deck")
        code.copy(self._slots, code.table(automaton.slots, "i64"), 8 * len(automaton.slots))

    def see(self, card: Word) -> None:
        rank, suit = self._slots[(card & 0xFFFF) - 1], self._slots[(card >> 16) + self._pack.ranks]
        self._go(self._node.value + (rank * self._automaton.suit_slots + suit) * 2)

    def choose(self, choices: Word) -> Word:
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
        code, ranks, moves = self._code, self._pack.ranks, self._entry(link + 1)
        self._node.value = self._entry(link)
        with code.when(moves.differs(0)), code.counting(0, len(self._automaton.slots)) as at:
            side = (at < ranks).pick(0, self._automaton.rank_slots)
            self._slots[at] = self._entry(moves + side + self._slots[at])
