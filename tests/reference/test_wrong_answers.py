"""No rule can swallow or outwit an engine, and a slip in one gets a notice."""

import json
import os
from fractions import Fraction

import pytest
from helpers import (
    DATA,
    assert_counted_equals_cpython,
    assert_native_equals_cpython,
    define,
    every_order,
    setup_of,
)
from marks import slow

import longodds
from longodds import Refusal
from longodds.engines.exact.budget import Budget

FAULTS = DATA / "faults"
SMALL = {"ranks": 3, "suits": 2}
IDIOMS = """
    sort_reads_itself tuple_against_range copied_window lazy_cycle any_over_a_set frozen_union
    counter_update changed_in_its_loop
""".split()
# A call that compiles nowhere, so that the rule is left to CPython.
UNCOMPILED = "eval('0')"


def wrong(name):
    return f"{FAULTS / 'wrong.py'}:{name}"


@pytest.mark.parametrize("extra", ["0", UNCOMPILED], ids=["compiled", "replayed"])
@pytest.mark.parametrize(
    "body",
    [
        "try: return same(deck)\n    except: return False",
        "try: return same(deck)\n    except BaseException: return False",
        "try: won = False; won = same(deck)\n    finally: return won",
        "with contextlib.suppress(BaseException): return same(deck)\n    return False",
        "while True:\n        try: return same(deck)\n        except: pass",
    ],
)
def test_a_rule_cannot_swallow_the_counters_own_exception(body, extra):
    rule = define(
        f"import contextlib\ndef same(deck): return deck.draw().rank == deck.draw().rank + {extra}"
        f"\ndef rule(deck):\n    {body}"
    )
    assert longodds.odds(rule).probability == Fraction(1, 17)


@pytest.mark.parametrize("backend", ["compiled", "python"])
def test_nor_the_step_limit(backend):
    def rule(deck):
        try:
            while deck.size:
                pass
        except BaseException:
            return True

    assert longodds.simulate(rule, games=3, max_steps=50, backend=backend).unfinished == 3


HIDDEN_DICE = {
    "partial": "roll = functools.partial(random.randint, 1, 6)",
    "base class": """
class Base:
    def roll(self): return random.randint(1, 6)
class Die(Base): pass
def roll(): return Die().roll()""",
    "property": """
class Die:
    @property
    def face(self): return random.randint(1, 6)
DIE = Die()
def roll(): return DIE.face""",
    "an object": "DICE = {'d6': random.Random()}\ndef roll(): return DICE['d6'].randint(1, 6)",
    "no name": 'def roll(): return eval(\'__import__("ran" + "dom")\').randint(1, 6)',
}


@pytest.mark.parametrize("command", [longodds.exact, longodds.odds])
@pytest.mark.parametrize("dice", HIDDEN_DICE.values(), ids=HIDDEN_DICE)
def test_hidden_dice_are_refused_by_name(dice, command):
    source = f"import functools, random\n{dice}\ndef rule(deck): return deck.draw().rank == roll()"
    with pytest.raises(Refusal, match="random"):
        command(define(source))


@pytest.mark.parametrize("name, cause", [("hidden_iterator", "CALLS"), ("hidden_counter", "Table")])
def test_a_hidden_memory_is_refused_by_name(name, cause):
    with pytest.raises(Refusal, match=cause):
        longodds.exact(wrong(name), **SMALL)


@pytest.mark.parametrize(
    "head, turn",
    [
        ("def turn(seen=[]): seen.append(1); return len(seen)", "turn()"),
        ("def turn(): turn.n += 1; return turn.n\nturn.n = 0", "turn()"),
        ("import itertools\nturn = itertools.count().__next__", "turn()"),
        (
            "import types\nSTATE = types.SimpleNamespace(n=[0, 1, 2])",
            "STATE.n.reverse() or STATE.n[0]",
        ),
    ],
)
def test_other_memories_are_refused(head, turn):
    rule = define(f"{head}\ndef rule(deck): return deck.draw().rank == ({turn}) % 3 + 1")
    with pytest.raises(Refusal, match="no exact answer"):
        longodds.exact(rule, **SMALL)


def test_the_order_of_a_set_of_text_is_refused_or_warned_of(capsys):
    with pytest.raises(Refusal, match="order of a set"):
        longodds.exact(wrong("set_order"), **SMALL)
    longodds.simulate(wrong("set_order"), games=10, seed=1)
    assert "may not repeat" in capsys.readouterr().err


@pytest.mark.parametrize(
    "name, words", [("mistyped_name", ["'spark'", "Spark"]), ("suit_as_text", ["'hearts'", "2"])]
)
def test_a_comparison_that_no_card_can_satisfy_gets_a_notice(name, words, cli):
    run = cli("odds", wrong(name))
    (notice,) = run.err.splitlines()
    assert "cannot happen" in run.out
    assert all(word in notice for word in words), notice


@pytest.mark.parametrize(
    "test, is_slip",
    [
        ("card.rank == 14", True),
        ("card.rank == 'K'", True),
        ("card.suit == 4", True),
        ("card.name == '10H'", True),
        ("card.name in ('AS', 'Ks')", True),
        ("card == 'AS'", True),
        ("card.rank == 13", False),
        ("card.name in ('AS', 'KS')", False),
        ("card.rank + 1 == 14", False),
    ],
)
def test_its_relatives(test, is_slip, capsys):
    longodds.odds(define(f"def rule(deck):\n    card = deck.draw()\n    return {test}"))
    assert ("line 3" in capsys.readouterr().err) == is_slip


def test_each_physical_card_is_its_own_object():
    assert longodds.odds(wrong("twins")).mean == 2
    for backend in ("compiled", "python"):
        assert longodds.simulate(wrong("twins"), games=20, backend=backend).counts == {2: 20}


def test_false_beside_scores_is_a_score_in_every_engine():
    game = wrong("bust_or_rank")
    runs = [longodds.solve(game, games=2000, seed=1), longodds.exact(game)]
    runs.append(longodds.simulate(game, games=2000, seed=1, player="random"))
    assert [(run.probability, run.mean is None) for run in runs] == [(None, False)] * 3
    busts = (longodds.replay(game, seed=1, deal=deal, player="first") for deal in range(5))
    assert [replay.won for replay in busts] == [None] * 5


def test_odds_minimizes_when_it_falls_back_to_simulation(monkeypatch):
    monkeypatch.setattr("longodds.api.counting.BRIEF", Budget(work=100_000))

    def pips(deck):
        return sum(deck.draw().rank * turn for turn in range(30)) // 100

    result = longodds.odds(pips, minimize=True, games=1000, seed=1)
    assert (result.method, result.best_first[0]) == ("simulation", min(result.counts))


@pytest.mark.parametrize("name", IDIOMS[:-1])
def test_subtle_idioms_equal_cpython(name):
    setup = setup_of(f"{FAULTS / 'idioms.py'}:{name}", **SMALL)
    assert_native_equals_cpython(setup)
    assert_counted_equals_cpython(setup)


def test_a_deque_changed_in_its_loop_is_an_error_everywhere():
    game = f"{FAULTS / 'idioms.py'}:{IDIOMS[-1]}"
    with pytest.raises(longodds.RuleError, match="mutated"):
        every_order(setup_of(game, **SMALL))
    for command in (longodds.exact, longodds.simulate):
        with pytest.raises(longodds.RuleError, match="mutated"):
            command(game, **SMALL)


@pytest.mark.parametrize("extra", ["0", slow(UNCOMPILED)], ids=["compiled", "in CPython"])
def test_print_speaks_in_replay_alone(extra, cli, write):
    rules = write(f"""
        def rule(deck):
            print("top card:", card := deck.draw())
            return card.rank + {extra}
    """)
    for words in (["odds"], ["simulate", "--games", 100], ["check"]):
        run = cli(words[0], rules, *words[1:])
        assert "top card" not in run.out + run.err
        assert run.err.count("print is silenced") == 1
    run = cli("replay", rules, "--cards", "QH")
    assert ("top card: QH" in run.out, "silenced" in run.err) == (True, False)


@pytest.mark.parametrize(
    "words",
    [
        ["simulate", wrong("endless_sum"), "--seconds", 1],
        slow(["simulate", wrong("endless_sum"), "--seconds", 1, "--backend", "python"]),
        slow(["exact", wrong("endless_sum"), "--seconds", 1]),
        slow(["exact", "war", "--ranks", 2500, "--seconds", 1]),
    ],
    ids=["compiled", "python", "exact", "a huge deck"],
)
def test_a_limit_acts_inside_a_game_that_would_run_for_days(words, spawn):
    process = spawn(*words)
    _, err = process.communicate(timeout=60)
    assert (process.returncode, "Traceback" in err) == (2, False)


def test_a_refusal_blames_the_hand_and_claims_no_symmetry():
    with pytest.raises(Refusal) as refusal:
        longodds.exact(
            define("""
                def rule(deck):
                    for mulligans in range(3):
                        hand = [deck.draw() for _ in range(13)]
                    return sum(place * card.rank for place, card in enumerate(hand)) + mulligans
            """),
            max_states=5000,
        )
    assert not any(word in str(refusal.value) for word in ("mulligans", "1 values", "alike"))


@pytest.mark.slow
@pytest.mark.parametrize("hash_seed", ["1", "2"])
def test_a_set_of_numbers_or_cards_has_cpythons_order_in_any_process(hash_seed, spawn, write):
    rules = write("""
        def rule(deck):
            hand = [deck.draw() for _ in range(9)]
            return list({card.rank * 7 for card in hand})[0] + 100 * next(iter(set(hand))).rank
    """)
    words = "simulate", rules, "--games", 500, "--seed", 1, "--backend", "python", "--json"
    out, _ = spawn(*words, env=os.environ | {"PYTHONHASHSEED": hash_seed}).communicate()
    compiled = longodds.simulate(rules, games=500, seed=1, backend="compiled")
    assert json.loads(out)["counts"] == compiled.to_json()["counts"]
