"""Reads the arguments that pick particular deals: by number, typed, or in a file."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from longodds.api.arguments import read_deal, read_seed
from longodds.errors import BadInput, blaming
from longodds.inputs import Count, FilePath, read_text
from longodds.model.cards import Card
from longodds.model.games import Setup
from longodds.model.microsoft import read_microsoft_deals
from longodds.model.spelling import typed_text
from longodds.reference.typing_in import read_orders
from longodds.runtime.run import fresh_seed


class DealSource(NamedTuple):
    """A `DealSource` is one deal: the one numbered `deal`, or else the cards in `order`.

    The seed supplies any chance that the order leaves open. `microsoft` is the order's number, if
    it is one of Microsoft's deals.
    """

    seed: int
    deal: int | None = None
    order: list[Card] | None = None
    microsoft: int | None = None


@dataclass(frozen=True)
class DealArguments:
    """`DealArguments` are the unread arguments that pick deals. At most one source may be given."""

    seed: Count | None
    deal: Count | None
    cards: str | Iterable[object] | None = None
    file: FilePath | None = None
    microsoft: Count | range | None = None

    def __post_init__(self) -> None:
        if self.sources > 1:
            also = ", or else a Microsoft deal" * (self.microsoft is not None)
            raise BadInput(f"give one of a deal number, typed cards and a file{also}")

    @property
    def sources(self) -> int:
        """Returns how many of `deal`, `cards`, `file` and `microsoft` were given."""
        return sum(one is not None for one in (self.deal, self.cards, self.file, self.microsoft))

    @cached_property
    def text(self) -> str | None:
        """Returns the typed cards or the file's text, or None if neither was given."""
        if self.file is not None:
            return read_text(self.file)
        return None if self.cards is None else typed_text(self.cards)

    def deals(self, setup: Setup) -> list[DealSource]:
        """Returns the deals.

        If no source was given, that is deal 0 of the seed, or of a fresh one.
        """
        start, number = read_seed(self.seed), read_deal(self.deal)
        if self.text is not None:
            with blaming("cards"):
                orders = read_orders(self.text, setup, start or 0)
            return [DealSource(start or 0, None, order) for order in orders]
        if self.microsoft is not None:
            deals = read_microsoft_deals(self.microsoft, setup)
            return [DealSource(start or 0, None, order, number) for number, order in deals]
        if start is None and number is not None:
            raise BadInput("a deal number needs the seed that it belongs to", about=["seed"])
        return [DealSource(fresh_seed() if start is None else start, number or 0)]

    def only_deal(self, setup: Setup) -> DealSource:
        """Returns the one deal, or raises `BadInput` if there are several."""
        first, *others = self.deals(setup)
        if others:
            raise BadInput(f"give one deal of cards, not {len(others) + 1}", about=["cards"])
        return first
