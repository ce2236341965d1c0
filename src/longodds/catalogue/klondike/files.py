"""Klondike deals from files: longodds' own JSON, Solvitaire's, PySol's board text, typed cards."""

import json
import re
from typing import Any

from longodds.catalogue.klondike.board import gather
from longodds.errors import BadInput
from longodds.model.cards import Card
from longodds.model.games import Setup
from longodds.model.spelling import missing, read_cards

_STOCK_LINE = re.compile(r"^\s*(?:talon|stock)\s*:(.*)$", re.IGNORECASE | re.MULTILINE)
_EMPTY_FOUNDATIONS = re.compile(r"\s*found\w*\s*:(?:\s*[cdhs]-0)*\s*", re.IGNORECASE)


def read_deals(text: str, setup: Setup) -> list[list[Card]]:
    """Each deal as its cards in dealing order."""
    text = "\n".join(text.splitlines())
    if re.match(r"\s*(\[\s*)?\{", text):
        try:
            parsed = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise BadInput(f"this is not valid JSON: {error}") from None
        deals = parsed.get("deals", [parsed]) if isinstance(parsed, dict) else parsed
        if not isinstance(deals, list) or not deals:
            raise BadInput("the file holds no deals")
        return [_numbered(deal, place, len(deals), setup) for place, deal in enumerate(deals, 1)]
    if stock := _STOCK_LINE.search(text):
        lines = text[stock.end() :].splitlines()
        lines = lines if any(map(str.strip, lines)) else text[: stock.start()].splitlines()
        columns = [
            re.sub("[<>]", " ", line) for line in lines if not _EMPTY_FOUNDATIONS.fullmatch(line)
        ]
        return [_from_piles([line for line in columns if line.strip(" \t,;")], stock[1], setup)]
    return [_whole(read_cards(text, setup.pack, repeats=True), setup)]


def _numbered(deal: Any, place: int, deals: int, setup: Setup) -> list[Card]:
    try:
        return _from_json(deal, setup)
    except BadInput as error:
        raise BadInput(f"deal {place}: {error}" if deals > 1 else str(error)) from None


def _from_json(deal: Any, setup: Setup) -> list[Card]:
    keys = (
        {str(key).lower(): value for key, value in deal.items()} if isinstance(deal, dict) else {}
    )
    if "cards" in keys:
        return _whole(read_cards(json.dumps(keys), setup.pack, repeats=True), setup)
    tableau, stock = keys.get("tableau", keys.get("tableau piles")), keys.get("stock", [])
    if not isinstance(tableau, list) or not isinstance(stock, list):
        raise BadInput('a deal needs "tableau" (or "tableau piles") and "stock", both lists')
    if keys.get("waste") or any(keys.get("foundations") or ()):
        raise BadInput("only a fresh deal can be solved: the waste and foundations must be empty")
    solvitaire = "tableau" not in keys  # whose stock is dealt from the end
    return _from_piles(
        [*map(json.dumps, tableau)], json.dumps(stock[::-1] if solvitaire else stock), setup
    )


def _from_piles(columns: list[str], stock: str, setup: Setup) -> list[Card]:
    def cards(text: str, where: str) -> list[Card]:
        try:
            return read_cards(text, setup.pack, repeats=True) if text.strip("[] \r") else []
        except BadInput as error:
            raise BadInput(f"in {where}, {error}") from None

    tableau = [cards(text, f"column {place}") for place, text in enumerate(columns, 1)]
    rest = cards(stock, "the stock")
    _whole([card for pile in (*tableau, rest) for card in pile], setup)
    lengths, wanted = [*map(len, tableau)], [*range(1, setup.options["columns"] + 1)]
    if lengths != wanted:
        raise BadInput(f"the columns hold {lengths} cards, but a fresh deal has {wanted}")
    return gather(tableau, rest)


def _whole(cards: list[Card], setup: Setup) -> list[Card]:
    repeated = [card.name for card in dict.fromkeys(cards) if cards.count(card) > 1]
    faults = [f"Duplicated: {' '.join(repeated)}"] * bool(repeated)
    faults += [missing(cards, setup.pack)] * (len(set(cards)) < setup.pack.size)
    if faults:
        raise BadInput(
            f"a deal needs each of the {setup.pack.size} cards once. {'. '.join(faults)}"
        )
    return cards
