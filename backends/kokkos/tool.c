/* The callbacks of a Kokkos tool: labels of Views and kernels, regions, and the end. */
#include "backends/annotations.h"
#include "backends/kokkos/discovery.h"
#include "core/engine.h"
#include "core/labels.h"
#include "core/scopes.h"
#include "shim/lookup.h"
#include "shim/offers.h"

#include <dlfcn.h>
#include <string.h>

enum { HEADER = 128 }; /* in front of a View's data, and not in the size that we are told */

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

CALLBACK(kokkosp_allocate_data, struct space_handle space, const char *label, const void *address,
         uint64_t size)
{
    PASS_ON(kokkosp_allocate_data, space, label, address, size);
    IN_ANNOTATION("Kokkos::View")
    {
        view_made(&call, &(struct view){(uintptr_t)address, size + HEADER, label, space.name,
                                        strcmp(space.name, "Host") == 0, is_internal(label)});
    }
}

CALLBACK(kokkosp_deallocate_data, struct space_handle space, const char *label, const void *address,
         uint64_t size)
{
    PASS_ON(kokkosp_deallocate_data, space, label, address, size);
    if (!engine.stopped)
        view_ended((uintptr_t)address);
}

#define KERNEL_CALLBACKS(begin, end)                                  \
    CALLBACK(begin, const char *label, uint32_t device, uint64_t *id) \
    {                                                                 \
        PASS_ON(begin, label, device, id);                            \
        scope_dispatch(label, "_ZN6Kokkos");                          \
    }                                                                 \
    CALLBACK(end, uint64_t id)                                        \
    {                                                                 \
        scope_dispatch(NULL, NULL);                                   \
        PASS_ON(end, id);                                             \
    }

KERNEL_CALLBACKS(kokkosp_begin_parallel_for, kokkosp_end_parallel_for)
KERNEL_CALLBACKS(kokkosp_begin_parallel_reduce, kokkosp_end_parallel_reduce)
KERNEL_CALLBACKS(kokkosp_begin_parallel_scan, kokkosp_end_parallel_scan)

CALLBACK(kokkosp_push_profile_region, const char *name)
{
    PASS_ON(kokkosp_push_profile_region, name);
    scope_push(name);
}

CALLBACK(kokkosp_pop_profile_region, void)
{
    scope_pop();
    PASS_ON(kokkosp_pop_profile_region, );
}

CALLBACK(kokkosp_finalize_library, void)
{
    PASS_ON(kokkosp_finalize_library, );
    if (!engine.stopped)
        views_judge();
}

/* Kokkos fences around these, unless the tool says that it need not. */
static bool own_tool_is_fenced(void)
{
    bool has_sections = lookup_real(kokkos.handle, "kokkosp_start_profile_section");
    dlerror();
    return has_sections || THEIRS(kokkosp_begin_parallel_for) ||
           THEIRS(kokkosp_begin_parallel_reduce) || THEIRS(kokkosp_begin_parallel_scan) ||
           THEIRS(kokkosp_push_profile_region);
}

/* The settings begin with requires_global_fencing. */
CALLBACK(kokkosp_request_tool_settings, uint32_t version, bool *settings)
{
    *settings &= own_tool_is_fenced();
    PASS_ON(kokkosp_request_tool_settings, version, settings);
}
