"""Best play carried over from counted states to real cards."""

from collections.abc import Hashable, Iterator
from fractions import Fraction

from longodds.compiler.masked.stretch import Glimpse
from longodds.compiler.masked.symmetry import RANK, SUIT
from longodds.engines.exact.automaton import Turn, flatten
from longodds.engines.exact.beliefs import Belief
from longodds.engines.exact.enumeration import Enumeration, History
from longodds.engines.exact.graph import Graph
from longodds.engines.exact.states import BITS, FULL, Edge, Event
from longodds.engines.exact.wording import deck_words, slot_words, variable_words
from longodds.errors import BadInput
from longodds.model.cards import Card
from longodds.model.chance import Awaits
from longodds.model.games import Setup
from longodds.model.sights import Offer, Pick, Roll, Sight, with_cards
from longodds.results.strategy import Automaton, Follower, Situation, Strategy

_IMPOSSIBLE = "those cards cannot come up in this game"


class GraphStrategy(Strategy):
    def __init__(self, setup: Setup, graph: Graph) -> None:
        self.setup, self._graph = setup, graph
        self._turns: dict[tuple[int, Event], Turn] = {}
        _, deck, edge = graph.space.openings[0]  # with nothing face down, there is but one
        self._opening = self._cross(list(deck), edge, {})

    def follower(self) -> Follower:
        return _GraphFollower(self)

    def automaton(self) -> Automaton | None:
        if self.setup.start or self._graph.space.symmetry.faces.further:
            return None
        return flatten(self._graph, self._turn, self._opening)

    def _turn(self, node: int, event: Event) -> Turn:
        """Follow an event. One that the graph joined with its mirror image first trades slots."""
        if (node, event) not in self._turns:
            space, state = self._graph.space, self._graph.states[node]
            position, deck = state[0], list(state[1])
            draws = position.kind is Awaits.CARD
            slots = dict(enumerate(event)) if draws and isinstance(event, tuple) else {}
            if position.guess is not None and isinstance(event, int):
                slots = {position.guess: event}
            trades = {
                side: (slot, _leader(space.decks.distinct(side, state), slot))
                for side, slot in slots.items()
            }
            counted = event
            if position.guess is not None:
                counted = trades[position.guess][1]
            elif draws:
                counted = trades[RANK][1], trades[SUIT][1]
                if not deck[counted[RANK]] >> BITS * counted[SUIT] & FULL:
                    raise BadInput("a card is drawn that the deck does not hold")
                deck[counted[RANK]] -= 1 << BITS * counted[SUIT]
            self._turns[node, event] = self._cross(deck, space.edge(position, counted), trades)
        return self._turns[node, event]

    def _cross(self, deck: list[int], edge: Edge, trades: dict[int, tuple[int, int]]) -> Turn:
        space = self._graph.space
        node = self._graph.numbers[space.decks.follow(list(deck), edge)]
        space.decks.give_back(deck, edge)
        suits = space.decks.suit_order(deck, edge)
        deck = space.decks.reordered(deck, suits) if suits else deck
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
        return Turn(node, moves, edge.gain)

    def table(self) -> Iterator[Situation]:
        graph, space = self._graph, self._graph.space
        for node in sorted(set(graph.reached) & graph.events.keys()):
            position, deck = graph.states[node]
            event = graph.best_event(node)
            choice = str(event)
            if position.guess is not None:
                choice = (
                    f"the pick for {slot_words(space.symmetry, position.guess, event) or 'any'}"
                )
            yield Situation(
                space.line(position).number,
                "; ".join(sorted(variable_words(space, position))),
                deck_words(space, deck),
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
        self._total = self._graph.space.openings[0].edge.gain  # that the graph has set aside
        start = strategy.setup.start
        self._passed = len(start.scripts[0][0]) if start else 0  # events before the opening

    def _go(self, turn: Turn) -> None:
        self._node, moves, _ = turn
        self._position = self._graph.states[self._node][0]
        for side, new in enumerate(moves):
            if new:
                self._slots[side] = {
                    member: new[slot] for member, slot in self._slots[side].items()
                }

    def follow(self, sight: Sight) -> None:
        if isinstance(sight, Offer):
            return
        if self._passed:
            self._passed -= 1
            return
        if isinstance(sight, Card):
            row = self._graph.space.symmetry.faces.row(sight)
            event: Event = self._slots[RANK][row], self._slots[SUIT][sight.suit]
        else:
            event = sight.number - 1 if isinstance(sight, Roll) else self._events()[sight.choice]
        turn = self._strategy._turn(self._node, event)
        self._total += turn.gain
        self._go(turn)

    def best(self) -> int:
        return self._events().index(self._graph.best_event(self._node))

    def means(self) -> list[Fraction]:
        turns = (self._strategy._turn(self._node, event) for event in self._events())
        return [self._total + turn.gain + self._graph.mean(turn.node) for turn in turns]

    def _events(self) -> list[int] | range:
        """The event for each real choice."""
        guess = self._position.guess
        return range(self._position.ways) if guess is None else list(self._slots[guess].values())


class BeliefStrategy(Strategy):
    def __init__(self, setup: Setup, graph: Graph) -> None:
        self.setup, self._graph = setup, graph

    def follower(self) -> Follower:
        return _BeliefFollower(self._graph)

    def table(self) -> Iterator[Situation]:
        """Only what is the same however the face-down cards lie is shown."""
        graph = self._graph
        for node in sorted(set(graph.reached) & graph.events.keys()):
            belief = graph.states[node][0]
            assert isinstance(belief, Belief)
            positions = {position for (position, _), _ in belief.members}
            known = set.intersection(*(variable_words(graph.space, one) for one in positions))
            decks = [deck for (_, deck), _ in belief.members]
            yield Situation(
                belief.stop.at.number,
                "; ".join(sorted(known)),
                deck_words(graph.space, *decks),
                str(graph.best_event(node)),
                graph.mean(node),
            )


class _BeliefFollower:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._belief = graph, graph.states[0][0]

    def follow(self, sight: Sight) -> None:
        assert isinstance(self._belief, Belief)
        key: Hashable = sight
        if isinstance(sight, Pick):
            if self._belief.kind is not Awaits.CHOICE:  # it was made before the count's start
                return
            key = sight.choice
        elif isinstance(sight, Card):
            key = self._glimpse(sight)
        elif isinstance(sight, Offer):
            key = Offer(sight.choices, with_cards(sight.contents, Card, self._glimpse))
        if key not in self._belief.onward:
            raise BadInput(_IMPOSSIBLE)
        self._belief = self._belief.onward[key]

    def _glimpse(self, card: Card) -> Glimpse:
        return Glimpse(self._graph.space.symmetry.cell(card))

    def best(self) -> int:
        return self._graph.best_event(self._graph.numbers[self._belief, ()])

    def means(self) -> list[Fraction]:
        graph = self._graph
        return [graph.mean(node) for node in graph.targets[graph.numbers[self._belief, ()]]]


class ReplayStrategy(Strategy):
    def __init__(self, setup: Setup, enumeration: Enumeration) -> None:
        self.setup, self._enumeration = setup, enumeration

    def follower(self) -> Follower:
        return _ReplayFollower(self._enumeration)

    def table(self) -> Iterator[Situation]:
        for history in sorted(self._enumeration.means, key=len):
            follower = _ReplayFollower(self._enumeration, history)
            words = " ".join(str(sight) for sight in history if not isinstance(sight, Offer))
            pick = follower.best()
            yield Situation(0, f"after {words}", "", str(pick), follower.means()[pick])


class _ReplayFollower:
    def __init__(self, enumeration: Enumeration, history: History = ()) -> None:
        self._enumeration, self._history = enumeration, history

    def follow(self, sight: Sight) -> None:
        self._history += (sight,)

    def best(self) -> int:
        means = [self._enumeration.aim.sign * mean for mean in self.means()]
        return means.index(max(means))

    def means(self) -> list[Fraction]:
        if self._history not in self._enumeration.means:
            raise BadInput(_IMPOSSIBLE)
        return self._enumeration.means[self._history]


def _leader(groups: dict[int, list[int]], slot: int) -> int:
    return next(leader for leader, alike in groups.items() if slot in alike)
