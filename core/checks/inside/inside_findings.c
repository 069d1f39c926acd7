/*
 * An address that derives from a live allocation is out of that allocation's bounds, whatever it
 * has hit. For any other address, what lies there decides the kind of finding: freed memory, the
 * host's memory or another GPU's.
 */
#include "core/checks/inside/inside_findings.h"

#include "core/base/intern.h"
#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/base/writer.h"
#include "core/checks/inside/launch_records.h"
#include "core/findings/findings.h"
#include "core/host/address_space.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/checked_kernels.h"
#include "core/interface/kinds.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/devices.h"
#include "core/model/innermost.h"
#include "core/model/order.h"
#include "core/model/paddings.h"

static const char *const verbs[] = {
    [SITE_READS] = "read", [SITE_UPDATES] = "updated", [SITE_WRITES] = "wrote"};
static const char *const memories[] = {
    [FROM_VARIABLE] = "device", [FROM_SHARED] = "shared", [FROM_LOCAL] = "local"};

/* NULL for a pointer that was loaded from memory, or whose origin is unclear. */
static const struct kernel_origin *origin_of(const struct launch_record *record,
                                             const struct violation *violation)
{
    unsigned index = violation->tag >> BOUNDS_ORIGIN_SHIFT & NO_ORIGIN;
    return index < record->kernel->origin_count ? &record->kernel->origins[index] : NULL;
}

static const struct pointee *pointee_of(const struct launch_record *record,
                                        const struct kernel_origin *origin)
{
    const struct pointee *pointee = record->pointees;
    for (const struct kernel_origin *each = record->kernel->origins; each < origin; each++)
        pointee += each->kind == FROM_ARGUMENT;
    return pointee;
}

struct pointee inside_pointee_at(const struct launch_record *record, uintptr_t address)
{
    ASSERT_LOCKED();
    for (unsigned i = 0; i < record->kernel->argument_origins; i++)
        if (address - record->pointees[i].start < record->pointees[i].size)
            return record->pointees[i];
    const struct block *block = innermost_live_at(address);
    if (!block || (block->is_carved && !block->is_private))
        return (struct pointee){0};
    return pointee_of_allocation(block, address);
}

/* Rebuilds the allocation's block for a finding. The real one may be gone. */
static struct block block_of(const struct pointee *pointee)
{
    const struct block *live = innermost_live_at(pointee->start);
    struct block block = live && live->serial == pointee->serial ? *live : (struct block){0};
    block.range = (struct range){pointee->start, pointee->size};
    block.site = pointee->site;
    block.label = pointee->label;
    block.freed_api = NULL; /* a free that has begun since is not to blame */
    return block;
}

static struct finding finding_at_site(const struct launch_record *record,
                                      const struct violation *violation, enum finding_reason reason,
                                      const struct block *block)
{
    const struct kernel_site *site = &record->kernel->sites[violation->site];
    struct work work = launch_record_work(record);
    struct finding finding = finding_in_work(&work, reason, block);
    finding.key.inside = site->frame;
    finding_add_detail(&finding, DETAIL_TEXT("did", verbs[site->access]));
    finding_add_detail(&finding, DETAIL_NUMBER("length", violation->width));
    return finding;
}

/* Adds the finding, which counts once for each launch. Only its first occurrence names a thread. */
static void add(const struct finding *finding, const struct violation *violation)
{
    struct finding_row *row = findings_add(finding);
    if (!row)
        return;
    bool is_first = !row->last_launch;
    row->count -= row->last_launch == violation->launch; /* a line can have many instructions */
    row->last_launch = violation->launch;
    if (!is_first)
        return;
    /* The thread's x, y and z have ten bits each. */
    const unsigned long limit = 1 << 10, thread = violation->thread;
    const uint32_t *block = violation->block;
    char text[96];
    struct writer out = writer_open(text, sizeof text, WRITER_NO_FILE);
    writer_format(&out, "thread (%lu,%lu,%lu) of block (%lu,%lu,%lu)", thread % limit,
                  thread / limit % limit, thread / limit / limit, (unsigned long)block[0],
                  (unsigned long)block[1], (unsigned long)block[2]);
    finding_add_detail(&row->finding, DETAIL_TEXT("thread", intern_name(text)));
}

static void describe_place(struct finding *finding, const struct violation *violation,
                           uintptr_t start, size_t size)
{
    int64_t offset = (int64_t)(violation->address - start);
    if (offset < 0)
        finding_add_detail(finding, DETAIL_NUMBER("before", 0 - (uint64_t)offset));
    else if ((uint64_t)offset >= size)
        finding_add_detail(finding, DETAIL_NUMBER("behind", (uint64_t)offset - size));
    else
        finding_add_detail(finding, DETAIL_NUMBER("offset", (uint64_t)offset));
}

static void describe_origin(struct finding *finding, const struct violation *violation,
                            const struct kernel_origin *origin)
{
    finding_add_detail(finding, DETAIL_ADDRESS("address", violation->address));
    if (origin && origin->kind == FROM_ARGUMENT)
        finding_add_detail(finding, DETAIL_NUMBER("argument", origin->argument));
    if (origin && origin->kind == FROM_ARGUMENT && origin->offset)
        finding_add_detail(finding, DETAIL_NUMBER("member_offset", origin->offset));
}

/* Reports an access that derives from a variable, or from a shared or local array. */
static void report_in_array(const struct launch_record *record, const struct violation *violation,
                            const struct kernel_origin *origin)
{
    bool is_misaligned = violation->kind == VIOLATION_MISALIGNED;
    struct finding finding = finding_at_site(
        record, violation,
        is_misaligned ? REASON_KERNEL_FAULT_MISALIGNED : REASON_OUT_OF_BOUNDS_INSIDE_ARRAY, NULL);
    finding.key.label = origin->kind == FROM_LOCAL ? NULL : origin->name;
    finding_add_detail(&finding, DETAIL_TEXT("memory", memories[origin->kind]));
    finding_add_detail(&finding, DETAIL_NUMBER("array_size", violation->size));
    describe_place(&finding, violation, violation->start, violation->size);
    add(&finding, violation);
}

/* Reports an access that derives from an allocation, and names the neighbour that it has hit. */
static void report_beside(const struct launch_record *record, const struct violation *violation,
                          const struct pointee *pointee)
{
    bool is_misaligned = violation->kind == VIOLATION_MISALIGNED;
    struct block block = block_of(pointee);
    struct finding finding = finding_at_site(record, violation,
                                             is_misaligned ? REASON_KERNEL_FAULT_MISALIGNED
                                                           : REASON_OUT_OF_BOUNDS_INSIDE,
                                             block.site ? &block : NULL);
    describe_origin(&finding, violation, origin_of(record, violation));
    if (block.site)
        describe_place(&finding, violation, pointee->start, pointee->size);
    struct pointee hit = inside_pointee_at(record, violation->address);
    if (hit.site && hit.start != pointee->start) {
        finding.earlier = (struct work){hit.site->key.stack, hit.site->key.api};
        finding_add_detail(&finding, DETAIL_NUMBER("neighbour_size", hit.size));
    }
    add(&finding, violation);
}

/* The allocation that holds the address, or whose padding does. */
static struct pointee pointee_near(const struct launch_record *record, uintptr_t address)
{
    const struct block *block = blocks_live_at(address);
    const struct block *tensor = block ? innermost_around(block, address) : NULL;
    const struct padding *padding = block ? NULL : padding_at(address);
    if (tensor && !tensor->freed)
        return inside_pointee_at(record, tensor->range.start);
    return inside_pointee_at(record, padding && !padding->is_freed ? padding->user.start : address);
}

/* Returns what is wrong with the memory at the address, or REASON_COUNT if nothing is known. */
static enum finding_reason reason_at(const struct launch_record *record, uintptr_t address,
                                     const struct block **block)
{
    int device = order_device(launch_record_work(record).moment);
    const struct block *live = blocks_live_at(address);
    *block = innermost_live_or_freed_at(address);
    if (live && !device_reaches(live->site->backend, device, live))
        return REASON_WRONG_DEVICE_INSIDE;
    if (*block && (*block)->freed && !block_has(*block, TRAIT_BORROWED) &&
        block_place(*block).space != SPACE_HOST)
        return REASON_USE_AFTER_FREE_INSIDE;
    if (!live && host_read(&(char){0}, address, 1))
        return REASON_DEVICE_ACCESSED_HOST_INSIDE;
    *block = NULL;
    return REASON_COUNT;
}

void inside_report_outside(const struct launch_record *record, const struct violation *violation)
{
    ASSERT_LOCKED();
    const struct kernel_origin *origin = origin_of(record, violation);
    if (origin && origin->kind != FROM_ARGUMENT) {
        report_in_array(record, violation, origin);
        return;
    }
    struct pointee pointee = origin            ? *pointee_of(record, origin)
                             : violation->size ? inside_pointee_at(record, violation->start)
                                               : pointee_near(record, violation->address);
    const struct block *block = NULL;
    enum finding_reason reason = reason_at(record, violation->address, &block);
    bool is_near =
        violation->address - pointee.start + SMALLEST_PAGE < pointee.size + 2UL * SMALLEST_PAGE;
    /* A guessed allocation is blamed only if nothing explains the access better, and it is near. */
    bool is_derived = pointee.site && reason != REASON_WRONG_DEVICE_INSIDE &&
                      (!pointee.is_guess || (reason == REASON_COUNT && is_near) ||
                       violation->kind == VIOLATION_STRAY);
    if (is_derived || violation->kind == VIOLATION_MISALIGNED) {
        report_beside(record, violation, &pointee);
        return;
    }
    struct finding finding =
        finding_at_site(record, violation,
                        reason == REASON_COUNT ? REASON_OUT_OF_BOUNDS_INSIDE_WILD : reason, block);
    describe_origin(&finding, violation, origin);
    if (block)
        describe_place(&finding, violation, block->range.start, block->range.size);
    add(&finding, violation);
}

void inside_report_poison(const struct launch_record *record, const struct violation *violation,
                          const struct pointee *pointee)
{
    struct block block = block_of(pointee);
    struct finding finding =
        finding_at_site(record, violation, REASON_UNINITIALIZED_READ_INSIDE, &block);
    describe_place(&finding, violation, pointee->start, pointee->size);
    add(&finding, violation);
}

void inside_report_shadow(const struct launch_record *record, const struct violation *violation)
{
    bool is_race = violation->kind == VIOLATION_RACE;
    struct finding finding = finding_at_site(
        record, violation, is_race ? REASON_KERNEL_RACE_SHARED : REASON_UNINITIALIZED_READ_SHARED,
        NULL);
    finding.key.label = record->kernel->sites[violation->site].array;
    finding_add_detail(&finding, DETAIL_TEXT("memory", "shared"));
    for (unsigned i = 0; is_race && violation->size && i < record->kernel->site_count; i++) {
        const struct kernel_site *other = &record->kernel->sites[i];
        if (other->shadow_number == violation->size) {
            finding.key.other_inside = other->frame;
            finding_add_detail(&finding, DETAIL_TEXT("other_did", verbs[other->access]));
        }
    }
    if (is_race) {
        uint64_t thread = violation->start, row = thread / record->block[0];
        finding_add_detail(&finding, DETAIL_NUMBER("other_x", thread % record->block[0]));
        finding_add_detail(&finding, DETAIL_NUMBER("other_y", row % record->block[1]));
        finding_add_detail(&finding, DETAIL_NUMBER("other_z", row / record->block[1]));
    }
    add(&finding, violation);
}
