"""Rules as people first write them compile unedited, equal CPython, and can be paused."""

import json
from fractions import Fraction

import pytest
from helpers import DATA, assert_agrees, assert_native_equals_cpython, setup_of
from marks import slow, slow_among

import longodds
from longodds.model.loading import load_games

DRAFTS = DATA / "drafts"
ANSWERS = json.loads((DRAFTS / "answers.json").read_text())
GAMES = [
    f"{file.relative_to(DRAFTS)}:{game.name}"
    for file in sorted(DRAFTS.rglob("*.py"))
    for game in load_games(file)
]


# These loop over sets whose order in CPython we cannot work out.
LEFT_TO_CPYTHON = ["styles/functional.py:gin_deadwood", "styles/golfer.py:adjacent_pair"]
COMPILED = [game for game in GAMES if game not in LEFT_TO_CPYTHON]
FURTHER_STYLES = [game for game in COMPILED if game.startswith("styles/")]


@pytest.mark.parametrize("game", slow_among(LEFT_TO_CPYTHON, LEFT_TO_CPYTHON[0]))
def test_one_that_cannot_be_compiled_runs_after_a_notice(game, capsys):
    assert longodds.simulate(f"{DRAFTS}/{game}", games=20, threads=1).backend == "python"
    assert "order of a set" in capsys.readouterr().err


@pytest.mark.parametrize("game", slow_among(COMPILED, *FURTHER_STYLES))
def test_it_compiles_and_equals_cpython(game):
    deals = 2 if "freecell" in game else 40  # random play takes it to the step limit
    assert_native_equals_cpython(setup_of(f"{DRAFTS}/{game}"), player="random", deals=deals)


BRIEFLY = {
    "ordinary": "settings logged recursive until_empty lowest attacks",
    "hands": "three_lands bridge_points flat_hand every_rank combo",
    "table": "baccarat guess_the_colour one_drop roll_or_card second_ace wild_trips snap "
    "until_pair",
}
COUNTED = [f"{file}.py:{name}" for file, names in BRIEFLY.items() for name in names.split()]


def assert_is_the_answer(result, game):
    assert result.method == "exact"
    for key, value in ANSWERS[game].items():
        figure, *measure = key.split()
        if "with" not in measure:
            own = result.measures[measure[0]] if measure else result
            assert getattr(own, figure) == Fraction(value)


@pytest.mark.parametrize("game", slow_among(COUNTED, "ordinary.py:attacks", "table.py:until_pair"))
def test_odds_counts_it(game):
    assert_is_the_answer(longodds.odds(f"{DRAFTS}/{game}"), game)


@pytest.mark.slow
@pytest.mark.parametrize(
    "game", ["ordinary.py:longest_run", "ordinary.py:temple", "table.py:blackjack"]
)
@pytest.mark.optimised
def test_exact_counts_it(game):
    assert_is_the_answer(longodds.exact(f"{DRAFTS}/{game}", seconds=600), game)


@pytest.mark.slow
@pytest.mark.optimised
def test_every_poker_hand_is_played():
    result = longodds.odds(f"{DRAFTS}/hands.py:poker_five")
    hands = [chance * 2_598_960 for chance in result.distribution.values()]
    assert hands == ANSWERS["hands.py:poker_five"]["hands_of_2598960"]


@pytest.mark.optimised
@pytest.mark.slow
def test_one_video_poker_hand_is_exact():
    known = ANSWERS["hands.py:video_poker"]
    result = longodds.exact(f"{DRAFTS}/hands.py:video_poker", after=known["after"])
    assert result.advice.choice == known["choice"]
    assert result.mean == result.advice.means[known["choice"]] == Fraction(known["mean"])


def test_table_games_that_are_simulated():
    snap, pair = (
        longodds.simulate(f"{DRAFTS}/table.py:{name}", games="200k", seed=1)
        for name in ("snap", "until_pair")
    )
    assert_agrees(snap.probability, Fraction(ANSWERS["table.py:snap"]["probability"]))
    for name, result in pair.measures.items():
        assert_agrees(result.mean, Fraction(ANSWERS["table.py:until_pair"][f"mean {name}"]))


@pytest.mark.slow
@pytest.mark.optimised
@pytest.mark.parametrize("strategy, known", ANSWERS["golf_styles.py:golf"].items())
def test_golf_with_each_strategy(strategy, known):
    value, margin = map(float, known.split(", give or take "))
    options = {"strategy": strategy}
    result = longodds.simulate(f"{DRAFTS}/golf_styles.py", options=options, games=40_000, seed=1)
    assert (result.backend, result.unfinished) == ("compiled", 0)
    assert_agrees(result.probability, value, value - margin, value + margin)


@pytest.mark.slow
def test_war_with_classes_has_its_known_length():
    result = longodds.simulate(f"{DRAFTS}/ordinary.py:war_length", games=5000, seed=1)
    assert result.backend == "compiled"
    assert_agrees(result.mean, 583, 576, 590)


@pytest.mark.optimised
@pytest.mark.parametrize("game, deal", [("pyramid.py", 1), slow("freecell.py", 0)])
def test_it_is_solved_by_the_compiled_search(game, deal, capsys):
    solved = longodds.solve(f"{DRAFTS}/{game}", seed=1, deal=deal, max_positions="2M").deals[0]
    assert "CPython" not in capsys.readouterr().err
    assert solved.positions > 1
