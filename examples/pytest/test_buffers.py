"""The last test fails, because it leaks."""

import ctypes

DEVICE = 3


def allocate(spacesan: ctypes.CDLL, label: bytes) -> ctypes.c_void_p:
    spacesan.spacesan_allocate.restype = ctypes.c_void_p
    return ctypes.c_void_p(spacesan.spacesan_allocate(DEVICE, label, ctypes.c_size_t(1000)))


def test_frees_its_buffer(spacesan: ctypes.CDLL) -> None:
    assert spacesan.spacesan_deallocate(allocate(spacesan, b"scratch"))


def test_second_free_is_noticed(spacesan: ctypes.CDLL) -> None:
    buffer = allocate(spacesan, b"scratch")
    spacesan.spacesan_deallocate(buffer)
    spacesan.spacesan_expect_begin(b"double-free")
    spacesan.spacesan_deallocate(buffer)
    assert spacesan.spacesan_expect_end(b"double-free") == 1


def test_forgets_its_buffer(spacesan: ctypes.CDLL) -> None:
    assert allocate(spacesan, b"forgotten")
