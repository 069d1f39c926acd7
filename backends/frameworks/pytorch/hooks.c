/*
 * Hooks on libc10, PyTorch's base library, and the choice of how closely its pools are watched.
 *
 * The caching allocator tells PyTorch's profiler of each block that it hands out or takes back,
 * even when no profiler runs. Those reports cross from one library to another, so they can be
 * interposed. They give the size of the block, which is rounded up. The exact size and the stream
 * come from wrapping the allocator's methods, which is done when PyTorch sets up its GPUs.
 *
 * These hooks are passive, since a C++ exception may pass through them and skip any clean-up.
 */
#include "backends/common/annotations.h"
#include "backends/frameworks/pytorch/abi.h"
#include "backends/frameworks/pytorch/device_pool.h"
#include "backends/frameworks/pytorch/pinned_pool.h"
#include "backends/frameworks/pytorch/release.h"
#include "backends/frameworks/pytorch/vtables.h"
#include "core/base/compiler.h"
#include "core/base/options.h"
#include "core/base/tracking.h"
#include "core/interface/backend.h"
#include "shim/hooks/hook.h"
#include "shim/process/start.h"

#include <stdatomic.h>

static const char seen_by_segments[] =
    "this release of PyTorch is unknown, so only its pool's segments are checked, not each tensor";

static atomic_bool heeds_reports;

static void watch_device_pool(const struct torch_release *release)
{
    void *allocator = release->device_allocator;
    /* This one has no pool of its own: each tensor is an allocation that the driver's hooks see. */
    if (vtable_class_has(allocator, "MallocAsyncAllocator"))
        return;
    if (vtable_class_has(allocator, "PluggableAllocator")) {
        tracking_notice("PyTorch has a pluggable allocator, so only what that asks of the GPU's "
                        "runtime is checked, not each tensor");
        return;
    }
    heeds_reports = true;
    if (!vtable_class_has(allocator, "CachingAllocatorE") || !device_pool_wrap(release))
        tracking_notice("this release of PyTorch is only partly known, so the sizes of its tensors "
                        "are rounded up, and their streams are unknown");
}

COLD static void watch_pools(void)
{
    static atomic_bool has_begun;
    process_start();
    if (!options.tensors || atomic_exchange(&has_begun, true))
        return;
    if (!torch_reports_blocks()) {
        tracking_notice(seen_by_segments);
        return;
    }
    struct torch_release release = torch_release_find();
    watch_device_pool(&release);
    if (!pinned_pool_wrap(&release))
        tracking_notice("PyTorch's pool of pinned memory was not found, so only its segments are "
                        "checked, not each tensor");
}

/* A release may have renamed every function that has a hook, and then none would ever run. */
static void start(void)
{
    if (options.tensors && torch_is_loaded() && !torch_reports_blocks())
        tracking_notice(seen_by_segments);
}

static const char *const no_modules[] = {NULL};
static const struct backend pytorch_backend = {
    .name = "PyTorch", .start = start, .runtime.modules = no_modules};
BACKEND_REGISTER(pytorch_backend);

/* The extra step expands the macros that stand for mangled names. */
#define C10_HOOK(result, symbol, handler, ...) \
    HOOK_SYMBOL(annotations_backend, result, 0, symbol, handler, HOOK_PASSIVE, __VA_ARGS__)

/* PyTorch counts the GPUs just before it sets its allocator up, which cannot be changed after. */
HOOK_HANDLER(int8_t, count_devices)
{
    int8_t count = FORWARD();
    watch_pools();
    return count;
}
C10_HOOK(int8_t, _ZN3c104cuda28device_count_ensure_non_zeroEv, count_devices);
C10_HOOK(int8_t, _ZN3c103hip28device_count_ensure_non_zeroEv, count_devices);

static bool is_heeded(struct c10_device device)
{
    if (device.type != C10_CUDA && device.type != C10_HIP)
        return false;
    if (!heeds_reports)
        watch_pools();
    return heeds_reports;
}

#define USAGE                                                                 \
    (void *, address), (int64_t, size), (size_t, in_use), (size_t, reserved), \
        (struct c10_device, device)

/* The size is negative for a block that is taken back. */
HOOK_HANDLER(void, report_usage, USAGE)
{
    if (is_heeded(device) && size > 0)
        device_pool_handed_out((uintptr_t)address, size, device.index);
    else if (is_heeded(device))
        device_pool_took_back((uintptr_t)address, device.index);
    FORWARD_VOID(address, size, in_use, reserved, device);
}
C10_HOOK(void, C10_REPORT_USAGE, report_usage, USAGE);
C10_HOOK(void, C10_1_REPORT_USAGE, report_usage, USAGE);

#define SHORTAGE (int64_t, size), (size_t, in_use), (size_t, reserved), (struct c10_device, device)

HOOK_HANDLER(void, report_out_of_memory, SHORTAGE)
{
    if (is_heeded(device))
        device_pool_ran_out(size, device.index);
    FORWARD_VOID(size, in_use, reserved, device);
}
C10_HOOK(void, C10_REPORT_OUT_OF_MEMORY, report_out_of_memory, SHORTAGE);
C10_HOOK(void, C10_1_REPORT_OUT_OF_MEMORY, report_out_of_memory, SHORTAGE);
