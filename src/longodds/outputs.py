"""Writing a file whole or not at all."""

import errno
import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from longodds.errors import BadInput
from longodds.inputs import FilePath


def write_output(file: FilePath, content: bytes) -> None:
    """Write a file that the user asked for. It may also be a pipe or a device."""
    path = Path(file)
    try:
        if not path.exists():
            replace_file(path, content)
        elif not path.is_file() or _is_standard_stream(path):
            with path.open("ab") as stream:
                stream.write(content)
        else:
            _write_over(path, content)
    except OSError as error:
        raise BadInput(f"cannot write {file}: {error.strerror}") from None


def replace_file(path: Path, content: bytes) -> None:
    """If this fails or is interrupted, the old file stands."""
    target = Path(os.path.realpath(path))  # a link keeps pointing at the file
    draft = target.with_name(f".longodds-{secrets.token_hex(8)}.tmp")
    try:
        with draft.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        with suppress(OSError):
            draft.unlink()


def _write_over(path: Path, content: bytes) -> None:
    path.open("ab").close()  # a read-only file is refused, though its folder would let it go
    try:
        replace_file(path, content)
    except OSError as error:
        # Its folder is not ours to write, or it is mounted into a container on its own.
        if error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS, errno.EBUSY):
            raise
        _write_in_place(path, content)


def _write_in_place(path: Path, content: bytes) -> None:
    """The old bytes keep their room on the disk until the end, so they can be put back."""

    def fill(data: bytes) -> None:
        with path.open("r+b") as file:
            file.write(data)
            file.truncate()

    old = path.read_bytes()
    try:
        fill(content)
    except BaseException:
        fill(old)
        raise


def _is_standard_stream(path: Path) -> bool:
    """As /dev/stdout is, when the shell has sent it to a file."""
    for descriptor in (1, 2):
        with suppress(OSError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return True
    return False
