"""Times a piece of work, and prints it as a row of a table."""

import time
from statistics import median

from benchmarks.bench import number, print_row


def median_ms(work, runs=1, before=lambda: None):
    """`before` runs ahead of each run, and is not timed."""
    times = []
    for _ in range(runs):
        before()
        started = time.perf_counter()
        work()
        times.append((time.perf_counter() - started) * 1000)
    return median(times)


def report(case, *milliseconds):
    print_row(case, " / ".join(map(number, milliseconds)))


def at_sizes(case, sizes, measure):
    """`case` has a place for the sizes, and `measure` gives the milliseconds for one."""
    report(case.format(" / ".join(f"{size:,}" for size in sizes)), *map(measure, sizes))
