"""Does the page's tasks that give odds."""

import re
from contextlib import suppress
from decimal import Decimal
from fractions import Fraction
from itertools import islice
from typing import Any

from longodds.api.arguments import one_of
from longodds.api.compare import compare
from longodds.api.exact import exact
from longodds.api.odds import odds
from longodds.api.question import PLAYER_NAMES
from longodds.api.rare import rare
from longodds.api.simulate import simulate
from longodds.api.solve import solve
from longodds.compiler.pipeline import may_choose
from longodds.engines.aims import NoWorth
from longodds.engines.exact.formula import NO_TABLE, Formula
from longodds.errors import BadInput, Refusal
from longodds.inputs import whole
from longodds.model.games import Game
from longodds.model.outcomes import Value
from longodds.reporting import Once, listening, notice, so_far
from longodds.results.numbers import chance_text
from longodds.results.quantities import Estimate, Quantity
from longodds.results.result import Result, read_streak
from longodds.results.shown import Json
from longodds.results.streaks import at_least
from longodds.ui.views import report
from longodds.ui.views.strategies import chart_table, situation_rows
from longodds.ui.web import payloads
from longodds.ui.web.faults import FieldError
from longodds.ui.web.page_request import PageRequest

MAX_GAMES = 10**11
MAX_SITUATIONS = 500
_EVENTS = ("win", "at_least", "at_most", "outcome")


def _odds(game: Game, **arguments: Any) -> Result:
    try:
        return odds(game, **arguments)
    except NoWorth:
        notice("No outcome is said to win, so there is no best play; the rule can give its wins.")
        return odds(game, player="first", **arguments)


def for_gallery(asked: PageRequest) -> Json:
    """Returns the one figure for a game's tile in the gallery, from a short run if need be."""
    games = asked.game.variants.headline_games
    if games is None and not may_choose(asked.setup):  # Lookahead keeps to a time instead.
        games = 200_000
    with listening(Once()):  # A tile shows no result so far.
        return payloads.headline(_odds(asked.game, games=games, seed=1))


def best_answer(asked: PageRequest) -> Json:
    """Returns what `odds` gives. If the table of scores takes longer, the rest is sent first."""
    explain = asked.setup.game.extra(Formula) is not None
    arguments: Json = asked.setup_arguments | {"seed": asked.text("seed"), "explain": explain}
    result = _odds(asked.game, **arguments)
    if NO_TABLE in result.remarks:
        so_far(lambda: result)
        with suppress(Refusal):
            result = odds(asked.game, distribution=True, **arguments)
    return payloads.result_payload(result)


def simulation(asked: PageRequest) -> Json:
    """Returns the result of so many games. For open play, the deals are solved."""
    table, seed = asked.setup_arguments, asked.text("seed")
    games = whole(asked.request.get("games"), "games", 1, MAX_GAMES)
    if asked.player == "open":
        result = solve(asked.game, games=games, seed=seed, **asked.handing_over().setup_arguments)
    else:
        result = simulate(asked.game, games=games, seed=seed, player=asked.player, **table)
    assert isinstance(result, Result)
    return payloads.result_payload(result)


def example(asked: PageRequest) -> Json:
    """Returns the number of a deal whose score lies in the range asked for."""
    ends = [str(asked.request.get(end)) for end in ("first", "last")]
    goals: list[Json] = [{"games": 2000}, {"seconds": 3}]
    for goal in goals:
        result = simulate(
            asked.game, seed=asked.text("seed"), **asked.who | asked.setup_arguments | goal
        )
        measure = (result.measures or {}).get(asked.text("measure") or "", result)
        found = (measure.examples or {}).items()
        if deals := [deal for score, deal in found if _lies_between(score, ends)]:
            return {"deal": str(min(deals))}
    raise Refusal(
        f"That is too rare to show: none of {result.games:,} games ended so. Try the Rare tab."
    )


def _lies_between(value: Value, ends: list[str]) -> bool:
    if isinstance(value, str):
        return value in ends
    scores = [Fraction(end) for end in ends if re.fullmatch(r"-?\d{1,40}(/[1-9]\d{0,400})?", end)]
    return bool(scores) and min(scores) <= value <= max(scores)


def streak(asked: PageRequest) -> Json:
    """Returns the chance of at least so many wins in so many games, in words."""
    played, won = read_streak(asked.text("played") or "", asked.text("won")) or (1, 1)
    given = asked.request.get("chance")
    try:
        chance: Quantity = Estimate(**given) if isinstance(given, dict) else Decimal(str(given))
        ends = vars(chance).values() if isinstance(chance, Estimate) else [chance]
        sound = all(0 <= end <= 1 for end in ends)
    except (TypeError, ArithmeticError):
        sound = False
    if not sound:
        raise BadInput("chance must lie between 0 and 1")
    return {"text": chance_text(at_least(won, played, chance))}


def comparison(asked: PageRequest) -> Json:
    """Returns a comparison over one name.

    Decks and policies may not vary, since their values could name files.
    """
    table = asked.setup_arguments
    name, values = (asked.text("over") or "").strip(), asked.text("values") or ""
    if name == "deck":
        raise FieldError("the page varies one card of a deck, and not the whole list", "over")
    player = asked.text("player") and asked.player
    try:
        for value in values.split(",") if name == "player" else ():
            one_of(value.strip(), "each player", PLAYER_NAMES)
        if not re.search(r",|\.\.", values):
            raise BadInput("give two values or more, such as 1,2 or 4..8")
        more: Json = asked.texts("seed", "target", "room") | {
            "player": None if name == "player" else player
        }
        found = compare(asked.game, over=(name, values), **table | more)
    except (BadInput, Refusal) as error:
        start = re.match(
            r"seed|(?:these rows .*)?target|(?:in the row .*(?:--|: ))room", str(error)
        )
        raise FieldError(error, start[0].split()[-1].lstrip("-") if start else "values") from None
    return payloads.comparison_payload(found)


def rare_event(asked: PageRequest) -> Json:
    """Returns what `rare` gives for the event that the request describes."""
    table, event = (
        asked.setup_arguments,
        one_of(asked.text("event") or "win", "event", _EVENTS) or "win",
    )
    asking: Json = {} if event == "win" else {event: (asked.text("value") or "").strip()}
    if "" in asking.values():
        raise FieldError("give a score, such as 24, or the name of an outcome", "value")
    try:
        result = rare(asked.game, seed=asked.text("seed"), player=asked.player, **table | asking)
    except BadInput as error:
        if "names no win" in str(error):
            raise FieldError(
                "this game names no win, so pick a score or an outcome", "event"
            ) from None
        if re.match(r"at_|outcome", str(error)):
            raise FieldError(re.sub(r"^\w+", "the value", str(error)), "value") from None
        raise
    return payloads.result_payload(result)


def strategy(asked: PageRequest) -> Json:
    """Returns best play as a chart by view, or else as a table of situations."""
    if not may_choose(asked.setup):
        raise Refusal("With these options there is no choice to make.")
    result = exact(asked.game, strategy=True, **asked.setup_arguments)
    assert result.strategy
    rows, notes = chart_table(result)
    if not result.chart:
        rows = [row[1:] for row in islice(situation_rows(result.strategy), MAX_SITUATIONS + 2)]
    if rows[MAX_SITUATIONS + 1 :]:
        notes.append(f"Only the first {MAX_SITUATIONS} rows are shown.")
    return {
        "heading": report.heading(result.setup),
        "method": report.method_text(result),
        "headline": payloads.headline(result),
        "rows": rows[: MAX_SITUATIONS + 1],
        "is_chart": bool(result.chart),
        "notes": notes,
    }
