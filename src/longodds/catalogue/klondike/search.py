"""The Klondike search, compiled by Numba. docs/solving.md gives the reasoning.

Card number 4 (rank - 1) + 2 side + twin is one bit of a mask. `side` is the colour, flipped on
every other rank, so a card sits on one whose number is 4 higher, give or take the twin bit.
Columns are not stored: which twin carries which run never matters, so open places are counted.

Numba only writes the IR. That is compiled and cached like a rule's, under the text of this file
and search_job.py, so everything compiled must stay in these two.
"""

import re
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic

from longodds.catalogue.klondike import search_job as job
from longodds.catalogue.klondike.search_job import (
    ANCHORS,
    BACK,
    COUNTS,
    FRAME,
    LOST,
    MAX_DEPTH,
    MOVE,
    MOVES,
    NEXT,
    SHIFT,
    SHOWN,
    TALON,
    TALON_DOWN,
    TALON_UP,
    UNDECIDED,
    UP,
    WASTE,
    WON,
    Words,
)
from longodds.compiler.native.llvm import ENTRY

Function = TypeVar("Function", bound=Callable[..., Any])

_PAIRS = 0x5555555555555555
_SUIT = sum(1 << 4 * rank + 2 * (rank % 2) for rank in range(14))  # of card 0
_OTHER_SUIT = sum(1 << 4 * rank + 2 * (1 - rank % 2) for rank in range(14))  # of card 2
_SIDE = 0x3333333333333333
_RADIX = np.array([1, 2, 6, 24, 120, 720, 5040])
_MIX = np.uint64(0x9E3779B97F4A7C15)


# Nothing here allocates, and counting references to the arrays would cost a third of the time.
_OPTIONS = {
    "no_cpython_wrapper": True,
    "no_cfunc_wrapper": True,
    "error_model": "numpy",
    "_nrt": False,
    "forceinline": True,
}


def _compiled(function: Function) -> Function:
    return cast(Function, numba.njit(**_OPTIONS)(function))


def _bit_counter(name: str) -> Callable[[int], int]:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        zero_is_defined = [] if name == "ctpop" else [context.get_constant(numba.boolean, 0)]
        return getattr(builder, name)(*arguments, *zero_is_defined)

    return cast(
        Callable[[int], int], intrinsic(lambda context, mask: (numba.int64(numba.int64), generate))
    )


def _as_pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.inttoptr(arguments[0], ir.IntType(64).as_pointer())


def _read_afresh(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """Atomic, or LLVM would read the word once and never see another thread change it."""
    pointer = _as_pointer(context, builder, signature, arguments)
    return builder.load_atomic(pointer, "monotonic", align=8)


_count, _lowest = map(_bit_counter, ("ctpop", "cttz"))
_pointer = intrinsic(lambda _, address: (numba.types.CPointer(numba.int64)(address), _as_pointer))
_word_at = intrinsic(lambda _, address: (numba.int64(address), _read_afresh))


@_compiled
def _open_types(shown: int, anchors: int) -> int:
    """Both twins of each type that has more face-up cards than there are cards sitting on it."""
    sitting = (shown & ~anchors) << 4
    some, both = (shown | shown >> 1) & _PAIRS, shown & shown >> 1 & _PAIRS
    some_taken, both_taken = (sitting | sitting >> 1) & _PAIRS, sitting & sitting >> 1 & _PAIRS
    return (some & ~some_taken | both & ~both_taken) * 3


@_compiled
def _safe(upcoming: int, worry_back: bool) -> int:
    """The cards that may go up without loss, and so need never come back."""
    a, b = _lowest(upcoming & _SUIT) >> 2, _lowest(upcoming & _SUIT << 1) >> 2
    c, d = _lowest(upcoming & _OTHER_SUIT) >> 2, _lowest(upcoming & _OTHER_SUIT << 1) >> 2
    ours, theirs = min(a, b), min(c, d)
    first, second = min(theirs + 2, ours + 3), min(ours + 2, theirs + 3)
    if not worry_back:
        first, second = max(first, theirs + 1), max(second, ours + 1)
    return _SUIT * 3 & (1 << 4 * first) - 1 | _OTHER_SUIT * 3 & (1 << 4 * second) - 1


@_compiled
def _types(cards: int) -> int:
    """The cards and their twins."""
    return ((cards | cards >> 1) & _PAIRS) * 3


@_compiled
def _gone_up(upcoming: int) -> int:
    cards = 0
    for suit in (_SUIT, _SUIT << 1, _OTHER_SUIT, _OTHER_SUIT << 1):
        cards |= (upcoming & suit) - 1 & suit
    return cards


@_compiled
def _wanted(needed: int, in_talon: int, gone_up: int) -> int:
    """The cards that a chain of cards brought down could use, on its way to a `needed` one."""
    wanted = newest = needed & (in_talon | gone_up)
    while newest:
        lower = newest & gone_up
        above_in_suit = ((lower & _SIDE) << 2 | lower >> 2 & _SIDE) << 4 & gone_up
        newest = (_types(newest) << 4 & (in_talon | gone_up) | above_in_suit) & ~wanted
        wanted |= newest
    return wanted


@_compiled
def _reachable(talon: int, waste: int, draw: int, stock: Words) -> int:
    """The talon cards that turning the stock can bring to the top."""
    cards, card, fresh, onward = 0, 0, draw, waste if waste else draw
    while talon:
        card = 1 << stock[_lowest(talon)]
        talon &= talon - 1
        fresh, onward = fresh - 1, onward - 1
        cards |= card if fresh == 0 or onward == 0 else 0
        fresh, onward = fresh if fresh else draw, onward if onward else draw
    return cards | card


@_compiled
def _key(counts: int, talon: int, upcoming: int, waste: int, owed: int, from_talon: bool) -> int:
    """All 64 bits of a position, never 0. With draw 1 the waste's bits name the card owed a use."""
    key = (counts >> 32 << 24 | talon) << 5 | (owed >> 1 if from_talon else waste)
    for suit in (_SUIT, _SUIT << 1, _OTHER_SUIT, _OTHER_SUIT << 1):
        key = key << 4 | _lowest(upcoming & suit) >> 2
    suit = (owed ^ owed >> 1 & 2) & 3
    return key << 3 | (1 if owed < 0 else 2 if from_talon else 4 + suit)


@_compiled
def _is_new(table: Words, key: int) -> bool:
    mixed = np.uint64(key) * _MIX
    mixed = (mixed ^ mixed >> np.uint64(32)) * _MIX >> np.uint64(32)
    slot = int(np.int64(mixed * np.uint64(len(table)) >> np.uint64(32)))
    while table[slot] != 0:
        if table[slot] == key:
            return False
        slot = slot + 1 if slot + 1 < len(table) else 0
    table[slot] = key
    return True


@_compiled
def _next_move(stack: Words, depth: int, dice: int) -> int:
    """Take one move off a frame, as 64 kind + card, or give -1. `dice` of 0 is the usual order."""
    for turn in range(5):
        kind = (0x43210, 0x43201, 0x42310, 0x41302)[dice & 3] >> 4 * turn & 7
        cards = stack[depth, MOVES + kind]
        if cards:
            later = cards & -1 << (dice >> 2 & 63)
            card = _lowest(later if later else cards)
            stack[depth, MOVES + kind] = cards ^ 1 << card
            return 64 * kind + card
    return -1


@_compiled
def _search(
    tableau: Words,
    stock: Words,
    position: Words,
    ranks: int,
    draw: int,
    worry_back: bool,
    style: int,
    limit: int,
    stack: Words,
    table: Words,
    place: Words,
    stop: int,
) -> tuple[int, int, int]:
    """Gives the verdict, the positions visited, and for a win the number of moves in `stack`.

    `tableau[column, row]` and `stock` hold card numbers, and `position` has the face-up cards, the
    upcoming ones and the size of the waste. A `style` above 0 varies the move order.
    `table` must be zeros, with room to spare. `place` is for each card's column or talon place.
    It gives up once the word at the address `stop` is set.
    One function, so that the position stays in registers.
    """
    columns = len(tableau)
    every, kings = (1 << 4 * ranks) - 1, 15 << 4 * (ranks - 1)
    # `counts` has four bits for each column's unmoved cards, then the same in mixed radix.
    anchors = bottoms = counts = 0
    for column in range(columns):
        unmoved = tableau[column, job.UNMOVED]
        for row in range(unmoved):
            place[tableau[column, row]] = column
        if unmoved:
            anchors |= 1 << tableau[column, unmoved - 1]
            bottoms |= 1 << tableau[column, 0]
        counts += unmoved * (1 << 4 * column | _RADIX[column] << 32)
    for number in range(len(stock)):
        place[stock[number]] = number
    # `upcoming` is the next card of each suit. `owed` is a card just brought down, or -1.
    shown, upcoming, waste = position[0] | anchors, position[1], position[2]
    talon, owed = (1 << len(stock)) - 1, -1
    waste = 0 if waste % draw == 0 or waste == len(stock) else waste
    depth, positions, kind, verdict = 0, 0, -1, LOST

    while upcoming & every:
        from_talon = owed >= 0 and kind == TALON_DOWN
        if depth == MAX_DEPTH:
            verdict, depth = UNDECIDED, depth - 1
        elif not _is_new(table, _key(counts, talon, upcoming, waste, owed, from_talon)):
            depth -= 1
        else:
            positions += 1
            if positions > limit:
                return UNDECIDED, limit, 0
            if positions & 0xFFF == 0 and _word_at(stop):
                return UNDECIDED, positions, 0
            opened, safe = _open_types(shown, anchors), _safe(upcoming, worry_back)
            fitting = opened >> 4 | (kings if _count(anchors | shown & kings) < columns else 0)
            reach = _reachable(talon, waste, draw, stock)
            tops = ((upcoming & _SIDE) << 2 | upcoming >> 2 & _SIDE) >> 4
            shift, up = anchors & fitting & ~(bottoms & kings), shown & opened & upcoming
            down, talon_up = reach & fitting & (~opened if draw == 1 else -1), reach & upcoming
            gone_up = _gone_up(upcoming) & ~safe if worry_back else 0
            users = (anchors | reach if draw > 1 else anchors) << 4 | shown & upcoming
            wanted = _wanted(_types(users) & ~opened, reach if draw == 1 else 0, gone_up)
            back = tops & fitting & gone_up & wanted
            down &= wanted if draw == 1 else -1
            if owed >= 0:
                # Bringing it down could have waited until it was needed, so it must be used now.
                needed = 3 << (owed & ~1) & ~_open_types(shown ^ 1 << owed, anchors)
                shift, up, talon_up = shift & needed >> 4, up & needed & ~(1 << owed), 0
                down &= needed >> 4 if from_talon or draw > 1 else -1
                back &= needed >> 4 if from_talon else -1
            elif up & safe or (draw == 1 and talon_up & safe):
                forced = (up | talon_up if draw == 1 else up) & safe
                forced &= -forced
                shift, up, down, talon_up, back = 0, up & forced, 0, talon_up & forced, 0
            stack[depth, SHOWN], stack[depth, ANCHORS], stack[depth, NEXT] = (
                shown,
                anchors,
                upcoming,
            )
            stack[depth, COUNTS], stack[depth, TALON], stack[depth, WASTE] = counts, talon, waste
            stack[depth, MOVES + SHIFT], stack[depth, MOVES + UP] = shift, up
            stack[depth, MOVES + TALON_DOWN], stack[depth, MOVES + TALON_UP] = down, talon_up
            stack[depth, MOVES + BACK] = back

        move = -1
        while move < 0:
            if depth < 0:
                return verdict, positions, 0
            dice = int(np.int64(np.uint64(style * (positions + depth)) * _MIX >> np.uint64(56)))
            move = _next_move(stack, depth, dice)
            depth -= move < 0
        shown, anchors, upcoming = stack[depth, SHOWN], stack[depth, ANCHORS], stack[depth, NEXT]
        counts, talon, waste = stack[depth, COUNTS], stack[depth, TALON], stack[depth, WASTE]
        stack[depth, MOVE], depth = move, depth + 1

        kind, card = move >> 6, move & 63
        bit, successor = 1 << card, 1 << (card + 4 ^ 2)
        owed = card if kind == BACK or (kind == TALON_DOWN and draw == 1) else -1
        shown = shown & ~bit if kind == UP or kind == TALON_UP else shown | bit
        if kind == UP or kind == TALON_UP or kind == BACK:
            upcoming ^= bit | successor
        if kind == TALON_DOWN or kind == TALON_UP:
            talon ^= 1 << place[card]
            waste = _count(talon & (1 << place[card]) - 1)
            waste = 0 if waste % draw == 0 or waste == _count(talon) else waste
        elif anchors & bit:
            column = place[card]
            counts -= 1 << 4 * column | _RADIX[column] << 32
            left = counts >> 4 * column & 15
            turned = 1 << tableau[column, left - 1] if left else 0
            shown, anchors = shown | turned, anchors ^ bit | turned
    return WON, positions, depth


def _do_job(address: int) -> int:
    words = numba.carray(_pointer(address), job.JOB_WORDS)
    verdict, positions, depth = _search(
        numba.carray(_pointer(words[job.TABLEAU]), (words[job.COLUMNS], job.UNMOVED + 1)),
        numba.carray(_pointer(words[job.STOCK]), words[job.STOCK_CARDS]),
        numba.carray(_pointer(address + 8 * job.FACE_UP), 3),
        words[job.RANKS],
        words[job.DRAW],
        words[job.WORRY_BACK] != 0,
        words[job.STYLE],
        words[job.LIMIT],
        numba.carray(_pointer(words[job.STACK]), (MAX_DEPTH, FRAME)),
        numba.carray(_pointer(words[job.TABLE]), words[job.TABLE_SLOTS]),
        numba.carray(_pointer(words[job.PLACE]), 64),
        words[job.STOP],
    )
    words[job.POSITIONS], words[job.DEPTH] = positions, depth
    return verdict


def write_ir() -> str:
    """IR whose entry takes the address of a job, and gives the verdict."""
    function = numba.cfunc("int64(int64)", error_model="numpy")(_do_job)
    text = function.inspect_llvm().replace(f"@{function.native_name}(", f"@{ENTRY}(")
    # Numba declares helpers for raising and for freeing arrays, and the search does neither.
    # With bodies of their own, the code loads in a process that has not imported Numba.
    helper = re.compile(r"^declare (.* @(?:numba_|NRT_|_?Py)\w+\(.*\)).*$", re.MULTILINE)
    return helper.sub(r"define internal \1 { unreachable }", text)
