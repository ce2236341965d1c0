"""Expands states by running the compiled rule. This is kernel code.

A key has a head, the deck, and the saved game. The head says what the game awaits, and which suits
are still tied. Tied suits have had just the same cards so far, so only one of the hands that differ
by trading them need be played. A large hand is dealt in stages, so that the cores can share it. Its
first cards then follow the saved game.
"""

from typing import NamedTuple

from longodds.compiler.kernels.counted_games import CARDS, MOST_IN_HAND, PICK, CountedGame
from longodds.compiler.kernels.games import NOT_COUNTED, OVER, Pause
from longodds.compiler.kernels.language import Int64s, clear, scratch
from longodds.compiler.native.snapshots import MARGIN_BYTES
from longodds.engines.exact.markov import link_kernels as links
from longodds.engines.exact.markov.graph_kernels import CHANCE, ENDING, PICKED
from longodds.engines.exact.markov.link_kernels import (
    PAUSED,
    ROOT,
    SORT_MASK,
    Expanded,
    LinkWriter,
    Piece,
    pack_counts,
    unpack_counts,
)
from longodds.model.outcomes import MAX_SCORE

FIRST, RANDOM, BEST = range(3)  # The choices are made in one of these ways.
TOO_MANY_HANDS, TOO_LARGE, NOT_OUT = range(1, 4)  # Any other fault is a game's outcome.
MOST_SUITS = 16
KEY_WORDS = 1 << 12
ROOM = KEY_WORDS + MARGIN_BYTES // 8
# These are the places of the fields of a head. A scale has a number of cards above that of the
# deck.
_AWAITS, _MAY_CHOOSE, _DEALT, _VALUE, _TIES = 2, 4, 8, 16, 40
SCALE_BITS = 20
_HANDS_AT_ONCE = 30_000
_NANOSECONDS_A_STEP, OPS_A_NANOSECOND = 40, 10


class Cells(NamedTuple):
    """`Cells` describes the classes of cards that a deck has counts of. They are in order of suit.

    A suit's column is the sum of the `units` of its cards, and tells which ranks they have. `ties`
    has a bit for each suit that starts tied with the one before. `of_code` has each card's cell.
    """

    full: Int64s
    codes: Int64s
    suits: Int64s
    units: Int64s
    of_code: Int64s
    bits: int
    ties: int


def write_key(
    game: CountedGame, pause: Pause, ties: int, deck: Int64s, bits: int, key: Int64s
) -> int:
    """Writes the key of a game, and returns its size, or 0 if it is too large."""
    if pause.kind == OVER:
        key[0], key[1] = links.OVER, pause.value
        return 2
    key[0] = PAUSED | game.awaits << _AWAITS | game.may_choose << _MAY_CHOOSE
    key[0] |= pause.value << _VALUE | ties << _TIES
    start = 1 + pack_counts(deck, bits, key[1:])
    size = game.save(key[start:ROOM])
    return start + size if size else 0


def has_failed(pause: Pause) -> bool:
    """Returns whether a game has ended with no outcome."""
    return pause.kind == OVER and pause.value < -MAX_SCORE and pause.value != NOT_COUNTED


def expand(
    game: CountedGame,
    piece: Piece,
    cells: Cells,
    scripts: Int64s,
    most_hands: float,
    size: int,
    player: int,
    follows: bool,
) -> Expanded:
    """Writes the links of some states, whose decks have `size` cells.

    `scripts` has their number, and then the length and the events of each. If a strategy `follows`
    the model, the links before a choice stay in the order of their events.
    """
    out, deck = LinkWriter(piece, ROOM + MOST_IN_HAND), scratch(Int64s, size)
    hands, ops_run = _Hands(cells, deck, size), 0
    while out.has_state:
        key, script = out.state, scripts[1:]
        head = key[0]
        if head & SORT_MASK == links.OVER:
            out.end_state(ENDING)
            continue
        awaits, ways, saved = head >> _AWAITS & 3, head >> _VALUE & (1 << _TIES - _VALUE) - 1, key
        is_dealing = head != ROOT and awaits == CARDS
        is_picked = awaits == PICK and player == BEST
        if head == ROOT:
            ways = scripts[0]
        else:
            saved = key[1 + unpack_counts(key[1:], cells.bits, deck) :]
        if is_dealing:
            if not hands.begin(
                ways, key[len(key) - (head >> _DEALT & 255) :], head >> _TIES, most_hands
            ):
                return out.result(TOO_MANY_HANDS)
        elif awaits == PICK and player == FIRST:
            ways = 1
        may_join = not is_picked and not (follows and (head == ROOT or head >> _MAY_CHOOSE & 1))
        event = 0
        while hands.advance() if is_dealing else event < ways:
            if out.is_full:
                return out.result()
            if is_dealing and hands.dealt < ways:
                out.target[: len(key)] = key
                out.target[0], out.target[len(key)] = head + (1 << _DEALT), hands.last
                out.add(len(key) + 1, 1, 1, 0, False)
                continue
            weight, scale, ties = 1, 1 if is_picked else ways, head >> _TIES
            if head == ROOT:
                deck[:] = cells.full
                pause, weight, scale, ties = (
                    _follow(game, script, cells, deck),
                    event,
                    0,
                    cells.ties,
                )
                script = script[script[0] + 1 :]
            else:
                game.load(saved)
                if is_dealing:
                    weight, ties = hands.give(game.hand)
                    scale = -(ways << SCALE_BITS | hands.cards_before)
                pause = game.answer(event, False)
            if has_failed(pause):
                return out.result(pause.value)
            if not _put_back(game.returned, cells, deck, 1):
                return out.result(NOT_OUT)
            words = write_key(game, pause, ties, deck, cells.bits, out.target)
            if not words:
                return out.result(TOO_LARGE)
            out.add(words, weight, scale, 0 if pause.kind == OVER else game.gain, may_join)
            _put_back(game.returned, cells, deck, -1)
            out.work += (
                _NANOSECONDS_A_STEP
                + 4 * (len(key) + words)
                + (game.ops_run - ops_run) // OPS_A_NANOSECOND
            )
            event, ops_run = event + 1, game.ops_run
        out.end_state(PICKED if is_picked else CHANCE)
    return out.result()


def _follow(game: CountedGame, script: Int64s, cells: Cells, deck: Int64s) -> Pause:
    """Plays a new game through a script, whose draws name cells."""
    pause = game.start(script[0] > 0)
    for place in range(1, script[0] + 1):
        if pause.kind == OVER:
            break
        if game.awaits == CARDS:
            game.hand[0] = cells.codes[script[place]]
            deck[script[place]] -= 1
        pause = game.answer(script[place], place < script[0])
    return pause


def _put_back(codes: Int64s, cells: Cells, deck: Int64s, sign: int) -> bool:
    """Adds these cards to a deck, or takes them out again. Returns whether it has room for them."""
    for code in codes:
        cell = cells.of_code[code]
        if cell < 0 or deck[cell] + sign > cells.full[cell]:
            return False
        deck[cell] += sign
    return True


class _Hands:
    """This goes through the hands of a deck, each in rising order of cells, and takes each out."""

    def __init__(self, cells: Cells, deck: Int64s, size: int) -> None:
        self._cells, self._deck = cells, deck
        self._hand: Int64s = scratch(Int64s, MOST_IN_HAND)
        self._copies: Int64s = scratch(Int64s, MOST_IN_HAND)  # A card is this copy of its cell.
        self._sets: Int64s = scratch(Int64s, MOST_IN_HAND + 1)  # So many sets of cards start so.
        self._later: Int64s = scratch(Int64s, size + 1)  # The cells after each have so many cards.
        self._columns: Int64s = scratch(Int64s, MOST_SUITS)
        self.dealt, self.cards_before = 0, 0
        self._size, self._ties, self._floor, self._ceiling, self._next = 0, 0, 0, 0, 0

    def begin(self, size: int, first: Int64s, ties: int, most_hands: float) -> bool:
        """Starts on the hands that have these first cells. Returns False if there are too many.

        If there are many, only one more card of each is dealt.
        """
        self._size, self._ties, self._sets[0], self.dealt, self._next, cards = (
            size,
            ties,
            1,
            0,
            0,
            0,
        )
        for cell in range(len(self._deck) - 1, -1, -1):
            self._later[cell], cards = cards, cards + self._deck[cell]
        self.cards_before = cards
        clear(self._columns)
        for cell in first:
            self._next = cell
            self._push()
        hands, sets = 1.0, 1.0
        for card in range(size - self.dealt):
            hands = hands * (len(self._deck) - self._next + card) / (card + 1)
            sets = sets * (cards - self.dealt - card) / (card + 1)
        self._floor = self.dealt
        self._ceiling = size if min(hands, sets) <= _HANDS_AT_ONCE else self.dealt + 1
        return min(hands, sets) <= most_hands and sets < 2.0**56

    @property
    def last(self) -> int:
        return self._hand[self.dealt - 1]

    def advance(self) -> bool:
        """Moves on to the next hand, and returns whether there is one."""
        while True:
            cell, wanted = self._next, self._size - self.dealt
            if (
                self.dealt == self._ceiling
                or cell == len(self._deck)
                or self._deck[cell] + self._later[cell] < wanted
            ):
                if self.dealt == self._floor:
                    return False
                self._next = self.last + 1
                self._deck[self.last] += 1
                self._columns[self._cells.suits[self.last]] -= self._cells.units[self.last]
                self.dealt -= 1
            elif self._deck[cell] and self._keeps_suits_in_order(cell):
                self._push()
                if self.dealt == self._ceiling:
                    return True
            else:
                self._next += 1

    def _keeps_suits_in_order(self, cell: int) -> bool:
        suit = self._cells.suits[cell]
        is_tied = self._ties >> suit & 1
        return (
            not is_tied or self._columns[suit] + self._cells.units[cell] <= self._columns[suit - 1]
        )

    def _push(self) -> None:
        cell, dealt = self._next, self.dealt
        copy = self._copies[dealt - 1] + 1 if dealt and self.last == cell else 1
        sets = self._sets[dealt] * self._deck[cell]
        self._hand[dealt], self._copies[dealt], self._sets[dealt + 1] = (
            cell,
            copy,
            sets // copy if copy > 1 else sets,
        )
        self._deck[cell] -= 1
        self._columns[self._cells.suits[cell]] += self._cells.units[cell]
        self.dealt += 1

    def give(self, codes: Int64s) -> tuple[int, int]:
        """Writes the hand's codes.

        Returns how many sets of cards it stands for, and the ties left.
        """
        for place in range(self.dealt):
            codes[place] = self._cells.codes[self._hand[place]]
        orbit, ties = orbit_of(self._columns, self._ties)
        return self._sets[self.dealt] * orbit, ties


def orbit_of(columns: Int64s, ties: int) -> tuple[int, int]:
    """Returns how many hands the trading of tied suits makes of one, and which suits stay tied."""
    orders, repeats, still_tied, group, run = 1, 1, 0, 1, 1
    for suit in range(1, ties.bit_length()):
        is_tied = ties >> suit & 1
        is_same = is_tied and columns[suit] == columns[suit - 1]
        group, run = group + 1 if is_tied else 1, run + 1 if is_same else 1
        orders, repeats, still_tied = orders * group, repeats * run, still_tied | is_same << suit
    return orders // repeats if repeats > 1 else orders, still_tied
