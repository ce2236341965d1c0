"""Defines the states of a masked game, and the moves and edges between them.

A state is a configuration, the number of cards in the deck, and that deck. A configuration is where
the rule has paused, with its live variables. A deck has one integer for each rank slot, which packs
the counts of its suit slots. A slot is a set of ranks, or of suits, that the rule has not told
apart.
"""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from typing import Any

from longodds.compiler.ir import ops
from longodds.compiler.masked.freezing import Frozen
from longodds.compiler.masked.step_state import Cell, Shown
from longodds.compiler.orders.deferred_draws import HandDeal
from longodds.model.chance import Awaits
from longodds.model.outcomes import LEFT_OUT, Outcome

Counts = tuple[int, ...]
Order = tuple[int, ...]  # This lists the old slots of one side in their new order.
# An event is a number, a slot, the cell of a card, the cells of a hand, or an observation.
Event = Any
BITS = 16
FULL = (1 << BITS) - 1


@dataclass(eq=False, slots=True)
class Configuration:
    """A `Configuration` is a paused or finished game, apart from its deck.

    Attributes:
        kind: What it waits for: cards of its own deck, any other chance, a choice, or nothing.
        stop: The op at which it has paused or ended.
        variables: The frozen values of its live variables.
        ways: How many options, sides of a die, or cards of a hand it waits for.
        is_picked: Whether best play makes the next move.
        may_choose: Whether the player is choosing, or may still come to choose.
        side: The side whose slots are its events, if it rolls a masked die or guesses at a card.
        alike: For each side, the first slot that each slot can trade places with.
        held: The relabelled rank slots that its variables mention.
        outcome: How the game ended, if it is over.
        seen: How many cards the player has seen, if observations number them.
        undecided: How many cards have been drawn, but are still to be decided from the deck.
        shown: The part of an offer that it was describing, when it had to decide a promise.
        moves: What may happen next, once that has been listed.
        edges: The edge for each event, which holds while there are enough cards.
        tight_edges: The edge for each event and number of cards, where there are too few for that.
        instances: If it is a template, the configuration that it stands for with each cell.
        template: If it is one of those, its template and its cell.
    """

    kind: Awaits
    stop: ops.Exit
    variables: Frozen = ()
    ways: int = 0
    is_picked: bool = False
    may_choose: bool = False
    side: int | None = None
    alike: Sequence[Order] = ((), ())
    held: frozenset[int] = frozenset()
    outcome: Outcome = LEFT_OUT
    seen: int | None = None
    undecided: int = 0
    shown: Shown = ()
    moves: Sequence[Move] | None = None
    edges: dict[Hashable, Edge] = field(default_factory=dict)
    tight_edges: dict[tuple[Hashable, int], Edge] = field(default_factory=dict)
    instances: dict[Cell, Configuration] | None = None
    template: tuple[Configuration, Cell] | None = None


@dataclass(slots=True)
class Edge:
    """An `Edge` is the way from one configuration to the next, for one event.

    Attributes:
        target: The configuration that it leads to.
        orders: How each side's slots are relabelled on the way. It is empty if none are.
        returned: The cards that are put back in the deck on the way.
        observations: The numbers of what the player sees on the way, if that is watched.
        gain: What it adds to the running totals that are set aside.
        least: It holds for any deck of at least this many cards.
    """

    target: Configuration
    orders: Sequence[Order] = ()
    returned: tuple[Cell, ...] = ()
    observations: tuple[int, ...] = ()
    gain: int = 0
    least: float = 0


@dataclass(slots=True)
class Move:
    """A `Move` is one thing that may happen at a configuration.

    Its chance is `top / bottom`, times that of drawing its `cards` from the deck in one given
    order. Those are `taken` cards in all, and each has a rank slot, a suit slot and a number of
    copies. `rank` is the rank slot that its event names, if any. A move that the rule need not be
    run for has its `edge` already.
    """

    event: Event
    top: int = 1
    bottom: int = 1
    cards: tuple[tuple[int, int, int], ...] = ()
    taken: int = 0
    rank: int = -1
    edge: Edge | None = None

    @classmethod
    def drawing(
        cls, event: Event, cells: Sequence[Cell], factor: int | Fraction, edge: Edge | None = None
    ) -> Move:
        """Returns a move that draws these cards, and whose chance has this further factor."""
        cards = (
            tuple([(*cell, cells.count(cell)) for cell in dict.fromkeys(cells)]) if cells else ()
        )
        return cls(event, factor.numerator, factor.denominator, cards, len(cells), edge=edge)


State = tuple[Configuration, int, Counts]


def slots_named(config: Configuration, event: Event) -> list[tuple[int, int]]:
    """Returns the side and the slot of each thing that an event names. A hand names none."""
    if isinstance(config.stop, HandDeal):
        return []
    if type(event) is tuple:
        return list(enumerate(event))
    return [] if config.side is None else [(config.side, event)]


def with_slot(event: Event, side: int, slot: int) -> Event:
    """Returns an event that names this slot, in place of the one that it had on that side."""
    return (*event[:side], slot, *event[side + 1 :]) if type(event) is tuple else slot
