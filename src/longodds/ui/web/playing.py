"""Does the page's tasks that lay a game on the table."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from longodds.api.arguments import read_choices
from longodds.api.exact import exact
from longodds.api.replay import replay
from longodds.api.solve import solve
from longodds.engines.replay.narrator import OwnTable
from longodds.engines.replay.replay import Moment, Replay
from longodds.engines.replay.watch import watch_game
from longodds.engines.solve.solutions import LOST, UNDECIDED, WON, Solutions
from longodds.engines.vetting import winning_scores
from longodds.errors import BadInput, Refusal
from longodds.model.cards import Card
from longodds.model.deck import dealt
from longodds.model.games import Setup
from longodds.model.outcomes import json_value
from longodds.model.players import SEATS
from longodds.reporting import Silence, listening
from longodds.results.numbers import chance_text, percent, rounded
from longodds.results.shown import Json
from longodds.ui.views import report
from longodds.ui.views.solutions import verdict_text
from longodds.ui.web.adviser import Adviser, adviser_for
from longodds.ui.web.faults import FieldError
from longodds.ui.web.handles import moves_on_offer
from longodds.ui.web.page_request import PageRequest

MAX_STEPS_SENT = 1500
_STEP_KEYS = ("text", "changes", "layout")
_WINNABLE = {
    WON: "Yes: knowing every card, it can still be won.",
    LOST: "No: no line of play wins from here.",
    UNDECIDED: "Undecided: the search reached its limit.",
}


def _steps_payload(setup: Setup, scenes: list[Moment], cards: int) -> Json:
    if len(scenes) > MAX_STEPS_SENT:
        gap = Moment(
            f"({len(scenes) - MAX_STEPS_SENT:,} steps are left out)", layout=scenes[-1].layout
        )
        scenes = [*scenes[: MAX_STEPS_SENT - 1], gap, scenes[-1]]
    return {
        "heading": report.heading(setup),
        "named": bool(setup.pack.names),
        "size": cards,
        "steps": [
            {key: one for key, one in asdict(scene).items() if key in _STEP_KEYS}
            for scene in scenes
        ],
    }


def _replay_payload(game: Replay) -> Json:
    return _steps_payload(game.setup, game.scenes, len(game.cards)) | {
        "deal": report.deal_text(game),
        "offered": game.offered,
        "choices": game.choices,
        "score": None if game.score is None else json_value(game.score),
        "ending": None if game.offered else report.ending(game),
    }


def replayed(asked: PageRequest) -> Json:
    """Returns the steps of one deal, as the named player plays it."""
    asked.dealt  # noqa: B018 (This blames the right field for a bad deal.)
    where = asked.texts("seed", "deal", "cards", "choices")
    return _replay_payload(replay(asked.game, **asked.who | where | asked.setup_arguments))


def solved(asked: PageRequest) -> Json:
    """Returns one deal's verdict under open play, with the steps of the best line found."""
    table, where = asked.setup_arguments, asked.texts("seed", "deal", "cards")
    try:
        solutions = solve(asked.game, **where | table)
    except BadInput as error:
        is_of_cards = where["cards"] and not str(error).startswith("seed")
        raise (FieldError(error, "cards") if is_of_cards else error) from None
    if not isinstance(solutions, Solutions):
        raise FieldError("name every card here; the command line takes unseen ones", "cards")
    solution, *others = solutions.deals
    if others:
        raise FieldError(f"give one deal of cards, not {len(solutions.deals)}", "cards")
    if solution._steps:
        shown = _steps_payload(asked.setup, solution._steps, asked.setup.pack.size) | {
            "deal": "Open play"
        }
    else:
        moves: Any = solution.moves
        shown = _replay_payload(replay(asked.game, choices=moves, **where | table))
    return shown | {"verdict": verdict_text(solutions, solution)}


def _game_after(
    asked: PageRequest, more: Sequence[int] = (), order: list[Card] | None = None
) -> Replay:
    """Plays the request's choices, and then `more`.

    A game with a policy of its own then follows it, unless it is played `by_hand`.
    """
    table, picks = asked.dealt, [*read_choices(asked.text("choices")), *more]
    follows = None if asked.request.get("by_hand") else asked.setup.game.variants.default_player
    seat, order = SEATS[follows] if follows else None, order or table.order
    return watch_game(
        asked.setup, table.seed, table.deal, order, picks, seat, for_player=not follows
    )


def played(asked: PageRequest) -> Json:
    """Returns the game after the user's choices so far, with the moves that are now on offer."""
    game = _game_after(asked)
    moves = moves_on_offer(game, lambda pick, order: _game_after(asked, [pick], order))
    return _replay_payload(game) | {
        "moves": moves,
        "has_win": winning_scores(asked.setup) is not None,
    }


def _adviser(asked: PageRequest) -> Adviser:
    """Returns the adviser. If only part of the pack was typed in, it assumes only those cards."""
    setup, order = asked.setup, asked.dealt.order
    is_short = order is not None and len(order) < setup.pack.size
    return adviser_for(setup.with_only(order) if order and is_short else setup)


def advice(asked: PageRequest) -> Json:
    """Returns a hint for the next choice, by best play if that can be counted or else lookahead."""
    game, adviser = _game_after(asked), _adviser(asked)
    if not game.offered:
        raise BadInput("the game is over by then")
    with listening(Silence()):
        best = adviser.counted_for(game)
        if best is None or best.strategy is None:
            choice = adviser.looked_ahead(asked.dealt, game.choices)
            return {"choice": choice, "means": [], "exact": False}
    choice, means = best.strategy.advice(game._observations)
    if report.values_are_chances(best):
        texts = [f"wins {percent(mean, 3)}" for mean in means]
    else:
        texts = [f"mean {best.score_name} {rounded(mean)}" for mean in means]
    return {"choice": choice, "means": texts, "exact": True}


def winnable(asked: PageRequest) -> Json:
    """Returns whether the game can still be won by someone who knows every card."""
    game, (seed, deal, order, _) = _game_after(asked), asked.dealt
    if winning_scores(asked.setup) is None:
        raise Refusal("this game names no win")
    with listening(Silence()):
        verdict = _adviser(asked).solver.verdict_after(seed, deal or 0, order, game.choices)
    return {"verdict": verdict, "text": _WINNABLE[verdict]}


def rating(asked: PageRequest) -> Json:
    """Returns how likely a finished game's outcome was, or a score at least as good, in words."""
    score = _game_after(asked).score
    if score is None:
        raise BadInput("the game has no score yet")
    with listening(Silence()):
        result = _adviser(asked).scores
    label, values = "This outcome", [score]
    if not (isinstance(score, str) or report.is_yes_no(result)):
        sign = -1 if result.low_is_better else 1
        others = (one for one in result.best_first if not isinstance(one, str))
        label = report.or_better(result)
        values += [one for one in others if sign * one > sign * score]
    share = chance_text(result.chance_of(*values))
    return {"text": f"{label}, with {result.setup.pack}: {share}. {report.method_text(result)}"}


def own_table(asked: PageRequest) -> Json:
    """Returns the table of a game that a person plays by turning cards, with its mean score."""
    setup, table = asked.setup, asked.setup.game.extra(OwnTable)
    if table is None:
        raise Refusal("this game is not played by turning cards")
    cards = dealt(setup.pack, asked.dealt.seed, asked.dealt.deal or 0)
    return table.after(setup, cards, read_choices(asked.text("turned"))) | {
        "heading": report.heading(setup),
        "mean": rounded(exact(asked.game, **asked.setup_arguments).mean or 0),
    }
