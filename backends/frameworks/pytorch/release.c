/*
 * Finds PyTorch's allocators, and checks each layout before anything relies on it.
 *
 * The caching allocator's methods are hidden, and their slots move with most releases. But PyTorch
 * exports a sibling class, CUDAPluggableAllocator, with its table and every method by name. The two
 * classes implement one interface, so a method has the same slot in both. A mangled name also
 * spells out the parameters, so a method whose signature has changed is simply not found.
 *
 * The oldest releases do not export that class. In all of them `allocate` follows the destructors,
 * and the other methods are left alone.
 */
#include "backends/frameworks/pytorch/release.h"

#include "backends/frameworks/pytorch/vtables.h"
#include "core/base/lock.h"
#include "core/host/arch.h"
#include "core/host/modules.h"
#include "shim/loader/symbol_tables.h"

#include <string.h>

/* The first of these symbols that is defined, even in a library that was loaded with RTLD_LOCAL. */
#define FIND(...) find((const char *const[]){__VA_ARGS__, NULL})

static void *find(const char *const *names)
{
    for (; *names; names++) {
        struct symbol_search search = {.name = *names, .skips_spacesan = true};
        symbol_tables_search(&search);
        if (search.first)
            return search.first;
    }
    return NULL;
}

bool torch_is_loaded(void)
{
    static const char *const libraries[] = {"libc10_cuda", "libc10_hip", NULL};
    modules_refresh();
    SCOPED_LOCK;
    LOADED_MODULES_FOR_EACH(module) {
        if (module_is_among(module, libraries))
            return true;
    }
    return false;
}

bool torch_reports_blocks(void)
{
    return FIND(C10_NAME(C10_REPORT_USAGE), C10_NAME(C10_1_REPORT_USAGE));
}

static void *device_allocator(void)
{
    void **variable = FIND("_ZN3c104cuda20CUDACachingAllocator9allocatorE",
                           "_ZN3c103hip19HIPCachingAllocator9allocatorE");
    if (variable)
        return *variable;
    void *(*get)(void) =
        FIND("_ZN3c104cuda20CUDACachingAllocator3getEv", "_ZN3c103hip19HIPCachingAllocator3getEv");
    return get ? get() : NULL;
}

/* ROCm's builds file theirs under CUDA too. */
static void *pinned_allocator(void)
{
    void *(*get_for)(int8_t type) = FIND("_ZN2at16getHostAllocatorEN3c1010DeviceTypeE");
    if (get_for)
        return get_for(C10_CUDA);
    void *(*get)(void) = FIND("_ZN2at4cuda23getCachingHostAllocatorEv");
    return get ? get() : NULL;
}

ARCH_CALL_INTO(allocate_into);
void allocate_into(void *result, void *method, void *allocator, size_t size);

/* Asks the allocator of host memory for no bytes, and sees what it writes and how far. */
static bool returns_known_data_ptr(int slot)
{
    void ***(*get)(void) = FIND("_ZN3c1022GetDefaultCPUAllocatorEv");
    if (!get)
        return false;
    struct {
        struct c10_data_ptr known;
        char beyond[256];
    } answer, untouched;
    memset(&untouched, 0x5a, sizeof untouched);
    answer = untouched;
    void ***allocator = get();
    allocate_into(&answer, (*allocator)[slot], allocator, 0);
    return !answer.known.data && answer.known.deleter && !answer.known.context &&
           answer.known.device.type == C10_CPU && answer.known.device.index == -1 &&
           memcmp(answer.beyond, untouched.beyond, sizeof answer.beyond) == 0;
}

#define SIBLING "5torch4cuda22CUDAPluggableAllocator22CUDAPluggableAllocator"
#define METHOD(name) "_ZN" SIBLING name

static struct torch_slots slots(void)
{
    enum { AFTER_DESTRUCTORS = 2 };
    const void *table = FIND("_ZTVN" SIBLING "E");
#define SLOT(...) vtable_slot_of(table, FIND(__VA_ARGS__))
    struct torch_slots found = {
        .allocate = SLOT(METHOD("8allocateEm"), "_ZNK" SIBLING "8allocateEm"),
        .raw_alloc = SLOT(METHOD("9raw_allocEm")),
        .raw_alloc_with_stream = SLOT(METHOD("21raw_alloc_with_streamEmP11CUstream_st"),
                                      METHOD("21raw_alloc_with_streamEmP12ihipStream_t")),
        .device_stats = SLOT(METHOD("14getDeviceStatsEa")),
        .empty_cache = SLOT(METHOD("10emptyCacheESt4pairIyyE"), METHOD("10emptyCacheEv")),
        .set_memory_fraction = SLOT(METHOD("17setMemoryFractionEda")),
        .begin_private_pool =
            SLOT(METHOD("19beginAllocateToPoolEaSt4pairIyyESt8functionIFbP11CUstream_stEE"),
                 METHOD("19beginAllocateToPoolEaSt4pairIyyESt8functionIFbP12ihipStream_tEE")),
        .end_private_pool = SLOT(METHOD("17endAllocateToPoolEaSt4pairIyyE")),
    };
    bool is_old = !table && !FIND("_ZTVN3c1015DeviceAllocatorE");
    if (is_old)
        found.allocate = AFTER_DESTRUCTORS;
    if (found.allocate != NO_SLOT && !returns_known_data_ptr(found.allocate))
        found.allocate = NO_SLOT;
    return found;
}

struct torch_release torch_release_find(void)
{
    return (struct torch_release){
        .device_allocator = device_allocator(),
        .pinned_allocator = pinned_allocator(),
        .slots = slots(),
        .current_stream =
            FIND("_ZN3c104cuda20getCurrentCUDAStreamEa", "_ZN3c103hip19getCurrentHIPStreamEa"),
        .stream_handle =
            FIND("_ZNK3c104cuda10CUDAStream6streamEv", "_ZNK3c103hip9HIPStream6streamEv"),
    };
}
