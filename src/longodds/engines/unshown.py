"""Finds what a player sees, and acts on, that no options or view show.

Every card drawn face up and every open roll counts as seen, though a first draft often means one
to be a secret. To follow where each one's value flows, a sample game is played again with just
that value changed. If the offers stay the same, and yet the best pick or the rest of the game
does not, then the value reached a choice without being shown.
"""

import linecache
import random
import re
import sys
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import FrameType
from typing import NamedTuple, TypeVar

from longodds.engines.aims import Aim
from longodds.errors import LongoddsError
from longodds.model import streams
from longodds.model.cards import Card
from longodds.model.chance import Source
from longodds.model.deck import Deck
from longodds.model.games import Setup
from longodds.model.observations import Observation, Offer, describe
from longodds.model.players import Player, PlayerKind
from longodds.model.scripts import ScriptedTable
from longodds.model.source import SourceLine
from longodds.reference.luck import Luck
from longodds.reference.referee import Referee
from longodds.reference.typing_in import read_seen
from longodds.results.result import Result
from longodds.results.strategy import Strategy
from longodds.stopping import for_at_most, seconds_left

SomeResult = TypeVar("SomeResult", bound=Result)
_GAMES, _CHANGES_A_GAME, _MOST_NAMED = 300, 3, 4
_MOST_WORK = 15_000  # This counts draws, rolls and choices.
_MOST_SECONDS = 3  # This limit is for rules whose steps are very slow.
_OURS = str(Path(__file__).parents[1])


class _Event(NamedTuple):
    """This is a draw or a roll. `turn` counts the choices that came before it."""

    value: Card | int
    is_seen: bool
    line: SourceLine
    turn: int


class _Diverged(BaseException):
    """A changed game has made another offer than the original did."""


def with_unshown(result: SomeResult, strategy: Strategy | None, aim: Aim) -> SomeResult:
    """Adds a remark to a result of best play or lookahead that sees more than the offers show."""
    setup = result.setup
    sees_all = strategy or result.player_kind is PlayerKind.LOOKAHEAD
    if setup.game.is_built_in or result.is_outdated or not sees_all:
        return result
    found = _Search(setup, strategy, aim).run()
    if not found:
        return result
    names = [f"{variable} ({event.line})" for event, variable in found][:_MOST_NAMED]
    sources = {"draw" if isinstance(event.value, Card) else "roll" for event, _ in found}
    it = "it" if len(found) == 1 else "them"
    remark = (
        f"{'Lookahead' if result.effort else 'Best play'} sees {', '.join(names)}"
        f"{' and more' * (len(found) > _MOST_NAMED)}, though no options or view show {it}. To hide "
        f"{it}, {' or '.join(sorted(sources))} with face_down=True. If the player does see {it}, "
        f"pass {it} in the choice's view."
    )
    return replace(result, remarks=(*result.remarks, remark))


class _Search:
    def __init__(self, setup: Setup, strategy: Strategy | None, aim: Aim) -> None:
        self.referee = Referee(setup.origin or setup)
        self.dice, self.work = random.Random(0), 0
        self.luck = Luck(setup.game.rule, setup.options, self.dice)
        # A strategy from a position cannot follow a game from its start.
        self._strategy = None if setup.start else strategy
        self._listed = len(read_seen(setup.start.seen, self.referee.setup)) if setup.start else 0
        self._direction = aim.direction

    def run(self) -> list[tuple[_Event, str]]:
        """Returns an event from each line whose value is not shown, and what holds that value."""
        found: dict[SourceLine, tuple[_Event, str]] = {}
        with for_at_most(min(_MOST_SECONDS, max(seconds_left(), 0.3))), self.referee.seated():
            for deal in range(_GAMES):
                with suppress(LongoddsError):  # The answer's own games would report it.
                    self.luck.start_game(is_lucky=deal % 2 == 1)  # Some values matter only rarely.
                    game = _Game(self, deal)
                    self.luck.start_game(is_lucky=False)
                    for place in self._places(game, found):
                        changed = _Game(self, deal, game, place)
                        if (turn := self._turn_affected(game, changed, place)) is not None:
                            event = game.events[place]
                            found[event.line] = event, self._holder(game, changed, event, turn)
                if self.work + self.luck.work > 2 * _MOST_WORK or self.work > _MOST_WORK:
                    break
        return [found[line] for line in sorted(found)]

    def _places(self, game: "_Game", found: dict[SourceLine, tuple[_Event, str]]) -> Iterator[int]:
        """Yields events to change, at random but evenly among the lines that are still in doubt."""
        seen = [place for place, event in enumerate(game.events) if event.is_seen][self._listed :]
        early = [place for place in seen if game.events[place].turn < len(game.picks)]
        for _ in range(_CHANGES_A_GAME):
            lines = sorted({game.events[place].line for place in early} - found.keys())
            if not lines or self.work > _MOST_WORK:
                return
            line = self.dice.choice(lines)
            yield self.dice.choice([place for place in early if game.events[place].line == line])

    def _turn_affected(self, game: "_Game", changed: "_Game", place: int) -> int | None:
        """Returns a choice that both games offer alike, at which the change matters."""
        turns = range(game.events[place].turn, len(changed.picks))
        turns_left = [turn for turn in turns if game.offers[turn].choices > 1]
        if not turns_left or game.events[place] == changed.events[place]:
            return None
        if self._strategy is None:
            ends_alike = (game.outcome, game.picks) == (changed.outcome, changed.picks)
            return None if ends_alike else turns_left[0]
        differing = (t for t in turns_left if not self._best(game, t) & self._best(changed, t))
        return next(differing, None)

    def _best(self, game: "_Game", turn: int) -> set[int]:
        assert self._strategy
        observations = game.observations[: game.observations_by_turn[turn]]
        self.work += len(observations)
        worths = [
            self._direction * float(mean) for mean in self._strategy.advice(observations).means
        ]
        return {pick for pick, worth in enumerate(worths) if worth == max(worths)}

    def _holder(self, game: "_Game", changed: "_Game", event: _Event, turn: int) -> str:
        """Names a variable that differs at the choice, preferring one on the event's own line."""
        ours, theirs = (_Game(self, one.deal, one, watched=turn).values for one in (game, changed))
        differing = [name for name in ours if ours[name] != theirs.get(name)]
        words = re.findall(r"\w+", linecache.getline(*event.line))
        differing.sort(key=lambda name: name.rpartition(".")[2] not in words)
        return next(iter(differing), "a card" if isinstance(event.value, Card) else "a roll")


class _Game(ScriptedTable):
    """This table plays one game as soon as it is made.

    It repeats the events and picks of any `original`, but for the event at the place `changed`.
    `values` describes the variables at the turn `watched`.
    """

    observations: list[Observation]

    def __init__(
        self,
        search: _Search,
        deal: int,
        original: "_Game | None" = None,
        changed: int | None = None,
        watched: int | None = None,
    ) -> None:
        super().__init__(search.referee.setup.pack, deal=deal)
        self._search, self._original = search, original
        self.deal, self._changed, self._watched = deal, changed, watched
        self.observations, self.observations_by_turn = [], list[int]()
        self.events, self.offers, self.picks = list[_Event](), list[Offer](), list[int]()
        self.values: dict[str, Hashable] = {}
        self.outcome: object = _Diverged
        with suppress(_Diverged):
            self.outcome = search.referee.play(Deck(self.home, table=self), Player(), "a trial")

    def _next(self, possible: Sequence[Card | int], is_seen: bool, source: int) -> int:
        """Returns the place of the next event among those that are possible."""
        self._search.work += 1
        at, earlier = len(self.events), self._original.events if self._original else []
        wanted = earlier[at].value if at < len(earlier) and at != self._changed else None
        if self._changed is not None and at > self._changed:
            if wanted == self.events[self._changed].value and wanted not in possible:
                wanted = earlier[self._changed].value  # The two cards have traded places.
        is_possible = wanted is not None and wanted in possible
        place = possible.index(wanted) if is_possible else self._search.luck.pick(possible, source)
        frame = next(_users_frames())
        line = SourceLine(frame.f_code.co_filename, frame.f_lineno)
        self.events.append(_Event(possible[place], is_seen, line, len(self.picks)))
        return place

    def next_card(self, cards: list[Card], start: int, source: Source) -> int:
        return start + self._next(cards[start:], source.seen, id(cards))

    def next_number(self, source: Source, ways: int) -> int:
        if source.stream == streams.ROLL:
            return self._next(range(1, ways + 1), source.seen, ways)
        return super().next_number(source, ways)

    def next_pick(self, choices: int, player: object) -> int:
        self._search.work += 1
        offer, turn, original = self.observations[-1], len(self.picks), self._original
        assert isinstance(offer, Offer)
        if turn == self._watched:
            self.values = _variables()
            raise _Diverged
        if self._search.work > 2 * _MOST_WORK and self._watched is None:
            raise _Diverged  # Random picks may never end this game.
        if original and original.offers[turn : turn + 1] != [offer]:
            raise _Diverged
        self.offers.append(offer)
        self.observations_by_turn.append(len(self.observations))
        self.picks.append(
            original.picks[turn] if original else self._search.dice.randrange(choices)
        )
        return self.picks[-1]


def _users_frames() -> Iterator[FrameType]:
    """Yields the frames of the rule and its helpers, innermost first."""
    frame: FrameType | None = sys._getframe()
    while frame and frame.f_code is not Referee.play.__code__:
        if not frame.f_code.co_filename.startswith(_OURS):
            yield frame
        frame = frame.f_back


def _variables() -> dict[str, Hashable]:
    """Describes the rule's variables, with the attributes of its objects in place of those."""
    values: dict[str, Hashable] = {}
    for frame in reversed([*_users_frames()]):
        for name, value in frame.f_locals.items():
            parts = {} if isinstance(value, Card | type) else getattr(value, "__dict__", {})
            named = {f"{name}.{key}": part for key, part in parts.items() if key[0] != "_"}
            for key, part in (named or {name: value}).items():
                values.setdefault(key, describe(part, lambda card: card))
    return {name: value for name, value in values.items() if name[0].isalpha()}
