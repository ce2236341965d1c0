"""Flattens best play into one array of integers, for compiled code to follow."""

from array import array
from collections.abc import Sequence
from itertools import islice, product

from longodds.compiler.masked.symmetry import FIRST_OF_VALUES, SUIT
from longodds.engines.exact.masked.configurations import State
from longodds.engines.exact.masked.decks import count_in
from longodds.engines.exact.strategy.navigator import Navigator, Transition
from longodds.model.chance import ROLL, Awaits
from longodds.model.streams import MAX_BOUND
from longodds.reporting import progress
from longodds.results.strategy import Automaton

MAX_LINKS = 2_000_000


def flatten(navigator: Navigator) -> Automaton | None:
    """Returns best play as an automaton, or None if that would be too large to be of use."""
    space, transition = navigator.space, navigator.transition
    axes = space.symmetry.axes[:FIRST_OF_VALUES]
    widths = [len(axis.slots) for axis in axes]
    cells = list(product(range(widths[0]), range(widths[1])))
    # Place 0 stands for every state with no choice to come.
    rolls = ROLL in space.edges.deferral.original.sources
    table = array("i", [0]) * (2 * max(len(cells), MAX_BOUND * rolls))
    places: dict[State, int] = {}
    for state in islice(navigator.reached(), 1, None):
        places[state] = len(table)
        links = {Awaits.CARD: len(cells), Awaits.NUMBER: state[0].ways, Awaits.CHOICE: 2}
        table.extend([0] * 2 * links[state[0].kind])
        if len(table) > 2 * MAX_LINKS:
            return None
    relabellings = {tuple(slot for width in widths for slot in range(width)): 0}

    def new_slots(transition: Transition) -> list[Sequence[int]]:
        moves = transition.moves or [()] * len(widths)
        return [new or range(width) for new, width in zip(moves, widths, strict=False)]

    def link(at: int, transition: Transition) -> None:
        key = tuple(slot for new in new_slots(transition) for slot in new)
        if key not in relabellings:
            relabellings[key] = len(table)
            table.extend(key)
        table[at], table[at + 1] = places.get(transition.state, 0), relabellings[key]

    for done, (state, place) in enumerate(places.items()):
        progress("tabulating best play", done, len(places))
        config, _, deck = state
        if config.kind is Awaits.CARD:
            for number, cell in enumerate(cells):
                if count_in(deck, cell):
                    link(place + 2 * number, transition(state, cell))
        elif config.kind is Awaits.NUMBER:
            for face in range(config.ways):
                slot = (
                    face
                    if config.side is None
                    else space.symmetry.axes[config.side].first_slots[face]
                )
                link(place + 2 * face, transition(state, slot))
        else:
            event = navigator.best_event(state)
            link(place, transition(state, event))
            first = len(axes[0].first_slots) if config.side == SUIT else 0
            table[place + 2], table[place + 3] = event, -1 if config.side is None else first
    opening = transition(space.start, None)
    slots = [
        new[slot]
        for axis, new in zip(axes, new_slots(opening), strict=True)
        for _, slot in sorted(axis.first_slots.items())
    ]
    return Automaton(table, places.get(opening.state, 0), slots, *widths)
