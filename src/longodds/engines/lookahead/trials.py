"""Runs the kernel of trial games on a rule, and lays out a player's history for it."""

from array import array
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program
from longodds.compiler.kernels.calls import BoundKernel
from longodds.compiler.kernels.card_codes import CardCode, CardNumbers
from longodds.compiler.kernels.plain_game import PlainGame
from longodds.compiler.native.digest import reads_offers
from longodds.compiler.native.offer_table import OfferTable
from longodds.compiler.native.steppable import GameKernel, SteppableGame
from longodds.compiler.pipeline import analyse
from longodds.engines.learning.table import SHOWS_OFFERS, LearnedTable
from longodds.engines.lookahead.hidden_numbers import (
    CLOSENESS,
    MOST_NUMBERS,
    STATE_WORDS,
    UNMEASURED,
    HiddenChain,
    NumberTape,
)
from longodds.engines.lookahead.trial_dealer import MOST_FACE_DOWN, TURN_WORDS, Known, Style
from longodds.engines.lookahead.trial_kernel import MOST_PAIRED, Deals, Totals, Worths, play_trials
from longodds.engines.question import Question
from longodds.engines.scoring import Scoring
from longodds.model.chance import ROLL_DOWN, SHUFFLE
from longodds.model.history import History, PastChoice
from longodds.reference.referee import Referee
from longodds.stopping import current_flag

_ZERO = array("q", [0])


class Manner(NamedTuple):
    """A `Manner` says how trials are played and valued. `tree_size` is a power of two, or 0."""

    kernel: BoundKernel[Any]  # It has the arguments that all decisions share.
    tree_size: int


def zeros(count: int) -> "array[int]":
    """Returns an array of so many 64-bit zeros."""
    return _ZERO * count


class Trials:
    """`Trials` holds the kernel for one rule. Unless it `compiles`, the kernel runs in CPython."""

    def __init__(self, question: Question, compiles: bool, guide: LearnedTable | None) -> None:
        setup, program = question.setup, _program(question, guide is not None)
        self.guide = guide
        self._hides_numbers = not program or bool({SHUFFLE, ROLL_DOWN} & set(program.sources))
        scoring = self.scoring = Scoring(
            question.aim, bool(program and not program.uses(ops.Finish))
        )
        self.reads_offers = reads_offers(program) if program else True
        coding = CardCode.of(program.faces, False) if program else None
        numbers = CardNumbers(setup.pack, coding, self.reads_offers)
        self.face, self.pack = numbers.face, Counter(map(numbers.face, setup.pack.cards))
        self.owed_size = 2 * (max(self.pack, default=0) + 1) * (not program or program.puts_back)
        native = None
        if program and compiles:
            native = partial(
                SteppableGame, program=program, setup=setup, judge=scoring.score, follows_turns=True
            )
        self._kernel = GameKernel(
            play_trials,
            native,
            lambda: PlainGame(Referee(setup), numbers, scoring.score, defers_errors=True),
            question.step_limit,
            size=setup.pack.size,
            owed_size=self.owed_size,
        )

    def manner(self, style: Style, worths: Worths, tree_size: int) -> Manner:
        """Returns the manner of trials that are played in this style, and valued by `worths`."""
        guide = (self.guide.picks if self.guide else OfferTable()).table
        wins = self.scoring.winning_runs
        return Manner(
            self._kernel.bind(style=style, guide=guide, worths=worths, wins=wins), tree_size
        )

    def new_knowledge(self) -> "Knowledge":
        """Returns what a player knows before a game starts."""
        return Knowledge(History(self.face, self.reads_offers), self.pack, self._hides_numbers)

    def decision(
        self, knowledge: "Knowledge", choices: int, seed: int, manner: Manner
    ) -> "Decision":
        """Returns the trials of the last choice in the history, none of which is played yet."""
        return Decision(self, knowledge, choices, seed, manner)


def _program(question: Question, is_guided: bool) -> Program | None:
    program = analyse(question.setup).outcome
    if isinstance(program, Program) and (is_guided or SHUFFLE in program.sources):
        # A guide goes by the offers, and they may tell of a shuffled order.
        program = analyse(question.setup, switches=SHOWS_OFFERS).outcome
    return program if isinstance(program, Program) else None


class Knowledge:
    """`Knowledge` is a player's history, with the matches that trials have made for its cards."""

    def __init__(self, history: History, pack: Counter[int], hides_numbers: bool) -> None:
        """`pack` counts each face of the game's own deck."""
        room = array("i", [0]) * (MOST_NUMBERS * hides_numbers)
        tapes = (NumberTape(room[:], room[:]) for _ in range(2))
        self.chain = HiddenChain(
            zeros(STATE_WORDS), next(tapes), next(tapes), room[:], room[:], room * 2
        )
        self.history, self._pack = history, pack
        self._spare, self._pool = dict(pack), array("i", pack.elements())  # These are unseen.
        self._seen_as, self._drawn_as = array("q", [-1]) * MOST_FACE_DOWN, zeros(0)
        self._cards = zeros(0)
        self._turns = array("Q")  # This has the words of each choice that has been made.

    def laid_out(self, owed_size: int) -> Known:
        """Returns all this as the kernel takes it."""
        history, pack, spare = self.history, self._pack, self._spare
        new_cards = array("q", history.cards[len(self._cards) :])
        for face in (card >> 1 for card in new_cards if not card & 1):
            spare[face] -= 1
            if spare[face] >= 0:
                self._pool.remove(face)
        owed = array("i", bytes(4 * owed_size))
        for face, count in spare.items() if owed_size else ():
            owed[2 * face], owed[2 * face + 1] = pack[face] - max(count, 0), max(-count, 0)
        for number in range(len(self._turns) // TURN_WORDS, len(history.picks)):
            self._turns += _words(history.turns[number], history.picks[number])
        turns = self._turns + (_words(history.turns[-1], 0) if history.turns else array("Q"))
        # These are new arrays, since an earlier `Known` holds the addresses of the old ones.
        self._cards = self._cards + new_cards
        self._drawn_as = self._drawn_as + zeros(len(new_cards))
        rolls, pool = array("q", history.rolls), self._pool[:]
        return Known(self._cards, rolls, turns, self._seen_as, self._drawn_as, pool, owed)


def _words(turn: PastChoice, pick: int) -> "array[int]":
    return array("Q", [pick, turn.cards, turn.rolls, turn.choices, turn.digest, *turn.features])


class Decision:
    """A `Decision` plays the trials of one choice, and keeps their `totals`."""

    def __init__(
        self, trials: Trials, knowledge: Knowledge, choices: int, seed: int, manner: Manner
    ) -> None:
        products = zeros(choices * MOST_PAIRED if choices <= MOST_PAIRED else 0)
        tree, latest = zeros(2 * manner.tree_size), zeros(2 * choices)
        self.totals = Totals(zeros(choices), zeros(choices), products, tree, latest)
        self._seed, self._next_deal = seed, 0
        known = knowledge.laid_out(trials.owed_size)
        knowledge.chain.state[CLOSENESS] = UNMEASURED  # There is now more to fit.
        self._kernel = manner.kernel.bind(known=known, chain=knowledge.chain, totals=self.totals)
        self.fitted = 0

    def play(
        self, options: Sequence[int], wanted: int, tries: int, spare: int = 0, kept: int = 0
    ) -> list[tuple[int, int]]:
        """Tries each option on the next `wanted` deals that fit, out of so many tries.

        A search for hidden numbers that fit may take `spare` tries more. Returns the score and the
        progress of the last option on the first `kept` of those deals.
        """
        deals = Deals(self._seed, self._next_deal, self._next_deal + tries, wanted, spare)
        scores = zeros(2 * kept)
        fitted, self._next_deal = self._kernel(
            deals=deals, options=array("q", options), scores=scores
        )
        current_flag().check()
        self.fitted += fitted
        return [*zip(scores[: 2 * fitted : 2], scores[1 : 2 * fitted : 2], strict=True)]
