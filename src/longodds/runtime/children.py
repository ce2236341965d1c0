"""Starting a module of this package as a child process that ends when its parent does."""

import ctypes
import os
import signal
import subprocess
import sys
from typing import TypedDict

_PR_SET_PDEATHSIG = 1


class Launch(TypedDict):
    """Arguments for `subprocess.Popen`."""

    env: dict[str, str]
    start_new_session: bool
    creationflags: int


def command(module: str) -> list[str]:
    """Unlike `multiprocessing`, this never runs the user's script again."""
    return [sys.executable, "-P", "-m", module]


def launch_options() -> Launch:
    """The child imports from where we do, and does not hear the terminal's Ctrl-C."""
    path = os.pathsep.join(str(folder) or os.curdir for folder in sys.path)
    return Launch(
        # NumPy would start a thread for each core in each child.
        env={"OPENBLAS_NUM_THREADS": "1", **os.environ, "PYTHONPATH": path},
        start_new_session=True,
        creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
    )


def die_with_parent() -> None:
    """In the child. Linux can see to this even if a rule is stuck in C code and holds the GIL."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, ctypes.c_ulong(signal.SIGKILL))
