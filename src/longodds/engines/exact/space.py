"""From each state to the next: running the rule on masked cards, once for each edge."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping
from fractions import Fraction
from functools import partial
from random import Random
from typing import Any, NamedTuple

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program, Unsupported
from longodds.compiler.ir.types import Variable
from longodds.compiler.masked.freezing import Freezer, thaw
from longodds.compiler.masked.masks import MaskedCard, face
from longodds.compiler.masked.stepper import Endless, Stepper, saved
from longodds.compiler.masked.stretch import Stretch, cells_in
from longodds.compiler.masked.symmetry import RANK, SUIT, Symmetry
from longodds.compiler.masked.values import Deferred, Held
from longodds.compiler.orders.bags import find_bags
from longodds.compiler.orders.waiting import Decide
from longodds.engines.exact.budget import Meter
from longodds.engines.exact.decks import Decks
from longodds.engines.exact.states import (
    BITS,
    FULL,
    Counts,
    Edge,
    Event,
    Move,
    Position,
    State,
)
from longodds.errors import Refusal, RuleError
from longodds.model.cards import Card
from longodds.model.chance import ROLL, Awaits
from longodds.model.misplays import NOT_OUT, Misplay
from longodds.model.outcomes import LEFT_OUT, Outcome, read_reports, read_value
from longodds.model.sights import Roll
from longodds.model.source import Line
from longodds.model.start import Further, Script, Start

_MOVE_WORK, _EDGE_WORK, _LONG_LOOP_WORK = 10, 40, 10_000
_PROBES, _PROBE_MOVES = 3, 150


class Opening(NamedTuple):
    """One way to the start of the count: the deck by then, and the edge that leads there."""

    chance: Fraction
    deck: Counts
    edge: Edge


class Space:
    """With `watches`, each edge tells what the player sees on it.

    With `totals`, those variables are kept at 0, and each edge tells what it adds to the score.
    """

    def __init__(
        self,
        program: Program,
        symmetry: Symmetry,
        player: str,
        step_limit: int,
        meter: Meter,
        watches: bool = False,
        totals: Mapping[ops.Exit, Variable] | None = None,
    ) -> None:
        self.totals = totals or {}
        self.program, self.symmetry, self.player = program, symmetry, player
        self._stepper = Stepper(program, partial(meter.count, 0, _LONG_LOOP_WORK), watches)
        self._meter, self._watches, self._step_limit = meter, watches, step_limit
        self._numbers_cards = program.tells_copies_apart and symmetry.faces.has_copies
        self._may_choose = program.leading_to(ops.Choose)
        self.bags = find_bags(program)
        self.positions: dict[tuple[Any, ...], Position] = {}
        self.size, self.decks = symmetry.pack.size, Decks(symmetry)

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
            self.starts[self.decks.follow(list(deck), edge)] += int(chance * unit) * scale
        self.start = first = next(iter(self.starts))
        if len(self.starts) > 1:
            self.start = Position(Awaits.NUMBER, first[0].stop, (), most, 0, ()), ()

    def _opening(self, script: Script, chance: Fraction) -> Opening:
        deck = list(self.decks.full)
        self._meter.count(bool(script))

        def play(stretch: Stretch) -> None:
            self._stepper.start(stretch)
            for scripted in script:
                for card in stretch.returned:
                    deck[card.rank_slot] += 1 << BITS * card.suit_slot
                stretch.returned.clear()
                pause = stretch.stop
                card = scripted.card if isinstance(scripted, Further) else scripted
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
            suits = self.decks.distinct(SUIT, state)
            for rank, ranks_alike in self.decks.distinct(RANK, state).items():
                for suit, suits_alike in suits.items():
                    if count := deck[rank] >> BITS * suit & FULL:
                        edge = edges.get((rank, suit)) or self.edge(position, (rank, suit))
                        rest = list(deck)
                        rest[rank] -= 1 << BITS * suit
                        weight = count * len(ranks_alike) * len(suits_alike) * edge.scale
                        moves.append(((rank, suit), weight, self.decks.follow(rest, edge)))
            return moves
        if not position.ways:  # the one start that leads to all the others
            return [(0, weight, start) for start, weight in self.starts.items()]
        shares: dict[Any, int] = dict.fromkeys(range(position.ways), 1)
        if isinstance(position.stop, ops.Take):
            shares = Counter(cells_in(self.values(position)[-1]))
        if position.guess is not None:
            axis = self.symmetry.axes[position.guess]
            distinct = self.decks.distinct(position.guess, state)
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
            moves.append((event, scale, self.decks.follow(list(deck), edge)))
        return moves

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
        values, gain = list(stretch.values), 0
        if stop in self.totals:
            place = saved(stop).index(self.totals[stop])
            values[place], gain = 0, int(values[place])
        variables = tuple(map(freezer.freeze, values))
        self._meter.count(0, _EDGE_WORK + 2 * freezer.items + self._step_limit - stretch.steps)
        seen = stretch.seen if is_watched else None
        key = (outcome if kind is Awaits.NOTHING else stop, variables, left, ways, seen, undecided)
        if key not in self.positions:
            held = tuple(frozenset(labels.values()) for labels in freezer.labels)
            guess = self._guessed_side(ways) if kind is Awaits.CHOICE else None
            self.positions[key] = Position(
                kind, stop, variables, left, ways, held, guess, outcome, seen, undecided
            )
        ranks, suits = (self.decks.plan(side, freezer) for side in (RANK, SUIT))
        returned = [(card.rank_slot, card.suit_slot) for card in stretch.returned]
        scale = Fraction(1, math.perm(left, len(returned))) if returned else 1
        return Edge(
            self.positions[key], (ranks, suits), returned, scale, tuple(stretch.sights), gain
        )

    def _guessed_side(self, choices: int) -> int | None:
        axes = self.symmetry.axes
        return next(
            (side for side in self.symmetry.picks if len(axes[side].first_slots) == choices), None
        )

    def _check_returned(self, stretch: Stretch) -> None:
        twice = len({*map(id, stretch.returned)}) < len(stretch.returned)
        if stretch.left > self.size or (twice and not self.symmetry.faces.has_copies):
            raise Misplay(NOT_OUT)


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
