"""Makes attempts at a count with one back end, refining the plan until one of them finishes."""

import math
from abc import ABC, abstractmethod
from collections.abc import Generator, Iterable
from dataclasses import replace
from typing import Any

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program, Switches, Unsupported
from longodds.compiler.ir.types import Constant
from longodds.compiler.masked.plan import Plan, Reduction, Refine
from longodds.compiler.masked.stepper import lasting_lists
from longodds.compiler.masked.symmetry import RANK, SUIT, Symmetry
from longodds.compiler.orders.deferred_draws import Deferral, Deferring
from longodds.compiler.orders.folds import Folds
from longodds.compiler.orders.searches import with_whole_searches
from longodds.compiler.passes.running_totals import find_running_totals
from longodds.compiler.pipeline import lower
from longodds.debug import show_debug
from longodds.engines.exact.answers import partial_result, remainder_of, solve, solved_result
from longodds.engines.exact.budget import Meter, OverBudget, Stuck
from longodds.engines.exact.compiled.setting import NativeSetting
from longodds.engines.exact.markov.building import ModelBuilder, PlainBuilder, builders
from longodds.engines.exact.markov.evaluators import TooDear
from longodds.engines.exact.markov.model import NeverEnds
from longodds.engines.exact.markov.solution import SolvedModel
from longodds.engines.exact.masked.blame import blame
from longodds.engines.exact.masked.edges import Edges
from longodds.engines.exact.masked.space import MaskedSpace
from longodds.engines.exact.result import ExactResult, counted_result
from longodds.engines.exact.strategy.following import CountedStrategy
from longodds.engines.exact.strategy.navigator import Navigator
from longodds.engines.exact.sweeping.packing import can_be_swept
from longodds.engines.exact.sweeping.sweep import sweep
from longodds.engines.question import Question
from longodds.engines.vetting import uses_cards
from longodds.errors import Refusal, RuleError
from longodds.model.chance import SHUFFLE, Awaits
from longodds.model.players import PlayerKind
from longodds.model.source import SourceLine, first_line

Steps = Generator[None, None, ExactResult]  # This yields now and then, so that another may go on.
SMALL_WORK = 50_000  # After this much work, a count starts again if it can set things aside.
_SHUFFLED_AXES = 2
# Once this share of the work is spent, a count ends if only very unlikely games are left. Where
# decimals will do, it waits for no more than `MOST_PATIENCE`.
_PATIENCE, MOST_PATIENCE = 0.3, 3_000_000
_TOTAL = "the running total is set aside"
_DIE_SIZE_LEAKS = (
    "Best play sees how many sides a die has, and here that depends on something face down. To "
    "hide the die, roll it with face_down=True."
)


class NoEnd(OverBudget):
    """`NoEnd` says that only very unlikely games are left to count, but they never run out."""


class Attempts(ABC):
    """`Attempts` counts a question under finer and finer plans."""

    def __init__(self, question: Question, program: Program, meter: Meter, plan: Plan) -> None:
        self._question, self._program, self._meter = question, program, meter
        self._has_whole_searches = False
        # Whether a game is won depends on its total, so a player who seeks wins must know it.
        has_picks = question.player is PlayerKind.BEST and program.uses(ops.Choose)
        self.plan = (
            plan.refined(Refine("", Reduction.TOTALS)) if has_picks and question.aim.wins else plan
        )

    def steps(self) -> Steps:
        """Returns the result, or raises `OverBudget` if no plan fits the budget."""
        while True:
            self._meter.states, began = 0, self._meter.work
            try:
                return (yield from self._attempt())
            except Refine as refine:
                show_debug("plan", str(refine))
                refine.from_the_start |= self._meter.work - began > SMALL_WORK  # Restarts are dear.
                self.plan = self.plan.refined(refine)
            except (RuleError, Unsupported):
                if not self._has_whole_searches:
                    raise
                show_debug("plan", "A search that was made to go on has met a fault.")
                self.plan = self.plan.refined(Refine("", Reduction.BAGS))

    @abstractmethod
    def _attempt(self) -> Steps: ...

    @abstractmethod
    def _known(self) -> dict[str, Any]:
        """Returns the fields of the result that describe the attempt."""

    @abstractmethod
    def _navigator(self, builder: ModelBuilder, solution: SolvedModel) -> Navigator: ...

    def _line_of(self, builder: ModelBuilder, state: int) -> SourceLine:
        """Returns the line at which a state is paused, or else that of the rule."""
        if not isinstance(builder, PlainBuilder):
            return first_line(self._question.setup.game.rule)
        at: SourceLine = builder.states[state][0].stop.at
        return at

    def _modelled(self, exploring: Iterable[ModelBuilder], has_masses: bool = False) -> Steps:
        """Explores a model and solves it.

        If states have no `masses`, unlikely ones may be left out.
        """
        question, meter, builder = self._question, self._meter, None
        most = MOST_PATIENCE if meter.budget.may_approximate else math.inf
        patience = min(meter.whole_work * _PATIENCE, most)
        due = math.inf if has_masses else 0.0
        try:
            for builder in exploring:
                if meter.work > patience and builder.work > due and not builder.is_done:
                    due = 2 * builder.work
                    if result := self._without_remainder(builder):
                        return result
                yield
        except (Unsupported, Stuck):  # The game that cannot be followed may be very unlikely.
            if builder and not has_masses and (result := self._without_remainder(builder)):
                return result
            raise
        assert builder
        try:
            solution = solve(builder.model(), question, meter)
        except NeverEnds as loop:
            raise self._never_ends(self._line_of(builder, loop.args[0])) from None
        strategy = None
        if solution.model.has_picks:
            strategy = CountedStrategy(question.setup, self._navigator(builder, solution))
        return solved_result(question, solution, strategy=strategy, **self._known())

    def _never_ends(self, at: SourceLine) -> BaseException:
        return Refusal(f"{at}: some games go on for ever, so there is no exact answer")

    def _without_remainder(self, builder: ModelBuilder) -> ExactResult | None:
        """Returns the likely games' result, if the rest are negligible and decimals will do."""
        meter = self._meter
        try:
            if meter.budget.may_approximate:
                return partial_result(self._question, self._program, builder, meter, self._known)
            if remainder_of(builder.model(builder.expanded), meter) is None:
                return None
        except NeverEnds as loop:
            raise self._never_ends(self._line_of(builder, loop.args[0])) from None
        raise NoEnd(
            f"the states do not run out, though after {meter.states:,} of them under one game in a "
            "trillion is left. --approximate gives decimals for the rest"
        )


class MaskedAttempts(Attempts):
    """`MaskedAttempts` run the rule in Python, where every reduction can be used.

    With `charts`, best play keeps track of each choice's view.
    """

    def __init__(
        self, question: Question, program: Program, meter: Meter, plan: Plan, charts: bool
    ) -> None:
        super().__init__(question, program, meter, plan)
        self._charts, self._earlier_work, self._watched = charts, 0.0, False
        self._edges: Edges | None = None

    @property
    def rule_work(self) -> float:
        """Returns the work that has gone into running the rule since the count proved large."""
        return self._earlier_work + (self._edges.work if self._edges else 0)

    @property
    def has_own_reductions(self) -> bool:
        """Returns whether the present attempt gains by reductions that native code lacks."""
        edges = self._edges
        return (
            not edges or edges.symmetry.relabels or edges.deferral.is_lazy or self._has_folds(edges)
        )

    def _has_folds(self, edges: Edges) -> bool:
        folds = edges.deferral.original.cached(Folds)
        return (
            self.plan.uses(Reduction.FOLDS) and not edges.symmetry.relabels and folds.shorten_any()
        )

    def steps(self) -> Steps:
        try:
            return (yield from super().steps())
        except OverBudget as refusal:
            if isinstance(refusal, TooDear) or not self._edges:
                raise
            hidden = self._edges.deferral.hidden
            ways = (
                f". {hidden}: best play weighs every way that what is hidden here may lie"
                * bool(hidden)
            )
            raise type(refusal)(
                f"{refusal}{ways}. {blame(self._edges, self._meter.states)}"
            ) from None
        finally:
            self._earlier_work, self._edges = self.rule_work, None

    def _deferral(self) -> Deferral:
        setup, program = self._question.setup, self._program
        is_best, plan = self._question.player is PlayerKind.BEST, self.plan
        if SHUFFLE in program.sources:
            defers = plan.uses(Reduction.PROMISES) and not setup.start
            is_seen = is_best and program.uses(ops.Choose)
            program = lower(setup, switches=Switches(self._charts or is_seen, defers))
        searched = program.cached(with_whole_searches) if plan.uses(Reduction.BAGS) else program
        program, self._has_whole_searches = searched, searched is not program
        uses = (
            plan.uses(Reduction.HANDS) and plan.uses(Reduction.BAGS),
            plan.uses(Reduction.PROMISES),
        )
        return program.cached(Deferral, Deferring(*uses, is_best, bool(setup.start)))

    def _attempt(self) -> Steps:
        question, meter, deferral = self._question, self._meter, self._deferral()
        watches = bool(deferral.hidden or self._charts)
        symmetry = self.plan.symmetry
        if symmetry is None or watches != self._watched:
            symmetry = _first_symmetry(deferral.original, self.plan, question.player, watches)
        plan = self.plan = replace(self.plan, symmetry=symmetry)
        is_swept = plan.uses(Reduction.SWEEP) and not watches and can_be_swept(deferral, symmetry)
        if is_swept:
            plan = plan.refined(Refine("", Reduction.TOTALS))
        method = "sweep" if is_swept else "model of beliefs" if watches else "model"
        show_debug("plan", f"A {method} starts, in which {symmetry}.")
        self._earlier_work, self._watched, began = self.rule_work, watches, meter.work
        edges = self._edges = Edges(question, deferral, plan, symmetry, meter, watches)
        try:
            self._space = MaskedSpace(edges, question, meter)
            steps, may_grow = self._counted(self._space, is_swept), not plan.is_large
            while True:
                yield next(steps)
                if may_grow and meter.work - began > SMALL_WORK:
                    self._grow(edges)
                    may_grow = False
        except StopIteration as done:
            result: ExactResult = done.value
            return result
        except NeverEnds:
            raise self._never_ends(
                deferral.hidden or first_line(question.setup.game.rule)
            ) from None

    def _grow(self, edges: Edges) -> None:
        """Notes that the count is large, and starts it again if anything can then be set aside."""
        self.plan, program = replace(self.plan, is_large=True), edges.program
        self._earlier_work = -edges.work
        has_totals = edges.plan.uses(Reduction.TOTALS) and program.cached(find_running_totals).at
        lists = program.cached(lasting_lists) - edges.deferral.promising
        if has_totals or (lists and self.plan.uses(Reduction.FORGETTING)) or self._has_folds(edges):
            raise Refine(
                "The count is large, so totals, summed lists and used items are set aside."
            )

    def _counted(self, space: MaskedSpace, is_swept: bool) -> Steps:
        def native() -> ModelBuilder:
            from longodds.engines.exact.masked.table import TableBuilder

            return TableBuilder(space, self._meter)

        yield from space.probe()
        if is_swept:
            chances = yield from sweep(space, self._meter)
            return counted_result(self._question, chances, **self._known())
        exploring = builders(
            space, self._meter, native if self.plan.uses(Reduction.NATIVE_DECKS) else None
        )
        return (yield from self._modelled(exploring, has_masses=space.is_weighted))

    def _never_ends(self, at: SourceLine) -> BaseException:
        if self._space.beliefs and self._space.beliefs.are_shared:
            return Refine(
                "A belief never ends, but perhaps only with cards that are gone.",
                Reduction.SHARED_BELIEFS,
            )
        return super()._never_ends(at)

    def _navigator(self, builder: ModelBuilder, solution: SolvedModel) -> Navigator:
        return Navigator(self._space, solution, builder.number)

    def _known(self) -> dict[str, Any]:
        edges, beliefs = self._space.edges, self._space.beliefs
        savings = [str(edges.symmetry)] * uses_cards(self._question.setup)
        savings += [
            "values that are only compared are interchangeable"
        ] * edges.symmetry.relabels_values
        savings += [_TOTAL] * bool(edges.totals and edges.totals.at)
        return {
            "has_choices": any(one.kind is Awaits.CHOICE for one in edges.configs.values()),
            "states": self._meter.states,
            "symmetry": "; ".join(savings) or None,
            "remarks": (_DIE_SIZE_LEAKS,) * bool(beliefs and beliefs.die_size_leaks),
        }


def _first_symmetry(program: Program, plan: Plan, player: PlayerKind, watches: bool) -> Symmetry:
    """Returns the coarsest masks that are sound to start from."""
    faces, may_relabel = program.faces, plan.uses(Reduction.RELABELLING) and not watches
    # A card that is seen twice may give away a hidden one.
    if not plan.uses(Reduction.CLASSES) or (watches and (faces.further or program.puts_back)):
        return Symmetry.finest(faces)
    guesses: tuple[int, ...] = (
        () if player.takes_first else (SUIT,) if faces.pack.jokers else (RANK, SUIT)
    )
    if faces.further or not may_relabel:
        # A joker or a card of a further deck takes the first suit's slot, whichever suit is there.
        guesses, may_relabel = (
            (),
            may_relabel and not (faces.has_suitless_cards and faces.pack.suits > 1),
        )
    symmetry = Symmetry.coarsest(faces, guesses, may_relabel)
    rolls = (op for op in program.ops() if isinstance(op, ops.Chance) and not op.source.gives_cards)
    sides = {op.args[0].value for op in rolls if isinstance(op.args[0], Constant)}
    return symmetry if watches else symmetry.with_dice(sorted(sides), _SHUFFLED_AXES)  # type: ignore[arg-type]


class CompiledAttempts(Attempts):
    """`CompiledAttempts` run the rule in native code, with the reductions proved for it."""

    def __init__(self, question: Question, program: Program, meter: Meter, plan: Plan) -> None:
        super().__init__(question, program, meter, replace(plan, is_large=True))
        self.setting = NativeSetting(question, program, plan.uses(Reduction.HANDS))

    def _attempt(self) -> Steps:
        from longodds.engines.exact.compiled.builder import RuleBuilder

        if self.setting.deals_hands and not self.plan.uses(Reduction.BAGS):
            self.setting = replace(self.setting, deals_hands=False)
        self._has_whole_searches = self.setting.deferral.original is not self._program
        show_debug("plan", f"The compiled rule starts a model, in which {self.setting.symmetry}.")
        program, plan = self.setting.deferral.program, self.plan
        self._totals = program.cached(find_running_totals) if plan.uses(Reduction.TOTALS) else None
        builder = RuleBuilder(self.setting, self._totals, plan.uses(Reduction.BAGS), self._meter)
        try:
            return (yield from self._modelled(builder.steps()))
        except BaseException:
            builder.release()
            raise

    def _navigator(self, builder: ModelBuilder, solution: SolvedModel) -> Navigator:
        """Pairs the model with masked states that have the same links, and that can be read."""
        setting, meter = self.setting, self._meter
        plan = replace(
            self.plan, reductions=self.plan.reductions & (Reduction.BAGS | Reduction.TOTALS)
        )
        edges = Edges(
            self._question, setting.deferral, plan, setting.symmetry, meter, watches=False
        )
        return Navigator(MaskedSpace(edges, self._question, meter), solution, None)

    def _known(self) -> dict[str, Any]:
        setting = self.setting
        savings = [str(setting.symmetry)] * uses_cards(self._question.setup)
        if setting.trades_suits:
            savings = [savings[0].replace("every suit is told apart", "suits are interchangeable")]
        savings += [_TOTAL] * bool(self._totals and self._totals.at)
        savings += ["the rule was run in native code"]
        has_choices = self._program.uses(ops.Choose)
        return {
            "has_choices": has_choices,
            "states": self._meter.states,
            "symmetry": "; ".join(savings),
        }
