"""A game's options: its keyword-only parameters, typed by their defaults."""

import re
from collections.abc import Iterable, Mapping

from longodds.errors import BadInput, nearest
from longodds.inputs import whole

Option = bool | int | str | tuple[int, ...]
_YES_NO = dict.fromkeys(["true", "yes", "on", "1"], True)
_YES_NO |= dict.fromkeys(["false", "no", "off", "0"], False)
_LARGEST = 2**62


def settle_options(
    game: str,
    defaults: Mapping[str, Option],
    words: Mapping[str, tuple[str, ...]],
    given: Mapping[str, object],
) -> dict[str, Option]:
    values = dict(defaults)
    for typed, value in given.items():
        name = typed.replace("-", "_")
        if name not in defaults:
            known = f"Its options: {', '.join(defaults)}." if defaults else "It has none."
            raise BadInput(f"{game} has no option {typed}.{nearest(name, defaults)} {known}")
        values[name] = _convert(name, defaults[name], value)
        if name in words:
            word = values[name] = str(value).lower()
            if word not in words[name]:
                raise BadInput(
                    f"{name} must be one of {', '.join(words[name])}, not {value!r}."
                    + nearest(word, words[name])
                )
    return values


def _convert(name: str, default: Option, value: object) -> Option:
    if isinstance(default, bool):
        if str(value).lower() not in _YES_NO:
            raise BadInput(f"{name} must be true or false, not {value!r}")
        return _YES_NO[str(value).lower()]
    if isinstance(default, int):
        return whole(value, name, -_LARGEST, _LARGEST)
    if isinstance(default, tuple):
        if isinstance(value, str):
            value = re.findall(r"[^\s,;()\[\]]+", value)
        items = value if isinstance(value, Iterable) else [value]
        return tuple(whole(item, f"each number of {name}", -_LARGEST, _LARGEST) for item in items)
    if not isinstance(value, str):
        raise BadInput(f"{name} must be a string, not {value!r}")
    return value


def spell(value: object) -> str:
    """An option's value as it is typed on the command line."""
    if isinstance(value, tuple):
        return ",".join(map(str, value))
    return str(value).lower() if isinstance(value, bool) else str(value)
