"""Keeps the history of what a player has observed, from which trial games can be played."""

import struct
from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import NamedTuple

from longodds.model.cards import Card
from longodds.model.chance import Source
from longodds.model.observations import Unordered, describe_offer

MIXER, MIX_SHIFT = 0x9E3779B97F4A7C15, 29
FEATURE_WORDS = 16
# Each sort of digest starts from one of these. They look random, so that no item cancels one out.
ORDERED, CLOSED, UNORDERED, NOTHING, TEXT, CARD = (pow(MIXER, n, 2**63) for n in range(2, 8))
_WORD = 2**64 - 1


class Digests(NamedTuple):
    """`Digests` sum up what a choice shows.

    Attributes:
        whole: This hash tells the offer from any other.
        likeness: This is the total weight of its *features*. Each item of each collection in the
            offer is a feature, and so is each leading run of the items of an ordered one.
    """

    whole: int = 0
    likeness: int = 0


class PastChoice(NamedTuple):
    """A `PastChoice` has how many cards and rolls were seen before it, and what it offered.

    `features` are the words of a Bloom filter of the offer's features.
    """

    cards: int
    rolls: int
    choices: int
    digest: int
    features: Sequence[int]


class History:
    """A `History` has all that the player has seen and picked in one game, as numbers.

    `face` numbers a card. Without `reads_offers`, only the number of options is noted. Not even the
    drawing of a face-down card is noted, since that might tell of another.
    """

    def __init__(self, face: Callable[[Card], int], reads_offers: bool) -> None:
        self._face, self._reads_offers = face, reads_offers
        self.cards: list[int] = []  # Each is twice a face, plus 1 if it is from a further deck.
        self.rolls: list[int] = []
        self.turns: list[PastChoice] = []
        self.picks: list[int] = []
        self._is_further: dict[int, bool] = {}  # This goes by the id of each face-down card.

    def draw(self, card: Card, source: Source) -> None:
        self._is_further[id(card)] = source.further
        if source.seen:
            self.turn(card)

    def turn(self, card: Card) -> None:
        self.cards.append(2 * self._face(card) + self._is_further.pop(id(card)))

    def offer(self, choices: int, options: Sequence[object] | None, view: object) -> None:
        features, shown = [0] * FEATURE_WORDS, 0

        def note(feature: int) -> int:
            word, bits = place_of_feature(feature)
            features[word] |= bits
            return 0

        if self._reads_offers:
            shown = offer_digests(options, view, self._face, note).whole
        self.turns.append(PastChoice(len(self.cards), len(self.rolls), choices, shown, features))


def offer_digests(
    options: Sequence[object] | None,
    view: object,
    face: Callable[[Card], int],
    weigh: Callable[[int], int] | None = None,
) -> Digests:
    """Sums up what a choice shows. `compiler/native/digest.py` is the compiled twin.

    `weigh` gives the weight of a feature from its hash.
    """
    likeness = salt = 0  # The salt tells a run in the view from the same run in the options.

    def digest(description: Hashable, is_whole: bool = False) -> int:
        nonlocal likeness, salt
        if isinstance(description, Card):
            return mix(CARD, face(description))
        if isinstance(description, tuple):
            is_ordered, run, total = not isinstance(description, Unordered), ORDERED, 0
            for part in map(digest, description):
                run, total = mix(run, part), total + (alone := mix(MIXER, part))
                if weigh:
                    likeness += weigh(alone) + (weigh(run ^ salt) if is_ordered else 0)
                    salt = MIXER if is_whole else salt
            if is_whole:
                return run
            # The last mix keeps a collection from passing for the start of the one around it.
            return mix(CLOSED, run) if is_ordered else mix(UNORDERED, total)
        if isinstance(description, str):
            return text_digest(description)
        if isinstance(description, float):
            return int(struct.unpack("Q", struct.pack("d", description))[0])
        return description if isinstance(description, int) else NOTHING

    whole = digest(describe_offer(options, view, lambda card: card), is_whole=True)
    return Digests(whole, likeness)


def place_of_feature(feature: int) -> tuple[int, int]:
    """Returns the word of a Bloom filter for a feature, and its bits there.

    Kernels call this too.
    """
    bits = 1 << (feature >> 32 & 63) % 63 | 1 << (feature >> 38 & 63) % 63
    return feature >> 44 & FEATURE_WORDS - 1, bits | 1 << (feature >> 50 & 63) % 63


@lru_cache(maxsize=4096)
def text_digest(text: str) -> int:
    """Returns a 64-bit hash of a text."""
    return mix(TEXT, *map(ord, text))


def mix(digest: int, *numbers: int) -> int:
    """Returns a 64-bit hash of a digest and some further numbers."""
    for number in numbers:
        digest = (digest ^ number) * MIXER & _WORD
        digest ^= digest >> MIX_SHIFT
    return digest
