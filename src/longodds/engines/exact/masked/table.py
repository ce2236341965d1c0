"""Builds the model of a masked game in native code, from a table of its moves.

Most games have few configurations and many decks, so the rule itself is still run in Python.
"""

import math
from array import array
from bisect import bisect_right
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence

from longodds.compiler.kernels.calls import compiled
from longodds.compiler.masked.plan import Reduction, Refine
from longodds.compiler.masked.symmetry import RANK, SUIT
from longodds.engines.exact.budget import Meter
from longodds.engines.exact.markov.graph_kernels import CHANCE, PICKED
from longodds.engines.exact.markov.link_kernels import SORT_BITS, Expanded, Piece, pack_counts
from longodds.engines.exact.markov.model import Label
from longodds.engines.exact.markov.native_building import NativeBuilder
from longodds.engines.exact.masked import table_kernel as kernel
from longodds.engines.exact.masked.beliefs import too_few_cards
from longodds.engines.exact.masked.configurations import Configuration, Move, State
from longodds.engines.exact.masked.decks import count_in, not_out
from longodds.engines.exact.masked.space import MaskedSpace
from longodds.engines.exact.masked.table_kernel import LEFT_BITS, MoveTable, target_word
from longodds.model.chance import Awaits
from longodds.model.outcomes import Outcome

_MOST_WANTED, _TURN_WORK = 1000, 50_000
_MOST_SETS = 2**50  # The kernel counts the sets of cards that allow a move in one word.
_WORK_A_ROW, _WORK_AN_EDGE = 2, 4


class TableBuilder(NativeBuilder):
    """A `TableBuilder` builds the model of a `MaskedSpace`. Its start is configuration 0."""

    def __init__(self, space: MaskedSpace, meter: Meter) -> None:
        super().__init__(meter, space.unit, space.is_weighted)
        self._space, self._kernel = space, compiled(kernel.expand)
        self._cells = sorted(space.decks.most)
        most = array("q", [space.decks.most[cell] for cell in self._cells])
        self._table = MoveTable(
            nodes=array("q"),
            words=array("q", [0] * kernel.NODE_WORDS),
            full=self._counts(space.decks.full),
            most=most,
            suits=len(space.symmetry.axes[SUIT].slots),
            bits=max(most).bit_length(),
            size=space.symmetry.pack.size,
            plenty=space.plenty,
        )
        self._configs: list[Configuration] = []
        self._config_numbers: dict[Configuration, int] = {}
        self._lists: dict[Hashable, int] = {(): 0}
        self._scales: dict[tuple[int, int, int], int] = {}
        self._scale_parts: list[tuple[int, int, int]] = []
        self._rows: dict[Hashable, array[int]] = {}
        self._node_places = array("q")
        self._nodes: list[tuple[Configuration, int, Sequence[Move]]] = []
        self._config_number(space.start[0])

    def _counts(self, deck: Sequence[int]) -> "array[int]":
        return array("q", [count_in(deck, cell) for cell in self._cells])

    def _config_number(self, config: Configuration) -> int:
        if config not in self._config_numbers:
            self._config_numbers[config] = len(self._configs)
            self._configs.append(config)
            self._table.nodes.frombytes(bytes(8 * (self._space.plenty + 1)))  # type: ignore[attr-defined]
        return self._config_numbers[config]

    def number(self, state: State) -> int:
        config, left, deck = state
        if not self._config_numbers[config]:
            return 0
        words = array("q", bytes(8 * (len(self._cells) + 1)))
        is_over = config.kind is Awaits.NOTHING
        size = 0 if is_over else pack_counts(self._counts(deck), self._table.bits, words)
        head = target_word(self._config_numbers[config], is_over) | left << SORT_BITS
        return super().number([head, *words[:size]])

    def _call(self, piece: Piece, wanted: "array[int]") -> Expanded:
        spare = array("q", bytes(8 * 5 * len(self._cells)))
        return self._kernel(piece=piece, table=self._table, spare=spare, wanted=wanted)

    def _expand(self, piece: Piece) -> Expanded:
        return self._call(piece, array("q"))

    def _prepare(self, piece: Piece) -> bool:
        wanted, until = array("q", [1] * _MOST_WANTED), self._meter.work + _TURN_WORK
        while wanted[0] and self._meter.work < until:
            wanted[0] = 0
            self._call(piece, wanted)
            for name in wanted[1 : wanted[0] + 1]:
                self._add_node(~name) if name < 0 else self._add_edge(name)
        return not wanted[0]

    def _listed(self, numbers: Iterable[int]) -> int:
        """Returns the place in the table of a list of these numbers."""
        key, words = tuple(numbers), self._table.words
        if key not in self._lists:
            self._lists[key] = len(words)
            words.extend((len(key), *key))  # type: ignore[attr-defined]
        return self._lists[key]

    def _cards(self, cards: Iterable[tuple[int, int, int]]) -> int:
        suits = self._table.suits
        return self._listed(
            n for rank, suit, copies in cards for n in (rank * suits + suit, copies)
        )

    def _add_node(self, node: int) -> None:
        number, left = divmod(node, self._space.plenty + 1)
        config = self._configs[number]
        moves = self._space.moves(config, left if number else self._table.size)
        alike, words = config.alike[RANK], self._table.words
        if (
            key := (id(moves), alike)
        ) not in self._rows:  # The nodes keep each list of moves alive.
            self._rows[key] = array("q", [word for one in moves for word in self._row(one, alike)])
            self._meter.work += _WORK_A_ROW * len(moves)
        self._table.nodes[node] = len(words)
        self._node_places.append(len(words))
        self._nodes.append((config, left, moves))
        words.extend((PICKED if config.is_picked else CHANCE, len(moves)))  # type: ignore[attr-defined]
        words.extend(self._rows[key])  # type: ignore[attr-defined]
        self._meter.spend(_WORK_A_ROW)

    def _row(self, move: Move, alike: Sequence[int]) -> list[int]:
        row, most = [0] * kernel.MOVE_WORDS, self._space.decks.most
        sets = (math.comb(most[r, s], min(n, most[r, s] // 2)) for r, s, n in move.cards)
        if move.taken > 1 and math.prod(sets) > _MOST_SETS:
            raise Refine("Too many cards are drawn in one move.", Reduction.NATIVE_DECKS)
        orders = math.prod(math.factorial(copies) for _, _, copies in move.cards)
        scale = move.top * orders, move.bottom, move.taken
        if scale not in self._scales:
            self._scales[scale] = len(self._scale_parts)
            self._scale_parts.append(scale)
        row[kernel.CARDS], row[kernel.SCALE] = self._cards(move.cards), self._scales[scale]
        if alike and (rank := move.rank) >= 0:
            row[kernel.RANK], row[kernel.JOINS] = rank, alike[rank] != rank
            row[kernel.RUN_END] = rank + alike[rank:].count(alike[rank])
        return row

    def _move_at(self, place: int) -> tuple[Configuration, Move, int]:
        """Returns the configuration, the move and the number of cards for a place in the table."""
        node = bisect_right(self._node_places, place) - 1
        config, left, moves = self._nodes[node]
        return config, moves[(place - self._node_places[node]) // kernel.MOVE_WORDS], left

    def _add_edge(self, place: int) -> None:
        config, move, left = self._move_at(place)
        edge, words = self._space.edge(config, move, left), self._table.words
        if left == self._space.plenty < self._table.size and left < edge.least:
            raise too_few_cards(left)
        target = edge.target
        words[place + kernel.TARGET] = target_word(
            self._config_number(target), target.kind is Awaits.NOTHING
        )
        words[place + kernel.GAIN] = edge.gain
        if edge.returned:
            cards = ((*cell, copies) for cell, copies in Counter(edge.returned).items())
            words[place + kernel.RETURNED] = self._cards(cards)
        for column, order, alike in zip(
            (kernel.RANK_ORDER, kernel.SUIT_ORDER), edge.orders, target.alike, strict=False
        ):
            words[place + column] = self._listed((*order, *alike))
        self._meter.spend(_WORK_AN_EDGE)

    def _label(self, weight: int, scale: int, gain: int) -> Label:
        top, bottom, taken = self._scale_parts[scale >> LEFT_BITS]
        return Label(weight * top, bottom * math.perm(scale & (1 << LEFT_BITS) - 1, taken), gain)

    def _outcome(self, key: Sequence[int]) -> Outcome:
        return self._configs[key[0] >> LEFT_BITS + SORT_BITS].outcome

    def _fault(self, fault: int) -> Exception:
        return not_out(self._space.edge(*self._move_at(fault)))
