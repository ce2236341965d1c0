"""Splitting finds known chances and deals that replay, and says so when it fails."""

import json
import math
import shlex

import pytest
import rare_events
from helpers import assert_agrees, assert_holds, define, job_of, setup_of
from marks import slow, slow_except
from plain_sweep import PlainSweep, read_tape
from rare_events import EVENTS

import longodds
from longodds.engines.rare import engine
from longodds.engines.rare.engine import Effort, Splitter
from longodds.engines.rare.guides import Guide
from longodds.engines.rare.runs import Runs
from longodds.engines.rare.sweep_kernel import Stage
from longodds.engines.rare.sweeper import Sweeper, Way
from longodds.results.splitting import Event
from longodds.runtime.goals import Goal

pytestmark = pytest.mark.optimised

SIXES = """
def rule(deck):
    return sum(deck.roll(6) == 6 for _ in range(12))
"""


@pytest.fixture(autouse=True)
def small_effort(monkeypatch):
    monkeypatch.setattr(engine, "FULL", Effort(6e8, 1e8, 600))
    monkeypatch.setattr(engine, "BRIEF", Effort(3e8, 1e8, 600))


@pytest.mark.parametrize("debug", ["", "cpython"])
def test_the_kernel_equals_its_plain_twin(debug, monkeypatch):
    monkeypatch.setenv("LONGODDS_DEBUG", debug)
    setup = setup_of(
        define("""
        def rule(deck):
            other, pile = deck.another(), deck.deal(2)
            deck.given(pile[0].rank > 2)
            for _ in range(deck.roll(4)):
                pile.append(deck.draw() if pile[-1].red else other.draw())
            deck.shuffle(pile)
            score = sum(card.rank for card in pile[:3]) + len(pile)
            return score * 2**62 // 2**62 if score % 9 == 0 else score  # some go to CPython
        """)
    )
    sweeper = Sweeper(job_of(setup), Event(at_least=38))
    native, plain, cut = None, [], -math.inf
    for dice, stage in enumerate([Stage(40, 3, -9.0), Stage(9, 30, -3.0), Stage(20, 20, math.inf)]):
        swept = sweeper.sweep(Way(Guide.SCORE), dice, native, cut, stage, 12)
        twin = PlainSweep(setup, sweeper.shape.streams, 38, dice)
        levels, plain = twin.sweep(plain, cut, stage, 12)
        native, cut = swept.kept, stage.cut
        assert swept.levels.tolist() == levels
        assert [read_tape(sweeper, tape) for tape in native] == plain != []


@pytest.mark.parametrize("name", slow_except(EVENTS, "37 bridge points"))
def test_a_known_chance_and_a_deal_that_replays(name, monkeypatch):
    monkeypatch.setattr(engine, "FULL", Effort(3e9, 6e8, 600))  # enough for a steady plan
    game, arguments, truth = EVENTS[name]
    result = longodds.rare(game, seed=1, **arguments)
    assert_holds(result, truth)
    assert not result.splitting.untaken
    replayed = longodds.replay(game, cards=result.cards, choices=result.choices)
    assert replayed.score >= arguments.get("at_least", 1)


@pytest.mark.slow
def test_the_interval_holds_the_truth_for_most_seeds():
    splitter = Splitter(job_of(setup_of(define(SIXES))), Event(at_least=9), engine.FULL)
    truth = sum(math.comb(12, count) * 5 ** (12 - count) for count in range(9, 13)) / 6**12
    plan = splitter.plan()
    chances = [splitter.runs(plan, Goal(12), seed, None).probability for seed in range(40)]
    assert sum(chance.low <= truth <= chance.high for chance in chances) >= 36
    assert sum(map(float, chances)) / 40 == pytest.approx(truth, rel=0.03)


def test_every_level_of_the_tail_is_right():
    exact = longodds.exact("frustration", distribution=True).distribution
    tail = longodds.rare("frustration", at_least=16, seed=2).splitting.tail
    assert [entry.level for entry in tail] == list(range(17))
    for level, reached, exactly in tail[:-1]:
        assert_agrees(reached, rare_events.hits(level))
        assert_agrees(exactly, exact[level])


@pytest.mark.parametrize(
    ("body", "arguments", "guide", "truth"),
    [
        ("return sum(rolls)", {"at_most": 12}, "score", 6**-12),
        slow("return sum(rolls) / 8", {"at_least": "8.875"}, "score", 13 * 6**-12),
        ("return rolls.count(6) >= 12", {}, "margin", 6**-12),
        slow("return sum(rolls) == 12 or sum(rolls) > 70", {}, "margin", 14 * 6**-12),
        ("return 'wow' if sum(rolls) > 71 else 'meh'", {"outcome": "wow"}, "margin", 6**-12),
        ("return all(roll == 1 for roll in rolls)", {}, "steps", 6**-12),
        ("return {'won': set(rolls) == {3}, 'guide': rolls.count(3)}", {}, "own", 6**-12),
    ],
)
def test_each_sort_of_event_finds_its_guide(body, arguments, guide, truth):
    rule = define(f"def rule(deck):\n rolls = [deck.roll(6) for _ in range(12)]\n {body}")
    result = longodds.rare(rule, seed=1, **arguments)
    assert result.splitting.guide == guide
    assert_holds(result, truth)


@pytest.mark.slow
def test_two_ways_that_part_at_the_start_are_both_counted():
    rule = define("""
    def rule(deck):
        sides, needed = (2, 24) if deck.roll(50) == 1 else (6, 11)
        while needed and deck.roll(sides) == 1:
            needed -= 1
        return not needed
    """)
    assert_holds(longodds.rare(rule, seed=1), 2**-24 / 50 + 6**-11 * 49 / 50)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("body", "arguments"),
    [
        ("return heads == 28 or tens == 8", {}),
        ("return max(heads * 2, tens * 7)", {"at_least": 56}),
        ("return 28 if tens == 8 else heads", {"at_least": 28}),
    ],
)
def test_a_likelier_way_that_no_early_game_comes_near_is_counted(body, arguments):
    rule = define(f"""
    def rule(deck):
        heads = sum(deck.roll(2) == 2 for _ in range(28))
        tens = sum(deck.roll(10) == 10 for _ in range(8))
        {body}
    """)
    assert_holds(longodds.rare(rule, seed=1, **arguments), 2**-28 + 10**-8)


HIDDEN_WAY = """
def rule(deck):
    sixes = sum(deck.roll(6) == 6 for _ in range(12))
    if "".join(str(deck.roll(6)) for _ in range(11)) == "31415262535":
        {}
    return sixes
"""


@pytest.mark.slow
@pytest.mark.parametrize(("then", "wins"), [("return 12", True), ("sixes += 12", False)])
def test_a_way_that_no_game_takes_leaves_only_bounds(then, wins):
    result = longodds.rare(define(HIDDEN_WAY.format(then)), at_least=12, seed=1)
    assert result.splitting.trouble == "untaken"
    assert 6**-13 < result.splitting.lower_bound < 6**-11 < result.probability.high
    assert "line 3, that could be neither measured nor ruled out" in str(result)
    assert result.to_json()["splitting"]["untaken"][0]["wins"] == wins


def test_a_guard_against_an_empty_deck_is_no_way():
    rule = define("""
    def rule(deck):
        reds = 0
        for _ in range(20):
            if deck.left == 0:
                return True
            reds += deck.draw().red
        return reds == 20
    """)
    assert_holds(longodds.rare(rule, seed=1), math.comb(26, 20) / math.comb(52, 20))


@pytest.mark.parametrize(
    ("body", "least", "trouble", "truth"),
    [
        slow("return int(''.join(map(str, rolls)) == '314152625354')", 1, "flat", 6**-12),
        ("return sum(rolls)", 73, "stuck", 0),
    ],
)
def test_a_failure_is_named_and_gives_only_a_bound(body, least, trouble, truth):
    rule = define(f"def rule(deck):\n rolls = [deck.roll(6) for _ in range(12)]\n {body}")
    result = longodds.rare(rule, at_least=least, seed=1)
    chance, splitting = result.probability, result.splitting
    assert (splitting.trouble, chance.value, chance.low, result.cards) == (trouble, 0, 0, None)
    assert chance.high == pytest.approx(3.689 / splitting.independent, rel=1e-3)
    assert chance.high > truth
    assert "splitting failed" in str(result)


@pytest.mark.slow
def test_a_likelier_way_that_the_guide_cannot_see_is_not_passed_over():
    rule = define("""
    def rule(deck):
        lot = deck.roll(300) * 1000 + deck.roll(300)
        return sum(deck.roll(6) == 6 for _ in range(12)) + {7009: 12}.get(lot, 0)
    """)
    chance = longodds.rare(rule, at_least=12, seed=1).probability
    assert chance.low < 1 / 90_000 < chance.high < 1e-4


def test_wild_runs_are_told_from_steady_ones():
    steady = [1e-20 * (1 + 0.3 * math.sin(run)) for run in range(200)]
    assert not Runs.of(steady).are_wild
    assert Runs.of([*steady, 9e-20]).are_wild
    assert Runs.of([0, 0, 0, 1e-20] * 50).are_wild
    assert Runs.of([0] * 50).are_wild


def test_runs_that_turn_out_wild_give_way_to_independent_deals(monkeypatch):
    monkeypatch.setattr("longodds.engines.rare.runs.WILD_SPREAD", 0.01)
    result = longodds.rare(define(SIXES), at_least=12, seed=1)
    assert (result.splitting.trouble, result.probability.value) == ("wild", 0)
    assert result.splitting.lower_bound < 6**-12 < result.probability.high
    assert result.cards == ["d6=6"] * 12


@pytest.mark.slow
def test_the_printed_command_replays_cards_put_back_and_a_policy(cli, write):
    write("""
    def rule(deck, player):
        aces = 0
        for _ in range(5):
            pair = deck.deal(2)
            aces += player.choose(pair).rank == 1
            deck.put_back(pair)
        return aces

    def lowest(options, view):
        return min(options)
    """)
    words = "rare rules.py:rule --at-least 5 --player rules.py:lowest --seed 1".split()
    assert_agrees(longodds.Estimate(**cli(*words, "--json").json["probability"]), (33 / 221) ** 5)
    command = shlex.split(cli(*words).out.rpartition("happens: longodds ")[2])
    assert cli(*command, "--json").json["score"] == 5


def test_best_play_is_a_player_too():
    rule = define("""
    def rule(deck, player):
        total = 0
        for _ in range(6):
            roll = deck.roll(6)
            total += deck.roll(6) if player.choose(2) else roll
        return total
    """)
    result = longodds.rare(rule, at_most=6, player="best", seed=1)
    assert result.play == "best"
    assert_holds(result, 12**-6)


def test_threads_and_a_checkpoint_change_nothing(cli, write):
    write(SIXES)
    words = ["rare", "rules.py", "--at-least", 12, "--seed", 5, "--json"]
    whole = cli(*words, "--precision", "3%", "--threads", 1).json
    cli(*words, "--precision", "20%", "--checkpoint", "run.json")
    resumed = cli(*words, "--precision", 0.03, "--checkpoint", "run.json", "--threads", 2).json
    assert 0 < resumed.pop("resumed_games") < whole["games"]
    assert resumed == whole
    assert "another run" in cli(*words[:3], 11, "--checkpoint", "run.json").err


def test_every_form_of_the_answer(cli, write):
    write(SIXES)
    result = longodds.rare("rules.py", at_least=12, seed=1, played=10**9)
    text = str(result)
    assert all(part in text for part in ("a score of at least 12", "(1 in 2,", "00 years"))
    assert json.loads(json.dumps(result.to_json()))["method"] == "splitting"
    assert "<svg" in result._repr_html_()
    assert result.to_pandas().level.tolist() == list(range(13))
    assert "years" in result.to_latex()
    words = "rare rules.py --at-least 12 --seed 1 --csv --plot tail.svg".split()
    assert cli(*words).out.splitlines()[-1].startswith("12,4.")


def test_odds_turns_to_it_unless_the_games_are_given(monkeypatch):
    monkeypatch.setattr("longodds.api.counting.worth_counting", lambda setup: False)
    rule = longodds.game(wins=12)(define(SIXES))
    result = longodds.odds(rule, seed=1)
    assert_holds(result, 6**-12)
    assert (result.method, result.games, result.splitting.trouble) == ("splitting", 10**6, None)
    assert sum(result.counts.values()) == 10**6
    assert "too few to go by" in str(result)
    assert longodds.replay(rule, cards=result.cards).won
    assert longodds.odds(rule, seed=1, games=1000).method == "simulation"


@pytest.mark.parametrize(
    ("source", "arguments", "error", "words"),
    [
        (SIXES, {}, longodds.BadInput, "names no win"),
        (SIXES, {"at_least": "lots"}, longodds.BadInput, "must be a number"),
        (SIXES, {"at_least": 1, "at_most": 2}, longodds.BadInput, "give one of"),
        (SIXES, {"at_least": 9, "precision": 1e-14}, longodds.BadInput, "share of the chance"),
        (SIXES, {"at_least": 9, "player": "lookahead"}, longodds.Refusal, "too slow"),
        ("def rule(deck): return 'odd'", {"at_least": 2}, longodds.BadInput, "--outcome 'odd'"),
        (SIXES, {"outcome": "foo"}, longodds.BadInput, "never the name"),
        (
            "def rule(deck): return deck.roll(6) > 5",
            {"at_least": 2},
            longodds.BadInput,
            "yes or no",
        ),
        (
            "def rule(deck): return 'Wow' if deck.roll(999) == 1 else 'Meh'",
            {"outcome": "wow"},
            longodds.BadInput,
            "Did you mean Wow",
        ),
        ("def rule(deck): return eval('1')", {"at_least": 2}, longodds.Refusal, "line 1"),
        (
            "def rule(deck): deck.given(deck.roll(6) > 6); return 1",
            {"at_least": 1},
            longodds.Refusal,
            "none of",
        ),
    ],
)
def test_refusals(source, arguments, error, words):
    with pytest.raises(error, match=words):
        longodds.rare(define(source), **arguments)


def test_a_fault_on_a_rare_deal_names_its_line_and_the_deal():
    rule = define("""
    def rule(deck):
        sixes = sum(deck.roll(6) == 6 for _ in range(12))
        return sixes + 0 // (11 - sixes)
    """)
    with pytest.raises(longodds.RuleError, match=r'line 3, in .* --cards "d6=.*ZeroDivision'):
        longodds.rare(rule, at_least=12)
