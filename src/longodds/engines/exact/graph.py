"""Counting a game with choices, shuffles or loops, over the whole graph of its states."""

import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from longodds.engines.exact.aims import CHOICE_SWAYS_CONDITION, Aim
from longodds.engines.exact.beliefs import Beliefs
from longodds.engines.exact.budget import Meter
from longodds.engines.exact.linear import NeverEnds, components, solve
from longodds.engines.exact.space import Space
from longodds.engines.exact.states import Event, Position, State, Weight, distribution
from longodds.errors import Refusal
from longodds.model.chance import Awaits
from longodds.model.outcomes import LEFT_OUT, Outcome


class TotalsInLoop(Exception):
    """A running total cannot be set aside where a state can come round again."""


class Graph:
    """`values` are mean scores times left!, under best play; `best` is the move that gets each."""

    def __init__(
        self, space: Space, meter: Meter, aim: Aim, beliefs: Beliefs | None = None
    ) -> None:
        self.space, self._meter, self._moves = space, meter, (beliefs or space).moves
        self.states = [(beliefs or space).start]
        self.numbers: dict[State, int] = {self.states[0]: 0}
        self.targets: list[list[int]] = []
        self.weights: list[list[Weight]] = []
        self._gains: dict[int, list[int]] = {}  # of each move, where any has one
        self.events: dict[int, list[Event]] = {}  # at each choice of the best player
        self.values: dict[int, Weight] = {}
        self.best: dict[int, int] = {}
        self._counted: dict[int, Weight] | None = None  # the same, for the condition's chance
        self._explore()
        if space.totals and any(map(self._loops, components(self.targets))):
            raise TotalsInLoop
        try:
            if self.events:
                self._weigh_condition()
                self._seek(aim.worth, aim.sign)
            self.distribution = self._spread_with_gains() if space.totals else self._spread()
        except NeverEnds as loop:
            at = space.line(self.states[loop.args[0]][0])
            raise Refusal(f"{at}: some games go on for ever, so there is no exact answer") from None

    def _explore(self) -> None:
        space, numbers, states = self.space, self.numbers, self.states
        for number, state in enumerate(states):
            self._meter.count()
            moves = [] if state[0].kind is Awaits.NOTHING else self._moves(state)
            targets = []
            for _, _, after in moves:
                targets.append(numbers.setdefault(after, len(states)))
                if targets[-1] == len(states):
                    states.append(after)
            self.targets.append(targets)
            self.weights.append([weight for _, weight, _ in moves])
            if space.totals and any(gains := [state[0].edges[event].gain for event, _, _ in moves]):
                self._gains[number] = gains
            if state[0].kind is Awaits.CHOICE and space.player == "best":
                self.events[number] = [event for event, _, _ in moves]

    def _loops(self, component: list[int]) -> bool:
        return len(component) > 1 or component[0] in self.targets[component[0]]

    def _weigh_condition(self) -> None:
        """The best mean of the games that count is plain to find only if as many always do."""
        positions = self.space.positions.values()
        if any(one.kind is Awaits.NOTHING and one.outcome is LEFT_OUT for one in positions):
            self._seek(lambda outcome: outcome is not LEFT_OUT, -1)
            self._counted = self.values
            self._seek(lambda outcome: outcome is not LEFT_OUT, 1)
            if self.values[0] != self._counted[0]:
                raise Refusal(CHOICE_SWAYS_CONDITION)

    def _seek(self, worth: Callable[[Outcome], Weight], sign: int) -> None:
        self.values, self.best, self._worth, self._sign = {}, {}, worth, sign
        for component in components(self.targets):
            self._choose(component)

    def played(self, node: int) -> list[tuple[int, Weight]]:
        """The moves that happen, with their weights."""
        moves = list(zip(self.targets[node], self.weights[node], strict=True))
        return [moves[self.best[node]]] if node in self.best else moves

    def best_event(self, node: int) -> int:
        event = self.events[node][self.best[node]]
        assert isinstance(event, int)
        return event

    def mean(self, node: int) -> Fraction:
        if self._counted:
            return Fraction(self.values[node]) / (self._counted[node] or 1)
        return Fraction(self.values[node]) / math.factorial(self.states[node][0].left)

    def worths(self, node: int) -> list[Weight]:
        values = [self.values[target] for target in self.targets[node]]
        for move, gain in enumerate(self._gains.get(node, ())):
            values[move] += gain * math.factorial(self.states[self.targets[node][move]][0].left)
        return [weight * value for weight, value in zip(self.weights[node], values, strict=True)]

    def _improve(self, node: int) -> bool:
        worths = [self._sign * worth for worth in self.worths(node)]
        if node in self.best and worths[self.best[node]] == max(worths):
            return False
        self.best[node] = worths.index(max(worths))
        return True

    def _choose(self, component: list[int]) -> None:
        self._meter.look()
        node = component[0]
        position = self.states[node][0]
        if self._loops(component):
            self._choose_in_loop(component)
        elif position.kind is Awaits.NOTHING:
            self.values[node] = self._worth(position.outcome) * math.factorial(position.left)
        elif node in self.events:
            self._improve(node)
            self.values[node] = self.worths(node)[self.best[node]]
        else:
            self.values[node] = sum(self.worths(node))

    def _choose_in_loop(self, component: list[int]) -> None:
        """Policy iteration, from a policy that heads for the way out. Strict improvements never
        close the way out again, so the player is the best of those who finish."""
        inside = set(component)
        sources = defaultdict(list)
        for node in component:
            for move, target in enumerate(self.targets[node]):
                sources[target].append((node, move))
        leaving = [target for target in sources if target not in inside]
        unsettled = set(inside)
        for target in leaving:
            for node, move in sources[target]:
                if node in unsettled:
                    unsettled.remove(node)
                    leaving.append(node)
                    if node in self.events:
                        self.best[node] = move
        if unsettled:
            raise NeverEnds(component[0])

        def row_of(node: int) -> tuple[Weight, dict[int, Weight]]:
            row: defaultdict[int, Weight] = defaultdict(int)
            for target, weight in self.played(node):
                row[target] += weight
            known = sum(row.pop(target) * self.values[target] for target in row.keys() - inside)
            return known, row

        improved = True
        while improved:
            self.values |= solve(component, row_of, self._meter)
            improved = bool(
                [node for node in component if node in self.events and self._improve(node)]
            )

    def _spread(self) -> dict[Outcome, Fraction]:
        """Carry the weight forwards from the start to the endings."""
        played = [self.played(node) for node in range(len(self.states))] if self.best else None
        targets = [[target for target, _ in moves] for moves in played] if played else self.targets
        weights: defaultdict[int, Weight] = defaultdict(int, {0: 1})
        endings: defaultdict[Position, Weight] = defaultdict(int)
        self.reached: list[int] = []
        for component in reversed(list(components(targets))):
            self._meter.look()
            self.reached += component
            if len(component) > 1 or component[0] in targets[component[0]]:
                weights.update(self._visits(component, weights))
            for node in component:
                if self.states[node][0].kind is Awaits.NOTHING:
                    endings[self.states[node][0]] += weights[node]
            for node, weight in [(node, weights[node]) for node in component]:
                for target, ways in self.played(node):
                    weights[target] += weight * ways
            for node in component:
                del weights[node]
        return distribution(endings)

    def _spread_with_gains(self) -> dict[Outcome, Fraction]:
        """The same with no loops, and a weight for each total that has been set aside."""
        weights: defaultdict[int, dict[int, Weight]] = defaultdict(dict)
        weights[0][self.space.openings[0].edge.gain] = 1
        endings: dict[Position, Weight] = {}
        self.reached = []
        for (node,) in reversed(list(components(self.targets))):
            if node not in weights:
                continue
            self.reached.append(node)
            position, totals = self.states[node][0], weights.pop(node)
            self._meter.count(0, len(totals) * len(self.targets[node]) / 4)
            if isinstance(score := position.outcome, int):
                endings |= {
                    replace(position, outcome=score + total): weight
                    for total, weight in totals.items()
                }
            gains = self._gains.get(node) or [0] * len(self.targets[node])
            for move in [self.best[node]] if node in self.best else range(len(gains)):
                into, ways, gain = (
                    weights[self.targets[node][move]],
                    self.weights[node][move],
                    gains[move],
                )
                for total, weight in totals.items():
                    into[total + gain] = into.get(total + gain, 0) + weight * ways
        return distribution(endings)

    def _visits(self, component: list[int], arriving: dict[int, Weight]) -> dict[int, Weight]:
        sources: dict[int, defaultdict[int, Weight]] = {
            node: defaultdict(int) for node in component
        }
        for node in component:
            for target, weight in self.played(node):
                if target in sources:
                    sources[target][node] += weight
        return solve(component[::-1], lambda node: (arriving[node], sources[node]), self._meter)
