"""Dealt hands are counted rightly and in few states. RANDOM_RULES=3000 makes the run long."""

import itertools
import math
import os
from collections import Counter
from fractions import Fraction
from random import Random

import pytest
from helpers import (
    assert_counted_equals_cpython,
    by_compiled_rule,
    define,
    every_order,
    go_native,
    question_of,
    setup_of,
)
from marks import slow
from random_hands import random_hand

import longodds
from longodds.compiler.masked.plan import ALL, Plan, Reduction
from longodds.engines.exact import budget
from longodds.engines.exact.budget import Budget, Meter
from longodds.engines.exact.engine import by_replay, count
from longodds.engines.exact.sweeping import native_sweep

DECKS = [{"ranks": 3, "suits": 2}, {"ranks": 2, "suits": 3}, {"ranks": 5, "suits": 1}]
DECKS += [{"ranks": 3, "suits": 1, "packs": 2}, {"ranks": 1, "suits": 5}]
BATCH = 40
BATCHES = range(int(os.environ.get("RANDOM_RULES", 120)) // BATCH)


@pytest.mark.slow
@pytest.mark.parametrize("batch", BATCHES)
def test_random_hands_equal_brute_force(batch):
    for number in range(batch * BATCH, (batch + 1) * BATCH):
        random = Random(f"hand {number}")
        source, deck = random_hand(random), random.choice(DECKS)
        setup = setup_of(define(source), **deck)
        chooses = "player.choose" in source
        player = random.choice(["best", "best", "random"]) if chooses else "first"
        counted, where = (
            count(question_of(setup, player), Budget()),
            f"{number}, on {deck}:{source}",
        )
        assert not counted.remarks, where
        if chooses:
            assert counted.mean == by_replay(question_of(setup, player), Meter(Budget())).mean, (
                where
            )
        else:
            assert counted.distribution == every_order(setup), where


def states(*lines, most=20_000):
    source = "from collections import Counter\ndef rule(deck):\n    " + "\n    ".join(lines)
    return longodds.exact(define(source), max_states=most).states


@pytest.mark.parametrize("dealing", ["deck.deal(30)", "list(deck)[:30]"])
def test_a_hand_that_is_walked_once_costs_no_more_than_drawing_as_you_go(dealing):
    walk = "for place, card in enumerate({}): total += place * (card.rank == 1)"
    as_you_go = states("total = 0", walk.format("deck.draw() for _ in range(30)"), "return total")
    assert states(f"hand, total = {dealing}, 0", walk.format("hand"), "return total") <= as_you_go


@pytest.mark.parametrize(
    "uses",
    [
        "sum(c.rank == 1 for c in hand) + any(c.rank == 2 for c in hand)",
        "max(Counter(ranks).values()) + len(set(ranks))",
        "max(ranks.count(r) for r in ranks) + (1 in ranks)",
        "sorted(c.suit for c in hand)[6] + len([c for c in hand if c.red])",
    ],
)
def test_a_hand_whose_order_does_not_matter_is_a_bag(uses):
    assert states("hand = deck.deal(13)", "ranks = [c.rank for c in hand]", f"return {uses}") < 3000


def test_a_deck_in_which_every_name_differs():
    names = [f"Card {number}" for number in range(99)]
    rule = define(
        f"LANDS = {set(names[:35])}\n"
        "def rule(deck): return sum(c.name in LANDS for c in [deck.draw() for _ in range(9)]) >= 3"
    )
    hands = sum(math.comb(35, lands) * math.comb(64, 9 - lands) for lands in range(3, 10))
    assert longodds.odds(rule, deck=dict.fromkeys(names, 1)).probability == Fraction(
        hands, math.comb(99, 9)
    )


@pytest.mark.parametrize(
    "source, deck",
    [
        ("return sum(card.rank == turn % 5 + 1 for turn, card in enumerate(deck))", {"ranks": 5}),
        ("return sum(card.rank**2 for card in deck.deal(4)) % 3", {"packs": 3}),
        slow(
            "return sum(card.red * turn for turn, card in enumerate(deck.deal(60))) % 7",
            {"packs": 2},
        ),
        ("return sum(card.rank * card.suit for card in deck.deal(3)) > 20", {}),
    ],
)
def test_the_native_sweep_equals_the_plain_one(source, deck, monkeypatch):
    setup = setup_of(define(f"def rule(deck): {source}"), **deck)
    card_by_card = Plan(ALL & ~Reduction.HANDS & ~Reduction.NATIVE_RULE)
    go_native(monkeypatch, math.inf)
    plain = count(question_of(setup, "first"), Budget(), plan=card_by_card)
    go_native(monkeypatch)
    monkeypatch.setattr(native_sweep, "_PIECE", 16)
    native = count(question_of(setup, "first"), Budget(), plan=card_by_card)
    assert (native.distribution, native.states) == (plain.distribution, plain.states)


def test_odds_picks_its_method_by_work_and_not_by_the_clock(monkeypatch):
    rule = define("def rule(deck): return sum(card.rank for card in deck.deal(4))")
    clock = itertools.count()
    monkeypatch.setattr(budget.time, "monotonic", lambda: next(clock) * 0.05)
    assert longodds.odds(rule).method == "exact"
    assert next(clock) > 100  # as on a machine that took over five seconds


@pytest.mark.slow
@pytest.mark.parametrize("batch", BATCHES)
def test_the_compiled_rule_counts_hands_as_masked_cards_do(batch):
    played = Counter()
    for number in range(batch * 15, (batch + 1) * 15):
        random = Random(f"every hand {number}")
        source, deck = random_hand(random), random.choice([{"ranks": 4, "suits": 2}, *DECKS])
        question = question_of(setup_of(define(source), **deck), "first")
        merged, native = count(question, Budget()), by_compiled_rule(question)
        played["interchangeable" in native.symmetry] += 1
        assert native.distribution == merged.distribution, f"{number}, on {deck}:{source}"
    assert played[False] >= 3


@pytest.mark.parametrize(
    "lines, states",
    [
        (["hand = deck.deal(3)"], 1),
        (["hand = deck.deal(3)", "hand += hand[:1]"], 1 + 8 + 8 * 7),
        (["hand = deck.deal(2)", "hand = hand + hand", "hand.append(deck.draw())"], 1 + 28),
        (["hand = deck.deal(2)", "hand.append(last := deck.draw())", "hand.append(last)"], 1 + 8),
    ],
)
def test_cards_are_dealt_as_one_hand_only_if_they_are_all_used_alike(lines, states):
    ending = "return sum(c.rank for c in hand) * max(c.suit for c in hand)"
    setup = setup_of(
        define("def rule(deck):\n    " + "\n    ".join([*lines, ending])), ranks=4, suits=2
    )
    native = by_compiled_rule(question_of(setup, "first"))
    assert (native.distribution, native.states) == (every_order(setup), states)


@pytest.mark.slow
def test_a_refusal_names_the_line_that_keeps_a_hand_in_order():
    lines = "hand = deck.deal(13)", "total = sum(c.rank == 1 for c in hand)"
    with pytest.raises(
        longodds.Refusal, match=r"variable hand .* order is kept, since .*, line 5 may"
    ):
        states(
            *lines,
            "return total + sum(c.red for c in hand) + hand[0].rank + max(hand).rank",
            most=2000,
        )


TRAPS = """
from typing import NamedTuple
class ByRank(NamedTuple):
    rank: int
    suit: int
    def __lt__(self, other): return self.rank < other.rank
    def __gt__(self, other): return self.rank > other.rank
class AnyAce:
    def __eq__(self, card): return card.rank == 1
def rule(deck):
"""


@pytest.mark.parametrize(
    "lines",
    [
        ["return tuple(deck.draw().red for _ in range(2)) in [(True, True), (False, False)]"],
        ["return [deck.draw().red for _ in range(2)] in [[True, True], [False, False]]"],
        ["return {(3, 3): 9, (1, 1): 2}.get(tuple(deck.draw().rank for _ in range(2)), 0)"],
        ["wins = {(3, 3), (1, 1), (2, 1)}", "return tuple(deck.draw().rank for _ in 'ab') in wins"],
        ["return max([ByRank(c.rank, c.suit) for c in deck.deal(3)]).suit"],
        ["return sorted([ByRank(c.rank, c.suit) for c in deck.deal(3)])[0].suit"],
        ["hand = deck.deal(5)", "hand.remove(AnyAce())", "return sum(c.red for c in hand)"],
        ["hand = [(c.rank, None if c.red else 1) for c in deck.deal(4)]",
         "try: return max(hand)[0]", "except TypeError: return 0"],
        ["t = tuple(deck.deal(1))", "deck.draw()", "both = [t, t]", "deck.draw()",
         "return both[0][0].rank == both[1][0].rank"],
        ["t = tuple(deck.deal(2))", "u = t if deck.draw().red else t[::-1]", "deck.draw()",
         "return t[0].rank == u[0].rank"],
        ["return max([True if deck.draw().red else 1 for _ in range(3)]) is True"],
    ],
)  # fmt: skip
def test_order_is_kept_where_it_can_show_in_odd_ways(lines):
    rule = define(TRAPS + "".join(f"    {line}\n" for line in lines))
    setup = setup_of(rule, ranks=3, suits=2)
    assert_counted_equals_cpython(setup)
    assert by_compiled_rule(question_of(setup)).distribution == every_order(setup)
