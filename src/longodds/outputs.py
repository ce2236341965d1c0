"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from pathlib import Path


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
        draft.unlink(missing_ok=True)
