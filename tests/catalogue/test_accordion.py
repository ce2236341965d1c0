"""Accordion's rule and its vector kernel agree with each other, and with a separate program."""

import pytest
from accordion_values import DEALS, HISTOGRAMS
from helpers import assert_agrees, assert_native_equals_cpython, every_order, setup_of
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.stats import chi2_contingency

import longodds
from longodds.engines.simulate.job import VectorKernel

pytestmark = pytest.mark.optimised

SMALL = {"near": [14928, 18240, 6096, 1056], "far": [13824, 17328, 7968, 1200]}


@pytest.mark.parametrize("cards, near, far, wide", DEALS)
def test_typed_deals(cards, near, far, wide):
    for options, score in (({}, near), ({"prefer": "far"}, far), ({"reach": "1,2,3"}, wide)):
        game = longodds.replay("accordion", cards=cards, options=options)
        row = game.steps[-1].layout["piles"]
        assert game.score == len(row) == score
        assert sum(pile.under + 1 for pile in row) == 52


@pytest.mark.slow
@pytest.mark.parametrize("prefer", SMALL)
def test_every_order_of_eight_cards(prefer):
    found = every_order(setup_of("accordion", {"prefer": prefer}, ranks=4, suits=2))
    assert [found[piles] * 40320 for piles in (1, 2, 3, 4)] == SMALL[prefer]


@pytest.mark.parametrize("prefer", HISTOGRAMS)
def test_the_histogram_matches_400_million_games(prefer):
    result = longodds.simulate("accordion", games="5M", seed=1, options={"prefer": prefer})
    ours = [result.counts[piles] for piles in range(1, 39)]
    assert result.backend == "vector"
    assert chi2_contingency([ours, HISTOGRAMS[prefer][:38]]).pvalue > 0.001
    assert_agrees(result.probability, HISTOGRAMS[prefer][0] / 400e6)


@pytest.mark.slow
@settings(max_examples=30)
@given(
    prefer=st.sampled_from(["near", "far"]),
    reach=st.sets(st.integers(1, 8), min_size=1, max_size=4),
    deck=st.sampled_from(
        [
            (13, 4, 1),
            (1, 1, 1),
            (2, 1, 1),
            (13, 4, 4),
            (16, 15, 1),
            (63, 4, 1),
            (5, 7, 2),
            (128, 1, 1),
            (7, 3, 1),
        ]
    ),
    seed=st.integers(0, 2**64 - 1),
    start=st.sampled_from([0, 13, 2**32 - 20, 2**63 - 200]),
)
def test_both_fast_paths_equal_the_rule(prefer, reach, deck, seed, start):
    table = dict(zip(("ranks", "suits", "packs"), deck, strict=True))
    setup = setup_of("accordion", {"prefer": prefer, "reach": reach}, **table)
    for backend in ("vector", "compiled"):
        assert_native_equals_cpython(setup, backend, deals=70, seed=seed, start=start)


@pytest.mark.parametrize("lanes", [32, 64])
def test_the_kernel_redraws_rejected_numbers_like_the_rule(lanes, monkeypatch):
    monkeypatch.setattr("longodds.catalogue.accordion.kernel.best_lanes", lambda: lanes)
    assert_native_equals_cpython(setup_of("accordion"), "vector", deals=2000)


@pytest.mark.parametrize(
    "table", [{"packs": 5}, {"options": {"reach": (1, 9)}}, {"options": {"prefer": "choose"}}]
)
def test_what_the_kernel_cannot_take_is_compiled(table):
    assert longodds.simulate("accordion", games=10, player="random", **table).backend == "compiled"
    assert_native_equals_cpython(setup_of("accordion", **table), player="random", deals=30)


def test_the_kernel_becomes_arm_vector_code():
    from llvmlite import binding

    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    setup = setup_of("accordion")
    machine = binding.Target.from_triple("aarch64-unknown-linux-gnu").create_target_machine()
    module = setup.game.extra(VectorKernel).write(setup).native.module
    assembly = machine.emit_assembly(binding.parse_assembly(str(module)))
    assert "cmeq" in assembly and ".16b" in assembly
