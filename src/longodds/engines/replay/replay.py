"""Defines the `Replay` of one game, and the steps and piles that it is made of."""

from dataclasses import dataclass, field

from longodds.model.cards import Card
from longodds.model.games import Setup
from longodds.model.observations import Observation
from longodds.model.outcomes import Value
from longodds.results.shown import Shown

FACE_DOWN, GAP = "##", ""


@dataclass(frozen=True)
class Pile:
    """A `Pile` lists cards from the lowest up, on top of `under` cards that do not show.

    Any card may be `FACE_DOWN` or a `GAP`. The `style` is "fan" for a column, "row" for one of many
    side by side, "line" for one line of a pyramid, and "grid" for one place of so many `across`. A
    pile with no style keeps its place. One with a `name` goes by that, and not by its number.
    """

    cards: tuple[str, ...] = ()
    under: int = 0
    marked: bool = False
    style: str = ""
    across: int = 0
    name: str = ""


Layout = dict[str, list[Pile]]  # This holds each row of piles, by its name.


@dataclass(frozen=True)
class Gist:
    """A `Gist` describes a move as it might be offered, and so names no card that the move reveals.

    A handle names a pile, as in "columns#2", or a card in one, as in "7H@columns#2".
    """

    text: str
    cards: tuple[str, ...] = ()  # These are the handles of the cards that move.
    piles: tuple[str, ...] = ()  # These are the handles of the piles that get a card.
    is_by_chance: bool = False


@dataclass
class Moment:
    """A `Moment` is one step of a replay.

    Attributes:
        text: This says what happened.
        card: This names the card that was drawn, if any.
        changes: This maps each of the rule's variables that changed to its new value, as text.
        layout: This shows the piles as they lay afterwards.
        gist: This describes the step as a move that could be offered.
    """

    text: str
    card: str | None = None
    changes: dict[str, str] = field(default_factory=dict)
    layout: Layout = field(default_factory=dict)
    gist: Gist | None = None


@dataclass(frozen=True, repr=False, kw_only=True)
class Replay(Shown):
    """A `Replay` is one game, step by step. It prints as the command does.

    Attributes:
        score: This is the game's score or named outcome. It is None if the game passed the step
            limit, or was left out by a condition.
        won: This says whether the game was won. It is None if there is no score, or no named win.
        cards: These are the names of the deal's cards, first drawn first.
        seed: This is the seed of the deal.
        deal: This is the number of the deal, or None if its cards were typed.
        steps: These are the draws, rolls and choices. Each has its `text`, any `card` that was
            drawn, and the `changes` in the rule's variables.
        scenes: These are the moves on the table. Each has its `text`, and the `layout` of the piles
            afterwards.
        choices: These are the player's picks, each as the place of an option, counting from 0.
        offered: These label the options of the next choice, if the game stopped to wait for one, as
            it does on the web page.
        measures: This maps each measure to its value, if the rule returns several. `score` is the
            first.
        left_out: This is true if the rule's condition failed.
    """

    setup: Setup
    score: Value | None
    won: bool | None
    cards: list[str]
    seed: int
    deal: int | None
    steps: list[Moment]
    scenes: list[Moment] = field(default_factory=list)
    choices: list[int]
    offered: list[str] = field(default_factory=list)
    measures: dict[str, Value] | None = None
    left_out: bool = False
    # These are the objects that `offered` labels, if the rule listed them.
    _options: list[object] | None = None
    # This maps the id of each card to its handle at the end.
    _handles: dict[int, str] = field(default_factory=dict)
    _order: list[Card] = field(default_factory=list)  # This is the order of the game's own deck.
    _hidden: frozenset[int] = frozenset()  # These are the ids of the face-down cards.
    _drawn: int = 0
    _observations: list[Observation] = field(default_factory=list)
