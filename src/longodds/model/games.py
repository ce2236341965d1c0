"""Defines a `Game`, which is a rule with its details, and a `Setup`, with a deck and options."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields, replace
from enum import Enum
from fractions import Fraction
from os import PathLike
from types import FunctionType
from typing import Any, TypeVar, overload

from longodds.errors import BadInput, blaming
from longodds.inputs import Count, whole
from longodds.model.card_groups import Groups as Groups
from longodds.model.card_groups import grouped, spelt_as_in
from longodds.model.cards import JOKER, MAX_CARDS, Card, Pack, ShortPack
from longodds.model.deck_list import DeckList as DeckList
from longodds.model.deck_list import read_deck_list
from longodds.model.misplays import Misplay
from longodds.model.options import Function, Option, settle_options
from longodds.model.outcomes import Value, plain_value, read_value
from longodds.model.players import PlayerKind
from longodds.model.source import code_of
from longodds.model.start import Start
from longodds.reporting import Silence, listening

Rule = Callable[..., Any]
SomeRule = TypeVar("SomeRule", bound=Rule)
Extra = TypeVar("Extra")
Winner = int | float | Fraction | str | Enum
DECK_ARGUMENTS = ("deck", "ranks", "suits", "packs")
_MARK = "__longodds__"


@dataclass(frozen=True)
class Wording:
    """`Wording` says how a built-in game's results are put into words.

    Attributes:
        event: The noun for a win.
        score_names: The names that some scores have.
        policy: The game's default player in words, if it has one.
        unsaid: The options that a heading omits while they have these values.
        is_bet: Whether the score is the gain on a bet of 1, so that a mean loss is the house edge.
    """

    event: str = "win"
    score_names: Mapping[Value, str] = field(default_factory=dict)
    policy: str = ""
    unsaid: Mapping[str, object] = field(default_factory=dict)
    is_bet: bool = False


@dataclass(frozen=True)
class Variants:
    """`Variants` holds what a built-in game knows about its own options.

    Attributes:
        words: The allowed values of each option that is a word.
        prepare: A function that checks a setup's options, and fills in whatever follows from them.
        small: The options that suit a deck of about six cards, for `check`.
        solving: The options that leave every choice to the player, for `solve`.
        by_hand: The options that keep a game going for as long as a person has a move.
        takes_jokers: Whether the rule makes sense with jokers.
        headline_games: How many games the web page's gallery plays for its one figure.
        default_player: Who plays if no player is named.
    """

    words: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    prepare: Callable[[Setup], Setup] | None = None
    small: Mapping[str, object] = field(default_factory=dict)
    solving: Mapping[str, object] = field(default_factory=dict)
    by_hand: Mapping[str, object] = field(default_factory=dict)
    takes_jokers: bool = True
    headline_games: int | None = None
    default_player: PlayerKind | None = None


class FromAnywhere:
    """`FromAnywhere` is the base of an extra that also serves a game which is under way."""


@dataclass(frozen=True)
class Policy:
    """A `Policy` is the user's own player: a function of `(options, view)`.

    Attributes:
        function: The function, which returns one of the options.
        name: What results call it.
        is_typed: Whether the user gave that name, which would then find it again.
        joins_late: Whether the game is under way, so that its first picks are not the policy's.
    """

    function: FunctionType
    name: str
    is_typed: bool
    joins_late: bool = False


@dataclass(frozen=True)
class Game:
    """A `Game` is a rule function with its own deck, its wins, and anything attached to it.

    Most fields are the arguments of the `game` decorator. The others are as follows.

    Attributes:
        address: How the command line names the game. It is None for a function object.
        extras: Faster or richer stand-ins for the rule, such as a formula, a kernel or a narrator.
            Each engine defines the kinds that it can use, and each must agree with the rule.
        declared: The options' defaults, if `rule` is a copy that holds other values.
        policy: The user's policy, if that makes the choices.
    """

    rule: FunctionType
    name: str
    address: str | None = None
    title: str = ""
    ranks: int | str = 13
    suits: int = 4
    packs: int = 1
    jokers: int = 0
    deck: DeckList | None = None
    wins: frozenset[Value] | None = None
    low_is_better: bool = False
    score: str = "score"
    table: Callable[..., object] | None = None
    wording: Wording = Wording()
    variants: Variants = Variants()
    extras: tuple[object, ...] = ()
    declared: Mapping[str, Option] | None = None
    policy: Policy | None = None

    def extra(self, kind: type[Extra]) -> Extra | None:
        """Returns the game's extra of this kind, or None if it has none."""
        return next((extra for extra in self.extras if isinstance(extra, kind)), None)

    @property
    def is_built_in(self) -> bool:
        """Returns whether this game comes from the catalogue, and not from a user's code."""
        return self.address == self.name

    @property
    def takes_player(self) -> bool:
        """Returns whether the rule has a `player` parameter."""
        return len(positional(self.rule)) == 2

    @property
    def defaults(self) -> dict[str, Option]:
        """Returns the default of each option."""
        return dict(self.rule.__kwdefaults__ or {} if self.declared is None else self.declared)

    def setup(
        self,
        options: Mapping[str, object] | None = None,
        ranks: Count | None = None,
        suits: Count | None = None,
        packs: Count | None = None,
        deck: DeckList | None = None,
        jokers: Count | None = None,
        group: Groups | None = None,
    ) -> Setup:
        """Checks the arguments for the deck and the options, and returns the game with those."""
        if not isinstance(options, Mapping | None):
            raise BadInput("options must be a dict")
        if not isinstance(deck, str | Mapping | PathLike | None):
            raise BadInput("a deck list must be a string, a dict of counts or a path")
        if not isinstance(self.deck, str | Mapping | PathLike | None):
            raise BadInput(f"the game's deck must be a string or a dict, not {self.deck!r:.40}")
        values = settle_options(
            self.name, self.defaults, self.variants.words, options or {}, self.rule.__globals__
        )
        if isinstance(self.ranks, str) and ranks is not None:
            if self.ranks in (options or {}):
                raise BadInput(f"ranks and {self.ranks} are the same thing; give one")
            values[self.ranks] = whole(ranks, "ranks", 1)
        copies = whole(self.packs if packs is None else packs, "packs", 1)
        if deck is not None and (ranks is not None or suits is not None):
            raise BadInput("a deck list takes the place of ranks and suits; give one or other")
        own = self._own_pack() if deck is not None or group is not None else None
        if deck is not None:
            with blaming("deck"):
                pack = _described(read_deck_list(deck, copies, self.rule), own)
        elif self.deck is not None and ranks is None and suits is None:
            pack = read_deck_list(self.deck, copies, self.rule)
        else:
            if isinstance(self.ranks, str):
                count = whole(values[self.ranks], self.ranks, 1)
            else:
                count = whole(self.ranks if ranks is None else ranks, "ranks", 1)
            pack = Pack(count, whole(self.suits if suits is None else suits, "suits", 1), copies)
        if group is not None:
            with blaming("group"):
                pack = _described(grouped(pack, group, own.rank_of if own else ()), own)
        for name, value in values.items():  # An option that names a card may be in any case.
            if isinstance(value, str) and self.defaults[name] in (own or pack).rank_of:
                values[name] = spelt_as_in(pack.rank_of, value) or value
        wild = whole(self.jokers if jokers is None else jokers, "jokers", 0, MAX_CARDS)
        if wild and not self.variants.takes_jokers:
            raise BadInput(f"{self.name} has no rule for jokers; copy its rule, and give it one")
        if wild and JOKER.casefold() in map(str.casefold, pack.rank_of):
            raise BadInput("the deck list has a Joker of its own; give that or jokers, not both")
        # A formula, kernel or narrator knows nothing of jokers.
        game = replace(self, extras=()) if wild else self
        setup = Setup(game._holding(values), replace(pack, jokers=wild), values)
        return self.variants.prepare(setup) if self.variants.prepare else setup

    def _own_pack(self) -> Pack | None:
        """Returns the game's own deck list, which may not be the one that is played, or None."""
        with listening(Silence()), suppress(BadInput):
            return None if self.deck is None else read_deck_list(self.deck)
        return None

    def _holding(self, options: Mapping[str, Option]) -> Game:
        """Returns the game with any functions among the options as its rule's defaults.

        Whatever follows the rule's code then finds their code too.
        """
        functions = {name: one for name, one in options.items() if callable(one)}
        held = self.rule.__kwdefaults__ or {}
        if all(held[name] is one for name, one in functions.items()):
            return self
        return self._with_defaults(functions)

    def played_by(self, policy: Policy) -> Game:
        """Returns the game with this policy making its choices."""
        return replace(self, policy=policy)._with_defaults({})

    def _with_defaults(self, functions: Mapping[str, object]) -> Game:
        """Returns the game with a copy of its rule that has these defaults.

        Any policy is among them too, under a name that no option can have.
        """
        rule, policy = self.rule, {"the policy": self.policy.function} if self.policy else {}
        copy = FunctionType(code_of(rule), rule.__globals__, closure=rule.__closure__)
        copy.__module__, copy.__doc__ = rule.__module__, rule.__doc__
        copy.__dict__ = vars(rule)
        copy.__kwdefaults__ = {**(rule.__kwdefaults__ or {}), **functions, **policy}
        return replace(self, rule=copy, declared=self.defaults)


def _described(pack: Pack, own: Pack | None) -> Pack:
    """Returns the pack with the attributes that the game's own deck list gives to its names."""
    if own is None:
        return pack
    known = {name.casefold(): one for name, one in own.attributes.items()}
    merged = {
        name: {**known.get(name.casefold(), {}), **pack.attributes.get(name, {})}
        for name in pack.rank_of
    }
    return replace(pack, attributes={name: one for name, one in merged.items() if one})


@dataclass(frozen=True, eq=False)
class Setup:
    """A `Setup` is a game with a deck and a value for each option.

    Attributes:
        start: The position to play on from, if the game is already under way.
        origin: The same game from its beginning, if it is under way. The two share one compiled
            program.
    """

    game: Game
    pack: Pack
    options: dict[str, Any]
    start: Start | None = None
    origin: Setup | None = None

    def played_by(self, policy: Policy, joins_late: bool) -> Setup:
        """Returns the setup with this policy compiled in place of each choice."""
        game = self.game.played_by(replace(policy, joins_late=joins_late))
        return replace(self, game=game, origin=None)

    def from_start(self, start: Start) -> Setup:
        """Returns the game from this position, without the extras that know only whole games."""
        extras = tuple(one for one in self.game.extras if isinstance(one, FromAnywhere))
        game = replace(self.game, extras=extras)
        return replace(self, game=game, start=start, origin=self.origin or self)

    def with_only(self, cards: Iterable[Card]) -> Setup:
        """Returns the same game on only these cards, without its extras or its scores' names."""
        shape = {one.name: getattr(self.pack, one.name) for one in fields(Pack)}
        pack = ShortPack(**shape, listed=tuple(cards))
        game = replace(self.game, extras=(), wording=replace(self.game.wording, score_names={}))
        return replace(self, game=game, pack=pack, origin=None)

    @property
    def said_options(self) -> dict[str, Any]:
        """Returns the options that a heading mentions."""
        unsaid = self.game.wording.unsaid.items()
        return dict(option for option in self.options.items() if option not in unsaid)

    def with_deck(
        self, ranks: int, suits: int, options: Mapping[str, object] | None = None
    ) -> Setup:
        """Returns the same game on one pack of another shape, with any of its options replaced."""
        kept = {name: value for name, value in self.options.items() if name != self.game.ranks}
        return self.game.setup(
            {**kept, **(options or {})}, ranks, suits, 1, None, min(self.pack.jokers, 2)
        )

    def changes(self) -> dict[str, Any]:
        """Returns the arguments of `Game.setup` that would give this setup again."""
        game, pack = self.game, self.pack
        changes: dict[str, Any] = {}
        if pack.names:
            with listening(Silence()):  # Any notice was given when the deck was first read.
                own = None if game.deck is None else read_deck_list(game.deck)
            if own is None or (own.names, own.attributes) != (pack.names, pack.attributes):
                changes["deck"] = pack.deck_list
        else:
            if not isinstance(game.ranks, str) and (pack.ranks != game.ranks or game.deck):
                changes["ranks"] = pack.ranks
            if pack.suits != game.suits:
                changes["suits"] = pack.suits
        if pack.packs != game.packs:
            changes["packs"] = pack.packs
        if pack.jokers != game.jokers:
            changes["jokers"] = pack.jokers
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
    jokers: int = ...,
    deck: DeckList | None = ...,
    wins: Winner | Iterable[Winner] | None = ...,
    low_is_better: bool = ...,
    score: str = ...,
    table: Callable[..., Any] | None = ...,
) -> Callable[[SomeRule], SomeRule]: ...
def game(
    rule: SomeRule | None = None,
    /,
    *,
    title: str = "",
    ranks: int | str = 13,
    suits: int = 4,
    packs: int = 1,
    jokers: int = 0,
    deck: DeckList | None = None,
    wins: Winner | Iterable[Winner] | None = None,
    low_is_better: bool = False,
    score: str = "score",
    table: Callable[..., Any] | None = None,
) -> SomeRule | Callable[[SomeRule], SomeRule]:
    """Describes a rule function: its own deck, the outcomes that win, and what its score counts.

    This decorator is optional, and the function behaves as it did without it. Whoever asks for the
    odds can still give another deck.

    Args:
        rule: This is the rule function, where the decorator is used without parentheses.
        title: This is the name that results show. The default is the function's name.
        ranks: This is the number of ranks in the game's deck, or the name of the option that gives
            that number.
        suits: This is the number of suits in the game's deck.
        packs: This is the number of packs that are shuffled together.
        jokers: This is the number of jokers in each pack.
        deck: This lists named cards to play with, in place of ranks and suits, as in "4 Bolt, 56
            Other" or a dict of counts.
        wins: This is the score or name that wins, or a list of them. Players then seek a win.
            Without it, `True` wins, and a rule that returns scores has no win.
        low_is_better: If this is true, players seek low scores, and tables list those first.
        score: This is the word for what the score counts, such as "moves".
        table: This function says how the cards lie, for replays and the web page. It takes any of
            the rule's variables by name, and returns a dict of the piles to show.

    Raises:
        BadInput: `wins` holds something that is no score or name, or `table` is no function.
    """
    settings: dict[str, object] = {
        "title": title,
        "ranks": ranks,
        "suits": suits,
        "packs": packs,
        "deck": deck,
    }
    settings |= {"jokers": jokers, "wins": None if wins is None else _winners(wins)}
    settings |= {"low_is_better": low_is_better, "score": score}
    if table is not None:
        if not isinstance(table, FunctionType):
            raise BadInput('table is a function, as in lambda piles: {"columns": piles}')
        settings["table"] = table

    def mark(function: SomeRule) -> SomeRule:
        setattr(function, _MARK, settings)
        return function

    return mark if rule is None else mark(rule)


def _winners(wins: Winner | Iterable[Winner]) -> frozenset[Value]:
    listed = [wins] if isinstance(wins, str | Enum) or not isinstance(wins, Iterable) else wins
    try:
        return frozenset(plain_value(read_value(one)) for one in listed)
    except Misplay:
        raise BadInput(f"wins is a score or a name, or a list of them, not {wins!r:.60}") from None


def is_marked(function: object) -> bool:
    """Returns whether the `game` decorator has been applied to this function."""
    return hasattr(function, _MARK)


def positional(function: FunctionType) -> tuple[str, ...]:
    """Returns the names of a function's positional parameters."""
    return function.__code__.co_varnames[: function.__code__.co_argcount]


def as_game(rule: Rule, **details: Any) -> Game:
    """Checks a rule's signature, and returns the game that it defines.

    `details` override the fields that its decorator sets.
    """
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
            if not isinstance(default, int | float | str | tuple | Function) or not all(
                isinstance(item, int) for item in items
            ):
                raise BadInput(
                    f"{where}: the option {name} needs a default that is "
                    "a number, True or False, a string, a tuple of integers or a function"
                )
    found = replace(Game(rule, rule.__name__), **getattr(rule, _MARK, {}) | details)
    if isinstance(found.ranks, str) and found.ranks not in found.defaults:
        raise BadInput(f"{where}: ranks={found.ranks!r} must name one of its options")
    return found if found.title else replace(found, title=found.name)
