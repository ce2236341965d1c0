"""Counting by merging states, with masks that get finer until the rule is content."""

from collections.abc import Iterator
from functools import partial

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program
from longodds.compiler.masked.symmetry import RANK, SUIT, LookedCloser, Symmetry
from longodds.compiler.masked.undecided import ReadAgain
from longodds.compiler.orders.bags import find_bags
from longodds.compiler.orders.waiting import Waiting
from longodds.compiler.passes.running_totals import find_running_totals
from longodds.engines.exact.aims import Aim
from longodds.engines.exact.beliefs import Beliefs
from longodds.engines.exact.blame import blame
from longodds.engines.exact.budget import Meter, OverBudget
from longodds.engines.exact.enumeration import LEAKY_SHUFFLE
from longodds.engines.exact.graph import Graph, TotalsInLoop
from longodds.engines.exact.result import ExactResult, counted_result
from longodds.engines.exact.space import Space
from longodds.engines.exact.strategies import BeliefStrategy, GraphStrategy
from longodds.engines.exact.sweep import sweep
from longodds.errors import Refusal
from longodds.model.chance import DRAW, DRAW_DOWN, SHUFFLE, Awaits
from longodds.model.games import Setup
from longodds.model.source import Line
from longodds.reporting import notice

TOTALS_WORK = 200_000  # after which a count starts again with any running total set aside


class _HasTotals(BaseException):
    pass


def _look_for_totals(program: Program) -> None:
    if find_running_totals(program):
        raise _HasTotals


def by_merging(
    setup: Setup, program: Program, player: str, minimize: bool, step_limit: int, meter: Meter
) -> ExactResult:
    if player == "best" and (leak := _choice_after_shuffle(program)):
        raise Refusal(f"{leak}: {LEAKY_SHUFFLE}")
    hidden = _face_down_before_choice(program) if player == "best" else None
    symmetry = _first_symmetry(program, player, hidden is not None)
    is_swept = only_draws(program) and not program.uses(ops.Choose)
    versions = _versions(program, player, setup.start is not None)
    version = next(versions)
    # Small counts keep their totals, which then show in the strategy's table.
    sets_aside = False
    if not (is_swept or hidden or setup.start):
        meter.alarms.append((TOTALS_WORK, partial(_look_for_totals, program)))
    while True:
        meter.states, graph, beliefs = 0, None, None
        totals = find_running_totals(version) if sets_aside else None
        space = Space(version, symmetry, player, step_limit, meter, hidden is not None, totals)
        try:
            space.open(setup.start)
            space.probe()
            if not is_swept:
                beliefs = Beliefs(space, meter) if hidden else None
                graph = Graph(space, meter, Aim.of(setup, minimize), beliefs)
            distribution = graph.distribution if graph else sweep(space, meter)
            break
        except LookedCloser as closer:
            symmetry = closer.symmetry
        except (_HasTotals, TotalsInLoop) as reason:
            sets_aside = isinstance(reason, _HasTotals)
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
    return counted_result(
        setup,
        distribution,
        player if chooses else None,
        minimize,
        states=meter.states,
        symmetry=str(symmetry) + "; the running total is set aside" * bool(totals),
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


def only_draws(program: Program) -> bool:
    return not program.uses(ops.PutBack, ops.MakeCard) and {*program.sources} <= {DRAW, DRAW_DOWN}


def _first_symmetry(program: Program, player: str, hides: bool) -> Symmetry:
    faces = program.faces
    if hides and (faces.further or program.puts_back):
        return Symmetry.finest(faces)  # a card that is seen twice may give away a hidden one
    if hides or faces.further:
        return Symmetry.coarsest(faces, may_relabel=False)
    guesses = () if player == "first" else (SUIT,) if faces.pack.jokers else (RANK, SUIT)
    return Symmetry.coarsest(faces, guesses)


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
