"""Does what CuPy's modules do with memory hooks: arrays.py SIGNATURE_OF_HAS_HOOKS."""

import ctypes
import sys
import threading
import types
from ctypes import PYFUNCTYPE, c_char_p, c_int, c_size_t, c_void_p, py_object, pythonapi

pythonapi.PyCapsule_New.restype = py_object
pythonapi.PyCapsule_GetPointer.restype = c_void_p
HAS, GET, STREAM = PYFUNCTYPE(c_int, c_int), PYFUNCTYPE(py_object, c_int), PYFUNCTYPE(c_size_t)
own_hooks = {}
FUNCTIONS = {
    "_has_memory_hooks": (HAS(lambda _: bool(own_hooks)), sys.argv[1].encode()),
    "get_memory_hooks": (GET(lambda _: own_hooks), b"PyObject *(int __pyx_skip_dispatch)"),
    "get_current_stream_ptr": (STREAM(lambda: 0), b"intptr_t (void)"),
}
capsules = {
    name: pythonapi.PyCapsule_New(function, c_char_p(signature), None)
    for name, (function, signature) in FUNCTIONS.items()
}
for name in ("cupy", "cupy.cuda.memory_hook", "cupy_backends", "cupy_backends.cuda.stream"):
    sys.modules[name] = types.SimpleNamespace(__pyx_capi__=capsules)

# Python loads the pool's module, which takes the functions out of the capsules.
hasattr(ctypes.PyDLL("libm.so.6"), "PyInit_memory")
has_hooks, get_hooks = (
    kind(pythonapi.PyCapsule_GetPointer(py_object(capsules[name]), FUNCTIONS[name][1]))
    for kind, name in [(HAS, "_has_memory_hooks"), (GET, "get_memory_hooks")]
)


def tell(event, **facts):
    for hook in get_hooks(0).values() if has_hooks(0) else []:
        getattr(hook, event)(device_id=0, mem_size=512, pmem_id=1, **facts)


driver, context, segment = ctypes.CDLL("libcuda.so.1"), c_void_p(), c_void_p()
driver.cuInit(0)
driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
driver.cuCtxSetCurrent(context)
driver.cuMemAlloc_v2(ctypes.byref(segment), c_size_t(1024))
tell("malloc_postprocess", size=100, mem_ptr=segment.value)
own_hooks["own"] = types.SimpleNamespace(malloc_postprocess=lambda **facts: print(facts["size"]))
tell("malloc_postprocess", size=200, mem_ptr=segment.value + 512)
tell("malloc_postprocess", size=1 << 40, mem_ptr=0)
own_hooks.clear()
thread = threading.Thread(target=tell, args=["free_preprocess"], kwargs={"mem_ptr": segment.value})
thread.start()
thread.join()
