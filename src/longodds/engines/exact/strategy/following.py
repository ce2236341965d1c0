"""Carries best play over from counted states to the real cards of a game."""

from collections.abc import Hashable, Iterator, Sequence

from longodds.compiler.masked.step_state import CardObservation
from longodds.compiler.masked.symmetry import RANK, SUIT
from longodds.engines.exact.enumeration import Enumerator, History
from longodds.engines.exact.markov.evaluators import ValueBounds
from longodds.engines.exact.masked.configurations import Event
from longodds.engines.exact.strategy.automaton import flatten
from longodds.engines.exact.strategy.charting import chart_entries
from longodds.engines.exact.strategy.navigator import IMPOSSIBLE, Navigator
from longodds.engines.exact.strategy.wording import deck_words, slot_words, variable_words
from longodds.errors import BadInput
from longodds.model.cards import Card
from longodds.model.games import Setup
from longodds.model.observations import Observation, Offer, Pick, Roll, with_cards
from longodds.results.quantities import Bounded, Quantity
from longodds.results.strategy import Automaton, ChartEntry, Follower, Situation, Strategy


class CountedStrategy(Strategy):
    """A `CountedStrategy` is best play from a solved model."""

    def __init__(self, setup: Setup, navigator: Navigator) -> None:
        self.setup, self._navigator, self._space = setup, navigator, navigator.space

    def follower(self) -> Follower:
        follow = _BeliefFollower if self._space.beliefs else _SlotFollower
        return follow(self._navigator, self.setup)

    def chart_entries(self) -> list[ChartEntry] | None:
        return chart_entries(self._navigator) if self._space.beliefs else None

    def automaton(self) -> Automaton | None:
        symmetry = self._space.symmetry
        is_odd = symmetry.faces.further or symmetry.in_parts or symmetry.relabels_values
        return (
            None if is_odd or self.setup.start or self._space.beliefs else flatten(self._navigator)
        )

    def table(self) -> Iterator[Situation]:
        """Yields each situation, showing only what is the same however anything hidden may lie."""
        navigator, space = self._navigator, self._space
        for state in (state for state in navigator.reached() if state[0].is_picked):
            config, choice = state[0], str(event := navigator.best_event(state))
            if config.side is not None:
                choice = f"the pick for {slot_words(space.symmetry, config.side, event) or 'any'}"
            configs, decks = {config}, [state[2]]
            if space.beliefs:
                members = navigator.decks_of(state)
                configs, decks = {one.config for one in members}, [*map(tuple, members.values())]
            known = set.intersection(*(variable_words(space.edges, one) for one in configs))
            mean = _quantity(navigator, navigator.mean(state))
            words = "; ".join(sorted(known)), deck_words(space.symmetry, *decks)
            yield Situation(config.stop.at.number, *words, choice, mean)


def _quantity(navigator: Navigator, mean: ValueBounds) -> Quantity:
    return Bounded(mean.value, mean.low, mean.high) if navigator.solution.in_floats else mean.value


class _StateFollower:
    """A `_StateFollower` keeps track of a game's state, and of the gains that were set aside."""

    def __init__(self, navigator: Navigator, setup: Setup) -> None:
        self._navigator, self._state, self._total = navigator, navigator.space.start, 0

    def _go(self, event: Event) -> Sequence[Sequence[int]]:
        self._state, moves, gain = self._navigator.transition(self._state, event)
        self._total += gain
        return moves

    def _events(self) -> Sequence[int]:
        """Returns the event that each real option stands for."""
        return range(self._state[0].ways)

    def best(self) -> int:
        return self._events().index(self._navigator.best_event(self._state))

    def means(self) -> list[Quantity]:
        navigator = self._navigator
        afters = (navigator.transition(self._state, event) for event in self._events())
        means = (navigator.mean(state, self._total + gain) for state, _, gain in afters)
        return [_quantity(navigator, mean) for mean in means]


class _SlotFollower(_StateFollower):
    """A `_SlotFollower` also keeps track of the slot of each real rank, suit and face of a die."""

    def __init__(self, navigator: Navigator, setup: Setup) -> None:
        super().__init__(navigator, setup)
        self._symmetry = navigator.space.symmetry
        self._slots = [dict(sorted(axis.first_slots.items())) for axis in self._symmetry.axes]
        self._relabel(self._go(None))  # With nothing hidden, there is only one way to the start.
        self._passed = len(setup.start.scripts[0][0]) if setup.start else 0

    def _relabel(self, moves: Sequence[Sequence[int]]) -> None:
        for side, new in enumerate(moves):
            if new:
                self._slots[side] = {member: new[at] for member, at in self._slots[side].items()}

    def follow(self, observation: Observation) -> None:
        if isinstance(observation, Offer):
            return
        if self._passed:  # This event came before the count's start.
            self._passed -= 1
            return
        symmetry, side = self._symmetry, self._state[0].side
        if isinstance(observation, Card):
            row = symmetry.member(symmetry.faces.row(observation), observation.suit)
            event: Event = self._slots[RANK][row], self._slots[SUIT][observation.suit]
        elif isinstance(observation, Roll):
            event = (
                observation.number - 1
                if side is None
                else self._slots[side][observation.number - 1]
            )
        else:
            event = self._events()[observation.choice]
        self._relabel(self._go(event))

    def _events(self) -> Sequence[int]:
        side = self._state[0].side
        return super()._events() if side is None else list(self._slots[side].values())


class _BeliefFollower(_StateFollower):
    """A `_BeliefFollower` goes from belief to belief by what the player observes."""

    def follow(self, observation: Observation) -> None:
        event: Hashable = observation
        if isinstance(observation, Pick):
            if not self._state[0].is_picked:  # The pick was made before the count's start.
                return
            event = observation.choice
        elif isinstance(observation, Card):
            event = self._observed(observation)
        elif isinstance(observation, Offer):
            event = Offer(
                observation.choices, with_cards(observation.contents, Card, self._observed)
            )
        self._go(event)

    def _observed(self, card: Card) -> CardObservation:
        return CardObservation(self._navigator.space.symmetry.cell(card))


class ReplayStrategy(Strategy):
    """A `ReplayStrategy` is best play from replaying every game, with a pick for each history."""

    def __init__(self, setup: Setup, enumeration: Enumerator) -> None:
        self.setup, self._enumeration = setup, enumeration

    def follower(self) -> Follower:
        return _ReplayFollower(self._enumeration)

    def table(self) -> Iterator[Situation]:
        for history in sorted(self._enumeration.means, key=len):
            follower = _ReplayFollower(self._enumeration, history)
            words = " ".join(
                str(observation) for observation in history if not isinstance(observation, Offer)
            )
            pick = follower.best()
            yield Situation(0, f"after {words}", "", str(pick), follower.means()[pick])


class _ReplayFollower:
    def __init__(self, enumeration: Enumerator, history: History = ()) -> None:
        self._enumeration, self._history = enumeration, history

    def follow(self, observation: Observation) -> None:
        self._history += (observation,)

    def best(self) -> int:
        self.means()  # This refuses a history that cannot happen.
        return self._enumeration.best[self._history]

    def means(self) -> list[Quantity]:
        if self._history not in self._enumeration.means:
            raise BadInput(IMPOSSIBLE)
        return [*self._enumeration.means[self._history]]
