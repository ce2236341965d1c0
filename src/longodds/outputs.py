"""Writes files so that each is either wholly new or left as it was."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from shutil import copyfileobj
from tempfile import SpooledTemporaryFile
from typing import IO

import safer

from longodds.errors import BadInput
from longodds.inputs import FilePath

_MOST_IN_MEMORY = 1 << 24


def check_writable(file: FilePath) -> None:
    """Raises `BadInput` now for a place that could plainly not be written after a long run."""
    if Path(file).is_dir() or not Path(file).parent.is_dir():
        cause = "it is a folder" if Path(file).is_dir() else "its folder does not exist"
        raise BadInput(f"cannot write {file}: {cause}")


def write_output(file: FilePath, content: bytes) -> None:
    """Writes a file, pipe or device that the user named. Raises `BadInput` if that fails."""
    with drafting(file) as draft:
        draft.write(content)


@contextmanager
def drafting(file: FilePath) -> Iterator[IO[bytes]]:
    """Yields a draft, which goes to the user's file, pipe or device if the block ends well.

    Raises `BadInput` if that cannot be written.
    """
    path = Path(file)
    try:
        if path.exists():
            # Opening it also refuses a read-only file, which its folder would let us replace.
            with path.open("ab") as stream:
                if not path.is_file() or _is_standard_stream(path):
                    with SpooledTemporaryFile(_MOST_IN_MEMORY) as draft:
                        yield draft
                        draft.seek(0)
                        copyfileobj(draft, stream)
                    return
        with _replacing(path) as replacement:
            yield replacement
    except OSError as error:
        raise BadInput(f"cannot write {file}: {error.strerror or error}") from None


def replace_file(path: Path, content: bytes) -> None:
    """Replaces a file atomically. It keeps its permissions, and a link to it still leads there."""
    with _replacing(path) as file:
        file.write(content)


@contextmanager
def _replacing(path: Path) -> Iterator[IO[bytes]]:
    # A temporary file that safer named itself would be readable only by its owner.
    draft = Path(os.path.realpath(path)).with_name(f".longodds-{os.urandom(8).hex()}.tmp")
    with safer.open(path, "wb", temp_file=draft) as file:
        yield file  # type: ignore[misc]
        file.flush()
        os.fsync(file.fileno())  # type: ignore[attr-defined]


def _is_standard_stream(path: Path) -> bool:
    """Returns whether standard output or error goes to this file, as it does for /dev/stdout."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return True
    return False
