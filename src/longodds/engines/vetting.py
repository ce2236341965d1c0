"""Finds what every engine needs to know of a rule first.

That is its likely slips, whether it answers yes or no, and whether its games repeat. A rule that
compiles always repeats, since the compiler follows all that it does.
"""

import dis
from collections.abc import Iterable
from dataclasses import dataclass
from weakref import WeakKeyDictionary

from longodds.compiler.ir import ops
from longodds.compiler.ir.program import Program
from longodds.compiler.pipeline import analyse
from longodds.engines.onlooking import watch_choices
from longodds.engines.question import Question
from longodds.model.games import Setup
from longodds.model.outcomes import LeftOut, Value, first_value
from longodds.model.reach import Reach
from longodds.model.source import code_of, codes, first_line
from longodds.reference import trials
from longodds.reference.purity import GlobalState, outside_influence
from longodds.reporting import notice
from longodds.results.result import TRUE_WINS
from longodds.runtime import hash_order

_VIEWED_DEALS = 50
_OF_CARDS = ("draw", "deal", "another", "left", "rank", "suit", "red", "name")


@dataclass(frozen=True)
class Vetted:
    """`Vetted` says whether a rule answers yes or no, and why its games may not repeat."""

    yes_or_no: bool
    unrepeatable: str | None = None


_vetted: WeakKeyDictionary[Setup, Vetted] = WeakKeyDictionary()


def give_notices(setup: Setup, silences_print: bool = True) -> None:
    """Gives a notice for each likely slip in a user's rule, and says if its printing is silenced.

    Each command calls this once.
    """
    if setup.game.is_built_in:
        return
    analysis, rule = analyse(setup), setup.game.rule
    for mistake in analysis.mistakes:
        notice(mistake)
    printing = analysis.prints
    if not isinstance(analysis.outcome, Program) and "print" in Reach(rule).names:
        printing = printing or first_line(rule)
    if printing and silences_print:
        notice(f"{printing}: print is silenced here; replay shows what it says")


def winning_scores(setup: Setup, seen: Iterable[Value] = ()) -> frozenset[Value] | None:
    """Returns the game's own wins, or else 1 if the rule answers yes or no, or else None.

    For a compiled rule, that is a fact of its type. For any other, the scores `seen` can overrule
    it.
    """
    game = setup.game
    if game.wins is not None or any(value not in (0, 1) for value in seen):
        return game.wins
    # A built-in rule's annotation is checked, so it need not be compiled to find out.
    says_so = game.is_built_in and game.rule.__annotations__.get("return") is bool
    return TRUE_WINS if says_so or _vet(setup).yes_or_no else None


def has_condition(setup: Setup) -> bool:
    """Returns whether the rule is known to call `deck.given`, before any game has been left out."""
    if setup.game.is_built_in:
        return False
    program = analyse(setup).outcome
    return isinstance(program, Program) and program.uses(ops.LeaveOut)


def uses_cards(setup: Setup) -> bool:
    """Returns False only for a game that is known to use dice alone."""
    if setup.game.is_built_in:
        return True
    program = analyse(setup).outcome
    if not isinstance(program, Program):
        names = Reach(setup.game.rule).names
        return "roll" not in names or not names.isdisjoint(_OF_CARDS)
    return program.uses(ops.CardsLeft) or any(source.gives_cards for source in program.sources)


def why_unrepeatable(setup: Setup) -> str | None:
    """Returns why the same deal may not always give the same game, or None if no cause is found."""
    return _vet(setup).unrepeatable


def _vet(setup: Setup) -> Vetted:
    setup = setup.origin or setup
    if setup not in _vetted:
        program = analyse(setup).outcome
        if not isinstance(program, Program):
            _vetted[setup] = _by_trials(setup)
        elif program.uses(ops.Finish):  # One type may then cover measures of different kinds.
            _vetted[setup] = Vetted(
                _says_yes_or_no(trials.outcomes(setup, list(range(trials.DEALS))))
            )
        else:
            _vetted[setup] = Vetted(program.yes_or_no)
    return _vetted[setup]


def _says_yes_or_no(played: dict[int, trials.Trial]) -> bool:
    outcomes = (trial[0] for trial in played.values() if isinstance(trial, tuple))
    values = [first_value(one) for one in outcomes if not isinstance(one, LeftOut | None)]
    return any(isinstance(value, bool) for value in values) and set(values) <= {0, 1}


def _by_trials(setup: Setup) -> Vetted:
    """Vets a rule that does not compile, by reading it and by playing some deals twice."""
    rule = setup.game.rule
    memory = GlobalState(rule)
    first = trials.outcomes(setup, list(range(trials.DEALS)))
    yes_or_no = _says_yes_or_no(first)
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
    """Returns whether the rule may depend on the hash of a text, which changes from run to run."""
    inner = [code for function in reach.functions for code in codes(code_of(function))]
    things = [*(one for code in inner for one in code.co_consts), *(one for _, one in reach.things)]
    return (
        bool(reach.names & {"set", "frozenset", "hash"})
        or any(isinstance(thing, set | frozenset) for thing in things)
        or any(step.opname == "BUILD_SET" for code in inner for step in dis.get_instructions(code))
    )


def gives_a_view(question: Question) -> bool:
    """Returns whether some choice has a view, in a few games that are played at random."""
    views: list[bool] = []
    watch_choices(question, _VIEWED_DEALS, lambda _, __, view: views.append(view is not None))
    return any(views)
