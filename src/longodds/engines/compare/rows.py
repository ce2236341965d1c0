"""Lists the rows of a comparison: each game, with each value of what is varied."""

import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from itertools import islice, product
from pathlib import Path
from typing import Any

from longodds.engines.compare.room import in_words, with_counts
from longodds.errors import BadInput, LongoddsError, blaming, nearest
from longodds.inputs import whole
from longodds.model.card_groups import spelt_as_in
from longodds.model.deck_list import read_deck_list
from longodds.model.deck_list.forms import FILE_ENDINGS
from longodds.model.games import Game, Setup
from longodds.model.options import spell
from longodds.model.players import PlayerKind
from longodds.reporting import Silence, listening

MAX_ROWS = 200
_OneOver = str | tuple[str, Iterable[object]]
Over = _OneOver | Mapping[str, Iterable[object]] | Iterable[_OneOver]
_TABLE = ("ranks", "suits", "packs", "jokers", "deck")
_RUN = re.compile(r"([-+]?\d{1,19})\s*\.\.\s*([-+]?\d{1,19})")
_FORM = "over is a name and its values, as in health=5..8 or player=first,random"


@dataclass(frozen=True)
class ComparisonRow:
    """A `ComparisonRow` is one row of a comparison, whose player and effort are not yet checked.

    `labels` has its game's name, if there are several, and each value that varies. `effort` is set
    only if that is what varies.
    """

    labels: tuple[str, ...]
    setup: Setup
    player: Any  # This is a name, a policy or None.
    effort: Any = None


@dataclass
class Rows:
    """`Rows` holds the rows of a comparison, and in `axes` the names of what they differ in.

    Where the count of a card varies, `whole_decks` has each game with its deck as it was given.
    """

    axes: tuple[str, ...]
    rows: list[ComparisonRow] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    whole_decks: list[Setup] = field(default_factory=list)


def read_rows(
    games: list[Game],
    over: Over | None,
    options: Mapping[str, object],
    table: dict[str, Any],
    player: Any,
    room: Callable[[Setup, Collection[str]], list[str]],
) -> Rows:
    """Returns a row for each game with each combination of the values in `over`.

    `table` holds the deck's arguments, and each option goes to the games that have it. `room`
    gives the cards that make room for those whose counts vary.
    """
    varied = _read_over(over, _names_with_commas(games[0], table))
    fixed = {
        *options,
        *(key for key, one in (table | {"player": player}).items() if one is not None),
    }
    if twice := {name.replace("-", "_") for name in varied} & {
        key.replace("-", "_") for key in fixed
    }:
        raise BadInput(f"{min(twice)} is given twice, as one value and in over; give one")
    count = len(games) * math.prod(map(len, varied.values()))
    if count < 2:
        raise BadInput("compare needs two games, or --over with two values, as in --over packs=1,2")
    if count > MAX_ROWS:
        raise BadInput(f"a comparison is past the limit of {MAX_ROWS} rows")
    names = [game.name for game in games]
    if len(set(names)) < len(names):
        names = [game.address or f"{game.name} {at}" for at, game in enumerate(games, 1)]
    found = Rows((*["game"] * (len(games) > 1), *varied))
    known = {option for game in games for option in game.defaults}
    for game, title in zip(games, names, strict=True):
        others = known - game.defaults.keys()
        own = {key: value for key, value in options.items() if key.replace("-", "_") not in others}
        maker = _RowMaker(game, own, table, room, found)
        for picked in product(*(enumerate(values, 1) for values in varied.values())):
            labels = (*[title] * (len(games) > 1), *(_label(value, at) for at, value in picked))
            values = dict(zip(varied, (value for _, value in picked), strict=True))
            try:
                found.rows.append(maker.row(labels, values, player))
            except LongoddsError as error:
                cause = f"in the row for {', '.join(labels)}: {error}"
                raise type(error)(cause, about=error.about) from None
    return found


def each_card_rows(setup: Setup, player: Any) -> Rows:
    """Returns a row for the whole deck, and one for each named card with one copy of it fewer."""
    pack = setup.pack
    if not pack.names:
        raise BadInput("each_card is for a deck list of named cards; give one with --deck")
    if len(pack.names) >= MAX_ROWS:
        raise BadInput(
            f"a comparison is past the limit of {MAX_ROWS} rows; use --group to join cards"
        )
    if pack.size == 1:
        raise BadInput("each_card needs a deck of at least two cards")
    found = Rows(
        ("one fewer",), [ComparisonRow(("whole deck",), setup, player)], whole_decks=[setup]
    )
    for card in pack.rank_of:
        # A card keeps its name in the list even with no copies, so that the others keep their
        # ranks.
        names = tuple((name, count * pack.packs - (name == card)) for name, count in pack.names)
        smaller = replace(pack, names=names, packs=1, jokers=pack.jokers * pack.packs)
        found.rows.append(ComparisonRow((card,), replace(setup, pack=smaller), player))
    return found


def _names_with_commas(game: Game, table: dict[str, Any]) -> list[str]:
    """Returns the deck's names that a list of values must not split."""
    with suppress(LongoddsError), listening(Silence()):
        if (deck := table["deck"] or game.deck) is not None:
            return [name for name in read_deck_list(deck, 1, game.rule).rank_of if "," in name]
    return []


def _read_over(over: Any, names: list[str]) -> dict[str, list[Any]]:
    """Returns the values of each name. There may be one name or two."""
    is_pair = isinstance(over, tuple) and len(over) == 2 and "=" not in str(over[0])
    parts = over.items() if isinstance(over, Mapping) else over
    if isinstance(over, str) or (is_pair and isinstance(over[0], str)):
        parts = [over]
    if not isinstance(parts, Iterable | None):
        raise BadInput(_FORM)
    listed = [_read_values(part, names) for part in islice(parts or (), 3)]
    if over is not None and not listed:
        raise BadInput(_FORM)
    if len(listed) > 2:
        raise BadInput("a comparison can vary two things at most")
    if len({name.casefold().replace("-", "_") for name, _ in listed}) < len(listed):
        raise BadInput(f"over names {listed[0][0]} twice; list all its values in one")
    return dict(listed)


def _read_values(part: object, names: list[str]) -> tuple[str, list[Any]]:
    values: Any
    if isinstance(part, str):
        name, _, values = part.partition("=")
    elif isinstance(part, tuple) and len(part) == 2:
        name, values = part
    else:
        raise BadInput(_FORM)
    if isinstance(values, str):
        values = (one for text in _split(values, names) if text.strip() for one in _run(text))
    if not isinstance(name, str) or not isinstance(values, Iterable):
        raise BadInput(_FORM)
    listed = [*islice(values, MAX_ROWS + 1)]
    if not name.strip() or not listed:
        raise BadInput(_FORM)
    return name.strip(), listed


def _split(text: str, names: list[str]) -> list[str]:
    """Returns the pieces between commas, but keeps each of these names whole."""
    longest_first = sorted(names, key=len, reverse=True)
    whole_names = (re.escape(name).replace(",\\ ", r",\s*") for name in longest_first)
    piece = "|".join([*whole_names, "[^,]+?"])
    return re.findall(rf"\s*({piece})\s*(?:,|$)", text, re.IGNORECASE)


def _run(text: str) -> Iterable[object]:
    """Returns the numbers in a range such as "5..8", or else the one value as it was typed."""
    if not (ends := _RUN.fullmatch(text)):
        return [text]
    first, last = int(ends[1]), int(ends[2])
    return range(first, last + 1) if first <= last else range(first, last - 1, -1)


def _label(value: object, place: int) -> str:
    if getattr(value, "__name__", None) == "<lambda>":
        return f"function {place}"
    return f"deck {place}" if isinstance(value, Mapping) else " ".join(spell(value).split())[:60]


@dataclass
class _RowMaker:
    """A `_RowMaker` makes the rows of one game."""

    game: Game
    options: dict[str, object]
    table: dict[str, Any]
    find_room: Callable[[Setup, Collection[str]], list[str]]
    found: Rows
    _rooms: dict[str, list[str]] = field(default_factory=dict)

    def row(self, labels: tuple[str, ...], values: dict[str, Any], player: Any) -> ComparisonRow:
        game, options, table, rest = self.game, dict(self.options), dict(self.table), {}
        for name, value in values.items():
            if name.replace("-", "_") in game.defaults:
                options[name.replace("-", "_")] = value
            elif name in _TABLE:
                is_file = name == "deck" and str(value).lower().endswith(FILE_ENDINGS)
                table[name] = Path(value) if is_file else value
            elif name == "player":
                player = value
            else:
                rest[name] = value
        setup, effort = game.setup(options, **table), None
        if "effort" in rest and not spelt_as_in(setup.pack.rank_of, "effort"):
            player = player if "player" in values else PlayerKind.LOOKAHEAD.value
            effort = rest.pop("effort")
        if rest:
            table |= {"deck": self._deck(setup, rest), "group": None}
            setup = game.setup(options, **table)
        return ComparisonRow(labels, setup, player, effort)

    def _deck(self, setup: Setup, counts: dict[str, Any]) -> dict[str, Any]:
        """Returns the deck list that has these counts of cards, and the same size as before."""
        pack, wanted = setup.pack, {}
        for name, count in counts.items():
            if (card := spelt_as_in(pack.rank_of, name)) is None:
                known = [*self.game.defaults, *_TABLE, "player", "effort", *pack.rank_of]
                hint = nearest(name, known) or f" It may be: {', '.join(known[:20])}"
                raise BadInput(f"{self.game.name} has no option or card called {name}.{hint}")
            with blaming(name):
                wanted[card] = whole(count, f"the count of {card}")
        key = repr((pack.names, setup.options))
        if key not in self._rooms:
            room = self._rooms[key] = self.find_room(setup, wanted)
            remark = f"{in_words(room)} make{'s' * (len(room) == 1)} room for {in_words([*wanted])}"
            remark += ", so the deck keeps its size."
            remark += " The rule does not tell them apart." * (len(room) > 1)
            self.found.remarks += [remark] * (remark not in self.found.remarks)
            self.found.whole_decks.append(setup)
        return with_counts(pack, wanted, self._rooms[key])
