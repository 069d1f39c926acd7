/* Lets the core put work of its own into the stream that a tensor belongs to. */
#pragma once

#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/model/block.h"

struct stream_of_tensor {
    const struct backend *backend;
    uintptr_t handle;
    int device;
};

/* False if no work of ours can safely go there now. Needs the lock. */
bool tensor_stream_find(const struct block *tensor, struct stream_of_tensor *stream);
/* False once a tensor has turned out to lie in a runtime whose streams take no work of ours. */
bool tensor_streams_may_be_supported(void);
/* Makes the call one in that stream. False if the thread is on another GPU. Without the lock. */
bool tensor_stream_enter(struct call *call, struct stream_of_tensor stream);
