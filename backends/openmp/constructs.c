/*
 * A hook sees a construct's map clauses, but not what the runtime does about them. So we keep a
 * table of mappings (presence.h) and apply OpenMP's rules to it:
 *   - On entry, an item that is not mapped is allocated, and copied if it is mapped `to`.
 *   - Each construct counts once for each mapping that it names: up on entry, down on exit.
 *   - When the count reaches 0, an item mapped `from` is copied back, and the mapping is freed.
 *   - `always` copies whatever the count is, and `delete` sets the count to 0.
 * A region is an entry, a launch and an exit in one call. An update only copies.
 *
 * The runtime is asked whether each item is present, before we take the table's lock, and its
 * answer corrects our count. After a deferred construct it is not believed, since it may lag
 * behind.
 */
#include "backends/openmp/constructs.h"

#include "backends/openmp/presence.h"
#include "backends/openmp/runtime.h"
#include "core/base/compiler.h"
#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/base/tracking.h"
#include "core/base/writer.h"
#include "core/events/events.h"

#include <stdatomic.h>
#include <stdlib.h>

/* We do not follow dependences, so a thread's regions all stand in one stream and never race. */
enum { ALL_REGIONS = STREAM_PER_THREAD };

static atomic_bool has_attached;
static PER_PROCESS _Atomic uint64_t last_serial;

static struct presence *find(const struct construct *construct, const struct item *item)
{
    return item->flags & MAP_LITERAL
               ? NULL
               : presence_find_locked(presence_key(item->host, construct->device), item->size);
}

void construct_add(struct construct *construct, struct item item)
{
    if (construct->device == NO_DEVICE)
        return;
    if (construct->count == construct->capacity) {
        construct->capacity = 2 * construct->capacity + 8;
        struct item *items = reallocarray(construct->items, construct->capacity, sizeof item);
        if (!items) {
            tracking_fail(OUT_OF_OWN_MEMORY);
            construct->device = NO_DEVICE;
            return;
        }
        construct->items = items;
    }
    construct->items[construct->count++] = item;
}

void construct_free(struct construct *construct)
{
    free(construct->items);
}

#define ITEMS_FOR_EACH(item, construct)                                                          \
    for (struct item *item = (construct)->items; item < (construct)->items + (construct)->count; \
         item++)

static bool has_storage(const struct item *item)
{
    return item->size && item->host && !(item->flags & (MAP_POINTER | MAP_LITERAL));
}

/*
 * Describes a strided section as rows of one element each. The section is clipped to its mapping,
 * since releases of clang differ on the unit of its offsets.
 */
static struct extent strided_extent(const struct item *item, const struct presence *mapping,
                                    uintptr_t key, struct side *device, struct side *host)
{
    size_t size = item->size;
    if (mapping && key < mapping->range.start)
        device->address = mapping->address;
    size_t room = mapping ? mapping->address + mapping->range.size - device->address : size;
    size = size < room ? size : room;
    if (item->elements > 1 && size > item->elements * item->element_size)
        device->pitch = host->pitch = (size - item->element_size) / (item->elements - 1);
    return (struct extent){item->element_size, item->elements, 1};
}

/* An implicit map of something that is only partly mapped already copies nothing. */
static struct copy copy_of(const struct construct *construct, const struct item *item,
                           const struct presence *mapping, unsigned direction)
{
    uintptr_t key = presence_key(item->host, construct->device);
    struct side host = side_at(STATED_HOST, item->host), device = side_at(STATED_DEVICE, key);
    if (mapping)
        device.address = mapping->address + (key - mapping->range.start);
    size_t size = item->size;
    if (mapping && item->flags & MAP_IMPLICIT &&
        (key < mapping->range.start || key + size > range_end(&mapping->range)))
        size = 0;
    struct extent extent = {size, 1, 1};
    if (item->elements && size)
        extent = strided_extent(item, mapping, key, &device, &host);
    struct copy copy = {.to = direction == MAP_TO ? device : host,
                        .from = direction == MAP_TO ? host : device,
                        .extent = extent};
    copy.is_async = copy.is_deferred = construct->deferred;
    return copy;
}

static void transfer(struct call *call, const struct construct *construct, const struct item *item,
                     const struct presence *mapping, unsigned direction)
{
    struct copy copy = copy_of(construct, item, mapping, direction);
    copy_begin(call, &copy);
    call->began = 0; /* the runtime makes the copy at another time, among other work */
    copy_end(call, &copy, OUTCOME_DONE);
}

/* A section that sticks out of what is mapped ends the program, or is silently not updated. */
static bool sticks_out(const struct construct *construct, const struct item *item,
                       const struct presence *mapping)
{
    uintptr_t key = presence_key(item->host, construct->device);
    return mapping && has_storage(item) && !(item->flags & MAP_IMPLICIT) && !item->elements &&
           (key < mapping->range.start || key + item->size > range_end(&mapping->range));
}

/* NULL where the compiler gave no name. */
static const char *label_of(const struct item *item)
{
    if (!item->name)
        return NULL;
    char text[256];
    struct writer out = writer_open(text, sizeof text, WRITER_NO_FILE);
    writer_bytes(&out, item->name, item->name_length);
    SCOPED_LOCK;
    return intern_label(text);
}

static struct presence *allocate(struct call *call, const struct construct *construct,
                                 const struct item *item)
{
    struct presence *mapping =
        presence_add_locked(presence_key(item->host, construct->device), item->size, item->address);
    if (!mapping)
        return NULL;
    mapping->created_by = construct->serial;
    mapping->base = item->base ? presence_key(item->base, construct->device) : 0;
    const char *label = label_of(item);
    struct allocation allocation = {.kind = BLOCK_VARIABLE,
                                    .place = place_of(SPACE_DEVICE, construct->device),
                                    .address = mapping->address,
                                    .size = item->size,
                                    .label = label,
                                    .owner = item->host};
    call->began = 0;
    call->variable = label ? (uintptr_t)label : (uintptr_t)(item - construct->items);
    allocation_made(call, &allocation, OUTCOME_DONE);
    return mapping;
}

/* All items are allocated before any is copied, so that a construct is one step of memory growth.
 */
static void enter(struct call *call, const struct construct *construct)
{
    ITEMS_FOR_EACH(item, construct) {
        struct presence *mapping = find(construct, item);
        if (!has_storage(item) || sticks_out(construct, item, mapping))
            continue;
        if (!mapping && !item->is_permanent && item->is_present)
            mapping = allocate(call, construct, item);
        if (mapping && mapping->counted_by != construct->serial) {
            mapping->references++;
            mapping->counted_by = construct->serial;
            mapping->may_lag |= construct->deferred;
        }
    }
    ITEMS_FOR_EACH(item, construct) {
        const struct presence *mapping = find(construct, item);
        if (!has_storage(item) || sticks_out(construct, item, mapping))
            continue;
        bool is_new = mapping && mapping->created_by == construct->serial;
        if (item->flags & MAP_TO && (is_new || (item->flags & MAP_ALWAYS && item->is_present)))
            transfer(call, construct, item, mapping, MAP_TO);
    }
}

static void count_down(const struct construct *construct, const struct item *item,
                       struct presence *mapping)
{
    mapping->may_lag |= construct->deferred;
    if (mapping->counted_by != construct->serial && mapping->references)
        mapping->references--;
    mapping->counted_by = construct->serial;
    if (item->flags & MAP_DELETE)
        mapping->references = 0;
    if (construct->kind == CONSTRUCT_EXIT && !mapping->may_lag) { /* the runtime's answer wins */
        if (!item->is_present)
            mapping->references = 0;
        else if (!mapping->references)
            mapping->references = 1;
    }
    if (mapping->is_associated)
        mapping->references = 1;
}

static void leave(struct call *call, const struct construct *construct)
{
    ITEMS_FOR_EACH(item, construct) {
        struct presence *mapping = find(construct, item);
        /* An exit data may name a mapping by a section of no length. */
        if (mapping && (has_storage(item) || construct->kind == CONSTRUCT_EXIT))
            count_down(construct, item, mapping);
    }
    ITEMS_FOR_EACH(item, construct) {
        const struct presence *mapping = find(construct, item);
        bool always = item->flags & MAP_ALWAYS && (mapping || item->is_permanent);
        if (item->flags & MAP_FROM && !sticks_out(construct, item, mapping) &&
            (always || (mapping && !mapping->references)))
            transfer(call, construct, item, mapping, MAP_FROM);
    }
    ITEMS_FOR_EACH(item, construct) {
        struct presence *mapping = find(construct, item);
        if (!mapping || mapping->references)
            continue;
        struct release release = {.address = mapping->address, .accepts = ACCEPTS(BLOCK_VARIABLE)};
        release_begin(call, &release);
        release_end(call, &release, OUTCOME_DONE);
        presence_drop_locked(mapping);
    }
}

/* The region's arguments are the device addresses of its items. */
static void launch_region(struct call *call, const struct construct *construct)
{
    uintptr_t words[MOST_PARAMETERS + 1];
    struct parameter parameters[MOST_PARAMETERS + 1];
    const char *pointers[MOST_PARAMETERS + 1];
    size_t count = 0;
    /* A region can follow attached pointers and declared ones, which are not among its items. */
    if (has_attached)
        memory_written_unseen(0);
    ITEMS_FOR_EACH(item, construct) {
        const struct presence *mapping = find(construct, item);
        uintptr_t key = presence_key(item->host, construct->device);
        if (!mapping && item->flags & MAP_POINTER)
            mapping = presence_find_extended_locked(key);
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
        pointers[count++] = is_unmapped && !mapping ? label_of(item) : NULL;
    }
    struct launch launch = {
        .kernel = kernel_described((struct kernel){.name = "target region"}, parameters, count),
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

void construct_begin(struct call *call, struct construct *construct)
{
    if (construct->device == NO_DEVICE)
        return;
    call->device = construct->device;
    construct->serial = ++last_serial;
    call_unwind(call);
    ITEMS_FOR_EACH(item, construct) {
        item->is_permanent = item->host && !(item->flags & MAP_LITERAL) &&
                             openmp_is_present(item->host, construct->device);
        item->is_present = !openmp_shares_memory;
    }
    SCOPED_PRESENCE_LOCK;
    ITEMS_FOR_EACH(item, construct) {
        const struct presence *mapping = find(construct, item);
        item->is_permanent =
            !mapping && (item->is_permanent || presence_is_declared_locked(item->host));
        if (item->is_permanent)
            constructs_note_attachment();
        bool updates = construct->kind == CONSTRUCT_UPDATE && item->flags & (MAP_TO | MAP_FROM) &&
                       (mapping || item->is_permanent);
        struct copy copy =
            copy_of(construct, item, mapping, item->flags & MAP_FROM ? MAP_FROM : MAP_TO);
        if (updates || sticks_out(construct, item, mapping))
            copy_begin(call, &copy);
        item->update = updates && !sticks_out(construct, item, mapping) ? copy : (struct copy){0};
    }
    if (construct->kind == CONSTRUCT_REGION) {
        enter(call, construct);
        if (construct->private_bytes)
            private_bytes_copied(call, construct->device, construct->private_bytes);
        launch_region(call, construct);
    }
}

void construct_end(struct call *call, struct construct *construct)
{
    if (construct->device == NO_DEVICE)
        return;
    bool changes_table = construct->kind == CONSTRUCT_ENTER || construct->kind == CONSTRUCT_EXIT;
    if (construct->count > 1)
        call->began = 0; /* nothing says how the call's time divides among its copies */
    ITEMS_FOR_EACH(item, construct) {
        copy_end(call, &item->update, OUTCOME_DONE);
        if (changes_table && !construct->deferred && !(item->flags & MAP_LITERAL)) {
            item->is_present = openmp_is_present(item->host, construct->device);
            if (construct->kind == CONSTRUCT_ENTER && has_storage(item))
                item->address = openmp_mapped_address(item->host, construct->device);
        }
    }
    if (construct->kind == CONSTRUCT_REGION && !construct->deferred) {
        call->stream = ALL_REGIONS;
        struct wait wait = {WAIT_FOR_STREAM};
        wait_begin(&wait);
        wait_end(call, &wait, OUTCOME_DONE);
        call->stream = 0;
    }
    construct->serial = ++last_serial;
    SCOPED_PRESENCE_LOCK;
    if (construct->kind == CONSTRUCT_ENTER)
        enter(call, construct);
    else if (construct->kind != CONSTRUCT_UPDATE)
        leave(call, construct);
}

void constructs_note_attachment(void)
{
    has_attached = true;
}
