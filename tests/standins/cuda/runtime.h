/* What the files of the stand-in runtime share. The names are like those in NVIDIA's. */
#pragma once

#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>
#include <cuda_runtime_api.h>

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#ifdef LINKED
#define DRIVER(name, version) name##version
#else
void *cudart_resolve(const char *name, const char *symbol);
#define DRIVER(name, version) ((__typeof__(&name##version))cudart_resolve(#name, #name #version))
#endif

/* Calls the driver, and keeps a failure for cudaGetLastError. */
#define CALL(name, version, ...) \
    (__cudart_start(), cudart_noted((cudaError_t)DRIVER(name, version)(__VA_ARGS__)))

#define PLAIN(name, parameters, ...) \
    cudaError_t name parameters      \
    {                                \
        return CALL(__VA_ARGS__);    \
    }
#define POINTER(address) (CUdeviceptr)(address)
#define RESULT(address) (CUdeviceptr *)(address)
#define SHAPE(grid, block) grid.x, grid.y, grid.z, block.x, block.y, block.z

extern _Thread_local int cudart_device;
extern bool cudart_is_unloading;
cudaError_t cudart_noted(cudaError_t error);

/* Makes the primary context, but only in a program that has fat binaries. */
void __cudart_start(void);

extern _Atomic bool cudart_has_binaries;
/* The CUkernel of a kernel's host function. Anything else is a handle already. */
CUfunction __cudart_kernel(const void *function);
/* A variable that was not registered is the driver's made-up one. */
cudaError_t __cudart_variable(const void *symbol, CUdeviceptr *address, size_t *size);
