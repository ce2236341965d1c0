"""The narrator for any rule: each card drawn, with the variables that changed."""

from collections import deque
from collections.abc import Collection
from dataclasses import dataclass
from types import FrameType

from longodds.engines.replay.replay import Layout, Moment, Pile
from longodds.model.cards import Card
from longodds.model.games import Setup
from longodds.reference.referee import Spy

MAX_MOMENTS = 12_000
_SHOWN = (int, float, str, Card, list, tuple, dict, set, frozenset, deque, type(None))


class Narrator:
    """A built-in game may subclass this to tell its story in its own terms."""

    def __init__(self, setup: Setup, cards: list[Card]) -> None:
        self.setup, self.cards = setup, cards
        self.moments: list[Moment] = []
        self.hidden: Collection[int] = ()  # the ids of cards that the reader must not see
        self._last_drawn: Layout = {}
        self._before = {name: repr(value) for name, value in setup.options.items()}

    def spies(self) -> dict[str, Spy]:
        """Wrappers for the rule's helpers, by name."""
        return {}

    def tell(self, moment: Moment) -> None:
        if len(self.moments) < MAX_MOMENTS:
            self.moments.append(moment)
        elif len(self.moments) == MAX_MOMENTS:
            self.moments.append(Moment(f"(only the first {MAX_MOMENTS:,} steps are shown)"))

    def look(self, frames: list[FrameType]) -> None:
        """Called before each event and at the end, with the rule's frames, outermost first."""
        if len(self.moments) > MAX_MOMENTS:
            return
        variables: dict[str, object] = {}
        for frame in frames:
            for name, value in frame.f_locals.items():
                known = (
                    any(value is other for other in variables.values()) and frame is not frames[0]
                )
                if isinstance(value, _SHOWN) and name.isidentifier() and name != "_" and not known:
                    variables.setdefault(name, value)
        now = {
            name: text for name, value in variables.items() if " at 0x" not in (text := repr(value))
        }
        if self.hidden:  # any value might give such a card away
            now = {}
        changes = {name: text for name, text in now.items() if self._before.get(name) != text}
        self._before |= now
        if changes and not self.moments:
            self.tell(Moment("start"))
        if self.moments:
            self.moments[-1].changes |= changes
            self.moments[-1].layout = _layout(variables, self.hidden) or self._last_drawn

    def drew(self, card: Card) -> None:
        name = None if id(card) in self.hidden else card.name
        self._last_drawn = {"last drawn": [_pile([card], self.hidden)]}
        self.tell(Moment(f"draw {name or 'a card'}", name, layout=self._last_drawn))

    def turned(self, card: Card) -> None:
        self.tell(Moment(f"turn {card} face up"))

    def chose(self, option: object) -> None:
        self.tell(Moment(f"choose {option}"))

    def finish(self, score: int | None) -> None:
        """Called once the game is over."""


@dataclass(frozen=True)
class Narration:
    """An extra: the game's own narrator."""

    narrator: type[Narrator]


def _pile(cards: Collection[Card], hidden: Collection[int]) -> Pile:
    shown = tuple(card.name for card in cards if id(card) not in hidden)
    return Pile(shown, under=len(cards) - len(shown))


def _layout(variables: dict[str, object], hidden: Collection[int]) -> Layout:
    """The variables that hold cards, lists of cards, or lists of those."""

    def pile(item: object) -> Pile | None:
        cards = [item] if isinstance(item, Card) else [] if item is None else item
        if isinstance(cards, list | tuple | deque) and all(
            isinstance(card, Card) for card in cards
        ):
            return _pile(cards, hidden)
        return None

    layout = {}
    for name, value in variables.items():
        if isinstance(value, Card):
            layout[name] = [_pile([value], hidden)]
        elif isinstance(value, list | tuple | deque) and len(value) <= 120:
            piles = [found for item in value if (found := pile(item))]
            if len(piles) == len(value) and any(found.cards or found.under for found in piles):
                layout[name] = piles
    return layout
