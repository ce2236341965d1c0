"""An answer names what the player sees but was not shown, and a hidden die stays hidden."""

from fractions import Fraction

import pytest
from helpers import (
    assert_agrees,
    assert_native_equals_cpython,
    define,
    job_of,
    misleading,
    question_of,
    rule_of,
    setup_of,
)
from marks import slow

import longodds
from longodds.engines.exact.budget import Budget, Meter
from longodds.engines.exact.engine import by_replay
from longodds.engines.replay.watch import watch_game
from longodds.runtime.goals import Goal
from longodds.runtime.run import run

MONTY = """
    def rule(deck, player):
        car = deck.roll(3, face_down=True) - 1
        pick = player.choose(3)
        opened = [door for door in range(3) if door != pick and door != car][0]
        return player.choose([door for door in range(3) if door != opened]) == car
    """


def unshown(result):
    return [remark for remark in result.remarks if "no options or view show" in remark]


@pytest.mark.parametrize(
    ("name", "variable", "line", "verb"),
    [
        ("hilo_rank", "hidden", 59, "draw"),
        ("secret_die", "secret", 65, "roll"),
        ("monty_cards", "car", 70, "roll"),
    ],
)
def test_the_answer_names_what_best_play_sees(name, variable, line, verb):
    game = misleading(name)
    for result in (
        longodds.odds(game),
        longodds.exact(game),
        longodds.simulate(game, player="best", games=10),
        longodds.simulate(game, player="lookahead", games=10),
        longodds.compare(game, over="suits=2,4"),
    ):
        (remark,) = unshown(result)
        assert f" sees {variable} (" in remark and f"line {line})," in remark
        assert f"{verb} with face_down=True" in remark
        assert remark in str(result) and remark in result.to_json()["remarks"]


@pytest.mark.parametrize(
    ("variable", "lines"),
    [
        ("down", ["up, down = deck.deal(2)", "return player.choose(2, view=up) == (down > up)"]),
        ("pair", ["pair = deck.deal(2)", "return player.choose(2, pair[0]) == pair[1].red"]),
        (
            "coin",
            ["coin = 'H' if deck.roll(2) == 1 else 'T'", "return player.choose([*'HT']) == coin"],
        ),
        ("card", ["card = deck.draw()", "return player.choose(2, card.red) == (card.rank > 7)"]),
        ("n", ["n = deck.roll(150)", "return player.choose(150) + 1 == n"]),
        (
            "top",
            ["top = deck.another('1 A, 2 B').draw()", "return player.choose([*'AB']) == top.name"],
        ),
        (
            "dice",
            [
                "dice = [deck.roll(6) for _ in range(5)]",
                "return player.choose(2, 0) * (1 if len({*dice}) == 1 else -1)",
            ],
        ),
        (
            "after",
            [
                "now, score = deck.roll(4), 0",
                "for _ in range(2):",
                "    after = deck.roll(4)",
                "    score += player.choose(2, view=now) == (after > now)",
                "    now = after",
                "return score",
            ],
        ),
        (
            "car",
            [
                "pick, car = player.choose(3), deck.roll(3) - 1",
                "opened = min({0, 1, 2} - {pick, car})",
                "return player.choose(sorted({0, 1, 2} - {opened})) == car",
            ],
        ),
    ],
)
def test_a_secret_is_found_however_it_is_kept(variable, lines):
    (remark,) = unshown(longodds.exact(rule_of(*lines)))
    assert remark.startswith(f"Best play sees {variable} (")


@pytest.mark.parametrize(
    "game",
    [
        slow(misleading("shed")),
        misleading("aim21"),
        rule_of("card = deck.draw()", "return player.choose(2, view=card.red) == card.red"),
        rule_of("return player.choose(deck.deal(2)).rank"),
        rule_of("return player.choose(2) == deck.draw().red"),
        define(MONTY),
    ],
)
def test_nothing_is_named_if_best_play_needs_only_what_is_shown(game):
    assert not unshown(longodds.exact(game))


def test_trials_of_a_rule_that_does_not_compile_name_it_too():
    rule = rule_of(
        "import re", "n = deck.roll(2)", "return re.escape('12')[n - 1] == player.choose([*'12'])"
    )
    (remark,) = unshown(longodds.simulate(rule, player="lookahead", games=2, effort=5))
    assert remark.startswith("Lookahead sees n (")


def test_hidden_they_have_their_true_odds():
    high_low = rule_of(
        "shown, hidden = deck.draw().rank, deck.draw(face_down=True).rank",
        "return (hidden > shown) == player.choose([True, False], view=shown)",
    )
    guess = rule_of(
        "secret = deck.roll(6, face_down=True)", "return player.choose(6) + 1 == secret"
    )
    assert longodds.exact(high_low).probability == Fraction(167, 221)
    assert longodds.exact(guess).probability == Fraction(1, 6)
    assert longodds.exact(define(MONTY)).probability == Fraction(2, 3)


def test_every_engine_honours_a_hidden_die():
    rule = define(MONTY)
    setup, two_thirds = setup_of(rule), Fraction(2, 3)
    assert by_replay(question_of(setup, "best"), Meter(Budget())).probability == two_thirds
    assert_agrees(longodds.simulate(rule, player="best", games=500, seed=1).probability, two_thirds)
    trials = [
        run(job_of(setup, "lookahead", backend=backend, effort=60), Goal(60), 1, 1)
        for backend in (None, "python")
    ]
    assert trials[0].counts == trials[1].counts and trials[0].counts[0] > 10
    assert longodds.exact(rule, after="").advice.means == [two_thirds] * 3
    assert longodds.solve(rule, games=50).counts == {1: 50}
    assert_native_equals_cpython(setup, player="random")


def test_a_hidden_die_takes_the_same_step_of_the_same_stream():
    def counts(face_down):
        rule = rule_of(f"return deck.roll(6, face_down={face_down}) * 10 + deck.roll(6)")
        return longodds.simulate(rule, games=500, seed=1).counts

    assert counts(True) == counts(False)


def test_the_sides_of_a_hidden_die_tell_nothing():
    rule = rule_of(
        "card = deck.draw(face_down=True)",
        "deck.roll(2 + card.red, face_down=True)",
        "return player.choose(2) == card.red",
    )
    assert longodds.exact(rule).probability == Fraction(1, 2)


def test_someone_who_plays_by_hand_is_not_told_a_hidden_roll():
    rule = rule_of("secret = deck.roll(60000, face_down=True)", "return player.choose(2) + secret")
    secret = str(longodds.replay(rule, seed=1).score)
    waiting = watch_game(setup_of(rule), 1, 0, None, [], None, for_player=True)
    assert secret in str(longodds.replay(rule, seed=1).steps)
    assert secret not in str([waiting.steps, waiting.scenes])


@pytest.mark.parametrize(
    "views",
    ["1, True", "0, False", "1, 1.0", "[1], [True]", "Hit(), Stay()", "Pair(1, 2), (1, 2)"]
    + ["Move.GO, 'GO'", "Fraction(1, 2), '1/2'"],
)
def test_views_of_different_kinds_are_told_apart(views):
    one, other = views.replace("(1, 2)", "(1,2)").split(", ")
    rule = define(f"""
        from dataclasses import dataclass
        from enum import Enum
        from fractions import Fraction
        from typing import NamedTuple
        @dataclass
        class Hit: ...
        @dataclass
        class Stay: ...
        class Pair(NamedTuple):
            a: int
            b: int
        class Move(Enum):
            GO = 1
        def rule(deck, player):
            red = deck.draw(face_down=True).red
            return player.choose(2, view={one} if red else {other}) == red
        """)
    setup = setup_of(rule, ranks=1)
    counted = longodds.exact(rule, ranks=1)
    assert counted.probability == 1 and not counted.remarks
    assert by_replay(question_of(setup, "best"), Meter(Budget())).probability == 1
    assert longodds.simulate(rule, ranks=1, player="best", games=20).counts == {1: 20}
    assert run(job_of(setup, "lookahead", effort=40), Goal(20), 1, 1).counts == {1: 20}
