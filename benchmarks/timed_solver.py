"""One solver, for solving.py: timed_solver.py GAME POSITIONS [moves]

For each line of cards it prints the verdict, the seconds and the number of moves.
"""

import sys
import time

from longodds.catalogue import built_in
from longodds.engines.question import Question
from longodds.engines.solve.job import SolveJob
from longodds.engines.solve.solver import Limits


def main(game, positions, with_moves=False):
    setup = built_in(game).setup()
    solver = SolveJob(Question.of(setup), Limits(int(positions))).runner()
    cards = {card.name: card for card in setup.pack.cards}
    getattr(solver, "prepare", lambda: None)()  # This and the loop leave nothing to compile.
    for deal in range(5):
        solver.solve(0, deal)
    for line in sys.stdin:
        order = [cards[name] for name in line.split()]
        began = time.perf_counter()
        found = solver.solve(0, 0, order, bool(with_moves))
        print(found.verdict, time.perf_counter() - began, len(found.moves), flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
