"""A chart says what a player does, and a saved policy does the same."""

from pathlib import Path

import pytest
from helpers import define, rule_of
from marks import slow

import longodds
from longodds import BadInput

PRELUDE = """
from collections import Counter
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

class Move(Enum):
    STOP, GO = 1, 2
class Seen(NamedTuple):
    total: int
    last_card: int
@dataclass(frozen=True)
class Held:
    total: int
    last_card: int
@dataclass(frozen=True)
class Take:
    amount: int
    def __str__(self): return f"take {self.amount}"
"""


def drawing(view, options='["go", "stop"]'):
    """Returns a game of drawing up to 6, in which the first option goes on."""
    return define(f"""{PRELUDE}
def rule(deck, player):
    total, card, cards = 0, deck.draw(), []
    while True:
        total, last = total + card.rank, card.rank
        cards.append(card)
        if total > 6: return 0
        options = {options}
        if player.choose(options, view={view}) != options[0]: return total
        card = deck.draw()
""")


def doubling():
    return define(f"""{PRELUDE}
def rule(deck, player):
    die, may_double = deck.roll(3), deck.roll(2) == 1
    options = ["fold", "call"] + ["double"] * may_double
    move = player.choose(options, view=Seen(die, 0))
    return {{"fold": 0, "call": die - 1.5, "double": 4 * die - 9}}[move]
""")


LEARNED = {"player": "learned", "effort": "30k", "games": 2000, "seed": 1}


@pytest.mark.parametrize(
    "view",
    ["Seen(total, last)", slow("Held(total, last)"), '{"total": total, "last_card": last}'],
)
def test_the_axes_have_the_names_that_the_view_gives_them(view):
    rule = drawing(view)
    for result in (
        longodds.exact(rule, ranks=3, strategy=True),
        longodds.simulate(rule, ranks=3, strategy=True, **LEARNED),
    ):
        assert result.axes == ("total", "last_card")
        assert result.to_json()["axes"] == ["total", "last_card"]
        assert "total \\ last card  1" in str(result)
        assert "total \\ last card" in result._repr_html_()
        chart = {cell.view: cell.words for cell in result.chart}
        assert (chart["2", "1"], chart["6", "3"]) == ("go", "stop")


def test_a_cell_says_what_to_do_if_its_first_choice_is_not_offered():
    for result in (
        longodds.odds(doubling(), strategy=True),
        longodds.simulate(doubling(), player="best", games=10, strategy=True),
        longodds.odds(doubling(), strategy=True, **LEARNED),
    ):
        assert [cell["words"] for cell in result.to_json()["chart"]] == [
            "fold",
            "call",
            "double, or else call",
        ]
        assert "double/call: double, or else call" in str(result)


def test_a_cell_is_marked_only_if_it_is_too_close_to_call():
    rule = rule_of(
        "die = deck.roll(3)",
        "bets = player.choose([True, False], view=die)",
        "return bets * (die - 2 + deck.roll(3) - 2)",
    )
    result = longodds.simulate(rule, strategy=True, **LEARNED)
    assert [cell.close for cell in result.chart] == [False, True, False]
    assert "? This is too close to call." in str(result)


def test_an_option_is_shown_in_its_own_words():
    rule = drawing("total", "[Take(1), Move.STOP]")
    chart = longodds.simulate(rule, ranks=3, strategy=True, **LEARNED).chart
    assert {cell.words for cell in chart} == {"take 1", "STOP"}


def test_a_long_list_joins_neighbours_into_one_row():
    rule = rule_of("die = deck.roll(60)", "return die if player.choose(2, view=die) else 20.5")
    assert "1 to 20   0\n21 to 60  1" in str(longodds.exact(rule, strategy=True))


@pytest.mark.parametrize(
    "view, options",
    [
        ("Seen(total, last)", "[Move.GO, Move.STOP]"),
        ("(total, card) if total % 2 else [one.rank for one in cards]", "[Take(last), 'stop']"),
        slow('{"total": total / 2, "it\'s {odd}": total % 2 == 1}', "['\"go\"\\n', '{stop}']"),
        slow("Held(total, last) if total > 2 else None", "[(1, 2), (3,)]"),
        slow("Counter(one.rank for one in cards)", "[card, None]"),
        slow("({one.rank for one in cards}, str(total))", "range(2)"),
    ],
)
def test_a_saved_policy_plays_as_the_table_does(view, options, tmp_path):
    rule, file = drawing(view, options), tmp_path / "chart.py"
    learned = longodds.simulate(rule, ranks=3, suits=2, packs=2, save_policy=file, **LEARNED)
    assert not learned.chart
    run = {"games": 2000, "seed": 1, "backend": "compiled"}
    saved = longodds.simulate(rule, ranks=3, suits=2, packs=2, player=f"{file}:policy", **run)
    assert saved.counts == learned.counts
    assert saved.mean.low > 4.6  # Stopping at once would give 2.


def test_neighbouring_cells_are_joined_into_ranges(tmp_path):
    rule = rule_of(
        "die = deck.roll(20)",
        'return (player.choose(["in", "out"], view=die) == "in") == (5 <= die <= 12)',
    )
    longodds.exact(rule, save_policy=tmp_path / "chart.py")
    assert (tmp_path / "chart.py").read_text().split("\n\n\n")[1] == (
        "def policy(options, view):\n"
        '    if 5 <= view <= 12:\n        return "in"\n    return "out"\n'
    )


@pytest.mark.parametrize(
    "lines",
    [
        [
            "card = deck.draw()",
            "return player.choose(2, view=card) == (deck.draw().rank > card.rank)",
        ],
        ["a, b = deck.deal(2)", "return player.choose(2, view=(a, b)) == (a.suit == b.suit)"],
        ["return player.choose(deck.deal(2)).red"],
    ],
)
def test_saved_best_play_tells_apart_the_cards_that_the_count_took_together(lines, tmp_path):
    rule, file = rule_of(*lines), tmp_path / "best.py"
    best = longodds.exact(rule, ranks=4, save_policy=file)
    assert longodds.exact(rule, ranks=4, player=f"{file}:policy").mean == best.mean


def test_a_policy_replaces_no_file_but_an_earlier_policy(write, cli):
    rules = write("def rule(deck, player): return player.choose(2, view=0)")
    with pytest.raises(BadInput, match="is not a saved policy, and would be lost"):
        longodds.exact(rules, save_policy=rules)
    with pytest.raises(BadInput, match=r"ends in \.py"):
        longodds.exact(rules, save_policy="chart.txt")
    for _ in range(2):
        assert "--player chart.py:policy" in cli("odds", rules, "--save-policy", "chart.py").err
    assert cli("exact", rules, "--player", "chart.py:policy", "--json").json["mean"]["value"] == 1
    write(Path("chart.py").read_text().replace("return 1", "return 0"), "chart.py")
    assert "has been edited" in cli("odds", rules, "--save-policy", "chart.py").err


def test_an_exception_to_the_order_of_preference_has_a_footnote():
    rule = rule_of(
        'options = ["a", "b"] + ["c"] * (deck.roll(3) == 1)',
        'return player.choose(options, view=(0, 0)) == ("b" if "c" in options else "a")',
    )
    result = longodds.exact(rule, strategy=True)
    assert result.chart[0].words == "a; but b if the options are a, b, c"
    assert "0     a(1)\n(1) But b if the options are a, b, c." in str(result)
