"""Does the page's tasks that lay a game on the table."""

from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from longodds.api.arguments import read_choices
from longodds.api.exact import exact
from longodds.api.replay import replay
from longodds.api.solve import solve
from longodds.engines.replay.narrator import OwnTable
from longodds.engines.replay.replay import Layout, Moment, Replay
from longodds.engines.replay.watch import watch_game
from longodds.engines.solve.solutions import LOST, UNDECIDED, WON, Solution, Solutions
from longodds.engines.vetting import winning_scores
from longodds.errors import BadInput, Refusal, blaming
from longodds.model.cards import Card, so_many
from longodds.model.deck import dealt
from longodds.model.games import Setup
from longodds.model.outcomes import json_value
from longodds.model.players import SEATS
from longodds.reference.steps import step_limit_after
from longodds.reporting import Silence, listening
from longodds.results.numbers import chance_text, percent, rounded
from longodds.results.shown import Json
from longodds.ui.views import report
from longodds.ui.views.solutions import verdict_text
from longodds.ui.web.adviser import Adviser, adviser_for, as_usual
from longodds.ui.web.endless import endless_loop
from longodds.ui.web.faults import FieldError, for_page
from longodds.ui.web.handles import moves_on_offer
from longodds.ui.web.page_request import PageRequest
from longodds.ui.web.placing import Placing

MAX_STEPS_SENT = 1500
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
        "heading": report.heading(as_usual(setup)),
        "named": bool(setup.pack.names),
        "size": cards,
        "steps": [
            {"text": scene.text, "changes": scene.changes, "layout": _layout_payload(scene.layout)}
            for scene in scenes
        ],
    }


def _layout_payload(layout: Layout) -> Json:
    return {name: [*map(vars, piles)] for name, piles in layout.items()}


def _replay_payload(game: Replay, scenes: list[Moment] | None = None) -> Json:
    """Returns a game for the table. Any `scenes` take the place of its own."""
    ending = None if game.offered else report.ending(game)
    if ending and game.score is None and not game.left_out and not game.setup.game.is_built_in:
        loop = endless_loop(game.setup)
        ending += f" See the loop at {for_page(str(loop))}." * bool(loop)
    return _steps_payload(game.setup, scenes or game.scenes, len(game.cards)) | {
        "deal": report.deal_text(game),
        "offered": game.offered,
        "choices": game.choices,
        "score": None if game.score is None else json_value(game.score),
        "ending": ending,
    }


def replayed(asked: PageRequest) -> Json:
    """Returns the steps of one deal, as the named player plays it."""
    where = asked.texts("seed", "deal", "cards", "choices")
    return _replay_payload(replay(asked.game, **asked.who | where | asked.setup_arguments))


def solved(asked: PageRequest) -> Json:
    """Returns one deal's verdict under open play, with the steps of the best line found."""
    if asked.text("choices"):
        return _solved_from_here(asked)
    table, where = asked.setup_arguments, asked.texts("seed", "deal", "cards")
    with blaming("cards"):
        solutions = solve(asked.game, **where | table)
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
        game = replay(asked.game, choices=moves, **where | table)
        shown = _replay_payload(game, Placing(game.scenes, "").scenes)
    return shown | {"verdict": verdict_text(solutions, solution)}


def _solved_from_here(asked: PageRequest) -> Json:
    """Returns the verdict for a game in progress, and the step `first` at which its line starts."""
    game = so_far = _game_after(asked)
    solution = _solution_after(asked, so_far)
    line: Any = solution.moves
    if line[len(so_far.choices) :]:
        game = _game_after(asked, line[len(so_far.choices) :])
    made = so_many(len(so_far.choices), "move")
    return _replay_payload(game, Placing(game.scenes, asked.text("places") or "").scenes) | {
        "deal": f"{report.deal_text(game)}, after your {made}",
        "first": len(so_far.scenes) - 1,
        "verdict": verdict_text(Solutions(setup=asked.setup, deals=[solution]), solution),
    }


def _solution_after(asked: PageRequest, game: Replay) -> Solution:
    seed, deal, order, _ = asked.dealt
    with listening(Silence()):
        return _adviser(asked).solver.solve_after(seed, deal or 0, order, game.choices)


def _game_after(
    asked: PageRequest, more: Sequence[int] = (), order: list[Card] | None = None
) -> Replay:
    """Plays the request's choices, and then `more`.

    A game with a policy of its own then follows it, unless it is played `by_hand`.
    """
    table, picks = asked.dealt, [*read_choices(asked.text("choices")), *more]
    follows = None if asked.request.get("by_hand") else asked.setup.game.variants.default_player
    seat, order = SEATS[follows] if follows else None, order or table.order
    steps = step_limit_after(asked.setup, len(picks))
    return watch_game(
        asked.setup, table.seed, table.deal, order, picks, seat, steps, for_player=not follows
    )


def played(asked: PageRequest) -> Json:
    """Returns the game after the user's choices so far, with the moves that are now on offer."""
    game = _game_after(asked)
    placing = Placing(game.scenes, asked.text("places") or "")
    moves = placing.moves(
        moves_on_offer(game, lambda pick, order: _game_after(asked, [pick], order))
    )
    return _replay_payload(game, placing.scenes) | {
        "moves": [*map(asdict, moves)],
        "scenes": len(game.scenes),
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
            choice, reason = adviser.looked_ahead(asked.dealt, game.choices)
            reason = Placing(game.scenes, asked.text("places") or "").words(reason)
            return {"choice": choice, "means": [], "exact": False, "reason": reason}
    choice, means = best.strategy.advice(game._observations)
    if report.values_are_chances(best):
        texts = [f"wins {percent(mean, 3)}" for mean in means]
    else:
        texts = [f"mean {best.score_name} {rounded(mean)}" for mean in means]
    return {"choice": choice, "means": texts, "exact": True, "reason": ""}


def winnable(asked: PageRequest) -> Json:
    """Returns whether the game can still be won by someone who knows every card."""
    if winning_scores(asked.setup) is None:
        raise Refusal("this game names no win")
    verdict = _solution_after(asked, _game_after(asked)).verdict or UNDECIDED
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
