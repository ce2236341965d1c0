"""Does the page's task that compares several values, or each card of a deck."""

import re

from longodds.api.arguments import one_of
from longodds.api.compare import compare
from longodds.api.question import PLAYER_NAMES
from longodds.errors import BadInput, Refusal
from longodds.model.games import DECK_ARGUMENTS
from longodds.results.comparison import Comparison, is_number
from longodds.results.quantities import Quantity
from longodds.results.shown import Json
from longodds.ui.views import comparison_words
from longodds.ui.views.comparisons import in_words
from longodds.ui.web import payloads
from longodds.ui.web.faults import FieldError
from longodds.ui.web.page_request import PageRequest

EACH_CARD = "*"  # The page gives this in place of a name to vary.
_AXES = {"over": "values", "over2": "values2"}  # Each control for a name has one for its values.


def comparison(asked: PageRequest) -> Json:
    """Returns a comparison over one name or two, or else of each card."""
    names = {field: (asked.text(field) or "").strip() for field in _AXES}
    varied = {field: name for field, name in names.items() if name or field == "over"}
    arguments = asked.setup_arguments | asked.texts("seed", "target")
    arguments["player"] = (
        None if "player" in names.values() else asked.text("player") and asked.player
    )
    if names["over"] == EACH_CARD:
        arguments["each_card"] = True
    else:
        over = [(name, _values(asked, field, name)) for field, name in varied.items()]
        arguments |= {"over": over, "room": asked.text("room")}
        for name in varied.values():  # Its values take the place of the one among the options.
            arguments["options"].pop(name, None)
            arguments |= {name: None} if name in DECK_ARGUMENTS else {}
    try:
        return _payload(compare(asked.game, **arguments))
    except (BadInput, Refusal) as error:
        controls = {name: _AXES[field] for field, name in varied.items()}
        controls |= {name: name for name in ("seed", "target", "room")}
        usual = "over" if names["over"] == EACH_CARD else "values"
        field = next((controls[name] for name in error.about if name in controls), usual)
        raise FieldError(error, field) from None


def _values(asked: PageRequest, field: str, name: str) -> str:
    """Returns the values of one name. Decks and policies may not vary, since they name files."""
    values = asked.text(_AXES[field]) or ""
    if name == "deck":
        raise FieldError("the page varies one card of a deck, and not the whole list", field)
    if not re.search(r",|\.\.", values):
        raise FieldError("give two values or more, such as 1,2 or 4..8", _AXES[field])
    try:
        for value in values.split(",") if name == "player" else ():
            one_of(value.strip(), "each player", PLAYER_NAMES)
    except BadInput as error:
        raise FieldError(error, _AXES[field]) from None
    return values


def _payload(found: Comparison) -> Json:
    """Returns all that the page shows of a comparison, with its files for downloading."""
    numbers: list[Quantity | None] = [*found.differences] if found.is_ranked else found.values
    nearest, noisy = found.nearest_in_series, found.within_noise
    points = [
        {"label": labels[found.across], "nearest": at in nearest, "noisy": noisy[at]}
        | payloads.point(number)
        for at, (labels, number) in enumerate(zip(found.coordinates, numbers, strict=True))
    ]
    game, down = found.related[0].setup.game, found.axes[found.across - 1]
    return {
        "heading": comparison_words.heading(found),
        "method": comparison_words.method_text(found),
        "over": found.over,
        "across": found.axes[found.across],
        "compared": comparison_words.what_is_compared(found),
        "by_wins": found.by_wins,
        "is_ranked": found.is_ranked,
        "series": [
            {
                "name": f"{down} {name}" if is_number(name) else name,
                "points": [points[at] for at in places],
            }
            for name, places in found.series.items()
        ],
        "target": found.target,
        "table": in_words(found),
        "remarks": payloads.said(comparison_words.remarks(found), game),
        "files": payloads.files(found),
    }
