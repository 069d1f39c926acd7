/* Which bytes a copy of up to three dimensions covers. */
#pragma once

#include "core/interface/operations.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct copied_bytes {
    uintptr_t start;
    size_t size; /* from the first byte to the last */
};

/* a * b + c, which stops at SIZE_MAX: a size that wrapped around would look harmless. */
static inline size_t multiply_add(size_t a, size_t b, size_t c)
{
    size_t result = 0;
    return __builtin_mul_overflow(a, b, &result) || __builtin_add_overflow(result, c, &result)
               ? SIZE_MAX
               : result;
}

static inline size_t copy_bytes(const struct copy *copy)
{
    return multiply_add(multiply_add(copy->extent.width, copy->extent.height, 0),
                        copy->extent.depth, 0);
}

/* For a copy that is not empty. Gaps between its rows and slices count. */
static inline struct copied_bytes copy_side_bytes(const struct copy *copy, const struct side *side)
{
    struct extent extent = copy->extent;
    size_t pitch = side->pitch ? side->pitch : extent.width;
    size_t slice = multiply_add(pitch, side->rows ? side->rows : extent.height, 0);
    size_t last_slice = multiply_add(pitch, extent.height - 1, extent.width);
    size_t offset = side->z * slice + side->y * pitch + side->x;
    return (struct copied_bytes){.start = side->address + offset,
                                 .size = multiply_add(slice, extent.depth - 1, last_slice)};
}

/* How many of a side's leading bytes the copy is sure to reach: with gaps, only the first row. */
static inline size_t copy_sure_size(const struct copy *copy, struct copied_bytes side)
{
    return side.size == copy_bytes(copy) ? side.size : copy->extent.width;
}
