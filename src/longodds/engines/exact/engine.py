"""An exact answer for any rule, or a refusal that says why not."""

import gc
import math
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from fractions import Fraction
from functools import partial
from typing import Any

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program, Unsupported
from longodds.compiler.masked.symmetry import RANK, SUIT, LookedCloser, Symmetry
from longodds.compiler.masked.undecided import ReadAgain
from longodds.compiler.orders.bags import find_bags
from longodds.compiler.orders.waiting import Waiting
from longodds.compiler.pipeline import analyse, lower
from longodds.engines.exact.aims import Aim
from longodds.engines.exact.beliefs import Beliefs
from longodds.engines.exact.blame import blame
from longodds.engines.exact.budget import Budget, Meter, OverBudget
from longodds.engines.exact.enumeration import LEAKY_SHUFFLE, Distribution, Enumeration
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
from longodds.model.start import Script
from longodds.reference.referee import Referee
from longodds.reporting import Silence, listening, notice
from longodds.stopping import current_flag, for_at_most

_TRIAL_DEALS, _TRIAL_SECONDS = 100, 0.05
_SIZING_SECONDS = 2
HEAD_START = 500_000  # of work, that merging gets before every hand is played instead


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
            program = lower(setup)
            if _only_draws(program) and not (setup.start and setup.start.has_unnamed):
                meter.after_work(
                    HEAD_START, partial(_try_every_hand, referee, player, minimize, meter)
                )
            return _by_merging(setup, program, player, minimize, referee.max_steps, meter)
        except _Answered as answered:
            result: ExactResult = answered.args[0]
            return result
        except Unsupported as reason:
            obstacle = f"States cannot be merged, because of {reason}"
    meter.after_work(math.inf, meter.look)
    try:
        return by_replay(setup, player, minimize, meter, max_steps, obstacle)
    except OverBudget as refusal:
        raise OverBudget(f"{refusal}. {obstacle}") from None


class _Answered(BaseException):
    """Another way of counting has the result."""


def _only_draws(program: Program) -> bool:
    return not program.uses(ops.PutBack, ops.MakeCard) and {*program.sources} <= {DRAW, DRAW_DOWN}


def _try_every_hand(referee: Referee, player: str, minimize: bool, meter: Meter) -> None:
    """Called when merging is slow, which goes on where it was unless this has the answer."""
    from longodds.engines.exact.hands import WORK_A_HAND, Hands, NotOneHand

    setup, states = referee.setup, meter.states
    hands = Hands(referee, lower(setup), meter)

    def finish(script: Script) -> Distribution:
        # The more hands there are, the longer merging is given to get there first.
        due = WORK_A_HAND * hands.after(script).ways / 8
        if due > meter.work:
            meter.after_work(due, partial(_try_every_hand, referee, player, minimize, meter))
            raise NotOneHand
        return hands.count(script)

    try:
        with meter.inside_games():
            tree = Enumeration(referee, player, _aim(setup, minimize), meter, finish)
    except (NotOneHand, Refusal):
        meter.states = states
        return
    raise _Answered(
        _replayed(
            tree,
            setup,
            player,
            minimize,
            symmetry="none; every hand was played",
            states=hands.played,
        )
    )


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
    known = {"states": meter.states, "remarks": (f"{why}.",) if why else ()}
    return _replayed(
        tree, setup, player, minimize, symmetry="none; every game was replayed", **known
    )


def _replayed(
    tree: Enumeration, setup: Setup, player: str, minimize: bool, **known: Any
) -> ExactResult:
    strategy = ReplayStrategy(setup, tree) if tree.means else None
    chooser = player if tree.chooses else None
    return _result(setup, tree.distribution, chooser, minimize, strategy=strategy, **known)


def _by_merging(
    setup: Setup, program: Program, player: str, minimize: bool, step_limit: int, meter: Meter
) -> ExactResult:
    if player == "best" and (leak := _choice_after_shuffle(program)):
        raise Refusal(f"{leak}: {LEAKY_SHUFFLE}")
    hidden = _face_down_before_choice(program) if player == "best" else None
    symmetry = _first_symmetry(program, player, hidden is not None)
    is_swept = _only_draws(program) and not program.uses(ops.Choose)
    versions = _versions(program, player, setup.start is not None)
    version = next(versions)
    while True:
        meter.states, graph, beliefs = 0, None, None
        space = Space(version, symmetry, player, step_limit, meter, watches=hidden is not None)
        try:
            space.open(setup.start)
            space.probe()
            if not is_swept:
                beliefs = Beliefs(space, meter) if hidden else None
                graph = Graph(space, meter, _aim(setup, minimize), beliefs)
            distribution = graph.distribution if graph else sweep(space, meter)
            break
        except LookedCloser as closer:
            symmetry = closer.symmetry
        except ReadAgain:
            version = next(versions)
        except OverBudget as refusal:
            ways = f". {hidden}: best play weighs every way that this face-down card may lie"
            raise OverBudget(f"{refusal}{ways if hidden else ''}. {blame(space, meter)}") from None
    if beliefs and beliefs.dice_tell:
        notice(
            "best play sees how many sides a die has, and here that depends on a face-down card. "
            "For chance that the player does not see, draw face down from deck.another(...)"
        )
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


def _versions(program: Program, player: str, is_under_way: bool) -> Iterator[Program]:
    """First with its hands left undecided and forgotten as they are read, and last as it is."""
    seen_in_time = program.leading_to(ops.PutBack, *[ops.Choose] * (player == "best"))
    waiting = Waiting(program, seen_in_time)
    if waiting.draws and not is_under_way:
        yield waiting.program(reads=1)
        bags = find_bags(program)
        if not all(bags[draw] & waiting.lists for draw in waiting.draws):
            yield waiting.program(reads=2)
    yield program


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
