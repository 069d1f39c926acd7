#!/usr/bin/env python3
"""Runs the defects of tests/gpu/defects.cu under compute-sanitizer: peer.py BUILD.

It is judged leniently: any error of memcheck or initcheck counts, whatever line it names.
"""

import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

PROGRAM = f"{sys.argv[1]}/tests/gpu/defects"
TOOLS = [["--padding", "256", "--track-stream-ordered-races", "all"], ["--tool", "initcheck"]]


def output(*command):
    return subprocess.run(command, capture_output=True, text=True, check=False).stdout


def is_found(name):
    runs = (output("compute-sanitizer", *flags, PROGRAM, name) for flags in TOOLS)
    return any(re.search(r"ERROR SUMMARY: [1-9]", text) for text in runs)


names = output(PROGRAM).split()
with ThreadPoolExecutor(8) as pool:
    for name, found in zip(names, pool.map(is_found, names), strict=True):
        print(f"{name:48}", "found" if found else "missed")
