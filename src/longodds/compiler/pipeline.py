"""Gives each engine a rule's program, which is worked out only once."""

from collections.abc import Hashable
from functools import lru_cache
from weakref import WeakKeyDictionary

from longodds.collector import no_collection
from longodds.compiler.analysis import Analysis
from longodds.compiler.ir import ops
from longodds.compiler.ir.printer import Printer
from longodds.compiler.ir.program import Program, Switches, Unsupported
from longodds.compiler.remembering import Memo
from longodds.debug import show_debug, timing
from longodds.model.cards import Pack, ShortPack
from longodds.model.games import Rule, Setup
from longodds.stopping import seconds_left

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
    from longodds.compiler.translation import translate_rule  # The passes are slow to import.

    analysis = translate_rule(setup, size, allowance, switches)
    if isinstance(analysis.outcome, Program):
        memo.keep((allowance, analysis))
    return analysis
