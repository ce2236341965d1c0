"""Reads a request from the page, and finds which of its fields is to blame for an error."""

import re
from functools import cached_property

from longodds.api.arguments import one_of, read_seed
from longodds.api.deals import DealArguments, DealSource
from longodds.api.question import PLAYER_NAMES
from longodds.errors import BadInput, LongoddsError, Refusal
from longodds.model.games import Game, Setup
from longodds.reporting import Silence, listening
from longodds.results.shown import Json
from longodds.ui.web import served_games
from longodds.ui.web.faults import FieldError, blaming

MAX_CARDS = 4000
_DECK = ("deck", "ranks", "suits", "packs")
_OTHER_FIELDS = ("games", "seed", "deal", "won", "played", "target", "player")


class PageRequest:
    """A `PageRequest` reads its game, setup and deal when they are first needed.

    With `hands_over`, the options start from those that leave every choice to the player.
    """

    def __init__(
        self, request: Json, sources: served_games.Sources, hands_over: bool = False
    ) -> None:
        self.request, self.sources, self._hands_over = request, sources, hands_over

    def text(self, name: str) -> str | None:
        """Returns a field's value as text, or None if it is missing or empty."""
        value = self.request.get(name)
        return None if value is None or value == "" else str(value)

    def texts(self, *names: str) -> Json:
        return {name: self.text(name) for name in names}

    def handing_over(self) -> "PageRequest":
        """Returns the same request, with the options that leave every choice to the player."""
        return PageRequest(self.request, self.sources, hands_over=True)

    @cached_property
    def game(self) -> Game:
        return served_games.find(self.request.get("game"), self.sources)

    @property
    def player(self) -> str:
        """Returns the player's name. It is never a policy, which would let a link run any file."""
        return one_of(self.text("player") or "first", "player", (*PLAYER_NAMES, "open")) or "first"

    @property
    def who(self) -> Json:
        """Returns the arguments that name the player. A learned table also goes by its effort."""
        return {
            "player": self.player,
            "effort": self.text("effort") if self.player == "learned" else None,
        }

    @cached_property
    def _fields(self) -> Json:
        """Returns the deck and options that were given, by the names of their controls."""
        options = self.request.get("options") or {}
        if not isinstance(options, dict):
            raise BadInput("options must map names to values")
        deck = {name: text for name, text in self.texts(*_DECK).items() if text is not None}
        return deck | {f"o.{name}": value for name, value in options.items()}

    def _arguments(self, fields: Json) -> Json:
        options = dict(self.game.variants.solving) if self._hands_over else {}
        options |= {name[2:]: value for name, value in fields.items() if name not in _DECK}
        return {name: fields.get(name) for name in _DECK} | {"options": options}

    def _setup(self, fields: Json) -> Setup:
        setup = self.game.setup(**self._arguments(fields))
        if setup.pack.size > MAX_CARDS:
            raise BadInput(
                f"that makes {setup.pack.size:,} cards; the page's limit is {MAX_CARDS:,}"
            )
        return setup

    @cached_property
    def setup(self) -> Setup:
        self.game  # noqa: B018 (No field is to blame for a fault in the game.)
        try:
            return self._setup(self._fields)
        except (BadInput, Refusal) as error:
            suspects = [name for name in self._fields if self._has_a_part_in(error, name)]
            field = _named_in(str(error), suspects) or next(iter(suspects or self._fields), None)
            raise (FieldError(error, field) if field else error) from None

    def _has_a_part_in(self, error: LongoddsError, field: str) -> bool:
        """Returns whether leaving the field out changes or cures the error."""
        try:
            with listening(Silence()):
                self._setup({name: one for name, one in self._fields.items() if name != field})
        except LongoddsError as other:
            return str(other) != str(error)
        return True

    @property
    def setup_arguments(self) -> Json:
        """Checks the deck and options, and returns them as arguments for a public function."""
        self.setup  # noqa: B018
        return self._arguments(self._fields)

    @cached_property
    def dealt(self) -> DealSource:
        setup, cards = self.setup, self.text("cards")
        with blaming("seed"):
            read_seed(self.text("seed"))
        with blaming("cards" if cards else "deal"):
            return DealArguments(self.text("seed"), self.text("deal"), cards).only_deal(setup)

    def field_of(self, error: LongoddsError) -> str | None:
        """Returns the field that an error's message starts with, or else one that it names."""
        if isinstance(error, FieldError):
            return error.field
        if not isinstance(error, BadInput | Refusal) or "_fields" not in vars(self):
            return _named_in(str(error).partition(" ")[0], list(_OTHER_FIELDS))
        start = _named_in(" ".join(str(error).split()[:2]), list(_OTHER_FIELDS))
        return start or _named_in(str(error), list(self._fields))


def _named_in(text: str, fields: list[str]) -> str | None:
    """Returns the field that the text names first, in the singular or the plural."""
    by_word = {field.removeprefix("o.").removesuffix("s"): field for field in fields}
    words = (word.removesuffix("s") for word in re.findall(r"\w+", text))
    return next((by_word[word] for word in words if word in by_word), None)
