"""Shows results and replays as JSON. docs/reference/results.md describes the keys."""

import sys
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from longodds.engines.replay.replay import Replay
from longodds.model.games import Setup
from longodds.model.options import as_data
from longodds.model.outcomes import Value, in_order, json_value
from longodds.results.quantities import WIDE, Bounded, Estimate, Quantity, as_decimal, digits
from longodds.results.ranking import keyed_by_text
from longodds.results.result import Result
from longodds.results.shown import FORMAT, Json, as_json
from longodds.results.splitting import Splitting
from longodds.ui.views import rarity, report


@as_json.register
def _(result: Result) -> Json:
    streak, advice, split = result.streak, result.advice, result.splitting
    table = result.strategy.table() if result.strategy and result.shows_strategy else ()
    remarks = [*result.remarks, *(rarity.remarks(result, split) if split else ())]
    remarks += [report.OUTDATED] * result.is_outdated
    return document(
        result.setup,
        method=result.method,
        bounds=result.bounds,
        not_counted=result.not_counted,
        play=result.play,
        player=result.player,
        effort=result.effort,
        wins=None if result.wins is None else [*map(json_value, in_order(result.wins))],
        probability=quantity(result.probability),
        mean=quantity(result.mean),
        variance=quantity(result.variance),
        median=None if result.median is None else json_value(result.median),
        given=quantity(result.given),
        ratio=quantity(result.ratio),
        ratio_of=result.ratio_of and list(result.ratio_of),
        replay=result.replay and {key: result.replay[key] for key in ("seed", "deal")},
        streak=streak
        and {"played": streak.played, "won": streak.won, "chance": quantity(streak.chance)},
        figures={figure.key: quantity(figure.value) for figure in result.figures} or None,
        unseen=result.unseen,
        states=result.states,
        symmetry=result.symmetry,
        advice=advice
        and applicable(
            {
                "choice": advice.choice,
                "means": [*map(quantity, advice.means)],
                "options": advice.options,
            }
        ),
        strategy=[row._asdict() | {"mean": quantity(row.mean)} for row in table] or None,
        chart=[cell._asdict() | {"words": cell.words} for cell in result.chart] or None,
        axes=list(result.axes) or None,
        games=result.games,
        seed=result.seed,
        backend=result.backend,
        resumed_games=result.resumed_games,
        stopped=result.stopped,
        unfinished=None if result.games is None else result.unfinished,
        counts=_by_outcome(result, result.counts),
        examples=_by_outcome(result, result.examples),
        cards=result.cards,
        choices=result.choices,
        splitting=split and _splitting(split),
        distribution=result.distribution
        and {
            str(k): digits(v) if isinstance(v, Fraction) else str(v)
            for k, v in _in_order(result.distribution)
        },
        tail=quantity(result.tail),
        explanation=list(result.explanation) or None,
        remarks=remarks or None,
        measures=result.measures and {name: as_json(one) for name, one in result.measures.items()},
        by=result.by,
        groups=result.groups and {str(value): as_json(one) for value, one in result.groups.items()},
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
        score=None if replay.score is None else json_value(replay.score),
        measures=replay.measures
        and {
            name: one if isinstance(one, bool) else json_value(one)
            for name, one in replay.measures.items()
        },
        left_out=replay.left_out or None,
        won=replay.won,
        unfinished=1 if replay.score is None and not replay.left_out else None,
        cards=replay.cards,
        choices=replay.choices or None,
        steps=[applicable(step) for step in steps],
    )


def _by_outcome(result: Result, numbers: Mapping[Value, int] | None) -> Json | None:
    if numbers is None or (result.splitting and not numbers):
        return None
    return keyed_by_text(numbers)


def _splitting(splitting: Splitting) -> Json:
    def score(value: Value | None) -> int | str | None:
        return None if value is None else json_value(value)

    tail = [
        {"level": score(level), "reached": quantity(reached), "exactly": quantity(exactly)}
        for level, reached, exactly in splitting.tail
    ]
    plain = ("guide", "runs", "levels", "games", "independent", "unfinished", "trouble")
    return applicable(
        {"at_least": score(splitting.event.at_least), "at_most": score(splitting.event.at_most)}
        | {key: getattr(splitting, key) for key in plain}
        | {"farthest": score(splitting.farthest), "lower_bound": splitting.lower_bound}
        | {"untaken": [side._asdict() for side in splitting.untaken] or None}
        | {"tail": [*map(applicable, tail)]}
    )


def document(setup: Setup, **keys: Any) -> Json:
    """Returns the keys that start every JSON answer, followed by those given that are not None."""
    head = {"format": FORMAT, "game": setup.game.name, "options": as_data(setup.said_options)}
    after = setup.start and {"seen": setup.start.seen, "choices": list(setup.start.choices)}
    return head | {"deck": setup.pack.shape} | applicable({"after": after} | keys)


def _in_order(chances: Mapping[Value, Quantity]) -> list[tuple[Value, Quantity]]:
    return [(value, chances[value]) for value in in_order(chances)]


def applicable(keys: Json) -> Json:
    """Returns the keys whose values are not None."""
    return {key: value for key, value in keys.items() if value is not None}


def quantity(number: Quantity | int | None) -> Json | None:
    """Returns a number as JSON: an estimate with its interval, or an exact value with any fraction.

    A value too large or too small for a float also gets its `log10`.
    """
    if number is None or isinstance(number, Estimate | Bounded):
        return None if number is None else number.finite
    number = Fraction(number) if isinstance(number, int) else number
    size = as_decimal(number)
    fits = size.copy_abs() <= sys.float_info.max
    keys: Json = {"value": float(number)} if fits else {}
    if isinstance(number, Fraction):
        keys["fraction"] = digits(number)
    if size and (not fits or size.copy_abs() < sys.float_info.min):
        keys["log10"] = float(size.copy_abs().log10(WIDE))
    return keys
