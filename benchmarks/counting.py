"""Exact answers from plain rules: python benchmarks/counting.py (icepool needs Python 3.12)."""

import math
from fractions import Fraction
from functools import cache
from importlib.util import find_spec

from common import in_new_process, race, report, seconds

import longodds
from longodds.catalogue import built_in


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
    rule = "__import__('longodds.catalogue').catalogue.built_in('frustration').rule"
    first_hit = "lambda deck: not any(deck.draw().rank == t % 9 + 1 for t in range(36))"
    for name, source in (("to the first hit", first_hit), ("counting every hit", rule)):
        peak, time, states = in_new_process(f"longodds.exact({source}, ranks=9, seconds=600)")
        report(
            f"Frustration 9 x 4 as a plain rule, {name}",
            f"{states:,} states, {time:.0f} s, {peak:,.0f} MB",
        )


if __name__ == "__main__":
    main()
