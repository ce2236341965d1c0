"""Does the page's tasks that give odds."""

import re
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from fractions import Fraction
from typing import Any

from longodds.api.arguments import one_of
from longodds.api.exact import exact
from longodds.api.odds import odds
from longodds.api.rare import rare
from longodds.api.simulate import simulate
from longodds.api.solve import solve
from longodds.compiler.pipeline import may_choose
from longodds.engines.aims import NoWorth
from longodds.engines.exact.budget import worth_counting
from longodds.engines.exact.formula import NO_TABLE, Formula
from longodds.engines.learning.first_look import TooVaried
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
from longodds.ui.web import payloads
from longodds.ui.web.faults import FieldError
from longodds.ui.web.page_request import PageRequest

MAX_GAMES = 10**11
_COUNTING_SECONDS = 20
_EVENTS = ("win", "at_least", "at_most", "outcome")


def _odds(game: Game, **arguments: Any) -> Result:
    try:
        return odds(game, **arguments)
    except NoWorth:
        notice("No outcome is said to win, so there is no best play; the rule can give its wins.")
        return odds(game, player="first", **arguments)


def _charted(asked: PageRequest, player: str | None = None) -> Result:
    """Returns best play with its chart. If that cannot be counted, a table is learned instead."""
    arguments: Json = asked.setup_arguments | {"strategy": True}
    if player == "best":
        return exact(asked.game, **arguments)
    if player is None and (worth_counting(asked.setup) or asked.game.wording.is_bet):
        with suppress(Refusal):
            return exact(asked.game, seconds=_COUNTING_SECONDS, **arguments)
    learned = odds(asked.game, player="learned", seed=asked.text("seed"), **arguments)
    return replace(learned, not_counted=None)  # Its only reason is that this player was named.


def _house_edge(asked: PageRequest) -> Result:
    """Returns a bet's answer with its chart. The figure is sent first, since it takes less time."""
    try:
        figure = exact(asked.game, seconds=_COUNTING_SECONDS, **asked.setup_arguments)
    except Refusal:
        return _charted(asked, "learned")
    so_far(lambda: figure)
    return _charted(asked, "best")


def for_gallery(asked: PageRequest) -> Json:
    """Returns the one figure for a game's tile in the gallery, from a short run if need be."""
    games = asked.game.variants.headline_games
    if games is None and not may_choose(asked.setup):  # Lookahead keeps to a time instead.
        games = 200_000
    with listening(Once()):  # A tile shows no result so far.
        if asked.game.wording.is_bet:
            return payloads.headline(exact(asked.game))
        return payloads.headline(_odds(asked.game, games=games, seed=1))


def best_answer(asked: PageRequest) -> Json:
    """Returns what `odds` gives. If the table of scores takes longer, the rest is sent first.

    A bet is worth a longer count, since its house edge is small beside any interval.
    """
    if asked.game.wording.is_bet:
        return payloads.result_payload(_house_edge(asked))
    explain = asked.setup.game.extra(Formula) is not None
    arguments: Json = (
        asked.setup_arguments | asked.texts("seed", "by", "ratio") | {"explain": explain}
    )
    result = _odds(asked.game, **arguments)
    if NO_TABLE in result.remarks:
        so_far(lambda: result)
        with suppress(Refusal):
            result = odds(asked.game, distribution=True, **arguments)
    return payloads.result_payload(result)


def simulation(asked: PageRequest) -> Json:
    """Returns the result of so many games. For open play, the deals are solved."""
    arguments = asked.setup_arguments | asked.texts("seed")
    arguments["games"] = whole(asked.request.get("games"), "games", 1, MAX_GAMES)
    if asked.player == "open":
        result = solve(asked.game, **arguments)
    else:
        result = simulate(asked.game, player=asked.player, **arguments | asked.texts("by", "ratio"))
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
    for name in ("won", "played"):
        if not str(asked.request.get(name)).strip():
            raise FieldError("give a number, such as 3", name)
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


def rare_event(asked: PageRequest) -> Json:
    """Returns what `rare` gives for the event that the request describes."""
    table, event = asked.setup_arguments, asked.text("event") or "win"
    one_of(event, "event", _EVENTS)
    asking: Json = {} if event == "win" else {event: (asked.text("value") or "").strip()}
    if "" in asking.values():
        raise FieldError("give a score, such as 24, or the name of an outcome", "value")
    try:
        result = rare(asked.game, seed=asked.text("seed"), player=asked.player, **table | asking)
    except BadInput as error:
        if "event" not in error.about:
            raise
        if event == "win":
            cause = "this game names no win, so pick a score or an outcome"
            raise FieldError(cause, "event") from None
        raise FieldError(str(error).replace(event, "the value", 1), "value") from None
    return payloads.result_payload(result)


def strategy(asked: PageRequest) -> Json:
    """Returns good play as a chart by view, or else as a table of situations."""
    if not may_choose(asked.setup):
        raise Refusal("With these options there is no choice to make.")
    try:
        result = _charted(asked, one_of(asked.text("player"), "player", ("best", "learned")))
    except TooVaried:
        if asked.game.is_built_in:
            raise Refusal("This game has too many positions for a chart.") from None
        raise
    return payloads.result_payload(result)
