"""Carries weights forwards through the layers of a game that only draws.

Weights are kept whole by scaling: a state's weight is the number of runs of draws that lead to it.
"""

import math
from collections import defaultdict
from collections.abc import Generator, Iterator
from fractions import Fraction
from functools import reduce
from itertools import islice
from operator import or_

from longodds.compiler.masked.plan import Reduction, Refine
from longodds.debug import show_debug
from longodds.engines.exact.budget import Meter
from longodds.engines.exact.forecast import Forecast
from longodds.engines.exact.masked.space import MaskedSpace
from longodds.engines.exact.sweeping.packing import Endings, Node, PackedMove, Packing
from longodds.model.chance import Awaits
from longodds.model.outcomes import Outcome

Layer = dict[Node, dict[int, int]]
_TURN_WORK = 5000  # The sweep yields after this much work.
_STRIDE = 4096  # The budget is checked after this many states.
# A layer with this many decks, and so many for each node, is worth the wait for the compiler.
NATIVE_DECKS, NATIVE_SHARE = 4000, 100
# A layer with this many nodes, and so many for each configuration, gains nothing by being packed.
_MANY_NODES, _NODES_A_CONFIG = 300, 4


def sweep(space: MaskedSpace, meter: Meter) -> Generator[None, None, dict[Outcome, Fraction]]:
    """Yields now and then, and returns the chance of each outcome."""
    packing, endings = Packing(space), Endings(int)
    layer: Layer = defaultdict(dict)
    starts = [
        (Fraction(top, bottom), state) for (top, bottom, _), state in space.links(space.start)
    ]
    unit, most = math.lcm(*(chance.denominator for chance, _ in starts)), space.start[1]
    for chance, state in starts:
        (node, deck), left = packing.pack(state), state[1]
        weight = int(chance * unit) * math.perm(most, most - left)
        if node[0].kind is Awaits.NOTHING:
            endings[node[0].outcome, 0] += weight
        else:
            layer[node][deck] = layer[node].get(deck, 0) + weight
    common = math.gcd(
        *endings.values(), *(one for decks in layer.values() for one in decks.values())
    )
    for weights in (endings, *layer.values()):
        weights.update({key: weight // common for key, weight in weights.items()})  # type: ignore[attr-defined]
    due, forecast = meter.work, Forecast(meter)
    while layer:
        decks = sum(map(len, layer.values()))
        if len(layer) > _MANY_NODES and len(layer) > _NODES_A_CONFIG * len(
            {one[0] for one in layer}
        ):
            raise Refine(
                "The variables hold too many relabelled ranks for a sweep.", Reduction.SWEEP
            )
        is_large = decks >= NATIVE_DECKS and decks >= NATIVE_SHARE * len(layer)
        if packing.bits < 63 and is_large and meter.has_room_to_compile:
            from longodds.engines.exact.sweeping.native_sweep import sweep_natively

            show_debug("plan", f"The sweep moves to native code at a layer of {decks:,} states.")
            sweep_natively(packing, meter, forecast, layer, endings)
            break
        onward: Layer = defaultdict(dict)
        while layer:
            node, weights = layer.popitem()
            ways = packing.ways(node)
            for batch in [weights] if len(weights) <= _STRIDE else _in_batches(weights):
                meter.count(len(batch), len(batch) * len(ways) / 3)
                _draw(packing, node, ways, batch, onward, endings)
            if meter.work > due:
                due = meter.work + _TURN_WORK
                yield
        layer = onward
        forecast.note_layer(meter.states + sum(map(len, layer.values())))
    return _distribution(endings)


def _in_batches(weights: dict[int, int]) -> Iterator[dict[int, int]]:
    entries = iter(weights.items())
    while batch := dict(islice(entries, _STRIDE)):
        yield batch


def _draw(
    packing: Packing,
    node: Node,
    ways: list[PackedMove],
    weights: dict[int, int],
    onward: Layer,
    endings: Endings,
) -> None:
    """Adds the weights of a node's decks to the next layer, or to the endings, along each move."""
    present = reduce(or_, weights)
    for way in ways:
        _, shift, mask, times, _ = way
        # The rule is never shown a card that no deck here still holds.
        if not present >> shift & mask:
            continue
        target, change = packing.follow(node, way)
        if target[0].kind is Awaits.NOTHING:
            total = sum([weight * (deck >> shift & mask) for deck, weight in weights.items()])
            endings[target[0].outcome, target[1]] += total * times
            continue
        into = onward[target]
        known = into.get
        for deck, weight in weights.items():
            if count := deck >> shift & mask:
                deck += change
                into[deck] = known(deck, 0) + weight * (count * times)


def _distribution(endings: Endings) -> dict[Outcome, Fraction]:
    """Returns the chance of each outcome.

    A game stands for every order of the cards that it left.
    """
    orders: defaultdict[Outcome, int] = defaultdict(int)
    fewest = min(left for _, left in endings)
    for (outcome, left), weight in endings.items():
        orders[outcome] += weight * math.perm(left, left - fewest)
    every = sum(orders.values())
    return {outcome: Fraction(weight, every) for outcome, weight in orders.items() if weight}
