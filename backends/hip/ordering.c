/* Hooks on waits, events and everything else that orders work. */
#include "backends/hip/hooks.h"
#include "backends/hip/streams.h"

#define WAIT_HOOK(name, preparation, description, ...)      \
    HIP_TWINS(name, __VA_ARGS__)                            \
    {                                                       \
        struct wait wait = description;                     \
        preparation;                                        \
        return FORWARD_WAIT(&wait, ARGUMENTS(__VA_ARGS__)); \
    }
#define FOR_EVENT ((struct wait){WAIT_FOR_EVENT, (uintptr_t)event})

WAIT_HOOK(hipStreamSynchronize, hip_use_stream(call, stream), {WAIT_FOR_STREAM},
          (hipStream_t, stream))
WAIT_HOOK(hipStreamQuery, hip_use_stream(call, stream), {WAIT_FOR_STREAM}, (hipStream_t, stream))
WAIT_HOOK(hipEventSynchronize, , FOR_EVENT, (hipEvent_t, event))
WAIT_HOOK(hipEventQuery, , FOR_EVENT, (hipEvent_t, event))
WAIT_HOOK(hipEventElapsedTime, , FOR_EVENT, (float *, milliseconds), (hipEvent_t, start),
          (hipEvent_t, event))
WAIT_HOOK(hipDeviceSynchronize, , {WAIT_FOR_DEVICE})

#define VALUE(type) (hipStream_t, stream), (void *, address), (type, value), (unsigned, flags)

/* clang-format off */
ORDERING_HOOK(hipEventRecord, RECORDS(event), (hipEvent_t, event), (hipStream_t, stream))
ORDERING_HOOK(hipEventRecordWithFlags, (RECORDS(event), flags && call->captured ? SIGNALS : (void)0),
              (hipEvent_t, event), (hipStream_t, stream), (unsigned, flags))
ORDERING_HOOK(hipStreamWaitEvent, AWAITS(event), (hipStream_t, stream), (hipEvent_t, event), (unsigned, flags))

SIGNALLING_HOOK(hipLaunchHostFunc, SIGNALS, (hipStream_t, stream), (hipHostFn_t, function), (void *, data))
SIGNALLING_HOOK(hipStreamAddCallback, SIGNALS, (hipStream_t, stream), (hipStreamCallback_t, function), (void *, data), (unsigned, flags))
SIGNALLING_HOOK(hipSignalExternalSemaphoresAsync, SIGNALS, (const hipExternalSemaphore_t *, semaphores),
                (const hipExternalSemaphoreSignalParams *, how), (unsigned, count), (hipStream_t, stream))
ORDERING_HOOK(hipWaitExternalSemaphoresAsync, AWAITS(0), (const hipExternalSemaphore_t *, semaphores),
              (const hipExternalSemaphoreWaitParams *, how), (unsigned, count), (hipStream_t, stream))

ORDERING_HOOK(hipStreamWaitValue32, AWAITS(0), VALUE(uint32_t), (uint32_t, mask))
ORDERING_HOOK(hipStreamWaitValue64, AWAITS(0), VALUE(uint64_t), (uint64_t, mask))
SIGNALLING_HOOK(hipStreamWriteValue32, WRITES(address), VALUE(uint32_t))
SIGNALLING_HOOK(hipStreamWriteValue64, WRITES(address), VALUE(uint64_t))
SIGNALLING_HOOK(hipStreamBatchMemOp, (AWAITS(0), WRITES(0)), (hipStream_t, stream), (unsigned, count), (void *, operations), (unsigned, flags))
/* clang-format on */

#define SIGNAL_NODE_HOOK(name, type)                                                               \
    HIP_HOOK(name, (hipGraphNode_t *, node), (hipGraph_t, graph), (const hipGraphNode_t *, after), \
             (size_t, count), (type, what))                                                        \
    {                                                                                              \
        hipError_t result = FORWARD(node, graph, after, count, what);                              \
        if (result == hipSuccess)                                                                  \
            graph_step_added((uintptr_t)graph,                                                     \
                             &(struct step){.kind = STEP_SIGNAL, .node = (uintptr_t)*node});       \
        return result;                                                                             \
    }

SIGNAL_NODE_HOOK(hipGraphAddEventRecordNode, hipEvent_t)
SIGNAL_NODE_HOOK(hipGraphAddEventWaitNode, hipEvent_t)
SIGNAL_NODE_HOOK(hipGraphAddHostNode, const hipHostNodeParams *)
SIGNAL_NODE_HOOK(hipGraphAddBatchMemOpNode, const void *)
