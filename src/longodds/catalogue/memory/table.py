"""Memory played by a person, who picks places on the table."""

from collections.abc import Sequence
from dataclasses import dataclass

from longodds.errors import BadInput
from longodds.model.cards import Card


@dataclass
class Table:
    moves: int
    found: set[int]
    showing: list[int]  # the one or two cards of the latest move, if they are not a pair


def table_after(cards: Sequence[Card], turned: Sequence[int]) -> Table:
    table = Table(0, set(), [])
    for place in turned:
        if len(table.showing) == 2:
            table.showing = []
        if not 0 <= place < len(cards) or place in table.found or place in table.showing:
            raise BadInput(f"there is no face-down card at place {place}")
        table.showing.append(place)
        if len(table.showing) == 2:
            table.moves += 1
            if cards[table.showing[0]].rank == cards[place].rank:
                table.found.update(table.showing)
                table.showing = []
    return table
