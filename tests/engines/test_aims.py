"""Where a game names its wins, every player seeks one, and the score only breaks ties."""

import math
import os
from fractions import Fraction
from random import Random

import pytest
from brute_force import BruteForce, mean
from helpers import assert_agrees, define, go_native, job_of, misleading, question_of, setup_of
from marks import slow
from random_tables import random_table

import longodds
from longodds import Refusal
from longodds.engines.exact.budget import Budget, Meter
from longodds.engines.exact.engine import by_replay, count
from longodds.runtime.goals import Goal
from longodds.runtime.run import run

AIM21, SHED = misleading("aim21"), misleading("shed")
GAMBLE = """
    import longodds
    @longodds.game(wins=100)
    def rule(deck, player):
        if player.choose(["settle", "gamble"]) == "settle":
            return 99
        return 100 if deck.roll({sides}) == 1 else {miss}
    """


def test_best_play_seeks_the_winning_score():
    assert longodds.odds(SHED).probability == Fraction(61025, 78302)
    result = longodds.odds(AIM21)
    assert float(result.probability) == pytest.approx(0.140137, abs=5e-7)
    assert "Best play for the best chance of a win" in str(result)


@pytest.mark.parametrize(
    "ask",
    [
        longodds.odds,
        longodds.exact,
        lambda game, **more: longodds.simulate(game, player="best", games=100, **more),
        lambda game, **more: longodds.simulate(game, player="lookahead", games=100, **more),
        lambda game, **more: longodds.simulate(game, player="random", games=2000, seed=1, **more),
        lambda game, **more: longodds.exact(game, player="random", **more),
    ],
)
def test_advice_gives_the_chance_of_a_win(ask):
    advice = ask(AIM21, after="TS 8H").advice
    assert advice.options[advice.choice] == "draw"
    assert 0.05 < float(advice.means[0]) < 0.15 and float(advice.means[1]) == 0


@pytest.mark.slow
def test_a_chart_and_a_comparison_seek_it_too():
    assert {cell.best for cell in longodds.exact(AIM21, strategy=True).chart} == {("draw",)}
    rows = longodds.compare(AIM21, over="player=best,lookahead", games=4000, seed=1).related
    assert rows[0].probability == longodds.exact(AIM21).probability
    assert_agrees(rows[1].probability, rows[0].probability)


@pytest.mark.parametrize("minimize", [False, True])
@pytest.mark.parametrize("win", [7, "'yes'"])
def test_the_score_only_breaks_ties(win, minimize):
    rule = define(f"""
        import longodds
        @longodds.game(wins={win})
        def rule(deck, player):
            while (pick := player.choose(5)) == 4:
                deck.roll(2)
            return {win} if pick and deck.roll(2) == 1 else (100, 1, 2, 3)[pick]
        """)
    result = longodds.exact(rule, minimize=minimize)
    assert result.probability == result.chance_of(1 if minimize else 3) == Fraction(1, 2)


def with_winning_scores(random):
    """A random rule whose outcomes are whole numbers, of which one or two win."""
    while True:
        drawn = random_table(random)
        if drawn.source.splitlines()[-1].startswith("    return n + ") and not drawn.further:
            wins = random.sample(range(5), random.randint(1, 2))
            source = drawn.source.replace("@longodds.game()", f"@longodds.game(wins={wins})")
            hides = random.choice(["deck.roll(2)", "deck.roll(2, face_down=True)"])
            return drawn._replace(source=source.replace("deck.roll(2)", hides)), wins


@pytest.mark.parametrize("number", range(int(os.environ.get("RANDOM_RULES", 12))))
def test_best_play_for_a_win_equals_brute_force(number, monkeypatch):
    random = Random(f"wins {number}")
    (drawn, wins), minimize = with_winning_scores(random), random.random() < 0.5
    setup, sign = setup_of(define(drawn.source), **drawn.deck), -1 if minimize else 1
    best = BruteForce(setup, None, drawn.rolls).endings(lambda n: 10**9 * (n in wins) + sign * n)
    expected = mean(best, lambda score: score in wins), mean(best, Fraction)
    for states in (math.inf, 0):
        go_native(monkeypatch, states)
        counted = count(question_of(setup, "best", minimize=minimize), Budget())
        assert (counted.probability, counted.mean) == expected, drawn.source
    replayed = by_replay(question_of(setup, "best", minimize=minimize), Meter(Budget()))
    assert (replayed.probability, replayed.mean) == expected


@pytest.mark.parametrize("minimize", [False, True])
def test_the_native_graph_breaks_ties_as_the_plain_one_does(minimize, monkeypatch):
    rule = define("""
        import longodds
        @longodds.game(wins=[4, 9], ranks=5, suits=2)
        def rule(deck, player):
            total = 0
            for _ in range(3):
                total += player.choose([deck.draw().rank, -1.5])
            return total
        """)
    found = []
    for states in (math.inf, 0):
        go_native(monkeypatch, states)
        result = count(question_of(setup_of(rule), "best", minimize=minimize), Budget())
        played = run(job_of(result.setup, "best", strategy=result.strategy), Goal(20_000), 1, 1)
        assert_agrees(played.probability, result.probability)
        assert_agrees(played.mean, result.mean)
        found.append((result.probability, result.mean, result.strategy.ask("5C").means))
    assert found[0] == found[1]


def by_trials(game, games, backend=None):
    job = job_of(setup_of(game), "lookahead", backend=backend, effort=3000)
    return run(job, Goal(games), 1, 1)


def test_trials_alone_seek_the_win_and_not_a_near_miss():
    assert_agrees(by_trials(AIM21, 400).probability, 0.140137)


@pytest.mark.parametrize(
    ("sides", "miss"), [(4, 0), slow(100, 0), slow(4, "'bust'"), slow(4, 0.25)]
)
def test_trials_take_a_gamble_before_a_sure_near_miss(sides, miss):
    rule = define(GAMBLE.format(sides=sides, miss=miss))
    compiled = by_trials(rule, 3)
    assert 99 not in compiled.counts
    assert compiled.counts == by_trials(rule, 3, "python").counts


@pytest.mark.parametrize(("minimize", "bound"), [(False, "a lower"), slow(True, "an upper")])
def test_lookahead_is_called_the_right_kind_of_bound(minimize, bound, monkeypatch):
    monkeypatch.setattr("longodds.api.methods.counted_briefly", lambda *_: "it is too large")
    rule = define("def rule(deck, player):\n    return player.choose(deck.deal(2)).rank")
    result = longodds.odds(rule, minimize=minimize, games=20, effort=10)
    other = "a lower" if minimize else "an upper"
    assert f"this is {bound} bound, and open play is {other} one." in result.remarks[-1]


def test_klondikes_random_player_is_random_and_its_best_is_refused():
    asked = {"games": 200, "seed": 1, "ranks": 4, "options": {"columns": 3}, "max_steps": 10**5}
    simple = longodds.simulate("klondike", **asked)
    random = longodds.simulate("klondike", player="random", **asked)
    assert simple.counts == longodds.simulate("klondike", player="first", **asked).counts
    assert random.counts != simple.counts and "at random" in str(random)
    with pytest.raises(Refusal, match="best play of klondike cannot be counted"):
        longodds.simulate("klondike", player="best")
