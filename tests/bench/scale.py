#!/usr/bin/env python3
"""Measures spacesan's own cost over a driver that does nothing. Needs valgrind and GNU time."""

import argparse
import os
import re
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

TURNS = 20000


def output(command, preload, **variables):
    environment = os.environ | {"LD_PRELOAD": str(preload)} | variables
    words = [str(word) for word in command]
    return subprocess.run(words, env=environment, capture_output=True, text=True, check=True)


class Bench:
    def __init__(self, build, folder):
        self.build, self.folder = build, folder
        self.library, self.program = build / "libspacesan.so", build / "tests/bench/scale"

    def work(self, preload, *words, prefix=()):
        quiet = f"symbolize=0:json={self.folder}/scale"
        return output([*prefix, self.program, *words], preload, SPACESAN_OPTIONS=quiet)

    def instructions(self, work, live):
        """What a turn executes, counted from one whole run against another."""
        counter = [
            "valgrind",
            "--tool=cachegrind",
            "--cache-sim=no",
            "--cachegrind-out-file=/dev/null",
        ]

        def count(preload, turns):
            text = self.work(preload, work, turns, live, prefix=counter).stderr
            return int(re.search(r"I +refs: +([\d,]+)", text)[1].replace(",", ""))

        def turn(preload):
            return (count(preload, 2 * TURNS) - count(preload, TURNS)) // TURNS

        return turn(self.library) - turn("")

    def kib(self, *words):
        ours, native = (int(self.work(p, *words).stdout.split()[1]) for p in (self.library, ""))
        return ours - native

    def calls(self):
        sizes = [1000, 30000, 1000000]
        print("instructions a turn, with", sizes, "live blocks")
        for work in ("launch", "launch_struct", "copy", "allocate"):
            print(f"  {work}:", [self.instructions(work, live) for live in sizes], flush=True)

    def memory(self):
        print("KiB added, after a short run and after a long one")
        for work, short, long in [
            ("mixed", 250000, 25000000),  # four calls a turn
            ("threads", 1, 20),  # 512 threads a turn
            ("streams", 10000, 1000000),
            ("stacks", 250000, 1000000),
        ]:
            print(f"  {work}: {self.kib(work, short)}, {self.kib(work, long)}", flush=True)
        for state, turns in [("idle", 0), ("in use", 1000000)]:
            print(
                f"bytes for each of a million blocks, {state}:",
                self.kib("launch", turns, 1000000) * 1024 // 1000000,
            )

    def start(self):
        def milliseconds(preload):
            start = time.perf_counter()
            output(["true"], preload)
            return 1000 * (time.perf_counter() - start)

        added = statistics.median(milliseconds(self.library) - milliseconds("") for _ in range(300))
        print(f"added to a process without a GPU: {added:.2f} ms")

    def merge(self, ranks=10000):
        standin = {"LD_LIBRARY_PATH": str(self.build / "tests/standins/cuda")}
        actions = "upload=4096 upload=65536 leak=100 halo=200 free-twice".split()
        job = self.folder / "job"
        job.mkdir()
        output(
            [self.build / "tests/programs/workload", *actions],
            self.library,
            **standin,
            SPACESAN_OPTIONS=f"json={job}/first",
            RANK="0",
            WORLD_SIZE=str(ranks),
        )
        (first,) = job.iterdir()
        record = first.read_text()
        for rank in range(1, ranks):
            (job / f"{rank}.record").write_text(re.sub(r'("rank": ?)0', rf"\g<1>{rank}", record))
        timer = ["time", "-f", "%e s, %M KiB"]
        merged = output([*timer, self.build / "spacesan", "merge", job], "")
        assert f"ranks 0-{ranks - 1}" in merged.stdout
        print(f"merge of {ranks} raw records of {len(record)} bytes:", merged.stderr.strip())


def main():
    parts = ["calls", "memory", "start", "merge"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda path: Path(path).resolve(), help="the build folder")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in options.only:
            getattr(Bench(options.build, Path(folder)), part)()


if __name__ == "__main__":
    main()
