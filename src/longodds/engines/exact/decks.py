"""The decks of counted states, and how their slots are relabelled along an edge."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby
from typing import Any

from longodds.compiler.masked.freezing import Freezer
from longodds.compiler.masked.symmetry import RANK, SUIT, Symmetry
from longodds.engines.exact.states import (
    BITS,
    FULL,
    Edge,
    Plan,
    State,
)
from longodds.errors import RuleError
from longodds.model.chance import Awaits
from longodds.model.misplays import NOT_OUT


class Decks:
    def __init__(self, symmetry: Symmetry) -> None:
        self.symmetry = symmetry
        ranks, suits = symmetry.axes
        self._suits = range(len(suits.slots))
        self._plans: dict[tuple[Any, ...], Plan] = {}
        deck = [0] * len(ranks.slots)
        for rank, suit in map(symmetry.cell, symmetry.pack.cards):
            deck[rank] += 1 << BITS * suit
        self.full = tuple(deck)

    def distinct(self, side: int, state: State) -> dict[int, list[int]]:
        """Slots, grouped under the first of them where a swap would change nothing."""
        axis, (position, deck) = self.symmetry.axes[side], state
        if not axis.relabels:
            return {slot: [slot] for slot in range(len(axis.slots))}
        lines: Sequence[object] = deck if side == RANK else self._columns(deck)
        held, groups = position.held[side], {}
        for span in axis.spans:
            leader = None
            for slot in span:
                if slot in held:
                    groups[slot] = [slot]
                elif leader is not None and lines[slot] == lines[leader]:
                    groups[leader].append(slot)
                else:
                    groups[leader := slot] = [slot]
        return groups

    def follow(self, deck: list[int], edge: Edge) -> State:
        if edge.target.kind is Awaits.NOTHING and not edge.returned:
            return edge.target, ()
        self.give_back(deck, edge)
        if edge.plans[SUIT]:
            deck = self.reordered(deck, self.suit_order(deck, edge))
        if not edge.plans[RANK]:
            return edge.target, tuple(deck)
        arranged: list[int] = []
        for held, rest in edge.plans[RANK]:
            arranged += [deck[slot] for slot in held]
            arranged += sorted([deck[slot] for slot in rest], reverse=True)
        return edge.target, tuple(arranged)

    def give_back(self, deck: list[int], edge: Edge) -> None:
        for rank, suit in edge.returned:
            deck[rank] += 1 << BITS * suit
            rows = [self.full[slot] for slot in self.symmetry.axes[RANK].span_of[rank]]
            fullest = max(row >> BITS * slot & FULL for row in rows for slot in self._suits)
            if deck[rank] >> BITS * suit & FULL > fullest:
                raise RuleError(f"{edge.target.stop.at}, or just before: {NOT_OUT}")

    def suit_order(self, deck: list[int], edge: Edge) -> list[int]:
        """The old slot for each new suit slot. Equal states need not always agree on it."""
        columns = self._columns(deck)
        known = (
            [slot for held, _ in edge.plans[RANK] for slot in held]
            if edge.plans[RANK]
            else range(len(deck))
        )

        def key(suit: int) -> tuple[list[int], list[int]]:
            return [columns[suit][rank] for rank in known], sorted(columns[suit])

        return [slot for held, rest in edge.plans[SUIT] for slot in (*held, *sorted(rest, key=key))]

    def reordered(self, deck: list[int], suit_order: list[int]) -> list[int]:
        return [
            sum((row >> BITS * old & FULL) << BITS * new for new, old in enumerate(suit_order))
            for row in deck
        ]

    def _columns(self, deck: Sequence[int]) -> list[list[int]]:
        return [[row >> BITS * suit & FULL for row in deck] for suit in self._suits]

    def plan(self, side: int, freezer: Freezer) -> Plan:
        axis, labels = self.symmetry.axes[side], freezer.labels[side]
        if not axis.relabels:
            return []
        groups = groupby(
            labels, key=lambda slot: (axis.span_of[slot], freezer.likeness(side, slot))
        )
        runs = tuple(tuple(run) for _, run in groups)
        if (side, runs) not in self._plans:
            plan = self._plans[side, runs] = []
            kept: list[int] = []
            for span in axis.spans:
                free = [slot for slot in span if slot not in labels]
                for run in [*(list(run) for run in runs if run[0] in span), free]:
                    if len(run) > 1:
                        plan.append((kept, run))
                    kept = [] if len(run) > 1 else kept + run
            plan += [(kept, [])] * bool(kept)
        return self._plans[side, runs]
