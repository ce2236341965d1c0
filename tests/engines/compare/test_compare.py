"""A comparison counts its rows or samples them on the same deals, and shows them in each form."""

import csv
import io
import math
from fractions import Fraction
from functools import cache
from math import comb

import pytest
from helpers import define, misleading, setup_of

import longodds
from longodds import BadInput, Estimate
from longodds.api import compare
from longodds.compiler.llvm import jit
from longodds.engines import means
from longodds.engines.exact.budget import Budget
from longodds.engines.jackpots import score_extremes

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
    monkeypatch.setattr(compare, "counted_briefly", lambda *_: "it is too large")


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


@pytest.mark.slow
@pytest.mark.parametrize("returned", ["health > 0", "health / 2"])
def test_a_paired_interval_holds_the_truth_and_is_narrow(returned, monkeypatch):
    rule = define(DUEL.replace("return health > 0", f"return {returned}"), "duel")
    truth = longodds.compare(rule, over="health=8,9").differences[1]
    assert isinstance(truth, Fraction)
    monkeypatch.setattr(compare, "counted_briefly", lambda *_: "it is too large")
    # The search for a large prize does not depend on the seed, so it is made once for each row.
    extremes = cache(lambda health: score_extremes(setup_of(rule, {"health": health})))
    monkeypatch.setattr(means, "score_extremes", lambda setup: extremes(setup.options["health"]))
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


def test_no_row_takes_the_first_choice_unless_that_is_asked_for():
    result = longodds.compare("red-black", "golf", games=10, threads=1)
    players = [(row.play, row.player) for row in result.related]
    assert players == [("best", "best"), ("fixed", "lookahead")]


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


EXPORT = "4 Imp, 4 Dart, 4 Wyrm, 4 Sun, 4 Axe, 4 Helm, 4 Staff, 4 Pot, 3 Moor, 3 Pass, 22 Crag"
COMBO = {"deck": EXPORT, "options": {"first": "Imp", "second": "Crag", "hand": 7}}
FIGHT = """
    import longodds
    CARDS = {"Rat": {"count": 5, "bite": 1}, "Bat": {"count": 3, "bite": 2},
             "Bomb": {"count": 1, "bite": 0}}
    @longodds.game(deck=CARDS)
    def rule(deck):
        return sum(-9 if card.name == "Bomb" else card.bite for card in deck.deal(2))
    """


@pytest.mark.optimised
@pytest.mark.slow
def test_each_row_has_the_player_that_odds_would_use(monkeypatch):
    monkeypatch.setattr(compare, "BRIEF", Budget(work=100_000))
    monkeypatch.setattr(compare, "_SIMULATION_SECONDS", 600)  # A busy machine plays every game.
    comparison = longodds.compare(
        misleading("stopping"), over="ranks=2,13", effort=6e4, seed=1, threads=1
    )
    small, large = comparison.related
    assert small.mean == longodds.odds(misleading("stopping"), ranks=2).mean > 1
    assert (large.player, large.games) == ("lookahead", 80) and large.mean.low > 1
    assert "lookahead plays" in str(comparison)


def test_with_nothing_to_seek_the_first_choice_is_taken():
    rule = define("def rule(deck, player):\n    return player.choose(['in', 'out'])")
    rows = longodds.compare(rule, over="ranks=1,2").related
    assert [row.distribution for row in rows] == [{"in": 1}] * 2


def test_a_second_over_makes_a_grid(cli, tmp_path):
    words = "compare red-black --over suits=2,4 --over ranks=1..2 --json --plot".split()
    answer = cli(*words, tmp_path / "grid.svg").json
    assert answer["labels"] == ["2, 1", "2, 2", "4, 1", "4, 2"]
    assert [row["mean"]["fraction"] for row in answer["related"]] == ["1/2", "2/3", "2/3", "1"]
    assert "suits 4" in (tmp_path / "grid.svg").read_text(encoding="utf-8")
    for over in ({"suits": [2, 4], "ranks": [1, 2]}, ("suits=2,4", "ranks=1,2")):
        assert longodds.compare("red-black", over=over).to_json() == answer
    assert "two things at most" in cli(*words[:6], "--over", "packs=1,2").err
    assert "ranks twice" in cli("compare", "red-black", *["--over", "ranks=1,2"] * 2).err


def test_room_comes_from_cards_that_the_rule_does_not_tell_apart():
    def chance(crags):
        none = [comb(60 - missing, 7) for missing in (4, crags, 4 + crags)]
        return 1 - Fraction(none[0] + none[1] - none[2], comb(60, 7))

    comparison = longodds.compare("opening-hand", over="Crag=10,20,25,40", **COMBO)
    assert comparison.values == [*map(chance, (10, 20, 25, 40))]
    both = longodds.compare("opening-hand", over=["Imp=4,5", "Crag=20,30"], **COMBO)
    assert both.values[:2] == [chance(20), chance(30)]
    assert {row.setup.pack.size for row in both.related} == {60}


@pytest.mark.parametrize(
    "rule",
    [
        FIGHT,
        FIGHT.replace('card.name == "Bomb"', "False").replace("card.bite", "card.rank"),
        FIGHT.replace("return sum(", "return len({c.name for c in deck.deal(3)}) or (")
        .replace("card.bite", "0")
        .replace(" or (-9", " + sum(-9"),
    ],
)
def test_if_the_rule_tells_them_all_apart_it_asks_which_makes_room(rule):
    with pytest.raises(BadInput, match="which makes room for Bomb, as in --room 'Rat'"):
        longodds.compare(define(rule), over="Bomb=0..2")


def test_the_room_may_be_named_and_a_count_of_none_is_no_slip(cli, write):
    run = cli("compare", write(FIGHT), "--over", "Bomb=0..2", "--room", "bat", "--json")
    assert [row["mean"]["fraction"] for row in run.json["related"]] == ["26/9", "4/9", "-2"]
    assert run.err == ""
    with pytest.raises(BadInput, match="Did you mean Bat"):
        longodds.compare("rules.py", over="Bomb=0..2", room="Batt")
    with pytest.raises(BadInput, match="room is for a comparison over the count of a card"):
        longodds.compare("rules.py", over="packs=1,2", room="Bat")


def test_a_checkpoint_keeps_the_card_that_made_room(tmp_path, monkeypatch):
    monkeypatch.setattr(compare, "counted_briefly", lambda *_: "it is too large")
    asked = {"over": "Bomb=1,2", "seed": 1, "checkpoint": tmp_path / "run.json"}
    longodds.compare(define(FIGHT), room="Bat", games=50, **asked)
    resumed = longodds.compare(define(FIGHT), games=80, **asked).related[1]
    assert (resumed.resumed_games, dict(resumed.setup.pack.names)["Bat"]) == (50, 2)


def test_a_card_that_the_rule_knows_by_part_of_its_name_makes_no_room():
    rule = define("def rule(deck):\n    return sum('Gem' in c.name for c in deck.deal(7)) == 4")
    deck = "9 Red Gem, 22 Land, 8 Imp, 8 Axe"
    assert len({*longodds.compare(rule, over="Land=20,25,30", deck=deck).values}) == 1


def test_a_value_is_not_both_fixed_and_varied():
    for fixed in ({"over": "ranks=1,2", "ranks": 3}, {"over": "hand=5,6", "options": {"hand": 7}}):
        with pytest.raises(BadInput, match="is given twice"):
            longodds.compare("opening-hand", **fixed)
