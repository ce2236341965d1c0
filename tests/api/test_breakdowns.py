"""Groups, ratios and the list of games agree with the games that CPython plays one by one."""

import csv
import io
import json
import math
import statistics
from fractions import Fraction

import pytest
from helpers import define, rule_of, setup_of

import longodds
from longodds import BadInput, Refusal
from longodds.model.outcomes import Measures
from longodds.reference.referee import Referee

BET = """
def rule(deck):
    card = deck.draw()
    deck.given(card.rank != 7)
    stake = 2 if card.rank > 9 else 1
    gain = stake * 1.5 if card.rank > deck.draw().rank else -stake
    kind = "high" if card.rank > 7 else "=low, or so"
    return {"kind": kind, "won": gain > 0, "gain": gain, "stake": stake}
"""
# Some of these games are unfinished, and some overflow, so that CPython must play them.
AWKWARD = """
def rule(deck):
    roll = deck.roll(8)
    while roll == 1:
        pass
    deck.given(roll != 2)
    big = 3 ** (roll * 10) % 7
    if roll % 2:
        return {"big": big, "third": roll / 3, "deal": roll > 5}
    return {"big": big, "deal": roll > 5, "third": roll / 3}
"""


def one_by_one(rule, games, seed=1, max_steps=None):
    referee = Referee(setup_of(rule), max_steps)
    outcomes = (referee.play_deal(seed, deal) for deal in range(games))
    return [dict(one) if isinstance(one, Measures) else None for one in outcomes]


def test_exact_groups_and_ratio():
    result = longodds.exact(define(BET), by="kind", ratio="gain/stake")
    low, high = result.groups["=low, or so"], result.groups["high"]
    assert (low.given, high.given) == (Fraction(1, 2), Fraction(1, 2))
    assert list(high.measures) == ["won", "gain", "stake"]
    assert (low.probability, high.probability) == (Fraction(10, 51), Fraction(38, 51))
    assert high.measures["stake"].mean == Fraction(10, 6)
    assert result.ratio == result.measures["gain"].mean / Fraction(8, 6)
    assert low.ratio == Fraction(10, 51) * Fraction(3, 2) - Fraction(41, 51)
    for kind, group in result.groups.items():
        assert longodds.replay(define(BET), **group.replay).measures["kind"] == kind


def test_groups_of_an_approximation_have_bounds():
    rule = rule_of(
        "rolls = 1",
        "while deck.roll(2) == 1: rolls += 1",
        "return {'long': rolls > 3, 'odd': rolls % 2 == 1}",
    )
    groups = longodds.odds(rule, by="odd").groups
    for odd, given, long in (
        (0, Fraction(1, 3), Fraction(1, 4)),
        (1, Fraction(2, 3), Fraction(1, 16)),
    ):
        for bounded, truth in ((groups[odd].given, given), (groups[odd].probability, long)):
            assert bounded.low <= truth <= bounded.high < bounded.low + 1e-9


@pytest.mark.parametrize("backend", ["compiled", "python"])
def test_sampled_groups_are_those_of_the_games(backend):
    rule = define(BET)
    result = longodds.simulate(
        rule, games=2000, seed=1, by="stake", ratio=("gain", "stake"), backend=backend
    )
    games = [(deal, one) for deal, one in enumerate(one_by_one(rule, 2000)) if one]
    for stake, group in result.groups.items():
        own = [(deal, one) for deal, one in games if one["stake"] == stake]
        gains = [float(one["gain"]) for _, one in own]
        assert (group.counted, group.given.value) == (len(own), len(own) / len(games))
        assert group.measures["gain"].mean.value == pytest.approx(statistics.mean(gains))
        assert group.measures["gain"].variance.value == pytest.approx(statistics.variance(gains))
        assert group.ratio.value == pytest.approx(statistics.mean(gains) / stake)
        assert group.replay == {"seed": 1, "deal": own[0][0]}


def test_intervals_of_a_ratio_and_a_variance_hold_the_truth():
    rule = define(BET)
    known = longodds.exact(rule, ratio="gain/stake")
    runs = [
        longodds.simulate(rule, games=3000, seed=seed, ratio="gain/stake", threads=1)
        for seed in range(60)
    ]
    variance = known.measures["gain"].variance
    for found, truth in (
        ([run.ratio for run in runs], known.ratio),
        ([run.measures["gain"].variance for run in runs], variance),
    ):
        assert sum(one.low <= truth <= one.high for one in found) >= 54
        spread = statistics.stdev(one.value for one in found)
        assert found[0].high - found[0].low < 2 * 3 * spread


def test_a_ratio_over_a_mean_that_may_be_0_has_no_ends():
    rule = rule_of("return {'a': deck.roll(6), 'b': deck.roll(3) - 2, 'none': 0}")
    sampled = longodds.simulate(rule, games=500, seed=1, ratio="a/b")
    assert (sampled.ratio.low, sampled.ratio.high) == (-math.inf, math.inf)
    for result in (
        longodds.exact(rule, ratio="a/b"),
        longodds.simulate(rule, games=9, ratio="a/none"),
    ):
        assert result.ratio is None and "is 0" in str(result)


@pytest.mark.parametrize("backend", ["compiled", "python"])
def test_each_game_lists_every_kind_of_ending(backend, tmp_path):
    rule, file = define(AWKWARD), tmp_path / "games.csv"
    how = {"games": 300, "seed": 1, "max_steps": 50, "backend": backend}
    rows = longodds.simulate(rule, each_game=True, **how).each_game
    expected = [
        (deal, *((one["big"], float(one["third"]), one["deal"]) if one else [None] * 3))
        for deal, one in enumerate(one_by_one(rule, 300, max_steps=50))
    ]
    names = ["deal", "big", "third", "deal (measure)"]
    assert [tuple(map(row.get, names)) for row in rows] == expected
    frame = rows.to_pandas()[names]
    assert [
        tuple(None if one != one else one for one in row) for row in frame.to_numpy().tolist()
    ] == expected
    longodds.simulate(rule, each_game=file, **how)
    read = csv.DictReader(io.StringIO(file.read_text(encoding="utf-8")))
    assert [
        tuple(float(row[name]) if row[name] else None for name in names) for row in read
    ] == expected


def test_a_lone_score_and_a_name_in_a_file(cli, tmp_path):
    file = tmp_path / "games.csv"
    cli("simulate", "accordion", "--games", "1001", "--seed", "1", "--each-game", str(file))
    head, *lines = file.read_text(encoding="utf-8").splitlines()
    assert head == "deal,score" and len(lines) == 1001
    assert lines[1000] == f"1000,{longodds.replay('accordion', seed=1, deal=1000).score}"
    longodds.simulate(define(BET), games=50, seed=1, each_game=file)
    kinds = {row["kind"] for row in csv.DictReader(io.StringIO(file.read_text(encoding="utf-8")))}
    assert kinds == {"high", "'=low, or so", ""}
    longodds.simulate(rule_of("deck.given(False)", "return 1"), games=2, each_game=file)
    assert file.read_text(encoding="utf-8") == "deal,score\n0,\n1,\n"


def test_rows_start_again_when_the_step_limit_rises(tmp_path):
    rule = rule_of(
        "n = 200_000 if deck.roll(40) == 1 else 1", "for _ in range(n): pass", "return n"
    )
    file = tmp_path / "games.csv"
    for each_game in (True, file):
        result = longodds.simulate(rule, games=300, seed=1, each_game=each_game)
        rows = result.each_game or [*csv.DictReader(io.StringIO(file.read_text(encoding="utf-8")))]
        assert [int(row["deal"]) for row in rows] == [*range(300)]
        assert sum(int(row["score"]) > 1 for row in rows) == result.counts[200_000]


def test_a_checkpoint_keeps_groups_and_lists_all_its_games(tmp_path):
    rule, file = define(BET), tmp_path / "run.json"
    how = {"seed": 1, "by": "kind", "ratio": "gain/stake"}
    longodds.simulate(rule, games=400, checkpoint=file, **how)
    resumed = longodds.simulate(rule, games=900, checkpoint=file, **how)
    whole = longodds.simulate(rule, games=900, each_game=True, **how)
    assert resumed.resumed_games == 400
    assert (resumed.ratio, resumed.to_json()["groups"]) == (whole.ratio, whole.to_json()["groups"])
    with pytest.raises(Refusal, match='by is "kind" there'):
        longodds.simulate(rule, games=1000, checkpoint=file, seed=1)
    listed = longodds.simulate(rule, games=1000, checkpoint=file, each_game=True, **how)
    assert [*listed.each_game][:900] == [*whole.each_game] and len(listed.each_game) == 1000
    assert longodds.simulate(rule, games=1000, checkpoint=file, **how).resumed_games == 1000


@pytest.mark.slow
def test_a_cluster_gives_the_same(write):
    from distributed import Client

    how = {"games": 3000, "seed": 1, "by": "won", "ratio": "gain/stake", "each_game": True}
    with Client(
        n_workers=1, threads_per_worker=2, processes=True, dashboard_address=None
    ) as client:
        there = longodds.simulate(define(BET), cluster=client, **how)
    here = longodds.simulate(define(BET), **how)
    assert there.to_json()["groups"] == here.to_json()["groups"] and there.ratio == here.ratio
    assert [*there.each_game] == [*here.each_game]


@pytest.mark.parametrize("ask", [longodds.exact, longodds.simulate])
@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"by": "knd"}, "no measure called knd. Did you mean kind"),
        ({"ratio": "gain/bet"}, "no measure called bet"),
        ({"ratio": "gain"}, "two measures"),
        ({"ratio": "gain/kind"}, "kind has names"),
    ],
)
def test_a_slip_is_named(ask, arguments, cause):
    with pytest.raises(BadInput, match=cause):
        ask(define(BET), **arguments)


def test_what_is_past_a_limit_is_refused():
    with pytest.raises(BadInput, match="returns one value"):
        longodds.odds("frustration", by="score")
    for ask in (longodds.exact, longodds.simulate):
        with pytest.raises(Refusal, match="over 1,000 different values"):
            ask(rule_of("return {'a': deck.roll(3000), 'b': 1}"), by="a")
    with pytest.raises(Refusal, match="at most 10,000,000 rows"):
        longodds.simulate("accordion", games="11M", each_game=True)


@pytest.mark.parametrize("command", [["exact"], ["simulate", "--games", "2k", "--seed", "1"]])
def test_every_form_shows_the_groups_and_the_ratio(command, cli, write, tmp_path):
    file = write(BET)
    words = command[0], str(file), *command[1:], "--by", "kind", "--ratio", "gain/stake"
    text = cli(*words, "--plot", str(tmp_path / "chart.svg")).out
    assert "Ratio gain/stake" in text and "Replay a game in which kind is" in text
    assert "gain/stake" in (tmp_path / "chart.svg").read_text(encoding="utf-8")
    answer = json.loads(cli(*words, "--json").out)
    assert answer["groups"].keys() == {"high", "=low, or so"}
    assert answer["groups"]["high"]["given"]["value"] == pytest.approx(0.5, abs=0.05)
    rows = [*csv.DictReader(io.StringIO(cli(*words, "--csv").out))]
    (ratio,) = (row for row in rows if (row["group"], row["statistic"]) == ("high", "ratio"))
    assert float(ratio["value"]) == pytest.approx(answer["groups"]["high"]["ratio"]["value"])
    last = [*csv.DictReader(io.StringIO(cli(*words[:-4], *words[-2:], "--csv").out))][-1]
    assert float(last["ratio"]) == pytest.approx(answer["ratio"]["value"])


def test_a_notebook_and_a_data_frame_have_the_groups():
    result = longodds.simulate(define(BET), games=5000, seed=1, by="won")
    assert "Commonest kind" in result._repr_html_() and "Mean gain" in result.to_latex()
    assert set(result.to_pandas()["group"]) == {0, 1}
    assert "The odds are of the" in str(result.groups[True]) and "won is 1" in str(
        result.groups[True]
    )


def test_an_estimate_formats_like_a_number():
    estimate = longodds.Estimate(0.2416, 0.2389, 0.2443)
    assert (f"{estimate:.1%}", f"{estimate:8.3f}", round(estimate, 2)) == (
        "24.2%",
        "   0.242",
        0.24,
    )
