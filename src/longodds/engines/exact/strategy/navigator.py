"""Walks through the states that lead to choices, and looks up what best play does in them."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from longodds.compiler.masked.symmetry import RANK, SUIT
from longodds.engines.exact.markov.evaluators import ValueBounds
from longodds.engines.exact.markov.solution import SolvedModel
from longodds.engines.exact.masked.beliefs import Belief, BeliefMember
from longodds.engines.exact.masked.configurations import Event, Move, State, slots_named, with_slot
from longodds.engines.exact.masked.decks import cards_in_slot
from longodds.engines.exact.masked.space import MaskedSpace
from longodds.errors import BadInput
from longodds.model.chance import Awaits

IMPOSSIBLE = "those cards cannot come up in this game"


class Transition(NamedTuple):
    """A `Transition` is the state that an event leads to in a real game.

    For each side that is relabelled, `moves` has each old slot's new one. `gain` is what the event
    adds to the running totals that are set aside.
    """

    state: State
    moves: Sequence[Sequence[int]]
    gain: int


class Navigator:
    """A `Navigator` pairs the states of a masked space with those of a solved model.

    `number` gives a state's number in the model. If the model came from the compiled rule, that is
    None. Each state's links are then in the same order in both, which is enough to pair them.
    """

    def __init__(
        self, space: MaskedSpace, solution: SolvedModel, number: Callable[[State], int] | None
    ) -> None:
        self.space, self.solution = space, solution
        self._paired = {space.start: 0}
        self.number = number or self._paired.__getitem__
        self._is_pairing = number is None
        self._transitions: dict[tuple[State, Event], Transition] = {}

    def _targets(self, state: State) -> list[State]:
        targets = [target for _, target in self.space.links(state)]
        if self._is_pairing:
            model = self.solution.model
            for target, link in zip(targets, model.links(self.number(state)), strict=True):
                self._paired.setdefault(target, model.targets[link])
        return targets

    def transition(self, state: State, event: Event) -> Transition:
        """Returns the transition on an event, or raises `BadInput` if that cannot happen."""
        if (state, event) not in self._transitions and (mirrored := self._mirrored(state, event)):
            self._transitions[state, event] = mirrored
        if (state, event) not in self._transitions:
            space, (config, left, _) = self.space, state
            move: Move | None = Move.drawing(event, [event] * (config.kind is Awaits.CARD), 1)
            if isinstance(config, Belief) or state == space.start:
                move = next((one for one in space.moves(config, left) if one.event == event), None)
            if move is None or not (taken := space.take(state, move))[0]:
                raise BadInput(IMPOSSIBLE)
            edge, deck = space.edge(config, move, left), taken[1]
            after = space.decks.follow(deck, left - move.taken, edge)
            if self._is_pairing and after not in self._paired:
                self._targets(state)
            moves = [
                sorted(range(len(old)), key=old.__getitem__)
                for old in space.decks.arrangement(deck, edge)
            ]
            self._transitions[state, event] = Transition(after, moves, edge.gain)
        return self._transitions[state, event]

    def _mirrored(self, state: State, event: Event) -> Transition | None:
        """Returns the transition by way of an earlier slot that is just like the event's, if any.

        This settles which of some equally good guesses is made, and so what a seed's games are.
        """
        config, _, deck = state
        for side, slot in slots_named(config, event) if type(config) is not Belief else ():
            if side in (RANK, SUIT) and (alike := config.alike[side]):
                twins = range(alike[slot], slot + 1)
                cards = [cards_in_slot(deck, side, one) for one in twins]
                if (first := twins[cards.index(cards[-1])]) != slot:
                    after, moves, gain = self.transition(state, with_slot(event, side, first))
                    swapped = [list(new) for new in moves]
                    if swapped:
                        new = swapped[side]
                        new[first], new[slot] = new[slot], new[first]
                    return Transition(after, swapped, gain)
        return None

    def best_event(self, state: State) -> int:
        """Returns the event that best play picks in a state that is at a choice."""
        event: int = self.space.moves(*state[:2])[self.solution.pick(self.number(state))].event
        return event

    def mean(self, state: State, total: int = 0) -> ValueBounds:
        """Returns the mean worth under best play, of a state that is reached with these gains."""
        return self.solution.mean(self.number(state), total)

    def reached(self) -> Iterator[State]:
        """Yields the states that best play can reach before its last choice, earliest first."""
        states, seen, solution = [self.space.start], {self.space.start}, self.solution
        for state in states:
            yield state
            targets = self._targets(state)
            for target in (
                [targets[solution.pick(self.number(state))]] if state[0].is_picked else targets
            ):
                if target[0].may_choose and target not in seen:
                    seen.add(target)
                    # A shared belief may have only members whose hidden cards are gone.
                    if not isinstance(target[0], Belief) or self.decks_of(target):
                        states.append(target)

    def decks_of(self, state: State) -> dict[BeliefMember, Sequence[int]]:
        """Returns the members of a belief that its deck allows, each with the cards left."""
        assert isinstance(state[0], Belief)
        takings = (
            (one, self.space.take(state, Move.drawing(None, one.hidden, 1)))
            for one in state[0].members
        )
        return {member: deck for member, (ways, deck) in takings if ways}
