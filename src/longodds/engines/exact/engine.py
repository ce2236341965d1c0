"""An exact answer for any rule, or a refusal that says why not."""

import gc
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from typing import Any

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program, Unsupported
from longodds.compiler.masked.symmetry import RANK, SUIT, LookedCloser, Symmetry
from longodds.compiler.pipeline import analyse, lower
from longodds.engines.exact.aims import Aim
from longodds.engines.exact.beliefs import Beliefs
from longodds.engines.exact.blame import blame
from longodds.engines.exact.budget import Budget, Meter, OverBudget
from longodds.engines.exact.enumeration import LEAKY_SHUFFLE, Enumeration
from longodds.engines.exact.graph import Graph
from longodds.engines.exact.result import ExactResult, counted_result
from longodds.engines.exact.space import Space
from longodds.engines.exact.strategies import BeliefStrategy, GraphStrategy, ReplayStrategy
from longodds.engines.exact.sweep import sweep
from longodds.engines.vetting import why_unrepeatable
from longodds.errors import LongoddsError, Refusal
from longodds.model.chance import DRAW, DRAW_DOWN, SHUFFLE, Awaits
from longodds.model.games import Setup
from longodds.model.outcomes import Outcome
from longodds.model.source import Line
from longodds.reference.referee import Referee
from longodds.reporting import Silence, listening
from longodds.stopping import current_flag, for_at_most

_TRIAL_DEALS, _TRIAL_SECONDS = 100, 0.05
_SIZING_SECONDS = 2


def count(
    setup: Setup, player: str, budget: Budget, minimize: bool = False, max_steps: int | None = None
) -> ExactResult:
    minimize = minimize or setup.game.low_is_better
    referee = Referee(setup, max_steps)
    analyse(setup)  # before the clock starts
    meter = Meter(budget)
    _try_some_deals(referee, player)
    with _no_collection():
        try:
            return _by_merging(setup, lower(setup), player, minimize, referee.max_steps, meter)
        except Unsupported as reason:
            obstacle = f"States cannot be merged, because of {reason}"
    try:
        return by_replay(setup, player, minimize, meter, max_steps, obstacle)
    except OverBudget as refusal:
        raise OverBudget(f"{refusal}. {obstacle}") from None


def by_replay(
    setup: Setup,
    player: str,
    minimize: bool,
    meter: Meter,
    max_steps: int | None = None,
    why: str = "",
) -> ExactResult:
    if influence := why_unrepeatable(setup):
        raise Refusal(f"there is no exact answer, since {influence}")
    meter.states = 0
    with meter.inside_games():
        tree = Enumeration(Referee(setup, max_steps), player, _aim(setup, minimize), meter)
    return _result(
        setup,
        tree.distribution,
        player if tree.chooses else None,
        minimize,
        states=meter.states,
        symmetry="none; every game was replayed",
        strategy=ReplayStrategy(setup, tree) if tree.means else None,
        remarks=(f"{why}.",) if why else (),
    )


def _by_merging(
    setup: Setup, program: Program, player: str, minimize: bool, step_limit: int, meter: Meter
) -> ExactResult:
    if player == "best" and (leak := _choice_after_shuffle(program)):
        raise Refusal(f"{leak}: {LEAKY_SHUFFLE}")
    hidden = _face_down_before_choice(program) if player == "best" else None
    symmetry = _first_symmetry(program, player, hidden is not None)
    only_draws = not program.uses(ops.Choose, ops.PutBack) and {*program.sources} <= {
        DRAW,
        DRAW_DOWN,
    }
    while True:
        meter.states, graph = 0, None
        space = Space(program, symmetry, player, step_limit, meter, watches=hidden is not None)
        try:
            space.open(setup.start)
            if not only_draws:
                beliefs = Beliefs(space, meter) if hidden else None
                graph = Graph(space, meter, _aim(setup, minimize), beliefs)
            distribution = graph.distribution if graph else sweep(space, meter)
            break
        except LookedCloser as closer:
            symmetry = closer.symmetry
        except OverBudget as refusal:
            ways = f". {hidden}: best play weighs every way that this face-down card may lie"
            raise OverBudget(f"{refusal}{ways if hidden else ''}. {blame(space, meter)}") from None
    follow = BeliefStrategy if hidden else GraphStrategy
    chooses = any(position.kind is Awaits.CHOICE for position in space.positions.values())
    return _result(
        setup,
        distribution,
        player if chooses else None,
        minimize,
        states=meter.states,
        symmetry=str(symmetry),
        strategy=follow(setup, graph) if graph and graph.events else None,
    )


def _aim(setup: Setup, minimize: bool) -> Aim:
    return Aim(-1 if minimize else 1, setup.game.wins)


def _first_symmetry(program: Program, player: str, hides: bool) -> Symmetry:
    faces = program.faces
    if hides and (faces.further or program.puts_back):
        return Symmetry.finest(faces)  # a card that is seen twice may give away a hidden one
    if hides or faces.further:
        return Symmetry.coarsest(faces, may_relabel=False)
    guesses = () if player == "first" else (SUIT,) if faces.pack.jokers else (RANK, SUIT)
    return Symmetry.coarsest(faces, guesses)


def _result(
    setup: Setup,
    outcomes: dict[Outcome, Fraction],
    player: str | None,
    minimize: bool,
    **known: Any,
) -> ExactResult:
    play = "best" if player == "best" else "fixed"
    return counted_result(
        setup, outcomes, play=play, player=player, low_is_better=minimize, **known
    )


def _try_some_deals(referee: Referee, player: str) -> None:
    """A fault that is common is better reported by CPython, with a deal to replay."""
    with for_at_most(_TRIAL_SECONDS), referee.seated():
        for deal in range(_TRIAL_DEALS):
            referee.play_deal(0, deal, "first" if player == "first" else "random")
            current_flag().check()


@contextmanager
def _no_collection() -> Iterator[None]:
    """The cycle collector would walk millions of live states, again and again."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _face_down_before_choice(program: Program) -> Line | None:
    leading = program.leading_to(ops.Choose)
    draws = (op for op in program.ops() if isinstance(op, ops.Chance) and op.source.gives_cards)
    return next((op.at for op in draws if not op.source.seen and op.targets[0] in leading), None)


def _choice_after_shuffle(program: Program) -> Line | None:
    after = [
        op.targets[0] for op in program.ops() if isinstance(op, ops.Chance) and op.source is SHUFFLE
    ]
    seen = set(after)
    for block in after:
        if isinstance(block.exit, ops.Choose):
            return block.exit.at
        after += [target for target in block.exit.targets if target not in seen]
        seen.update(block.exit.targets)
    return None


def smaller_deck(setup: Setup, player: str, budget: Budget, minimize: bool) -> str:
    """A sentence naming the largest deck that a few quick trials could count."""
    pack, fitting = setup.pack, ""
    deadline = time.monotonic() + min(_SIZING_SECONDS, max(budget.seconds, 0.5))
    for suits in (
        () if pack.names or setup.start else sorted({pack.suits, min(pack.suits, 2)}, reverse=True)
    ):
        for ranks in range(2, pack.ranks + (suits < pack.suits)):
            try:
                with listening(Silence()):
                    small = setup.with_deck(ranks, suits)
                    count(
                        small,
                        player,
                        replace(budget, seconds=(deadline - time.monotonic()) / 2),
                        minimize,
                    )
                fitting = f"A smaller deck fits: --ranks {ranks} --suits {suits}" + " --packs 1" * (
                    pack.packs > 1
                )
            except OverBudget:
                break
            except LongoddsError:  # too small a deck for this rule
                continue
        if fitting:
            return fitting
    return "No smaller deck that was tried would fit"
