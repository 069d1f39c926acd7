/* What strict mode changes in the requests to PyTorch's device allocator. */
#pragma once

#include "backends/frameworks/pytorch/release.h"
#include "backends/frameworks/pytorch/vtables.h"
#include "core/interface/operations.h"

void strict_requests_wrap(struct vtable *table, const struct torch_slots *slots);
/* The bytes to ask for beyond a tensor's size. */
size_t strict_request_padding(uintptr_t stream);
/* Says whether the block is kept from the program, so that the pool must be asked again. */
bool strict_request_withholds(const struct c10_data_ptr *memory, struct range block,
                              uintptr_t stream, int attempt);
