#!/usr/bin/env python3
"""Measures spacesan's own cost over a driver that does nothing. Needs valgrind and GNU time."""

import argparse
import operator
import os
import re
import statistics
import subprocess
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

TURNS = 20000
COUNTER = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--cachegrind-out-file=/dev/null"]
RAW = "symbolize=0"
CALLS = {
    "scale": ["launch", "launch_struct", "copy", "allocate", "tensor"],
    "scale-gcc": ["allocate", "map", "region"],
    "scale-clang": ["allocate", "map", "region"],
    "scale-mpi": ["message"],
}


def output(
    command: Sequence[object], preload: Path | str, **variables: str
) -> subprocess.CompletedProcess[str]:
    environment = os.environ | {"LD_PRELOAD": str(preload)} | variables
    words = [str(word) for word in command]
    return subprocess.run(words, env=environment, capture_output=True, text=True, check=True)


class Bench:
    def __init__(self, build: Path, folder: Path) -> None:
        self.build, self.folder = build, folder
        self.library = build / "libspacesan.so"

    def work(
        self, preload: Path | str, *words: object, prefix: Sequence[str] = (), options: str = ""
    ) -> subprocess.CompletedProcess[str]:
        """The first word names the program."""
        return output(
            [*prefix, self.build / "tests/bench" / str(words[0]), *words[1:]],
            preload,
            SPACESAN_OPTIONS=f"json={self.folder}/scale.json:{options}",
            LD_LIBRARY_PATH=str(self.build / "tests/standins/gomp"),
            UCX_TLS="self",
        )

    def instructions(self, program: str, work: str, live: int) -> int:
        """What spacesan adds to a turn, counted from one whole run against another."""

        def count(preload: Path | str, turns: int) -> int:
            run = self.work(preload, program, work, turns, live, prefix=COUNTER, options=RAW)
            return int(re.findall(r"I +refs: +([\d,]+)", run.stderr)[-1].replace(",", ""))

        def turn(preload: Path | str) -> int:
            return (count(preload, 2 * TURNS) - count(preload, TURNS)) // TURNS

        return turn(self.library) - turn("")

    def kib(self, *words: object) -> int:
        ours, native = (self.work(p, "scale", *words, options=RAW) for p in (self.library, ""))
        return int(ours.stdout) - int(native.stdout)

    def calls(self) -> None:
        sizes = [1000, 30000]
        print("instructions a turn, with", sizes, "live blocks")
        for program, works in CALLS.items():
            for work in works:
                counts = [self.instructions(program, work, live) for live in sizes]
                print(f"  {program} {work}: {counts}", flush=True)

    def memory(self) -> None:
        print("KiB added, after a short run and after a long one")
        for work, short, long in [
            ("mixed", 250000, 2500000),  # four calls a turn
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

    def whole_run(self, *words: object) -> str:
        """What spacesan adds to a run, report included."""

        def usage(preload: Path | str) -> list[float]:
            timer = ["time", "-f", "%U %S %M"]
            last = self.work(preload, "scale", *words, prefix=timer).stderr.splitlines()[-1]
            return [float(figure) for figure in last.split()]

        user, system, kib = map(operator.sub, usage(self.library), usage(""))
        return f"{user + system:.2f} s, {kib / 1024:.0f} MiB"

    def sizes(self) -> None:
        print("processor time and peak memory added, at a usual size and at ten times that")
        for work, *usual in [
            ("tensor_in_use", 100000, 10000),
            ("kernels", 2000),
            ("leaking_sites", 4000),
            ("live_threads", 200),
        ]:
            runs = (self.whole_run(work, *(n * factor for n in usual)) for factor in (1, 10))
            print(f"  {work}:", "; ".join(runs), flush=True)

    def start(self) -> None:
        def milliseconds(preload: Path | str) -> float:
            start = time.perf_counter()
            output(["true"], preload)
            return 1000 * (time.perf_counter() - start)

        added = statistics.median(milliseconds(self.library) - milliseconds("") for _ in range(300))
        print(f"added to a process without a GPU: {added:.2f} ms")

    def merge(self, ranks: int = 10000) -> None:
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


def main() -> None:
    parts = ["calls", "memory", "sizes", "start", "merge"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=lambda path: Path(path).resolve(), help="the build folder")
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        for part in options.only:
            getattr(Bench(options.build, Path(folder)), part)()


if __name__ == "__main__":
    main()
