"""`make bench`, or `python -m benchmarks.speed [PART ...] [--seed N] [--only ROWS ...]`."""

import argparse
import os
import platform
import secrets
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import cluster, dashboard, load, memory, shapes, targets

PARTS = {
    "peers": targets.run,
    "tasks": shapes.tasks,
    "options": shapes.options,
    "outputs": shapes.outputs,
    "analyses": shapes.analyses,
    "largest": shapes.largest,
    "dashboard": dashboard.run,
    "load": load.run,
    "memory": memory.run,
    "cluster": cluster.run,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)}; default all")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10_000), help="default fresh")
    parser.add_argument("--only", nargs="+", choices=targets.COMPARISONS, help="rows of `peers`")
    options = parser.parse_args()
    parts = PARTS | {"peers": partial(targets.run, only=options.only)}
    print(f"Seed {options.seed}; {os.cpu_count()} cores; Python {platform.python_version()}.")
    with TemporaryDirectory() as folder:
        for part in options.parts or PARTS:
            parts[part](options.seed, Path(folder))
