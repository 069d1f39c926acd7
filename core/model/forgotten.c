/*
 * A long run fills the history of freed blocks. That hides no defect until the address of a
 * forgotten block is used again, so the addresses alone are kept, merged into few ranges. Drivers
 * reuse addresses, so the ranges seldom reach their limit. From there on a new one joins its
 * nearest neighbour, and the addresses between the two count as forgotten too.
 */
#include "core/model/forgotten.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/ranges.h"

enum { ALIGNMENT = 512 }; /* ranges that lie closer than this are merged */

static PER_PROCESS struct ranges forgotten;
static PER_PROCESS size_t range_count;

static void insert(uintptr_t start, uintptr_t end)
{
    struct range *range = start < end ? arena_allocate(sizeof *range) : NULL;
    if (range) {
        *range = (struct range){.start = start, .size = end - start};
        ranges_insert(&forgotten, range);
        range_count++;
    }
}

static struct range take(struct range *range)
{
    struct range taken = *range;
    ranges_remove(&forgotten, range);
    range_count--;
    arena_free(range, sizeof *range);
    return taken;
}

void forgotten_add(uintptr_t start, size_t size)
{
    ASSERT_LOCKED();
    uintptr_t end = start + size;
    forgotten_remove(start, size);
    struct range *before = ranges_floor(&forgotten, start);
    struct range *after = ranges_ceiling(&forgotten, end);
    size_t behind = before ? start - range_end(before) : SIZE_MAX;
    size_t ahead = after ? after->start - end : SIZE_MAX;
    bool is_full = range_count >= MOST_FORGOTTEN_RANGES;
    if (before && (behind < ALIGNMENT || (is_full && behind <= ahead)))
        start = take(before).start;
    if (after && (ahead < ALIGNMENT || (is_full && ahead < behind))) {
        struct range next = take(after);
        end = range_end(&next);
    }
    insert(start, end);
}

void forgotten_remove(uintptr_t start, size_t size)
{
    ASSERT_LOCKED();
    for (struct range *range; (range = ranges_overlapping(&forgotten, start, size));) {
        struct range old = take(range);
        insert(old.start, start);
        insert(start + size, range_end(&old));
    }
}

bool forgotten_includes(uintptr_t address)
{
    ASSERT_LOCKED();
    return forgotten.root && ranges_containing(&forgotten, address);
}
