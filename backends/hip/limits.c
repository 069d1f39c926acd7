/* Each thread keeps the limits of the device that it last launched on. */
#include "backends/hip/limits.h"

#include "backends/hip/metadata.h"
#include "backends/hip/runtime.h"
#include "core/base/compiler.h"
#include "core/interface/backend.h"
#include "core/interface/call.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"

static PER_THREAD struct launch_limits known;
static PER_THREAD uint64_t architecture;
static PER_THREAD int known_device = NO_DEVICE;

static void learn_limits(const struct call *call)
{
    if (known_device == call->device || !hip_may_ask(call))
        return;
    known_device = call->device;
    architecture = metadata_hash(hip_architecture(call->device).name);
    for (int i = 0; i < 3; i++) {
        known.block[i] = hip_attribute(hipDeviceAttributeMaxBlockDimX + i, call->device);
        known.grid[i] = hip_attribute(hipDeviceAttributeMaxGridDimX + i, call->device);
    }
    known.threads = hip_attribute(hipDeviceAttributeMaxThreadsPerBlock, call->device);
    known.shared_bytes = hip_attribute(hipDeviceAttributeMaxSharedMemoryPerBlock, call->device);
}

void hip_launch_limits(struct call *call, const struct launch *launch, struct launch_limits *limits)
{
    learn_limits(call);
    *limits = known;
    bool has_bounds = launch->kernel && launch->kernel->architecture == architecture;
    limits->kernel_threads = has_bounds ? launch->kernel->most_threads : 0;
    if (has_bounds && launch->kernel->shared_bytes < limits->shared_bytes)
        limits->shared_bytes -= launch->kernel->shared_bytes;
    if (launch->cooperative)
        limits->resident_blocks = launch->resident_blocks;
}

void hip_prepare_limits(struct call *call, struct launch *launch)
{
    int resident = 0, threads = (int)(launch->block[0] * launch->block[1] * launch->block[2]);
    learn_limits(call);
    if (launch->cooperative && threads > 0 &&
        (ASK(call, hipOccupancyMaxActiveBlocksPerMultiprocessor, &resident,
             (void *)launch->function, threads, launch->shared_bytes) == hipSuccess))
        launch->resident_blocks =
            (uint64_t)resident * hip_attribute(hipDeviceAttributeMultiprocessorCount, call->device);
}
