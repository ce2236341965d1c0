"""Every engine equals CPython on random rules. RANDOM_RULES=3000 makes the run a long one."""

import os
import re

import pytest
from helpers import define, question_of, setup_of
from random_checks import BATCH, count_both_ways, each_rule, play

from longodds.compiler.masked.plan import Plan
from longodds.engines.exact.budget import Budget
from longodds.engines.exact.engine import count

pytestmark = pytest.mark.optimised

BATCHES = range(int(os.environ.get("RANDOM_RULES", 20)) // BATCH)


@pytest.mark.parametrize("batch", BATCHES)
def test_all_compile_and_score_as_in_cpython(batch):
    assert each_rule(batch, "played", play) == {"sound": BATCH}


@pytest.mark.slow
@pytest.mark.parametrize("batch", BATCHES)
def test_faults_fall_on_the_same_deals(batch):
    assert each_rule(batch, "faulty", play, faults=True)["faulty"] > 0


@pytest.mark.parametrize("batch", BATCHES)
def test_counting_equals_brute_force(batch):
    assert each_rule(batch, "counted", count_both_ways)["counted"] >= 0.7 * BATCH


@pytest.mark.slow
@pytest.mark.parametrize("batch", BATCHES)
def test_counting_meets_the_same_faults(batch):
    answers = each_rule(batch, "counted faulty", count_both_ways, faults=True)
    assert answers["counted"] + answers["faulty"] >= 0.7 * BATCH


@pytest.mark.slow
@pytest.mark.parametrize("batch", BATCHES)
def test_setting_a_running_total_aside_changes_nothing(batch):
    def count_with_total(source, random):
        head, _, body = source.partition("    while deck.left:\n        a = deck.draw()\n")
        body = re.sub(r"n \+= (bool.*)\n    return n \+", r"total += \1\n    return total +", body)
        if random.random() < 0.7:
            body = re.sub(r": return ", ": return total + ", body)
        loop = "    total = 2\n    while deck.left:\n        total -= player.choose(2) == n % 2\n"
        setup = setup_of(define(f"{head}{loop}        a = deck.draw()\n{body}"), ranks=2, suits=2)
        player = "random" if "deck.shuffle" in body else "best"
        kept = count(question_of(setup, player), Budget())
        aside = count(question_of(setup, player), Budget(), plan=Plan(is_large=True))
        assert aside.distribution == kept.distribution
        if kept.strategy:
            assert aside.strategy.ask("AC") == kept.strategy.ask("AC")
        return "set aside" in aside.symmetry

    assert each_rule(batch, "totals", count_with_total)[True] >= BATCH / 4
