"""Checks single arguments, such as a seed or a list of picks."""

import re
from collections.abc import Callable, Mapping, Sequence
from functools import wraps
from typing import ParamSpec, TypeVar

from longodds.errors import BadInput, nearest
from longodds.inputs import Count, positive, whole
from longodds.model.streams import MAX_DEAL, MAX_SEED
from longodds.startup import command_seconds
from longodds.stopping import time_limit

Options = Mapping[str, object]
Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer")


def keeps_to_seconds(command: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
    """Makes a command's `seconds` the limit for all that it does, start-up included."""
    default = (command.__kwdefaults__ or {})["seconds"]

    @wraps(command)
    def limited(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Answer:
        seconds = kwargs.get("seconds", default)
        spent = command_seconds()
        with time_limit(None if seconds is None else positive(str(seconds), "seconds") - spent):
            return command(*args, **kwargs)

    return limited


def optional(value: Count | None, name: str, least: int, most: int) -> int | None:
    """Returns the value as a whole number within the bounds, or None if none was given."""
    return None if value is None else whole(value, name, least, most)


def read_seed(seed: Count | None) -> int | None:
    """Checks the argument `seed`, which may be None."""
    return optional(seed, "seed", 0, MAX_SEED)


def read_deal(deal: Count | None) -> int | None:
    """Checks the argument `deal`, which may be None."""
    return optional(deal, "deal", 0, MAX_DEAL)


def one_of(value: str | None, name: str, known: Sequence[str]) -> str | None:
    """Returns the value if it is None or a known word.

    Otherwise raises `BadInput`, which suggests the nearest word.
    """
    if value is not None and value not in known:
        raise BadInput(
            f"{name} must be one of {', '.join(known)}, not {value!r}.{nearest(str(value), known)}",
            about=[name],
        )
    return value


def read_choices(choices: str | Sequence[int] | None) -> list[int]:
    """Returns the picks in a sequence, or in a text such as "0,1,1"."""
    picks = re.findall(r"[^\s,;\[\]]+", choices) if isinstance(choices, str) else choices
    return [whole(pick, "each choice") for pick in picks or ()]
