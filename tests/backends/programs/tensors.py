"""Uses the stand-in for PyTorch from Python: tensors.py LIBRARY FOLDER_OF_PACKAGES."""

import ctypes
import sys

sys.path.insert(0, sys.argv[2])
import layers  # noqa: E402

driver, torch = ctypes.CDLL("libcuda.so.1"), ctypes.CDLL(sys.argv[1])
torch.torch_empty.restype = torch.torch_backward.restype = ctypes.c_void_p
context = ctypes.c_void_p()
driver.cuInit(0)
driver.cuDevicePrimaryCtxRetain(ctypes.byref(context), 0)
driver.cuCtxSetCurrent(context)

hidden = layers.forward(torch, [100, 200, 300])
gradient = torch.torch_backward(4000)
torch.torch_delete(ctypes.c_void_p(hidden[0]))
