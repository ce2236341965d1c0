"""The built-in games against published answers."""

from fractions import Fraction

import pytest
from helpers import assert_agrees, assert_native_equals_cpython, setup_of

import longodds
from longodds.catalogue import NAMES

COVER = "23655404966027488102313337962261/436763610067824320055367170703125"
NEIGHBOURS = "672058204939482014438623912695190927357/14778213400262135041705388361938994140625"


@pytest.mark.parametrize(
    "game, arguments, what, answer",
    [
        ("clock", {}, "probability", "1/13"),
        ("cover-pairs", {}, "probability", COVER),
        ("no-equal-neighbours", {}, "probability", NEIGHBOURS),
        (
            "no-equal-neighbours",
            {"ranks": 10},
            "probability",
            "7461452432829958392344426/168869152355423540880234375",
        ),
        ("side-by-side", {}, "probability", "284622747/585307450"),
        ("first-ace", {}, "mean", "53/5"),
        ("red-black", {}, "mean", "41984711742427/15997372030584"),
        ("card-guessing", {}, "mean", "23148348523/2677114440"),
        ("opening-hand", {}, "probability", "4113523/15506793"),
        (
            "opening-hand",
            {"options": {"hand": 7, "second": "Spark"}},
            "probability",
            "38962/97527",
        ),
    ],
)
def test_exact_answers(game, arguments, what, answer):
    assert getattr(longodds.exact(game, **arguments), what) == Fraction(answer)


@pytest.mark.parametrize(
    "game, options, games, what, published",
    [
        ("one-handed", {}, "2M", "probability", (0.007031, 0.006979, 0.007083)),
        ("one-handed", {"repeat": False}, "2M", "probability", (0.001004, 0.000968, 0.00104)),
        ("aces-up", {}, "500k", "probability", (0.003721, 0.003638, 0.003806)),
        ("clock", {}, "1M", "mean", (52 - 42.4039, 52 - 42.4133, 52 - 42.3945)),
        ("patience-sorting", {}, "1M", "probability", (0.0542429,)),
        ("patience-sorting", {}, "1M", "mean", (11.5670, 11.5643, 11.5697)),
        ("war", {}, "100k", "probability", (0.80757, 0.805115, 0.810001)),
    ],
)
def test_simulated_answers(game, options, games, what, published):
    assert_agrees(
        getattr(longodds.simulate(game, options=options, games=games, seed=1), what), *published
    )


@pytest.mark.parametrize("game", NAMES)
def test_every_game_compiles_and_replays(game):
    assert_native_equals_cpython(setup_of(game), player="random", deals=25)
    score, deal = next(
        iter(longodds.simulate(game, games=25, seed=7, player="random").examples.items())
    )
    replay = longodds.replay(game, seed=7, deal=deal, player="random")
    assert replay.score == score
    assert replay.steps[-1].text in str(replay)
