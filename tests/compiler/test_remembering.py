"""What is known of an unchanged rule is not worked out again, and any edit takes effect."""

import pytest
from helpers import DATA, define, job_of, setup_of
from marks import slow

import longodds
from longodds.api import counting
from longodds.compiler import pipeline, translation
from longodds.compiler.native.batches import rule_kernel
from longodds.engines.exact.budget import Budget
from longodds.engines.learning import learner
from longodds.model.players import PlayerKind

pytestmark = pytest.mark.remembers
RULE = """
from dataclasses import dataclass, field
from math import floor as whole
import house

BONUS = {"low": [1], "high": [10]}

@dataclass(order=True)
class Held:
    rank: int = field(compare=True)
    extra: int = 100

def rule(deck, *, times=1):
    held = Held(deck.roll(1))
    return times * (whole(house.bar() + 0.5) + BONUS["high"][0] + held.extra + (held > Held(0)))
"""
HOUSE = "def bar(): return 1000"
LADDER = """
def rule(deck):
    rung, last = 0, deck.draw()
    for card in deck:
        rung, last = rung + 1 if card.rank > last.rank else 0, card
        if rung == 5: return True
    return False
"""


@pytest.fixture
def calls(monkeypatch, tmp_path):
    """Gives an empty cache, and the list of the slow steps that have been taken since."""
    monkeypatch.setenv("LONGODDS_CACHE", str(tmp_path / "cache"))
    made = []
    for module, name in ((translation, "infer"), (counting, "count"), (learner, "first_look")):

        def noted(*arguments, name=name, real=getattr(module, name)):  # noqa: B008
            made.append(name)
            return real(*arguments)

        monkeypatch.setattr(module, name, noted)
    return made


def score(file, **more):
    (only,) = longodds.simulate(file, games=2, backend="compiled", **more).counts
    return only


@pytest.mark.parametrize(
    "old, new, expected",
    [
        ("1000", "2000", 2111),
        ("[10]", "[20]", 1121),
        ("= 100", "= 200", 1211),
        ("floor", "ceil", 1112),
        ("compare=True", "compare=False", 1110),
        ("times=1", "times=2", 2222),
    ],
)
def test_an_unchanged_rule_is_analysed_once_and_any_edit_takes_effect(
    old, new, expected, calls, write
):
    write(HOUSE, "house.py")
    assert score(write(RULE)) == score(write(RULE)) == 1111
    assert calls == ["infer"]
    write(HOUSE.replace(old, new), "house.py")
    assert score(write(RULE.replace(old, new))) == expected


def test_a_value_that_changes_with_no_edit_takes_effect(calls):
    rule = define("PAY = [[1]]\ndef rule(deck, *, times=1): return times * PAY[0][0] * deck.size")
    assert score(rule) == 52
    rule.__globals__["PAY"][0][0] = 2
    assert score(rule) == 104
    assert (score(rule, options={"times": 3}), score(rule, ranks=1)) == (312, 8)
    cards = define("def rule(deck): return deck.draw().cost")
    for cost in (1, 2, 2.5):
        assert score(cards, deck={"Bolt": {"count": 1, "cost": cost}}) == cost


def test_a_moved_line_is_named_where_it_now_is(calls, write):
    source = "def rule(deck):\n    return deck.draw().rank == 14"
    for blank_lines in (0, 2):
        (mistake,) = pipeline.analyse(setup_of(write("#\n" * blank_lines + source))).mistakes
        assert f"line {blank_lines + 2}" in mistake


@pytest.mark.parametrize("game", [slow("crypt.py"), "puzzles.py:memory", slow("goldfish.py")])
def test_a_remembered_program_gives_the_same_code_and_games(game, calls):
    texts, counts = set(), []
    for _ in range(2):
        setup = setup_of(f"{DATA}/questions/{game}")
        texts.add(
            str(rule_kernel(pipeline.lower(setup), setup, 99, PlayerKind.RANDOM).native.module)
        )
        counts.append(job_of(setup, "random").runner().play(1, 0, 20))
    assert (len(texts), calls, counts[0]) == (1, ["infer"], counts[1])


def test_a_remembered_program_is_counted_alike(calls):
    first, second = (longodds.exact(f"{DATA}/questions/puzzles.py:monty") for _ in range(2))
    assert first.to_json() == second.to_json()


def test_a_damaged_cache_costs_only_time(calls, write, tmp_path):
    write(HOUSE, "house.py")
    score(write(RULE))
    for file in (tmp_path / "cache").iterdir():
        file.write_bytes(file.read_bytes()[:-9] + b"something")
    assert (score(write(RULE)), calls) == (1111, ["infer", "infer"])


def test_a_count_that_failed_is_not_tried_again_unless_it_has_more_work(calls, monkeypatch):
    monkeypatch.setattr("longodds.api.methods.BRIEF", Budget(work=20_000))
    first, second = (longodds.odds(define(LADDER), games=100, seed=1) for _ in range(2))
    assert first.to_json() == second.to_json()
    assert calls.count("count") == 1
    assert longodds.odds(define(LADDER), ranks=5, suits=2, games=100).method == "exact"
    assert longodds.odds(define(LADDER), ranks=6, games=100).method == "simulation"
    assert longodds.odds(define(LADDER), ranks=6, games=100, seconds=2000).method == "exact"


def test_a_count_that_the_clock_ended_is_tried_again(calls, monkeypatch):
    monkeypatch.setattr("longodds.api.methods.BRIEF", Budget(seconds=1e-9, work=20_000))
    monkeypatch.setattr("longodds.engines.exact.budget._SECONDS_BETWEEN_CHECKS", 0)
    for _ in range(2):
        assert "ran out of time" in longodds.odds(define(LADDER), games=100).not_counted
    assert calls.count("count") == 2


def test_a_table_is_learned_once(calls):
    rule = define("def rule(deck, player): return player.choose(3, view=deck.roll(2))")
    first = longodds.simulate(rule, player="learned", effort=500, games=10)
    assert longodds.replay(rule, player="learned", effort=first.effort).score == 2
    assert longodds.replay(rule, player="learned", effort=500, minimize=True).score == 0
    assert calls.count("first_look") == 2


@pytest.mark.optimised
def test_a_hopeless_count_is_given_up_from_its_growth(calls):
    reason = longodds.odds(define(LADDER), games=100).not_counted
    assert "multiplying far past the count's limit of work" in reason
    assert int(reason.split("there were ")[1].split()[0].replace(",", "")) < 2_000_000
