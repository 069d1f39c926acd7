/*
 * Follows mapped variables through their transfers and regions, and calls the checks that compare
 * their two copies. That takes two reads of the device's copy for each region, so a site is
 * examined in its first runs and then ever more rarely.
 */
#include "core/model/variables.h"
#include "core/base/arena.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/rounding.h"
#include "core/base/tracking.h"
#include "core/checks/access/closed_pages.h"
#include "core/checks/access/poison_spread.h"
#include "core/checks/access/stale_on_device.h"
#include "core/checks/access/stale_on_host.h"
#include "core/events/events.h"
#include "core/findings/findings.h"
#include "core/heap/object_bounds.h"
#include "core/model/blocks.h"
#include "core/model/paddings.h"
#include "core/stacks/stacks.h"
#include "core/strict/policy.h"

/* A site's first runs are all examined, until either limit is reached. */
enum { FIRST_RUNS = 64, FIRST_BYTES = 64 << 20 };

bool variables_are_compared(void)
{
    return FEATURE_IS_ON(stale_data);
}

bool variables_are_padded(const struct call *call)
{
    return strict_applies(call);
}

static struct span span_of(struct section section)
{
    return (struct span){section.host, section.host + section.size};
}

static struct work work_of(const struct call *call)
{
    return (struct work){.stack = call->stack, .api = call->api};
}

static struct variable *mapped_variable_at(uintptr_t host)
{
    struct variable *variable = variable_at(host);
    return variable && !variable->end.api ? variable : NULL;
}

static void drop(struct variable *variable)
{
    closed_pages_open(variable, ALL_ADDRESSES);
    variables_remove(variable);
}

/* A variable that another device maps too is dropped, since its host copy then serves both. */
static struct variable *variable_of_call(const struct call *call, uintptr_t host)
{
    struct variable *variable = mapped_variable_at(host);
    if (!variable || variable->device.place.device == call->device)
        return variable;
    drop(variable);
    return NULL;
}

void section_check_bounds(struct call *call, struct section section, uintptr_t base)
{
    uintptr_t end = section.host + section.size;
    struct span object =
        object_ending_before(base && base < section.host ? base : section.host, end);
    /* A base that is shifted for the sake of its indices may be another object's start. */
    if (!span_contains(object, section.host))
        return;
    struct finding finding = finding_in_call(call, REASON_OUT_OF_BOUNDS_SECTION, NULL);
    finding.key.label = section.label;
    finding.bytes = section.size;
    finding_add_detail(&finding, DETAIL_NUMBER("excess", end - object.end));
    finding_add_detail(&finding, DETAIL_NUMBER("object_size", span_size(object)));
    SCOPED_LOCK;
    findings_add(&finding);
}

void variable_mapped(struct call *call, struct section section, uintptr_t address, bool is_filled)
{
    SCOPED_LOCK;
    bool is_shared = false;
    VARIABLES_FOR_EACH_IN(other, span_of(section)) {
        is_shared |= !other->end.api;
        drop(other);
    }
    if (is_shared)
        tracking_notice("a variable that is mapped to several devices is not checked for stale "
                        "data");
    const struct padding *padding = padding_at(address);
    bool is_poisoned = FEATURE_IS_ON(poison) && padding && !padding->is_spoiled;
    struct variable *variable =
        !is_shared && (is_filled || is_poisoned) ? variables_add(span_of(section)) : NULL;
    if (!variable)
        return;
    const struct block *block = blocks_live_at(address);
    if (block)
        variable->block = *block;
    variable->device = (struct device_span){
        .start = address, .size = section.size, .place = place_of(SPACE_DEVICE, call->device)};
    variable->backend = call->backend;
    variable->label = section.label;
    variable->began_as_poison = is_poisoned && !is_filled;
    if (is_filled && block)
        variable->last_transfer = work_of(call);
}

void variable_declared(struct call *call, struct section section, uintptr_t address,
                       const void *initial)
{
    variable_mapped(call, section, address, true);
    SCOPED_LOCK;
    struct variable *variable = variable_at(section.host);
    if (variable)
        memcpy(variable->agreed, initial, section.size);
}

void variable_found_present(uintptr_t host)
{
    SCOPED_LOCK;
    struct variable *variable = mapped_variable_at(host);
    if (variable && variable->host_free.api)
        variable->is_reused = true;
}

void variable_transferred(struct call *call, struct section section, bool is_upload)
{
    SCOPED_LOCK;
    struct variable *variable = variable_of_call(call, section.host);
    if (!variable)
        return;
    struct span bytes = span_common(span_of(section), variable_span(variable));
    closed_pages_open(variable, bytes);
    host_read(variable->agreed + (bytes.start - variable->range.start), bytes.start,
              span_size(bytes));
    stale_on_host_forget(variable, bytes);
    if (is_upload) {
        stale_on_device_note_upload(variable, bytes);
    } else {
        stale_on_device_note_download(variable, bytes);
        poison_spread_check_download(call, variable, bytes);
    }
    bool is_whole = span_size(bytes) == variable->range.size;
    if (is_whole)
        variable->received = (struct span){0};
    if (is_upload) {
        variable->host_free = (struct work){0};
        variable->is_reused = false;
    }
    variable->is_transferred_in_parts |= !is_whole;
    variable->is_owed_a_look |= span_size(bytes) > variable->range.size / 2;
    variable->last_transfer = work_of(call);
}

void variable_unmapped(struct call *call, uintptr_t host)
{
    SCOPED_LOCK;
    struct variable *variable = variable_of_call(call, host);
    if (!variable)
        return;
    stale_on_device_conclude(variable);
    variable->end = work_of(call);
    stale_on_host_watch(variable);
    if (!variable->on_host.closed.end)
        variables_remove(variable);
}

static bool is_due(const struct variable *variable, const struct variable_use *use,
                   const struct visits *visits)
{
    bool is_cheap = visits->count * variable->range.size <= FIRST_BYTES;
    if (use->is_indirect)
        return is_power_of_two(visits->count) && is_cheap;
    return is_power_of_two(visits->count) || (is_cheap && visits->count <= FIRST_RUNS) ||
           (variable->is_owed_a_look && visits->has_written);
}

/* Sets use->serial and makes room for the two copies, if the variable is to be examined. */
static bool prepare(const struct call *call, struct variable_use *use, struct device_span *device)
{
    SCOPED_LOCK;
    const struct variable *variable = mapped_variable_at(use->section.host);
    struct visits *visits = variable ? variable_visits(variable, call->stack) : NULL;
    if (!visits || variable->device.place.device != call->device)
        return false;
    visits->count++;
    use->size = variable->range.size;
    use->before = is_due(variable, use, visits) ? arena_allocate(2 * use->size) : NULL;
    if (!use->before)
        return false;
    use->after = use->before + use->size;
    use->serial = variable->serial;
    *device = variable->device;
    return true;
}

void region_begin(struct call *call, struct variable_use *uses, size_t count)
{
    for (struct variable_use *use = uses; use < uses + count; use++) {
        struct device_span device;
        if (prepare(call, use, &device) &&
            !call->backend->device_ops->read(call, device, use->before))
            use->serial = 0;
    }
}

/* NULL if it was not examined, or has gone since. */
static struct variable *examined(const struct variable_use *use)
{
    struct variable *variable = use->serial ? mapped_variable_at(use->section.host) : NULL;
    return variable && variable->serial == use->serial ? variable : NULL;
}

static struct device_span device_span_of(const struct variable_use *use)
{
    SCOPED_LOCK;
    const struct variable *variable = examined(use);
    return variable ? variable->device : (struct device_span){0};
}

static bool has_changed(const struct variable_use *use)
{
    return use->serial && memcmp(use->before, use->after, use->size) != 0;
}

static void examine(const struct call *call, const struct variable_use *use,
                    const struct variable_use *uses, size_t count, size_t changed)
{
    struct variable *variable = examined(use);
    struct visits *visits = variable ? variable_visits(variable, call->stack) : NULL;
    if (!visits)
        return;
    struct work region = work_of(call);
    bool is_changed = has_changed(use);
    stale_on_device_check(&region, variable, use, visits, changed > is_changed);
    if (visits->has_written)
        variable->is_owed_a_look = false;
    if (!is_changed)
        return;
    visits->has_written = variable->was_changed_by_region = true;
    stale_on_host_note_region(variable, use);
    if (FEATURE_IS_ON(poison))
        poison_spread_note_region(&region, variable, use, uses, count);
}

void region_end(struct call *call, struct variable_use *uses, size_t count)
{
    size_t changed = 0;
    for (struct variable_use *use = uses; use < uses + count; use++) {
        struct device_span device = device_span_of(use);
        if (!device.size || !call->backend->device_ops->read(call, device, use->after))
            use->serial = 0;
        changed += has_changed(use);
    }
    SCOPED_LOCK;
    for (const struct variable_use *use = uses; use < uses + count; use++)
        examine(call, use, uses, count, changed);
    for (const struct variable_use *use = uses; use < uses + count; use++)
        arena_free(use->before, 2 * use->size);
}

void region_left_variables(const struct variable_use *uses, size_t count)
{
    SCOPED_LOCK;
    for (const struct variable_use *use = uses; use < uses + count; use++) {
        struct variable *variable = examined(use);
        if (variable)
            stale_on_host_watch(variable);
    }
}
