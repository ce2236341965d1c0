"""The states of a game. A state is a position (where the rule paused, and its live variables)
and a deck (for each rank slot, the counts of its suit slots packed in one integer).

Weights are kept whole by scaling: a state's weight is its chance times size! / left!. A draw then
just multiplies by the number of such cards.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from typing import Any, NamedTuple

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program, Unsupported
from longodds.compiler.masked.freezing import Freezer, Frozen, thaw
from longodds.compiler.masked.masks import MaskedCard, face
from longodds.compiler.masked.stepper import Endless, Stepper, Stretch
from longodds.compiler.masked.symmetry import RANK, SUIT, Symmetry
from longodds.compiler.masked.values import Deferred, Held
from longodds.errors import Refusal, RuleError
from longodds.model.chance import Awaits
from longodds.model.deck import Misplay
from longodds.model.source import Line
from longodds.reference.referee import MAX_SCORE

Counts = tuple[int, ...]
Weight = int | Fraction
Plan = list[tuple[list[int], list[int]]]  # for each class, its old slots: those held, then the rest
Event = int | tuple[int, int]  # a number, a guess's slot, or a card's rank and suit slots
BITS = 16
FULL = (1 << BITS) - 1
_NOT_OUT = "put back something that is not a card that is out of the deck"


@dataclass(eq=False, slots=True)
class Position:
    kind: Awaits
    stop: ops.Exit
    variables: Frozen
    left: int
    argument: int  # the score, or the number of choices
    held: tuple[frozenset[int], ...]  # the slots that the variables mention
    guess: int | None = None  # RANK or SUIT, if the choice is taken as a guess at one
    edges: dict[Event, Edge] = field(default_factory=dict)


class Edge(NamedTuple):
    target: Position
    plans: tuple[Plan, Plan]
    returned: list[tuple[int, int]]
    scale: Weight


State = tuple[Position, Counts]
Move = tuple[Event, Weight, State]


class Space:
    def __init__(
        self,
        program: Program,
        symmetry: Symmetry,
        player: str,
        step_limit: int,
        look: Callable[[], None],
    ) -> None:
        self.program, self.symmetry, self.player = program, symmetry, player
        self._stepper, self._step_limit = Stepper(program, symmetry.pack, look), step_limit
        self._numbers_cards = program.tells_copies_apart and symmetry.pack.has_copies
        self.positions: dict[tuple[Any, ...], Position] = {}
        self.size = symmetry.pack.size
        ranks, suits = symmetry.axes
        self._suits = range(len(suits.slots))
        self._plans: dict[tuple[Any, ...], Plan] = {}
        deck = [0] * len(ranks.slots)
        for card in symmetry.pack.cards:
            deck[ranks.first_slots[card.rank]] += 1 << BITS * suits.first_slots[card.suit]
        self.full_deck = tuple(deck)
        self.opening = self._advance(self._stepper.start, self.size)
        self.start = self.follow(deck, self.opening)

    def moves(self, state: State) -> list[Move]:
        """What may happen next, with moves that mirror each other joined. The weights of a choice
        under best play are scales alone."""
        position, deck = state
        moves: list[Move] = []
        edges = position.edges
        if position.kind is Awaits.CARD:
            suits = self.distinct(SUIT, state)
            for rank, ranks_alike in self.distinct(RANK, state).items():
                for suit, suits_alike in suits.items():
                    if count := deck[rank] >> BITS * suit & FULL:
                        edge = edges.get((rank, suit)) or self.edge(position, (rank, suit))
                        rest = list(deck)
                        rest[rank] -= 1 << BITS * suit
                        weight = count * len(ranks_alike) * len(suits_alike) * edge.scale
                        moves.append(((rank, suit), weight, self.follow(rest, edge)))
            return moves
        shares = dict.fromkeys(range(position.argument), 1)
        if position.guess is not None:
            axis = self.symmetry.axes[position.guess]
            distinct = self.distinct(position.guess, state)
            shares = {
                slot: len(alike if axis.apart else axis.slots[slot])
                for slot, alike in distinct.items()
            }
        if position.kind is Awaits.CHOICE and self.player == "first":
            shares = {0: position.argument}
        by_chance = position.kind is Awaits.NUMBER or self.player == "random"
        for event, share in shares.items():
            edge = self.edge(position, event)
            scale = edge.scale * Fraction(share, position.argument) if by_chance else edge.scale
            moves.append((event, scale, self.follow(list(deck), edge)))
        return moves

    def distinct(self, side: int, state: State) -> dict[int, list[int]]:
        """Slots, grouped under the first of them where a swap would change nothing."""
        axis, (position, deck) = self.symmetry.axes[side], state
        if not axis.relabels:
            return {slot: [slot] for slot in range(len(axis.slots))}
        lines: Sequence[object] = deck if side == RANK else self._columns(deck)
        held, groups = position.held[side], {}
        for span in axis.spans:
            leader = None
            for slot in span:
                if slot in held:
                    groups[slot] = [slot]
                elif leader is not None and lines[slot] == lines[leader]:
                    groups[leader].append(slot)
                else:
                    groups[leader := slot] = [slot]
        return groups

    def follow(self, deck: list[int], edge: Edge) -> State:
        if edge.target.kind is Awaits.NOTHING and not edge.returned:
            return edge.target, ()
        self.give_back(deck, edge)
        if edge.plans[SUIT]:
            deck = self.reordered(deck, self.suit_order(deck, edge))
        if not edge.plans[RANK]:
            return edge.target, tuple(deck)
        arranged: list[int] = []
        for held, rest in edge.plans[RANK]:
            arranged += [deck[slot] for slot in held]
            arranged += sorted([deck[slot] for slot in rest], reverse=True)
        return edge.target, tuple(arranged)

    def give_back(self, deck: list[int], edge: Edge) -> None:
        for rank, suit in edge.returned:
            deck[rank] += 1 << BITS * suit
            fullest = max(
                self.full_deck[slot] >> BITS * suit & FULL for slot in self._class_of(rank)
            )
            if deck[rank] >> BITS * suit & FULL > fullest:
                raise RuleError(f"{self.line(edge.target)}, or just before: {_NOT_OUT}")

    def _class_of(self, rank: int) -> range:
        return next(span for span in self.symmetry.axes[RANK].spans if rank in span)

    def suit_order(self, deck: list[int], edge: Edge) -> list[int]:
        """The old slot for each new suit slot. Equal states need not always agree on it."""
        columns = self._columns(deck)
        known = (
            [slot for held, _ in edge.plans[RANK] for slot in held]
            if edge.plans[RANK]
            else range(len(deck))
        )

        def key(suit: int) -> tuple[list[int], list[int]]:
            return [columns[suit][rank] for rank in known], sorted(columns[suit])

        return [slot for held, rest in edge.plans[SUIT] for slot in (*held, *sorted(rest, key=key))]

    def reordered(self, deck: list[int], suit_order: list[int]) -> list[int]:
        return [
            sum((row >> BITS * old & FULL) << BITS * new for new, old in enumerate(suit_order))
            for row in deck
        ]

    def _columns(self, deck: Sequence[int]) -> list[list[int]]:
        return [[row >> BITS * suit & FULL for row in deck] for suit in self._suits]

    def edge(self, position: Position, event: Event) -> Edge:
        if event not in position.edges:
            symmetry, pause = self.symmetry, position.stop
            assert isinstance(pause, ops.Pause)
            result: Held = event
            if isinstance(event, tuple):
                result = MaskedCard(symmetry, *event)
            elif position.guess is not None:
                result = face(symmetry, position.guess, event, -(position.guess == RANK), True)
            resume = partial(
                self._stepper.resume, pause=pause, held=self.values(position), event=result
            )
            position.edges[event] = self._advance(
                resume, position.left - (position.kind is Awaits.CARD)
            )
        return position.edges[event]

    def values(self, position: Position) -> list[Held]:
        made: dict[int | None, Held] = {}
        return [thaw(frozen, self.symmetry, made) for frozen in position.variables]

    def line(self, position: Position) -> Line:
        return position.stop.at

    def _advance(self, play: Callable[[Stretch], None], left: int) -> Edge:
        stretch = Stretch(left, self._step_limit)
        try:
            play(stretch)
            return self._arrive(stretch, left)
        except (Endless, Deferred, Misplay, RecursionError) as error:
            at = stretch.stop.at if stretch.stop else self._stepper.line_of(error)
            assert at
            if isinstance(error, Endless):
                raise Refusal(
                    f"{at}: some games pass the step limit, so there is no exact answer"
                ) from None
            if isinstance(error, Misplay):
                raise RuleError(f"{at}, for some order of the cards: {error}") from None
            cause = str(error) if isinstance(error, Deferred) else "values are nested very deeply"
            raise Unsupported(at, cause) from None

    def _arrive(self, stretch: Stretch, left_before: int) -> Edge:
        stop, left = stretch.stop, stretch.left
        assert stop
        kind, argument = _awaited(stop), self._check(stretch)
        freezer = Freezer(self.symmetry, self._numbers_cards)
        variables = tuple(map(freezer.freeze, stretch.values))
        key = (None if kind is Awaits.NOTHING else stop, variables, left, argument)
        if key not in self.positions:
            held = tuple(frozenset(labels.values()) for labels in freezer.labels)
            guess = self._guessed_side(argument) if kind is Awaits.CHOICE else None
            self.positions[key] = Position(kind, stop, variables, left, argument, held, guess)
        ranks, suits = (self._plan(side, tuple(freezer.labels[side])) for side in (RANK, SUIT))
        returned = [(card.rank_slot, card.suit_slot) for card in stretch.returned]
        scale = Fraction(1, math.perm(left, left - left_before)) if returned else 1
        return Edge(self.positions[key], (ranks, suits), returned, scale)

    def _guessed_side(self, choices: int) -> int | None:
        axes = self.symmetry.axes
        return next(
            (side for side in self.symmetry.picks if len(axes[side].first_slots) == choices), None
        )

    def _check(self, stretch: Stretch) -> int:
        """The stop's argument, once everything that the table would object to is ruled out."""
        twice = len({*map(id, stretch.returned)}) < len(stretch.returned)
        if stretch.left > self.size or (twice and not self.symmetry.pack.has_copies):
            raise Misplay(_NOT_OUT)
        number = int(stretch.argument)
        if abs(number) > MAX_SCORE:
            raise Misplay("the score overflows: it must lie between -2**62 and 2**62")
        return number

    def _plan(self, side: int, held: tuple[int, ...]) -> Plan:
        axis = self.symmetry.axes[side]
        if (side, held) not in self._plans:
            self._plans[side, held] = [
                (
                    [slot for slot in held if slot in span],
                    [slot for slot in span if slot not in held],
                )
                for span in (axis.spans if axis.relabels else ())
            ]
        return self._plans[side, held]

    def distribution(self, endings: dict[Position, Weight]) -> dict[int, Fraction]:
        orders: dict[int, Weight] = {}
        fewest = min(position.left for position in endings)
        for position, weight in endings.items():
            scaled = weight * math.perm(position.left, position.left - fewest)
            orders[position.argument] = orders.get(position.argument, 0) + scaled
        every = math.perm(self.size, self.size - fewest)
        return {score: Fraction(weight) / every for score, weight in orders.items() if weight}


def _awaited(stop: ops.Exit) -> Awaits:
    if isinstance(stop, ops.Chance):
        return Awaits.CARD if stop.source.gives_cards else Awaits.NUMBER
    return Awaits.CHOICE if isinstance(stop, ops.Choose) else Awaits.NOTHING
