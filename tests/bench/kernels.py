#!/usr/bin/env python3
"""GPU time of ten kernels over their native time: kernels.py BUILD [COLUMN]...

The columns are bounds and all, which is the default, and compute-sanitizer's tools memcheck,
initcheck and racecheck. A kernel that gives other bits than natively is an error.
"""

import os
import statistics
import subprocess
import sys
from pathlib import Path

BUILD = Path(sys.argv[1]).resolve()
PROGRAMS = [
    [BUILD / "tests/bench/kernels"],
    [sys.executable, Path(__file__).with_name("kernels_of_triton.py")],
]
OPTIONS = {"bounds": "mode=deep:kernel_init=0:kernel_races=0", "all": "mode=deep"}
PEER_SECONDS = float(os.environ.get("PEER_SECONDS", "300"))


def rows_of(column, program):
    """The time and the digest of each kernel. A peer that takes too long gives only the first."""
    prefix, environment = [], {}
    if column in OPTIONS:
        environment = {"LD_PRELOAD": f"{BUILD}/libspacesan.so", "SPACESAN_OPTIONS": OPTIONS[column]}
    elif column != "native":
        prefix = ["timeout", str(PEER_SECONDS), "compute-sanitizer", "--tool", column]
    command = [*prefix, *program, "1" if prefix else "15"]
    done = subprocess.run(
        command, env=os.environ | environment, capture_output=True, text=True, check=False
    )
    if environment and ("0 errors, 0 warnings" not in done.stderr or "Checked in" in done.stderr):
        print(done.stderr, file=sys.stderr)
    lines = (line.split() for line in done.stdout.splitlines() if not line.startswith("="))
    return {name: (float(time), digest) for name, time, digest in lines}


def rows(column):
    return {name: row for program in PROGRAMS for name, row in rows_of(column, program).items()}


native = rows("native")
print(f"{'':10}", *(f"{name:>14}" for name in native), f"{'mean':>8}")
print(f"{'native ms':10}", *(f"{time:14.3f}" for time, _ in native.values()))
for column in sys.argv[2:] or OPTIONS:
    measured = rows(column)
    ratios = {name: time / native[name][0] for name, (time, _) in measured.items()}
    cells = (f"{ratios[name]:14.2f}" if name in ratios else f"{'-':>14}" for name in native)
    print(f"{column:10}", *cells, f"{statistics.geometric_mean(ratios.values()):8.2f}", flush=True)
    if changed := [name for name, (_, digest) in measured.items() if digest != native[name][1]]:
        sys.exit(f"other bits than natively: {', '.join(changed)}")
