"""Comparisons: exact rows, sampled rows on the same deals, and their forms."""

import csv
import io
import math
from fractions import Fraction

import pytest
from helpers import define

import longodds
from longodds import BadInput, Estimate
from longodds.api import compare
from longodds.compiler.native import jit

LANDS = """
import longodds
@longodds.game(deck="4 Bolt, 24 Land, 32 Other")
def lands(deck):
    return sum(deck.draw().name == "Land" for _ in range(7)) >= 3
"""
DUEL = """
def duel(deck, *, health=10):
    deck.given(deck.roll(4) > 1 or health > 8)
    while deck and health > 0:
        health -= deck.draw().rank > 9 and deck.roll(2) == 1
    return health > 0
"""


@pytest.fixture
def sampled(monkeypatch):
    """No row is counted."""
    monkeypatch.setattr(compare, "worth_counting", lambda setup: False)


def at_least_three(lands):
    hands = (math.comb(lands, held) * math.comb(60 - lands, 7 - held) for held in range(3, 8))
    return Fraction(sum(hands), math.comb(60, 7))


def test_a_sweep_of_a_card_is_exact(cli, write):
    run = cli("compare", write(LANDS), "--over", "land=20..28", "--target", "50%", "--json")
    chances = [at_least_three(lands) for lands in range(20, 29)]
    assert [Fraction(row["probability"]["fraction"]) for row in run.json["related"]] == chances
    assert [Fraction(one["fraction"]) for one in run.json["differences"]] == [
        chance - chances[0] for chance in chances
    ]
    assert run.json["related"][0]["deck"]["cards"] == {"Bolt": 4, "Land": 20, "Other": 36}
    assert run.json["labels"][run.json["nearest"]] == "22"
    assert "Other makes room" in run.json["remarks"][0]


def test_two_deck_lists_two_files_and_two_players(cli, write):
    write("20 Land\n40 Other", "few.txt")
    write("Name,Count\nLand,28\nOther,32", "many.csv")
    decks = cli("compare", write(LANDS), "--over", "deck=few.txt,many.csv", "--json").json
    assert Fraction(decks["differences"][1]["fraction"]) == at_least_three(28) - at_least_three(20)
    write(LANDS.replace(">= 3", ">= 0"), "easy.py")
    files = cli("compare", "rules.py", "--seed", 1, "easy.py", "--json").json
    assert files["labels"] == ["rules.py", "easy.py"]
    players = longodds.compare("red-black", over={"player": ["first", "best"]}, ranks=1, suits=2)
    assert players.differences == (0, Fraction(1, 2))


def test_sampled_rows_are_those_of_simulate_and_share_one_compile(sampled, monkeypatch):
    compiled, rule = [], define(DUEL + "# one compile", "duel")
    original = jit._prepare
    monkeypatch.setattr(jit, "_prepare", lambda *args: compiled.append(original(*args)))
    monkeypatch.setattr(jit, "_entries", {})
    result = longodds.compare(rule, over="health=6..10", games=3000, seed=1)
    longodds.compare(define(LANDS, "lands"), over="Land=20..24", games=10)
    assert len(compiled) == 2
    for health, row in zip(range(6, 11), result.related, strict=True):
        alone = longodds.simulate(rule, options={"health": health}, games=3000, seed=1)
        assert (row.counts, row.probability, row.given) == (
            alone.counts,
            alone.probability,
            alone.given,
        )


@pytest.mark.parametrize("returned", ["health > 0", "health / 2"])
def test_a_paired_interval_holds_the_truth_and_is_narrow(returned, monkeypatch):
    rule = define(DUEL.replace("return health > 0", f"return {returned}"), "duel")
    truth = longodds.compare(rule, over="health=8,9").differences[1]
    assert isinstance(truth, Fraction)
    monkeypatch.setattr(compare, "worth_counting", lambda setup: False)
    runs = [longodds.compare(rule, over="health=8,9", games=2000, seed=seed) for seed in range(40)]
    assert sum(run.differences[1].low <= truth <= run.differences[1].high for run in runs) >= 35
    paired, *rows = (one.high - one.low for one in (runs[0].differences[1], *runs[0].values))
    assert paired < 0.8 * math.hypot(*rows)


def test_an_exact_row_beside_a_sampled_one():
    for games in (("clock", "one-handed"), ("one-handed", "clock")):
        result = longodds.compare(*games, games=2000, seed=1)
        first, second = map(float, result.values)
        assert {type(value) for value in result.values} == {Fraction, Estimate}
        assert result.differences[1].low < second - first < result.differences[1].high


def test_rows_never_mix_best_play_with_the_first_choice(capsys):
    result = longodds.compare("red-black", "golf", games=100)
    assert [(row.play, row.player) for row in result.related] == [("fixed", "first")] * 2
    assert capsys.readouterr().err.count("first choice") == 1


def test_a_comparison_resumes_from_a_checkpoint(sampled, write):
    file, arguments = write(DUEL), {"over": "health=7..9", "seed": 1}
    longodds.compare(file, games=500, checkpoint="run.json", **arguments)
    resumed = longodds.compare(file, games=1500, checkpoint="run.json", **arguments)
    assert resumed.related[0].resumed_games == 500
    assert resumed.differences == longodds.compare(file, games=1500, **arguments).differences


def test_its_forms(sampled, cli, write, tmp_path):
    run = cli(
        "compare",
        write(DUEL),
        "--over",
        "health=7,9",
        "--games",
        500,
        "--seed",
        3,
        "--csv",
        "--plot",
        "a.svg",
    )
    rows = list(csv.DictReader(io.StringIO(run.out)))
    assert [(row["row"], row["seed"]) for row in rows] == [("7", "3"), ("9", "3")]
    assert float(rows[1]["difference_low"]) < float(rows[1]["difference"])
    assert "<svg" in (tmp_path / "a.svg").read_text()
    result = longodds.compare("rules.py", over=("health", [7, 9]), games=500, seed=3)
    assert list(result.to_pandas().columns) == list(rows[0])
    for text in (str(result), result.to_latex(), result._repr_html_()):
        assert "seed 3" in text and "interval" in text


@pytest.mark.parametrize(
    "arguments, cause",
    [
        ({}, "two games, or --over"),
        ({"over": "Land"}, "a name and its values"),
        ({"over": "Lnad=1,2"}, "Did you mean Land"),
        ({"over": "Land=20,57"}, "room for at most 56"),
        ({"over": "Land=1..1000000000000"}, "limit of 200 rows"),
        ({"over": "player=first,wise"}, "player must be one of"),
        ({"over": "Land=1,2", "target": "high"}, "target is a chance"),
        ({"over": "Land=1,2", "target": 30}, "such as 30%"),
    ],
)
def test_a_senseless_comparison_is_refused(arguments, cause):
    with pytest.raises(BadInput, match=cause):
        longodds.compare(define(LANDS, "lands"), **arguments)


def test_names_with_no_win_are_compared_by_their_chances():
    rule = define("def rule(deck): return 'wild' if deck.draw().joker else 'plain'")
    assert str(longodds.compare(rule, over="jokers=0,4", ranks=1)).splitlines()[3:6] == [
        "Jokers  plain  wild",
        "0       100%   0%",
        "4       50%    50%",
    ]
