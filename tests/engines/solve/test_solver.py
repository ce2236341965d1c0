"""The solver finds the best line of any rule with choices, when every card is known."""

import os
import shlex

import pytest
from helpers import DATA, assert_agrees, define, setup_of
from hypothesis import given, settings
from hypothesis import strategies as st
from marks import slow
from random_rules import random_rule

import longodds
from longodds import RuleError
from longodds.engines.aims import Aim
from longodds.engines.question import Question
from longodds.engines.solve import compiled_solver
from longodds.engines.solve.compiled_solver import CompiledSolver
from longodds.engines.solve.portfolio import PlannedSearch
from longodds.engines.solve.rule_solver import ReplaySolver
from longodds.engines.solve.search_kernel import BEST_FIRST, Tactic
from longodds.engines.solve.solver import Limits


@pytest.mark.slow
@pytest.mark.optimised
@settings(max_examples=int(os.environ.get("RANDOM_RULES", 20)))
@given(st.randoms(use_true_random=True))
def test_the_compiled_search_equals_replaying_every_choice(random):
    source = random_rule(random).replace(
        "        a = deck.draw()\n", "        a = deck.draw()\n        m = player.choose(2)\n", 1
    )
    setup = setup_of(define(source), ranks=3, suits=2)
    arguments = Question(setup, Aim(random.choice([1, -1]), None)), Limits(3000)
    fast, plain = CompiledSolver(*arguments, 6), ReplaySolver(*arguments)
    for deal in range(3):
        expected = plain.search(1, deal, None)
        assert not expected.complete or fast.solve(1, deal).score == expected.score


def test_shuffles_and_put_backs_are_part_of_the_position():
    def rule(deck, player):
        total = 0
        for _ in range(5):
            hand = [deck.draw(), deck.draw()]
            if player.choose(2):
                deck.shuffle(hand)
            if player.choose(2):
                deck.put_back(hand)
            total = (total * 3 + hand[0].rank) % 1000
        return total

    arguments = Question(setup_of(rule), Aim(1, None)), Limits()
    fast, plain = CompiledSolver(*arguments, 52), ReplaySolver(*arguments)
    assert [fast.solve(2, deal).score for deal in range(3)] == [
        plain.solve(2, deal).score for deal in range(3)
    ]


@pytest.mark.optimised
@pytest.mark.parametrize(
    "game, games, published",
    [
        slow("accordion", 20_000, (0.0230, 0.0223, 0.0237)),
        ("aces-up", 5000, (0.117770, 0.115787, 0.119783)),
        slow("golf", 400, (0.45109,)),
        slow("black-hole", 60, (0.86944,)),
    ],
)
def test_published_rates(game, games, published):
    result = longodds.solve(game, games=games, seed=1)
    assert (result.play, result.backend) == ("open", "compiled")
    assert result.unfinished <= games // 50
    assert_agrees(result.probability, *published)


@pytest.mark.optimised
def test_the_winning_choices_replay(cli):
    deal = longodds.solve("accordion", games=500, seed=1).examples[1]
    text = cli("solve", "accordion", "--seed", 1, "--deal", deal).out
    assert cli(*shlex.split(text.split("Replay it: longodds ")[1]), "--json").json["score"] == 1


def test_loops_are_cut():
    def wander(deck, player):
        goal, place = deck.draw().rank, 0
        while place != goal:
            place = (place + 2 * player.choose(3)) % 14
        return True

    verdicts = [longodds.solve(wander, cards=card).deals[0].verdict for card in ("8C", "7C")]
    assert verdicts == ["won", "lost"]


def test_the_best_score_reachable():
    cards = "AH 2H 3C 4H 5H 6C 7C 8C 9C"
    (best,) = longodds.solve("red-black", cards=cards).deals
    assert (best.verdict, best.score, best.moves) == (None, 3, [0, 0, 0, 0, 0, 1])
    assert longodds.solve("red-black", cards=cards, minimize=True).deals[0].score == -1


@pytest.mark.parametrize("limit", [{"max_positions": 50}, {"max_memory": 1}])
def test_a_limit_gives_undecided(limit):
    def endless(deck, player):
        total = 0
        while total >= 0:
            total += 1 + player.choose(2)
        return True

    assert longodds.solve(endless, seed=1, deal=0, **limit).deals[0].verdict == "undecided"


def test_a_fault_down_one_line_names_its_choices():
    rule = define(
        "def rule(deck, player):\n    return player.choose(2) // (player.choose(999) - 998)"
    )
    with pytest.raises(RuleError, match="line 2, in deal 0 of seed 1 with choices 0,998"):
        longodds.solve(rule, seed=1, deal=0)


def test_a_rule_that_cannot_be_compiled_is_searched_in_cpython(capsys):
    rule = define("""
        def rule(deck, player):
            return player.choose(13) + 1 == eval(f"{deck.draw().rank}")
    """)
    result = longodds.solve(rule, games=20, seed=1)
    assert (result.backend, result.counts) == ("python", {1: 20})
    assert "eval" in capsys.readouterr().err


@pytest.mark.optimised
def test_a_checkpoint_extends_a_run(tmp_path):
    longodds.solve("accordion", games=200, seed=1, checkpoint=tmp_path / "run.json")
    resumed = longodds.solve("accordion", games=500, checkpoint=tmp_path / "run.json")
    assert (resumed.resumed_games, resumed.counts) == (
        200,
        longodds.solve("accordion", games=500, seed=1).counts,
    )


def test_a_game_that_random_play_never_finishes_is_still_won():
    def combination_lock(deck, player):
        right = 0
        while right < 40:
            right = right + 1 if player.choose(3) == right % 3 else 0
        return True

    assert longodds.solve(combination_lock, seed=1, deal=0, max_steps=500).deals[0].verdict == "won"


def test_false_for_a_bust_does_not_make_a_score_game_a_yes_or_no_game():
    def target(deck, player):
        total = 0
        for _ in range(8):
            card = deck.draw()
            if player.choose(2) != card.red:
                return False
            total += card.rank
        return total

    assert longodds.solve(target, cards="A♥ 2♣ 3♥ 4♣ 5♥ 6♣ 7♥ 8♣").deals[0].score == 36


@pytest.mark.slow
@pytest.mark.optimised
def test_spider_is_won_though_dealing_a_row_looks_worse():
    spider = f"{DATA / 'questions' / 'patience.py'}:spider"
    result = longodds.solve(spider, games=30, seed=5, max_positions="1M")
    assert result.counts[1] >= 29


def test_a_search_that_fills_its_memory_tries_other_orders(monkeypatch):
    def verdicts():
        limits = Limits(positions=400_000, megabytes=1)
        solver = CompiledSolver(question, limits, 52)
        return [solver.solve(1, deal, with_moves=False).verdict for deal in range(40)]

    question = Question.of(setup_of("freecell", {"cells": 3}))
    whole = PlannedSearch(False, Tactic(BEST_FIRST, 400_000), is_whole=True)
    monkeypatch.setattr(compiled_solver, "planned_searches", lambda *_: iter([whole]))
    retried = verdicts()
    monkeypatch.setattr(compiled_solver, "retries", lambda *_: iter([]))
    assert retried.count("undecided") < verdicts().count("undecided")


def test_many_deals_give_the_same_lines_on_any_number_of_threads():
    one, two = (longodds.solve("freecell", microsoft="1..6", threads=n).deals for n in (1, 2))
    assert one == two and [deal.microsoft for deal in two] == [*range(1, 7)]
