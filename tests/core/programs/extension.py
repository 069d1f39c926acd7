"""Keeps a block as an extension module does: a C global, a Python object, the address."""

import ctypes
import sys

driver = ctypes.CDLL("libcuda.so.1")
context = ctypes.c_void_p()
driver.cuInit(0)
driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
driver.cuCtxSetCurrent(context)

block = ctypes.c_void_p()
driver.cuMemAlloc_v2(ctypes.byref(block), ctypes.c_size_t(100))
cache = [block]
extension = ctypes.CDLL(sys.argv[1])
ctypes.c_void_p.in_dll(extension, "cache").value = id(cache)
if sys.argv[2] == "kept":  # or else the global dangles
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(cache))
del block, cache
