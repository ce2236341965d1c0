"""What to click for each option: the cards that it holds, and the piles that its words name.

A handle is a card's name, or a pile's row and place, as in "columns#2".
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import fields, is_dataclass

from longodds.engines.replay.replay import Layout, Replay
from longodds.engines.replay.rows import LISTS, STOCK, singular
from longodds.model.cards import Card
from longodds.results.shown import Json

_MOST_TRIED, _DEEPEST = 16, 3
_FROM_STOCK = re.compile(r"\b(stock|hit|twist|draw|deal|turn)\b", re.IGNORECASE)


def moves_on_offer(game: Replay, after: Callable[[int], Replay | None]) -> list[Json]:
    """A click on one of `start` begins a move, and one of `then` tells it from others that begin
    so. An option that is only a number is tried out with `after`, to see what it does."""
    layout = game.scenes[-1].layout if game.scenes else {}
    shown = {card for row in layout.values() for pile in row for card in pile.cards}
    labels, options = game.offered, game._options or range(len(game.offered))
    held = [[card.name for card in _cards_in(option, _DEEPEST)] for option in options]
    are_bare = not any(held) and not any(re.search(r"[^\W\d]", str(one)) for one in options)
    if are_bare and len(options) <= _MOST_TRIED:
        effects = [_effect(game, after(pick)) for pick in range(len(options))]
        if len(set(effects)) > 1 or len(effects) == 1:
            labels = [": ".join(filter(None, pair)) for pair in zip(labels, effects, strict=True)]
    moves = []
    for label, inside in zip(labels, held, strict=True):
        said = re.findall(r"\w+", label.rpartition(" move ")[2])
        cards = [card for card in dict.fromkeys(inside or said) if card in shown]
        piles = _piles_named(label.rpartition(" to ")[2] if cards else label, layout)
        if not cards and _FROM_STOCK.search(label) and STOCK in layout:
            piles = [f"{STOCK}#0"]
        moves.append({"label": label, "start": cards or piles, "then": piles if cards else []})
    return moves


def _effect(game: Replay, later: Replay | None) -> str:
    """In words that give away no card which is yet to be drawn."""
    if later is None:
        return ""
    scene, steps = later.scenes[len(game.scenes) :][:1], later.steps[len(game.steps) + 1 :]
    if scene and not scene[0].is_by_chance and scene[0].card:
        return scene[0].text
    return "draw a card" if steps and steps[0].text.startswith("draw") else ""


def _cards_in(option: object, depth: int) -> Iterator[Card]:
    if isinstance(option, Card):
        yield option
    elif depth:
        if is_dataclass(option):
            parts = [getattr(option, one.name) for one in fields(option)]
        else:
            parts = [*option] if isinstance(option, LISTS) else []
        for part in parts:
            yield from _cards_in(part, depth - 1)


def _piles_named(words: str, layout: Layout) -> list[str]:
    for name, piles in layout.items():
        noun = re.escape(singular(name.replace("_", " ")))
        if said := re.search(rf"\b{noun}s?\b(?: (\d+))?", words, re.IGNORECASE):
            places = [int(said[1]) - 1] if said[1] else range(len(piles))
            return [f"{name}#{place}" for place in places]
    return []
