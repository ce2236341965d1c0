"""Explains why a count had too many states, and what would help."""

from collections import Counter, defaultdict
from itertools import islice

from longodds.compiler.ir import ops
from longodds.compiler.ir.types import INT, TEXT, Variable
from longodds.compiler.masked.freezing import Frozen
from longodds.compiler.masked.stepper import saved
from longodds.compiler.orders.bags import Bags
from longodds.compiler.passes.running_totals import find_running_totals
from longodds.engines.exact.masked.edges import Edges

_LATEST = 20_000  # This many of the latest configurations are examined.
_FEW = 4  # A variable with so few values cannot be the cause.


def blame(edges: Edges, states: int) -> str:
    """Returns a sentence or two that name the likeliest cause of the many states, and a remedy."""
    configs = max(len(edges.configs), 1)
    worst, stop, count = _fastest_growing(edges)
    if worst and stop and count > _FEW and count**2 > states / configs and configs * 100 > states:
        name = _name(edges, worst)
        called = f"The variable {name}" if name else f"What is being built at {stop.at}"
        remedy = _remedy(edges, worst, stop, name)
        return f"{called} makes the states many: it took {count:,} values lately. {remedy}"
    if states <= configs * _FEW and count <= _FEW:
        return "The game is long between one draw or roll and the next, or the limit is very low"
    if not any(source.gives_cards for source in edges.deferral.original.sources):
        return (
            "The rule's variables together make the states many. Keep fewer, or keep them coarser"
        )
    # What is still masked may only not have been looked at yet, so the symmetry goes unsaid.
    return (
        "The mixes of cards left in the deck make the states many. Tell fewer cards apart, or try "
        "dice in place of cards, as in deck.roll(13)"
    )


def _fastest_growing(edges: Edges) -> tuple[Variable | None, ops.Exit | None, int]:
    """Returns the variable that most keeps configurations apart, a pause, and its number of values.

    That is the one without which the most would merge. Of several that move together, as a list and
    its sum do, it is the one with the most values.
    """
    at_stop: defaultdict[ops.Exit, list[tuple[Frozen, ...]]] = defaultdict(list)
    for config in islice(reversed(edges.configs.values()), _LATEST):
        at_stop[config.stop] += [config.variables] * bool(config.variables)
    values: defaultdict[Variable, set[Frozen]] = defaultdict(set)
    merged, stops = Counter[Variable](), {}
    for stop, rows in sorted(at_stop.items(), key=lambda pair: len(pair[1])):
        numbered = []
        for variable, column in zip(saved(stop), zip(*rows, strict=True), strict=False):
            numbers: dict[Frozen, int] = {}
            numbered.append([numbers.setdefault(value, len(numbers)) for value in column])
            values[variable].update(numbers)
            stops[variable] = stop
        varying = [
            (one, column) for one, column in zip(saved(stop), numbered, strict=False) if any(column)
        ]
        for variable, _ in varying:
            others = (column for other, column in varying if other is not variable)
            merged[variable] += len(rows) // max(len({*zip(*others, strict=True)}), 1) - 1
    worst = max(
        values, key=lambda one: (len(values[one]) * (1 + merged[one]), bool(one.name)), default=None
    )
    return worst, stops.get(worst) if worst else None, len(values[worst]) if worst else 0


def _name(edges: Edges, variable: Variable) -> str:
    """Returns the rule's name for a variable, or else for one that holds it or is made from it."""
    twins = [
        one for one in edges.program.variables() if one.type.shapes and one.type == variable.type
    ]
    sums = [op for op in edges.program.ops() if isinstance(op, ops.Copy | ops.Arithmetic)]
    made = [variable]
    for one in made:
        made += [op.dest for op in sums if one in op.args and op.dest and op.dest not in made]
    return next((one.name for one in (variable, *twins, *made) if one.name), "")


def _remedy(edges: Edges, variable: Variable, stop: ops.Exit, name: str) -> str:
    if variable.type.only is INT:
        line = edges.program.cached(find_running_totals).other_uses.get((stop, variable))
        why = f"It is not just a part of the score, since {line} uses it too. " * bool(line)
        way = f", as in {name} = min({name}, 100)" * bool(name)
        return f"{why}Stop it growing once its size no longer matters{way}, or end the game there"
    if variable.type.only is TEXT:
        return f"Keep only the part that is still needed{f', as in {name}[-3:]' * bool(name)}"
    if not variable.type.shapes:
        return "Keep it coarser, or end the game once it can no longer matter"
    needed = edges.deferral.original.cached(Bags).needed_before(edges.deferral.origins[stop])
    if line := needed.get(variable.type.shapes[0]):
        return (
            f"Its order is kept, since {line} may depend on it. If the order does not matter, sort "
            "it first. Or keep only the part that is still needed, such as its last few items"
        )
    return "Keep less in it, such as ranks, counts or a total in place of cards"
