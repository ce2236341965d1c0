"""Groups best play by view, from a count that kept track of the player's observations."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from fractions import Fraction

from longodds.compiler.masked.step_state import CardObservation
from longodds.compiler.masked.symmetry import Symmetry
from longodds.engines.exact.masked.configurations import State
from longodds.engines.exact.strategy.navigator import Navigator
from longodds.engines.exact.strategy.wording import card_words
from longodds.model.observations import Offer, Unordered, without_kinds
from longodds.results.strategy import ChartCell

Menu = tuple[int, Hashable]  # A menu is the number of options, and any description of them.


def chart(navigator: Navigator) -> list[ChartCell]:
    """Returns a cell for each view that best play can meet, in order.

    Choices with no view have none.
    """
    # These say how often each view and menu comes up, and what each option loses there in all.
    weights: dict[Hashable, dict[Menu, Fraction]] = defaultdict(lambda: defaultdict(Fraction))
    losses: dict[tuple[Hashable, Menu], list[Fraction]] = {}
    taken: dict[tuple[Hashable, Menu], Counter[int]] = defaultdict(Counter)
    direction = navigator.solution.aim.direction
    for offer, choice, chance in _offers(navigator):
        assert isinstance(offer.contents, tuple)
        options, view = offer.contents
        if view is None:
            continue
        afters = (navigator.transition(choice, pick) for pick in range(offer.choices))
        means = [direction * navigator.mean(state, gain).value for state, _, gain in afters]
        menu = offer.choices, options
        weights[view][menu] += chance
        taken[view, menu][navigator.best_event(choice)] += 1
        so_far = losses.get((view, menu), [Fraction(0)] * offer.choices)
        best = means[navigator.best_event(choice)]
        losses[view, menu] = [
            a + chance * max(best - b, Fraction(0)) for a, b in zip(so_far, means, strict=True)
        ]
    symmetry, cells = navigator.space.symmetry, []
    for view in sorted(weights, key=lambda view: _in_order(without_kinds(view))):
        menus = sorted(weights[view], key=lambda menu: -weights[view][menu])
        picks = [_best(losses[view, menu], taken[view, menu]) for menu in menus]
        labels = (_label(menu, pick, symmetry) for menu, pick in zip(menus, picks, strict=True))
        plain = without_kinds(view)
        parts = plain if type(plain) is tuple else (plain,)
        varies = any(min(losses[view, menu]) for menu in menus)
        words = tuple(_words(part, symmetry) for part in parts)
        cells.append(ChartCell(words, tuple(dict.fromkeys(labels)), varies))
    return cells


def _offers(navigator: Navigator) -> Iterator[tuple[Offer, State, Fraction]]:
    """Yields each offer that best play can meet, with the state at its choice and its chance."""
    space, solution = navigator.space, navigator.solution
    for state in navigator.reached():
        for move in space.moves(*state[:2]):
            if isinstance(move.event, Offer) and (ways := space.take(state, move)[0]):
                choice = navigator.transition(state, move.event).state
                if choice[0].is_picked and (mass := solution.mass(navigator.number(choice)).value):
                    share = Fraction(move.top * ways, move.bottom * math.perm(state[1], move.taken))
                    yield (
                        move.event,
                        choice,
                        solution.visits[navigator.number(state)].value * share * mass,
                    )


def _best(losses: list[Fraction], taken: Counter[int]) -> int:
    """Returns the pick that loses least.

    In a loop, going round again may lose nothing and yet never finish, so a tie goes to the pick
    that best play takes most.
    """
    return min(range(len(losses)), key=lambda pick: (losses[pick], -taken[pick]))


def _label(menu: Menu, pick: int, symmetry: Symmetry) -> str:
    options = without_kinds(menu[1])
    return _words(options[pick], symmetry) if isinstance(options, tuple) else str(pick)


def _words(described: Hashable, symmetry: Symmetry) -> str:
    if isinstance(described, CardObservation):
        return card_words(symmetry, *described.cell)
    if not isinstance(described, tuple):
        return str(described)
    parts = ", ".join(_words(part, symmetry) for part in described)
    return f"{{{parts}}}" if isinstance(described, Unordered) else f"[{parts}]"


def _in_order(described: Hashable) -> tuple[object, ...]:
    """Returns a key by which views of any types can be sorted."""
    if isinstance(described, int | float):
        return 0, described
    if isinstance(described, CardObservation):
        return 1, described.cell
    return (2, *map(_in_order, described)) if isinstance(described, tuple) else (3, str(described))
