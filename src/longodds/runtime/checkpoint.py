"""A run's tally on disk. docs/long-runs.md gives the format, which later releases must open."""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from longodds.errors import BadInput, Refusal
from longodds.inputs import FilePath, read_text
from longodds.model.games import Game
from longodds.model.options import as_data
from longodds.outputs import replace_file
from longodds.reference.first_fingerprint import first_fingerprint
from longodds.reporting import notice
from longodds.runtime.tally import Tally
from longodds.runtime.tally_data import from_data, to_data

FORMAT = 2
KIND = "longodds checkpoint"
SAVE_SECONDS = 2


class Checkpoint:
    def __init__(self, path: Path, game: Game, identity: dict[str, Any]) -> None:
        self._game = game
        self._path, self._identity = path, json.loads(json.dumps(identity))
        self._saved_at, self._failing = time.monotonic(), False

    def resume(self, seed: int | None) -> tuple[int, Tally] | None:
        """The stored seed and tally, if there is a file."""
        if not self._path.exists():
            return None
        stored = self._brought_up_to_date(self._read())
        wanted = self._identity | ({} if seed is None else {"seed": seed})
        for key, value in wanted.items():
            if stored.get(key) != value:
                differs = f"{json.dumps(stored.get(key))} there, {json.dumps(value)} here"
                why = "the rule is not the same" if key == "rule" else f"{key} is {differs}"
                raise Refusal(f"{self._path} is from another run: {why}")
        return stored["seed"], from_data(stored, stored["ranges"][0][1])

    def _brought_up_to_date(self, stored: dict[str, Any]) -> dict[str, Any]:
        defaults = as_data(self._game.defaults)
        stored["options"] = defaults | stored["options"]
        if stored["format"] == 1:
            # It had a fingerprint of its own, and did not say which way best play aimed.
            if stored["rule"] == first_fingerprint(self._game):
                stored["rule"] = self._identity["rule"]
            if "attributes" in self._identity["deck"]:  # which no rule could read then
                stored["deck"]["attributes"] = self._identity["deck"]["attributes"]
            stored.setdefault("minimize", self._identity.get("minimize"))
        return stored

    def _read(self) -> dict[str, Any]:
        try:
            stored = json.loads(read_text(self._path))
        except (ValueError, RecursionError):
            stored = None
        if not isinstance(stored, dict) or stored.get("kind") != KIND:
            raise Refusal(f"{self._path} is damaged, or is not a checkpoint")
        if stored.get("format") not in (1, FORMAT):
            raise Refusal(
                f"{self._path} has format {stored.get('format')}; a later longodds may read it"
            )
        if stored.pop("checksum", None) != _checksum(stored):
            raise Refusal(f"{self._path} is damaged: its checksum does not match")
        return stored

    def save(self, seed: int, tally: Tally) -> None:
        """Write a new file beside the old one and swap them, so that one is always whole."""
        stored = {"format": FORMAT, "kind": KIND, **self._identity, "seed": seed}
        stored["ranges"] = [[0, tally.games]]
        stored |= to_data(tally)
        text = json.dumps(stored | {"checksum": _checksum(stored)}, indent=1)
        try:
            replace_file(self._path, text.encode())
        except OSError as error:
            raise BadInput(f"cannot write {self._path}: {error.strerror}") from None

    def keep_up(self, seed: int, tally: Tally, now: bool = False) -> None:
        """Save if it is time. A full disk does not stop the run, whose answer is still good."""
        if now or time.monotonic() - self._saved_at >= SAVE_SECONDS:
            self._saved_at = time.monotonic()
            try:
                self.save(seed, tally)
                self._failing = False
            except BadInput as error:
                if not self._failing:
                    notice(f"{error}. The run goes on, and the last checkpoint stands")
                self._failing = True


@contextmanager
def open_checkpoint(file: FilePath, game: Game, identity: dict[str, Any]) -> Iterator[Checkpoint]:
    """Hold the file for this run alone. The system frees the lock however the process ends."""
    from filelock import FileLock, Timeout

    path = Path(file).resolve() if Path(file).is_symlink() else Path(file)
    if path.is_dir() or not path.parent.is_dir():
        raise BadInput(f"a checkpoint is a file in a folder that exists, not {file}")
    try:
        lock = FileLock(f"{path}.lock").acquire(timeout=0)
    except Timeout:
        raise Refusal(f"{file} is in use by another run") from None
    except OSError as error:
        raise BadInput(f"cannot write {file}: {error.strerror}") from None
    with lock:
        try:
            yield Checkpoint(path, game, identity)
        finally:
            # Removed while still held. A run that opened it meanwhile is safe, since filelock
            # rejects a lock on a removed file. On Windows, filelock removes it itself.
            if os.name == "posix":
                with suppress(OSError):
                    Path(f"{path}.lock").unlink()


def _checksum(stored: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(stored, sort_keys=True).encode()).hexdigest()
