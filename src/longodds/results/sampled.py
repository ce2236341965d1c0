"""Defines the result that is estimated from numbered deals."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from longodds.model.outcomes import Value
from longodds.results.quantities import Estimate
from longodds.results.result import Result
from longodds.results.splitting import Splitting


@dataclass(frozen=True, repr=False, kw_only=True)
class SampledResult(Result):
    """A `SampledResult` is a `Result` that was estimated from deals 0 to `games` - 1 of `seed`.

    `Result` describes most of its attributes. `first_unfinished` is the first deal that passed the
    step limit, and `replay_with` has the further arguments that `replay` needs to play any of the
    deals in the same way.
    """

    games: int
    seed: int
    counts: Mapping[Value, int]
    examples: Mapping[Value, int]
    stopped: str
    variance: Estimate | None = None
    is_outdated: bool = False
    backend: str | None = None
    unfinished: int = 0
    left_out: int = 0
    first_unfinished: int | None = None
    resumed_games: int | None = None
    replay_with: Mapping[str, object] = field(default_factory=dict)
    splitting: Splitting | None = None
    cards: list[str] | None = None
    choices: list[int] | None = None
