"""Shows what the compiler and the counter did, for the topics that `LONGODDS_DEBUG` lists."""

import os
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager

from longodds.errors import BadInput

TOPICS = ("ir", "llvm", "plan", "learning", "times", "cpython")


def is_debugging(topic: str) -> bool:
    """Returns whether `LONGODDS_DEBUG` lists the topic."""
    wanted = os.environ.get("LONGODDS_DEBUG", "").lower().replace(",", " ").split()
    if unknown := [one for one in wanted if one not in TOPICS]:
        raise BadInput(f"LONGODDS_DEBUG may list {', '.join(TOPICS)}, but not {unknown[0]!r}")
    return topic in wanted


def show_debug(topic: str, message: object) -> None:
    """Prints the message to standard error if its topic is wanted. Only then is it made text."""
    if is_debugging(topic):
        text = str(message)
        print(f"[{topic}]", text, sep="\n" if "\n" in text else " ", file=sys.stderr)


@contextmanager
def timing(phase: str) -> Iterator[None]:
    """Shows how long the block takes, under the topic `times`, however it ends."""
    began = time.perf_counter()
    try:
        yield
    finally:
        show_debug("times", f"{phase}: {time.perf_counter() - began:.3f} s")
