"""Defines the kinds of player, and the `Player` object that a rule is handed in CPython."""

from collections import deque
from collections.abc import Callable, Sequence
from enum import Enum
from itertools import islice
from operator import index
from types import FunctionType
from typing import Any, SupportsIndex, TypedDict, TypeVar, Unpack, overload

from longodds.model.cards import Card, Pack
from longodds.model.deck import Deck, table_of
from longodds.model.misplays import NOT_OPTIONS, Misplay
from longodds.model.observations import Pick
from longodds.model.source import first_line
from longodds.model.streams import MAX_BOUND, PLAYER, Stream
from longodds.model.table import Table

Item = TypeVar("Item")


class PlayerKind(Enum):
    """A `PlayerKind` says who makes a game's choices. Its value is the name that users type.

    A user's policy is compiled into the rule (see `Setup.played_by`), and goes by its own name.
    """

    FIRST = "first"
    RANDOM = "random"
    BEST = "best"
    LOOKAHEAD = "lookahead"
    LEARNED = "learned"
    POLICY = "policy"

    @property
    def takes_first(self) -> bool:
        """Returns whether an engine takes the first option of any choice that it meets."""
        return self in (PlayerKind.FIRST, PlayerKind.POLICY)

    @property
    def seeks_aim(self) -> bool:
        """Returns whether this player's picks depend on which outcomes are sought."""
        return self in (PlayerKind.BEST, PlayerKind.LOOKAHEAD, PlayerKind.LEARNED)

    @property
    def takes_effort(self) -> bool:
        """Returns whether this player learns its picks from a number of trial games."""
        return self in (PlayerKind.LOOKAHEAD, PlayerKind.LEARNED)


class Hints(TypedDict, total=False):
    """`Hints` are the keywords of `Player.choose` that only the solver reads."""

    interchangeable: list[Any] | tuple[list[Any], ...] | None
    safe: Callable[[Any], object] | None
    at_best: float | Callable[[], float] | None
    distance: float | Callable[[], float] | None


class Player:
    """A `Player` is the second argument of a rule that has choices.

    The rule asks it for each decision with `choose`. The `player` argument of a function such as
    `simulate` says who answers. This base class always takes the first option.
    """

    _table = Table(Pack())  # A referee replaces this with the table of each game.
    _reason = ""  # A player that can say why it made its last pick does so here, in a sentence.

    @overload
    def choose(
        self, options: Sequence[Item], view: object = None, **hints: Unpack[Hints]
    ) -> Item: ...
    @overload
    def choose(self, options: int, view: object = None, **hints: Unpack[Hints]) -> int: ...
    def choose(
        self,
        options: Any,
        view: object = None,
        *,
        interchangeable: object = None,
        safe: object = None,
        at_best: object = None,
        distance: object = None,
    ) -> Any:
        """Offers the player a choice, and returns the option that is picked.

        The keyword arguments are hints, which only the solver reads. A false `interchangeable`,
        `safe` or `at_best` could hide a win, and `longodds.check` tests for that.

        Args:
            options: This is a list, tuple, range or deque of 1 to 65,536 options. A number n offers
                the numbers 0 to n - 1. The player sees the options, so they may hold no face-down
                card.
            view: This is anything else that the player sees. It is passed to a policy, and a chart
                of best play is grouped by it.
            interchangeable: This is a list, or a tuple of lists, in which the order of the items
                makes no difference. The rule must keep each list from turn to turn.
            safe: This is a function that takes an option, and returns true if taking that option
                never loses anything.
            at_best: No line of play from here scores better than this whole number. It may also be
                a function of no arguments that returns the number.
            distance: This is about how many moves are left before a win, or a function of no
                arguments that returns that. It only orders the search.
        """
        listed = options if isinstance(options, list | tuple | range | deque) else None
        if listed is None and not isinstance(options, int | SupportsIndex):
            raise Misplay(NOT_OPTIONS)
        count = index(options) if listed is None else len(listed)
        if not 1 <= count <= MAX_BOUND:
            raise Misplay(f"player.choose needs 1 to {MAX_BOUND:,} choices, not {count}")
        choice = self._decide(count, listed, view)
        return choice if listed is None else listed[choice]

    def _decide(self, choices: int, options: Sequence[object] | None, view: object) -> int:
        table = self._table
        table.offer(choices, options, view)
        choice = table.pick(choices, self._pick)
        if table.observations is not None:
            table.see(Pick(choice))
        if table.history:
            table.history.picks.append(choice)
        return choice

    def _pick(self, choices: int) -> int:
        """Returns the place of the option that this player takes.

        Each kind of player overrides it.
        """
        return 0

    def _overruled(self) -> None:
        """Tells the player that someone else made this choice, so that it can keep in step."""


class RandomPlayer(Player):
    """A `RandomPlayer` takes each option with the same chance, from the deal's own stream."""

    def __init__(self, seed: int, deal: int) -> None:
        self._stream = Stream(seed, deal, PLAYER)

    def _pick(self, choices: int) -> int:
        return self._stream.below(choices)

    def _overruled(self) -> None:
        self._stream.below(1)


class FalliblePlayer(Player):
    """A `FalliblePlayer` counts its picks, and those at which it fell back on simple play."""

    picks = fallbacks = 0

    def count_pick(self, falls_back: bool) -> None:
        self.picks, self.fallbacks = self.picks + 1, self.fallbacks + falls_back


class PolicyPlayer(Player):
    """A `PolicyPlayer` takes the option that the user's policy function returns."""

    def __init__(self, policy: FunctionType, deck: Deck) -> None:
        self._policy, self._table = policy, table_of(deck)

    def _pick(self, choices: int) -> int:
        options, view = self._table.offered
        offered = range(choices) if options is None else options
        pick = self._policy(list(offered) if isinstance(offered, list | deque) else offered, view)
        if not isinstance(pick, int | float | str | tuple | Card):  # Two piles may be equal.
            for place, option in enumerate(offered):
                if option is pick:
                    return place
        if pick not in offered:
            raise Misplay(
                f"the policy {self._policy.__name__} ({first_line(self._policy)}) returned "
                f"{pick!r:.60}, which is not one of the options: {list(islice(offered, 20))!r:.200}"
            )
        return offered.index(pick)


# A `Seat` makes the player of one game, from its deck, seed and deal.
Seat = Callable[[Deck, int, int], Player]
SEATS: dict[PlayerKind, Seat] = {
    PlayerKind.FIRST: lambda deck, seed, deal: Player(),
    PlayerKind.RANDOM: lambda deck, seed, deal: RandomPlayer(seed, deal),
}
