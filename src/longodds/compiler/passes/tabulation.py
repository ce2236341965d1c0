"""Finds the ops whose results depend on just one card or key, so that one load can give each.

`card.cost` reads the card's name, looks that up, reads that entry of a constant dict, and then
reads its value. Each of these steps is a function of the card, and is worked out here for them all.
"""

from collections.abc import Mapping
from typing import Any, NamedTuple

from longodds.compiler.ir import ops
from longodds.compiler.ir.ops import Block, Op, Part
from longodds.compiler.ir.program import Program
from longodds.compiler.ir.types import INT, TEXT, Constant, Static, Value

_MOST_KEYS = 2048  # The steps that follow a longer table are left as they are.
_MISSING = Constant(-1, INT)


class Tabulated(NamedTuple):
    """A `Tabulated` op has a result for each value of `key`, which is a card, a number or a text.

    A card is listed as its row and suit. None stands for a result that no game can read.
    """

    key: Value
    results: Mapping[Any, Constant | None]
    otherwise: Constant | None


def tabulated_ops(program: Program) -> dict[Op, Tabulated]:
    """Returns the table of every such op. Its key still has the same value when the op is run."""
    sources, found = program.predecessors(), {}
    at_exit: dict[Block, dict[Value, Tabulated]] = {}
    for block in program.blocks:
        known = dict(at_exit.get(sources[block][0], {})) if len(sources[block]) == 1 else {}
        if any(isinstance(op, ops.Choose | ops.StartHints) for op in block.ops):
            known = {}  # A search may save the game as it enters such a block.
        for op in block.ops:
            if table := _following(op, known) or _starting(op, program):
                found[op] = table
            if isinstance(op, ops.Pause | ops.Hint):  # The key may not be kept through a pause.
                known = {}
            elif op.dest:
                known = {one: its for one, its in known.items() if op.dest not in (one, its.key)}
                if table and table.key is not op.dest and len(table.results) <= _MOST_KEYS:
                    known[op.dest] = table
        at_exit[block] = known
    return found


def _starting(op: Op, program: Program) -> Tabulated | None:
    faces = program.faces
    match op:
        case ops.Lookup(table):
            numbers = {key: Constant(number, INT) for key, number in table.items()}
            return Tabulated(op.args[0], numbers, _MISSING)
        case ops.ReadCard(part) if part is Part.NAME or (part is Part.RANK and faces.further_only):
            kind = TEXT if part is Part.NAME else INT
            places = ((row, suit) for suit in range(faces.pack.suits) for row in faces.rows)
            parts = {at: Constant(getattr(faces.card(*at), part.value), kind) for at in places}
            return Tabulated(op.args[0], parts, None)
    return None


def _following(op: Op, known: dict[Value, Tabulated]) -> Tabulated | None:
    """Returns the table of an op that reads a tabulated value, and otherwise only constants."""
    if not (op.args and op.dest and op.dest.type.only and (earlier := known.get(op.args[-1]))):
        return None
    is_constant = isinstance(op.args[0], Constant) and isinstance(op.args[0].value, Static)
    if not (
        isinstance(op, ops.Lookup | ops.GetField) or (isinstance(op, ops.GetItem) and is_constant)
    ):
        return None
    results = {key: _result(op, operand) for key, operand in earlier.results.items()}
    return Tabulated(earlier.key, results, _result(op, earlier.otherwise))


def _result(op: Op, operand: Constant | None) -> Constant | None:
    match op, operand:
        case ops.Lookup(table), Constant(value=key):
            return Constant(table.get(key, -1), INT)
        case ops.GetField(name), Constant(value=Static(fields=fields)):
            return fields.get(name)
        case ops.GetItem(args=(Constant(value=Static(items=items)), _)), Constant(value=int(place)):
            return items[place] if 0 <= place < len(items) else None
    return None
