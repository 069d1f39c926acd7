"""Waits for the GPU, whichever runtime the process has loaded."""

import contextlib
import ctypes
import os

WAITS = [
    ("libcuda.so.1", "cuCtxSynchronize"),
    *((f"libamdhip64.so{end}", "hipDeviceSynchronize") for end in ("", ".7", ".6", ".5")),
]


def synchronize() -> None:
    """A failure needs no answer here: if it is a fault, spacesan reports it."""
    for library, function in WAITS:
        with contextlib.suppress(OSError):
            getattr(ctypes.CDLL(library, os.RTLD_NOLOAD), function)()
