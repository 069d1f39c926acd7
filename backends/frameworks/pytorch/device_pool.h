/* PyTorch's caching allocator for device memory. */
#pragma once

#include "backends/frameworks/pytorch/release.h"

/* Wraps the allocator's methods, and says whether the release is known well enough for that. */
bool device_pool_wrap(const struct torch_release *release);

/* What the allocator reports. It holds its own lock meanwhile. */
void device_pool_handed_out(uintptr_t address, size_t size, int device);
void device_pool_took_back(uintptr_t address, int device);
void device_pool_ran_out(size_t size, int device);
