"""Plays the trial games of one decision. This is kernel code.

Each deal that fits the player's history is played up to the decision, and cloned there. Every
option is then tried on that same deal, so that their worths can be compared pair by pair.
"""

from collections.abc import Sequence
from typing import NamedTuple

from longodds.compiler.kernels.games import ABANDONED, CHOICE, NOT_COUNTED, UNFINISHED, GameState
from longodds.compiler.kernels.language import Int64s, is_stopped, rarely
from longodds.engines.lookahead.hidden_numbers import FITS, HiddenChain, HiddenNumbers
from longodds.engines.lookahead.tree import Tree
from longodds.engines.lookahead.trial_dealer import Known, Style, TrialDealer
from longodds.engines.score_runs import ScoreRun, is_among
from longodds.model.outcomes import MAX_SCORE
from longodds.model.streams import PILOT, Stream

BUCKETS = 1 << 14  # The table of worths has this many ranges of scores.
MOST_PAIRED = 32  # With more options than this, no products are kept.


class Worths(NamedTuple):
    """`Worths` says what each score is worth.

    The first bucket is for a game that did not finish. Where all the games that are lost have the
    one score `loss`, each is worth `per_progress` more for each step of its progress.
    """

    table: Int64s
    lowest: int = 0
    shift: int = 0
    win_bonus: int = 0
    loss: int = 0
    per_progress: int = 0
    most_for_progress: int = 0

    def of(self, score: int, is_win: bool, progress: int) -> int:
        if score == UNFINISHED:
            return self.table[0]
        bucket = min(max((score >> self.shift) - self.lowest, 1), BUCKETS - 1)
        extra = min(progress * self.per_progress, self.most_for_progress) * (score == self.loss)
        return self.table[bucket] + is_win * self.win_bonus + extra


class Totals(NamedTuple):
    """`Totals` holds what the trials of one decision have found so far."""

    worths: Int64s  # This has the sum of each option's worths.
    wins: Int64s  # This counts each option's wins.
    # This has the sum of the products of each two options' worths, at the place that is the one
    # times `MOST_PAIRED` plus the other. It is empty if there are more options than that.
    products: Int64s
    tree: Int64s  # This is the memory in which the `Tree` keeps its counts.
    latest: Int64s  # This has each option's worth on the latest deal, and whether it won.


class Deals(NamedTuple):
    """`Deals` is a range of numbered deals, which are tried until `wanted` of them have fitted.

    While the hidden numbers are still in search of a fit, up to `spare` more deals may be tried.
    """

    seed: int
    first: int
    stop: int
    wanted: int
    spare: int


class Tried(NamedTuple):
    """`Tried` says how many deals fitted, and which deal comes next."""

    fitted: int
    next_deal: int


def play_trials(
    game: GameState,
    known: Known,
    chain: HiddenChain,
    style: Style,
    guide: Int64s,
    worths: Worths,
    totals: Totals,
    deals: Deals,
    options: Int64s,
    scores: Int64s,
    wins: Sequence[ScoreRun],
    size: int,
    owed_size: int,
) -> Tried:
    """Tries the options on each deal that fits, and adds what they were worth to the totals.

    With no history, each deal is simply played in the style. If `scores` has room, it gets the
    score and the progress of the last option on each deal that fits. `size` and `owed_size` are for
    `TrialDealer`.
    """
    tree, hidden, fitted = Tree(totals.tree), HiddenNumbers(chain), 0
    deal, stop = deals.first, deals.stop
    while deal < stop and fitted < deals.wanted and not rarely(is_stopped()):
        place, fits, dice = 0, True, Stream(deals.seed, deal, PILOT)
        hidden.propose(dice)
        # This loop only repeats if the game runs short of room before every option has been tried.
        while fits and place < len(options):
            hidden.rewind()
            dealer = TrialDealer(
                known, style, guide, tree, hidden, deals.seed, deal, size, owed_size
            )
            pause = game.start(deals.seed, deal, dealer)
            fits = pause.kind == CHOICE or not known.turns
            if place == 0 and len(chain.strains) > 0:
                fits = hidden.judge(FITS if fits else dealer.closeness, dice)
            if fits and pause.kind == CHOICE:
                game.clone()
                dealer.clone()
            while fits and place < len(options):
                if known.turns:
                    game.resume()
                    dealer.resume()
                    tree.restart(options[place])
                    pause = game.step(options[place])
                fits = pause.value not in (ABANDONED, NOT_COUNTED)
                if fits:
                    score = UNFINISHED if pause.value < -MAX_SCORE else pause.value
                    is_win = is_among(score, wins)
                    worth = worths.of(score, is_win, dealer.progress)
                    totals.latest[2 * place], totals.latest[2 * place + 1] = worth, is_win
                    tree.learn(worth)
                    if 2 * fitted < len(scores):
                        scores[2 * fitted], scores[2 * fitted + 1] = score, dealer.progress
                place += 1
                if rarely(game.needs_restart):
                    break
        if fits:
            _add_latest(totals, options)
            fitted += 1
        deal, stop = deal + 1, min(stop + hidden.is_searching, deals.stop + deals.spare)
    return Tried(fitted, deal)


def _add_latest(totals: Totals, options: Int64s) -> None:
    for place, option in enumerate(options):
        worth = totals.latest[2 * place]
        totals.worths[option] += worth
        totals.wins[option] += totals.latest[2 * place + 1]
        for other in range(len(options) if totals.products else 0):
            totals.products[option * MOST_PAIRED + options[other]] += (
                worth * totals.latest[2 * other]
            )
