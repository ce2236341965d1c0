"""Turns a tally into JSON data, and back. A key that is left out has its default."""

from collections import Counter
from dataclasses import astuple
from fractions import Fraction
from typing import Any

from longodds.model.outcomes import Score, Value, in_order, plain
from longodds.results.moments import Moments
from longodds.runtime.tally import Tally

Data = dict[str, Any]
_PLAIN = ("left_out", "has_rounded", "has_bools", "digits")


def to_data(tally: Tally) -> Data:
    """Returns everything in the tally but its number of games, as JSON data."""
    tally = tally.settled()
    values = in_order(tally.counts)
    scores = [value for value in values if not isinstance(value, str)]
    data = {
        "counts": {str(score): tally.counts[score] for score in scores},
        "examples": {str(score): tally.examples[score] for score in scores},
        "unfinished": tally.unfinished,
        "first_unfinished": tally.first_unfinished,
    }
    names = values[len(scores) :]
    more = {key: getattr(tally, key) for key in _PLAIN} | {
        "names": {name: [tally.counts[name], tally.examples[name]] for name in names},
        "moments": tally.moments and [str(part) for part in astuple(tally.moments)],
        "measures": [[name, to_data(part)] for name, part in tally.measures.items()],
        "rows": [to_data(row) for row in tally.rows],
        "groups": [
            [isinstance(value, str), str(value), group.games, to_data(group)]
            for value, group in tally.groups.items()
        ],
        "sums": {key: str(total) for key, total in tally.sums.items()},
    }
    return data | {key: value for key, value in more.items() if value}


def from_data(data: Data, games: int) -> Tally:
    """Returns the tally of so many games that `to_data` wrote."""
    counts = Counter[Value]({_score(key): count for key, count in data["counts"].items()})
    examples: dict[Value, int] = {_score(key): deal for key, deal in data["examples"].items()}
    for name, (count, deal) in data.get("names", {}).items():
        counts[name], examples[name] = count, deal
    moments = data.get("moments")
    return Tally(
        games,
        counts,
        examples,
        data["unfinished"],
        data["first_unfinished"],
        moments=moments and Moments(int(moments[0]), *map(_score, moments[1:])),
        measures={name: from_data(part, 0) for name, part in data.get("measures", ())},
        rows=[from_data(row, games) for row in data.get("rows", ())],
        groups={
            text if is_name else _score(text): from_data(group, size)
            for is_name, text, size, group in data.get("groups", ())
        },
        sums={key: _score(total) for key, total in data.get("sums", {}).items()},
        **{key: data[key] for key in _PLAIN if key in data},
    )


def _score(text: str) -> Score:
    return plain(Fraction(text))
