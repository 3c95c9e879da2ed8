"""Timing and peak memory, for the benchmarks."""

import contextlib
import statistics
import threading
import time
import tracemalloc

import psutil


def side_by_side(*functions, repeats=5):
    """The median seconds of each.

    They take turns, so that a slow spell of the machine hits all alike.
    """
    times = [[] for _ in functions]
    for _ in range(repeats):
        for function, seconds in zip(functions, times, strict=True):
            start = time.perf_counter()
            function()
            seconds.append(time.perf_counter() - start)
    return [statistics.median(seconds) for seconds in times]


def allocated_mb(function):
    """The most memory that one call holds in arrays and objects, besides its inputs."""
    tracemalloc.start()
    function()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


@contextlib.contextmanager
def resident_memory(processes):
    """Yields a list of samples, in MB, of the memory of whatever `processes()`
    returns.
    """
    samples, done = [0], threading.Event()

    def watch():
        while not done.wait(0.1):
            with contextlib.suppress(psutil.Error):
                samples.append(
                    sum(process.memory_info().rss for process in processes()) / 1e6
                )

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield samples
    finally:
        done.set()


def row(*cells):
    print(
        "|",
        " | ".join(
            f"{cell:.3g}" if isinstance(cell, float) else str(cell) for cell in cells
        ),
        "|",
        flush=True,
    )
