"""Runs the groups of measurements, in a process for each number of threads."""

import concurrent.futures
import multiprocessing
import os
import sys
import time

from kerakd.base.errors import InputError
from tools.benchmark import calls, paper, processes, quality
from tools.benchmark.bench import GROUPS, Bench, BenchmarkOptions
from tools.benchmark.page import Results

_HOMES = {"start": processes, "commands": processes, "paper": paper, "quality": quality}
_ONCE = {"commands", "growth", "quality"}  # These do not depend on the number of threads.
_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "RAYON_NUM_THREADS")


def measure_all(options: BenchmarkOptions) -> Results:
    """Returns the results of each group in `options.rows` that has what it needs."""
    if not options.text:
        raise InputError("--text must name a file of prose; got none. See --help.")
    groups = [group for group in GROUPS if group in options.rows]
    for group, flag in ("paper", "student"), ("quality", "similarity"):
        if group in groups and not getattr(options, flag):
            print(f"Leaving out the `{group}` rows, which need --{flag}.", file=sys.stderr)
            groups.remove(group)
    results: Results = {group: {} for group in groups}
    for threads in options.threads:
        # The libraries read their limits as they load, so each count needs a new process.
        os.environ.update(dict.fromkeys(_LIMITS, str(threads)))
        with concurrent.futures.ProcessPoolExecutor(
            1, multiprocessing.get_context("spawn")
        ) as pool:
            for group, rows in pool.submit(_measure, options, threads, groups).result().items():
                results[group][threads] = rows
        groups = [group for group in groups if group not in _ONCE]
    return results


def _measure(options: BenchmarkOptions, threads: int, groups: list[str]) -> dict[str, list]:
    bench, found = Bench(options, threads), {}
    for group in groups:
        start = time.perf_counter()
        found[group] = list(getattr(_HOMES.get(group, calls), group)(bench))
        print(f"--threads={threads} {group}: {time.perf_counter() - start:.0f} s", file=sys.stderr)
    return found
