/* Describes a launch to the core. Graph nodes hold the same descriptions as direct calls. */
#pragma once

#include "backends/cuda/driver.h"
#include "core/interface/operations.h"

/* The driver's descriptions of a launch all have fields of these names. */
#define CUDA_SHAPE(d, kernel_handle, kernel_arguments)                          \
    ((struct launch){.function = (uintptr_t)(kernel_handle),                    \
                     .grid = {(d)->gridDimX, (d)->gridDimY, (d)->gridDimZ},     \
                     .block = {(d)->blockDimX, (d)->blockDimY, (d)->blockDimZ}, \
                     .shared_bytes = (d)->sharedMemBytes,                       \
                     .arguments = (kernel_arguments)})

/* Completes a launch with its kernel's name and layout, and with the arguments in `extra`. */
void cuda_describe_launch(struct launch *launch, void *const *extra);
