"""Counting a plain rule gives the same answer as brute force, or says why it cannot."""

import os
import re
import subprocess
import sys
from fractions import Fraction

import pytest
from helpers import assert_agrees, define, every_order, job_of, setup_of
from hypothesis import given, settings
from hypothesis import strategies as st
from random_rules import random_rule

import longodds
from longodds import Refusal, RuleError
from longodds.catalogue import built_in

# Ways to look at a card that go round ==, or that merging could lose.
TRAPS = [
    "sum({x.rank: x.rank / 10 for x in (a, b, c)}.values()) <= 0.6",
    "{1}.isdisjoint(deck.draw().rank for _ in range(2)) + 2 * deck.left",
    "a.rank in [b.rank]",
    "[b.rank, c.rank].count(a.rank)",
    "(a.rank, 1) == (b.rank, 1)",
    "a in [b, c]",
    "len({a.rank, b.rank, c.rank})",
    "a.rank in {1, 3}",
    "{1: 5, 2: 7}.get(a.rank, 0)",
    "a.rank in range(2, 4)",
    "len({a.rank: 0, 1: 0})",
    "a.rank is b.rank",
    "a.suit == b.rank",
    "bool(a.suit)",
    "a.rank % 2",
    "len(str(a) + str(b)) + (str(a) < str(b))",
    "a.name == '2D'",
    "a.name.endswith('C')",
    "a.name[0] == b.name[0]",
    "list({a.rank, b.rank})[0]",
    "next(iter({a.rank: 1, b.rank: 2}))",
    "isinstance(a.rank, int)",
    "a.red is b.red",
    "max([a, b, c], key=lambda x: x.suit).rank",
    "6 // (a.rank - 1) if a.rank != 1 else 0",
    "a.rank + 1 == b.rank",
    "Counter([a.rank, b.rank, c.rank]).most_common(1)[0][0] == c.rank",
    "len({a, b} & {b, c})",
    "max([a.rank, b.rank].count(r) for r in {a.rank, c.rank})",
    "[k for k in {b.rank: 0, a.rank: 0}][0] == c.rank",
]


@pytest.mark.parametrize("trap", TRAPS)
def test_traps(trap):
    rule = define(f"""
        from collections import Counter
        def rule(deck):
            a, b = deck.draw(), deck.draw()
            c = deck.draw()
            return {trap}
    """)
    for deck in ({"ranks": 3, "suits": 2}, {"ranks": 3, "suits": 1, "packs": 2}):
        assert longodds.exact(rule, **deck).distribution == every_order(setup_of(rule, **deck))


def test_a_list_with_two_names_stays_one_list():
    def rule(deck):
        first, second = [], []
        either = first if deck.draw().red else second
        deck.draw()
        either.append(1)
        return len(first)

    assert longodds.exact(rule).mean == Fraction(1, 2)


def test_poker_hands_with_sets_and_dicts_on_52_cards():
    def full_house(deck):
        counts = {}
        for _ in range(5):
            rank = deck.draw().rank
            counts[rank] = counts.get(rank, 0) + 1
        return sorted(counts.values()) == [2, 3]

    def flush(deck):
        return len({deck.draw().suit for _ in range(5)}) == 1

    assert longodds.exact(full_house).probability == Fraction(3744, 2598960)
    result = longodds.exact(flush)
    assert result.probability == Fraction(5148, 2598960)
    assert result.symmetry == "ranks never matter; suits are interchangeable"


def test_a_redraw_loop_is_solved_exactly():
    def prized(deck):
        while True:
            hand = [deck.draw() for _ in range(7)]
            if any(card.name != "Other" for card in hand):
                break
            deck.put_back(hand)
        return sum(deck.draw().name == "Wanted" for _ in range(6)) == 2

    result = longodds.exact(prized, deck="2 Wanted, 9 Basic, 49 Other")
    assert result.probability == Fraction(1525380, 195938509)


def test_a_game_that_loops_through_shuffles():
    table = {"ranks": 2, "suits": 3, "options": {"aces": False}}
    sampled = longodds.simulate("war", games=400_000, seed=1, **table)
    assert_agrees(sampled.probability, longodds.exact("war", **table).probability)


def test_best_play_round_a_loop():
    def keep_or_redraw(deck, player):
        while True:
            card = deck.draw()
            if card.rank == 1:
                return 0
            if player.choose(2):
                return card.rank
            deck.put_back([card])

    # Keeping ranks t to 13 is worth their sum over 15 - t, which is largest at t = 10.
    assert longodds.exact(keep_or_redraw).mean == Fraction(46, 5)
    assert longodds.exact(keep_or_redraw, minimize=True).mean == 0


def test_the_strategy_can_be_printed_asked_and_played(cli):
    result = longodds.exact("red-black")
    assert result.play == "best"
    assert result.strategy.ask() == (0, [result.mean, 0])
    assert result.strategy.ask("AH 2H 3H 4H 5H", [0] * 5).choice == 0
    assert result.strategy.ask("AH 2H 3H 4H 5H 6H").choice == 1
    with pytest.raises(longodds.BadInput, match="twice"):
        result.strategy.ask("AH AH")
    table = cli("exact", "red-black", "--ranks", 1, "--suits", 2, "--strategy", "--json").json[
        "strategy"
    ]
    assert [(row["variables"], row["cards_left"], row["choice"]) for row in table] == [
        ("gain = 0", "black x1, red x1", "0"),
        ("gain = -1", "red x1", "0"),
        ("gain = 1", "black x1", "1"),
    ]
    for game in ("red-black", "card-guessing"):
        sampled = longodds.simulate(game, player="best", games=200_000, seed=1)
        assert (sampled.play, sampled.backend) == ("best", "compiled")
        assert_agrees(sampled.mean, longodds.exact(game).mean)


def test_a_stated_policy_is_fixed_play():
    result = longodds.exact("card-guessing", player="random")
    assert (result.play, result.mean) == ("fixed", 5)


@pytest.mark.parametrize(
    "source, error, cause",
    [
        ("import random; return random.randrange(2)", Refusal, "line 3 uses random"),
        ("SEEN.append(1); return len(SEEN)", Refusal, "changes SEEN"),
        ("global N; N = 1; return N", Refusal, "keeps N"),
        ("while True: deck.put_back([deck.draw()])", Refusal, "for ever"),
        ("while deck.size: pass", Refusal, "step limit"),
        (
            "a, b = deck.draw(), deck.draw(); deck.put_back([a, a] * (a.name == 'AS') * (b.name "
            "== 'AH')); return 0",
            RuleError,
            "out of the deck",
        ),
        ("return eval('len')([deck.draw() for _ in range(9)])", Refusal, "line 3: eval is called"),
        (
            "return 1 // (sum(deck.draw().rank == 1 for _ in range(4)) - 4)",
            RuleError,
            "line 3.*ZeroDivision",
        ),
    ],
)
def test_refusals_name_the_cause(source, error, cause):
    with pytest.raises(error, match=cause):
        longodds.exact(define(f"SEEN = []\ndef rule(deck, player):\n    {source}"))


@pytest.mark.slow
def test_past_the_budget_it_names_the_variable_and_a_smaller_deck():
    with pytest.raises(Refusal, match=r"5,000 states.*variable row.*--ranks \d"):
        longodds.exact("one-handed", max_states=5000)
    with pytest.raises(Refusal, match="--seconds"):
        longodds.exact("one-handed", seconds=0.1)


def test_past_its_memory_it_names_the_flag():
    """This needs a new process, since a count can reuse the memory that earlier tests freed."""
    script = "import longodds; longodds.exact('one-handed', max_memory=1)"
    error = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stderr
    assert re.search("Refusal: .*--max-memory", error), error


@pytest.mark.slow
def test_odds_counts_if_it_can_and_else_simulates():
    assert longodds.odds(built_in("first-ace").rule).method == "exact"
    assert longodds.odds(built_in("one-handed").rule, games=100).method == "simulation"


def test_frustration_as_a_plain_rule_equals_its_formula():
    counted = longodds.exact(built_in("frustration").rule, ranks=5)
    assert counted.method == "exact"
    assert counted.distribution == longodds.exact("frustration", ranks=5).distribution


@pytest.mark.optimised
@pytest.mark.slow
@settings(max_examples=int(os.environ.get("RANDOM_RULES", 15)))
@given(st.randoms(use_true_random=True))
def test_the_compiled_best_player_equals_the_plain_one(random):
    guess = random.choice(
        ["deck.ranks) + 1 == take(deck, b).rank", "deck.suits) == take(deck, b).suit", "2) * b.red"]
    )
    source = random_rule(random).replace("deck.shuffle(pile)", "None")
    head, loop, rest = source.rpartition("    while deck.left:")
    rule = define(f"{head}    n += player.choose({guess}\n{loop}{rest}")
    table = {"ranks": 2, "suits": 3} if "suits" in guess else {"ranks": 3, "suits": 2}
    setup = setup_of(rule, **table)
    strategy = longodds.exact(rule, **table).strategy
    fast, plain = (
        job_of(setup, "best", backend=b, strategy=strategy).runner() for b in ("compiled", "python")
    )
    assert fast.play(1, 0, 150) == plain.play(1, 0, 150)
