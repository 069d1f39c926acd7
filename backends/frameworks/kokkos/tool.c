/* The callbacks of a Kokkos tool: labels of Views and kernels, regions, and the end. */
#include "backends/common/annotations.h"
#include "backends/frameworks/kokkos/discovery.h"
#include "backends/frameworks/kokkos/own_callbacks.h"
#include "core/base/tracking.h"
#include "core/base/tracking_state.h"
#include "core/events/events.h"
#include "shim/loader/lookup.h"
#include "shim/loader/offers.h"

#include <string.h>

/* A header lies in front of each View's data, and is not in the size that Kokkos reports. */
static size_t header_size = 128;
static void **table_of_kokkos; /* of callbacks; NULL where the user's tool was loaded */
static bool program_has_callbacks;

enum { INTERFACE_OF_3_4 = 20210225 };

struct space_handle {
    char name[64];
};

static struct tool kokkos = {'K', kokkos_wants_variable};
TOOL_REGISTER(kokkos);

#define CALLBACK(name, ...) OFFER(kokkos, void, name, __VA_ARGS__)
#define PASS_ON(name, ...) (THEIRS(name) ? THEIRS(name)(__VA_ARGS__) : (void)0)

static bool is_internal(const char *label)
{
    return strncmp(label, "Kokkos::", strlen("Kokkos::")) == 0 || strcmp(label, "[unlabeled]") == 0;
}

/* The releases that name AMD's GPUs in this way give Views a longer header for them. */
CALLBACK(kokkosp_declare_metadata, const char *key, const char *value)
{
    PASS_ON(kokkosp_declare_metadata, key, value);
    if (strcmp(key, "GPU architecture") == 0 && strstr(value, "AMD_GFX") == value)
        header_size = 256;
}

CALLBACK(kokkosp_allocate_data, struct space_handle space, const char *label, const void *address,
         uint64_t size)
{
    PASS_ON(kokkosp_allocate_data, space, label, address, size);
    IN_ANNOTATION("Kokkos::View")
    {
        view_made(&call, &(struct view){.address = (uintptr_t)address,
                                        .size = size + header_size,
                                        .label = label,
                                        .space_alias = space.name,
                                        .is_on_host = strcmp(space.name, "Host") == 0,
                                        .is_internal = is_internal(label)});
    }
}

CALLBACK(kokkosp_deallocate_data, struct space_handle space, const char *label, const void *address,
         uint64_t size)
{
    PASS_ON(kokkosp_deallocate_data, space, label, address, size);
    if (!tracking.stopped)
        view_ended((uintptr_t)address);
}

#define KERNEL_CALLBACKS(begin, end)                                  \
    CALLBACK(begin, const char *label, uint32_t device, uint64_t *id) \
    {                                                                 \
        PASS_ON(begin, label, device, id);                            \
        framework_dispatching(label, "_ZN6Kokkos");                   \
    }                                                                 \
    CALLBACK(end, uint64_t id)                                        \
    {                                                                 \
        framework_dispatching(NULL, NULL);                            \
        PASS_ON(end, id);                                             \
    }

KERNEL_CALLBACKS(kokkosp_begin_parallel_for, kokkosp_end_parallel_for)
KERNEL_CALLBACKS(kokkosp_begin_parallel_reduce, kokkosp_end_parallel_reduce)
KERNEL_CALLBACKS(kokkosp_begin_parallel_scan, kokkosp_end_parallel_scan)

CALLBACK(kokkosp_push_profile_region, const char *name)
{
    PASS_ON(kokkosp_push_profile_region, name);
    region_entered(&kokkos, name);
}

CALLBACK(kokkosp_pop_profile_region, void)
{
    region_left(&kokkos);
    PASS_ON(kokkosp_pop_profile_region, );
}

/* A program that sets this callback later replaces ours, and we then miss the ends of Views. */
static bool hears_deallocations(void)
{
    enum { DEALLOCATE_DATA = 13 };
    return !table_of_kokkos || table_of_kokkos[DEALLOCATE_DATA] == kokkosp_deallocate_data;
}

CALLBACK(kokkosp_finalize_library, void)
{
    PASS_ON(kokkosp_finalize_library, );
    if (!hears_deallocations())
        tracking_notice("the program replaced Kokkos's callbacks, so Views count as plain blocks");
    else if (!tracking.stopped)
        framework_finalized();
}

/* Whether Kokkos would synchronise the device for the user's tool or callbacks without us. */
static bool own_tool_is_fenced(void)
{
    return program_has_callbacks || lookup_real(kokkos.handle, "kokkosp_start_profile_section") ||
           THEIRS(kokkosp_begin_parallel_for) || THEIRS(kokkosp_begin_parallel_reduce) ||
           THEIRS(kokkosp_begin_parallel_scan) || THEIRS(kokkosp_push_profile_region);
}

/* The settings begin with requires_global_fencing. */
CALLBACK(kokkosp_request_tool_settings, uint32_t version, bool *settings)
{
    *settings &= own_tool_is_fenced();
    PASS_ON(kokkosp_request_tool_settings, version, settings);
}

/* Where the entry is ours, the program's callback is called as a user's tool would be. */
static void restore(void **entry, void *own)
{
    extern struct offer __start_spacesan_offers[], __stop_spacesan_offers[];
    program_has_callbacks = true;
    for (struct offer *offer = __start_spacesan_offers; offer != __stop_spacesan_offers; offer++) {
        if (offer->ours == *entry) {
            offer->theirs = own;
            return;
        }
    }
    *entry = own;
}

CALLBACK(kokkosp_init_library, int order, uint64_t version, uint32_t count, void *devices)
{
    table_of_kokkos = own_callbacks_visit(kokkosp_init_library, restore);
    /* Kokkos 3.4 starts a tool that it loads, but not the program's own callbacks. */
    if (!program_has_callbacks || version > INTERFACE_OF_3_4)
        PASS_ON(kokkosp_init_library, order, version, count, devices);
}
