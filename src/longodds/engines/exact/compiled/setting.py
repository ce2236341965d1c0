"""Decides whether a compiled rule can be counted, and finds the reductions proved for it."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import TEXT
from longodds.compiler.kernels.card_codes import CardCode
from longodds.compiler.masked.stepper import saved
from longodds.compiler.masked.symmetry import SUIT, Axis, Symmetry
from longodds.compiler.orders.deferred_draws import Deferral, Deferring
from longodds.compiler.orders.searches import with_whole_searches
from longodds.compiler.passes.card_classes import card_questions, suits_are_interchangeable
from longodds.compiler.passes.flows import holders_of
from longodds.engines.question import Question
from longodds.model.cards import Card
from longodds.model.players import PlayerKind

_MOST_SUITS = 12  # No more suits than this are traded with each other.


@dataclass
class NativeSetting:
    """A `NativeSetting` is a question's program, as native code counts it.

    With `assumes`, it takes for granted that the order of a hand and the names of the suits never
    matter.
    """

    question: Question
    program: Program
    deals_hands: bool
    assumes: bool = False

    @cached_property
    def deferral(self) -> Deferral:
        is_best, is_under_way = (
            self.question.player is PlayerKind.BEST,
            bool(self.question.setup.start),
        )
        program = self.program
        if self.deals_hands and not self.assumes:
            program = program.cached(with_whole_searches)
        deferring = Deferring(self.deals_hands, False, is_best, is_under_way, self.assumes)
        return program.cached(Deferral, deferring)

    @cached_property
    def has_picks(self) -> bool:
        """Returns whether best play may make a choice."""
        return self.question.player is PlayerKind.BEST and self.program.uses(ops.Choose)

    @cached_property
    def is_countable(self) -> bool:
        """Returns whether nothing in the game is beyond what native counting can follow."""
        program, start = self.program, self.question.setup.start
        coding, faces = CardCode.of(program.faces, False), program.faces
        if (
            program.tells_copies_apart
            or coding.face_bits >= min(8 * coding.size, 20)
            or self.deferral.hidden
        ):
            return False
        if faces.further and (start or self.has_picks) or (start and start.has_unnamed):
            return False
        # A text that is made as the game runs has a different address on each thread.
        makers = (op for op in program.ops() if isinstance(op, ops.Concatenate | ops.Host))
        texts = holders_of(program, (op for op in makers if op.dest and TEXT in op.dest.type))
        pauses = (op for op in self.deferral.program.ops() if isinstance(op, ops.Pause))
        variables = {variable for pause in pauses for variable in saved(pause)}
        slots = {slot for one in variables for shape in one.type.reach() for slot in shape.slots}
        return texts.isdisjoint(variables) and texts.isdisjoint(slots)

    @cached_property
    def symmetry(self) -> Symmetry:
        """Returns the classes of ranks and of suits that the program is proved to treat alike."""
        faces, questions = self.program.faces, card_questions(self.program)
        rows, suits = faces.rows, range(faces.pack.suits)

        def answers(*cards: Card) -> Hashable:
            return tuple(ask(card) for card in cards for ask in questions)

        def of_row(row: int) -> Hashable:
            is_suitless = not 1 <= row <= faces.pack.ranks
            return row if is_suitless else answers(*(faces.card(row, suit) for suit in suits))

        def of_suit(suit: int) -> Hashable:
            return answers(*(faces.card(row, suit) for row in range(1, faces.pack.ranks + 1)))

        return Symmetry(faces, (_axis(rows, of_row), _axis(suits, of_suit)), may_relabel=False)

    @cached_property
    def trades_suits(self) -> bool:
        """Returns whether only one hand is played, of those that differ by the names of suits."""
        pack, setup = self.program.faces.pack, self.question.setup
        fits = 1 < pack.suits <= _MOST_SUITS and pack.ranks * pack.packs.bit_length() < 60
        is_plain = not (
            self.program.puts_back or self.program.faces.further or pack.names or setup.start
        )
        if not (
            fits
            and is_plain
            and self.deals_hands
            and len(self.symmetry.axes[SUIT].classes) == pack.suits
        ):
            return False
        # A strategy is followed with the real suits.
        return self.assumes or (not self.has_picks and suits_are_interchangeable(self.program))


def _axis(members: range, mark: Callable[[int], Hashable]) -> Axis:
    return Axis((tuple(members),)).split(tuple(members), mark)
