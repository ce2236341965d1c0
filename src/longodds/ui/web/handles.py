"""Works out what to click for each option: the cards that it holds or moves, and where they go.

A handle is a text that names one card or pile on the page. A pile's handle is `row#place`.
"""

import re
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from longodds.engines.replay.options import cards_in, has_words, plainly
from longodds.engines.replay.replay import Gist, Layout, Pile, Replay
from longodds.engines.replay.rows import DISCARDS, STOCK, singular
from longodds.errors import LongoddsError
from longodds.model.cards import Card
from longodds.model.streams import SHUFFLE, Stream

FOUNDATIONS = re.compile(r"foundation|\bhomes?\b", re.IGNORECASE)
_MOST_TRIED, _TRYING_SECONDS = 60, 1.5
_FROM_STOCK = re.compile(r"\b(stock|hit|twist|draw|deal|turn)\b", re.IGNORECASE)
_TO = re.compile(r" (?:on|onto|to|->|→) ")
# It plays on by one pick, perhaps with the cards in another order.
PlayOn = Callable[[int, list[Card] | None], Replay]


@dataclass
class OfferedMove:
    """An `OfferedMove` is one option, with the handles that choose it.

    Attributes:
        start: A click on one of these begins the move.
        then: A click on one of these ends it.
        is_direct: Whether the first click is enough, since there is no place to choose.
        goes_home: Whether it goes to a foundation.
    """

    label: str
    start: list[str]
    then: list[str]
    is_direct: bool = False
    goes_home: bool = False


def split_handle(handle: str) -> tuple[str, int]:
    """Returns the row of a card's or a pile's handle, and the place in that row."""
    row, _, place = handle.rpartition("#")
    return row.rpartition("@")[2], int(place)


def is_empty(pile: Pile) -> bool:
    """Returns whether a pile has no card, face up or face down."""
    return not (pile.under or any(pile.cards))


def moves_on_offer(game: Replay, play_on: PlayOn) -> list[OfferedMove]:
    """Returns a move for each option. Those whose words do not say what they do are tried out."""
    layout = game.scenes[-1].layout if game.scenes else {}
    options = game._options or range(len(game.offered))
    until = time.monotonic() + _TRYING_SECONDS * (len(options) <= _MOST_TRIED)
    moves = [_as_worded(game, layout, pick) for pick in range(len(options))]
    gists = [
        _tried(game, pick, play_on)
        if _needs_trying(option, move) and time.monotonic() < until
        else None
        for pick, (option, move) in enumerate(zip(options, moves, strict=True))
    ]
    # A guess, for example, moves the same card whatever it is.
    if gists[1:] and len(set(gists)) == 1:
        gists = [None] * len(gists)
    for option, move, gist in zip(options, moves, gists, strict=True):
        if gist and gist.text:
            _follow_gist(move, option, gist, layout)
    draws = [
        move
        for option, move, gist in zip(options, moves, gists, strict=True)
        if gist and gist.is_by_chance and not has_words(option)
    ]
    if len(draws) == 1 and not game._hidden:
        draws[0].start = [*dict.fromkeys([*draws[0].start, f"{STOCK}#0"])]
    _settle_clicks(moves, layout)
    return moves


def _needs_trying(option: object, move: OfferedMove) -> bool:
    has_lone_card = len(move.start) == 1 and "@" in move.start[0] and not move.then
    return has_lone_card or not has_words(option)


def _as_worded(game: Replay, layout: Layout, pick: int) -> OfferedMove:
    """Returns the move that an option's own cards and words describe."""
    option = pick if game._options is None else game._options[pick]
    label = game.offered[pick] if game._options is None else plainly(option)
    held = [*cards_in(option)]
    cards = [handle for card in held for handle in _handles(card, game, layout)]
    cards = cards or [
        one for word in label.replace(",", " ").split() for one in _named(word, layout)
    ]
    if not cards:
        is_draw = _FROM_STOCK.search(label) and STOCK in layout
        return OfferedMove(label, [f"{STOCK}#0"] if is_draw else _piles_named(label, layout), [])
    where = "".join(_TO.split(label, 1)[1:])
    under = [one for one in cards[1:] if one.partition("@")[0] in re.findall(r"\w+", where)]
    places = _with_room(_piles_named(where or label, layout), cards[0], layout)
    is_source = not where and any(one.endswith(f"@{place}") for one in cards for place in places)
    then = [*under, *([] if is_source else places)]
    return OfferedMove(label, [one for one in cards if one not in under], then)


def _follow_gist(move: OfferedMove, option: object, gist: Gist, layout: Layout) -> None:
    """Gives a move the cards and places, and perhaps the words, that trying it out has shown."""
    if isinstance(option, int):
        move.label += f": {gist.text}"
    elif not has_words(option):
        move.label = gist.text[0].upper() + gist.text[1:]
    named = [one for one in move.start if "@" in one]
    moved = [one for one in named if one in gist.cards] or named or [*gist.cards]
    if not moved:
        places = [one for one in gist.piles if _is_a_place(one, layout)]
        move.start, move.then = places or [f"{STOCK}#0"] * gist.is_by_chance, []
        return
    is_run = len({*map(split_handle, moved)}) == 1 and len(gist.piles) == 1
    move.start = moved[:1] if is_run and _is_a_place(moved[0], layout) else moved
    # Two cards that leave together are picked one after the other, and not put anywhere.
    move.then = [one for one in named if one not in moved] + [*gist.piles] * (len(move.start) == 1)


def _settle_clicks(moves: list[OfferedMove], layout: Layout) -> None:
    """Works out which moves take one click. That is the same for all the cards on offer."""
    places = [split_handle(handle)[0] for move in moves for handle in move.then]
    is_placing = any(_has_several_places(layout.get(row, [])) for row in places)
    is_placing |= any("@" in handle for move in moves for handle in move.then)
    starts = [move.start[0] for move in moves if move.then]
    is_placing |= len(set(starts)) < len(starts)
    has_one_card = bool(moves[1:]) and all(
        one.start == moves[0].start and one.then for one in moves
    )
    for move in moves:
        cards = sum("@" in handle for handle in move.start)
        move.is_direct = not cards or (cards == 1 and not is_placing)
        rows = (split_handle(handle)[0] for handle in move.then)
        move.goes_home = any(row == DISCARDS or FOUNDATIONS.search(row) for row in rows)
        if has_one_card:  # There is one card to place, so its place is enough.
            move.start = move.start + move.then


def _has_several_places(piles: list[Pile]) -> bool:
    return len(piles) > 1 and piles[0].style != "row"


def _with_room(places: list[str], card: str, layout: Layout) -> list[str]:
    """Returns those of a row's places that a card can go to: its own foundation, or empty ones."""
    if len(places) < 2:
        return places
    row, suit = split_handle(places[0])[0], re.sub(r"\d*@.*", "", card)[-1:]
    tops = (re.sub(r"\d+$", "", "".join(pile.cards[-1:])) for pile in layout[row])
    own = [place for place, top in zip(places, tops, strict=False) if top.endswith(suit)]
    empty = [place for place, pile in zip(places, layout[row], strict=False) if is_empty(pile)]
    return own * bool(FOUNDATIONS.search(row)) or empty or places


def _is_a_place(handle: str, layout: Layout) -> bool:
    return any(pile.style in ("fan", "grid") for pile in layout.get(split_handle(handle)[0], ()))


def _tried(game: Replay, pick: int, play_on: PlayOn) -> Gist | None:
    """Returns what a pick does, or None if that is unknown or would give away an unseen card.

    If the effect may depend on such a card, the pick is tried with other orders of the unseen
    cards, which must agree.
    """

    def gist_with(order: list[Card] | None) -> Gist | None:
        try:
            scenes = play_on(pick, order).scenes[len(game.scenes) - 1 :]
        except LongoddsError:  # The player will meet the error on making this pick.
            return None
        return scenes[1].gist if scenes[1:] and scenes[0].layout == game.scenes[-1].layout else None

    if not game._hidden and ((gist := gist_with(None)) is None or not gist.is_by_chance):
        return gist
    if not game._hidden <= set(map(id, game._order)):  # Some belong to a further deck.
        return None
    gists = set(map(gist_with, _other_orders(game)))
    deals = {one for one in gists if one and one.is_by_chance and not one.cards}
    if len(gists) == 1:
        return gists.pop()
    if game._hidden:
        return None
    return deals.pop() if len(deals) == 1 else Gist("draw a card", is_by_chance=True)


def _other_orders(game: Replay) -> Iterator[list[Card]]:
    """Yields the deal with its unseen cards low, high, red and black first, and shuffled."""
    order = game._order
    places = [at for at, card in enumerate(order) if at >= game._drawn or id(card) in game._hidden]
    unseen = sorted(order[at] for at in places)
    shuffled = list(unseen)
    Stream(0, 0, SHUFFLE).shuffle(shuffled, 0, max(len(unseen) - 1, 0))
    by_colour = sorted(shuffled, key=lambda card: card.red)
    for cards in (unseen, unseen[::-1], by_colour, by_colour[::-1], shuffled):
        others = dict(zip(places, cards, strict=True))
        yield [others.get(at, card) for at, card in enumerate(order)]


def _handles(card: Card, game: Replay, layout: Layout) -> list[str]:
    """Returns a card's handle.

    A narrator's table knows cards only by name, so there may be several.
    """
    return [game._handles[id(card)]] if id(card) in game._handles else _named(card.name, layout)


def _named(name: str, layout: Layout) -> list[str]:
    piles = ((row, at, pile) for row, some in layout.items() for at, pile in enumerate(some))
    return [f"{name}@{row}#{at}" for row, at, pile in piles if name in pile.cards]


def _piles_named(words: str, layout: Layout) -> list[str]:
    """Returns the handles of the piles that these words name, by their own names or their row's."""
    for name, piles in layout.items():
        for place, pile in enumerate(piles):
            if pile.name and re.search(rf"(?<!\w){re.escape(pile.name)}(?!\w)", words):
                return [f"{name}#{place}"]
        if name.endswith(f" {words}"):  # The row is one entry of a dict.
            return [f"{name}#{place}" for place in range(len(piles))]
    for name, piles in layout.items():
        noun = re.escape(singular(name.replace("_", " ")))
        if said := re.search(rf"\b{noun}s?\b(?: (\d+))?", words, re.IGNORECASE):
            places = [int(said[1]) - 1] if said[1] else range(len(piles))
            return [f"{name}#{place}" for place in places]
    return []
