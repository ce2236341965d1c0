"""Native code reads tables and leaves out overflow tests, and still plays as CPython does."""

import pytest
from helpers import assert_native_equals_cpython, define, rule_of, setup_of

import longodds
from longodds.compiler.ir import ops
from longodds.compiler.passes.overflows import safe_arithmetic
from longodds.compiler.passes.tabulation import tabulated_ops
from longodds.compiler.pipeline import lower

TABLES = """
NEAR, FAR = {1: 38, 4: -14, 9: 2**40}, {-(2**50): 1, 3: 2, 5000: 3, 2.0: 4}
NAMES = {"AS": (1, "ace"), "KH": (2, "king"), "never": (3, "")}

def rule(deck):
    total = 0
    for card in deck.deal(20):
        roll = deck.roll(12) - 2
        found = roll in NEAR
        roll += 1  # The key changes between a test and a read.
        total += NEAR.get(roll, found) + FAR.get(roll, 7) + FAR.get(roll * 1000, 0)
        if card.name in NAMES:
            pair = NAMES[card.name]
            card = deck.draw()
            total += pair[0] * len(pair[1]) + card.rank
    return total
"""


def test_constant_tables_give_what_cpython_gives():
    assert_native_equals_cpython(setup_of(define(TABLES)), deals=300)


def test_an_attribute_of_a_card_is_one_read_of_a_table():
    deck = {"Elf": {"count": 3, "cost": 1}, "Orc": {"count": 2, "cost": 5}}
    setup = setup_of(rule_of("return sum(card.cost for card in deck.deal(3))"), deck=deck)
    (cost,) = (
        table for op, table in tabulated_ops(lower(setup)).items() if isinstance(op, ops.GetField)
    )
    assert [result.value for result in cost.results.values()] == [1, 5]
    assert_native_equals_cpython(setup)


@pytest.mark.parametrize(
    ("step", "is_safe"),
    [
        ("total += deck.draw().rank", True),
        ("total -= deck.roll(6)", True),
        ("total += total", False),
        ("total *= 3", False),
        ("total += 2**61", False),
        ("total += LARGE[turn % 2]", False),
        ("kept.append(total + kept[-1]); total = kept[-1]", False),
    ],
)
def test_only_a_sum_of_small_steps_goes_untested(step, is_safe):
    rule = define(f"""
        LARGE = [1, 2**62]

        def rule(deck):
            total, kept = deck.roll(2), [1]
            for turn in range({50 if is_safe else 70}):
                {step}
            return total % 1000
    """)
    program = lower(setup_of(rule))
    sums = [
        op for op in program.ops() if isinstance(op, ops.Arithmetic) and op.operator.value in "+-*"
    ]
    assert set(sums).issubset(safe_arithmetic(program)) == is_safe
    fast, plain = (
        longodds.simulate(rule, games=20, seed=1, threads=1, backend=backend).counts
        for backend in ("compiled", "python")
    )
    assert fast == plain


def test_batches_may_start_at_any_deal_though_numbers_are_made_ahead():
    rule = rule_of(
        "hand = deck.deal(deck.roll(9))",
        "if deck.roll(3) == 1: deck.put_back(hand)",
        "return sum(deck.roll(6) for _ in range(deck.roll(90))) * deck.draw().rank",
    )
    for start in (0, 2**32 - 5):
        assert_native_equals_cpython(setup_of(rule), start=start)
