"""Plays a script, and stops at the first event that it lacks, to say what may happen there."""

import math
from collections import Counter, deque
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import Any, NoReturn

from longodds.errors import Refusal
from longodds.model.cards import Card, Pack
from longodds.model.chance import SHUFFLE, Source
from longodds.model.deck import Deck
from longodds.model.observations import Observation, Pick, Roll
from longodds.model.outcomes import Outcome
from longodds.model.players import Player
from longodds.model.scripts import Event, Further, Script, ScriptedTable, Swap
from longodds.reference.referee import Referee


@dataclass
class Fork(BaseException):
    """The script has run out. `ways` weighs what may happen next. A choice has no `source`."""

    source: Source | None
    ways: Mapping[Event, int]


@dataclass
class Look(BaseException):
    """A `Look` is raised if the rule reads or `turns` the unnamed card at `place` in the script."""

    place: int
    turns: bool = False


class Veiled(Card):
    """A `Veiled` card stands for another, and calls `look` for that whenever it is read."""

    __slots__ = ("look",)
    look: Callable[[], Card]

    def __init__(self, look: Callable[[], Card]) -> None:
        object.__setattr__(self, "look", look)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_") or name == "look":
            raise AttributeError(name)
        return getattr(self.look(), name)

    def __eq__(self, other: object) -> bool:
        return self.look() == other

    def __hash__(self) -> int:
        return hash(self.look())


class ForkingTable(ScriptedTable):
    """A `ForkingTable` raises `Fork` where its script runs out.

    After so many `picks`, the rest are the player's own, and the script does not have them.
    """

    observations: list[Observation]

    def __init__(self, home: Pack, script: Script, picks: float = math.inf) -> None:
        super().__init__(home, script)
        self.observations, self._script, self._picks_left = [], script, picks
        self.has_put_back = False
        self._blanks = deque(place for place, event in enumerate(script) if event is None)
        self._unnamed: dict[int, int] = {}  # This has the place in the script, by a card's id.

    def settle(self, cards: list[Card], start: int, source: Source) -> int:
        if not self.draws:
            hides = self._unnamed and not source.further
            left = unnamed(self.home, self._script) if hides else Counter(cards[start:])
            event = Further if source.further else lambda card: card
            raise Fork(source, {event(card): count for card, count in left.items()})
        is_unnamed = self.draws[0] is None
        super().settle(cards, start, source)
        if is_unnamed:
            cards[start] = Veiled(partial(_look, place := self._blanks.popleft()))
            self._unnamed[id(cards[start])] = place
        return start + 1

    def next_card(self, cards: list[Card], start: int, source: Source) -> int:
        """Takes any card that the script does not need, to stand in for an unnamed one."""
        return cards.index(next(iter(Counter(cards[start:]) - Counter[Any](self.draws))), start)

    def next_number(self, source: Source, ways: int) -> int:
        raise Fork(source, _equally_likely(source, ways))

    def next_depth(self, card: Card, places: int, source: Source) -> int:
        if not source.further:
            self.has_put_back = True
            for place in self._unnamed.values():
                _look(place)  # Otherwise it might be the card that is put back.
        return 0

    def pick(self, choices: int, player: Callable[[int], int]) -> int:
        self._picks_left -= 1
        return super().pick(choices, player) if self._picks_left >= 0 else player(choices)

    def next_pick(self, choices: int, player: Callable[[int], int]) -> int:
        raise Fork(None, _equally_likely(None, choices))

    def mismatch(self, event: Event, instead: str) -> NoReturn:
        raise Refusal("there is no exact answer, since the same cards led to another game")

    def shuffle_further(self, cards: list[Card]) -> None:
        """Does nothing, since the script says what is drawn."""

    def turn(self, card: Card) -> None:
        if id(card) in self._unnamed:
            raise Look(self._unnamed[id(card)], turns=True)
        super().turn(card)


@lru_cache(maxsize=64)
def _equally_likely(source: Source | None, ways: int) -> Mapping[Event, int]:
    if source is None or source is SHUFFLE:
        return dict.fromkeys(map(Swap if source else Pick, range(ways)), 1)
    return {Roll(ways, number + 1): 1 for number in range(ways)}


def _look(place: int) -> NoReturn:
    raise Look(place)


def unnamed(pack: Pack, script: Script) -> Counter[Any]:
    """Returns the cards that a script does not name. The script must put none back."""
    return Counter(pack.cards) - Counter[Any](script)


class Story:
    """A `Story` names a script's game in an error message, at no cost unless there is one."""

    def __init__(self, script: Script) -> None:
        self._script = script

    def __str__(self) -> str:
        drawn = (event for event in self._script if isinstance(event, Card | Further | None))
        names = (str(card or "??") for card in drawn)
        return "the game that draws " + " ".join(names)


def play_script(
    referee: Referee, script: Script
) -> tuple[Outcome | Fork | Look | None, ForkingTable]:
    """Returns how the game ends or where it stops. That is None if it passes the step limit."""
    pack, start = referee.setup.pack, referee.setup.start
    given = len(start.choices) if start else 0
    table = ForkingTable(pack, script, given if referee.setup.game.policy else math.inf)
    try:
        return referee.play(Deck(pack, table=table), Player(), Story(script)), table
    except (Fork, Look) as stop:
        return stop, table
