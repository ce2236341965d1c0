"""Simulation speed, shuffling included: python benchmarks/simulation.py [BASELINE.c]

The baseline is a scalar C Accordion that takes a number of games as its argument.
"""

import random
import subprocess
import sys
import tempfile
from collections import namedtuple
from pathlib import Path

from common import in_new_process, race, report

import longodds

Card = namedtuple("Card", "rank suit")


def accordion(deck):
    piles = []
    while deck.left:
        piles.append(deck.draw())
        place = len(piles) - 1
        while place < len(piles):
            for gap in (1, 3):
                if place >= gap and matches(piles[place], piles[place - gap]):
                    piles[place - gap] = piles.pop(place)
                    place -= gap
                    break
            else:
                place += 1
    return len(piles)


def matches(card, other):
    return card.rank == other.rank or card.suit == other.suit


def frustration(deck):
    for turn in range(52):
        if deck.draw().rank == turn % 13 + 1:
            return False
    return True


class ShuffledDeck:
    """What a one-off simulator would use."""

    def __init__(self, cards):
        random.shuffle(cards)
        self.draw = iter(cards).__next__


def simulating(game, games, threads=1, **more):
    longodds.simulate(game, games=1, **more)
    return lambda: longodds.simulate(game, games=games, seed=1, threads=threads, **more)


def against_c(source):
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "accordion")
        subprocess.run(["cc", "-O3", "-march=native", source, "-o", program], check=True)
        times = race(
            lambda: subprocess.run([program, "2000000"], capture_output=True, check=True),
            simulating("accordion", 20_000_000),
            simulating(accordion, 2_000_000),
        )
    c, vector, plain = (games / time for games, time in zip((2e6, 2e7, 2e6), times, strict=True))
    report("C baseline", f"{c / 1e6:.2f}M games/s")
    report(
        "Accordion, vector kernel, one thread",
        f"{vector / c:.1f}x C ({vector / 1e6:.1f}M games/s)",
        "3x, aim 8x",
        vector >= 3 * c,
    )
    report("Accordion as a plain rule", f"{plain / c:.2f}x C", "0.6x, aim 1x", plain >= 0.6 * c)


def main():
    if sys.argv[1:]:
        against_c(sys.argv[1])
    one, two = race(*(simulating("accordion", 60_000_000, threads) for threads in (1, 2)), rounds=6)
    report("Two threads", f"{one / two:.2f}x one", "1.8x", one / two >= 1.8)

    cards = [Card(rank, suit) for rank in range(1, 14) for suit in range(4)]
    compiled, *plain = race(
        simulating(frustration, 20_000_000),
        lambda: [frustration(ShuffledDeck(cards)) for _ in range(20_000)],
        simulating(frustration, 20_000, backend="python"),
    )
    for name, time in zip(("random.shuffle", "--backend python"), plain, strict=True):
        ratio = 1000 * time / compiled
        report(f"Frustration, against CPython with {name}", f"{ratio:.0f}x", "200x", ratio >= 200)

    (small, *_), (large, time, _) = (
        in_new_process(f"longodds.simulate('accordion', games='{games}')")
        for games in ("1M", "700M")
    )
    report(
        "Memory, 1M and 700M games",
        f"{small:.0f} MB and {large:.0f} MB",
        "flat, 400 MB",
        large < min(400, 1.2 * small),
    )
    report("700M games, all cores", f"{time:.0f} s", "120 s", time <= 120)


if __name__ == "__main__":
    main()
