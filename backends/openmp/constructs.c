/*
 * A hook sees a construct's map clauses, but not what the runtime does about them. So we keep a
 * table of mappings (presence.h) and apply OpenMP's rules to it:
 *   - On entry, an item that is not mapped is allocated, and copied if it is mapped `to`.
 *   - Each construct counts once for each mapping that it names: up on entry, down on exit.
 *   - When the count reaches 0, an item mapped `from` is copied back, and the mapping is freed.
 *   - `always` copies whatever the count is, and `delete` sets the count to 0.
 * A region is an entry, a launch and an exit in one call. An update only copies.
 *
 * The runtime is asked whether each item is present, and its answer corrects our count. After a
 * deferred construct it is not believed, since it may lag behind. Of a mapping that strict mode has
 * padded, our count is the only one, and the copies and the free that follow from it are made here.
 *
 * Our table changes before or after the runtime's, so threads can record their calls in another
 * order than the runtime took them. Where that shows, the table's addresses are doubted.
 */
#include "backends/openmp/constructs.h"

#include "backends/common/libc_calls.h"
#include "backends/openmp/backend.h"
#include "backends/openmp/declared.h"
#include "backends/openmp/padded_mappings.h"
#include "backends/openmp/presence.h"
#include "backends/openmp/regions.h"
#include "backends/openmp/runtime.h"
#include "core/base/compiler.h"
#include "core/base/ranges.h"
#include "core/base/tracking.h"
#include "core/events/events.h"

#include <stdatomic.h>

static PER_PROCESS _Atomic uint64_t last_serial;
/* Counts the open calls in which the runtime may change its table. Needs the presence lock. */
static PER_PROCESS size_t open_changes;

bool constructs_must_not_be_deferred(const struct call *call)
{
    return variables_are_compared() || variables_are_padded(call) || calls_need_translation();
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
                        .extent = extent,
                        .is_of_construct = true};
    copy.is_async = copy.is_deferred = construct->deferred;
    return copy;
}

static struct loan *lend(struct call *call, const struct item *item)
{
    return variables_are_compared()
               ? host_memory_lend(call, item->host, item->size, HOST_USE_UNKNOWN)
               : NULL;
}

static void end_loans(const struct construct *construct)
{
    ITEMS_FOR_EACH(item, construct) {
        host_memory_return(item->loan);
        item->loan = NULL;
    }
}

static void note_transfer(struct call *call, const struct item *item, unsigned direction)
{
    if (variables_are_compared())
        variable_transferred(call, (struct section){item->host, item->size}, direction == MAP_TO);
}

/* The runtime never counts a padded mapping, so we copy it, except where a clause says `always`. */
static void copy_padded(const struct construct *construct, const struct item *item,
                        const struct copy *copy, unsigned direction)
{
    if (item->flags & MAP_ALWAYS && direction == MAP_FROM)
        return;
    if (direction == MAP_FROM)
        construct->download(construct->device, (void *)item->host, item->size);
    else if (!openmp_copy((void *)copy->to.address, (const void *)item->host, item->size,
                          construct->device, NO_DEVICE))
        tracking_gap("strict mode could not upload a mapped variable");
}

static void transfer(struct call *call, const struct construct *construct, const struct item *item,
                     const struct presence *mapping, unsigned direction)
{
    struct copy copy = copy_of(construct, item, mapping, direction);
    if (!copy.extent.width)
        return;
    bool is_ours = mapping && mapping->is_padded &&
                   (direction == MAP_FROM || mapping->created_by == construct->serial);
    struct loan *loan = lend(call, item);
    copy_begin(call, &copy);
    if (is_ours)
        copy_padded(construct, item, &copy, direction);
    call->began = 0; /* the runtime makes the copy at another time, among other work */
    copy_end(call, &copy, OUTCOME_DONE);
    note_transfer(call, item, direction);
    host_memory_return(loan);
}

/* A section that sticks out of what is mapped ends the program, or is silently not updated. */
static bool sticks_out(const struct construct *construct, const struct item *item,
                       const struct presence *mapping)
{
    uintptr_t key = presence_key(item->host, construct->device);
    return mapping && item_has_storage(item) && !(item->flags & MAP_IMPLICIT) && !item->elements &&
           (key < mapping->range.start || key + item->size > range_end(&mapping->range));
}

static struct allocation allocation_for(struct call *call, const struct construct *construct,
                                        const struct item *item)
{
    const char *label = item_label(item);
    call->began = 0;
    call->variable = label ? (uintptr_t)label : (uintptr_t)(item - construct->items);
    return (struct allocation){.kind = BLOCK_VARIABLE,
                               .place = place_of(SPACE_DEVICE, construct->device),
                               .size = item->size,
                               .context = OPENMP_CONTEXT,
                               .label = label,
                               .owner = item->descriptor ? item->descriptor : item->host};
}

/* 0 if no live block is there. */
static uint64_t serial_of_block_at(uintptr_t address)
{
    struct allocation_facts facts;
    return query_live_block(address, &facts) ? facts.serial : 0;
}

/* The allocation's address is 0 if the runtime has not told it. */
static struct presence *add_mapping(struct call *call, const struct construct *construct,
                                    const struct item *item, struct allocation *allocation)
{
    struct presence *mapping =
        presence_add_locked(presence_key(item->host, construct->device), item->size,
                            allocation->address + allocation->front);
    if (!mapping)
        return NULL;
    mapping->created_by = construct->serial;
    mapping->base = item->base ? presence_key(item->base, construct->device) : 0;
    mapping->label = allocation->label;
    mapping->is_padded = allocation->total;
    allocation->address = mapping->address - allocation->front;
    allocation_made(call, allocation, OUTCOME_DONE);
    mapping->block_serial = serial_of_block_at(mapping->address);
    /* The contents of memory that the runtime allocates are unknown, unless an upload fills it. */
    bool is_known = mapping->is_padded || (item->address && item->flags & MAP_TO);
    if (is_known && variables_are_compared()) {
        presence_index_copy_locked(mapping);
        variable_mapped(call, item_section(item), mapping->address, item->flags & MAP_TO);
    }
    return mapping;
}

static void pad_new_items(struct call *call, const struct construct *construct)
{
    ITEMS_FOR_EACH(item, construct) {
        if (!item_has_storage(item) || item->is_permanent || item_mapping_locked(construct, item) ||
            !padded_mapping_suits(construct, item))
            continue;
        struct allocation allocation = allocation_for(call, construct, item);
        struct loan *loan = lend(call, item);
        if (padded_mapping_make(call, item, &allocation))
            add_mapping(call, construct, item, &allocation);
        host_memory_return(loan);
    }
}

/* An attached pointer differs between host and device, so its variable cannot be compared. */
static void note_attachments(const struct construct *construct)
{
    ITEMS_FOR_EACH(item, construct) {
        if (!(item->flags & MAP_ATTACH) || !variables_are_compared())
            continue;
        host_memory_escaped(item->host, sizeof(void *));
        presence_attach_locked(presence_key(item->host, construct->device),
                               presence_key(item->base, construct->device));
    }
}

/* Whether the runtime has told another address for the item than the table has. */
static bool has_moved(const struct construct *construct, const struct item *item,
                      const struct presence *mapping)
{
    uintptr_t offset = presence_key(item->host, construct->device) - mapping->range.start;
    return item->address && !address_is_synthetic(mapping->address) &&
           offset < mapping->range.size && item->address != mapping->address + offset;
}

static void count_up(struct call *call, const struct construct *construct, const struct item *item)
{
    struct presence *mapping = item_mapping_locked(construct, item);
    if ((!item_has_storage(item) && !item->is_padded) || sticks_out(construct, item, mapping))
        return;
    if (!mapping && !item->is_permanent && item->is_present) {
        struct allocation allocation = allocation_for(call, construct, item);
        allocation.address = item->address;
        mapping = add_mapping(call, construct, item, &allocation);
    }
    if (mapping && has_moved(construct, item, mapping))
        presence_doubt_addresses();
    if (mapping && mapping->counted_by != construct->serial) {
        mapping->references++;
        mapping->counted_by = construct->serial;
        mapping->may_lag |= construct->deferred;
    }
}

static void upload(struct call *call, const struct construct *construct, const struct item *item)
{
    const struct presence *mapping = item_mapping_locked(construct, item);
    if (!item_has_storage(item) || !(item->flags & MAP_TO) || sticks_out(construct, item, mapping))
        return;
    bool is_new = mapping && mapping->created_by == construct->serial;
    if (is_new || (item->flags & MAP_ALWAYS && item->is_present))
        transfer(call, construct, item, mapping, MAP_TO);
    else if (mapping && variables_are_compared())
        variable_found_present(item->host);
}

enum choice { PADDED_ITEMS = 1, OTHER_ITEMS = 2, ALL_ITEMS = 3 };

/* All items are allocated before any is copied, so a construct is one step of memory growth. */
static void enter(struct call *call, const struct construct *construct, enum choice choice)
{
    ITEMS_FOR_EACH(item, construct) {
        if (choice & (item->is_padded ? PADDED_ITEMS : OTHER_ITEMS))
            count_up(call, construct, item);
    }
    ITEMS_FOR_EACH(item, construct) {
        if (choice & (item->is_padded ? PADDED_ITEMS : OTHER_ITEMS))
            upload(call, construct, item);
    }
    note_attachments(construct);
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
    if (construct->kind == CONSTRUCT_EXIT && !mapping->may_lag && !mapping->is_padded) {
        /* Another thread's region may have counted it, and be about to map it anew. */
        if (!item->is_present && mapping->references && open_changes > 1)
            presence_doubt_addresses();
        if (!item->is_present) /* the runtime's answer wins */
            mapping->references = 0;
        else if (!mapping->references)
            mapping->references = 1;
    }
    if (mapping->is_associated)
        mapping->references = 1;
}

static void remove_mapping(struct call *call, struct presence *mapping)
{
    uintptr_t host = presence_host_span(mapping).start;
    if (variables_are_compared())
        variable_unmapped(call, host);
    if (mapping->is_padded)
        openmp_disassociate(host, call->device);
    struct release release = {.address = mapping->address,
                              .accepts = ACCEPTS(BLOCK_VARIABLE),
                              .serial = mapping->block_serial};
    if (!mapping->has_lost_block)
        release_begin(call, &release);
    release_end(call, &release, OUTCOME_DONE);
    presence_drop_locked(mapping);
}

/* The runtime has freed the memory already, and another thread may have been given it since. */
static void check_for_lost_block(struct presence *mapping)
{
    if (mapping->references || mapping->is_padded || address_is_synthetic(mapping->address))
        return;
    if (serial_of_block_at(mapping->address) != mapping->block_serial)
        presence_lose_block_locked(mapping);
}

static void leave(struct call *call, const struct construct *construct)
{
    ITEMS_FOR_EACH(item, construct) {
        struct presence *mapping = item_mapping_locked(construct, item);
        /* An exit data may name a mapping by a section of no length. */
        if (mapping &&
            (item_has_storage(item) || item->is_padded || construct->kind == CONSTRUCT_EXIT)) {
            count_down(construct, item, mapping);
            check_for_lost_block(mapping);
        }
    }
    ITEMS_FOR_EACH(item, construct) {
        const struct presence *mapping = item_mapping_locked(construct, item);
        bool always = item->flags & MAP_ALWAYS && (mapping || item->is_permanent);
        if (item->flags & MAP_FROM && !sticks_out(construct, item, mapping) &&
            (always || (mapping && !mapping->references)))
            transfer(call, construct, item, mapping, MAP_FROM);
    }
    end_loans(construct);
    ITEMS_FOR_EACH(item, construct) {
        struct presence *mapping = item_mapping_locked(construct, item);
        if (mapping && !mapping->references)
            remove_mapping(call, mapping);
    }
}

/*
 * For an item that our table lacks. The runtime is asked again, since its first answer may have
 * been about another thread's mapping that has ended since.
 */
static bool seems_permanent(const struct construct *construct, const struct item *item)
{
    if (declared_holds_locked(item->host))
        return true;
    bool is_present = item->is_permanent && openmp_is_present(item->host, construct->device);
    if (is_present && open_changes && item_has_storage(item))
        presence_doubt_addresses();
    return is_present;
}

/* Reports bad sections before the runtime can abort on them, and begins the copy of an update. */
static void inspect(struct call *call, const struct construct *construct, struct item *item)
{
    const struct presence *mapping = item_mapping_locked(construct, item);
    item->is_permanent = item_may_be_mapped(item) && !mapping && seems_permanent(construct, item);
    if (item->is_permanent)
        regions_note_attachment();
    bool has_direction = item->flags & (MAP_TO | MAP_FROM);
    bool updates =
        construct->kind == CONSTRUCT_UPDATE && has_direction && (mapping || item->is_permanent);
    bool enters = construct->kind == CONSTRUCT_ENTER || construct->kind == CONSTRUCT_REGION;
    if (item_has_storage(item) && has_direction && !item->elements && !openmp_shares_memory &&
        (enters ? !mapping : mapping != NULL) && variables_are_padded(call))
        section_check_bounds(call, item_section(item), item->base);
    struct copy copy =
        copy_of(construct, item, mapping, item->flags & MAP_FROM ? MAP_FROM : MAP_TO);
    if (updates)
        item->loan = lend(call, item);
    if (updates || sticks_out(construct, item, mapping))
        copy_begin(call, &copy);
    item->update = updates && !sticks_out(construct, item, mapping) ? copy : (struct copy){0};
}

/*
 * Sets is_padded, and opens the host's pages of whatever the runtime itself may copy. An item that
 * seems permanent may be mapped anew too: another thread's mapping of it may have ended just now.
 */
static void divide_items(struct call *call, struct construct *construct)
{
    construct->may_change_table = false;
    ITEMS_FOR_EACH(item, construct) {
        const struct presence *mapping = item_mapping_locked(construct, item);
        item->is_padded = mapping && mapping->is_padded;
        bool is_runtimes = item_has_storage(item) && !item->is_padded;
        construct->may_change_table |= is_runtimes;
        if (item->flags & (MAP_ALWAYS | MAP_PRIVATE) ||
            (is_runtimes && item->flags & (MAP_TO | MAP_FROM)))
            item->loan = lend(call, item);
    }
    open_changes += construct->may_change_table;
}

static void begin_region(struct call *call, struct construct *construct)
{
    enter(call, construct, ALL_ITEMS);
    if (construct->private_bytes)
        private_bytes_copied(call, construct->device, construct->private_bytes);
    region_launch_locked(call, construct);
    if (variables_are_compared() && !construct->deferred) {
        region_list_uses_locked(construct);
        region_begin(call, construct->uses, construct->use_count);
    }
}

void construct_begin(struct call *call, struct construct *construct)
{
    if (construct->device == NO_DEVICE)
        return;
    call->device = construct->device;
    construct->serial = ++last_serial;
    call_unwind(call);
    if (variables_are_compared())
        libc_calls_redirect_for_variables();
    if (declared_await_comparison()) /* an empty update makes the runtime load its images */
        construct->download(construct->device, NULL, 0);
    /* The runtime may load an image when it is first asked, which must not be under our lock. */
    ITEMS_FOR_EACH(item, construct) {
        item->is_permanent = item->host && item_may_be_mapped(item) &&
                             openmp_is_present(item->host, construct->device);
        item->is_present = !openmp_shares_memory;
    }
    SCOPED_PRESENCE_LOCK;
    declared_compare_locked(call);
    ITEMS_FOR_EACH(item, construct)
        inspect(call, construct, item);
    if (construct->kind == CONSTRUCT_UPDATE)
        return;
    if (construct->kind != CONSTRUCT_EXIT && !open_changes && variables_are_padded(call))
        pad_new_items(call, construct);
    divide_items(call, construct);
    if (construct->kind == CONSTRUCT_ENTER)
        enter(call, construct, PADDED_ITEMS);
    else if (construct->kind == CONSTRUCT_REGION)
        begin_region(call, construct);
}

static void end_update(struct call *call, const struct construct *construct)
{
    if (construct->count > 1)
        call->began = 0; /* nothing says how the call's time divides among its copies */
    ITEMS_FOR_EACH(item, construct) {
        copy_end(call, &item->update, OUTCOME_DONE);
        if (item->update.extent.width)
            note_transfer(call, item, item->flags & MAP_FROM ? MAP_FROM : MAP_TO);
    }
    end_loans(construct);
}

static void ask_runtime(const struct construct *construct)
{
    ITEMS_FOR_EACH(item, construct) {
        if (!item_may_be_mapped(item))
            continue;
        item->is_present = openmp_is_present(item->host, construct->device);
        if (construct->kind == CONSTRUCT_ENTER && item_has_storage(item))
            item->address = openmp_mapped_address(item->host, construct->device);
    }
}

static void wait_for_region(struct call *call)
{
    call->stream = ALL_REGIONS;
    struct wait wait = {WAIT_FOR_STREAM};
    wait_begin(&wait);
    wait_end(call, &wait, OUTCOME_DONE);
    call->stream = 0;
}

void construct_end(struct call *call, struct construct *construct)
{
    if (construct->device == NO_DEVICE)
        return;
    if (construct->kind == CONSTRUCT_UPDATE) {
        end_update(call, construct);
        return;
    }
    if (construct->kind == CONSTRUCT_REGION && !construct->deferred)
        wait_for_region(call);
    construct->serial = ++last_serial;
    SCOPED_PRESENCE_LOCK;
    if (construct->kind != CONSTRUCT_REGION && !construct->deferred)
        ask_runtime(construct);
    if (construct->use_count)
        region_end(call, construct->uses, construct->use_count);
    if (construct->kind == CONSTRUCT_ENTER) {
        enter(call, construct, OTHER_ITEMS);
        end_loans(construct);
    } else {
        leave(call, construct);
    }
    if (construct->use_count)
        region_left_variables(construct->uses, construct->use_count);
    if (construct->may_change_table && open_changes) /* a forked child begins with none */
        open_changes--;
}
