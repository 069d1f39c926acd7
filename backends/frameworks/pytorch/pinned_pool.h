/* PyTorch's caching allocator for pinned memory. */
#pragma once

#include "backends/frameworks/pytorch/release.h"

/* Wraps the allocator's method, and says whether the release is known well enough for that. */
bool pinned_pool_wrap(const struct torch_release *release);
