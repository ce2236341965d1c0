"""Reading cards as people type them."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from difflib import get_close_matches

from longodds.errors import BadInput, nearest
from longodds.model.cards import RANK_LETTERS, SUIT_LETTERS, SUIT_WORDS, Card, Pack
from longodds.reporting import notice

_RANK_WORDS = "ace two three four five six seven eight nine ten jack queen king".split()
_RANKS = {"0": 10, "deuce": 2}
for _spellings in (RANK_LETTERS.lower(), _RANK_WORDS):
    _RANKS |= {spelling: rank for rank, spelling in enumerate(_spellings, 1)}
_SUITS = {word[:-1]: suit for suit, word in enumerate(SUIT_WORDS)}
for _spellings in (SUIT_LETTERS.lower(), "♣♦♥♠", "♧♢♡♤", list(SUIT_WORDS)):
    _SUITS |= {spelling: suit for suit, spelling in enumerate(_spellings)}

_RANK, _SUIT = r"(\d{1,5}|[atjqk])", "([cdhs♣♦♥♠♧♢♡♤])"
_WORD = re.compile("[\U0001f0a0-\U0001f0ff]|[^\\s,;:|/\"'“”‘’()\\[\\]{}._\U0001f0a0-\U0001f0ff-]+")
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\ufe0e\ufe0f\u200b"))
_LINE_START = re.compile(r"^\s*(?:\d+[.):]\s+(?=\S)|[^\W\d]{3,}[\w ]*:)")


@dataclass
class _Typed:
    """A card or half of one."""

    text: str
    rank: int | None = None
    suit: int | None = None


def read_cards(
    text: str, pack: Pack, needs_suits: bool = True, repeats: bool = False
) -> list[Card]:
    """The cards in `text`, first drawn first. Unless `needs_suits`, bare ranks will do."""
    lines = _lines(text)
    cards = _named_cards(lines, pack) if pack.names else _playing_cards(lines, pack, needs_suits)
    if not cards:
        raise BadInput("no cards were given")
    places = defaultdict(list)
    for place, card in enumerate(cards, 1):
        places[card].append(place)
    for card, found in places.items():
        copies = pack.packs * (pack.names[card.rank - 1][1] if pack.names else 1)
        if len(found) > copies and not repeats:
            times = "twice" if len(found) == 2 else f"{len(found)} times"
            where = f"{', '.join(map(str, found[:-1][:10]))} and {found[-1]}"
            raise BadInput(f"{card} appears {times}, as cards {where}, but the deck holds {copies}")
    return cards


def missing(cards: list[Card], pack: Pack) -> str:
    absent = Counter(pack.cards) - Counter(cards)
    return "Missing: " + " ".join(card.name for card in absent.elements())


def _lines(text: str) -> list[str]:
    text = text.translate(_INVISIBLE)
    try:
        listed = json.loads(text)
    except (ValueError, RecursionError):
        listed = None
    if isinstance(listed, dict):
        listed = listed.get("cards")
    if isinstance(listed, list):
        return [str(item) for item in listed]
    return [
        line
        for line in text.splitlines()
        if line.strip() and not line.strip().startswith(("#", "```", "sep="))
    ]


def _named_cards(lines: list[str], pack: Pack) -> list[Card]:
    known = {card.name.casefold(): card for card in pack.cards}
    cards: list[Card] = []
    for line in lines:
        # A name may itself hold a comma, so the longest run of pieces that is a name wins.
        pieces = [piece.strip(" \"'") for piece in re.split("[,;\t]", line) if piece.strip()]
        while pieces:
            runs = (", ".join(pieces[:count]).casefold() for count in range(3, 0, -1))
            name = next((run for run in runs if run in known), None)
            if name is None:
                hint = nearest(pieces[0], known)
                raise BadInput(f"card {len(cards) + 1}, {pieces[0]}, is not in this deck.{hint}")
            cards.append(known[name])
            del pieces[: name.count(",") + 1]
    return cards


def _playing_cards(lines: list[str], pack: Pack, needs_suits: bool) -> list[Card]:
    known = {card.name.lower(): card for card in pack.cards}
    typed: list[_Typed] = []
    for line in lines:
        words = [word for word in _WORD.findall(_LINE_START.sub("", line)) if word.lower() != "of"]
        parts = [part for word in words for part in _read_word(word, known)]
        if not typed and len(lines) > 1 and _is_title(parts):
            notice(f"skipped the title line {line.strip()!r}")
        else:
            typed += _join_halves(parts)
    cards: list[Card] = []
    for place, card in enumerate(typed, 1):
        if card.rank is None:
            raise BadInput(f"card {place}, {card.text}, is not a card")
        if card.suit is None:
            if needs_suits or any(other.suit is not None for other in typed):
                why = "this game reads suits" if needs_suits else "other cards have one"
                raise BadInput(f"the suit of card {place}, {card.text}, is missing, and {why}")
        suit = card.suit
        if suit is None:
            suit = sum(earlier.rank == card.rank for earlier in cards) % pack.suits
        if not 1 <= card.rank <= pack.ranks or suit >= pack.suits:
            suits = f": {', '.join(SUIT_WORDS[: pack.suits])}" * (pack.suits < 4)
            raise BadInput(f"card {place}, {card.text}, is not in this deck of {pack}{suits}")
        cards.append(pack.card(card.rank, suit))
    return cards


def _read_word(word: str, known: dict[str, Card]) -> list[_Typed]:
    low = word.lower()
    if low in known:
        return [_Typed(word, known[low].rank, known[low].suit)]
    if "\U0001f0a0" <= word <= "\U0001f0ff":
        return [_read_picture(word)]
    for pattern, rank, suit in ((_RANK + _SUIT, 1, 2), (_SUIT + _RANK, 2, 1)):
        if re.fullmatch(f"(?:{pattern})+", low):
            return [
                _Typed(card[0].upper(), _rank(card[rank]), _SUITS[card[suit]])
                for card in re.finditer(pattern, low)
            ]
    return [_Typed(word, _rank(low), _SUITS.get(low))]


def _rank(text: str) -> int | None:
    return _RANKS.get(text, int(text) if re.fullmatch(r"\d{1,5}", text) else None)


def _read_picture(picture: str) -> _Typed:
    """Unicode's cards run from spades to clubs, with a knight between jack and queen."""
    row, face = divmod(ord(picture) - 0x1F0A0, 16)
    if face == 12 and row < 4:
        raise BadInput(f"{picture} is a knight, which is not in this deck")
    if row > 3 or not 1 <= face <= 14:
        return _Typed(picture)
    return _Typed(picture, face - (face > 12), 3 - row)


def _join_halves(parts: list[_Typed]) -> list[_Typed]:
    """Join "ten", "hearts" (or "hearts", "ten") into one card."""
    joined: list[_Typed] = []
    for part in parts:
        last = joined[-1] if joined else _Typed("")
        for rank, suit in ((last, part), (part, last)):
            if rank.rank and rank.suit is None and suit.suit is not None and suit.rank is None:
                joined[-1] = _Typed(f"{last.text} {part.text}", rank.rank, suit.suit)
                break
        else:
            joined.append(part)
    return joined


def _is_title(parts: list[_Typed]) -> bool:
    """Words with no card among them. A misspelt card must not pass for a title."""
    words = [part.text.lower() for part in parts if len(part.text) > 2 and part.text.isalpha()]
    return (
        bool(words)
        and not any(part.rank and part.suit is not None for part in parts)
        and not any(get_close_matches(word, [*_RANK_WORDS, *SUIT_WORDS], 1, 0.8) for word in words)
    )


def typed_text(cards: str | Iterable[object]) -> str:
    return cards if isinstance(cards, str) else "\n".join(map(str, cards))
