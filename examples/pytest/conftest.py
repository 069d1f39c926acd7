"""Fails each test that leaks GPU memory or has a finding. Run with `spacesan run pytest`."""

import ctypes
from collections.abc import Iterator

import pytest


@pytest.fixture(autouse=True)
def spacesan(request: pytest.FixtureRequest) -> Iterator[ctypes.CDLL]:
    library = ctypes.CDLL(None)
    if not hasattr(library, "spacesan_is_active"):
        pytest.skip("spacesan is not preloaded")
    library.spacesan_region_begin(request.node.name.encode())
    findings, checkpoint = library.spacesan_count(None), library.spacesan_checkpoint()
    yield library
    library.spacesan_leaks_since(ctypes.c_long(checkpoint))
    library.spacesan_region_end()
    assert library.spacesan_count(None) == findings, "see spacesan's report"
