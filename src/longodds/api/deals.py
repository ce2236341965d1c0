"""Which cards are on the table: a numbered deal, or cards typed or in a file."""

from collections.abc import Iterable

from longodds.api.arguments import (
    read_deal,
    read_seed,
)
from longodds.errors import BadInput
from longodds.inputs import Count, FilePath, read_text
from longodds.model.cards import Card
from longodds.model.games import Setup
from longodds.model.layouts import FixedLayout
from longodds.model.source import reads_suits
from longodds.model.spelling import missing, read_cards, typed_text
from longodds.reporting import notice
from longodds.runtime.run import fresh_seed


def read_table(
    setup: Setup,
    seed: Count | None,
    deal: Count | None,
    cards: str | Iterable[object] | None,
    file: FilePath | None,
) -> tuple[int, int | None, list[Card] | None]:
    """The seed, and either the deal's number or its typed cards."""
    start, number = read_seed(seed), read_deal(deal)
    if sum(source is not None for source in (deal, cards, file)) > 1:
        raise BadInput("give one of a deal number, typed cards and a file")
    if file is not None:
        cards = read_text(file)
    if cards is None:
        if start is None and number is not None:
            raise BadInput("a deal number needs the seed that it belongs to")
        return fresh_seed() if start is None else start, number or 0, None
    text = typed_text(cards)
    layout = setup.game.extra(FixedLayout)
    if layout and layout.read:
        first, *others = layout.read(text, setup)
        if others:
            raise BadInput(f"give one deal, not {len(others) + 1}")
        return start or 0, None, first
    order = read_cards(text, setup.pack, needs_suits=reads_suits(setup.game.rule))
    if len(order) < setup.pack.size:
        if layout:
            raise BadInput(
                f"{setup.game.name} needs all {setup.pack.size} cards. {missing(order, setup.pack)}"
            )
        notice(f"playing these {len(order)} cards as the whole deck, not all {setup.pack.size}")
    return start or 0, None, order
