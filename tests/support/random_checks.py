"""Compares the compiled game and the counter with CPython, on batches of random rules."""

from collections import Counter
from fractions import Fraction
from itertools import permutations
from random import Random

import pytest
from helpers import define, every_order, job_of, question_of, raw_outcomes, setup_of
from random_rules import random_rule

from longodds import Deck, RuleError
from longodds.compiler.kernels.games import DEFERRED
from longodds.engines.exact.budget import Budget, Meter, OverBudget
from longodds.engines.exact.engine import by_replay, count
from longodds.model.players import SEATS, PlayerKind
from longodds.reference.referee import Referee

DECKS = [{"ranks": 3, "suits": 2}, {"ranks": 2, "suits": 3}, {"ranks": 5, "suits": 1}]
DECKS += [{"ranks": 3, "suits": 1, "packs": 2}, {"ranks": 1, "suits": 4}, {"deck": "2 A, 2 B, 1 C"}]
BATCH = 20


def each_rule(batch, kind, check, faults=False):
    """Calls `check` on each rule of the batch, and returns how often it gave each answer."""
    answers = Counter()
    for number in range(batch * BATCH, (batch + 1) * BATCH):
        random = Random(f"{kind} {number}")
        source = random_rule(random, faults)
        try:
            answers[check(source, random)] += 1
        except Exception as error:
            error.add_note(f"{kind} {number}:{source.partition('        return m')[2]}")
            raise
    return answers


def score_or_fault(referee, deal):
    try:
        return referee.play_deal(7, deal, SEATS[PlayerKind.RANDOM])
    except RuleError:
        return DEFERRED


def play(source, random):
    """Asserts that compiled games end as in CPython, and says whether any of them is faulty."""
    setup = setup_of(define(source), ranks=5, suits=3)
    runner, referee = job_of(setup, "random", backend="compiled").runner(), Referee(setup)
    expected = [score_or_fault(referee, deal) for deal in range(40)]
    # Raw outcomes, so that a game quietly handed back to CPython cannot hide a fault.
    assert raw_outcomes(runner, 7, 0, 40) == expected
    return "faulty" if DEFERRED in expected else "sound"


def count_both_ways(source, random):
    """Asserts that counting equals brute force on a small deck, and says how the count ended."""
    setup = setup_of(define(source), **random.choice(DECKS))
    chooses, shuffles = "player.choose" in source, "deck.shuffle" in source
    players = ["first", "random"] + ["best"] * 3
    player = random.choice(players) if chooses else "first"
    minimize = random.random() < 0.5
    try:
        if player == "first" and not shuffles:
            expected = every_order(setup)
        else:
            replayed = by_replay(
                question_of(setup, player, minimize=minimize), Meter(Budget(states=8000))
            )
            expected = replayed.distribution
    except OverBudget:
        return "too large for brute force"
    except RuleError:
        with pytest.raises(RuleError):
            count(question_of(setup, player, minimize=minimize), Budget())
        return "faulty"
    counted = count(question_of(setup, player, minimize=minimize), Budget())
    assert not counted.remarks, counted.remarks  # which would mean that it was replayed
    if counted.strategy:
        assert counted.mean == replayed.mean
        expected = counted.distribution if shuffles else every_order_under(counted.strategy, setup)
    assert counted.distribution == expected
    return "counted"


def every_order_under(strategy, setup):
    referee, orders = Referee(setup), set(permutations(setup.pack.cards))
    decks = [Deck(setup.pack, order=order) for order in orders]
    with referee.seated():
        scores = Counter(referee.play(deck, strategy.seat(deck, 0, 0), "") for deck in decks)
    return {score: Fraction(games, len(orders)) for score, games in scores.items()}
