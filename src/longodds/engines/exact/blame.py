"""Why a count had too many states."""

from collections import defaultdict
from itertools import islice

from longodds.compiler.masked.freezing import Frozen
from longodds.compiler.masked.stepper import saved
from longodds.engines.exact.budget import Meter
from longodds.engines.exact.space import Space
from longodds.model.source import Line

_LATEST = 20_000  # positions
_FEW = 4  # values of a variable that cannot be the cause


def blame(space: Space, meter: Meter) -> str:
    values: defaultdict[str, set[Frozen]] = defaultdict(set)
    for position in islice(reversed(space.positions.values()), _LATEST):
        for variable, frozen in zip(saved(position.stop), position.variables, strict=True):
            values[_called(variable.name, position.stop.at)].add(frozen)
    name = max(values, key=lambda name: len(values[name]), default="")
    count, positions = len(values[name]), max(len(space.positions), 1)
    if count > _FEW and count**2 > meter.states / positions and positions * 100 > meter.states:
        return f"{name} makes the states many: it took {count:,} values lately"
    if meter.states <= positions * _FEW and count <= _FEW:
        return "The game is long between one card and the next, or the limit is very low"
    # What is still masked may only not have been looked at yet, so the symmetry goes unsaid.
    return "The mixes of cards left in the deck make the states many"


def _called(name: str, at: Line) -> str:
    return f"The variable {name}" if name else f"What is being built at {at}"
