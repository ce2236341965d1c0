"""Keeps machine code, and other slow results, between runs. A damaged cache only costs time."""

import hashlib
import os
from contextlib import suppress
from pathlib import Path

import platformdirs

from longodds.outputs import replace_file

MAX_BYTES = 64 << 20
_CHECKSUM_BYTES = hashlib.sha256().digest_size
_DISK_BLOCK = 4096


def fetch(key: str) -> bytes | None:
    """Returns the code that is stored under this key, or None if it is missing or damaged."""
    try:
        path = _path(key)
        if not path.is_file() or path.stat().st_size > MAX_BYTES:
            return None
        stored = path.read_bytes()
    except OSError:
        return None
    checksum, code = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
    if checksum != _checksum(key, code):
        return None
    with suppress(OSError):
        os.utime(path)  # The files that were used longest ago are dropped first.
    return code


def store(key: str, code: bytes) -> None:
    """Stores code under this key if it can, and trims the cache to `MAX_BYTES`."""
    with suppress(OSError):
        path = _path(key)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.unlink(missing_ok=True)  # If it were a link, another file would be written over.
        replace_file(path, _checksum(key, code) + code)
        _trim(path.parent)


def _checksum(key: str, code: bytes) -> bytes:
    """Returns a checksum that covers the key too, so that code under another key is refused."""
    return hashlib.sha256(key.encode() + code).digest()


def _path(key: str) -> Path:
    return _folder() / f"{key}.code"


def _folder() -> Path:
    if chosen := os.environ.get("LONGODDS_CACHE"):
        return Path(chosen)
    try:
        folder = platformdirs.user_cache_path("longodds")
    except (RuntimeError, KeyError) as error:
        raise OSError("no home folder") from error
    if not folder.is_absolute():  # With no home folder, "~" may be left as it is.
        raise OSError("no home folder")
    return folder


def _trim(folder: Path) -> None:
    # The folder may be the user's own, so only files named as `_path` names them are touched.
    files = {path: path.stat() for path in folder.glob("[0-9a-f]" * 64 + ".code")}
    total = 0
    for path in sorted(files, key=lambda path: files[path].st_mtime_ns, reverse=True):
        total += max(files[path].st_size, _DISK_BLOCK)
        if total > MAX_BYTES:
            path.unlink(missing_ok=True)
