"""How results show themselves. Views load on first use, the one import that points upwards."""

from typing import Any


class Shown:
    def to_json(self) -> dict[str, Any]:
        """What `--json` prints, as a dict."""
        from longodds.views.export import as_json

        return as_json(self)

    def __repr__(self) -> str:
        from longodds.views.terminal import as_text

        return as_text(self)

    def _repr_html_(self) -> str:
        from longodds.views.notebook import as_html

        return as_html(self)
