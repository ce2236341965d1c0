"""Builds a model in native code, on all cores. `PlainBuilder` is the plain twin."""

from abc import abstractmethod
from array import array
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from itertools import pairwise
from typing import Any

from longodds.compiler.kernels.calls import compiled
from longodds.engines.exact.budget import Meter
from longodds.engines.exact.markov import link_kernels
from longodds.engines.exact.markov.building import ModelBuilder
from longodds.engines.exact.markov.graph_kernels import ENDING
from longodds.engines.exact.markov.link_kernels import ROOT, Expanded, LinkRows, Piece, Store
from longodds.engines.exact.markov.model import Label, zeros
from longodds.model.outcomes import Outcome
from longodds.runtime.all_cores import on_all_cores

PIECE_WORK = 4_000_000  # A thread takes about this many nanoseconds of work at one go.
_PIECES = 16
_RECORD_WORDS = 1 << 20
WORK_A_NANOSECOND = 0.0006  # This allows for the two cores of an ordinary machine.
_WORK_A_BATCH = 200
_WORK_AN_ENDING = 40  # Python reads each ending's outcome, and later adds up its chance.


class GrowingStore:
    """A `GrowingStore` owns the arrays of a `store`, and enlarges them as keys are added."""

    def __init__(self, meter: Meter) -> None:
        self._meter, self._words, self._starts = meter, array("q"), array("q", [0])
        self.store = Store(self._words, self._starts, zeros("q", 64), array("q", [0]))

    def __len__(self) -> int:
        return self.store.filled[0]

    def key(self, number: int) -> Sequence[int]:
        """Returns the key that has this number."""
        return self._words[self._starts[number] : self._starts[number + 1]]

    def make_room(self, keys: int, words: int) -> Store:
        """Returns the store, once it can take so many more keys, of so many words in all."""
        filled = len(self)
        needs = (self._words, self._starts[filled] + words), (self._starts, filled + keys + 1)
        for items, needed in needs:
            if needed > len(items):
                self._meter.reserve(more := 8 * (needed + needed // 8 - len(items)))
                items.frombytes(bytes(more))
        if 3 * (filled + keys) > 2 * len(self.store.table):
            size = 1 << (3 * (filled + keys) // 2).bit_length()
            self._meter.reserve(8 * size)
            compiled(link_kernels.rehash)(old=self.store.table, new=(table := zeros("q", size)))
            self.store = self.store._replace(table=table)
        return self.store


class NativeBuilder(ModelBuilder):
    """A `NativeBuilder` expands states by a kernel, which a subclass supplies.

    The first state is the root. Its key is just that sort.
    """

    def __init__(self, meter: Meter, unit: Fraction, is_weighted: bool) -> None:
        super().__init__(meter, unit, is_weighted)
        self.states, self._label_keys = GrowingStore(meter), GrowingStore(meter)
        root = self.states.make_room(1, 1)  # No link leads to the root, so the table may lack it.
        root.words[0], root.starts[1], root.filled[0] = ROOT, 1, 1
        self._known_labels: list[Label] = []
        self._records = [zeros("q", _RECORD_WORDS) for _ in range(_PIECES)]
        self._piece_size = 1

    @abstractmethod
    def _expand(self, piece: Piece) -> Expanded:
        """Writes the links of a piece's states. It may be called on any thread."""

    @abstractmethod
    def _label(self, weight: int, scale: int, gain: int) -> Label:
        """Returns the label that the kernel means by these words."""

    @abstractmethod
    def _outcome(self, key: Sequence[int]) -> Outcome:
        """Returns the outcome of the ending that has this key."""

    def _prepare(self, piece: Piece) -> bool:
        """Lets Python prepare these states for a while, and returns whether they are ready."""
        return True

    def _fault(self, fault: int) -> Exception:
        """Returns the error for a fault that the kernel has met."""
        raise NotImplementedError

    @property
    def found(self) -> int:
        return len(self.states)

    def number(self, state: Any) -> int:
        number = link_kernels.find(self.states.store, array("q", state))
        if number < 0:
            raise KeyError(state)
        return number

    def release(self) -> None:
        """Frees the memory of an exploration that has failed, without waiting for the collector."""
        self.states = self._label_keys = GrowingStore(self._meter)
        self._targets, self._label_numbers, self._first = array("I"), array("I"), array("q")
        self._records = []

    def _labels(self) -> Sequence[Label]:
        fresh = range(len(self._known_labels), len(self._label_keys))
        self._known_labels += [self._label(*self._label_keys.key(number)) for number in fresh]
        return list(self._known_labels)

    def _expand_some(self) -> None:
        first = self.expanded
        last = min(self.found, first + _PIECES * self._piece_size)
        words, starts = self.states.store.words, self.states.store.starts
        if not self._prepare(Piece(words, starts[first : last + 1], self._records[0], 2**62)):
            self._piece_size = max(self._piece_size // 2, 1)
            return
        borders = pairwise([*range(first, last, self._piece_size), last])
        pieces = [
            Piece(words, starts[start : stop + 1], records, 100 * PIECE_WORK)
            for (start, stop), records in zip(borders, self._records, strict=False)
        ]
        tasks = [partial(self._expand, piece) for piece in pieces]
        work = 0
        for piece, done in zip(pieces, on_all_cores(tasks, lambda: None), strict=True):
            self._enter(piece, done)
            work += done.work
            if done.fault:
                self._meter.check_limits()
                raise self._fault(done.fault)
            if done.states < len(piece.starts) - 1:  # The later pieces must wait their turn.
                break
        self._meter.work += _WORK_A_BATCH + work * WORK_A_NANOSECOND
        if self.expanded == first:  # One state has more links than its records can hold.
            self._meter.reserve(4 * self._records[0].nbytes)
            self._records[0] = zeros("q", 4 * len(self._records[0]))
        fitting = PIECE_WORK * (self.expanded - first) // max(work, 1)
        self._piece_size = max(min(fitting, 4 * self._piece_size), 1)

    def _enter(self, piece: Piece, done: Expanded) -> None:
        """Adds the links that a piece has written to the model."""
        sizes = zip("BqII", [done.states] * 2 + [done.links] * 2, strict=True)
        kinds, ends, targets, labels = (array(code, [0]) * size for code, size in sizes)
        compiled(link_kernels.enter_links)(
            records=piece.records[: done.words],
            states=self.states.make_room(done.links, done.words),
            labels=self._label_keys.make_room(done.links, 3 * done.links),
            rows=LinkRows(kinds, ends, targets, labels, len(self._targets)),
        )
        place, flags = -1, kinds.tobytes()
        while (place := flags.find(ENDING, place + 1)) >= 0:
            state = self.expanded + place
            self._outcomes[state] = self._outcome(self.states.key(state))
            self._meter.work += _WORK_AN_ENDING
        self._kinds += kinds
        self._first += ends
        self._targets += targets
        self._label_numbers += labels
