"""Builds a model by exploring a space of states, breadth first.

A small space is explored in Python, so that it need not wait for the compiler. If it proves large,
`native_building.py` explores it again in native code.
"""

import sys
from abc import ABC, abstractmethod
from array import array
from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from fractions import Fraction
from typing import Any, Self

from longodds.debug import show_debug
from longodds.engines.exact.budget import Meter
from longodds.engines.exact.forecast import Forecast
from longodds.engines.exact.markov.graph_kernels import ENDING, OPEN
from longodds.engines.exact.markov.model import Label, Model
from longodds.model.outcomes import Outcome

Link = tuple[tuple[int, int, int], Any]  # A link has the parts of its label, and its target.
NATIVE_WORK = 250_000  # Once its links cost this much, a space is worth the wait for the compiler.
_SLICE_WORK = 5000
_WORK_A_LINK = 3
_JUDGED_AFTER = 200_000  # No exploration is judged hopeless until it has done this much work.
_LEAST_SAMPLE = 50  # Nor is it judged by fewer states than this.
_LAST_LINKS = 2000
_SLACK = 3  # It is then given up if its open states would take this many times the work left.


class Space(ABC):
    """A `Space` says what follows each state of a game.

    `unit` and `is_weighted` go to its model.
    """

    start: Hashable
    unit = Fraction(1)
    is_weighted = False

    @abstractmethod
    def kind(self, state: Any) -> int:
        """Returns whether chance or best play leaves a state, or the game ends there."""

    @abstractmethod
    def outcome(self, state: Any) -> Any:
        """Returns the outcome of a state in which the game ends."""

    @abstractmethod
    def links(self, state: Any) -> Iterable[Link]:
        """Returns the links from a state. Those of a choice are in the order of its options."""


class ModelBuilder(ABC):
    """A `ModelBuilder` explores a space a little at a time. `work` is what that has cost so far."""

    def __init__(self, meter: Meter, unit: Fraction, is_weighted: bool) -> None:
        self._meter, self._unit, self._is_weighted = meter, unit, is_weighted
        self._kinds, self._first = array("B"), array("q", [0])
        self._targets, self._label_numbers = array("I"), array("I")
        self._outcomes: dict[int, Outcome] = {}
        self.work = 0.0
        self._marks = [(0.0, 0)]  # These pair the work and the states done, as the work doubled.
        self._forecast, self._layer_end = Forecast(meter), 1

    @property
    @abstractmethod
    def found(self) -> int:
        """Returns the number of states that have been found."""

    @property
    def expanded(self) -> int:
        """Returns the number of states whose links are known. They are the first to be found."""
        return len(self._kinds)

    @property
    def is_done(self) -> bool:
        return self.expanded == self.found

    @abstractmethod
    def number(self, state: Any) -> int:
        """Returns the number that a state has in the model."""

    @abstractmethod
    def _expand_some(self) -> None: ...

    @abstractmethod
    def _labels(self) -> Sequence[Label]: ...

    def advance(self) -> None:
        """Expands a few more states. Raises `OverBudget` if the rest cannot fit the work left."""
        before, counted = self._meter.work, self.found - len(self._outcomes)
        self._expand_some()
        # The start is no state of the rule's own, and nor is an ending.
        self._meter.count(self.found - len(self._outcomes) - counted)
        self.work += self._meter.work - before
        if self.work > 2 * self._marks[-1][0]:
            self._marks.append((self.work, self.expanded))
        work, states = self._marks[-2:][0]
        if self.work > _JUDGED_AFTER and self.expanded > states + _LEAST_SAMPLE:
            ahead = (self.found - self.expanded) * (self.work - work) / (self.expanded - states)
            self._meter.expect(ahead / _SLACK)
        while self._layer_end <= self.expanded and not self.is_done:
            # States are numbered as they are found, so a layer's last links reach the next one's
            # end.
            links = self._first[self._layer_end]
            last = self._targets[max(links - _LAST_LINKS, 0) : links]
            if (reached := max(last, default=0)) < self._layer_end:
                self._layer_end = sys.maxsize  # The states have stopped multiplying.
            else:
                self._layer_end = reached + 1
                self._forecast.note_layer(self._layer_end)

    def steps(self) -> Iterator[Self]:
        """Explores to the end, and yields itself after each step."""
        while not self.is_done:
            self.advance()
            yield self

    def model(self, expanded: int | None = None) -> Model:
        """Returns the model so far, in which all states after the first `expanded` are open."""
        arrays: list[Any] = [self._kinds, self._first, self._targets, self._label_numbers]
        outcomes = self._outcomes
        if expanded is not None:
            links, still_open = self._first[expanded], self.found - expanded
            self._meter.reserve(9 * self.found + 8 * links)
            arrays = [
                self._kinds[:expanded] + array("B", [OPEN]) * still_open,
                self._first[: expanded + 1] + array("q", [links]) * still_open,
                self._targets[:links],
                self._label_numbers[:links],
            ]
            outcomes = {state: one for state, one in outcomes.items() if state < expanded}
        kinds, first, targets, numbers = arrays
        return Model(
            kinds, first, targets, numbers, self._labels(), outcomes, self._unit, self._is_weighted
        )


class PlainBuilder(ModelBuilder):
    """A `PlainBuilder` explores a space in Python. `states` lists those that it has found."""

    def __init__(self, space: Space, meter: Meter) -> None:
        super().__init__(meter, space.unit, space.is_weighted)
        self._space = space
        self.states: list[Any] = [space.start]
        self._numbers: dict[Hashable, int] = {space.start: 0}
        self._label_places: dict[tuple[int, int, int], int] = {}

    @property
    def found(self) -> int:
        return len(self.states)

    @property
    def link_work(self) -> float:
        """Returns what the links of the states found so far will cost, besides the space's work."""
        return _WORK_A_LINK * len(self._targets) * self.found / max(self.expanded, 1)

    def number(self, state: Any) -> int:
        return self._numbers[state]

    def _labels(self) -> Sequence[Label]:
        return [Label(*parts) for parts in self._label_places]

    def _expand_some(self) -> None:
        space, states, numbers, places = self._space, self.states, self._numbers, self._label_places
        meter, targets, labels, kinds = self._meter, self._targets, self._label_numbers, self._kinds
        until = meter.work + _SLICE_WORK
        while len(kinds) < len(states) and meter.work < until:
            state = states[len(kinds)]
            kind = space.kind(state)
            if kind == ENDING:
                self._outcomes[len(kinds)] = space.outcome(state)
            else:
                for label, target in space.links(state):
                    targets.append(number := numbers.setdefault(target, len(states)))
                    labels.append(places.setdefault(label, len(places)))
                    if number == len(states):
                        states.append(target)
            meter.work += _WORK_A_LINK * (1 + len(targets) - self._first[-1])
            kinds.append(kind)
            self._first.append(len(targets))


Native = Callable[[], ModelBuilder]


def builders(
    space: Space, meter: Meter, native: Native | None = None, is_loaded: bool = False
) -> Iterator[ModelBuilder]:
    """Explores a space to the end, and yields the builder that is at work after each step.

    `native` makes the builder that takes over if the space proves large. It does so sooner if the
    compiler `is_loaded` already.
    """
    most_work = NATIVE_WORK / (10 if is_loaded else 1)
    builder: ModelBuilder = PlainBuilder(space, meter)
    counted = meter.states
    while not builder.is_done:
        if native and isinstance(builder, PlainBuilder) and builder.link_work >= most_work:
            if meter.has_room_to_compile:
                show_debug("plan", f"The model moves to native code at {builder.found:,} states.")
                builder, meter.states = native(), counted
            native = None
        builder.advance()
        yield builder


def build(space: Space, meter: Meter, native: Native, is_loaded: bool) -> ModelBuilder:
    """Explores a space to the end, and returns the builder that finished it."""
    return deque(builders(space, meter, native, is_loaded), maxlen=1).pop()
