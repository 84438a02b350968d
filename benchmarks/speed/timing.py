"""Runs each piece of work in a process of its own, so that its peak memory is its own."""

import os
import resource
import subprocess
import sys
import threading
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from multiprocessing import get_context
from pathlib import Path

import psutil

EVENFOLD = str(Path(sys.executable).with_name("evenfold"))
_SAMPLE_SECONDS = 0.02
_BYTES_PER_UNIT = 1 if sys.platform == "darwin" else 1024
_MOST_RUNS = 5
_ENOUGH_SECONDS = 2


@dataclass(frozen=True)
class Measurement:
    seconds: float
    peak_mb: float
    idle_mb: float = 0.0
    outcome: object = None

    def __str__(self):
        return f"{self.seconds:.3g} s, {self.peak_mb:,.0f} MB"


class MemoryWatch:
    """Samples a process's resident memory from a thread."""

    def __init__(self, pid):
        self._process = psutil.Process(pid)
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch)
        self.peak_mb = self.now_mb

    @property
    def now_mb(self):
        return self._process.memory_info().rss / 1e6

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()

    def _watch(self):
        while not self._stop.wait(_SAMPLE_SECONDS):
            self.peak_mb = max(self.peak_mb, self.now_mb)


def apart(function, *arguments):
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def measure(prepare, *arguments, enough_seconds=_ENOUGH_SECONDS):
    """`prepare` builds the input and returns the work. The best of a few runs counts."""
    return apart(_measure_here, prepare, arguments, enough_seconds)


def measure_command(*command, once=False):
    """From start to exit, imports included."""

    def run():
        process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        if process.returncode:
            raise subprocess.CalledProcessError(process.returncode, command)
        return _megabytes(usage)

    seconds, peak = _best_of(run, 1 if once else _MOST_RUNS)
    return Measurement(seconds, peak)


def _measure_here(prepare, arguments, enough_seconds):
    work = prepare(*arguments)
    idle = _megabytes(resource.getrusage(resource.RUSAGE_SELF))
    peaks = []

    def run():
        outcome = work()
        peaks.append(_megabytes(resource.getrusage(resource.RUSAGE_SELF)))
        return outcome

    seconds, outcome = _best_of(run, enough_seconds=enough_seconds)
    return Measurement(seconds, peaks[0], idle, outcome)


def _best_of(run, most_runs=_MOST_RUNS, enough_seconds=_ENOUGH_SECONDS):
    times = []
    # The first run also pays for imports, so it alone is never enough unless it is long.
    while len(times) < most_runs and sum(times) < enough_seconds * (2 if len(times) < 2 else 1):
        start = time.perf_counter()
        outcome = run()
        times.append(time.perf_counter() - start)
    return min(times), outcome


def _megabytes(usage):
    return usage.ru_maxrss * _BYTES_PER_UNIT / 1e6
