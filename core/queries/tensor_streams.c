/* A pool names no runtime, so the runtime is found through the block under the tensor. */
#include "core/queries/tensor_streams.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/tracking.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/block.h"
#include "core/model/captures.h"
#include "core/model/devices.h"
#include "core/model/innermost.h"
#include "core/model/resources.h"

#include <stdatomic.h>

static PER_PROCESS atomic_bool has_met_unsupported;

/* A thread's own default stream has the same handle on every thread, so it does not count. */
static bool is_alive(uintptr_t stream)
{
    return stream == STREAM_LEGACY ||
           (stream > STREAM_PER_THREAD && resources_find((struct handle){.value = stream}));
}

bool tensor_stream_find(const struct block *tensor, struct stream_of_tensor *stream)
{
    ASSERT_LOCKED();
    const struct block *block = cached_block_at(tensor->range.start);
    if (!block || block_place(block).space != SPACE_DEVICE || tensor->is_private ||
        captures_are_open() || device_faulted || !is_alive(tensor->stream))
        return false;
    *stream = (struct stream_of_tensor){.backend = block->site->backend,
                                        .handle = tensor->stream,
                                        .device = block_place(block).device};
    bool is_supported = stream->backend->device_ops && stream->backend->device_ops->fetch;
    if (!is_supported) {
        tracking_notice("on this GPU runtime, tensors get no poison and no red zones");
        has_met_unsupported = true;
    }
    return is_supported;
}

bool tensor_streams_may_be_supported(void)
{
    return !has_met_unsupported;
}

bool tensor_stream_enter(struct call *call, struct stream_of_tensor stream)
{
    ASSERT_UNLOCKED();
    call->backend = stream.backend;
    call->stream = stream.handle;
    stream.backend->enter(call);
    return call->device == stream.device;
}
