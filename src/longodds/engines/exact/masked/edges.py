"""Finds the edges between configurations, by running the rule on masked cards as seldom as it can.

An edge is run once for all the decks that have enough cards, and once for all the slots that could
trade places.
"""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from functools import partial
from typing import NamedTuple

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Unsupported
from longodds.compiler.masked.freezing import Freezer, Ignoring, thaw_all
from longodds.compiler.masked.masks import FACE_DOWN, MaskedCard, MaskedValue, masked_value
from longodds.compiler.masked.plan import KEPT, Plan, Reduction
from longodds.compiler.masked.stand_ins import StandIns
from longodds.compiler.masked.step_state import Cell, StepState
from longodds.compiler.masked.stepper import Endless, Stepper, lasting_lists, saved
from longodds.compiler.masked.symmetry import RANK, SUIT, Symmetry
from longodds.compiler.masked.undecided import BLANK, opened
from longodds.compiler.masked.values import Deferred, HeapObject, Held
from longodds.compiler.orders.bags import Bags
from longodds.compiler.orders.deferred_draws import Decide, Deferral, HandDeal
from longodds.compiler.passes.cards_left import cards_left_threshold
from longodds.compiler.passes.running_totals import LARGEST_TOTAL, find_running_totals
from longodds.engines.exact.budget import Meter
from longodds.engines.exact.masked.configurations import (
    Configuration,
    Edge,
    Event,
    Order,
    slots_named,
    with_slot,
)
from longodds.engines.exact.masked.decks import Decks, traded
from longodds.engines.exact.masked.templates import (
    PARAMETER,
    has_parameter,
    instance,
    take_parameter,
)
from longodds.engines.question import Question
from longodds.errors import Refusal, RuleError
from longodds.model.chance import ROLL, SHUFFLE, Awaits
from longodds.model.misplays import NOT_OUT, Misplay
from longodds.model.observations import Roll
from longodds.model.outcomes import LEFT_OUT, Outcome, read_reports, read_value
from longodds.model.players import PlayerKind

_EDGE_WORK, _TRADED_EDGE_WORK, _LONG_LOOP_WORK = 15, 3, 10_000
_STEP_ERRORS = (Endless, Deferred, Misplay, RecursionError)


class PauseInfo(NamedTuple):
    """`PauseInfo` holds what is the same each time that the rule stops at one op.

    `totals` has the place among the saved variables, and the factor, of each total to set aside.
    """

    ignoring: Ignoring
    totals: list[tuple[int, int]]
    may_choose: bool


class Edges:
    """`Edges` holds the configurations found so far, and finds each edge when it is first needed.

    With `watches`, each edge tells what the player sees on it, by its number in `observations`.
    `work` is what running the rule has cost so far.
    """

    def __init__(
        self,
        question: Question,
        deferral: Deferral,
        plan: Plan,
        symmetry: Symmetry,
        meter: Meter,
        watches: bool,
    ) -> None:
        self.deferral, self.program, self.plan = deferral, deferral.program, plan
        self.symmetry, self.watches, self.decks = symmetry, watches, Decks(symmetry)
        self.configs: dict[Hashable, Configuration] = {}
        self.observations: list[Hashable] = []
        self.work = 0.0
        self._meter, self._step_limit = meter, question.step_limit
        self._is_best = question.player is PlayerKind.BEST
        program, poll = self.program, partial(meter.count, 0, _LONG_LOOP_WORK)
        forgetful = program.cached(lasting_lists) if plan.uses(Reduction.FORGETTING) else set()
        self.patience = {
            shape: patience
            for shape in forgetful
            if (patience := plan.patience.get(shape, 0)) < KEPT
            if plan.is_large or shape in deferral.promising
        }
        self._stepper = Stepper(program, poll, watches, deferral.promising, self.patience.keys())
        has_totals = plan.is_large and plan.uses(Reduction.TOTALS)
        self.totals = program.cached(find_running_totals) if has_totals else None
        self._stand_ins = None
        if plan.is_large and plan.uses(Reduction.FOLDS):
            self._stand_ins = StandIns(deferral.original, symmetry, self._step_limit, poll)
        may_share = watches and plan.uses(Reduction.TEMPLATES) and not program.puts_back
        self._has_templates = may_share and plan.is_large and bool(deferral.promising)
        self._step_state = StepState(symmetry, 0, self._step_limit)
        self._enough = program.cached(cards_left_threshold)
        self._leading_to_choices = program.leading_to(ops.Choose)
        self._pause_infos: dict[ops.Exit, PauseInfo] = {}
        self._observation_numbers: dict[Hashable, int] = {}
        self._dice: dict[int, int | None] = {}

    def pause_info(self, pause: ops.Exit) -> PauseInfo:
        """Returns what holds at a pause, which is worked out when a game first gets there."""
        if pause not in self._pause_infos:
            deferral, origin = self.deferral, self.deferral.origins[pause]
            may_choose = type(pause) is ops.Choose or pause.targets[0] in self._leading_to_choices
            bags = deferral.original.cached(Bags)
            in_use = bags.in_use_before(origin)
            stand_ins = self._stand_ins.at(bags.home[origin]) if self._stand_ins else {}
            ignoring = Ignoring(
                deferral.bags_at(pause) if self.plan.uses(Reduction.BAGS) else frozenset(),
                in_use,
                self.patience,
                {shape: one for shape, one in stand_ins.items() if shape not in in_use},
                copies=not (self.program.tells_copies_apart and self.symmetry.faces.has_copies),
                observations=not (self.watches and may_choose),
            )
            totals = self.totals.at.get(pause, []) if self.totals else []
            places = [(saved(pause).index(total), factor) for total, factor in totals]
            self._pause_infos[pause] = PauseInfo(ignoring, places, may_choose)
        return self._pause_infos[pause]

    def values(self, config: Configuration) -> list[Held]:
        """Returns a fresh copy of a configuration's live variables."""
        return thaw_all(config.variables, self.symmetry)

    def opening(self, events: Sequence[Event]) -> Edge:
        """Returns the edge from the start of the game through these cells and numbers."""
        numbered = self.watches and self.program.shows_cards and not self.symmetry.is_finest
        size, seen = self.symmetry.pack.size, 0 if numbered else None
        step_state = StepState(self.symmetry, size, self._step_limit, seen)
        try:
            step_state.is_scripted = bool(events)
            self._stepper.start(step_state)
            for done, event in enumerate(events, 1):
                step_state.is_scripted = done < len(events)
                pause, ways = step_state.stop, int(step_state.argument)
                assert isinstance(pause, ops.Pause)
                if isinstance(pause, ops.Choose) and self.watches:
                    step_state.offer(ways)
                side = self._side_of_roll(pause, ways)
                event = event if side is None else self.symmetry.axes[side].first_slots[event]
                self._step(step_state, pause, list(step_state.values), event, ways, side)
            return self._arrive(step_state)
        except _STEP_ERRORS as error:
            raise self._explained(error, step_state) from None

    def edge(self, config: Configuration, event: Event, left: int) -> Edge:
        """Returns the edge that this event leads along, if the deck has so many cards before it."""
        edge = config.edges.get(event)
        if edge is None or left < edge.least:
            edge = config.tight_edges.get((event, left))
        if edge is None:
            if config.template:
                edge = self._from_template(*config.template, event, left)
            else:
                edge = self._from_mirror(config, event, left) or self._run(config, event, left)
            if left < edge.least:
                config.tight_edges[event, left] = edge
            else:
                config.edges[event] = edge
        return edge

    def _from_template(self, template: Configuration, cell: Cell, event: Event, left: int) -> Edge:
        """Returns the edge of a template's instance, and supplies the card if the rule reads it."""
        edge = self.edge(template, event, left)
        target, observations, gain, least = edge.target, edge.observations, edge.gain, edge.least
        self._meter.work += _TRADED_EDGE_WORK
        if target.instances is None:
            return edge
        if target.ways != PARAMETER:
            return Edge(instance(target, cell), (), (), observations, gain, least)
        taken = template.ways if template.kind is Awaits.CARD else 0
        rest = self.edge(target, cell, left - taken)
        least = max(least, rest.least + taken)
        return Edge(rest.target, (), (), observations + rest.observations, gain + rest.gain, least)

    def _from_mirror(self, config: Configuration, event: Event, left: int) -> Edge | None:
        """Returns the edge by way of the first slot that the event's could trade places with.

        Returns None if the event's slot is that first one.
        """
        for side, slot in slots_named(config, event) if self.symmetry.relabels else ():
            if (firsts := config.alike[side]) and (first := firsts[slot]) != slot:
                self._meter.work += _TRADED_EDGE_WORK + len(firsts) / 10
                mirror = self.edge(config, with_slot(event, side, first), left)
                return traded(mirror, side, slot, first)
        return None

    def _run(self, config: Configuration, event: Event, left: int) -> Edge:
        """Runs the rule from a configuration to its next pause, and returns the edge."""
        pause, step_state = config.stop, self._step_state
        assert isinstance(pause, ops.Pause)
        step_state.restart(left - config.undecided, config.seen, config.undecided, config.shown)
        try:
            self._step(step_state, pause, self.values(config), event, config.ways, config.side)
            edge = self._arrive(step_state)
        except _STEP_ERRORS as error:
            raise self._explained(error, step_state) from None
        spare = step_state.left - self._enough
        edge.least = math.inf if spare < 0 or edge.returned else left - spare
        return edge

    def _step(
        self,
        step_state: StepState,
        pause: ops.Pause,
        held: list[Held],
        event: Event,
        ways: int,
        side: int | None,
    ) -> None:
        """Turns an event into what the pause waits for, and plays on."""
        symmetry, result = self.symmetry, event
        if side is not None:
            is_guess = isinstance(pause, ops.Choose)
            result = masked_value(symmetry, side, event, -(side == RANK), is_guess)
        if isinstance(pause, HandDeal):
            held[-1].items[-ways:] = cards = [MaskedCard(symmetry, *cell) for cell in event]
            self._decide(step_state, pause, cards)
        elif isinstance(pause, Decide):
            draw = held[-1].draw
            if draw.source is None:
                result = MaskedCard(symmetry, *event)
                self._decide(step_state, pause, [result])
            elif draw.source == PARAMETER:
                result = MaskedCard(symmetry, event[RANK], event[SUIT], FACE_DOWN)
            elif isinstance(draw.source, HeapObject):
                result = opened(draw.source.items.pop(_place_of(event, draw.source)))
            draw.value = result
        elif isinstance(pause, ops.Chance) and pause.source.gives_cards:
            if pause.source.further:
                result = _place_of(event, held[-1])
                card = held[-1].items[result]
            else:
                card = result = MaskedCard(symmetry, *event)
                step_state.left -= 1
            if self.watches:
                step_state.lay(card, pause.source.seen)
        elif self.watches and isinstance(pause, ops.Chance) and pause.source is ROLL:
            step_state.observations.append(Roll(ways, event + 1))
        self._stepper.step(step_state, pause, held, result)

    def _decide(self, step_state: StepState, pause: ops.Pause, cards: list[MaskedCard]) -> None:
        """Notes that some deferred cards are now drawn. Before a choice, they are hidden ones."""
        step_state.undecided -= len(cards)
        for card in cards if not self.pause_info(pause).ignoring.observations else ():
            step_state.lay(card, face_up=False)

    def _explained(self, error: Exception, step_state: StepState) -> Exception:
        """Returns the error to raise for a failure on masked cards, with its line."""
        at = self._stepper.line_of(error) or (step_state.stop and step_state.stop.at)
        assert at
        if isinstance(error, Endless):
            return Refusal(f"{at}: some games pass the step limit, so there is no exact answer")
        if isinstance(error, Misplay):
            return RuleError(f"{at}, for some order of the cards: {error}")
        cause = str(error) if isinstance(error, Deferred) else "values are nested very deeply"
        return Unsupported(at, cause)

    def _arrive(self, step_state: StepState) -> Edge:
        """Returns the edge to where the rule has stopped, and adds any new configuration."""
        stop, work = step_state.stop, _EDGE_WORK + step_state.loop_work
        assert stop
        if isinstance(stop, ops.Pause):
            edge, freezing = self._paused(step_state, stop)
            work += freezing
        else:
            outcome = _outcome(step_state)
            if (outcome,) not in self.configs:
                self.configs[outcome,] = Configuration(Awaits.NOTHING, stop, outcome=outcome)
            edge = Edge(self.configs[outcome,])
        self.work += work
        self._meter.spend(work)
        if step_state.observations:
            edge.observations = tuple(map(self._observation_number, step_state.observations))
        if step_state.returned:
            self._check_returned(step_state)
            edge.returned = tuple((card.rank_slot, card.suit_slot) for card in step_state.returned)
        return edge

    def _paused(self, step_state: StepState, stop: ops.Pause) -> tuple[Edge, float]:
        """Returns the edge to a paused game's configuration, and the work of finding that."""
        (ignoring, totals, _), values = self.pause_info(stop), step_state.values
        kind, ways = _awaited(stop, step_state)
        if kind is Awaits.CHOICE and not ignoring.observations:
            step_state.offer(ways)
        gain = 0
        for place, factor in totals:
            if type(values[place]) in (int, MaskedValue):
                if abs(total := int(values[place])) <= LARGEST_TOTAL:
                    gain, values = gain + factor * total, (*values[:place], 0, *values[place + 1 :])
        config, orders, work = self._configuration(step_state, stop, values, kind, ways)
        return Edge(config, orders, gain=gain), work

    def _configuration(
        self,
        step_state: StepState,
        stop: ops.Pause,
        values: Sequence[Held],
        kind: Awaits,
        ways: int,
    ) -> tuple[Configuration, Sequence[Order], float]:
        """Returns the configuration with these values, their relabelling, and the work done."""
        ignoring, _, may_choose = self.pause_info(stop)
        freezer = Freezer(values, self.symmetry, ignoring)
        orders = self.decks.orders(freezer) if self.symmetry.relabels else ()
        seen, shown = (None, ()) if ignoring.observations else (step_state.seen, step_state.shown)
        key = stop, freezer.frozen, ways, seen, shown, step_state.undecided
        if (config := self.configs.get(key)) is None:
            is_template = self._has_templates and has_parameter(freezer.frozen)
            if self._has_templates and not is_template and not ignoring.observations:
                if cell := take_parameter(values, freezer.frozen, self.deferral.promising):
                    template = self._configuration(step_state, stop, values, kind, ways)[0]
                    self.configs[key] = config = instance(template, cell)
                    return config, orders, 2 * freezer.work
            config = self.configs[key] = Configuration(kind, stop, freezer.frozen, ways)
            config.seen, config.shown, config.undecided = seen, shown, step_state.undecided
            config.may_choose, config.instances = may_choose, {} if is_template else None
            if kind is Awaits.CHOICE:
                config.is_picked, config.side = self._is_best, self._guessed_side(ways)
            elif kind is Awaits.NUMBER and ways != PARAMETER:
                config.side = self._side_of_roll(stop, ways)
            if orders:
                config.alike = self.decks.alike(freezer, orders)
                config.held = frozenset(freezer.labels[RANK].values())
        return config, orders, freezer.work

    def _observation_number(self, observation: Hashable) -> int:
        number = self._observation_numbers.setdefault(observation, len(self.observations))
        if number == len(self.observations):
            self.observations.append(observation)
        return number

    def _guessed_side(self, choices: int) -> int | None:
        """Returns RANK or SUIT, if a choice among so many options is taken as a guess at one."""
        axes = self.symmetry.axes
        return next(
            (side for side in self.symmetry.picks if len(axes[side].first_slots) == choices), None
        )

    def _side_of_roll(self, pause: ops.Pause, sides: int) -> int | None:
        """Returns the side that has the faces of a die, if the pause rolls one that is masked."""
        if isinstance(pause, ops.Chance) and (pause.source.gives_cards or pause.source is SHUFFLE):
            return None
        if sides not in self._dice:
            self._dice[sides] = self.symmetry.side_of(range(sides))
        return None if isinstance(pause, ops.Choose) else self._dice[sides]

    def _check_returned(self, step_state: StepState) -> None:
        twice = len({*map(id, step_state.returned)}) < len(step_state.returned)
        if step_state.left > self.symmetry.pack.size or (
            twice and not self.symmetry.faces.has_copies
        ):
            raise Misplay(NOT_OUT)


def _place_of(event: int | Cell, bag: HeapObject) -> int:
    """Returns the place in a bag of the item that an event picks, by its cell or by that place."""
    if isinstance(event, int):
        return event
    cells = (type(one) is MaskedCard and (one.rank_slot, one.suit_slot) for one in bag.items)
    return next(place for place, cell in enumerate(cells) if cell == event)


def _outcome(step_state: StepState) -> Outcome:
    if isinstance(step_state.stop, ops.Return):
        return read_value(int(step_state.argument))
    return read_reports(step_state.reports) if isinstance(step_state.stop, ops.Finish) else LEFT_OUT


def _awaited(stop: ops.Pause, step_state: StepState) -> tuple[Awaits, int]:
    """Returns what a pause waits for, and how many options, sides or cards that has.

    A pick from a bag has none, since the bag is among the variables.
    """
    if isinstance(stop, HandDeal):
        return Awaits.CARD, sum(item is BLANK for item in step_state.values[-1].items)
    if isinstance(stop, Decide):
        source = step_state.values[-1].draw.source
        return (
            (Awaits.NUMBER, source if isinstance(source, int) else 0)
            if source
            else (Awaits.CARD, 1)
        )
    if not isinstance(stop, ops.Chance):
        return Awaits.CHOICE, int(step_state.argument)
    if stop.source.gives_cards:
        return (Awaits.NUMBER, 0) if stop.source.further else (Awaits.CARD, 1)
    return Awaits.NUMBER, int(step_state.argument)
