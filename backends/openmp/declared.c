/* Keeps the declare target variables, and finds out what their two copies began with. */
#include "backends/openmp/declared.h"

#include "backends/openmp/presence.h"
#include "backends/openmp/runtime.h"
#include "core/base/hashes.h"
#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/events/events.h"

#include <stdlib.h>

enum { LARGEST_COMPARED = 64 << 20 };

static struct ranges variables;
static atomic_bool has_new_ones;

void declared_add(uintptr_t host, size_t size, const char *name)
{
    SCOPED_PRESENCE_LOCK;
    struct declared *declared =
        ranges_overlapping(&variables, host, size) ? NULL : malloc(sizeof *declared);
    if (!declared)
        return;
    *declared = (struct declared){.range = {host, size}};
    ranges_insert(&variables, &declared->range);
    if (!variables_are_compared() || size > LARGEST_COMPARED)
        return;
    declared->initial_hash = hash_whole((const void *)host, size);
    has_new_ones = true;
    SCOPED_LOCK;
    declared->label = intern_label(name);
}

void declared_remove(uintptr_t host)
{
    SCOPED_PRESENCE_LOCK;
    struct range *range = ranges_containing(&variables, host);
    if (!range)
        return;
    host_memory_escaped(range->start, range->size);
    ranges_remove(&variables, range);
    free(range);
}

bool declared_await_comparison(void)
{
    return has_new_ones;
}

bool declared_holds_locked(uintptr_t host)
{
    return ranges_containing(&variables, host);
}

static struct declared *after(const struct declared *declared)
{
    return (struct declared *)ranges_ceiling(&variables,
                                             declared ? range_end(&declared->range) : 0);
}

const struct declared *declared_after_locked(const struct declared *declared)
{
    return after(declared);
}

/*
 * A variable is compared only if both of its copies begin with the same bytes. Those of a pointer,
 * or of an object with a constructor, do not.
 */
static void compare_if_alike(struct call *call, struct declared *declared)
{
    struct section section = {declared->range.start, declared->range.size, declared->label};
    uintptr_t address = openmp_mapped_address(section.host, call->device);
    void *bytes = address && address != section.host ? malloc(section.size) : NULL;
    declared->is_compared =
        bytes && openmp_copy(bytes, (const void *)address, section.size, NO_DEVICE, call->device) &&
        hash_whole(bytes, section.size) == declared->initial_hash;
    if (declared->is_compared)
        variable_declared(call, section, address, bytes);
    free(bytes);
}

void declared_compare_locked(struct call *call)
{
    for (struct declared *each = has_new_ones ? after(NULL) : NULL; each; each = after(each)) {
        if (each->initial_hash)
            compare_if_alike(call, each);
        each->initial_hash = 0;
    }
    has_new_ones = false;
}
