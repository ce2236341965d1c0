"""Turns results into JSON that is already in words, so that the page works nothing out itself."""

import json
from dataclasses import asdict
from decimal import Decimal

from longodds.model.outcomes import json_value, value_text
from longodds.model.players import PlayerKind
from longodds.results.comparison import Comparison
from longodds.results.numbers import fraction_text, interval_text, one_in, percent, rounded
from longodds.results.quantities import Estimate, Quantity, as_decimal
from longodds.results.result import Result
from longodds.results.shown import Cells, Json, as_csv
from longodds.ui.views import comparison_words, rarity, report, score_rows
from longodds.ui.views.comparisons import in_words
from longodds.ui.views.curve import curve
from longodds.ui.views.suggestions import typed_cards
from longodds.ui.views.tables import write_csv
from longodds.ui.web.faults import for_page

_PLAYERS: dict[PlayerKind | None, str] = {
    PlayerKind.FIRST: "first choice",
    PlayerKind.RANDOM: "random play",
    PlayerKind.LOOKAHEAD: "lookahead",
    PlayerKind.LEARNED: "learned play",
}


def headline(result: Result) -> Json:
    """Returns a result's main figure, with a label and a line on how it was found."""
    chance = result.probability
    quantity = result.mean if chance is None else chance
    if quantity is None and result.has_names:
        commonest = max(result.best_first, key=lambda value: float(result.chance_of(value)))
        chance = quantity = result.chance_of(commonest)
        big, label = percent(chance, 3), f"chance of {commonest}"
    elif quantity is None:
        big, label = "?", "no game finished" if result.given is None else "no game counted"
    elif chance is None:
        big, label = rounded(quantity), f"mean {result.score_name}{report.scope(result)}"
        if result.is_too_wide:
            big, label = "?", f"too uncertain to tell the mean {result.score_name}"
        if report.has_too_few_games(result):
            big, label = "?", f"too few games to tell the mean {result.score_name}"
    else:
        label = "of deals can be won" if result.play == "open" else _chance_label(result)
        if isinstance(chance, Estimate) and (share := report.unsettled_text(result, chance)):
            big = share
        elif isinstance(chance, Estimate) and not chance.value:
            big = f"under {percent(chance.high, 2)}"
        else:
            big = (
                one_in(chance)
                if 0 < as_decimal(chance) < 0.2 and result.play != "open"
                else percent(chance, 3)
            )
    how = "exact" if result.method in ("formula", "exact") else "approximate"
    if isinstance(quantity, Estimate):
        show = rounded if chance is None else percent
        how = f"95%: {interval_text(quantity, lambda end: show(end, 3))}, seed {result.seed}"
    return {"big": big, "label": label, "how": f"{_play(result)} · {how}"}


def _play(result: Result) -> str:
    if report.is_by_own_policy(result):
        return "the simple policy"
    return _PLAYERS.get(result.player_kind, f"{result.play} play")


def _chance_label(result: Result) -> str:
    if result.measure and report.is_yes_no(result) and not result.splitting:
        return f"chance {report.of_measure(result.measure)}"
    return f"chance of {_event(result)}"


def _event(result: Result) -> str:
    """Returns the name of the event that the result's probability is the chance of."""
    if result.splitting and (text := rarity.event_text(result, result.splitting)):
        return text
    if result.measure and report.is_yes_no(result):
        return result.measure
    return "a winnable deal" if result.play == "open" else f"a {result.setup.game.wording.event}"


def result_payload(result: Result) -> Json:
    """Returns all that the page shows of a result, with its files for downloading."""
    chance, drawn = result.probability, curve(result)
    measures, events = [*map(_scores, report.each_measure(result))], _events(result)
    return measures[0] | {
        "heading": report.heading(result.setup),
        "method": report.method_text(result),
        "exact": result.method in ("formula", "exact"),
        "open": result.play == "open",
        "player": result.player,
        "effort": result.effort if result.player_kind is PlayerKind.LEARNED else None,
        "headline": headline(result),
        "facts": [fact for fact in report.facts(result) if fact[0] != "Exactly"],
        "fraction": None
        if chance is None or isinstance(chance, Estimate | Decimal)
        else fraction_text(chance).split("/"),
        "remarks": [*map(for_page, report.remarks(result))],
        "working": result.explanation,
        "further_measures": measures[1:],
        "curve": drawn and asdict(drawn),
        "tail": _tail(result),
        "found": _found(result),
        "seed": None if result.seed is None else str(result.seed),
        "events": events,
        "event": result.setup.game.wording.event if chance is not None else "best score",
        "chance": _quantity(chance) or (events[0]["chance"] if events else None),
        "files": _files(result),
    }


def _files(answer: Result | Comparison) -> Json:
    text = as_csv(answer)
    # There is a heading, with no scores under it.
    if isinstance(answer, Result) and text.count("\n") < 2:
        figures = {"probability": answer.probability, "mean": answer.mean}
        cells: Cells = {name: one and as_decimal(one) for name, one in figures.items()}
        text = write_csv(list(cells), [cells])
    return {"json": json.dumps(answer.to_json(), indent=1), "csv": text}


def _label(result: Result, row: score_rows.ScoreRow) -> str:
    return ("yes" if row.first else "no") if report.is_yes_no(result) else row.label


def _scores(result: Result) -> Json:
    examples, bars = result.examples or {}, score_rows.drawn_rows(result)
    is_whole = all(isinstance(value, int) for value in result.ranking.scores)
    is_whole &= not result.has_names
    is_named = result.has_names or report.is_yes_no(result)
    rows = [
        {
            "first": json_value(row.first),
            "last": json_value(row.values[-1]),
            "tick": row.short_label,
            "label": _label(result, row),
            "share": float(row.share),
            "chance": percent(row.share, 3),
            "better": "" if is_named else row.or_better_text,
            "or_better": report.or_better(result),
            "name": row.name,
            "wins": row.wins(result),
            "deal": str(examples[row.first]) if row.first in examples else None,
        }
        for row in score_rows.rows(result)
    ]
    return {
        "measure": result.measure,
        "score": result.measure or ("outcome" if is_named else result.score_name),
        "named": is_named,
        "rows": rows,
        "bars": [json_value(row.first) for row in bars],
        "sparse": bool(bars) and (not is_whole or score_rows.is_sparse(bars)),
    }


def _events(result: Result) -> list[Json]:
    """Returns the events that "k wins in n games" may ask about, likeliest question first.

    Each has a key that names the same event in any other answer.
    """
    events: dict[str, tuple[str, Quantity, Result]] = {}
    for one in sorted((result, *result.related), key=lambda one: one.play == "open"):
        if one.probability is not None and one.game == result.game:
            who = f" by {_play(one)}" * (one.play != "open" and _play(one) != "fixed play")
            key = "winnable" if one.play == "open" else "win" if "win" not in events else who
            events[key] = _event(one) + who, one.probability, one
    for one in report.each_measure(result):
        if report.is_yes_no(one):
            if one is not result and one.probability is not None:
                events[f"{one.measure}"] = _event(one), one.probability, result
            continue
        so_good = []
        for row in score_rows.rows(one):
            so_good.append(row)
            if row.or_better is None:
                label, rows = row.label, [row]
            else:
                label, rows = value_text(row.values[-1]), so_good
                label += " or lower" if one.low_is_better else " or higher"
            label = f"{one.score_name}: {label}"
            events[label] = label, score_rows.chance_of_rows(one, rows), result
    return [
        {
            "key": key,
            "label": label,
            "chance": _quantity(chance),
            "method": report.method_text(source),
        }
        for key, (label, chance, source) in events.items()
    ]


def _quantity(chance: Quantity | None) -> Json | str | None:
    if chance is None:
        return None
    return asdict(chance) if isinstance(chance, Estimate) else str(as_decimal(chance))


def _tail(result: Result) -> Json | None:
    splitting = result.splitting
    levels = [one for one in splitting.tail if one.level is not None] if splitting else []
    if not splitting or len(levels) < 2:
        return None
    return {
        "axis": rarity.tail_heading(result, splitting),
        "side": "less" if splitting.is_downward else "more",
        "points": [{"level": float(one.level or 0), **asdict(one.reached)} for one in levels],
        "table": rarity.tail_rows(result, splitting),
    }


def _found(result: Result) -> Json | None:
    """Returns a deal on which a rare event happens, or None if there is none."""
    if not (result.splitting and result.cards):
        return None
    return {
        "cards": result.cards,
        "named": bool(result.setup.pack.names),
        "typed": typed_cards(result),
        "choices": ",".join(map(str, result.choices or ())),
    }


def comparison_payload(comparison: Comparison) -> Json:
    """Returns all that the page shows of a comparison, with its files for downloading."""
    points = []
    for label, value in zip(comparison.labels, comparison.values, strict=True):
        ends = value.finite if isinstance(value, Estimate) else {}
        points.append({"label": label, "value": None if value is None else float(value)} | ends)
    return {
        "heading": comparison_words.heading(comparison),
        "method": comparison_words.method_text(comparison),
        "over": comparison.over,
        "compared": comparison_words.what_is_compared(comparison),
        "by_wins": comparison.by_wins,
        "points": points,
        "target": comparison.target,
        "nearest": comparison.nearest,
        "table": in_words(comparison),
        "remarks": [*map(for_page, comparison_words.remarks(comparison))],
        "files": _files(comparison),
    }
