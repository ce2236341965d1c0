"""The shortcuts that only large counts take change no answer when small counts take them.

RANDOM_RULES=3000 makes the run a long one.
"""

import inspect
import math
import os
import re
from fractions import Fraction
from random import Random

import pytest
from helpers import assert_agrees, define, go_native, job_of, question_of, setup_of
from marks import slow
from random_hands import random_matching, random_summing
from random_tables import random_table

import longodds
from longodds.compiler.masked.plan import ALL, Plan, Reduction
from longodds.engines.exact import attempts
from longodds.engines.exact.budget import Budget, Meter
from longodds.engines.exact.engine import by_replay, count
from longodds.engines.exact.markov import native_building
from longodds.reference.referee import Referee
from longodds.runtime.work import PythonRunner

BATCH = 20
SMALL, LARGE = Plan(ALL & ~Reduction.NATIVE_RULE), Plan(ALL & ~Reduction.NATIVE_RULE, is_large=True)
BATCHES = range(int(os.environ.get("RANDOM_RULES", 20)) // BATCH)


def numbered(batch, kind):
    return (Random(f"{kind} {number}") for number in range(batch * BATCH, (batch + 1) * BATCH))


def assert_followed(result):
    """On real cards, the strategy gets the mean that was counted."""
    if result.strategy:
        job = job_of(result.setup, "best", strategy=result.strategy)
        tally = PythonRunner(Referee(result.setup), job.seat).play(3, 0, 300)
        assert_agrees(job.result(3, tally, "games").mean, result.mean)


def assert_equals_replay(setup, player, source, plan=SMALL):
    counted = count(question_of(setup, player), Budget(), plan=plan)
    replayed = by_replay(question_of(setup, player), Meter(Budget()))
    assert not counted.remarks, source
    assert counted.mean == replayed.mean, source
    assert player == "best" or counted.distribution == replayed.distribution, source
    assert_followed(counted)
    return counted


@pytest.mark.slow
@pytest.mark.parametrize("batch", BATCHES)
def test_one_list_stands_in_only_for_those_that_the_rule_cannot_tell_from_it(batch):
    fewer = 0
    for random in numbered(batch, "summing"):
        source, player = random_summing(random), random.choice(["best", "best", "random"])
        deck = random.choice([{"ranks": 3, "suits": 2}, {"ranks": 5, "suits": 1}])
        setup = setup_of(define(source), **deck)
        plain = count(question_of(setup, player), Budget())
        fewer += assert_equals_replay(setup, player, source, LARGE).states < plain.states
    assert fewer >= 3


@pytest.mark.parametrize("batch", BATCHES)
def test_cards_that_are_only_compared_are_relabelled_in_every_deck(batch):
    whole = 0
    for random in numbered(batch, "matching"):
        source = random_matching(random)
        deck = random.choice(
            [{"ranks": 2, "suits": 2}] * 3
            + [
                {"ranks": 2, "suits": 2, "packs": 2},
                {"ranks": 3, "suits": 1},
                {"deck": "2 A, 1 B, 1 C"},
            ]
        )
        setup = setup_of(define(source), **deck)
        if "packs" in deck and "another" in source:  # too many games to replay
            continue
        counted = assert_equals_replay(setup, random.choice(["best", "random"]), source)
        whole += "whole cards" in counted.symmetry
    assert whole >= 1


def situations(result):
    """Which list stands in for the rest depends on the order in which they are met."""
    rows = result.strategy.table()
    return sorted(row._replace(variables=re.sub(r"like \[.*?]", "", row.variables)) for row in rows)


def native_and_plain(setup, player, monkeypatch, minimize=False, plan=LARGE):
    monkeypatch.setattr(attempts, "SMALL_WORK", math.inf)
    go_native(monkeypatch, math.inf)
    plain = count(question_of(setup, player, minimize=minimize), Budget(), plan=plan)
    go_native(monkeypatch)
    native = count(question_of(setup, player, minimize=minimize), Budget(), plan=plan)
    assert native.distribution == plain.distribution
    # The members of beliefs count as states too, and how many there are depends on the table.
    assert native.states == plain.states or "face_down=True" in inspect.getsource(setup.game.rule)
    if plain.strategy:
        assert situations(native) == situations(plain)
    return native


@pytest.mark.slow
@pytest.mark.parametrize("batch", BATCHES)
def test_the_native_graph_equals_the_plain_one_on_random_rules(batch, monkeypatch):
    handed = 0
    for random in numbered(batch, "native graph"):
        drawn = random_table(random, False)
        source, deck = drawn.source, drawn.deck
        if random.random() < 0.5:
            source, deck = random_summing(random), {"ranks": 3, "suits": 2}
        plan = random.choice([LARGE, SMALL])
        player, minimize = random.choice(["best", "best", "random"]), random.random() < 0.3
        setup = setup_of(define(source), **deck)
        handed += bool(native_and_plain(setup, player, monkeypatch, minimize, plan).strategy)
    assert handed >= 3


PEEKING = """
def rule(deck, player):
    hole, hand = deck.draw(face_down=True), []
    if hole.rank == 1: return -1.5
    while len(hand) < 3 and player.choose(2): hand.append(deck.draw())
    mine, theirs = sum(c.rank for c in hand), hole.rank
    while theirs < 6: theirs += deck.draw().rank
    return -1 if mine > 7 else theirs > 7 or mine > theirs
"""


EVERY_CARD_MATTERS = """
def rule(deck, player):
    card = deck.draw()
    if player.choose(2): card = deck.draw()
    return (card.rank * 4 + card.suit) % 5 > 2
"""


def test_the_native_graph_takes_decks_of_several_words(monkeypatch):
    result = native_and_plain(setup_of(define(EVERY_CARD_MATTERS), packs=2), "best", monkeypatch)
    assert result.symmetry == "every rank is told apart; every suit is told apart"


@pytest.mark.parametrize("plan", [LARGE, SMALL])
@pytest.mark.parametrize(
    "game, deck, player",
    [
        slow("card-guessing", {"ranks": 4, "suits": 3}, "best"),
        ("card-guessing", {"ranks": 4, "suits": 3}, "random"),
        slow("red-black", {"ranks": 18}, "best"),  # whose values take several limbs
        (define(PEEKING), {"ranks": 4, "suits": 2}, "best"),
    ],
)
def test_the_native_graph_equals_the_plain_one(game, deck, player, plan, monkeypatch):
    monkeypatch.setattr(native_building, "PIECE_WORK", 2000)
    monkeypatch.setattr(native_building, "_RECORD_WORDS", 64)
    assert_followed(native_and_plain(setup_of(game, **deck), player, monkeypatch, plan=plan))


def test_a_stand_in_keeps_which_of_the_cards_seen_a_fold_picks():
    rule = define("""
def rule(deck, player):
    hole, a, b, hand = deck.draw(face_down=True), deck.draw(), deck.draw(), []
    hand.append(a if hole.red else b)
    deck.roll(2)
    for c in hand: top = c
    return player.choose(2, view=top) == hole.red
""")
    question = question_of(setup_of(rule, ranks=3, suits=2), "best")
    assert count(question, Budget(), plan=LARGE).probability == 1


def test_a_game_that_loops_is_built_natively_too(monkeypatch):
    rule = define("""
def rule(deck, player):
    card = deck.draw()
    while player.choose(2) and deck.roll(3) > 1:
        if deck.roll(2) == 1: return card.rank + deck.draw().rank
    return card.rank - 1
""")
    result = native_and_plain(setup_of(rule, ranks=3), "best", monkeypatch)
    assert result.mean == Fraction(5, 2)


def test_totals_that_lie_far_apart_are_kept(monkeypatch):
    rule = define("""
def rule(deck, player):
    total = 0
    for _ in range(3): total += 10**15 * (player.choose(2) == deck.draw().red)
    return total
""")
    assert native_and_plain(setup_of(rule, ranks=1), "best", monkeypatch).mean == Fraction(
        11 * 10**15, 6
    )


@pytest.mark.parametrize("batch", BATCHES)
def test_packed_decks_are_swept_as_plain_ones_are(batch, monkeypatch):
    relabelled = 0
    for random in numbered(batch, "packed"):
        source = random_matching(random).replace("deck.another()", "deck")
        source = source.replace("player.choose(2)", "deck.draw().red")
        setup = setup_of(define(source), ranks=4, suits=random.choice([1, 2]), packs=2)
        go_native(monkeypatch, math.inf)
        plain = count(
            question_of(setup, "first"), Budget(), plan=Plan(SMALL.reductions & ~Reduction.SWEEP)
        )
        for native_from in (math.inf, 0):
            go_native(monkeypatch, native_from)
            packed = count(question_of(setup, "first"), Budget())
            assert (packed.distribution, packed.states) == (plain.distribution, plain.states), (
                source
            )
        relabelled += "interchangeable" in plain.symmetry
    assert relabelled >= 3


@pytest.mark.slow
def test_no_refusal_claims_memory_that_is_not_needed():
    mean = longodds.exact("red-black", packs=8, max_memory=2000).mean
    assert float(mean) == 7.503341560781627
