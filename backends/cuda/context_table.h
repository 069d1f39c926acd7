/* The contexts that are not primary ones. Call these without the lock. */
#pragma once

#include "backends/cuda/driver.h"

/* A green context names the primary one whose device it has a share of. Any other names NULL. */
void cuda_add_context(CUcontext context, CUcontext primary);
void cuda_remove_context(CUcontext context);

/* The context that owns what is created now: the current one or, if that is green, its primary. */
uintptr_t cuda_owning_context(void);
/* The value of call->context: 0 for a primary or a green context. NULL means the current one. */
uintptr_t cuda_separate_context(CUcontext context);

#if CUDA_VERSION >= 12040
CUcontext cuda_context_of_green(CUgreenCtx green);
#endif
