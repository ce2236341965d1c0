"""Counting from the player's side of the table, where some cards lie face down.

A belief is every state that fits what the player has seen, each with its chance. Best play makes
one pick for the whole belief. A state with no choice to come leaves it, and is counted plainly.
"""

import math
from collections import defaultdict
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from fractions import Fraction

from longodds.compiler.masked.stretch import Glimpse
from longodds.compiler.masked.symmetry import LookedCloser, Symmetry
from longodds.engines.exact.budget import Meter
from longodds.engines.exact.space import Space
from longodds.engines.exact.states import Move, Position, State
from longodds.model.chance import Awaits
from longodds.model.sights import Offer, Roll, with_cards

Member = tuple[State, tuple[Hashable, ...]]  # with the sights that the player has yet to take in
Members = dict[Member, Fraction]


@dataclass(eq=False, slots=True)
class Belief(Position):
    """It takes a position's place in the graph, as if the deck were full."""

    members: Members = field(default_factory=dict)
    onward: dict[Hashable, "Belief"] = field(default_factory=dict)  # by sight, or by pick


class Beliefs:
    def __init__(self, space: Space, meter: Meter) -> None:
        self._space, self._meter = space, meter
        self._known: dict[Hashable, Belief] = {}
        self._blurred: dict[Hashable, Hashable] = {}
        self.dice_tell = False  # whether the size of a die gives away something hidden
        members: Members = defaultdict(Fraction)
        for chance, deck, edge in space.openings:
            members[space.decks.follow(list(deck), edge), edge.sights] += chance
        self.start: State = self._belief(members), ()

    def moves(self, state: State) -> list[Move]:
        belief = state[0]
        if not isinstance(belief, Belief):
            return self._space.moves(state)
        if belief.kind is not Awaits.CHOICE:
            return self._until_next_sight(belief)
        for pick in range(belief.ways):
            members: Members = defaultdict(Fraction)
            for ((position, deck), _), chance in belief.members.items():
                edge = self._space.edge(position, pick)
                members[self._space.decks.follow(list(deck), edge), edge.sights] += chance
            belief.onward[pick] = self._belief(members)
        return [(pick, 1, (belief.onward[pick], ())) for pick in range(belief.ways)]

    def _until_next_sight(self, belief: Belief) -> list[Move]:
        space, waiting = self._space, belief.members
        groups: dict[Hashable, Members] = defaultdict(lambda: defaultdict(Fraction))
        leaving: dict[State, Fraction] = defaultdict(Fraction)
        exactly: dict[Hashable, Hashable] = {}
        while waiting:
            unseen: Members = defaultdict(Fraction)
            for (state, sights), chance in waiting.items():
                self._meter.count(1, 30)
                if not space.may_choose(state[0]):
                    leaving[state] += chance
                elif sights:
                    sight = self._blur(sights[0])
                    # The player sees real cards, and so could tell these two apart.
                    if exactly.setdefault(sight, sights[0]) != sights[0]:
                        raise LookedCloser(Symmetry.finest(space.symmetry.faces))
                    groups[sight][state, sights[1:]] += chance
                else:
                    for event, weight, after in space.moves(state):
                        share = weight * _orders(after[0].left, state[0].left)
                        unseen[after, state[0].edges[event].sights] += chance * share
            waiting = unseen
        self.dice_tell |= len({sight.sides for sight in groups if isinstance(sight, Roll)}) > 1
        moves: list[Move] = [
            (0, chance * _orders(space.size, state[0].left), state)
            for state, chance in leaving.items()
        ]
        for sight, members in groups.items():
            belief.onward[sight] = self._belief(members, isinstance(sight, Offer))
            moves.append((0, sum(members.values()), (belief.onward[sight], ())))
        return moves

    def _blur(self, sight: Hashable) -> Hashable:
        """An offer with nothing to say which of the cards seen its cards are."""
        if not isinstance(sight, Offer):
            return sight
        if sight not in self._blurred:
            contents = with_cards(sight.contents, Glimpse, lambda card: Glimpse(card.cell))
            self._blurred[sight] = replace(sight, contents=contents)
        return self._blurred[sight]

    def _belief(self, members: Members, was_offered: bool = False) -> Belief:
        total = sum(members.values())
        members = {member: chance / total for member, chance in members.items()}
        (position, _), sights = next(iter(members))
        # An offer that has more after it was made, and answered, before the count's start.
        chooses = was_offered and not sights and position.kind is Awaits.CHOICE
        key = chooses, frozenset(members.items())
        if key not in self._known:
            kind, size = Awaits.CHOICE if chooses else Awaits.NUMBER, self._space.size
            self._known[key] = Belief(
                kind, position.stop, (), size, position.ways, (), members=members
            )
        return self._known[key]


def _orders(cards: int, other: int) -> Fraction:
    """cards! / other!"""
    if cards >= other:
        return Fraction(math.perm(cards, cards - other))
    return Fraction(1, math.perm(other, other - cards))
