/* Describes a region as a launch, and lists its variables for the checks of stale data. */
#include "backends/openmp/regions.h"

#include "backends/openmp/declared.h"
#include "backends/openmp/runtime.h"
#include "core/events/events.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { MOST_USES = 512 };

static atomic_bool has_attached;

void regions_note_attachment(void)
{
    has_attached = true;
}

static const struct presence *mapping_given(const struct construct *construct,
                                            const struct item *item)
{
    const struct presence *mapping = item_mapping_locked(construct, item);
    return mapping || !(item->flags & MAP_POINTER)
               ? mapping
               : presence_find_extended_locked(presence_key(item->host, construct->device));
}

void region_launch_locked(struct call *call, const struct construct *construct)
{
    uintptr_t words[MOST_PARAMETERS + 1];
    struct parameter parameters[MOST_PARAMETERS + 1];
    const char *pointers[MOST_PARAMETERS + 1];
    size_t count = 0;
    /* A region can follow attached pointers and declared ones, which are not among its items. */
    if (has_attached)
        memory_written_unseen(0);
    ITEMS_FOR_EACH(item, construct) {
        const struct presence *mapping = mapping_given(construct, item);
        uintptr_t key = presence_key(item->host, construct->device);
        bool is_unmapped = item->flags & MAP_POINTER && item->flags & MAP_IMPLICIT &&
                           !item->is_permanent && !openmp_shares_memory;
        if (count > MOST_PARAMETERS || !(mapping || is_unmapped || item->flags & MAP_LITERAL))
            continue;
        bool is_inside = mapping && key > mapping->range.start && key < range_end(&mapping->range);
        size_t offset = is_inside ? key - mapping->range.start : 0;
        words[count] = mapping ? mapping->address + offset : item->host;
        parameters[count] = (struct parameter){count * sizeof *words, sizeof *words,
                                               item->flags & MAP_LITERAL ? PARAMETER_OPAQUE
                                               : mapping                 ? PARAMETER_POINTER
                                                                         : PARAMETER_HOST_POINTER};
        pointers[count++] = mapping ? NULL : item_label(item);
    }
    struct launch launch = {
        .kernel = kernel_described((struct kernel){.name = REGION_KERNEL}, parameters, count),
        .packed = words,
        .packed_size = count * sizeof *words};
    call->stream = ALL_REGIONS;
    call->pointers = pointers;
    launch_begin(call, &launch);
    call->pointers = NULL;
    launch_end(call, &launch, OUTCOME_DONE);
    stream_signals_host(call, OUTCOME_DONE);
    call->stream = call->moment = 0;
}

static struct variable_use *use_within(const struct construct *construct, struct span bytes)
{
    for (size_t i = 0; i < construct->use_count; i++)
        if (span_contains(bytes, construct->uses[i].section.host))
            return &construct->uses[i];
    return NULL;
}

/* A variable that is given twice may be used in any way, and under either name. */
static void add_use(struct construct *construct, struct span variable, struct variable_use use)
{
    struct variable_use *earlier = use_within(construct, variable);
    if (earlier && !use.is_indirect)
        *earlier = (struct variable_use){.section.host = variable.start,
                                         .is_by_device_pointer = earlier->is_by_device_pointer ||
                                                                 use.is_by_device_pointer};
    else if (!earlier && construct->use_count < MOST_USES)
        construct->uses[construct->use_count++] = use;
}

/* An upload within the runtime's call would be taken for the region's work. */
static bool is_uploaded_by_runtime(const struct construct *construct, struct span variable)
{
    ITEMS_FOR_EACH(item, construct) {
        if (item->flags & MAP_ALWAYS && item->flags & MAP_TO && span_contains(variable, item->host))
            return true;
    }
    return false;
}

static void add_direct_use(struct construct *construct, const struct item *item,
                           const struct presence *mapping)
{
    struct span variable = presence_host_span(mapping);
    struct section section = item_section(item);
    bool is_listed = item_has_storage(item) && !(item->flags & MAP_IMPLICIT);
    if (!span_contains(variable, item->host))
        section = (struct section){.host = variable.start, .label = section.label};
    else if (!item_has_storage(item)) /* a pointer may be to the second half of a buffer */
        section.size = variable.end - item->host;
    unsigned directions = is_listed ? item->flags & (MAP_TO | MAP_FROM) : 0;
    if (!is_uploaded_by_runtime(construct, variable))
        add_use(construct, variable,
                (struct variable_use){.section = section,
                                      .is_mapped_to = directions & MAP_TO,
                                      .is_by_device_pointer = item->flags & MAP_LITERAL,
                                      .needs_no_upload = directions == MAP_FROM ||
                                                         mapping->created_by == construct->serial});
}

/* An is_device_ptr into a variable's device copy counts as a pointer to the variable itself. */
static void add_device_pointer_use(struct construct *construct, struct item pointer)
{
    pointer.host = presence_host_address_locked(pointer.host);
    const struct presence *mapping =
        pointer.host ? presence_find_locked(presence_key(pointer.host, construct->device), 0)
                     : NULL;
    if (mapping)
        add_direct_use(construct, &pointer, mapping);
}

static void add_indirect_use(struct construct *construct, struct span variable, const char *label)
{
    if (!is_uploaded_by_runtime(construct, variable))
        add_use(construct, variable,
                (struct variable_use){.section = {.host = variable.start, .label = label},
                                      .is_indirect = true});
}

static void add_attached_uses(struct construct *construct, struct span holder)
{
    uintptr_t key = presence_key(holder.start, construct->device), end = key + span_size(holder);
    for (const struct presence *each;
         construct->use_count < MOST_USES && (each = presence_next_attached_locked(key, end));
         key = range_end(&each->pointer))
        add_indirect_use(construct, presence_host_span(each), each->label);
}

void region_list_uses_locked(struct construct *construct)
{
    construct->uses = malloc(MOST_USES * sizeof *construct->uses);
    construct->use_count = 0;
    if (!construct->uses)
        return;
    ITEMS_FOR_EACH(item, construct) {
        const struct presence *mapping = mapping_given(construct, item);
        if (mapping)
            add_direct_use(construct, item, mapping);
        else if (item->flags & MAP_LITERAL)
            add_device_pointer_use(construct, *item);
    }
    ITEMS_FOR_EACH(item, construct) {
        const struct presence *mapping = mapping_given(construct, item);
        if (mapping)
            add_attached_uses(construct, presence_host_span(mapping));
    }
    for (const struct declared *each = declared_after_locked(NULL); each;
         each = declared_after_locked(each)) {
        struct span variable = {each->range.start, range_end(&each->range)};
        if (each->is_compared)
            add_indirect_use(construct, variable, NULL);
        add_attached_uses(construct, variable);
    }
}
