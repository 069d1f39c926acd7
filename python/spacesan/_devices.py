"""Waits for the GPU, whichever runtime the process has loaded."""

import contextlib
import ctypes
import os

WAITS = [
    ("libcuda.so.1", "cuCtxSynchronize"),
    *((f"libamdhip64.so{end}", "hipDeviceSynchronize") for end in ("", ".7", ".6", ".5")),
]


def synchronize() -> None:
    """Errors are ignored, since spacesan itself reports a kernel's fault."""
    for library, function in WAITS:
        with contextlib.suppress(OSError):
            getattr(ctypes.CDLL(library, os.RTLD_NOLOAD), function)()
