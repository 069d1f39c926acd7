/* Our own kernel, which checks and renews poison in one launch. Call these without the lock. */
#pragma once

#include "core/interface/backend.h"

bool cuda_scrub(struct call *call, const struct scrub *scrub);
/* Loads the kernel into the current context. That may wait for kernels, so a free cannot do it. */
void cuda_prepare_scrubs(void);
void cuda_forget_scrubs(uintptr_t context);
