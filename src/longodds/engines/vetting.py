"""What every engine needs to know of a rule first: its slips, its kind of answer, its secrets.

A rule that compiles can have no secrets, since the compiler follows all that it does.
"""

import dis
from collections.abc import Iterable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from longodds.compiler.ir.program import Program
from longodds.compiler.pipeline import analyse
from longodds.model.games import Setup
from longodds.model.reach import Reach
from longodds.model.source import code_of, codes, first_line
from longodds.reference import trials
from longodds.reference.purity import Memory, outside_influence
from longodds.reporting import notice
from longodds.results.result import TRUE_WINS
from longodds.runtime import hash_order


@dataclass(frozen=True)
class Vetted:
    yes_or_no: bool
    unrepeatable: str | None = None  # why the same deal may not give the same game


_vetted: WeakKeyDictionary[Setup, Vetted] = WeakKeyDictionary()


def give_notices(setup: Setup, silences_print: bool = True) -> None:
    """Once for each command."""
    if setup.game.address == setup.game.name:
        return
    analysis, rule = analyse(setup), setup.game.rule
    for mistake in analysis.mistakes:
        notice(mistake)
    printing = analysis.prints
    if not isinstance(analysis.outcome, Program) and "print" in Reach(rule).names:
        printing = printing or first_line(rule)
    if printing and silences_print:
        notice(f"{printing}: print is silenced here; replay shows what it says")


def winning_scores(setup: Setup, seen: Iterable[int] = ()) -> frozenset[int] | None:
    """The game's own, or else 1 if the rule answers yes or no.

    That is a fact of a compiled rule's type. For any other, the scores `seen` can overrule it.
    """
    if setup.game.wins is None and set(seen) <= {0, 1} and _vet(setup).yes_or_no:
        return TRUE_WINS
    return setup.game.wins


def why_unrepeatable(setup: Setup) -> str | None:
    return _vet(setup).unrepeatable


def _vet(setup: Setup) -> Vetted:
    if setup not in _vetted:
        program = analyse(setup).outcome
        _vetted[setup] = (
            Vetted(program.yes_or_no) if isinstance(program, Program) else _by_trials(setup)
        )
    return _vetted[setup]


def _by_trials(setup: Setup) -> Vetted:
    rule = setup.game.rule
    memory = Memory(rule)
    first = trials.outcomes(setup, list(range(trials.DEALS)))
    scores = [outcome[0] for outcome in first.values() if isinstance(outcome, tuple)]
    yes_or_no = any(isinstance(score, bool) for score in scores) and set(scores) <= {0, 1, None}
    if influence := outside_influence(rule):
        return Vetted(yes_or_no, influence)
    change = memory.change()
    deal = trials.first_difference(first, trials.outcomes(setup, list(first)[::-1]))
    if deal is not None:
        cause = change or "the rule has dice or a memory of its own"
        return Vetted(yes_or_no, f"{cause}: deal {deal} of seed {trials.SEED} went two ways")
    if (
        _may_hash_text(Reach(rule))
        and (deal := hash_order.deal_that_differs(setup, first)) is not None
    ):
        cause = (
            "the rule depends on the order of a set, or on a hash, which changes from run to run"
        )
        return Vetted(yes_or_no, f"{cause} (loop over sorted(...) of a set of text)")
    return Vetted(yes_or_no)


def _may_hash_text(reach: Reach) -> bool:
    inner = [code for function in reach.functions for code in codes(code_of(function))]
    things = [*(one for code in inner for one in code.co_consts), *(one for _, one in reach.things)]
    return (
        bool(reach.names & {"set", "frozenset", "hash"})
        or any(isinstance(thing, set | frozenset) for thing in things)
        or any(step.opname == "BUILD_SET" for code in inner for step in dis.get_instructions(code))
    )
