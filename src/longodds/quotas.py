"""The cores and memory that this process may use. In a container, that is less than the host has.

Linux keeps a container's quotas in control groups (cgroups), of version 1 or 2.
"""

import math
import os
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

MEGABYTE = 1 << 20
_ROOT = Path("/")
_USABLE_SHARE = 0.8  # memory is looked at only now and then, and a quota kills without warning


def cores() -> int:
    visible = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    allowed = [visible or 1]
    for group in _groups("cpu"):
        # Microseconds of processor time, then the period in which they may be used.
        match _numbers(group, "cpu.max", "cpu.cfs_quota_us", "cpu.cfs_period_us"):
            case [quota, period]:
                allowed.append(math.ceil(quota / period))
    return min(allowed)


def spare_megabytes() -> int:
    """How much more memory this process can safely take."""
    import psutil

    limits = [psutil.virtual_memory().total]
    for group in _groups("memory"):
        limits += _numbers(group, "memory.max", "memory.high", "memory.limit_in_bytes")
    spare = min(limits) / MEGABYTE - own_megabytes()
    return max(int(spare * _USABLE_SHARE), 1)


def own_megabytes() -> int:
    import psutil

    return int(psutil.Process().memory_info().rss) // MEGABYTE


def _groups(controller: str) -> Iterator[Path]:
    """The folder of this process's group, and those of its ancestors, whose quotas bind it too."""
    # A line is "number:controllers:path". Version 2 names no controller.
    paths = {}
    for line in _read(_ROOT / "proc/self/cgroup").splitlines():
        _, names, path = line.split(":", 2)
        paths.update(dict.fromkeys(names.split(","), PurePosixPath(path)))
    for line in _read(_ROOT / "proc/self/mountinfo").splitlines():
        fields = line.split(" ")
        top, mount_point, kind, options = fields[3], fields[4], fields[-3], fields[-1]
        if kind == "cgroup2":
            own = paths.get("")
        elif kind == "cgroup" and controller in options.split(","):
            own = paths.get(controller)
        else:
            continue
        # A container is shown only the groups from `top` down.
        below = own.relative_to(top) if own and own.is_relative_to(top) else PurePosixPath()
        for group in (below, *below.parents):
            yield _ROOT / mount_point.lstrip("/") / group


def _numbers(group: Path, *files: str) -> list[int]:
    """No quota is written as "max" or -1, and is left out."""
    words = [word for file in files for word in _read(group / file).split()]
    return [int(word) for word in words if word.isdecimal() and int(word) > 0]


def _read(file: Path) -> str:
    try:
        return file.read_text(encoding="utf-8", errors="replace")
    except OSError:
        return ""
