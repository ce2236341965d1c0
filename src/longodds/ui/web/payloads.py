"""Turns results into JSON that is already in words, so that the page works nothing out itself."""

import json
from collections.abc import Iterable
from dataclasses import asdict
from decimal import Decimal
from itertools import islice

from longodds.model.games import Game
from longodds.model.outcomes import json_value, value_text
from longodds.model.players import PlayerKind
from longodds.results.comparison import Comparison
from longodds.results.numbers import fraction_text, interval_text, one_in, percent, rounded
from longodds.results.quantities import Bounded, Estimate, Quantity, as_decimal
from longodds.results.result import Result
from longodds.results.shown import Cells, Json, as_csv
from longodds.ui.views import groups, rarity, report, score_rows
from longodds.ui.views.curve import curve
from longodds.ui.views.strategies import chart_table, situation_rows
from longodds.ui.views.suggestions import typed_cards
from longodds.ui.views.tables import write_csv
from longodds.ui.web.endless import endless_loop
from longodds.ui.web.faults import for_page

MAX_SITUATIONS = 500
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
    if _never_finished(result):
        quantity, big, label = None, "?", "no game finished"
    elif (edge := _house_edge(result)) is not None:
        chance = quantity = edge
        big, label = _signed_percent(edge, 3), "house edge"
    elif quantity is None and result.has_names:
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
    show = rounded if chance is None else _signed_percent
    if isinstance(quantity, Bounded):
        big, how = f"about {big}", "approximate, with bounds"
    elif result.method in ("simulation", "solver") and quantity is None:
        how = f"seed {result.seed}"
    if isinstance(quantity, Estimate):
        how = f"95%: {interval_text(quantity, lambda end: show(end, 3))}, seed {result.seed}"
    return {"big": big, "label": label, "how": f"{_play(result)} · {how}"}


def _never_finished(result: Result) -> bool:
    return bool(result.games) and result.unfinished == result.games and result.method != "solver"


def _house_edge(result: Result) -> Quantity | None:
    """Returns the mean loss on a bet of 1 under good play, or None for any other answer."""
    mean = result.mean
    is_good = result.play == "best" or bool(result.effort)
    if mean is None or not (result.setup.game.wording.is_bet and is_good) or result.is_too_wide:
        return None
    return Estimate(-mean.value, -mean.high, -mean.low) if isinstance(mean, Estimate) else -mean


def _signed_percent(share: Quantity | float, places: int) -> str:
    return "-" + percent(-float(share), places) if float(share) < 0 else percent(share, places)


def said(remarks: Iterable[str], game: Game) -> list[str]:
    """Returns those of the remarks that suit the page, in its words."""
    return [*filter(None, (for_page(remark, game.is_built_in) for remark in remarks))]


def _remarks(result: Result) -> list[str]:
    setup, lines = result.setup, report.remarks(result)
    is_cut_off = result.unfinished and result.method == "simulation"
    if is_cut_off and not setup.game.is_built_in and (loop := endless_loop(setup)):
        lines.insert(0, f"{loop}: in some games this loop was still going at the step limit.")
    return said(lines, setup.game)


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
    chance, drawn = result.probability, None if _never_finished(result) else curve(result)
    facts = [fact for fact in report.facts(result) if fact[0] != "Exactly"]
    measures, events = [*map(_scores, report.each_measure(result))], _events(result)
    return measures[0] | {
        "heading": report.heading(result.setup),
        "method": report.method_text(result),
        "exact": result.method in ("formula", "exact"),
        "open": result.play == "open",
        "player": result.player,
        "effort": result.effort if result.player_kind is PlayerKind.LEARNED else None,
        "headline": headline(result),
        "facts": facts[-1:] if _never_finished(result) else facts,
        "fraction": None
        if chance is None or isinstance(chance, Estimate | Decimal)
        else fraction_text(chance).split("/"),
        "remarks": _remarks(result),
        "working": result.explanation,
        "further_measures": measures[1:],
        "curve": drawn and asdict(drawn),
        "tail": _tail(result),
        "found": _found(result),
        "seed": None if result.seed is None else str(result.seed),
        "events": events,
        "event": result.setup.game.wording.event if chance is not None else "best score",
        "chance": _quantity(chance) or (events[0]["chance"] if events else None),
        "measures": [
            {"name": name, "has_mean": not one.has_names}
            for name, one in (result.measures or {}).items()
        ],
        "groups": _groups(result),
        "strategy": _strategy(result),
        "files": files(result),
    }


def files(answer: Result | Comparison) -> Json:
    """Returns the texts of an answer's JSON and CSV files."""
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
        "beyond": f"The chance of a score {report.tail_words(result)} is {percent(result.tail, 3)}."
        if result.tail is not None and result.distribution
        else None,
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
                label, chance = row.label, score_rows.chance_of_rows(one, [row])
            else:
                label, chance = (
                    value_text(row.values[-1]),
                    score_rows.chance_or_better(one, so_good),
                )
                label += " or lower" if one.low_is_better else " or higher"
            label = f"{one.score_name}: {label}"
            events[label] = label, chance, result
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


def point(number: Quantity | None) -> Json:
    """Returns a number for a chart, with whichever ends of its interval or bounds it has."""
    ends: Json = getattr(number, "finite", {})
    return {"value": None if number is None else float(number)} | ends


def _groups(result: Result) -> Json | None:
    """Returns the groups' table, a deal from each, and a column of points for each figure."""
    if not result.groups:
        return None
    values = groups.in_order(result)
    labels = [groups.label(result, value) for value in values]
    columns = [column for column in groups.in_words(result) if column[0] != "Deal"]
    replays = [result.groups[value].replay for value in values]
    return {
        "by": result.by,
        "table": [*map(list, zip(*columns, strict=True))],
        "deals": [one and {key: str(one[key]) for key in ("seed", "deal")} for one in replays],
        "figures": [
            {
                "title": title,
                "by_wins": is_chance,
                "points": [
                    {"label": label} | point(one)
                    for label, one in zip(labels, numbers, strict=True)
                ],
            }
            for title, is_chance, numbers in groups.figures(result)
        ],
        "remarks": said(groups.remarks(result), result.setup.game),
    }


def _strategy(result: Result) -> Json | None:
    """Returns the chart of good play, or else its table of situations, if either was asked for."""
    if result.chart:
        rows, notes = chart_table(result)
    elif result.shows_strategy and result.strategy:
        situations = islice(situation_rows(result.strategy), MAX_SITUATIONS + 2)
        rows, notes = [row[1:] for row in situations], []
    else:
        return None
    if rows[MAX_SITUATIONS + 1 :]:
        notes.append(f"Only the first {MAX_SITUATIONS} rows are shown.")
    down, _, across = rows[0][0].partition(" \\ ")
    return {
        "rows": [(down, *rows[0][1:]), *rows[1 : MAX_SITUATIONS + 1]],
        "across": across,
        "is_chart": bool(result.chart),
        "is_learned": result.player_kind is PlayerKind.LEARNED,
        "notes": notes,
    }
