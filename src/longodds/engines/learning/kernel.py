"""Plays practice games, and tries the other options at their choices. This is kernel code.

A practice game follows the present table. At a choice it is cloned, and from the clone a trial
takes another option and follows the table to the end, with the same cards and rolls. The option's
*advantage* is what that trial was worth, less what the practice game itself goes on to be worth.

Some games *explore*: for a while they leave the table, so as to meet views that it would not.
All that is added up is whole, so the sums are the same however the deals are shared out.
"""

from collections.abc import Sequence
from typing import NamedTuple

from longodds.compiler.kernels.games import CHOICE, NOT_COUNTED, GameState
from longodds.compiler.kernels.language import Int64s, is_stopped, rarely
from longodds.compiler.native.offer_table import ABSENT
from longodds.engines.learning.dealer import CellArrays, PracticeDealer, QuickDice
from longodds.engines.score_runs import ScoreRun, is_among
from longodds.model.outcomes import MAX_SCORE

ONCE = 256  # An option with this rate is tried once at each visit.
COARSE = 8  # A worth loses so many bits before it is squared.
MOST_OPTIONS = 1 << 16
LOG_WORDS = 4 * MOST_OPTIONS
# Each option has these sums, and each cell has those after them.
SAMPLES, TOTAL, SQUARES, LED_ON, OPTION_WORDS = range(5)
VISITS, USUAL_VISITS, LAST_DEAL, CELL_WORDS = range(4)
_MOST_WORTH, _MOST_COARSE = float(1 << 40), 1 << 20
_MOST_TRIED = 1 << 18  # A game has no more trials once they have made so many picks.
_VISIT, _USUAL_VISIT, _NEW, _LED_ON, _SAMPLE = range(5)  # These are the kinds of entry in a log.


class Valuation(NamedTuple):
    """A `Valuation` turns a score into a whole worth, of which more is better."""

    middle: int = 0
    scale: float = 1.0
    win: int = 0  # A win is worth this much more.
    unfinished: int = 0
    left_out: int = 0

    def worth(self, outcome: int, wins: Sequence[ScoreRun]) -> int:
        if rarely(outcome < -MAX_SCORE):
            return self.left_out if outcome == NOT_COUNTED else self.unfinished
        scaled = (float(outcome) - float(self.middle)) * self.scale
        return int(min(max(scaled, -_MOST_WORTH), _MOST_WORTH)) + is_among(outcome, wins) * self.win


class Round(NamedTuple):
    """A `Round` says how some practice games are played."""

    exploring: int  # So many games in `ONCE` explore.
    typical: int  # A game that follows the table makes about so many picks.
    longest: int  # No game has finished after more picks than this.
    most_picks: int


class Sums(NamedTuple):
    """`Sums` are what one thread has found about each option and cell, and its working memory."""

    options: Int64s
    cells: Int64s
    log: Int64s
    gains: Int64s  # This has a word for each option of a choice.


class Practised(NamedTuple):
    """`Practised` sums up some practice games.

    From `usual` on, it leaves out those that explored.
    """

    games: int  # This counts the trials too.
    work: int
    found: int  # So many words of `news` were filled.
    longest: int
    usual: int
    unfinished: int
    worth: int
    squares: int
    misses: int  # So many choices had no cell.


def practise(
    game: GameState,
    cells: CellArrays,
    valuation: Valuation,
    wins: Sequence[ScoreRun],
    plan: Round,
    sums: Sums,
    news: Int64s,
    first: int,
    stop: int,
) -> Practised:
    """Plays the practice games from `first` up to `stop`, and adds what they show to the sums.

    For as long as it has room, `news` gets the key and the size of each offer that has no cell.
    """
    trials, log = _Trials(game, valuation, wins), _Log(sums, news)
    longest = usual = unfinished = total = squares = 0
    deal, is_fresh = first, False
    while deal < stop and not rarely(is_stopped()):
        dealer, dice = PracticeDealer(cells, deal, plan.most_picks), QuickDice(8 * deal + 5)
        explorer, is_usual = _Explorer(dice, plan), True
        log.begin()
        trials.begin()
        pause = game.start(0, deal, dealer)
        while pause.kind == CHOICE:
            cell, pick, choices = dealer.cell, dealer.usual, pause.value
            taken = explorer.pick(cells, cell, pick, choices, dealer.picks)
            if cell == ABSENT:
                log.add(_NEW, 2 * choices + is_usual, dealer.key)
            else:
                log.add(_USUAL_VISIT if is_usual else _VISIT, cell, 0)
            level = dice.below(ONCE)
            is_due = cell != ABSENT and cells.top_rates[cell] + level >= ONCE
            is_due = is_due and trials.picks < _MOST_TRIED and log.has_room(2 * choices)
            if (is_due or taken != pick) and not game.needs_restart:
                game.clone()
                dealer.clone()
                if is_due:
                    _try_options(trials, dealer, cells, log, sums.gains, cell, choices, level)
                if taken != pick:
                    log.settle(trials.worth(dealer, pick, 0))
                game.resume()
                dealer.resume(0)
            is_usual &= taken == pick
            pause = game.step(taken)
            if cell != ABSENT and pause.kind == CHOICE:
                log.note_onward(cells, cells.firsts[cell] + taken)
        # Room for texts runs out sooner or later as it was left by earlier games. A game that meets
        # that is played again from an empty store, so that it shows the same on any thread.
        is_fresh = game.needs_restart and not is_fresh
        if is_fresh:
            continue
        worth = valuation.worth(pause.value, wins)
        if not game.needs_restart:
            log.settle(worth)
        log.commit(deal)
        trials.commit(game.ticks + dealer.picks + dealer.events)
        is_finished = pause.value >= -MAX_SCORE or pause.value == NOT_COUNTED
        longest = max(longest, dealer.picks * is_finished)
        usual, unfinished = usual + is_usual, unfinished + (is_usual and not is_finished)
        total, squares = total + worth * is_usual, squares + _square(worth) * is_usual
        deal += 1
    return Practised(
        trials.games, trials.work, log.found, longest, usual, unfinished, total, squares, log.misses
    )


def _square(worth: int) -> int:
    coarse = min(abs(worth) >> COARSE, _MOST_COARSE)
    return coarse * coarse


class _Trials:
    """`_Trials` plays on from the game's clone, and counts the games and the work."""

    def __init__(self, game: GameState, valuation: Valuation, wins: Sequence[ScoreRun]) -> None:
        self._game, self._valuation, self._wins = game, valuation, wins
        self.games = self.work = 0
        self.picks = self._games = self._ticks = 0  # These count the present game's trials.
        self.led_on = False

    def begin(self) -> None:
        self.picks = self._games = self._ticks = 0

    def worth(self, dealer: PracticeDealer, option: int, future: int) -> int:
        """Returns the worth of taking an option, and then following the table."""
        game = self._game
        game.resume()
        dealer.resume(future)
        picks, ticks, dealer.is_trial = dealer.picks, game.ticks, True
        outcome = game.step(option).value
        dealer.is_trial, self.led_on = False, dealer.picks > picks
        self.picks += dealer.picks - picks + 1
        self._games, self._ticks = self._games + 1, self._ticks + game.ticks - ticks
        return self._valuation.worth(outcome, self._wins)

    def commit(self, work: int) -> None:
        """Counts a practice game that took this much work, along with its trials."""
        self.games += self._games + 1
        self.work += work + self._ticks + self.picks


class _Log:
    """A `_Log` holds what one game shows, until the game is over.

    An entry is a kind with a place, and a number. A sample is *open* until the worth that it is to
    be compared with is known.
    """

    def __init__(self, sums: Sums, news: Int64s) -> None:
        self._sums, self._news = sums, news
        self._size = self._open = self.found = self.misses = 0

    def begin(self) -> None:
        self._size = self._open = 0

    def has_room(self, entries: int) -> bool:
        return self._size + 2 * entries <= LOG_WORDS

    def add(self, kind: int, place: int, number: int) -> None:
        if self.has_room(1):
            self._sums.log[self._size], self._sums.log[self._size + 1] = place << 3 | kind, number
            self._size += 2

    def note_onward(self, cells: CellArrays, option: int) -> None:
        """Notes that an option has led to another choice."""
        if rarely(not cells.leads_on[option]):
            self.add(_LED_ON, option, 0)

    def settle(self, worth: int) -> None:
        """Compares the open samples with the worth of following the table."""
        words = self._sums.log
        for at in range(self._open, self._size, 2):
            words[at + 1] -= worth * (words[at] & 7 == _SAMPLE)
        self._open = self._size

    def commit(self, deal: int) -> None:
        """Adds the entries to the sums, apart from any sample that is still open."""
        options, cells, words = self._sums.options, self._sums.cells, self._sums.log
        for at in range(0, self._size, 2):
            kind, place, number = words[at] & 7, words[at] >> 3, words[at + 1]
            if kind <= _USUAL_VISIT:
                cells[CELL_WORDS * place + VISITS] += 1
                cells[CELL_WORDS * place + USUAL_VISITS] += kind
                cells[CELL_WORDS * place + LAST_DEAL] = deal
            elif kind == _LED_ON:
                options[OPTION_WORDS * place + LED_ON] = 1
            elif kind == _NEW:
                self._note(number, place >> 1)
                self.misses += place & 1
            elif at < self._open:
                options[OPTION_WORDS * place + SAMPLES] += 1
                options[OPTION_WORDS * place + TOTAL] += number
                options[OPTION_WORDS * place + SQUARES] += _square(number)

    def _note(self, key: int, choices: int) -> None:
        if self.found < len(self._news):
            self._news[self.found], self._news[self.found + 1] = key, choices
            self.found += 2


def _try_options(
    trials: _Trials,
    dealer: PracticeDealer,
    cells: CellArrays,
    log: _Log,
    gains: Int64s,
    cell: int,
    choices: int,
    level: int,
) -> None:
    """Logs a sample for each option that is due to be tried.

    An option that is due several times meets other cards and rolls each time, as does the usual
    pick that it is compared with. Its sample is then the sum of the advantages.
    """
    first, usual = cells.firsts[cell], cells.picks[cell]
    for future in range((cells.top_rates[cell] + level) // ONCE):
        base = trials.worth(dealer, usual, future) if future else 0
        for option in range(choices):
            if (cells.rates[first + option] + level) // ONCE > future:
                gain = trials.worth(dealer, option, future) - base
                gains[option] = gains[option] + gain if future else gain
                if trials.led_on and not future:
                    log.note_onward(cells, first + option)
    for option in range(choices):
        if cells.rates[first + option] + level >= ONCE:
            log.add(_SAMPLE, first + option, gains[option])


class _Explorer:
    """An `_Explorer` leaves the table, either at one choice or for a run of any order of length.

    One step aside leads where the trials go. In a run, it keeps to one option or picks at random.
    It avoids any option that always ends the game, and it ends a run that has come round in a loop.
    """

    def __init__(self, dice: QuickDice, plan: Round) -> None:
        self._dice, self._start, self._stop, self._habit = dice, 0, 0, -1
        self._landmark = ABSENT  # This is a cell of the run, which moves on at each power of two.
        if dice.below(ONCE) < plan.exploring:
            self._start = dice.below(plan.typical + plan.typical // 2 + 1)
            self._stop = self._start + 1
            if dice.below(2):
                self._start *= dice.below(2)
                order = dice.below((2 * plan.longest).bit_length() + 1)
                self._stop = self._start + 1 + dice.below(1 << order)
                self._habit = dice.below(MOST_OPTIONS) if dice.below(2) else -1

    def pick(self, cells: CellArrays, cell: int, usual: int, choices: int, turn: int) -> int:
        if turn <= self._start or turn > self._stop:
            return usual
        if cell == self._landmark and cell != ABSENT:
            self._stop = 0
            return usual
        if (turn - self._start).bit_count() == 1:
            self._landmark = cell
        pick = self._habit % choices if self._habit >= 0 else self._dice.below(choices)
        if self._stop == self._start + 1:
            pick = (usual + 1 + self._dice.below(choices - 1)) % choices
        for step in range(choices if cell != ABSENT else 0):
            option = (pick + step) % choices
            if cells.leads_on[cells.firsts[cell] + option]:
                return option
        return pick
