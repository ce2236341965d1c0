"""Records what happens to a masked game between one pause and the next."""

from collections.abc import Hashable
from dataclasses import dataclass, field

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Mark
from longodds.compiler.masked.masks import FACE_DOWN, CardName, MaskedCard, MaskedValue
from longodds.compiler.masked.plan import Reduction, Refine
from longodds.compiler.masked.symmetry import Symmetry
from longodds.compiler.masked.values import Deferred, Held
from longodds.model.observations import Offer, Unordered

Cell = tuple[int, int]  # A cell is a rank slot and a suit slot.
Shown = tuple[tuple[Hashable, ...], ...]


@dataclass(frozen=True)
class CardObservation:
    """A `CardObservation` is a masked card as the player sees it.

    In an offer, `seen_as` says which of the cards seen so far it is.
    """

    cell: Cell
    seen_as: int = 0


@dataclass(slots=True)
class StepState:
    """A `StepState` is passed to a `Stepper`, which fills in how the game got to its next stop.

    `left` is the number of cards in the deck, and `steps` the limit on steps. `stop` is the op that
    paused the game or ended it.
    """

    symmetry: Symmetry
    left: int
    steps: int
    seen: int | None = None  # The player has seen this many cards, if they are numbered.
    undecided: int = 0  # This many cards have left the deck, but may still be any of those in it.
    is_scripted: bool = False  # The script that leads to the position has more events to come.
    loop_work: float = 0  # The passes of loops since the last pause cost this many microseconds.
    returned: list[Held] = field(default_factory=list)  # These cards were put back.
    stop: ops.Exit | None = None
    argument: Held = None  # This is the score, or the number of things that may happen.
    values: tuple[Held, ...] = ()  # These are the values of `saved(stop)`.
    reports: list[tuple[str, object, int]] = field(default_factory=list)
    observations: list[Hashable] = field(default_factory=list)
    # There is one list for each open bracket.
    _shown: list[list[Hashable]] = field(default_factory=lambda: [[]])

    def restart(self, left: int, seen: int | None, undecided: int, shown: Shown) -> None:
        """Resets it for another game, which is quicker than making a new one."""
        self.left, self.seen, self.undecided = left, seen, undecided
        if self.returned or self.reports or self.observations:
            self.returned, self.reports, self.observations = [], [], []
        self._shown = [*map(list, shown)] if shown else [[]]

    @property
    def shown(self) -> Shown:
        """Returns the part of an offer that has been described, if a pause has cut that short."""
        return () if self._shown == [[]] else tuple(map(tuple, self._shown))

    def put_back(self, card: Held) -> None:
        """Records a card that goes back into the deck, which no earlier draw may then turn up."""
        if self.undecided:
            raise Refine("A card is put back while others are undecided.", Reduction.PROMISES)
        self.returned.append(card)

    def make_card(self, row: int, suit: int) -> MaskedCard:
        return MaskedCard(self.symmetry, *self.symmetry.cell_at(row, suit))

    def report(self, name: Held, value: Held, denominator: Held) -> None:
        self.reports.append((_known(name), _known(value), _known(denominator)))

    def lay(self, card: MaskedCard, face_up: bool) -> None:
        """Records a card that has just been drawn, and observes it if it is face up."""
        card.seen_as = FACE_DOWN
        if face_up:
            self.turn(card)

    def turn(self, card: MaskedCard) -> None:
        if card.seen_as == FACE_DOWN:
            self.seen = None if self.seen is None else self.seen + 1
            card.seen_as = self.seen or 0
            self.observations.append(CardObservation((card.rank_slot, card.suit_slot)))

    def show(self, value: Held) -> None:
        if not isinstance(value, MaskedCard):
            self._shown[-1].append(_known(value))
        elif value.seen_as == FACE_DOWN:
            raise Deferred("a face-down card may be in the options or the view")
        else:
            self._shown[-1].append(
                CardObservation((value.rank_slot, value.suit_slot), value.seen_as)
            )

    def show_mark(self, mark: Mark) -> None:
        if mark is Mark.OPAQUE:
            raise Deferred("the options or the view hold an object that is no dataclass")
        if mark is Mark.OPEN:
            self._shown.append([])
        elif mark is Mark.NOTHING:
            self._shown[-1].append(None)
        else:
            parts = self._shown.pop()
            self._shown[-1].append(tuple(parts) if mark is Mark.CLOSE else Unordered.of(parts))

    def offer(self, choices: int) -> None:
        """Records all that has been shown as one observation of a choice."""
        self.observations.append(Offer(choices, tuple(self._shown.pop())))
        self._shown.append([])


def _known(value: Held) -> Held:
    if isinstance(value, MaskedValue):
        value.unmask()
    return str(value) if isinstance(value, CardName) else value
