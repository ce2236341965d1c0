"""Writes a command's answer as text, JSON, CSV or a chart."""

import json
import sys
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from longodds.api.games import Listing
from longodds.engines.check.findings import Checks
from longodds.engines.flip.flips import Flips
from longodds.errors import BadInput
from longodds.model.options import spell
from longodds.outputs import check_writable, write_output
from longodds.results.shown import FORMAT, Tabular, as_csv
from longodds.ui.views.flips import stream_json, stream_text

STANDARD_OUTPUT = "-"


@dataclass
class Output:
    """An `Output` writes an answer as the flags `--json`, `--csv` and `--plot` ask."""

    json: bool | None
    csv: str | None
    plot: str | None

    def __post_init__(self) -> None:
        """Refuses now what would otherwise fail after a long run."""
        if self.json and self.csv == STANDARD_OUTPUT:
            raise BadInput("--json and --csv cannot both go to standard output; give --csv a file")
        if self.plot is not None and Path(self.plot).suffix.lower() not in (".png", ".svg"):
            raise BadInput(f"--plot saves .png or .svg, not {self.plot}")
        if self.csv is not None and self.csv.lower().endswith(".py"):
            raise BadInput(f"--csv would write over {self.csv}; put --csv after the game")
        for file in filter(None, (self.csv, self.plot)):
            check_writable(file)

    @property
    def is_text(self) -> bool:
        """Returns whether standard output gets words for a person, and not JSON or CSV."""
        return not self.json and self.csv != STANDARD_OUTPUT

    def write(self, answer: Any) -> int:
        """Writes the answer, and returns the exit status, which is 1 if a check failed."""
        if isinstance(answer, list):
            self._list_games(answer)
            return 0
        if isinstance(answer, Flips):
            if self.plot:
                answer.plot(self.plot)
            sys.stdout.writelines((stream_json if self.json else stream_text)(answer))
            return int(answer.valid is False)
        if (self.csv or self.plot) and not isinstance(answer, Tabular):
            raise BadInput("--csv and --plot need many deals; give --games, and no particular deal")
        try:
            self._save(answer)
        finally:  # A failed file must not cost the answer, nor a closed pipe the file.
            if self.json:
                print(json.dumps(answer.to_json(), indent=1))
            elif self.csv == STANDARD_OUTPUT:
                print(as_csv(answer), end="")
            else:
                print(answer)
        return int(isinstance(answer, Checks) and not answer.passed)

    def _save(self, result: Tabular) -> None:
        if self.csv and self.csv != STANDARD_OUTPUT:
            write_output(self.csv, as_csv(result).encode())
        if self.plot:
            result.plot(self.plot)

    def _list_games(self, games: list[Listing]) -> None:
        if self.json:
            print(
                json.dumps(
                    {"format": FORMAT, "games": [game._asdict() for game in games]}, indent=1
                )
            )
            return
        for game in games:
            aliases = "".join(f", {alias}" for alias in game.aliases)
            flags = " ".join(
                f"--{name.replace('_', '-')} {spell(value)}" for name, value in game.options.items()
            )
            print(f"{game.name}{aliases}  {flags}".rstrip())
            print(textwrap.indent(textwrap.fill(game.rules, 76), "    "))
