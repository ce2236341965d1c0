"""Reads numbers and files as people type them, and raises `BadInput` for those that are wrong."""

import math
import re
from decimal import Decimal
from numbers import Integral
from os import PathLike
from pathlib import Path

from longodds.errors import BadInput

Count = int | float | str
FilePath = str | PathLike[str]

MAX_FILE_BYTES = 20_000_000
_SCALES = {"": 1, "k": 10**3, "m": 10**6, "b": 10**9, "g": 10**9, "t": 10**12}
_COUNT = re.compile(
    r"([-+]?(?:\d{1,3}(?:,\d{3})+|\d+(?:_\d+)*)(?:\.\d+)?(?:e[-+]?\d{1,4})?) ?([kmbgt]?)"
)


def whole(value: object, name: str, least: int = 0, most: int | None = None) -> int:
    """Returns the whole number in a value such as 1000000, "1_000_000", "1,000,000", 1e6 or "1M".

    It must lie between `least` and `most`. Any error calls the value by `name`.
    """
    if isinstance(value, Integral) and not isinstance(value, bool):
        number = int(value)
    else:
        typed = _COUNT.fullmatch(str(value).strip().lower())
        top, bottom = 1, 2
        if typed:
            top, bottom = Decimal(typed[1].replace(",", "")).as_integer_ratio()
            top *= _SCALES[typed[2]]
        if top % bottom:
            cause = f"{name} must be a whole number, such as 12, 1e6 or 700M, not {value!r}"
            raise BadInput(cause, about=[name])
        number = top // bottom
    if number < least:
        raise BadInput(f"{name} must be at least {least:,}, not {value}", about=[name])
    if most is not None and number > most:
        raise BadInput(f"{name} is past the limit of {most:,}", about=[name])
    return number


def positive(value: object, name: str) -> float:
    """Returns the value as a finite number above 0. Any error calls the value by `name`."""
    try:
        number = float(str(value))
    except ValueError:
        number = math.nan
    if not 0 < number < math.inf:
        raise BadInput(f"{name} must be a number above 0, not {value!r}", about=[name])
    return number


def read_text(path: FilePath) -> str:
    """Returns the text of a UTF-8 file that has at most `MAX_FILE_BYTES` bytes."""
    try:
        with Path(path).open("rb") as file:
            data = file.read(MAX_FILE_BYTES + 1)
        if len(data) > MAX_FILE_BYTES:
            raise BadInput(f"{path} is past the limit of {MAX_FILE_BYTES:,} bytes")
        return data.decode("utf-8-sig")
    except OSError as error:
        raise BadInput(f"cannot read {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise BadInput(f"{path} is not UTF-8 text; save it as UTF-8") from None
