"""How results show themselves. Each kind's forms are registered by `longodds.ui.views`."""

from functools import singledispatch
from html import escape
from typing import Any

from longodds.inputs import FilePath

FORMAT = 1
Json = dict[str, Any]


@singledispatch
def as_json(shown: object) -> Json:
    raise TypeError(type(shown))


@singledispatch
def as_text(shown: object) -> str:
    raise TypeError(type(shown))


@singledispatch
def as_html(shown: object) -> str:
    return f"<pre>{escape(as_text(shown))}</pre>"


@singledispatch
def save_chart(shown: object, file: FilePath) -> None:
    raise TypeError(type(shown))


class Shown:
    def to_json(self) -> Json:
        """What `--json` prints, as a dict."""
        return as_json(self)

    def __repr__(self) -> str:
        return as_text(self)

    def _repr_html_(self) -> str:
        return as_html(self)
