"""Best play carried over from counted states to real cards."""

from collections.abc import Iterator
from fractions import Fraction

from longodds.compiler.ir.types import Shape
from longodds.compiler.library.sets import Entry
from longodds.compiler.masked.masks import CardName, Face, MaskedCard
from longodds.compiler.masked.stepper import saved
from longodds.compiler.masked.symmetry import RANK, SUIT, Symmetry
from longodds.compiler.masked.values import Held, Thing
from longodds.engines.exact.automaton import Turn, flatten
from longodds.engines.exact.enumeration import Enumeration, Script
from longodds.engines.exact.graph import Graph
from longodds.engines.exact.space import BITS, FULL, Edge, Event, Space
from longodds.errors import BadInput
from longodds.model.cards import Card
from longodds.model.chance import Awaits
from longodds.model.games import Setup
from longodds.results.strategy import Automaton, Follower, Situation, Strategy


class GraphStrategy(Strategy):
    def __init__(self, setup: Setup, graph: Graph) -> None:
        self.setup, self._graph = setup, graph
        self._turns: dict[tuple[int, Event], Turn] = {}
        self._opening = self._cross(list(graph.space.full_deck), graph.space.opening, {})

    def follower(self) -> Follower:
        return _GraphFollower(self)

    def automaton(self) -> Automaton | None:
        return flatten(self._graph, self._turn, self._opening)

    def _turn(self, node: int, event: Event) -> Turn:
        """Follow an event. One that the graph joined with its mirror image first trades slots."""
        if (node, event) not in self._turns:
            space, state = self._graph.space, self._graph.states[node]
            position, deck = state[0], list(state[1])
            slots = dict(enumerate(event)) if isinstance(event, tuple) else {}
            if position.guess is not None and isinstance(event, int):
                slots = {position.guess: event}
            trades = {
                side: (slot, _leader(space.distinct(side, state), slot))
                for side, slot in slots.items()
            }
            counted = event
            if position.guess is not None:
                counted = trades[position.guess][1]
            elif isinstance(event, tuple):
                counted = trades[RANK][1], trades[SUIT][1]
                if not deck[counted[RANK]] >> BITS * counted[SUIT] & FULL:
                    raise BadInput("a card is drawn that the deck does not hold")
                deck[counted[RANK]] -= 1 << BITS * counted[SUIT]
            self._turns[node, event] = self._cross(deck, space.edge(position, counted), trades)
        return self._turns[node, event]

    def _cross(self, deck: list[int], edge: Edge, trades: dict[int, tuple[int, int]]) -> Turn:
        space = self._graph.space
        node = self._graph.numbers[space.follow(list(deck), edge)]
        space.give_back(deck, edge)
        suits = space.suit_order(deck, edge)
        deck = space.reordered(deck, suits) if suits else deck
        ranks = [
            slot
            for held, rest in edge.plans[RANK]
            for slot in (*held, *sorted(rest, key=lambda slot: -deck[slot]))
        ]
        moves = []
        for side, order in enumerate((ranks, suits)):
            new = [order.index(old) for old in range(len(order))]
            if new and side in trades:
                one, other = trades[side]
                new[one], new[other] = new[other], new[one]
            moves.append(new)
        return node, moves

    def table(self) -> Iterator[Situation]:
        graph, space = self._graph, self._graph.space
        for node in sorted(set(graph.reached) & graph.events.keys()):
            position, deck = graph.states[node]
            pairs = zip(
                (variable.name for variable in saved(position.stop)),
                space.values(position),
                strict=True,
            )
            variables = sorted(
                {
                    f"{name} = {_words(value)}"
                    for name, value in pairs
                    if name and not isinstance(value, Shape)
                }
            )
            event = graph.best_event(node)
            choice = str(event)
            if position.guess is not None:
                choice = (
                    f"the pick for {_slot_words(space.symmetry, position.guess, event) or 'any'}"
                )
            yield Situation(
                space.line(position).number,
                "; ".join(variables),
                _deck_words(space, deck),
                choice,
                graph.mean(node),
            )


class _GraphFollower:
    def __init__(self, strategy: GraphStrategy) -> None:
        self._strategy, self._graph = strategy, strategy._graph
        self._slots = [
            dict(sorted(axis.first_slots.items())) for axis in self._graph.space.symmetry.axes
        ]
        self._go(strategy._opening)

    def _go(self, turn: Turn) -> None:
        self._node, moves = turn
        self._position = self._graph.states[self._node][0]
        for side, new in enumerate(moves):
            if new:
                self._slots[side] = {
                    member: new[slot] for member, slot in self._slots[side].items()
                }

    @property
    def awaits(self) -> Awaits:
        return self._position.kind

    def see(self, card: Card) -> None:
        event = self._slots[RANK][card.rank], self._slots[SUIT][card.suit]
        self._go(self._strategy._turn(self._node, event))

    def take(self, choice: int) -> None:
        self._go(self._strategy._turn(self._node, self._events()[choice]))

    def best(self) -> int:
        return self._events().index(self._graph.best_event(self._node))

    def means(self) -> list[Fraction]:
        nodes = (self._strategy._turn(self._node, event)[0] for event in self._events())
        return [self._graph.mean(node) for node in nodes]

    def _events(self) -> list[int] | range:
        """The event for each real choice."""
        guess = self._position.guess
        return (
            range(self._position.argument) if guess is None else list(self._slots[guess].values())
        )


class ReplayStrategy(Strategy):
    def __init__(self, setup: Setup, enumeration: Enumeration) -> None:
        self.setup, self._enumeration = setup, enumeration

    def follower(self) -> Follower:
        return _ReplayFollower(self._enumeration)

    def table(self) -> Iterator[Situation]:
        for script, means in sorted(
            self._enumeration.means.items(), key=lambda entry: len(entry[0])
        ):
            pick = _ReplayFollower(self._enumeration, script).best()
            yield Situation(0, "after " + " ".join(map(str, script)), "", str(pick), means[pick])


class _ReplayFollower:
    def __init__(self, enumeration: Enumeration, script: Script = ()) -> None:
        self._enumeration, self._script = enumeration, script

    @property
    def awaits(self) -> Awaits:
        return self._enumeration.awaits(self._script)

    def see(self, card: Card) -> None:
        self._script += (card,)

    def take(self, choice: int) -> None:
        self._script += (choice,)

    def best(self) -> int:
        means = [self._enumeration.sign * mean for mean in self.means()]
        return means.index(max(means))

    def means(self) -> list[Fraction]:
        if self._script not in self._enumeration.means:
            raise BadInput("those cards cannot come up in this game")
        return self._enumeration.means[self._script]


def _leader(groups: dict[int, list[int]], slot: int) -> int:
    return next(leader for leader, alike in groups.items() if slot in alike)


def _slot_words(symmetry: Symmetry, side: int, slot: int) -> str:
    axis = symmetry.axes[side]
    if axis.apart and len(axis.slots[slot]) > 1:
        return f"{('rank', 'suit')[side]} #{slot + 1}"
    return symmetry.name(side, axis.slots[slot])


def _card_words(symmetry: Symmetry, rank: int, suit: int) -> str:
    return (
        " ".join(filter(None, map(_slot_words, (symmetry, symmetry), (RANK, SUIT), (rank, suit))))
        or "any"
    )


def _deck_words(space: Space, deck: tuple[int, ...]) -> str:
    suits = range(len(space.symmetry.axes[SUIT].slots))
    counts = (
        (row >> BITS * suit & FULL, rank, suit) for rank, row in enumerate(deck) for suit in suits
    )
    return ", ".join(
        f"{_card_words(space.symmetry, *cell)} x{count}" for count, *cell in counts if count
    )


def _words(value: Held, depth: int = 0) -> str:
    if isinstance(value, CardName):
        value = value.card
    if isinstance(value, MaskedCard):
        return _card_words(value.symmetry, value.rank_slot, value.suit_slot)
    if isinstance(value, Face):
        return (_slot_words(value.symmetry, value.side, value.slot) or "any") + (
            f"{value.view:+}" if value.view else ""
        )
    if not isinstance(value, Thing):
        return repr(value)
    if depth > 3:
        return "..."
    shape, items = value.shape, [_words(item, depth + 1) for item in value.items]
    pairs = zip(shape.stored_fields, value.fields, strict=True)
    fields = {
        slot.name: _words(part, depth + 1) for slot, part in pairs if slot.name[0] not in "_%"
    }
    if shape.cls is Entry:
        return ": ".join(fields[name] for name in ("key", "value") if name in fields)
    if shape.is_bag:
        return "{" + ", ".join(items) + "}"
    if shape.items or shape.arity is not None:
        return f"[{', '.join(items or fields.values())}]"
    return f"{shape!r}({', '.join(f'{name}={words}' for name, words in fields.items())})"
