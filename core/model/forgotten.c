/*
 * A long run fills the history of freed blocks. That hides no defect until the address of a
 * forgotten block is used again, so the addresses alone are kept, merged into few ranges.
 */
#include "core/model/forgotten.h"

#include "core/base/arena.h"
#include "core/base/compiler.h"
#include "core/base/lock.h"
#include "core/base/ranges.h"
#include "core/base/tracking.h"

enum { ALIGNMENT = 512 }; /* ranges that lie closer than this are merged */

static PER_PROCESS struct ranges forgotten;

static void insert(uintptr_t start, uintptr_t end)
{
    struct range *range = start < end ? arena_allocate(sizeof *range) : NULL;
    if (range) {
        *range = (struct range){.start = start, .size = end - start};
        ranges_insert(&forgotten, range);
    }
}

static struct range take(struct range *range)
{
    struct range taken = *range;
    ranges_remove(&forgotten, range);
    arena_free(range, sizeof *range);
    return taken;
}

void forgotten_add(uintptr_t start, size_t size)
{
    ASSERT_LOCKED();
    uintptr_t end = start + size;
    struct range *before = ranges_floor(&forgotten, start);
    if (before && start - range_end(before) < ALIGNMENT)
        start = take(before).start;
    struct range *after = ranges_ceiling(&forgotten, end);
    if (after && after->start - end < ALIGNMENT) {
        struct range next = take(after);
        end = range_end(&next);
    }
    forgotten_remove(start, end - start);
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

void forgotten_check(uintptr_t address)
{
    ASSERT_LOCKED();
    if (forgotten.root && ranges_containing(&forgotten, address))
        tracking_gap("the program used the address of a freed block that had left the history; "
                     "history=N keeps more");
}
