"""Does the tasks that describe a game, before the page asks for any odds."""

from dataclasses import replace

from longodds.api.flip import flip
from longodds.api.games import listing
from longodds.catalogue import NAMES, built_in
from longodds.engines.flip.tour import MAX_DRAWN, Tour, corner_places, corners, faces
from longodds.errors import blaming
from longodds.inputs import whole
from longodds.model.cards import so_many
from longodds.model.games import Game, Variants
from longodds.model.options import spell
from longodds.results.shown import Json
from longodds.ui.web.page_request import PageRequest, within_limit
from longodds.ui.web.served_games import own_games


def listed(asked: PageRequest) -> Json:
    """Returns every game with its controls, and the faults in the user's files.

    If `only` names a game, no other game's rule file is read, so none can get in its way.
    """
    if (key := asked.text("only")) in NAMES:
        return {"games": [_described(key, built_in(key))], "faults": []}
    own, faults = own_games(asked.sources, key)
    games = own | {name: built_in(name) for name in NAMES}
    return {"games": [_described(*entry) for entry in games.items()], "faults": faults}


def _described(key: str, game: Game) -> Json:
    own_deck = None if game.deck is None else game.setup().pack
    controls = [
        {
            "name": name,
            "value": spell(value),
            "handed_over": spell(game.variants.solving.get(name, value)),
            "words": ("true", "false")
            if isinstance(value, bool)
            else game.variants.words.get(name),
            "names_a_card": bool(own_deck and isinstance(value, str) and value in own_deck.rank_of),
        }
        for name, value in game.defaults.items()
        if name not in game.variants.by_hand
    ]
    deck: Json = {"ranks": game.ranks, "suits": game.suits, "packs": game.packs}
    if own_deck:
        deck = {"deck": own_deck.deck_list}
    elif isinstance(game.ranks, str):
        deck = {}
    return {
        "key": key,
        "title": str(game.title),
        "rules": listing(game).rules,
        "own": not game.is_built_in,
        "options": controls,
        "deck": deck,
        "playable": game.takes_player,
        "has_policy": bool(game.variants.default_player),
    }


def deck_as_read(asked: PageRequest) -> Json:
    """Returns the cards that were read from a deck list, so that the user can check them.

    The list is read whether or not the game can be played with it. `grouped` has the cards once any
    groups are made.
    """
    game = replace(asked.game, variants=Variants())
    with blaming("deck"):
        pack = within_limit(game.setup(**asked.deck | {"group": None})).pack
    grouped = game.setup(**asked.deck).pack if asked.deck["group"] else pack
    cards = [
        {
            "name": name,
            "count": count,
            "details": ", ".join(
                f"{key} {one}" for key, one in pack.attributes.get(name, {}).items()
            ),
        }
        for name, count in pack.names
    ]
    return {
        "summary": f"{so_many(pack.size, 'card')}, {so_many(len(cards), 'name')}",
        "cards": cards,
        "grouped": [{"name": name, "count": count} for name, count in grouped.names],
    }


def cube(asked: PageRequest) -> Json:
    """Returns the corners of the flip puzzle's cube, and a shortest tour of them."""
    cards = whole(asked.request.get("cards"), "cards", 1, MAX_DRAWN)
    return {
        "corners": [
            {
                "x": x,
                "y": y,
                "faces": faces(corner, cards),
                "next": [[*corners([card], corner)][1] for card in range(1, cards + 1)],
            }
            for corner, (x, y) in enumerate(corner_places(cards))
        ],
        "tour": list(Tour(cards)),
        "working": flip(cards, explain=True).explanation,
    }
