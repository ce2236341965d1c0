"""A game is a rule function and what is known about it. A setup adds a deck and options."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from os import PathLike
from types import FunctionType
from typing import Any, TypeVar, overload

from longodds.errors import BadInput
from longodds.inputs import Count, whole
from longodds.model.cards import Pack
from longodds.model.deck_list import read_deck_list
from longodds.model.options import Option, settle_options
from longodds.reporting import Silence, listening

Rule = Callable[..., Any]
SomeRule = TypeVar("SomeRule", bound=Rule)
Extra = TypeVar("Extra")
DeckList = str | Mapping[str, int] | PathLike[str]
_MARK = "__longodds__"


@dataclass(frozen=True)
class Wording:
    """How a built-in game's results are put into words."""

    event: str = "win"
    score_names: Mapping[int, str] = field(default_factory=dict)
    policy: str = ""  # in words, if the rule makes choices for the player


@dataclass(frozen=True)
class Variants:
    """What a built-in game knows about its own options."""

    words: Mapping[str, tuple[str, ...]] = field(default_factory=dict)  # that an option may be
    prepare: Callable[[Setup], Setup] | None = None  # checks them, and fills in what follows
    small: Mapping[str, object] = field(default_factory=dict)  # that suit a deck of six
    solving: Mapping[str, object] = field(default_factory=dict)  # that hand over every choice


@dataclass(frozen=True)
class Game:
    """Each engine defines the `extras` that it can use, such as a formula. All equal `rule`."""

    rule: FunctionType
    name: str
    address: str | None = None  # how the command line names it; None for a function object
    title: str = ""
    ranks: int | str = 13  # or the name of the option that gives the number
    suits: int = 4
    packs: int = 1
    deck: DeckList | None = None
    wins: frozenset[int] | None = None
    low_is_better: bool = False
    score: str = "score"
    wording: Wording = Wording()
    variants: Variants = Variants()
    extras: tuple[object, ...] = ()

    def extra(self, kind: type[Extra]) -> Extra | None:
        return next((extra for extra in self.extras if isinstance(extra, kind)), None)

    @property
    def takes_player(self) -> bool:
        return len(positional(self.rule)) == 2

    @property
    def defaults(self) -> dict[str, Option]:
        return dict(self.rule.__kwdefaults__ or {})

    def setup(
        self,
        options: Mapping[str, object] | None = None,
        ranks: Count | None = None,
        suits: Count | None = None,
        packs: Count | None = None,
        deck: DeckList | None = None,
    ) -> Setup:
        if not isinstance(options, Mapping | None):
            raise BadInput("options must be a dict")
        if not isinstance(deck, str | Mapping | PathLike | None):
            raise BadInput("a deck list must be a string, a dict of counts or a path")
        values = settle_options(self.name, self.defaults, self.variants.words, options or {})
        if isinstance(self.ranks, str) and ranks is not None:
            if self.ranks in (options or {}):
                raise BadInput(f"ranks and {self.ranks} are the same thing; give one")
            values[self.ranks] = whole(ranks, "ranks", 1)
        copies = whole(self.packs if packs is None else packs, "packs", 1)
        if deck is None and ranks is None and suits is None:
            deck = self.deck
        if deck is not None:
            if ranks is not None or suits is not None:
                raise BadInput("a deck list takes the place of ranks and suits; give one or other")
            pack = read_deck_list(deck, copies)
        else:
            if isinstance(self.ranks, str):
                count = whole(values[self.ranks], self.ranks, 1)
            else:
                count = whole(self.ranks if ranks is None else ranks, "ranks", 1)
            pack = Pack(count, whole(self.suits if suits is None else suits, "suits", 1), copies)
        setup = Setup(self, pack, values)
        return self.variants.prepare(setup) if self.variants.prepare else setup


@dataclass(frozen=True, eq=False)
class Setup:
    game: Game
    pack: Pack
    options: dict[str, Any]

    def with_deck(
        self, ranks: int, suits: int, options: Mapping[str, object] | None = None
    ) -> Setup:
        """The same game on one pack of another shape, with any of its options replaced."""
        kept = {name: value for name, value in self.options.items() if name != self.game.ranks}
        return self.game.setup({**kept, **(options or {})}, ranks, suits, 1)

    def changes(self) -> dict[str, Any]:
        """The arguments of `Game.setup` that would give this setup again."""
        game, pack = self.game, self.pack
        changes: dict[str, Any] = {}
        if pack.names:
            with listening(Silence()):  # any notice was given when the deck was first read
                own = None if game.deck is None else read_deck_list(game.deck).names
            if own != pack.names:
                changes["deck"] = pack.deck_list
        else:
            if not isinstance(game.ranks, str) and (pack.ranks != game.ranks or game.deck):
                changes["ranks"] = pack.ranks
            if pack.suits != game.suits:
                changes["suits"] = pack.suits
        if pack.packs != game.packs:
            changes["packs"] = pack.packs
        options = {key: value for key, value in self.options.items() if value != game.defaults[key]}
        return changes | ({"options": options} if options else {})


@overload
def game(rule: SomeRule, /) -> SomeRule: ...
@overload
def game(
    *,
    title: str = ...,
    ranks: int | str = ...,
    suits: int = ...,
    packs: int = ...,
    deck: DeckList | None = ...,
    wins: int | Iterable[int] | None = ...,
    low_is_better: bool = ...,
    score: str = ...,
) -> Callable[[SomeRule], SomeRule]: ...
def game(
    rule: SomeRule | None = None,
    /,
    *,
    title: str = "",
    ranks: int | str = 13,
    suits: int = 4,
    packs: int = 1,
    deck: DeckList | None = None,
    wins: int | Iterable[int] | None = None,
    low_is_better: bool = False,
    score: str = "score",
) -> SomeRule | Callable[[SomeRule], SomeRule]:
    """Describe a rule function: its own deck, the scores that win, and what the score counts.

    `ranks` may name the option that gives the number. `deck` is a list of named cards, such as
    "4 Bolt, 56 Other". The function itself is left as it is.
    """
    if wins is not None:
        scores = wins if isinstance(wins, Iterable) else [int(wins)]
        wins = frozenset(whole(int(score), "a winning score", -(2**63)) for score in scores)
    settings: dict[str, object] = {
        "title": title,
        "ranks": ranks,
        "suits": suits,
        "packs": packs,
        "deck": deck,
    }
    settings |= {"wins": wins, "low_is_better": low_is_better, "score": score}

    def mark(function: SomeRule) -> SomeRule:
        setattr(function, _MARK, settings)
        return function

    return mark if rule is None else mark(rule)


def is_marked(function: object) -> bool:
    return hasattr(function, _MARK)


def positional(function: FunctionType) -> tuple[str, ...]:
    return function.__code__.co_varnames[: function.__code__.co_argcount]


def as_game(rule: Rule, **details: Any) -> Game:
    """The game that a function defines, once its signature has been checked."""
    if not isinstance(rule, FunctionType):
        raise BadInput(f"a game is a name, a file or a plain function, not {rule!r}")
    code = rule.__code__
    where = f"{code.co_filename}, line {code.co_firstlineno}: {rule.__name__}"
    if len(positional(rule)) not in (1, 2) or rule.__defaults__:
        raise BadInput(
            f"{where} must take (deck) or (deck, player). "
            "Options go after a star, as in (deck, *, calls=13)"
        )
    for name, parameter in inspect.signature(rule).parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY:
            default = parameter.default
            items = default if isinstance(default, tuple) else ()
            if not isinstance(default, int | str | tuple) or not all(
                isinstance(item, int) for item in items
            ):
                raise BadInput(
                    f"{where}: the option {name} needs a default that is "
                    "an integer, True or False, a string or a tuple of integers"
                )
    found = replace(Game(rule, rule.__name__), **getattr(rule, _MARK, {}) | details)
    if isinstance(found.ranks, str) and found.ranks not in found.defaults:
        raise BadInput(f"{where}: ranks={found.ranks!r} must name one of its options")
    return found if found.title else replace(found, title=found.name)
