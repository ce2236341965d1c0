"""Timing and reporting. Every figure is a ratio to a baseline timed in the same run."""

import json
import os
import subprocess
import sys
import time

_PEAK = """
import json, resource, sys, time, longodds
{first}
began = time.perf_counter()
result = {call}
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
peak /= 2**20 if sys.platform == "darwin" else 2**10
print(json.dumps([peak, time.perf_counter() - began, result.states]))
"""


def seconds(work):
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def race(*works, rounds=9):
    """The best time of each, taken in turns so that a busy spell slows them all."""
    return [
        min(times) for times in zip(*([*map(seconds, works)] for _ in range(rounds)), strict=True)
    ]


def in_new_process(call, source=None, warm=False):
    """Peak megabytes, seconds and states. With `warm`, it is the second call that is timed."""
    code = _PEAK.format(call=call, first=call if warm else "")
    environment = os.environ | ({"PYTHONPATH": source} if source else {})
    out = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, check=True, env=environment
    )
    return json.loads(out.stdout)


def report(work, figure):
    print(f"{work:62} {figure}", flush=True)
