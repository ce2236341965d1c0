"""Each kind of outcome that a rule may return is counted, stored and shown."""

import csv
import io
import json
import math
import random
import sys
from collections import Counter
from dataclasses import replace
from fractions import Fraction

import pytest
from helpers import assert_agrees, assert_native_equals_cpython, define, setup_of
from marks import slow

import longodds
from longodds import Refusal, RuleError
from longodds.model.outcomes import cut_to_digits, read_value
from longodds.results.ranking import ByDecimal
from longodds.results.shown import as_csv
from longodds.runtime import tally
from longodds.runtime.float_counts import FloatCounts
from longodds.runtime.tally import Tally

HEAD = """
import enum, longodds
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple
class Side(enum.Enum):
    RED, BLACK = "r", "b"
class Level(enum.IntEnum):
    LOW, HIGH = 1, 5
class Pair(NamedTuple):
    won: bool
    side: Side
@dataclass
class Record:
    gain: float
    won: bool
@longodds.game({})
def rule(deck, player):
    card = deck.draw()
"""
HALF = Fraction(1, 2)


def rule_of(*lines, settings=""):
    return define(HEAD.format(settings) + "".join(f"    {line}\n" for line in lines))


@pytest.mark.parametrize(
    "returned, red, black",
    [
        ("0.95 if card.red else 2.0", "19/20", "2"),
        ("0.1 + 0.2 * card.red", "3/10", "1/10"),
        ("Fraction(1 + card.red, 3)", "2/3", "1/3"),
        ("-1.5 if card.red else True", "-3/2", "1"),
        ("(card.rank < 1 or 7) if card.red else 0.5", "7", "1/2"),
        ("Side.RED if card.red else Side.BLACK", "RED", "BLACK"),
        ("Level.HIGH if card.red else Level.LOW", "5", "1"),
        ("f'is {card.red}'", "is True", "is False"),
        ("'bust' if card.red else 17", "bust", "17"),
    ],
)
def test_the_keys_of_each_kind(returned, red, black, capsys):
    rule = rule_of(f"return {returned}")
    assert longodds.exact(rule).to_json()["distribution"] == {red: "1/2", black: "1/2"}
    assert_native_equals_cpython(setup_of(rule))
    runs = [
        longodds.simulate(rule, games=300, seed=1, backend=one) for one in ("python", "compiled")
    ]
    assert runs[0].to_json() | {"backend": "compiled"} == runs[1].to_json()
    assert runs[0].to_json()["counts"].keys() == {red, black}
    assert capsys.readouterr().err == ""


@pytest.mark.parametrize("answer", [longodds.exact, longodds.simulate])
def test_a_float_that_loses_digits_gets_one_notice(answer, capsys):
    result = answer(rule_of("return card.red / 3"))
    assert result.best_first == [Fraction(333333333333, 10**12), 0]
    assert capsys.readouterr().err.count("12 significant digits") == 1


@pytest.mark.parametrize("answer", [longodds.exact, longodds.simulate])
@pytest.mark.parametrize(
    "returned, cause",
    [
        ("float('inf') if card.name == 'AS' else 1.5", "finite"),
        ("float('nan')", "finite"),
        ("{'a': None}", "returned None as a"),
        ("{}", "returned 0 measures"),
        ("{'a': 1} if card.red else {'a': 1, 'b': 2}", "only some return 'b'"),
        ("{'a': 1} if card.red else 2", "only some return 'a'"),
        ("'17' if card.red else 17", "both the number 17 and the text"),
    ],
)
def test_what_is_no_outcome_is_an_error(returned, cause, answer):
    with pytest.raises(RuleError, match=cause):
        answer(rule_of(f"return {returned}"))


@pytest.mark.parametrize(
    "returned, names",
    [
        ("{'rank': card.rank, 'won': card.red}", ["rank", "won"]),
        ("Pair(card.red, Side.RED)", ["won", "side"]),
        ("Record(card.rank / 2, card.red)", ["gain", "won"]),
    ],
)
def test_each_measure_is_a_result_of_its_own(returned, names, tmp_path):
    rule = rule_of(f"return {returned}")
    assert_native_equals_cpython(setup_of(rule))
    exact, sampled = longodds.exact(rule), longodds.simulate(rule, games=4000, seed=1)
    assert exact.measures["won"].probability == HALF
    assert_agrees(sampled.measures["won"].probability, HALF)
    for result in (exact, sampled):
        assert list(result.to_json()["measures"]) == names
        assert result.mean == result.measures[names[0]].mean
        assert {row["measure"] for row in csv.DictReader(io.StringIO(as_csv(result)))} == set(names)
        assert "Chance of a win" in str(result) and "Chance of a win" in result._repr_html_()
    assert longodds.replay(rule, cards="AH").measures["won"] is True


def test_best_play_seeks_the_winning_names_or_the_first_measure():
    pick = "return 'win' if player.choose([False, True]) == card.red else 'loss'"
    assert longodds.exact(rule_of("card.red", pick, settings="wins='win'")).probability == 1
    assert longodds.solve(rule_of(pick, settings="wins='loss'"), games=20).counts == {1: 20}
    for answer in (longodds.exact, longodds.solve):
        with pytest.raises(Refusal, match="wins="):
            answer(rule_of(pick))
    both = longodds.exact(rule_of("n = player.choose(3)", "return {'up': n, 'down': -n}"))
    assert (both.mean, both.measures["down"].mean) == (2, -2)


def test_a_misspelt_win_is_pointed_out():
    assert "Is it 'banker'?" in str(
        longodds.exact(rule_of("return 'banker'", settings="wins='Banker'"))
    )


def test_names_stay_text_everywhere(tmp_path):
    result = longodds.exact(rule_of("return '=1+2' if card.red else '<b>$x_{&'"))
    assert {row["score"] for row in csv.DictReader(io.StringIO(as_csv(result)))} == {
        "'=1+2",
        "<b>$x_{&",
    }
    assert "<b>" not in result._repr_html_()
    assert r"\textless{}b\textgreater{}\$x\_\{\&" in result.to_latex()
    result.plot(tmp_path / "names.png")


def test_export():
    exact = longodds.exact("memory", options={"pairs": 2})
    assert exact.to_pandas().to_dict("list") == {
        "score": [2, 3],
        "chance": [1 / 3, 2 / 3],
        "this_good_or_better": [1 / 3, 1],
        "numerator": [1, 2],
        "denominator": [3, 3],
    }
    assert r"2 & 33.33\% & $\frac{1}{3}$ \\" in exact.to_latex()
    sampled = longodds.simulate("clock", games=100, seed=4)
    assert sampled.to_pandas().games.sum() == 100
    assert "seed 4" in sampled.to_latex() and "interval" in sampled.to_latex()
    assert len(longodds.exact("frustration", ranks=200, distribution=True).to_pandas()) > 700


def test_without_pandas_the_cause_is_named(monkeypatch):
    monkeypatch.setitem(sys.modules, "pandas", None)
    with pytest.raises(Refusal, match="pip install pandas"):
        longodds.exact("first-ace").to_pandas()


@pytest.mark.parametrize("scale", [slow("1"), "0.37"])
def test_many_scores_are_binned_alike_however_the_run_is_split(scale, monkeypatch, write):
    monkeypatch.setattr(tally, "MAX_SCORES", 1000)
    rule = rule_of(f"return {scale} * sum(c.rank * 13**at for at, c in enumerate(deck.deal(5)))")
    whole = longodds.simulate(rule, games=6000, seed=1)
    longodds.simulate(rule, games=2500, seed=1, backend="python", checkpoint="run.json")
    resumed = longodds.simulate(rule, games=6000, threads=1, checkpoint="run.json")
    assert (whole.counts, whole.examples, whole.mean) == (
        resumed.counts,
        resumed.examples,
        resumed.mean,
    )
    assert len(whole.counts) <= 1000 and "significant digits" in str(whole)
    monkeypatch.undo()
    assert longodds.simulate(rule, games=6000, seed=1).mean == whole.mean


@pytest.mark.parametrize(
    "number", [0.1 + 0.2, 1 / 3, -2.0, 99999999999.96, 1e-300, -0.0, 123456.789]
)
def test_the_quick_count_of_floats_equals_the_plain_one(number):
    quick, plain = Tally(games=3), Tally()
    quick.report_floats("", *FloatCounts.read([number], [3], [7]))
    plain.record(read_value(number), 7, 3)
    assert quick.settled() == plain


def test_floats_are_rounded_and_cut_in_bulk_as_they_are_one_by_one():
    dice = random.Random(1)
    numbers = [dice.uniform(-1, 1) * 10 ** dice.randint(-14, 10) for _ in range(3000)]
    numbers += [
        float(f"{dice.randrange(10**11, 10**12)}5e{-dice.randint(2, 20)}") for _ in range(999)
    ]
    numbers += [
        10.0**power * (1 + step * 1e-13) for power in range(-12, 11) for step in range(-9, 9)
    ]
    counts, _ = FloatCounts.read(numbers, [1] * len(numbers), range(len(numbers)))
    plain = [read_value(number) for number in numbers]
    assert Tally(floats=counts).settled().counts == Counter(plain)
    for digits in (1, 4):
        cut = Counter(cut_to_digits(score, digits) for score in plain)
        assert Tally(floats=counts.cut(digits)).settled().counts == cut


@pytest.mark.parametrize(
    "returned",
    [
        "a / b",
        "a / b if a > 9 else 0",
        "a / b if a > 9 else 'low'",
        "{'odd': a / -b, 'all': a > b}",
    ],
)
def test_very_many_floats_give_the_answer_that_cpython_gives(returned):
    rule = rule_of("a, b = deck.roll(400), deck.roll(400)", f"return {returned}")
    fast, plain = (
        replace(longodds.simulate(rule, games=3000, seed=1, threads=1, backend=one), backend=None)
        for one in ("compiled", "python")
    )
    assert isinstance(fast.counts, ByDecimal) == ("low" not in returned)
    assert (fast.counts, fast.examples) == (plain.counts, plain.examples)
    assert (fast.best_first, fast.median, fast.mean) == (plain.best_first, plain.median, plain.mean)
    assert fast.chance_of(1, 0.5, "none") == plain.chance_of(1, 0.5, "none")
    assert str(fast) == str(plain)
    for key in ("counts", "examples", "median"):
        assert fast.to_json().get(key) == plain.to_json().get(key)


def test_every_kind_of_outcome_resumes_from_a_checkpoint(write):
    rule = rule_of(
        "deck.given(card.rank > 3)",
        "return {'won': card.red, 'gain': card.rank / 4, 'suit': 'CDHS'[card.suit]}",
    )
    longodds.simulate(rule, games=300, seed=1, checkpoint="run.json")
    resumed = longodds.simulate(rule, games=900, checkpoint="run.json").to_json()
    assert resumed.pop("resumed_games") == 300
    assert json.dumps(resumed) == json.dumps(longodds.simulate(rule, games=900, seed=1).to_json())


ACES = "deck.given(card.rank < 3)", "return deck.draw().rank == card.rank"


def test_a_condition_gives_the_conditional_answer_and_its_chance():
    exact = longodds.exact(rule_of(*ACES))
    assert (exact.probability, exact.given) == (Fraction(3, 51), Fraction(2, 13))
    runs = [longodds.simulate(rule_of(*ACES), games=2000, seed=seed) for seed in range(100)]
    assert sum(run.probability.low <= 3 / 51 <= run.probability.high for run in runs) >= 90
    first = runs[0].to_json()
    assert first["games"] == 2000
    assert math.isclose(sum(first["counts"].values()), 2000 * first["given"]["value"])
    assert runs[0].chance_of(True) == runs[0].probability


def test_no_handler_can_keep_a_game_that_is_left_out():
    rule = rule_of("try: deck.given(card.red)", "except: pass", "finally: return card.red")
    assert_native_equals_cpython(setup_of(rule))
    assert longodds.simulate(rule, games=100, backend="python").probability.value == 1
    assert "Left out" in str(longodds.replay(rule, cards="AS"))


def test_a_condition_that_never_holds_is_said_so():
    rule = rule_of("deck.given(card.rank > 13)", "return True")
    assert "never holds" in str(exact := longodds.exact(rule, played=5))
    assert "held in no game" in str(sampled := longodds.simulate(rule, games=100))
    assert (exact.given, exact.mean, sampled.mean, sampled.counts) == (0, None, None, {})
    assert longodds.check(rule).passed


@pytest.mark.parametrize("in_cpython", ["pass", "import re; re.compile('')"])
def test_best_play_under_a_condition(in_cpython):
    steady = rule_of(in_cpython, "n = player.choose(3)", "deck.given(card.red)", "return n")
    assert longodds.exact(steady, ranks=1).mean == 2
    swayed = rule_of(in_cpython, "deck.given(player.choose(2) or card.red)", "return card.suit")
    with pytest.raises(Refusal, match="depends on the choices"):
        longodds.exact(swayed, ranks=1)


def test_solving_leaves_out_the_deals_that_do_not_count():
    rule = rule_of("deck.given(card.red)", "return player.choose(2) == card.suit")
    result = longodds.solve(rule, games=400, seed=1)
    assert_agrees(result.given, HALF)
    assert_agrees(result.probability, HALF)
    assert longodds.solve(rule, cards="AS").deals[0].verdict == "left out"
