"""Published questions, written as their askers would write them, give the published answers."""

import json
import math
from fractions import Fraction

import pytest
from helpers import DATA, define, question_of, setup_of
from marks import slow, slow_except

import longodds
from longodds.engines.exact.budget import Budget, Meter
from longodds.engines.exact.engine import by_replay

QUESTIONS = DATA / "questions"
PUZZLES = json.loads((QUESTIONS / "answers.json").read_text())["puzzles.py"]


def assert_is_the_answer(result, name):
    for key, text in PUZZLES[name].items():
        ours, truth = getattr(result, key), Fraction(text)
        if result.method == "exact" and "." not in text:
            assert ours == truth
        else:
            assert float(ours) == pytest.approx(truth, rel=1e-9)
        if result.bounds:  # The published decimals are themselves rounded.
            assert ours.low - 1e-12 <= truth <= ours.high + 1e-12


IN_FRACTIONS = "until_six snakes risk birthday bridge_fit euler687 memory_popped builder monty"


@pytest.mark.parametrize("name", slow_except(IN_FRACTIONS.split(), "until_six", "snakes", "monty"))
def test_odds_gives_fractions(name):
    result = longodds.odds(f"{QUESTIONS}/puzzles.py:{name}")
    assert result.method == "exact"
    assert_is_the_answer(result, name)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["snakes_race", "pig_best", "exploding", "farkle", "yahtzee_best"])
def test_odds_gives_nine_digits(name):
    assert_is_the_answer(longodds.odds(f"{QUESTIONS}/puzzles.py:{name}"), name)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["cribbage", "poker7"])
@pytest.mark.optimised
def test_a_large_hand_is_counted(name):
    result = longodds.exact(f"{QUESTIONS}/puzzles.py:{name}", approximate=True, seconds=600)
    assert_is_the_answer(result, name)


@pytest.mark.slow
@pytest.mark.optimised
def test_three_card_poker_has_its_published_edge():
    result = longodds.exact(f"{QUESTIONS}/three_card.py", approximate=True, seconds=600)
    assert result.mean.low <= -0.0337 <= result.mean.high
    assert float(result.mean) == pytest.approx(-0.0337, abs=5e-5)


def test_the_blind_flip_is_a_rule_like_any_other():
    flip = f"{QUESTIONS}/puzzles.py:blind_flip"
    chances = [longodds.exact(flip, options={"cards": 3, "moves": n}).probability for n in (6, 7)]
    assert chances == [Fraction(7, 8), 1]


RUIN = Fraction(20, 18)
CLASSICS = {
    "craps": Fraction(244, 495),
    "coupon_collector": Fraction(147, 10),
    "six_given_evens": Fraction(3, 2),
    "gamblers_ruin": (RUIN**50 - 1) / (RUIN**100 - 1),
    "first_ace": Fraction(53, 5),
    "hat_check": sum(Fraction((-1) ** n, math.factorial(n)) for n in range(11)),
    "prisoners": 1 - sum(Fraction(1, n) for n in range(5, 9)),
    "lost_boarding_pass": Fraction(1, 2),
    "secretary": Fraction(29, 70),
    "three_rolls_or_stop": Fraction(14, 3),
    "de_mere": 1 - Fraction(35, 36) ** 24,
    "newton_pepys": 1 - sum(Fraction(math.comb(18, n) * 5 ** (18 - n), 6**18) for n in range(3)),
    "ability_score": Fraction(15869, 1296),
    "best_ability": pytest.approx(15.66, abs=0.005),
    "peter_and_colin": pytest.approx(0.5731441, abs=5e-8),
    "chuck_a_luck": Fraction(-17, 216),
    "yahtzee_in_three": Fraction(347897, 7558272),
    "banachs_matchbox": Fraction(101 * math.comb(100, 50), 2**100) - 1,
    "ballot": Fraction(1, 5),
    "socks": Fraction(4**10, math.comb(20, 10)),
    "lotto": Fraction(36, 49),
    "an_ace_each": Fraction(2197, 20825),
    "void": pytest.approx(0.0510655, abs=5e-8),
    "king_beside_queen": Fraction(284622747, 585307450),
    "longest_run": pytest.approx(5.99178, abs=5e-6),
    "knights_return": 168,
    "shut_the_box": pytest.approx(0.071432, abs=5e-7),
}


@pytest.mark.parametrize("name", slow_except(CLASSICS, "craps", "six_given_evens", "secretary"))
def test_odds_counts_a_classic(name):
    result = longodds.odds(f"{QUESTIONS}/classics.py:{name}")
    assert result.method == "exact"
    assert (result.mean if result.probability is None else result.probability) == CLASSICS[name]


@pytest.mark.slow
def test_baccarat_on_eight_packs():
    chances = longodds.odds(f"{QUESTIONS}/classics.py:baccarat").distribution
    assert chances == pytest.approx({"banker": 0.458597, "player": 0.446247, "tie": 0.095156}, 1e-5)


HEAD = """
from collections import Counter
COSTS = {"Forest": 0, "Island": 0, "Elf": 1, "Bear": 2, "Troll": 4}
TABLE = {name: {"cost": cost, "tags": [name]} for name, cost in COSTS.items()}
def shape(hand):
    counts = sorted(Counter(card.rank for card in hand).values())
    return 2 * counts[-1] + len(counts) + (len({card.suit for card in hand}) == 1)
def rule(deck, player):
"""


def rule_of(*lines):
    return define(HEAD + "".join(f"    {line}\n" for line in lines))


def counted(*lines, **deck):
    result = longodds.odds(rule_of(*lines), **deck)
    assert result.method == "exact", result.not_counted
    return result


@pytest.mark.slow
def test_a_roll_does_not_stop_a_hand_from_being_counted():
    plain = counted("return shape(deck.deal(5))").mean
    assert counted("return deck.roll(2) * shape(deck.deal(5))").mean == plain * Fraction(3, 2)


def test_a_total_can_be_scaled():
    lines = ["total = 0", "for _ in range(60):", "    total += player.choose(2) and deck.roll(20)"]
    assert counted(*lines, "return total / 2").mean == 315


def test_the_commonest_face_can_be_asked_for_in_any_way():
    dice = "dice = [deck.roll(6) for _ in range(7)]"
    plain = counted(dice, "return max(Counter(dice).values())").distribution
    assert counted(dice, "return Counter(dice).most_common(1)[0][1]").distribution == plain


LOOKED_UP = [
    "hand = [TABLE[card.name] for card in deck.deal(7 if deck.size > 10 else 3)]",
    "lands = sum(not one['cost'] for one in hand)",
    "return any(0 < one['cost'] <= lands for one in hand)",
]
SORTED_BACK = [
    "hand = deck.deal(7 if deck.size > 10 else 3)",
    "hand.sort(key=lambda card: TABLE[card.name]['cost'])",
    "deck.put_back(hand[-2:])",
    "return sum(not COSTS[card.name] for card in hand[:-2] + deck.deal(2))",
]


@pytest.mark.parametrize("lines", [LOOKED_UP, slow(SORTED_BACK)])
def test_a_hand_can_be_looked_up_in_a_table_or_sorted_and_put_back(lines):
    counted(*lines, deck="12 Forest, 12 Island, 12 Elf, 12 Bear, 12 Troll")
    small = "2 Forest, 1 Island, 1 Elf, 2 Bear, 1 Troll"
    question = question_of(setup_of(rule_of(*lines), deck=small))
    replayed = by_replay(question, Meter(Budget()))
    assert counted(*lines, deck=small).distribution == replayed.distribution


def test_a_search_meets_only_the_faults_that_the_rule_would():
    lines = [
        "hand = [deck.draw() for _ in range(3)]",
        "hand = [card for card in hand if card.name == 'Elf'] + hand",
        "deck.given(hand[0].name == 'Elf')",
        "return any(COSTS[card.name] == 1 for card in hand)",
    ]
    assert counted(*lines, deck="2 Elf, 3 Unknown").probability == 1
    with pytest.raises(longodds.RuleError, match="KeyError"):
        counted("return any(COSTS[c.name] for c in deck.deal(3))", deck="4 Elf, 1 Unknown")
