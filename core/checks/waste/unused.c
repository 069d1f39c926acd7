/*
 * Each block keeps its last upload until a launch or a copy uses the block. An upload that is still
 * there when it is overwritten, or when the block ends, was unused. A launch is called blind if its
 * kernel may reach blocks that are not among its arguments, as through a table of pointers.
 * Whatever existed at a blind launch counts as used.
 */
#include "core/checks/waste/unused.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/checks/waste/waste.h"
#include "core/host/modules.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/checked_kernels.h"
#include "core/interface/counters.h"
#include "core/interface/kinds.h"
#include "core/interface/spaces.h"
#include "core/model/activity.h"
#include "core/model/argument_uses.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/candidates.h"
#include "core/model/devices.h"
#include "core/model/launch_targets.h"
#include "core/model/sites.h"
#include "core/model/totals.h"

#include <string.h>

enum { PEEK = 256, LARGEST_OFFSET = 1 << 16, SMALLEST_ALLOCATION = 1 << 16 };

static PER_PROCESS uint64_t launches;
static PER_PROCESS uint64_t blind_launch; /* the count of launches at the last blind one */
static PER_PROCESS serial_t blind_serial; /* the newest block at that time */
static PER_PROCESS bool is_always_blind;

void unused_lose_track(void)
{
    ASSERT_LOCKED();
    blind_launch = ++launches;
    blind_serial = serial_last();
}

void unused_note_texture(void)
{
    ASSERT_LOCKED();
    is_always_blind = true;
}

/* A table or a struct of pointers shows in its first bytes. */
static bool holds_addresses(const void *bytes, size_t size)
{
    for (size_t at = 0; at + sizeof(uintptr_t) <= size && at < PEEK; at += sizeof(uintptr_t)) {
        uintptr_t word = 0;
        memcpy(&word, (const char *)bytes + at, sizeof word);
        if (blocks_bounds_include(word) && blocks_live_at(word))
            return true;
    }
    return false;
}

static void mark_used(struct block *block)
{
    if (activity_of(block)) {
        block->activity->unused.upload.count = 0;
        block->activity->unused.was_used = true;
    }
}

void unused_note_launch(const struct launch_targets *targets, const struct checked_kernel *checked)
{
    ASSERT_LOCKED();
    bool is_blind = targets->is_partial || is_always_blind;
    launches++;
    for (const struct launch_target *each = targets->items; each < targets->items + targets->count;
         each++) {
        struct block *block = each->block;
        uintptr_t value = each->word.value;
        /* An array with a lower bound is passed as an address in front of it. */
        if (!block && each->word.origin == ORIGIN_ARGUMENT) {
            block = blocks_live_from(value);
            block = block && block->range.start - value <= LARGEST_OFFSET ? block : NULL;
        }
        unsigned uses = uses_of_target(checked, each);
        if (block && block->activity)
            block->activity->unused.knows_launches = uses != WORD_IS_ANYTHING;
        if (!block || !uses)
            continue;
        if (uses == WORD_IS_WRITTEN && activity_of(block)) /* so an upload to it is not used yet */
            block->activity->unused.was_used = true;
        else
            mark_used(block);
        is_blind |= !block->activity || block->activity->unused.holds_addresses ||
                    space_allows(SPACE_HOST, MAY_ACCESS, block_place(block).space);
    }
    if (is_blind)
        unused_lose_track();
}

void unused_note_read(struct block *source, struct block *target)
{
    ASSERT_LOCKED();
    mark_used(source);
    if (target)
        target->activity->unused.holds_addresses |= source->activity->unused.holds_addresses;
}

void unused_note_unknown_source(struct block *target)
{
    ASSERT_LOCKED();
    target->activity->unused.holds_addresses = true;
}

/* Whether all uses of the block can be seen. */
static bool is_watched(const struct block *block)
{
    return allocation_kind_has(block_kind(block), TRAIT_FOLLOWED) && !block->is_carved &&
           !block->is_private && !space_allows(SPACE_HOST, MAY_ACCESS, block_place(block).space) &&
           !block->exported && !modules_include_communicator() && !device_faulted;
}

static void check_upload(const struct block *block, enum finding_reason reason)
{
    const struct unused_notes *notes = &block->activity->unused;
    /* A kernel that was given the block only once may have stored its address for the others. */
    bool may_be_used = launches != notes->launches_at_upload &&
                       (blind_launch > notes->launches_at_upload ||
                        (block->activity->launch_count == 1 && !notes->knows_launches));
    if (notes->upload.count && !may_be_used && is_watched(block))
        waste_report(reason, notes->upload, block, NULL);
}

void unused_note_write(struct block *block, size_t offset, struct wasted upload, const void *bytes)
{
    ASSERT_LOCKED();
    struct unused_notes *notes = &block->activity->unused;
    if (upload.count && (!bytes || holds_addresses(bytes, upload.bytes))) {
        notes->holds_addresses = true;
        is_always_blind |= block_kind(block) == BLOCK_GLOBAL;
    }
    if (upload.bytes < SMALLEST_WASTE)
        return;
    if (offset <= notes->upload_offset &&
        offset + upload.bytes >= notes->upload_offset + notes->upload.bytes) {
        check_upload(block, REASON_UNUSED_COPY_OVERWRITTEN);
        notes->upload.count = 0;
    }
    if (upload.count && (!notes->upload.count || upload.bytes > notes->upload.bytes)) {
        notes->upload = upload;
        notes->upload_offset = offset;
        notes->launches_at_upload = launches;
    }
}

void unused_check_end(const struct block *block)
{
    ASSERT_LOCKED();
    const struct unused_notes *notes = block->activity ? &block->activity->unused : NULL;
    const struct site_key *site = &block->site->key;
    if (notes && notes->upload.count)
        check_upload(block, REASON_UNUSED_COPY_ENDED);
    else if (!block_has(block, TRAIT_CACHED) && !(notes && notes->was_used) &&
             block->range.size >= SMALLEST_ALLOCATION && block->serial > blind_serial && launches &&
             is_watched(block))
        waste_report(REASON_UNUSED_ALLOCATION_BLOCK,
                     (struct wasted){
                         .work = {site->stack, site->api}, .count = 1, .bytes = block->range.size},
                     block, NULL);
}
