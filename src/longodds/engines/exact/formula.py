"""Formulas: what one is asked for, and the size limits that it answers within."""

from collections.abc import Callable
from dataclasses import dataclass

from longodds.engines.exact.result import ExactResult
from longodds.errors import Refusal
from longodds.model.games import Setup


@dataclass(frozen=True)
class Wants:
    distribution: bool = False
    explanation: bool = False
    approximation: bool = False  # will do, past the exact limit

    def tabulate(self, size: int, unasked: int, most: int, unit: str) -> bool:
        """Whether to work out the whole distribution."""
        if self.distribution:
            within(size, most, unit, "the distribution")
        return self.distribution or size <= unasked


@dataclass(frozen=True)
class Formula:
    """An extra: the game's answer without counting, or None where the formula does not apply."""

    answer: Callable[[Setup, Wants], ExactResult | None]


NO_TABLE = "The distribution is left out at this size; --distribution asks for it."


def within(size: int, most: int, unit: str, what: str) -> None:
    if size > most:
        raise Refusal(f"{size:,} {unit} is past the limit of {most:,} for {what}")
