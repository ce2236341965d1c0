"""Two one-thread Dask workers against two threads: python benchmarks/cluster.py"""

import time

from common import report
from distributed import Client, LocalCluster

import longodds

SECONDS = 60


def rate(**how):
    began = time.perf_counter()
    return longodds.simulate("accordion", **how).games / (time.perf_counter() - began)


def main():
    longodds.simulate("accordion", games=1)
    # Half of the baseline runs before and half after, since a shared machine drifts.
    before = rate(threads=2, seconds=SECONDS / 2)
    with LocalCluster(2, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as cluster:
        with Client(cluster) as client:
            far = rate(cluster=client, games=round(before * SECONDS))
            busy, tasks = client.run_on_scheduler(time.process_time), 1000
            executor = client.get_executor(pure=False)
            for future in [executor.submit(len, bytes(4000)) for _ in range(tasks)]:
                future.result()
            cost = (client.run_on_scheduler(time.process_time) - busy) / tasks
    near = (before + rate(threads=2, seconds=SECONDS / 2)) / 2
    report(
        "Two workers against two threads, one minute",
        f"{far / near:.2f}x",
    )
    report("Processor time of a task, scheduler and client together", f"{cost * 1000:.1f} ms")


if __name__ == "__main__":
    main()
