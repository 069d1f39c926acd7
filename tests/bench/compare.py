#!/usr/bin/env python3
"""Times each benchmark natively and under each checker, and prints ratios to native.

All processes stay alive and take turns on the same core, so that drift hits them alike. Each
variant has several, because two runs of one program differ. A second native one shows the noise.
"""

import argparse
import atexit
import os
import random
import statistics
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
SLOW = "compute-sanitizer"
ALLOCATIONS = ["malloc", "malloc-async", "malloc-used", "malloc-async-used"]
CALLS = ["launch", "launch-struct", "small-copy", "large-copy", *ALLOCATIONS, "graph", "threads"]


def modes(library, label=""):
    preload = ["env", f"LD_PRELOAD={library}"]
    return {f"watch{label}": preload, f"strict{label}": [*preload, "SPACESAN_OPTIONS=mode=strict"]}


def variants(options):
    baseline = modes(options.baseline, ", baseline") if options.baseline else {}
    checked = modes(options.build / "libspacesan.so")
    if options.deep:
        checked["deep"] = [*checked["watch"], "SPACESAN_OPTIONS=mode=deep"]
    peer = {} if options.without_peer else {SLOW: [SLOW]}
    return {"native": [], "native again": [], **checked, **baseline, **peer}


def start(command):
    return subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True
    )


def measure(worker, name):
    print(name, file=worker.stdin, flush=True)
    for line in worker.stdout:
        if not line.startswith("====="):  # compute-sanitizer's banner
            return float(line)
    sys.exit(f"{worker.args} ended early")


def pin(worker, cores):
    """compute-sanitizer runs the program as a child."""
    children = Path(f"/proc/{worker.pid}/task/{worker.pid}/children")
    for pid in [worker.pid, *(children.read_text().split() if children.exists() else [])]:
        for thread in Path(f"/proc/{pid}/task").iterdir():
            os.sched_setaffinity(int(thread.name), cores)


def compare(program, names, options):
    names = [name for name in names if name in (options.only or names)]
    if not names or not Path(program[0]).exists():
        return
    workers = [
        (variant, start([*prefix, *map(str, program)]))
        for variant, prefix in variants(options).items()
        for _ in range(1 if variant == SLOW else options.processes)
    ]
    for name in names:
        for _, worker in workers:
            measure(worker, name)  # warms up
            pin(worker, sorted(os.sched_getaffinity(0))[-8 if name == "threads" else -1 :])
        times = {variant: [] for variant, _ in workers}
        for turn in range(options.rounds):
            for variant, worker in random.sample(workers, len(workers)):
                if variant != SLOW or turn % 5 == 0:
                    times[variant].append(measure(worker, name))
        native = statistics.median(times.pop("native"))
        cells = []
        for samples in times.values():
            low, middle, high = (value / native for value in statistics.quantiles(samples))
            cells.append(f"{middle:.2f} ({low:.2f} to {high:.2f})")
        print(f"| {name} | {native / 1000:.1f} us |", " | ".join(cells), "|", flush=True)
    for _, worker in workers:
        worker.stdin.close()
    for _, worker in workers:
        worker.wait()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda path: Path(path).resolve(), help="the build folder")
    parser.add_argument("--baseline", type=os.path.abspath, help="another libspacesan.so to time")
    parser.add_argument("--rounds", type=int, default=20)
    parser.add_argument("--processes", type=int, default=4, help="for each variant")
    parser.add_argument("--only", nargs="+", choices=["torch", "compiled", "kokkos", *CALLS])
    parser.add_argument("--deep", action="store_true", help="time deep mode too")
    parser.add_argument("--without-peer", action="store_true", help=f"leave out {SLOW}")
    parser.add_argument(
        "--beside", action="store_true", help="keep the GPU busy with another process"
    )
    options = parser.parse_args()
    print("| median (quartiles) |", " | ".join(variants(options)), "|")
    print("|---" * (len(variants(options)) + 1) + "|")
    busy = start([options.build / "tests/bench/calls", "spin"]) if options.beside else None
    if busy:
        atexit.register(busy.kill)
    compare([sys.executable, HERE / "torch_step.py"], ["torch"], options)
    compare([sys.executable, HERE / "torch_step.py", "compiled"], ["compiled"], options)
    compare([options.build / "tests/bench/kokkos_step"], ["kokkos"], options)
    compare([options.build / "tests/bench/calls"], CALLS, options)


if __name__ == "__main__":
    main()
