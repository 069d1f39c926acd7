/* A treap whose priorities are hashes of the start addresses, so nodes store no balance. */
#include "core/base/ranges.h"

#include "core/base/compiler.h"

static uint64_t priority(const struct range *range)
{
    uint64_t hash = range->start * 0x9e3779b97f4a7c15U;
    return (hash ^ hash >> 32) * 0xbf58476d1ce4e5b9U;
}

static struct range **towards(struct range *from, const struct range *range)
{
    return range->start < from->start ? &from->left : &from->right;
}

void ranges_insert(struct ranges *index, struct range *range)
{
    struct range **link = &index->root;
    while (*link && priority(*link) > priority(range))
        link = towards(*link, range);

    struct range *rest = *link, **left = &range->left, **right = &range->right;
    while (rest) {
        if (rest->start < range->start) {
            *left = rest;
            left = &rest->right;
            rest = rest->right;
        } else {
            *right = rest;
            right = &rest->left;
            rest = rest->left;
        }
    }
    *left = *right = NULL;
    *link = range;
}

void ranges_remove(struct ranges *index, struct range *range)
{
    struct range **link = &index->root;
    while (*link != range)
        link = towards(*link, range);

    struct range *left = range->left, *right = range->right;
    while (left && right) {
        if (priority(left) > priority(right)) {
            *link = left;
            link = &left->right;
            left = left->right;
        } else {
            *link = right;
            link = &right->left;
            right = right->left;
        }
    }
    *link = left ? left : right;
}

NOINLINE struct range *ranges_floor(const struct ranges *index, uintptr_t address)
{
    struct range *best = NULL;
    for (struct range *at = index->root; at; at = at->start <= address ? at->right : at->left)
        if (at->start <= address)
            best = at;
    return best;
}

struct range *ranges_ceiling(const struct ranges *index, uintptr_t address)
{
    struct range *best = NULL;
    for (struct range *at = index->root; at; at = at->start >= address ? at->left : at->right)
        if (at->start >= address)
            best = at;
    return best;
}

struct range *ranges_containing(const struct ranges *index, uintptr_t address)
{
    return ranges_overlapping(index, address, 1);
}

struct range *ranges_overlapping(const struct ranges *index, uintptr_t start, size_t size)
{
    if (size == 0)
        return NULL;
    uintptr_t last = size - 1 > UINTPTR_MAX - start ? UINTPTR_MAX : start + size - 1;
    struct range *range = ranges_floor(index, last);
    return range && range_end(range) > start ? range : NULL;
}
