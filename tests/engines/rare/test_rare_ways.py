"""`rare` finds every way to an event or gives bounds, and allows for games that are cut off."""

import json
import math
import random
import shutil
from collections import Counter
from pathlib import Path

import pytest
from helpers import DATA, assert_agrees, assert_holds, define, job_of, setup_of
from marks import slow
from planted_ways import planted, row_dealer

import longodds
from longodds.api.rare import sharpened
from longodds.compiler.ir import ops
from longodds.engines.rare import engine
from longodds.engines.rare.conditions import ASTRAY, Condition
from longodds.engines.rare.engine import Effort
from longodds.engines.rare.guides import Guide
from longodds.engines.rare.sweep_kernel import Stage
from longodds.engines.rare.sweeper import Sweeper, Way
from longodds.results.splitting import Event

pytestmark = pytest.mark.optimised

ONES = "def rule(deck):\n rolls = [deck.roll(6) for _ in range(14)]\n ones = rolls.count(1)\n "
RELEASED = DATA / "released"


@pytest.fixture(autouse=True)
def small_effort(monkeypatch):
    monkeypatch.setattr(engine, "FULL", Effort(1e9, 1e8, 600))
    monkeypatch.setattr(engine, "BRIEF", Effort(1e9, 1e8, 600))


def sweeper_of(body):
    return Sweeper(job_of(setup_of(define(ONES + body))), Event(at_least=14))


@pytest.mark.parametrize(
    ("body", "second"),
    [
        slow("return 14 if sum(rolls) == 84 else ones", 6**-14),
        ("return ones + 14 * (rolls[:12].count(rolls[0]) // 12)", 6**-11 - 6**-14),
        slow("return max(ones, 7 * (sum(rolls[:6]) == 36) + 7 * (sum(rolls[6:12]) == 36))", 6**-12),
    ],
)
def test_a_second_way_is_counted(body, second):
    assert_holds(longodds.rare(define(ONES + body), at_least=14, seed=1), 6**-14 + second)


@pytest.mark.slow
def test_a_boolean_in_arithmetic_is_a_way():
    result = longodds.rare(RELEASED / "second_way.py", at_least=20, seed=1)
    assert_holds(result, 6**-20 + 6**-11)


def test_a_way_that_no_guide_leads_to_is_found():
    rule = define("def rule(deck): return {12: 1}.get(sum(deck.roll(6) for _ in range(12)), 0)")
    assert_holds(longodds.rare(rule, at_least=1, seed=1), 6**-12)


@pytest.mark.slow
@pytest.mark.parametrize("number", [1005, 1016, 1027])
def test_a_planted_way_is_counted(number):
    rule = planted(number)
    assert_holds(longodds.rare(define(rule.source), seed=1, **rule.arguments), rule.true_chance())


def test_the_true_chance_of_a_planted_rule():
    rule = planted(1007)  # 14 ones, or else 11 sixes at the start
    assert rule.true_chance() == pytest.approx(6**-14 + 6**-11)


def test_a_planted_rule_tells_no_middle_values_apart():
    """Its true chance rests on this, and on the order within a stretch making no difference."""
    pick = random.Random(1)
    for rule in map(planted, range(200)):
        play, top = define(rule.source), max(rule.stock.faces)
        for _ in range(30):
            weights = pick.choice([(1, 1, 30), (30, 1, 1), (1, 1, 1)])
            stretches = [pick.choices((1, 2, top), weights, k=size) for size in rule.stretches]
            plain = [value for stretch in stretches for value in sorted(stretch)]
            mixed = [pick.randrange(2, top) if one == 2 else one for one in sum(stretches, [])]
            assert play(row_dealer(plain)) == play(row_dealer(mixed))


def test_only_what_chance_can_bring_about_is_watched():
    sweeper = sweeper_of("return ones + (len(rolls) > 20) + (rolls[0] == 7) + (rolls[1] + 1 == 7)")
    sides = Counter((side.op.args[1].value, side.are_equal) for side in sweeper.watched.sides)
    is_false, is_true = True, False  # a side is that the answer equals 0, or that it does not
    assert sides == {(1, is_true): 1, (1, is_false): 1, (7, is_true): 1, (7, is_false): 2}


def test_the_gauges_and_levels_equal_those_worked_out_in_python():
    sweeper = sweeper_of("return ones + 0 * (sum(rolls[:3]) == 17)")
    sides, totals, _ = sweeper.watched
    place = next(
        at for at, side in enumerate(sides) if not side.are_equal and side.op.args[1].value == 17
    )
    ones = next(
        at for at, op in enumerate(totals) if isinstance(op, ops.Compare) and op.args[1].value == 1
    )
    wanted, barred = Condition((place,), 0, (place,)), Condition((len(sides) + 2 * ones,), -4, ())
    way, stage = Way(Guide.SCORE, (wanted,), (barred,)), Stage(400, 1, -math.inf)
    swept = sweeper.sweep(way, 1, None, -math.inf, stage, 400)
    kinds = set()
    for tape, level in zip(swept.kept, swept.levels, strict=True):
        rolls = [int(word[3:]) for word in sweeper.play(tape).cards]
        margin, (gauges,) = abs(sum(rolls[:3]) - 17), sweeper.readings(tape[None])
        miss = math.sqrt(margin + 1) if margin else 0
        assert (gauges[place], gauges[len(sides) + 2 * ones + 1]) == (miss, rolls.count(1))
        expected = ASTRAY * (2 + miss) if margin else rolls.count(1) - 14
        assert level == (-math.inf if rolls.count(1) >= 4 else expected)
        kinds.add((rolls.count(1) >= 4, bool(margin)))
    assert {(True, True), (False, True), (False, False)} <= kinds


@pytest.mark.slow
@pytest.mark.parametrize(
    ("lucky", "method"),
    [
        ("{66: 1}.get(sum(rolls[:11]), 0)", "splitting"),
        ("(''.join(map(str, rolls[:11])) == '31415262535')", "simulation"),
    ],
)
def test_odds_takes_only_a_sound_interval(lucky, method, monkeypatch):
    monkeypatch.setattr("longodds.api.counting.worth_counting", lambda setup: False)
    rule = longodds.game(wins=14)(define(f"{ONES}return ones + (14 - ones) * {lucky}"))
    result = longodds.odds(rule, seed=1)
    assert result.method == method
    assert_agrees(result.probability, 6**-14 + 6**-11)


def test_odds_keeps_an_interval_that_splitting_contradicts(monkeypatch):
    rule = longodds.game(wins=1)(define("def rule(deck): return int(deck.roll(1000) == 1)"))
    simulated = longodds.simulate(rule, games=10_000, seed=1)
    other = longodds.rare(define(ONES + "return ones"), at_least=9, seed=1)
    monkeypatch.setattr(engine.Splitter, "runs", lambda *_: other)
    assert sharpened(simulated, job_of(simulated.setup), 1).probability == simulated.probability


LONG = """
def rule(deck):
    sixes = sum(deck.roll(6) == 6 for _ in range(9))
    steps = 110_000 if {} else 0
    while steps:
        steps -= 1
    return sixes
"""


@pytest.mark.slow
def test_the_step_limit_is_raised_for_games_that_are_long_only_near_the_event():
    rule = define(LONG.format("sixes == 9"))
    result = longodds.rare(rule, at_least=9, seed=1)
    assert_holds(result, 6**-9)
    assert not result.splitting.unfinished
    assert "max_steps=1000000" in str(result)


def test_games_that_are_cut_off_widen_the_interval():
    rule = define(LONG.format("sum(deck.roll(6) for _ in range(7)) == 42"))
    result = longodds.rare(rule, at_least=9, seed=1, max_steps=50)
    assert result.splitting.unfinished
    assert result.probability.low < 6**-9 * 1.2
    assert 6**-7 < result.probability.high < 4 * 6**-7


@pytest.mark.slow
def test_a_walk_that_is_won_only_by_long_games(monkeypatch):
    monkeypatch.setattr(engine, "FULL", Effort(3e9, 1e9, 600))
    rule = define("""
    def rule(deck):
        money = 1
        while 0 < money < 500:
            money += 1 if deck.roll(2) == 1 else -1
        return money == 500
    """)
    assert_agrees(longodds.rare(rule, seed=1).probability, 1 / 500)


def test_a_released_checkpoint_that_left_a_way_out_gives_only_a_lower_bound(cli, tmp_path):
    stored = shutil.copy(RELEASED / "second_way.json", tmp_path)
    words = ["rare", RELEASED / "second_way.py", "--at-least", 20, "--checkpoint", stored]
    before, answer = Path(stored).read_text(), cli(*words, "--json").json
    assert (answer["splitting"]["runs"], answer["splitting"]["trouble"]) == (48, "untaken")
    assert answer["resumed_games"] == int(json.loads(before)["sums"]["games"])
    assert answer["splitting"]["lower_bound"] < 6**-11 < answer["probability"]["high"]
    assert Path(stored).read_text() == before
