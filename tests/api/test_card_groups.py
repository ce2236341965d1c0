"""Groups of cards, and what one copy of each card is worth."""

import json
from fractions import Fraction
from math import comb

import pytest
from helpers import define, rule_of, setup_of

import longodds
from longodds import BadInput

EXPORT = """Deck
4 Lightning Bolt (M10) 146
4 Urza, Lord High Artificer (MH1) 75
1 Sol Ring (C21) 263
12 Mountain (M21) 269
10 Forest (M21) 272
29 Llanowar Elves (M19) 314
"""
LANDS = "land=mountain, FOREST"


@pytest.mark.parametrize(
    "group", [LANDS, [LANDS], {"Land": ["Mountain", "Forest"]}, ["Land=Forest", "land=Mountain"]]
)
def test_mulligan_takes_a_real_export(group):
    grouped = longodds.exact("mulligan", deck=EXPORT, group=group)
    assert grouped.probability == longodds.exact("mulligan", deck="22 Land, 38 Spell").probability


def test_more_lands_means_more_of_the_group():
    rows = longodds.compare("mulligan", deck=EXPORT, group=LANDS, over="Land=20..21").related
    plain = [longodds.exact("mulligan", deck=f"{n} Land, {60 - n} Spell") for n in (20, 21)]
    assert [row.probability for row in rows] == [row.probability for row in plain]


def test_names_are_matched_in_any_case_and_may_hold_commas(cli, write):
    file = write(EXPORT, "deck.txt")
    words = ["--group", "Fuse=urza, lord high artificer,sol ring", "--first", "lightning bolt"]
    answer = json.loads(cli("odds", "opening-hand", "--deck", str(file), *words, "--json").out)
    misses = comb(56, 10) + comb(55, 10) - comb(51, 10)
    assert Fraction(answer["probability"]["fraction"]) == 1 - Fraction(misses, comb(60, 10))


def test_a_group_keeps_the_attributes_that_its_cards_share():
    deck = {
        "Elf": {"count": 2, "kind": "creature", "cost": 1},
        "Bolt": {"count": 1, "kind": "spell", "cost": 1},
        "Bear": {"count": 3, "kind": "creature", "cost": 2},
    }
    pack = setup_of(rule_of("return 1"), deck=deck, group="Beast=Elf,Bear").pack
    assert pack.names == (("Beast", 5), ("Bolt", 1))
    assert pack.attributes == {"Beast": {"kind": "creature"}, "Bolt": {"kind": "spell", "cost": 1}}


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"group": "Land=Mountian"}, "no such card. Did you mean Mountain"),
        ({"group": "Land="}, "names no card"),
        ({"group": "Land"}, "a name and its cards"),
        ({"group": "Land=Forest,forest"}, "Forest is grouped twice"),
        ({"group": ["Land=Forest", "Green=Forest"]}, "twice, in Land and Green"),
        ({"group": LANDS, "deck": None, "ranks": 13}, "for a deck list"),
        ({}, "--group"),
    ],
)
def test_a_slip_in_a_group_is_named(arguments, cause):
    with pytest.raises(BadInput, match=cause):
        longodds.odds("mulligan", **{"deck": EXPORT} | arguments)


def test_a_mistyped_card_in_an_option_gets_the_nearest():
    with pytest.raises(BadInput, match="Did you mean Lightning Bolt"):
        longodds.odds("opening-hand", deck=EXPORT, options={"first": "Lightnin Bolt"})


@pytest.mark.parametrize("command", ["simulate", "rare", "replay", "solve", "check"])
def test_every_command_takes_a_group(command, cli, write):
    rule = write("def rule(deck):\n    return deck.draw().name == 'Red'\n")
    more = {"simulate": ["--games", "9"], "rare": ["--precision", "50%"]}.get(command, [])
    run = cli(
        command, str(rule), "--deck", "2 Ruby, 1 Rose, 3 Sky", "--group", "Red=Ruby,Rose", *more
    )
    assert run.status == 0 and "2 names" in run.out


def test_each_card_is_ranked_and_no_other_card_changes_rank():
    rule = rule_of("return sum(card.rank for card in deck.deal(2))")
    comparison = longodds.compare(rule, deck="1 One, 2 Two, 1 Three", packs=1, each_card=True)
    assert comparison.labels == ("whole deck", "One", "Two", "Three")
    assert comparison.values == [4, Fraction(14, 3), 4, Fraction(10, 3)]
    lowest = longodds.compare(rule, deck="1 One, 1 Two", packs=2, each_card=True, minimize=True)
    assert lowest.labels == ("whole deck", "Two", "One")
    assert lowest.values == [3, Fraction(8, 3), Fraction(10, 3)]


def test_each_card_says_what_is_within_noise(monkeypatch, tmp_path):
    monkeypatch.setattr("longodds.api.compare.counted_briefly", lambda *_: "it is to be simulated")
    rule = define("""
        def rule(deck):
            return sum({"Gold": 9, "Tin": 1, "Lead": -7}[card.name] for card in deck.deal(3))
    """)
    comparison = longodds.compare(
        rule, deck="3 Gold, 3 Tin, 3 Lead", each_card=True, games=9000, seed=1
    )
    assert comparison.labels == ("whole deck", "Lead", "Tin", "Gold")
    for gap, truth in zip(comparison.differences[1:], (3, 0, -3), strict=True):
        assert gap.low < truth < gap.high
    assert comparison.to_json()["within_noise"] == [False, False, True, False]
    assert list(comparison.to_pandas()["within_noise"]) == [0, 0, 1, 0]
    assert [
        line.split()[0] for line in str(comparison).splitlines() if line.endswith("within noise")
    ] == ["Tin"]
    comparison.plot(tmp_path / "cards.svg")
    assert "one copy fewer" in (tmp_path / "cards.svg").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "over", [["sides=4..10", "mode=low,high"], ["mode=low,high", "sides=4..10"]]
)
def test_a_grid_marks_the_nearest_row_of_each_series(over):
    rule = define(
        "def rule(deck, *, sides=6, mode='low'):\n    return deck.roll(sides) + (mode == 'high')"
    )
    comparison = longodds.compare(rule, over=over, target=4)
    marked = {frozenset(comparison.coordinates[at]) for at in comparison.nearest_in_series}
    assert marked == {frozenset(("7", "low")), frozenset(("5", "high"))}
    assert str(comparison).count("nearest to the target") == 2


def test_a_large_grid_is_a_heat_map():
    from longodds.ui.views.comparison_chart import comparison_chart

    rule = define("def rule(deck, *, a=1, b=1):\n    return deck.roll(a) + b")
    (image,) = comparison_chart(longodds.compare(rule, over=["a=1..7", "b=1,2"])).axes[0].images
    assert image.get_array().tolist() == [[(a + 1) / 2 + b for b in (1, 2)] for a in range(1, 8)]


def test_a_name_with_a_comma_is_one_value_of_a_comparison():
    deck = "4 Jace, the Sculptor\n6 Opt\n30 Island"
    over, options = "first=jace,the sculptor, Opt", {"second": "Island"}
    found = longodds.compare("opening-hand", deck=deck, over=over, options=options)
    assert [row.setup.options["first"] for row in found.related] == ["Jace, the Sculptor", "Opt"]
