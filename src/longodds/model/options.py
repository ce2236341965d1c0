"""Reads a game's options, which are its rule's keyword-only parameters, typed by their defaults."""

import builtins
import math
import re
from collections.abc import Iterable, Mapping
from types import BuiltinFunctionType, FunctionType

from longodds.errors import BadInput, blaming, nearest
from longodds.inputs import whole

Function = FunctionType | BuiltinFunctionType
Option = bool | int | float | str | tuple[int, ...] | Function
_YES_NO = dict.fromkeys(["true", "yes", "on", "1"], True)
_YES_NO |= dict.fromkeys(["false", "no", "off", "0"], False)
_LARGEST = 2**62


def settle_options(
    game: str,
    defaults: Mapping[str, Option],
    words: Mapping[str, tuple[str, ...]],
    given: Mapping[str, object],
    functions: Mapping[str, object],
) -> dict[str, Option]:
    """Returns the value of every option, with the `given` ones converted to their defaults' types.

    `words` lists the allowed values of some options. An option whose default is a function may name
    one of `functions`.
    """
    values = dict(defaults)
    for typed, value in given.items():
        name = typed.replace("-", "_")
        if name not in defaults:
            known = f"Its options: {', '.join(defaults)}." if defaults else "It has none."
            raise BadInput(f"{game} has no option {typed}.{nearest(name, defaults)} {known}")
        with blaming(name):
            if isinstance(defaults[name], Function):
                values[name] = _function(name, value, functions)
            else:
                values[name] = _convert(name, defaults[name], value)
        if name in words:
            word = values[name] = str(value).lower()
            if word not in words[name]:
                raise BadInput(
                    f"{name} must be one of {', '.join(words[name])}, not {value!r}."
                    + nearest(word, words[name]),
                    about=[name],
                )
    return values


def _function(name: str, value: object, functions: Mapping[str, object]) -> Function:
    found = {**vars(builtins), **functions}.get(value) if isinstance(value, str) else value
    if isinstance(found, Function):
        return found
    home = functions.get("__name__")
    known = [
        key
        for key, one in functions.items()
        if isinstance(one, FunctionType) and one.__module__ == home
    ]
    raise BadInput(
        f"{name} must be a function, or the name of one in the rule's file, not {value!r}."
        + (nearest(str(value), known) or f" It has: {', '.join(known)}")
    )


def _convert(name: str, default: Option, value: object) -> Option:
    if isinstance(default, bool):
        if str(value).lower() not in _YES_NO:
            raise BadInput(f"{name} must be true or false, not {value!r}")
        return _YES_NO[str(value).lower()]
    if isinstance(default, int):
        return whole(value, name, -_LARGEST, _LARGEST)
    if isinstance(default, float):
        try:
            number = float(str(value))
        except ValueError:
            number = math.nan
        if not math.isfinite(number):
            raise BadInput(f"{name} must be a number, such as 1.5, not {value!r}")
        return number
    if isinstance(default, tuple):
        if isinstance(value, str):
            value = re.findall(r"[^\s,;()\[\]]+", value)
        items = value if isinstance(value, Iterable) else [value]
        return tuple(whole(item, f"each number of {name}", -_LARGEST, _LARGEST) for item in items)
    if not isinstance(value, str):
        raise BadInput(f"{name} must be a string, not {value!r}")
    return value


def spell(value: object) -> str:
    """Returns an option's value as it is typed on the command line."""
    if isinstance(value, Function):
        return value.__name__
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def as_data(options: Mapping[str, Option]) -> dict[str, object]:
    """Returns the options as JSON can hold them. A function becomes its name."""
    plain = {name: spell(value) if callable(value) else value for name, value in options.items()}
    return {name: list(one) if isinstance(one, tuple) else one for name, one in plain.items()}
