"""JSON and CSV. docs/results.md describes both."""

import csv
import io
import sys
from dataclasses import asdict
from fractions import Fraction
from typing import Any

from longodds.engines.replay.replay import Replay
from longodds.model.games import Setup
from longodds.results.quantities import WIDE, Estimate, Quantity, as_decimal, digits
from longodds.results.result import Result
from longodds.results.shown import FORMAT, Json, as_json
from longodds.ui.views.report import shares


@as_json.register
def _(result: Result) -> Json:
    streak, advice = result.streak, result.advice
    table = result.strategy.table() if result.strategy and result.shows_strategy else ()
    return document(
        result.setup,
        method=result.method,
        play=result.play,
        player=result.player,
        wins=None if result.wins is None else sorted(result.wins),
        probability=quantity(result.probability),
        mean=quantity(result.mean),
        variance=quantity(result.variance),
        median=result.median,
        streak=streak
        and {"played": streak.played, "won": streak.won, "chance": quantity(streak.chance)},
        figures={figure.key: quantity(figure.value) for figure in result.figures} or None,
        states=result.states,
        symmetry=result.symmetry,
        advice=advice and {"choice": advice.choice, "means": [*map(quantity, advice.means)]},
        strategy=[row._asdict() | {"mean": quantity(row.mean)} for row in table] or None,
        games=result.games,
        seed=result.seed,
        backend=result.backend,
        resumed_games=result.resumed_games,
        stopped=result.stopped,
        unfinished=None if result.games is None else result.unfinished,
        counts=None if result.counts is None else {str(k): v for k, v in result.counts.items()},
        examples=None
        if result.examples is None
        else {str(k): v for k, v in result.examples.items()},
        distribution=result.distribution
        and {str(k): digits(v) for k, v in sorted(result.distribution.items())},
        explanation=list(result.explanation) or None,
        remarks=list(result.remarks) or None,
        related=[as_json(other) for other in result.related] or None,
    )


@as_json.register
def _(replay: Replay) -> Json:
    steps = [
        {"text": step.text, "card": step.card, "changes": step.changes or None}
        for step in replay.steps
    ]
    return document(
        replay.setup,
        seed=replay.seed,
        deal=replay.deal,
        score=replay.score,
        won=replay.won,
        unfinished=1 if replay.score is None else None,
        cards=replay.cards,
        choices=replay.choices or None,
        steps=[applicable(step) for step in steps],
    )


def document(setup: Setup, **keys: Any) -> Json:
    options = {
        name: list(value) if isinstance(value, tuple) else value
        for name, value in setup.options.items()
    }
    head = {"format": FORMAT, "game": setup.game.name, "options": options}
    return head | {"deck": setup.pack.shape} | applicable(keys)


def applicable(keys: Json) -> Json:
    return {key: value for key, value in keys.items() if value is not None}


def quantity(number: Quantity | int | None) -> Json | None:
    if number is None or isinstance(number, Estimate):
        return None if number is None else asdict(number)
    number = Fraction(number) if isinstance(number, int) else number
    size = as_decimal(number)
    fits = size.copy_abs() <= sys.float_info.max
    keys: Json = {"value": float(number)} if fits else {}
    if isinstance(number, Fraction):
        keys["fraction"] = digits(number)
    if size and (not fits or size.copy_abs() < sys.float_info.min):
        keys["log10"] = float(size.copy_abs().log10(WIDE))
    return keys


def as_csv(result: Result) -> str:
    """The score table. It holds numbers only, so nothing in it can pass for a formula."""
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    sampled = result.counts is not None
    extra = (
        ["games", "low", "high", "seed", "example_deal"]
        if sampled
        else ["numerator", "denominator"]
    )
    writer.writerow(["score", "chance", "this_good_or_better", *extra])
    total = as_decimal(0)
    for score, share in shares(result).items():
        total, chance = WIDE.add(total, share), result.chance_of(score)
        cells: list[object] = []
        if isinstance(chance, Estimate) and result.counts and result.examples:
            cells = [
                result.counts[score],
                chance.low,
                chance.high,
                result.seed,
                result.examples[score],
            ]
        elif isinstance(chance, Fraction):
            cells = [digits(chance.numerator), digits(chance.denominator)]
        writer.writerow([score, f"{share:.12g}", f"{total:.12g}", *cells])
    return text.getvalue()
