"""Games that deal their cards into a fixed layout."""

from collections.abc import Callable
from dataclasses import dataclass

from longodds.model.cards import Card
from longodds.model.games import Setup


@dataclass(frozen=True)
class FixedLayout:
    """An extra: the game needs the whole deck. `read` gives the deals in a file."""

    read: Callable[[str, Setup], list[list[Card]]] | None = None
