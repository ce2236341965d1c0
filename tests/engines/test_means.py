"""A sampled mean's interval holds the truth, though the sample misses prizes and long games."""

import json
import math
from fractions import Fraction
from random import Random

import numpy as np
import pytest
from helpers import define, job_of, misleading, setup_of
from jackpots import SPELLINGS, jackpot
from marks import slow
from random_rules import random_rule

import longodds
from longodds.compiler.ir.program import Program
from longodds.compiler.passes.ranges import score_bounds
from longodds.compiler.pipeline import analyse
from longodds.engines import jackpots as engine_jackpots
from longodds.runtime.goals import Goal
from longodds.runtime.run import _judged_estimate
from longodds.runtime.tally import Tally

RUIN, SLOW = misleading("ruin"), misleading("slow")


def rule_of(*lines):
    return define("def rule(deck):\n" + "".join(f"    {line}\n" for line in lines))


def holds(estimate, truth):
    return estimate.low <= truth <= estimate.high


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_a_jackpot_that_no_game_has_met_widens_the_interval(spelling):
    rule, truth = jackpot(spelling, 6)
    result = longodds.simulate(rule, games=2000, seed=1)
    assert set(result.counts) == {0, -2}
    assert holds(result.mean, truth) and result.mean.high - result.mean.low < 3000
    assert any("far beyond any that was seen" in remark for remark in result.remarks)


@pytest.mark.parametrize("dice", [3, 4, slow(5), slow(6)])
@pytest.mark.parametrize("goal", [Goal(1_000_000), Goal(half_width=0.2, relative=True)])
def test_the_interval_holds_on_nine_seeds_in_ten(dice, goal):
    """The games' counts are drawn at once, from their true chances."""
    rule, truth = jackpot("return", dice)
    job, held, rare = job_of(setup_of(rule)), 0, 10.0**-dice
    scores = [0, -2, 10**dice // 2, 10**dice // 2 - 2]
    for seed in range(100):
        random, tally, stopped = np.random.default_rng(seed), Tally(), None
        while not stopped:
            games = goal.next_stop(tally.games * 3 // 2) - tally.games
            counts = random.multinomial(games, [(1 - rare) / 2] * 2 + [rare / 2] * 2).tolist()
            for score, count in zip(scores, counts, strict=True):
                tally.record(score, 0, count) if count else None
            stopped = goal.reached(tally, 0, lambda tally: _judged_estimate(job, 0, tally))
        held += holds(job.result(seed, tally, stopped).mean, truth)
    assert held >= 90


def test_a_precision_waits_for_the_jackpot():
    result = longodds.simulate(misleading("jackpot"), precision="50%", seed=1)
    assert result.stopped == "precision" and holds(result.mean, -0.49999)


def test_a_doubling_system_is_not_shown_to_win():
    lines = ["for bets in range(15):", "    if deck.roll(37) <= 18:", "        return 1"]
    rule = rule_of("lost = 0", *lines, "    lost += lost + 1", "return -lost")
    result = longodds.simulate(rule, games=1000, seed=1)
    assert result.counts == {1: 1000} and holds(result.mean, 1 - 2**15 * (19 / 37) ** 15)


def test_a_prize_that_is_a_cards_name_is_found():
    rule, deck = rule_of("return int(deck.draw().name)"), {"100000": 1, "0": 4999, "2": 5000}
    result = longodds.simulate(rule, deck=deck, games=300, seed=1)
    assert set(result.counts) == {0, 2} and holds(result.mean, 11)


@pytest.mark.optimised
@pytest.mark.slow
def test_the_limit_rises_for_a_few_long_games_among_endless_ones():
    lines = [
        "for _ in range(200_000 if deck.roll(10) == 1 else 10**18):",
        "    pass",
        "return True",
    ]
    assert 10 < longodds.simulate(rule_of(*lines), games=200, seed=1).counts[1] < 35
    long = rule_of("for _ in range(20_000_000):", "    pass", "return deck.draw().red")
    assert longodds.simulate(long, games=4, seed=1).unfinished == 0


def test_a_difference_allows_for_a_jackpot_in_either_row(monkeypatch):
    monkeypatch.setattr(longodds.api.compare, "counted_briefly", lambda *_: "it is too large")
    plain = rule_of("return 0 if deck.draw().red else -2")
    rows = plain, jackpot("return", 6)[0]
    assert holds(longodds.compare(*rows, games=2000, seed=1).differences[1], 0.5)
    assert holds(longodds.compare(*rows[::-1], games=2000, seed=1).differences[1], -0.5)


@pytest.mark.parametrize(
    "lines",
    [
        [
            "best = 10**9",
            "for card in deck.deal(5):",
            "    best = min(best, card.rank)",
            "return best",
        ],
        [
            "best = -10**9",
            "while deck.left > 48:",
            "    best = max(deck.draw().rank, best)",
            "return best",
        ],
        [
            "low = 99999",
            "for c in deck.deal(3):",
            "    if c.rank < low:",
            "        low = c.rank",
            "return low",
        ],
        ["return sum(35 if deck.roll(37) == 1 else -1 for _ in range(100))"],
        [
            "money = 10000",
            "for _ in range(10):",
            "    money += 5 if deck.draw().red else -5",
            "return money - 10000",
        ],
        [
            "hp, turns = 20, 0",
            "while hp > 0 and turns < 10**6:",
            "    hp, turns = hp - deck.roll(6), turns + 1",
            "return turns",
        ],
        ["card = deck.draw()", "return (card.rank * 1000 + card.suit) % 1000"],
        ["return (deck.roll(6) * 1000003 + deck.roll(6)) % 19"],
        ["return min(deck.roll(6) * 10**6, 5 + deck.roll(2))"],
        ["return sum(1 << card.rank for card in deck.deal(4)).bit_count()"],
        ["return 5 if deck.roll(60000) < 30000 else len(deck.deal(deck.roll(9)))"],
        ["n = deck.roll(6)", "return {'small': n, 'large': n * 100000}"],
    ],
)
def test_a_large_number_that_is_no_prize_widens_nothing(lines):
    result = longodds.simulate(rule_of(*lines), games=5000, seed=1)
    assert not any(one.remarks for one in (result.measures or {"": result}).values())


def test_the_bounds_hold_every_score_of_random_rules():
    for number in range(8):
        setup = setup_of(define(random_rule(Random(number))), ranks=5, suits=2)
        if isinstance(program := analyse(setup).outcome, Program):
            bounds = score_bounds(program, "")
            scores = job_of(setup, "random", backend="python").runner().play(1, 0, 50).counts
            assert all(bounds.low <= score <= bounds.high for score in scores)


@pytest.mark.optimised
@pytest.mark.slow
def test_the_default_step_limit_rises_while_long_games_finish():
    ruin = longodds.simulate(RUIN, games=50_000, seed=1)
    assert not ruin.unfinished and holds(ruin.probability, 1 / 500)
    assert ruin.counts == longodds.simulate(RUIN, games=50_000, seed=1, max_steps="1e8").counts
    assert ruin.counts == longodds.simulate(RUIN, games=50_000, seed=1, threads=1).counts
    slow = longodds.simulate(SLOW, games=1000, seed=1)
    assert not slow.unfinished and holds(slow.mean, 50_000)


def test_it_rises_in_a_comparison_a_replay_and_across_a_checkpoint(tmp_path):
    rule = define("""
        def rule(deck, *, passes=150_000):
            for _ in range(passes if deck.draw().red else 0):
                pass
            return deck.draw().rank
        """)
    whole = longodds.simulate(rule, games=40, seed=1)
    for games in (20, 40):
        resumed = longodds.simulate(rule, games=games, seed=1, checkpoint=tmp_path / "run.json")
    assert (resumed.counts, resumed.unfinished) == (whole.counts, 0)
    rows = longodds.compare(rule, over="passes=5,150000,3000000", games=40, seed=1).related
    assert [row.counts for row in rows[1:]] == [whole.counts] * 2
    cut = longodds.simulate(rule, games=40, seed=1, max_steps=1000).first_unfinished
    assert longodds.replay(rule, seed=1, deal=cut).score is not None


@pytest.mark.slow
def test_games_that_are_still_cut_off_widen_a_mean():
    endless = ["card = deck.draw()", "while card.rank == 1:", "    pass"]
    bounded = longodds.simulate(rule_of(*endless, "return 10 * card.red"), games=2000, seed=1)
    share = bounded.unfinished / bounded.games
    assert 0.05 < share < 0.1 and bounded.mean.high - bounded.mean.low < 2
    assert holds(bounded.mean, 5 * (1 - share)) and holds(bounded.mean, 5 + 5 * share)

    slow = longodds.simulate(SLOW, games=200, seed=1, max_steps=50_000)
    assert 0 < slow.mean.low < 50_000 and slow.mean.high == math.inf
    assert slow.to_json()["mean"].keys() == {"value", "low"}
    assert "only a bound" in str(slow) and "inf" not in str(slow) + slow.to_latex()
    json.dumps(slow.to_json(), allow_nan=False)


def test_a_handful_of_games_is_too_few_to_say():
    rule = rule_of("return deck.draw().rank")
    assert "Mean score    too few games to say" in str(longodds.simulate(rule, games=4, seed=1))
    assert "too few" not in str(longodds.simulate(rule, games=100, seed=1))


def test_an_estimate_formats_as_its_value():
    assert f"{longodds.Estimate(float(Fraction(1, 3)), 0.3, 0.4):.3f}" == "0.333"


def test_lucky_games_are_played_once_for_a_rule_and_again_after_an_edit(monkeypatch, tmp_path):
    monkeypatch.setenv("LONGODDS_CACHE", str(tmp_path))
    searches, search = [], engine_jackpots._lucky_scores
    monkeypatch.setattr(
        engine_jackpots, "_lucky_scores", lambda *args: searches.append(1) or search(*args)
    )
    means = [
        longodds.simulate(jackpot("bonus_round", dice)[0], games=100, seed=1).mean
        for dice in (4, 4, 5)
    ]
    assert len(searches) == 2 and means[0] == means[1] and means[0].high < means[2].high


def test_a_rule_with_proven_bounds_needs_no_lucky_games(monkeypatch):
    monkeypatch.delattr(engine_jackpots, "_lucky_scores")
    rule = define("def rule(deck): return deck.roll(6) + deck.draw().rank")
    assert longodds.simulate(rule, games=1000, seed=1).mean.high < 11
    one = longodds.simulate(rule, games=1, seed=1).mean
    assert (one.low, one.high) == (2, 19)
