"""Deals the chance of a trial game, and makes its picks. This is kernel code.

A trial is given the player's history and nothing else, so no hidden card can reach it. Each card
that was seen is drawn again, and each that was not is drawn at random. A deal that does not get to
the same choice by the same offers does not fit, and is abandoned.
"""

from typing import NamedTuple

from longodds.compiler.kernels.games import NO_PICK, Abandon, Cards, Dealer
from longodds.compiler.kernels.language import Int32s, Int64s, rarely, scratch
from longodds.compiler.native.offer_table import ABSENT, look_up, offer_key
from longodds.engines.lookahead.hidden_numbers import A_TURN, HiddenNumbers
from longodds.engines.lookahead.tree import Tree
from longodds.model.chance import DRAW, ROLL, ROLL_DOWN, SHUFFLE, Source
from longodds.model.history import FEATURE_WORDS, Digests, place_of_feature
from longodds.model.streams import AFTER, MAX_BOUND, PLAYER, Stream
from longodds.reference.steps import OutOfSteps

MOST_FACE_DOWN = 1024  # This many face-down draws can be matched with the cards that were seen.
MOST_PICKS = 1000  # A trial that makes more after the decision counts as unfinished.
# A past choice has these words: the pick, and then those of a `PastChoice`.
_PICK, _CARDS, _ROLLS, _CHOICES, _OFFER, _FEATURES = range(6)
TURN_WORDS = _FEATURES + FEATURE_WORDS


class Style(NamedTuple):
    """A `Style` picks at random, though not among so many at either end if there is any other.

    If it `is_guided`, it does so only where a learned table has no pick.
    """

    skips_first: int
    skips_last: int
    is_guided: bool = False

    def among(self, choices: int) -> tuple[int, int]:
        """Returns the first pick that it might make, and the one after the last."""
        low = min(self.skips_first, choices - 1)
        return low, max(choices - self.skips_last, low + 1)


class Known(NamedTuple):
    """`Known` has the player's history as arrays, and what follows from it.

    Which face-down draw was later turned is found by trial. `seen_as` has, for each such draw, the
    card of the history that it is taken to be, and `drawn_as` has the reverse. The two are matched
    where they agree. A wrong match abandons the deal, and is mended for those that follow.

    `pool` has the faces of the game's own deck, less those that the history draws. If cards are put
    back, the history may draw a face more often than the pack has it. `owed` then has two numbers
    for each face: how many are set aside for the history, and how many more it is still owed.
    """

    cards: Int64s
    rolls: Int64s
    turns: Int64s
    seen_as: Int64s
    drawn_as: Int64s
    pool: Int32s
    owed: Int32s


class TrialDealer(Dealer):
    """A `TrialDealer` deals one game that fits the history, and pauses it at the last choice.

    After that it picks in a simple style, which the tree of earlier trials improves. The pack has
    `size` cards, and `owed_size` is the length of `known.owed`. The `guide` is an `OfferTable`.
    """

    def __init__(
        self,
        known: Known,
        style: Style,
        guide: Int64s,
        tree: Tree,
        hidden: HiddenNumbers,
        seed: int,
        deal: int,
        size: int,
        owed_size: int,
    ) -> None:
        self._known, self._style, self._tree = known, style, tree
        self._guide, self._numbers = guide, hidden
        self.closeness = 0  # This says how nearly the replay has followed the history.
        self._dice, self._picks = Stream(seed, deal, AFTER), Stream(seed, deal, PLAYER)
        self._is_replaying = len(known.turns) > 0
        self._seen = self._rolls = self._turns = self._hidden = 0
        self._face_down: Int64s = scratch(Int64s, MOST_FACE_DOWN + 1)  # It has each hidden draw.
        self._pool: Int32s = scratch(Int32s, size)
        self._owed: Int32s = scratch(Int32s, owed_size)
        self._pool_size = len(known.pool)
        self._pool[: self._pool_size], self._owed[:] = known.pool, known.owed
        self._kept_pool: Int32s = scratch(Int32s, size)
        self._kept_owed: Int32s = scratch(Int32s, owed_size)
        self._kept_size = self._kept_step = 0

    def clone(self) -> None:
        """Keeps what the rest of the game depends on, beside the game's own clone."""
        self._kept_pool[:], self._kept_owed[:] = self._pool, self._owed
        self._kept_size, self._kept_step = self._pool_size, self._dice.step

    def resume(self) -> None:
        """Goes back to what `clone` kept, so that each option meets the same chance."""
        self._pool[:], self._owed[:] = self._kept_pool, self._kept_owed
        self._pool_size, self._turns = self._kept_size, 0
        self._dice.go_to(self._kept_step)
        self._picks.go_to(0)

    @property
    def progress(self) -> int:
        """Returns the number of picks that a trial has made."""
        return self._turns

    @property
    def reads_offers(self) -> bool:
        return self._is_replaying or self._style.is_guided

    def weigh(self, feature: int) -> int:
        """Returns 1 for a feature that the history's next offer seems to have, and else -1."""
        if not self._is_replaying:
            return 0
        word, bits = place_of_feature(feature)
        found = self._known.turns[self._turns * TURN_WORDS + _FEATURES + word] & bits == bits
        return 2 * found - 1

    def pick(self, choices: int, offer: Digests) -> int:
        self._turns += 1
        if self._is_replaying:
            return self._pick_again(choices, offer)
        if rarely(self._turns > MOST_PICKS):
            raise OutOfSteps
        low, high = self._style.among(choices)
        if self._style.is_guided:
            if (learnt := look_up(self._guide, offer_key(offer.whole, choices))) != ABSENT:
                low, high = learnt, learnt + 1
        return self._tree.pick(choices, low + self._picks.below(high - low), low, high)

    def _pick_again(self, choices: int, offer: Digests) -> int:
        past: Int64s = self._known.turns[(self._turns - 1) * TURN_WORDS :]
        if rarely(past[_CARDS] != self._seen or past[_ROLLS] != self._rolls):
            raise Abandon
        if rarely(past[_CHOICES] != choices or past[_OFFER] != offer.whole):
            self.closeness += A_TURN // 2 + offer.likeness
            raise Abandon
        self.closeness += A_TURN
        self._is_replaying = len(past) > TURN_WORDS
        return past[_PICK] if self._is_replaying else NO_PICK

    def number(self, source: Source, ways: int, stream: Stream) -> int:
        if source in (SHUFFLE, ROLL_DOWN) and self._is_replaying:
            return self._numbers.number(ways, source is ROLL_DOWN, stream)
        if source is not ROLL:
            return stream.below(ways)
        rolls, place = self._known.rolls, self._rolls
        side = rolls[place] if place < len(rolls) else stream.below(ways)
        if rarely(side >= ways):
            raise Abandon
        self._rolls += 1
        self._tree.follow(side)
        return side

    def draw(self, source: Source, cards: Cards) -> int:
        face = self._face_up(source) if source.seen else self._face_down_draw(source)
        if source.further:
            return self._dice.below(cards.count) if face < 0 else cards.force(face)
        if face < 0:
            if rarely(self._pool_size == 0):
                raise Abandon
            place, self._pool_size = self._dice.below(self._pool_size), self._pool_size - 1
            face, self._pool[place] = self._pool[place], self._pool[self._pool_size]
        elif len(self._owed):
            if self._owed[2 * face] == 0:
                raise Abandon
            self._owed[2 * face] -= 1
        return cards.force(face)

    def drew(self, source: Source, card: int, rank: int) -> None:
        if source is DRAW:
            self._tree.follow(rank)
        if len(self._owed) and self._is_replaying:
            self._take_face_down(card)  # It may have been put back while it was face down.
        if not source.seen:
            self._face_down[self._hidden] = card
            self._hidden = min(self._hidden + 1, MOST_FACE_DOWN)

    def put_back(self, face: int, places: int, stream: Stream) -> int:
        if self._owed[2 * face + 1]:
            self._owed[2 * face + 1] -= 1
            self._owed[2 * face] += 1
        else:
            self._pool[self._pool_size] = face
            self._pool_size += 1
        return 0

    def turn(self, card: int) -> None:
        if not self._is_replaying or (draw := self._take_face_down(card)) < 0:
            return
        seen, self._seen = self._seen, self._seen + 1
        if seen >= len(self._known.cards):
            raise Abandon
        if not self._is_matched(seen) or self._known.drawn_as[seen] != draw:
            self._match(draw, seen)
            raise Abandon

    def _take_face_down(self, card: int) -> int:
        """Forgets that a card is face down, and returns which hidden draw it was, or else -1."""
        for draw in range(self._hidden - 1, -1, -1):
            if self._face_down[draw] == card:
                self._face_down[draw] = -1
                return draw
        return -1

    def _is_matched(self, seen: int) -> bool:
        return self._known.seen_as[self._known.drawn_as[seen]] == seen

    def _match(self, draw: int, seen: int) -> None:
        self._known.seen_as[draw], self._known.drawn_as[seen] = seen, draw

    def _face_up(self, source: Source) -> int:
        """Returns the face that the history has for a draw that is seen, or else -1."""
        known, seen = self._known, self._seen
        self._seen += 1
        if seen >= len(known.cards):
            return -1
        if rarely(known.cards[seen] & 1 != source.further):
            raise Abandon
        if rarely(self._is_matched(seen)):
            known.seen_as[known.drawn_as[seen]] = -1
            if known.drawn_as[seen] < self._hidden:
                raise Abandon
        return known.cards[seen] >> 1

    def _face_down_draw(self, source: Source) -> int:
        """Returns the face that a hidden draw is matched with, or else -1."""
        known, draw = self._known, self._hidden
        if not self._is_replaying or draw >= MOST_FACE_DOWN:
            return -1
        later = known.seen_as[draw]
        if later >= self._seen and known.drawn_as[later] == draw:
            if known.cards[later] & 1 == source.further:
                return known.cards[later] >> 1
        known.seen_as[draw] = -1
        if source.further or self._pool_size:
            return -1
        # With the pool empty, it must be one of the cards that are yet to be seen.
        count = len(known.cards) - self._seen
        first = self._dice.below(min(count, MAX_BOUND)) if count > 0 else 0
        for step in range(count):
            later = self._seen + (first + step) % count
            if not known.cards[later] & 1 and not self._is_matched(later):
                self._match(draw, later)
                return known.cards[later] >> 1
        raise Abandon
