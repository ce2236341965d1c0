"""Counts best play from the player's side of the table, where something is hidden.

A belief is every configuration that fits what the player has seen, each with its hidden cards and a
weight. Best play makes one pick for the whole belief. A member with no choice to come leaves it.

Every order of the deck is equally likely, so the hidden cards can be left in the deck until the
player learns of them, or their member leaves. A belief then serves for every deck. In return its
moves' chances need not add up to 1, since they leave out the chance of the cards still hidden.
"""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cache, reduce
from typing import Any

from longodds.compiler.ir.program import Unsupported
from longodds.compiler.masked.plan import Reduction, Refine, telling_apart
from longodds.compiler.masked.step_state import CardObservation, Cell
from longodds.compiler.masked.symmetry import Symmetry
from longodds.engines.exact.budget import Meter, OverBudget
from longodds.engines.exact.markov.building import Link, PlainBuilder, Space
from longodds.engines.exact.markov.graph_kernels import CHANCE, ENDING
from longodds.engines.exact.markov.in_fractions import FractionEvaluator
from longodds.engines.exact.markov.model import Subgraph
from longodds.engines.exact.masked.configurations import Configuration, Edge, Move
from longodds.engines.exact.masked.decks import not_out
from longodds.engines.exact.masked.edges import Edges
from longodds.engines.exact.masked.moves import Moves
from longodds.errors import Refusal, RuleError
from longodds.model.chance import Awaits
from longodds.model.observations import Offer, Roll, with_cards

Weight = int | Fraction
Cards = tuple[Cell, ...]
_MEMBER_WORK = 4


@dataclass(eq=False, slots=True)
class BeliefMember:
    """A `BeliefMember` is one way that the game may stand. Equal ones are one object.

    It has its `hidden` cards in order, the observations that the player has yet to take in, and how
    far its running total lies above the belief's. `afters` keeps the members that its moves lead
    to, for each number of cards in the deck.
    """

    config: Configuration
    hidden: Cards
    observations: tuple[int, ...]
    total: int
    afters: dict[int, list[tuple["BeliefMember", Weight]]] = field(default_factory=dict)

    @property
    def has_arrived(self) -> bool:
        """Returns whether it has something to show the player, or no choice to come."""
        return bool(self.observations) or not self.config.may_choose


Members = dict[BeliefMember, Weight]


@dataclass(eq=False, slots=True)
class Belief(Configuration):
    """A `Belief` takes a configuration's place. Its members' weights have no common factor.

    A member's chance is its weight, times that of drawing its hidden cards in one given order.
    `moves_at` has the moves for each number of cards in the deck. The event of a move is a pick, or
    an observation, or None where a member leaves.
    """

    members: Members = field(default_factory=dict)
    moves_at: dict[int, list[Move]] = field(default_factory=dict)


class Beliefs:
    """`Beliefs` finds the moves from belief to belief, starting from the `root`.

    They are the same for all decks of at least `plenty` cards. `die_size_leaks` is set if the size
    of a die gives away something hidden.
    """

    def __init__(self, edges: Edges, moves: Moves, meter: Meter, plenty: int) -> None:
        self._edges, self._moves, self._meter, self._plenty = edges, moves, meter, plenty
        self._size = edges.symmetry.pack.size
        self.are_shared = edges.plan.uses(Reduction.SHARED_BELIEFS) and not edges.program.puts_back
        self._known: dict[Hashable, Belief] = {}
        self._really_seen: dict[int, Hashable] = {}
        self.die_size_leaks = False
        self._member = cache(BeliefMember)
        first: Members = {self._member(moves.root, (), (), 0): 1}
        self.root = Belief(Awaits.NUMBER, moves.root.stop, may_choose=True, members=first)

    def moves(self, belief: Belief, left: int) -> Sequence[Move]:
        """Returns the moves from a belief, if the deck has so many cards with the hidden ones."""
        left = min(left, self._plenty) if self.are_shared and belief is not self.root else left
        if left not in belief.moves_at:
            try:
                find = self._picks if belief.is_picked else self._observations
                belief.moves_at[left] = list(find(belief, left))
            except (RuleError, Refusal, Unsupported) as error:
                if not self.are_shared or isinstance(error, OverBudget):
                    raise
                if left == self._plenty < self._size:  # It may only have run short of cards.
                    raise too_few_cards(self._plenty) from None
                reason = "A member of a belief fails, but perhaps only with cards that are gone."
                raise Refine(reason, Reduction.SHARED_BELIEFS) from None
        return belief.moves_at[left]

    def afters(self, member: BeliefMember, left: int) -> list[tuple[BeliefMember, Weight]]:
        """Returns the member after each move that it can make, and the factor for its weight."""
        if left not in member.afters:
            moves, most = self._moves.of(member.config), self._edges.decks.most
            member.afters[left] = [
                self._after(member, move, left)
                for move in moves
                if all(
                    member.hidden.count((rank, suit)) + n <= most[rank, suit]
                    for rank, suit, n in move.cards
                )
            ]
            self._meter.work += _MEMBER_WORK * len(moves)
        return member.afters[left]

    def _after(self, member: BeliefMember, move: Move, left: int) -> tuple[BeliefMember, Weight]:
        hidden, left_now = member.hidden, left - len(member.hidden)
        factor = Fraction(move.top, move.bottom) if move.bottom > 1 else move.top
        if move.cards:
            drawn = [(rank, suit) for rank, suit, copies in move.cards for _ in range(copies)]
            hidden = tuple(sorted([*hidden, *drawn]))
        edge = move.edge or self._edges.edge(member.config, move.event, left_now)
        if self.are_shared and left == self._plenty < self._size and left_now < edge.least:
            raise too_few_cards(self._plenty)
        if edge.returned:  # No belief is shared, so the deck is the full one.
            before, hidden = hidden, _without(hidden, edge)
            factor *= self._chance_in_full_deck(before) / self._chance_in_full_deck(hidden)
        return self._member(
            edge.target, hidden, edge.observations, member.total + edge.gain
        ), factor

    def _chance_in_full_deck(self, cells: Cards) -> Fraction:
        return Fraction(self._edges.decks.ways_to_draw(cells), math.perm(self._size, len(cells)))

    def _picks(self, belief: Belief, left: int) -> Iterator[Move]:
        groups: list[Members] = [{} for _ in range(belief.ways)]
        for member, weight in belief.members.items():
            for members, (after, factor) in zip(groups, self.afters(member, left), strict=True):
                members[after] = members.get(after, 0) + weight * factor
        return map(self._move_to, range(belief.ways), groups)

    def _observations(self, belief: Belief, left: int) -> Iterator[Move]:
        """Advances each member to the player's next observation, and groups them by that."""
        groups: dict[int, Members] = defaultdict(dict)
        for member, weight in self._arrivals(belief.members, left).items():
            config, hidden, observations = member.config, member.hidden, member.observations
            if config.may_choose:
                groups[observations[0]][
                    self._member(config, hidden, observations[1:], member.total)
                ] = weight
            else:
                yield Move.drawing(None, hidden, weight, Edge(config, gain=member.total))
        seen = [self._as_really_seen(number) for number in groups]
        if len(groups) > 1 and len(set(seen)) < len(groups):
            # The player sees real cards, and so could tell these apart.
            raise telling_apart(Symmetry.finest(self._edges.symmetry.faces))
        self.die_size_leaks |= len({one.sides for one in seen if type(one) is Roll}) > 1
        for observation, members in zip(seen, groups.values(), strict=True):
            yield self._move_to(observation, members)

    def _arrivals(self, members: Members, left: int) -> Members:
        """Returns the members once each next shows something, or has no choice to come."""
        arrived: Members = {}
        passed: set[BeliefMember] = set()
        while members:
            onward: Members = {}
            for member, weight in members.items():
                if member.has_arrived:
                    arrived[member] = arrived.get(member, 0) + weight
                    continue
                self._meter.count(1, len(afters := self.afters(member, left)))
                for after, factor in afters:
                    onward[after] = onward.get(after, 0) + weight * factor
            passed.update(member for member in members if not member.has_arrived)
            members = onward if passed.isdisjoint(onward) else self._through_loops(onward, left)
        return arrived

    def _through_loops(self, members: Members, left: int) -> Members:
        """Returns the arrivals of members that may go round a loop unseen, by solving a model."""
        builder = PlainBuilder(_Unobserved(self, members, left), self._meter)
        while not builder.is_done:
            builder.advance()
        subgraph = Subgraph(builder.model(), self._meter)
        subgraph.finishing()
        weights = FractionEvaluator(subgraph, self._meter).forward()
        arrivals: dict[int, Any] = dict(subgraph.model.outcomes)
        return {member: weights[state].value for state, member in arrivals.items()}

    def _as_really_seen(self, number: int) -> Hashable:
        """Returns an observation as a real game gives it.

        There an offer does not say which of the cards already seen its cards are.
        """
        if number not in self._really_seen:
            observation = self._edges.observations[number]
            if isinstance(observation, Offer):
                contents = with_cards(
                    observation.contents, CardObservation, lambda card: CardObservation(card.cell)
                )
                observation = replace(observation, contents=contents)
            self._really_seen[number] = observation
        return self._really_seen[number]

    def _move_to(self, event: Hashable, members: Members) -> Move:
        """Returns the move to these members. It takes from them all that they have in common."""
        weights = members.values()
        share: Weight = 1
        if any(weight != 1 for weight in weights):
            top = math.gcd(*[weight.numerator for weight in weights])
            bottom = math.lcm(*[weight.denominator for weight in weights])
            share = Fraction(top, bottom) if bottom > 1 else top
            members = {member: weight // share for member, weight in members.items()}
        gain = min([member.total for member in members])
        common: Cards = ()
        if self.are_shared and all(member.hidden for member in members):
            common = reduce(_in_both, {member.hidden for member in members})
        if gain or common:
            members = {
                self._member(
                    one.config, _less(one.hidden, common), one.observations, one.total - gain
                ): weight
                for one, weight in members.items()
            }
        self._meter.work += _MEMBER_WORK + len(members)
        # An offer that has more after it was made, and answered, before the count's start.
        config, observations = (first := next(iter(members))).config, first.observations
        chooses = type(event) is Offer and not observations and config.kind is Awaits.CHOICE
        key = chooses, frozenset(members.items())
        if (belief := self._known.get(key)) is None:
            kind = Awaits.CHOICE if chooses else Awaits.NUMBER
            belief = Belief(kind, config.stop, (), config.ways, chooses, True, members=members)
            self._known[key] = belief
        return Move.drawing(event, common, share, Edge(belief, gain=gain))


class _Unobserved(Space):
    """This is the space of some members, from now until the player's next observation."""

    start = None

    def __init__(self, beliefs: Beliefs, members: Members, left: int) -> None:
        self._beliefs, self._members, self._left = beliefs, members, left

    def kind(self, member: BeliefMember | None) -> int:
        return ENDING if member and member.has_arrived else CHANCE

    def outcome(self, member: BeliefMember) -> Any:
        return member

    def links(self, member: BeliefMember | None) -> Iterator[Link]:
        afters = self._beliefs.afters(member, self._left) if member else self._members.items()
        return (((weight.numerator, weight.denominator, 0), after) for after, weight in afters)


def _less(cards: Cards, others: Cards) -> Cards:
    """Returns the cards without one copy for each of the others, as far as they have it."""
    rest = list(cards)
    for card in others:
        if card in rest:
            rest.remove(card)
    return tuple(rest)


def _in_both(cards: Cards, others: Cards) -> Cards:
    return _less(cards, _less(cards, others))


def _without(hidden: Cards, edge: Edge) -> Cards:
    """Returns the cards that are still out once an edge has put some back."""
    rest = _less(hidden, edge.returned)
    if len(rest) != len(hidden) - len(edge.returned):
        raise not_out(edge)
    return rest


def too_few_cards(plenty: int) -> Refine:
    """Returns the `Refine` for a step that would run short of cards in a deck of `plenty`."""
    return Refine("The rule takes many cards in one step.", plenty=4 * plenty)
