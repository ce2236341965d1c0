"""Makes room in a deck list when the count of a card changes, so that the deck keeps its size.

The room must not come from a card that matters, or a comparison would show the loss of that card
and not the gain of the other. So it comes from cards that the rule does not tell apart.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from random import Random
from typing import Any

from longodds.errors import BadInput, RuleError, nearest
from longodds.model.card_groups import spelt_as_in
from longodds.model.cards import Card, Pack
from longodds.model.deck import Deck
from longodds.model.games import Setup
from longodds.model.players import RandomPlayer
from longodds.model.reach import Reach
from longodds.reference.luck import constants_of
from longodds.reference.referee import Referee
from longodds.stopping import for_at_most

_TRIAL_DEALS, _MOST_SECONDS = 200, 3


def find_room(setup: Setup, varied: Collection[str], named: str | None) -> list[str]:
    """Returns the cards that make room for the `varied` ones, with the most copies first."""
    pack = setup.pack
    if named is not None:
        card = spelt_as_in(pack.rank_of, named)
        if card is None or card in varied:
            hint = "" if card else nearest(named, pack.rank_of)
            raise BadInput(f"room must be another card of the deck, not {named!r:.60}.{hint}")
        return [card]
    counts = dict(pack.names)
    others = sorted((name for name in counts if name not in varied), key=lambda one: -counts[one])
    if not others:
        raise BadInput(f"the deck has no other card that could make room for {min(varied)}")
    filler = [name for name in others if name.casefold() == "other" or len(others) == 1]
    if filler:
        return filler
    texts = {text.casefold() for text in _texts_in(setup)}
    unnamed = [name for name in others if not any(text in name.casefold() for text in texts)]
    if unnamed and _are_alike(setup, unnamed):
        return unnamed
    raise BadInput(
        f"the rule tells the other cards apart, so say which makes room for {min(varied)}, "
        f"as in --room {(unnamed or others)[0]!r}"
    )


def with_counts(pack: Pack, wanted: Mapping[str, int], room: Sequence[str]) -> dict[str, Any]:
    """Returns the deck list with these counts, and as many cards as it had before."""
    counts = dict(pack.names)
    needed = sum(count - counts[card] for card, count in wanted.items())
    if needed > sum(counts[card] for card in room):
        most = sum(counts[card] for card in [*room, *wanted])
        verb = "makes" if len(room) == 1 else "make"
        raise BadInput(f"{in_words(room)} {verb} room for at most {most} of {in_words([*wanted])}")
    counts |= wanted
    for card in room:
        taken = min(needed, counts[card])
        counts[card], needed = counts[card] - taken, needed - taken
    return {name: {"count": n, **pack.attributes.get(name, {})} for name, n in counts.items()}


def in_words(cards: Sequence[str]) -> str:
    """Returns a short list of the cards' names."""
    names = [*cards[:2], f"{len(cards) - 2} other cards"] if len(cards) > 3 else [*cards]
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))


def _texts_in(setup: Setup) -> Iterator[str]:
    """Yields every text among the rule's options and constants, and its parts between commas."""
    for thing in constants_of(setup.game.rule, setup.options):
        if isinstance(thing, str):
            yield from filter(None, map(str.strip, [thing, *thing.split(",")]))


def _are_alike(setup: Setup, names: list[str]) -> bool:
    """Returns whether the rule seems to treat these cards alike.

    They must agree in each attribute that it reads, and stand in for one another in trial games.
    """
    pack, read = setup.pack, Reach(setup.game.rule).names | set(_texts_in(setup))
    attributes = [
        {key: value for key, value in pack.attributes.get(name, {}).items() if key in read}
        for name in names
    ]
    if any(one != attributes[0] for one in attributes):
        return False
    stand_in = next(card for card in pack.cards if card.name == names[0])
    referee, dice = Referee(setup), Random(0)

    def outcome(deal: int, order: list[Card]) -> object:
        with suppress(RuleError):
            return referee.play(Deck(pack, 0, deal, order), RandomPlayer(0, deal), "a trial")
        return None

    with for_at_most(_MOST_SECONDS), referee.seated():
        for deal in range(_TRIAL_DEALS if names[1:] else 0):
            # Some names are brought nearer the top, since the rule may need several of one.
            weights = {name: dice.choice([1, 1, 1, 0.05]) for name in pack.rank_of}
            order = sorted(pack.cards, key=lambda card: dice.random() * weights.get(card.name, 1))
            merged = [stand_in if card.name in names else card for card in order]
            if outcome(deal, order) != outcome(deal, merged):
                return False
    return True
