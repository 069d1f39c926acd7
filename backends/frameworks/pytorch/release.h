/* What the release of PyTorch that is loaded offers, as its symbols tell. */
#pragma once

#include "backends/frameworks/pytorch/abi.h"

/* Where the allocators' methods lie in their virtual tables. Each may be NO_SLOT. */
struct torch_slots {
    int allocate; /* known only if struct c10_data_ptr is right too */
    int raw_alloc, raw_alloc_with_stream;
    int device_stats, empty_cache, set_memory_fraction, begin_private_pool, end_private_pool;
};

/* The pointers are NULL for what the release lacks. */
struct torch_release {
    void *device_allocator, *pinned_allocator;
    struct torch_slots slots;
    struct c10_stream (*current_stream)(int8_t device);
    void *(*stream_handle)(const struct c10_stream *stream);
};

/* Whether PyTorch's library for a GPU is loaded. */
bool torch_is_loaded(void);
/* Whether the release reports its blocks through a function that has a hook. */
bool torch_reports_blocks(void);
struct torch_release torch_release_find(void);
