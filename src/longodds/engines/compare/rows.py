"""The rows of a comparison: each game, with each value of what is varied."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

from longodds.engines.simulate.job import LOOKAHEAD
from longodds.errors import BadInput, LongoddsError, nearest
from longodds.inputs import whole
from longodds.model.cards import Pack
from longodds.model.deck_list import FILE_ENDINGS
from longodds.model.games import Game, Setup
from longodds.model.options import spell

MAX_ROWS = 200
Over = str | Mapping[str, Iterable[object]] | tuple[str, Iterable[object]]
_TABLE = ("ranks", "suits", "packs", "jokers", "deck")
_RUN = re.compile(r"([-+]?\d{1,19})\s*\.\.\s*([-+]?\d{1,19})")
_FORM = "over is a name and its values, as in health=5..8 or player=first,random"


@dataclass(frozen=True)
class Row:
    label: str
    setup: Setup
    player: Any  # a name, a policy or None
    effort: Any = None  # if that is what varies


@dataclass
class Rows:
    over: str  # in words
    option: str  # the one that is varied, if the games have it
    rows: list[Row] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)


def read_rows(
    games: list[Game],
    over: Over | None,
    options: Mapping[str, object],
    table: dict[str, Any],
    player: Any,
) -> Rows:
    """`table` holds the deck's arguments. Each option goes to the games that have it."""
    name, values = ("", [None]) if over is None else _read_over(over)
    if len(games) * len(values) < 2:
        raise BadInput("compare needs two games, or --over with two values, as in --over packs=1,2")
    if len(games) * len(values) > MAX_ROWS:
        raise BadInput(f"a comparison is past the limit of {MAX_ROWS} rows")
    names = [game.name for game in games]
    if len(set(names)) < len(names):
        names = [game.address or f"{game.name} {at}" for at, game in enumerate(games, 1)]
    found = Rows(
        " and ".join(["game"] * (len(games) > 1) + [name] * bool(name)), name.replace("-", "_")
    )
    known = {option for game in games for option in game.defaults}
    for game, title in zip(games, names, strict=True):
        others = known - game.defaults.keys()
        own = {key: value for key, value in options.items() if key.replace("-", "_") not in others}
        for place, value in enumerate(values, 1):
            words = [title] * (len(games) > 1) + [_label(value, place)] * bool(name)
            try:
                setup, who = _varied(game, own, table, name, value, found.remarks)
            except LongoddsError as error:
                raise type(error)(f"in the row for {', '.join(words)}: {error}") from None
            effort = value if name == "effort" and who else None
            found.rows.append(Row(", ".join(words), setup, who or player, effort))
    return found


def _read_over(over: Over) -> tuple[str, list[Any]]:
    values: Any
    if isinstance(over, str):
        name, _, values = over.partition("=")
    elif isinstance(over, Mapping) and len(over) == 1:
        ((name, values),) = over.items()
    elif isinstance(over, tuple) and len(over) == 2:
        name, values = over
    else:
        raise BadInput(_FORM)
    if isinstance(values, str):
        values = (one for text in values.split(",") if text.strip() for one in _run(text.strip()))
    if not isinstance(name, str) or not isinstance(values, Iterable):
        raise BadInput(_FORM)
    listed = [value for value, _ in zip(values, range(MAX_ROWS + 1), strict=False)]
    if not name.strip() or not listed:
        raise BadInput(_FORM)
    return name.strip(), listed


def _run(text: str) -> Iterable[object]:
    if not (ends := _RUN.fullmatch(text)):
        return [text]
    first, last = int(ends[1]), int(ends[2])
    return range(first, last + 1) if first <= last else range(first, last - 1, -1)


def _label(value: object, place: int) -> str:
    if getattr(value, "__name__", None) == "<lambda>":
        return f"function {place}"
    return f"deck {place}" if isinstance(value, Mapping) else " ".join(spell(value).split())[:60]


def _varied(
    game: Game,
    options: dict[str, object],
    table: dict[str, Any],
    name: str,
    value: Any,
    remarks: list[str],
) -> tuple[Setup, str | None]:
    """The setup, and the player if that is what varies."""
    option = name.replace("-", "_")
    if option in game.defaults:
        return game.setup(options | {option: value}, **table), None
    if name == "deck" and not isinstance(value, Mapping | PathLike):
        value = Path(value) if str(value).lower().endswith(FILE_ENDINGS) else value
    if name in _TABLE:
        return game.setup(options, **table | {name: value}), None
    if name in ("", "player"):
        return game.setup(options, **table), value
    pack = game.setup(options, **table).pack
    if name == "effort" and name not in map(str.casefold, pack.rank_of):
        return game.setup(options, **table), LOOKAHEAD
    card = next((one for one in pack.rank_of if one.casefold() == name.casefold()), None)
    if card is None:
        known = [*game.defaults, *_TABLE, "player", "effort", *pack.rank_of]
        hint = nearest(name, known) or f" It may be: {', '.join(known[:20])}"
        raise BadInput(f"{game.name} has no option or card called {name}.{hint}")
    deck, spare = _with_count(pack, card, whole(value, f"the count of {card}"))
    remark = f"{spare} makes room for {card}, so the deck keeps its size."
    remarks += [remark] * (remark not in remarks)
    table = table | {"deck": deck}
    return game.setup(options, **table), None


def _with_count(pack: Pack, card: str, count: int) -> tuple[dict[str, Any], str]:
    """The deck list, and the card that makes room: Other, or else the one with the most copies."""
    counts = dict(pack.names)
    others = [name for name in counts if name != card]
    if not others:
        raise BadInput(f"the deck has no other card that could make room for {card}")
    spare = max(others, key=lambda name: (name.casefold() == "other", counts[name]))
    if count > counts[card] + counts[spare]:
        raise BadInput(f"{spare} makes room for at most {counts[card] + counts[spare]} of {card}")
    counts[spare] += counts[card] - count
    counts[card] = count
    return {
        name: {"count": n, **pack.attributes.get(name, {})} for name, n in counts.items()
    }, spare
