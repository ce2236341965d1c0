"""Proves from a program which cards it treats alike, so that native code can rely on that."""

import operator
from collections.abc import Callable, Hashable
from functools import partial
from typing import Any

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Op, Operator, Part
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import CARD, Constant, Field, Variable
from longodds.compiler.passes.flows import holders_of, moved_by
from longodds.model.cards import Card

Question = Callable[[Any], Hashable]


def card_questions(program: Program) -> list[Callable[[Card], Hashable]]:
    """Returns all that the rule can ask of a card. Cards that give the same answers are alike."""
    if _reads_whole_cards(program):
        return [lambda card: card]
    questions: list[Callable[[Card], Hashable]] = []
    for part in Part:
        reads = [op for op in program.ops() if isinstance(op, ops.ReadCard) and op.part is part]
        holders = holders_of(program, reads)
        uses = [op for op in program.ops() if holders.intersection(op.args) and not moved_by(op)]
        is_index = any(op.args[1] in holders for op in program.ops() if _takes_index(op))
        asked = [_question(op) for op in uses] + [_itself] * is_index
        questions += [partial(_ask, part, question) for question in asked]
    return questions


def suits_are_interchangeable(program: Program) -> bool:
    """Returns whether the rule does nothing with a suit but test whether it equals another."""
    reads = [op for op in program.ops() if isinstance(op, ops.ReadCard)]
    if program.faces.has_suitless_cards or _reads_whole_cards(program, but_for_equality=True):
        return False
    if any(op.part in (Part.RED, Part.NAME) for op in reads):
        return False
    sources = [op for op in reads if op.part is Part.SUIT]
    suits = holders_of(program, sources)
    if any(isinstance(one, Field) and _may_be_constant(one, program) for one in suits):
        return False
    for op in program.ops():
        if move := moved_by(op):
            is_mixed = move[1] in suits and move[0] not in suits
            if is_mixed or (_takes_index(op) and op.args[1] in suits):
                return False
        elif op.dest in suits and op not in sources and not isinstance(op, ops.Clear):
            return False
        elif suits.intersection(op.args) and not (_is_equality(op) and suits.issuperset(op.args)):
            return False
    return True


def _reads_whole_cards(program: Program, but_for_equality: bool = False) -> bool:
    """Returns whether some op looks at a card in any way but by reading an attribute."""
    equality = (ops.Compare, ops.Same)
    for op in program.ops():
        cards = [arg for arg in op.args if CARD in arg.type]
        if isinstance(op, ops.MakeCard) or any(isinstance(card, Constant) for card in cards):
            return True
        if cards and isinstance(op, (*equality, ops.Host, ops.Lookup, ops.Report)):
            if not (but_for_equality and isinstance(op, equality)):
                return True
    holds_cards = (s for s in program.shapes() if any(CARD in slot.type for slot in s.slots))
    return any(shape.has_constants for shape in holds_cards)


def _may_be_constant(slot: Field, program: Program) -> bool:
    return any(shape.has_constants and slot in shape.slots for shape in program.shapes())


def _takes_index(op: Op) -> bool:
    return isinstance(op, ops.GetItem | ops.SetItem | ops.Insert)


def _is_equality(op: Op) -> bool:
    return isinstance(op, ops.Compare) and op.operator in (Operator.EQ, Operator.NE)


def _question(use: Op) -> Question:
    """Returns what an op finds out about the one variable among its operands."""
    if isinstance(use, ops.Lookup):
        return lambda value: use.table.get(value, -1)
    if isinstance(use, ops.Compare):
        test = getattr(operator, use.operator.name.lower())
        match use.args:
            case Variable(), Constant(value=right):
                return lambda value: test(value, right)
            case Constant(value=left), Variable():
                return lambda value: test(left, value)
    return _itself


def _itself(value: Hashable) -> Hashable:
    return value


def _ask(part: Part, question: Question, card: Card) -> Hashable:
    return question(getattr(card, part.value))
