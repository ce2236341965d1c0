"""Turns a model into a result: with exact fractions if it can, and otherwise with bounds."""

import math
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from random import Random
from typing import Any

from longodds.compiler.ir.program import Program
from longodds.compiler.masked.plan import Reduction, Refine
from longodds.debug import show_debug
from longodds.engines.exact.approximation import Accounted, with_bounds
from longodds.engines.exact.budget import Meter
from longodds.engines.exact.markov.building import ModelBuilder
from longodds.engines.exact.markov.evaluators import TooDear
from longodds.engines.exact.markov.graph_kernels import OPEN, PICKED
from longodds.engines.exact.markov.model import Model, Subgraph
from longodds.engines.exact.markov.solution import SolvedModel
from longodds.engines.exact.result import ExactResult, counted_result
from longodds.engines.question import Question
from longodds.model.outcomes import FLOAT_DIGITS, LEFT_OUT, scores_among

NEGLIGIBLE = Fraction(1, 10**12)  # Games with less than this chance in all may be left unfollowed.
MOST_FRACTION_WORK = 2_500_000  # Where decimals will do, fractions get no more work than this.
_WALKS, _WALK_STEPS = 20, 1000
_SETTLED = 1e-10  # A mean has settled if following more games changes it by less than this share.
_FOLLOWED = (
    "The mean is of the games that were followed. The rest have a chance of under 1 in a trillion, "
    "but the rule sets no limit on their score."
)


def solve(model: Model, question: Question, meter: Meter) -> SolvedModel:
    """Solves a whole model in fractions, or else in floats if the budget allows that."""
    may_approximate = meter.budget.may_approximate
    share = min(meter.whole_work / 2, MOST_FRACTION_WORK) if may_approximate else math.inf
    try:
        solution = SolvedModel(model, question.aim, meter, until=meter.work + share)
    except TooDear as refusal:
        if not may_approximate:
            raise TooDear(f"{refusal}. --approximate gives decimals with proved bounds") from None
        show_debug("plan", f"The model is solved in floats, since {refusal}.")
        solution = SolvedModel(model, question.aim, meter, in_floats=True)
    if solution.moments and solution.last_listed is None and question.aim.wins:
        raise Refine("The chance of a win needs the running total.", Reduction.TOTALS)
    if model.unit != 1:
        scores = scores_among(one for one in solution.chances if one is not LEFT_OUT)  # type: ignore[misc]
        if any(abs(score / model.unit) >= 10 ** (FLOAT_DIGITS - 4) for score in scores):
            raise Refine("The scores are floats that may be rounded.", Reduction.TOTALS)
    return solution


def nearest_result(question: Question, solution: SolvedModel, **known: Any) -> ExactResult:
    """Returns the result that a solution's chances give, as though they were exact."""
    chances = solution.chances
    if solution.moments:
        given = 1 - chances.get(LEFT_OUT, 0)
        known |= {
            "mean": solution.moments[0].value,
            "variance": solution.moments[1].value,
            "tail": (1 - sum(chances.values(), Fraction(0))) / given,
            "lists_highest": solution.direction < 0,
        }
    elif solution.in_floats:
        known["whole"] = sum(chances.values())
    return counted_result(question, chances, **known)


def solved_result(question: Question, solution: SolvedModel, **known: Any) -> ExactResult:
    """Returns the result of a whole model."""
    result = nearest_result(question, solution, **known)
    return with_bounds(result, Accounted(solution), "proved") if solution.in_floats else result


def remainder_of(model: Model, meter: Meter) -> Fraction | None:
    """Returns the most chance that any play has of reaching an open state, if it is tiny."""
    dice = Random(0)
    if any(_walk_ends_open(model, dice, meter) for _ in range(_WALKS)):
        return None
    from longodds.engines.exact.markov.in_floats import FloatEvaluator

    still_open = range(bytes(model.kinds).index(OPEN), len(model))
    meter.count(0, len(still_open))
    evaluator = FloatEvaluator(Subgraph(model, meter), meter)
    remainder = evaluator.backward(dict.fromkeys(still_open, 1)).values.at_most(0)
    return Fraction(remainder) if remainder < NEGLIGIBLE else None


def _walk_ends_open(model: Model, dice: Random, meter: Meter) -> bool:
    """Plays a game at random. If it reaches an open state, those are clearly not negligible."""
    state = 0
    for _ in range(_WALK_STEPS):
        if not (links := model.links(state)):
            break
        meter.work += len(links)
        labels = map(model.label, links)
        chances = (
            None if model.kinds[state] == PICKED else [top / bottom for top, bottom, _ in labels]
        )
        state = model.targets[dice.choices(links, chances)[0]]
    return bool(model.kinds[state] == OPEN)


def partial_result(
    question: Question,
    program: Program,
    builder: ModelBuilder,
    meter: Meter,
    known: Callable[[], dict[str, Any]],
) -> ExactResult | None:
    """Returns the result of the states explored so far, or None if the rest may matter too much."""
    model = builder.model(builder.expanded)
    if (remainder := remainder_of(model, meter)) is None:
        return None
    solution = SolvedModel(model, question.aim, meter, in_floats=True)
    errors = Accounted(solution, remainder, program)
    result = with_bounds(nearest_result(question, solution, **known()), errors, "remainder")
    chances: list[Any] = [
        one.probability for one in _measures(result) if one.probability is not None
    ]
    if any(one.high - one.low > one.value / 1e6 for one in chances):
        return None  # The chance is itself so small that what was left out could swamp it.
    if all(
        one.mean is None or math.isfinite(one.mean.high - one.mean.low) for one in _measures(result)
    ):
        return result
    # Scores that grow faster than their chances shrink have no mean, however few games are left.
    fewer = SolvedModel(
        builder.model(builder.expanded * 2 // 3), question.aim, meter, in_floats=True
    )
    earlier = nearest_result(question, fewer, **known()) if fewer.chances else None
    if earlier is None or not all(map(_has_settled, _means(result), _means(earlier))):
        return None
    pairs = zip(_measures(result), _measures(earlier), strict=True)
    if not all(_has_settled(ours.variance, theirs.variance) for ours, theirs in pairs):
        measures = {
            one.measure: replace(one, variance=None) for one in _measures(result) if one.measure
        }
        result = replace(result, variance=None, measures=measures or None)
    return replace(result, remarks=(*result.remarks, _FOLLOWED))


def _measures(result: ExactResult) -> list[Any]:
    return list((result.measures or {"": result}).values())


def _means(result: ExactResult) -> list[Any]:
    return [one.mean for one in _measures(result)]


def _has_settled(ours: Any, theirs: Any) -> bool:
    return ours is None or math.isclose(ours, theirs, rel_tol=_SETTLED, abs_tol=1e-12)
