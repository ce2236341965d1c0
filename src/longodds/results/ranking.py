"""Puts the outcomes of a result in order, without making a `Fraction` of each of very many."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from functools import cached_property
from typing import Any, NamedTuple, overload

from longodds.model.outcomes import Score, Value, in_order, plain, scores_among


class DecimalScores(Sequence[Score]):
    """`DecimalScores` are the decimals that some floats print as. Each is made as it is read."""

    def __init__(self, floats: list[float]) -> None:
        self.floats = floats

    def __len__(self) -> int:
        return len(self.floats)

    @overload
    def __getitem__(self, place: int) -> Score: ...
    @overload
    def __getitem__(self, place: slice) -> DecimalScores: ...
    def __getitem__(self, place: int | slice) -> Score | DecimalScores:
        if isinstance(place, slice):
            return DecimalScores(self.floats[place])
        return plain(Fraction(*_ratio(self.floats[place])))

    @cached_property
    def texts(self) -> list[str]:
        """Returns the `str` of each score."""
        ratios = map(_ratio, self.floats)
        return [f"{top}/{bottom}" if bottom > 1 else str(top) for top, bottom in ratios]


def _ratio(number: float) -> tuple[int, int]:
    return Decimal(repr(number)).as_integer_ratio()


class ByDecimal(Mapping[Value, int]):
    """A `ByDecimal` maps each of some `scores`, which are in rising order, to one of `numbers`."""

    def __init__(self, scores: DecimalScores, numbers: list[int]) -> None:
        self.scores, self.numbers = scores, numbers

    def __len__(self) -> int:
        return len(self.numbers)

    def __iter__(self) -> Iterator[Value]:
        return iter(self.scores)

    def __getitem__(self, score: Value) -> int:
        if isinstance(score, int | float | Fraction | Decimal):
            place = bisect_left(self.scores.floats, float(score))
            if place < len(self) and self.scores[place] == score:
                return self.numbers[place]
        raise KeyError(score)

    def __repr__(self) -> str:
        return repr(dict(zip(self.scores, self.numbers, strict=True)))


def keyed_by_text(numbers: Mapping[Value, int]) -> dict[str, int]:
    """Returns a mapping with the `str` of each outcome as its key."""
    if isinstance(numbers, ByDecimal):
        return dict(zip(numbers.scores.texts, numbers.numbers, strict=True))
    return {str(value): number for value, number in numbers.items()}


class Ranking(NamedTuple):
    """A `Ranking` has the `scores` from the lowest up with their `weights`, and then any names."""

    scores: Sequence[Score]
    weights: Sequence[Any]
    names: Mapping[str, Any]

    @property
    def floats(self) -> list[float]:
        scores = self.scores
        return scores.floats if isinstance(scores, DecimalScores) else [*map(float, scores)]

    @classmethod
    def of(cls, weights: Mapping[Value, Any]) -> Ranking:
        """Returns the ranking of outcomes that each have a count or a chance."""
        if isinstance(weights, ByDecimal):
            return cls(weights.scores, weights.numbers, {})
        scores = scores_among(in_order(weights))
        names = {name: weight for name, weight in weights.items() if isinstance(name, str)}
        return cls(scores, [weights[score] for score in scores], names)
