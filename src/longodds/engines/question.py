"""Defines the `Question` that a public function puts to an engine."""

from dataclasses import dataclass, replace

from longodds.engines.aims import Aim
from longodds.model.games import Setup
from longodds.model.players import PlayerKind
from longodds.reference.steps import default_step_limit


@dataclass(frozen=True)
class Question:
    """A `Question` holds all that decides how each deal of a game ends.

    Attributes:
        setup: The game with its deck and options. `setup.start` is the position to play on from,
            if the game is under way, and `setup.game.policy` is the user's policy, if it plays.
        aim: The outcomes that the player, the solver and any advice seek.
        player: Who makes the choices. The solver ignores this, since it tries every choice.
        effort: The trial games that the player may spend. It is 0 for a player that needs none.
        max_steps: The user's step limit. If it is None, a run may raise the default limit.
    """

    setup: Setup
    aim: Aim
    player: PlayerKind = PlayerKind.FIRST
    effort: int = 0
    max_steps: int | None = None

    @classmethod
    def of(
        cls,
        setup: Setup,
        player: PlayerKind = PlayerKind.FIRST,
        *,
        effort: int = 0,
        minimize: bool = False,
        max_steps: int | None = None,
    ) -> "Question":
        """Returns a question with the game's own aim, which `minimize` turns towards low scores."""
        return cls(setup, Aim.of(setup, minimize), player, effort, max_steps)

    @property
    def step_limit(self) -> int:
        """Returns the user's step limit, or else the default one."""
        return self.max_steps or default_step_limit(self.setup)

    @property
    def topic(self) -> str:
        """Returns a text for all that the question adds to its game, as a `Memo` needs one."""
        start, aim = self.setup.start, self.aim
        position = start and (start.seen, start.choices)
        wins = sorted(map(repr, aim.wins or ()))
        return repr((position, aim.sign, wins, self.player, self.effort, self.max_steps))

    def about(self, setup: Setup) -> "Question":
        """Returns the same question about another position or deck of the same game."""
        return replace(self, setup=setup)

    def played_by(self, player: PlayerKind, effort: int = 0) -> "Question":
        """Returns the same question with another player."""
        return replace(self, player=player, effort=effort)

    def from_beginning(self) -> "Question":
        """Returns the same question about the whole game, if this one is about a position."""
        return self.about(self.setup.origin or self.setup)
