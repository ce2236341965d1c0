"""Runs the kernel of trial games on a rule, and lays out a player's history for it."""

from array import array
from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program, Switches
from longodds.compiler.kernels.calls import BoundKernel
from longodds.compiler.kernels.card_codes import CardCode, CardNumbers
from longodds.compiler.kernels.plain_game import PlainGame
from longodds.compiler.native.digest import reads_offers
from longodds.compiler.native.steppable import GameKernel, SteppableGame
from longodds.compiler.pipeline import analyse
from longodds.engines.scoring import Scoring
from longodds.engines.lookahead.trial_dealer import MOST_FACE_DOWN, TURN_WORDS, Known, Style
from longodds.engines.lookahead.trial_kernel import MOST_PAIRED, Deals, Totals, Worths, play_trials
from longodds.engines.question import Question
from longodds.model.chance import SHUFFLE
from longodds.model.history import History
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

    def __init__(self, question: Question, compiles: bool) -> None:
        setup, program = question.setup, _program(question)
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
        kernel = self._kernel.bind(style=style, worths=worths, wins=self.scoring.winning_runs)
        return Manner(kernel, tree_size)

    def new_knowledge(self) -> "Knowledge":
        """Returns what a player knows before a game starts."""
        return Knowledge(History(self.face, self.reads_offers), self.pack)

    def decision(
        self, knowledge: "Knowledge", choices: int, seed: int, manner: Manner
    ) -> "Decision":
        """Returns the trials of the last choice in the history, none of which is played yet."""
        return Decision(self, knowledge, choices, seed, manner)


def _program(question: Question) -> Program | None:
    program = analyse(question.setup).outcome
    if isinstance(program, Program) and SHUFFLE in program.sources:
        # The offers may tell of the shuffled order.
        program = analyse(question.setup, switches=Switches(shows_offers=True)).outcome
    return program if isinstance(program, Program) else None


class Knowledge:
    """`Knowledge` is a player's history, with the matches that trials have made for its cards."""

    def __init__(self, history: History, pack: Counter[int]) -> None:
        """`pack` counts each face of the game's own deck."""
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
            self._turns.extend((*history.turns[number], history.picks[number]))
        turns = self._turns + array("Q", [*history.turns[-1], 0] if history.turns else [])
        # These are new arrays, since an earlier `Known` holds the addresses of the old ones.
        self._cards = self._cards + new_cards
        self._drawn_as = self._drawn_as + zeros(len(new_cards))
        rolls, pool = array("q", history.rolls), self._pool[:]
        return Known(self._cards, rolls, turns, self._seen_as, self._drawn_as, pool, owed)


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
        self._kernel = manner.kernel.bind(known=known, totals=self.totals)

    def play(self, options: Sequence[int], wanted: int, tries: int, kept: int = 0) -> list[int]:
        """Tries each option on the next `wanted` deals that fit, out of so many tries.

        Returns the scores of the last option on the first `kept` of those deals.
        """
        deals, scores = (
            Deals(self._seed, self._next_deal, self._next_deal + tries, wanted),
            zeros(kept),
        )
        fitted, self._next_deal = self._kernel(
            deals=deals, options=array("q", options), scores=scores
        )
        current_flag().check()
        return scores[:fitted].tolist()
