/* An index of address ranges that do not overlap, searchable by any address inside one. */
#pragma once

#include <stddef.h>
#include <stdint.h>

struct range {
    uintptr_t start;
    size_t size;
    struct range *left, *right;
};

struct ranges {
    struct range *root;
};

void ranges_insert(struct ranges *index, struct range *range);
void ranges_remove(struct ranges *index, struct range *range);
/* The last range that starts at or before the address. */
struct range *ranges_floor(const struct ranges *index, uintptr_t address);
/* The first range that starts at or after the address. */
struct range *ranges_ceiling(const struct ranges *index, uintptr_t address);
struct range *ranges_containing(const struct ranges *index, uintptr_t address);
/* Some range that shares a byte with the given one. */
struct range *ranges_overlapping(const struct ranges *index, uintptr_t start, size_t size);

static inline uintptr_t range_end(const struct range *range)
{
    return range->start + range->size;
}
