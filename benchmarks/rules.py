"""Games a second for six rules as people first write them: python benchmarks/rules.py

If Numba is installed, each is compared with the same rule rewritten for it. Both run on one core.
"""

import math
import sys
from functools import partial
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from common import race, report, seconds

import longodds

QUESTIONS = Path(__file__).parents[1] / "tests/data/questions"
# Each rule has its address, its policy, and a number of games that takes a second or two.
RULES = {
    "accordion": ("accordion", None, 2_000_000),
    "poker7": (f"{QUESTIONS}/puzzles.py:poker7", None, 1_000_000),
    "cribbage": (f"{QUESTIONS}/puzzles.py:cribbage", None, 4_000_000),
    "goldfish": (f"{QUESTIONS}/goldfish.py", f"{QUESTIONS}/goldfish.py:two_to_four", 2_000_000),
    "blackjack": (f"{QUESTIONS}/blackjack.py", f"{QUESTIONS}/blackjack.py:basic", 20_000_000),
    "snakes": (f"{QUESTIONS}/puzzles.py:snakes", None, 8_000_000),
}


def in_numba(name, games):
    """Returns the work of playing so many games, and the seconds that compiling it took."""
    import numba_rules

    deck = {"goldfish": numba_rules.BURN_DECK, "blackjack": np.arange(312)}.get(name, np.arange(52))
    play = partial(numba_rules.mean_score, getattr(numba_rules, name), deck)
    return partial(play, games), seconds(partial(play, 1))


def main():
    ratios = []
    for name, (address, policy, games) in RULES.items():
        arguments = {"games": games, "seed": 1, "threads": 1, "backend": "compiled"}
        ours = partial(longodds.simulate, address, player=policy, **arguments)
        mean = ours().mean
        if not find_spec("numba"):
            report(name, f"{games / race(ours, rounds=3)[0] / 1e6:.2f}M games/s")
            continue
        theirs, compiling = in_numba(name, games)
        if abs(theirs() - mean.value) > 2 * (mean.high - mean.low):
            sys.exit(f"{name}: Numba's mean is {theirs()}, and ours is {mean}")
        time, baseline = race(ours, theirs, rounds=2)
        ratios.append(baseline / time)
        speed = f"{ratios[-1]:.2f}x Numba ({games / time / 1e6:.2f}M games/s)"
        report(name, f"{speed}; Numba compiled in {compiling:.1f} s")
    if ratios:
        report("Geometric mean", f"{math.prod(ratios) ** (1 / len(ratios)):.2f}x Numba")


if __name__ == "__main__":
    main()
