"""The states of a game. A state is a position (where the rule paused, and its live variables)
and a deck (for each rank slot, the counts of its suit slots packed in one integer).

Weights are kept whole by scaling: a state's weight is its chance times size! / left!. A draw then
just multiplies by the number of such cards.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial
from itertools import groupby
from random import Random
from typing import Any, NamedTuple

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program, Unsupported
from longodds.compiler.masked.freezing import Freezer, Frozen, thaw
from longodds.compiler.masked.masks import MaskedCard, face
from longodds.compiler.masked.stepper import Endless, Stepper
from longodds.compiler.masked.stretch import Cell, Stretch, cells_in
from longodds.compiler.masked.symmetry import RANK, SUIT, Symmetry
from longodds.compiler.masked.values import Deferred, Held
from longodds.compiler.orders.bags import find_bags
from longodds.compiler.orders.waiting import Decide
from longodds.engines.exact.budget import Meter
from longodds.errors import Refusal, RuleError
from longodds.model.cards import Card
from longodds.model.chance import ROLL, Awaits
from longodds.model.misplays import Misplay
from longodds.model.outcomes import LEFT_OUT, Outcome, read_reports, read_value
from longodds.model.sights import Roll
from longodds.model.source import Line
from longodds.model.start import Further, Script, Start

Counts = tuple[int, ...]
Weight = int | Fraction
# Old slots in their new order, in runs: some that stay so, then some sorted by their counts.
Plan = list[tuple[list[int], list[int]]]
Event = int | Cell  # a number, a guess's slot, or a card's slots
BITS = 16
_MOVE_WORK, _EDGE_WORK, _LONG_LOOP_WORK = 10, 40, 10_000
_PROBES, _PROBE_MOVES = 3, 150
FULL = (1 << BITS) - 1
_NOT_OUT = "put back something that is not a card that is out of the deck"


@dataclass(eq=False, slots=True)
class Position:
    kind: Awaits
    stop: ops.Exit
    variables: Frozen
    left: int  # in the deck, with those that are undecided
    ways: int  # how many choices, numbers or cards it waits for one of
    held: tuple[frozenset[int], ...]  # the slots that the variables mention
    guess: int | None = None  # RANK or SUIT, if the choice is taken as a guess at one
    outcome: Outcome = LEFT_OUT  # if the game is over
    seen: int | None = None  # as in a stretch
    undecided: int = 0
    edges: dict[Event, Edge] = field(default_factory=dict)


class Edge(NamedTuple):
    target: Position
    plans: tuple[Plan, Plan]
    returned: list[tuple[int, int]]
    scale: Weight
    sights: tuple[Hashable, ...]  # what the player sees on the way, if that is watched


State = tuple[Position, Counts]
Move = tuple[Event, Weight, State]


class Opening(NamedTuple):
    """One way to the start of the count: the deck by then, and the edge that leads there."""

    chance: Fraction
    deck: Counts
    edge: Edge


class Space:
    """With `watches`, each edge tells what the player sees on it."""

    def __init__(
        self,
        program: Program,
        symmetry: Symmetry,
        player: str,
        step_limit: int,
        meter: Meter,
        watches: bool = False,
    ) -> None:
        self.program, self.symmetry, self.player = program, symmetry, player
        self._stepper, self._step_limit = (
            Stepper(program, partial(meter.count, 0, _LONG_LOOP_WORK), watches),
            step_limit,
        )
        self._meter, self._watches = meter, watches
        self._numbers_cards = program.tells_copies_apart and symmetry.faces.has_copies
        self._may_choose = program.leading_to(ops.Choose)
        self.bags = find_bags(program)
        self.positions: dict[tuple[Any, ...], Position] = {}
        self.size = symmetry.pack.size
        ranks, suits = symmetry.axes
        self._suits = range(len(suits.slots))
        self._plans: dict[tuple[Any, ...], Plan] = {}
        deck = [0] * len(ranks.slots)
        for rank, suit in map(symmetry.cell, symmetry.pack.cards):
            deck[rank] += 1 << BITS * suit
        self.full_deck = tuple(deck)

    def open(self, start: Start | None) -> None:
        """Find `starts`, with their weights, and one `start` that leads to them all."""
        pack, cell = self.symmetry.pack, self.symmetry.cell
        scripts = start.spelt_out(pack, cell) if start else [((), Fraction(1))]
        self.openings = [self._opening(script, chance) for script, chance in scripts]
        unit = math.lcm(*(opening.chance.denominator for opening in self.openings))
        most = max(opening.edge.target.left for opening in self.openings)
        self.starts: Counter[State] = Counter()
        for chance, deck, edge in self.openings:
            scale = math.perm(most, most - edge.target.left)
            self.starts[self.follow(list(deck), edge)] += int(chance * unit) * scale
        self.start = first = next(iter(self.starts))
        if len(self.starts) > 1:
            self.start = Position(Awaits.NUMBER, first[0].stop, (), most, 0, ()), ()

    def _opening(self, script: Script, chance: Fraction) -> Opening:
        deck = list(self.full_deck)
        self._meter.count(bool(script))

        def play(stretch: Stretch) -> None:
            self._stepper.start(stretch)
            for scripted in script:
                for card in stretch.returned:
                    deck[card.rank_slot] += 1 << BITS * card.suit_slot
                stretch.returned.clear()
                pause, card = (
                    stretch.stop,
                    scripted.card if isinstance(scripted, Further) else scripted,
                )
                assert isinstance(pause, ops.Pause) and card is not None
                event = self.symmetry.cell(card) if isinstance(card, Card) else card
                if isinstance(scripted, Card):
                    rank, suit = self.symmetry.cell(scripted)
                    deck[rank] -= 1 << BITS * suit
                if isinstance(pause, ops.Choose) and self._watches:
                    stretch.offer(int(stretch.argument))
                self._resume(stretch, pause, list(stretch.values), event, int(stretch.argument))

        numbered = self._watches and self.program.shows_cards and not self.symmetry.is_finest
        edge = self._advance(
            play, Stretch(self.symmetry, self.size, self._step_limit, 0 if numbered else None)
        )
        return Opening(chance, tuple(deck), edge)

    def probe(self) -> None:
        """Play a few games, to find what the rule looks at before much is counted without it."""
        dice = Random(0)
        for _ in range(_PROBES):
            state = self.start
            for _ in range(_PROBE_MOVES):
                if state[0].kind is Awaits.NOTHING:
                    break
                self._meter.look()
                state = dice.choice(self.moves(state))[2]

    def may_choose(self, position: Position) -> bool:
        """Whether the player is choosing, or may yet."""
        return self._leads_to_choice(position.stop)

    def _leads_to_choice(self, stop: ops.Exit) -> bool:
        return isinstance(stop, ops.Choose) or not self._may_choose.isdisjoint(stop.targets)

    def moves(self, state: State) -> list[Move]:
        """What may happen next, with moves that mirror each other joined. The weights of a choice
        under best play are scales alone."""
        moves = self._moves(state)
        self._meter.work += _MOVE_WORK * len(moves)
        return moves

    def _moves(self, state: State) -> list[Move]:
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
        if not position.ways:
            return [(0, weight, start) for start, weight in self.starts.items()]
        shares: dict[Any, int] = dict.fromkeys(range(position.ways), 1)
        if isinstance(position.stop, ops.Take):
            shares = Counter(cells_in(self.values(position)[-1]))
        if position.guess is not None:
            axis = self.symmetry.axes[position.guess]
            distinct = self.distinct(position.guess, state)
            shares = {
                slot: len(alike if axis.apart else axis.slots[slot])
                for slot, alike in distinct.items()
            }
        if position.kind is Awaits.CHOICE and self.player == "first":
            shares = {0: position.ways}
        by_chance = position.kind is Awaits.NUMBER or self.player == "random"
        for event, share in shares.items():
            edge = self.edge(position, event)
            scale = edge.scale * Fraction(share, position.ways) if by_chance else edge.scale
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
            rows = [self.full_deck[slot] for slot in self._class_of(rank)]
            fullest = max(row >> BITS * slot & FULL for row in rows for slot in self._suits)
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
            pause = position.stop
            assert isinstance(pause, ops.Pause)
            result: Held = event
            if isinstance(event, int) and position.guess is not None:
                result = face(self.symmetry, position.guess, event, -(position.guess == RANK), True)
            held = self.values(position)
            resume = partial(self._resume, pause=pause, held=held, event=result, ways=position.ways)
            left = position.left - position.undecided
            stretch = Stretch(
                self.symmetry, left, self._step_limit, position.seen, position.undecided
            )
            position.edges[event] = self._advance(resume, stretch)
        return position.edges[event]

    def _resume(
        self, stretch: Stretch, pause: ops.Pause, held: list[Held], event: Held, ways: int
    ) -> None:
        source = pause.source if isinstance(pause, ops.Chance) else None
        if isinstance(pause, Decide):
            held[-1].draw.card = MaskedCard(self.symmetry, *event)
            stretch.undecided -= 1
        elif source and source.gives_cards:
            if source.further:
                event = cells_in(held[-1]).index(event)
                card = held[-1].items[event]
            else:
                card = event = MaskedCard(self.symmetry, *event)
                stretch.left -= 1
            if self._watches:
                stretch.lay(card, source.seen)
        elif source is ROLL and self._watches:
            stretch.sights.append(Roll(ways, event + 1))
        self._stepper.resume(stretch, pause, held, event)

    def values(self, position: Position) -> list[Held]:
        made: dict[int | None, Held] = {}
        return [thaw(frozen, self.symmetry, made) for frozen in position.variables]

    def line(self, position: Position) -> Line:
        return position.stop.at

    def _advance(self, play: Callable[[Stretch], None], stretch: Stretch) -> Edge:
        try:
            play(stretch)
            return self._arrive(stretch)
        except (Endless, Deferred, Misplay, RecursionError) as error:
            at = self._stepper.line_of(error) or (stretch.stop and stretch.stop.at)
            assert at
            if isinstance(error, Endless):
                raise Refusal(
                    f"{at}: some games pass the step limit, so there is no exact answer"
                ) from None
            if isinstance(error, Misplay):
                raise RuleError(f"{at}, for some order of the cards: {error}") from None
            cause = str(error) if isinstance(error, Deferred) else "values are nested very deeply"
            raise Unsupported(at, cause) from None

    def _arrive(self, stretch: Stretch) -> Edge:
        stop, left = stretch.stop, stretch.left + stretch.undecided
        assert stop
        self._check_returned(stretch)
        kind, is_watched = _awaited(stop), self._watches and self._leads_to_choice(stop)
        ways = 0 if kind is Awaits.NOTHING else int(stretch.argument)
        outcome = _outcome(stretch) if kind is Awaits.NOTHING else LEFT_OUT
        if kind is Awaits.CHOICE and is_watched:
            stretch.offer(ways)
        undecided = 0 if kind is Awaits.NOTHING else stretch.undecided
        freezer = Freezer(
            self.symmetry,
            self.bags.get(stop, frozenset()),
            self._numbers_cards,
            is_watched,
            isinstance(stop, Decide),
        )
        variables = tuple(map(freezer.freeze, stretch.values))
        self._meter.count(0, _EDGE_WORK + 2 * freezer.items + self._step_limit - stretch.steps)
        seen = stretch.seen if is_watched else None
        key = (outcome if kind is Awaits.NOTHING else stop, variables, left, ways, seen, undecided)
        if key not in self.positions:
            held = tuple(frozenset(labels.values()) for labels in freezer.labels)
            guess = self._guessed_side(ways) if kind is Awaits.CHOICE else None
            self.positions[key] = Position(
                kind, stop, variables, left, ways, held, guess, outcome, seen, undecided
            )
        ranks, suits = (self._plan(side, freezer) for side in (RANK, SUIT))
        returned = [(card.rank_slot, card.suit_slot) for card in stretch.returned]
        scale = Fraction(1, math.perm(left, len(returned))) if returned else 1
        return Edge(self.positions[key], (ranks, suits), returned, scale, tuple(stretch.sights))

    def _guessed_side(self, choices: int) -> int | None:
        axes = self.symmetry.axes
        return next(
            (side for side in self.symmetry.picks if len(axes[side].first_slots) == choices), None
        )

    def _check_returned(self, stretch: Stretch) -> None:
        twice = len({*map(id, stretch.returned)}) < len(stretch.returned)
        if stretch.left > self.size or (twice and not self.symmetry.faces.has_copies):
            raise Misplay(_NOT_OUT)

    def _plan(self, side: int, freezer: Freezer) -> Plan:
        axis, labels = self.symmetry.axes[side], freezer.labels[side]
        if not axis.relabels:
            return []
        groups = groupby(
            labels, key=lambda slot: (axis.span_of[slot], freezer.likeness(side, slot))
        )
        runs = tuple(tuple(run) for _, run in groups)
        if (side, runs) not in self._plans:
            plan = self._plans[side, runs] = []
            kept: list[int] = []
            for span in axis.spans:
                free = [slot for slot in span if slot not in labels]
                for run in [*(list(run) for run in runs if run[0] in span), free]:
                    if len(run) > 1:
                        plan.append((kept, run))
                    kept = [] if len(run) > 1 else kept + run
            plan += [(kept, [])] * bool(kept)
        return self._plans[side, runs]


def distribution(endings: dict[Position, Weight]) -> dict[Outcome, Fraction]:
    orders: dict[Outcome, Weight] = {}
    fewest = min(position.left for position in endings)
    for position, weight in endings.items():
        scaled = weight * math.perm(position.left, position.left - fewest)
        orders[position.outcome] = orders.get(position.outcome, 0) + scaled
    every = sum(orders.values())
    return {outcome: Fraction(weight) / every for outcome, weight in orders.items() if weight}


def _outcome(stretch: Stretch) -> Outcome:
    if isinstance(stretch.stop, ops.Return):
        return read_value(int(stretch.argument))
    return read_reports(stretch.reports) if isinstance(stretch.stop, ops.Finish) else LEFT_OUT


def _awaited(stop: ops.Exit) -> Awaits:
    """Only a card from the game's own deck counts as one. A further deck is among the variables."""
    if isinstance(stop, Decide):
        return Awaits.CARD
    if isinstance(stop, ops.Chance):
        return Awaits.CARD if stop.source.gives_cards and not stop.source.further else Awaits.NUMBER
    return Awaits.CHOICE if isinstance(stop, ops.Choose) else Awaits.NOTHING
