"""The solvers on one thread: python benchmarks/solving.py"""

import time

from common import report

from longodds.catalogue import built_in
from longodds.engines.solve.job import Solving
from longodds.engines.solve.solver import Limits


def timed_deals(name, deals):
    solver = Solving(built_in(name).setup(), Limits()).dealer()
    solver.solve(0, 0)
    for deal in range(deals):
        began = time.perf_counter()
        solution = solver.solve(1, deal, with_moves=False)
        yield time.perf_counter() - began, solution


def main():
    runs = list(timed_deals("klondike", 1000))
    for cap in (1, 10):
        left = sum(took > cap or found.verdict == "undecided" for took, found in runs) / 10
        report(f"Klondike, undecided at {cap} s", f"{left:.1f}%")
    decided = sum(took <= 1 and found.verdict != "undecided" for took, found in runs)
    rate = decided / sum(min(took, 1) for took, _ in runs)
    report("Klondike, deals decided a second at a 1 s cap", f"{rate:.0f}")
    report("Klondike, slowest deal", f"{max(took for took, _ in runs):.1f} s")
    runs = list(timed_deals("golf", 60))
    rate = sum(found.positions for _, found in runs) / sum(took for took, _ in runs)
    report("Golf, general solver", f"{rate / 1e6:.1f}M positions/s")


if __name__ == "__main__":
    main()
