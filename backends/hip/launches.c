/* Hooks on kernel launches. */
#include "backends/hip/launches.h"

#include "backends/common/launch_extra.h"
#include "backends/hip/hooks.h"
#include "backends/hip/limits.h"
#include "backends/hip/streams.h"
#include "backends/hip/symbols.h"

struct launch hip_describe_launch(const void *function, dim3 grid, dim3 block, size_t shared_bytes,
                                  void **arguments, void **extra)
{
    struct launch launch = {.kernel = hip_kernel(function),
                            .function = (uintptr_t)function,
                            .grid = {grid.x, grid.y, grid.z},
                            .block = {block.x, block.y, block.z},
                            .shared_bytes = shared_bytes,
                            .arguments = arguments};
    launch_read_extra(&launch, extra);
    return launch;
}

/* AMD's own launches record an event when the kernel ends. We do not follow that event further. */
#define LAUNCH_BODY(queue, is_cooperative, stop_event, description, ...) \
    {                                                                    \
        struct launch launch = description;                              \
        launch.cooperative = is_cooperative;                             \
        if (stop_event)                                                  \
            event_escaped((uintptr_t)(stop_event));                      \
        hip_prepare_limits(call, &launch);                               \
        hip_use_stream(call, queue);                                     \
        return FORWARD_LAUNCH(&launch, ARGUMENTS(__VA_ARGS__));          \
    }

#define STUB_HOOK(name, is_cooperative, stop_event, ...)                               \
    HIP_TWINS(name, __VA_ARGS__)                                                       \
    LAUNCH_BODY(stream, is_cooperative, stop_event,                                    \
                hip_describe_launch(stub, grid, block, shared_bytes, arguments, NULL), \
                __VA_ARGS__)
#define STUB_SHAPE (const void *, stub), (dim3, grid), (dim3, block), (void **, arguments)

STUB_HOOK(hipLaunchKernel, false, NULL, STUB_SHAPE, (size_t, shared_bytes), (hipStream_t, stream))
STUB_HOOK(hipLaunchCooperativeKernel, true, NULL, STUB_SHAPE, (unsigned, shared_bytes),
          (hipStream_t, stream))
STUB_HOOK(hipExtLaunchKernel, false, stop, STUB_SHAPE, (size_t, shared_bytes),
          (hipStream_t, stream), (hipEvent_t, start), (hipEvent_t, stop), (int, flags))

#define MODULE_HOOK(name, is_cooperative, stop_event, grid, extra_list, ...)             \
    HIP_HOOK(name, __VA_ARGS__)                                                          \
    LAUNCH_BODY(stream, is_cooperative, stop_event,                                      \
                hip_describe_launch(function, grid, ((dim3){block_x, block_y, block_z}), \
                                    shared_bytes, arguments, extra_list),                \
                __VA_ARGS__)
#define MODULE_SHAPE(shared_type)                                                                \
    (hipFunction_t, function), (unsigned, x), (unsigned, y), (unsigned, z), (unsigned, block_x), \
        (unsigned, block_y), (unsigned, block_z), (shared_type, shared_bytes),                   \
        (hipStream_t, stream), (void **, arguments)

MODULE_HOOK(hipModuleLaunchKernel, false, NULL, ((dim3){x, y, z}), extra, MODULE_SHAPE(unsigned),
            (void **, extra))
MODULE_HOOK(hipModuleLaunchCooperativeKernel, true, NULL, ((dim3){x, y, z}), NULL,
            MODULE_SHAPE(unsigned))

/* AMD's own launches give the grid in threads. */
static unsigned groups(unsigned threads, unsigned group)
{
    return group ? threads / group + (threads % group != 0) : 0;
}
#define GROUPS ((dim3){groups(x, block_x), groups(y, block_y), groups(z, block_z)})
#define HCC_SHAPE MODULE_SHAPE(size_t), (void **, extra), (hipEvent_t, start), (hipEvent_t, stop)

MODULE_HOOK(hipHccModuleLaunchKernel, false, stop, GROUPS, extra, HCC_SHAPE)
MODULE_HOOK(hipExtModuleLaunchKernel, false, stop, GROUPS, extra, HCC_SHAPE, (unsigned, flags))
HIP_ALIAS(
    _Z24hipHccModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_,
    hipHccModuleLaunchKernel, HCC_SHAPE);
HIP_ALIAS(
    _Z24hipExtModuleLaunchKernelP18ihipModuleSymbol_tjjjjjjmP12ihipStream_tPPvS4_P11ihipEvent_tS6_j,
    hipExtModuleLaunchKernel, HCC_SHAPE, (unsigned, flags));

#define CONFIGURED_HOOK(name, extra_list, ...)                                                \
    HIP_HOOK(name, __VA_ARGS__)                                                               \
    LAUNCH_BODY(how ? how->stream : NULL, false, NULL,                                        \
                how ? hip_describe_launch(function, how->grid, how->block, how->shared_bytes, \
                                          arguments, extra_list)                              \
                    : (struct launch){0},                                                     \
                __VA_ARGS__)

CONFIGURED_HOOK(hipLaunchKernelExC, NULL, (const struct hip_launch_configuration *, how),
                (const void *, function), (void **, arguments))
CONFIGURED_HOOK(hipDrvLaunchKernelEx, extra, (const struct hip_driver_launch_configuration *, how),
                (hipFunction_t, function), (void **, arguments), (void **, extra))

/* This call gets its shape, stream and arguments from earlier calls, which we do not follow. */
HIP_HOOK(hipLaunchByPtr, (const void *, stub))
{
    struct launch launch = {0};
    return FORWARD_LAUNCH(&launch, stub);
}

#define MULTI_DEVICE_HOOK(name, type, count_type, description)                                 \
    HIP_HOOK(name, (type *, launches), (count_type, count), (unsigned, flags))                 \
    {                                                                                          \
        hipError_t result = FORWARD(launches, count, flags);                                   \
        for (type *each = launches; result == hipSuccess && each < launches + count; each++) { \
            struct launch launch = description;                                                \
            hip_use_stream(call, each->stream);                                                \
            launch_begin(call, &launch);                                                       \
            launch_end(call, &launch, OUTCOME_DONE);                                           \
        }                                                                                      \
        return result;                                                                         \
    }
#define OF_STUB                                                                                 \
    hip_describe_launch(each->func, each->gridDim, each->blockDim, each->sharedMem, each->args, \
                        NULL)

MULTI_DEVICE_HOOK(hipLaunchCooperativeKernelMultiDevice, hipLaunchParams, int, OF_STUB)
MULTI_DEVICE_HOOK(hipExtLaunchMultiKernelMultiDevice, hipLaunchParams, int, OF_STUB)
MULTI_DEVICE_HOOK(hipModuleLaunchCooperativeKernelMultiDevice, struct hip_function_launch, unsigned,
                  hip_describe_launch(each->function, each->grid, each->block, each->shared_bytes,
                                      each->arguments, NULL))
