/* Our own calls to the CUDA driver. Make them without the lock. */
#pragma once

/* This declares every version of every function under its exported name. */
#define __CUDA_API_VERSION_INTERNAL
#define CUDA_ENABLE_DEPRECATED

#include "backends/common/real_function.h"
#include "core/base/compiler.h"
#include "core/interface/call.h"
#include "core/interface/spaces.h"

#include <cuda.h>

/* The driver's own function. If the driver lacks it, a call returns CUDA_ERROR_NOT_FOUND. */
#define DRIVER(name) DRIVER_AS(__typeof__(&(name)), #name)
/* The same for a function that older headers do not declare. */
#define DRIVER_AS(type, name) REAL_FUNCTION(type, cuda_find_function, name)
COLD void *cuda_find_function(const char *name);

/* What a result means to the core. If it tells of a kernel's fault, that is noted in the call. */
enum outcome cuda_outcome(struct call *call, CUresult result);

uintptr_t cuda_current_context(void);
int cuda_current_device(void);
/* NULL stands for the current context. */
int cuda_device_of(CUcontext context);
/* 0 if the driver does not say. */
int cuda_attribute(CUdevice_attribute name, int device);
struct place cuda_place_of_location(CUmemLocation location);
/* 0 if the driver does not say. */
int cuda_function_attribute(CUfunction function, CUfunction_attribute name);
/* A launch's handle is a CUfunction or a CUkernel. NULL if it is neither. */
CUfunction cuda_function_of(uintptr_t handle);
