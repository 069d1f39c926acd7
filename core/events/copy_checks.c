/* Finds a copy's two blocks, and calls each check that follows copies. */
#include "core/events/copy_checks.h"

#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/base/ranges.h"
#include "core/checks/access/initialisation.h"
#include "core/checks/access/pending_copies.h"
#include "core/checks/access/races.h"
#include "core/checks/access/staging.h"
#include "core/checks/waste/unused.h"
#include "core/interface/call.h"
#include "core/interface/copy_geometry.h"
#include "core/interface/operations.h"
#include "core/interface/spaces.h"
#include "core/model/activity.h"
#include "core/model/block.h"
#include "core/model/devices.h"
#include "core/model/innermost.h"
#include "core/stacks/scopes.h"

/* The live block that holds all of this side's bytes, or NULL. */
static struct block *block_of(const struct side *side, struct copied_bytes bytes)
{
    struct block *block = side->stated == STATED_ARRAY ? NULL : allocation_at(bytes.start);
    if (!block || !activity_of(block) || bytes.size > range_end(&block->range) - bytes.start)
        return NULL;
    return block;
}

static bool is_linear(const struct copy *copy)
{
    return !copy->is_memset && !copy->is_replayed && copy->extent.height == 1 &&
           copy->extent.depth == 1;
}

/* Whether the host can read this side's bytes in one piece, as they are when the call returns. */
static bool is_plain(const struct copy *copy, const struct side *side)
{
    return is_linear(copy) && !copy->is_deferred && side_is_on_host(side) && side->is_readable;
}

/* Whether the source is one that the program must leave alone until the copy is over. */
static bool is_read_later(const struct copy *copy)
{
    if (!is_linear(copy) || !side_is_on_host(&copy->from))
        return false;
    if (copy->is_deferred)
        return copy->reads_later;
    return copy->is_async && copy->from.place.space == SPACE_PINNED && !side_is_on_host(&copy->to);
}

static void note_read(struct call *call, const struct copy *copy, struct block *block,
                      struct copied_bytes to, struct copied_bytes from)
{
    struct work work = call_work(call);
    size_t offset = from.start - block->range.start;
    races_check_copy(call, block, false);
    if (initialisation_check_read(call, block, offset, from.size) || copy->is_replayed)
        return;
    if ((FEATURE_IS_ON(poison) || FEATURE_IS_ON(content_hashes)) &&
        copy->from.place.space == SPACE_DEVICE && is_plain(copy, &copy->to)) {
        if (copy->is_async && copy->to.place.space == SPACE_PINNED)
            pending_copies_watch_download(&work, to.start, from.start, to.size);
        else if (FEATURE_IS_ON(poison))
            initialisation_check_poison(&work, block, offset, (const void *)to.start, to.size);
    }
    if (FEATURE_IS_ON(pending_copies) && is_read_later(copy))
        pending_copies_watch_upload(&work, block, from.start, from.size);
}

static void note_write(struct call *call, const struct copy *copy, struct block *block,
                       const struct block *source, struct copied_bytes to, struct copied_bytes from)
{
    struct work work = call_work(call);
    size_t offset = to.start - block->range.start;
    bool fills_it = to.size == block->range.size && copy->to.place.space != SPACE_PINNED;
    races_check_copy(call, block, fills_it);
    activity_note_write(block->activity, call->moment);
    bool is_upload = !copy->is_memset && !copy->is_replayed && side_is_on_host(&copy->from);
    /* A framework's upload of a functor is no waste; the check of staging follows it. */
    if (!scope_is_dispatching())
        unused_note_write(
            block, offset,
            (struct wasted){work, is_upload, to.size, copy->from.place.space == SPACE_PINNED},
            is_plain(copy, &copy->from) ? (const void *)from.start : NULL);
    if (copy->is_memset)
        initialisation_note_memset(block, offset, to.size);
    else
        initialisation_note_copy(block, offset, to.size, source);
    if (!side_is_on_host(&copy->to))
        staging_note_write(block, offset, to.size, is_plain(copy, &copy->from) ? from.start : 0);
}

void copy_checks_run(struct call *call, const struct copy *copy, struct copied_bytes to,
                     struct copied_bytes from)
{
    ASSERT_LOCKED();
    struct block *target = block_of(&copy->to, to);
    struct block *source = copy->is_memset ? NULL : block_of(&copy->from, from);
    if (side_is_on_host(&copy->to))
        pending_copies_forget(to.start, to.size);
    if (copy->is_deferred && copy->to.place.space == SPACE_HOST && call->moment)
        pending_copies_expect_writes(call->moment); /* pageable memory has no block to note it */
    if (FEATURE_IS_ON(pending_copies) && copy->from.place.space == SPACE_HOST &&
        is_read_later(copy) && !device_reads_pageable(call->device)) {
        struct work work = call_work(call);
        pending_copies_watch_upload(&work, NULL, from.start, from.size);
    }
    if (source) {
        note_read(call, copy, source, to, from);
        unused_note_read(source, target);
    }
    if (target && !source && !copy->is_memset && !side_is_on_host(&copy->from))
        unused_note_unknown_source(target);
    if (target)
        note_write(call, copy, target, source, to, from);
    else if (!side_is_on_host(&copy->to) && copy->to.stated != STATED_ARRAY)
        initialisation_lose_track(); /* the target may be an alias of some block */
}
