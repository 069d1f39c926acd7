/* PyTorch's private pools, which belong to graphs and to MemPool objects. */
#pragma once

#include "backends/frameworks/pytorch/release.h"
#include "backends/frameworks/pytorch/vtables.h"

void private_pools_wrap(struct vtable *table, const struct torch_slots *slots);
/* Whether a request on this stream, or with 0 on any, may go to a private pool now. */
bool private_pool_may_serve(uintptr_t stream);
