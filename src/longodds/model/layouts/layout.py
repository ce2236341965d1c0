"""What a game says of its own layout."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import zip_longest

from longodds.model.cards import Card
from longodds.model.games import Setup


def by_columns(columns: list[list[Card]]) -> list[Card]:
    return [card for column in columns for card in column]


def by_rows(columns: list[list[Card]]) -> list[Card]:
    return [card for row in zip_longest(*columns) for card in row if card is not None]


@dataclass(frozen=True)
class Layout:
    """A fresh deal. The rule draws the columns, then any starters, then the stock."""

    heights: list[int]  # of the columns
    gather: Callable[[list[list[Card]]], list[Card]]  # their cards in the order that the rule draws
    starters: int = 0  # cards that start on the waste or the foundation
    fixed_starter: Card | None = None  # if the rules say which card that is
    hides_buried: bool = False  # only a column's top card lies face up


@dataclass(frozen=True)
class Dealing:
    """An extra: how a game takes typed cards."""

    layout: Callable[[Setup], Layout] | None = None
    whole_deck: bool = False  # a short list will not do
    check: Callable[[Setup, list[Card]], None] | None = None  # refuses a list that is too short
