"""Groups best play by offer, from a count that kept track of the player's observations."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterator
from fractions import Fraction
from functools import cache, partial

from longodds.compiler.masked.step_state import CardObservation
from longodds.compiler.masked.symmetry import RANK, SUIT, Symmetry
from longodds.engines.exact.masked.configurations import State
from longodds.engines.exact.strategy.navigator import Navigator
from longodds.engines.exact.strategy.wording import card_words
from longodds.model.observations import Offer, with_cards
from longodds.results.strategy import CardClass, ChartEntry


def chart_entries(navigator: Navigator) -> list[ChartEntry]:
    """Returns an entry for each offer that best play can meet."""
    # These say how often each offer comes up, and what each option loses there in all.
    weights: dict[Offer, Fraction] = defaultdict(Fraction)
    losses: dict[Offer, list[Fraction]] = {}
    taken: dict[Offer, Counter[int]] = defaultdict(Counter)
    direction = navigator.solution.aim.direction
    for offer, choice, chance in _offers(navigator):
        afters = (navigator.transition(choice, pick) for pick in range(offer.choices))
        means = [direction * navigator.mean(state, gain).value for state, _, gain in afters]
        weights[offer] += chance
        taken[offer][navigator.best_event(choice)] += 1
        so_far = losses.get(offer, [Fraction(0)] * offer.choices)
        best = means[navigator.best_event(choice)]
        losses[offer] = [
            a + chance * max(best - b, Fraction(0)) for a, b in zip(so_far, means, strict=True)
        ]
    card_class, entries = cache(partial(_card_class, navigator.space.symmetry)), []
    for offer, weight in weights.items():
        contents: Hashable = with_cards(offer.contents, CardObservation, card_class)
        assert isinstance(contents, tuple)
        pick, varies = _best(losses[offer], taken[offer]), bool(min(losses[offer]))
        entries.append(
            ChartEntry(contents[1], contents[0], offer.choices, pick, float(weight), varies)
        )
    return entries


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


def _card_class(symmetry: Symmetry, observed: CardObservation) -> CardClass:
    faces, (rank, suit) = symmetry.faces, observed.cell
    members, suits = symmetry.axes[RANK].slots[rank], symmetry.axes[SUIT].slots[suit]
    cards = (
        card
        for card in dict.fromkeys([*faces.pack.cards, *faces.further_only.values()])
        if symmetry.member(faces.row(card), card.suit) in members and card.suit in suits
    )
    attributes = "name" if symmetry.in_parts or faces.pack.names else "rank", "suit"
    sides = zip(attributes, observed.cell, symmetry.axes, strict=False)
    labels = tuple((attribute, slot) for attribute, slot, axis in sides if axis.apart)
    return CardClass(observed.cell, card_words(symmetry, rank, suit), tuple(cards), labels)
