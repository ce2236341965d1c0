"""The outcomes of some deals. Tallies add up the same however the deals were split."""

from collections import Counter
from dataclasses import dataclass, field, replace
from typing import Any

from longodds.errors import Refusal

MAX_SCORES = 200_000


@dataclass
class Tally:
    games: int = 0
    counts: Counter[int] = field(default_factory=Counter)
    examples: dict[int, int] = field(default_factory=dict)  # the lowest deal with each score
    unfinished: int = 0
    first_unfinished: int | None = None

    def record(self, score: int | None, deal: int, games: int = 1) -> None:
        """Count `games` games with this score, the first of them `deal`. None is unfinished."""
        self.games += games
        if score is None:
            self.unfinished += games
            if self.first_unfinished is None or deal < self.first_unfinished:
                self.first_unfinished = deal
            return
        score = int(score)
        self.counts[score] += games
        self.examples[score] = min(deal, self.examples.get(score, deal))
        if len(self.counts) > MAX_SCORES:
            raise Refusal(
                f"the rule gave over {MAX_SCORES:,} different scores; round or group them"
            )

    def fields(self) -> dict[str, Any]:
        """The tally as fields of a `Result`."""
        return {
            "games": self.games,
            "counts": dict(sorted(self.counts.items())),
            "examples": dict(sorted(self.examples.items())),
            "unfinished": self.unfinished,
            "first_unfinished": self.first_unfinished,
        }

    def __add__(self, other: "Tally") -> "Tally":
        """A new tally, so that Ctrl-C cannot leave one half added."""
        total = replace(self, counts=self.counts.copy(), examples=dict(self.examples))
        for score, games in other.counts.items():
            total.record(score, other.examples[score], games)
        if other.first_unfinished is not None:
            total.record(None, other.first_unfinished, other.unfinished)
        return total
