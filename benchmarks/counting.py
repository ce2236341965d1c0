"""Exact answers from plain rules: python benchmarks/counting.py"""

import math
import subprocess
import sys
import tempfile
from fractions import Fraction
from functools import cache
from importlib.util import find_spec
from pathlib import Path

from common import in_new_process, race, report, seconds

import longodds
from longodds.catalogue import built_in

DRAFTS = Path(__file__).parents[1] / "tests/data/drafts"
PUZZLES = DRAFTS.parent / "questions/puzzles.py"
FRUSTRATION = f"{DRAFTS}/hands.py:frustration"


def one_two_three(deck):
    for turn in range(deck.size):
        if deck.draw().rank == turn % 3 + 1:
            return False
    return True


def take(others, count):
    """The counts of the other ranks, once one with `count` cards is set apart."""
    place = others.index(count)
    return others[:place] + others[place + 1 :]


def by_hand():
    @cache
    def orders(last, others):
        if not any(others):
            return int(not last)
        return sum(
            count
            * others.count(count)
            * orders(count - 1, tuple(sorted((*take(others, count), last))))
            for count in set(others) - {0}
        )

    return Fraction(orders(0, (4,) * 13), math.factorial(52))


def by_icepool():
    import icepool

    def draw(state):
        if not any(state):
            return state
        last, *others = state
        others = tuple(others)
        onward = {(): last}
        for count in set(others) - {0}:
            onward[count - 1, *sorted((*take(others, count), last))] = count * others.count(count)
        return icepool.Die({state: ways for state, ways in onward.items() if ways})

    end = icepool.Die([(0, *[4] * 13)]).map(draw, repeat=52, star=False)
    return 1 - end.probability(())


ICEPOOL_FORMS = {
    "bridge_points": "icepool.Deck({4: 4, 3: 4, 2: 4, 1: 4, 0: 36}).deal(13).sum().mean()",
    "flat_hand": "icepool.Deck(range(4), times=13).deal(13).all_counts().probability((4, 3, 3, 3))",
}


def against_icepool():
    """icepool remembers its answers, so each of its rounds is in a new process."""
    for name, form in ICEPOOL_FORMS.items():

        def ours(name=name):
            return longodds.exact(f"{DRAFTS}/hands.py:{name}").mean

        timed = f"began = time.perf_counter(); print({form}, time.perf_counter() - began)"
        command = [sys.executable, "-c", f"import icepool, time; {timed}"]
        mine, theirs = [], []
        for _ in range(9):
            answer, time = subprocess.check_output(command, text=True).split()
            assert ours() == Fraction(answer)
            mine.append(seconds(ours))
            theirs.append(float(time))
        ratio = min(mine) / min(theirs)
        report(f"{name}, against icepool's hand-written form", f"{ratio:.0f}x its time")


PIG_MODEL = """mdp
module pig
  score: [0..500]; pot: [0..506]; fresh: bool init true;
  [start] fresh & score < 500 -> (fresh' = false);
  [roll] !fresh & score + pot < 500 -> 1/6: (pot' = 0) & (fresh' = true) + ROLLS;
  [hold] !fresh & pot > 0 -> (score' = min(500, score + pot)) & (pot' = 0) & (fresh' = true);
endmodule
rewards [start] true: 1; endrewards
""".replace("ROLLS", " + ".join(f"1/6: (pot' = pot + {face})" for face in range(2, 7)))


def against_storm():
    """Solves Pig to 500 from its rule, and with the Storm model checker from a written model."""
    import stormpy

    def ours():
        return longodds.exact(f"{PUZZLES}:pig_best", options={"goal": 500}, approximate=True).mean

    def theirs():
        with tempfile.TemporaryDirectory() as folder:
            (file := Path(folder, "pig.prism")).write_text(PIG_MODEL)
            program = stormpy.parse_prism_program(str(file))
        (question,) = stormpy.parse_properties("Rmin=? [F score=500]", program)
        model = stormpy.build_model(program, [question])
        return stormpy.model_checking(model, question).get_value_vector()[model.initial_states[0]]

    assert math.isclose(ours(), theirs(), rel_tol=1e-6)
    mine, storm = race(ours, theirs, rounds=5)
    report("Pig to 500 with best play, against Storm", f"{mine / storm:.1f}x its time")


def main():
    rules = {
        name: built_in(name).rule
        for name in (
            "no-equal-neighbours",
            "side-by-side",
            "cover-pairs",
            "first-ace",
            "red-black",
            "card-guessing",
        )
    }
    for name, rule in (rules | {"1-2-3": one_two_three}).items():
        found = []
        time = seconds(
            lambda rule=rule, found=found: found.append(longodds.exact(rule, ranks=13, suits=4))
        )
        report(f"{name}, 52 cards", f"{found[0].states:,} states, {time:.2f} s")

    def ours():
        return longodds.exact(rules["no-equal-neighbours"]).probability

    assert ours() == by_hand()
    mine, hand = race(ours, by_hand)
    report(
        "No equal neighbours, against a hand-written recursion",
        f"{mine / hand:.1f}x its time",
    )
    if find_spec("icepool"):
        assert ours() == by_icepool()
        mine, theirs = race(ours, by_icepool, rounds=2)
        report(
            "No equal neighbours, against icepool, ranks merged by hand",
            f"{theirs / mine:.1f}x faster",
        )
        against_icepool()
    for name in ("until_six", "snakes", "risk", "bridge_fit", "builder", "poker7"):
        peak, time, states = in_new_process(f"longodds.exact('{PUZZLES}:{name}', approximate=True)")
        report(name, f"{states:,} states, {time:.1f} s, {peak:,.0f} MB")
    for ranks in (9, 11):
        peak, time, states = in_new_process(
            f"longodds.exact({FRUSTRATION!r}, ranks={ranks}, max_states='1B')"
        )
        report(
            f"Frustration {ranks} x 4, to the first hit",
            f"{states:,} states, {time:.1f} s, {peak:,.0f} MB",
        )
    for name, deck in (("snap", ""), ("blackjack", ""), ("blackjack", "packs=6")):
        call = f"longodds.exact('{DRAFTS}/table.py:{name}', seconds=600, {deck})"
        peak, time, states = in_new_process(call)
        report(f"{name} {deck}", f"{states:,} states, {time:.1f} s, {peak:,.0f} MB")
    if find_spec("stormpy"):  # It is last, since a new process inherits this one's peak memory.
        against_storm()


if __name__ == "__main__":
    main()
