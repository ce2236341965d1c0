"""Plays random deals twice: as a count that assumed a symmetry would, and as they were dealt.

All but the last class is kernel code. In the first game each hand is sorted, and its suits are
renamed to those of the one hand that the count played for it. The second makes the same picks.
"""

from collections import Counter
from functools import partial
from typing import Any, NamedTuple

from longodds.compiler.kernels.counted_games import CARDS, PICK, CountedGame
from longodds.compiler.kernels.games import OVER
from longodds.compiler.kernels.language import Bytes, Int64s, clear, is_stopped, scratch
from longodds.engines.exact.budget import Stuck
from longodds.engines.exact.compiled.builder import RuleBuilder
from longodds.engines.exact.compiled.kernel import (
    BEST,
    FIRST,
    MOST_SUITS,
    OPS_A_NANOSECOND,
    ROOM,
    Cells,
    expand,
    has_failed,
    orbit_of,
    write_key,
)
from longodds.engines.exact.markov.link_kernels import Expanded, Piece, Store, find, unpack_counts
from longodds.engines.exact.markov.model import zeros
from longodds.engines.exact.markov.native_building import WORK_A_NANOSECOND
from longodds.engines.exact.markov.solution import SolvedModel
from longodds.model.outcomes import Outcome, plain
from longodds.model.streams import DEAL, ROLL, Stream
from longodds.runtime.all_cores import on_all_cores

_DEALS_AT_ONCE, _TASKS_AT_ONCE = 2000, 16
_MOST_PICKS = 1000
_MOST_STEPS = 100_000
_WORK_A_DEAL = 0.4


class Trial(NamedTuple):
    """A `Trial` asks for some `deals` of a seed, from the `first` on, to be played twice.

    It has the model's states, where each one's links start, and which links best play has `taken`.
    `cards` lists the cell of every card. `spare` has room for those, and then for a key.
    """

    seed: int
    first: int
    deals: int
    states: Store
    links: Int64s
    taken: Bytes
    cards: Int64s
    spare: Int64s
    pairs: Int64s


def expand_or_play(
    game: CountedGame,
    piece: Piece,
    cells: Cells,
    scripts: Int64s,
    most_hands: float,
    trial: Trial,
    size: int,
    player: int,
    follows: bool,
) -> Expanded:
    """Does either job. They are one kernel, since a key may hold the addresses of its constants."""
    if not trial.deals:
        return expand(game, piece, cells, scripts, most_hands, size, player, follows)
    differing = _play_pairs(game, cells, trial, size, player)
    return Expanded(differing, 0, 0, game.ops_run // OPS_A_NANOSECOND, differing < 0)


def _play_pairs(game: CountedGame, cells: Cells, trial: Trial, size: int, player: int) -> int:
    """Writes the ending and the gains of both games, for each deal on which those differ.

    Returns how many deals those are, or -1 if a game failed.
    """
    cards, spare, seed, pairs = trial.cards, trial.spare, trial.seed, trial.pairs
    deck, order, key = scratch(Int64s, size), spare[: len(cards)], spare[len(cards) :]
    made, drawn_by = scratch(Int64s, _MOST_PICKS), scratch(Int64s, _MOST_PICKS)
    names, differing = _SuitNames(cells), 0
    for deal in range(trial.first, trial.first + trial.deals):
        order[:] = cards
        shuffling, settled, choices, pair = Stream(seed, deal, DEAL), 0, 0, pairs[4 * differing :]
        for is_real in range(2):
            deck[:] = cells.full
            names.reset()
            dice, drawn, chosen, total = Stream(seed, deal, ROLL), 0, 0, 0
            pause, steps = game.start(False), 0
            while pause.kind != OVER:
                awaits, ways, steps = game.awaits, pause.value, steps + 1
                words = write_key(game, pause, names.ties, deck, cells.bits, key)
                if not words or steps > _MOST_STEPS or is_stopped():
                    return -1
                total += game.gain
                game.load(key[1 + unpack_counts(key[1:], cells.bits, deck) :])
                answer = 0
                if awaits == CARDS:
                    for place in range(settled, drawn + ways):
                        other = place + shuffling.below(len(order) - place)
                        order[place], order[other], settled = order[other], order[place], place + 1
                    hand = game.hand[:ways]
                    hand[:] = order[drawn : drawn + ways]
                    if not is_real:
                        names.rename(hand)
                    for place in range(ways):
                        deck[hand[place]] -= 1
                        hand[place] = cells.codes[hand[place]]
                    drawn += ways
                elif awaits != PICK or (player != FIRST and player != BEST):
                    answer = dice.below(ways)
                elif player == BEST and not is_real:
                    state = find(trial.states, key[:words])
                    if state < 0 or choices == _MOST_PICKS:
                        return -1
                    while not trial.taken[trial.links[state] + answer]:
                        answer += 1
                    made[choices], drawn_by[choices], choices = answer, drawn, choices + 1
                elif player == BEST:  # A pick that rests on cards not yet seen may not be copied.
                    if chosen < choices and drawn_by[chosen] <= drawn and made[chosen] < ways:
                        answer = made[chosen]
                    chosen += 1
                pause = game.answer(answer, False)
            if has_failed(pause):
                return -1
            pair[2 * is_real], pair[2 * is_real + 1] = pause.value, total
        differing += pair[0] != pair[2] or pair[1] != pair[3]
    return differing


class _SuitNames:
    """This renames the suits of one game, and sorts its hands. `ties` are as in a key."""

    def __init__(self, cells: Cells) -> None:
        self._cells, self.ties = cells, 0
        self._real: Int64s = scratch(Int64s, MOST_SUITS)  # This has the real suit for each name.
        self._of_real: Int64s = scratch(Int64s, MOST_SUITS)
        self._columns: Int64s = scratch(Int64s, MOST_SUITS)

    def reset(self) -> None:
        self.ties = self._cells.ties
        for suit in range(MOST_SUITS):
            self._real[suit] = suit

    def rename(self, hand: Int64s) -> None:
        """Turns the cells of a real hand into those that the count played for it."""
        cells, real, of_real = self._cells, self._real, self._of_real
        suits = cells.ties.bit_length()
        clear(of_real)
        for cell in hand:
            of_real[cells.suits[cell]] += cells.units[cell]
        for name in range(suits):
            place, suit = name, real[name]
            while self.ties >> place & 1 and of_real[real[place - 1]] < of_real[suit]:
                real[place], place = real[place - 1], place - 1
            real[place] = suit
        for name in range(suits):
            self._columns[name] = of_real[real[name]]
        self.ties = orbit_of(self._columns, self.ties)[1]
        for place in range(len(hand)):
            cell = self._renamed(hand[place], suits)
            while place and hand[place - 1] > cell:
                hand[place], place = hand[place - 1], place - 1
            hand[place] = cell

    def _renamed(self, cell: int, suits: int) -> int:
        cells = self._cells
        if cells.units[cell]:  # Each suit has the same classes of ranks, after those of any jokers.
            for name in range(suits):
                if self._real[name] == cells.suits[cell]:
                    return cell + (name - cells.suits[cell]) * (len(cells.full) // suits)
        return cell


class TestedBuilder(RuleBuilder):
    """A `TestedBuilder` can also test the model that it has built."""

    _function = staticmethod(expand_or_play)

    def _expand(self, piece: Piece) -> Expanded:
        idle = Trial(0, 0, 0, self.states.store, [], [], [], [], [])
        return self._kernel(piece=piece, most_hands=self._most_hands, trial=idle)

    def differing_pairs(
        self, solution: SolvedModel, seed: int, deals: int
    ) -> Counter[tuple[Outcome, Outcome]]:
        """Counts the deals whose two games end differently, by the counted and the real outcome."""
        meter, model = self._meter, solution.model
        cards = [cell for cell, count in enumerate(self.cells.full) for _ in range(count)]
        known = self.states.store, model.first, memoryview(solution.picks), cards

        def outcome(word: int, total: int) -> Outcome:
            ending: Any = self.outcome_of(word)
            return plain(ending + total * model.unit) if total else ending

        def play(first: int) -> tuple[Expanded, Counter[tuple[int, ...]]]:
            pairs, spare = zeros("q", 4 * _DEALS_AT_ONCE + 4), zeros("q", len(cards) + ROOM)
            trial = Trial(seed, first, min(_DEALS_AT_ONCE, deals - first), *known, spare, pairs)
            played = self._kernel(piece=Piece([], [], [], 0), most_hands=0.0, trial=trial)
            words = iter(pairs[: 4 * max(played.states, 0)].tolist())
            return played, Counter(zip(words, words, words, words, strict=True))

        found: Counter[tuple[Outcome, Outcome]] = Counter()
        starts, before = range(0, deals, _DEALS_AT_ONCE), meter.work
        for done in range(0, len(starts), _TASKS_AT_ONCE):
            tasks = [partial(play, first) for first in starts[done : done + _TASKS_AT_ONCE]]
            for played, pairs in on_all_cores(tasks, lambda: None):
                meter.count(0, _DEALS_AT_ONCE * _WORK_A_DEAL + played.work * WORK_A_NANOSECOND)
                if played.fault:
                    raise Stuck("compiled code cannot finish some games")
                for (ours, our_total, real, real_total), count in pairs.items():
                    found[outcome(ours, our_total), outcome(real, real_total)] += count
            meter.expect((meter.work - before) * (len(starts) / (done + len(tasks)) - 1))
        return Counter({pair: count for pair, count in found.items() if pair[0] != pair[1]})
