"""Clocks and memory gauges."""

import math
import statistics
import threading
import time
from contextlib import contextmanager, suppress

import psutil


def timed(work, *arguments):
    """The milliseconds that it took, and its result."""
    started = time.perf_counter()
    result = work(*arguments)
    return (time.perf_counter() - started) * 1e3, result


def spread(times):
    ordered = sorted(times)
    return {
        "samples": len(ordered),
        "median_ms": round(statistics.median(ordered), 1),
        "p95_ms": round(ordered[math.ceil(0.95 * len(ordered)) - 1], 1),
        "worst_ms": round(ordered[-1], 1),
    }


def in_turns(steps, rounds, warm_ups=10):
    """The spread of what each step returns. They take turns, so that drift moves all alike."""
    times = {name: [] for name in steps}
    for _ in range(warm_ups + rounds):
        for name, step in steps.items():
            times[name].append(step())
    return {name: spread(found[warm_ups:]) for name, found in times.items()}


@contextmanager
def peak_memory(pid, figures, name, every=1.0):
    """Sets `figures[name]` to the highest PSS of a process and its children, in MB."""
    root, done, readings = psutil.Process(pid), threading.Event(), []

    def watch():
        while True:
            with suppress(psutil.Error):
                family = [root, *root.children(recursive=True)]
                readings.append(sum(process.memory_full_info().pss for process in family))
            if done.wait(every):
                return

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        done.set()
        watcher.join()
    figures[name] = round(max(readings) / 1e6)
