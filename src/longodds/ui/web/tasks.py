"""Lists what the page may ask a worker to do."""

from collections.abc import Callable

from longodds.errors import LongoddsError
from longodds.results.shown import Json
from longodds.ui.web import answers, comparing, games, playing
from longodds.ui.web.faults import FieldError
from longodds.ui.web.page_request import PageRequest
from longodds.ui.web.served_games import Sources

TASKS: dict[str, Callable[[PageRequest], Json]] = {
    "games": games.listed,
    "deck": games.deck_as_read,
    "cube": games.cube,
    "headline": answers.for_gallery,
    "odds": answers.best_answer,
    "simulate": answers.simulation,
    "example": answers.example,
    "streak": answers.streak,
    "compare": comparing.comparison,
    "rare": answers.rare_event,
    "strategy": answers.strategy,
    "replay": playing.replayed,
    "solve": playing.solved,
    "play": playing.played,
    "advice": playing.advice,
    "winnable": playing.winnable,
    "rating": playing.rating,
    "table": playing.own_table,
}
_HAND_OVER = ("solve", "play", "advice", "winnable", "rating", "strategy")


def perform(task: str, request: Json, sources: Sources) -> Json:
    """Does the named task, and returns its answer. An error names its field, if one is to blame."""
    asked = PageRequest(request, sources, hands_over=task in _HAND_OVER)
    try:
        return TASKS[task](asked)
    except LongoddsError as error:
        field = asked.field_of(error)
        raise (FieldError(error, field) if field else error) from None
