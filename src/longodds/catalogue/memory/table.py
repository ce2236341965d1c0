"""Lets a person play Memory, by picking places on the table."""

from collections.abc import Sequence

from longodds.errors import BadInput, blaming
from longodds.inputs import whole
from longodds.model.cards import Card, so_many
from longodds.model.games import Setup

MAX_PAIRS = 52


class _Table:
    """A `_Table` is a game of Memory under way.

    The first `known` clubs were seen before the start.
    """

    def __init__(self, cards: Sequence[Card], known: int) -> None:
        self._cards = cards
        self.known = {at for at, card in enumerate(cards) if card.rank <= known and card.suit == 0}
        self.found: set[int] = set()
        # These are the cards of the latest move, unless they were a pair.
        self.showing: list[int] = []
        self.moves = self.lucky = 0
        self._seen = set(self.known)  # These were seen before the latest move.

    def turn(self, place: int) -> None:
        """Turns the card at this place, or raises `BadInput` if none lies face down there."""
        if len(self.showing) == 2:
            self.showing = []
        if not 0 <= place < len(self._cards) or place in self.found or place in self.showing:
            raise BadInput(f"there is no face-down card at place {place}")
        self.showing.append(place)
        if len(self.showing) == 1:
            return
        self.moves += 1
        both = set(self.showing)
        if self._cards[self.showing[0]].rank == self._cards[place].rank:
            self.lucky += not both & self._seen
            self.found |= both
            self.showing = []
        self._seen |= both

    def best_place(self) -> int | None:
        """Returns the place that the rule would turn.

        That is the mate of the card that shows, one of a known pair, or an unseen card.
        """
        first = self.showing if len(self.showing) == 1 else []
        left = [at for at in range(len(self._cards)) if at not in self.found and at not in first]
        seen = [at for at in left if at in self._seen]
        for one in first or seen:
            for other in seen:
                if other != one and self._cards[other].rank == self._cards[one].rank:
                    return other
        return next((at for at in left if at not in self._seen), None)


def table_after(setup: Setup, cards: Sequence[Card], turned: Sequence[int]) -> dict[str, object]:
    """Returns what the person sees once the cards at these places have been turned in order."""
    with blaming("pairs"):
        whole(setup.options["pairs"], "pairs, to play,", 1, MAX_PAIRS)
    table = _Table(cards, setup.options["known"])
    for place in turned:
        table.turn(place)
    shown = {*table.found, *table.showing, *table.known}
    is_lucky = setup.options["count"] == "lucky"
    return {
        "cards": [card.name if at in shown else None for at, card in enumerate(cards)],
        "found": sorted(table.found),
        "known": sorted(table.known),
        "showing": table.showing,
        "moves": table.moves,
        "score": so_many(table.lucky, "lucky pair") if is_lucky else so_many(table.moves, "move"),
        "unit": "lucky pairs" if is_lucky else "moves",
        "hint": table.best_place(),
    }
