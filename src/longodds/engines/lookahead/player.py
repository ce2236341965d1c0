"""Picks each option by trial games. A pick depends on the player's history and nothing else."""

import math

from longodds.compiler.native.offer_table import offer_key
from longodds.engines.learning.table import LearnedTable, Learnt
from longodds.engines.lookahead.pilot import StylePilot
from longodds.engines.lookahead.trial_kernel import MOST_PAIRED, Totals
from longodds.engines.lookahead.trials import Knowledge, Trials
from longodds.engines.question import Question
from longodds.model.deck import Deck, table_of
from longodds.model.history import PastChoice, mix
from longodds.model.players import FalliblePlayer, Player
from longodds.reference.referee import Referee

_PILOT_GAMES, _PILOT_REAL_GAMES = 2000, 40
_ROUNDS = 4
_TRIES = 30  # This many deals are tried for each that must fit.
_SPARE_TRIES = 8  # A choice may take this many times the effort to find hidden numbers that fit.
_MOST_TURNS = 1000  # After this many it plays in its style, as each deal is played from the start.
_MOST_EACH_TURN = 10**7  # The products of this many trials still fit in a word.
_SURE = 2.0  # An option drops out at this many standard errors behind the leader.
_PLACES_A_TRIAL = 8  # The table of the tree has this many places for each trial.
_BY_TRIALS = "It did best in trial games from here."
_BY_NOTHING = "No trial game fitted what you have seen, so this is a guess."


class Lookahead:
    """`Lookahead` seats a player who plays about `effort` trial games in each real one."""

    def __init__(self, question: Question, compiles: bool, guide: LearnedTable | None) -> None:
        whole, effort = question.from_beginning(), question.effort
        self.trials, self.spare_tries = Trials(whole, compiles, guide), _SPARE_TRIES * effort
        pilot = StylePilot(self.trials, min(_PILOT_GAMES, effort + 20))
        self.style = pilot.style
        turns = self._turns_a_game(Referee(whole.setup, whole.step_limit))
        self._each_turn = min(math.ceil(effort / turns), _MOST_EACH_TURN)
        tree_size = min(_PLACES_A_TRIAL << self._each_turn.bit_length(), 1 << 22)
        self._manner = self.trials.manner(self.style, pilot.worths(self._each_turn / 2), tree_size)

    def seat(self, deck: Deck, seed: int, deal: int) -> Player:
        return _Player(self, deck)

    def _turns_a_game(self, referee: Referee) -> float:
        """Returns how many real choices a game has on average, when played in the style."""
        turns = 0
        with referee.seated():
            for deal in range(_PILOT_REAL_GAMES):
                deck = Deck(referee.setup.pack, 0, deal)
                player = _Player(self, deck, thinks=False)
                outcome = referee.play(deck, player, f"deal {deal} of seed 0")
                if outcome is not None:
                    self.trials.scoring.score(outcome)  # This refuses a name of no known worth.
                turns += min(sum(turn.choices > 1 for turn in player.history.turns), _MOST_TURNS)
        return max(turns / _PILOT_REAL_GAMES, 1)

    def learnt(self, turn: PastChoice) -> Learnt | None:
        """Returns what the table that guides the trials has for a choice, if it has anything."""
        guide = self.trials.guide if self.style.is_guided else None
        return guide.cells.get(offer_key(turn.digest, turn.choices)) if guide else None

    def best(self, known: Knowledge, seed: int, spare_tries: int) -> list[int]:
        """Returns the options that did best, or none if no deal could be made to fit the history.

        After each round, any that is surely worse drops out. A clear pick of the guide stands
        unless it drops out, since the guide has seen far more games than these.
        """
        options = list(range(known.history.turns[-1].choices))
        decision = self.trials.decision(known, len(options), seed, self._manner)
        totals = decision.totals
        for _ in range(_ROUNDS):
            wanted = math.ceil(self._each_turn / _ROUNDS / len(options))
            decision.play(options, wanted, wanted * _TRIES + len(known.history.cards), spare_tries)
            spare_tries = 0
            options = _may_win_most(options, totals)
            options.sort(key=lambda option: -totals.worths[option])
            options = _may_be_best(options, totals)
            if len(options) == 1:
                break
        if not decision.fitted:
            return []
        learnt = self.learnt(known.history.turns[-1])
        if learnt and not learnt.is_close and learnt.pick in options:
            return [learnt.pick]
        if max(totals.wins[one] for one in options) > 1:  # Two wins are no fluke.
            options = [one for one in options if totals.wins[one]]
        return sorted(one for one in options if totals.worths[one] == totals.worths[options[0]])


def _may_win_most(options: list[int], totals: Totals) -> list[int]:
    """Returns the options that are not surely behind another in wins, whatever their misses."""
    wins, most = totals.wins, max(totals.wins[one] for one in options)
    return [one for one in options if (most - wins[one]) ** 2 <= _SURE**2 * (most + wins[one])]


def _may_be_best(options: list[int], totals: Totals) -> list[int]:
    """Returns the options that are not surely behind the first, or of very many, the best third."""
    if not totals.products:
        return options[: len(options) // 3 + 1]
    worths, products, best = totals.worths, totals.products, options[0]

    def squares(one: int) -> int:
        ours, theirs = products[one * MOST_PAIRED + one], products[best * MOST_PAIRED + best]
        return ours + theirs - 2 * products[one * MOST_PAIRED + best]

    def may_catch_up(one: int) -> bool:
        never_wins = not totals.wins[best] and totals.wins[one]
        return bool(never_wins) or (worths[best] - worths[one]) ** 2 <= _SURE**2 * squares(one)

    return [best, *filter(may_catch_up, options[1:])]


class _Player(FalliblePlayer):
    def __init__(self, lookahead: Lookahead, deck: Deck, thinks: bool = True) -> None:
        self._lookahead, self._thinks = lookahead, thinks
        self._known, self._seed, self._mixed = lookahead.trials.new_knowledge(), 0, 0
        self._spare_tries = lookahead.spare_tries
        self.history = table_of(deck).history = self._known.history

    def _pick(self, choices: int) -> int:
        history = self.history
        if choices == 1:
            self._reason = "There is no other."
            return 0
        seen = history.cards[self._mixed :]
        self._seed = mix(self._seed, len(history.turns), *seen, *history.rolls[-1:])
        self._mixed = len(history.cards)
        usual = range(*self._lookahead.style.among(choices))
        if learnt := self._lookahead.learnt(history.turns[-1]):
            usual = range(learnt.pick, learnt.pick + 1)
        best = []
        if self._thinks and len(history.turns) <= _MOST_TURNS:
            best = self._lookahead.best(self._known, self._seed >> 1, self._spare_tries)
            # A search that keeps failing is given less and less.
            self._spare_tries = self._lookahead.spare_tries if best else self._spare_tries // 2
        self.count_pick(falls_back=not best)
        self._reason = _BY_TRIALS if best else _BY_NOTHING
        if not best:
            return usual[self._seed % len(usual)]
        # Ties go at random, so that it does not circle for ever in a game that lets it.
        best = [option for option in best if option in usual] or best
        return best[self._seed % len(best)]
