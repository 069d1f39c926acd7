"""Leaks through ctypes, which releases the GIL for each call."""

import ctypes
import threading

driver = ctypes.CDLL("libcuda.so.1")
context = ctypes.c_void_p()
driver.cuInit(0)
driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)


def allocate(size):
    driver.cuCtxSetCurrent(context)
    driver.cuMemAlloc_v2(ctypes.byref(ctypes.c_void_p()), ctypes.c_size_t(size))


def größe():
    for _ in range(10):
        allocate(100)
        allocate(200)


def in_thread():
    allocate(7)


größe()
threading.Thread(target=in_thread).start()
