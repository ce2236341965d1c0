"""Keeps a run's tally on disk, in a format that later releases must still open."""

import hashlib
import json
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

from longodds.errors import BadInput, Refusal
from longodds.inputs import FilePath, read_text
from longodds.model.games import Game
from longodds.outputs import replace_file
from longodds.reporting import notice
from longodds.runtime.old_checkpoints import migrated
from longodds.runtime.tally import Tally
from longodds.runtime.tally_data import from_data, to_data

FORMAT = 2
KIND = "longodds checkpoint"
SAVE_SECONDS = 2
# The same command may differ in these between releases.
_METHOD_KEYS = "revision", "counted", "guided"
_OPTIONAL_KEYS = "by", "ratio"  # A run that lacks one of these would lose what the file has of it.


class RunState(NamedTuple):
    """A `RunState` says how far a run has come.

    `step_factor` is the multiple of the default step limit that the run has reached. It
    `is_outdated` if an earlier release played its games in another way, so that no more can be
    added.
    """

    seed: int
    tally: Tally
    step_factor: int = 1
    is_outdated: bool = False


class Checkpoint:
    """A `Checkpoint` is one run's file. Its `identity` is all that an outcome depends on."""

    def __init__(self, path: Path, game: Game, identity: dict[str, Any]) -> None:
        self._game = game
        self._path, self._identity = path, json.loads(json.dumps(identity))
        self._saved_at, self._failing = time.monotonic(), False

    def resume(self, seed: int | None) -> RunState | None:
        """Returns what the file holds, if there is one. A file from another run is refused."""
        if (stored := read_checkpoint(self._path)) is None:
            return None
        stored = migrated(stored, self._game, self._identity)
        wanted = (
            dict.fromkeys(_OPTIONAL_KEYS)
            | self._identity
            | ({} if seed is None else {"seed": seed})
        )
        theirs = _without_method(stored)
        for key, value in _without_method(wanted).items():
            if theirs.get(key) != value:
                differs = f"{json.dumps(theirs.get(key))} there, {json.dumps(value)} here"
                why = "the rule is not the same" if key == "rule" else f"{key} is {differs}"
                raise Refusal(f"{self._path} is from another run: {why}")
        return RunState(
            stored["seed"],
            from_data(stored, stored["ranges"][0][1]),
            stored.get("step_factor", 1),
            is_outdated=any(stored.get(key) != value for key, value in wanted.items()),
        )

    def save(self, saved: RunState) -> None:
        """Replaces the file atomically. Raises `BadInput` if it cannot be written."""
        seed, tally, step_factor, _ = saved
        stored = {"format": FORMAT, "kind": KIND, **self._identity, "seed": seed}
        stored |= {"step_factor": step_factor} if step_factor > 1 else {}
        stored["ranges"] = [[0, tally.games]]
        stored |= to_data(tally)
        text = json.dumps(stored | {"checksum": _checksum(stored)}, indent=1)
        try:
            replace_file(self._path, text.encode())
        except OSError as error:
            raise BadInput(f"cannot write {self._path}: {error.strerror}") from None

    def save_if_due(self, saved: RunState, now: bool = False) -> None:
        """Saves if it is time, or if told to `now`.

        A failure gives only a notice, since the run's answer is still good.
        """
        if now or time.monotonic() - self._saved_at >= SAVE_SECONDS:
            self._saved_at = time.monotonic()
            try:
                self.save(saved)
                self._failing = False
            except BadInput as error:
                if not self._failing:
                    notice(f"{error}. The run goes on, and the last checkpoint stands")
                self._failing = True


@contextmanager
def open_checkpoint(file: FilePath, game: Game, identity: dict[str, Any]) -> Iterator[Checkpoint]:
    """Locks the file for this run alone. The system frees the lock however the process ends."""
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
            # The lock file is removed while still held. A run that opened it meanwhile is safe,
            # since filelock rejects a lock on a removed file. On Windows, filelock removes it.
            if os.name == "posix":
                with suppress(OSError):
                    Path(f"{path}.lock").unlink()


def read_checkpoint(file: FilePath | None) -> dict[str, Any] | None:
    """Returns the keys of a checkpoint, or None if there is no such file yet."""
    if file is None or not Path(file).is_file():
        return None
    try:
        stored = json.loads(read_text(file))
    except (ValueError, RecursionError):
        stored = None
    if not isinstance(stored, dict) or stored.get("kind") != KIND:
        raise Refusal(f"{file} is damaged, or is not a checkpoint")
    if stored.get("format") not in (1, FORMAT):
        raise Refusal(f"{file} has format {stored.get('format')}; a later longodds may read it")
    if stored.pop("checksum", None) != _checksum(stored):
        raise Refusal(f"{file} is damaged: its checksum does not match")
    return stored


def is_outdated(file: FilePath | None, game: Game, identity: dict[str, Any]) -> bool:
    """Returns whether the file holds this run as an earlier release played it, in another way."""
    saved = None if file is None else Checkpoint(Path(file), game, identity).resume(None)
    return saved is not None and saved.is_outdated


def _without_method(keys: dict[str, Any]) -> dict[str, Any]:
    kept = {key: value for key, value in keys.items() if key not in _METHOD_KEYS}
    return kept | ({"jobs": [*map(_without_method, kept["jobs"])]} if "jobs" in kept else {})


def _checksum(stored: dict[str, Any]) -> str:
    return hashlib.sha256(json.dumps(stored, sort_keys=True).encode()).hexdigest()
