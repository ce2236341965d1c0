"""Simulation speed, shuffling included: python benchmarks/simulation.py"""

import random
import subprocess
import tempfile
from collections import namedtuple
from pathlib import Path

from common import in_new_process, race, report

import longodds
from longodds.api.games import find_game

HERE = Path(__file__).parent
DRAFTS = HERE.parent / "tests/data/drafts"
Card = namedtuple("Card", "rank suit")
PACK = [Card(rank, suit) for rank in range(1, 14) for suit in range(4)]
POINTS = {1: 4, 13: 3, 12: 2, 11: 1}


def frustration(deck):
    for turn in range(52):
        if deck.draw().rank == turn % 13 + 1:
            return False
    return True


def running_points(deck):
    total = 0
    for _ in range(13):
        total += POINTS.get(deck.draw().rank, 0)
    return total


def quotient(deck):
    return deck.roll(400) / deck.roll(400)


def product(deck):
    return deck.roll(400) * deck.roll(400)


class ShuffledDeck:
    """What a one-off simulator would use."""

    shuffle = staticmethod(random.shuffle)

    def __init__(self):
        self.cards = PACK[:]
        random.shuffle(self.cards)
        self.draw = self.cards.pop

    @property
    def left(self):
        return len(self.cards)


def simulating(game, games, threads=1, **more):
    longodds.simulate(game, games=1, **more)
    return games, lambda: longodds.simulate(game, games=games, seed=1, threads=threads, **more)


def one_off(game, games):
    rule = find_game(game).rule

    def play():
        random.seed(1)
        return [rule(ShuffledDeck()) for _ in range(games)]

    return games, play


def rates(*runs, rounds=7):
    """Games a second for each run, which is a number of games and the work of playing them."""
    times = race(*(work for _, work in runs), rounds=rounds)
    return [games / time for (games, _), time in zip(runs, times, strict=True)]


def against_c():
    with tempfile.TemporaryDirectory() as folder:
        program, games = Path(folder, "accordion"), 2_000_000
        build = ["cc", "-O3", "-march=native", HERE / "accordion.c", "-o", program]
        subprocess.run(build, check=True)
        c, vector, plain = rates(
            (games, lambda: subprocess.run([program, str(games)], capture_output=True, check=True)),
            simulating("accordion", 10 * games),
            simulating("accordion", games, backend="compiled"),
        )
    report("C baseline", f"{c / 1e6:.2f}M games/s")
    report("Accordion, vector kernel", f"{vector / c:.1f}x C ({vector / 1e6:.1f}M games/s)")
    report("Accordion, the built-in rule compiled", f"{plain / c:.2f}x C")


def against_cpython(name, game, games, slow_games):
    baseline, compiled, left_in_cpython = rates(
        one_off(game, slow_games),
        simulating(game, games),
        simulating(game, slow_games, backend="python"),
    )
    report(f"{name}, compiled", f"{compiled / baseline:.0f}x CPython on random.shuffle")
    report(f"{name}, --backend python", f"{left_in_cpython / baseline:.2f}x the same")


def on_two_cores(name, game, games, **more):
    one, two = rates(*(simulating(game, games, threads, **more) for threads in (1, 2)), rounds=3)
    report(f"Two cores, {name}", f"{two / one:.2f}x one")


def main():
    war = f"{DRAFTS}/ordinary.py:war_length"
    against_c()
    against_cpython("Frustration", frustration, 10_000_000, 40_000)
    against_cpython("War with classes", war, 30_000, 600)
    hand, total = rates(
        simulating(f"{DRAFTS}/hands.py:bridge_points", 10_000_000),
        simulating(running_points, 10_000_000),
    )
    report("Bridge points from a list of cards", f"{hand / total:.2f}x a running total")
    floats, wholes = rates(*(simulating(rule, 2_000_000) for rule in (quotient, product)), rounds=3)
    report("The quotient of two d400", f"{floats / wholes:.2f}x the speed of their product")
    on_two_cores("vector kernel", "accordion", 60_000_000)
    on_two_cores("--backend python", war, 8000, backend="python")
    (small, *_), (large, time, _) = (
        in_new_process(f"longodds.simulate('accordion', games='{games}')")
        for games in ("1M", "700M")
    )
    report("Memory, 1M and 700M games", f"{small:.0f} MB and {large:.0f} MB")
    report("700M games, all cores", f"{time:.0f} s")


if __name__ == "__main__":
    main()
