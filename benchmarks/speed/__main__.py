"""`make bench`, or `python -m benchmarks.speed [PART ...] [--seed N]`."""

import argparse
import os
import platform
import secrets
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.speed import dashboard, load, memory, shapes, targets

PARTS = {
    "peers": targets.run,
    "tasks": shapes.tasks,
    "analyses": shapes.analyses,
    "largest": shapes.largest,
    "dashboard": dashboard.run,
    "load": load.run,
    "memory": memory.run,
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"some of {', '.join(PARTS)}; default all")
    parser.add_argument("--seed", type=int, default=secrets.randbelow(10_000), help="default fresh")
    options = parser.parse_args()
    print(f"Seed {options.seed}; {os.cpu_count()} cores; Python {platform.python_version()}.")
    with TemporaryDirectory() as folder:
        for part in options.parts or PARTS:
            PARTS[part](options.seed, Path(folder))
