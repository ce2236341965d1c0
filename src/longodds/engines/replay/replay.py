"""One game, step by step."""

from dataclasses import dataclass, field

from longodds.model.games import Setup
from longodds.model.outcomes import Value
from longodds.model.sights import Sight
from longodds.results.shown import Shown


@dataclass(frozen=True)
class Pile:
    """Face-up cards, lowest first, on top of `under` others."""

    cards: tuple[str, ...] = ()
    under: int = 0
    marked: bool = False


Layout = dict[str, list[Pile]]  # rows of piles, by name


@dataclass
class Moment:
    """What happened, the variables that it changed, and the cards as they lay afterwards."""

    text: str
    card: str | None = None
    changes: dict[str, str] = field(default_factory=dict)
    layout: Layout = field(default_factory=dict)
    move: tuple[int, int] | None = None  # a pile of the first row went from one place to another


@dataclass(frozen=True, repr=False, kw_only=True)
class Replay(Shown):
    setup: Setup
    score: Value | None  # None if it passed the step limit, waits for a choice, or is left out
    won: bool | None
    cards: list[str]
    seed: int
    deal: int | None
    steps: list[Moment]
    choices: list[int]
    offered: list[str] = field(default_factory=list)  # the choices that the game waits on
    measures: dict[str, Value] | None = None  # of which `score` is the first
    left_out: bool = False  # by a condition
    _sights: list[Sight] = field(default_factory=list)
