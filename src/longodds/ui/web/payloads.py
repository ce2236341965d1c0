"""Results as the page wants them: already in words, so that it works nothing out itself."""

import json
from dataclasses import asdict
from decimal import Decimal

from longodds.api.games import listing
from longodds.compiler.pipeline import may_choose
from longodds.engines.replay.replay import Moment, Replay
from longodds.engines.solve.solver import TunedSolver
from longodds.errors import LongoddsError
from longodds.model.games import Game
from longodds.model.options import spell
from longodds.model.outcomes import json_value
from longodds.results.numbers import fraction_text, one_in, percent, rounded
from longodds.results.quantities import Estimate, as_decimal
from longodds.results.result import Result
from longodds.results.shown import Json, as_csv
from longodds.ui.views import report, score_rows
from longodds.ui.views.curve import curve

MAX_STEPS_SENT = 1500


def game_payload(key: str, game: Game) -> Json:
    try:
        playable = may_choose(game.setup(game.variants.solving))
    except LongoddsError:
        playable = False
    controls = [
        {
            "name": name,
            "value": spell(value),
            "words": ("true", "false")
            if isinstance(value, bool)
            else game.variants.words.get(name),
        }
        for name, value in game.defaults.items()
    ]
    deck: Json = {"ranks": game.ranks, "suits": game.suits, "packs": game.packs}
    if game.deck is not None:
        deck = {"deck": game.setup().pack.deck_list}
    elif isinstance(game.ranks, str):
        deck = {}
    return {
        "key": key,
        "title": game.title,
        "rules": listing(game).rules,
        "own": game.address != game.name,
        "options": controls,
        "deck": deck,
        "playable": playable,
        "solvable": playable or game.extra(TunedSolver) is not None,
    }


def headline(result: Result) -> Json:
    chance, game = result.probability, result.setup.game
    quantity = result.mean if chance is None else chance
    if quantity is None and result.has_names:
        commonest = max(result.best_first, key=lambda value: float(result.chance_of(value)))
        chance = quantity = result.chance_of(commonest)
        big, label = percent(chance, 3), f"chance of {commonest}"
    elif quantity is None:
        big, label = "?", "no game finished" if result.given is None else "no game counted"
    elif chance is None:
        big, label = rounded(quantity), f"mean {result.score_name}{report.scope(result)}"
    else:
        label = (
            "of deals can be won" if result.play == "open" else f"chance of a {game.wording.event}"
        )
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
        how = f"95%: {show(quantity.low, 3)} to {show(quantity.high, 3)}, seed {result.seed}"
    play = {"first": "first choice", "random": "random play", "lookahead": "lookahead"}.get(
        result.player or "", f"{result.play} play"
    )
    return {"big": big, "label": label, "how": f"{play} · {how}"}


def result_payload(result: Result) -> Json:
    chance, examples, drawn = result.probability, result.examples or {}, curve(result)
    bars = score_rows.drawn_rows(result)
    is_whole = all(isinstance(value, int) for value in result.best_first)
    rows = [
        {
            "first": json_value(row.first),
            "last": json_value(row.values[-1]),
            "tick": row.short_label,
            "label": row.label,
            "share": float(row.share),
            "chance": percent(row.share, 3),
            "better": row.or_better_text,
            "name": row.name,
            "wins": row.wins(result),
            "deal": str(examples[row.first]) if row.first in examples else None,
        }
        for row in score_rows.rows(result)
    ]
    if report.is_yes_no(result):
        for row in rows:
            row["label"] = "yes" if row["first"] else "no"
    # In a game that names no win, the best score stands for one.
    basis = (
        chance
        if chance is not None or not result.best_first
        else result.chance_of(result.best_first[0])
    )
    payload: Json = {
        "heading": report.heading(result.setup),
        "method": report.method_text(result),
        "open": result.play == "open",
        "player": result.player,
        "headline": headline(result),
        "facts": [fact for fact in report.facts(result) if fact[0] != "Exactly"],
        "fraction": None
        if chance is None or isinstance(chance, Estimate | Decimal)
        else fraction_text(chance).split("/"),
        "remarks": report.remarks(result),
        "working": result.explanation,
        "score": "outcome" if report.is_yes_no(result) else result.score_name,
        "rows": rows,
        "bars": [json_value(row.first) for row in bars],
        "sparse": bool(bars) and (not is_whole or score_rows.is_sparse(bars)),
        "curve": drawn and asdict(drawn),
        "seed": None if result.seed is None else str(result.seed),
        "event": result.setup.game.wording.event if chance is not None else "best score",
        "chance": None
        if basis is None
        else asdict(basis)
        if isinstance(basis, Estimate)
        else str(as_decimal(basis)),
    }
    files = {"json": json.dumps(result.to_json(), indent=1), "csv": as_csv(result)}
    return payload | {"files": files}


def steps_payload(steps: list[Moment]) -> list[Json]:
    if len(steps) > MAX_STEPS_SENT:
        gap = Moment(
            f"({len(steps) - MAX_STEPS_SENT:,} steps are left out)", layout=steps[-1].layout
        )
        steps = [*steps[: MAX_STEPS_SENT - 1], gap, steps[-1]]
    return [asdict(step) for step in steps]


def replay_payload(replay: Replay) -> Json:
    return {
        "deal": report.deal_text(replay),
        "named": bool(replay.setup.pack.names),
        "steps": steps_payload(replay.steps),
        "offered": replay.offered,
        "choices": replay.choices,
        "score": None if replay.score is None else json_value(replay.score),
        "ending": None if replay.offered else report.ending(replay),
    }
