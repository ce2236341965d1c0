"""Unbounded scores are exact, approximations hold the truth, and refusals say what to do."""

import csv
import math
import pickle
from fractions import Fraction

import pytest
from helpers import question_of, rule_of, setup_of

import longodds
from longodds.compiler.pipeline import lower
from longodds.engines.exact import answers, attempts
from longodds.engines.exact.budget import Budget, Meter
from longodds.engines.exact.tested import by_testing, setting_to_test
from longodds.results.shown import as_csv

UNTIL_SIX = ["rolls = 1", "while deck.roll(6) < 6:", "    rolls += 1"]


@pytest.mark.parametrize("sign", [1, -1])
def test_an_unbounded_score_has_exact_moments_and_a_tail(sign):
    result = longodds.exact(rule_of(*UNTIL_SIX, f"return {sign} * rolls"))
    listed = len(result.distribution)
    assert (result.method, result.mean, result.variance) == ("exact", 6 * sign, 30)
    assert result.distribution == {
        sign * n: Fraction(5, 6) ** (n - 1) / 6 for n in range(1, listed + 1)
    }
    assert result.tail == Fraction(5, 6) ** listed == Fraction(result.to_json()["tail"]["fraction"])
    assert f"Chance of {'over' if sign > 0 else 'under'} {sign * listed}" in str(result)


def test_a_score_that_is_unbounded_both_ways_has_no_listed_chance():
    lines = ["score = 0", "while deck.roll(4) > 1:", "    score += 2 * deck.roll(2) - 3"]
    result = longodds.exact(rule_of(*lines, "return score"))
    assert (result.mean, result.variance, result.tail) == (0, 3, 1)
    with pytest.raises(longodds.BadInput, match="needs the whole distribution"):
        result.chance_of(0)


def test_best_play_can_have_an_unbounded_score():
    lines = ["rolls = 1", "while deck.roll(player.choose([6, 4, 8])) > 1:", "    rolls += 1"]
    least, most = (longodds.exact(rule_of(*lines, "return rolls"), minimize=m) for m in (1, 0))
    assert [(one.mean, one.variance) for one in (least, most)] == [(4, 12), (8, 56)]


RUIN = ["chips = 9", "while 0 < chips < 30:", "    chips += 1 if deck.roll(3) > 1 else -1"]


def test_decimals_are_given_only_when_asked_for_and_are_never_called_exact(monkeypatch):
    monkeypatch.setattr(answers, "MOST_FRACTION_WORK", 0)
    rule, truth = rule_of(*RUIN, "return chips > 0"), (1 - Fraction(1, 2**9)) / (1 - 0.5**30)
    assert longodds.exact(rule).method == "exact"
    result = longodds.exact(rule, approximate=True)
    chance, saved = result.probability, result.to_json()
    assert (result.method, result.bounds, saved["bounds"]) == ("approximation", "proved", "proved")
    assert chance.low <= truth <= chance.high < chance.low + 1e-10
    assert saved["probability"] == {"value": chance.value, "low": chance.low, "high": chance.high}
    assert "exact" not in str(result).lower()
    assert pickle.loads(pickle.dumps(chance)).high == chance.high
    won = next(csv.DictReader(as_csv(result).splitlines()))
    assert float(won["low"]) <= truth <= float(won["high"])


ENDLESS = ["rolls = 1", "while deck.roll(2) == 1:", "    rolls += 1"]


def test_unlikely_games_are_left_out_only_with_a_bound(monkeypatch):
    monkeypatch.setattr(attempts, "MOST_PATIENCE", 20_000)
    result = longodds.exact(rule_of(*ENDLESS, "return rolls * rolls"), approximate=True)
    assert result.bounds == "remainder"
    assert result.mean.low <= 6 and result.mean.high == math.inf
    assert float(result.mean) == pytest.approx(6, rel=1e-10)
    assert "at least 5.99999" in str(result) and "at least -" not in str(result)


PAIR = "len({card.rank for card in hand}) < 4"


@pytest.mark.slow
@pytest.mark.parametrize(
    "rare",
    [
        "[card.rank for card in hand[:3]] == [3, 1, 2] and hand[3].rank < 4",
        "hand[0].name == 'KS' and hand[1].name == 'KH' and hand[2].suit == 0",
        "sum(card.suit * card.rank for card in hand) >= 128",
    ],
)
@pytest.mark.optimised
def test_tested_bounds_hold_where_order_or_suits_matter_in_one_hand_of_ten_thousand(rare):
    rule = rule_of("hand = deck.deal(4)", f"return 1000 if {rare} else int({PAIR})")
    truth, question = longodds.exact(rule).mean, question_of(setup_of(rule))
    setting = setting_to_test(question, lower(question.setup))
    result = by_testing(setting, Meter(Budget(may_approximate=True)))
    assert (result.method, result.bounds, result.seed) == ("approximation", "tested", 0)
    assert result.mean.low <= truth <= result.mean.high < result.mean.low + 0.1
    assert "ended otherwise" in str(result)


def test_odds_says_why_it_did_not_count(monkeypatch):
    monkeypatch.setattr("longodds.api.counting.BRIEF", Budget(work=100_000))
    lines = ["turns, code = 0, 0", "while turns < 30:", "    turns += 1"]
    rule = rule_of(*lines, "    code = (code * 7 + deck.roll(6)) % 10**9", "return code % 11 == 0")
    result = longodds.odds(rule, games=100, seed=1)
    assert result.method == "simulation"
    assert "The variable code" in result.not_counted == result.to_json()["not_counted"]
    assert "This was not counted exactly" in str(result)


@pytest.mark.parametrize(("sides", "is_rare"), [(5000, True), (50, False)])
def test_a_rare_condition_points_to_after(sides, is_rare):
    rule = rule_of(f"deck.given(deck.roll({sides}) == 1)", "return deck.draw().red")
    assert ("--after" in str(longodds.simulate(rule, games=100_000, seed=1))) == is_rare
