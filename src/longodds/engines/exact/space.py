"""The states of a game. A state is a position (where the rule paused, and its live variables)
and a deck (for each rank slot, the counts of its suit slots packed in one integer).

Weights are kept whole by scaling: a state's weight is its chance times size! / left!. A draw then
just multiplies by the number of such cards.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from operator import index
from typing import Any, NamedTuple

from longodds.compiler.lowering.program import Program, Unsupported
from longodds.engines.exact.freezing import Freezer, Frozen, thaw
from longodds.engines.exact.holders import Unmergeable
from longodds.engines.exact.masks import Face, MaskedCard, face
from longodds.engines.exact.stepper import Endless, Run, Stepper
from longodds.engines.exact.symmetry import RANK, SUIT, LookedCloser, Symmetry
from longodds.errors import Refusal, RuleError
from longodds.model.deck import Misplay
from longodds.model.source import Line
from longodds.model.streams import MAX_BOUND
from longodds.reference.referee import MAX_SCORE, cause_of

Counts = tuple[int, ...]
Weight = int | Fraction
Plan = list[tuple[list[int], list[int]]]  # for each class, its old slots: those held, then the rest
Event = int | tuple[int, int]  # a number, a guess's slot, or a card's rank and suit slots
BITS = 16
FULL = (1 << BITS) - 1
_NOT_OUT = "put back something that is not a card that is out of the deck"


@dataclass(eq=False, slots=True)
class Position:
    kind: str  # draw, choose, roll or return
    block: int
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
    def __init__(self, program: Program, symmetry: Symmetry, player: str, step_limit: int) -> None:
        self.program, self.symmetry, self.player = program, symmetry, player
        self._stepper, self._step_limit = Stepper(program, symmetry), step_limit
        self.constants: dict[int, Any] = {}
        self.positions: dict[tuple[Any, ...], Position] = {}
        self.says_yes_or_no, self.says_more = False, False
        self.size = symmetry.pack.size
        ranks, suits = symmetry.axes
        self._suits = range(len(suits.slots))
        self._plans: dict[tuple[Any, ...], Plan] = {}
        deck = [0] * len(ranks.slots)
        for card in symmetry.pack.cards:
            deck[ranks.first_slots[card.rank]] += 1 << BITS * suits.first_slots[card.suit]
        self.full_deck = tuple(deck)
        self.opening = self._advance(0, [], self.size)
        self.start = self.follow(deck, self.opening)

    def moves(self, state: State) -> list[Move]:
        """What may happen next, with moves that mirror each other joined. The weights of a choice
        under best play are scales alone."""
        position, deck = state
        moves: list[Move] = []
        edges = position.edges
        if position.kind == "draw":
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
        if position.kind == "choose" and self.player == "first":
            shares = {0: position.argument}
        by_chance = position.kind == "roll" or self.player == "random"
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
        if edge.target.kind == "return" and not edge.returned:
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
            symmetry, block = self.symmetry, self.program.blocks[position.block]
            values = self.values(position)
            live, dest = self.live(position), block.steps[-1].dest
            if dest in live:
                value: Any = event
                if isinstance(event, tuple):
                    value = MaskedCard(symmetry, *event)
                elif position.guess is not None:
                    value = face(symmetry, position.guess, event, -(position.guess == RANK), True)
                values[live.index(dest)] = value
            left = position.left - (position.kind == "draw")
            position.edges[event] = self._advance(block.exits[0], values, left)
        return position.edges[event]

    def values(self, position: Position) -> list[Any]:
        made: dict[int, Any] = {}
        return [thaw(frozen, self.symmetry, self.constants, made) for frozen in position.variables]

    def live(self, position: Position) -> tuple[str, ...]:
        """The names of a paused position's variables."""
        return self.program.blocks[self.program.blocks[position.block].exits[0]].live

    def line(self, position: Position) -> Line:
        return self.program.blocks[position.block].steps[-1].at

    def _advance(self, block: int, values: list[Any], left: int) -> Edge:
        run = Run(left, self._step_limit, stop=block)
        try:
            return self._arrive(self._stepper.run(block, values, run), run, left)
        except Exception as error:
            at = self._stepper.line_of(error) or self.program.blocks[run.stop].steps[-1].at
            if isinstance(error, Endless):
                raise Refusal(
                    f"{at}: some games pass the step limit, so there is no exact answer"
                ) from None
            if isinstance(error, Unmergeable):
                raise Unsupported(at, *error.args) from None
            if isinstance(
                error, TypeError | AttributeError | RecursionError
            ):  # perhaps a mask's fault
                if self.symmetry != self.symmetry.finest():
                    raise LookedCloser(self.symmetry.finest()) from None
                raise Unsupported(at, "this step cannot be followed") from None
            raise RuleError(f"{at}, for some order of the cards: {cause_of(error)}") from None

    def _arrive(self, values: tuple[Any, ...], run: Run, left_before: int) -> Edge:
        kind = self.program.blocks[run.stop].steps[-1].kind
        argument = self._check(kind, run)
        freezer = Freezer(self.symmetry, self.constants)
        variables = tuple(map(freezer.freeze, values))
        key = (None if kind == "return" else run.stop, variables, run.left, argument)
        if key not in self.positions:
            held = tuple(frozenset(labels.values()) for labels in freezer.labels)
            counts = {
                side: len(self.symmetry.axes[side].first_slots) for side in self.symmetry.picks
            }
            guesses = [
                side for side, count in counts.items() if count == argument and kind == "choose"
            ]
            self.positions[key] = Position(
                kind, run.stop, variables, run.left, argument, held, [*guesses, None][0]
            )
        ranks, suits = (self._plan(side, tuple(freezer.labels[side])) for side in (RANK, SUIT))
        returned = [(card.rank_slot, card.suit_slot) for card in run.returned]
        scale = Fraction(1, math.perm(run.left, run.left - left_before)) if returned else 1
        return Edge(self.positions[key], (ranks, suits), returned, scale)

    def _check(self, kind: str, run: Run) -> int:
        """The pause's argument, once everything that the deck would object to is ruled out."""
        if run.left > self.size or not all(isinstance(card, MaskedCard) for card in run.returned):
            raise Misplay(_NOT_OUT)
        pack = self.symmetry.pack
        if len({*map(id, run.returned)}) < len(run.returned) and pack.packs == 1 and not pack.names:
            raise Misplay(_NOT_OUT)
        if kind == "draw":
            if not run.left:
                raise Misplay("drew from an empty deck")
            return 0
        if not isinstance(run.argument, int | Face):
            raise Misplay(f"a whole number is needed, not a {type(run.argument).__name__}")
        number = int(index(run.argument))
        if kind == "return":
            self.says_yes_or_no |= isinstance(run.argument, bool)
            self.says_more |= number not in (0, 1)
            if abs(number) > MAX_SCORE:
                raise Misplay("the score overflows: it must lie between -2**62 and 2**62")
        elif not 1 <= number <= MAX_BOUND:
            raise Misplay(f"player.choose needs 1 to {MAX_BOUND:,} choices, not {number}")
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
