"""The states of a game. A state is a position (where the rule paused, and its live variables)
and a deck (for each rank slot, the counts of its suit slots packed in one integer).

Weights are kept whole by scaling: a state's weight is its chance times size! / left!. A draw then
just multiplies by the number of such cards.
"""

from __future__ import annotations

import math
from collections.abc import Hashable
from dataclasses import dataclass, field
from fractions import Fraction
from typing import NamedTuple

from longodds.compiler.ir import ops
from longodds.compiler.masked.freezing import Frozen
from longodds.compiler.masked.stretch import Cell
from longodds.model.chance import Awaits
from longodds.model.outcomes import LEFT_OUT, Outcome

Counts = tuple[int, ...]
Weight = int | Fraction
# Old slots in their new order, in runs: some that stay so, then some sorted by their counts.
Plan = list[tuple[list[int], list[int]]]
Event = int | Cell  # a number, a guess's slot, or a card's slots
BITS = 16
FULL = (1 << BITS) - 1


@dataclass(eq=False, slots=True)
class Position:
    kind: Awaits
    stop: ops.Exit
    variables: Frozen
    left: int  # in the deck, with those that are undecided
    ways: int  # how many choices, numbers or cards it waits for one of
    held: tuple[frozenset[int], ...]  # the slots that the variables mention
    guess: int | None = None  # RANK or SUIT, if the choice is taken as a guess at one
    outcome: Outcome = LEFT_OUT  # if the game is over
    seen: int | None = None  # as in a stretch
    undecided: int = 0
    edges: dict[Event, Edge] = field(default_factory=dict)


class Edge(NamedTuple):
    target: Position
    plans: tuple[Plan, Plan]
    returned: list[tuple[int, int]]
    scale: Weight
    sights: tuple[Hashable, ...]  # what the player sees on the way, if that is watched
    gain: int  # of score, if a running total is set aside


State = tuple[Position, Counts]
Move = tuple[Event, Weight, State]


def distribution(endings: dict[Position, Weight]) -> dict[Outcome, Fraction]:
    orders: dict[Outcome, Weight] = {}
    fewest = min(position.left for position in endings)
    for position, weight in endings.items():
        scaled = weight * math.perm(position.left, position.left - fewest)
        orders[position.outcome] = orders.get(position.outcome, 0) + scaled
    every = sum(orders.values())
    return {outcome: Fraction(weight) / every for outcome, weight in orders.items() if weight}
