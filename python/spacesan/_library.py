"""Finds the functions of spacesan.h in this process."""

import ctypes
import functools
import os
from ctypes import c_char_p, c_int, c_long, c_size_t, c_void_p
from typing import Any


class RecordStruct(ctypes.Structure):
    _fields_ = (
        ("address", c_void_p),
        ("size", c_size_t),
        ("label", c_char_p),
        ("api", c_char_p),
        ("space", c_int),
        ("device", c_int),
        ("is_freed", c_int),
        ("thread", c_int),
    )


# The result, and then the parameters. A test holds these against the header.
SIGNATURES: dict[str, list[Any]] = {
    "is_active": [c_int],
    "label": [c_int, c_void_p, c_char_p],
    "find_record": [c_int, c_void_p, c_void_p],
    "print_records": [c_int, c_int, c_int],
    "print_configuration": [c_int],
    "space_allows": [c_int, c_int, c_int, c_int],
    "verify_access": [c_int, c_int, c_void_p],
    "allocate": [c_void_p, c_int, c_char_p, c_size_t],
    "reallocate": [c_void_p, c_void_p, c_size_t],
    "deallocate": [c_int, c_void_p],
    "deep_copy": [c_int, c_void_p, c_void_p, c_size_t, c_int],
    "pool_create": [c_int, c_void_p, c_size_t, c_char_p, c_size_t],
    "pool_allocate": [c_int, c_void_p, c_size_t, c_char_p],
    "pool_free": [c_int, c_void_p],
    "pool_destroy": [c_int, c_void_p],
    "region_begin": [c_int, c_char_p],
    "region_end": [c_int],
    "expect_begin": [c_int, c_char_p],
    "expect_end": [c_long, c_char_p],
    "count": [c_long, c_char_p],
    "checkpoint": [c_long],
    "leaks_since": [c_long, c_long],
    "write_findings": [c_int, c_char_p],
    "report": [c_int, c_char_p],
}


@functools.cache
def _process() -> ctypes.CDLL | None:
    process = ctypes.CDLL(None)
    return process if hasattr(process, "spacesan_is_active") else None


def is_loaded() -> bool:
    """Unlike is_active, this stays true if spacesan has had to stop tracking."""
    return _process() is not None


def call(name: str, *arguments: object) -> int:
    """Calls spacesan_NAME. The result is 0 if the library is not in the process, and for NULL."""
    if not is_loaded():
        return 0
    function = getattr(_process(), f"spacesan_{name}")
    function.restype, *function.argtypes = SIGNATURES[name]
    encoded = [os.fsencode(value) if isinstance(value, str) else value for value in arguments]
    return function(*encoded) or 0
