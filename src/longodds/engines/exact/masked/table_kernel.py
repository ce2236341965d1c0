"""Applies a table of moves to decks. This is kernel code, and `space.py` is the plain twin.

A key has the number of a configuration and the number of cards, and then the deck. A node is a
configuration with a number of cards, of which all from `plenty` up count as one. Python fills in
the table as nodes and moves are wanted. A list in the table starts with its length, and 0 is empty.
"""

from typing import NamedTuple

from longodds.compiler.kernels.language import Int64s
from longodds.engines.exact.markov.graph_kernels import ENDING
from longodds.engines.exact.markov.link_kernels import (
    OVER,
    PAUSED,
    ROOT,
    SORT_BITS,
    SORT_MASK,
    Expanded,
    LinkWriter,
    Piece,
    pack_counts,
    unpack_counts,
)
from longodds.engines.exact.masked.decks import cell_mark

KIND, MOVES, NODE_WORDS = range(3)  # A node has these words, and then its moves.
# A move has these words. CARDS lists cells and copies. It joins the moves of the ranks from RANK up
# to RUN_END that have the same cards. If JOINS, it is left to the rank before, where that does.
# Each ORDER lists the old slots, and then the first slot of each one's run.
CARDS, RANK, RUN_END, JOINS, SCALE, TARGET, GAIN, RETURNED, RANK_ORDER, SUIT_ORDER = range(10)
MOVE_WORDS = 10
UNKNOWN, WANTED = 0, -1  # A node's place, or a move's target, starts as one of these.
LEFT_BITS = 20


class MoveTable(NamedTuple):
    """A `MoveTable` has the place in `words` of each node.

    A cell's number is rank * suits + suit.
    """

    nodes: Int64s
    words: Int64s
    full: Int64s
    most: Int64s
    suits: int
    bits: int
    size: int
    plenty: int


def target_word(config: int, is_over: bool) -> int:
    """Returns the first word of a key, but for the number of cards."""
    return config << LEFT_BITS + SORT_BITS | (OVER if is_over else PAUSED)


def expand(piece: Piece, table: MoveTable, spare: Int64s, wanted: Int64s) -> Expanded:
    """Writes the links of some states. `spare` has room for five decks.

    If `wanted` is not empty, it only lists there what the table lacks, after the length of that
    list. A move is listed by its place, and a node by the complement of its number.
    """
    cells = len(table.full)
    out, deck, rest = LinkWriter(piece, cells + 2), spare[:cells], spare[cells : 2 * cells]
    while out.has_state:
        head = out.state[0]
        if head & SORT_MASK == OVER:
            out.end_state(ENDING)
            continue
        left = table.size if head == ROOT else head >> SORT_BITS & (1 << LEFT_BITS) - 1
        if head == ROOT:
            deck[:] = table.full
        else:
            unpack_counts(out.state[1:], table.bits, deck)
        node = (head >> LEFT_BITS + SORT_BITS) * (table.plenty + 1) + min(left, table.plenty)
        if table.nodes[node] <= UNKNOWN:
            table.nodes[node] = _want(wanted, table.nodes[node], ~node)
        place = max(table.nodes[node], 0)
        for number in range(table.words[place + MOVES]):
            at = place + NODE_WORDS + number * MOVE_WORDS
            move = table.words[at:]
            weight = _weight(table, move, deck)
            if weight and move[TARGET] <= UNKNOWN:
                move[TARGET] = _want(wanted, move[TARGET], at)
            if not weight or len(wanted):
                continue
            if out.is_full:
                return out.result()
            rest[:] = deck
            now = (
                left
                - _change(table, move[CARDS], rest, -1)
                + _change(table, move[RETURNED], rest, 1)
            )
            if move[RETURNED] and _overflows(rest, table.most):
                return out.result(at)
            out.target[0], size = move[TARGET], 1
            if move[TARGET] & SORT_MASK == PAUSED:
                _relabel(table, move, rest, spare[2 * cells :])
                out.target[0] |= now << SORT_BITS
                size += pack_counts(rest, table.bits, out.target[1:])
                out.work += cells * (12 if move[RANK_ORDER] or move[SUIT_ORDER] else 2)
            scale = move[SCALE] << LEFT_BITS | left
            out.add(size, weight, scale, move[GAIN], not table.words[place + KIND])
        out.work += 10 * table.words[place + MOVES]
        out.end_state(table.words[place + KIND])
        if len(wanted):
            out.discard()
    return out.result()


def _want(wanted: Int64s, stage: int, name: int) -> int:
    """Lists something as wanted unless it is already, or there is no room.

    Returns its new stage.
    """
    if stage == WANTED or wanted[0] + 1 == len(wanted):
        return stage
    wanted[0] += 1
    wanted[wanted[0]] = name
    return WANTED


def _weight(table: MoveTable, move: Int64s, deck: Int64s) -> int:
    """Returns how many sets of cards allow a move, or any of the moves that it joins."""
    weight, rank, cards = 1, move[RANK], table.words[move[CARDS] :]
    if move[JOINS] and _are_alike(deck, table.suits, rank - 1, rank):
        return 0
    for place in range(1, cards[0], 2):
        for copy in range(cards[place + 1]):
            weight = weight * (deck[cards[place]] - copy)
            if copy:
                weight //= copy + 1
    joined = 1
    while rank + joined < move[RUN_END] and _are_alike(deck, table.suits, rank + joined, rank):
        joined += 1
    return weight * joined


def _are_alike(deck: Int64s, suits: int, one: int, other: int) -> bool:
    return _difference(deck, suits, one, other) == 0


def _difference(deck: Int64s, suits: int, one: int, other: int) -> int:
    """Returns the first difference between the cards of two ranks, from the last suit down."""
    for suit in range(suits - 1, -1, -1):
        if difference := deck[one * suits + suit] - deck[other * suits + suit]:
            return difference
    return 0


def _change(table: MoveTable, listed: int, deck: Int64s, sign: int) -> int:
    """Adds some listed cards to a deck or takes them from it, and returns how many they are."""
    cards, total = table.words[listed:], 0
    for place in range(1, cards[0], 2):
        deck[cards[place]] += sign * cards[place + 1]
        total += cards[place + 1]
    return total


def _overflows(deck: Int64s, most: Int64s) -> bool:
    for cell, count in enumerate(deck):
        if count > most[cell]:
            return True
    return False


def _relabel(table: MoveTable, move: Int64s, deck: Int64s, spare: Int64s) -> None:
    """Puts a deck's slots in their new order, as `Decks.follow` does."""
    suits, old, order = table.suits, spare[: len(deck)], spare[len(deck) :]
    ranks, of_ranks = len(deck) // suits, table.words[move[RANK_ORDER] + 1 :]
    if move[SUIT_ORDER]:
        of_suits, marks = table.words[move[SUIT_ORDER] + 1 :], order[suits:]
        for suit in range(suits):
            marks[suit] = 0
            for rank in range(ranks):
                row, group = (
                    (of_ranks[rank], of_ranks[ranks + rank]) if move[RANK_ORDER] else (rank, rank)
                )
                marks[suit] += cell_mark(group, deck[row * suits + suit])
        for slot in range(suits):
            place = slot
            while (
                place > of_suits[suits + slot] and marks[order[place - 1]] > marks[of_suits[slot]]
            ):
                order[place], place = order[place - 1], place - 1
            order[place] = of_suits[slot]
        old[:] = deck
        for rank in range(ranks):
            for suit in range(suits):
                deck[rank * suits + suit] = old[rank * suits + order[suit]]
    if move[RANK_ORDER]:
        old[:] = deck
        for slot in range(ranks):
            place = slot
            while (
                place > of_ranks[ranks + slot]
                and _difference(old, suits, order[place - 1], of_ranks[slot]) < 0
            ):
                order[place], place = order[place - 1], place - 1
            order[place] = of_ranks[slot]
        for rank in range(ranks):
            for suit in range(suits):
                deck[rank * suits + suit] = old[order[rank] * suits + suit]
