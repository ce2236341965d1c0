"""A large rule shares its helpers, and gives the same answers as CPython on every engine."""

from fractions import Fraction

import pytest
from helpers import (
    DATA,
    assert_counted_equals_cpython,
    assert_native_equals_cpython,
    define,
    setup_of,
)
from random_checks import BATCH, count_both_ways, each_rule, play
from stand_in_gpu import StandInGpu

import longodds
from longodds.compiler import pipeline
from longodds.compiler.ir.ops import Role
from longodds.compiler.native import game
from longodds.compiler.passes.inference import sharing
from longodds.engines.simulate import gpu_job

PLAIN = "return x + 1 if x % 3 else x * 2 % 17"


def nested(depth, leaf=PLAIN, rule="return f(deck, deck.draw().rank)"):
    """Each helper calls the next twice. The rule calls the outermost, `f`."""
    lines = [f"def f0(deck, x):\n    {leaf}"]
    for level in range(1, depth + 1):
        calls = f"f{level - 1}(deck, x) + f{level - 1}(deck, x + {level})"
        lines.append(f"def f{level}(deck, x):\n    return ({calls}) % 19")
    table = "deck, player" if "player" in rule else "deck"
    return define("\n".join([*lines, f"f = f{depth}", f"def rule({table}):\n    {rule}"]))


def long_rule(tests):
    lines = ["def rule(deck):", "    ranks, total = [card.rank for card in deck.deal(3)], 0"]
    lines += [f"    if sum(ranks) > {number % 9}: total += {number % 7}" for number in range(tests)]
    return define("\n".join([*lines, "    return total"]))


def size_of(rule):
    return sum(1 for _ in pipeline.lower(setup_of(rule)).ops())


def is_shared(rule):
    return any(op.role is Role.RETURNS for op in pipeline.lower(setup_of(rule)).ops())


def test_an_ordinary_rule_has_every_call_written_out():
    assert not is_shared(nested(4))
    assert not is_shared(long_rule(50))


@pytest.mark.parametrize(
    "leaf",
    [
        PLAIN,
        "return x + deck.roll(2)",
        "return sum([x, 1][: x % 3])",
        "return 7 // (x - 999)",
    ],
)
def test_the_program_grows_with_the_source_and_not_with_the_calls(leaf):
    assert size_of(nested(24, leaf)) < 6 * size_of(nested(8, leaf)) < 6000
    assert_native_equals_cpython(setup_of(nested(8, leaf)), deals=20)


def test_counting_merges_as_many_states_as_with_calls_written_out(monkeypatch):
    body = (
        "total = f(deck, deck.draw().rank) % 2\n"
        "    for _ in range(3): total += f(deck, deck.draw().rank) % 2\n"
        "    return total"
    )
    written_out = longodds.exact(nested(3, rule=body))
    monkeypatch.setattr(sharing, "MOST_COPIES", 1)
    assert is_shared(nested(3, rule=body))
    shared = longodds.exact(nested(3, rule=body))
    assert (shared.distribution, shared.states) == (written_out.distribution, written_out.states)


def test_a_shared_helper_may_draw_and_raise():
    leaf = "return x + deck.draw().rank if x in (3, 20, 21) else 6 // (x - 29)"
    body = "try: return f(deck, deck.draw().rank)\n    except Exception: return -deck.left"
    setup = setup_of(nested(7, leaf, body), ranks=3, suits=2)
    assert_native_equals_cpython(setup)
    assert_counted_equals_cpython(setup)


def test_a_shared_function_never_gets_a_kind_that_its_callers_rule_out(monkeypatch):
    monkeypatch.setattr(sharing, "MOST_CALLS", 0)
    monkeypatch.setattr(sharing, "SMALL", 0)
    for name in ("pyramid", "freecell"):
        setup = setup_of(f"{DATA / 'drafts'}/{name}.py:{name}")
        assert_native_equals_cpython(setup, player="random", deals=5)


def test_choices_are_solved_and_looked_ahead(monkeypatch):
    def answers():
        body = (
            "hand, total = deck.deal(3), 0\n"
            "    for _ in range(2):\n"
            "        total += f(deck, hand.pop(player.choose(len(hand))).rank)\n"
            "    return total % 3 == 0"
        )
        rule, size = nested(3, rule=body), {"games": 30, "seed": 1}
        ahead = longodds.simulate(rule, player="lookahead", effort=20, **size)
        return is_shared(rule), longodds.solve(rule, **size).counts, ahead.counts

    _, *written_out = answers()
    monkeypatch.setattr(sharing, "MOST_COPIES", 1)
    assert answers() == (True, *written_out)


@pytest.mark.optimised
@pytest.mark.slow
def test_a_rare_event_is_found():
    body = "return sum(deck.roll(6) == 6 for _ in range(12)) + f(deck, 1) * deck.left // 999"
    rule = nested(7, rule=body)
    assert is_shared(rule)
    found = longodds.rare(rule, at_least=12, seed=1).probability
    assert found.low / 2 < Fraction(1, 6**12) < found.high * 2


@pytest.mark.parametrize("most_optimised", [0, game._MOST_OPTIMISED])
def test_a_gpu_plays_the_same_games(most_optimised, monkeypatch):
    monkeypatch.setattr(gpu_job, "Gpu", StandInGpu)
    monkeypatch.setattr(game, "_MOST_OPTIMISED", most_optimised)
    rule = nested(7)
    ours = longodds.simulate(rule, games=200, seed=1, device="gpu")
    assert ours.counts == longodds.simulate(rule, games=200, seed=1, backend="python").counts


@pytest.mark.slow
def test_random_rules_with_every_call_shared_that_can_be(monkeypatch):
    monkeypatch.setattr(sharing, "MOST_CALLS", 0)
    monkeypatch.setattr(sharing, "SMALL", 0)
    monkeypatch.setattr(game, "_MOST_OPTIMISED", 0)
    assert each_rule(0, "faulty", play, faults=True)["faulty"] > 0
    assert each_rule(0, "counted", count_both_ways)["counted"] >= 0.7 * BATCH


@pytest.mark.slow
def test_a_rule_past_the_limit_runs_in_cpython_after_a_notice(capsys):
    result = longodds.simulate(long_rule(2500), games=5, seed=1)
    assert (result.backend, result.games) == ("python", 5)
    assert "the rule is too large" in capsys.readouterr().err


def test_the_python_back_end_does_not_analyse_a_long_rule(monkeypatch):
    monkeypatch.setattr(
        "longodds.compiler.translation._finish", lambda *_: pytest.fail("the rule was compiled")
    )
    assert longodds.simulate(long_rule(700), games=5, seed=1, backend="python").games == 5


def test_a_short_time_limit_is_not_spent_on_compiling_a_long_rule():
    assert longodds.simulate(long_rule(1000), seconds=0.1, seed=1).backend == "python"
