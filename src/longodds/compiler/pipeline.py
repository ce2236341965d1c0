"""Runs the compiler's passes in order, from a rule to the program that every back end takes."""

from collections.abc import Hashable
from dataclasses import dataclass, field
from functools import lru_cache
from weakref import WeakKeyDictionary

from longodds.collector import no_collection
from longodds.compiler.ir import ops
from longodds.compiler.ir.printer import Printer
from longodds.compiler.ir.program import Program, Switches, Unsupported
from longodds.compiler.ir.verifier import verify
from longodds.compiler.passes.dead_code import remove_dead_code
from longodds.compiler.passes.guards import guard_constants
from longodds.compiler.passes.hints import mark_interchangeable
from longodds.compiler.passes.inference import Inferred, infer
from longodds.compiler.passes.lifetimes import find_capacities, replace_with_scalars
from longodds.compiler.passes.liveness import find_live
from longodds.compiler.passes.loops import mark_long_loops
from longodds.compiler.passes.mistakes import find_mistakes
from longodds.compiler.passes.recursion import add_frames
from longodds.compiler.passes.returns import answers_yes_or_no, report_returns
from longodds.compiler.passes.simplify import forward_copies, give_ties_to_constants, join_blocks
from longodds.compiler.passes.subroutines import link_subroutines
from longodds.compiler.remembering import Memo
from longodds.debug import show_debug, timing
from longodds.model.cards import Pack, ShortPack
from longodds.model.games import Rule, Setup
from longodds.model.source import SourceLine, first_line
from longodds.stopping import seconds_left


@dataclass
class Analysis:
    """An `Analysis` is all that the compiler makes of a rule.

    Attributes:
        outcome: The rule's program, or else the reason why it has none.
        mistakes: Notices about likely slips in the rule, such as a test that no card can pass.
        prints: The first line on which the rule prints, if there is one.
    """

    outcome: Program | Unsupported
    mistakes: list[str] = field(default_factory=list)
    prints: SourceLine | None = None


_PLAIN = Switches()
_BRIEF = 0.25
# A rule at the limits on size takes about so long to compile. One within this share of them is
# compiled however little time the command has left.
_LONGEST_SECONDS, _ALWAYS_ALLOWED = 12, 0.4
# A setup lasts for one command, so an edit between commands is always seen.
_analyses: WeakKeyDictionary[Setup, dict[tuple[int, Switches], Analysis]] = WeakKeyDictionary()


def analyse(
    setup: Setup,
    size: int | None = None,
    allowance: float | None = None,
    switches: Switches = _PLAIN,
) -> Analysis:
    """Returns what the compiler makes of a rule. It is worked out once for each setup.

    Args:
        size: The number of cards in the deck, if that is fewer than the pack's.
        allowance: The share of the limits on size that the rule may use, if it is new. By default
            that is all of them, unless the command has too little time left to compile so large a
            rule.
        switches: The form of the program that is wanted.
    """
    size = size or setup.pack.size
    known = _analyses.setdefault(setup.origin or setup, {})
    if (key := (size, switches)) not in known:
        with no_collection(), timing("analysing the rule"):
            in_time = min(max(seconds_left() / _LONGEST_SECONDS, _ALWAYS_ALLOWED), 1)
            known[key] = _reuse_or_analyse(setup, size, allowance or in_time, switches)
        outcome = known[key].outcome
        show_debug("ir", Printer(outcome) if isinstance(outcome, Program) else outcome)
    return known[key]


def analyse_briefly(setup: Setup) -> None:
    """Analyses a rule only if it is small, for a command that plays in CPython anyway.

    For the rest of the command, any other rule counts as too large to compile.
    """
    analyse(setup, allowance=_BRIEF)


def lower(setup: Setup, size: int | None = None, switches: Switches = _PLAIN) -> Program:
    """Returns a rule's program, as `analyse` finds it, or raises `Unsupported` if it has none."""
    outcome = analyse(setup, size, switches=switches).outcome
    if isinstance(outcome, Unsupported):
        raise outcome.with_traceback(None)
    return outcome


def may_choose(setup: Setup) -> bool:
    """Returns whether a game may have a choice to make, and has no policy to make it."""
    return not setup.game.policy and offers_choices(setup)


def offers_choices(setup: Setup) -> bool:
    """Returns False only if no game with these options can leave a choice to an engine."""
    if not setup.game.takes_player:
        return False
    outcome = analyse(setup).outcome
    return isinstance(outcome, Unsupported) or outcome.uses(ops.Choose)


def _reuse_or_analyse(setup: Setup, size: int, allowance: float, switches: Switches) -> Analysis:
    """Returns a new analysis, unless the rule is built in and an earlier command analysed it."""
    game, pack = setup.game, setup.pack
    if not game.is_built_in or game.policy or pack.names or isinstance(pack, ShortPack):
        return _recall_or_analyse(setup, size, allowance, switches)
    kept = _kept_analyses(game.rule, repr(setup.options), pack)
    if (key := (size, allowance, switches)) not in kept:
        kept[key] = _recall_or_analyse(setup, size, allowance, switches)
    return kept[key]


@lru_cache(maxsize=32)
def _kept_analyses(rule: Rule, options: str, pack: Pack) -> dict[Hashable, Analysis]:
    """Returns the analyses so far of a built-in rule. Nobody edits one, so they stay true."""
    return {}


def _recall_or_analyse(setup: Setup, size: int, allowance: float, switches: Switches) -> Analysis:
    """Returns the analysis from the cache, or else makes it.

    Only one that gave a program is kept.
    """
    form = (
        switches.shows_offers,
        switches.defers_shuffles,
        *map(sorted, (switches.hints, switches.varied)),
    )
    memo = Memo[tuple[float, Analysis]](setup, "analysis", size, repr(form))
    known = memo.recall()
    if known and known[0] <= allowance:
        return known[1]
    analysis = _analyse(setup, size, allowance, switches)
    if isinstance(analysis.outcome, Program):
        memo.keep((allowance, analysis))
    return analysis


def _analyse(setup: Setup, size: int, allowance: float, switches: Switches) -> Analysis:
    if isinstance(setup.pack, ShortPack):
        return Analysis(Unsupported(first_line(setup.game.rule), "a pack that lacks some cards"))
    try:
        inferred = infer(setup, size, allowance, switches)
    except Unsupported as obstacle:
        return Analysis(obstacle)
    inferred.program.switches = switches
    mistakes = find_mistakes(inferred.program, inferred.comparisons)
    try:
        return Analysis(inferred.obstacle or _finish(inferred, size), mistakes, inferred.prints)
    except Unsupported as obstacle:
        return Analysis(obstacle, mistakes, inferred.prints)


def _finish(inferred: Inferred, size: int) -> Program:
    """Runs the passes that follow inference, and returns the verified program."""
    program = inferred.program
    program.hints = inferred.hints
    report_returns(program)
    program.yes_or_no = answers_yes_or_no(program)
    guard_constants(program)
    add_frames(program, inferred.recursions)
    join_blocks(program)
    replace_with_scalars(program)
    link_subroutines(program)
    forward_copies(program)
    remove_dead_code(program)
    find_live(program)
    _check_ranks(program)
    join_blocks(program)
    find_live(program)
    give_ties_to_constants(program)
    mark_interchangeable(program)
    find_capacities(program, size)
    mark_long_loops(program)
    verify(program)
    return program


def _check_ranks(program: Program) -> None:
    """Raises `Unsupported` if the rule reads ranks on which its decks disagree."""
    if program.faces.attribute("rank") is None:
        for op in program.ops():
            if isinstance(op, ops.ReadCard) and op.part is ops.Part.RANK:
                what = "cards are ranked, and two further decks list one name in different places"
                raise Unsupported(op.at, what, "list the names in the same order")
