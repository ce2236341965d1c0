"""Reads a request from the page, and finds the control that an error is about."""

from functools import cached_property

from longodds.api.arguments import one_of
from longodds.api.deals import DealArguments, DealSource
from longodds.api.question import PLAYER_NAMES
from longodds.errors import BadInput, LongoddsError, Refusal
from longodds.model.games import DECK_ARGUMENTS, Game, Setup
from longodds.results.shown import Json
from longodds.ui.web import served_games
from longodds.ui.web.faults import FieldError

MAX_CARDS = 4000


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
    def options(self) -> Json:
        """Returns the options that were given."""
        options = self.request.get("options") or {}
        if not isinstance(options, dict):
            raise BadInput("options must map names to values")
        return options

    @property
    def deck(self) -> Json:
        """Returns the arguments for the deck. Each line of the field `group` is one group."""
        groups = (self.text("group") or "").strip().splitlines()
        return self.texts(*DECK_ARGUMENTS) | {"group": groups or None}

    @property
    def _arguments(self) -> Json:
        variants = self.game.variants
        options = dict(variants.solving) if self._hands_over else {}
        options |= variants.by_hand if self.request.get("by_hand") else {}
        return self.deck | {"options": options | self.options}

    @cached_property
    def setup(self) -> Setup:
        game, arguments = self.game, self._arguments
        try:
            return within_limit(game.setup(**arguments))
        except (BadInput, Refusal) as error:
            options = (f"o.{name}" for name in error.about if name in game.defaults)
            given = [f"o.{name}" for name in self.options if name in error.about]
            given += [name for name in error.about if self.deck.get(name)]
            deck = (name for name, value in self.deck.items() if value)
            field = next(iter([*given, *options, *deck]), None)
            raise (FieldError(error, field) if field else error) from None

    @property
    def setup_arguments(self) -> Json:
        """Checks the deck and options, and returns them as arguments for a public function."""
        self.setup  # noqa: B018
        return self._arguments

    @cached_property
    def dealt(self) -> DealSource:
        return DealArguments(*self.texts("seed", "deal", "cards").values()).only_deal(self.setup)

    def field_of(self, error: LongoddsError) -> str | None:
        """Returns the first of the request's fields that an error is about, or None."""
        if isinstance(error, FieldError):
            return error.field
        options = self.request.get("options")
        for name in error.about:
            if self.request.get(name) is not None:
                return name
            if isinstance(options, dict) and name in options:
                return f"o.{name}"
        return None


def within_limit(setup: Setup) -> Setup:
    """Returns the setup, or raises `BadInput` if it has more cards than the page takes."""
    if setup.pack.size > MAX_CARDS:
        cause = f"that makes {setup.pack.size:,} cards; the page's limit is {MAX_CARDS:,}"
        ranks = setup.game.ranks  # This may be the name of an option.
        raise BadInput(cause, about=["packs", str(ranks), *DECK_ARGUMENTS])
    return setup
