/*
 * A kernel can be handed addresses outside its arguments, in three ways that are followed here:
 *
 *  - a functor in a module's variable, as Kokkos puts one in constant memory;
 *  - a functor in a buffer that was just uploaded, and whose address is the kernel's only argument;
 *  - a table of pointers in any block that the kernel points to, with the option pointer_tables.
 *
 * The pointer candidates in uploads to variables and tables are kept with the target block.
 */
#include "core/checks/access/staging.h"

#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/options.h"
#include "core/checks/access/initialisation.h"
#include "core/host/address_space.h"
#include "core/interface/allocation_kinds.h"
#include "core/interface/operations.h"
#include "core/model/activity.h"
#include "core/model/block.h"
#include "core/model/blocks.h"
#include "core/model/candidates.h"
#include "core/model/innermost.h"
#include "core/model/pointer_scan.h"
#include "core/model/readable.h"

enum { LARGEST_TABLE = 1 << 16, LARGEST_FUNCTOR = 1 << 17, MOST_KEPT = 256 };

/* A functor is uploaded by the thread that then launches it. */
static PER_THREAD struct {
    uintptr_t target, source;
    size_t size;
} last_upload;
/* The variable into which the thread last wrote addresses, which is fresh until its next launch. */
static PER_THREAD uintptr_t last_variable;
static PER_THREAD bool variable_is_fresh;

/* Replaces the addresses in the written range by those in `bytes`, or by none for NULL. */
NOINLINE static void replace_contents(struct staging_notes *notes, size_t offset, size_t size,
                                      const void *bytes)
{
    struct pointer_candidate room[MOST_KEPT];
    struct pointer_candidates candidates = {.items = room, .capacity = MOST_KEPT};
    for (uint32_t i = 0; i < notes->addresses.count; i++) {
        struct pointer_candidate kept = notes->addresses.items[i];
        if (kept.offset < offset || kept.offset >= offset + size)
            candidates_add(&candidates, kept);
    }
    if (bytes)
        candidates_scan(&candidates, bytes, size, (struct pointer_candidate){.offset = offset});
    candidates_free(&notes->addresses);
    notes->addresses = candidates_keep(&candidates);
}

void staging_note_write(struct block *block, size_t offset, size_t size, uintptr_t source)
{
    ASSERT_LOCKED();
    struct staging_notes *notes = &block->activity->staging;
    bool is_variable = block_kind(block) == BLOCK_GLOBAL;
    bool scans = source && size <= LARGEST_TABLE && (is_variable || FEATURE_IS_ON(pointer_tables));
    if (scans || notes->addresses.count)
        replace_contents(notes, offset, size, scans ? (const void *)source : NULL);
    if (is_variable &&
        (notes->addresses.count || (!scans && initialisation_is_host_supplied(block))))
        initialisation_distrust_variables();
    if (is_variable && notes->addresses.count) {
        last_variable = block->range.start;
        variable_is_fresh = true;
    }
    last_upload.target =
        source && !scans && size <= LARGEST_FUNCTOR ? block->range.start + offset : 0;
    last_upload.source = source;
    last_upload.size = size;
}

/* Scanning every upload would be too slow, so this one is read from its source, after the fact. */
COLD static void add_last_upload(struct pointer_candidates *candidates)
{
    const struct block *pinned = blocks_live_at(last_upload.source);
    if (readable_by_promise(pinned, last_upload.source, last_upload.size)) {
        candidates_scan(candidates, (const void *)last_upload.source, last_upload.size,
                        (struct pointer_candidate){.origin = ORIGIN_STAGED});
        return;
    }
    static char bytes[LARGEST_FUNCTOR];
    size_t size = host_read(bytes, last_upload.source, last_upload.size);
    candidates_scan(candidates, bytes, size, (struct pointer_candidate){.origin = ORIGIN_STAGED});
}

NOINLINE static void add_contents(struct pointer_candidates *candidates, const struct block *block,
                                  uint16_t argument, enum candidate_origin origin)
{
    for (uint32_t i = 0; block && block->activity && i < block->activity->staging.addresses.count;
         i++) {
        struct pointer_candidate kept = block->activity->staging.addresses.items[i];
        candidates_add(candidates, (struct pointer_candidate){.value = kept.value,
                                                              .offset = kept.offset,
                                                              .argument = argument,
                                                              .origin = origin});
    }
}

void staging_add_candidates(struct pointer_candidates *candidates, const struct kernel *kernel)
{
    ASSERT_LOCKED();
    uint32_t own = candidates->count;
    bool takes_one =
        kernel && kernel->count == 1 && own == 1 && candidates->items[0].origin == ORIGIN_ARGUMENT;
    if (takes_one && candidates->items[0].value == last_upload.target)
        add_last_upload(candidates);
    for (uint32_t i = 0; FEATURE_IS_ON(pointer_tables) && i < own; i++)
        add_contents(candidates, allocation_at(candidates->items[i].value),
                     candidates->items[i].argument, ORIGIN_TABLE);
    if (last_variable && (variable_is_fresh || (kernel && !kernel->count)))
        add_contents(candidates, blocks_live_at(last_variable), 0, ORIGIN_STAGED);
    variable_is_fresh = false;
    last_upload.target = 0;
}
