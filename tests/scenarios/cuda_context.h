/* Makes a context of the driver API, whose call has had another parameter since CUDA 13. */
#pragma once

#include <cuda.h>

/* It is on the first GPU, and becomes the current one. */
static inline CUcontext create_context(void)
{
    CUcontext context = NULL;
#if CUDA_VERSION >= 13000
    cuCtxCreate(&context, NULL, 0, 0);
#else
    cuCtxCreate(&context, 0, 0);
#endif
    return context;
}
