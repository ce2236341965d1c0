"""Which cards are on the table: a numbered deal, or cards typed or in a file."""

from collections.abc import Iterable

from longodds.api.arguments import read_deal, read_seed
from longodds.errors import BadInput
from longodds.inputs import Count, FilePath, read_text
from longodds.model.cards import Card
from longodds.model.games import Setup
from longodds.model.spelling import typed_text
from longodds.reference.typing_in import read_orders
from longodds.runtime.run import fresh_seed

Table = tuple[int, int | None, list[Card] | None]  # the seed, and a deal's number or its cards


def read_tables(
    setup: Setup,
    seed: Count | None,
    deal: Count | None,
    cards: str | Iterable[object] | None,
    file: FilePath | None,
) -> list[Table]:
    """The numbered deal, or each deal that is typed or in the file."""
    start, number = read_seed(seed), read_deal(deal)
    if sum(source is not None for source in (deal, cards, file)) > 1:
        raise BadInput("give one of a deal number, typed cards and a file")
    if file is not None:
        cards = read_text(file)
    if cards is not None:
        orders = read_orders(typed_text(cards), setup, start or 0)
        return [(start or 0, None, order) for order in orders]
    if start is None and number is not None:
        raise BadInput("a deal number needs the seed that it belongs to")
    return [(fresh_seed() if start is None else start, number or 0, None)]


def read_table(
    setup: Setup,
    seed: Count | None,
    deal: Count | None,
    cards: str | Iterable[object] | None,
    file: FilePath | None,
) -> Table:
    first, *others = read_tables(setup, seed, deal, cards, file)
    if others:
        raise BadInput(f"give one deal of cards, not {len(others) + 1}")
    return first
