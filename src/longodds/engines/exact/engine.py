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
from longodds.engines.exact.blame import blame
from longodds.engines.exact.budget import Budget, Meter, OverBudget
from longodds.engines.exact.enumeration import LEAKY_SHUFFLE, Enumeration
from longodds.engines.exact.graph import Graph
from longodds.engines.exact.result import ExactResult, exact_result
from longodds.engines.exact.space import Space
from longodds.engines.exact.strategies import GraphStrategy, ReplayStrategy
from longodds.engines.exact.sweep import sweep
from longodds.engines.vetting import why_unrepeatable, winning_scores
from longodds.errors import LongoddsError, Refusal
from longodds.model.chance import DRAW, Awaits
from longodds.model.games import Setup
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
        tree = Enumeration(Referee(setup, max_steps), player, -1 if minimize else 1, meter)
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
    if player == "best" and (leak := _choice_after_hidden_chance(program)):
        raise Refusal(f"{leak}: {LEAKY_SHUFFLE}")
    symmetry = Symmetry.coarsest(setup.pack, () if player == "first" else (RANK, SUIT))
    while True:
        meter.states, graph = 0, None
        try:
            space = Space(program, symmetry, player, step_limit, meter.look)
            if program.uses(ops.Choose, ops.PutBack) or program.sources not in ([], [DRAW]):
                graph = Graph(space, meter, -1 if minimize else 1)
            distribution = graph.distribution if graph else sweep(space, meter)
            break
        except LookedCloser as closer:
            symmetry = closer.symmetry
        except OverBudget as refusal:
            raise OverBudget(f"{refusal}. {blame(space, meter)}") from None
    chooses = any(position.kind is Awaits.CHOICE for position in space.positions.values())
    return _result(
        setup,
        distribution,
        player if chooses else None,
        minimize,
        states=meter.states,
        symmetry=str(symmetry),
        strategy=GraphStrategy(setup, graph) if graph and graph.events else None,
    )


def _result(
    setup: Setup,
    distribution: dict[int, Fraction],
    player: str | None,
    minimize: bool,
    **known: Any,
) -> ExactResult:
    known["wins"] = winning_scores(setup, distribution)
    play = "best" if player == "best" else "fixed"
    return exact_result(
        setup, "exact", distribution, play=play, player=player, low_is_better=minimize, **known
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


def _choice_after_hidden_chance(program: Program) -> Line | None:
    after = [
        op.targets[0] for op in program.ops() if isinstance(op, ops.Chance) and not op.source.seen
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
    for suits in () if pack.names else sorted({pack.suits, min(pack.suits, 2)}, reverse=True):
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
